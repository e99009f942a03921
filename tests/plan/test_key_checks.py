"""Stages whose keys are checked against fuses, or come from serial flash."""

import shlex

import pytest
from click.testing import CliRunner
from planning import make_plan, reason

import pqboot
from pqboot import InputError
from pqboot.cli import main
from pqboot.plan.reasons import Fit

LMS = "LMS256H15W4"


def scenario(**keys):
    stage = {"name": "Boot", "image_bytes": 1024, "signatures": 1000, "set": LMS}
    return {"device": "cortex-m4", "stateful": True, "optimize": "size", "stage": [stage | keys]}


def planned(**keys):
    return make_plan(scenario(**keys), run=True, with_ruled_out=False).stages[0]


@pytest.mark.long
@pytest.mark.parametrize(
    ("device", "optimize"),
    [("cortex-m0plus", "size"), ("cortex-m4", "speed"), ("ibex-sha2-chain", "speed")],
)
@pytest.mark.parametrize("keys", [{"key_slots": 8}, {"key_slots": 1, "serial": True}], ids=str)
def test_the_estimate_grows_by_at_least_what_the_run_does(device, optimize, keys):
    plain, checked = (planned(device=device, optimize=optimize, **x) for x in ({}, keys))
    estimated = checked.recommended.time.check_ms - plain.recommended.time.check_ms
    ran = checked.verifier.run_ms - plain.verifier.run_ms
    assert ran <= estimated <= max(2 * ran, 0.06 * plain.recommended.time.check_ms)
    assert checked.verifier.code_bytes > plain.verifier.code_bytes + 100


def test_hash_counts_stay_those_of_the_scheme():
    plain, checked = (planned(**x).recommended.cost for x in ({}, {"key_slots": 2}))
    assert checked.verify_compressions_mean == plain.verify_compressions_mean


def test_slots_take_the_place_of_the_key_in_storage():
    keys = {"set": "ML-DSA-87", "max_public_key_bytes": 128}
    assert planned(**keys).verdict is Fit.DOES_NOT_FIT
    assert planned(**keys, key_slots=4).recommended.stored_key_bytes == 128
    assert planned(**keys, key_slots=5).verdict is Fit.DOES_NOT_FIT


def test_serial_flash_fits_a_signature_that_is_larger_than_ram():
    keys = {"set": "SLH-DSA-SHA2-128s", "max_ram_bytes": 2048, "memory_mapped": False}
    assert planned(**keys).verdict is Fit.DOES_NOT_FIT
    plan = planned(**keys, serial=True)
    assert plan.verdict is Fit.FITS
    assert "room outside the limits for the code that reads the flash" in reason(plan)
    assert "room outside" not in reason(planned(**keys, serial=True, other_ram_bytes=64))


def test_each_read_of_serial_flash_pays_for_its_command():
    rate = {"flash_bytes_per_second": 1e6}
    mapped, serial = (planned(**rate, serial=x).recommended.time.flash_ms for x in (False, True))
    reads = pqboot.rom.measure(LMS, serial=True, hardening="none").serial_reads[0]
    assert serial - mapped >= 5 * reads / 1e3


def test_the_reports_command_exports_the_binary_that_it_measured(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plan = planned(serial=True, key_slots=2)
    assert "no time to read the fuses" in reason(plan)
    words = [*shlex.split(plan.verifier.command)[1:], "--no-campaign"]
    assert plan.verifier.binary_sha256 in CliRunner().invoke(main, words).stdout


@pytest.mark.parametrize("keys", [{"serial": True}, {"key_slots": 2}], ids=str)
def test_stages_that_differ_in_these_cannot_share_a_verifier(keys):
    shared = scenario(**keys) | {"one_verifier": True}
    [first] = shared["stage"]
    assert make_plan(shared | {"stage": [first, first | {"name": "App"}]}).fits
    assert not make_plan(shared | {"stage": [first, scenario(name="App")["stage"][0]]}).fits


def test_several_signatures_rest_on_a_driver_that_keeps_their_slots_apart():
    assert "own signer's key slots" in reason(planned(key_slots=2, signatures_per_image=2))
    assert "own signer's" not in reason(planned(key_slots=2))


def test_a_comparison_does_not_pass_them_on_a_device_with_other_code():
    rows = pqboot.compare(scenario(serial=True, set="SLH-DSA-SHA2-128s"), "opentitan")
    assert list(rows.verdict) == ["fits", "does not fit"]
    assert "this device has other code" in rows.note[1]


def test_a_rehearsal_counts_their_time(tmp_path):
    keys = {"set": "ML-DSA-44", "flash_bytes_per_second": 1e4}
    plain, serial = (pqboot.boot(scenario(**keys, serial=x)).checks[0] for x in (False, True))
    assert serial.predicted_ms - plain.predicted_ms > 200


def test_signers_with_a_key_each_need_a_slot_each():
    keys = {"redundant_signers": 3, "redundancy": "independent-keys"}
    assert planned(**keys, key_slots=3).recommended.public_keys == 3
    with pytest.raises(InputError, match=r"Boot.*too few for the 3 keys"):
        planned(**keys, key_slots=2)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"serial": True, "memory_mapped": True}, "leave one out"),
        ({"key_slots": 1, "signatures_per_image": 2}, "too few"),
        ({"self_test": True}, "other_code_bytes"),
        ({"key_slots": 33}, "key_slots"),
        ({"key_slots": 2, "redundant_signers": 3}, "too few for the 3 keys"),
        ({"serial": True, "target": "wolfboot"}, "target wolfboot has other code"),
    ],
)
def test_keys_that_contradict_each_other_are_refused(keys, message):
    with pytest.raises(InputError, match=message):
        pqboot.load_scenario(scenario(**keys))
