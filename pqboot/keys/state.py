"""Counting a key's signatures, so that no one-time key is ever given out twice.

The count is rewritten in place. A fresh file renamed over the old one would leave a stale state
under each hard link and a second copy of the secret after a crash, and would shed the lock. The
count and the checksum lie in the first sector, which a disk writes whole; PostgreSQL's control
file rests on the same assumption. If one ever did tear, the checksum would refuse the key.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from pqboot.base.errors import InputError, Refused
from pqboot.base.figures import count_text
from pqboot.base.text import MOST_FILE_BYTES
from pqboot.keys import durable, envelope, ledger
from pqboot.keys.keyfile import KIND, PrivateKey
from pqboot.keys.system import system


@contextmanager
def locked(path: Path, writing: bool) -> Iterator[tuple[int, PrivateKey]]:
    """The open file and its key. The lock is on the file itself, whichever name led to it."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path}: a key must be a regular file, not a folder, pipe or device")
    while True:
        with (
            path.open("r+b" if writing else "rb", buffering=0) as file,
            system.locked(file.fileno(), exclusive=writing),
        ):
            if system.still_named(file.fileno(), path):  # else it was replaced during the wait
                yield file.fileno(), PrivateKey.decode(file.read(MOST_FILE_BYTES), path)
                return


def load(path: Path) -> PrivateKey:
    with locked(path, writing=False) as (_, private):
        return private


def check_can_sign(private: PrivateKey, path: Path) -> None:
    if not private.public_key:
        raise InputError(
            f"{path}: module {private.module} cannot sign until it has every module's root; run "
            f"`pqboot key {path} --join` with the other modules' .root files"
        )
    if private.used >= private.signatures:
        raise Refused(
            f"{path}: the key is used up: it has made its {count_text(private.signatures)} "
            "signatures. Make a new key."
        )


def _replaced(path: Path) -> InputError:
    return InputError(
        f"{path}: the key file was replaced while it was in use; find out what replaced it "
        "before you sign again, since an older copy would reuse one-time keys"
    )


def old_copy(path: Path, private: PrivateKey, used: int, witness: object) -> InputError:
    """The refusal of a key that `witness` shows to have made `used` signatures, if not more."""
    first = private.indices.start
    return InputError(
        f"{path}: is a copy or came from a backup, and would use a one-time key twice: its next "
        f"index is {first + private.used}, and {witness} shows that index {first + used - 1} has "
        f"been used. Sign with the newest copy. If that is lost, run `pqboot key {path} --skip-to "
        f"INDEX`, where INDEX is {first + used} or more, and above that of every signature that "
        "any copy has made"
    )


def load_with_ledger(path: Path) -> tuple[PrivateKey, int]:
    """The key, and the signatures that the ledger knows it to have made, at one moment."""
    with locked(path, writing=False) as (_, private):
        return private, ledger.used_by(private) if private.chosen.stateful else 0


def load_for_signing(path: Path) -> PrivateKey:
    """Refuses a key that cannot sign, without writing anything. Taking a turn checks again."""
    private, used = load_with_ledger(path)
    if used > private.used:
        raise old_copy(path, private, used, f"the ledger in {ledger.folder()}")
    check_can_sign(private, path)
    return private


def check_against(path: Path, index: int, witness: Path | str, is_proven: bool) -> None:
    """Refuses a key that has not counted its own signature at `index`, which `witness` holds.

    The ledger keeps a proven index, so that moving the file away does not undo the refusal. It
    does not keep the index of a damaged signature, since one flipped bit could end the key.
    """
    with locked(path, writing=False) as (_, private):
        if index not in private.indices:
            return  # another module made the signature
        if (used := index - private.indices.start + 1) > private.used:
            if is_proven:
                with ledger.locked(private) as entry:
                    entry.raise_to(used)
            raise old_copy(path, private, used, f"its signature in {witness}")


@contextmanager
def _counting(
    path: Path, descriptor: int, private: PrivateKey
) -> Iterator[tuple[ledger.LedgerEntry | None, Callable[[int], None]]]:
    """The key's entry in the ledger, and a function that stores a count in the key and in that.

    Each sync is tried first, since one that fails after the count would cost a signature.
    """
    with durable.naming(path):
        system.sync(descriptor)
    durable.check_syncable(path)  # the file may also have only just been given this name
    with ledger.locked(private) if private.chosen.stateful else nullcontext() as entry:

        def store(used: int) -> None:
            with durable.naming(path):
                _count(descriptor, used, path)
            if entry:
                entry.raise_to(used)
            if not system.still_named(descriptor, path):
                raise _replaced(path)

        yield entry, store


class Reservation(NamedTuple):
    """A locked key, as it is now."""

    private: PrivateKey
    count_one: Callable[[], None]
    entry: ledger.LedgerEntry | None  # a stateless key has none


@contextmanager
def reserving(path: Path, expected: PrivateKey) -> Iterator[Reservation]:
    """Holds the locks of a key that may make its next signature."""
    with locked(path, writing=True) as (descriptor, private):
        if replace(private, used=expected.used) != expected or private.used < expected.used:
            raise _replaced(path)
        check_can_sign(private, path)
        with _counting(path, descriptor, private) as (entry, store):
            if entry and entry.used > private.used:
                raise old_copy(path, private, entry.used, f"the ledger in {ledger.folder()}")
            yield Reservation(private, partial(store, private.used + 1), entry)


def reserve(path: Path, expected: PrivateKey) -> PrivateKey:
    """Counts one more signature on the disk, and returns the key as it was before."""
    with reserving(path, expected) as (private, count, _):
        count()
        return private


def skip_to(path: Path, index: int) -> None:
    """Makes `index` the next one-time key, and gives up the unused ones before it for good."""
    with locked(path, writing=True) as (descriptor, private):
        if not private.chosen.stateful:
            raise InputError(f"skip_to: is for LMS, HSS and XMSS keys; {path} has no index")
        check_can_sign(private, path)
        first = private.indices.start
        with _counting(path, descriptor, private) as (entry, store):
            assert entry
            least, last = first + entry.used, first + private.signatures - 1
            if least > last:
                raise Refused(f"{path}: another copy has used the key up. Make a new key.")
            if not least <= index <= last:
                raise InputError(
                    f"skip_to = {index}: must be from {least}, the first index that is not known "
                    f"to be used, to {last}, the key's last"
                )
            store(index - first)


def _count(descriptor: int, used: int, path: Path) -> None:
    """Changes the count and the checksum, and no other byte, whichever release wrote them."""
    before = durable.read_start(descriptor, MOST_FILE_BYTES)
    count, rest = envelope.unseal(KIND, before, path).split(b"\n", 1)
    after = envelope.seal(KIND, b"used %0*d\n" % (len(count) - len("used "), used) + rest)
    durable.overwrite_start(descriptor, after[: -len(rest)])
