"""The results that the explorer's page shows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pqboot.explore import Search
from pqboot.explore.found import Found
from pqboot.explore.limits import Limit
from pqboot.explore.space import Rows
from pqboot.render.explorer_data import Exploration, ExploredSets, Shown
from pqboot.render.wording import words


def _sets(found: Found, rows: Rows, limits: Sequence[Limit] = ()) -> ExploredSets:
    """Return the sets in these rows, each with those of the limits that it does not meet."""
    table, records = found.table, found.records(words, rows)
    passing = {limit: limit.passes(table) for limit in limits}

    def missed(row: int) -> list[tuple[Limit, float]]:
        return [(x, float(table[x.column][row])) for x in limits if not passing[x][row]]

    pairs = zip(records.rows, rows.tolist(), strict=True)
    shown = [Shown(record, table.family_of(row).grid, missed(row)) for record, row in pairs]
    return ExploredSets(shown, records.fields)


def _standards(search: Search, found: Found) -> ExploredSets:
    """Return the standard sets that have a name, and the best of the approved sets of HSS."""
    limits = [each for each in found.limits if not each.is_security]
    named, hss = search.standards(), search.approved_hss()
    is_standard = named.table.where(lambda each: each.status in ("approved", "draft"))
    best = np.union1d(hss.rows, replace(hss, axes=found.axes).rows)
    first = _sets(named, np.flatnonzero(named.fitting & is_standard), limits)
    second = _sets(hss, best, limits)
    by_name = {each.record["name"]: each for each in first.shown + second.shown}
    return ExploredSets(list(by_name.values()), first.fields | second.fields)


def exploration(search: Search, found: Found) -> Exploration:
    """Return the front of each family that was searched, and the standard sets for scale."""
    fronts, standards = _sets(found, found.rows_by_family()), _standards(search, found)
    return Exploration(search, found.axes, found.limits, found.outcome, fronts, standards)
