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

    @property
    def commitment_bytes(self) -> int:
        """Return the size of the hash c~ that starts a signature, which has 2 lambda bits."""
        return 2 * self.collision_bits // 8


# Table 1, by k. Lambda is also the classical strength of each set's category.
_TABLE_1 = {
    4: _Row(4, 128, 18, 6, 80, 2),
    6: _Row(5, 192, 20, 4, 55, 3),
    8: _Row(7, 256, 20, 4, 75, 5),
}
_RHO_BYTES = 32  # of the seed of the matrix A
_DIGEST_BYTES = 64  # of tr, the hash of the key, and of mu, that of the message
_T1_BITS = 10  # of each coefficient in a public key (Algorithm 22)


def _packed_bytes(polynomials: int, bits: int) -> int:
    """Return the size of these polynomials, with `bits` for each of their 256 coefficients."""
    return polynomials * 256 * bits // 8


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
        ring = "ml_dsa_ring.h", "ml_dsa_ring.c", "ml_dsa_zetas.c"
        return "ml_dsa_room.h", "ml_dsa.h", "ml_dsa.c", *ring

    @property
    def code_name(self) -> str:
        return f"ml-dsa-{self.k}{_TABLE_1[self.k].columns}"

    @property
    def primitives(self) -> tuple[Primitive, ...]:
        return SHAKE128, SHAKE256

    @property
    def key_hash(self) -> tuple[Primitive, int]:
        """Return the start of tr, which a verifier computes anyway."""
        return SHAKE256, 32

    @property
    def frames_message(self) -> bool:
        return True

    @property
    def nist_category(self) -> int:
        return _TABLE_1[self.k].category

    @property
    def public_key_bytes(self) -> int:
        return _RHO_BYTES + _packed_bytes(self.k, _T1_BITS)

    @property
    def signature_bytes(self) -> int:
        row = _TABLE_1[self.k]
        hint_bytes = row.omega + self.k  # Algorithm 20
        return row.commitment_bytes + _packed_bytes(row.columns, row.z_bits) + hint_bytes

    def security_bits(self, signatures: float) -> float:
        return float(_TABLE_1[self.k].collision_bits)

    def verify_work(self, steps: float, message_bytes: int) -> Bill:
        """Return the hashing in Algorithm 8.

        Rejection sampling needs a sixth block for an entry of A, or a second for the challenge,
        with a chance under 2^-80. The count leaves those out.
        """
        row = _TABLE_1[self.k]
        entries, w1_bytes = self.k * row.columns, _packed_bytes(self.k, row.w1_bits)
        tr = Hashes(Part.KEY, SHAKE256, 1, self.public_key_bytes, _DIGEST_BYTES)
        mu = message_hashes(SHAKE256, _DIGEST_BYTES, message_bytes, _DIGEST_BYTES)
        challenge = Hashes(Part.MESSAGE, SHAKE256, 1, row.commitment_bytes, SHAKE256.block_bytes)
        # An entry's seed is rho, and a byte each for its column and its row.
        matrix = Hashes(Part.MATRIX, SHAKE128, entries, _RHO_BYTES + 2, 5 * SHAKE128.block_bytes)
        c_tilde = Hashes(Part.MESSAGE, SHAKE256, 1, _DIGEST_BYTES + w1_bytes, row.commitment_bytes)
        return [tr, mu, challenge, matrix, c_tilde]
