"""Winternitz one-time signatures, with a checksum."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import ClassVar, Self

import numpy as np

from pqboot.model.components import OneTime, layered_steps
from pqboot.model.grids import axis, bit_length, by_row, ceil_div
from pqboot.model.spec import LG_W, Spec
from pqboot.model.steps import Steps, StepSummary
from pqboot.model.trends import Trend

C_FILES = ("wots.h", "wots.c")  # the digits and chains, which LMS and XMSS use too


@dataclass(frozen=True)
class Winternitz(OneTime):
    """WOTS+, as in FIPS 205, section 5. LMS and XMSS have the same digits and checksum.

    >>> wots = Winternitz(n=16, lg_w=2)
    >>> wots.len, round(wots.steps().mean, 2), wots.steps().most
    (68, 102.47, 201)
    """

    n: int
    lg_w: int

    title = "WOTS+"
    keys: ClassVar = {"lg_w": Trend.FREE}
    axes = ("lg_w",)
    c_name = "WOTS"

    @classmethod
    def parse(cls, spec: Spec, n: int) -> Self:
        return cls(n, spec.integer("lg_w", LG_W))

    @classmethod
    def usual(cls, n: int, lg_w: int) -> Self:
        return cls(n, lg_w)

    @property
    def w(self) -> int:
        return 1 << self.lg_w

    @property
    def len1(self) -> int:
        return ceil_div(8 * self.n, self.lg_w)

    @property
    def len2(self) -> int:
        return ceil_div(bit_length(self.len1 * (self.w - 1)), self.lg_w)

    @cached_property
    def len(self) -> int:
        return self.len1 + self.len2

    @property
    def _spare_bits(self) -> int:
        """Return how many zeros end the last digit, where lg_w does not divide 8n."""
        return self.len1 * self.lg_w - 8 * self.n

    def _steps_left(self, number: int, digits: int) -> list[int]:
        top = self.w - 1
        return [top - ((number >> (self.lg_w * i)) & top) for i in reversed(range(digits))]

    def steps_left(self, value: bytes) -> list[int]:
        left = self._steps_left(int.from_bytes(value) << self._spare_bits, self.len1)
        return left + self._steps_left(sum(left), self.len2)

    def step_summary(self, layers: int, signatures: float, trials: int) -> StepSummary:
        def summary(d: int, lg_w: int, budget: float) -> StepSummary:
            return summary_of_widths(self.n, (lg_w,) * d, budget, trials)

        return StepSummary(*by_row(summary, layers, self.lg_w, signatures))

    def steps(self) -> Steps:
        """Return the distribution of the steps in the message and checksum chains together."""
        # The last digit ends in the spare zeros, so it takes only some of its values.
        last_digits = np.arange(0, self.w, 1 << self._spare_bits)
        chances = np.zeros(self.w)
        chances[self.w - 1 - last_digits] = 1 / len(last_digits)
        for _ in range(self.len1 - 1):
            chances = np.convolve(chances, np.full(self.w, 1 / self.w))
        # The checksum is the number of steps left in the message chains.
        checksums = np.flatnonzero(chances)
        steps = checksums + sum(self._steps_left(axis(checksums), self.len2))
        # A number and its digit sum agree modulo w - 1, so every total is a multiple of w - 1.
        pmf = np.bincount(steps // (self.w - 1), weights=chances[checksums])
        return Steps(pmf.astype(np.float64), self.w - 1)


@lru_cache(maxsize=1 << 15)
def summary_of_widths(
    n: int, widths: tuple[int, ...], signatures: float, trials: int
) -> StepSummary:
    """Summarize the steps of a signature whose layers have these widths, from the bottom up."""
    return StepSummary.of(_steps_of_widths(n, widths, trials), signatures)


@lru_cache(maxsize=1 << 11)  # The stages of a chain ask for the same, each with its own budget.
def _steps_of_widths(n: int, widths: tuple[int, ...], trials: int) -> Steps:
    return layered_steps([Winternitz(n, lg_w) for lg_w in widths], trials)
