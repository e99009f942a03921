"""How many signatures a few-time key can make before it falls to some level of security."""

from collections.abc import Callable
from dataclasses import fields
from functools import lru_cache
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from pqboot.model.grids import axis, distinct_rows, is_axis, rows_of
from pqboot.model.reuse import Floats, Integers

if TYPE_CHECKING:
    from pqboot.model.components import FewTime

_MOST_EXPONENT = 160  # No key has 2^128 leaves, counting those of all its few-time keys.
_CLOSE_BITS = 1e-4
_MOST_STEPS = 60
# The answer is lowered by this share, which is more than its error, and then cut to four digits.
_SAFETY, _DIGITS = 1e-3, 4


def lg_signatures(excess: Callable[[Integers, Floats], Floats], count: int) -> Floats:
    """Return lg q at which each of `count` rows has no bits in `excess`, or -inf if q = 1 has none.

    This is false position with the Illinois rule: an end that stays put has its height halved.
    """
    rows = np.arange(count)
    answers = np.full(count, -np.inf)
    old, new = np.full(count, float(_MOST_EXPONENT)), np.zeros(count)
    at_old, at_new = excess(rows, old), excess(rows, new)
    answers[at_old >= 0] = np.nan  # It never falls that far.
    is_open = (at_new >= 0) & (at_old < 0)
    for _ in range(_MOST_STEPS):
        rows = rows[is_open]
        old, new, at_old, at_new = (x[is_open] for x in (old, new, at_old, at_new))
        if not len(rows):
            return answers
        guess = new - at_new * (new - old) / (at_new - at_old)
        at_guess = excess(rows, guess)
        crossed = at_guess * at_new < 0
        old, at_old = np.where(crossed, new, old), np.where(crossed, at_new, at_old / 2)
        new, at_new = guess, at_guess
        answers[rows], is_open = guess, np.abs(at_guess) > _CLOSE_BITS
    answers[rows[is_open]] = np.nan
    return answers


def _counts(keys: "FewTime", h: Integers, bits: float) -> Floats:
    exponents = keys.lg_signatures_at(h, bits)
    counts = np.exp2(exponents) * (1 - _SAFETY)
    counts = np.where(exponents >= 0, counts.clip(1), counts)  # One signature was tested itself.
    unit = 10 ** (np.floor(np.log10(counts.clip(1))) + 1 - _DIGITS).clip(0)
    return np.asarray(np.floor(counts / unit) * unit)


@lru_cache(maxsize=1 << 12)
def _of_one_key(key: "FewTime", h: int, bits: float) -> float | None:
    [count] = _counts(key, np.array([h]), bits).tolist()
    return None if np.isnan(count) else cast(float, count)


def most_signatures(key: "FewTime", h: int, bits: float) -> float | None:
    """Return the most signatures that leave 2^h such keys these bits, rounded down to four digits.

    >>> from pqboot.model.fors import Fors
    >>> most_signatures(Fors(a=24, k=6), h=22, bits=112)
    158900000.0
    """
    axes = [x for each in fields(cast(Any, key)) if is_axis(x := getattr(key, each.name))]
    if not axes and not is_axis(h):
        return _of_one_key(key, h, bits)
    heights, *others = np.broadcast_arrays(h, *axes)
    firsts, places = distinct_rows(heights, *others)
    return axis(_counts(rows_of(key, firsts), heights[firsts], bits)[places])
