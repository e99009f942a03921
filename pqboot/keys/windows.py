"""Locks, syncs and private files on Windows. Each function keeps the promise that `posix` makes.

Python opens a file without FILE_SHARE_DELETE. So while any process has a key open, nothing can
rename, replace or delete it.
"""

import errno
import msvcrt
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import ntsecuritycon
import pywintypes
import win32api
import win32con
import win32file
import win32security
import winerror

assert sys.platform == "win32"  # this tells mypy where the module applies

REPLACES_OPEN_FILES = False
HOW_TO_MAKE_PRIVATE = "remove them under Properties, Security, or with icacls"

_T = TypeVar("_T")
# A lock bars other processes from reading the bytes that it covers, so it lies far past any file's
# end, which LockFileEx allows. This is the upper half of its offset. Every release must lock here.
_LOCK_OFFSET_HIGH = 1 << 30
_FOLDER_LOCK = ".pqboot-lock"
_POLL_SECONDS, _PATIENCE_SECONDS = 0.01, 5
# SYSTEM and Administrators can take any file, as root can. OWNER RIGHTS stands for the owner.
_NOT_OTHERS = ("S-1-5-18", "S-1-5-32-544", "S-1-3-4")
_DENYING = (ntsecuritycon.ACCESS_DENIED_ACE_TYPE, ntsecuritycon.ACCESS_DENIED_OBJECT_ACE_TYPE)


def state_folder() -> Path:
    """This is outside AppData, of which each Python from the Microsoft Store has its own copy."""
    return Path.home() / ".pqboot"


@contextmanager
def _as_os_error(path: Path | None = None) -> Iterator[None]:
    try:
        yield
    except pywintypes.error as error:
        name = str(path) if path else None
        raise OSError(None, error.strerror.rstrip("."), name, error.winerror) from None


def _patiently(action: Callable[[], _T]) -> _T:
    """Waits out another process that has the file open for a moment, such as a virus scanner."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with suppress(PermissionError):
            return action()
        time.sleep(_POLL_SECONDS)
    return action()


def _try_to_lock(handle: int, exclusive: bool, place: Any) -> bool:
    kind = win32con.LOCKFILE_EXCLUSIVE_LOCK if exclusive else 0
    try:
        win32file.LockFileEx(handle, kind | win32con.LOCKFILE_FAIL_IMMEDIATELY, 1, 0, place)
    except pywintypes.error as error:
        if error.winerror != winerror.ERROR_LOCK_VIOLATION:
            raise
        return False
    return True


@contextmanager
def locked(descriptor: int, exclusive: bool) -> Iterator[None]:
    """It polls, since Ctrl-C cannot end a wait in LockFileEx.

    Closing the file frees the lock too, as does the end of the process, but maybe not at once.
    """
    handle, place = msvcrt.get_osfhandle(descriptor), pywintypes.OVERLAPPED()
    place.OffsetHigh = _LOCK_OFFSET_HIGH
    with _as_os_error():
        while not _try_to_lock(handle, exclusive, place):
            time.sleep(_POLL_SECONDS)
    try:
        yield
    finally:
        with _as_os_error():
            win32file.UnlockFileEx(handle, 1, 0, place)


@contextmanager
def locked_folder(folder: Path) -> Iterator[None]:
    """A folder cannot be locked, so a file in it is. Only the last to close that can delete it."""
    path = folder / _FOLDER_LOCK
    try:
        with _patiently(lambda: path.open("ab")) as file, locked(file.fileno(), exclusive=True):
            yield
    finally:
        with suppress(OSError):
            path.unlink()


def still_named(descriptor: int, path: Path) -> bool:
    """Python may take a path's identity from another system call than a descriptor's."""
    with path.open("rb") as file:
        return os.path.sameopenfile(descriptor, file.fileno())


def sync(descriptor: int) -> None:
    """This is FlushFileBuffers, which flushes the drive's own cache too."""
    os.fsync(descriptor)


def _flush_folder(folder: Path, access: int) -> None:
    sharing = win32con.FILE_SHARE_READ | win32con.FILE_SHARE_WRITE | win32con.FILE_SHARE_DELETE
    how = win32con.OPEN_EXISTING, win32con.FILE_FLAG_BACKUP_SEMANTICS
    with (
        _as_os_error(folder),
        closing(win32file.CreateFile(str(folder), access, sharing, None, *how, None)) as handle,
    ):
        win32file.FlushFileBuffers(int(handle))


def sync_entries(folder: Path) -> None:
    """It takes either of two rights ([MS-SMB2] 3.3.5.11). In C:\\, users have only the second."""
    try:
        _flush_folder(folder, ntsecuritycon.FILE_ADD_FILE)
    except PermissionError:
        _flush_folder(folder, ntsecuritycon.FILE_ADD_SUBDIRECTORY)


def replace(draft: Path, path: Path) -> None:
    try:
        _patiently(lambda: draft.replace(path))
    except PermissionError as error:
        reason = f"{error.strerror}; it may be read-only, or open in another program"
        raise PermissionError(error.errno, reason, str(path)) from None


def _text_of(sid: Any) -> str:
    return win32security.ConvertSidToStringSid(sid)


@cache
def _user() -> str:
    token = win32security.OpenProcessToken(win32api.GetCurrentProcess(), win32security.TOKEN_QUERY)
    return _text_of(win32security.GetTokenInformation(token, win32security.TokenUser)[0])


def _only_for_user(inheritance: str = "") -> Any:
    """Full access (FA) for the user, and protection (P) from what the folder would hand down.

    It names the user, since what an elevated process makes is owned by Administrators.
    """
    attributes = pywintypes.SECURITY_ATTRIBUTES()
    attributes.bInheritHandle = False
    attributes.SECURITY_DESCRIPTOR = (
        win32security.ConvertStringSecurityDescriptorToSecurityDescriptor(
            f"D:P(A;{inheritance};FA;;;{_user()})", win32security.SDDL_REVISION_1
        )
    )
    return attributes


def create_private_file(path: Path) -> None:
    """Access is checked only when a file is opened, so the file has its list from the start."""
    how = win32con.CREATE_NEW, win32con.FILE_ATTRIBUTE_NORMAL
    with _as_os_error(path):
        handle = win32file.CreateFile(
            str(path), win32con.GENERIC_WRITE, 0, _only_for_user(), *how, None
        )
        handle.close()
    if is_open_to_others(path):  # FAT and some servers ignore the list, and report no error
        path.unlink()
        reason = "this file system cannot keep a file from other users; use a folder on NTFS"
        raise OSError(errno.ENOTSUP, reason, str(path))


def create_private_folder(folder: Path) -> None:
    with _as_os_error(folder):
        win32file.CreateDirectoryW(str(folder), _only_for_user("OICI"))


def is_open_to_others(path: Path) -> bool:
    wanted = win32security.OWNER_SECURITY_INFORMATION | win32security.DACL_SECURITY_INFORMATION
    with _as_os_error(path):
        security = win32security.GetFileSecurity(str(path.resolve()), wanted)
    if (entries := security.GetSecurityDescriptorDacl()) is None:
        return True  # a file with no list is open to everyone
    trusted = {_user(), *_NOT_OTHERS}
    if owner := security.GetSecurityDescriptorOwner():
        trusted.add(_text_of(owner))
    try:
        listed = [entries.GetAce(number) for number in range(entries.GetAceCount())]
    except NotImplementedError:
        return True  # pywin32 cannot read a conditional entry, which may let anyone in
    return any(
        kind not in _DENYING and rights and _text_of(sid) not in trusted
        for (kind, _), rights, *_, sid in listed
    )
