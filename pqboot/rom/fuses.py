"""What a test chip has in its fuses, and the inputs that try the check of a key against them."""

import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from pqboot.keys.key_hash import key_hash
from pqboot.rom.design import Design
from pqboot.rom.simulator import Vector


@dataclass(frozen=True)
class WithFuses(Vector):
    """An input on a chip whose fuses hold these hashes. Any further slots are blank."""

    hashes: tuple[bytes, ...] = ()
    revoked: int = 0  # a bit for each slot


def fuse_words(design: Design, vector: Vector) -> list[int]:
    """Return the mask of revoked slots, and then the words of each slot.

    Unless the vector says otherwise, the last slot holds the hash of its key.
    """
    slots, blank = design.features.key_slots, bytes(design.chosen.key_hash[1])
    if isinstance(vector, WithFuses):
        hashes, revoked = vector.hashes, vector.revoked
    else:
        hashes, revoked = (blank,) * (slots - 1) + (key_hash(design.chosen, vector.public_key),), 0
    burnt = b"".join(hashes).ljust(slots * len(blank), b"\0")
    return [revoked, *struct.unpack(f"<{len(burnt) // 4}I", burnt)]


def fuse_vectors(design: Design, valid: Vector, foreign: Vector) -> Iterator[Vector]:
    """Yield inputs whose signatures are valid, so that only the fuses decide.

    `foreign` is signed under another key than `valid`.
    """
    slots, own = design.features.key_slots, key_hash(design.chosen, valid.public_key)
    other, every_slot = key_hash(design.chosen, foreign.public_key), (1 << slots) - 1

    def made(name: str, hashes: Sequence[bytes], revoked: int = 0, of: Vector = valid) -> Vector:
        holders = sum(1 << slot for slot, each in enumerate(hashes) if each == own)
        trusted = of is valid and holders != 0 and not holders & revoked
        fields = vars(replace(of, name=name, valid=trusted))
        return WithFuses(**fields, hashes=tuple(hashes), revoked=revoked)

    yield made("key that is in no slot", [own] * slots, of=foreign)
    yield made("blank fuses", [])
    yield made("hash wrong in its first byte", [bytes([own[0] ^ 1]) + own[1:]] * slots)
    yield made("hash wrong in its last byte", [own[:-1] + bytes([own[-1] ^ 1])] * slots)
    yield made("key revoked in the first slot", [own, other][:slots], revoked=1)
    if slots > 1:
        others, last = [other] * (slots - 1), 1 << (slots - 1)
        yield made("key revoked in the last slot", [*others, own], revoked=last)
        yield made("key revoked in one of two slots", [own, own], revoked=2)
        yield made("every other slot revoked", [own, *others], revoked=every_slot - 1)
