"""The hash that stands for a public key in a chip's fuses."""

from pqboot import reference
from pqboot.model.parameter_set import ParameterSet


def key_hash(chosen: ParameterSet, public_key: bytes) -> bytes:
    """Return the hash that a verifier with key slots compares with its fuses.

    >>> import hashlib
    >>> from pqboot import parameter_set
    >>> key_hash(parameter_set("ML-DSA-44"), b"key") == hashlib.shake_256(b"key").digest(32)
    True
    """
    primitive, length = chosen.key_hash
    return reference.digest(primitive.name, public_key, length)
