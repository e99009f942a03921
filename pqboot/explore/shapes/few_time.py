"""The few-time keys that a search must price, for each hypertree.

Security depends on h, a, k and any zero bits, and every cost rises with each of d, h', a, k and the
zeros. So a shape is priced from the fewest zeros that are secure to the first past which nothing is
gained, and only while no smaller shape has gained all there is with that many. A key that has no
zeros is priced with none, if that is secure.

`h` is always a table of total heights by d and then h', each from 1. It is 0 where there is no such
hypertree.
"""

from collections.abc import Iterator
from typing import TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

from pqboot.base.errors import InputError
from pqboot.base.progress import counting
from pqboot.explore.shapes.bgs import graph_keys
from pqboot.explore.shapes.requirements import Requirements
from pqboot.model.bgs import Bgs
from pqboot.model.components import FewTime, OpenedLeaves
from pqboot.model.grids import axis, rows_of, unrolled
from pqboot.model.reuse import MOST_TREES, Integers, few_time_bits, fewest_trees

# Grids of keys, and for each key the flat index of its hypertree in `h`.
_Keys: TypeAlias = Iterator[tuple[Integers, FewTime]]

_NO_K = MOST_TREES + 1
MOST_SHAPES = 100_000_000  # for each component and n. This many take about a minute.
_PIECE = 1 << 18  # shapes that are held at a time


def _fewest_zeros(
    kind: type[OpenedLeaves], h: Integers, needed: Requirements, demands: list[tuple[float, int]]
) -> Integers:
    """Return, by d, h', a and k, the fewest zeros that meet every demand of (bits, signatures).

    Where no number that the key allows will do, the table has one more than the most.
    """
    heights, places = np.unique(h, return_inverse=True)
    most, too_many = kind.most_zero_bits, kind.most_zero_bits + 1
    a, k = np.arange(1, needed.most_a + 1), np.arange(1, needed.most_k + 1)

    def is_secure_with(zeros: int) -> NDArray[np.bool_]:
        """Return, by height, a and k, whether this many zeros are enough."""
        least_k = np.full((len(heights), needed.most_a), _NO_K)
        for row in np.flatnonzero(heights):
            shape = kind.log_chance, int(heights[row]), needed.most_a
            each = [fewest_trees(*shape, q, bits - zeros) for bits, q in demands]
            least_k[row] = np.max(each, axis=0).clip(needed.least("k"))
        least_k[:, a < needed.least("a")] = _NO_K
        return k >= least_k[..., None]

    needs_none = is_secure_with(0)
    zeros = np.where(needs_none, 0, too_many).astype(np.int8)
    if most:  # Each zero makes up for one bit that a shape lacks.
        needs_some = is_secure_with(most) & ~needs_none
        rows, a_index, k_index = np.nonzero(needs_some)
        if len(rows):
            keys = axis(heights[rows]), axis(a[a_index]), axis(k[k_index])
            lacking = [bits - few_time_bits(kind.log_chance, *keys, q) for bits, q in set(demands)]
            zeros[needs_some] = np.ceil(np.max(lacking, axis=0)).clip(0, too_many)
        zeros = zeros.clip(min(needed.least("zero_bits"), too_many))
    return np.asarray(zeros[places.reshape(h.shape)])


def _last_useful(enough: Integers) -> Integers:
    """Return the largest value worth trying in each cell, given the value that is `enough` there.

    A value that is enough for a smaller neighbour, which costs less, is not worth trying here.
    """
    last, too_few = enough.copy(), enough - 1
    for along in range(enough.ndim):
        # These are views, which pair each cell with the one before it along this axis.
        own, smaller = np.moveaxis(last, along, 0)[1:], np.moveaxis(too_few, along, 0)[:-1]
        np.minimum(own, smaller, out=own)
    return last


def _last_within(enough: Integers, most: int, depth: int) -> Integers:
    """Return the largest value in each cell that fewer than `depth` useful keys beat, or -1.

    Those that beat a key have no larger a value, and lie no further along any axis.
    """
    last = np.full(enough.shape, -1, np.int8)
    as_good = np.zeros(enough.shape, np.int32)
    for value in range(most + 1):
        is_useful = enough <= value
        counts = is_useful.astype(np.int32)
        for along in range(enough.ndim):
            np.cumsum(counts, axis=along, out=counts)
        as_good += counts
        last[as_good - is_useful < depth] = value
    return cast(Integers, last)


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
    piece_of_cell = counts.cumsum() // _PIECE
    for piece in counting("Searching", np.unique(piece_of_cell).tolist()):
        own = piece_of_cell == piece
        cell, place = unrolled(counts[own])
        yield cells[own][cell], starts[own][cell] + place


def _smallest_keys(kind: type[OpenedLeaves], h: Integers, needed: Requirements, n: int) -> _Keys:
    """Yield the secure keys, without those that a smaller and no less useful key beats.

    A cell is one choice of d, h', a and k. Its keys have from `first` to `last` zeros, so a cell in
    which `last` is less than `first` has none.
    """
    first = _fewest_zeros(kind, h, needed, needed.security)
    a, k = np.meshgrid(np.arange(needed.most_a) + 1, np.arange(needed.most_k) + 1, indexing="ij")
    # A last value of -1 empties the cells that have more trees than an address can number.
    most = np.where(k <= kind.most_k(a), kind.most_zero_bits, -1).astype(np.int8)
    last: Integers = np.broadcast_to(most, first.shape)
    if not needed.exhaustive:
        enough = first
        if needed.security_valued_after:
            enough = _fewest_zeros(kind, h, needed, needed.most_useful_security(n))
        if needed.depth == 1:
            last = np.minimum(last, _last_useful(enough))
        else:
            last = np.minimum(last, _last_within(enough, kind.most_zero_bits, needed.depth))
    for cells, zeros in expanded(first, last):
        if not needed.counts_grinding:
            # The zero bits, for which the signer grinds, fill whole bytes of the digest by
            # themselves. Each adds security, and costs a verifier nothing until it starts another
            # byte. So for each number of bytes, only the most zeros are worth keeping.
            kept = (zeros % 8 == 0) | (zeros == last.flat[cells])
            cells, zeros = cells[kept], zeros[kept]
        hypertrees, shapes = np.divmod(cells, a.size)  # These are flat indices into h, and a and k.
        own_a, own_k = a.flat[shapes], k.flat[shapes]
        # More nodes than the fewest save only the signer's tries.
        fewest, most_nodes = kind.node_range(own_a, own_k)
        for rows, nodes in expanded(fewest, most_nodes if needed.counts_grinding else fewest):
            keys = (axis(each) for each in (own_a[rows], own_k[rows], zeros[rows], nodes))
            yield hypertrees[rows], kind.of_shape(*keys)


def few_time_shapes(kind: type[FewTime], h: Integers, needed: Requirements, n: int) -> _Keys:
    """Yield the secure keys of this kind. Of a user's own kind, each candidate is tested."""
    if issubclass(kind, OpenedLeaves):
        yield from _smallest_keys(kind, h, needed, n)
        return
    if kind is Bgs:
        yield from graph_keys(h, needed, n)
        return
    keys = kind.candidates()
    for height in np.unique(h[h > 0]).tolist():
        reached = [keys.security_bits(height, q) >= bits for bits, q in needed.security]
        secure = np.flatnonzero(np.all(reached, axis=0))
        for hypertree in np.flatnonzero(h == height) if len(secure) else ():
            yield np.full(len(secure), hypertree), rows_of(keys, secure)
