"""FORS+C (Hülsing, Kudinov, Ronen and Yogev, ePrint 2022/778). core/slh_fors_c.h has the bytes.

The signer grinds until the digest starts with `zero_bits` zeros. A forger's digest must have them
too, so each adds a bit of security, and the signature needs fewer trees.
"""

import random
from dataclasses import dataclass
from typing import ClassVar, Self

from pqboot.base.numbers import Range
from pqboot.model.fors import Fors
from pqboot.model.grids import ceil_div, power_of_two
from pqboot.model.grinding import COUNTER_BYTES, MOST_MESSAGE_TRIES, check_tries
from pqboot.model.spec import Spec
from pqboot.model.trends import Trend

_MOST_ZERO_BITS = MOST_MESSAGE_TRIES.bit_length() - 1


def parse_zero_bits(spec: Spec) -> int:
    zeros, remedy = spec.integer("zero_bits", Range(0, 64), "0"), f"give at most {_MOST_ZERO_BITS}"
    check_tries(f"zero_bits = {zeros}", 2**zeros, MOST_MESSAGE_TRIES, lambda: remedy)
    return zeros


@dataclass(frozen=True)
class ForsC(Fors):
    """FORS, on a digest that starts with `zero_bits` zeros.

    >>> round(ForsC(a=13, k=9, zero_bits=18).security_bits(h=66, signatures=2**64), 3)
    128.34
    """

    zero_bits: int = 0

    title = "FORS+C"
    keys: ClassVar = Fors.keys | {"zero_bits": Trend.PARAMETER | Trend.WITH_TRIES}
    axes = (*Fors.axes, "zero_bits")
    c_name = "FORS_C"
    counter_bytes = COUNTER_BYTES
    most_zero_bits = _MOST_ZERO_BITS

    @classmethod
    def of_shape(cls, a: int, k: int, zero_bits: int, nodes: int) -> Self:
        return cls(a, k, zero_bits)

    @classmethod
    def parse(cls, spec: Spec) -> Self:
        trees = Fors.parse(spec)
        return cls(trees.a, trees.k, parse_zero_bits(spec))

    @property
    def digest_bytes(self) -> int:
        return ceil_div(self.zero_bits, 8) + super().digest_bytes

    @property
    def mean_tries(self) -> float:
        return power_of_two(self.zero_bits)

    def signature_bytes(self, n: int) -> int:
        return COUNTER_BYTES + super().signature_bytes(n)

    @property
    def ground_bits(self) -> int:
        return self.zero_bits

    def example(self, generator: random.Random) -> bytes:
        return bytes(ceil_div(self.zero_bits, 8)) + generator.randbytes(super().digest_bytes)
