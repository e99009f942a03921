"""Pricing, and the bundled profiles against their measurements."""

import statistics
import tomllib

import numpy as np
import pytest

import pqboot
from pqboot import InputError
from pqboot.base import bundled
from pqboot.studies import refit, wagner
from pqboot.studies.others import wagner_ratios

ENGINE = {
    "kind": "engine",
    "block_cycles": 65,
    "call_cycles": 100,
    "byte_cycles": 2,
    "stream_byte_cycles": 1,
}


def record(name, device, **job):
    return pqboot.cost(name, device=device, **job).iloc[0]


def chip(**unit):
    return {"clock_mhz": 100, "sha256": ENGINE | unit}


def test_each_kind_of_unit_priced_by_hand():
    name, steps = "lms:hash=sha256,n=32,h=10,lg_w=4", 990  # the worst digest
    # The message, the key, the leaf and the path: calls, blocks, and bytes in and out.
    calls, blocks = 1 + 1 + 1 + 10, 2 + 34 + 1 + 20
    moved = (86 + 32) + (22 + 67 * 32 + 32) + (54 + 32) + 10 * (86 + 32)
    hashing = 65 * (blocks + steps)
    software = {"clock_mhz": 100, "sha256": {"block_cycles": 65}}
    assert record(name, software).verify_cycles_max == hashing
    assert record(name, software).verify_io_share == 0
    engine = hashing + 100 * (calls + steps) + 2 * (moved + 87 * steps)
    assert record(name, chip()).verify_cycles_max == engine
    chain = hashing + 100 * calls + 2 * moved + 1500 * 67
    assert record(name, chip(kind="chain", run_cycles=1500)).verify_cycles_max == chain
    merkle = chain - 10 * (100 + 2 * 118) + 1500
    assert record(name, chip(kind="merkle", run_cycles=1500)).verify_cycles_max == merkle
    assert record(name, chip()).verify_ms_max == engine / 1e5


def test_io_that_a_block_s_price_includes_is_unknown_and_not_zero():
    assert record("LMS256H10W4", chip(call_cycles=0, byte_cycles=0)).verify_io_share is None


def test_a_long_message_pays_the_streaming_price():
    short, long = (record("LMS256H10W4", chip(), message_bytes=size) for size in (64, 64 + 6400))
    assert long.verify_cycles_max - short.verify_cycles_max == 100 * 65 + 6400


def test_an_engine_that_cannot_restore_hashes_the_seed_for_every_call():
    warm, cold = (record("SLH-DSA-SHA2-128s", chip(restores_state=each)) for each in (True, False))
    assert cold.verify_compressions_mean - warm.verify_compressions_mean == pytest.approx(
        warm.verify_calls_mean - 2 - 1
    )


@pytest.mark.parametrize(
    ("name", "device", "reason"),
    [
        ("SLH-DSA-SHA2-192s", "xeon", "SHA-512"),
        ("SLH-DSA-SHAKE-128s", "stm32f439-hash", "Keccak"),
        ("RSA-3072", "pqm4", "RSA-3072"),
        ("ML-DSA-44", "wagner-sha2", "arithmetic"),
        ("LMS256H10W4", "s32g", "long messages only"),
        ("XMSS-SHA2_10_256", "fpga-lms", "only LMS"),
        ("lms:hash=sha256,n=32,h=12,lg_w=4", "rtl-lms", "only approved"),
        ("hss:hash=sha256,n=32,h=5+5,lg_w=4+3", "rtl-lms", "only approved"),
        ("lms:hash=sha256,n=16,h=10,lg_w=4", "rtl-lms", "only approved"),
        ("lms:hash=shake256,n=32,h=10,lg_w=4", "rtl-lms", "Keccak"),
    ],
)
def test_an_unknown_constant_gives_no_time_and_a_reason(name, device, reason):
    ours = record(name, device)
    assert ours.verify_ms_bound is None
    assert reason in ours.note


def test_a_device_of_approved_sets_prices_those_that_a_standard_lists():
    device = chip() | {"approved_only": True}
    assert record("SLH-DSA-SHA2-128s", device).verify_ms_bound
    assert record("SLH-DSA-SHA2-128-24", device).verify_ms_bound is None


def test_a_borrowed_price_gets_no_error_range():
    own, borrowed = (record(f"SLH-DSA-SHA2-{level}s", "wagner-sha2") for level in (128, 192))
    assert own.verify_ms_low < own.verify_ms_bound < own.verify_ms_high
    assert borrowed.verify_ms_high is None
    assert "borrowed" in borrowed.note


