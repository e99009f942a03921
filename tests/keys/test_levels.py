"""An upper one-time key signs once, and a version 1 key gives what it has already given."""

import errno
import hashlib
import itertools
import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from processes import finish, killed_at, start
from signing_bench import FIXTURES, folder, full_after, run

import pqboot
from pqboot import InputError, reference
from pqboot.keys import Refused, cache, state
from pqboot.model import work

SET = "hss:hash=sha256,n=16,h=8+1,lg_w=2"
UNDER_WAY = FIXTURES / "under-way"

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def openings(tmp_path_factory, monkeypatch):
    """The level and index of each tree that any process has built, once for each build."""
    log = tmp_path_factory.mktemp("log") / "openings"
    log.touch()

    def logged(key, level, index, *rest, real=reference.open_tree):
        with log.open("a") as file:
            file.write(f"{level} {index}\n")
        return real(key, level, index, *rest)

    monkeypatch.setattr(reference, "open_tree", logged)
    return lambda: sorted(tuple(map(int, line.split())) for line in log.read_text().splitlines())


def under_way(name):
    for suffix in ("", ".pub", ".cache"):
        shutil.copyfile(UNDER_WAY / f"{name}.key{suffix}", f"key{suffix}")
    Path("key").chmod(0o600)
    return dict(enumerate((UNDER_WAY / f"{name}.sha256").read_text().split(), 6))


def flip(path, at):
    data = bytearray(path.read_bytes())
    data[at % len(data)] ^= 1
    path.write_bytes(data)


def sign_without_the_store(store, turn):
    """All that pqboot 0.1.0 does to the files of a key when it signs."""
    for _ in range(min(turn % 4, pqboot.key("key").left - 1)):
        state.reserve(Path("key"), state.load(Path("key")))


def put_an_old_store_back(store, turn):
    if not Path("old").exists():
        shutil.copyfile(store, "old")
    shutil.copyfile("old", store)


MISHAPS = {
    "none": lambda store, turn: None,
    "lost": lambda store, turn: store.unlink(),
    "flipped": lambda store, turn: flip(store, 40 + 131 * turn),
    "cut": lambda store, turn: os.truncate(store, 17 * turn),
    "stale": put_an_old_store_back,
    "the earlier release signs too": sign_without_the_store,
}


@pytest.mark.parametrize("mishap", MISHAPS)
@pytest.mark.parametrize("name", ["hss", "xmssmt"])
def test_a_released_key_gives_the_released_bytes_to_its_end(name, mishap):
    released = under_way(name)
    for turn in itertools.count():
        signed = pqboot.sign("key", b"image", deterministic=True)
        assert hashlib.sha256(signed.signature).hexdigest() == released[signed.index]
        if not signed.left:
            break
        MISHAPS[mishap](Path("key.trees"), turn)
    assert Path("key.cache").read_bytes() == (UNDER_WAY / f"{name}.key.cache").read_bytes()
    assert Path("key").read_text().startswith("pqboot private key, version 1\n")


@pytest.mark.parametrize("how", [{}, {"trials": 9}, {"trials": 9, "rapid": "counter"}])
@pytest.mark.parametrize(("name", "upper"), [("hss", slice(-708)), ("xmssmt", slice(-2544, None))])
def test_no_option_changes_an_upper_signature_that_was_given_out(name, upper, how):
    under_way(name)
    given = (UNDER_WAY / f"{name}.sig").read_bytes()
    Path("sig").write_bytes(given)
    first, second = (pqboot.sign("key", b"another image", "sig", **how) for _ in range(2))
    assert first.signature[upper] == second.signature[upper] == given[upper]
    assert "made again" in first.note and "made again" not in (second.note or "")


@pytest.mark.parametrize(
    "name", ["hss:hash=sha256,n=16,h=2+2+2,lg_w=2", "xmss:hash=sha256,n=16,h=6,d=3,lg_w=2"]
)
def test_racing_processes_have_each_tree_signed_once(name, openings):
    pqboot.keygen(name, "key")
    Path("soft").symlink_to("key")

    def race(racer, key):
        with pytest.raises(Refused):
            for turn in range(65):
                pqboot.sign(key, b"image", f"{racer}-{turn}.sig")

    racers = [start(race, *each) for each in enumerate(["key", "soft"] * 2)]
    assert [finish(pid) for pid in racers] == [0] * 4
    assert [bool(pqboot.verify(name, "key.pub", f, b"image")) for f in Path().glob("*.sig")] == [
        True
    ] * 64
    assert openings() == [
        (level, index)
        for level, span in ((1, 16), (2, 4))
        for index in range(0, 64, span)
        for _build in range(2)
    ]


