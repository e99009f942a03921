"""What the schemes built from Merkle trees of one-time keys have in common."""

from abc import abstractmethod
from collections.abc import Hashable
from typing import ClassVar, NamedTuple, Protocol, Self, TypeAlias

from pqboot.model.components import OneTime
from pqboot.model.grids import bit_length, greater, lesser, power_of_two, where
from pqboot.model.parameter_set import ParameterSet, Trace
from pqboot.model.steps import StepSummary
from pqboot.model.work import MOST_RUN_STEPS, Bill

# For known answers: the values of a whole signature, and then those of each layer from the bottom.
Intermediates: TypeAlias = tuple[dict[str, object], list[dict[str, object]]]


class SignerTrace(Trace, Protocol):
    """What the C reference's signer also keeps, in the schemes that are built like SLH-DSA."""

    @property
    def digest(self) -> bytes: ...
    @property
    def given_values(self) -> list[bytes]: ...


class TypeField(NamedTuple):
    """A byte of a key or a signature that a verifier must hold to its own parameters."""

    name: str
    in_key: bool
    offset: int


class HashBased(ParameterSet):
    """A set for which the model and the C reference can also make keys and sign.

    In `sign_work`, a signer rebuilds every tree that it uses, but for a cache of the top tree's
    nodes down to `cache_depth` below the root. `Stateful` has the signer that keeps more.
    """

    hash: str
    n: int
    has_public_seed: ClassVar[bool] = True  # that is no part of its addresses

    @property
    @abstractmethod
    def top_height(self) -> int: ...

    @property
    @abstractmethod
    def full_steps(self) -> int:
        """Return the steps in one key of each layer, which the signer and the verifier share."""

    @property
    def key_counts(self) -> list[tuple[OneTime, int]]:
        """Return each one-time key with the number of layers that have it, for a grid too."""
        return [(key, 1) for key in self.one_time_keys]

    @property
    def hash_based(self) -> Self:
        return self

    @property
    def digest_bytes(self) -> int:
        """Return the length of the message digest."""
        return self.n

    @property
    def working_bytes(self) -> int:
        """Return a bound on the RAM that its verifier needs for the digest and what it selects."""
        return self.digest_bytes

    @property
    def code_variant(self) -> Hashable:
        """Return what, beside its scheme and its numbers, changes the code of its verifier."""
        return self.hash

    @property
    def fors_trees(self) -> int:
        return 0

    @property
    def type_fields(self) -> list[TypeField]:
        return []

    def quantum_bits(self, classical_bits: float) -> float:
        """Return half the classical bits, which is what Grover's search leaves."""
        return classical_bits / 2

    @property
    def nist_category(self) -> int | None:
        """Return the category of the AES key that is as hard to find as a preimage of n bytes."""
        return {16: 1, 24: 3, 32: 5}.get(self.n)

    @abstractmethod
    def with_lg_w(self, lg_w: int) -> Self:
        """Return the same set with this digit width throughout."""

    @abstractmethod
    def keygen_work(self) -> Bill: ...

    @abstractmethod
    def sign_work(
        self, steps: float, message_bytes: int, cache_depth: int = 0, trials: int = 1
    ) -> Bill:
        """Return the work of making a signature that leaves `steps` to the verifier."""

    def recheck_work(self, message_bytes: int) -> Bill:
        """Return the work of finding again what a stateless signature's one-time keys signed."""
        return []

    def intermediate_values(self, trace: SignerTrace, signature: bytes) -> Intermediates:
        """Return what a signer worked out, beside the value and the digits of each one-time key."""
        return {}, []

    def lower_keygen_works(self) -> list[Bill]:
        """Return the work of making one tree at each lower level, from the top down."""
        return []

    @property
    def cached_heights(self) -> tuple[int, ...]:
        """Return the heights of the trees that a signer can keep, from the top down."""
        return (self.top_height,)

    def _cache_depth(self, share_bytes: int, height: int) -> int:
        nodes = share_bytes // self.n
        whole_rows = bit_length(nodes + 1) - 1  # The top r rows of a tree have 2^r - 1 nodes.
        return lesser(greater(0, whole_rows - 1), height)

    def cache_depths(self, cache_bytes: int) -> tuple[int, ...]:
        """Return how far below its root each tree is cached, if they share the bytes equally."""
        heights = self.cached_heights
        return tuple(self._cache_depth(cache_bytes // len(heights), each) for each in heights)

    def bottom_cache_depth(self, cache_bytes: int) -> int:
        """Return the last of `cache_depths`, for a grid too."""
        return self.cache_depths(cache_bytes)[-1]

    def cache_bytes_within(self, cache_bytes: int) -> int:
        """Return how many of the bytes the caches of all those depths take, for a grid too."""
        return sum(map(self.cache_bytes, self.cache_depths(cache_bytes)))

    def cache_bytes(self, depth: int) -> int:
        """Return the size of a cache of this depth. At depth 0 it is only the public root."""
        return where(depth > 0, (power_of_two(depth + 1) - 1) * self.n, 0)


class Hypertree(HashBased):
    """d layers of equal trees, h high in all."""

    h: int
    d: int
    one_time: OneTime

    @property
    def hp(self) -> int:
        """Return h', the height of one tree."""
        return self.h // self.d

    @property
    def top_height(self) -> int:
        return self.hp

    @property
    def trees(self) -> int:
        return self.d

    @property
    def full_steps(self) -> int:
        return self.d * self.one_time.full_steps

    @property
    def one_time_keys(self) -> tuple[OneTime, ...]:
        return (self.one_time,) * self.d

    @property
    def key_counts(self) -> list[tuple[OneTime, int]]:
        return [(self.one_time, self.d)]

    @property
    def has_long_chains(self) -> bool:
        return self.one_time.longest_chain > MOST_RUN_STEPS

    def _counted_layers(self, trace: SignerTrace, signature: bytes) -> list[dict[str, object]]:
        """Return what each layer of WOTS+C hashed with a counter, and that counter."""
        if not (counter_bytes := self.one_time.counter_bytes):
            return []
        layer_bytes = self.one_time.signature_bytes + self.hp * self.n
        ends = range(len(signature), 0, -layer_bytes)[: self.d][::-1]
        counters = (int.from_bytes(signature[end - counter_bytes : end]) for end in ends)
        pairs = zip(trace.given_values, counters, strict=True)
        return [{"input": value, "counter": counter} for value, counter in pairs]

    def rebuilt_leaves(self, cache_depth: int) -> int:
        """Return how many leaves a signer makes again for one signature, in all d trees."""
        return (self.d - 1) * power_of_two(self.hp) + power_of_two(self.hp - cache_depth)

    def step_summary(self, signatures: float, trials: int = 1) -> StepSummary:
        return self.one_time.step_summary(self.d, signatures, trials)
