"""ML-DSA verification: FIPS 204."""

from dataclasses import dataclass
from typing import NamedTuple, Self

from pqboot.model.counts import Part
from pqboot.model.parameter_set import Native, ParameterSet, Symbols
from pqboot.model.primitives import SHAKE128, SHAKE256, Primitive
from pqboot.model.spec import Spec
from pqboot.model.work import Bill, Hashes, message_hashes


class _Row(NamedTuple):
    columns: int
    collision_bits: int  # lambda
    z_bits: int
    w1_bits: int
    omega: int
    category: int


# Table 1, by k. Lambda is also the classical strength of each set's category.
_TABLE_1 = {
    4: _Row(4, 128, 18, 6, 80, 2),
    6: _Row(5, 192, 20, 4, 55, 3),
    8: _Row(7, 256, 20, 4, 75, 5),
}


@dataclass(frozen=True)
class MlDsa(ParameterSet):
    """One of the three sets of FIPS 204, which k, the number of rows of its matrix, selects.

    >>> MlDsa(k=8).signature_bytes
    4627
    """

    k: int

    prefixes = ("ml-dsa",)
    kind = "lattice"
    has_arithmetic = True

    @classmethod
    def parse(cls, prefix: str, text: str) -> Self:
        return cls(int(Spec(text, ("k",)).choice("k", _TABLE_1)))

    @property
    def scheme(self) -> str:
        return "ml-dsa"

    def parameters(self) -> Symbols:
        return {"k": self.k}

    def native(self) -> Native:
        return {"scheme": "ML_DSA", "hash": SHAKE256.name, "k": self.k}

    @property
    def c_files(self) -> tuple[str, ...]:
        return ("ml_dsa.h", "ml_dsa.c", "ml_dsa_ring.h", "ml_dsa_ring.c")

    @property
    def code_name(self) -> str:
        return f"ml-dsa-{self.k}{_TABLE_1[self.k].columns}"

    @property
    def primitives(self) -> tuple[Primitive, ...]:
        return SHAKE128, SHAKE256

    @property
    def frames_message(self) -> bool:
        return True

    @property
    def nist_category(self) -> int:
        return _TABLE_1[self.k].category

    @property
    def public_key_bytes(self) -> int:
        return 32 + 32 * 10 * self.k

    @property
    def signature_bytes(self) -> int:
        row = _TABLE_1[self.k]
        return row.collision_bits // 4 + 32 * row.z_bits * row.columns + row.omega + self.k

    def security_bits(self, signatures: float) -> float:
        return float(_TABLE_1[self.k].collision_bits)

    def verify_work(self, steps: float, message_bytes: int) -> Bill:
        """Return the hashing in Algorithm 8.

        Rejection sampling needs a sixth block for an entry of A, or a second for the challenge,
        with a chance under 2^-80. The count leaves those out.
        """
        row = _TABLE_1[self.k]
        commitment_bytes = row.collision_bits // 4
        return [
            Hashes(Part.KEY, SHAKE256, 1, self.public_key_bytes, 64),
            message_hashes(SHAKE256, 64, message_bytes, 64),
            Hashes(Part.MESSAGE, SHAKE256, 1, commitment_bytes, SHAKE256.block_bytes),
            Hashes(Part.MATRIX, SHAKE128, self.k * row.columns, 34, 5 * SHAKE128.block_bytes),
            Hashes(Part.MESSAGE, SHAKE256, 1, 64 + 32 * row.w1_bits * self.k, commitment_bytes),
        ]
