"""Putting a chart on matplotlib's axes."""

from collections.abc import Sequence
from typing import Any, assert_never

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, Locator, NullFormatter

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
from pqboot.charts.labels import Floats, spots
from pqboot.charts.ticks import tick_text, ticks

_MOST_LEGEND_COLUMNS = 4


class _Ticks(Locator):
    """A report's ticks, for whatever range and length the axis has when it is drawn."""

    def __init__(self, ax: Axes, name: AxisName, described: ChartAxis) -> None:
        self._ax, self._name, self._described = ax, name, described

    def __call__(self) -> Sequence[float]:
        ax, is_x = self._ax, self._name == "x"
        length = (ax.bbox.width if is_x else ax.bbox.height) * 72 / ax.figure.dpi
        points = float((ax.xaxis if is_x else ax.yaxis).label.get_fontsize())
        ends = ax.get_xlim() if is_x else ax.get_ylim()
        return ticks(self._described, self._name, ends, length, points)


def _set_axis(ax: Axes, name: AxisName, described: ChartAxis, is_shared: bool) -> None:
    """On axes that hold an earlier chart, keep its title too, and leave room for its marks."""
    axis = ax.xaxis if name == "x" else ax.yaxis
    earlier = axis.get_label_text().splitlines() if is_shared else []
    lines = [*described.title.split("\n"), *earlier]
    axis.set_label_text("\n".join(dict.fromkeys(lines)), parse_math=False)
    if described.rows:
        axis.set_inverted(True)
        axis.grid(False)
        return
    ax.set(**{f"{name}scale": "log" if described.is_log else "linear"})
    ax.set(**{f"{name}margin": described.margin})
    if is_shared:
        ax.autoscale(axis=name)
    elif described.low is not None or described.high is not None:
        ax.set(**{f"{name}lim": (described.low, described.high)})
    ax.autoscale_view()
    axis.set_major_locator(_Ticks(ax, name, described))
    axis.set_major_formatter(
        FuncFormatter(lambda value, _: tick_text(described, value, max(axis.get_view_interval())))
    )
    axis.set_minor_formatter(NullFormatter())


def _columns(points: Sequence[Point]) -> Floats:
    return np.array(points, float).reshape(-1, 2).T


def _add(ax: Axes, mark: Mark, row_names: Sequence[str]) -> None:
    # matplotlib leaves a label that starts with an underscore out of the legend.
    label = mark.label and " " * mark.label.startswith("_") + style.legend_entry(mark.label)
    match mark:
        case Curve():
            [line] = ax.plot(*_columns(mark.points), color=mark.colour, label=label)
            line.set(ls=mark.dashes, lw=mark.width, marker=mark.shape or "", ms=mark.size)
        case Markers():
            xs, ys = _columns(mark.points)
            fill, edge = ("none", mark.colour) if mark.is_hollow else (mark.colour, "none")
            dots = ax.scatter(xs, ys, mark.size**2, marker=mark.shape, label=label, zorder=3)
            dots.set(facecolor=fill, edgecolor=edge, linewidth=1, alpha=mark.opacity)
        case Crosses():
            heights, foot = [style.FOOT] * len(mark.xs), ax.get_xaxis_transform()
            ax.plot(mark.xs, heights, "x", color=mark.colour, transform=foot, label=label)
        case Bars():
            rows, starts, ends = np.array(mark.spans).T
            names = [row_names[int(row)] for row in rows]
            bars = ax.barh(names, ends - starts, style.BAR_HEIGHT, starts, label=label)
            for bar in bars:
                bar.set(facecolor=mark.colour, edgecolor=style.WHITE, linewidth=0)
                bar.set_hatch("//" * mark.is_hatched)
        case Rule():
            across = ax.axvline if mark.axis == "x" else ax.axhline
            across(mark.at, color=mark.colour, lw=1, ls=":", label=label)
        case Band():
            ax.axvspan(mark.low, mark.high, color=style.SHADE, lw=0, label=label, zorder=0)
        case Region():
            ax.fill(*_columns(mark.points), color=style.SHADE, lw=0, label=label, zorder=0)
        case _:
            assert_never(mark)


def _room(ax: Axes) -> float:
    """Return the width of the axes in pixels, less what long tick labels will take from it."""
    widest = max((text.get_window_extent().width for text in ax.get_yticklabels()), default=0)
    return ax.bbox.width - max(0, widest - 0.3 * ax.figure.dpi)


def _legend_above(ax: Axes) -> None:
    """Put the legend above the axes, in as many columns as fit without squeezing them."""
    for count in range(_MOST_LEGEND_COLUMNS, 0, -1):
        legend = ax.legend(
            loc="lower left",
            bbox_to_anchor=(0, 1),
            ncols=count,
            frameon=False,
            fontsize=style.LEGEND_POINTS,
            borderaxespad=0.2,
            columnspacing=1,
            handletextpad=0.4,
        )
        for text in legend.get_texts():
            text.set_parse_math(False)
        if legend.get_window_extent().width <= _room(ax):
            return


def _place_labels(ax: Axes, chart: Chart) -> None:
    canvas = ax.get_figure(root=True)
    if canvas and (layout := canvas.get_layout_engine()):
        layout.execute(canvas)
    scale = 72 / ax.figure.dpi

    def in_points(places: Sequence[Point]) -> Floats:
        return np.asarray(ax.transData.transform(_columns(places).T) * scale)

    texts = [
        ax.text(*point, text, fontsize=style.LABEL_POINTS, parse_math=False)
        for point, text in chart.labels
    ]
    sizes = np.array([text.get_window_extent().size for text in texts]) * scale
    for text in texts:
        text.remove()
    markers = in_points([label.point for label in chart.labels])
    curves = [in_points(mark.points) for mark in chart.marks if isinstance(mark, Curve)]
    placed = spots(ax.bbox.get_points() * scale, markers, sizes, curves)
    for label, (offset, across, up, has_line) in zip(chart.labels, placed, strict=True):
        line = {"arrowstyle": "-", "color": style.GREY, "lw": 0.7, "shrinkA": 0, "shrinkB": 3}
        line |= {"relpos": ((1 - across) / 2, (1 - up) / 2), "patchA": None}
        ax.annotate(
            label.text,
            label.point,
            offset,
            textcoords="offset points",
            arrowprops=line if has_line else None,
            ha=("right", "center", "left")[across + 1],
            va=("top", "center", "bottom")[up + 1],
            fontsize=style.LABEL_POINTS,
            color=style.INK,
            parse_math=False,
            in_layout=False,
        )


def draw(chart: Chart, ax: Axes | None) -> Axes:
    if ax is None:
        import matplotlib.pyplot as plt  # only here, since it chooses a backend for windows

        ax = plt.subplots(figsize=style.SIZE_INCHES, layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(color=style.GRID, linewidth=0.6)
    ax.set_axisbelow(True)
    is_shared = ax.has_data()
    for mark in chart.marks:
        _add(ax, mark, chart.y.rows)
    _set_axis(ax, "x", chart.x, is_shared)
    _set_axis(ax, "y", chart.y, is_shared)
    for (x, y), text in chart.notes:
        point: Any = x, chart.y.rows[int(y)] if chart.y.rows else y
        note = ax.annotate(text, point, (4, 0), textcoords="offset points", va="center")
        note.set_fontsize(style.LEGEND_POINTS)
    if any(mark.label for mark in chart.marks):
        _legend_above(ax)
    if chart.labels:
        _place_labels(ax, chart)
    return ax
