"""The shapes of SLH-DSA and SPHINCS+ that a search must price."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from pqboot.explore.shapes.few_time import few_time_shapes
from pqboot.explore.shapes.pruning import check_size, pruned
from pqboot.explore.shapes.requirements import Requirements
from pqboot.model import slh_dsa
from pqboot.model.components import OneTime
from pqboot.model.grids import axis, joined, rows_of
from pqboot.model.primitives import EVERY_HASH
from pqboot.model.slh_dsa import SlhDsa
from pqboot.model.slh_hashes import hash_families

_FEW_ROWS = 100_000  # A grid of up to this many is priced sooner than it is pruned.


def _with_each_key(
    shapes: SlhDsa, keys: list[OneTime], needed: Requirements, is_large: bool
) -> Iterator[SlhDsa]:
    """Yield the shapes with each one-time key.

    A key adds the same to all the rows that share a hypertree, and each of its variants to all
    that share d. So a row that is beaten among those is beaten for good.
    """
    for key in keys:
        grid = replace(shapes, one_time=key)
        if is_large:
            grid = pruned(grid, grid.d, needed)
        yield grid
        # Under a limit on steps, the variant that just meets it is the quickest to sign with.
        if others := key.variants([needed.least("steps"), needed.most("steps")]):
            counts = np.size(grid.h), np.size(others.mean_tries)
            shape, other = np.indices(counts).reshape(2, -1)  # every shape with every variant
            yield replace(rows_of(grid, shape), one_time=rows_of(others, other))


def lengths_to_try(needed: Requirements) -> tuple[int, ...]:
    """Return the values of n to try.

    A longer n adds to every cost, except that 24 brings in SHA-512, which may be the faster.
    """
    if needed.every_length:
        return needed.lengths
    may_use_sha512 = needed.hash == "sha256" and needed.lengths[0] == 16
    return needed.lengths[:2] if may_use_sha512 else needed.lengths[:1]


def grids(scheme: str, needed: Requirements) -> Iterator[SlhDsa]:
    """Yield a grid of secure shapes for each few-time signature, n and one-time key."""
    if needed.hash not in hash_families() or not needed.lengths or not needed.custom:
        return
    if any(bits > EVERY_HASH[needed.hash].strength_bits for bits, _ in needed.security):
        return
    few_times, one_time = slh_dsa.COMPONENTS[scheme]
    family, version = hash_families()[needed.hash], slh_dsa.usual_version(scheme)
    d, hp = np.indices((needed.most_d, needed.most_hp)) + 1
    is_large_enough = (d >= needed.least("d")) & (d * hp >= needed.least("h"))
    fits_an_address = (d - 1) * hp <= slh_dsa.TREE_ADDRESS_BITS
    heights = np.where(is_large_enough & fits_an_address, d * hp, 0)
    for few_time, n in product(few_times, lengths_to_try(needed)):
        keys = one_time.candidates(n)
        kept: list[SlhDsa] = []
        is_large = False  # Once one piece has made the grid large, it stays so.
        for hypertrees, shapes in few_time_shapes(few_time, heights, needed, n):
            layers = axis(heights.flat[hypertrees]), axis(d.flat[hypertrees])
            grid = SlhDsa(family, n, *layers, shapes, keys[0], version, prefix=scheme)
            # A grid is large if it comes in several pieces, or will be multiplied by variants.
            has_many_rows = bool(kept) or len(hypertrees) * len(keys) > _FEW_ROWS
            is_large = has_many_rows or bool(grid.grinding_counts)
            kept.append(pruned(grid, axis(hypertrees), needed) if is_large else grid)
            check_size(sum(np.size(each.h) for each in kept) * len(keys))
        if kept:
            yield from _with_each_key(joined(kept), keys, needed, is_large)
