"""The two signatures inside SPHINCS+: a few-time key signs the digest, and one-time keys the rest.

Each component owns its parameters, its size, its digits, its grinding and its security. The scheme
adds the hypertree, and lends them its hash functions. Components are frozen dataclasses.
"""

import random
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import fields, replace
from functools import lru_cache
from typing import Any, ClassVar, Self, cast

import numpy as np

from pqboot.base.errors import InputError
from pqboot.model.grids import axis_of, row_of, rows_of
from pqboot.model.reuse import Floats, Integers, few_time_bits, rough_bits
from pqboot.model.slh_hashes import SlhHashes
from pqboot.model.spec import Spec
from pqboot.model.steps import NO_STEPS, Steps, StepSummary
from pqboot.model.trends import Trend
from pqboot.model.wear import lg_signatures
from pqboot.model.work import Bill


class Component(ABC):
    """What a one-time and a few-time signature have in common."""

    title: ClassVar[str]  # what its paper calls it
    keys: ClassVar[Mapping[str, Trend | None]]  # its parameters in a name. Text has no trend
    axes: ClassVar[tuple[str, ...]] = ()  # the fields in which the rows of `stacked` may differ
    c_name: ClassVar[str | None] = None  # NAME, if core/slh_NAME.h has C code for it
    counter_bytes: ClassVar[int] = 0  # in its signature, if the signer grinds
    caution: ClassVar[str | None] = None  # what must be said wherever a set with it appears

    def symbols(self) -> dict[str, int]:
        """Return all of its parameters, under the standard's symbols."""
        return {key: getattr(self, key) for key in self.keys}

    def parameters(self) -> dict[str, int]:
        """Return the symbols that a spelled-out name must give."""
        return self.symbols()

    def native(self) -> dict[str, object]:
        """Return its fields of a pqb_params."""
        return {**self.symbols()}

    @property
    def longest_chain(self) -> int:
        """Return the steps in its longest chain, or in that of any row of a grid."""
        return 0

    @property
    def grid_key(self) -> Hashable:
        """Return what it shares with the others of a grid, or None if it declares no axes."""
        if not self.axes:
            return None
        names = (each.name for each in fields(cast(Any, self)))
        return type(self), *(getattr(self, name) for name in names if name not in self.axes)

    def stacked(self, parts: Sequence[Self]) -> Self:
        """Return the grid whose rows are these components, which all have its `grid_key`."""
        axes = {name: axis_of(parts, name) for name in self.axes}
        return cast(Self, replace(cast(Any, self), **axes))

    @property
    def mean_tries(self) -> float:
        """Return how many digests a signer tries, on average, to find one that it can sign."""
        return 1

    def example(self, generator: random.Random) -> bytes:
        """Return a digest that it can sign, and that gives a verifier the most to do.

        Only a component whose signer grinds has one.
        """
        return b""


class OneTime(Component):
    """A one-time signature, which signs n bytes with `len` chains of 2^lg_w - 1 steps."""

    n: int
    lg_w: int

    @classmethod
    @abstractmethod
    def parse(cls, spec: Spec, n: int) -> Self: ...

    @classmethod
    @abstractmethod
    def usual(cls, n: int, lg_w: int) -> Self:
        """Return the key that a name means if it gives only the digit width."""

    @classmethod
    def candidates(cls, n: int) -> list[Self]:
        """Return the keys for a search to try."""
        return [cls.usual(n, lg_w) for lg_w in range(1, 9)]

    def with_lg_w(self, lg_w: int) -> Self:
        return self if lg_w == self.lg_w else self.usual(self.n, lg_w)

    def variants(self, steps: Iterable[int] = ()) -> Self | None:
        """Return a grid of other keys of this width that are worth pricing, if there are any.

        It includes those that leave a verifier any of these numbers of `steps`.
        """
        return None

    @property
    @abstractmethod
    def len(self) -> int: ...

    @property
    def full_steps(self) -> int:
        """Return the chain steps in making a key. A signer and a verifier share these exactly."""
        return self.len * ((1 << self.lg_w) - 1)

    @property
    def longest_chain(self) -> int:
        return (1 << int(np.max(self.lg_w))) - 1

    @property
    def signature_bytes(self) -> int:
        return self.len * self.n + self.counter_bytes

    @property
    def security_bits(self) -> int:
        """Return how many bits of the signed value a signature binds."""
        return 8 * self.n

    @abstractmethod
    def steps(self) -> Steps:
        """Return the distribution of the verifier's steps, for a uniform signed value."""

    @abstractmethod
    def step_summary(self, layers: int, signatures: float, trials: int) -> StepSummary:
        """Summarize the steps of `layers` signatures, for one key or for a grid of them.

        The signer keeps the best of `trials` values at the bottom layer.
        """

    @abstractmethod
    def steps_left(self, value: bytes) -> list[int]:
        """Return the verifier's steps in each chain, for a signature on these n bytes."""

    def digits(self, value: bytes) -> list[int]:
        """Return how far along each chain the signature on these n bytes lies."""
        return [(1 << self.lg_w) - 1 - steps for steps in self.steps_left(value)]

    def steps_for(self, value: bytes) -> int:
        return sum(self.steps_left(value))

    def encoding_work(self, hashes: SlhHashes, tries: float) -> Bill:
        """Return any hashing that turns a signed value into digits, done this many times."""
        return []


