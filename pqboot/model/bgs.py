"""BGS-CC (Ren and Yu, ePrint 2026/2502). core/slh_bgs.h has its bytes, coverage.py its security.

Each of r layers of trees is opened at one leaf. Every tree of a layer is committed to by a leaf of
every tree in the layer above, so a few hundred trees give as many paths as one tree of height r l.
"""

import random
from dataclasses import dataclass
from typing import ClassVar, Self, cast

import numpy as np
from numpy.typing import ArrayLike

from pqboot.base.errors import InputError, quoted
from pqboot.base.numbers import Range
from pqboot.model import coverage
from pqboot.model.components import FewTime
from pqboot.model.counts import Part
from pqboot.model.coverage import SumCode
from pqboot.model.fors_c import ForsC, parse_zero_bits
from pqboot.model.grids import axis, by_row, ceil_div, is_axis, power_of_two, real
from pqboot.model.grinding import COUNTER_BYTES, fraction_bytes
from pqboot.model.reuse import Floats, Integers
from pqboot.model.slh_hashes import SlhHashes
from pqboot.model.spec import Spec
from pqboot.model.trends import Trend
from pqboot.model.work import Bill

PREPRINT = (
    "BGS-CC rests on an unreviewed preprint (ePrint 2026/2502), which bounds only the coverage of "
    "a digest"
)
# Past these limits, two hashes would share an address.
HEIGHT, LAYERS, BITS, LENGTH = Range(1, 15), Range(2, 256), Range(0, 16), Range(0, 256)
MOST_OUTER_BITS = 31
_SUM = Range(0, 512)  # which bounds the verifier's table
_MOST_WORDS = 2**32 - 1
_MOST_WORK = 2e7  # a code's cases times their length, which then take seconds and about 1.5 GB


