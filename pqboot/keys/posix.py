"""Locks, syncs and private files on Linux and macOS."""

import errno
import fcntl
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

assert sys.platform != "win32"  # this tells mypy where the module applies

REPLACES_OPEN_FILES = True
HOW_TO_MAKE_PRIVATE = "chmod 600 it"


def state_folder() -> Path:
    return platformdirs.user_state_path("pqboot")


@contextmanager
def locked(descriptor: int, exclusive: bool) -> Iterator[None]:
    """Waits for a lock on the file itself, by any name. The caller closes the file afterwards."""
    fcntl.flock(descriptor, fcntl.LOCK_EX if exclusive else fcntl.LOCK_SH)
    yield


@contextmanager
def _opened_folder(folder: Path) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


@contextmanager
def locked_folder(folder: Path) -> Iterator[None]:
    with _opened_folder(folder) as descriptor, locked(descriptor, exclusive=True):
        yield


def still_named(descriptor: int, path: Path) -> bool:
    """Whether `path` leads to the open file."""
    return os.path.samestat(os.fstat(descriptor), path.stat())


def sync(descriptor: int) -> None:
    """On macOS, fsync(2) leaves the data in the drive's own cache, and F_FULLFSYNC flushes that."""
    if (full := getattr(fcntl, "F_FULLFSYNC", None)) is not None:
        try:
            fcntl.fcntl(descriptor, full)
            return
        except OSError as error:
            # Some file systems lack it. Any other failure means that the data may be lost.
            if error.errno not in (errno.ENOTSUP, errno.EOPNOTSUPP, errno.EINVAL, errno.ENOTTY):
                raise
    os.fsync(descriptor)


def sync_entries(folder: Path) -> None:
    with _opened_folder(folder) as descriptor:
        sync(descriptor)


def replace(draft: Path, path: Path) -> None:
    draft.replace(path)


def create_private_file(path: Path) -> None:
    """Makes a new, empty file, which no other user can open at any time."""
    path.touch(0o600, exist_ok=False)


def create_private_folder(folder: Path) -> None:
    folder.mkdir(0o700)


def is_open_to_others(path: Path) -> bool:
    return bool(path.stat().st_mode & 0o077)
