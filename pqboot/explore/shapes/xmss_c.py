"""The shapes of stateful WOTS+C that a search must price.

They have the hypertrees of XMSS, and every number of chains. Fewer `bits` than the whole digest
shorten the chains, which saves only the signer's work, and each of them doubles its tries.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import product

import numpy as np

from pqboot.explore.shapes.requirements import Requirements
from pqboot.explore.shapes.sphincs import lengths_to_try
from pqboot.explore.shapes.xmss import hypertrees
from pqboot.model.grids import axis, ceil_div, rows_of
from pqboot.model.grinding import MOST_LAYER_TRIES
from pqboot.model.slh_hashes import hash_families
from pqboot.model.uneven_winternitz_c import MOST_ZERO_BITS, WIDEST_DIGIT, UnevenWinternitzC
from pqboot.model.work import MOST_RUN_STEPS
from pqboot.model.xmss_c import MOST_HEIGHT, XmssC


@lru_cache(maxsize=8)
def _keys(n: int, wanted_steps: tuple[int, int]) -> UnevenWinternitzC:
    rows = []
    for chains in range(ceil_div(8 * n, WIDEST_DIGIT), 8 * n + 1):
        # Beside the whole digest, the narrowest digits that a few zero bits allow are tried.
        spare = min(8 * n % chains, MOST_ZERO_BITS)
        for zeros in {0, *range(spare % 2, spare + 1, 2)} if chains <= 2 * n else {0, spare}:
            key = UnevenWinternitzC.cheapest(n, chains, 8 * n - zeros)
            if key.mean_tries <= MOST_LAYER_TRIES:
                counts = key.steps_worth_trying(wanted_steps) | {key.fixed_steps}
                rows += [(chains, key.bits, steps) for steps in counts]
    return UnevenWinternitzC(n, *map(axis, np.transpose(sorted(rows))))


def grids(scheme: str, needed: Requirements) -> Iterator[XmssC]:
    """Yield grids that each have one d, and chains that are all long or all short."""
    if not needed.custom or needed.hash not in hash_families() or not needed.lengths:
        return
    shapes = hypertrees(needed, MOST_HEIGHT)
    for n, d in product(lengths_to_try(needed), sorted({d for d, _ in shapes})):
        keys = _keys(n, (needed.least("steps"), needed.most("steps")))
        heights = np.array(sorted(d * hp for layers, hp in shapes if layers == d))
        is_long = np.asarray(1 << ceil_div(keys.bits, keys.chains)) - 1 > MOST_RUN_STEPS
        for own in map(np.flatnonzero, (~is_long, is_long)):
            h, rows = (each.ravel() for each in np.meshgrid(heights, own))
            yield XmssC(hash_families()[needed.hash], n, axis(h), d, rows_of(keys, rows))
