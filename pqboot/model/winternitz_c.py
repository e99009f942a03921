"""WOTS+C (Hülsing, Kudinov, Ronen and Yogev, ePrint 2022/778). core/slh_wots_c.h has the bytes.

The signer grinds until the digits leave the verifier exactly `steps`, which takes the place of the
checksum. Fewer steps than the middle are quicker to verify, and take more tries.
"""

import random
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from typing import ClassVar, Self

import numpy as np

from pqboot.base.numbers import Range
from pqboot.model.components import OneTime
from pqboot.model.counts import Part
from pqboot.model.grids import axis, is_axis, real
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


@cache
def _tries(length: int, lg_w: int) -> Floats:
    """For each sum of `length` uniform digits, return the mean tries that it takes to get it."""
    chances = np.ones(1)
    for _ in range(length):
        chances = np.convolve(chances, np.full(1 << lg_w, 2.0**-lg_w))
    return 1 / chances


@dataclass(frozen=True)
class WinternitzC(OneTime):
    """A one-time key with no checksum, whose digits always leave `fixed_steps` to the verifier.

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
    c_name = "WOTS_C"
    counter_bytes = COUNTER_BYTES

    @classmethod
    def usual(cls, n: int, lg_w: int) -> Self:
        """Return the key that binds every bit, and takes the fewest tries."""
        length, spare_bits = divmod(8 * n, lg_w)
        return cls(n, lg_w, spare_bits, length * ((1 << lg_w) - 1) // 2)

    @classmethod
    def parse(cls, spec: Spec, n: int) -> Self:
        usual = cls.usual(n, spec.integer("lg_w", LG_W))
        spare, middle = usual.wots_zero_bits, usual.fixed_steps
        zeros = spec.integer("wots_zero_bits", Range(0, spare), str(spare))
        steps = spec.integer("steps", Range(0, usual.full_steps), str(middle))
        key = cls(n, usual.lg_w, zeros, steps)

        def remedy() -> str:
            fewest = key.fewest_steps(MOST_LAYER_TRIES)
            return f"give from {fewest} to {key.full_steps - fewest}"

        check_tries(f"steps = {key.fixed_steps}", key.mean_tries, MOST_LAYER_TRIES, remedy)
        return key

    def fewest_steps(self, tries: int) -> int:
        """Return the fewest steps within this many mean tries, or the middle if there are none."""
        for_the_sum = tries >> self.wots_zero_bits  # Each zero bit doubles the tries.
        within = np.flatnonzero(_tries(self.len, self.lg_w) <= for_the_sum)
        return int(within[0]) if len(within) else self.full_steps // 2

    def symbols(self) -> dict[str, int]:
        return {"lg_w": self.lg_w, "wots_zero_bits": self.wots_zero_bits, "steps": self.fixed_steps}

    def parameters(self) -> dict[str, int]:
        """Return lg_w, and any other symbol that differs from that of the usual key."""
        usual = self.usual(self.n, self.lg_w).symbols()
        changed = {key: x for key, x in self.symbols().items() if is_axis(x) or x != usual[key]}
        return {"lg_w": self.lg_w, **changed}

    def variants(self, steps: Iterable[int] = ()) -> Self:
        fewest = self.fewest_steps(MOST_LAYER_TRIES)
        counts = {each for each in steps if fewest <= each <= self.full_steps - fewest}
        counts.update(map(self.fewest_steps, _BUDGETS))
        return replace(self, fixed_steps=axis(sorted(counts - {self.fixed_steps}, reverse=True)))

    @property
    def len(self) -> int:
        return 8 * self.n // self.lg_w

    @property
    def security_bits(self) -> int:
        """Return the bits that are signed or must be zero. A forger may choose any others."""
        return self.len * self.lg_w + self.wots_zero_bits

    @property
    def mean_tries(self) -> float:
        return real(_tries(self.len, self.lg_w)[self.fixed_steps] * 2**self.wots_zero_bits)

    def steps(self) -> Steps:
        """Return a distribution in which exactly one stride is certain."""
        return Steps(np.array([0.0, 1.0]), stride=self.fixed_steps)

    def step_summary(self, layers: int, signatures: float, trials: int) -> StepSummary:
        steps = layers * self.fixed_steps
        return StepSummary(mean=steps, bound=steps, max=steps)

    def steps_left(self, value: bytes) -> list[int]:
        number, top = int.from_bytes(value, "little"), (1 << self.lg_w) - 1
        return [top - ((number >> (self.lg_w * i)) & top) for i in range(self.len)]

    def encoding_work(self, hashes: SlhHashes, tries: float) -> Bill:
        return hashes.f(Part.MESSAGE, tries)

    def example(self, generator: random.Random) -> bytes:
        """Return random digits, moved one at a time until they leave the verifier its steps."""
        top = (1 << self.lg_w) - 1
        left = [generator.randint(0, top) for _ in range(self.len)]
        while excess := sum(left) - self.fixed_steps:
            i = generator.randrange(self.len)
            left[i] = min(max(left[i] - excess, 0), top)
        number = sum((top - steps) << (self.lg_w * i) for i, steps in enumerate(left))
        return number.to_bytes(self.n, "little")
