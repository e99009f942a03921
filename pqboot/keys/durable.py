"""Files that appear whole or not at all, and are still there after a power cut."""

import errno
import os
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from pqboot.base.errors import InputError
from pqboot.base.outputs import check_replaceable
from pqboot.keys.keyfile import real_path
from pqboot.keys.system import system


def sync_folder(path: Path) -> None:
    """Syncs the entry that names `path`, which a sync of the file itself does not."""
    system.sync_entries(real_path(path).parent)


def check_folder(path: Path) -> None:
    if not path.parent.is_dir():
        raise InputError(f"{path}: there is no folder {path.parent}")
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"{path}: the folder {path.parent} is not writable")


def make_folder(folder: Path) -> None:
    """Makes a private folder and any missing parents, so that they outlast a power cut."""
    if not folder.is_dir():
        if folder.parent != folder:  # on Windows, even a drive may be missing
            make_folder(folder.parent)
        try:
            system.create_private_folder(folder)
        except FileExistsError:
            if not folder.is_dir():
                raise
        sync_folder(folder)


def check_syncable(path: Path) -> None:
    """Syncs the folder of `path` now, to learn that it can be done before a signature is spent."""
    try:
        sync_folder(path)
    except OSError as error:
        raise OSError(
            error.errno,
            f"the folder cannot be synced ({error.strerror}), so a power cut could undo what is "
            "written there; use a folder on another file system",
            str(real_path(path).parent),
        ) from None


def read_start(descriptor: int, most: int) -> bytes:
    os.lseek(descriptor, 0, os.SEEK_SET)
    return os.read(descriptor, most)


def _write_start(descriptor: int, head: bytes) -> int:
    os.lseek(descriptor, 0, os.SEEK_SET)
    return os.write(descriptor, head)


def overwrite_start(descriptor: int, head: bytes) -> None:
    """Replaces a file's first bytes in place, and syncs it. A short write is undone."""
    before, size = read_start(descriptor, len(head)), os.fstat(descriptor).st_size
    if (written := _write_start(descriptor, head)) < len(head):
        _write_start(descriptor, before[:written])  # only a limit on file size cuts it short
        os.ftruncate(descriptor, size)
        raise OSError(errno.EFBIG, os.strerror(errno.EFBIG))
    system.sync(descriptor)


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Names `path` in a system error, which may name a draft or no file at all."""
    try:
        yield
    except OSError as error:
        error.filename = str(path)
        raise


@contextmanager
def _draft(draft: Path, target: Path, secret: bool) -> Iterator[Callable[[bytes], None]]:
    """A new file that is gone afterwards, and a function that sets its bytes and syncs them."""

    def fill(content: bytes) -> None:
        with naming(target), draft.open("r+b") as file:  # "wb" would give up the room taken
            file.write(content)
            file.truncate()
            system.sync(file.fileno())

    check_folder(target)
    with naming(target):
        if secret:
            system.create_private_file(draft)
        else:
            draft.touch(exist_ok=False)
    try:
        yield fill
    finally:
        draft.unlink(missing_ok=True)


def _draft_name(path: Path) -> Path:
    return path.with_name(f".pqboot-{secrets.token_hex(8)}")


@contextmanager
def reserved(
    path: Path, size: int, is_own: Callable[[Path], bool], owner: Path | None = None
) -> Iterator[Callable[[bytes], None]]:
    """Takes room on the disk now, and gives a function that later puts the file in place."""
    check_replaceable(path, is_own, owner)
    path = real_path(path)
    with _draft(draft := _draft_name(path), path, secret=False) as fill:

        def publish(content: bytes) -> None:
            fill(content)
            check_replaceable(path, is_own, owner)  # signing can take hours
            system.replace(draft, path)
            sync_folder(path)

        fill(bytes(size))
        check_syncable(path)
        yield publish


def write(
    path: Path,
    content: bytes,
    is_own: Callable[[Path], bool] = lambda _: False,
    owner: Path | None = None,
) -> None:
    with reserved(path, 0, is_own, owner) as publish:
        publish(content)


def check_can_hold_key(path: Path) -> None:
    """Tries on an empty file what creating and using a key takes, since making one takes hours."""
    with _draft(draft := _draft_name(path), path, secret=True) as fill:
        fill(b"")
        check_syncable(path)
        link = _draft_name(path)
        try:
            with draft.open("r+b") as file, system.locked(file.fileno(), exclusive=True):
                os.link(draft, link)
        except OSError as error:
            raise InputError(
                f"{path}: a key needs a file system with hard links and locks, and this one "
                f"refuses them ({error.strerror}); make the key on another. No key was made"
            ) from None
        finally:
            link.unlink(missing_ok=True)


def create_secret(path: Path, content: bytes) -> None:
    """Unlike a rename, a link fails where the name is taken, so two racers cannot both win."""
    with _draft(draft := _draft_name(path), path, secret=True) as fill:
        fill(content)
        try:
            os.link(draft, path)
        except FileExistsError:
            raise InputError(
                f"{path}: exists, and a key is never overwritten; choose another name"
            ) from None
    sync_folder(path)


def replace_secret(path: Path, content: bytes) -> None:
    """For a caller that holds a lock which keeps other writers out.

    The draft's name is fixed, so the copy that a crash leaves is gone once a retry succeeds.
    """
    path = real_path(path)
    draft = path.with_name(f".{path.name}.pqboot-draft")
    draft.unlink(missing_ok=True)
    with _draft(draft, path, secret=True) as fill:
        fill(content)
        system.replace(draft, path)
    sync_folder(path)
