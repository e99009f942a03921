"""Timings from a file, as a spreadsheet saved it or as a library published it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pqboot.base.documents import flag
from pqboot.base.errors import InputError, about, one_of, quoted
from pqboot.base.numbers import BYTES, CYCLES
from pqboot.base.sheets import read_sheets
from pqboot.base.text import read_text
from pqboot.costs.calibration.reading import wolfboot
from pqboot.costs.calibration.reading.columns import is_header, layout_of
from pqboot.costs.calibration.reading.entries import TimingEntry
from pqboot.costs.calibration.reading.logs import log_entries
from pqboot.costs.calibration.reading.names import hash_named, operation_of, subject
from pqboot.costs.calibration.reading.tables import check_table, table_entries, with_whole_header
from pqboot.costs.calibration.reading.units import Measure, TimingUnit, parse_measure
from pqboot.costs.calibration.timings import Rows, Timing, UnusedTiming
from pqboot.model.parameter_set import ParameterSet
from pqboot.model.primitives import Prehash, find_prehash

_USUAL_MESSAGE_BYTES = 32
_BULK_BYTES = 2**20  # A hash's rate with no size beside it is that of a long message.
_AGREEMENT = 0.1  # Two figures for one operation may differ by this much, beside their rounding.
_COLOUR = re.compile(r"\x1b\[[\d;]*m")  # A log from a serial terminal may have these.
_DECIMAL_NOTE = (
    "Rates in kB, MB and GB were read as powers of 1,000. If they are powers of 1,024, the "
    "times are up to 7% too long."
)


class Hints(NamedTuple):
    """What the user has said of a file that does not say it itself."""

    unit: TimingUnit | None = None
    column: str | None = None
    message_bytes: int | None = None
    implementation: str | None = None


def _measures(entry: TimingEntry) -> list[Measure]:
    """One column may be rounded to 0 where another is not, so one readable cell is enough."""
    measures, errors = [], []
    for cell in entry.times:
        try:
            measures.append(parse_measure(*cell, entry.mark, entry.may_group))
        except InputError as error:
            errors.append(error)
    if not measures:
        raise errors[0] if errors else InputError("it has no time")
    return measures


def _message_bytes(
    entry: TimingEntry, chosen: ParameterSet | Prehash, is_by_byte: bool, hinted: int | None
) -> int:
    if "message_bytes" in entry.cells:
        return BYTES.integer("message_bytes", entry.cells["message_bytes"], entry.mark)
    is_hash = isinstance(chosen, Prehash)
    if is_hash and is_by_byte:
        return _BULK_BYTES
    if hinted is None and (is_hash or is_by_byte):
        raise InputError("message_bytes is missing: say how many bytes were hashed")
    return _USUAL_MESSAGE_BYTES if hinted is None else hinted


def _cycles(measures: Sequence[Measure], message_bytes: int, clock_mhz: float) -> float:
    """Returns the count of cycles if there is one, and otherwise the most precise figure."""
    best, *others = sorted(measures, key=lambda each: (not each.unit.cycles, each.rounding))
    cycles = best.unit.cycles_of(best.value, message_bytes, clock_mhz)
    if not 1 <= cycles <= CYCLES.most:
        raise InputError(f"{best.heading} comes to {cycles:.3g} cycles; check its unit")
    for other in others:
        ratio = cycles / other.unit.cycles_of(other.value, message_bytes, clock_mhz)
        if max(ratio, 1 / ratio) > (1 + _AGREEMENT) / (1 - other.rounding) / (1 - best.rounding):
            clock = f" at {clock_mhz:g} MHz" if best.unit.cycles and other.unit.seconds else ""
            raise InputError(
                f"the columns {quoted(best.heading)} and {quoted(other.heading)} disagree{clock}; "
                "choose one with --column"
            )
    return cycles


def _prehash(
    entry: TimingEntry, chosen: ParameterSet | Prehash, named: Prehash | None
) -> Prehash | None:
    given = entry.cells.get("prehash")
    if isinstance(chosen, Prehash):
        if given:
            raise InputError(f"prehash = {quoted(given)}: a bare hash has no pre-hash")
        return None
    if given:
        return find_prehash(given)
    # Beside a post-quantum set, a column headed "hash" more often gives the set's own.
    return named or (None if chosen.post_quantum else hash_named(entry.cells.get("hash", "")))


def _timing(entry: TimingEntry, clock_mhz: float, hints: Hints) -> tuple[Timing, list[Measure]]:
    """Returns the row as a timing, and the figures that its time was read from."""
    cells = entry.cells
    chosen, named_prehash = subject(entry.names)
    operation, measures = operation_of(chosen, cells.get("operation")), _measures(entry)
    is_by_byte = any(each.unit.bytes for each in measures)
    message_bytes = _message_bytes(entry, chosen, is_by_byte, hints.message_bytes)
    timing = Timing(
        chosen,
        _cycles(measures, message_bytes, clock_mhz),
        operation,
        message_bytes,
        _prehash(entry, chosen, named_prehash),
        flag("restores_state", cells.get("restores_state", "yes")),
        one_of("use", cells.get("use", "fit"), ("fit", "held-out", "other")),
        cells.get("source", ""),
        entry.line,
        flag("padded", cells["padded"]) if "padded" in cells else None,
        cells.get("implementation", ""),
    )
    return timing, measures


def _entries(path: Path, hints: Hints) -> tuple[list[TimingEntry], list[UnusedTiming]]:
    """Returns the file's entries, and its tables that have no times."""
    try:
        text = _COLOUR.sub("", read_text(path))
    except InputError as error:
        raise InputError(
            f"{error}. If it is from a board, it lacks the lines of the probes"
        ) from None
    if entries := list(log_entries(text)):
        if hints.unit or hints.column:
            raise InputError(
                f"{path}: a library's log has its own units; leave out unit and column"
            )
        return entries, []
    if not (sheets := read_sheets(text, path, is_header)):
        raise InputError(
            f"{path}: no header row has a column named 'set', 'scheme' or 'algorithm'; add a row "
            "that names the columns. If it is from a board, it lacks the lines of the probes"
        )
    untimed = []
    for sheet in map(with_whole_header, sheets):
        with about(f"{path}: line {sheet.line}"):
            layout = layout_of(sheet.header, hints.column)
        if layout.times:
            check_table(sheet, layout, hints.message_bytes is not None, path)
            entries += table_entries(sheet, layout, hints.unit)
        elif hints.column:
            untimed.append(
                UnusedTiming(sheet.line, "a table", f"it has no column {hints.column!r}")
            )
        else:
            reason = "no heading gives the mean time of a verification, as 'cycles' or 'ms' would"
            untimed.append(UnusedTiming(sheet.line, "a table", reason))
    return entries, untimed


