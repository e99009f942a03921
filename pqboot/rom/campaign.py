"""Skipping one instruction at a time, after Wagner et al. (2024), section 6.1."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, TypeAlias, Unpack

import numpy as np
from numpy.typing import NDArray

from pqboot.base.errors import InputError, one_of
from pqboot.base.numbers import Range
from pqboot.base.records import INLINE, Cell, Field, counted, flat
from pqboot.devices.engines import Kind
from pqboot.model.catalog import SetLike
from pqboot.rom.adoption import binary_for, require_testable
from pqboot.rom.bench import Outside
from pqboot.rom.binary import Binary, build
from pqboot.rom.design import Design, DesignOptions, Label
from pqboot.rom.fitted import inputs_for
from pqboot.rom.fitted.inputs import ALL, Fitted, InputKind, LeftOut, Made
from pqboot.rom.simulator import RunOutcome, Vector
from pqboot.rom.trials import FaultTrial, Rig
from pqboot.rom.user_binary import UserBinary

COVERAGES = ("auto", "exhaustive", "sampled")
_SAMPLES = Range(0, 2**26)
_DEFAULT_SAMPLES = 1000
_QUICK_TRACE = 100_000  # instructions; an exhaustive campaign takes time in their square
_SLICES = 50  # between which Python can report progress, and hear Ctrl-C
_LEAST_SLICE = 2048  # skips: each slice starts the emulator anew, and forgets the earlier runs
_FITTED = "fitted"  # selects every kind of input but the fixed one

Progress: TypeAlias = Callable[[int, int], None]

# Those "possible", those "tried", and how many of these ended in each RunOutcome.
Skips: TypeAlias = Annotated[dict[str, int], counted("Skips", keys="skips_{}")]


@dataclass(frozen=True)
class InputSkips:
    input: Annotated[str, Field("Input")]
    kind: Annotated[InputKind, Field("Kind")]
    skips: Skips


@dataclass(frozen=True)
class KindSkips:
    kind: Annotated[InputKind, Field("Kind")]
    inputs: Annotated[int, Field("Invalid inputs")]
    skips: Skips

    def __str__(self) -> str:
        return f"{self.kind}: {self.skips['accepted']} of {self.skips['tried']} accepted"


@dataclass(frozen=True)
class Place:
    """An instruction whose skip lets an invalid input in."""

    address: Annotated[str, Field("Address")]
    function: Annotated[str, Field("Function")]
    line: Annotated[str | None, Field("Line")]
    skips_accepted: Annotated[int, counted("Skips accepted")]
    inputs: Annotated[str, Field("Inputs")]

    def __getitem__(self, key: str) -> Cell:
        return flat(self)[key]

    def __str__(self) -> str:
        return f"{self.address} {self.function} {self.line or 'line unknown'}"


@dataclass(frozen=True)
class Faults:
    """What a campaign found. Its counts of skips cover all of the inputs that it tried."""

    label: Annotated[Label, INLINE]
    coverage: Annotated[str, Field("Coverage")]  # "exhaustive" or "sampled"
    hash_emulated: Annotated[bool, Field("Hash emulated")]  # beyond a fitted image's hashing
    inputs: Annotated[int, Field("Invalid inputs")]
    skips: Skips
    accepting: Annotated[list[Place], Field("Accepting skips")] = field(repr=False)
    rom_sha256: Annotated[str, Field("SHA-256 of the ROM")] = field(repr=False)
    claim: Annotated[str, Field("Claim")]
    by_input: list[InputSkips] = field(repr=False)
    by_kind: Annotated[list[KindSkips], Field("Skips by kind of input")] = field(repr=False)
    left_out: Annotated[list[LeftOut], Field("Inputs left out")] = field(repr=False)


def say_places(rows: object) -> str:
    """The Words for the lists of `Faults`."""
    assert isinstance(rows, list)
    return "; ".join(map(str, rows))


def _claim(accepting: list[Place], coverage: str, rows: Sequence[InputSkips]) -> str:
    if accepting:
        return "a single skip makes this binary accept an invalid image"
    claim = "no accepting single skip for this binary and these inputs"
    if coverage == "sampled":
        return f"{claim}, among those sampled"
    if any(row.kind != InputKind.FIXED for row in rows):
        return f"{claim}, each fitted one within its window"
    return claim


def _chosen_inputs(rig: Rig, binary: Binary, wanted: Collection[str]) -> list[Vector | Made]:
    """The inputs that these names select, each of which is an input's, a kind's or "fitted"."""
    fixed = [str(InputKind.FIXED), *(vector.name for vector in rig.fixed_inputs)]
    only_fixed = wanted and all(name.strip().lower() in map(str.lower, fixed) for name in wanted)
    made = () if only_fixed else inputs_for(binary)
    known = [*fixed, _FITTED, *InputKind, *(each.input for each in made if each.input != ALL)]
    names = {one_of("input", name, known) for name in wanted} or {InputKind.FIXED, _FITTED}
    found = [
        *(vector for vector in rig.fixed_inputs if names & {InputKind.FIXED, vector.name}),
        *(each for each in made if names & {_FITTED, each.kind, each.input}),
    ]
    reasons = [each.reason for each in found if isinstance(each, LeftOut)]
    if len(reasons) == len(found):
        # Only the kinds that are fitted to image-once select nothing at all.
        reason = reasons[0] if reasons else "the hardening is not image-once"
        raise InputError(f"input = {', '.join(sorted(names))}: nothing to try, since {reason}")
    return found


def _skips(possible: int, outcomes: NDArray[np.uint8]) -> dict[str, int]:
    ends = {each.name.lower(): int((outcomes == each).sum()) for each in RunOutcome}
    return {"possible": possible, "tried": len(outcomes)} | ends


def _total(rows: Sequence[InputSkips]) -> dict[str, int]:
    return {key: sum(row.skips[key] for row in rows) for key in rows[0].skips}


def _by_kind(rows: Sequence[InputSkips]) -> list[KindSkips]:
    groups = {kind: [row for row in rows if row.kind == kind] for kind in InputKind}
    return [KindSkips(kind, len(group), _total(group)) for kind, group in groups.items() if group]


def _glitched(
    trials: Sequence[FaultTrial], plans: Sequence[NDArray[np.int64]], progress: Progress | None
) -> Iterator[NDArray[np.uint8]]:
    """For each trial, the outcomes of its plan, with a row for each of its boards."""
    done = 0
    total = sum(len(trial.boards) * len(when) for trial, when in zip(trials, plans, strict=True))
    for trial, when in zip(trials, plans, strict=True):
        parts = []
        for board in trial.boards:
            for part in np.array_split(when, min(_SLICES, 1 + len(when) // _LEAST_SLICE)):
                parts.append(board.glitch(part))
                done += len(part)
                if progress:
                    progress(done, total)
        yield np.concatenate(parts).reshape(len(trial.boards), len(when))


def faults_of(
    verifier: Design | Binary,
    coverage: str = "auto",
    emulate_hash: bool = False,
    at_random: int = _DEFAULT_SAMPLES,
    inputs: Collection[str] = (),
    progress: Progress | None = None,
) -> Faults:
    """As `faults`, with its options already checked."""
    binary = build(verifier) if isinstance(verifier, Design) else verifier
    if isinstance(binary, UserBinary):
        require_testable(binary)
    rig = Rig(binary, Outside.NO_CALLS if emulate_hash else Outside.ALL_CALLS)
    chosen = _chosen_inputs(rig, binary, inputs)
    trials = [rig.fixed(each) for each in chosen if isinstance(each, Vector)]
    trials += [rig.fitted(each) for each in chosen if isinstance(each, Fitted)]
    if coverage == "auto":
        quick = all(len(trial.possible) <= _QUICK_TRACE for trial in trials)
        coverage = "exhaustive" if quick else "sampled"
    plans = [x.possible if coverage == "exhaustive" else x.sampled(at_random) for x in trials]

    rows = []
    let_in: dict[int, Counter[str]] = defaultdict(Counter)
    for trial, when, outcomes in zip(
        trials, plans, _glitched(trials, plans, progress), strict=True
    ):
        skips = _skips(len(trial.boards) * len(trial.possible), outcomes.ravel())
        rows.append(InputSkips(trial.name, trial.kind, skips))
        for address in trial.addresses_at(when[np.nonzero(outcomes == RunOutcome.ACCEPTED)[1]]):
            let_in[int(address)][trial.name] += 1
    places = [
        Place(f"{at:#x}", binary.function_at(at), binary.line_at(at), by.total(), ", ".join(by))
        for at, by in sorted(let_in.items())
    ]
    return Faults(
        label=binary.label,
        coverage=coverage,
        hash_emulated=emulate_hash,
        inputs=len(rows),
        skips=_total(rows),
        accepting=places,
        rom_sha256=binary.sha256,
        claim=_claim(places, coverage, rows),
        by_input=rows,
        by_kind=_by_kind(rows),
        left_out=[each for each in chosen if isinstance(each, LeftOut)],
    )


def faults(
    chosen: SetLike,
    cpu: str | None = None,
    *,
    coverage: str = "auto",
    emulate_hash: bool = False,
    samples: int | str | None = None,
    inputs: Collection[str] = (),
    progress: Progress | None = None,
    elf: str | Path | None = None,
    prefix: str | None = None,
    **options: Unpack[DesignOptions],
) -> Faults:
    """Whether skipping one instruction of the verifier, or of its caller, boots an invalid image.

    "auto" coverage is exhaustive where that is quick, and sampled if `samples` is given. `inputs`
    narrows the invalid inputs to those of these names or kinds, or to all that are "fitted".
    `progress` is told of the skips done, and of all that there will be. `elf` and `prefix` name
    a binary of your own, as for `measure`.

    >>> found = faults("lms:hash=sha256,n=16,h=2,lg_w=2", hardening="none", coverage="sampled",
    ...                samples=0, inputs=["image with a bit flipped"])
    >>> "pqb_boot" in {row["function"] for row in found.accepting}
    True
    """
    coverage = one_of("coverage", coverage, COVERAGES)
    at_random = _DEFAULT_SAMPLES if samples is None else _SAMPLES.integer("samples", samples)
    if samples is not None:
        if coverage == "exhaustive":
            raise InputError(
                f"samples = {at_random}: an exhaustive campaign skips every instruction; "
                "leave samples out, or make the coverage sampled"
            )
        coverage = "sampled"
    binary = binary_for(chosen, cpu, elf, prefix, **options)
    if emulate_hash and not binary.design.hashes(Kind.SOFTWARE):
        raise InputError("emulate_hash: this build has no software hash to emulate")
    return faults_of(binary, coverage, emulate_hash, at_random, inputs, progress)
