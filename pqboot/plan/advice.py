"""What a stage's figures suggest: where its time goes, a cheap saving, and the key's reserve."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from pqboot.base.numbers import SIGNATURES
from pqboot.model.catalog import counted_bits, describe, name_of
from pqboot.plan.choice import StagePlan
from pqboot.plan.figures import ESTIMATES
from pqboot.plan.image_once import saved_cycles
from pqboot.plan.measured import is_set_aside
from pqboot.plan.reasons import OverLimit
from pqboot.rom.hardening import IMAGE_ONCE

DOMINANT_SHARE = 0.9
# A signature is far smaller if it saves a quarter, and a few per cent of time are up to five.
FAR_SMALLER, LITTLE_SLOWER = 0.75, 1.05


@dataclass(frozen=True)
class ImageDominates:
    share: float  # of the boot's time
    with_flash: bool  # the hash alone stays under DOMINANT_SHARE
    fastest: str  # of the allowed sets, whatever the limits
    saving: float  # the share of the time that it would save


@dataclass(frozen=True)
class OnlyMac:
    """The signature is checked at install, so that no set changes the time of a boot."""


@dataclass(frozen=True)
class SmallerSignature:
    name: str
    signature_bytes: int
    smaller: float  # both are shares of the recommendation's figure
    slower: float


@dataclass(frozen=True)
class Reserve:
    planned: int
    most: int | None  # None if signing does not wear the key
    stateful: bool


@dataclass(frozen=True)
class HardeningShare:
    """A stage misses its deadline, and repeats its check against glitches."""

    share: float  # of the boot's time
    one_pass_ms: float


@dataclass(frozen=True)
class UntestedBetterSet:
    """A set that would be chosen, were it not for limits that it cannot be tested against."""

    name: str
    signature_bytes: int
    keys: tuple[str, ...]
    signer_lacks_a_price: bool  # or else pqboot has no model of its signing


@dataclass(frozen=True)
class MissesByMargin:
    """A set misses a deadline only by the range of a board's probes, which a timing narrows."""

    name: str
    command: str


@dataclass(frozen=True)
class UntimedSaving:
    """A set misses a deadline in a time that takes nothing off for hashing the image once."""

    name: str
    command: str


Advice: TypeAlias = (
    MissesByMargin
    | UntimedSaving
    | ImageDominates
    | OnlyMac
    | HardeningShare
    | UntestedBetterSet
    | SmallerSignature
    | Reserve
)


def _hardening(plan: StagePlan) -> Iterator[Advice]:
    why, parts = plan.failure, plan.parts
    if not isinstance(why, OverLimit) or not parts or not parts.hardening_ms:
        return
    if any(limit.column == "boot_ms_high" for limit, _ in why.miss.broken):
        share = parts.hardening_ms / (parts.pass_ms + parts.hardening_ms)
        yield HardeningShare(share, parts.pass_ms)


def _margin(plan: StagePlan) -> Iterator[Advice]:
    why, row, options = plan.failure, plan.nearest_row, plan.options
    if not plan.stage.device.board or not isinstance(why, OverLimit) or why.is_chain or row is None:
        return
    limits = [limit for limit, _ in why.miss.broken]
    if not all(x.column in ESTIMATES for x in limits):
        return
    stage = plan.built_stage
    lacks_saving = stage.hardening == IMAGE_ONCE and not saved_cycles(stage, stage.built_device)
    if lacks_saving or all(options[ESTIMATES[x.column]][row] <= x.value for x in limits):
        verifier = options.verifier(row)
        is_timed = is_set_aside(stage, options.table.set_at(row))
        if verifier and verifier.board_command and not verifier.on_board and not is_timed:
            kind = UntimedSaving if lacks_saving else MissesByMargin
            yield kind(verifier.label.name, verifier.board_command)


def _untested_better_set(plan: StagePlan) -> Iterator[Advice]:
    if (row := plan.untested_better_set) is not None:
        options = plan.options
        keys = dict.fromkeys(limit.key for limit in options.untested(row))
        size = int(options["signature_bytes"][row])
        chosen = options.table.set_at(row)
        yield UntestedBetterSet(name_of(chosen), size, tuple(keys), bool(chosen.hash_based))


def _image(plan: StagePlan) -> Iterator[Advice]:
    options, row, parts = plan.options, plan.shown_row, plan.parts
    if row is None or not parts or not parts.pass_ms or options.partial[row]:
        return
    if plan.stage.verify_at == "install":
        yield OnlyMac()
        return
    # Each pass verifies the signature, but not each need read the image or hash all of it.
    stage, whole_ms = plan.stage, parts.pass_ms + parts.hardening_ms
    flash_ms = (parts.flash_ms or 0) * (1 if stage.copy_to_ram else stage.timed_passes)
    of_image = 1 - stage.timed_passes * parts.signature_ms / whole_ms
    hashing = of_image - flash_ms / whole_ms
    with_flash = hashing < DOMINANT_SHARE
    share = of_image if with_flash else hashing
    # A stage that names its set allows no other, but the question is whether another would help.
    rules = [rows for rule, rows in options.exclusions if rule.key != "set"]
    usable = ~np.any(rules, axis=0) & options.secure & options.priced
    usable[row] = True
    if share >= DOMINANT_SHARE and (fastest := options.least(usable, ["check_ms"])) is not None:
        times, name = options["check_ms"], name_of(options.table.set_at(fastest))
        yield ImageDominates(share, with_flash, name, float(1 - times[fastest] / times[row]))


def _smaller(plan: StagePlan, row: int) -> Iterator[Advice]:
    options = plan.options
    sizes, times = options["signature_bytes"], options["ranked_ms"]
    among = sizes <= FAR_SMALLER * sizes[row]
    # With one verifier the set changes at every stage, so it must cost little at each.
    for each in plan.chain.stages if plan.chain.one_verifier else [options]:
        among &= (own := each["ranked_ms"]) <= LITTLE_SLOWER * own[row]
    if (found := plan.least_that_fits(among, ("signature_bytes", "check_ms"))) is not None:
        yield SmallerSignature(
            name_of(options.table.set_at(found)),
            int(sizes[found]),
            float(1 - sizes[found] / sizes[row]),
            float(times[found] / times[row] - 1),
        )


def _most_signatures(plan: StagePlan, row: int) -> int | None:
    """Return how many a stateful key holds, or a stateless one makes at the stage's level."""
    stage, chosen = plan.stage, plan.options.table.set_at(row)
    if chosen.stateful:
        return int(plan.options["signatures"][row])
    if not chosen.hash_based:
        return None
    low, high = stage.signatures, describe(chosen).signatures or int(SIGNATURES.most)
    if counted_bits(chosen, high) >= stage.security_bits:
        return max(low, high)
    # The two may lie many powers of ten apart, so this bisects their ratio, to a part in 1,000.
    while high - low > max(1, low // 1000):
        middle = max(low + 1, int((low * high) ** 0.5))
        is_safe = counted_bits(chosen, middle) >= stage.security_bits
        low, high = (middle, high) if is_safe else (low, middle)
    return low


def advice(plan: StagePlan) -> list[Advice]:
    found = [*_margin(plan), *_untested_better_set(plan), *_hardening(plan), *_image(plan)]
    if (row := plan.row) is not None:
        found += _smaller(plan, row)
        stateful = bool(plan.options.stateful[row])
        found.append(Reserve(plan.stage.signatures, _most_signatures(plan, row), stateful))
    return found
