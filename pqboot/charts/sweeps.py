"""The best set for each value of one setting."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle, pairwise
from typing import NamedTuple

from pqboot.base.figures import cell
from pqboot.charts import style
from pqboot.charts.chart import Band, Chart, Crosses, Curve, Mark, Markers, Point, PointLabel, Rule
from pqboot.charts.fronts import Rows, axis_for
from pqboot.explore.sweeping import in_full

_MOST_LABELS = 12  # With more sets, only those at the given values are labelled.


class _Searched(NamedTuple):
    value: float
    name: str | None  # of the best set, if any fits
    figure: float
    is_given: bool  # or else bisection added it

    @property
    def point(self) -> Point:
        return float(self.value), self.figure


def _searched(given: Rows, bisected: Rows, field: str) -> list[_Searched]:
    """Return the given rows and those that bisection added among them, from the lowest up."""
    values = [row["value"] for row in given]
    added = [row for row in bisected if min(values) < row["value"] < max(values)]
    found = []
    for rows, is_given in ((given, True), (added, False)):
        for row in rows:
            figure = math.nan if row.get(field) is None else float(row[field])
            found.append(_Searched(row["value"], row.get("name"), figure, is_given))
    return sorted(found, key=lambda each: each.value)


def _changes(searched: Sequence[_Searched], exact: set[float]) -> Iterator[Mark]:
    """Yield a line where a change was found, and a band where it is only known to lie."""
    label: str | None = "The best set changes in here"
    for before, after in pairwise(searched):
        if before.name != after.name and after.value in exact:
            yield Rule("x", float(after.value))
        elif before.name != after.name:
            yield Band(float(before.value), float(after.value), label)
            label = None


def sweep(given: Rows, bisected: Rows, changes: Rows, field: str) -> Chart:
    """Return a field against the value. A given value has a large marker, and a change a small."""
    searched = _searched(given, bisected, field)
    exact = {each["value"] for each in changes if each["is_exact"]}
    known = [each for each in searched if math.isfinite(each.figure)]
    marked = [each for each in known if each.is_given or each.value in exact]
    marks = [*_changes(searched, exact), Curve([each.point for each in searched], style.GREY)]
    labels, names = [], list(dict.fromkeys(each.name for each in marked if each.name))
    for name, (colour, shape, _) in zip(names, cycle(style.SERIES)):
        points = [x.point if x.name == name else (x.point[0], math.nan) for x in searched]
        marks.append(Curve(points, colour, width=1.6))
        own = [each for each in marked if each.name == name]
        for is_given, size in ((True, 6), (False, 3.5)):
            if shown := [each for each in own if each.is_given == is_given]:
                tips = [f"{name}: {cell(each.figure)} at {in_full(each.value)}" for each in shown]
                marks.append(Markers([x.point for x in shown], colour, shape, size, tips=tips))
        labelled = next((each for each in own if each.is_given), own[0])
        if labelled.is_given or len(names) <= _MOST_LABELS:
            labels.append(PointLabel(labelled.point, style.short_name(name)))
    if empty := [float(each.value) for each in searched if each.is_given and not each.name]:
        marks.append(Crosses(empty, style.RED, "Nothing fits"))
    title = style.with_cautions(given[0]["varied"], names)
    x = axis_for(title, [each.value for each in searched], 0.1, log_ratio=20)
    y = axis_for(style.heading(field), [each.figure for each in known], 0.1)
    # A cost that grows in step with the value is a straight line only if the scales are alike.
    return Chart(x, replace(y, is_log=y.is_log and x.is_log), marks, labels)