@dataclass(frozen=True)
class Bgs(FewTime):
    """2^b buckets of r layers of trees of height l. Layer 0 has 2^u trees, and the others 2^l.

    A grid holds only keys whose edges all have one length.

    >>> key = Bgs.of(SumCode((4, 4, 4, 4, 4, 4, 4, 8), 11), r=5, b=5, u=1, zero_bits=28)
    >>> key.signature_bytes(16), round(key.security_bits(h=15, signatures=2**16), 2)
    (740, 128.89)
    """

    l: int  # noqa: E741
    r: int
    b: int
    u: int
    e: int
    zero_bits: int
    guard: int
    edge: int  # the length of every edge, unless they are `uneven`
    rank_bits: int  # the fewest that can number its words
    uneven: tuple[int, ...] = ()

    title = "BGS-CC"
    keys: ClassVar = {
        **dict.fromkeys(("l", "r", "b", "u"), Trend.PARAMETER),
        "c": None,
        "e": Trend.PARAMETER,
        "zero_bits": ForsC.keys["zero_bits"],
    }
    c_name = "BGS"
    counter_bytes = COUNTER_BYTES
    caution = PREPRINT

    @classmethod
    def of(cls, code: SumCode, r: int, b: int, u: int, zero_bits: int) -> Self:
        *edges, guard = code.c
        uneven = tuple(edges) if len(set(edges)) > 1 else ()
        rank_bits = (code.words - 1).bit_length()
        return cls(len(edges), r, b, u, code.e, zero_bits, guard, edges[0], rank_bits, uneven)

    @classmethod
    def parse(cls, spec: Spec) -> Self:
        height, r = spec.integer("l", HEIGHT), spec.integer("r", LAYERS)
        b, u, c = spec.integer("b", BITS), spec.integer("u", BITS), spec.integers("c", LENGTH)
        if b + u > MOST_OUTER_BITS:
            raise InputError(f"b = {b}, u = {u}: b + u must be at most 31 to fit the hash address")
        if len(c) != height + 1:
            raise InputError(
                f"c = {quoted(spec.text('c'))}: must be l + 1 = {height + 1} lengths, joined by +: "
                "the edges from the root down, and then the guard"
            )
        code = SumCode(c, spec.integer("e", Range(0, min(sum(c), _SUM.most))))
        if code.words > _MOST_WORDS:
            raise InputError(
                f"c and e give {code.words:,} words, and must give fewer than 2^32; lower e"
            )
        if code.states * (code.e + coverage.MOST_VISITORS) > _MOST_WORK:
            raise InputError(
                f"c and e give {code.states:,} cases, which are too many to work out the security "
                "from; lower e, or give more edges the same length"
            )
        return cls.of(code, r, b, u, parse_zero_bits(spec))

    def _code(self, height: int, e: int, guard: int, edge: int) -> SumCode:
        return SumCode((*(self.uneven or (edge,) * height), guard), e)

    @property
    def _code_axes(self) -> tuple[int, int, int, int]:
        return self.l, self.e, self.guard, self.edge

    @property
    def code(self) -> SumCode:
        return self._code(*self._code_axes)

    @property
    def c(self) -> str:
        """Return the lengths as a name spells them."""

        def spelled(*row: int) -> list[float]:
            return cast(list[float], ["+".join(map(str, self._code(*row).c))])

        return cast(str, by_row(spelled, *self._code_axes)[0])

    def native(self) -> dict[str, object]:
        graph = {key: getattr(self, key) for key in ("l", "r", "b", "u", "e", "rank_bits")}
        graph |= {"c": self.code.c, "words": self.code.words}
        return {"graph": graph, "zero_bits": self.zero_bits}

    @property
    def _fraction_bytes(self) -> int:
        return fraction_bytes(self.b + self.u + self.r * (self.l + self.rank_bits))

    @property
    def digest_bytes(self) -> int:
        return ceil_div(self.zero_bits, 8) + self._fraction_bytes

    @property
    def mean_tries(self) -> float:
        return power_of_two(self.zero_bits)

    @property
    def longest_chain(self) -> int:
        return max(self.code.c) if not is_axis(self.l) else int(np.max([self.guard, self.edge]))

    def signature_bytes(self, n: int) -> int:
        return COUNTER_BYTES + n * (self.b + self.u + self.r * (self.l + 1))

    def working_bytes(self, n: int) -> int:
        """Return the room for each layer's leaf and rank, a word, and the table that ranks them."""
        return 6 * self.r + (self.l + 1) * (2 + 4 * (self.e + 1)) + n

    def _graphs(self, h: ArrayLike, other: ArrayLike) -> tuple[coverage.Graphs, Floats, Integers]:
        """Return its distinct rows, each with its value of `other`, and which one each row is."""
        columns = np.broadcast_arrays(*self._code_axes, self.r, self.u, axis(h) + self.b, other)
        rows, places = np.unique(
            np.array(columns, float).reshape(8, -1), axis=1, return_inverse=True
        )
        *shapes, r, u, bucket_bits = rows[:-1].astype(int)
        codes = [self._code(*row) for row in np.transpose(shapes).tolist()]
        return coverage.Graphs(codes, r, u, bucket_bits), rows[-1], places.reshape(columns[0].shape)

    def security_bits(self, h: int, signatures: float) -> float:
        graphs, counts, places = self._graphs(h, np.asarray(signatures, float))
        return real(self.zero_bits + axis(coverage.cover_bits(graphs, counts)[places]))

    def lg_signatures_at(self, h: Integers, bits: float) -> Floats:
        graphs, of_cover, places = self._graphs(h, bits - self.zero_bits)
        return coverage.lg_most_signatures(graphs, of_cover)[places]

    @property
    def _path_steps(self) -> int:
        """Return the steps in the edges from a leaf to its root."""
        return sum(self.uneven) if self.uneven else self.l * self.edge

    @property
    def _tree_steps(self) -> int:
        """Return the steps in all the chains of one tree. It has 2^(j + 1) edges of length c_j."""
        leaves = power_of_two(self.l)
        if self.uneven:
            return leaves * self.guard + sum(x << (j + 1) for j, x in enumerate(self.uneven))
        return leaves * self.guard + (2 * leaves - 2) * self.edge

    @property
    def graph_calls(self) -> int:
        """Return the calls in making a key."""
        return sum(self._graph)

    @property
    def _graph(self) -> tuple[int, int, int]:
        """Return the calls of PRF, F and H in making a key."""
        leaves, first, buckets = power_of_two(self.l), power_of_two(self.u), power_of_two(self.b)
        trees = buckets * (first + (self.r - 1) * leaves)
        nodes = trees * (2 * leaves - 1) + buckets * first - 1
        return trees * leaves, trees * self._tree_steps, nodes

    def sign_work(self, hashes: SlhHashes) -> Bill:
        secrets, steps, nodes = self._graph
        return [
            hashes.prf(Part.FORS, secrets),
            *hashes.f(Part.FORS, steps),
            *hashes.t(Part.FORS, nodes, 2),
        ]

    @property
    def verify_calls(self) -> int:
        return sum(self._verifying)

    @property
    def _verifying(self) -> tuple[int, int]:
        """Return the calls of F and of H in verifying, which are the same for every digest."""
        return self.r * (self.e + self._path_steps), self.b + self.u + self.r * (self.l + 1)

    def verify_work(self, hashes: SlhHashes, nodes: float) -> Bill:
        steps, joins = self._verifying
        return [*hashes.walks(Part.FORS, steps), *hashes.forks(Part.FORS, self.r, joins)]

    def selection(self, md: bytes, first_bit_is_highest: bool) -> dict[str, object]:
        """Return the bucket, the tree of layer 0, and each layer's leaf and word."""
        rest, one = int.from_bytes(md[-self._fraction_bytes :]), 256**self._fraction_bytes
        start, rest = divmod(rest << (self.b + self.u), one)
        leaves, words = [], []
        for _ in range(self.r):
            leaf, rest = divmod(rest << self.l, one)
            rank, rest = divmod(rest * self.code.words, one)
            leaves.append(leaf)
            words.append(self.code.word(rank))
        bucket, tree = divmod(start, 1 << self.u)
        return {"bucket": bucket, "firstTree": tree, "leaves": leaves, "words": words}

    def example(self, generator: random.Random) -> bytes:
        return bytes(ceil_div(self.zero_bits, 8)) + generator.randbytes(self._fraction_bytes)
