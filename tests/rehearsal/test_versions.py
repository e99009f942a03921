"""An older image is refused, at installation and at boot."""

import json
import shutil
from pathlib import Path

import pytest
from boot_bench import IMAGES, LMS, bench, run

import pqboot
from pqboot import InputError
from pqboot.rehearsal import Rehearsal

RELEASED = Path(__file__).parents[1] / "fixtures/rehearsal-1"
HEADER_OF_1 = b"pqboot svn\0\0\0\0\0\1"  # as docs/rehearsal.md gives it


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for number, image in enumerate(IMAGES, 1):
        Path(image).write_bytes(bytes([number]) * 1000 * number)


def flash(source, number=2):
    """As an attacker with a programmer would, past the installer."""
    shutil.rmtree(f"bench/flash/{number}")
    shutil.copytree(source, f"bench/flash/{number}")


def versions(rehearsal):
    result = rehearsal.run()
    assert result
    return [check.security_version for check in result.checks]


@pytest.mark.parametrize("verify_at", ["boot", "install"])
@pytest.mark.parametrize("updates", [0, 1])
def test_an_older_image_neither_installs_nor_boots(verify_at, updates):
    rehearsal = bench(verify_at=verify_at)
    for _ in range(updates):
        rehearsal.install(2, "1.bin")
    shutil.copytree("bench/flash/2", "old")
    rehearsal.install(2, "3.bin")
    refusal = rehearsal.install(2, "old")  # although the newer one has not booted yet
    assert refusal.valid is False
    assert f"version is {updates}, and the stage is at {updates + 1}" in refusal.reason
    assert versions(rehearsal) == [0, updates + 1, 0]
    flash("old")
    assert ("rollback" if verify_at == "boot" else "MAC") in rehearsal.run().failure.reason


def test_a_boot_raises_the_version_too():
    rehearsal = bench()
    shutil.copytree("bench/flash/2", "old")
    shutil.copytree("bench", "twin")
    Rehearsal("twin").install(2, "3.bin", security_version=7)
    flash("twin/flash/2")
    assert versions(rehearsal) == [0, 7, 0]
    flash("old")
    assert "the stage is at 7" in rehearsal.run().failure.reason


def test_images_of_one_version_replace_each_other():
    rehearsal = bench()
    rehearsal.install(2, "1.bin", security_version=5)
    shutil.copytree("bench/flash/2", "other")
    rehearsal.install(2, "3.bin", security_version=5)
    assert rehearsal.install(2, "other") is None and versions(rehearsal) == [0, 5, 0]
    assert Path("bench/flash/2/image").read_bytes() == Path("1.bin").read_bytes()


@pytest.mark.parametrize(
    "second",
    [
        {},
        {"verify_at": "install"},
        {"trials": 20, "rapid": "counter"},
        {"set": "ML-DSA-44", "prehash": "SHA2-512"},
        {"hybrid": "ECDSA-P256", "hybrid_rule": "either"},
    ],
)
@pytest.mark.parametrize("signed", [0, 1])
def test_a_false_version_is_refused_and_locks_nothing_out(second, signed):
    rehearsal = bench(**second)
    rehearsal.install(2, "1.bin", security_version=signed)
    shutil.copytree("bench/flash/2", "true")
    shutil.copytree("true", "false")
    Path("false/security-version").write_text("9\n")
    check = rehearsal.install(2, "false")
    assert "does not match" in (rehearsal.run().failure if check is None else check).reason
    rehearsal.install(2, "true")
    assert versions(rehearsal) == [0, signed, 0]


@pytest.mark.parametrize("text", ["", "-1", "4294967296", "1" * 5000, "one"])
def test_a_malformed_version_stops_the_boot(text):
    rehearsal = bench()
    Path("bench/flash/2/security-version").write_text(text)
    assert rehearsal.run().failure.reason == "the security version is malformed"


def test_a_header_cannot_pass_for_the_start_of_an_image():
    rehearsal = bench()
    shutil.copytree("bench", "twin")
    Rehearsal("twin").install(2, "1.bin")
    Path("joined").write_bytes(HEADER_OF_1 + Path("1.bin").read_bytes())
    assert pqboot.verify(LMS, "bench/keys/stage2-1.key.pub", "twin/flash/2/signature", "joined")
    with pytest.raises(InputError, match="cannot be signed at version 0"):
        rehearsal.install(2, "joined", security_version=0)
    flash("twin/flash/2")
    shutil.copyfile("joined", "bench/flash/2/image")
    Path("bench/flash/2/security-version").unlink()
    assert rehearsal.run().failure.reason == "the security version is malformed"


def test_the_header_is_counted_and_timed():
    rehearsal = bench()
    Path("1.bin").write_bytes(bytes(1020))
    rehearsal.install(3, "1.bin")
    check = rehearsal.run().checks[2]
    counted = pqboot.verify(
        LMS, "bench/keys/stage3-1.key.pub", "bench/flash/3/signature", HEADER_OF_1 + bytes(1020)
    )
    assert check.compressions == counted.counters.compressions
    assert check.predicted_ms == pytest.approx(check.compressions / 1000)


def test_a_released_rehearsal_is_at_version_0_and_goes_on_from_there():
    shutil.copytree(RELEASED, "bench")
    rehearsal = Rehearsal("bench")
    assert versions(rehearsal) == [0, 0] and len(rehearsal.entries()) == 5
    assert Path("bench/platform").read_bytes() == (RELEASED / "platform").read_bytes()
    for number in (1, 2):
        rehearsal.install(number, RELEASED / f"flash/{number}")
        rehearsal.install(number, "1.bin")
        assert "rollback" in rehearsal.install(number, RELEASED / f"flash/{number}").reason
    assert versions(Rehearsal("bench")) == [1, 1]


def test_the_command_takes_a_version():
    bench()
    assert run("install", "bench", "2", "1.bin", "--security-version", "3").exit_code == 0
    older = run("install", "bench", "2", "3.bin", "--security-version", "2")
    assert older.exit_code == 1 and "installation stopped at stage 2" in older.stderr
    shown = json.loads(run("run", "bench", "--format", "json").stdout)
    assert [each["security_version"] for each in shown] == [0, 3, 0]
    for source, version in (("1.bin", "-1"), ("1.bin", "2^32"), ("bench/flash/2", "4")):
        assert run("install", "bench", "2", source, "--security-version", version).exit_code == 2
