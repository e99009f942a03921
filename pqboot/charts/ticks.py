"""Where an axis has its ticks, and what they say."""

import math
from collections.abc import Iterator
from itertools import count, pairwise

from pqboot.charts.chart import AxisName, ChartAxis
from pqboot.charts.font import text_width

_SUPERSCRIPTS = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
_IN_A_DECADE = ((1, 1.5, 2, 3, 4, 5, 7), (1, 2, 5), (1, 3))
_LEAST_LOG_RATIO = 3  # A logarithmic axis over less than this has evenly spaced values.
_LONGEST_IN_FULL = 1e7
# In heights of the text: the least distance between two ticks, and between their texts.
_PITCH, _GAP = 2.7, 1.8


def _raised(base: str, exponent: float) -> str:
    return base + f"{exponent:.0f}".translate(_SUPERSCRIPTS)


def tick_text(axis: ChartAxis, value: float, highest: float) -> str:
    """
    >>> tick_text(ChartAxis(""), 2500, 3000), tick_text(ChartAxis(""), 2e8, 1e9)
    ('2,500', '2×10⁸')
    """
    if axis.of_exponents:
        return _raised("2", value)
    if highest < _LONGEST_IN_FULL or not value:
        return f"{value:z,.10g}".replace("-", "−")
    digits, exponent = f"{value:.9e}".split("e")
    factor = f"{float(digits):.10g}"
    return _raised("10" if factor == "1" else f"{factor}×10", int(exponent))


def _multiples(step: float, low: float, high: float) -> list[float]:
    first, last = math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9)
    return [step * number for number in range(first, last + 1)]


def _choices(axis: ChartAxis, low: float, high: float) -> Iterator[list[float]]:
    """Yield round values between the ends, in ever shorter lists."""
    if axis.is_log and high >= _LEAST_LOG_RATIO * low:
        decades = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
        for factors in _IN_A_DECADE:
            values = (factor * 10.0**decade for decade in decades for factor in factors)
            yield [value for value in values if low <= value <= high]
        for step in count(1):
            yield [10.0**each for each in _multiples(step, math.log10(low), math.log10(high))]
    finest = 0 if axis.of_exponents else math.floor(math.log10((high - low) / 10))
    for decade in count(finest):
        for factor in (1, 2, 5):
            yield _multiples(factor * 10.0**decade, low, high)


def ticks(
    axis: ChartAxis, name: AxisName, ends: tuple[float, float], length: float, points: float
) -> list[float]:
    """Return as many round values as can be read on an axis of this length, in text of this size.

    >>> ticks(ChartAxis("", is_log=True), "x", (900, 12_000), 300, 9.5)
    [1000.0, 2000.0, 5000.0, 10000.0]
    """
    low, high = sorted(ends)
    scaled = math.log if axis.is_log else float
    per_unit = length / (scaled(high) - scaled(low))

    def are_apart(left: float, right: float) -> bool:
        needed = _PITCH * points
        if name == "x":
            widths = (text_width(tick_text(axis, each, high), points) for each in (left, right))
            needed = max(needed, sum(widths) / 2 + _GAP * points)
        return (scaled(right) - scaled(left)) * per_unit >= needed

    return next(
        values
        for values in _choices(axis, low, high)
        if all(are_apart(*pair) for pair in pairwise(values))
    )
