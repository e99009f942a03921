"""The heights and widths of HSS that a search must price, with a column for each level.

There are 20^8 approved shapes of eight levels alone, but few can be the best at anything:

- Size and verification grow with the total height, however it is shared, so it is the least that
  will do. A level that could be dropped only adds to every cost.
- The order of the levels does not matter, but for the bottom one, which signs the message, and a
  top one that redundant signers share.
- The time to sign grows with the bottom tree alone. The calls to rebuild every tree are convex in
  each height, so above the bottom it is best always to raise the cheapest tree that the signer
  can still make in time.
- The time to make the key grows with the top tree alone. Where that matters too, every height and
  width of the top tree is tried, and only the levels between are shared out so.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations_with_replacement, product
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from pqboot.explore.shapes.requirements import Heights
from pqboot.model.grids import axis, ceil_div
from pqboot.model.winternitz import Winternitz

Levels: TypeAlias = NDArray[np.int64]  # a row for each shape, and its levels from the top

# A tree that is too slow to make is raised only when no other can be. The shape then misses the
# limit on key generation, but it is there to be named as the nearest.
_TOO_SLOW = 2.0**100


@dataclass(frozen=True)
class LevelChoices:
    """The heights and widths that the levels of a key may have."""

    n: int
    unit: int  # heights are multiples of it
    tallest: int
    most_mixed: int  # with more levels than this, all have one width
    tallest_in_time: tuple[tuple[int, int], ...]  # each width, and the tallest tree that is made
    every_top: bool = False  # whether to try every height and width of the top tree

    def _widths(self, levels: int, any_top: bool) -> Levels:
        """Return the mixes of widths to try.

        The bottom level takes every width, and so does the top one if `any_top`. The order of the
        others does not matter, so they are tried only from the widest down.
        """
        allowed = sorted(width for width, _ in self.tallest_in_time)
        if levels == 1 or levels > self.most_mixed:
            return np.array([[width] * levels for width in allowed])
        tops = [(width,) for width in allowed] if any_top else [()]
        middles = combinations_with_replacement(allowed[::-1], levels - 1 - len(tops[0]))
        mixes = product(allowed, tops, middles)
        return np.array([(*top, *middle, bottom) for bottom, top, middle in mixes])

    def _tree_calls(self, heights: Levels, widths: Levels) -> NDArray[np.float64]:
        """Return about how many calls make each tree, or far more if it would take too long."""
        wots = Winternitz(self.n, axis(widths))
        # Each chain takes a secret and w - 1 steps. The key, the leaf and a node take a call each.
        calls_a_leaf = wots.len * wots.w + 3
        calls: NDArray[np.float64] = calls_a_leaf * np.exp2(heights)
        for width, tallest in self.tallest_in_time:
            calls[(widths == width) & (heights > tallest)] *= _TOO_SLOW
        return calls

    def shapes(self, levels: int, least: Heights) -> Iterator[tuple[Levels, Levels]]:
        """Yield heights and widths, unless this many levels are too few or are needless."""
        unit = self.unit
        total, top, below = (unit * ceil_div(height, unit) for height in least)
        total = max(total, top + below)
        lowest, highest = np.full(levels, unit), np.full(levels, self.tallest)  # for each level
        lowest[0], highest[0] = max(top, unit), min(self.tallest, total - below)
        if not self.every_top or levels == 1:
            yield from self._shared_out(
                total, lowest, highest, self._widths(levels, any_top=top > 0)
            )
            return
        tried: list[tuple[Levels, Levels]] = []
        for height in range(lowest[0], highest[0] + 1, unit):
            lowest[0] = highest[0] = height
            tried += self._shared_out(total, lowest, highest, self._widths(levels, any_top=True))
        if tried:
            heights, widths = zip(*tried, strict=True)
            yield np.vstack(heights), np.vstack(widths)

    def _shared_out(
        self, total: int, lowest: Levels, highest: Levels, widths: Levels
    ) -> Iterator[tuple[Levels, Levels]]:
        """Yield the good ways to share a total height among the levels, for each mix of widths.

        All the spare height starts in the bottom tree. It then moves up a unit at a time, each time
        to the upper tree that is the cheapest once raised, and every step gives a shape.
        """
        if lowest.sum() > total or highest.sum() < total or (lowest > highest).any():
            return
        heights, mixes = np.tile(lowest, (len(widths), 1)), np.arange(len(widths))
        heights[:, -1] += total - lowest.sum()
        steps = []
        while True:
            bottom = heights[0, -1]  # It is the same for every mix.
            if bottom <= highest[-1]:
                steps.append(heights.copy())
            can_rise = heights[:, :-1] < highest[:-1]
            if bottom == lowest[-1] or not can_rise.any():
                break
            calls_if_raised = self._tree_calls(heights[:, :-1] + self.unit, widths[:, :-1])
            cheapest = np.argmin(np.where(can_rise, calls_if_raised, np.inf), axis=1)
            heights[mixes, cheapest] += self.unit
            heights[:, -1] -= self.unit
        # The steps before that of the fewest calls have both more calls and a taller bottom tree.
        calls = np.array([self._tree_calls(each, widths).sum(axis=1) for each in steps])
        first_useful = 0 if self.every_top else np.argmin(calls, axis=0)
        step_of_cell, _ = np.indices(calls.shape)
        step, mix = np.nonzero(step_of_cell >= first_useful)
        yield np.array(steps)[step, mix], widths[mix]
