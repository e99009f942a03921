"""WOTS+C (Hülsing, Kudinov, Ronen and Yogev, ePrint 2022/778). core/slh_wots_c.h has the bytes.

The signer grinds until the digits leave the verifier exactly `steps`, which takes the place of the
checksum. Fewer steps than the middle are quicker to verify, and take more tries.
"""

import random
from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, ClassVar, Self, cast

import numpy as np

from pqboot.base.numbers import Range
from pqboot.model.components import OneTime
from pqboot.model.counts import Part
from pqboot.model.grids import axis, is_axis, lesser, real
from pqboot.model.grinding import COUNTER_BYTES, MOST_LAYER_TRIES, check_tries
from pqboot.model.reuse import Floats
from pqboot.model.slh_hashes import SlhHashes
from pqboot.model.spec import LG_W, Spec
from pqboot.model.steps import Steps, StepSummary
from pqboot.model.trends import Trend
from pqboot.model.work import Bill

# Every number of steps is a different trade, and all of them would make a front of millions. So the
# variants of a key have the fewest steps within each of these mean tries.
_BUDGETS = (2**8, 2**12, 2**16, 2**20, MOST_LAYER_TRIES)


@lru_cache(maxsize=1 << 12)
def _sum_chances(widths: tuple[int, ...]) -> Floats:
    """Return the chance of each sum of uniform digits, up to the middle. The rest mirror these."""
    chances: Floats = np.eye(1, sum((1 << width) - 1 for width in widths) // 2 + 1)[0]
    for width in widths:
        # A running sum loses no digits here, since the chances that matter rise from the left.
        sums, w = np.cumsum(chances), 1 << width
        chances = sums / w
        chances[w:] -= sums[:-w] / w
    return chances


class TargetSum(OneTime):
    """A one-time key with no checksum, whose digits always leave `fixed_steps` to the verifier."""

    fixed_steps: int

    c_name = "WOTS_C"
    counter_bytes = COUNTER_BYTES

    @property
    @abstractmethod
    def widths(self) -> tuple[int, ...]:
        """Return the bits of each digit, from the low end of the digest."""

    @property
    @abstractmethod
    def zero_bits(self) -> int:
        """Return how many bits at the top of the digest must be zero."""

    def tries_for(self, steps: int) -> float:
        """Return the mean tries that it takes to find a digest that leaves these steps."""
        chance = _sum_chances(self.widths)[lesser(steps, self.full_steps - steps)]
        return real(2**self.zero_bits / chance)

    def fewest_steps(self, tries: int) -> int:
        """Return the fewest steps within this many mean tries, or the middle if there are none."""
        within = np.flatnonzero(_sum_chances(self.widths) * tries >= 2**self.zero_bits)
        return int(within[0]) if len(within) else self.full_steps // 2

    def with_steps_in(self, spec: Spec) -> Self:
        """Return the key with the steps that a name gives, if it gives any."""
        steps = spec.integer("steps", Range(0, self.full_steps), str(self.fixed_steps))

        def remedy() -> str:
            fewest = self.fewest_steps(MOST_LAYER_TRIES)
            return f"give from {fewest} to {self.full_steps - fewest}"

        check_tries(f"steps = {steps}", self.tries_for(steps), MOST_LAYER_TRIES, remedy)
        return cast(Self, replace(cast(Any, self), fixed_steps=steps))

    def steps_worth_trying(self, wanted: Iterable[int] = ()) -> set[int]:
        """Return the fewest steps within each budget of tries, and any `wanted` that can be had."""
        fewest = self.fewest_steps(MOST_LAYER_TRIES)
        counts = {each for each in wanted if fewest <= each <= self.full_steps - fewest}
        return counts | set(map(self.fewest_steps, _BUDGETS))

    def steps(self) -> Steps:
        """Return a distribution in which exactly one stride is certain."""
        return Steps(np.array([0.0, 1.0]), stride=self.fixed_steps)

    def step_summary(self, layers: int, signatures: float, trials: int) -> StepSummary:
        steps = layers * self.fixed_steps
        return StepSummary(mean=steps, bound=steps, max=steps)

    def digits(self, value: bytes) -> list[int]:
        number, digits = int.from_bytes(value, "little"), []
        for width in self.widths:
            number, digit = divmod(number, 1 << width)
            digits.append(digit)
        return digits

    def steps_left(self, value: bytes) -> list[int]:
        pairs = zip(self.widths, self.digits(value), strict=True)
        return [(1 << width) - 1 - digit for width, digit in pairs]

    def encoding_work(self, hashes: SlhHashes, tries: float) -> Bill:
        return hashes.f(Part.MESSAGE, tries)

    def example(self, generator: random.Random) -> bytes:
        """Return random digits, moved one at a time until they leave the verifier its steps."""
        tops = [(1 << width) - 1 for width in self.widths]
        left = [generator.randint(0, top) for top in tops]
        while excess := sum(left) - self.fixed_steps:
            i = generator.randrange(self.len)
            left[i] = min(max(left[i] - excess, 0), tops[i])
        number = 0
        for top, steps in zip(tops[::-1], left[::-1], strict=True):
            number = number * (top + 1) + top - steps
        return number.to_bytes(self.n, "little")


@dataclass(frozen=True)
class WinternitzC(TargetSum):
    """The key of compact SPHINCS+, which has as many digits of lg_w bits as fit the digest.

    >>> key = WinternitzC.usual(n=16, lg_w=4)
    >>> key.len, key.fixed_steps, round(key.mean_tries, 2)
    (32, 240, 65.68)
    """

    n: int
    lg_w: int
    wots_zero_bits: int
    fixed_steps: int

    title = "WOTS+C"
    keys: ClassVar = {"lg_w": Trend.FREE, "wots_zero_bits": Trend.FREE, "steps": Trend.PARAMETER}
    axes = ("fixed_steps",)

    @classmethod
    def usual(cls, n: int, lg_w: int) -> Self:
        """Return the key that binds every bit, and takes the fewest tries."""
        length, spare_bits = divmod(8 * n, lg_w)
        return cls(n, lg_w, spare_bits, length * ((1 << lg_w) - 1) // 2)

    @classmethod
    def parse(cls, spec: Spec, n: int) -> Self:
        usual = cls.usual(n, spec.integer("lg_w", LG_W))
        spare = usual.wots_zero_bits
        zeros = spec.integer("wots_zero_bits", Range(0, spare), str(spare))
        return replace(usual, wots_zero_bits=zeros).with_steps_in(spec)

    def symbols(self) -> dict[str, int]:
        return {"lg_w": self.lg_w, "wots_zero_bits": self.wots_zero_bits, "steps": self.fixed_steps}

    def parameters(self) -> dict[str, int]:
        """Return lg_w, and any other symbol that differs from that of the usual key."""
        usual = self.usual(self.n, self.lg_w).symbols()
        changed = {key: x for key, x in self.symbols().items() if is_axis(x) or x != usual[key]}
        return {"lg_w": self.lg_w, **changed}

    def variants(self, steps: Iterable[int] = ()) -> Self:
        counts = self.steps_worth_trying(steps) - {self.fixed_steps}
        return replace(self, fixed_steps=axis(sorted(counts, reverse=True)))

    @property
    def widths(self) -> tuple[int, ...]:
        return (self.lg_w,) * self.len

    @property
    def zero_bits(self) -> int:
        return self.wots_zero_bits

    @property
    def len(self) -> int:
        return 8 * self.n // self.lg_w

    @property
    def security_bits(self) -> int:
        """Return the bits that are signed or must be zero. A forger may choose any others."""
        return self.len * self.lg_w + self.wots_zero_bits

    @property
    def mean_tries(self) -> float:
        return self.tries_for(self.fixed_steps)
