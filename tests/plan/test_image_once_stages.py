"""Stages that hash their image once."""

import board_logs
import pytest
from planning import make_plan, reason

import pqboot
from pqboot.base.errors import Refused
from pqboot.plan.advice import ImageDominates, UntimedSaving, advice
from pqboot.plan.assumptions import Assumed, assumptions
from pqboot.plan.caveats import Caveat, caveats
from pqboot.plan.reasons import Fit
from pqboot.plan.remedies import remedies

LMS = "LMS256H10W4"
ONCE = {"hardening": "image-once"}
UNMAPPED = {"memory_mapped": False, "flash_bytes_per_second": 50e6}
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


@pytest.mark.long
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
    at_most = verifier.run_ms * once.stage.device.accuracy.simulator_margin
    assert round(at_most, 9) <= round(time.check_ms_high, 9)  # A run may have set it to just that.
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
    ("keys", "cause"),
    [
        ({"set": "ML-DSA-44"}, "by the set or by a pre-hash"),
        ({"prehash": "SHA2-384"}, "the prehash is SHA2-384"),
        ({"device": "ibex-sha2"}, "has it in hardware"),
        ({"device": "caliptra", "set": None}, "has other code"),
        ({"signs": "digest", "prehash": "SHA2-256"}, 'needs signs = "image"'),
        (UNMAPPED, "not memory-mapped"),
    ],
    ids=str,
)
def test_a_stage_that_cannot_have_it_does_not_fit_and_is_not_rehearsed(keys, cause):
    plan = planned(**keys, **ONCE)
    assert plan.verdict is Fit.DOES_NOT_FIT and cause in reason(plan)
    with pytest.raises(Refused, match=cause):
        pqboot.boot(scenario(**keys, **ONCE))


def changes(table):
    ways = [way for group in remedies(make_plan(table, run=True)).values() for way in group]
    return [{x.key: x.value for x in way.changes} for way in ways]


def test_an_offer_has_all_that_it_needs():
    assert ONCE | {"copy_to_ram": True} in changes(scenario(max_verify_ms=90, **UNMAPPED))
    lattice = {"set": "ML-DSA-44", "max_verify_ms": 90}
    assert ONCE | {"prehash": "SHA2-256"} in changes(scenario(**lattice))
    assert {"prehash": "SHA2-256"} in changes(scenario(**lattice, **ONCE))


@pytest.mark.parametrize(
    ("keys", "is_assumed"),
    [({}, True), ({"memory_mapped": True}, False), ({"copy_to_ram": True}, False)],
)
def test_the_verdict_assumes_an_image_in_memory_unless_the_stage_says_so(keys, is_assumed):
    assumed = [each.what for each in assumptions(planned(**keys, **ONCE)).each]
    assert (Assumed.IMAGE_IN_MEMORY in assumed) == is_assumed


def test_the_images_share_is_of_the_whole_boot():
    plan = planned(image_bytes="4 MiB", **ONCE)
    [share] = [each.share for each in advice(plan) if isinstance(each, ImageDominates)]
    empty = planned(image_bytes=0, optimize="speed", **ONCE).recommended.time.boot_ms
    assert share == pytest.approx(1 - empty / plan.recommended.time.boot_ms)


def test_stages_that_cannot_share_a_verifier_are_told_why():
    table = scenario() | {"one_verifier": True}
    table["stage"].append(table["stage"][0] | {"name": "App"} | ONCE)
    assert "they differ in hardening" in reason(make_plan(table).stages[0])


def test_on_a_board_it_saves_what_a_timing_shows(tmp_path):
    profile = tmp_path / "board.toml"
    keys = {"device": str(profile), "optimize": "speed", "set": board_logs.LMS, "signatures": 10}
    probes = board_logs.saved(tmp_path, board_logs.printed(board_logs.probe_jobs()))
    pqboot.calibrate(probes, clock_mhz=100, output=profile)
    twice = planned(**keys).recommended.time
    untimed = planned(**keys, **ONCE, max_verify_ms=0.8 * twice.check_ms)
    assert any(isinstance(each, UntimedSaving) for each in advice(untimed))

    # This guarded hash is as fast as the plain one, so a boot is short of one hash of the image.
    [(job, cycles, image_cycles)] = board_logs.verifier_jobs()
    once = [(job._replace(hardening="image-once"), cycles - image_cycles, image_cycles)]
    timing = board_logs.saved(tmp_path, board_logs.printed(once), "once.log")
    pqboot.calibrate(timing, clock_mhz=100, output=profile)
    plan = planned(**keys, **ONCE, max_verify_ms=0.8 * twice.check_ms)
    image_ms = image_cycles / job.image_bytes * 128 * 1024 / 1e5
    assert plan.verdict is Fit.FITS
    assert plan.recommended.time.check_ms == pytest.approx(twice.check_ms - image_ms, rel=0.01)
    assert plan.recommended.time.hardening_ms == pytest.approx(
        twice.hardening_ms - image_ms, rel=0.03
    )
    assert abs(plan.verifier.estimate_error) < 0.01


def test_a_set_that_cannot_have_it_shows_the_time_of_two_passes():
    once, twice = (make_plan(scenario(set=None, **x)).stages[0].options for x in (ONCE, {}))
    lattice = once.table.where(lambda family: family.grid.scheme == "ml-dsa")
    assert lattice.any() and not once.allowed[lattice].any()
    assert (once["check_ms"][lattice] == twice["check_ms"][lattice]).all()


def test_it_keeps_the_image_off_a_peripheral_whose_use_is_open():
    assert planned(device=PERIPHERAL).verifier.label.peripheral
    plan = planned(device=PERIPHERAL, **ONCE)
    assert plan.verdict is Fit.FITS and not plan.verifier.label.peripheral
    assert Caveat.IDLE_PERIPHERAL in [each.about for each in caveats(plan)]


def test_a_rehearsal_predicts_its_time():
    once, twice = (pqboot.boot(scenario(**keys)).checks[0] for keys in (ONCE, {}))
    assert once.predicted_ms < 0.7 * twice.predicted_ms
