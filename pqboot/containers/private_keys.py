"""The keys that can sign a container: pqboot's own, and PKCS #8 files such as OpenSSL's."""

import secrets
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.serialization import load_der_private_key

from pqboot import reference
from pqboot.base.errors import InputError, about
from pqboot.base.private_keys import holds_private_key
from pqboot.base.text import read_bytes
from pqboot.containers import asn1
from pqboot.containers.algorithms import algorithm_of
from pqboot.containers.armor import unarmored
from pqboot.containers.public_keys import PublicKey
from pqboot.keys import classical
from pqboot.keys.algorithm import Algorithm
from pqboot.keys.framing import Data, Framing, classical_input, opened
from pqboot.keys.library_keys import ML_DSA_KEYS, MlDsaKey, sign_ml_dsa
from pqboot.keys.recheck import refuse_if_faulty
from pqboot.model.catalog import parameter_set
from pqboot.model.parameter_set import ParameterSet

_PKCS8 = asn1.sequence(  # RFC 5958, section 2
    version=asn1.INTEGER,
    algorithm=asn1.ALGORITHM,
    key=asn1.OCTETS,
    attributes_=asn1.implicit(0, asn1.set_of(asn1.ANY)),
    public_key_=asn1.implicit(1, asn1.BITS),
)
_ML_DSA = asn1.choice(  # RFC 9881, section 6
    seed=asn1.implicit(0, asn1.OCTETS),
    expanded=asn1.OCTETS,
    both=asn1.sequence(seed=asn1.OCTETS, expanded=asn1.OCTETS),
)
_SEED_BYTES = 32


def is_own(path: Path) -> bool:
    """Whether it is a key that counts its signatures. Anything unreadable is left to that code."""
    if not path.is_file():
        return True
    data = read_bytes(path)
    return data.startswith(b"pqboot ") or not holds_private_key(data)


def _ml_dsa(chosen: ParameterSet, encoded: bytes) -> MlDsaKey:
    forms = asn1.decode(encoded, _ML_DSA, "the private key")
    if forms.getName() == "expanded":
        raise InputError(
            "the ML-DSA key has no seed, only the expanded key, and pqboot needs the seed to "
            "sign; export the key again with its seed"
        )
    seed = bytes(forms["seed"] if forms.getName() == "seed" else forms["both"]["seed"])
    if len(seed) != _SEED_BYTES:
        raise InputError("the private key is damaged")
    return ML_DSA_KEYS[chosen.spec].from_seed_bytes(seed)


def _slh_dsa(chosen: ParameterSet, secret: bytes) -> reference.Key:
    """RFC 9909, section 7: SK.seed, SK.prf, PK.seed and PK.root."""
    assert chosen.hash_based
    n = chosen.hash_based.n
    if len(secret) == 4 * n:
        key = reference.keygen(chosen.hash_based, secret[: 3 * n])
        if key.public_key == secret[2 * n :]:
            return key
    raise InputError("the private key is damaged")


@dataclass(frozen=True)
class StatelessKey:
    """It keeps no count, and so is never of LMS or XMSS."""

    public: PublicKey
    chosen: ParameterSet | None  # None for a classical key
    _secret: classical.PrivateKey | MlDsaKey | reference.Key

    def __repr__(self) -> str:
        return f"StatelessKey({self.public.name})"

    @classmethod
    def load(cls, path: Path) -> Self:
        with about(path):
            blocks = unarmored(read_bytes(path))
            if len(blocks := [x for x in blocks if "PRIVATE" in x.label or not x.label]) != 1:
                raise InputError(f"holds {len(blocks)} private keys, and must hold one")
            return cls._parse(blocks[0].data)

    @classmethod
    def _parse(cls, der: bytes) -> Self:
        try:
            with suppress(ValueError, UnsupportedAlgorithm):
                if isinstance(key := load_der_private_key(der, None), classical.PrivateKey):
                    return cls(PublicKey.of_classical(key.public_key()), None, key)
        except TypeError:
            raise InputError(
                "the private key is encrypted; decrypt it first, for example with `openssl pkey`"
            ) from None
        info = asn1.decode(der, _PKCS8, "the private key")
        algorithm = algorithm_of(info["algorithm"])
        if algorithm and algorithm.family in ("hss", "xmss", "xmssmt"):
            raise InputError(
                "is another program's stateful key, and pqboot cannot keep its count of "
                "signatures. Use --public-key with --to-be-signed, and have that program sign the "
                "result"
            )
        if not algorithm or not algorithm.name or algorithm.prehash:
            raise InputError(
                "the private key is damaged, or of an algorithm that pqboot does not support"
            )
        chosen = parameter_set(algorithm.name)
        if chosen.hash_based:
            tree = _slh_dsa(chosen, bytes(info["key"]))
            return cls(PublicKey.of_set(chosen, tree.public_key), chosen, tree)
        lattice = _ml_dsa(chosen, bytes(info["key"]))
        return cls(
            PublicKey.of_set(chosen, lattice.public_key().public_bytes_raw()), chosen, lattice
        )

    def sign_digest(self, algorithm: Algorithm, digest: bytes) -> bytes:
        """With a classical key. EdDSA signs the digest as its message."""
        assert isinstance(self._secret, classical.PrivateKey)
        return classical.sign(self._secret, algorithm, digest)

    def sign(self, image: Data, framing: Framing, deterministic: bool = False) -> bytes:
        """An ECDSA signature comes as DER."""
        if deterministic and not isinstance(self._secret, reference.Key):
            raise InputError(
                "deterministic: only LMS, XMSS and SLH-DSA offer it; leave it out for this key"
            )
        if isinstance(self._secret, classical.PrivateKey):
            algorithm = classical.framed(self._secret.public_key(), framing)
            return self.sign_digest(algorithm, classical_input(algorithm.prehash, image))
        assert self.chosen
        with opened(image) as source:
            message = framing.message(self.chosen, source)
            if not isinstance(self._secret, reference.Key):
                return sign_ml_dsa(self._secret, message)
            key = self._secret
            opt_rand = None if deterministic else secrets.token_bytes(key.chosen.n)
            signature = reference.sign(key, message, opt_rand=opt_rand).signature
            refuse_if_faulty(
                reference.verify(key.chosen, key.public_key, signature, message),
                reference.recheck(key, message, signature),
            )
            return signature