def test_bos_pre_hash():
    direct, hashed = (
        record("ML-DSA-44", "s32g", message_bytes="128 KiB", prehash=each)
        for each in (None, "SHA2-256")
    )
    assert (round(direct.verify_ms_mean), round(hashed.verify_ms_mean)) == (159, 11)


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ({"sha256": {"block_cycles": 1}}, "clock_mhz is missing"),
        (chip(block_cycles=-1), "block_cycles = -1"),
        (chip(kind="chain"), "run_cycles is missing"),
        (chip(blok_cycles=1), "Did you mean block_cycles"),
        ({"clock_mhz": 1, "sha256": {"block_cycles": 0}}, "free"),
        ({"clock_mhz": 1, "sha265": {}}, "Did you mean sha256"),
        (chip() | {"format": 2}, "reads format 1"),
    ],
)
def test_bad_profiles(table, words):
    with pytest.raises(InputError, match=words):
        pqboot.load_device(table)


def test_changing_a_price_keeps_the_error_and_says_whose_it_is():
    device = pqboot.load_device("xeon")
    assert device.changed(clock_mhz=1000).accuracy == device.accuracy
    changed = device.changed(sha256={"block_cycles": 300})
    assert changed.accuracy == device.accuracy
    assert "that of the base profile" in pqboot.cost("LMS256H10W4", device=changed).note[0]


@pytest.mark.parametrize("name", bundled.names("devices"))
def test_every_bundled_constant_has_a_source_and_every_profile_its_accuracy(name):
    device = pqboot.load_device(name)
    assert all(each.source for each in [*device.hashes.values(), *device.operations.values()])
    assert device.accuracy.worst_error or "too few points" in device.accuracy.note.lower()
    assert pqboot.load_device(tomllib.loads(device.to_toml())) == device


def flat(table):
    pairs = (
        flat(value).items() if isinstance(value, dict) else [("", value)]
        for value in table.values()
    )
    return {
        f"{key}.{rest}": value
        for key, each in zip(table, pairs, strict=True)
        for rest, value in each
    }


def test_the_bundled_profiles_are_what_their_data_fits():
    for name, table in refit.fitted_profiles().items():
        stored = tomllib.loads((bundled.folder("devices") / f"{name}.toml").read_text())
        numbers = {key: value for key, value in flat(table).items() if type(value) is float}
        assert flat(stored) == flat(table) | {
            key: pytest.approx(x, 1e-3) for key, x in numbers.items()
        }


def errors(name, field="held_out_error", uses=("fit",)):
    return [
        abs(getattr(row, field)) for row in refit.validation(name).predictions if row.use in uses
    ]


def test_kampanakis_table_2_held_out():
    assert len(errors("xeon")) == 22
    assert statistics.median(errors("xeon")) < 0.03
    assert max(errors("xeon")) < 0.11


def test_pqm4_held_out():
    assert len(errors("pqm4")) == 12
    assert max(errors("pqm4")) < 0.05


def test_sloth_and_opentitan_predict_their_measurements():
    assert max(errors("sloth", uses=("fit", "held-out"))) < 0.15
    assert max(errors("opentitan", "error", ("fit", "held-out"))) < 0.15


def test_wagner_orderings():
    sets = [f"lms:hash=sha256,n=32,h=15,lg_w={lg_w}" for lg_w in (2, 4, 8)]
    w4, w16, w256 = pqboot.cost(sets, device="wagner-sha2-chain").verify_cycles_mean
    assert w16 < w256 < w4


def test_wagner_ratios_are_within_a_quarter_but_for_the_three_that_the_report_explains():
    uses = np.array([claim.slower + claim.faster for claim in wagner.fitted_claims()]) > 0
    assert uses.sum(axis=0).min() >= 5
    errors = {row.figure: abs(row.fitted_error or row.error) for row in wagner_ratios()}
    assert max(errors.values()) < 0.32
    assert {figure for figure, error in errors.items() if error > 0.25} == {
        "LMS w=256: the engine to the chain core",
        "LMS w=256 to LMS w=16, on the chain core",
        "XMSS to LMS w=16, on the chain core",
    }


def test_a_stream_of_keccak_costs_more_at_a_lower_rate():
    job = {"device": "s32g", "message_bytes": "16 MiB"}
    shake, sha3 = (pqboot.cost("ML-DSA-44", prehash=x, **job) for x in ("SHAKE-256", "SHA3-384"))
    assert sha3.verify_ms_mean[0] / shake.verify_ms_mean[0] == pytest.approx(136 / 104, rel=0.01)
