"""What a search asks of the shapes that are proposed for it."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from pqboot.costs.costing import Costs, Workload
from pqboot.devices.pricing import Unpriced
from pqboot.devices.profile import Device
from pqboot.model.hash_based import HashBased
from pqboot.model.lms import APPROVED_HEIGHTS

LENGTHS = (16, 24, 32)
_NO_BOUND = 1 << 20  # No parameter is this large.


def height_for(signatures: int) -> int:
    """Return the height of the lowest tree that has this many leaves.

    >>> height_for(1), height_for(1024), height_for(1025)
    (1, 10, 11)
    """
    return max(1, (signatures - 1).bit_length())


class Heights(NamedTuple):
    """The least that a stateful key may have: in all, in its top tree, and below that tree."""

    total: int
    top: int = 0
    below: int = 0


class KeygenLimit(NamedTuple):
    """How many seconds a signer may take to build one tree."""

    signer: Device
    for_approved: float
    for_custom: float

    def allows(self, trees: HashBased, approved: bool) -> bool:
        """Return which of a grid of single trees can be built in time."""
        try:
            costs = Costs(trees, Workload(1, signer=self.signer))
            seconds = costs.signer_seconds(trees.keygen_work())
        except Unpriced:
            return True  # The signer has no price for this hash, so no height would help.
        return seconds <= (self.for_approved if approved else self.for_custom)


@dataclass(frozen=True)
class Requirements:
    """What every shape must meet, and which shapes may be left out as sure to lose."""

    security_bits: float
    signatures: int
    overuse: tuple[float, int] | None = None  # the bits that must be left after so many signatures
    variants: bool = False  # whether to try XMSS simple too
    hash: str = "sha256"  # a key of PRIMITIVES
    most_d: int = 22
    most_hp: int = 30
    most_a: int = 30
    most_k: int = 64
    custom: bool = True  # false where only approved shapes could be chosen
    symbols: Mapping[str, tuple[int, int]] = field(default_factory=dict)  # least and most
    heights: tuple[Heights, ...] = ()  # Any one will do. By default, room for the signatures does.
    keygen_limit: KeygenLimit | None = None
    others: tuple[Self, ...] = ()  # those of the stages that must use the very same set

    # The rest says which shapes may be pruned. By default a search wants every cost to be small,
    # and gains nothing from more security than it needs.
    # A verifier's code does not grow with its parameters: a taller tree can save a few bytes.
    for_code_size: bool = False
    # The numbers of signatures after which more security than is needed is still worth having.
    security_valued_after: tuple[int, ...] = ()
    exhaustive: bool = False  # true where more of some cost may be better, so nothing is pruned
    depth: int = 1  # A shape is left out only if this many others beat it.
    counts_grinding: bool = True  # false where a signer's tries count for nothing
    every_top_tree: bool = False  # true where it matters how HSS shares its work among its levels
    # The figures by which a grid's rows will be judged, where less is better. Each must be the sum
    # of a share for the few-time key and one for the hypertree, or rise with such a sum.
    judged_by: Callable[[HashBased], Iterable[ArrayLike]] | None = None

    def least(self, symbol: str) -> int:
        return self.symbols.get(symbol, (0, _NO_BOUND))[0]

    def most(self, symbol: str) -> int:
        return self.symbols.get(symbol, (0, _NO_BOUND))[1]

    def narrowed(self, symbol: str, bound: float, is_least: bool) -> Self:
        """Return these requirements, for only the shapes whose parameter keeps to this bound."""
        low, high = self.least(symbol), self.most(symbol)
        if is_least:
            low = max(low, math.ceil(min(bound, _NO_BOUND)))
        else:
            high = min(high, math.floor(bound))
        changes: dict[str, Any] = {"symbols": {**self.symbols, symbol: (low, high)}}
        if symbol in ("d", "a", "k"):
            changes[f"most_{symbol}"] = max(1, min(high, getattr(self, f"most_{symbol}")))
        return replace(self, **changes)

    def at_least(self, bits: float) -> Self:
        """Return these requirements, raised to these bits of security if they ask for fewer."""
        others = tuple(other.at_least(bits) for other in self.others)
        return replace(self, security_bits=max(bits, self.security_bits), others=others)

    @property
    def security(self) -> list[tuple[float, int]]:
        """Return every pair of bits and signatures that a set must meet."""
        own = [(self.security_bits, self.signatures)]
        if self.overuse:
            own.append(self.overuse)
        return own + [pair for other in self.others for pair in other.security]

    def most_useful_security(self, n: int) -> list[tuple[float, int]]:
        """Return the pairs past which a set of this n gains nothing by being stronger."""
        return self.security + [(8 * n, each) for each in self.security_valued_after]

    @property
    def lengths(self) -> tuple[int, ...]:
        """Return the values of n that are secure enough, shortest first."""
        least = max(self.least("n"), *(bits / 8 for bits, _ in self.security))
        return tuple(n for n in LENGTHS if n >= least)

    @property
    def keeps_beaten(self) -> bool:
        """Return whether a shape may be wanted although another has less of every cost."""
        return self.exhaustive or self.depth > 1

    @property
    def every_length(self) -> bool:
        """Return whether a longer n than is needed may win, although it adds to every cost."""
        return self.keeps_beaten or bool(self.security_valued_after)

    @property
    def stateful_heights(self) -> list[Heights]:
        """Return heights such that a stateful key serves every stage if it has any one of them."""
        signatures = max(self.signatures, self.overuse[1] if self.overuse else 0)
        trees = self.least("d")  # Each is at least 1 high, and an approved one is higher still.
        least = max(height_for(signatures), self.least("h"), trees)
        if_approved = trees * min(APPROVED_HEIGHTS)
        # A key has no security once it runs out, so it may pay to have room for these counts too.
        totals = (least, if_approved, *map(height_for, self.security_valued_after))
        ways = set(self.heights) or {Heights(max(least, total)) for total in totals}
        for other in self.others:  # A shared key needs the greater of each of the three heights.
            ways = {Heights(*map(max, a, b)) for a in ways for b in other.stateful_heights}
        return sorted(ways)

    @property
    def of_every_stage(self) -> list["Requirements"]:
        return [self, *self.others]

    def figures(self, grid: HashBased) -> list[ArrayLike] | None:
        """Return all that any stage judges a grid's rows by, or None if one does not say."""
        found: list[ArrayLike] = []
        for stage in self.of_every_stage:
            if not stage.judged_by:
                return None
            found += [np.broadcast_to(each, grid.rows or 1) for each in stage.judged_by(grid)]
        return found
