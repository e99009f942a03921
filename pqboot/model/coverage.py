"""The chance that earlier signatures cover a digest of BGS-CC. docs/compact.md derives it.

A signature visits one tree in each layer of its bucket, and reveals a value on each of l + 1 chains
there. A digest is covered if all of its own values have been revealed, or can be hashed from ones
that have. This is the only bound that is known: there is no proof that the scheme is unforgeable.
"""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pqboot.model.reuse import Floats, Integers

MOST_VISITORS = 24  # More visitors of one tree are taken to reveal every value of a leaf they use.
MOST_U = 16
# A bucket with more signatures than a limit is taken to cover every digest. The next limit is used
# only if such buckets make up more than a negligible share of the chance.
_BUCKET_LIMITS, _NEGLIGIBLE = (64, 96, 160, 256, 512), 1e-9
_HALVINGS, _CLOSE = 21, 1e-3  # These find a number of signatures to about a part in ten thousand.


class SumCode(NamedTuple):
    """The words of a layer. Position j of a word is at most c[j], and they add up to e."""

    c: tuple[int, ...]  # the edges from the root down, and then the guard
    e: int

    @property
    def words(self) -> int:
        """Return N, the number of words.

        >>> SumCode((1, 2, 2, 3), 3).words
        14
        """
        return self._ways(0)[self.e]

    def _ways(self, start: int) -> list[int]:
        """Return, by their sum, the ways to fill the positions from `start` on."""
        ways = [1] + [0] * self.e
        for length in self.c[start:]:
            ways = [sum(ways[max(0, total - length) : total + 1]) for total in range(self.e + 1)]
        return ways

    def word(self, rank: int) -> list[int]:
        """Return the word that has this many before it in a dictionary."""
        word: list[int] = []
        for j in range(len(self.c)):
            steps, ways = 0, self._ways(j + 1)[self.e - sum(word) :: -1]
            while rank >= ways[steps]:
                rank, steps = rank - ways[steps], steps + 1
            word.append(steps)
        return word

    @property
    def states(self) -> int:
        """Return the most cases that `reveal_chances` tells apart, which decide its cost."""
        ways = np.zeros(self.e + 1)
        ways[0] = 1
        *edges, guard = self.c
        for length in set(edges):  # This counts the multisets of values, by size and sum.
            count = edges.count(length)
            by_size = np.zeros((count + 1, self.e + 1))
            by_size[0] = ways
            for value in range(1, min(length, self.e) + 1):
                for size in range(1, count + 1):
                    by_size[size, value:] += by_size[size - 1, :-value]
            ways = by_size.sum(axis=0)
        return int(ways @ (1 + np.minimum(guard, np.arange(self.e, -1, -1))))


def _times_ones(polynomials: Floats, counts: Integers | int) -> Floats:
    """Multiply each row by 1 + x + ... + x^(count - 1), and keep as many terms as before."""
    sums = np.zeros((len(polynomials), polynomials.shape[1] + 1))
    np.cumsum(polynomials, axis=1, out=sums[:, 1:])
    lower = (np.arange(1, sums.shape[1]) - np.reshape(counts, (-1, 1))).clip(0)
    return np.asarray(sums[:, 1:] - np.take_along_axis(sums, lower, axis=1))


@lru_cache(maxsize=64)
def _binomials(most: int, chance: float) -> Floats:
    """Return, by n and k up to `most`, the chance of k successes in n trials."""
    table = np.zeros((most + 1, most + 1))
    table[0, 0] = 1
    for before, row in pairwise(table):
        row[:] = (1 - chance) * before
        row[1:] += chance * before[:-1]
    return table


def _powers(bases: Floats) -> Floats:
    powers = np.ones((MOST_VISITORS + 1, len(bases)))
    for lower, higher in pairwise(powers):
        np.multiply(lower, bases, out=higher)
    return powers.T


_FACTORIALS = np.array([math.factorial(k) for k in range(MOST_VISITORS + 1)], float)


def _shifted(moments: Floats, by: Floats) -> Floats:
    """Return the sums of (D + by)^k from those of D^k, by the binomial theorem."""
    terms, series = (
        np.ascontiguousarray(x.T) for x in (moments / _FACTORIALS, _powers(by) / _FACTORIALS)
    )
    total = terms.copy()
    for k in range(1, MOST_VISITORS + 1):
        total[k:] += series[k] * terms[:-k]
    return np.asarray(total.T * _FACTORIALS)


class _Cases(NamedTuple):
    """Choices of X and of the forger's e_j on X, for the positions so far. Each row is a case.

    A(X) and the number of words that agree with a choice depend only on which values were chosen
    for chains of which length. So choices that differ only in their order are one case.
    """

    chosen: Integers  # sorted codes of (c_j, e_j), with 0 for a position outside X
    used: Integers  # the sum of those e_j
    below: Floats  # by sum, the ways to fill the positions with x_j < e_j throughout X
    free: Floats  # by sum, the ways to fill the positions outside X
    moments: Floats  # by k, the sum of (-1)^|X| D(X)^k over its choices

    def branches(self, length: int, e: int) -> tuple[Integers, Integers]:
        """Return each case, with each e_j of the next position. A 0 leaves that outside X."""
        return np.nonzero(np.arange(length + 1) <= e - self.used[:, None])  # type: ignore[return-value]


