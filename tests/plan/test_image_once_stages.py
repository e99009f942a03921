"""Stages that hash their image once."""

import pytest
from planning import make_plan, reason

import pqboot
from pqboot.plan.caveats import Caveat, caveats
from pqboot.plan.reasons import Fit
from pqboot.plan.remedies import remedies

LMS = "LMS256H10W4"
ONCE = {"hardening": "image-once"}
PERIPHERAL = {
    "base": "cortex-m4",
    "peripheral": {"sha256": {"call_cycles": 900, "block_cycles": 70}},
}


def scenario(**keys):
    stage = {"name": "Boot", "image_bytes": "128 KiB", "signatures": 1000, "set": LMS} | keys
    stage = {key: value for key, value in stage.items() if value is not None}
    return {"device": "cortex-m4", "clock_mhz": 100, "stateful": True, "stage": [stage]}


def planned(**keys):
    return make_plan(scenario(**keys), run=True, with_ruled_out=False).stages[0]


@pytest.mark.parametrize(
    "keys",
    [
        {"optimize": "speed"},
        {"optimize": "size", "device": "cortex-m0plus"},
        {"optimize": "speed", "device": "cortex-m33-flash"},
        {"optimize": "speed", "set": "ML-DSA-44", "prehash": "SHA2-256"},
    ],
    ids=str,
)
def test_the_time_is_that_of_the_binary_that_the_report_names(keys):
    once, twice = planned(**keys, **ONCE), planned(**keys)
    time, verifier = once.recommended.time, once.verifier
    assert verifier.label.hardening == "image-once" and "image-once" in verifier.command
    assert verifier.run_ms == pytest.approx(verifier.cycles / 1e5)
    assert time.check_ms == pytest.approx(verifier.run_ms, rel=0.03)
    assert verifier.run_ms * once.stage.device.accuracy.simulator_margin <= time.check_ms_high
    assert time.check_ms < 0.7 * twice.recommended.time.check_ms
    assert time.check_ms == pytest.approx(once.options["check_ms"][once.row])
    assert Caveat.IMAGE_ONCE in [each.about for each in caveats(once)]


def test_it_saves_none_of_the_time_to_read_flash():
    def flash_ms(**keys):
        slow, fast = (planned(**keys, flash_bytes_per_second=x) for x in (1e6, None))
        return slow.recommended.time.check_ms - fast.recommended.time.check_ms

    assert flash_ms(**ONCE) == pytest.approx(flash_ms())


def offered(table):
    ways = [way for group in remedies(make_plan(table, run=True)).values() for way in group]
    return [[x.place for x in way.changes] for way in ways if way.changes[0].value == "image-once"]


def test_a_report_offers_it_only_where_it_meets_the_deadline():
    assert offered(scenario(max_verify_ms=90)) == [[0]]
    assert planned(max_verify_ms=90, **ONCE).verdict is Fit.FITS
    assert not offered(scenario(max_verify_ms=50))
    assert not offered(scenario(max_verify_ms=90, signs="digest", prehash="SHA2-256"))


def test_it_is_offered_for_the_deadline_of_a_chain():
    table = scenario() | {"max_total_ms": 170}
    table["stage"].append(table["stage"][0] | {"name": "App"})
    assert offered(table) == [[0, 1]]


@pytest.mark.parametrize(
    "keys",
    [
        {"set": "ML-DSA-44"},
        {"device": "ibex-sha2"},
        {"device": "caliptra", "set": None},
        {"signs": "digest", "prehash": "SHA2-256"},
    ],
    ids=str,
)
def test_a_stage_that_cannot_have_it_does_not_fit(keys):
    plan = planned(**keys, **ONCE)
    assert plan.verdict is Fit.DOES_NOT_FIT and "SHA-256 in software" in reason(plan)


def test_a_set_that_cannot_have_it_shows_the_time_of_two_passes():
    once, twice = (make_plan(scenario(set=None, **x)).stages[0].options for x in (ONCE, {}))
    lattice = once.table.where(lambda family: family.grid.scheme == "ml-dsa")
    assert lattice.any() and not once.allowed[lattice].any()
    assert (once["check_ms"][lattice] == twice["check_ms"][lattice]).all()


def test_it_keeps_the_image_off_a_peripheral_whose_use_is_open():
    assert planned(device=PERIPHERAL).verifier.label.peripheral
    plan = planned(device=PERIPHERAL, **ONCE)
    assert plan.verdict is Fit.FITS and not plan.verifier.label.peripheral


def test_a_rehearsal_predicts_its_time():
    once, twice = (pqboot.boot(scenario(**keys)).checks[0] for keys in (ONCE, {}))
    assert once.predicted_ms < 0.7 * twice.predicted_ms
