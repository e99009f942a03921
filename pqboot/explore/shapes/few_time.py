"""The few-time keys that a search must price, for each hypertree.

Security depends on h, a and k, and every cost rises with each of d, h', a and k. So a shape is
priced from the least k that is secure to the first past which nothing is gained, and only while no
smaller shape has gained all there is with that k. Tables here are by d, h' and a, each from 1.
"""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from pqboot.base.errors import InputError
from pqboot.base.progress import counting
from pqboot.explore.shapes.requirements import Requirements
from pqboot.model import fors, octopus, pors
from pqboot.model.components import FewTime
from pqboot.model.fors import Fors, log_revealed
from pqboot.model.fors_c import MOST_ZEROS, ForsC
from pqboot.model.grids import axis
from pqboot.model.pors import Pors
from pqboot.model.reuse import MOST_TREES, Integers, LogChance, few_time_bits, fewest_trees

NONE = MOST_TREES + 1
MOST_SHAPES = 100_000_000  # of one component and n, which take about a minute
_PIECE = 1 << 18  # shapes that are held at a time


def least_trees(
    chance: LogChance, h: Integers, needed: Requirements, needs: Iterable[tuple[float, int]]
) -> Integers:
    """For each height and a, return the smallest k that is secure enough, or NONE if no k is."""
    by_height, needs = np.full((h.max() + 1, needed.most_a), NONE), set(needs)
    for height in np.unique(h[h > 0]).tolist():
        each = [fewest_trees(chance, height, needed.most_a, q, bits) for bits, q in needs]
        by_height[height] = np.max(each, axis=0).clip(min(needed.least("k"), NONE))
    by_height[:, : max(needed.least("a") - 1, 0)] = NONE
    return by_height[h]


def _last_useful(enough: Integers) -> Integers:
    """Return the largest value worth trying in each cell, given the value that is `enough` there.

    A value that is enough for a smaller neighbour, which costs less, is not worth trying here.
    """
    last = enough.copy()
    for along in range(enough.ndim):
        own, smaller = np.moveaxis(last, along, 0)[1:], np.moveaxis(enough, along, 0)[:-1]
        np.minimum(own, smaller - 1, out=own)
    return last