def layered_steps(keys: Sequence[OneTime], trials: int) -> Steps:
    """Return the steps of one signature by each key. Only the first is the best of `trials`."""
    if not keys:
        return NO_STEPS
    if trials == 1:  # In a fixed order, many sums share their start in the cache.
        return _summed_steps(tuple(sorted(keys, key=lambda key: -key.longest_chain)))
    bottom = layered_steps(keys[:1], 1).best_of(trials)
    return bottom + layered_steps(keys[1:], 1) if len(keys) > 1 else bottom


@lru_cache(maxsize=1 << 11)
def _summed_steps(keys: tuple[OneTime, ...]) -> Steps:
    if len(keys) == 1:
        return keys[0].steps()
    return _summed_steps(keys[:-1]) + _summed_steps(keys[-1:])


class FewTime(Component):
    """A few-time signature, which signs a part of the message's digest."""

    @classmethod
    @abstractmethod
    def parse(cls, spec: Spec) -> Self: ...

    @classmethod
    def candidates(cls) -> Self:
        """Return a grid of keys for a search to try. A subclass of `OpenedLeaves` needs none."""
        raise InputError(f"{cls.title} lists no candidates, so a search cannot try it")

    @property
    @abstractmethod
    def digest_bytes(self) -> int:
        """Return how many bytes of H_msg's output it takes."""

    @property
    def most_nodes(self) -> int:
        """Return how many authentication nodes a signature has room for."""
        return 0

    @property
    def mean_nodes(self) -> float:
        """Return how many of those nodes an average signature uses."""
        return self.most_nodes

    def nodes_for(self, md: bytes) -> int:
        """Return how many of those nodes the signature on this digest uses."""
        return self.most_nodes

    def selection(self, md: bytes, first_bit_is_highest: bool) -> dict[str, object]:
        """Return what this digest selects, for known answers."""
        return {}

    @abstractmethod
    def signature_bytes(self, n: int) -> int: ...

    def working_bytes(self, n: int) -> int:
        """Return a bound on the RAM that its verifier needs for its parameters, beside md."""
        return 0

    @abstractmethod
    def security_bits(self, h: int, signatures: float) -> float:
        """Return the bits left once these signatures have been spread over 2^h keys.

        The result is not capped at 8n.
        """

    def lg_signatures_at(self, h: Integers, bits: float) -> Floats:
        """Return lg q at which each row falls to these bits, or -inf if one signature does that."""

        def excess(rows: Integers, exponents: Floats) -> Floats:
            return rows_of(self, rows).bits_by_row(h[rows], np.exp2(exponents)) - bits

        return lg_signatures(excess, len(h))

    def bits_by_row(self, h: Integers, signatures: Floats) -> Floats:
        """Return `security_bits`, to a thousandth of a bit, for a number of signatures by row."""
        rows = zip(h.tolist(), signatures.tolist(), strict=True)
        return np.array([row_of(self, i).security_bits(*row) for i, row in enumerate(rows)])

    @abstractmethod
    def sign_work(self, hashes: SlhHashes) -> Bill: ...

    @abstractmethod
    def verify_work(self, hashes: SlhHashes, nodes: float) -> Bill: ...


class OpenedLeaves(FewTime):
    """A few-time signature that opens k leaves, of about k 2^a in all.

    Its security and its costs must rise with a and k. A search then finds the smallest secure keys
    from the formulas here, and need not try them all.
    """

    a: int
    k: int
    # A signer may grind for this many zeros in the digest, and each adds a bit of security.
    most_zero_bits: ClassVar[int] = 0

    @classmethod
    @abstractmethod
    def of_shape(cls, a: int, k: int, zero_bits: int, nodes: int) -> Self:
        """Return the key with these parameters. It ignores any that it does not have."""

    @staticmethod
    @abstractmethod
    def log_chance(uses: Floats, a: Floats, k: Floats) -> Floats:
        """Return ln of the chance that a digest can be forged after this many uses of its key."""

    @staticmethod
    @abstractmethod
    def most_k(a: Integers) -> Integers:
        """Return the largest k that each a allows."""

    @staticmethod
    def node_range(a: Integers, k: Integers) -> tuple[Integers, Integers]:
        """Return the fewest and the most nodes that a set may have. All are equally secure."""
        return k * a, k * a

    @property
    def effective_a(self) -> float:
        """Return the a that its security rests on."""
        return self.a

    @property
    def ground_bits(self) -> int:
        """Return the bits of security that its signer adds by grinding."""
        return 0

    def security_bits(self, h: int, signatures: float) -> float:
        bits = few_time_bits(self.log_chance, h, self.effective_a, self.k, signatures)
        return self.ground_bits + bits

    def bits_by_row(self, h: Integers, signatures: Floats) -> Floats:
        bits = rough_bits(self.log_chance, h, self.effective_a, self.k, signatures)
        return self.ground_bits + bits
