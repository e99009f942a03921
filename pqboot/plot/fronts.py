"""Many sets at once: size against time, and predictions against measurements."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import cycle
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cbook import pts_to_poststep
from numpy.typing import NDArray

from pqboot.base.errors import InputError
from pqboot.base.figures import cell
from pqboot.base.records import to_frame
from pqboot.model.catalog import parameter_set
from pqboot.plot import style
from pqboot.plot.labels import along, place_labels

Results: TypeAlias = pd.DataFrame | Sequence[object]  # a user's table, or a report's results


def _frame(results: Results) -> pd.DataFrame:
    if isinstance(results, pd.DataFrame):
        return results
    return to_frame(results, words=lambda _: None)  # no figure shows a note


def _points(results: Results) -> tuple[pd.DataFrame, str]:
    frame = _frame(results)
    time = "verify_ms_bound" if "verify_ms_bound" in frame else "verify_compressions_bound"
    return (frame.dropna(subset=time) if len(frame) else frame), time


def _unbeaten(points: NDArray[np.float64]) -> NDArray[np.intp]:
    """Return the rows of (x, y) that no other beats, by x. Of a tie, the first is kept."""
    order = np.lexsort((points[:, 1], points[:, 0]))
    heights = points[order, 1]
    lowest_before = np.minimum.accumulate([np.inf, *heights[:-1]])
    return order[np.flatnonzero(heights < lowest_before)]


def _scatter(ax: Axes, frame: pd.DataFrame, time: str, **look: Any) -> None:
    unit = "ms" if "ms" in time else "compressions"
    rows = zip(frame["name"], frame["signature_bytes"], frame[time], strict=True)
    tips = [
        f"{style.TIP}{name}: {size:,} bytes, {cell(float(cost))} {unit}"
        for name, size, cost in rows
    ]
    ax.scatter(frame["signature_bytes"], frame[time], urls=tips, **look)


def tradeoff(
    fronts: Results | Mapping[str, Results],
    labelled: Results | None = None,
    recommended: str | None = None,
    max_signature_bytes: float | None = None,
    max_verify_ms: float | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw signature size against verification, from the records of `search` and `cost`.

    `fronts` is one result, or several by name. A line joins the sets that nothing beats on these
    two axes. The sets in `labelled` are drawn with their names.

    >>> import pqboot
    >>> tradeoff(pqboot.search(scheme="lms"), labelled=pqboot.cost("LMS256H20W4")).get_xlabel()
    'Signature, bytes (counted)'
    """
    if not isinstance(fronts, Mapping):
        whole = _frame(fronts)
        kinds = whole.groupby("stateful") if len(whole) else ()
        fronts = {"Stateful front" if kind else "Stateless front": part for kind, part in kinds}
    series = {label: _points(results) for label, results in fronts.items()}
    named, time = _points(() if labelled is None else labelled)
    time = next((column for frame, column in series.values() if len(frame)), time)
    unit, basis = ("ms", "estimated") if "ms" in time else ("compressions", "counted")
    y_label = f"Verification, {unit} ({basis}, 99.9% bound)"
    ax = style.prepared(ax, "Signature, bytes (counted)", y_label)
    style.mark_cautions(ax, (x for frame, _ in series.values() for x in frame.get("name", ())))

    obstacles, labels = [], []
    for (label, (frame, _)), (colour, marker, dashes) in zip(series.items(), cycle(style.SERIES)):
        if len(frame):
            best = frame.iloc[_unbeaten(frame[["signature_bytes", time]].to_numpy(float))]
            sizes, times = best["signature_bytes"].to_numpy(), best[time].to_numpy()
            scatter = partial(_scatter, ax, time=time, color=colour, marker=marker, linewidths=0)
            if len(beaten := frame.drop(best.index)):
                scatter(beaten, s=7, alpha=0.25)
            ax.plot(sizes, times, dashes, color=colour, lw=1, drawstyle="steps-post")
            scatter(best, s=16, label=label, zorder=3)
            obstacles += along(pts_to_poststep(sizes, times).T)
    if len(named):
        is_chosen = named["name"] == recommended
        if (~is_chosen).any():
            look = {"facecolors": "none", "edgecolors": style.INK, "linewidths": 0.9, "zorder": 4}
            _scatter(ax, named[~is_chosen], time, s=38, marker="o", label="Named sets", **look)
        if is_chosen.any():
            look = {"color": style.RED, "edgecolors": "white", "linewidths": 0.5, "zorder": 5}
            _scatter(ax, named[is_chosen], time, s=190, marker="*", label="Recommended", **look)
        ordered = pd.concat([named[is_chosen], named[~is_chosen]])
        names = map(style.short_name, ordered["name"])
        labels = list(zip(ordered["signature_bytes"], ordered[time], names, strict=True))
    if max_signature_bytes:
        ax.axvline(max_signature_bytes, color=style.GREY, lw=1, ls=":", label="Limit")
    if max_verify_ms:
        legend = None if max_signature_bytes else "Limit"
        ax.axhline(max_verify_ms, color=style.GREY, lw=1, ls=":", label=legend)
    if obstacles or labels:
        ax.margins(0.09)
        style.log_scale(ax, "x", "y")
        style.legend_above(ax)
        place_labels(ax, labels, obstacles)
    return ax


