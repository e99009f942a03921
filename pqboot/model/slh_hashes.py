"""The hash functions of SLH-DSA (FIPS 205, section 11) and SPHINCS+, as lines of a bill."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, cast

from pqboot.base.errors import InputError
from pqboot.model.counts import Part
from pqboot.model.grids import ceil_div
from pqboot.model.primitives import OWN_HASHES, SHA256, SHA512, SHAKE256, Primitive
from pqboot.model.work import (
    MOST_RUN_STEPS,
    Bill,
    Hashes,
    Midstate,
    Run,
    Runs,
    in_run,
    message_hashes,
    retries,
    without_runs,
)

if TYPE_CHECKING:
    from pqboot.model.components import OneTime

FIPS_205 = "fips205"
HASH_FAMILIES = {"sha256": "sha2", "shake256": "shake"}  # by the key in PRIMITIVES
_MGF1_COUNTER_BYTES = 4  # RFC 8017, appendix B.2.1


def hash_families() -> dict[str, str]:
    """Return what a name calls each hash that these schemes can be built on, a user's own too."""
    return HASH_FAMILIES | {name: name for name in OWN_HASHES}


@dataclass(frozen=True)
class SlhHashes:
    """A user's own hash is laid out as section 11.1 lays out SHAKE256."""

    hash: str  # a value of `hash_families`
    n: int
    version: str
    robust: bool

    @cached_property
    def narrow(self) -> Primitive:
        """Return the hash behind F and PRF."""
        known = {"sha2": SHA256, "shake": SHAKE256} | OWN_HASHES
        if self.hash not in known:
            raise InputError(f"hash = {self.hash!r}: must be one of {', '.join(known)}")
        return known[self.hash]

    @property
    def wide(self) -> Primitive:
        """Return the hash behind H, T and the two message functions (section 11.2.2)."""
        sha512 = self.hash == "sha2" and self.n > 16 and self.version != "3.0"
        return SHA512 if sha512 else self.narrow

    @property
    def primitives(self) -> tuple[Primitive, ...]:
        return tuple(dict.fromkeys((self.narrow, self.wide)))

    @property
    def _address_bytes(self) -> int:
        """Return the size of ADRS, which the SHA-2 sets compress (section 11.2)."""
        return 22 if self.hash == "sha2" else 32

    def midstates(self) -> Bill:
        """Return the one compression of PK.seed's block, for each SHA-2 function that is used."""
        used = dict.fromkeys((self.narrow, self.wide)) if self.hash == "sha2" else {}
        return [Midstate(primitive, primitive.block_bytes) for primitive in used]

    def _seeded(self, part: Part, primitive: Primitive, calls: float, values: int) -> Hashes:
        """Return hashes of PK.seed || ADRS || values. SHA-2 pads the seed to a whole block."""
        tweaked = self._address_bytes + values * self.n
        if self.hash == "sha2":
            return Hashes(part, primitive, calls, tweaked, self.n, prefix=primitive.block_bytes)
        return Hashes(part, primitive, calls, self.n + tweaked, self.n)

    def _expand(
        self, part: Part, primitive: Primitive, calls: float, seed_bytes: int, length: int
    ) -> Hashes:
        """Return the hashes that stretch a seed to `length` bytes, by MGF1 or by SHAKE."""
        if digest := primitive.digest_bytes:
            pieces, bytes_in = ceil_div(length, digest), seed_bytes + _MGF1_COUNTER_BYTES
            return Hashes(part, primitive, calls * pieces, bytes_in, digest)
        return Hashes(part, primitive, calls, seed_bytes, length)

    def _tweak(
        self, part: Part, primitive: Primitive, calls: float, values: int, run: Run | None
    ) -> Bill:
        """Return calls of the tweakable hash. The robust form also makes a mask for the values."""
        lines = [self._seeded(part, primitive, calls, values)]
        if self.robust:
            seed_bytes = self.n + self._address_bytes
            lines.append(self._expand(part, primitive, calls, seed_bytes, values * self.n))
        return in_run(run, *lines)

    def f(self, part: Part, calls: float) -> Bill:
        return self._tweak(part, self.narrow, calls, 1, None)

    def t(self, part: Part, calls: float, values: int) -> Bill:
        """Return the calls of T on this many values. On two values, T is H."""
        return self._tweak(part, self.wide, calls, values, None)

    def prf(self, part: Part, calls: float) -> Hashes:
        if self.version == "3.0":  # It hashes SK.seed || ADRS, with no PK.seed.
            return Hashes(part, self.narrow, calls, self.n + self._address_bytes, self.n)
        return self._seeded(part, self.narrow, calls, 1)

    def h_msg(self, message_bytes: int, m: int) -> Bill:
        """Return the hash of R || PK.seed || PK.root || M, to m bytes.

        SHA-2 stretches its digest by MGF1, whose seed has had R and PK.seed too since version 3.1.
        """
        digest = self.wide.digest_bytes
        inner = message_hashes(self.wide, 3 * self.n, message_bytes, digest or m)
        if not digest:
            return [inner]
        seed_bytes = digest + (0 if self.version == "3.0" else 2 * self.n)
        return [inner, self._expand(Part.MESSAGE, self.wide, 1, seed_bytes, m)]

    def h_msg_again(self, message_bytes: int, m: int, counter_bytes: int, tries: float) -> Bill:
        """Return the tries after the first, on a message that ends in a counter."""
        inner, *stretching = cast(list[Hashes], self.h_msg(message_bytes, m))
        again = (line._replace(calls=line.calls * (tries - 1)) for line in stretching)
        return [retries(inner, tries, counter_bytes), *again]

    def prf_msg(self, message_bytes: int) -> Bill:
        """Return the hash of opt_rand || M under SK.prf, which HMAC pads to a block for SHA-2."""
        wide = self.wide
        if not wide.digest_bytes:
            return [message_hashes(wide, 2 * self.n, message_bytes, self.n)]
        return [
            message_hashes(wide, wide.block_bytes + self.n, message_bytes, wide.digest_bytes),
            Hashes(Part.MESSAGE, wide, 1, wide.block_bytes + wide.digest_bytes, self.n),
        ]

    def paths(self, part: Part, paths: int, height: int) -> Bill:
        """Return the work of climbing them. An engine is sent an address, a leaf and its path."""
        sent = self._address_bytes + (1 + height) * self.n
        return [
            *self._tweak(part, self.wide, paths * height, 2, "path"),
            Runs(part, self.wide, "path", paths, sent, self.n),
        ]

    def forks(self, part: Part, leaves: int, nodes: float) -> Bill:
        """Return the work of paths that share their upper nodes.

        No accelerator takes these over, so no bytes are sent for the run.
        """
        return [
            *self._tweak(part, self.wide, nodes, 2, "fork"),
            Runs(part, self.wide, "fork", leaves, 0, 0),
        ]

    def walks(self, part: Part, steps: float) -> Bill:
        """Return steps along the chains of a few-time key, which no accelerator takes over."""
        return [cast(Hashes, line)._replace(role="walk") for line in self.f(part, steps)]

    def chains(self, key: "OneTime", keys: int, steps: float) -> Bill:
        """Return the work of taking these steps in all, on the chains of this many such keys."""
        sent = self._address_bytes + self.n
        bill = [
            *self._tweak(Part.CHAINS, self.narrow, steps, 1, "chain"),
            Runs(Part.CHAINS, self.narrow, "chain", keys * key.len, sent, self.n),
        ]
        return without_runs(bill) if key.longest_chain > MOST_RUN_STEPS else bill
