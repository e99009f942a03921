"""Laying a chart out as shapes: the legend above, the axes below it, and the marks on them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, assert_never

import numpy as np

from pqboot.charts import style
from pqboot.charts.chart import (
    AxisName,
    Band,
    Bars,
    Chart,
    ChartAxis,
    Crosses,
    Curve,
    Mark,
    Markers,
    Point,
    Region,
    Rule,
)
from pqboot.charts.font import text_width
from pqboot.charts.labels import Floats, spots
from pqboot.charts.shapes import Drawing, Ink, Lettering, Outline, Shape, marker, rectangle
from pqboot.charts.ticks import tick_text, ticks

_EDGE, _TICK, _PAD, _SWATCH, _HATCH_PITCH = 4, 3.5, 3.5, 17, 6  # all in points
# In sizes of the text: from one baseline to the next, and from a baseline to the digits' middle.
_LEADING, _MIDDLE = 1.3, 0.36
_ANCHORS: dict[int, Literal["start", "middle", "end"]] = {-1: "end", 0: "middle", 1: "start"}


def _values(mark: Mark, name: AxisName) -> Sequence[float]:
    """Return the values that an axis must reach to show a mark."""
    match mark:
        case Curve() | Markers() | Region():
            return [point[name == "y"] for point in mark.points]
        case Rule():
            return [mark.at] if mark.axis == name else []
        case _ if name == "y":
            return []
        case Bars():
            return [end for _, *ends in mark.spans for end in ends]
        case Band():
            return mark.low, mark.high
        case Crosses():
            return mark.xs


def _ends(axis: ChartAxis, values: Sequence[float]) -> tuple[float, float]:
    if axis.rows:
        return len(axis.rows) - 0.5, -0.5
    scaled = np.array([x for x in values if math.isfinite(x)] or [1.0])
    scaled = np.log(scaled) if axis.is_log else scaled
    least, most = scaled.min(), scaled.max()
    margin = axis.margin * ((most - least) or (10 if axis.is_log else abs(most) or 1))
    low, high = (math.exp(x) if axis.is_log else float(x) for x in (least - margin, most + margin))
    return low if axis.low is None else axis.low, high if axis.high is None else axis.high


@dataclass(frozen=True)
class _Scale:
    """An axis with its ends, and the places on the page at which it starts and stops."""

    axis: ChartAxis
    name: AxisName
    ends: tuple[float, float]
    start: float
    stop: float

    def places(self, values: Sequence[float] | Floats) -> Floats:
        scaled = np.array([*self.ends, *values], float)
        scaled = np.log(scaled) if self.axis.is_log else scaled
        shares: Floats = (scaled[2:] - scaled[0]) / (scaled[1] - scaled[0])
        return self.start + shares * (self.stop - self.start)

    def ticks(self, points: float) -> list[tuple[float, str]]:
        """Return the place and text of each."""
        values: Sequence[float] = range(len(self.axis.rows))
        if not (texts := self.axis.rows):
            values = ticks(self.axis, self.name, self.ends, self.stop - self.start, points)
            texts = [tick_text(self.axis, value, self.ends[1]) for value in values]
        return list(zip(self.places(values).tolist(), texts, strict=True))


@dataclass(frozen=True)
class _Axes:
    x: _Scale
    y: _Scale

    def array(self, points: Sequence[Point]) -> Floats:
        xs, ys = np.array(points, float).reshape(-1, 2).T
        return np.column_stack([self.x.places(xs), self.y.places(ys)])

    def places(self, points: Sequence[Point]) -> list[Point]:
        return [(x, y) for x, y in self.array(points).tolist()]

    def across(self, name: AxisName, at: float, ink: Ink) -> Outline:
        """Return a line from one side of the axes to the other, through a place on one axis."""
        if name == "x":
            return Outline([(at, self.y.start), (at, self.y.stop)], ink)
        return Outline([(self.x.start, at), (self.x.stop, at)], ink)


def _ink(mark: Mark) -> Ink:
    match mark:
        case Curve():
            return Ink(stroke=mark.colour, width=mark.width, dashes=mark.dashes)
        case Rule():
            return Ink(stroke=mark.colour, dashes=":")
        case Markers() if mark.is_hollow:
            return Ink(stroke=mark.colour)
        case Markers():
            return Ink(mark.colour, opacity=mark.opacity)
        case Bars() | Crosses():
            return Ink(mark.colour)
        case Band() | Region():
            return Ink(style.SHADE)


def _box(mark: Mark, low: Point, high: Point) -> Iterator[Shape]:
    yield rectangle(low, high, _ink(mark))
    if isinstance(mark, Bars) and mark.is_hatched:
        (left, bottom), (right, top) = low, high
        for foot in np.arange(left - (top - bottom), right, _HATCH_PITCH).tolist():
            xs = max(foot, left), min(foot + top - bottom, right)
            yield Outline([(x, bottom + x - foot) for x in xs], Ink(stroke=style.WHITE))


def _line(line: Curve, places: Sequence[Point]) -> Iterator[Shape]:
    for is_known, run in groupby(places, lambda place: math.isfinite(place[1])):
        if is_known:
            yield Outline(corners := list(run), _ink(line))
            if line.shape:
                yield from (marker(line.shape, at, line.size, Ink(line.colour)) for at in corners)


def _mark(mark: Mark, axes: _Axes) -> Iterator[Shape]:
    ink = _ink(mark)
    match mark:
        case Curve():
            yield from _line(mark, axes.places(mark.points))
        case Markers():
            for i, at in enumerate(axes.places(mark.points)):
                yield marker(mark.shape, at, mark.size, ink, mark.tips[i] if mark.tips else None)
        case Crosses():
            foot = axes.y.start + style.FOOT * (axes.y.stop - axes.y.start)
            yield from (marker("x", (x, foot), 8, ink) for x in axes.x.places(mark.xs).tolist())
        case Bars():
            half = style.BAR_HEIGHT / 2
            for row, start, end in mark.spans:
                yield from _box(mark, *axes.places([(start, row + half), (end, row - half)]))
        case Rule():
            scale = axes.x if mark.axis == "x" else axes.y
            yield axes.across(mark.axis, float(scale.places([mark.at])[0]), ink)
        case Band():
            left, right = axes.x.places([mark.low, mark.high]).tolist()
            yield rectangle((left, axes.y.start), (right, axes.y.stop), ink)
        case Region():
            yield Outline(axes.places(mark.points), ink, is_closed=True)
        case _:
            assert_never(mark)


def _swatch(mark: Mark, left: float, y: float) -> Iterator[Shape]:
    right, centre = left + _SWATCH, (left + _SWATCH / 2, y)
    if isinstance(mark, Curve | Rule):
        yield Outline([(left, y), (right, y)], _ink(mark))
    if isinstance(mark, Curve) and mark.shape:
        yield marker(mark.shape, centre, mark.size, Ink(mark.colour))
    if isinstance(mark, Markers):
        yield marker(mark.shape, centre, min(mark.size, 11), _ink(mark))
    if isinstance(mark, Crosses):
        yield marker("x", centre, 8, _ink(mark))
    if isinstance(mark, Bars | Band | Region):
        yield from _box(mark, (left, y - 3), (right, y + 3))


def _legend(marks: Sequence[Mark], width: float, top: float) -> tuple[list[Shape], float]:
    """Return the legend, in as many rows as it needs, and the height of its lower edge."""
    shapes: list[Shape] = []
    points, left = style.LEGEND_POINTS, width  # The first entry starts a row, as any would here.
    for mark in marks:
        if mark.label:
            text = style.legend_entry(mark.label)
            needed = _SWATCH + _PAD + text_width(text, points)
            if left + needed > width - _EDGE:
                left, top = _EDGE, top - 1.5 * points
            middle = top + 0.75 * points
            shapes += _swatch(mark, left, middle)
            shapes.append(
                Lettering((left + _SWATCH + _PAD, middle - _MIDDLE * points), text, points)
            )
            left += needed + points
    return shapes, top


def _wrapped(text: str, width: float, points: float) -> list[str]:
    lines = []
    for paragraph in text.splitlines():
        line, *words = paragraph.split(" ")
        for word in words:
            if text_width(longer := f"{line} {word}", points) <= width:
                line = longer
            else:
                lines.append(line)
                line = word
        lines.append(line)
    return lines


def _titles(
    lines: Sequence[str], scale: _Scale, length: float, points: float
) -> Iterator[Lettering]:
    """Yield an axis's title, as near the middle of the axis as a page of this length allows."""
    for number, line in enumerate(lines):
        half = text_width(line, points) / 2 + _EDGE
        middle = max(half, min((scale.start + scale.stop) / 2, length - half))
        if scale.name == "x":
            baseline = _EDGE + points * (0.25 + _LEADING * (len(lines) - 1 - number))
            yield Lettering((middle, baseline), line, points, "middle")
        else:
            baseline = _EDGE + points * (0.8 + _LEADING * number)
            yield Lettering((baseline, middle), line, points, "middle", reads_upward=True)


