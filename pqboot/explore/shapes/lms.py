"""The LMS and HSS shapes that a search must price. `hss_levels` shares out their heights."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from pqboot.explore.shapes.hss_levels import LevelChoices
from pqboot.explore.shapes.requirements import Heights, Requirements
from pqboot.model import lms
from pqboot.model.grids import axis
from pqboot.model.lms import Lms

_MOST_MIXED_LEVELS = 3  # Beyond these, every level of a custom set is given the same width.


def _choices(needed: Requirements, n: int, approved: bool) -> LevelChoices:
    """Return what the levels of an approved or of a custom key may be, for these signers."""
    heights = np.array(lms.APPROVED_HEIGHTS) if approved else np.arange(1, needed.most_hp + 1)
    tallest_in_time = {}
    for lg_w in lms.APPROVED_WIDTHS if approved else range(1, 9):
        trees = Lms(needed.hash, n, (axis(heights),), (lg_w,), hss=False)
        in_time = np.where(needed.can_generate(trees, approved), heights, 0)
        tallest_in_time[lg_w] = int(in_time.max())
    return LevelChoices(
        n,
        unit=int(heights[0]),
        tallest=int(heights[-1]),
        most_mixed=lms.MOST_LEVELS if approved else _MOST_MIXED_LEVELS,
        tallest_in_time=tallest_in_time,
        every_top=needed.every_top_tree,
    )


def _grids_of(scheme: str, needed: Requirements, n: int, approved: bool) -> Iterator[Lms]:
    choices = _choices(needed, n, approved)
    most_levels = min(lms.MOST_LEVELS, needed.most_d) if scheme == "hss" else 1
    outlines = list(product(range(1, most_levels + 1), needed.stateful_heights))
    if needed.for_code_size or needed.keeps_beaten:  # A single tree may then gain by being taller.
        lowest = min(least.total for _, least in outlines)
        taller = range(lowest + choices.unit, choices.tallest + choices.unit, choices.unit)
        outlines += [(1, Heights(total)) for total in taller]
    for levels, least in outlines:
        for heights, widths in choices.shapes(levels, least):
            keep = np.equal(lms.is_approved(needed.hash, n, heights.T, widths.T), approved)
            if keep.any():
                shape = tuple(heights[keep].T), tuple(widths[keep].T)
                yield Lms(needed.hash, n, *shape, hss=scheme == "hss")


def grids(scheme: str, needed: Requirements) -> Iterator[Lms]:
    """Yield the approved shapes apart from the custom ones, since a policy may allow no others."""
    # A longer n adds to every cost but the size of the code, so as a rule only the first is tried.
    how_many = None if needed.for_code_size or needed.every_length else 1
    if scheme == "hss":  # Every approved set of bare LMS is bundled.
        lengths = [n for n in needed.lengths if (needed.hash, n) in lms.FAMILIES]
        for n in lengths[:how_many]:
            yield from _grids_of(scheme, needed, n, approved=True)
    if needed.custom:
        for n in needed.lengths[:how_many]:
            yield from _grids_of(scheme, needed, n, approved=False)
