"""What a search found, and the records of those sets."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from pqboot.base.records import Field, Records, Row, Words, estimated, tabulate
from pqboot.costs.costing import Workload
from pqboot.costs.recording import listed_record
from pqboot.costs.tables import FEW_ROWS, grid_table
from pqboot.explore.front import front
from pqboot.explore.goal import Axis, Goal
from pqboot.explore.limits import Limit, Miss, nearest, within
from pqboot.explore.shapes.pruning import rounded
from pqboot.explore.space import (
    Candidates,
    Column,
    Family,
    Mask,
    Rows,
    Unknown,
    column_of,
)
from pqboot.model import catalog
from pqboot.model.grids import row_of, rows_of

SCORE = estimated("Score", about="The weighted geometric mean of its fields")


@cache
def _bundled_specs() -> set[str]:
    return {chosen.spec for chosen in catalog.entries()}


def _family_records(family: Family, rows: Rows, workload: Workload, words: Words) -> Records:
    """Return the cost records of some rows of one family.

    A compact front has thousands of rows, so a stateless grid's records are made all at once.
    """
    if len(rows) <= FEW_ROWS or family.grid.stateful:
        return tabulate((listed_record(family.set_at(row), workload) for row in rows), words)
    grid = rows_of(family.grid, rows - family.rows.start)
    names = grid.specs()
    records = grid_table(listed_record(grid, workload), names, words)
    for row, name in enumerate(names):
        if name in _bundled_specs():  # A bundled set has a name and a status of its own.
            [records.rows[row]] = tabulate([listed_record(row_of(grid, row), workload)], words).rows
    return records


class Outcome(NamedTuple):
    is_empty: bool
    left_out: list[Unknown]  # why some sets could not be tested
    nearest: tuple[str, Miss] | None  # where nothing fits: a set, and what it misses
    has_arithmetic: bool  # whether a set that it found does work that no hash count shows


@dataclass(frozen=True)
class Found:
    """A search's candidates, and the limits and axes that choose among them."""

    table: Candidates
    goal: Goal
    axes: tuple[Axis, ...]  # the goal's, or the usual ones
    limits: list[Limit]
    required: tuple[Axis, ...]  # a set with no figure for one of these is left out
    top: int | None = None  # how many sets to rank, in place of the front

    @cached_property
    def _known(self) -> Mask:
        known: Mask = ~np.any([np.isnan(self.table[x.column]) for x in self.required], axis=0)
        return known

    @cached_property
    def fitting(self) -> Mask:
        return within(self.table, self.limits, self._known)

    def _scores(self, rows: Rows) -> Column:
        scores = np.ones(len(rows))
        with np.errstate(divide="ignore", invalid="ignore"):
            for field, weight in self.goal.weights.items():
                scores *= self.table[column_of(field)][rows] ** weight
        return scores

    def _ranked(self, rows: Rows) -> Rows:
        """Return the rows in the order of the score, and then of the axes."""
        keys = [self._scores(rows), *(self.table[axis.column][rows] for axis in self.axes)]
        # lexsort sorts by its last key first.
        return rows[np.lexsort([rounded(key) for key in reversed(keys)])]

    def _fronts(self, groups: Iterable[Mask]) -> Rows:
        """Return the rows on each group's front, ranked."""
        names = [axis.column for axis in self.axes]
        fronts = [front(self.table, names, self.fitting & group) for group in groups]
        return self._ranked(np.concatenate(fronts) if fronts else np.zeros(0, np.intp))

    def _best(self, count: int) -> Rows:
        """Return the first rows of all that fit. A bundled set may be a row of a grid as well."""
        rows: dict[str, int] = {}
        for row in self._ranked(np.flatnonzero(self.fitting)):
            rows.setdefault(self.table.set_at(row).spec, row)
            if len(rows) == count:
                break
        return np.array(list(rows.values()), np.intp)

    @cached_property
    def rows(self) -> Rows:
        """Return a front for each kind of set, since no figure here weighs state or a lattice.

        With `top`, return that many of the best, whatever their kind.
        """
        return self._best(self.top) if self.top else self._fronts(self.table.kinds.values())

    def rows_by_family(self) -> Rows:
        """Return a front for each family, so that none has gaps where another one beats it."""
        return self._fronts(self.table.grouped(lambda x: x.grid.family).values())

    @property
    def outcome(self) -> Outcome:
        table, is_empty = self.table, not len(self.rows)
        on_security = [each for each in self.limits if each.is_security]
        secure = within(table, on_security, np.ones(len(table), bool))
        names = [each.column for each in self.required] + [each.column for each in self.limits]
        left_out = list(dict.fromkeys(why for x in names for why in table.why_unknown(x, secure)))
        miss = nearest(table, self.limits, self._known, names[0]) if is_empty else None
        named = (catalog.name_of(table.set_at(miss.row)), miss) if miss else None
        arithmetic = table.where(lambda family: family.grid.has_arithmetic)[self.rows].any()
        return Outcome(is_empty, left_out, named, bool(arithmetic))

    def scores(self, rows: Rows) -> list[float | None]:
        """Return each row's score, which is None where a field of 0 has a negative weight."""
        return [x if math.isfinite(x) else None for x in self._scores(rows).tolist()]

    def records(self, words: Words, rows: Rows | None = None) -> Records:
        """Return the cost records of the front, or of the rows that are given."""
        rows, table = self.rows if rows is None else rows, self.table
        made: dict[int, Row] = {}
        fields: dict[str, Field] = {}
        ordered = np.sort(rows)
        for family in table.families:
            first, end = np.searchsorted(ordered, (family.rows.start, family.rows.stop))
            places = ordered[first:end]
            records = _family_records(family, places, table.workload, words)
            made.update(zip(places.tolist(), records.rows, strict=True))
            fields |= records.fields
        found = Records([made[row] for row in rows.tolist()], fields)
        if not self.goal.weights:
            return found
        for record, score in zip(found.rows, self.scores(rows), strict=True):
            record["score"] = score
        return replace(found, fields=fields | {"score": SCORE})
