"""What the tests of key files share."""

import errno
import itertools
import os
from pathlib import Path

import pyhsslms
from click.testing import CliRunner

import pqboot
from pqboot.cli import main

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
