"""The hash functions, as far as their cost and strength go."""

import re
from collections import ChainMap
from dataclasses import dataclass

from pqboot.base.errors import InputError, one_of
from pqboot.model.grids import ceil_div

NO_C = "has no C code to check it against or to run, so pqboot can only give its costs"


@dataclass(frozen=True, eq=False)
class Primitive:
    """A hash function. `function` names the compression function that a device prices."""

    name: str
    code: int  # in private-use LMS typecodes, and so in stored keys: never renumber
    function: str
    block_bytes: int
    padding_bytes: int
    state_bytes: int
    strength_bits: int  # against second preimages; for a sponge, half its capacity
    digest_bytes: int | None = None  # None for a sponge that gives any length

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> tuple[object, ...]:
        """A hash equals only itself, so a pickle must give back the very same one."""
        return _unpickled, (self.name,)

    @property
    def c_name(self) -> str:
        """Return its name in enum pqb_hash_id. A user's own hash has none."""
        if self.name not in PRIMITIVES:
            raise InputError(f"the hash {self.name} {NO_C}")
        return self.name

    def blocks(self, bytes_in: int, bytes_out: int) -> int:
        """Return the compressions in one call (FIPS 180-4, section 5.1; FIPS 202, Algorithm 8).

        >>> SHA256.blocks(55, 32), SHA256.blocks(56, 32), SHAKE128.blocks(34, 840)
        (1, 2, 5)
        """
        absorbing = ceil_div(bytes_in + self.padding_bytes, self.block_bytes)
        if self.digest_bytes:
            return absorbing
        # The last permutation of the input already gives the first block of output.
        return absorbing + ceil_div(bytes_out, self.block_bytes) - 1


SHA256 = Primitive("sha256", 0, "sha256", 64, 9, 32, 256, digest_bytes=32)
SHA512 = Primitive("sha512", 1, "sha512", 128, 17, 64, 512, digest_bytes=64)
SHAKE128 = Primitive("shake128", 2, "keccak", 168, 1, 200, 128)
SHAKE256 = Primitive("shake256", 3, "keccak", 136, 1, 200, 256)

# By the name that a spelled-out set uses. In upper case, each is an enum pqb_hash_id too.
PRIMITIVES = {
    primitive.name: primitive
    for primitive in (
        SHA256,
        SHA512,
        SHAKE128,
        SHAKE256,
        Primitive("keccak800", 4, "keccak800", 68, 1, 100, 128),
        Primitive("keccak800-12", 5, "keccak800_12", 68, 1, 100, 128),
        Primitive("keccak800-r512", 6, "keccak800", 64, 1, 100, 144),
        Primitive("keccak800-12-r512", 7, "keccak800_12", 64, 1, 100, 144),
        Primitive("gimli", 8, "gimli", 16, 1, 48, 128),
    )
}
FUNCTIONS = tuple(dict.fromkeys(primitive.function for primitive in PRIMITIVES.values()))
OWN_HASHES: dict[str, Primitive] = {}  # those that a user has defined
EVERY_HASH = ChainMap(OWN_HASHES, PRIMITIVES)


def hash_named(name: str) -> Primitive:
    """Return `EVERY_HASH[name]`, but sooner. A user's own hash never has a bundled one's name."""
    return PRIMITIVES.get(name) or OWN_HASHES[name]


def every_function() -> tuple[str, ...]:
    """Return the compression functions that a profile may price."""
    return (*FUNCTIONS, *(each.function for each in OWN_HASHES.values()))


@dataclass(frozen=True)
class Prehash:
    """A hash of the image that is signed in its place: FIPS 205, section 10.2.2."""

    name: str
    oid_byte: int  # the last arc of 2.16.840.1.101.3.4.2
    hashlib_name: str
    digest_bytes: int
    primitive: Primitive

    @property
    def collision_bits(self) -> int:
        """Return the work to find two images with one digest, which caps a signature on it."""
        return 8 * self.digest_bytes // 2

    @property
    def nist_category(self) -> int:
        """Return NIST's category for that work, or 0 if it is below them all.

        Categories 2 and 4 are defined by collisions in SHA-256 and SHA-384.
        """
        return {128: 2, 192: 4, 256: 5}.get(self.collision_bits, 0)


def _sha3(bits: int, oid_byte: int) -> Prehash:
    rate_bytes = 200 - 2 * bits // 8  # The capacity is twice the digest (FIPS 202, section 6.1).
    no_code = -1  # No set is built on SHA-3.
    sponge = Primitive(f"sha3-{bits}", no_code, "keccak", rate_bytes, 1, 200, bits, bits // 8)
    return Prehash(f"SHA3-{bits}", oid_byte, f"sha3_{bits}", bits // 8, sponge)


PREHASHES = {
    prehash.name: prehash
    for prehash in (
        Prehash("SHA2-256", 1, "sha256", 32, SHA256),
        Prehash("SHA2-384", 2, "sha384", 48, SHA512),
        Prehash("SHA2-512", 3, "sha512", 64, SHA512),
        Prehash("SHA2-224", 4, "sha224", 28, SHA256),
        Prehash("SHA2-512/224", 5, "sha512_224", 28, SHA512),
        Prehash("SHA2-512/256", 6, "sha512_256", 32, SHA512),
        _sha3(224, 7),
        _sha3(256, 8),
        _sha3(384, 9),
        _sha3(512, 10),
        Prehash("SHAKE-128", 11, "shake_128", 32, SHAKE128),
        Prehash("SHAKE-256", 12, "shake_256", 64, SHAKE256),
    )
}


def _unpickled(name: str) -> Primitive:
    return ({x.primitive.name: x.primitive for x in PREHASHES.values()} | {**EVERY_HASH})[name]


def find_prehash(name: str) -> Prehash:
    """Return the pre-hash with this ACVP name or everyday name.

    >>> find_prehash("sha-384").name, find_prehash("SHAKE256").name
    ('SHA2-384', 'SHAKE-256')
    """
    everyday = {
        spelling.replace("-", ""): known
        for known in PREHASHES
        for spelling in (known, known.replace("SHA2", "SHA"))
    }
    spelled = everyday.get(re.sub("[-_]", "", name.upper()), name)
    return PREHASHES[one_of("prehash", spelled, PREHASHES)]
