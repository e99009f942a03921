"""Saying once what several stages share, where only the figures in the sentence differ."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TypeAlias

Remark: TypeAlias = tuple[Sequence[int], str]  # the stages that it is about, and its text

_LEAST_ALIKE = 3  # Two such sentences are as quickly read as one with ranges.
# A time, a size or a share. Any other number may be part of a name, a setting or a command.
_FIGURE = re.compile(r"(?<= )(\d[\d,]*(?:\.\d+)?(?:%|(?= ms\b| bytes\b)))")


def _range(figures: Sequence[str]) -> str:
    ordered = sorted(figures, key=lambda figure: float(figure.replace(",", "").rstrip("%")))
    return " to ".join(dict.fromkeys((ordered[0], ordered[-1])))


def with_ranges(remarks: Iterable[Remark]) -> list[Remark]:
    """Return the remarks, with one text for all those that have the same words.

    >>> with_ranges(([i], f"LMS256H10W4 takes {ms} ms.") for i, ms in enumerate((9.5, 12, 10)))[0]
    ([0], 'LMS256H10W4 takes 9.5 to 12 ms.')
    """
    split = [(places, _FIGURE.split(text)) for places, text in remarks]
    alike = defaultdict(list)
    for _, pieces in split:
        alike[tuple(pieces[::2])].append(pieces[1::2])
    for _, pieces in split:
        if len(figures := alike[tuple(pieces[::2])]) >= _LEAST_ALIKE:
            pieces[1::2] = map(_range, zip(*figures, strict=True))
    return [(places, "".join(pieces)) for places, pieces in split]
