"""The hash that takes the image, block by block: the scheme's own, or else the pre-hash."""

from dataclasses import dataclass
from typing import Self

from pqboot import reference
from pqboot.model.primitives import PREHASHES, Primitive
from pqboot.reference.job import constant
from pqboot.reference.primitives import permute
from pqboot.rom.bench import library
from pqboot.rom.fitted.keccak import Keccak
from pqboot.rom.fitted.sha2 import Sha2
from pqboot.rom.fitted.survey import COUNTER_BYTES, SignatureSurvey

_SHA2 = {"sha256": Sha2(4), "sha512": Sha2(8)}
_KECCAK = {"keccak": Keccak(64), "keccak800": Keccak(32), "keccak800_12": Keccak(32, 10)}
_MU_BYTES = 64


def xor(first: bytes, second: bytes) -> bytes:
    """The shorter is taken to go on with zeros."""
    mixed = int.from_bytes(first, "little") ^ int.from_bytes(second, "little")
    return mixed.to_bytes(max(len(first), len(second)), "little")


@dataclass(frozen=True)
class ImageHash:
    primitive: Primitive
    state: bytes  # at the start of the block in which the image begins
    earlier_bytes: int  # those of the blocks before that one
    before: bytes  # what precedes the image in that block
    after: bytes  # what the verifier appends to the image
    digest_bytes: int

    @classmethod
    def of(cls, signed: SignatureSurvey) -> Self:
        if signed.valid.hashed_with:
            return cls._of_prehash(signed.valid.hashed_with)
        chosen, (primitive, state, absorbed) = signed.chosen, signed.message_hash
        waiting, size = absorbed % primitive.block_bytes, primitive.state_bytes
        # A sponge has already added its waiting bytes to the state, and SHA-2 keeps them after it.
        before = state[size : size + waiting] if primitive.function in _SHA2 else bytes(waiting)
        before += reference.frame(chosen, b"").head
        if not (trees := chosen.hash_based):
            return cls(primitive, state[:size], absorbed - waiting, before, b"", _MU_BYTES)
        ends_with_counter = chosen.grinding_counts and not chosen.stateful
        counter = signed.valid.signature[trees.n :][:COUNTER_BYTES] if ends_with_counter else b""
        # SLH-DSA takes the whole digest of SHA-2, and stretches it by MGF1.
        is_slh_dsa = chosen.native()["scheme"] == "SLH_DSA"
        length = (primitive.digest_bytes or trees.digest_bytes) if is_slh_dsa else trees.n
        return cls(primitive, state[:size], absorbed - waiting, before, counter, length)

    @classmethod
    def _of_prehash(cls, name: str) -> Self:
        (ffi, lib), prehash = library(), PREHASHES[name]
        primitive, state = prehash.primitive, ffi.new("uint8_t[200]")
        if primitive.function in _SHA2:
            lib.pqb_bench_prehash_start(state, constant(primitive.name), prehash.oid_byte)
        start = bytes(state)[: primitive.state_bytes]
        return cls(primitive, start, 0, b"", b"", prehash.digest_bytes)

    @property
    def sha2(self) -> Sha2 | None:
        return _SHA2.get(self.primitive.function)

    @property
    def keccak(self) -> Keccak | None:
        return _KECCAK.get(self.primitive.function)

    @property
    def block_bytes(self) -> int:
        return self.primitive.block_bytes

    @property
    def word_bytes(self) -> int:
        return 8 if self.primitive.function in ("sha512", "keccak") else 4

    def _next(self, state: bytes, block: bytes) -> bytes:
        if self.sha2:
            return self.sha2.compress(state, block)
        name = "shake256" if self.primitive.function == "keccak" else self.primitive.name
        return permute(name, xor(state, block))

    def state_after(self, image: bytes) -> bytes:
        """The chaining value or the sponge's state, after the blocks that these bytes complete."""
        state, data, size = self.state, self.before + image, self.block_bytes
        for at in range(0, len(data) - size + 1, size):
            state = self._next(state, data[at : at + size])
        return state

    def padding(self, image: bytes) -> bytes:
        """FIPS 180-4, section 5.1, or FIPS 202, appendix B.2. Gimli's ends beyond its block."""
        length, size = self.earlier_bytes + len(self.before + image + self.after), self.block_bytes
        if self.sha2:
            zeros = -(length + self.primitive.padding_bytes) % size
            return b"\x80" + bytes(zeros) + (8 * length).to_bytes(size // 8)
        if not self.keccak:
            return xor(b"\x01", bytes(len(self.state) - 1 - length % size) + b"\x01")
        name = self.primitive.name
        first = b"\x1f" if name.startswith("shake") else b"\x06" if "sha3" in name else b"\x01"
        return xor(first, bytes(size - 1 - length % size) + b"\x80")

    def digest(self, image: bytes) -> bytes:
        data, padding = image + self.after, self.padding(image)
        if self.sha2:
            return self.sha2.swapped(self.state_after(data + padding))[: self.digest_bytes]
        whole = self.before + data
        last = whole[len(whole) - len(whole) % self.block_bytes :] + padding
        state, out = self.state_after(data), b""
        while len(out) < self.digest_bytes:
            state, last = self._next(state, last), b""
            out += state[: self.block_bytes]
        return out[: self.digest_bytes]