def _after_edge(cases: _Cases, length: int, e: int, added_to_d: Floats) -> _Cases:
    rows, values = cases.branches(length, e)
    is_in_x = values > 0
    moments = -cases.moments[rows]
    moments[~is_in_x] = _shifted(cases.moments, added_to_d)
    codes = np.where(is_in_x, length * 512 + values, 0)
    chosen = np.sort(np.column_stack([cases.chosen[rows], codes]), axis=1)
    order = np.lexsort(chosen.T)
    starts = np.flatnonzero(np.r_[True, np.diff(chosen[order], axis=0).any(axis=1)])
    kept = order[starts]
    rows, values, is_in_x = rows[kept], values[kept], is_in_x[kept]
    return _Cases(
        chosen[kept],
        cases.used[rows] + values,
        _times_ones(cases.below[rows], np.where(is_in_x, values, length + 1)),
        _times_ones(cases.free[rows], np.where(is_in_x, 1, length + 1)),
        np.add.reduceat(moments[order], starts),
    )


@lru_cache(maxsize=1 << 10)
def reveal_chances(code: SumCode) -> Floats:
    """Return f(m, v): that m visitors of a tree, v of them at a forger's leaf, reveal its values.

    A forger lacks the value of position j unless some visitor revealed one at least as early. So by
    inclusion and exclusion over the sets X of positions that it lacks,

        f(m, v) = the mean over its words of the sum over X of (-1)^|X| A(X)^v D(X)^(m - v).

    The terms cancel. With nearly 2^32 words, rounding then moves a layer's bits by about 1e-5,
    either way. In the codes that a search tries, it is far less.

    >>> reveal_chances(SumCode((1, 2, 2, 3), 3))[2, 1:3].round(6)
    array([0.22626 , 0.327988])
    """
    (*edges, guard), e = code.c, code.e
    one, height, words = np.eye(1, e + 1), len(edges), code.words
    rests = [one]  # by j, the ways to fill the positions from j on
    for length in reversed(code.c):
        rests.insert(0, _times_ones(rests[0], length + 1))
    cases = _Cases(np.zeros((1, 0), int), np.zeros(1, int), one, one, _powers(np.zeros(1)))
    for j, length in enumerate(edges):
        # A visitor whose path leaves the forger's here goes through the sibling, and reveals it.
        parting = 2 ** (height - 1 - j) / (2**height - 1)
        cases = _after_edge(cases, length, e, parting * (cases.below @ rests[j][0, ::-1]) / words)

    rows, values = cases.branches(guard, e)
    left, is_in_x = e - cases.used[rows] - values, values > 0
    by_guard_below = np.cumsum(cases.below[:, ::-1], axis=1)
    shares = by_guard_below[rows, np.where(is_in_x, values - 1, min(guard, e))] / words
    agreeing = np.where(
        is_in_x, -cases.free[rows, left], _times_ones(cases.free, guard + 1)[rows, left]
    )
    by_case = np.add.reduceat(_powers(shares) * agreeing[:, None], np.flatnonzero(~is_in_x))
    by_v_and_others = by_case.T @ cases.moments / words
    m, v = np.indices(by_v_and_others.shape)
    return np.where((v > 0) & (v <= m), by_v_and_others[v, (m - v).clip(0)], 0.0).clip(0, 1)


def _transitions(code: SumCode, most: int) -> Iterator[Floats]:
    """Yield, for each G, the chance by m and k that m visitors cover a tree, and k visit the next.

    Those k are the v at the forger's leaf, and any of the G - m in other trees that use a leaf of
    the same number.
    """
    chance = 2.0 ** -(len(code.c) - 1)
    known = min(most, MOST_VISITORS) + 1
    reveals = np.ones((most + 1, most + 1))
    reveals[:, 0], reveals[:known, :known] = 0, reveal_chances(code)[:known, :known]
    matrix = _binomials(most, chance) * reveals
    for size in range(1, most + 2):
        yield matrix[:size, :size]
        arrivals = chance * matrix[:size, : min(size, most)]
        matrix[:size, :size] *= 1 - chance
        matrix[:size, 1 : size + 1] += arrivals


@lru_cache(maxsize=len(_BUCKET_LIMITS))
def _first_visitors(most: int) -> Floats:
    """Return, by G, m and u, the chance that m of G signatures use one tree of layer 0."""
    return np.stack([_binomials(most, 2.0**-u) for u in range(MOST_U + 1)], axis=2)


