"""A report on a board's profile."""

import shlex
import tomllib
from pathlib import Path

import pytest
from board_logs import LMS, SLOWDOWN, TRUTH, printed, probe_jobs, saved, verifier_jobs
from click.testing import CliRunner
from planning import make_plan, reason, stage_json

import pqboot
from pqboot import InputError
from pqboot.board.jobs import driver_jobs
from pqboot.cli import main
from pqboot.costs.costing import Costs, Workload
from pqboot.plan.advice import MissesByMargin, advice
from pqboot.plan.reasons import Fit

CACHED = {"counter": "counter 9 900 300"}


def profile(folder, *more_jobs, jobs=None, **head):
    logs = [printed(each, **head) for each in (jobs or probe_jobs(), *more_jobs)]
    pqboot.calibrate(saved(folder, "".join(logs)), 100, folder / "board.toml")
    return str(folder / "board.toml")


def scenario(device, **keys):
    stage = {"name": "Boot", "image_bytes": "128 KiB", "signatures": 1000, "set": LMS}
    return {"device": device, "stateful": True, "stage": [stage | keys]}


def planned(device, **keys):
    return make_plan(scenario(device, **keys), run=True, with_ruled_out=False).stages[0]


def true_ms(optimize, surprise=1.0):
    workload = Workload(1000, 128 * 1024, device=TRUTH.built(optimize))
    cycles = Costs(pqboot.parameter_set(LMS), workload).verify_price("bound").cycles
    return 2 * surprise * SLOWDOWN[optimize] * cycles / 100e3


def test_nothing_is_simulated_and_no_wait_states_are_assumed(tmp_path, monkeypatch):
    monkeypatch.setattr("pqboot.plan.builder.boot", None)
    data = stage_json(planned(profile(tmp_path), optimize="speed", max_verify_ms=5000))
    assert data["recommended"]["boot_ms"] == pytest.approx(true_ms("speed"), rel=0.002)
    assert data["assumptions"] == ["an image in the chip's own flash"]
    assert data["footprint"]["code_bytes"] > 1000
    assert "rests on no timing of this verifier" in data["reason"]


@pytest.mark.parametrize(("size", "winner"), [(1, "size"), (3, "speed")])
def test_the_build_that_is_faster_on_the_board_wins(tmp_path, size, winner):
    device = profile(tmp_path, jobs=probe_jobs({"size": size, "speed": 3}))
    assert planned(device).built_stage.build.optimize == winner


