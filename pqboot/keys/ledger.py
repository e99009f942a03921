"""The ledger: a second count of each stateful key's signatures, kept away from the key's folder.

A backup or a copy of a key brings its old count with it, but not its entry in the ledger. The
entry is raised after the key's own count and before the signature is made. So a crash leaves the
entry behind the key, which does no harm, and only an old copy of a key is ever behind its entry.
"""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

from pqboot.base.errors import InputError
from pqboot.keys import durable, envelope
from pqboot.keys.keyfile import WHOLE, PrivateKey
from pqboot.keys.system import system

VARIABLE = "PQBOOT_STATE_DIR"

_KIND = "ledger entry"
_MOST_BYTES = 512  # an entry lies in one sector, which a disk writes whole
_elsewhere: ContextVar[Path | None] = ContextVar("ledger", default=None)


def folder() -> Path:
    """A relative name is refused, since it would be another ledger in each working folder."""
    if elsewhere := _elsewhere.get():
        return elsewhere
    if not (given := os.environ.get(VARIABLE)):
        return system.state_folder() / "ledger"
    if not (state := Path(given).expanduser()).is_absolute():
        raise InputError(f"{VARIABLE} = {given!r}: must be an absolute path")
    return state / "ledger"


@contextmanager
def kept_in(temporary: Path) -> Iterator[None]:
    """Moves the ledger for the sake of keys that are made and destroyed within the block."""
    token = _elsewhere.set(temporary / "ledger")
    try:
        yield
    finally:
        _elsewhere.reset(token)


def path_of(private: PrivateKey) -> Path:
    """An entry is named after the public value that stands for the key's one-time keys.

    For a module that is its own root. Other modules share its public key, and a copy of it that
    joins other roots has a new public key over the same one-time keys.
    """
    public = private.public_key if private.module == WHOLE else private.own_root
    return folder() / hashlib.sha256(public).hexdigest()


def _encode(used: int) -> bytes:
    return envelope.seal(_KIND, b"used %030d\n" % used)


def _decode(data: bytes, path: Path) -> int:
    """An empty file is what a crash leaves of an entry that was being created."""
    if not data:
        return 0
    try:
        count = re.fullmatch(rb"used (\d{30})\n", envelope.unseal(_KIND, data, path))
    except InputError:
        count = None
    if not count:
        raise InputError(
            f"{path}: the key's entry in the ledger is damaged, so pqboot cannot tell whether the "
            "key is an old copy. Delete the entry, and run `pqboot key KEY --skip-to INDEX` with "
            "an index above that of every signature that the key has made"
        )
    return int(count[1])


def used_by(private: PrivateKey) -> int:
    """The signatures that the ledger knows this key to have made. It writes nothing."""
    path = path_of(private)
    with _explaining(path):
        if not path.exists():
            return 0
        with path.open("rb") as file, system.locked(file.fileno(), exclusive=False):
            return _decode(file.read(_MOST_BYTES), path)


@dataclass
class LedgerEntry:
    """One key's entry, while it is locked."""

    path: Path
    descriptor: int
    used: int

    def raise_to(self, used: int) -> None:
        """Stores the count durably. It never goes down."""
        self.used = max(self.used, used)
        with durable.naming(self.path):
            durable.overwrite_start(self.descriptor, _encode(self.used))


def _creating(path: str, flags: int) -> int:
    """No mode of `open` both creates a file and lets its first bytes be rewritten."""
    return os.open(path, flags | os.O_CREAT, 0o600)


@contextmanager
def locked(private: PrivateKey) -> Iterator[LedgerEntry]:
    """The key's entry, which has been written once already, so that it is known to be writable.

    Two copies of a key have two locks of their own, but share this one.
    """
    path = path_of(private)
    with ExitStack() as held:
        with _explaining(path):
            durable.make_folder(path.parent)
            file = held.enter_context(open(path, "r+b", buffering=0, opener=_creating))
            held.enter_context(system.locked(file.fileno(), exclusive=True))
            entry = LedgerEntry(path, file.fileno(), _decode(file.read(_MOST_BYTES), path))
            entry.raise_to(private.used)
            durable.sync_folder(path)
        yield entry


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OSError(
            error.errno,
            f"{error.strerror}. A stateful key signs only if this ledger can count its signatures; "
            f"to keep the ledger elsewhere, set {VARIABLE} to a folder that lasts",
            str(path.parent),
        ) from None
