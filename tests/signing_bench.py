"""What the tests of key files share."""

import errno
import itertools
import os
import sys
from contextlib import suppress
from pathlib import Path

import pyhsslms
import pytest
from click.testing import CliRunner

import pqboot
from pqboot.cli import main
from pqboot.keys.system import system

FIXTURES = Path(__file__).parent / "fixtures" / "keys"
SMALL = "LMS256H5W4"
TOY = "slh-dsa:hash=sha2,n=16,h=4,d=2,a=3,k=4,lg_w=4"
IMAGE = bytes(range(256)) * 40


def run(command):
    return CliRunner().invoke(main, command.split())


def folder():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}


def pyhsslms_accepts(name, public_key, signature, image=IMAGE):
    kind = pyhsslms.HssPublicKey if pqboot.parameter_set(name).hss else pyhsslms.LmsPublicKey
    return kind.deserialize(public_key).verify(image, signature)


def full_after(room):
    """A wrapper for system calls, which together succeed `room` times and then find no space."""
    calls = itertools.count()

    def filling(real):
        def call(*arguments):
            if next(calls) >= room:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return real(*arguments)

        return call

    return filling


def open_to_others(path):
    """Lets everyone read a file, or a folder and what is made in it."""
    if sys.platform != "win32":
        return path.chmod(0o755)
    import win32security as security

    everyone = security.ConvertStringSecurityDescriptorToSecurityDescriptor("D:(A;OICI;FA;;;WD)", 1)
    security.SetFileSecurity(str(path), security.DACL_SECURITY_INFORMATION, everyone)


def is_private(path):
    if sys.platform == "win32":
        return not system.is_open_to_others(path)
    return path.stat().st_mode & 0o777 == (0o700 if path.is_dir() else 0o600)


def symlink(name, target):
    """Windows lets only some accounts make one, and Wine only pretends to."""
    if sys.platform != "win32":
        return Path(name).symlink_to(target)
    with suppress(OSError):
        Path(name).symlink_to(target)
    if not Path(name).is_symlink():
        pytest.skip("needs symbolic links")


def watch_syncs(monkeypatch, watch):
    """Calls `watch` with the status of each file or folder, before that is synced."""

    def fsync(descriptor, real=os.fsync):
        watch(os.fstat(descriptor))
        real(descriptor)

    monkeypatch.setattr(os, "fsync", fsync)
    if sys.platform == "win32":  # where a folder has no descriptor
        real = system.sync_entries
        monkeypatch.setattr(system, "sync_entries", lambda x: (watch(x.stat()), real(x)))
