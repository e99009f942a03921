"""WOTS+C with any number of chains, whose digits differ in width by at most a bit."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import ClassVar, Self

import numpy as np

from pqboot.base.errors import InputError
from pqboot.base.numbers import Range
from pqboot.model.grids import by_row, ceil_div
from pqboot.model.grinding import MOST_LAYER_TRIES
from pqboot.model.spec import Spec
from pqboot.model.trends import Trend
from pqboot.model.winternitz_c import TargetSum

WIDEST_DIGIT = 16
MOST_ZERO_BITS = MOST_LAYER_TRIES.bit_length() - 1


@dataclass(frozen=True)
class UnevenWinternitzC(TargetSum):
    """`chains` digits that take the low `bits` of the digest. The rest of it must be zero.

    >>> key = UnevenWinternitzC.cheapest(n=16, chains=20, bits=128)
    >>> key.widths[7:9], key.fewest_steps(2**24)
    ((7, 6), 349)
    """

    n: int
    chains: int
    bits: int
    fixed_steps: int

    title = "WOTS+C"
    keys: ClassVar = {"len": Trend.FREE, "bits": Trend.FREE, "steps": Trend.PARAMETER}
    axes = ("chains", "bits", "fixed_steps")

    @classmethod
    def cheapest(cls, n: int, chains: int, bits: int) -> Self:
        """Return the key that takes the fewest tries."""
        key = cls(n, chains, bits, 0)
        return replace(key, fixed_steps=key.full_steps // 2)

    @classmethod
    def usual(cls, n: int, lg_w: int) -> Self:
        chains = 8 * n // lg_w
        return cls.cheapest(n, chains, chains * lg_w)

    @classmethod
    def parse(cls, spec: Spec, n: int) -> Self:
        bits = spec.integer("bits", Range(8 * n - MOST_ZERO_BITS, 8 * n), str(8 * n))
        chains = spec.integer("len", Range(1, bits))
        if chains < (fewest := ceil_div(bits, WIDEST_DIGIT)):
            raise InputError(
                f"len = {chains}: must be at least {fewest}, so that no digit has more than "
                f"{WIDEST_DIGIT} bits"
            )
        key = cls.cheapest(n, chains, bits)
        if key.mean_tries > MOST_LAYER_TRIES:
            raise InputError(
                f"bits = {bits}: leaves so many zero bits that the signer's counter could run out, "
                "whatever the steps; give more"
            )
        return key.with_steps_in(spec)

    def symbols(self) -> dict[str, int]:
        return {"len": self.chains, "bits": self.bits, "steps": self.fixed_steps}

    def parameters(self) -> dict[str, int]:
        """Return its symbols, without `bits` where those are the whole digest."""
        is_whole = np.all(self.bits == 8 * self.n)
        return {key: x for key, x in self.symbols().items() if key != "bits" or not is_whole}

    def native(self) -> dict[str, object]:
        digits = {"len": self.chains, "lg_w": self.lg_w, "wide_chains": self._wide_chains}
        return {**digits, "wots_zero_bits": self.zero_bits, "steps": self.fixed_steps}

    @property
    def len(self) -> int:
        return self.chains

    @property
    def lg_w(self) -> int:  # type: ignore[override]
        """Return the width of its narrower digits."""
        return self.bits // self.chains

    def with_lg_w(self, lg_w: int) -> Self:
        return self if set(self.widths) == {lg_w} else self.usual(self.n, lg_w)

    @property
    def _wide_chains(self) -> int:
        return self.bits % self.chains

    @property
    def widths(self) -> tuple[int, ...]:
        wide = self._wide_chains
        return (self.lg_w + 1,) * wide + (self.lg_w,) * (self.chains - wide)

    @property
    def zero_bits(self) -> int:
        return 8 * self.n - self.bits

    @property
    def longest_chain(self) -> int:
        return int(np.max((1 << ceil_div(self.bits, self.chains)) - 1))

    @property
    def full_steps(self) -> int:
        return ((self.chains + self._wide_chains) << self.lg_w) - self.chains

    @cached_property
    def mean_tries(self) -> float:
        return by_row(_mean_tries, self.n, self.chains, self.bits, self.fixed_steps)[0]


@lru_cache(maxsize=1 << 16)
def _mean_tries(n: int, chains: int, bits: int, steps: int) -> tuple[float]:
    return (UnevenWinternitzC(n, chains, bits, steps).tries_for(steps),)
