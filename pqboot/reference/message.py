"""What gets signed: the framing of FIPS 204 and FIPS 205, and images too large to hold."""

import hashlib
import io
import os
import stat
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, BinaryIO, cast

from pqboot.base.errors import InputError
from pqboot.model.primitives import Prehash
from pqboot.reference._native import ffi
from pqboot.reference.sets import Scheme

_HASH_OID_STEM = bytes.fromhex("06096086480165030402")
MOST_CONTEXT_BYTES = 255


def _system_file(file: BinaryIO) -> int:
    """On Windows, a descriptor means something only to the C runtime that gave it out."""
    if sys.platform == "win32":
        import msvcrt

        return msvcrt.get_osfhandle(file.fileno())
    return file.fileno()


@dataclass(frozen=True)
class Message:
    """`head`, followed by all of an open regular file if there is one, and then `tail`."""

    head: bytes
    file: BinaryIO | None = None
    tail: bytes = b""

    @property
    def file_bytes(self) -> int:
        if not self.file:
            return 0
        status = os.fstat(self.file.fileno())
        if not stat.S_ISREG(status.st_mode):
            raise InputError(f"{self.file.name}: must be a regular file, not a pipe or device")
        return status.st_size

    def native(self) -> tuple[Any, Any]:
        """Return a pqb_message, and the buffers that must outlive it."""
        head, tail = (ffi.from_buffer("uint8_t[]", each) for each in (self.head, self.tail))
        file = _system_file(self.file) if self.file else -1
        fields = head, len(head), file, self.file_bytes, tail, len(tail)
        return ffi.new("pqb_message *", fields), (head, tail)


@dataclass(frozen=True)
class Unfinished(Message):
    """A message that the signer ends with a counter of its choice: Wagner et al., section 5.1.

    Where the image is pre-hashed, it ends with what `prehash` makes of that counter instead.
    """

    prehash: Callable[[bytes], bytes] | None = None


def _prehasher(image: bytes | BinaryIO, prehash: Prehash) -> Callable[[bytes], bytes]:
    """Read the image once, and return a function that gives its digest with any ending."""
    stream = io.BytesIO(image) if isinstance(image, bytes) else image
    stream.seek(0)
    read: Any = hashlib.file_digest(cast(io.BufferedIOBase, stream), prehash.hashlib_name)

    def finish(ending: bytes) -> bytes:
        state = read.copy()
        state.update(ending)
        return bytes(state.digest() if state.digest_size else state.digest(prehash.digest_bytes))

    return finish


def _check_context(chosen: Scheme, context: bytes) -> None:
    if len(context) > MOST_CONTEXT_BYTES:
        raise InputError(f"context has {len(context)} bytes: at most 255 are allowed")
    if context and not chosen.frames_message:
        raise InputError(
            f"context: {chosen.scheme} has no context string; only SLH-DSA and ML-DSA take one"
        )


def unfinished(
    chosen: Scheme, image: bytes | BinaryIO, context: bytes = b"", prehash: Prehash | None = None
) -> Unfinished:
    """Return what `frame` does, but for an LMS or XMSS signer that is to choose the counter."""
    _check_context(chosen, context)
    if prehash:
        return Unfinished(b"", prehash=_prehasher(image, prehash))
    return Unfinished(image) if isinstance(image, bytes) else Unfinished(b"", image)


def frame(
    chosen: Scheme,
    image: bytes | BinaryIO,
    context: bytes = b"",
    prehash: Prehash | None = None,
    counter: bytes = b"",
    internal: bool = False,
) -> Message:
    """Return M' (FIPS 205, Algorithms 22 and 23), or for other schemes the image or its digest.

    A rapid signature's `counter` is taken as the last bytes of the image. The `internal` interface
    (Algorithms 19 and 20) takes the image itself for M'.

    >>> from pqboot.model.catalog import parameter_set
    >>> frame(parameter_set("ML-DSA-44"), b"image", context=b"rom").head
    b'\\x00\\x03romimage'
    """
    _check_context(chosen, context)
    if internal and not chosen.frames_message:
        raise InputError(
            f"internal: {chosen.scheme} has no internal interface; only SLH-DSA and ML-DSA have one"
        )
    if internal and (context or prehash):
        raise InputError(
            "internal: that interface takes neither a context nor a pre-hash; leave them out"
        )
    head = b""
    if chosen.frames_message and not internal:
        head = bytes([prehash is not None, len(context)]) + context
        head += _HASH_OID_STEM + bytes([prehash.oid_byte]) if prehash else b""
    if prehash:
        return Message(head + _prehasher(image, prehash)(counter))
    if isinstance(image, bytes):
        return Message(head + image, tail=counter)
    return Message(head, image, counter)
