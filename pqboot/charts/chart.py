"""A chart: two axes, the marks on them, and the points that have a name. Sizes are in points."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from pqboot.charts.style import GREY

Point: TypeAlias = tuple[float, float]
AxisName: TypeAlias = Literal["x", "y"]


@dataclass(frozen=True)
class ChartAxis:
    """An end that is not given lies a share of `margin` beyond the marks."""

    title: str
    is_log: bool = False
    margin: float = 0.05
    low: float | None = None
    high: float | None = None
    of_exponents: bool = False  # whether a value of n stands for 2^n
    rows: Sequence[str] = ()  # the names of the values 0, 1 and so on, from the top down


@dataclass(frozen=True)
class Curve:
    """A point that is NaN leaves a gap. Shapes and dashes have matplotlib's codes."""

    points: Sequence[Point]
    colour: str
    dashes: str = "-"
    width: float = 1
    shape: str | None = None
    size: float = 4.5
    label: str | None = None


@dataclass(frozen=True)
class Markers:
    points: Sequence[Point]
    colour: str
    shape: str = "o"
    size: float = 4
    is_hollow: bool = False
    opacity: float = 1
    label: str | None = None
    tips: Sequence[str] = ()  # what a page says of each, if it is pointed at


@dataclass(frozen=True)
class Crosses:
    """Values of x that have no y. They stand at the foot of the axes."""

    xs: Sequence[float]
    colour: str
    label: str | None = None


@dataclass(frozen=True)
class Bars:
    spans: Sequence[tuple[int, float, float]]  # each bar's row, and where it starts and ends
    colour: str
    is_hatched: bool = False
    label: str | None = None


@dataclass(frozen=True)
class Rule:
    """A dotted line across the axes, at one value."""

    axis: AxisName
    at: float
    label: str | None = None
    colour: str = GREY


@dataclass(frozen=True)
class Band:
    """A shaded range of x."""

    low: float
    high: float
    label: str | None = None


@dataclass(frozen=True)
class Region:
    """A shaded polygon."""

    points: Sequence[Point]
    label: str | None = None


Mark: TypeAlias = Curve | Markers | Crosses | Bars | Rule | Band | Region


class PointLabel(NamedTuple):
    point: Point
    text: str


@dataclass(frozen=True)
class Chart:
    """Later marks cover earlier ones, and those that have a label make up the legend."""

    x: ChartAxis
    y: ChartAxis
    marks: Sequence[Mark] = ()
    labels: Sequence[
        PointLabel
    ] = ()  # each goes wherever there is room, and the first chooses first
    notes: Sequence[PointLabel] = ()  # each stands just right of its point
