"""The keystore.der that wolfBoot's keygen writes, which in spite of its name is not DER."""

import struct

# struct keystore_slot: its number, the key's type, the partitions that it may sign, and its size.
_SLOT = struct.Struct("<IIII")
_MOST_TYPE = 0xFF  # an image holds the same number in one byte
_SHORTEST_KEY_BYTES = 32


def keys_in(data: bytes) -> list[bytes]:
    """The key of each slot, or nothing unless slots that are numbered from 0 fill the file."""
    found: list[bytes] = []
    offset = 0
    while offset + _SLOT.size < len(data):
        number, key_type, _, size = _SLOT.unpack_from(data, offset)
        if number != len(found) or key_type > _MOST_TYPE or size < _SHORTEST_KEY_BYTES:
            return []
        offset += _SLOT.size + size
        found.append(data[offset - size : offset])
    return found if offset == len(data) else []
