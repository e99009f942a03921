"""The rehearsed chain stops where it should, and says why."""

import shutil
from pathlib import Path

import pytest
from boot_bench import DEVICE, IMAGES, LMS, NAMES, bench, spoil
from cryptography.hazmat.primitives import serialization

import pqboot
from pqboot.rehearsal import Rehearsal
from pqboot.rehearsal.trust import SignedUpdate


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for number, image in enumerate(IMAGES, 1):
        Path(image).write_bytes(bytes([number]) * 1000 * number)


def assert_stops(rehearsal, number, reason):
    result = rehearsal.run()
    valid = [True] * (number - 1) + [False] + [None] * (3 - number)
    assert not result and [check.valid for check in result.checks] == valid
    assert f"at stage {number} ({NAMES[number - 1]}): " in result.verdict
    assert reason in result.failure.reason


@pytest.mark.parametrize("number", [1, 2, 3])
def test_a_changed_image_stops_its_stage(number):
    rehearsal = bench()
    spoil(f"bench/flash/{number}/image")
    assert_stops(rehearsal, number, "does not match the image")
    rehearsal.install(number, IMAGES[0])
    assert rehearsal.run()


@pytest.mark.parametrize(
    ("part", "reason"),
    [("image", "image is missing"), ("signature", "signature is missing"), ("signer", "no key")],
)
def test_a_missing_part_stops_its_stage(part, reason):
    rehearsal = bench()
    Path("bench/flash/2", part).unlink()
    assert_stops(rehearsal, 2, reason)


def test_a_key_signs_for_one_stage_only():
    rehearsal = bench()
    rehearsal.install(2, "bench/flash/3")
    assert_stops(rehearsal, 2, "db has no key 'stage3-1' for this stage")


@pytest.mark.parametrize("verify_at", ["boot", "install"])
@pytest.mark.parametrize("key", ["kernel", 2, "stage2-1"])
def test_a_revoked_key_stops_its_stage_until_another_signs(key, verify_at):
    rehearsal = bench(verify_at=verify_at)
    assert rehearsal.revoke(key=key).signer == "kek-1"
    assert_stops(rehearsal, 2, "the key stage2-1 is revoked")
    assert rehearsal.rotate("Kernel").accepted
    assert_stops(rehearsal, 2, "the key stage2-1 is revoked")
    rehearsal.install("Kernel", "2.bin")
    assert rehearsal.run().checks[1].key == "stage2-2" and rehearsal.run()


@pytest.mark.parametrize("verify_at", ["boot", "install"])
def test_a_revoked_image_stops_and_its_key_goes_on(verify_at):
    rehearsal = bench(verify_at=verify_at)
    shutil.copytree("bench/flash/2", "old")
    rehearsal.revoke(image="2.bin")
    assert_stops(rehearsal, 2, "the image is revoked")
    rehearsal.install(2, "3.bin")
    assert rehearsal.run()
    assert rehearsal.install(2, "old").reason == "the image is revoked" and rehearsal.run()


def test_a_revoked_kek_takes_its_keys_and_updates_with_it():
    rehearsal = bench()
    held = rehearsal.rotate(3, hold=True)
    rehearsal.rotate("KEK")
    assert rehearsal.rotate(1).signer == "kek-2"
    rehearsal.install(1, "1.bin")
    assert rehearsal.revoke(key="kek-1").signer == "pk-1"
    assert_stops(rehearsal, 2, "enrolled by kek-1, which is revoked")
    assert rehearsal.apply(held.file).reason == "the key kek-1 is revoked"
    trusted = [each.entry for each in rehearsal.entries() if each.key and each.key.trusted]
    assert trusted == ["pk-1", "kek-2", "stage1-2"]


def test_a_new_platform_key_retires_the_old():
    rehearsal = bench()
    held = rehearsal.rotate("KEK", hold=True)
    assert rehearsal.rotate("PK").signer == "pk-1"
    assert "'pk-1' may not change KEK" in rehearsal.apply(held.file).reason
    assert rehearsal.rotate("KEK").signer == "pk-2"
    assert rehearsal.run()


def test_an_update_is_accepted_once():
    rehearsal = bench()
    held = rehearsal.revoke(key=3, hold=True)
    assert held.accepted is None and rehearsal.run()
    assert rehearsal.apply(held.file).accepted
    assert_stops(rehearsal, 3, "revoked")
    before, updates = Path("bench/platform").read_bytes(), list(Path("bench/updates").iterdir())
    assert len(updates) == 6
    assert all("it is a replay" in rehearsal.apply(update).reason for update in updates)
    assert Path("bench/platform").read_bytes() == before


@pytest.mark.parametrize(
    ("change", "signer", "reason"),
    [
        ({"sequence": 99}, None, "its signature does not verify"),
        ({"platform": bytes(16)}, "kek-1", "made for another platform"),
        ({"sequence": 99, "signer": "stage1-1"}, "stage1-1", "may not change db"),
        ({"sequence": 99, "variable": "KEK"}, "kek-1", "may not change KEK"),
        ({"sequence": 99, "variable": "PK"}, "kek-1", "may not change PK"),
        ({"sequence": 99}, "kek-1", None),
    ],
)
def test_an_update_needs_the_right_signer(change, signer, reason):
    rehearsal, path = bench(), Path("bench/updates/003-db.json")
    signed = SignedUpdate.decode(path.read_bytes(), path)
    signed.update = signed.update.model_copy(update=change)
    if signer:
        signed.signature = pqboot.sign(
            f"bench/keys/{signer}.key", signed.update.message()
        ).signature
    path.write_bytes(signed.encode())
    result = rehearsal.apply(path)
    assert reason in result.reason if reason else result.accepted


