"""Whether the C extension was built. This module can be imported without it."""

from importlib.util import find_spec


def available() -> bool:
    return find_spec("pqboot.reference._native") is not None
