"""SLH-DSA (FIPS 205), the SPHINCS+ versions that came before it, and compact SPHINCS+."""

import random
from bisect import bisect_left
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from pqboot.base.errors import InputError
from pqboot.model import winternitz
from pqboot.model.bgs import Bgs
from pqboot.model.components import FewTime, OneTime
from pqboot.model.counts import Part
from pqboot.model.fors import Fors
from pqboot.model.fors_c import ForsC
from pqboot.model.grids import axis_of, ceil_div, lesser, power_of_two, real
from pqboot.model.grinding import ExampleDigests, GrindingCounts, tries_bound
from pqboot.model.hash_based import Hypertree, Intermediates, SignerTrace
from pqboot.model.parameter_set import Attack, Native, Symbols, Trace
from pqboot.model.pors import Pors
from pqboot.model.primitives import NO_C, Primitive
from pqboot.model.slh_hashes import FIPS_205, SlhHashes, hash_families
from pqboot.model.spec import TREE_HEIGHT, Spec
from pqboot.model.wear import most_signatures
from pqboot.model.winternitz import Winternitz
from pqboot.model.winternitz_c import WinternitzC
from pqboot.model.work import Bill


class Components(NamedTuple):
    """What a prefix is built from."""

    few_time: list[type[FewTime]]
    one_time: type[OneTime]

    def few_time_in(self, spec: Spec) -> type[FewTime]:
        """Return the one whose last parameter the name gives, or else the first."""
        by_last_key = {list(each.keys)[-1]: each for each in self.few_time}
        given = [key for key in by_last_key if key in spec]
        if len(given) > 1:
            raise InputError(f"{' and '.join(given)}: give only one")
        return by_last_key[given[0]] if given else self.few_time[0]


COMPONENTS = {
    "slh-dsa": Components([Fors], Winternitz),
    "sphincs+": Components([Fors], Winternitz),
    "sphincs+c": Components([ForsC, Pors], WinternitzC),
    "bgs-cc": Components([Bgs], WinternitzC),
}
_BUNDLED_PREFIXES = tuple(COMPONENTS)  # A user may add others.
_EVERY_COMPONENT = [each for few, one in COMPONENTS.values() for each in (*few, one)]
# The parameters that components have beside those of FIPS 205.
OWN_KEYS = {
    key: trend
    for each in _EVERY_COMPONENT
    for key, trend in each.keys.items()
    if key not in Fors.keys | Winternitz.keys
}
_VERSIONS = {FIPS_205: "FIPS_205", "3.1": "ROUND_3_1", "3.0": "ROUND_3_0"}
# These are the files of every component, since slh_components.h includes them all.
C_FILES = (
    *("slh_room.h", "slh_dsa.h", "slh_dsa.c", "slh_adrs.h", "slh_components.h", "slh_index.h"),
    *sorted({f"slh_{each.c_name.lower()}.h" for each in _EVERY_COMPONENT if each.c_name}),
    *winternitz.C_FILES,
)
TREE_ADDRESS_BITS = 64  # section 11.2


def usual_version(prefix: str) -> str:
    return FIPS_205 if prefix == "slh-dsa" else "3.1"


def tree_work(hashes: SlhHashes, key: OneTime, leaves: int, trees: int) -> Bill:
    """Return the work of Algorithms 6 and 9, for trees with this many leaves in all."""
    return [
        hashes.prf(Part.CHAINS, leaves * key.len),
        *hashes.chains(key, leaves, leaves * key.full_steps),
        *hashes.t(Part.KEY, leaves, key.len),
        *hashes.t(Part.TREE, leaves - trees, 2),
    ]


