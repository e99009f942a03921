"""What every signer and verifier offers. Keys and signatures are the standards' raw bytes."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import BinaryIO, NamedTuple, Protocol, TypeAlias

from pqboot.model.primitives import Prehash
from pqboot.reference import Verdict

Data: TypeAlias = bytes | str | Path  # the bytes, or the file that holds them


class Framing(NamedTuple):
    """What signer and verifier must agree on, beside the image."""

    context: bytes = b""
    prehash: Prehash | None = None  # RSA and ECDSA always sign a digest of their own
    internal: bool = False  # the interface of FIPS 204 and FIPS 205 that frames nothing


class RawSignature(NamedTuple):
    signature: bytes
    counter: bytes = b""  # of a rapid signature: the image, then this, was signed


class Signer(Protocol):
    """One private key."""

    def generate(self, signatures: int | None, test: bool) -> bytes:
        """Makes the key, never over another, and returns the public one."""

    def sign(self, image: Data, framing: Framing, trials: int = 1, rapid: str = "") -> RawSignature:
        """A scheme that has no rapid signatures ignores `trials` and `rapid`."""


class Verifier(Protocol):
    """Of one set, whatever set a key or a signature claims to be of."""

    def verify(
        self, public_key: bytes, signed: RawSignature, image: Data, framing: Framing
    ) -> Verdict:
        """Its counters are empty unless the C reference did the work."""


def opened(image: Data) -> AbstractContextManager[bytes | BinaryIO]:
    """An image in the form that `reference.frame` takes. A file is streamed, never loaded."""
    return nullcontext(image) if isinstance(image, bytes) else Path(image).open("rb")
