"""No race, kill or full disk may repeat an index or lose a key."""

import errno
import itertools
import os
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from processes import finish, killed_at, start
from signing_bench import full_after, watch_syncs

import pqboot
from pqboot import InputError
from pqboot import keys as signing
from pqboot.keys import Refused, ledger, state

SET = "lms:hash=sha256,n=16,h=11,lg_w=2"
SMALL = "lms:hash=sha256,n=16,h=5,lg_w=2"

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def index_of(signature):
    return int.from_bytes(signature[:4])


def test_racing_processes_share_out_every_index_once():
    pqboot.keygen(SET, "key", signatures=150)
    Path("soft").symlink_to("key")
    os.link("key", "hard")

    def race(racer, name):
        with pytest.raises(Refused):
            for turn in range(151):
                pqboot.sign(name, f"{racer}-{turn}".encode(), f"{racer}-{turn}.sig")

    racers = [start(race, *each) for each in enumerate(["key", "soft", "hard"] * 2)]
    assert [finish(pid) for pid in racers] == [0] * 6
    files = list(Path().glob("*.sig"))
    assert sorted(index_of(file.read_bytes()) for file in files) == list(range(150))
    assert all(pqboot.verify(SET, "key.pub", file, file.stem.encode()) for file in files)
    assert Path("soft").is_symlink() and Path("hard").samefile("key")


def test_racing_threads_share_out_every_index_once():
    pqboot.keygen(SET, "key")
    with ThreadPoolExecutor(8) as pool:
        signed = pool.map(lambda turn: pqboot.sign("key", bytes([turn])), range(64))
    assert sorted(index_of(each.signature) for each in signed) == list(range(64))


def test_of_racing_keygens_one_wins():
    ready = threading.Barrier(4)

    def after_the_early_check(*_):
        ready.wait()
        return signing.cache.silent(*_)

    with ThreadPoolExecutor(4) as pool:
        racers = [
            pool.submit(pqboot.keygen, SMALL, "key", progress=after_the_early_check)
            for _ in range(4)
        ]
    (winner,) = (racer.result() for racer in racers if not racer.exception())
    assert pqboot.key("key").public_key == winner.public_key == Path("key.pub").read_bytes()


def test_a_signer_that_waited_for_a_replaced_file_counts_in_the_new_one(monkeypatch):
    fcntl = pytest.importorskip("fcntl")  # Windows does not let an open key be replaced
    pqboot.keygen(SMALL, "key")
    shutil.copy("key", "newer")
    with ledger.kept_in(Path("another computer").absolute()):
        pqboot.sign("newer", b"")

    def wait(file, mode, lock=fcntl.flock):
        if mode == fcntl.LOCK_EX and Path("newer").exists():
            Path("newer").replace("key")
        lock(file, mode)

    monkeypatch.setattr(fcntl, "flock", wait)
    assert pqboot.sign("key", b"").index == 1
    assert pqboot.key("key").used == 2


@pytest.mark.parametrize("newcomer", ["backup", "stranger"])
def test_a_key_that_is_swapped_during_signing_is_refused(monkeypatch, newcomer):
    pqboot.keygen(SMALL, "key")
    pqboot.keygen(SMALL, "stranger")
    shutil.copy("key", "backup")
    pqboot.sign("key", b""), pqboot.sign("stranger", b"")

    def swap_first(*arguments, reserve=state.reserve):
        Path(newcomer).replace("key")
        return reserve(*arguments)

    monkeypatch.setattr(state, "reserve", swap_first)
    with pytest.raises(InputError, match="replaced while it was in use"):
        pqboot.sign("key", b"")


@pytest.mark.long
def test_a_kill_at_each_line_of_signing_repeats_no_index():
    pqboot.keygen(SET, "key")
    released, outcomes = [], set()
    for step in itertools.count():
        Path("out").mkdir()
        before = pqboot.key("key").used
        died = killed_at(step, lambda: pqboot.sign("key", b"killed", "out/sig", threads=1))
        # Even a draft counts as released: someone could read it.
        found = [each for each in Path("out").iterdir() if any(each.read_bytes())]
        assert all(pqboot.verify(SET, "key.pub", each, b"killed") for each in found)
        assert Path("out/sig") in found or not Path("out/sig").exists()
        released += [index_of(each.read_bytes()) for each in found]
        outcomes.add((pqboot.key("key").used - before, len(found)))
        released.append(index_of(pqboot.sign("key", b"next", threads=1).signature))
        shutil.rmtree("out")
        if not died:
            break
    assert len(set(released)) == len(released)
    assert outcomes == {(0, 0), (1, 0), (1, 1)}  # untouched, an index wasted, signed