def front(
    results: Results | Mapping[str, Results],
    x: str = "signature_bytes",
    y: str = "verify_compressions_bound",
    labelled: Results | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw any two numeric fields, with a line through the sets that nothing beats on them.

    `results` is one table, which is split by family, or several by name. The sets in `labelled`
    are drawn with their names. More is better only for bits of security.

    >>> import pqboot
    >>> front(pqboot.search(scheme="lms"), y="sign_calls").get_xlabel()
    'Signature, bytes (counted)'
    """
    if not isinstance(results, Mapping):
        whole = _frame(results)
        families = np.array([parameter_set(name).family for name in whole.get("name", ())])
        results = {str(name): whole[families == name] for name in np.unique(families)}
    frames = {label: frame for label, each in results.items() if len(frame := _frame(each))}
    if not frames:
        raise InputError("results: there is no set to draw")
    named = _frame(() if labelled is None else labelled)
    everything = pd.concat([*frames.values(), named])
    x, y = style.column(everything, x), style.column(everything, y)
    ax = style.prepared(ax, style.heading(x), style.heading(y))
    style.mark_cautions(ax, everything["name"])
    signs = [-1 if name in style.BITS else 1 for name in (x, y)]

    def points(frame: pd.DataFrame) -> pd.DataFrame:
        return frame.reindex(columns=["name", x, y]).dropna()

    obstacles = []
    for (label, frame), (colour, marker, dashes) in zip(frames.items(), cycle(style.SERIES)):
        if len(known := points(frame)):
            values = known.iloc[:, 1:].to_numpy(float)
            xs, ys = values[_unbeaten(values * signs)].T
            ax.plot(xs, ys, dashes, color=colour, lw=1.2, drawstyle="steps-post")
            ax.scatter(xs, ys, s=14, color=colour, marker=marker, lw=0, label=label, zorder=3)
            obstacles += along(pts_to_poststep(xs, ys).T)
    labels = [(across, up, style.short_name(name)) for name, across, up in points(named).to_numpy()]
    for across, up, _ in labels:
        ax.scatter(across, up, s=38, facecolors="none", edgecolors=style.INK, lw=0.9, zorder=4)
    drawn = np.array([*obstacles, *(each[:2] for each in labels)])
    ax.margins(0.09)
    style.fit_scale(ax, "x", drawn[:, 0])
    style.fit_scale(ax, "y", drawn[:, 1])
    style.legend_above(ax)
    place_labels(ax, labels, obstacles)
    return ax


def agreement(results: Results | Mapping[str, Results], ax: Axes | None = None) -> Axes:
    """Draw predicted against measured cycles, from the table of `calibrate`.

    Filled markers are held out: predicted by a fit that never saw them.
    """
    ax = style.prepared(ax, "Cycles (measured)", "Cycles (estimated)")
    named = results if isinstance(results, Mapping) else {"Held out": results}
    looks = zip(style.COLOURS, "os^DvPX", strict=True)
    for (label, rows), (colour, marker) in zip(named.items(), cycle(looks)):
        frame = _frame(rows)
        tips = [style.TIP + name for name in frame["set"]]
        held_out = frame["held_out_cycles"].astype(float)
        fitted = frame["predicted_cycles"].astype(float).where(held_out.isna())
        scatter = partial(ax.scatter, frame["measured_cycles"], marker=marker, s=24)
        scatter(fitted, facecolors="none", edgecolors=colour)
        scatter(held_out, color=colour, label=label, urls=tips, alpha=0.8, linewidths=0)
    ax.set(xscale="log", yscale="log")
    ends = (min(ax.get_xlim()[0], ax.get_ylim()[0]), max(ax.get_xlim()[1], ax.get_ylim()[1]))
    low, high = ([share * end for end in ends] for share in (0.85, 1.15))
    ax.fill_between(ends, low, high, color="#dddddd", zorder=0, label="Within 15%", lw=0)
    ax.set(xlim=ends, ylim=ends)
    style.legend_above(ax, 4)
    return ax
