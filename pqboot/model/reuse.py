"""How often a stateless signer comes back to one few-time key, and what a forger gains by it.

If G of q signatures used the key that a forger's digest selects, and the digest can then be signed
with probability f(G), the few-time term of security is

    bits = -log2 E[f(G)],    G ~ Binomial(q, 2^-h).

All of it runs in logarithms: the chances go below 2^-1200.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

from pqboot.model.grids import by_row, distinct_rows, is_axis

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]
# ln f(G), from the values of G, and from a and k, which have a last axis of length 1 to meet them.
LogChance: TypeAlias = Callable[[Floats, Floats, Floats], Floats]

MOST_TREES = 255
_SIGMAS = 12  # the mass beyond is under e^-70
_ROUGH_SIGMAS, _NARROW_MEAN, _ROWS_AT_A_TIME = 6, 2**26, 256


@lru_cache(maxsize=1 << 12)
def _reuse(signatures: float, h: int) -> tuple[Floats, Floats]:
    """Return the values of G above zero that matter, and ln of the weight of each.

    Where G has many values, only one in each stride is kept. The weights are scaled to add up to 1,
    so each is the probability of its whole stride. G = 0 then goes, since f(0) = 0.
    """
    chance = 2.0**-h
    mean = signatures * chance
    # f(G) grows about as G^k, which moves the terms that matter as much as k above the mean of G.
    peak = mean + MOST_TREES
    first = max(0.0, math.floor(mean - _SIGMAS * math.sqrt(mean)))
    last = min(signatures, peak + _SIGMAS * math.sqrt(peak))
    # Summing a smooth bell at four points per standard deviation is exact to rounding. This
    # keeps the number of terms to a few hundred, however many signatures there are. Under a mean
    # of 4,096 every term is summed, which is under two thousand.
    stride = max(1.0, math.sqrt(mean) // 4) if mean > 4096 else 1.0
    uses = first + stride * np.arange((last - first) // stride + 1)
    # P(g + 1) / P(g) = (q - g) p / ((g + 1)(1 - p)), taken at the middle of each stride.
    # Its logarithm curves by about 1 / mean^2, so a stride's sum is off by stride^3 / (24 mean^2),
    # which is under 2^-16 at that threshold and falls from there.
    middle = uses[:-1] + (stride - 1) / 2
    ratios = np.log((signatures - middle) * chance / ((middle + 1) * (1 - chance)))
    weights = np.concatenate(([0.0], np.cumsum(stride * ratios)))
    weights -= _log_sum(weights)
    uses, weights = uses[uses > 0], weights[uses > 0]
    # The chance f(G) of a forgery is at most G^k times f(1) for FORS, and C(Gk, k) < (eG)^k times
    # f(1) for PORS. So once P(G) G^k, for the largest k, has fallen by e^(k + 70) from its peak,
    # the terms that are left are under e^-70 of the sum, and can be dropped.
    heaviest = weights + MOST_TREES * np.log(uses)
    count = np.flatnonzero(heaviest > heaviest.max() - MOST_TREES - 70)[-1] + 1
    return uses[:count], weights[:count]


def _log_sum(logarithms: Floats) -> Floats:
    """Return ln of the sum of the numbers that have these logarithms, along the last axis."""
    largest = logarithms.max(axis=-1, keepdims=True)
    # Terms under e^-700 of the largest add nothing, and subnormal floats are slow.
    shares = np.exp(np.maximum(logarithms - largest, -700))
    total: Floats = largest[..., 0] + np.log(shares.sum(axis=-1))
    return total


def bits_at(chance: LogChance, h: int, a: object, k: object, signatures: float) -> Floats:
    """Return the few-time term of security at one height. `a` and `k` may be arrays."""
    uses, weights = _reuse(float(signatures), h)
    logarithms = chance(uses, np.asarray(a, float)[..., None], np.asarray(k, float)[..., None])
    return (-_log_sum(weights + logarithms) / math.log(2)).clip(0.0)


def few_time_bits(chance: LogChance, h: int, a: float, k: int, signatures: float) -> float:
    """Return the few-time term for a set or a grid, working out each distinct row once."""
    if is_axis(signatures):  # Few rows then share their weights.
        [bits] = by_row(lambda *row: [float(bits_at(chance, *row))], h, a, k, signatures)
        return bits
    if not is_axis(h + a + k):
        return float(bits_at(chance, h, a, k, signatures))
    heights, a_of_row, k_of_row = np.broadcast_arrays(h, a, k)
    _, rank_of_a = np.unique(a_of_row, return_inverse=True)  # FORS may give an a that is not whole.
    firsts, places = distinct_rows(heights, rank_of_a, k_of_row)
    found = np.empty(len(firsts))
    for height in np.unique(heights[firsts]).tolist():
        own = heights[firsts] == height
        rows = firsts[own]
        found[own] = bits_at(chance, height, a_of_row[rows], k_of_row[rows], signatures)
    return cast(float, found[places])


def rough_bits(chance: LogChance, h: Integers, a: float, k: int, signatures: Floats) -> Floats:
    """Return the few-time term of rows that each have their own number of signatures.

    It sums as `_reuse` does, but for many rows at once, and over fewer values of G. So it is good
    to about a thousandth of a bit. A number of signatures need not be whole.
    """
    heights, a_of_row, k_of_row, counts = (
        np.asarray(each, float) for each in np.broadcast_arrays(h, a, k, signatures)
    )
    mean = counts * np.exp2(-heights)
    first = np.floor(mean - _ROUGH_SIGMAS * np.sqrt(mean)).clip(0)
    last = np.minimum(np.ceil(counts), mean + k_of_row + _ROUGH_SIGMAS * np.sqrt(mean + k_of_row))
    stride = (np.sqrt(mean) // 4).clip(1)
    terms = (last - first) // stride + 1
    # Where G is this large, it is so near its mean that the chance at the mean is the answer.
    is_narrow = mean > _NARROW_MEAN
    found = np.empty(len(mean))
    columns = (x[is_narrow, None] for x in (mean, a_of_row, k_of_row))
    found[is_narrow] = chance(*columns)[:, 0] if is_narrow.any() else []

    order = np.flatnonzero(~is_narrow)[np.argsort(terms[~is_narrow])]
    for start in range(0, len(order), _ROWS_AT_A_TIME):
        rows = order[start : start + _ROWS_AT_A_TIME, None]
        places = np.arange(terms[rows].max())
        uses = first[rows] + stride[rows] * np.minimum(places, terms[rows] - 1)
        middle, share = uses[:, :-1] + (stride[rows] - 1) / 2, np.exp2(-heights[rows])
        left = (counts[rows] - middle).clip(np.finfo(float).tiny)
        ratios = np.log(left) + np.log(share / (1 - share) / (middle + 1))
        weights = np.cumsum(np.pad(stride[rows] * ratios, ((0, 0), (1, 0))), axis=1)
        weights[places >= terms[rows]] = -np.inf
        chances = np.where(uses > 0, chance(uses.clip(1), a_of_row[rows], k_of_row[rows]), -np.inf)
        found[rows[:, 0]] = _log_sum(weights + chances) - _log_sum(weights)
    return (-found / math.log(2)).clip(0.0)


@lru_cache(maxsize=1 << 12)
def fewest_trees(
    chance: LogChance, h: int, most_a: int, signatures: float, bits: float
) -> Integers:
    """For each a from 1, return the least k that reaches `bits`, or MOST_TREES + 1 if none."""
    a = np.arange(1, most_a + 1)
    too_few = np.zeros_like(a)
    # Security rises with k, so a binary search finds the largest k that is too few, bit by bit.
    for power in reversed(range(MOST_TREES.bit_length())):
        trial = too_few + (1 << power)
        too_few = np.where(bits_at(chance, h, a, trial, signatures) < bits, trial, too_few)
    return too_few + 1
