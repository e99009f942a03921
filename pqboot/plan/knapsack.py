"""One option from each stage, for the least total score with the other totals within limits.

This is a multiple-choice knapsack. Partial chains grow a stage at a time, and one is dropped when
another beats it on every total, or when no completion could come under a target score. The target
rises from a lower bound until some chain survives, and that chain is then the best.

The bound is Lagrange's. With any prices on the limits, a chain that keeps to them scores at least
its score plus its priced overdraft, and that sum is least when each stage minimizes its own part.
A price is a poor stand-in for a limit that is spent in a few large steps, as key storage is. So one
such limit is not priced: the bound is tabulated for each amount of it that may be left.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import TypeAlias

import moocore
import numpy as np
from numpy.typing import NDArray

from pqboot.base.progress import counting

Matrix: TypeAlias = NDArray[np.float64]
Rows: TypeAlias = NDArray[np.intp]

ROUNDING = 1e-12  # the same sum, added up in another order, is still within its limit
# The pairs of a partial chain and an option that one step may try. This bounds time and memory.
MOST_PAIRS = 400_000
# The best prices for the whole chain are not the best for what is left of it, so several are used.
_PRICE_FACTORS = (1, 0, 0.5, 0.8, 0.93, 1.07, 1.25, 2, 8)
_MOST_STEP_SIZES, _MOST_STEPS = 24, 1024  # of a limit that is tabulated


@dataclass(frozen=True)
class Packing:
    """The option that each stage takes, or None if no chain was found.

    If `is_exact`, the chain is proven the best, or it is proven that there is none.
    """

    picks: list[int] | None
    is_exact: bool = True
    least_score: float = 0.0  # no chain scores less


def _prices(stages: Sequence[Matrix]) -> Matrix | None:
    """Return the dual prices of the linear relaxation, or None if even that has no solution."""
    from scipy import optimize, sparse

    every = np.vstack(stages)
    scale = sum(float(np.median(each[:, 0])) for each in stages) or 1.0
    one_each = sparse.block_diag([np.ones((1, len(each))) for each in stages])
    limits, picks = np.ones(every.shape[1] - 1), np.ones(len(stages))
    relaxed = optimize.linprog(every[:, 0] / scale, every[:, 1:].T, limits, one_each, picks)
    if relaxed.status == 2:
        return None
    # Any prices give a true bound, so a solver that fails costs only time.
    prices: Matrix = (
        -relaxed.ineqlin.marginals * scale if relaxed.success else np.zeros_like(limits)
    )
    return np.maximum(prices, 0)


def _from_each_on(amounts: Sequence[Matrix]) -> Matrix:
    """Return a matrix whose row i is the sum of the amounts from i on. The last row is zero."""
    sums: Matrix = np.cumsum([np.zeros_like(amounts[0]), *amounts[::-1]], axis=0)[::-1]
    return sums


def _in_steps(
    stages: Sequence[Matrix], limits: Sequence[float]
) -> tuple[int | None, list[Rows], int]:
    """Choose the limit to tabulate, and measure it in whole steps.

    Return its column, each option's steps above the least of its stage, and the steps to spare.

    Where the steps must be made coarser they are rounded down, which keeps the bound true.
    """
    sizes = [max(len(np.unique(each[:, 1 + i])) for each in stages) for i in range(len(limits))]
    if not sizes or min(sizes) > _MOST_STEP_SIZES:
        return None, [np.zeros(len(each), np.intp) for each in stages], 0
    column = 1 + int(np.argmin(sizes))
    extra = [each[:, column] - each[:, column].min() for each in stages]
    spare = limits[column - 1] * (1 + ROUNDING) - sum(each[:, column].min() for each in stages)
    step = max(int(np.gcd.reduce(np.concatenate(extra).astype(int))), spare / _MOST_STEPS, 1e-9)
    return column, [(each // step).astype(np.intp) for each in extra], max(0, int(spare // step))


class _Search:
    """A search for the best chain.

    Each stage is a matrix with a row for each option: its score, and then its share of each limit.
    """

    def __init__(self, stages: Sequence[Matrix], limits: Sequence[float], prices: Matrix) -> None:
        column, self.steps, self.spare = _in_steps(stages, limits)
        self.stages = [each / [1, *limits] for each in stages]
        self.least_use = _from_each_on([each[:, 1:].min(axis=0) for each in self.stages])
        self.most_use = _from_each_on([each[:, 1:].max(axis=0) for each in self.stages])
        factors = _PRICE_FACTORS[:: 1 if column or len(limits) < 3 else 2]
        self.ceiling = float(sum(each[:, 0].max() for each in stages))
        # Prices that dwarf any score show where the limits cannot all be kept at once.
        steep = [1e3 * self.ceiling * f for f in (0, 1, 1.5, 3, 8)]
        tried = [
            *product([1], *([price * f for f in factors] for price in prices)),
            *product([1], *[steep] * len(limits)),
        ]
        weights = np.unique(np.array(tried) * (np.arange(1 + len(limits)) != column), axis=0)
        bounds = self._bounds(weights)
        tightest_first = np.argsort(-bounds[0, self.spare])
        self.weights, self.bounds = weights[tightest_first], bounds[..., tightest_first]
        self.floor = float(self.bounds[0, self.spare, 0])

    def _bounds(self, weights: Matrix) -> Matrix:
        """Return the least that the other stages can add, by stages done, steps left and prices."""
        bounds = np.full((len(self.stages) + 1, self.spare + 1, len(weights)), np.inf)
        bounds[-1] = -weights[:, 1:].sum(axis=1) * (1 + ROUNDING)
        for done, (options, steps) in reversed(
            list(enumerate(zip(self.stages, self.steps, strict=True)))
        ):
            for used in np.unique(steps[steps <= self.spare]):
                own = (options[steps == used] @ weights.T).min(axis=0)
                rest = bounds[done + 1, : self.spare + 1 - used]
                bounds[done, used:] = np.minimum(bounds[done, used:], own + rest)
        return bounds

    def _pairs(
        self, done: int, totals: Matrix, left: Rows, target: float
    ) -> tuple[Rows, Rows, bool]:
        """Return the pairs of a partial chain and a next option that the tightest bound allows.

        The last value is false if there were more than MOST_PAIRS, and some were left out.
        """
        priced, steps = self.stages[done] @ self.weights[0], self.steps[done]
        order = np.lexsort((priced, steps))
        used, starts = np.unique(steps[order], return_index=True)
        after = left[:, None] - used
        room = (
            target - (totals @ self.weights[0])[:, None] - self.bounds[done + 1, after.clip(0), 0]
        )
        room[after < 0] = -np.inf
        # Of the options that take the same steps, a chain can afford the first few.
        groups = np.split(priced[order], starts[1:])
        counts = np.column_stack(
            [*map(partial(np.searchsorted, side="right"), groups, room.T)]
        ).ravel()
        # A cell is one partial chain with one group, and `counts` has its affordable options.
        if not (is_whole := counts.sum() <= MOST_PAIRS):
            most_promising = np.argsort((priced[order[starts]] - room).ravel())
            past_the_limit = most_promising[np.cumsum(counts[most_promising]) > MOST_PAIRS]
            counts[past_the_limit[1:]] = 0  # The first stays, so that some pair is always left.
        # Each cell is now written out as that many pairs.
        cell = np.repeat(np.arange(len(counts)), counts)
        chain, group = np.divmod(cell, len(used))
        within_group = np.arange(len(cell)) - (np.cumsum(counts) - counts)[cell]
        return chain, order[starts[group] + within_group], bool(is_whole)

    def under(self, target: float) -> Packing:
        """Return the best chain that scores no more than `target`."""
        totals, left = np.zeros((1, self.weights.shape[1])), np.array([self.spare])
        history, is_exact = [], True
        stages = list(zip(self.stages, self.steps, strict=True))
        for done, (options, steps) in enumerate(counting("Choosing together", stages), 1):
            chain, option, is_whole = self._pairs(done - 1, totals, left, target)
            totals, left = totals[chain] + options[option], left[chain] - steps[option]
            is_exact &= is_whole
            kept = np.flatnonzero((totals[:, 1:] + self.least_use[done] <= 1 + ROUNDING).all(1))
            for weights, bound in zip(self.weights[::-1], self.bounds[done].T[::-1], strict=True):
                kept = kept[totals[kept] @ weights + bound[left[kept]] <= target]
            if not len(kept):
                return Packing(None, is_exact)
            # Room that the remaining stages could never use is worth nothing.
            worth = np.maximum(totals[kept], [-np.inf, *(1 - self.most_use[done])])
            kept = kept[moocore.is_nondominated(worth)]
            totals, left = totals[kept], left[kept]
            history.append((chain[kept], option[kept]))
        picks, place = [], int(np.argmin(totals[:, 0]))
        for chain, option in reversed(history):
            picks.append(int(option[place]))
            place = chain[place]
        return Packing(picks[::-1], is_exact)


def _any_chain(stages: Sequence[Matrix], limits: Sequence[float], least_score: float) -> Packing:
    """Return the chain that uses least of the first limit, which is an easier one to find."""
    found = pack([each[:, 1:] for each in stages], limits[1:])
    used = (each[pick, 1] for each, pick in zip(stages, found.picks or (), strict=False))
    if found.picks is None or sum(used) > limits[0] * (1 + ROUNDING):
        return Packing(None, found.is_exact)
    return Packing(found.picks, False, least_score)


def pack(stages: Sequence[Matrix], limits: Sequence[float]) -> Packing:
    """Pick one option from each stage, for the least total score within the limits.

    If there are too many chains to try, the result is not `is_exact`, and may not be the least.
    Each stage is a matrix with a row for each option: its score, and then its use of each limit.

    >>> stage = np.array([[1.0, 9.0], [2.0, 5.0], [7.0, 1.0]])
    >>> pack([stage, stage * [3, 1]], [14]).picks
    [1, 0]
    """
    if not len(limits):
        return Packing([int(np.argmin(each[:, 0])) for each in stages])
    shares = [each / [1, *limits] for each in stages]
    least_use = sum(each[:, 1:].min(axis=0) for each in shares)
    usable = [
        np.flatnonzero((each[:, 1:] - each[:, 1:].min(axis=0) + least_use <= 1 + ROUNDING).all(1))
        for each in shares
    ]
    if not all(map(len, usable)):
        return Packing(None)
    # The bound is weakest across a stage's large steps, so those stages are settled first.
    order = sorted(range(len(stages)), key=lambda i: -np.ptp(shares[i][usable[i], 0]))
    ordered = [stages[i][usable[i]] for i in order]
    if (prices := _prices([each / [1, *limits] for each in ordered])) is None:
        return Packing(None)
    search = _Search(ordered, limits, prices)
    floor, ceiling = search.floor, search.ceiling
    proven, gap = floor, 1e-7 * max(abs(floor), 1e-9)
    while (found := search.under(floor + gap)).picks is None:
        if floor + gap > ceiling * (1 + 1e-9):
            return found if found.is_exact else _any_chain(stages, limits, proven)
        # Once a search has been cut short, nothing more can be proven, and so the target leaps.
        proven, gap = (floor + gap, 2 * gap) if found.is_exact else (proven, 16 * gap)
    picks = dict(zip(order, found.picks, strict=True))
    return Packing([int(usable[i][picks[i]]) for i in range(len(stages))], found.is_exact, proven)
