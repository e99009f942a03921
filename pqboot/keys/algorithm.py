"""A signature algorithm, as a key or a signed file names it."""

from dataclasses import dataclass

from pqboot.model.primitives import PREHASHES, Prehash

CLASSICAL = ("rsa", "rsa-pss", "rsa-bare", "ecdsa", "ed25519", "ed448")
SHA256, SHA384, SHA512 = (PREHASHES[f"SHA2-{bits}"] for bits in (256, 384, 512))


@dataclass(frozen=True)
class Algorithm:
    """What a file says of a key or a signature. Type codes say the rest of LMS and XMSS."""

    family: str  # a scheme, with "xmssmt" apart from "xmss", and RSA apart by its padding
    name: str | None = None  # of the set
    prehash: Prehash | None = None

    def __str__(self) -> str:
        words = {"xmssmt": "XMSS^MT", "lms": "bare LMS", "ed25519": "Ed25519", "ed448": "Ed448"}
        return self.name or words.get(self.family, self.family.removesuffix("-bare").upper())

    @property
    def classical(self) -> bool:
        return self.family in CLASSICAL
