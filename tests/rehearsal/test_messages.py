"""A rehearsal signs and times what a stage's settings describe."""

import hashlib
import json
import shutil
from pathlib import Path

import pytest
from boot_bench import IMAGES, LMS, bench, scenario, spoil

import pqboot
from pqboot import InputError
from pqboot.plan import load_scenario
from pqboot.plan.timing import stage_record
from pqboot.rehearsal import Rehearsal

IMAGE = bytes([2]) * 2000
DIGEST = {"signs": "digest", "prehash": "SHA2-384"}
MANIFEST = {"signs": "manifest", "prehash": "SHA2-384", "manifest_bytes": 100}
MCUBOOT = {"target": "mcuboot", "set": "LMS256H10W8"}


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for number, image in enumerate(IMAGES, 1):
        Path(image).write_bytes(bytes([number]) * 1000 * number)


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (DIGEST, hashlib.sha384(IMAGE).digest()),
        (DIGEST | {"set": "ML-DSA-44"}, hashlib.sha384(IMAGE).digest()),
        (MANIFEST | {"set": "SLH-DSA-SHA2-128f"}, hashlib.sha384(IMAGE).digest() + bytes(52)),
        (MCUBOOT, hashlib.sha256(bytes(32) + IMAGE).digest()),
    ],
    ids=["digest", "pure ML-DSA", "manifest", "header"],
)
def test_the_message_is_signed_in_pure_mode(second, message):
    rehearsal = bench(**second)
    key = json.loads(Path("bench/updates/004-db.json").read_text())["update"]["entry"]["key"]
    public_key = bytes.fromhex(key["value"])
    assert pqboot.verify(key["set"], public_key, "bench/flash/2/signature", message)
    shutil.copytree("bench/flash/2", "old")
    Path("old/security-version").write_text("1")
    spoil("bench/flash/2/image")
    assert "does not match" in rehearsal.run().failure.reason
    rehearsal.install(2, "old")
    assert "does not match" in rehearsal.run().failure.reason


@pytest.mark.parametrize(
    ("second", "arithmetic"),
    [
        (DIGEST, 0),
        (MCUBOOT, 0),
        (DIGEST | {"hybrid": "Ed25519"}, 2000),
        ({"prehash": "SHA2-512", "hybrid": "Ed25519"}, 2000),
        (MANIFEST | {"hybrid": "ECDSA-P384", "signatures_per_image": 2}, 2 * 9000),
        ({"prehash": "SHA2-256", "hybrid": "ECDSA-P256", "signatures_per_image": 3}, 3 * 7000),
        ({"signatures_per_image": 2, "trials": 20, "rapid": "counter"}, 0),
    ],
)
def test_the_time_is_that_of_the_counted_work(second, arithmetic):
    """The price comes from the plan and the count from C, and here a block is a microsecond."""
    rehearsal = bench(**second)
    for _ in range(2):
        check = rehearsal.run().checks[1]
        assert check.predicted_ms == pytest.approx((check.compressions + arithmetic) / 1000)
        rehearsal.install(2, "3.bin")
        rehearsal.revoke(image="bench/scenario.toml")  # from now on, images are looked up in dbx


@pytest.mark.parametrize("verify_at", ["boot", "install"])
def test_every_signer_must_sign_and_be_trusted(verify_at):
    second = {"signatures_per_image": 2, "hybrid": "ECDSA-P256", "hybrid_rule": "either"}
    rehearsal = bench(verify_at=verify_at, **second)
    shutil.copytree("bench/flash/2", "one")
    Path("one/classical-signature-2").unlink()
    shutil.copyfile("one/signature", "one/signature-2")
    refusal = rehearsal.install(2, "one")
    reason = (rehearsal.run().failure if refusal is None else refusal).reason
    assert f"the {LMS} signature of signer 2 does not match" in reason
    rehearsal.install(2, "2.bin")
    assert rehearsal.run()
    rehearsal.revoke(key="stage2-1-signer2")
    assert "stage2-1-signer2 is revoked" in rehearsal.run().failure.reason


@pytest.mark.parametrize("target", ["caliptra", "mcuboot", "opentitan", "uefi", "wolfboot"])
def test_a_target_is_kept_as_it_was_planned(target):
    stage = {"target": target, "image_bytes": 5000, "flash_bytes_per_second": 1e6}
    table = scenario() | {"stage": [stage]}
    assert pqboot.boot(table, output="bench", sets={"all": LMS}, authority=LMS)
    [kept], [planned] = Rehearsal("bench").stages, load_scenario(table).stages
    assert stage_record(kept, kept.set).time == stage_record(planned, kept.set).time is not None


def test_a_manifest_too_large_to_hold_is_refused():
    with pytest.raises(InputError, match="a rehearsal takes at most"):
        bench(**MANIFEST | {"manifest_bytes": "1 GiB"})
    assert not Path("bench").exists()
