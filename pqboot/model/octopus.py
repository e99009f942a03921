"""The exact distribution of the nodes that authenticate k leaves of PORS+FP's tree together.

The tree is k whole trees of height a, under a top tree that is filled from the left. Leaves that
lie one to a tree need k a nodes, and no others need more. Each inner node that is on no leaf's path
or on two of them saves one: in all, those of the top tree that are on none, and in each of the a
rows beneath it, k less the number that are on any.

The nodes of a row that are on a path are a uniform choice of their number, so that number is a
Markov chain from one row to the next.
"""

from functools import cache

import numpy as np

from pqboot.model.reuse import Floats
from pqboot.model.spec import TREE_HEIGHT

MOST_LEAVES = 64
SAVINGS = 288  # at k = 64, the chance of saving more is under 2^-64
_ROWS = int(TREE_HEIGHT.most)


@cache
def _top_tree(size: int) -> Floats:
    """Return, at [c, u], the ways to choose c of `size` leaves with u inner nodes on paths.

    A choice in the tree is a choice in its left side and one in its right, and both c and u add up,
    so the table is the convolution of the two sides' tables. The root then adds one to u unless no
    leaf is chosen.
    """
    if size == 1:
        return np.ones((2, 1))
    half = 1 << (size - 1).bit_length() - 1
    left = min(half, size - half // 2)
    # With rows this wide, a convolution in two dimensions is one of the flattened arrays.
    sides = map(_top_tree, (left, size - left))
    first, second = (np.pad(x, [(0, 0), (0, size - x.shape[1])]).ravel() for x in sides)
    ways = np.convolve(first, second)[: (size + 1) * size].reshape(size + 1, size)
    ways[1:] = np.roll(ways[1:], 1, axis=1)  # the root
    return ways.astype(np.float64)


def _parents(k: int) -> Floats:
    """Return, at [j, c, p], the chance that c random nodes of row j have p distinct parents.

    Row j has k 2^(j + 1) nodes. If c of them have p parents, then 2p - c of the others are their
    siblings, and so the next node adds no parent with chance (2p - c) / (width - c).
    """
    width, p = k * np.exp2(np.arange(1, _ROWS + 1))[:, None], np.arange(k + 1)
    chances = np.zeros((_ROWS, k + 1, k + 1))
    chances[:, 0, 0] = 1
    for c in range(k):  # one more node is the sibling of an earlier one, or has a new parent
        joins = chances[:, c] * (2 * p - c) / (width - c)
        chances[:, c + 1] = joins
        chances[:, c + 1, 1:] += (chances[:, c] - joins)[:, :-1]
    return np.where(chances > 1e-60, chances, 0)  # products of less are subnormal, and slow


@cache
def savings(k: int) -> Floats:
    """Return, at [a, s], the chance that k leaves need exactly k a - s nodes.

    This works down from the top tree. A row with c nodes on the paths saves k - c, and `_parents`
    gives the chance of each count in the row above it.

    >>> savings(2)[1, :2] * 6  # of the six pairs of four leaves, two are siblings
    array([4., 2.])
    """
    top = _top_tree(k)
    # At [c, s] is the chance that s nodes are saved above a row that has c nodes on the paths.
    # Above the first row lies the top tree, which saves the k - 1 - u inner nodes on no path.
    saved_above = np.zeros((k + 1, SAVINGS))
    saved_above[:, :k] = top[:, ::-1] / top.sum(axis=1, keepdims=True)
    found = [saved_above[k]]  # If a row is the bottom one, all k leaves are on the paths.
    # Adding a row's own saving moves its chances k - c columns to the right. These flat indices
    # do that for every c at once. They fill the gap from index 0, which holds a zero.
    c, s = np.indices(saved_above.shape)
    with_own_saving = np.where(s >= k - c, c * SAVINGS + s - (k - c), 0)
    for parents in _parents(k):
        saved_above[0] = 0  # No row has 0 nodes on the paths.
        saved_above = parents @ saved_above.take(with_own_saving)
        found.append(saved_above[k].copy())
    return np.array(found)


@cache
def tables(k: int) -> Floats:
    """Return the mean tries at [0, a, s], and the mean saving at [1, a, s].

    Both are for a signer who grinds until at least s nodes are saved.
    """
    chances = savings(k)
    at_least, saved = (
        np.cumsum(x[:, ::-1], 1)[:, ::-1] for x in (chances, chances * range(SAVINGS))
    )
    at_least[:, -1] = 0  # stands for all that is further out
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        return np.array([at_least[:, :1] / at_least, saved / at_least])
