"""The look of every figure."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter
from numpy.typing import ArrayLike

from pqboot.base.errors import InputError, quoted, suggestion
from pqboot.base.figures import cell
from pqboot.costs.record import NUMERIC
from pqboot.explore.found import SCORE
from pqboot.model.catalog import cautions_of, describe, parameter_set

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
# Series also differ in marker or dash, for print in grey.
BLUE, ORANGE, GREEN = "#0072B2", "#E69F00", "#009E73"
RED, PURPLE, SKY = "#D55E00", "#CC79A7", "#56B4E9"
INK, GREY = "#222222", "#8a8a8a"
SERIES = [
    (BLUE, "o", "-"),
    (ORANGE, "s", "--"),
    (GREEN, "^", "-."),
    (PURPLE, "D", ":"),
    (SKY, "v", "-"),
    (RED, "P", "--"),
]
COLOURS = (BLUE, ORANGE, GREEN, PURPLE, SKY, RED, INK)
BITS = ("security_bits", "quantum_bits", "overuse_bits")  # the fields of which more is better
SIZE_INCHES = (6.4, 4.2)
TIP = "tip:"  # a marker's URL starts so when it names the point; reports turn it into a tooltip

_LONGEST_LABEL = 38


def prepared(ax: Axes | None, x_label: str, y_label: str) -> Axes:
    if ax is None:
        import matplotlib.pyplot as plt  # only here, since a report must not open windows

        ax = plt.subplots(figsize=SIZE_INCHES, layout="constrained")[1]
    ax.set_xlabel(x_label, parse_math=False)
    ax.set_ylabel(y_label, parse_math=False)
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(color="#e6e6e6", linewidth=0.6)
    ax.set_axisbelow(True)
    if is_narrow(ax) and ax.get_xscale() == "linear":
        ax.locator_params(axis="x", nbins=5)
    return ax


def log_scale(ax: Axes, *axes: str) -> None:
    """Make these axes logarithmic once they are plotted, with ticks such as 2,000 and 5,000."""
    for name in axes:
        getattr(ax, f"set_{name}scale")("log")
        axis, (low, high) = getattr(ax, f"{name}axis"), getattr(ax, f"get_{name}lim")()
        ratio, is_tight = high / low, name == "x" and is_narrow(ax)
        steps: tuple[float, ...]
        if is_tight:
            steps = (1,) if ratio > 300 else (1, 3) if ratio > 20 else (1, 2, 5)
        else:
            steps = (1,) if ratio > 2000 else (1, 2, 5) if ratio > 6 else (1, 1.5, 2, 3, 4, 5, 7)
        least_ratio, most_ticks = (5, 4) if is_tight else (2, 6)
        locator = LogLocator(subs=steps) if ratio > least_ratio else MaxNLocator(most_ticks)
        axis.set_major_locator(locator)
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
        axis.set_minor_formatter(NullFormatter())


def fit_scale(ax: Axes, name: str, values: ArrayLike, is_log: bool | None = None) -> None:
    """Scale a plotted axis. By default it is logarithmic if the values span a factor over ten."""
    least, most = np.nanmin(values), np.nanmax(values)
    if is_log is None:
        is_log = least > 0 and most > 10 * least
    if not is_log:
        getattr(ax, f"{name}axis").set_major_formatter(lambda x, _: cell(float(x)))
    elif most < 1e7:
        log_scale(ax, name)
    else:
        getattr(ax, f"set_{name}scale")("log")


def column(table: pd.DataFrame, name: str) -> str:
    numeric = [x for x in table if x in (*NUMERIC, "score") and table[x].notna().any()]
    if name not in numeric:
        raise InputError(
            f"{quoted(name)}: must be a numeric column of the table."
            + suggestion(str(name), map(str, numeric))
        )
    return name


def heading(name: str) -> str:
    """Return a field's heading for an axis. Where fields share a title, it has the field's name.

    >>> heading("signature_bytes"), heading("verify_ms_mean"), heading("h")
    ('Signature, bytes (counted)', 'verify_ms_mean (estimated)', 'h')
    """
    field = NUMERIC.get(name, SCORE)
    if sum(each.title == field.title for each in NUMERIC.values()) <= 1:
        return field.heading
    return replace(field, label=name, unit="").heading


def _room(ax: Axes) -> float:
    """Return the width of the axes in pixels, less what long tick labels will take from it."""
    widest = max((text.get_window_extent().width for text in ax.get_yticklabels()), default=0)
    return ax.bbox.width - max(0, widest - 0.3 * ax.figure.dpi)


def is_narrow(ax: Axes) -> bool:
    return ax.bbox.width < 3.5 * ax.figure.dpi


def legend_above(ax: Axes, columns: int = 3) -> None:
    """Put the legend above the axes, in as many of `columns` as fit without squeezing them."""
    for count in range(columns, 0, -1):
        legend = ax.legend(
            loc="lower left",
            bbox_to_anchor=(0, 1),
            ncols=count,
            frameon=False,
            fontsize=8.5,
            borderaxespad=0.2,
            columnspacing=1,
            handletextpad=0.4,
        )
        for text in legend.get_texts():
            text.set_parse_math(False)
            if len(label := text.get_text().strip()) > _LONGEST_LABEL:
                text.set_text(label[: _LONGEST_LABEL - 1] + "…")
        if legend.get_window_extent().width <= _room(ax):
            return


def mark_cautions(ax: Axes, names: Iterable[str]) -> None:
    """Put the start of any caution for these sets under the plot, which may be copied alone."""
    starts = [caution.partition(" (")[0] for caution in cautions_of(names)]
    ax.set_xlabel("\n".join([ax.get_xlabel(), *starts]))


def short_name(name: str) -> str:
    """Return a set's name in a form that is short enough for a label.

    >>> short_name("LMS_SHA256_M24_H15/LMOTS_SHA256_N24_W4"), short_name("SLH-DSA-SHA2-128s")
    ('LMS n24 H15 W4', 'SHA2-128s')
    """
    chosen = parameter_set(name)
    if chosen.short_name or describe(chosen).source:
        return chosen.short_name or name.removeprefix("SLH-DSA-")
    symbols = chosen.parameters()
    key = str(symbols.get("hash", ""))
    hash_name = {"sha256": "", "sha2": "", "shake256": " SHAKE"}.get(key, f" {key.upper()}")
    shortened = {"zero_bits": "z", "auth_nodes": "m", "len": "len", "l": "l", "r": "r"}
    shown = [key for key in ("h", "d", "a", "k", "lg_w", *shortened) if key in symbols]
    numbers = " ".join(f"{shortened.get(key, key)}={symbols[key]}" for key in shown)
    family = chosen.family.removesuffix("-DSA").removesuffix("^MT")
    return f"{family}{' (preprint)' if chosen.caution else ''}{hash_name} {numbers}"
