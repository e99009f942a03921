"""What a laid-out chart is made of. Lengths are in points from the lower left corner."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from pqboot.charts.chart import Point

# The lengths of dashes and gaps, in widths of the line.
_DASHES = {"-": (), "--": (3.7, 1.6), "-.": (6.4, 1.6, 1, 1.6), ":": (1, 1.65)}


class Ink(NamedTuple):
    fill: str | None = None
    stroke: str | None = None
    width: float = 1
    dashes: str = "-"
    opacity: float = 1

    @property
    def dash_lengths(self) -> list[float]:
        return [round(self.width * each, 2) for each in _DASHES[self.dashes]]


class Outline(NamedTuple):
    points: Sequence[Point]
    ink: Ink
    is_closed: bool = False
    tip: str | None = None


class Circle(NamedTuple):
    centre: Point
    radius: float
    ink: Ink
    tip: str | None = None


class Lettering(NamedTuple):
    """A line of text, whose `anchor` stands at a point of its baseline."""

    at: Point
    text: str
    points: float
    anchor: Literal["start", "middle", "end"] = "start"
    reads_upward: bool = False


Shape: TypeAlias = Outline | Circle | Lettering


class Drawing(NamedTuple):
    width: float
    height: float
    shapes: Sequence[Shape]


def _around(radii: Sequence[float], first_degrees: float) -> list[Point]:
    """Return corners at these distances from the centre, at equal angles."""
    angles = (math.radians(first_degrees + 360 * i / len(radii)) for i in range(len(radii)))
    return [(r * math.cos(a), r * math.sin(a)) for r, a in zip(radii, angles, strict=True)]


def _plus(arm: float, degrees: float) -> list[Point]:
    """Return the corners of four arms, which have this half-width."""
    turns = (math.radians(degrees + 90 * quarter) for quarter in range(4))
    return [
        (x * math.cos(turn) - y * math.sin(turn), x * math.sin(turn) + y * math.cos(turn))
        for turn in turns
        for x, y in ((1, -arm), (1, arm), (arm, arm))
    ]


# By matplotlib's codes, for a marker of radius 1.
_CORNERS: dict[str, list[Point]] = {
    "s": _around([1.3] * 4, 45),
    "D": _around([1.3] * 4, 0),
    "^": [(0, 1), (-1, -1), (1, -1)],
    "v": [(0, -1), (-1, 1), (1, 1)],
    "*": _around([1, 0.4] * 5, 90),
    "P": _plus(1 / 3, 0),
    "X": _plus(1 / 3, 45),
    "x": _plus(1 / 6, 45),
}


def marker(shape: str, at: Point, size: float, ink: Ink, tip: str | None = None) -> Shape:
    (x, y), radius = at, size / 2
    if shape == "o":
        return Circle(at, radius, ink, tip)
    corners = [(x + radius * across, y + radius * up) for across, up in _CORNERS[shape]]
    return Outline(corners, ink, is_closed=True, tip=tip)


def rectangle(low: Point, high: Point, ink: Ink) -> Outline:
    return Outline([low, (high[0], low[1]), high, (low[0], high[1])], ink, is_closed=True)
