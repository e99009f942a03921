"""The XMSS and XMSS^MT shapes that a search must price.

They have the lowest trees that will do for each number of layers, and the fewest layers for each
height. So do the lowest whose index is whole words, since a verifier reads the values after such an
index sooner. Every n is tried, since only at 32 does SHA-256 get a midstate for its PRF key.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import product

import numpy as np

from pqboot.explore.shapes.requirements import Heights, Requirements
from pqboot.model.grids import ceil_div
from pqboot.model.xmss import MOST_HEIGHT, Xmss


def _smallest(shapes: set[tuple[int, int]]) -> set[tuple[int, int]]:
    """Return the pairs of d and h' from which no layer can be dropped and no tree lowered."""
    return {(d, hp) for d, hp in shapes if shapes.isdisjoint({(d - 1, hp), (d, hp - 1)})}


def _hypertrees(needed: Requirements, least: Heights, most_height: int) -> set[tuple[int, int]]:
    """Return the pairs of d and h' that are worth pricing for a key of at least these heights."""
    enough = {
        (d, hp)
        for d, hp in product(range(1, needed.most_d + 1), range(1, needed.most_hp + 1))
        if least.total <= d * hp <= most_height
        and needed.least("d") <= d
        and least.top <= hp
        and least.below <= (d - 1) * hp
    }
    if needed.keeps_beaten:
        return enough
    index_bytes = {(d, hp): ceil_div(d * hp, 8) for d, hp in enough}
    aligned = {shape for shape in enough if index_bytes[shape] % 4 == 0}
    single = {(d, hp) for d, hp in enough if d == 1 and needed.for_code_size}
    return _smallest(enough) | _smallest(aligned) | single


def hypertrees(needed: Requirements, most_height: int) -> set[tuple[int, int]]:
    """Return the pairs of d and h' that are worth pricing."""
    return {x for least in needed.stateful_heights for x in _hypertrees(needed, least, most_height)}


@lru_cache(maxsize=512)  # The stages of a chain mostly ask for the same heights.
def _grid(hash_name: str, n: int, heights: tuple[int, ...], d: int, robust: bool) -> Xmss:
    rows = product(heights, range(1, 9))
    custom = [(h, w) for h, w in rows if not Xmss(hash_name, n, h, d, w, robust).oid]
    h, lg_w = np.array(custom).T
    return Xmss(hash_name, n, h, d, lg_w, robust)


def grids(scheme: str, needed: Requirements) -> Iterator[Xmss]:
    if not needed.custom:
        return  # Every approved set is bundled.
    shapes = hypertrees(needed, MOST_HEIGHT)
    robustness = (True, False) if needed.variants else (True,)
    for n, robust, d in product(needed.lengths, robustness, sorted({d for d, _ in shapes})):
        heights = tuple(sorted(d * hp for layers, hp in shapes if layers == d))
        yield _grid(needed.hash, n, heights, d, robust)
