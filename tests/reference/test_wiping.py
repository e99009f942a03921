"""The C signer leaves nothing on the stack that it ran on."""

import ctypes
import platform
import random
import subprocess
import sys
import threading

import pytest

from pqboot import reference
from pqboot.model.catalog import parameter_set
from pqboot.reference import job

pytestmark = pytest.mark.skipif(
    sys.platform != "win32" and platform.libc_ver()[0] != "glibc",
    reason="reads a thread's stack where glibc or Windows puts it",
)

SEARCHED_BYTES = 2 << 20
PYTHON_BYTES = 32 << 10  # the top of the stack, which the interpreter uses too


@pytest.fixture(autouse=True)
def on_the_calling_thread(monkeypatch):
    monkeypatch.setattr(job.NativeJob, "_watch", lambda self, call: call())


def test_a_program_with_small_thread_stacks_can_sign():
    program = (
        "import threading, pqboot; threading.stack_size(1 << 18);"
        "pqboot.reference.keygen(pqboot.parameter_set('LMS256H5W4'), bytes(48));"
        "assert threading.stack_size() == 1 << 18"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def top_of_stack():
    if sys.platform != "win32":
        return threading.get_ident()  # glibc's pthread_t
    low, high = ctypes.c_size_t(), ctypes.c_size_t()
    ctypes.windll.kernel32.GetCurrentThreadStackLimits(ctypes.byref(low), ctypes.byref(high))
    return high.value


def stack_after(action):
    """The stack of a new thread once `action` has returned."""
    found = []

    def body():
        bottom = top_of_stack() - SEARCHED_BYTES
        ctypes.memset(bottom, 0, SEARCHED_BYTES - PYTHON_BYTES)
        action()
        found.append(ctypes.string_at(bottom, SEARCHED_BYTES))

    thread = threading.Thread(target=body)
    usual = threading.stack_size(2 * SEARCHED_BYTES)
    thread.start()
    threading.stack_size(usual)
    thread.join()
    return found[0]


def holds(stack, secret):
    """Any eight bytes of it, as they are or as SHA-2's big-endian words."""
    for eight in (secret[at : at + 8] for at in range(0, len(secret), 8)):
        if any(form in stack for form in (eight, eight[::-1], eight[3::-1] + eight[:3:-1])):
            return True
    return False


def test_the_search_finds_what_an_unwiped_call_leaves(tmp_path):
    chosen, secret = parameter_set("LMS256H5W4"), random.Random(0).randbytes(32)
    (tmp_path / "image").write_bytes(secret)
    with (tmp_path / "image").open("rb") as file:
        arguments = chosen, *reference.decoy(chosen), reference.frame(chosen, file)
        assert holds(stack_after(lambda: reference.verify(*arguments)), secret)


@pytest.mark.parametrize("path", reference.PATHS)
@pytest.mark.parametrize(
    "name",
    [
        "hss:hash=sha256,n=32,h=6+6,lg_w=1",
        "hss:hash=shake256,n=24,h=2+2,lg_w=4",
        "xmss:hash=sha512,n=64,h=4,d=2,lg_w=1",
        "xmss:hash=gimli,n=32,h=4,d=2,lg_w=2,thash=simple",
        "slh-dsa:hash=sha2,n=32,h=4,d=2,a=5,k=4,lg_w=1",
        "sphincs+:version=3.1,thash=robust,hash=shake,n=32,h=4,d=2,a=5,k=4,lg_w=1",
    ],
)
def test_no_operation_leaves_a_secret_or_outgrows_the_wipe(name, path, tmp_path):
    chosen, options = parameter_set(name), reference.Options(2, path)
    seed = random.Random(name).randbytes(reference.sizes(chosen).seed_bytes)
    secret = seed[: chosen.n] if chosen.scheme == "hss" else seed[: 2 * chosen.n]
    key = reference.keygen(chosen, seed, 1)
    (tmp_path / "image").write_bytes(b"image" * 20000)
    with (tmp_path / "image").open("rb") as file:
        message = reference.frame(chosen, file)
        actions = [
            lambda: reference.grow(chosen, seed, options=options),
            lambda: reference.join(key, split=1),
            lambda: reference.sign(key, message, options=options),
        ]
        if chosen.stateful:
            opened = reference.open_tree(key, 1, 0)
            actions.append(lambda: reference.open_tree(key, 1, 0, options=options))
            actions.append(lambda: reference.sign(opened, message, options=options))
        for action in actions:
            stack = stack_after(action)
            assert not holds(stack, secret)
            # This covers chain values and lanes too. The wipe leaves one return address.
            assert len(stack[:-PYTHON_BYTES].strip(b"\0")) <= 8
