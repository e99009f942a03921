"""Recognising a private key, whichever program wrote it, so that no output replaces one."""

import re
from pathlib import Path

# What a pqboot key keeps beside it, as suffixes to the key's whole name.
COMPANIONS = (".pub", ".cache", ".root", ".trees")

_SEARCHED_BYTES = 1 << 20  # a PEM key may follow a chain of certificates
_SEQUENCE = rb"\x30(?:[\x00-\x80]|\x81.|\x82..|\x83...)"

# Marks rather than parsers: a damaged or encrypted key, or one of an unknown algorithm, counts too.
_MARKS = (
    rb"\Apqboot private key",
    rb"\Apqboot platform state,",  # it holds a rehearsal's MAC key
    rb"-{4,5} ?BEGIN [A-Z0-9 -]{0,60}PRIVATE KEY[A-Z ]*-{4,5}\s+\w",  # PEM, OpenSSH, OpenPGP
    rb"\APuTTY-User-Key-File",
    rb"\A" + _SEQUENCE + rb"\x02\x01[\x00\x01\x03][\x30\x02\x04]",  # PKCS #8, #1 and #12, SEC 1
    # Encrypted PKCS #8, which opens with an algorithm of PKCS #5 or #12.
    rb"\A" + _SEQUENCE * 2 + rb"\x06.\x2a\x86\x48\x86\xf7\x0d\x01[\x05\x0c]",
)


def holds_private_key(data: bytes) -> bool:
    return any(re.search(mark, data[:_SEARCHED_BYTES], re.DOTALL) for mark in _MARKS)


def starts_as_private_key(data: bytes) -> bool:
    """Whether the bytes are a key, as opposed to having a PEM key somewhere within them."""
    return any(re.match(mark, data[:_SEARCHED_BYTES], re.DOTALL) for mark in _MARKS)


def is_private_key(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return holds_private_key(file.read(_SEARCHED_BYTES))


def key_that_owns(path: Path) -> Path | None:
    """The private key that keeps a file of this name beside it, whether or not it is there now."""
    key = path.with_suffix("") if path.suffix in COMPANIONS else None
    return key if key and is_private_key(key) else None
