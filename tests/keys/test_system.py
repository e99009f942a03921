"""Locks and private files, with real processes and no fork, so that Windows runs these too."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from signing_bench import SMALL, folder, open_to_others, run

import pqboot
from pqboot import InputError, reference
from pqboot.keys import durable, ledger, state, subtrees
from pqboot.keys.system import system

SET = "lms:hash=sha256,n=16,h=7,lg_w=2"
only_windows = pytest.mark.skipif(sys.platform != "win32", reason="is about Windows")


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@contextmanager
def waiting_process(program, *arguments):
    """A Python process, once it has come to `pause()`. A line on its input lets it go on."""
    prelude = "import sys, pqboot; pause = lambda: (print(flush=True), input())\n"
    command = [sys.executable, "-c", prelude + program, *map(str, arguments)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline()
            yield process
        finally:
            process.kill()


RACER = """
from pqboot.keys import Refused
key, racer, sign = *sys.argv[1:], pqboot.sign
pause()
try:
    for turn in range(1000):
        sign(key, f"{racer}-{turn}".encode(), f"{racer}-{turn}.sig", threads=1)
except Refused as refusal:
    assert "used up" in str(refusal)
"""


@pytest.mark.parametrize("name", [SET, "hss:hash=sha256,n=16,h=4+2,lg_w=2"])
def test_racing_signers_share_out_every_index_once(name, monkeypatch, tmp_path):
    """Each has its own ledger, so that only the key's own lock keeps them apart."""
    pqboot.keygen(name, "key", signatures=40)
    os.link("key", "hard")
    with ExitStack() as running:
        racers = []
        for racer, key in enumerate(["key", "key", "hard"]):
            monkeypatch.setenv(ledger.VARIABLE, str(tmp_path / f"state-{racer}"))
            racers.append(running.enter_context(waiting_process(RACER, key, racer)))
        for racer in racers:
            racer.stdin.write(b"\n"), racer.stdin.flush()
        assert [racer.wait() for racer in racers] == [0] * 3
    files = list(Path().glob("*.sig"))
    verdicts = [pqboot.verify(name, "key.pub", file, file.stem.encode()) for file in files]
    assert all(verdicts)
    assert sorted(each.signatures[0].index for each in verdicts) == list(range(40))
    assert len({file.name[0] for file in files}) > 1


HOLDERS = {
    "key": "state.locked(Path('key'), writing=True)",
    "key, for reading": "state.locked(Path('key'), writing=False)",
    "ledger": "ledger.locked(state.load(Path('key')))",
}


@pytest.mark.parametrize("held", HOLDERS)
def test_a_signer_waits_for_a_lock_until_its_holder_is_killed(held):
    pqboot.keygen(SMALL, "key")
    pqboot.sign("key", b"")
    before = Path("key").read_bytes()
    imports = "from pathlib import Path; from pqboot.keys import ledger, state\n"
    with (
        ThreadPoolExecutor(1) as pool,
        waiting_process(f"{imports}with {HOLDERS[held]}: pause()") as holder,
    ):
        signing = pool.submit(pqboot.sign, "key", b"")
        assert not wait([signing], 1).done
        assert Path("key").read_bytes() == before  # no lock keeps a mere reader out
        holder.kill()
        assert signing.result().index == 1


def test_one_at_a_time_holds_a_folders_lock_and_nothing_is_left():
    Path("count").write_text("0")

    def add_one(_):
        with system.locked_folder(Path()):
            Path("count").write_text(str(int(Path("count").read_text()) + 1))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_one, range(60)))
    assert folder() == {"count": b"60"}


