"""Many sets at once: size against time, any other pair of fields, and estimates against runs."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import cycle, pairwise
from typing import Any, NamedTuple, TypeAlias

from pqboot.base.figures import cell
from pqboot.charts import style
from pqboot.charts.chart import (
    Chart,
    ChartAxis,
    Curve,
    Mark,
    Markers,
    Point,
    PointLabel,
    Region,
    Rule,
)

Rows: TypeAlias = Sequence[Mapping[str, Any]]  # of a table, in which None is unknown

_AGREEMENT = 0.15


class _Set(NamedTuple):
    point: Point
    name: str


def _sets(rows: Rows, x: str, y: str) -> list[_Set]:
    known = (row for row in rows if row.get(x) is not None and row.get(y) is not None)
    return [_Set((float(row[x]), float(row[y])), row["name"]) for row in known]


def _unbeaten(sets: Sequence[_Set], signs: Point = (1, 1)) -> Iterator[_Set]:
    """Yield the sets that no other beats, by x. Of a tie, the first is kept."""
    lowest = math.inf
    for each in sorted(sets, key=lambda x: (signs[0] * x.point[0], signs[1] * x.point[1])):
        if signs[1] * each.point[1] < lowest:
            lowest = signs[1] * each.point[1]
            yield each


def _stairs(sets: Sequence[_Set]) -> list[Point]:
    """Return the corners of a line that keeps each set's height as far as the next set."""
    corners = [sets[0].point]
    for before, after in pairwise(each.point for each in sets):
        corners += [(after[0], before[1]), after]
    return corners


def _labels(sets: Sequence[_Set]) -> list[PointLabel]:
    return [PointLabel(each.point, style.short_name(each.name)) for each in sets]


def axis_for(
    title: str, values: Sequence[float], margin: float, log_ratio: float = 10
) -> ChartAxis:
    """Return an axis that is logarithmic if the values span more than a factor of `log_ratio`."""
    least, most = min(values, default=0), max(values, default=0)
    return ChartAxis(title, least > 0 and most > log_ratio * least, margin)


def tradeoff(
    fronts: Mapping[str, Rows],
    labelled: Rows = (),
    recommended: str | None = None,
    max_signature_bytes: float | None = None,
    max_verify_ms: float | None = None,
    nearest: str | None = None,
) -> Chart:
    """Return size against time, or against compressions if the sets have no device."""
    first = next(filter(None, [*fronts.values(), labelled]), [{}])[0]
    time, unit, basis = "verify_compressions_bound", "compressions", "counted"
    if "verify_ms_bound" in first:
        time, unit, basis = "verify_ms_bound", "ms", "estimated"

    def markers(sets: Sequence[_Set], colour: str, shape: str, size: float) -> Markers:
        tips = [f"{name}: {x:,.0f} bytes, {cell(y)} {unit}" for (x, y), name in sets]
        return Markers([each.point for each in sets], colour, shape, size, tips=tips)

    marks: list[Mark] = []
    drawn = []
    for (label, rows), (colour, shape, dashes) in zip(fronts.items(), cycle(style.SERIES)):
        if sets := _sets(rows, "signature_bytes", time):
            best = list(_unbeaten(sets))
            if beaten := sorted(set(sets) - set(best)):
                marks.append(replace(markers(beaten, colour, shape, 2.6), opacity=0.25))
            marks.append(Curve(_stairs(best), colour, dashes))
            marks.append(replace(markers(best, colour, shape, 4), label=label))
            drawn += sets
    named = _sets(labelled, "signature_bytes", time)
    starred = [each for each in named if each.name in (recommended, nearest)]
    if others := [each for each in named if each not in starred]:
        marks.append(
            replace(markers(others, style.INK, "o", 6), is_hollow=True, label="Named sets")
        )
    if starred:
        label = "Recommended" if recommended else "Nearest set"
        star = markers(starred, style.RED, "*", 14)
        marks.append(replace(star, is_hollow=not recommended, label=label))
    if max_signature_bytes:
        marks.append(Rule("x", max_signature_bytes, "Limit"))
    if max_verify_ms:
        marks.append(Rule("y", max_verify_ms, None if max_signature_bytes else "Limit"))
    if not (names := [each.name for each in drawn + named]):
        return Chart(ChartAxis("No set to show", low=0), ChartAxis("", low=0))
    return Chart(
        ChartAxis(
            style.with_cautions("Signature, bytes (counted)", names), is_log=True, margin=0.09
        ),
        ChartAxis(f"Verification, {unit} ({basis}, 99.9% bound)", is_log=True, margin=0.09),
        marks,
        _labels(starred + others),
    )


def front(results: Mapping[str, Rows], x: str, y: str, labelled: Rows) -> Chart:
    """Return the sets of each table that nothing beats on two fields."""
    signs = -1 if x in style.BITS else 1, -1 if y in style.BITS else 1
    marks: list[Mark] = []
    drawn = []
    for (label, rows), (colour, shape, dashes) in zip(results.items(), cycle(style.SERIES)):
        if best := list(_unbeaten(_sets(rows, x, y), signs)):
            marks.append(Curve(_stairs(best), colour, dashes, 1.2))
            marks.append(Markers([each.point for each in best], colour, shape, label=label))
            drawn += best
    if named := _sets(labelled, x, y):
        marks.append(Markers([each.point for each in named], style.INK, size=6, is_hollow=True))
    xs, ys = ([each.point[i] for each in drawn + named] for i in (0, 1))
    title = style.with_cautions(style.heading(x), (each.name for each in drawn + named))
    return Chart(
        axis_for(title, xs, 0.09), axis_for(style.heading(y), ys, 0.09), marks, _labels(named)
    )


def agreement(results: Mapping[str, Rows]) -> Chart:
    """Return predicted against measured cycles. A filled marker was held out of the fit."""
    marks: list[Markers] = []
    looks = cycle(zip(style.COLOURS, "os^DvPX", strict=True))
    for (label, rows), (colour, shape) in zip(results.items(), looks, strict=False):
        held_out = [row for row in rows if row["held_out_cycles"] is not None]
        fitted = [
            (row["measured_cycles"], row["predicted_cycles"])
            for row in rows
            if row["held_out_cycles"] is None and row["predicted_cycles"] is not None
        ]
        points = [(row["measured_cycles"], row["held_out_cycles"]) for row in held_out]
        tips = [row["set"] for row in held_out]
        marks.append(Markers(fitted, colour, shape, 5, is_hollow=True))
        marks.append(Markers(points, colour, shape, 5, opacity=0.8, label=label, tips=tips))
    values = [value for mark in marks for point in mark.points for value in point]
    low, high = min(values, default=1) / 1.5, max(values, default=1) * 1.5
    under, over = 1 - _AGREEMENT, 1 + _AGREEMENT
    band = [(low, low), (low / under, low), (high, under * high)]
    band += [(high, high), (high / over, high), (low, over * low)]
    return Chart(
        ChartAxis("Cycles (measured)", is_log=True, low=low, high=high),
        ChartAxis("Cycles (estimated)", is_log=True, low=low, high=high),
        [Region(band, f"Within {_AGREEMENT:.0%}"), *marks],
    )
