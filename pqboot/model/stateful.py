"""The signer of LMS, HSS and XMSS that keeps its lower trees and its upper signatures."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cache
from typing import Self

from pqboot.model.grids import by_row
from pqboot.model.hash_based import HashBased
from pqboot.model.winternitz import Winternitz
from pqboot.model.work import Bill

# How a signer looks for a signature that is quick to verify.
RAPID = RANDOMIZER, COUNTER = "randomizer", "counter"
COUNTER_BYTES = 8


@cache
def _mean_steps(n: int, lg_w: int, trials: int) -> float:
    return Winternitz(n, lg_w).steps().best_of(trials).mean


class Stateful(HashBased):
    """SP 800-208, section 8.1: the root of each lower tree is signed only once.

    Levels are numbered from 0 at the top, and each has a cache of its own.
    """

    kind = "stateful"
    stateful = True

    @property
    def with_state(self) -> Self:
        return self

    @property
    @abstractmethod
    def capacity(self) -> int: ...

    def usual_signatures(self) -> int:
        return self.capacity

    def security_bits(self, signatures: float) -> float:
        """A one-time key that signs twice protects nothing."""
        strength = min(8 * self.n, self.primitives[0].strength_bits)
        return float(strength) * (signatures <= self.capacity)

    @property
    @abstractmethod
    def index_field(self) -> tuple[int, int, int]:
        """Of the first leaf index in a signature: its offset, its bytes, and its tree's height."""

    @property
    def splits_into_modules(self) -> bool:
        """Whether its one tree can be shared among signers that each have their own seed."""
        return False

    def with_heights(self, *heights: int) -> Self | None:
        """The least set like it with levels this tall. None if there is no such set."""
        return None

    @property
    @abstractmethod
    def level_widths(self) -> tuple[int, ...]:
        """Each level's lg_w."""

    @abstractmethod
    def bottom_work(
        self, steps: float, message_bytes: int, cache_depth: int, trials: int = 1
    ) -> Bill:
        """A signature within the current trees. `steps` are the verifier's, at that level alone."""

    @abstractmethod
    def certify_work(self, level: int, steps: float, cache_depth: int) -> Bill:
        """A one-time key of `level` signs the new tree beneath it."""

    @abstractmethod
    def counter_work(self, message_bytes: int, trials: int) -> Bill:
        """What trying counters adds to one signature. `message_bytes` includes the counter."""

    def mean_steps(self, level: int, trials: int = 1) -> float:
        """The verifier's, at one level."""
        return by_row(lambda w: [_mean_steps(self.n, w, trials)], self.level_widths[level])[0]

    def opening_work(self, steps: Sequence[float], depths: Sequence[int]) -> Bill:
        """A new tree at every lower level. `steps` and `depths` are each level's."""
        bill: Bill = []
        for above, tree in enumerate(self.lower_keygen_works()):
            bill += tree + self.certify_work(above, steps[above], depths[above])
        return bill
