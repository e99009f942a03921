"""Stateful WOTS+C: compact SPHINCS+ without its few-time key. core/slh_index.h has the bytes."""

import random
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from pqboot.model.counts import Part
from pqboot.model.grids import power_of_two
from pqboot.model.grinding import ExampleDigests, GrindingCounts, tries_bound
from pqboot.model.hash_based import Intermediates, SignerTrace
from pqboot.model.parameter_set import Native, Symbols, Trace
from pqboot.model.primitives import Primitive
from pqboot.model.slh_dsa import C_FILES, tree_work
from pqboot.model.slh_hashes import SlhHashes, hash_families
from pqboot.model.spec import Spec
from pqboot.model.stateful import StatefulHypertree
from pqboot.model.uneven_winternitz_c import UnevenWinternitzC
from pqboot.model.work import Bill

INDEX_BYTES, MOST_HEIGHT = 4, 32


@dataclass(frozen=True)
class XmssC(StatefulHypertree):
    """A hypertree of WOTS+C keys, which the signer counts. The bottom one signs the digest.

    >>> XmssC.parse("xmss+c", "hash=sha2,n=16,h=10,d=1,len=20,steps=349").signature_bytes
    504
    """

    hash: str
    n: int
    h: int
    d: int
    one_time: UnevenWinternitzC
    # A signer's bill takes these in place of the mean tries of all the layers that it signs with.
    stated_tries: float | None = field(default=None, compare=False, repr=False)

    prefixes = ("xmss+c",)
    takes_trials = False

    @classmethod
    def parse(cls, prefix: str, text: str) -> Self:
        spec = Spec(text, ("hash", "n", "h", "d", *UnevenWinternitzC.keys))
        hash_, n = (
            spec.choice("hash", hash_families().values()),
            int(spec.choice("n", (16, 24, 32))),
        )
        h, d = spec.layers(MOST_HEIGHT, default="1")
        return cls(hash_, n, h, d, UnevenWinternitzC.parse(spec, n))

    @property
    def scheme(self) -> str:
        return "xmss+c"

    def parameters(self) -> Symbols:
        shape: Symbols = {"hash": self.hash, "n": self.n, "h": self.h, "d": self.d}
        return {**shape, **self.one_time.parameters()}

    def symbols(self) -> Symbols:
        return {**self.parameters(), **self.one_time.symbols()}

    @cached_property
    def _hashes(self) -> SlhHashes:
        return SlhHashes(self.hash, self.n, "3.1", robust=False)

    def native(self) -> Native:
        named = {"scheme": "SLH_DSA", "hash": self._hashes.narrow.c_name, "version": "ROUND_3_1"}
        named |= {"few_time": "FEW_TIME_INDEX", "one_time": "ONE_TIME_WOTS_C"}
        shape = {"n": self.n, "h": self.h, "d": self.d, "robust": False}
        return {**shape, **self.one_time.native(), **named}

    @property
    def code_variant(self) -> Hashable:
        return self._hashes, self.has_long_chains

    @property
    def code_name(self) -> str:
        return "xmss+c-long" if self.has_long_chains else "xmss+c"

    @property
    def c_files(self) -> tuple[str, ...]:
        return C_FILES

    @property
    def primitives(self) -> tuple[Primitive, ...]:
        return self._hashes.primitives

    @property
    def may_keep_midstates(self) -> bool:
        return bool(self._hashes.midstates())

    def with_lg_w(self, lg_w: int) -> Self:
        return replace(self, one_time=self.one_time.with_lg_w(lg_w))

    @property
    def index_field(self) -> tuple[int, int, int]:
        return 0, INDEX_BYTES, self.h

    @property
    def public_key_bytes(self) -> int:
        return 2 * self.n

    @property
    def signature_bytes(self) -> int:
        return INDEX_BYTES + self.n * (1 + self.h) + self.d * self.one_time.signature_bytes

    def _tries(self, layers: int) -> float:
        return layers * self.one_time.mean_tries if self.stated_tries is None else self.stated_tries

    @property
    def grinding_counts(self) -> GrindingCounts:
        return GrindingCounts(message_tries=0, layer_tries=self._tries(self.d), auth_nodes=0)

    def with_tries_bound(self, risk: float) -> Self:
        return replace(self, stated_tries=tries_bound(self.one_time.mean_tries, self.d, risk))

    def as_run(self, trace: Trace) -> Self:
        return replace(self, stated_tries=trace.tries[1])

    def intermediate_values(self, trace: SignerTrace, signature: bytes) -> Intermediates:
        found = {"R": signature[INDEX_BYTES:][: self.n], "digest": trace.given_values[0]}
        return {**found}, self._counted_layers(trace, signature)

    def example_digests(self, seed: int = 0) -> ExampleDigests:
        generator = random.Random(seed)
        return ExampleDigests(b"", [self.one_time.example(generator) for _ in range(self.d)])

    def keygen_work(self) -> Bill:
        """Return the work of the top tree. A lower tree is made when a signature first needs it."""
        tree = tree_work(self._hashes, self.one_time, power_of_two(self.hp), 1)
        return self._hashes.midstates() + tree

    def _layers(self, layers: int, steps: float, rebuilt_leaves: int) -> Bill:
        hashes, key = self._hashes, self.one_time
        return [
            *key.encoding_work(hashes, self._tries(layers)),
            hashes.prf(Part.CHAINS, layers * key.len),
            *hashes.chains(key, layers, layers * key.full_steps - steps),
            *tree_work(hashes, key, rebuilt_leaves, layers),
        ]

    def _digest(self, message_bytes: int) -> Bill:
        hashes = self._hashes
        return hashes.midstates() + hashes.h_msg(INDEX_BYTES + message_bytes, self.n)

    def _randomized(self, message_bytes: int, trials: int) -> Bill:
        return self._hashes.prf_msg(INDEX_BYTES + message_bytes) + self._digest(message_bytes)

    def verify_work(self, steps: float, message_bytes: int) -> Bill:
        hashes, key = self._hashes, self.one_time
        return [
            *self._digest(message_bytes),
            *key.encoding_work(hashes, self.d),
            *hashes.chains(key, self.d, steps),
            *hashes.t(Part.KEY, self.d, key.len),
            *hashes.paths(Part.TREE, self.d, self.hp),
        ]