def test_a_slow_join_cannot_undo_a_signature(monkeypatch):
    """If another join overtook it, it would put a count of 0 over a key that had signed."""
    pqboot.keygen(SMALL, "key", module="1/2")
    pqboot.keygen(SMALL, "other", module="2/2", same_tree_as="key.root")
    about_to_write, may_write = threading.Event(), threading.Event()

    def slowly(*arguments, real=durable.replace_secret):
        if not about_to_write.is_set():
            about_to_write.set(), may_write.wait()
        real(*arguments)

    def join_and_sign():
        pqboot.key("key", join="other.root")
        return pqboot.sign("key", b"").index

    monkeypatch.setattr(durable, "replace_secret", slowly)
    with ThreadPoolExecutor(2) as pool:
        slow = pool.submit(subtrees.join, Path("key"), [Path("other.root")])
        about_to_write.wait()
        quick = pool.submit(join_and_sign)
        overtook = wait([quick], 1).done
        may_write.set()
    assert (overtook, slow.result(), quick.result()) == (set(), None, 0)
    assert state.load(Path("key")).used == 1 and not system.is_open_to_others(Path("key"))


def test_a_count_changes_no_line_ending():
    pqboot.keygen(SMALL, "key")
    size = Path("key").stat().st_size
    pqboot.sign("key", b"")
    entry = ledger.path_of(state.load(Path("key")))
    assert b"\r" not in Path("key").read_bytes() + entry.read_bytes()
    assert Path("key").stat().st_size == size


@pytest.mark.parametrize("name", [SMALL, "ML-DSA-44"])
def test_a_new_key_is_private_in_a_folder_that_is_not(name):
    Path("shared").mkdir()
    open_to_others(Path("shared"))
    assert pqboot.keygen(name, "shared/key").note is None
    assert not system.is_open_to_others(Path("shared/key"))
    open_to_others(Path("shared/key"))
    assert "other users have access" in pqboot.key("shared/key").note


def test_the_c_code_leaves_a_files_position_alone():
    content = bytes(range(251)) * 1000
    Path("image").write_bytes(content)
    chosen = pqboot.parameter_set(SMALL)
    with Path("image").open("rb") as file:
        assert file.read(5) == content[:5]
        reference.verify(chosen, *reference.decoy(chosen), reference.frame(chosen, file))
        assert file.read() == content[5:]


@only_windows
def test_a_key_in_use_cannot_be_swapped():
    pqboot.keygen(SMALL, "key")
    Path("backup").write_bytes(Path("key").read_bytes())
    with state.locked(Path("key"), writing=True), pytest.raises(PermissionError):
        Path("backup").replace("key")


@only_windows
def test_an_output_that_another_program_has_open_is_waited_for_and_then_named(monkeypatch):
    pqboot.keygen(SMALL, "key")
    Path("image").write_bytes(b"")
    first = pqboot.sign("key", b"", "sig").signature
    with Path("sig").open("rb") as scanner:
        with monkeypatch.context() as patch:
            patch.setattr(system, "_PATIENCE_SECONDS", 0.1)
            refusal = run("sign --key key image -o sig").stderr
        assert refusal.startswith("Error: sig: ") and "open in another program" in refusal
        assert scanner.read() == first
        monkeypatch.setattr(system.time, "sleep", lambda _: scanner.close())
        assert pqboot.sign("key", b"", "sig").index == 2


@only_windows
def test_no_key_is_made_where_access_lists_are_ignored(monkeypatch):
    monkeypatch.setattr(system, "is_open_to_others", lambda _: True)
    refusal = run(f"keygen {SMALL} -o key")
    assert refusal.exit_code == 2 and "use a folder on NTFS" in refusal.stderr
    assert folder() == {}


@only_windows
def test_a_missing_drive_is_an_error(monkeypatch):
    drive = next(f"{letter}:\\" for letter in "QRSTUV" if not Path(f"{letter}:\\").exists())
    with pytest.raises(InputError, match="there is no drive"):
        pqboot.boot("microcontroller", output=drive + "bench", sets={"all": SMALL})
    pqboot.keygen(SMALL, "key")
    monkeypatch.setenv(ledger.VARIABLE, drive + "state")
    with pytest.raises(OSError, match="only if this ledger can count"):
        pqboot.sign("key", b"")
    assert state.load(Path("key")).used == 0
