"""Tables of cost records. Sets that differ only in their numbers are worked out as one grid.

A row is the same whether its set was in a grid or not. The few sets whose figures a grid's floats
could round are worked out alone.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain
from typing import cast

import numpy as np

from pqboot.base.records import Field, Records, Row, Words, flat, tabulate, tabulate_columns
from pqboot.costs.costing import Workload
from pqboot.costs.record import Cost, Note
from pqboot.costs.recording import listed_record
from pqboot.model.catalog import budget_of, entries, name_of
from pqboot.model.grids import axis
from pqboot.model.parameter_set import ParameterSet
from pqboot.model.rapid import check_trials

FEW_ROWS = 4  # Up to this many records of a grid are quicker to make one by one.
# Floats hold whole numbers exactly up to 2^53. The largest sums in a record are the bytes that a
# signer moves, which are under 2^10 for each of its compressions.
_MOST_COMPRESSIONS = 2**43


def _note_of_row(note: Note, row: int) -> Note:
    subject = note.subject
    return Note(note.remark, int(subject[row]) if isinstance(subject, np.ndarray) else subject)


def grid_table(record: Cost, names: list[str], words: Words) -> Records:
    """Return the rows of a grid's record, whose sets have these names."""
    notes: object = record.note
    if any(note.rows is not None for note in record.note):
        notes = [
            tuple(_note_of_row(x, row) for x in record.note if x.rows is None or x.rows[row])
            for row in range(len(names))
        ]
    return tabulate_columns(record, {"name": names, "note": notes}, len(names), cache(words))


def _suits_grids(workload: Workload) -> bool:
    """Return whether the job's own numbers are exact in a grid."""
    budgets = (workload.signatures or 1, workload.overuse_signatures or 1)
    is_small = workload.trials * (workload.message_bytes + 1) < _MOST_COMPRESSIONS
    return is_small and all(float(each) == each for each in budgets)


def _grid_key(chosen: ParameterSet, workload: Workload) -> Hashable:
    """Return what a set shares with the others of its grid, or None if it must be alone."""
    # A bundled set has a status and a limit of its own.
    if (key := chosen.grid_key) is None or chosen in entries():
        return None
    device = workload.device
    if device and device.accuracy.excludes and name_of(chosen) in device.accuracy.excludes:
        return None
    # A stateful signer's slowest signature has a bill for each level.
    return key, chosen.trees if workload.signer and chosen.stateful else None


def _match_types(rows: list[Row], alone: Callable[[int], Row]) -> None:
    """Make each number an int or a float, as it is in the row of a set that is worked out `alone`.

    A grid holds some whole numbers as floats. All of its rows have a column's figure of one type.
    """
    for key in rows[0]:
        place = next((place for place, row in enumerate(rows) if row[key] is not None), None)
        if place is None:
            continue
        kind = type(alone(place)[key])
        if kind in (int, float) and type(rows[place][key]) is not kind:
            for row in rows:
                figure = row[key]
                row[key] = None if figure is None else int(figure) if kind is int else float(figure)


def _table_of_alike(sets: Sequence[ParameterSet], workload: Workload, words: Words) -> Records:
    """Return the table of sets that have one key."""

    @cache
    def alone(place: int) -> Row:
        return flat(listed_record(sets[place], workload), words)

    by_row = workload
    if workload.signatures is None:  # Each set is meant for a power of two, which a float holds.
        by_row = replace(workload, signatures=axis([float(budget_of(each)) for each in sets]))
    record = listed_record(sets[0].stacked(sets), by_row)
    table = grid_table(record, [each.spec for each in sets], words)
    _match_types(table.rows, alone)
    for place, row in enumerate(table.rows):
        if cast(float, row["sign_compressions"]) >= _MOST_COMPRESSIONS:
            table.rows[place] = alone(place)
    return table


def _grids_among(sets: Sequence[ParameterSet], workload: Workload) -> list[list[int]]:
    """Return the places of the sets in each grid that is worth making."""
    if len(sets) <= FEW_ROWS or not _suits_grids(workload):
        return []
    groups: dict[Hashable, list[int]] = defaultdict(list)
    for place, chosen in enumerate(sets):
        if (key := _grid_key(chosen, workload)) is not None:
            groups[key].append(place)
    return [places for places in groups.values() if len(places) > FEW_ROWS]


def cost_table(sets: Sequence[ParameterSet], workload: Workload, words: Words) -> Records:
    """Return the table of `cost_records`, in less time where there are many sets."""
    check_trials(workload.trials, sets)
    rows: dict[int, Row] = {}
    fields: dict[str, Field] = {}
    for places in _grids_among(sets, workload):
        table = _table_of_alike([sets[place] for place in places], workload, words)
        rows.update(zip(places, table.rows, strict=True))
        fields |= table.fields

    # A set that is listed again is not worked out again. Equal sets may state different counts.
    repeats: dict[Hashable, list[int]] = defaultdict(list)
    for place, chosen in enumerate(sets):
        if place not in rows:
            repeats[chosen, chosen.grinding_counts].append(place)
    table = tabulate((listed_record(sets[each[0]], workload) for each in repeats.values()), words)
    for places, row in zip(repeats.values(), table.rows, strict=True):
        rows.update((place, dict(row)) for place in places)
    fields |= table.fields

    ordered = [rows[place] for place in range(len(sets))]
    return Records(ordered, {key: fields[key] for key in dict.fromkeys(chain(*ordered))})
