"""Writing results: only over their own kind, and so that they appear whole or not at all."""

import os
import secrets
import shutil
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from pqboot.base.errors import InputError
from pqboot.base.private_keys import is_private_key, key_that_owns


def check_folder(folder: Path) -> None:
    """Refuses a path that is no folder and cannot be made one."""
    nearest = next((path for path in (folder, *folder.parents) if os.path.lexists(path)), None)
    if nearest is None:
        raise InputError(f"{folder}: there is no drive {folder.drive}")
    if not nearest.is_dir():
        raise InputError(f"{nearest}: is a file; the output must be in a folder")


def check_replaceable(
    path: Path, is_own: Callable[[Path], bool], owner: Path | None = None
) -> None:
    """The rule of every output: it replaces only an earlier one of its kind, and never a key.

    `is_own` is asked only about a regular file that holds something, with links followed. An
    empty file, such as mktemp leaves, has nothing to lose. Only its `owner` may write what a key
    keeps beside it.
    """
    check_folder(path.parent)
    target = Path(os.path.realpath(path))
    if is_private_key(target):
        raise InputError(f"{path}: is a private key, and is never overwritten")
    for key in filter(None, map(key_that_owns, (path, target))):
        if not (owner and key.samefile(owner)):
            raise InputError(f"{path}: belongs to the key {key}; choose another name")
    if not os.path.lexists(path):
        return
    if not path.exists():
        raise InputError(f"{path}: is a link that leads nowhere; remove it, or choose another name")
    if not path.is_file():
        raise InputError(f"{path}: must be a regular file, not a folder, pipe or device")
    if target.stat().st_size and not is_own(target):
        raise InputError(
            f"{path}: exists already, and is not an output that this command may replace; "
            "move it, or choose another name"
        )


def check_new_or_empty(folder: Path) -> None:
    """For an output that its user goes on to edit or to keep keys in, and so is never replaced."""
    if os.path.lexists(folder) and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder}: must be a new or empty folder; nothing was written")
    check_folder(folder)


@contextmanager
def folder_aside(parent: Path) -> Iterator[Path]:
    """A temporary folder, for files that are then moved into place.

    On Windows a moved file keeps the permissions that it was made with. Those of `tempfile`'s
    private folders would shut out everyone else who may read `parent`.
    """
    aside = parent / f".pqboot-{secrets.token_hex(8)}"
    aside.mkdir(0o777 if sys.platform == "win32" else 0o700)
    try:
        yield aside
    finally:
        shutil.rmtree(aside)


def write_files(folder: Path, files: Mapping[str, str | bytes]) -> None:
    """Writes finished files into `folder`, and leaves its other files alone.

    All are written aside first, so a full disk changes nothing that was there.
    """
    for name in files:
        if (folder / name).is_dir():
            raise InputError(f"{folder / name}: is a folder, and cannot be replaced by a file")
    check_folder(folder)
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    with folder_aside(existing) as aside:
        staged = {name: aside / str(number) for number, name in enumerate(files)}
        for name, content in files.items():
            staged[name].write_bytes(content.encode() if isinstance(content, str) else content)
        for name, path in staged.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            path.replace(folder / name)


def write_file(path: Path, content: str | bytes) -> None:
    write_files(path.parent, {path.name: content})
