"""The reasons that a cost record or a search gives, as words."""

import math
from collections.abc import Iterable, Sequence

from pqboot.base.figures import cell, count_text
from pqboot.base.records import Records, tabulate
from pqboot.costs.costing import Workload
from pqboot.costs.record import Note, Remark
from pqboot.devices.pricing import Unpriced
from pqboot.devices.profile import Device
from pqboot.explore.found import Outcome
from pqboot.explore.limits import Limit, Miss
from pqboot.explore.space import Unknown
from pqboot.explore.sweeping import Sweep
from pqboot.model.catalog import cautions_of
from pqboot.model.rapid import NOT_CONFORMING

_REMARKS = {
    Remark.KNOWN_ATTACK: "{}",
    Remark.CAUTION: "{}",
    Remark.KEY_TOO_SMALL: "a key holds only {} signatures",
    Remark.PAST_ITS_STANDARD: "its standard allows {} signatures",
    Remark.HASHING_ONLY: "the counts are of its hashing only, and leave out its arithmetic",
    Remark.PREHASH_UNUSED: "the pre-hash does not apply: a classical set has its own hash",
    Remark.PARTIAL_TIME: "the time is a lower bound: the profile has only a part of this work",
    Remark.PREHASH_LIMITS: "collisions in the pre-hash limit its security",
    Remark.NO_SIGNING_TIME: "no signing time: {}",
    Remark.NO_TIME: "no time: {}",
    Remark.BORROWED: "the {} price is borrowed, not timed",
    Remark.WIDE_RANGE: "the timings say little of this job, so its range is wide",
    Remark.UNTIMED_PRICE: "the profile's error was measured without a price that this needs",
    Remark.EXTRAPOLATED: "nothing like this set and image was timed, so it is an extrapolation",
    Remark.CHANGED_PRICES: "the range is that of the base profile, whose prices were changed",
    Remark.OTHER_CPU: "the prices are those of another processor, {}",
    Remark.SIMULATED_BOARD: "the profile was timed in {}, a simulator and not silicon",
    Remark.OTHER_CLOCK: "the cycles are those of the board at {} MHz",
    Remark.IMAGE_ON_PERIPHERAL: "the peripheral hashes the image, and software the rest",
    Remark.ALL_ON_PERIPHERAL: "the peripheral takes every hash that it has",
    Remark.TRIALS_UNUSED: "trials apply only to LMS and XMSS",
    Remark.NOT_CONFORMING: NOT_CONFORMING,
}


def _note(note: Note) -> str:
    match subject := note.subject:
        case Unpriced():
            text = subject.says("signer" if note.remark is Remark.NO_SIGNING_TIME else "device")
        case tuple():
            text = " and ".join(subject)
        case _:
            text = count_text(subject or 0)
    return _REMARKS[note.remark].format(text)


def words(notes: object) -> str | None:
    """Put the `note` of a cost record into words."""
    assert isinstance(notes, tuple)
    return "; ".join(map(_note, notes)) or None


def cautions(schemes: Iterable[str]) -> list[str]:
    """Return a sentence for each thing that must be said wherever these schemes appear."""
    return [f"{each}." for each in cautions_of(schemes)]


def passes(count: int) -> str:
    return "1 pass" if count == 1 else f"{count} passes"


def whose_code(device: Device) -> str:
    return "pqboot's verifier" if device.builds else "other code than pqboot's"


def about_times(workload: Workload) -> str:
    """Say whose code a table of cost records times, and how many passes each time counts."""
    assert workload.device
    return (
        f"Times are those of {whose_code(workload.device)}. The verify times count 1 pass. "
        f"check_ms, and any deadline, count a boot's {passes(workload.boot_passes)}."
    )


def unknown(why: Unknown) -> str:
    return why.lack.says("signer" if why.of_signer else "device")


def _amount(limit: Limit, value: float) -> str:
    return count_text(value) if limit.column in ("signatures", "sign_calls") else cell(value)


def limit(stated: Limit) -> str:
    """Return a limit under the name of its option, as a search's user would type it."""
    default = f" (the default for {stated.default_for} sets)" if stated.default_for else ""
    return f"{stated.key} {stated.sign or '='} {_amount(stated, stated.value)}{default}"


def miss(nearest: Miss, names: Sequence[str], noun: str = "set") -> str:
    def has(stated: Limit, value: float) -> str:
        if math.isnan(value):
            return "an unknown figure"
        is_top = stated.column in ("verify_ms_high", "check_ms_high", "boot_ms_high")
        return _amount(stated, value) + (" at the top of its range" if is_top else "")

    (first, value), *others = nearest.broken
    also = "".join(f", and {has(*other)} against {limit(other[0])}" for other in others)
    return (
        f"The binding constraint is {limit(first)}. "
        f"The nearest {noun} is {', then '.join(names)}, with {has(first, value)}{also}."
    )


def search_notes(outcome: Outcome) -> list[str]:
    """Say why the front is empty, or what had to be left out of it or of its counts."""
    notes = [f"Left out where {unknown(why)}." for why in outcome.left_out]
    if outcome.has_arithmetic:
        notes.append(
            "ML-DSA's counts are of its hashing only, in Keccak permutations, and leave out its "
            "arithmetic. To compare it with other sets, use times on a device."
        )
    if outcome.nearest and all(math.isnan(figure) for _, figure in outcome.nearest[1].broken):
        stated = " and ".join(limit(each) for each, _ in outcome.nearest[1].broken)
        return [*notes, f"Not tested: {outcome.nearest[0]} has no figure to hold to {stated}."]
    if outcome.nearest:
        return [*notes, f"Nothing fits. {miss(outcome.nearest[1], outcome.nearest[:1])}"]
    return [*notes, "Nothing fits. No set is left to try."] if outcome.is_empty else notes


def sweep_records(swept: Sweep) -> Records:
    """Return a sweep's table, in which a value where nothing fits has every column too."""
    records = tabulate(swept.points, words)
    return records.only(records.fields, keep_empty=True)


def sweep_columns(swept: Sweep) -> list[str]:
    times = "verify_ms_bound", "passes", "check_ms"
    usual = "signature_bytes", "verify_compressions_bound", *times, "sign_calls"
    return list(dict.fromkeys(("value", "name", "changed", *usual, *swept.fields, swept.objective)))


def sweep_notes(swept: Sweep) -> list[str]:
    notes = []
    for point in swept.points:
        *left_out, last = search_notes(point.outcome) or [""]
        at = f"At {point.varied} = {cell(point.value)}: " if point.outcome.is_empty else ""
        notes += [*left_out, at + last]
    if not all(change.is_exact for change in swept.changes):
        notes.append(
            f"Bisection stopped after {swept.max_changes} of the best set's changes. The others "
            "are shown as the two values that they lie between. To find more, raise max_changes or "
            "sweep a shorter range."
        )
    return list(dict.fromkeys(filter(None, notes)))
