"""XMSS and XMSS^MT (RFC 8391, SP 800-208), and the variants of Campos et al."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from pqboot.base.errors import InputError
from pqboot.model.counts import Part
from pqboot.model.grids import axis_of, ceil_div, is_axis, power_of_two, where
from pqboot.model.hash_based import TypeField
from pqboot.model.parameter_set import Native, Symbols
from pqboot.model.primitives import EVERY_HASH, FUNCTIONS, PRIMITIVES, Primitive, hash_named
from pqboot.model.spec import LG_W, Spec
from pqboot.model.stateful import COUNTER_BYTES, StatefulHypertree
from pqboot.model.winternitz import C_FILES, Winternitz
from pqboot.model.work import Bill, Hashes, Midstate, Run, Runs, in_run, message_hashes, retries

# RFC 8391, section 8, and SP 800-208, section 5, in the order of the OIDs.
FAMILIES = [
    ("sha256", 32),
    ("sha512", 64),
    ("shake128", 32),
    ("shake256", 64),
    ("sha256", 24),
    ("shake256", 32),
    ("shake256", 24),
]
SINGLE_TREES = [(10, 1), (16, 1), (20, 1)]
MULTI_TREES = [(20, 2), (20, 4), (40, 2), (40, 4), (40, 8), (60, 3), (60, 6), (60, 12)]
_ADDRESS_BYTES = 32
_PRF_INDEX_BYTES = 32  # Algorithm 12 derives r from toByte(idx_sig, 32).
MOST_HEIGHT = 64


@dataclass(frozen=True)
class Xmss(StatefulHypertree):
    """XMSS or XMSS^MT.

    Without `robust` it is XMSS simple, which has no masks, and one hash in place of the L-tree.

    >>> Xmss("sha256", n=32, h=10, d=1).signature_bytes
    2500
    """

    hash: str
    n: int
    h: int
    d: int
    lg_w: int = 4
    robust: bool = True
    precompute: bool = True

    prefixes = ("xmss",)

    @classmethod
    def parse(cls, prefix: str, text: str) -> Self:
        spec = Spec(text, ("hash", "n", "h", "d", "lg_w", "thash", "precompute"))
        chosen = cls(
            spec.choice("hash", EVERY_HASH),
            int(spec.choice("n", (16, 24, 32, 64))),
            *spec.layers(MOST_HEIGHT, default="1"),
            lg_w=spec.integer("lg_w", LG_W, "4"),
            robust=spec.choice("thash", ("robust", "simple"), "robust") == "robust",
            precompute=spec.choice("precompute", ("yes", "no"), "yes") == "yes",
        )
        if chosen.n == 64 and not (chosen.robust and (chosen.hash, 64) in FAMILIES):
            raise InputError("n = 64: allowed only with hash=sha512 or shake256, and thash=robust")
        return chosen

    @property
    def scheme(self) -> str:
        return "xmss"

    @property
    def family(self) -> str:
        return "XMSS^MT" if self.d > 1 else "XMSS"

    def parameters(self) -> Symbols:
        symbols = {key: getattr(self, key) for key in ("hash", "n", "h", "d", "lg_w")}
        if not self.robust:
            symbols["thash"] = "simple"
        if not self.precompute:
            symbols["precompute"] = "no"
        return symbols

    @cached_property
    def one_time(self) -> Winternitz:  # type: ignore[override]
        return Winternitz(self.n, self.lg_w)

    @property
    def grid_key(self) -> Hashable:
        if self.oid:
            return None
        return Xmss, self.hash, self.n, self.robust, self.precompute, self.d == 1

    def stacked(self, sets: Sequence[Self]) -> Self:
        """Return the grid. Only if its sets agree on d does it have a bill for each layer."""
        d = self.d if all(each.d == self.d for each in sets) else axis_of(sets, "d")
        return replace(self, h=axis_of(sets, "h"), d=d, lg_w=axis_of(sets, "lg_w"))

    def with_lg_w(self, lg_w: int) -> Self:
        return replace(self, lg_w=lg_w)

    @property
    def code_variant(self) -> Hashable:
        return self.hash, self.robust

    @property
    def c_files(self) -> tuple[str, ...]:
        return ("xmss_room.h", "xmss.h", "xmss.c", *C_FILES)

    @property
    def may_keep_midstates(self) -> bool:
        return True

    @property
    def index_field(self) -> tuple[int, int, int]:
        """Return the index of sections 4.1.8 and 4.2.3."""
        return 0, where(self.d == 1, 4, ceil_div(self.h, 8)), self.h

    @property
    def type_fields(self) -> list[TypeField]:
        return [TypeField("of another OID", True, 3)] if self.oid else []

    @property
    def is_variant(self) -> bool:
        return not self.robust

    @property
    def oid(self) -> int | None:
        """Return the number of a standard set, or None. A grid holds only custom sets."""
        if is_axis(self.h + self.d + self.lg_w):
            return None
        shapes = SINGLE_TREES if self.d == 1 else MULTI_TREES
        family, shape = (self.hash, self.n), (self.h, self.d)
        if self.robust and self.lg_w == 4 and family in FAMILIES and shape in shapes:
            return 1 + FAMILIES.index(family) * len(shapes) + shapes.index(shape)
        return None

    def native(self) -> Native:
        return {key: getattr(self, key) for key in ("n", "h", "d", "lg_w", "robust")} | {
            "scheme": "XMSS",
            "hash": self._primitive.c_name,
            "oid": self.oid or 0,
            "cold": () if self.precompute else FUNCTIONS,
        }

    @property
    def public_key_bytes(self) -> int:
        return (4 if self.oid else 0) + 2 * self.n

    @property
    def signature_bytes(self) -> int:
        _, index_bytes, _ = self.index_field
        return index_bytes + self.n * (1 + self.d * self.one_time.len + self.h)

    @property
    def code_name(self) -> str:
        if not self.robust:
            return "xmss-simple"
        return "xmss-midstate" if self._prefix else "xmss"

    @property
    def primitives(self) -> tuple[Primitive, ...]:
        return (self._primitive,)

    @property
    def _primitive(self) -> Primitive:
        """Return its hash. Precomputation cuts a rate of 544 bits to 512 (Campos et al., 4.2)."""
        cut = PRIMITIVES.get(f"{self.hash}-r512") if self.precompute and self.n == 32 else None
        return cut or hash_named(self.hash)

    @property
    def _keyed_bytes(self) -> int:
        """Return the length of toByte(domain) || KEY in section 5.1.

        SP 800-208 shortens the domain at n = 24.
        """
        return (4 if self.n == 24 else self.n) + self.n

    @cached_property
    def _prefix(self) -> int:
        """Return how many bytes of each PRF call a midstate can stand for."""
        whole_blocks = self._keyed_bytes % self._primitive.block_bytes == 0
        return self._keyed_bytes if self.precompute and whole_blocks else 0

    def _midstates(self, signing: bool) -> Bill:
        """Return a midstate for the PRF that makes masks, and for a signer one for PRF_keygen."""
        if not self._prefix:
            return []
        midstate = Midstate(self._primitive, self._prefix)
        bill: Bill = [midstate] if self.robust else []
        return [*bill, midstate] if signing else bill

    def _prf(self, part: Part, calls: float, bytes_in: int) -> Hashes:
        rest = self._keyed_bytes - self._prefix + bytes_in
        return Hashes(part, self._primitive, calls, rest, self.n, self._prefix)

    def _tweak(self, part: Part, calls: float, values: int, run: Run | None = None) -> Bill:
        """Return the work of Algorithms 2 and 7, which derive a key, and a mask for each value."""
        head = self._keyed_bytes if self.robust else self.n + _ADDRESS_BYTES
        lines = [Hashes(part, self._primitive, calls, head + values * self.n, self.n)]
        if self.robust:
            lines.append(self._prf(part, calls * (1 + values), _ADDRESS_BYTES))
        return in_run(run, *lines)

    def _chains(self, keys: int, steps: float) -> Bill:
        chains, sent = keys * self.one_time.len, _ADDRESS_BYTES + self.n
        return [
            *self._tweak(Part.CHAINS, steps, 1, "chain"),
            Runs(Part.CHAINS, self._primitive, "chain", chains, sent, self.n),
        ]

    def _secrets(self, keys: int) -> Hashes:
        """Return the derivation of the chains' secrets (SP 800-208, section 7.2.1)."""
        return self._prf(Part.CHAINS, keys * self.one_time.len, self.n + _ADDRESS_BYTES)

    def _compress(self, keys: int) -> Bill:
        """Return the work of Algorithm 8, which hashes each one-time key into a leaf."""
        if self.robust:  # An L-tree joins the chains' ends two by two.
            return self._tweak(Part.KEY, keys * (self.one_time.len - 1), 2)
        return self._tweak(Part.KEY, keys, self.one_time.len)

    def _trees(self, leaves: int, trees: int) -> Bill:
        """Return the work of Algorithm 9, for trees with this many leaves in all."""
        return [
            self._secrets(leaves),
            *self._chains(leaves, leaves * self.one_time.full_steps),
            *self._compress(leaves),
            *self._tweak(Part.TREE, leaves - trees, 2),
        ]

    def _digest(self, message_bytes: int, trials: int = 1) -> Hashes:
        head = self._keyed_bytes + 2 * self.n  # H_msg's key is r, the root and the index.
        return message_hashes(self._primitive, head, message_bytes, self.n, trials)

    def keygen_work(self) -> Bill:
        """Return the work of the top tree. A lower tree is made when a signature first needs it."""
        return self._midstates(signing=True) + self._trees(power_of_two(self.hp), 1)

    def _layers(self, layers: int, steps: float, rebuilt_leaves: int) -> Bill:
        """Return the work of Algorithm 11, once for each layer."""
        return [
            self._secrets(layers),
            *self._chains(layers, layers * self.one_time.full_steps - steps),
            *self._trees(rebuilt_leaves, layers),
        ]

    def _randomized(self, message_bytes: int, trials: int) -> Bill:
        """Return the work of deriving r, and of hashing the message under it."""
        r = Hashes(Part.MESSAGE, self._primitive, 1, self._keyed_bytes + _PRF_INDEX_BYTES, self.n)
        return [*self._midstates(signing=True), r, self._digest(message_bytes, trials)]

    def counter_work(self, message_bytes: int, trials: int) -> Bill:
        return [retries(self._digest(message_bytes), trials, COUNTER_BYTES, self.precompute)]

    def verify_work(self, steps: float, message_bytes: int) -> Bill:
        """Return the work of Algorithms 14 and 17."""
        sent = _ADDRESS_BYTES + (1 + self.hp) * self.n
        return [
            *self._midstates(signing=False),
            self._digest(message_bytes),
            *self._chains(self.d, steps),
            *self._compress(self.d),
            *self._tweak(Part.TREE, self.h, 2, "path"),
            Runs(Part.TREE, self._primitive, "path", self.d, sent, self.n),
        ]
