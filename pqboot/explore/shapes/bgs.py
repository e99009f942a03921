"""The keys of BGS-CC that a search prices. They are the best of a list of codes, and not of all.

Coverage never rises with r, u or h + b, and how that sum is split changes neither the security nor
the size. So for each code, r, u and h + b, only the fewest zero bits that are secure are tried.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, lru_cache
from itertools import product

import numpy as np

from pqboot.base.progress import counting
from pqboot.explore.shapes.pruning import first_fronts
from pqboot.explore.shapes.requirements import Requirements, height_for
from pqboot.model import bgs, coverage
from pqboot.model.bgs import Bgs
from pqboot.model.coverage import SumCode
from pqboot.model.fors_c import ForsC
from pqboot.model.grids import axis, joined, rows_of
from pqboot.model.reuse import Integers

_HEIGHTS, _EDGES = range(3, 10), (1, 2, 3, 4, 6, 8, 10)
_SUMS = (0.2, 0.3, 0.4)  # as shares of all the steps. Security peaks near the last.
_MOST_STATES = 7_000  # of a code, which keeps its security to a few milliseconds
_MOST_U = 4  # A bit of b is at least as secure, so u serves only to save a signer's work.
# The sums h + b that are tried, beside the bits that it takes to number the signatures.
_SPARE_BITS = range(-2, 17)


@cache
def _codes() -> list[SumCode]:
    lengths = ((*(k,) * height, g * k) for height, k, g in product(_HEIGHTS, _EDGES, (1, 2)))
    codes = (SumCode(c, round(share * sum(c))) for c in lengths for share in _SUMS)
    return [code for code in dict.fromkeys(codes) if code.states <= _MOST_STATES]


def _secure_keys(
    code: SumCode, demands: tuple[tuple[float, int], ...], sums: Integers, least: tuple[int, ...]
) -> tuple[Bgs, Integers]:
    """Return the keys of a code that need all their layers, with b = 0, and the h + b of each."""
    (least_r, least_u, least_zeros), too_many = least, ForsC.most_zero_bits + 1
    # A layer that is worth having gives more bits than it has values.
    layers = int(max(bits for bits, _ in demands) / (len(code.c) + 2))
    layers = min(max(layers, least_r), int(bgs.LAYERS.most))
    lacking = [bits - coverage.least_bits(code, layers, sums, q) for bits, q in demands]
    zeros = np.ceil(np.max(lacking, axis=0)).clip(least_zeros, too_many).astype(int)
    zeros[: least_r - 1] = zeros[:, :least_u] = too_many
    zeros = zeros[:, : max(_MOST_U, least_u) + 1]
    # One more layer, or bit of u, is of use only if it saves a zero.
    before = np.pad(zeros, ((1, 0), (1, 0), (0, 0)), constant_values=too_many)
    r, u, sum_ = np.nonzero((zeros < before[:-1, 1:]) & (zeros < before[1:, :-1]))
    one = Bgs.of(code, r=0, b=0, u=0, zero_bits=0)
    same = one.l, one.b, one.e, one.guard, one.edge, one.rank_bits
    height, b, e, guard, edge, rank_bits = (axis(np.full(len(r), each)) for each in same)
    own_zeros = axis(zeros[r, u, sum_])
    return Bgs(height, axis(r + 1), b, axis(u), e, own_zeros, guard, edge, rank_bits), sums[sum_]


def _unbeaten(keys: Bgs, signing: list[float], depth: int) -> Integers:
    """Return the rows that too few others beat in size, in verifying and in signing."""
    points = np.column_stack([keys.signature_bytes(1), keys.verify_calls, *signing])
    return np.flatnonzero(first_fronts(points.astype(float), depth))


@lru_cache(maxsize=8)
def _keys_by_sum(
    demands: tuple[tuple[float, int], ...], symbols: tuple[tuple[int, int], ...], depth: int
) -> tuple[Bgs, Integers] | None:
    """Return the useful keys for each h + b. `symbols` bounds l, e, r, u and the zeros."""
    (least_l, most_l), (least_e, most_e), *others = symbols
    fewest, most = (height_for(each(q for _, q in demands)) for each in (min, max))
    sums = np.arange(max(1, fewest + _SPARE_BITS.start), most + _SPARE_BITS.stop)
    codes = [x for x in _codes() if least_l < len(x.c) <= most_l + 1 and least_e <= x.e <= most_e]
    least = max(others[0][0], int(bgs.LAYERS.least)), others[1][0], others[2][0]
    found = [_secure_keys(code, demands, sums, least) for code in counting("Searching", codes)]
    if not found:
        return None
    keys, of_key = joined([each for each, _ in found]), np.concatenate([x for _, x in found])
    values = keys.r, keys.u, keys.zero_bits
    within = np.all([x <= most for x, (_, most) in zip(values, others, strict=True)], axis=0)
    kept = [np.zeros(0, int)]
    for total in np.unique(of_key[within]):
        own = rows_of(keys, rows := np.flatnonzero(within & (of_key == total)))
        kept.append(rows[_unbeaten(own, [own.graph_calls, own.zero_bits], depth)])
    return rows_of(keys, np.concatenate(kept)), of_key[np.concatenate(kept)]


def graph_keys(h: Integers, needed: Requirements, n: int) -> Iterator[tuple[Integers, Bgs]]:
    """Yield a grid of secure keys, and for each key the flat index of its hypertree in `h`."""
    symbols = tuple((needed.least(x), needed.most(x)) for x in ("l", "e", "r", "u", "zero_bits"))
    demands = tuple(sorted(set(needed.most_useful_security(n))))
    if not (found := _keys_by_sum(demands, symbols, needed.depth)):
        return
    keys, sums = found
    least_b, most_b = needed.least("b"), min(needed.most("b"), bgs.BITS.most)
    chosen, hypertrees = [], []
    for height in np.unique(h[h > 0]).tolist():
        b = sums - height
        rows = np.flatnonzero((least_b <= b) & (b <= most_b) & (b + keys.u <= bgs.MOST_OUTER_BITS))
        if len(rows):
            own = replace(rows_of(keys, rows), b=axis(b[rows]))
            # A try is the hash of the message, and then those that stretch it to a digest.
            trying = own.mean_tries * (1 + own.digest_bytes / 32)
            own = rows_of(own, _unbeaten(own, [own.graph_calls + trying], needed.depth))
            for hypertree in np.flatnonzero(h == height):
                chosen.append(own)
                hypertrees.append(np.full(np.size(own.r), hypertree))
    if chosen:
        yield np.concatenate(hypertrees), joined(chosen)
