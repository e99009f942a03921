"""The LMS and HSS shapes that a search must price. `hss_levels` shares out their heights."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import product

import numpy as np

from pqboot.explore.shapes.hss_levels import LevelChoices
from pqboot.explore.shapes.requirements import Heights, KeygenLimit, Requirements
from pqboot.model import lms
from pqboot.model.grids import axis
from pqboot.model.lms import Lms

_MOST_MIXED_LEVELS = 3  # Beyond these, every level of a custom set is given the same width.


@lru_cache(maxsize=256)
def _tallest_in_time(
    hash_name: str, n: int, approved: bool, most_hp: int, limits: tuple[KeygenLimit, ...]
) -> tuple[tuple[int, int], ...]:
    """Return each width, with the tallest tree that every signer can make in time."""
    heights = np.array(lms.APPROVED_HEIGHTS) if approved else np.arange(1, most_hp + 1)
    found = []
    for lg_w in lms.APPROVED_WIDTHS if approved else range(1, 9):
        trees, in_time = Lms(hash_name, n, (axis(heights),), (lg_w,), hss=False), heights
        for limit in limits:
            in_time = np.where(limit.allows(trees, approved), in_time, 0)
        found.append((lg_w, int(in_time.max())))
    return tuple(found)


def _choices(needed: Requirements, n: int, approved: bool) -> LevelChoices:
    """Return what the levels of an approved or of a custom key may be, for these signers."""
    limits = tuple(x.keygen_limit for x in needed.of_every_stage if x.keygen_limit)
    return LevelChoices(
        n,
        unit=min(lms.APPROVED_HEIGHTS) if approved else 1,
        tallest=max(lms.APPROVED_HEIGHTS) if approved else needed.most_hp,
        most_mixed=lms.MOST_LEVELS if approved else _MOST_MIXED_LEVELS,
        tallest_in_time=_tallest_in_time(needed.hash, n, approved, needed.most_hp, limits),
        every_top=needed.every_top_tree,
    )


# The stages of a chain, and the devices that it is compared on, mostly ask for the same heights.
@lru_cache(maxsize=256)
def _grids_with(
    scheme: str, hash_name: str, approved: bool, choices: LevelChoices, levels: int, least: Heights
) -> tuple[Lms, ...]:
    found, n = [], choices.n
    for heights, widths in choices.shapes(levels, least):
        keep = np.equal(lms.is_approved(hash_name, n, heights.T, widths.T), approved)
        if keep.any():
            shape = tuple(heights[keep].T), tuple(widths[keep].T)
            found.append(Lms(hash_name, n, *shape, hss=scheme == "hss"))
    return tuple(found)


def _grids_of(scheme: str, needed: Requirements, n: int, approved: bool) -> Iterator[Lms]:
    choices = _choices(needed, n, approved)
    most_levels = min(lms.MOST_LEVELS, needed.most_d) if scheme == "hss" else 1
    outlines = list(product(range(1, most_levels + 1), needed.stateful_heights))
    if needed.for_code_size or needed.keeps_beaten:  # A single tree may then gain by being taller.
        lowest = min(least.total for _, least in outlines)
        taller = range(lowest + choices.unit, choices.tallest + choices.unit, choices.unit)
        outlines += [(1, Heights(total)) for total in taller]
    for levels, least in outlines:
        yield from _grids_with(scheme, needed.hash, approved, choices, levels, least)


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
