"""What the explorer's script is given: a column for each field, and how to show the rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle

from pqboot.base.figures import bits
from pqboot.base.records import Cell, Field, Records, Row
from pqboot.charts import style
from pqboot.costs.record import NUMERIC
from pqboot.explore import Search
from pqboot.explore.found import Outcome
from pqboot.explore.goal import Axis
from pqboot.explore.limits import Limit

_SAFE_INTEGER = 2**53  # past this, JavaScript would round
_FEW_STANDARDS = 8


@dataclass(frozen=True)
class SetsByFamily:
    records: Records
    families: list[str]  # one for each row


@dataclass(frozen=True)
class Exploration:
    """What a search found in each family, with the standard sets for scale."""

    search: Search
    axes: tuple[Axis, ...]
    limits: list[Limit]
    outcome: Outcome
    found: SetsByFamily
    standards: SetsByFamily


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
        "isBits": field.show is bits,
        "moreIsBetter": dict(axes).get(name, name in (*style.BITS, "nist_category")),
    }


def _families(found: SetsByFamily) -> list[dict[str, Cell]]:
    """Return each family's look. The largest is first, so that it is drawn beneath the others."""
    pairs = zip(found.families, found.records.rows, strict=True)
    stateful = {name for name, row in pairs if row["stateful"]}
    return [
        {"name": name, "size": size, "stateful": name in stateful, "colour": colour}
        for (name, size), colour in zip(Counter(found.families).most_common(), cycle(style.COLOURS))
    ]


def _labels(standards: SetsByFamily) -> list[str]:
    """Return each standard set's label.

    If they are many, only the smallest of each family and status has one, and the stateless set
    that signs fastest.
    """
    rows, families = standards.records.rows, standards.families
    smallest: dict[tuple[str, Cell], int] = {}
    for place in sorted(range(len(rows)), key=lambda place: rows[place]["signature_bytes"] or 0):
        smallest.setdefault((families[place], rows[place]["status"]), place)
    labelled = set(smallest.values())
    if stateless := [place for place, family in enumerate(families) if family == "SLH-DSA"]:
        labelled.add(min(stateless, key=lambda place: rows[place]["sign_calls"] or 0))
    are_few = len(rows) <= _FEW_STANDARDS
    return [
        style.short_name(str(row["name"])) if are_few or place in labelled else ""
        for place, row in enumerate(rows)
    ]


def page_data(explored: Exploration) -> dict[str, object]:
    """Return the script's data. Each column has the sets that were found, then the standards."""
    found, standards = explored.found.records, explored.standards.records
    families = _families(explored.found)
    places = {each["name"]: place for place, each in enumerate(families)}
    fields, rows = found.fields | standards.fields, found.rows + standards.rows
    return {
        "fields": [_field(name, field, explored.axes) for name, field in fields.items()],
        "columns": {name: _column(rows, name) for name in fields},
        "families": families,
        "familyOf": [places[name] for name in explored.found.families],
        "labels": _labels(explored.standards),
        "axes": [axis.field for axis in explored.axes],
        "usualAxes": ["signature_bytes", explored.search.time.field, "sign_calls"],
    }
