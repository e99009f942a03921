"""FORS (FIPS 205, section 8).

A forger needs a digest whose k leaves have all been revealed. After G signatures by one key, that
has probability (1 - (1 - 2^-a)^G)^k: the SPHINCS+ specification, section 9.3.1.
"""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from pqboot.base.numbers import Range
from pqboot.model.components import OpenedLeaves
from pqboot.model.counts import Part
from pqboot.model.grids import ceil_div, power_of_two, real
from pqboot.model.reuse import MOST_TREES, Floats, Integers
from pqboot.model.slh_hashes import SlhHashes
from pqboot.model.spec import TREE_HEIGHT, Spec
from pqboot.model.trends import Trend
from pqboot.model.work import Bill

MOST_LEAVES = 1 << 32  # that an address can number: section 4.2


@dataclass(frozen=True)
class Fors(OpenedLeaves):
    """k trees of height a.

    >>> round(Fors(a=24, k=6).security_bits(h=22, signatures=2**24), 2)
    128.63
    """

    a: int
    k: int

    title: ClassVar[str] = "FORS"
    keys: ClassVar = {"a": Trend.PARAMETER, "k": Trend.PARAMETER}
    axes: ClassVar[tuple[str, ...]] = ("a", "k")
    c_name: ClassVar[str | None] = "FORS"

    @staticmethod
    def log_chance(uses: Floats, a: Floats, k: Floats) -> Floats:
        one_is_revealed = -np.expm1(np.log1p(-np.exp2(-a)) * uses)
        return np.asarray(k * np.log(one_is_revealed))

    @staticmethod
    def most_k(a: Integers) -> Integers:
        return MOST_LEAVES >> a

    @classmethod
    def of_shape(cls, a: int, k: int, zero_bits: int, nodes: int) -> Self:
        return cls(a, k)

    @classmethod
    def parse(cls, spec: Spec) -> Self:
        return cls(spec.integer("a", TREE_HEIGHT), spec.integer("k", Range(1, MOST_TREES)))

    @property
    def digest_bytes(self) -> int:
        return ceil_div(self.k * self.a, 8)

    @property
    def most_nodes(self) -> int:
        return self.k * self.a

    def signature_bytes(self, n: int) -> int:
        return n * self.k * (1 + self.a)

    def selection(self, md: bytes, first_bit_is_highest: bool) -> dict[str, object]:
        """Return each tree's leaf. The indices end md, after any zeros that a signer ground."""
        packed = md[-ceil_div(self.k * self.a, 8) :]
        number = int.from_bytes(packed, "big" if first_bit_is_highest else "little")
        starts = (i * self.a for i in range(self.k))
        shifts = (8 * len(packed) - self.a - x if first_bit_is_highest else x for x in starts)
        return {"indices": [(number >> shift) % 2**self.a for shift in shifts]}

    @property
    def effective_a(self) -> float:
        # Past 2^32 leaves the address wraps, trees coincide, and each gives away that many more.
        return real(self.a - np.log2(ceil_div(self.k << self.a, MOST_LEAVES)))

    def sign_work(self, hashes: SlhHashes) -> Bill:
        """Return the work of Algorithms 15 and 16, and of making the public key."""
        leaves = self.k * power_of_two(self.a)
        return [
            hashes.prf(Part.FORS, leaves + self.k),
            *hashes.f(Part.FORS, leaves),
            *hashes.t(Part.FORS, leaves - self.k, 2),
            *hashes.t(Part.FORS, 1, self.k),
        ]

    def verify_work(self, hashes: SlhHashes, nodes: float) -> Bill:
        """Return the work of Algorithm 17."""
        return [
            *hashes.f(Part.FORS, self.k),
            *hashes.paths(Part.FORS, self.k, self.a),
            *hashes.t(Part.FORS, 1, self.k),
        ]
