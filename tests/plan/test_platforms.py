"""A stage on the user's own platform: its flash, its compiler, and the simulator's error."""

import pytest
from planning import reason

import pqboot
from pqboot import InputError, rom
from pqboot.plan import make_plan
from pqboot.plan.assumptions import Assumed, assumptions
from pqboot.plan.builds import contenders
from pqboot.plan.remedies import remedies

LMS = "LMS256H10W4"
STAGE = {"image_bytes": "16 KiB", "signatures": 1000, "stateful": True, "set": LMS}


def plan_of(device, /, **keys):
    return make_plan({"device": device, "stage": [STAGE | keys]}, with_ruled_out=False)


def planned(device, /, **keys):
    return plan_of(device, **keys).stages[0]


def assumed(stage):
    return {each.what for each in assumptions(stage).each}


@pytest.mark.parametrize(("device", "error"), [("cortex-m4", 0.04), ("cortex-m0plus", 0.08)])
def test_a_deadline_leaves_room_for_the_simulator_s_error(device, error):
    run_ms = planned(device).verifier.run_ms
    assert planned(device, max_verify_ms=run_ms * (1 + error)).binding == "max_verify_ms"
    assert planned(device, max_verify_ms=run_ms * (1 + error + 0.04)).chosen


def test_only_a_profile_with_no_memory_assumes_no_wait_states():
    assert {Assumed.NO_WAIT_STATES, Assumed.NO_FLASH_TIME} == assumed(planned("cortex-m33"))
    assert assumed(planned("cortex-m33-flash")) == {Assumed.IN_OWN_FLASH}
    in_rom = {"base": "cortex-m33", "memory": {"wait_states": 0}}
    assert not assumed(planned(in_rom, memory_mapped=True))


def test_a_limit_on_ram_says_that_it_leaves_out_a_copy_of_the_image():
    limit = {"max_ram_bytes": "12 KiB"}
    assert Assumed.ROOM_FOR_COPY in assumed(planned("cortex-m4", copy_to_ram=True, **limit))
    assert Assumed.ROOM_FOR_COPY not in assumed(planned("cortex-m4", **limit))


@pytest.mark.long
def test_a_faster_clock_is_no_remedy_where_it_needs_more_wait_states():
    def changed_keys(device):
        late = plan_of(device, max_verify_ms=0.9 * planned(device).recommended.time.boot_ms_high)
        return {change.key for way in remedies(late)[0,] for change in way.changes}

    assert "clock_mhz" in changed_keys("cortex-m33")
    assert "clock_mhz" not in changed_keys("cortex-m33-flash")


def test_the_size_build_is_weighed_only_where_it_can_win():
    device = pqboot.load_device("cortex-m4")
    assert contenders(device) == ("speed",)
    thrashing = device.changed(own_code={"speed": {"sha256": {"block": 9000}}})
    assert set(contenders(thrashing)) == {"size", "speed"}
    assert planned(thrashing).built_stage.builds == ("size",)
    assert planned(thrashing, set="ML-DSA-44").built_stage.builds == ("speed",)


@pytest.mark.long
def test_in_a_small_cache_the_size_build_wins_and_its_run_agrees():
    device = {"base": "ibex-software", "memory": {"wait_states": 15, "cache_bytes": "2 KiB"}}
    verifier = planned(device).verifier
    assert verifier.label.optimize == "size" and abs(verifier.estimate_error) < 0.05
    assert verifier.run_ms < planned(device, optimize="speed").verifier.run_ms


@pytest.mark.long
def test_a_stage_s_compiler_gives_its_sizes_and_times():
    by_clang, by_gcc = (planned("cortex-m4", compiler=each).verifier for each in ("clang", "gcc"))
    built = rom.footprint(LMS, compiler="gcc", optimize="speed")
    assert by_gcc.binary_sha256 == built.binary_sha256 != by_clang.binary_sha256
    assert by_gcc.cycles != by_clang.cycles and abs(by_gcc.estimate_error) < 0.03
    assert "--compiler gcc" in by_gcc.command
    assert "by GCC" in reason(planned("cortex-m4", compiler="gcc"))


@pytest.mark.parametrize("key", [{"compiler": "gcc"}, {"memory": {"wait_states": 3}}], ids=str)
def test_a_platform_s_key_is_refused_where_it_would_have_no_effect(key):
    with pytest.raises(InputError, match="other code"):
        pqboot.load_device({"base": "pqm4"} | key)
    with pytest.raises(InputError, match="other code"):
        planned("pqm4", compiler="gcc")


def test_a_stage_s_device_keys_change_the_scenario_s_chip():
    stage = planned({"base": "cortex-m33-flash", "name": "mine"}, device={"clock_mhz": 64}).stage
    assert stage.device == pqboot.load_device("cortex-m33-flash").changed(name="mine", clock_mhz=64)


def test_a_faster_clock_on_the_same_wait_states_is_an_assumption():
    assert Assumed.SAME_AT_CLOCK in assumed(planned("cortex-m33-flash", clock_mhz=1000))
    assert Assumed.SAME_AT_CLOCK not in assumed(planned("cortex-m33-flash", clock_mhz=100))


def test_the_starting_scenario_does_not_describe_its_chip_as_its_base(tmp_path):
    stage = make_plan(pqboot.init(tmp_path / "chip.toml"), with_ruled_out=False).stages[0]
    assert "no flash wait states" not in stage.stage.device.description
    assert "--device cortex-m33-flash " in stage.verifier.command