def _frame(axes: _Axes, points: float) -> Iterator[Shape]:
    """Yield the grid, and the two axes with their ticks."""
    left, bottom = axes.x.start, axes.y.start
    black, grid = Ink(stroke=style.INK, width=0.8), Ink(stroke=style.GRID, width=0.6)
    for x, text in axes.x.ticks(points):
        yield axes.across("x", x, grid)
        yield Outline([(x, bottom), (x, bottom - _TICK)], black)
        yield Lettering((x, bottom - _TICK - _PAD - 0.75 * points), text, points, "middle")
    for y, text in axes.y.ticks(points):
        if not axes.y.axis.rows:
            yield axes.across("y", y, grid)
        yield Outline([(left, y), (left - _TICK, y)], black)
        yield Lettering((left - _TICK - _PAD, y - _MIDDLE * points), text, points, "end")
    yield Outline([(left, axes.y.stop), (left, bottom), (axes.x.stop, bottom)], black)


def _labels(chart: Chart, axes: _Axes) -> Iterator[Shape]:
    points = style.LABEL_POINTS
    markers = axes.array([label.point for label in chart.labels])
    sizes = np.array([(text_width(label.text, points), points) for label in chart.labels])
    frame = np.array([(axes.x.start, axes.y.start), (axes.x.stop, axes.y.stop)])
    curves = [axes.array(mark.points) for mark in chart.marks if isinstance(mark, Curve)]
    placed = spots(frame, markers, sizes, curves)
    for label, at, spot in zip(chart.labels, markers, placed, strict=True):
        offset = np.array(spot.offset)
        x, y = (at + offset).tolist()
        if spot.has_line:
            near_x, near_y = (at + 3 * offset / np.hypot(*offset)).tolist()
            yield Outline([(near_x, near_y), (x, y)], Ink(stroke=style.GREY, width=0.7))
        baseline = y + points * (spot.up / 2 - 0.28)
        yield Lettering((x, baseline), label.text, points, _ANCHORS[spot.across])