def _one_implementation(rows: Rows, asked: str | None) -> Rows:
    """A profile is of one body of code: the one asked for, or the one with the most timings."""
    groups, implementations = defaultdict(list), defaultdict(set)
    for timing in rows.timings:
        if timing.implementation and timing.use == "fit":
            groups[timing.implementation].append(timing.cycles)
            implementations[timing.job].add(timing.implementation)
    if asked is not None:
        if not groups:
            raise InputError(f"implementation = {quoted(asked)}: no usable row names one")
        kept = one_of("implementation", asked, groups)
    elif any(len(each) > 1 for each in implementations.values()):
        kept = max(groups, key=lambda name: (len(groups[name]), sum(groups[name])))
    else:
        return rows
    for other in [name for name in groups if name != kept]:
        rows = rows.without(
            [each for each in rows.timings if (each.implementation, each.use) == (other, "fit")],
            f"it times {other!r}, and the profile is of {kept!r}; choose with --implementation",
        )
    return rows


def read_timings(path: Path, clock_mhz: float, hints: Hints) -> Rows:
    """Returns every row of the file, as a timing or with the reason why it is not one."""
    entries, left_out = _entries(path, hints)
    timings, notes = [], []
    for entry in entries:
        try:
            entry = wolfboot.as_built(entry, has_size=hints.message_bytes is not None)
            timing, measures = _timing(entry, clock_mhz, hints)
        except InputError as error:
            operation = entry.cells.get("operation")
            what = [*entry.names[:1], *([operation] if operation else [])]
            left_out.append(UnusedTiming(entry.line, ", ".join(what), str(error)))
        else:
            timings.append(timing)
            if any(each.unit.is_decimal for each in measures):
                notes = [_DECIMAL_NOTE]
    return _one_implementation(Rows(timings, left_out, notes), hints.implementation)
