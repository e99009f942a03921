"""What the explorer's script is given: a column for each field, and how to show the rows."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import NamedTuple

from pqboot.base.figures import bits, signed
from pqboot.base.records import Cell, Field, Row, declared
from pqboot.charts import style
from pqboot.costs.record import NUMERIC, Headroom
from pqboot.explore import Search
from pqboot.explore.found import Outcome
from pqboot.explore.goal import MAY_BE_NEGATIVE, Axis
from pqboot.explore.limits import Limit
from pqboot.model.catalog import parameter_set
from pqboot.model.parameter_set import ParameterSet
from pqboot.render import wording
from pqboot.render.explorer_command import command
from pqboot.render.explorer_gaps import Gap, gaps

_SAFE_INTEGER = 2**53  # past this, JavaScript would round
_FEW_STANDARDS = 8
_MORE_IS_BETTER = (*style.BITS, "nist_category", *declared(Headroom))


class Shown(NamedTuple):
    """One set on the page."""

    record: Row
    grid: ParameterSet  # the set, or the grid that it is a row of
    missed: list[tuple[Limit, float]]  # the search's limits that it does not meet, with its figure


class ExploredSets(NamedTuple):
    shown: list[Shown]
    fields: dict[str, Field]


@dataclass(frozen=True)
class Exploration:
    """What a search found in each family, with the standard sets for scale."""

    search: Search
    axes: tuple[Axis, ...]
    limits: list[Limit]
    outcome: Outcome
    found: ExploredSets
    standards: ExploredSets


def _column(rows: Sequence[Row], name: str) -> Cell | list[Cell]:
    """Return a column's values, or just one if all are equal. A large integer becomes text."""
    values = [row.get(name) for row in rows]
    values = [str(x) if isinstance(x, int) and x >= _SAFE_INTEGER else x for x in values]
    return values if len(set(values)) > 1 else values[0]


def _field(name: str, field: Field, axes: Sequence[Axis]) -> dict[str, Cell]:
    return {
        "name": name,
        "title": field.title,
        "basis": field.basis,
        "about": field.about,
        "isNumeric": name in NUMERIC or name == "score",
        "isBits": field.show in (bits, signed),
        "isParameter": field.label == "Parameters",
        "mayBeNegative": name in MAY_BE_NEGATIVE,
        "moreIsBetter": dict(axes).get(name, name in _MORE_IS_BETTER),
    }


def _gaps(shown: Sequence[Shown], search: Search) -> dict[str, dict[Gap, list[int]]]:
    """Return the rows that have each kind of gap, for each field."""
    rows: dict[str, dict[Gap, list[int]]] = defaultdict(lambda: defaultdict(list))
    for row, each in enumerate(shown):
        for name, gap in gaps(each.record, each.grid, search).items():
            rows[name][gap].append(row)
    return rows


def _families(found: Sequence[Shown], names: Sequence[str]) -> list[dict[str, Cell]]:
    """Return each family's look. The largest is first, so that it is drawn beneath the others."""
    grids = {name: each.grid for name, each in zip(names, found, strict=True)}
    return [
        {
            "name": name,
            "size": size,
            "kind": grids[name].kind,
            "caution": grids[name].caution,
            "colour": colour,
        }
        for (name, size), colour in zip(Counter(names).most_common(), cycle(style.COLOURS))
    ]


def _labelled(standards: Sequence[Shown]) -> set[Cell]:
    """Return the names of the standard sets that have a label on the plot.

    If they are many, only the smallest of each family and status has one, and the stateless set
    that signs fastest.
    """
    if len(standards) <= _FEW_STANDARDS:
        return {each.record["name"] for each in standards}
    smallest: dict[tuple[str, Cell], Cell] = {}
    for record, grid, _ in sorted(standards, key=lambda x: x.record["signature_bytes"] or 0):
        smallest.setdefault((grid.family, record["status"]), record["name"])
    stateless = [each.record for each in standards if each.grid.kind == "stateless"]
    fastest = sorted(stateless, key=lambda record: record["sign_calls"] or 0)[:1]
    return {*smallest.values(), *(record["name"] for record in fastest)}


def _miss(limit: Limit, figure: float) -> str:
    verdict = "Not tested against" if math.isnan(figure) else "Outside"
    return f"{verdict} the search's limit {wording.limit(limit)}."


def _standards(standards: Sequence[Shown]) -> list[dict[str, object]]:
    labelled = _labelled(standards)
    return [
        {
            "family": grid.family,
            "shortName": style.short_name(str(record["name"])),
            "spec": parameter_set(str(record["name"])).spec,
            "isLabelled": record["name"] in labelled,
            "misses": list(dict.fromkeys(_miss(*each) for each in missed)),
        }
        for record, grid, missed in standards
    ]


def page_data(explored: Exploration) -> dict[str, object]:
    """Return the script's data. Each column has the sets that were found, then the standards."""
    found, standards, search = explored.found, explored.standards, explored.search
    family_names = [each.grid.family for each in found.shown]
    families = _families(found.shown, family_names)
    places = {each["name"]: place for place, each in enumerate(families)}
    fields, shown = found.fields | standards.fields, found.shown + standards.shown
    rows = [each.record for each in shown]
    return {
        "fields": [_field(name, field, explored.axes) for name, field in fields.items()],
        "columns": {name: _column(rows, name) for name in fields},
        "gaps": {name: each for name, each in _gaps(shown, search).items() if name in fields},
        "families": families,
        "familyOf": [places[name] for name in family_names],
        "standards": _standards(standards.shown),
        "axes": [axis.field for axis in explored.axes],
        "usualAxes": [axis.field for axis in search.usual_axes],
        "command": command(search),
    }