@lru_cache(maxsize=1 << 10)
def bucket_chances(code: SumCode, layers: int, most: int) -> Floats:
    """Return C(G), that G signatures in a bucket cover a digest, by r - 1, u and G up to `most`.

    >>> print(bucket_chances(SumCode((1, 1, 2), 2), 2, 64)[1, 1, [1, 2, 6]].round(5))
    [0.00195 0.00798 0.07385]
    """
    found = np.empty((layers, MOST_U + 1, most + 1))
    for signatures, matrix in enumerate(_transitions(code, most)):
        by_layer = np.ones((layers + 1, signatures + 1))
        for below, covered in pairwise(by_layer):
            np.dot(matrix, below, out=covered)
        found[:, :, signatures] = by_layer[1:] @ _first_visitors(most)[signatures, : signatures + 1]
    return found


def _chances_up_to(code: SumCode, layers: int, most: int) -> Floats:
    """Return `bucket_chances` for at least these layers, from a table that other keys can share."""
    step = 16 if most == _BUCKET_LIMITS[0] else 8
    return bucket_chances(code, step * math.ceil(layers / step), most)


def _loads(signatures: Floats, bucket_bits: Integers, most: int) -> tuple[Floats, Floats]:
    """Return, by row, the chance of each count in a bucket up to `most`, and that of any more."""
    share, total, counts = np.exp2(-bucket_bits)[:, None], signatures[:, None], np.arange(2 * most)
    with np.errstate(divide="ignore"):
        ratios = np.log((total - counts).clip(0) * (share / (1 - share)) / (counts + 1))
    chances = np.exp(np.cumsum(np.hstack([total * np.log1p(-share), ratios]), axis=1))
    within = chances[:, : most + 1]
    rest = 1 - within.sum(axis=1)
    # A small rest is only rounding error, so such a tail is added up term by term.
    return within, np.where(rest < 0.5, chances[:, most + 1 :].sum(axis=1), rest)


def _bits(chances: Floats) -> Floats:
    return np.asarray(-np.log2(np.clip(chances, np.finfo(float).tiny, 1)))


def least_bits(code: SumCode, layers: int, bucket_bits: Integers, signatures: float) -> Floats:
    """Return a lower bound on `cover_bits` that is quick to find, by r - 1, u and `bucket_bits`."""
    most = _BUCKET_LIMITS[0]
    loads, beyond = _loads(np.full(len(bucket_bits), float(signatures)), bucket_bits, most)
    return _bits(_chances_up_to(code, layers, most) @ loads.T + beyond) - _NEGLIGIBLE


class Graphs(NamedTuple):
    """The rows of some keys. Each has 2^bucket_bits buckets in all, over its whole hypertree."""

    codes: list[SumCode]
    r: Integers
    u: Integers
    bucket_bits: Integers

    def chances(self, rows: Integers, most: int) -> Floats:
        """Return C(G) for these rows."""
        codes, layers = [self.codes[row] for row in rows], self.r[rows].tolist()
        deepest = dict(sorted(zip(codes, layers, strict=True)))  # A code's last entry stays.
        tables = {code: _chances_up_to(code, r, most) for code, r in deepest.items()}
        shapes = zip(codes, layers, self.u[rows].tolist(), strict=True)
        found = [tables[code][r - 1, u] for code, r, u in shapes]
        return np.reshape(found, (len(rows), most + 1))


def cover_bits(graphs: Graphs, signatures: Floats) -> Floats:
    """Return -log2 of the chance that a digest is covered, after each row's signatures.

    It is at most 1,022, where floats end.
    """
    found, is_open = np.zeros(len(signatures)), np.ones(len(signatures), bool)
    for most in _BUCKET_LIMITS:
        loads, beyond = _loads(signatures, graphs.bucket_bits, most)
        rows = np.flatnonzero(is_open & (beyond < 1 - _NEGLIGIBLE))
        within = (loads[rows] * graphs.chances(rows, most)).sum(axis=1)
        found[rows] = _bits(within + beyond[rows])
        is_open[rows] = beyond[rows] > _NEGLIGIBLE * within
    return found


def lg_most_signatures(graphs: Graphs, bits: Floats) -> Floats:
    """Return lg q at which each row's `cover_bits` fall to these, or -inf if one signature does.

    It is a lower bound. It leaves out the two largest limits on a bucket, whose tables take up to
    seconds each, and so is loose for a key that is still secure with 50 signatures in a bucket.
    """
    found, rows = np.zeros(len(bits)), np.arange(len(bits))
    for most in _BUCKET_LIMITS[:-2]:
        chances, bucket_bits = graphs.chances(rows, most), graphs.bucket_bits[rows]
        low, span = np.full(len(rows), -1.0), bucket_bits + math.log2(most) + 2
        allowed, shares = np.exp2(-bits[rows]), np.zeros(len(rows))
        for halvings in range(1, _HALVINGS):
            middle = (low + span / 2**halvings).clip(0)
            loads, beyond = _loads(np.exp2(middle), bucket_bits, most)
            is_secure = (loads * chances).sum(axis=1) + beyond <= allowed
            low, shares = np.where(is_secure, middle, low), np.where(is_secure, beyond, shares)
        found[rows] = np.where(low < 0, -np.inf, low)
        rows = rows[shares > _CLOSE * allowed]
    return found