def laid_out(chart: Chart, inches: tuple[float, float], points: float) -> Drawing:
    """Return the chart's shapes on a page of this size. `points` is for titles and ticks."""
    width, height = 72 * inches[0], 72 * inches[1]
    x_ends = _ends(chart.x, [value for mark in chart.marks for value in _values(mark, "x")])
    y_ends = _ends(chart.y, [value for mark in chart.marks for value in _values(mark, "y")])
    x_title = _wrapped(chart.x.title, width - 2 * _EDGE, points)
    y_title = _wrapped(chart.y.title, height - 2 * _EDGE, points)

    legend, top = _legend(chart.marks, width, height - _EDGE)
    beside_an_axis = _EDGE + _TICK + 2 * _PAD
    bottom = beside_an_axis + points * (1 + _LEADING * len(x_title))
    y = _Scale(chart.y, "y", y_ends, bottom, top - points)
    widest = max((text_width(text, points) for _, text in y.ticks(points)), default=0)
    left = beside_an_axis + widest + points * _LEADING * len(y_title)
    # A tick at the very end needs room for half of its text.
    overhang = text_width(tick_text(chart.x, float(f"{x_ends[1]:.2g}"), x_ends[1]), points) / 2
    axes = _Axes(_Scale(chart.x, "x", x_ends, left, width - _EDGE - overhang), y)

    shapes = [rectangle((0, 0), (width, height), Ink(style.WHITE)), *legend, *_frame(axes, points)]
    shapes += [*_titles(x_title, axes.x, width, points), *_titles(y_title, y, height, points)]
    shapes += [shape for mark in chart.marks for shape in _mark(mark, axes)]
    for note in chart.notes:
        [(across, up)] = axes.places([note.point])
        at = across + _PAD, up - _MIDDLE * style.LEGEND_POINTS
        shapes.append(Lettering(at, note.text, style.LEGEND_POINTS))
    if chart.labels:
        shapes += _labels(chart, axes)
    return Drawing(width, height, shapes)