def test_the_key_files_do_the_work_of_the_model():
    """Only the digest's own steps are unknown, and a verifier's count gives those."""
    chosen = pqboot.parameter_set("hss:hash=sha256,n=24,h=2+13,lg_w=2")
    public_key = pqboot.keygen(chosen, "key").public_key
    for opens in (True, False):
        signed = pqboot.sign("key", b"image")
        values = pqboot.verify(
            chosen, public_key, signed.signature, b"image"
        ).counters.signed_values
        bottom, top = map(chosen.one_time_keys[0].steps_for, values)
        bill = chosen.bottom_work(bottom, 5, cache.DEPTH) + chosen.opening_work([top], [2]) * opens
        assert signed.sign_compressions == work.compressions(bill)


@pytest.mark.long
def test_a_kill_at_each_line_of_opening_a_tree_gives_out_nothing_unstored(openings):
    pqboot.keygen(SET, "key")
    outcomes = set()
    for step in itertools.count():
        index = pqboot.key("key").used
        died = killed_at(step, lambda: pqboot.sign("key", b"", "sig", threads=1), "lower_trees.py")
        used, before = pqboot.key("key").used - index, len(openings())
        following = [pqboot.sign("key", b"", threads=1) for _ in range(2 - used)]
        outcomes.add((used, Path("sig").exists(), len(openings()) - before))
        assert [each.index for each in following] == list(range(index + used, index + 2))
        Path("sig").unlink(missing_ok=True)
        if not died:
            break
    # Untouched; an index wasted, and the tree made again or found stored; signed.
    assert outcomes == {(0, False, 2), (1, False, 2), (1, False, 0), (1, True, 0)}


def test_a_disk_that_fills_at_each_call_gives_out_nothing_unstored(monkeypatch, openings):
    pqboot.keygen(SET, "key")
    costs = []
    for room in itertools.count():
        index = pqboot.key("key").used
        filling = full_after(room)

        with monkeypatch.context() as patch:
            for name in ("open", "write", "fsync", "replace"):
                patch.setattr(os, name, filling(getattr(os, name)))
            try:
                signed = pqboot.sign("key", b"", f"{room}.sig")
            except OSError as error:
                signed = None
                assert error.errno == errno.ENOSPC
        costs.append(pqboot.key("key").used - index)
        before = len(openings())
        while pqboot.key("key").used < index + 2:
            pqboot.sign("key", b"")
        assert not list(Path().glob(".*"))
        assert len(openings()) == before or not Path(f"{room}.sig").exists()
        if signed:
            break
    assert costs[:5] == [0] * 5  # room for the signature and the store comes before the count


def faulty(monkeypatch, *spoils):
    calls = itertools.count()

    def open_tree(*arguments, real=reference.open_tree):
        key = real(*arguments)
        if next(calls) in spoils:
            return replace(key, upper=key.upper[:50] + bytes([key.upper[50] ^ 1]) + key.upper[51:])
        return key

    monkeypatch.setattr(reference, "open_tree", open_tree)


def test_a_faulty_upper_signature_is_neither_stored_nor_given_out(monkeypatch):
    pqboot.keygen(SET, "key")
    faulty(monkeypatch, 0, 1)  # A lasting fault spoils both builds alike.
    with pytest.raises(Refused, match="did not verify"):
        pqboot.sign("key", b"", "sig")
    assert set(folder()) == {"key", "key.pub", "key.cache"}
    assert pqboot.sign("key", b"").index == 1


@pytest.mark.parametrize("spoils", range(2))
@pytest.mark.parametrize("name", [SET, "xmss+c:hash=sha2,n=16,h=4,d=2,len=32,steps=240"])
def test_a_fault_in_the_first_making_of_a_tree_is_caught(monkeypatch, name, spoils):
    pqboot.keygen(name, "key")
    before = folder()
    faulty(monkeypatch, spoils)
    with pytest.raises(Refused, match="came out differently"):
        pqboot.sign("key", b"", "sig")
    assert folder() == before


@pytest.mark.parametrize("spoils", range(4))
def test_a_fault_in_making_a_used_tree_again_is_caught(monkeypatch, spoils):
    under_way("hss")
    before = folder()
    faulty(monkeypatch, spoils)
    with pytest.raises(Refused, match="came out differently"):
        pqboot.sign("key", b"", "sig")
    assert folder() == before


@pytest.mark.parametrize("dry_run", [False, True])
def test_a_key_that_is_older_than_its_store_is_refused(state_folder, dry_run):
    pqboot.keygen(SET, "key")
    shutil.copy("key", "backup")
    pqboot.sign("key", b"")
    Path("backup").replace("key")
    shutil.rmtree(state_folder)
    with pytest.raises(InputError, match=r"came from a backup.* key\.trees shows"):
        pqboot.sign("key", b"", dry_run=dry_run)


def test_another_keys_store_is_not_used():
    for name in ("key", "other"):
        pqboot.keygen(SET, name)
        pqboot.sign(name, b"")
    shutil.copyfile("other.trees", "key.trees")
    assert "made again" in pqboot.sign("key", b"").note


def test_a_file_that_only_has_the_stores_name_is_kept():
    under_way("hss")
    Path("key.trees").write_text("notes on trees")
    before = folder()
    result = run("sign --key key key.pub -o sig")
    assert result.exit_code == 2 and "key.trees: exists already" in result.stderr
    assert folder() == before