@pytest.mark.long
def test_a_kill_at_each_write_of_keygen_leaves_a_whole_key_or_none():
    pqboot.keygen(SMALL, "first")  # loads what each child would otherwise load again
    outcomes = set()
    for step in itertools.count():
        key = Path(f"{step}.key")
        died = killed_at(step, lambda key=key: pqboot.keygen(SMALL, key), "durable.py")
        outcomes.add((key.exists(), Path(f"{key}.pub").exists()))
        if key.exists():
            pqboot.key(key, publish=True)
            assert pqboot.verify(SMALL, f"{key}.pub", pqboot.sign(key, b"").signature, b"")
        if not died:
            break
    assert outcomes == {(False, False), (True, False), (True, True)}


@pytest.mark.long
def test_a_kill_at_each_write_of_joining_leaves_one_copy_of_the_secret(state_folder):
    Path("before").mkdir()
    pqboot.keygen(SMALL, "other", module="1/2")
    pqboot.keygen(SMALL, "before/key", module="2/2", same_tree_as="other.root")
    for step in itertools.count():
        shutil.copytree("before", "now")
        died = killed_at(step, lambda: pqboot.key("now/key", join="other.root"), "durable.py")
        pqboot.key("now/key", join="other.root")
        assert [each.name for each in Path("now").iterdir() if b"seed" in each.read_bytes()] == [
            "key"
        ]
        assert pqboot.sign("now/key", b"").index == 16
        shutil.rmtree("now"), shutil.rmtree(state_folder)
        if not died:
            break
    assert step > 20


def test_the_count_is_synced_before_a_signature_exists(monkeypatch):
    """A kill spares what the kernel holds. A power cut does not, so the order is checked too."""
    pqboot.keygen(SMALL, "key")
    pqboot.key("key", skip_to=0)  # which makes its entry in the ledger
    Path("out").mkdir()
    entry, events = ledger.path_of(state.load(Path("key"))), []
    known = {"key": "key", ".": ".", "out": "out", "entry": entry, "ledger": entry.parent}

    def note(status):
        names = (name for name, x in known.items() if os.path.samestat(status, Path(x).stat()))
        used = int(Path("key").read_text().splitlines()[2].split()[1])
        events.append((next(names, "draft"), used, Path("out/sig").exists()))

    def sign(*arguments, real=pqboot.reference.sign):
        events.append("sign")
        return real(*arguments)

    watch_syncs(monkeypatch, note)
    monkeypatch.setattr(pqboot.reference, "sign", sign)
    pqboot.sign("key", b"", "out/sig")
    assert events == [
        *((name, 0, False) for name in ("draft", "out", "key", ".", "entry", "ledger")),
        *(("key", 1, False), ("entry", 1, False)),
        "sign",
        *(("draft", 1, False), ("out", 1, True)),
    ]


@pytest.mark.parametrize("output", ["sig", None])
@pytest.mark.parametrize("room", [0, 40, 100, 137])
def test_a_write_cut_short_spoils_nothing(room, output):
    """The kernel's own limit on file size, which even tears the write of the count."""
    pqboot.keygen(SMALL, "key")
    pqboot.sign("key", b"the last release", "sig")
    before = {path: path.read_bytes() for path in Path().iterdir()}

    def cramped():
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
        with pytest.raises(OSError, match="too large: 'sig'" if output else "too large"):
            pqboot.sign("key", b"", output)

    assert finish(start(cramped)) == 0
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize("rebuilding", [False, True])
def test_a_disk_that_fills_at_each_call_repeats_no_index(monkeypatch, rebuilding):
    roomy = "lms:hash=sha256,n=16,h=7,lg_w=2"
    pqboot.keygen(roomy, "key")
    released = []
    for room in itertools.count():
        filling = full_after(room)

        if rebuilding:
            Path("key.cache").unlink()
        with monkeypatch.context() as patch:
            for name in ("open", "write", "fsync", "replace"):
                patch.setattr(os, name, filling(getattr(os, name)))
            try:
                signed = pqboot.sign("key", b"full", f"{room}.sig")
            except OSError as error:
                assert error.errno == errno.ENOSPC
                signed = None
        assert not list(Path().glob(".*"))
        released.append(index_of(pqboot.sign("key", b"next").signature))
        if signed:
            break
    files = list(Path().glob("*.sig"))
    assert all(pqboot.verify(roomy, "key.pub", file, b"full") for file in files)
    released += [index_of(file.read_bytes()) for file in files]
    assert room >= 9 and len(set(released)) == len(released)
