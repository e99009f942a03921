"""Skipping one instruction at a time, after Wagner et al. (2024), section 6.1."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pqboot.base.errors import InputError, one_of
from pqboot.base.numbers import Range
from pqboot.base.records import INLINE, Cell, Field, counted, flat
from pqboot.devices.engines import Kind
from pqboot.devices.profile import DeviceLike
from pqboot.model.catalog import SetLike
from pqboot.rom import vectors
from pqboot.rom.bench import Board, Outside
from pqboot.rom.binary import Binary, build
from pqboot.rom.builds import DEFAULT_COMPILER, DEFAULT_OPTIMIZE
from pqboot.rom.design import Design, Engine, Label
from pqboot.rom.hardening import DEFAULT
from pqboot.rom.measuring import footprint_of
from pqboot.rom.memory import ram_for
from pqboot.rom.simulator import EmulationError, Outcome, Vector

COVERAGES = ("auto", "exhaustive", "sampled")
_SAMPLES = Range(0, 2**26)
_DEFAULT_SAMPLES = 1000
_QUICK_TRACE = 100_000  # instructions; an exhaustive campaign takes time in their square
_EDGE = 2  # a sample has this many of the first and of the last runs of every instruction
_CONTROLS = 32  # at random, beside the first run of every instruction
_SLICES = 50  # between which Python can report progress, and hear Ctrl-C

# Those "possible", those "tried", and how many of these ended in each Outcome.
Skips: TypeAlias = Annotated[dict[str, int], counted("Skips", keys="skips_{}")]


@dataclass(frozen=True)
class InputSkips:
    input: Annotated[str, Field("Input")]
    skips: Skips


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


@dataclass(frozen=True)
class Faults:
    """What a campaign found. Its counts cover all of its inputs."""

    label: Annotated[Label, INLINE]
    coverage: Annotated[str, Field("Coverage")]  # "exhaustive" or "sampled"
    hash_emulated: Annotated[bool, Field("Hash emulated")]  # if not, none of its code was skipped
    inputs: Annotated[int, Field("Invalid inputs")]
    skips: Skips
    accepting: Annotated[list[Place], Field("Accepting skips")] = field(repr=False)
    rom_sha256: Annotated[str, Field("SHA-256 of the ROM")] = field(repr=False)
    claim: Annotated[str, Field("Claim")]
    by_input: list[InputSkips] = field(repr=False)


def say_places(places: object) -> str:
    """The Words for `Faults.accepting`."""
    assert isinstance(places, list)
    return "; ".join(f"{x.address} {x.function} {x.line or 'line unknown'}" for x in places)


def _claim(accepting: list[Place], coverage: str) -> str:
    if accepting:
        return "a single skip makes this binary accept an invalid image"
    among = "" if coverage == "exhaustive" else ", among those sampled"
    return f"no accepting single skip for this binary and these inputs{among}"


def sample(trace: NDArray[np.uint32], edge: int, at_random: int) -> NDArray[np.int64]:
    """Positions in a trace: the first and last `edge` of each address, and others at random.

    >>> sample(np.array([8, 10, 10, 10, 10, 12]), edge=1, at_random=0).tolist()
    [0, 1, 4, 5]
    """
    order = np.argsort(trace, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(trace[order])) + 1)
    ends = [part for group in groups for part in (group[:edge], group[-edge:])]
    drawn = np.random.default_rng(0).choice(len(trace), min(at_random, len(trace)), replace=False)
    return np.unique(np.concatenate([*ends, drawn]))


def _control(board: Board) -> None:
    """If stopping and resuming lost any state, every skip would seem to be harmless."""
    trace = board.trace()
    firsts = np.unique(trace, return_index=True)[1]
    when = np.union1d(firsts, np.linspace(0, len(trace) - 1, _CONTROLS, dtype=np.int64))
    lost = trace[when[board.glitch(when, skip=False) != Outcome.ACCEPTED]]
    if len(lost):
        raise EmulationError(
            f"the control failed: a valid boot, resumed at {lost[0]:#x}, was not accepted"
        )


def _boards(binary: Binary, wanted: Collection[str], outside: Outside) -> Iterator[Board]:
    """One for each invalid input. RAM is as a valid boot left it, as after a warm reset."""
    chosen = binary.design.chosen
    valid = vectors.specimen(chosen, prehash=binary.design.prehash)
    misses = {vector.name: vector for vector in vectors.near_misses(chosen, valid)}
    names = dict.fromkeys(one_of("input", name, misses) for name in wanted or misses)

    def board(vector: Vector, ram: bytes, **limit: int) -> Board:
        return Board(binary, vector, vectors.PIECE_BYTES, outside, ram, **limit)

    first = board(valid, ram_for(footprint_of(binary.design).ram_bytes))
    boot = first.checked_run()
    _control(first)
    patience = 2 * sum(block.runs for block in boot.blocks)
    return (board(misses[name], boot.ram, most_blocks=patience) for name in names)


def _skips(possible: int, outcomes: NDArray[np.uint8]) -> dict[str, int]:
    ends = {each.name.lower(): int((outcomes == each).sum()) for each in Outcome}
    return {"possible": possible, "tried": len(outcomes)} | ends


def faults(
    chosen: SetLike,
    cpu: str | None = None,
    engine: Engine | None = None,
    hardening: str = DEFAULT,
    *,
    cold: Collection[str] = frozenset(),
    device: DeviceLike | None = None,
    prehash: str | None = None,
    optimize: str = DEFAULT_OPTIMIZE,
    compiler: str = DEFAULT_COMPILER,
    opt_level: str | None = None,
    coverage: str = "auto",
    emulate_hash: bool = False,
    samples: int | str | None = None,
    inputs: Collection[str] = (),
    progress: Callable[[int, int], None] | None = None,
) -> Faults:
    """Whether skipping one instruction of the verifier, or of its caller, boots an invalid image.

    "auto" coverage is exhaustive where that is quick, and sampled if `samples` is given. `inputs`
    narrows the invalid inputs by name. `progress` is told of the skips done, and of all that
    there will be.

    >>> found = faults("lms:hash=sha256,n=16,h=2,lg_w=2", hardening="none", coverage="sampled",
    ...                samples=0, inputs=["image with a bit flipped"])
    >>> "pqb_boot" in {row["function"] for row in found.accepting}
    True
    """
    design = Design.parse(
        chosen,
        cpu,
        engine,
        hardening,
        cold,
        device,
        optimize=optimize,
        prehash=prehash,
        compiler=compiler,
        opt_level=opt_level,
    )
    coverage = one_of("coverage", coverage, COVERAGES)
    at_random = _DEFAULT_SAMPLES if samples is None else _SAMPLES.integer("samples", samples)
    if samples is not None:
        if coverage == "exhaustive":
            raise InputError(
                f"samples = {at_random}: an exhaustive campaign skips every instruction; "
                "leave samples out, or make the coverage sampled"
            )
        coverage = "sampled"
    if emulate_hash and not design.hashes(Kind.SOFTWARE):
        raise InputError("emulate_hash: this build has no software hash to emulate")
    binary, outside = build(design), Outside.NO_CALLS if emulate_hash else Outside.ALL_CALLS
    traced = [(board, board.trace()) for board in _boards(binary, inputs, outside)]
    if coverage == "auto":
        coverage = "exhaustive" if all(len(t) <= _QUICK_TRACE for _, t in traced) else "sampled"
    plans = [
        np.arange(len(trace)) if coverage == "exhaustive" else sample(trace, _EDGE, at_random)
        for _, trace in traced
    ]

    rows, done, total = [], 0, sum(map(len, plans))
    let_in: dict[int, Counter[str]] = defaultdict(Counter)
    for (board, trace), when in zip(traced, plans, strict=True):
        parts = []
        for part in np.array_split(when, min(_SLICES, 1 + len(when) // 256)):
            parts.append(board.glitch(part))
            done += len(part)
            if progress:
                progress(done, total)
        outcomes = np.concatenate(parts)
        rows.append(InputSkips(board.vector.name, _skips(len(trace), outcomes)))
        for address in trace[when[outcomes == Outcome.ACCEPTED]]:
            let_in[int(address)][board.vector.name] += 1

    places = [
        Place(f"{at:#x}", binary.function_at(at), binary.line_at(at), by.total(), ", ".join(by))
        for at, by in sorted(let_in.items())
    ]
    skips = {key: sum(row.skips[key] for row in rows) for key in rows[0].skips}
    digest, claim = binary.sha256, _claim(places, coverage)
    return Faults(
        design.label, coverage, emulate_hash, len(rows), skips, places, digest, claim, rows
    )
