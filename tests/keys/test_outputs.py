"""Signing replaces only its own files, and says what it leaves behind."""

import errno
import os
import random
import shutil
from pathlib import Path

import pytest
from processes import finish, start
from signing_bench import FIXTURES, IMAGE, SMALL, TOY, folder, run

import pqboot
from pqboot import InputError
from pqboot.keys import durable
from pqboot.rehearsal import Rehearsal

SETS = [SMALL, "hss:hash=sha256,n=24,h=1+1,lg_w=4", "xmss:hash=sha256,n=24,h=2,d=2", TOY]

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("image").write_bytes(IMAGE)


@pytest.mark.parametrize("name", SETS)
def test_a_signature_replaces_only_one_of_its_own_key(name):
    for key in ("key", "other"):
        pqboot.keygen(name, key, test=True)
    Path("sig").touch()
    for number in range(4):
        signature = pqboot.sign("key", bytes([number]), "sig").signature
        assert Path("sig").read_bytes() == signature
    Path("encrypted").write_bytes(random.Random(0).randbytes(len(signature)))
    Path("firmware").write_bytes(b"another image")
    before = folder()
    for output in ("sig", "encrypted", "firmware"):
        result = run(f"sign --key other image -o {output}")
        assert result.exit_code == 2 and f"{output}: exists already" in result.stderr
    assert folder() == before


def test_no_file_of_a_rehearsal_is_replaced():
    shutil.copytree(FIXTURES.parent / "rehearsal-1", "bench")
    pqboot.keygen(SMALL, "key")
    files = {path: path.read_bytes() for path in Path("bench").rglob("*") if path.is_file()}
    for path in [*files, "bench/keys/stage1-1.key.trees"]:
        assert run(f"sign --key key image -o {path}").exit_code == 2
    assert files == {path: path.read_bytes() for path in files}
    assert pqboot.key("key").used == 0


def test_installing_replaces_no_key():
    shutil.copytree(FIXTURES.parent / "rehearsal-1", "bench")
    shutil.copyfile("bench/keys/stage2-1-classical.key", "bench/flash/1/image")
    with pytest.raises(InputError, match="is a private key"):
        Rehearsal("bench").install(1, "image")
    assert pqboot.key("bench/keys/stage1-1.key").used == 1


@pytest.mark.parametrize("name", ["new.cache", "new.trees"])
def test_keygen_takes_no_name_that_is_another_files(name):
    Path(name).write_bytes(b"n" * 2048)  # as long as this key's cache
    before = folder()
    with pytest.raises(InputError, match=f"{name}: exists already"):
        pqboot.keygen(SMALL, "new")
    assert folder() == before


def test_keygen_replaces_the_lower_trees_that_a_deleted_key_left():
    for _ in range(2):
        pqboot.keygen(SETS[1], "key")
        assert pqboot.sign("key", b"").note is None
        Path("key").unlink(), Path("key.pub").unlink(), Path("key.cache").unlink()


def test_keygen_announces_a_key_whose_cache_could_not_be_written():
    def cramped():
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
        result = run(f"keygen {SMALL} -o key --format json")
        assert result.exit_code == 0 and "its cache was not written" in result.stdout

    assert finish(start(cramped)) == 0
    assert set(folder()) == {"image", "key", "key.pub"}
    assert "rebuilt" in pqboot.sign("key", b"").note


def test_keygen_announces_a_key_whose_public_part_could_not_be_written(monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(durable, "write", full)
        result = run(f"keygen {SMALL} -o key")
    assert result.exit_code == 2 and "was made and is kept" in result.stderr
    assert pqboot.key("key", publish=True).public_key == Path("key.pub").read_bytes()


@pytest.mark.parametrize(
    ("failure", "wanted"),
    [(None, ["full"] * 10), (errno.ENOTSUP, ["full", "plain"] * 10), (errno.EIO, ["full"])],
)
def test_macos_flushes_the_drive_at_every_sync(monkeypatch, failure, wanted):
    fcntl = pytest.importorskip("fcntl")
    pqboot.keygen(SMALL, "key")
    pqboot.sign("key", b"")  # which makes the ledger's folder
    calls = []

    def full_sync(descriptor, command):
        calls.append({51: "full"}[command])
        if failure:
            raise OSError(failure, os.strerror(failure))

    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", full_sync)
    monkeypatch.setattr(os, "fsync", lambda _: calls.append("plain"))
    assert run("sign --key key image -o sig").exit_code == (2 if failure == errno.EIO else 0)
    assert calls == wanted
