"""PORS+FP (Abri and Katz, ePrint 2025/2069). core/slh_pors.h has the bytes.

A digest selects k different leaves of one tree of t = k 2^a, and the signer grinds until they need
at most `auth_nodes` nodes. G signatures by one key reveal at most Gk leaves, so a forger's digest
can be signed with probability at most C(min(Gk, t), k) / C(t, k).
"""

import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from pqboot.base.errors import InputError
from pqboot.base.numbers import Range
from pqboot.model import octopus
from pqboot.model.components import OpenedLeaves
from pqboot.model.counts import Part
from pqboot.model.grids import bit_length, ceil_div, is_axis, power_of_two, real
from pqboot.model.grinding import COUNTER_BYTES, MOST_MESSAGE_TRIES, check_tries, fraction_bytes
from pqboot.model.reuse import Floats, Integers
from pqboot.model.slh_hashes import SlhHashes
from pqboot.model.spec import TREE_HEIGHT, Spec
from pqboot.model.trends import Trend
from pqboot.model.work import Bill

MOST_LEAVES = 1 << 31  # an address numbers twice as many nodes


@dataclass(frozen=True)
class Pors(OpenedLeaves):
    """k leaves of one tree of k 2^a, with room for `auth_nodes` nodes to authenticate them.

    >>> key = Pors(a=16, k=8, auth_nodes=107)
    >>> round(key.security_bits(h=44, signatures=2**40), 3), round(key.mean_tries)
    (130.826, 611)
    """

    a: int
    k: int
    auth_nodes: int

    title = "PORS+FP"
    keys: ClassVar = {"a": Trend.PARAMETER, "k": Trend.PARAMETER, "auth_nodes": Trend.RISES}
    axes = ("a", "k", "auth_nodes")
    c_name = "PORS"
    counter_bytes = COUNTER_BYTES

    @staticmethod
    def log_chance(uses: Floats, a: Floats, k: Floats) -> Floats:
        from scipy.special import gammaln  # slow to load, and only compact sets need it

        t = k * np.exp2(a)
        known = np.minimum(uses * k, t)
        # This is ln C(known, k) - ln C(t, k), in which k! cancels. gammaln(x + 1) is ln x!.
        return np.asarray(
            gammaln(known + 1) - gammaln(known - k + 1) - gammaln(t + 1) + gammaln(t - k + 1)
        )

    @staticmethod
    def most_k(a: Integers) -> Integers:
        return (MOST_LEAVES >> a).clip(max=octopus.MOST_LEAVES)

    @staticmethod
    def node_range(a: Integers, k: Integers) -> tuple[Integers, Integers]:
        """Return the range, whose fewest nodes are found before the signer's counter runs out."""
        most_saved = np.zeros_like(a)
        for leaves in np.unique(k).tolist():
            # Tries rise with the saving, so the savings in reach run from 0 without a gap.
            is_in_reach = octopus.mean_tries(leaves) <= MOST_MESSAGE_TRIES
            most_by_a, own = is_in_reach.sum(axis=1) - 1, k == leaves
            most_saved[own] = most_by_a[a[own]]
        return k * a - most_saved, k * a

    @classmethod
    def of_shape(cls, a: int, k: int, zero_bits: int, nodes: int) -> Self:
        return cls(a, k, nodes)

    @classmethod
    def parse(cls, spec: Spec) -> Self:
        a, k = spec.integer("a", TREE_HEIGHT), spec.integer("k", Range(1, octopus.MOST_LEAVES))
        if k << a > MOST_LEAVES:
            raise InputError(
                f"a = {a}, k = {k}: the number of leaves, k 2^a, must be at most 2^31 to fit the "
                "scheme's hash address; lower a or k"
            )
        key = cls(a, k, spec.integer("auth_nodes", Range(1, k * a)))

        def remedy() -> str:
            [fewest], _ = cls.node_range(np.array([a]), np.array([k]))
            return f"give at least {fewest}"

        check_tries(f"auth_nodes = {key.auth_nodes}", key.mean_tries, MOST_MESSAGE_TRIES, remedy)
        return key

    @property
    def _depth(self) -> int:
        """Return the depth of the deepest leaves, and so the bits that it takes to name a leaf."""
        return self.a + bit_length(self.k - 1)

    @property
    def digest_bytes(self) -> int:
        return fraction_bytes(self.k * self._depth)

    def _looked_up(self, table_for: Callable[[int], Floats]) -> float:
        """Return this key's entry in a table of `octopus`, which has one table for each k."""
        saved = np.minimum(self.k * self.a - self.auth_nodes, octopus.SAVINGS - 1)
        if not is_axis(self.k):
            return real(table_for(self.k)[self.a, saved])
        counts, which = np.unique(self.k, return_inverse=True)
        return real(np.array([table_for(k) for k in counts.tolist()])[which, self.a, saved])

    @cached_property
    def mean_tries(self) -> float:
        return self._looked_up(octopus.mean_tries)

    @property
    def most_nodes(self) -> int:
        return self.auth_nodes

    @cached_property
    def mean_nodes(self) -> float:
        return self.k * self.a - self._looked_up(octopus.mean_saving)

    def signature_bytes(self, n: int) -> int:
        return COUNTER_BYTES + n * (self.k + self.auth_nodes)

    def working_bytes(self, n: int) -> int:
        """Return the room to number each leaf, and to keep a numbered node waiting for each."""
        return self.k * (n + 8)

    def sign_work(self, hashes: SlhHashes) -> Bill:
        leaves = self.k * power_of_two(self.a)
        return [
            hashes.prf(Part.FORS, leaves),
            *hashes.f(Part.FORS, leaves),
            *hashes.t(Part.FORS, leaves - 1, 2),
        ]

    def verify_work(self, hashes: SlhHashes, nodes: float) -> Bill:
        """Return the work of hashing the leaves, and of joining them and the nodes two by two."""
        return [*hashes.f(Part.FORS, self.k), *hashes.forks(Part.FORS, self.k, self.k + nodes - 1)]

    def _nodes(self, places: list[int]) -> int:
        """Return how many nodes authenticate the leaves at these places from the left.

        Nodes are numbered as in a heap: the root is 1, and the children of i are 2i and 2i + 1.
        """
        t, leftmost = self.k << self.a, 1 << self._depth
        # The bottom row ends before node 2t, and the leaves go on in the row above, from node t.
        leaves = [x + leftmost if x + leftmost < 2 * t else x + leftmost - t for x in places]
        on_paths = {leaf >> up for leaf in leaves for up in range(leaf.bit_length())}
        siblings = {node ^ 1 for node in on_paths - {1}}
        return len(siblings - on_paths)

    def nodes_for(self, md: bytes) -> int:
        return self._nodes(self._places(md))

    def selection(self, md: bytes, first_bit_is_highest: bool) -> dict[str, object]:
        return {"indices": self._places(md)}

    def _places(self, md: bytes) -> list[int]:
        """Return the places from the left of the leaves that this digest selects, as it draws them.

        The digest is a fraction below 1. Multiplying it by the number of leaves that are still free
        picks one of them with the whole part, and leaves a fraction to pick the next.
        """
        rest, one = int.from_bytes(md[: self.digest_bytes]), 256**self.digest_bytes
        taken: list[int] = []
        for i in range(self.k):
            place, rest = divmod(rest * ((self.k << self.a) - i), one)
            for each in sorted(taken):  # `place` counts only the free leaves, so skip the others.
                if each <= place:
                    place += 1
            taken.append(place)
        return taken

    def example(self, generator: random.Random) -> bytes:
        """Return a digest whose leaves need exactly `auth_nodes`.

        It starts with one leaf in each tree, and moves leaves near others until enough nodes are
        saved. A leaf is near another if their places differ only in the low bits.
        """
        places = [i << self.a | generator.getrandbits(self.a) for i in range(self.k)]
        while excess := self._nodes(places) - self.auth_nodes:
            neighbour = generator.choice(places)
            near = neighbour ^ generator.getrandbits(generator.randint(1, self.a + 1))
            moved = places.copy()
            moved[generator.randrange(self.k)] = near
            # A step back is allowed now and then, so that the search is never stuck.
            allowed = abs(excess) + 1 if generator.random() < 0.1 else abs(excess)
            is_free = near < self.k << self.a and near not in places
            if is_free and abs(self._nodes(moved) - self.auth_nodes) <= allowed:
                places = moved
        generator.shuffle(places)
        return self._digest_for(places)

    def _digest_for(self, places: list[int]) -> bytes:
        """Return the least digest from which `_places` picks these leaves, in this order.

        Each pick is a digit, whose base is the number of free leaves. The digest is the fraction
        `number / choices`, rounded up so that no digit comes out one too low.
        """
        number, choices = 0, 1
        for i, place in enumerate(places):
            free = (self.k << self.a) - i
            among_the_free = place - sum(each < place for each in places[:i])
            number = number * free + among_the_free
            choices *= free
        return ceil_div(number * 256**self.digest_bytes, choices).to_bytes(self.digest_bytes)