@dataclass(frozen=True)
class SlhDsa(Hypertree):
    """A hypertree of one-time keys, whose leaves sign few-time keys.

    >>> SlhDsa("sha2", 16, 63, 7, Fors(a=12, k=14), Winternitz(16, lg_w=4)).signature_bytes
    7856
    """

    hash: str
    n: int
    h: int
    d: int
    few_time: FewTime
    one_time: OneTime
    version: str = FIPS_205
    robust: bool = False
    prefix: str = "slh-dsa"
    # The bills take these in place of the means.
    stated_counts: GrindingCounts | None = field(default=None, compare=False, repr=False)

    prefixes = _BUNDLED_PREFIXES
    kind = "stateless"

    @classmethod
    def parse(cls, prefix: str, text: str) -> Self:
        kinds, one_time = COMPONENTS[prefix]
        older = prefix == "sphincs+"
        keys = ["version", "thash"] if older else []
        keys += ["hash", "n", "h", "d"]
        keys += dict.fromkeys(key for each in (*kinds, one_time) for key in each.keys)
        spec = Spec(text, keys)
        few_time = COMPONENTS[prefix].few_time_in(spec)
        h, d = spec.layers(most_height=TREE_ADDRESS_BITS + int(TREE_HEIGHT.most))
        if h - h // d > TREE_ADDRESS_BITS:
            raise InputError(
                f"h = {h}, d = {d}: h - h/d must be at most 64, so that a tree's index fits the "
                "scheme's hash address; lower h"
            )
        hash_, n = (
            spec.choice("hash", hash_families().values()),
            int(spec.choice("n", (16, 24, 32))),
        )
        parts = few_time.parse(spec), one_time.parse(spec, n)
        version = spec.choice("version", ("3.0", "3.1")) if older else usual_version(prefix)
        robust = spec.choice("thash", ("simple", "robust"), "simple") == "robust"
        return cls(hash_, n, h, d, *parts, version, robust, prefix)

    @property
    def scheme(self) -> str:
        return self.prefix

    @property
    def _has_usual_few_time(self) -> bool:
        return type(self.few_time) is COMPONENTS[self.prefix].few_time[0]

    @property
    def family(self) -> str:
        return self.prefix.upper() if self._has_usual_few_time else self.few_time.title

    @cached_property
    def _hashes(self) -> SlhHashes:
        return SlhHashes(self.hash, self.n, self.version, self.robust)

    def parameters(self) -> Symbols:
        found: Symbols = {}
        if self.prefix == "sphincs+":
            found = {"version": self.version, "thash": "robust" if self.robust else "simple"}
        found |= {"hash": self.hash, "n": self.n, "h": self.h, "d": self.d}
        own = self.few_time.parameters() | self.one_time.parameters()
        first = ("a", "k", "lg_w") if "k" in own else self.one_time.keys
        return {**found, **{key: own[key] for key in first if key in own}, **own}

    def symbols(self) -> Symbols:
        return {**self.parameters(), **self.one_time.symbols()}

    def native(self) -> Native:
        few, one = self.few_time, self.one_time
        for each in (few, one):
            if not each.c_name:
                raise InputError(f"{each.title} {NO_C}")
        if self.prefix not in _BUNDLED_PREFIXES:
            raise InputError(f"{self.prefix} {NO_C}")
        shape = {"n": self.n, "h": self.h, "d": self.d, **few.native(), **one.native()}
        named = {"hash": self._hashes.narrow.c_name, "version": _VERSIONS[self.version]}
        named |= {"few_time": f"FEW_TIME_{few.c_name}", "one_time": f"ONE_TIME_{one.c_name}"}
        return {**shape, "robust": self.robust, "scheme": "SLH_DSA", **named}

    @property
    def code_variant(self) -> Hashable:
        return self._hashes, type(self.few_time)

    @property
    def c_files(self) -> tuple[str, ...]:
        return C_FILES

    @property
    def code_name(self) -> str:
        if not self._has_usual_few_time:
            return f"{self.prefix}-{type(self.few_time).__name__.lower()}"
        return f"{self.prefix}-robust" if self.robust else self.prefix

    @property
    def primitives(self) -> tuple[Primitive, ...]:
        return self._hashes.primitives

    @property
    def may_keep_midstates(self) -> bool:
        return bool(self._hashes.midstates())

    @property
    def frames_message(self) -> bool:
        return self.version == FIPS_205

    @property
    def known_attack(self) -> Attack | None:
        if (self.version, self.hash, self.n) == ("3.0", "sha2", 32):
            return Attack(216, "SHA-256 alone loses about 40 bits here (ePrint 2022/1061)")
        return None

    @property
    def caution(self) -> str | None:
        return self.few_time.caution or self.one_time.caution

    @property
    def grid_key(self) -> Hashable:
        parts = self.few_time.grid_key, self.one_time.grid_key
        if self.stated_counts or None in parts:
            return None
        return self.prefix, self.version, self.robust, self.hash, self.n, parts

    def stacked(self, sets: Sequence[Self]) -> Self:
        return replace(
            self,
            h=axis_of(sets, "h"),
            d=axis_of(sets, "d"),
            few_time=self.few_time.stacked([each.few_time for each in sets]),
            one_time=self.one_time.stacked([each.one_time for each in sets]),
        )

    def with_lg_w(self, lg_w: int) -> Self:
        return replace(self, one_time=self.one_time.with_lg_w(lg_w))

    @property
    def fors_trees(self) -> int:
        return self.few_time.symbols().get("k", 0)

    @property
    def fors_nodes(self) -> int:
        return self.few_time.most_nodes

    @property
    def working_bytes(self) -> int:
        return self.digest_bytes + self.few_time.working_bytes(self.n)

    @property
    def digest_bytes(self) -> int:
        """Return m, as in section 11."""
        return self.few_time.digest_bytes + ceil_div(self.h - self.hp, 8) + ceil_div(self.hp, 8)

    @property
    def signature_bytes(self) -> int:
        """Return the size of the signature in Figure 17."""
        hypertree = self.h * self.n + self.d * self.one_time.signature_bytes
        return self.n + self.few_time.signature_bytes(self.n) + hypertree

    @property
    def public_key_bytes(self) -> int:
        return 2 * self.n

    def security_bits(self, signatures: float) -> float:
        few_time = self.few_time.security_bits(self.h, signatures)
        return lesser(float(self._most_bits), few_time)

    @property
    def _most_bits(self) -> int:
        return lesser(self.one_time.security_bits, self._hashes.narrow.strength_bits)

    def margin_bits(self, signatures: float) -> float:
        return real(self.few_time.security_bits(self.h, signatures) - 8 * self.n)

    def signatures_at(self, bits: float) -> float | None:
        return (
            most_signatures(self.few_time, self.h, bits) if np.all(self._most_bits >= bits) else 0
        )

    def usual_signatures(self) -> int:
        """Return the largest power of two that leaves all of its bits, or else one signature."""
        most = self._most_bits

        def is_too_many(exponent: int) -> bool:
            return self.few_time.security_bits(self.h, 1 << exponent) < most

        if not is_too_many(64):  # Most published sets are made for this many.
            return 1 << 64
        # Security only falls with more signatures, so this counts the exponents that keep it.
        return 1 << bisect_left(range(1, 64), True, key=is_too_many)

    @property
    def _grinds(self) -> bool:
        return bool(self.few_time.counter_bytes or self.one_time.counter_bytes)

    @property
    def grinding_counts(self) -> GrindingCounts | None:
        few = self.few_time
        if self.stated_counts or not self._grinds:
            return self.stated_counts
        return GrindingCounts(few.mean_tries, self.d * self.one_time.mean_tries, few.mean_nodes)

    def at_worst(self) -> Self:
        if self.stated_counts or not self._grinds:
            return self
        # A verifier is given the counters, so it makes one try at the message and at each layer.
        return replace(self, stated_counts=GrindingCounts(1, self.d, self.few_time.most_nodes))

    def with_tries_bound(self, risk: float) -> Self:
        """Give half of the risk to the message's tries, and half to those of the layers."""
        if not (counts := self.grinding_counts):
            return self
        message = tries_bound(self.few_time.mean_tries, 1, risk / 2)
        layers = tries_bound(self.one_time.mean_tries, self.d, risk / 2)
        return replace(
            self, stated_counts=counts._replace(message_tries=message, layer_tries=layers)
        )

    def as_run(self, trace: Trace) -> Self:
        if not self._grinds:
            return self
        return replace(
            self, stated_counts=GrindingCounts(*trace.tries, self.few_time.nodes_for(trace.md))
        )

    def intermediate_values(self, trace: SignerTrace, signature: bytes) -> Intermediates:
        few, digest = self.few_time, trace.digest[: self.digest_bytes]
        md, indices = digest[: few.digest_bytes], digest[few.digest_bytes :]
        tree_bytes, tree_bits = ceil_div(self.h - self.hp, 8), self.h - self.hp
        found: dict[str, object] = {"R": signature[: self.n], "digest": digest, "md": md}
        if few.counter_bytes:
            found["counter"] = trace.tries[0]
        found["idxTree"] = int.from_bytes(indices[:tree_bytes]) % 2**tree_bits
        found["idxLeaf"] = int.from_bytes(indices[tree_bytes:]) % 2**self.hp
        found |= few.selection(md, first_bit_is_highest=self.version == FIPS_205)
        return found | {"fewTimeKey": trace.given_values[0]}, self._counted_layers(trace, signature)

    def example_digests(self, seed: int = 0) -> ExampleDigests | None:
        if not self._grinds:
            return None
        generator = random.Random(seed)
        values = [self.one_time.example(generator) for _ in range(self.d)]
        return ExampleDigests(self.few_time.example(generator), values)

    def _trees(self, leaves: int, trees: int) -> Bill:
        return tree_work(self._hashes, self.one_time, leaves, trees)

    def keygen_work(self) -> Bill:
        """Return the work of Algorithm 18."""
        return self._hashes.midstates() + self._trees(power_of_two(self.hp), 1)

    def sign_work(
        self, steps: float, message_bytes: int, cache_depth: int = 0, trials: int = 1
    ) -> Bill:
        """Return the work of Algorithm 19."""
        hashes, chains = self._hashes, self.d * self.one_time.len
        counter_bytes = self.few_time.counter_bytes
        hashed_bytes, m = message_bytes + counter_bytes, self.digest_bytes
        grinding: Bill = []
        if counts := self.grinding_counts:
            if counter_bytes:
                grinding += hashes.h_msg_again(hashed_bytes, m, counter_bytes, counts.message_tries)
            grinding += self.one_time.encoding_work(hashes, counts.layer_tries)
        return [
            *hashes.midstates(),
            *hashes.prf_msg(message_bytes),
            *hashes.h_msg(hashed_bytes, m),
            *grinding,
            *self.few_time.sign_work(hashes),
            hashes.prf(Part.CHAINS, chains),
            *hashes.chains(self.one_time, self.d, self.full_steps - steps),
            *self._trees(self.rebuilt_leaves(cache_depth), self.d),
        ]

    def recheck_work(self, message_bytes: int) -> Bill:
        """Return the work of the few-time key, each layer's counter, and all but the top tree."""
        hashes, counts, lower = self._hashes, self.grinding_counts, self.d - 1
        return [
            *hashes.midstates(),
            *hashes.h_msg(message_bytes + self.few_time.counter_bytes, self.digest_bytes),
            *self.few_time.sign_work(hashes),
            *self.one_time.encoding_work(hashes, counts.layer_tries if counts else 0),
            *self._trees(lower * power_of_two(self.hp), lower),
        ]

    def verify_work(self, steps: float, message_bytes: int) -> Bill:
        """Return the work of Algorithm 20."""
        hashes, few = self._hashes, self.few_time
        nodes = self.stated_counts.auth_nodes if self.stated_counts else few.mean_nodes
        return [
            *hashes.midstates(),
            *hashes.h_msg(message_bytes + few.counter_bytes, self.digest_bytes),
            *few.verify_work(hashes, nodes),
            *self.one_time.encoding_work(hashes, self.d),
            *hashes.chains(self.one_time, self.d, steps),
            *hashes.t(Part.KEY, self.d, self.one_time.len),
            *hashes.paths(Part.TREE, self.d, self.hp),
        ]
