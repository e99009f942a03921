"""What the explorer's script is given: a column for each field, and how to show the rows."""

from collections import Counter
from collections.abc import Sequence
from itertools import cycle

import numpy as np

from pqboot.base.figures import bits
from pqboot.base.records import Cell, Field, Records, Row
from pqboot.costs.record import NUMERIC
from pqboot.explore import Search
from pqboot.explore.found import Found
from pqboot.explore.space import Rows
from pqboot.plot import style
from pqboot.render.wording import words

_COLOURS = (*(colour for colour, _, _ in style.SERIES), style.INK)
_SYMBOLS = (
    *("circle", "square", "triangle-up", "diamond", "triangle-down"),
    *("cross", "x", "triangle-left", "triangle-right"),
)
_MORE_IS_BETTER = ("security_bits", "quantum_bits", "overuse_bits", "nist_category")
_SAFE_INTEGER = 2**53  # past this, JavaScript would round
_FEW_STANDARDS = 8


def _column(rows: Sequence[Row], name: str) -> Cell | list[Cell]:
    """Return a column's values, or just one if all are equal. A large integer becomes text."""
    values = [row.get(name) for row in rows]
    values = [str(x) if isinstance(x, int) and x >= _SAFE_INTEGER else x for x in values]
    return values if len(set(values)) > 1 else values[0]


def _field(name: str, field: Field, found: Found) -> dict[str, Cell]:
    return {
        "name": name,
        "title": field.title,
        "basis": field.basis,
        "about": field.about,
        "isNumeric": name in NUMERIC or name == "score",
        "isBits": field.show is bits,
        "moreIsBetter": dict(found.axes).get(name, name in _MORE_IS_BETTER),
    }


def _family_names(found: Found, rows: Rows) -> list[str]:
    return [found.table.family_of(row).grid.family for row in rows.tolist()]


def _families(names: Sequence[str], rows: Sequence[Row]) -> list[dict[str, Cell]]:
    """Return each family's look. The largest is first, so that it is drawn beneath the others."""
    stateful = {name for name, row in zip(names, rows, strict=True) if row["stateful"]}
    looks = zip(Counter(names).most_common(), cycle(_COLOURS), cycle(_SYMBOLS))
    return [
        {"name": name, "size": size, "stateful": name in stateful, "colour": hue, "symbol": symbol}
        for (name, size), hue, symbol in looks
    ]


def _labels(standards: Found, rows: Rows, records: Records) -> list[str]:
    """Return each standard set's label.

    If they are many, only the smallest of each family and status has one, and the stateless set
    that signs fastest.
    """
    table, groups = standards.table, _family_names(standards, rows)
    smallest: dict[tuple[str, Cell], int] = {}
    for place in np.argsort(table["signature_bytes"][rows], kind="stable").tolist():
        smallest.setdefault((groups[place], records.rows[place]["status"]), place)
    labelled = set(smallest.values())
    if stateless := [place for place, family in enumerate(groups) if family == "SLH-DSA"]:
        labelled.add(min(stateless, key=lambda place: table["sign_calls"][rows[place]]))
    are_few = len(rows) <= _FEW_STANDARDS
    return [
        style.short_name(str(row["name"])) if are_few or place in labelled else ""
        for place, row in enumerate(records.rows)
    ]


def _standards(search: Search) -> tuple[Records, list[str]]:
    standards = search.standards()
    is_standard = standards.table.where(lambda each: each.status in ("approved", "draft"))
    rows = np.flatnonzero(standards.fitting & is_standard)
    records = standards.records(words, rows)
    return records, _labels(standards, rows, records)


def page_data(search: Search, found: Found) -> dict[str, object]:
    """Return the script's data. Each column has the sets that were found, then the standards."""
    rows = found.rows_by_family()
    records, names = found.records(words, rows), _family_names(found, rows)
    standards, labels = _standards(search)
    families = _families(names, records.rows)
    places = {each["name"]: place for place, each in enumerate(families)}
    fields, both = records.fields | standards.fields, records.rows + standards.rows
    return {
        "fields": [_field(name, field, found) for name, field in fields.items()],
        "columns": {name: _column(both, name) for name in fields},
        "families": families,
        "familyOf": [places[name] for name in names],
        "labels": labels,
        "axes": [axis.field for axis in found.axes],
        "usualAxes": ["signature_bytes", search.time.field, "sign_calls"],
    }
