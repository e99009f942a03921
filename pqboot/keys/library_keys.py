"""The signer and verifier of the sets that `cryptography` implements, on raw bytes."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import mldsa

from pqboot.base.errors import InputError
from pqboot.base.text import read_bytes
from pqboot.keys import classical, durable
from pqboot.keys.protocols import Data, Framing, RawSignature, opened
from pqboot.model.catalog import name_of
from pqboot.model.parameter_set import ParameterSet
from pqboot.reference import Counters, Message, Verdict, frame

MlDsaKey = mldsa.MLDSA44PrivateKey | mldsa.MLDSA65PrivateKey | mldsa.MLDSA87PrivateKey
ML_DSA_KEYS: dict[str, type[MlDsaKey]] = {
    "ml-dsa:k=4": mldsa.MLDSA44PrivateKey,
    "ml-dsa:k=6": mldsa.MLDSA65PrivateKey,
    "ml-dsa:k=8": mldsa.MLDSA87PrivateKey,
}
_PIECE_BYTES = 1 << 16


def _pieces(message: Message) -> Iterator[bytes]:
    yield message.head
    if message.file:
        yield from iter(partial(message.file.read, _PIECE_BYTES), b"")
    yield message.tail


def sign_ml_dsa(private: MlDsaKey, message: Message) -> bytes:
    """The library has no HashML-DSA, so it is given mu: FIPS 204, Algorithm 7, line 6."""
    state = hashlib.shake_256(hashlib.shake_256(private.public_key().public_bytes_raw()).digest(64))
    for piece in _pieces(message):
        state.update(piece)
    return private.sign_mu(state.digest(64))


@dataclass(frozen=True)
class LibrarySigner:
    """A PKCS #8 file of ML-DSA or a classical set, which keeps no count and so has no budget."""

    chosen: ParameterSet
    path: Path

    def generate(self, signatures: int | None, test: bool) -> bytes:
        private: MlDsaKey | classical.PrivateKey
        if self.chosen.post_quantum:
            private = ML_DSA_KEYS[self.chosen.spec].generate()
            public_key = private.public_key().public_bytes_raw()
        else:
            private = classical.generate(self.chosen.scheme, self.chosen.public_key_bytes)
            public_key = classical.raw_of(private.public_key())
        form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
        durable.create_secret(self.path, private.private_bytes(*form, serialization.NoEncryption()))
        return public_key

    def _load(self) -> MlDsaKey | classical.PrivateKey:
        """Read the key, which must be of the signer's set."""
        try:
            private = serialization.load_pem_private_key(read_bytes(self.path), password=None)
        except ValueError:
            private = None
        if isinstance(private, classical.PrivateKey):
            if classical.name_of(private.public_key()) == name_of(self.chosen):
                return private
        elif self.chosen.post_quantum and isinstance(private, ML_DSA_KEYS[self.chosen.spec]):
            return private
        raise InputError(f"{self.path}: the private key is damaged")

    def sign(self, image: Data, framing: Framing, trials: int = 1, rapid: str = "") -> RawSignature:
        private, (context, prehash, internal) = self._load(), framing
        with opened(image) as source:
            if not isinstance(private, classical.PrivateKey):
                message = frame(self.chosen, source, context, prehash, internal=internal)
                return RawSignature(sign_ml_dsa(private, message))
            algorithm = classical.usual_algorithm(private.public_key())
            prehash = algorithm.prehash or prehash
            message = frame(self.chosen, source, context, prehash, internal=internal)
            signature = classical.sign(private, algorithm, b"".join(_pieces(message)))
        return RawSignature(classical.as_pair(private.public_key(), signature))


@dataclass(frozen=True)
class LibraryVerifier:
    """It verifies the classical sets. The C reference verifies ML-DSA, and counts its work."""

    chosen: ParameterSet

    def verify(
        self, public_key: bytes, signed: RawSignature, image: Data, framing: Framing
    ) -> Verdict:
        key = classical.from_raw(public_key, self.chosen.scheme)
        # The driver would also take a key of another size, and an ECDSA signature as DER.
        sizes = self.chosen.public_key_bytes, self.chosen.signature_bytes
        if key is None or (len(public_key), len(signed.signature)) != sizes:
            return Verdict(False, Counters())
        algorithm = classical.usual_algorithm(key)
        with opened(image) as source:
            prehash = algorithm.prehash or framing.prehash
            message = frame(self.chosen, source, framing.context, prehash, signed.counter)
            valid = classical.verify(key, algorithm, signed.signature, b"".join(_pieces(message)))
        return Verdict(valid, Counters())
