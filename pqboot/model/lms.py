"""LMS and HSS: RFC 8554, with the hashes of SP 800-208."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from pqboot.base.errors import InputError
from pqboot.model.counts import Part
from pqboot.model.grids import axis, by_row, ceil_div, is_among, known_where, power_of_two
from pqboot.model.hash_based import TypeField
from pqboot.model.parameter_set import Native, Symbols
from pqboot.model.primitives import EVERY_HASH, Primitive, hash_named
from pqboot.model.spec import LG_W, TREE_HEIGHT, Spec
from pqboot.model.stateful import COUNTER_BYTES, Stateful
from pqboot.model.steps import StepSummary
from pqboot.model.winternitz import C_FILES, Winternitz, summary_of_widths
from pqboot.model.work import Bill, Hashes, Runs, in_run, message_hashes, retries

MOST_LEVELS = 8  # section 6

# SP 800-208, section 4, in the order of the typecodes.
FAMILIES = [("sha256", 32), ("sha256", 24), ("shake256", 32), ("shake256", 24)]
APPROVED_HEIGHTS = (5, 10, 15, 20, 25)
APPROVED_WIDTHS = (1, 2, 4, 8)
_PRIVATE_USE = 0xE0000000  # section 8 reserves 0xDDDDDDDD and above
_FIRST_TREE_CODE, _FIRST_ONE_TIME_CODE = 5, 1  # those of H5 and W1 in the first family
_WORD_BYTES = 4  # of a u32str: a typecode, the leaf's index q, or the count of levels
_I_BYTES = 16  # of a tree's identifier
_TWEAK_BYTES = _I_BYTES + _WORD_BYTES + 2  # Every hash starts with I || u32str || u16str.


@dataclass(frozen=True)
class Lms(Stateful):
    """`heights` and `widths` run from the top level. Bare LMS has one level and is not `hss`.

    >>> Lms("sha256", 32, heights=(15,), widths=(4,), hss=True).signature_bytes
    2672
    """

    hash: str
    n: int
    heights: tuple[int, ...]
    widths: tuple[int, ...]
    hss: bool

    prefixes = ("lms", "hss")
    has_public_seed = False  # I is in every address

    @classmethod
    def parse(cls, prefix: str, text: str) -> Self:
        spec = Spec(text, ("hash", "n", "h", "lg_w"))
        heights, widths = spec.integers("h", TREE_HEIGHT), spec.integers("lg_w", LG_W)
        if prefix == "lms" and len(heights) > 1:
            raise InputError(
                f"h = {spec.text('h')}: LMS has one level, so it takes one height; for several "
                "levels, write hss: in place of lms:"
            )
        if len(heights) > MOST_LEVELS:
            raise InputError(f"h = {spec.text('h')}: HSS has from 1 to {MOST_LEVELS} levels")
        if len(widths) not in (1, len(heights)):
            raise InputError(f"lg_w = {spec.text('lg_w')}: give one value, or one for each level")
        hash_, n = spec.choice("hash", EVERY_HASH), int(spec.choice("n", (16, 24, 32)))
        if len(widths) == 1:
            widths *= len(heights)
        return cls(hash_, n, heights, widths, hss=prefix == "hss")

    @property
    def scheme(self) -> str:
        return "hss" if self.hss else "lms"

    @property
    def family(self) -> str:
        return "HSS" if self.trees > 1 else "LMS"

    def parameters(self) -> Symbols:
        def per_level(values: tuple[int, ...]) -> int | str:
            return values[0] if len(values) == 1 else "+".join(map(str, values))

        widths = self.widths[:1] if len(set(self.widths)) == 1 else self.widths
        h, lg_w = per_level(self.heights), per_level(widths)
        return {"hash": self.hash, "n": self.n, "h": h, "lg_w": lg_w}

    def symbols(self) -> Symbols:
        """Return the total height, the levels, and lg_w if every level has the same."""
        is_one_width = np.all(np.equal(self.widths, self.widths[0]), axis=0)
        h, lg_w = sum(self.heights), known_where(is_one_width, self.widths[0])
        return {"hash": self.hash, "n": self.n, "h": h, "d": self.trees, "lg_w": lg_w}

    def _typecode(self, value: int, standard: tuple[int, ...], first: int) -> int:
        """Return the typecode of a height or a width, which is a private one for a custom set.

        The standard numbers its codes from `first`, through the `standard` values of each family.
        """
        if (self.hash, self.n) in FAMILIES and value in standard:
            family = FAMILIES.index((self.hash, self.n))
            return first + family * len(standard) + standard.index(value)
        return _PRIVATE_USE | self._primitive.code << 16 | self.n << 8 | value

    @property
    def typecodes(self) -> list[tuple[int, int]]:
        """Return the typecodes of the tree and of its one-time keys, at each level."""
        trees = (self._typecode(h, APPROVED_HEIGHTS, _FIRST_TREE_CODE) for h in self.heights)
        keys = (self._typecode(lg_w, APPROVED_WIDTHS, _FIRST_ONE_TIME_CODE) for lg_w in self.widths)
        return list(zip(trees, keys, strict=True))

    def native(self) -> Native:
        levels = [
            {"h": h, "lg_w": lg_w, "lms_type": tree, "ots_type": keys}
            for h, lg_w, (tree, keys) in zip(self.heights, self.widths, self.typecodes, strict=True)
        ]
        own = {"hash": self._primitive.c_name, "n": self.n, "d": self.trees, "hss": self.hss}
        return {"scheme": "LMS", **own, "level": levels}

    @property
    def c_files(self) -> tuple[str, ...]:
        return ("lms_room.h", "lms.h", "lms.c", *C_FILES)

    @property
    def short_name(self) -> str:
        hash_ = {"sha256": "", "shake256": " SHAKE"}.get(self.hash, f" {self.hash.upper()}")
        symbols = self.parameters()
        return f"{self.family}{hash_} n{self.n} H{symbols['h']} W{symbols['lg_w']}"

    @property
    def splits_into_modules(self) -> bool:
        return self.trees == 1

    @property
    def index_field(self) -> tuple[int, int, int]:
        return self._level_count_bytes, _WORD_BYTES, self.top_height

    @property
    def type_fields(self) -> list[TypeField]:
        """Return the last byte of each type field at the top level (sections 5.3, 5.4 and 6)."""
        # A key starts with the tree's type and a signature with q. Both go on with the one-time
        # type, and a signature then has the randomizer and the chains' values.
        first, second = self._level_count_bytes, self._level_count_bytes + _WORD_BYTES
        after_chains = second + _WORD_BYTES + self.n * (1 + self.one_time_keys[-1].len)
        words = [
            ("of another tree type", True, first),
            ("of another one-time type", True, second),
            ("of another one-time type", False, second),
            ("of another tree type", False, after_chains),
        ]
        if self.hss:
            words += [("with another level count", in_key, 0) for in_key in (True, False)]
        return [TypeField(name, in_key, start + _WORD_BYTES - 1) for name, in_key, start in words]

    @cached_property
    def approved_shape(self) -> bool:
        return bool(np.all(is_approved(self.hash, self.n, self.heights, self.widths)))

    @property
    def grid_key(self) -> Hashable:
        return Lms, self.hash, self.n, self.hss, self.trees, self.approved_shape

    def stacked(self, sets: Sequence[Self]) -> Self:
        heights = zip(*(each.heights for each in sets), strict=True)
        widths = zip(*(each.widths for each in sets), strict=True)
        return replace(self, heights=tuple(map(axis, heights)), widths=tuple(map(axis, widths)))

    @property
    def trees(self) -> int:
        return len(self.heights)

    @property
    def top_height(self) -> int:
        return self.heights[0]

    @cached_property
    def one_time_keys(self) -> tuple[Winternitz, ...]:
        return tuple(Winternitz(self.n, lg_w) for lg_w in reversed(self.widths))

    @property
    def full_steps(self) -> int:
        return sum(wots.full_steps for wots in self.one_time_keys)

    @property
    def capacity(self) -> int:
        return power_of_two(sum(self.heights))

    def step_summary(self, signatures: float, trials: int = 1) -> StepSummary:
        def summary(budget: float, *widths: int) -> StepSummary:
            return summary_of_widths(self.n, widths[::-1], budget, trials)

        return StepSummary(*by_row(summary, signatures, *self.widths))

    def with_heights(self, *heights: int) -> Self | None:
        unit, tallest = 1, int(TREE_HEIGHT.most)
        if self.approved_shape:
            unit, tallest = APPROVED_HEIGHTS[0], APPROVED_HEIGHTS[-1]
        rounded = tuple(unit * ceil_div(height, unit) for height in heights)
        if max(rounded) > tallest:
            return None
        widths = (self.widths[-1],) * len(heights)
        return replace(self, heights=rounded, widths=widths, hss=len(heights) > 1)

    def with_lg_w(self, lg_w: int) -> Self:
        return replace(self, widths=(lg_w,) * self.trees)

    @property
    def _level_count_bytes(self) -> int:
        """Return the size of the count that HSS puts before a key or a signature."""
        return _WORD_BYTES if self.hss else 0

    @property
    def _key_bytes(self) -> int:
        """Return the size of one tree's public key: two typecodes, I and the root (section 5.3)."""
        return 2 * _WORD_BYTES + _I_BYTES + self.n

    @property
    def public_key_bytes(self) -> int:
        return self._level_count_bytes + self._key_bytes

    @cached_property
    def signature_bytes(self) -> int:
        """Return the size given in sections 5.4 and 6.2."""
        values = sum(1 + wots.len for wots in self.one_time_keys) + sum(self.heights)
        # Each level has q and two typecodes.
        headers = self._level_count_bytes + 3 * _WORD_BYTES * self.trees
        return headers + values * self.n + (self.trees - 1) * self._key_bytes

    @property
    def code_name(self) -> str:
        return "hss" if self.trees > 1 else "lms"

    @property
    def primitives(self) -> tuple[Primitive, ...]:
        return (self._primitive,)

    @property
    def _primitive(self) -> Primitive:
        return hash_named(self.hash)

    def _hashes(self, part: Part, calls: float, bytes_in: int) -> Hashes:
        return Hashes(part, self._primitive, calls, _TWEAK_BYTES + bytes_in, self.n)

    def _secrets(self, part: Part, count: int) -> Hashes:
        """Return the derivation of this many values, each from one byte and SEED (appendix A)."""
        return self._hashes(part, count, 1 + self.n)

    def _digest(self, message_bytes: int, trials: int = 1) -> Hashes:
        return message_hashes(self._primitive, _TWEAK_BYTES + self.n, message_bytes, self.n, trials)

    def _digests(self, message_bytes: int, trials: int = 1) -> Bill:
        """Return the digests of the message and of each lower level's public key."""
        return [
            self._digest(message_bytes, trials),
            self._hashes(Part.MESSAGE, self.trees - 1, self.n + self._key_bytes),
        ]

    def _chains(self, chains: int, steps: float) -> Bill:
        line = self._hashes(Part.CHAINS, steps, 1 + self.n)  # One byte numbers the step.
        runs = Runs(Part.CHAINS, self._primitive, "chain", chains, line.bytes_in, self.n)
        return [*in_run("chain", line), runs]

    def _tree(self, height: int, wots: Winternitz) -> Bill:
        """Return the work of Algorithms 1 and 5, with the secrets of appendix A."""
        leaves = power_of_two(height)
        return [
            self._secrets(Part.CHAINS, leaves * wots.len),
            *self._chains(leaves * wots.len, leaves * wots.full_steps),
            self._hashes(Part.KEY, leaves, wots.len * self.n),
            self._hashes(Part.TREE, leaves, self.n),
            self._hashes(Part.TREE, leaves - 1, 2 * self.n),
        ]

    def keygen_work(self) -> Bill:
        """Return the work of the top tree. A lower tree is made when a signature first needs it."""
        return self._tree(self.top_height, self.one_time_keys[-1])

    @property
    def cached_heights(self) -> tuple[int, ...]:
        return self.heights

    def _descent(self, level: int) -> Bill:
        """Return the work of deriving the SEED and I of each tree down to `level`."""
        seeds = self._secrets(Part.MESSAGE, level)
        return [seeds, seeds._replace(bytes_out=_I_BYTES)]

    def lower_keygen_works(self) -> list[Bill]:
        keys = self.one_time_keys[::-1]
        return [
            self._descent(level) + self._tree(self.heights[level], keys[level])
            for level in range(1, self.trees)
        ]

    def _level_work(self, level: int, digest: Hashes, steps: float, cache_depth: int) -> Bill:
        """Return the work of Algorithm 3 at one level, and of its authentication path."""
        wots = self.one_time_keys[-1 - level]
        return [
            self._secrets(Part.MESSAGE, 1),  # the randomizer
            digest,
            self._secrets(Part.CHAINS, wots.len),
            *self._chains(wots.len, wots.full_steps - steps),
            *self._tree(self.heights[level] - cache_depth, wots),
        ]

    def bottom_work(
        self, steps: float, message_bytes: int, cache_depth: int, trials: int = 1
    ) -> Bill:
        bottom, digest = self.trees - 1, self._digest(message_bytes, trials)
        return self._descent(bottom) + self._level_work(bottom, digest, steps, cache_depth)

    def certify_work(self, level: int, steps: float, cache_depth: int) -> Bill:
        digest = self._hashes(Part.MESSAGE, 1, self.n + self._key_bytes)
        return self._level_work(level, digest, steps, cache_depth)

    def counter_work(self, message_bytes: int, trials: int) -> Bill:
        return [retries(self._digest(message_bytes), trials, COUNTER_BYTES)]

    def sign_work(
        self, steps: float, message_bytes: int, cache_depth: int = 0, trials: int = 1
    ) -> Bill:
        """Return the work of Algorithms 3 and 8."""
        chains = sum(wots.len for wots in self.one_time_keys)
        bill = [
            *self._descent(self.trees - 1),
            self._secrets(Part.MESSAGE, self.trees),  # each level's randomizer
            *self._digests(message_bytes, trials),
            self._secrets(Part.CHAINS, chains),
            *self._chains(chains, self.full_steps - steps),
        ]
        heights = (self.top_height - cache_depth, *self.heights[1:])
        for height, wots in zip(reversed(heights), self.one_time_keys, strict=True):
            bill += self._tree(height, wots)
        return bill

    def verify_work(self, steps: float, message_bytes: int) -> Bill:
        """Return the work of Algorithms 4b and 6a."""
        keys = self.one_time_keys
        path_bytes = [_TWEAK_BYTES + (1 + h) * self.n for h in self.heights]
        return [
            *self._digests(message_bytes),
            *self._chains(sum(wots.len for wots in keys), steps),
            *(self._hashes(Part.KEY, 1, wots.len * self.n) for wots in keys),
            self._hashes(Part.TREE, self.trees, self.n),
            *in_run("path", self._hashes(Part.TREE, sum(self.heights), 2 * self.n)),
            *(Runs(Part.TREE, self._primitive, "path", 1, sent, self.n) for sent in path_bytes),
        ]


def is_approved(hash_: str, n: int, heights: Iterable[int], widths: Iterable[int]) -> bool:
    """Return whether SP 800-208 approves the shape with these levels, for a grid too."""
    approved = (hash_, n) in FAMILIES
    for h, lg_w in zip(heights, widths, strict=True):
        approved &= is_among(h, APPROVED_HEIGHTS) & is_among(lg_w, APPROVED_WIDTHS)
    return approved
