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

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations_with_replacement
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
    generable: Mapping[int, int]  # for each width, the tallest tree that the signer can make
    every_top: bool = False

    def _widths(self, levels: int, top_apart: bool) -> Levels:
        allowed = sorted(self.generable)
        if levels == 1 or levels > self.most_mixed:
            return np.repeat(np.array(allowed)[:, None], levels, axis=1)
        tops = [(width,) for width in allowed] if top_apart else [()]
        middles = list(combinations_with_replacement(allowed[::-1], levels - 1 - top_apart))
        return np.array([(*top, *mid, end) for end in allowed for top in tops for mid in middles])

    def _tree_calls(self, heights: Levels, widths: Levels) -> NDArray[np.float64]:
        wots = Winternitz(self.n, axis(widths))
        generable = np.array([self.generable.get(width, 0) for width in range(9)])[widths]
        calls: NDArray[np.float64] = (wots.len * wots.w + 3) * np.exp2(heights)
        return calls * np.where(heights > generable, _TOO_SLOW, 1)

    def shapes(self, levels: int, least: Heights) -> Iterator[tuple[Levels, Levels]]:
        """Yield heights and widths, unless this many levels are too few or are needless."""
        unit = self.unit
        total, top, below = (unit * ceil_div(height, unit) for height in least)
        total = max(total, top + below)
        lowest = np.array([max(top, unit), *[unit] * (levels - 1)])
        highest = np.array([min(self.tallest, total - below), *[self.tallest] * (levels - 1)])
        if not (self.every_top and levels > 1):
            yield from self._shared_out(total, lowest, highest, self._widths(levels, top > 0))
            return
        tried: list[tuple[Levels, Levels]] = []
        for height in range(lowest[0], highest[0] + 1, unit):
            lowest[0] = highest[0] = height
            tried += self._shared_out(total, lowest, highest, self._widths(levels, True))
        if tried:
            yield np.vstack([each[0] for each in tried]), np.vstack([each[1] for each in tried])

    def _shared_out(
        self, total: int, lowest: Levels, highest: Levels, widths: Levels
    ) -> Iterator[tuple[Levels, Levels]]:
        if lowest.sum() > total or highest.sum() < total or (lowest > highest).any():
            return
        unit = self.unit
        heights, rows = np.tile(lowest, (len(widths), 1)), np.arange(len(widths))
        # Height moves from the bottom tree to those above it, a unit at a time.
        heights[:, -1] += total - lowest.sum()
        tried = []
        while True:
            if heights[0, -1] <= highest[-1]:
                tried.append(heights.copy())
            room = heights[:, :-1] < highest[:-1]
            if heights[0, -1] == lowest[-1] or not room.any():
                break
            raised = self._tree_calls(heights[:, :-1] + unit, widths[:, :-1])
            heights[rows, np.argmin(np.where(room, raised, np.inf), axis=1)] += unit
            heights[:, -1] -= unit
        # A bottom tree taller than that of the fewest calls is worse in both ways.
        calls = np.array([self._tree_calls(each, widths).sum(axis=1) for each in tried])
        first = 0 if self.every_top else np.argmin(calls, axis=0)
        step, row = np.nonzero(np.indices(calls.shape)[0] >= first)
        yield np.array(tried)[step, row], widths[row]