@pytest.mark.parametrize(("block_cycles", "use"), [(100, "image"), (100_000, "none")])
def test_the_timed_driver_is_used_only_if_it_helps(tmp_path, block_cycles, use):
    taken = {x: 50_000 + block_cycles * (x.message_bytes // 64) for x in driver_jobs("sha256")}
    device = profile(tmp_path, [(job, cycles, cycles) for job, cycles in taken.items()])
    assert f"--peripheral {use} " in planned(device).verifier.board_command


def test_the_reports_command_times_the_verifier_that_it_recommends(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command = planned(profile(tmp_path), optimize="size").verifier.board_command
    assert CliRunner().invoke(main, shlex.split(command)[1:]).exit_code == 0
    job = f"verifier {pqboot.parameter_set(LMS).spec} size twice - - 8192"
    assert job in (tmp_path / "timing/src/pqb_board_jobs.c").read_text()


@pytest.mark.parametrize("surprise", [0.95, 1.08])
def test_a_verifiers_own_timing_carries_the_verdict(tmp_path, surprise):
    truth = true_ms("speed", surprise)
    before = planned(profile(tmp_path, **CACHED), optimize="speed").recommended.time
    device = profile(tmp_path, verifier_jobs(surprise), **CACHED)
    plan = planned(device, optimize="speed")
    time, cost = plan.recommended.time, plan.recommended.cost
    assert time.boot_ms == pytest.approx(truth, rel=0.01) == 2 * cost.verify_ms
    assert truth < time.boot_ms_high < before.boot_ms_high
    assert plan.parts.pass_ms + plan.parts.hardening_ms == pytest.approx(time.boot_ms)
    assert "rests on this very verifier, as measured on the board" in reason(plan)
    for share, verdict in ((1.001, Fit.FITS), (0.999, Fit.DOES_NOT_FIT)):
        deadline = share * time.boot_ms_high
        assert planned(device, optimize="speed", max_verify_ms=deadline).verdict is verdict


@pytest.mark.parametrize(
    "other", [{"optimize": "size"}, {"hardening": "none"}, {"set": "LMS256H15W4"}], ids=str
)
def test_a_timing_is_of_one_binary_alone(tmp_path, other):
    plan = planned(profile(tmp_path, verifier_jobs()), **{"optimize": "speed"} | other)
    assert plan.verifier.on_board is None


def test_a_timing_is_set_aside_for_another_price_or_another_pqboot(tmp_path):
    base = profile(tmp_path, verifier_jobs())
    slower = planned({"base": base, "sha256": {"block_cycles": 50_000}}, optimize="speed")
    older = planned({"base": base, "board": {"version": "0.1+0"}}, optimize="speed")
    assert planned(base, optimize="speed").verifier.on_board
    assert slower.verifier.on_board is None and older.verifier.on_board is None
    assert "a verifier as fast as that of pqboot 0.1+0" in reason(older)


def test_a_price_edited_in_place_puts_the_unused_timing_in_the_verdict(tmp_path):
    table = tomllib.loads(Path(profile(tmp_path, verifier_jobs(1.08))).read_text())
    assert "in place of the board's timing" not in reason(planned(table, optimize="speed"))
    table["sha256"]["block_cycles"] //= 2
    edited = planned(table, optimize="speed")
    assert edited.verifier.on_board is None
    assert "the changed prices in place of the board's timing of this verifier" in reason(edited)


def test_a_simulator_and_another_clock_are_in_the_verdict(tmp_path):
    line = reason(planned(profile(tmp_path, simulator="QEMU"), clock_mhz=200))
    assert "its simulation in QEMU" in line and "the same cycles as at 100 MHz" in line


@pytest.mark.parametrize("keys", [{"cpu": "cortex-m3"}, {"compiler": "gcc"}], ids=str)
def test_a_stage_cannot_move_a_board_to_another_platform(tmp_path, keys):
    with pytest.raises(InputError, match="was timed on the board"):
        planned(profile(tmp_path), **keys)


def test_a_core_that_cannot_be_emulated_gets_its_code_size_alone(tmp_path):
    device = profile(tmp_path, cpu="cortex-m55")
    verifier = planned(device, max_code_bytes="32 KiB").verifier
    assert verifier.code_bytes > 1000 and verifier.ram_bytes is None
    assert planned(device, max_ram_bytes="32 KiB").verdict is Fit.NOT_TESTED


def test_without_the_boards_compiler_there_is_a_time_and_no_size(tmp_path, monkeypatch):
    unnamed = {"cpu": "other", "instructions": "other"}
    monkeypatch.setenv("PATH", "")
    for head in (unnamed, {"compiler": "gcc 13.2.0"}):
        device = profile(tmp_path, **head)
        plan = planned(device, max_verify_ms=5000)
        assert plan.verdict is Fit.FITS and "its size is unknown" in reason(plan)
        assert planned(device, max_code_bytes="32 KiB").verdict is Fit.NOT_TESTED


def driver_timings(block_cycles):
    taken = {x: 5_000 + block_cycles * (x.message_bytes // 64) for x in driver_jobs("sha256")}
    return [(job, cycles, cycles) for job, cycles in taken.items()]


def test_timing_a_driver_leaves_the_probes_range_as_it_was(tmp_path):
    alone = pqboot.load_device(profile(tmp_path, verifier_jobs())).accuracy
    assert (
        pqboot.load_device(profile(tmp_path, driver_timings(100), verifier_jobs())).accuracy
        == alone
    )


@pytest.mark.parametrize(
    ("edit", "is_kept"),
    [
        ({"sha512": {"block_cycles": 50_000}}, True),
        ({"operations": {"ECDSA-P256": 10**6}}, True),
        ({"own_code": {"speed": {"sha256": {"block": 5000}}}}, False),
    ],
    ids=str,
)
def test_only_a_price_that_the_verifier_pays_sets_its_timing_aside(tmp_path, edit, is_kept):
    plan = planned({"base": profile(tmp_path, verifier_jobs())} | edit, optimize="speed")
    assert bool(plan.verifier.on_board) == is_kept
    assert ("in place of the board's timing" in reason(plan)) != is_kept


def test_what_is_called_measured_is_at_the_board_s_own_clock(tmp_path):
    device = profile(tmp_path, verifier_jobs())
    slow, fast = (planned(device, optimize="speed", clock_mhz=x).verifier for x in (100, 200))
    assert fast.on_board.timed_ms == pytest.approx(slow.on_board.timed_ms)
    assert fast.pass_ms == pytest.approx(slow.pass_ms / 2)


def test_a_miss_by_the_margin_alone_is_sent_to_the_board(tmp_path):
    device = profile(tmp_path)
    boot_ms = planned(device, optimize="speed").recommended.time.boot_ms
    for share, is_advised in ((1.01, True), (0.9, False)):
        found = advice(planned(device, optimize="speed", max_verify_ms=share * boot_ms))
        assert any(isinstance(each, MissesByMargin) for each in found) == is_advised


def test_cost_names_a_simulator_and_another_clock(tmp_path):
    device = {"base": profile(tmp_path, simulator="QEMU"), "clock_mhz": 200}
    note = pqboot.cost(LMS, device=device).note[0]
    assert "QEMU" in note and "100 MHz" in note


def test_what_calibrate_would_refuse_is_refused_before_the_board_is_run(tmp_path):
    device = profile(tmp_path)
    with pytest.raises(InputError, match="compiler: the board's probes had 'clang'"):
        pqboot.board.export(tmp_path / "timing", chosen=LMS, device=device, compiler="gcc")
    (derived := tmp_path / "mine.toml").write_text('base = "board.toml"\npasses = 1\n')
    with pytest.raises(InputError, match="name that base as the output"):
        pqboot.calibrate(saved(tmp_path, printed(verifier_jobs())), output=derived)
