"""The C hashes on their own, for known-answer tests and benchmarks."""

from typing import NamedTuple

from pqboot.reference._native import ffi, lib
from pqboot.reference.job import NativeJob, Options, check, constant
from pqboot.reference.message import Message


class _Hash(NamedTuple):
    name: str

    def native(self) -> dict[str, object]:
        """LMS takes any hash, so the smallest LMS set serves to name one."""
        return {"scheme": "LMS", "hash": self.name, "n": 16, "d": 1, "level": [{"h": 1, "lg_w": 1}]}


def digest(hash_name: str, message: bytes, length: int, options: Options | None = None) -> bytes:
    """
    >>> digest("sha256", b"abc", 4).hex()
    'ba7816bf'
    """
    out, (native, _head) = ffi.new("uint8_t[]", length), Message(message).native()
    check(lib.pqb_digest(out, length, NativeJob(_Hash(hash_name), options or Options()).c, native))
    return bytes(ffi.buffer(out))


def permute(hash_name: str, state: bytes) -> bytes:
    """The permutation under a sponge."""
    buffer = bytearray(state)
    check(lib.pqb_permute(ffi.from_buffer("uint8_t[]", buffer), len(buffer), constant(hash_name)))
    return bytes(buffer)


def spin(hash_name: str, compressions: int, options: Options) -> None:
    """Runs the bare vector kernel, which is the floor under any tree's time."""
    check(lib.pqb_spin_kernel(NativeJob(_Hash(hash_name), options).c, compressions))
