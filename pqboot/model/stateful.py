"""The signer of LMS, HSS and XMSS that keeps its lower trees and its upper signatures."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar, Self

from pqboot.model.components import OneTime
from pqboot.model.grids import power_of_two, where
from pqboot.model.hash_based import HashBased, Hypertree
from pqboot.model.work import Bill

# How a signer looks for a signature that is quick to verify.
RANDOMIZER, COUNTER = "randomizer", "counter"
RAPID = RANDOMIZER, COUNTER
COUNTER_BYTES = 8


class Stateful(HashBased):
    """A scheme whose signer signs the root of each lower tree once (SP 800-208, section 8.1).

    Levels are numbered from 0 at the top, and each has a cache of its own.
    """

    kind = "stateful"
    stateful = True
    takes_trials: ClassVar[bool] = True

    @property
    def with_state(self) -> Self:
        return self

    @property
    @abstractmethod
    def capacity(self) -> int: ...

    def usual_signatures(self) -> int:
        return self.capacity

    def security_bits(self, signatures: float) -> float:
        """Return the hash's strength, or 0 once a one-time key would have to sign twice."""
        strength = min(8 * self.n, self.primitives[0].strength_bits)
        return where(signatures <= self.capacity, float(strength), 0.0)

    @property
    @abstractmethod
    def index_field(self) -> tuple[int, int, int]:
        """Return the offset and the size of a signature's first leaf index, and its height."""

    @property
    def splits_into_modules(self) -> bool:
        """Return whether its one tree can be shared among signers that each have their own seed."""
        return False

    def with_heights(self, *heights: int) -> Self | None:
        """Return the smallest set like it whose levels are at least this tall, if there is one."""
        return None

    @abstractmethod
    def bottom_work(
        self, steps: float, message_bytes: int, cache_depth: int, trials: int = 1
    ) -> Bill:
        """Return the work of a signature that needs no new tree.

        `steps` are those that it leaves to the verifier at the bottom level alone.
        """

    @abstractmethod
    def certify_work(self, level: int, steps: float, cache_depth: int) -> Bill:
        """Return the work of signing a new tree with a one-time key of the `level` above it."""

    def counter_work(self, message_bytes: int, trials: int) -> Bill:
        """Return what trying counters adds to a signature. `message_bytes` includes the counter."""
        return []

    def key_at(self, level: int) -> OneTime:
        """Return the one-time key of a level."""
        return self.one_time_keys[::-1][level]

    def mean_steps(self, level: int, trials: int = 1) -> float:
        """Return the mean of the verifier's steps at one level."""
        return self.key_at(level).step_summary(layers=1, signatures=1, trials=trials).mean

    def opening_work(self, steps: Sequence[float], depths: Sequence[int]) -> Bill:
        """Return the work of making and signing a new tree at every lower level.

        `steps` and `depths` have an entry for each level.
        """
        bill: Bill = []
        for above, tree in enumerate(self.lower_keygen_works()):
            bill += tree + self.certify_work(above, steps[above], depths[above])
        return bill


class StatefulHypertree(Hypertree, Stateful):
    """A stateful scheme whose levels are all alike."""

    @abstractmethod
    def _randomized(self, message_bytes: int, trials: int) -> Bill:
        """Return the work of deriving the randomizer, and of hashing the message under it."""

    @abstractmethod
    def _layers(self, layers: int, steps: float, rebuilt_leaves: int) -> Bill:
        """Return the work of a one-time signature and its path, for each of these many layers."""

    @property
    def capacity(self) -> int:
        return power_of_two(self.h)

    def key_at(self, level: int) -> OneTime:
        return self.one_time

    @property
    def cached_heights(self) -> tuple[int, ...]:
        return (self.hp,) * self.d

    def bottom_cache_depth(self, cache_bytes: int) -> int:
        return self._cache_depth(cache_bytes // self.d, self.hp)

    def cache_bytes_within(self, cache_bytes: int) -> int:
        return self.d * self.cache_bytes(self.bottom_cache_depth(cache_bytes))

    def lower_keygen_works(self) -> list[Bill]:
        return [self.keygen_work() for _ in range(1, self.d)]

    def sign_work(
        self, steps: float, message_bytes: int, cache_depth: int = 0, trials: int = 1
    ) -> Bill:
        layers = self._layers(self.d, steps, self.rebuilt_leaves(cache_depth))
        return self._randomized(message_bytes, trials) + layers

    def bottom_work(
        self, steps: float, message_bytes: int, cache_depth: int, trials: int = 1
    ) -> Bill:
        layer = self._layers(1, steps, power_of_two(self.hp - cache_depth))
        return self._randomized(message_bytes, trials) + layer

    def certify_work(self, level: int, steps: float, cache_depth: int) -> Bill:
        return self._layers(1, steps, power_of_two(self.hp - cache_depth))