@pytest.mark.parametrize("harm", [Path.unlink, spoil])
@pytest.mark.parametrize(
    ("half", "hybrid", "blamed"),
    [
        ("signature", "ECDSA-P256", LMS),
        ("classical-signature", "ECDSA-P256", "ECDSA-P256"),
        ("classical-signature", "ECDSA-P384", "ECDSA-P384"),
        ("classical-signature", "RSA-2048", "RSA-2048"),
        ("classical-signature", "Ed25519", "Ed25519"),
    ],
)
def test_a_hybrid_needs_both_halves_by_default(half, hybrid, blamed, harm):
    rehearsal = bench(hybrid=hybrid)
    harm(Path("bench/flash/2", half))
    assert_stops(rehearsal, 2, f"the {blamed} signature")


def test_the_rule_in_db_outranks_the_scenario_file():
    bench(hybrid="ECDSA-P256")
    path = Path("bench/scenario.toml")
    path.write_text(path.read_text().replace('"both"', '"either"').replace("hybrid = ", "# "))
    Path("bench/flash/2/classical-signature").unlink()
    assert_stops(Rehearsal("bench"), 2, "the ECDSA-P256 signature is missing")


@pytest.mark.parametrize(
    "halves", [("signature", "classical-signature"), ("classical-signature", "signature")]
)
def test_either_needs_one_half(halves):
    rehearsal = bench(hybrid="ECDSA-P256", hybrid_rule="either")
    Path("bench/flash/2", halves[0]).unlink()
    assert rehearsal.run() and "either half is enough" in rehearsal.run().checks[1].note
    spoil(Path("bench/flash/2", halves[1]))
    assert_stops(rehearsal, 2, "does not match the image")


@pytest.mark.parametrize("verify_at", ["boot", "install"])
def test_a_revoked_classical_half_cannot_stand_in_for_the_other(verify_at):
    rehearsal = bench(hybrid="ECDSA-P256", hybrid_rule="either", verify_at=verify_at)
    shutil.copytree("bench/flash/2", "stripped", ignore=lambda *_: ["signature"])
    rehearsal.install(2, "stripped")
    assert rehearsal.run()
    rehearsal.revoke(key="stage2-1-classical")
    assert_stops(rehearsal, 2, "the key stage2-1-classical is revoked")
    rehearsal.install(2, "2.bin")
    assert rehearsal.run()


def test_installation_checks_signatures_and_boot_a_mac():
    rehearsal = bench(verify_at="install", hybrid="ECDSA-P256")
    rehearsal.install(2, "3.bin")
    Path("bench/flash/2/classical-signature").unlink()
    assert "ECDSA-P256 signature is missing" in rehearsal.install(2, "bench/flash/2").reason
    check = rehearsal.run().checks[1]
    # HMAC: a key block, 3,000 bytes and padding in 48 blocks; then 2 for the outer hash.
    assert (check.valid, check.method, check.compressions) == (True, "MAC", 51)
    assert check.predicted_ms == pytest.approx(0.051)
    spoil("bench/flash/2/image")
    assert_stops(rehearsal, 2, "does not match the MAC")


@pytest.mark.parametrize(
    "second",
    [
        {"trials": 50, "rapid": "randomizer"},
        {"trials": 50, "rapid": "counter"},
        {"set": "hss:hash=shake256,n=24,h=2+3,lg_w=2+5", "prehash": "SHA2-384"},
        {"set": "XMSSMT-SHA2_20/4_256"},
        {"set": "SLH-DSA-SHA2-192f", "prehash": "SHA2-256"},
        {
            "set": "SLH-DSA-SHA2-128f",
            "device": DEVICE | {"sha256": {"block_cycles": 1, "restores_state": False}},
        },
    ],
)
def test_the_time_is_for_these_very_signatures(second):
    """The price comes from the model and the count from C, and here a block is a microsecond."""
    rehearsal = bench(**second)
    for _ in range(2):
        for check in rehearsal.run().checks:
            assert check.predicted_ms == pytest.approx(check.compressions / 1000)
        rehearsal.revoke(image="bench/scenario.toml")  # from now on, images are looked up in dbx
    assert [check.image_bytes for check in rehearsal.run().checks] == [1000, 2000, 3000]


def test_the_time_counts_each_hardening_pass():
    check = bench(hardening="twice", deadline_includes_hardening=True).run().checks[1]
    assert check.predicted_ms == pytest.approx(2 * check.compressions / 1000)


def test_a_hybrid_and_the_flash_add_their_time():
    rehearsal = bench(hybrid="ECDSA-P256", prehash="SHA2-256", flash_bytes_per_second=1e6)
    check = rehearsal.run().checks[1]
    read_bytes = 2000 + (2352 + 64) + (60 + 64)
    assert check.predicted_ms == pytest.approx((check.compressions + 7000 + read_bytes) / 1000)


@pytest.mark.parametrize("prehash", ["none", "SHA2-512"])
@pytest.mark.parametrize("name", ["ML-DSA-44", "ML-DSA-65", "ML-DSA-87"])
def test_ml_dsa_boots_and_its_unpriced_time_is_unknown(name, prehash):
    rehearsal = bench(set=name, prehash=prehash)
    result = rehearsal.run()
    assert result.predicted_ms is None and result.checks[1].predicted_ms is None
    assert result.checks[1].compressions > 100 and "no time" in result.checks[1].note
    if prehash == "none":
        key = serialization.load_pem_private_key(Path("bench/keys/stage2-1.key").read_bytes(), None)
        key.public_key().verify(Path("bench/flash/2/signature").read_bytes(), bytes([2]) * 2000)
    spoil("bench/flash/2/image")
    assert_stops(rehearsal, 2, f"the {name} signature does not match")