def expanded(first: Integers, last: Integers) -> Iterator[tuple[Integers, Integers]]:
    """Yield, in pieces, every value from `first` to `last` in each cell, with the cell's index.

    >>> list(expanded(np.array([3, 9, 5]), np.array([4, 8, 5])))
    [(array([0, 0, 2]), array([3, 4, 5]))]
    """
    cells = np.flatnonzero(first <= last)
    starts = first.ravel()[cells].astype(np.int64)
    counts = last.ravel()[cells] - starts + 1
    if counts.sum() > MOST_SHAPES:
        raise InputError(
            f"this search has {counts.sum():,} shapes of FORS or PORS trees to evaluate, and at "
            f"most {MOST_SHAPES:,} are allowed; put limits on d, a or k, for example with --max-k"
        )
    pieces = np.split(np.arange(len(cells)), np.flatnonzero(np.diff(counts.cumsum() // _PIECE)) + 1)
    for piece in counting("Searching", pieces if len(cells) else []):
        own = counts[piece]
        offsets = np.repeat(starts[piece] - own.cumsum() + own, own)
        yield np.repeat(cells[piece], own), offsets + np.arange(own.sum())


def _tree_shapes(
    chance: LogChance, h: Integers, n: int, needed: Requirements, most_k: Integers
) -> Iterator[tuple[Integers, Integers, Integers]]:
    """Yield each shape's flat index into `h`, its a and its k. `most_k` is by a."""
    first, last = least_trees(chance, h, needed, needed.security), np.minimum(most_k, needed.most_k)
    if not needed.exhaustive:
        last = np.minimum(
            last, _last_useful(least_trees(chance, h, needed, needed.most_useful_security(n)))
        )
    for cells, k in expanded(first, np.broadcast_to(last, first.shape)):
        places, column = np.divmod(cells, needed.most_a)
        yield places, column + 1, k


def _least_zeros(h: Integers, needed: Requirements, needs: list[tuple[float, int]]) -> Integers:
    """By d, h', a and k, return the fewest zeros that meet `needs`, or MOST_ZEROS + 1 if none."""
    heights, places = np.unique(h, return_inverse=True)
    first = least_trees(log_revealed, heights, needed, [(x - MOST_ZEROS, q) for x, q in needs])
    enough = least_trees(log_revealed, heights, needed, needs)
    k = np.arange(1, needed.most_k + 1)
    zeros = np.where(k < enough[..., None], MOST_ZEROS + 1, 0).astype(np.int8)
    cells = np.nonzero((first[..., None] <= k) & (k < enough[..., None]))
    if len(cells[0]):
        shape = axis(heights[cells[0]]), axis(cells[1] + 1), axis(cells[2] + 1)
        short = [bits - few_time_bits(log_revealed, *shape, q) for bits, q in set(needs)]
        zeros[cells] = np.ceil(np.max(short, axis=0)).clip(0, MOST_ZEROS + 1)
    return zeros.clip(min(needed.least("zero_bits"), MOST_ZEROS + 1))[places.reshape(h.shape)]


def _fors(h: Integers, n: int, needed: Requirements) -> Iterator[tuple[Integers, Fors]]:
    most_k = fors.MOST_LEAVES >> np.arange(1, needed.most_a + 1)
    for places, a, k in _tree_shapes(log_revealed, h, n, needed, most_k):
        yield places, Fors(axis(a), axis(k))


def _fors_c(h: Integers, n: int, needed: Requirements) -> Iterator[tuple[Integers, ForsC]]:
    """Yield the shapes of FORS+C, whose zeros are pruned as trees are, with k as one more axis."""
    first = _least_zeros(h, needed, needed.security)
    a, k = np.indices(first.shape[2:]) + 1
    last = np.where(k << a <= fors.MOST_LEAVES, MOST_ZEROS, -1).astype(np.int8)
    if not needed.exhaustive:
        enough = (
            _least_zeros(h, needed, needed.most_useful_security(n))
            if needed.security_valued_after
            else first
        )
        last = np.minimum(last, _last_useful(enough))
    most: Integers = np.broadcast_to(last, first.shape)
    for cells, zeros in expanded(first, most):
        # To a verifier, more zeros cost nothing until they take another byte.
        kept = needed.counts_grinding | (zeros % 8 == 0) | (zeros == most.flat[cells])
        places, column = np.divmod(cells[kept], a.size)
        yield places, ForsC(axis(a.flat[column]), axis(k.flat[column]), axis(zeros[kept]))


def _pors(h: Integers, n: int, needed: Requirements) -> Iterator[tuple[Integers, Pors]]:
    """Yield the shapes of PORS+FP.

    Every number of nodes is equally secure, so more than the fewest are tried only where the
    signer's grinding counts.
    """
    most_k = (pors.MOST_LEAVES >> np.arange(1, needed.most_a + 1)).clip(max=octopus.MOST_LEAVES)
    for places, a, k in _tree_shapes(pors.log_covered, h, n, needed, most_k):
        fewest = k * a - pors.most_saved(a, k)
        for rows, nodes in expanded(fewest, k * a if needed.counts_grinding else fewest):
            yield places[rows], Pors(axis(a[rows]), axis(k[rows]), axis(nodes))


# Each function takes `h`, a table of total heights by d and then h', which is 0 where there is no
# such hypertree. It yields grids of secure shapes, and for each shape its flat index into `h`.
FEW_TIME_SHAPES: dict[
    type[FewTime], Callable[[Integers, int, Requirements], Iterator[tuple[Integers, FewTime]]]
] = {Fors: _fors, ForsC: _fors_c, Pors: _pors}
