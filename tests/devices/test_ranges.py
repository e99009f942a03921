"""The range of a time on a calibrated profile."""

import runpy
import tomllib
from pathlib import Path

import numpy as np
import pytest
from strategies import slh_dsa

import pqboot
from pqboot import InputError
from pqboot.base import bundled
from pqboot.costs.costing import Costs, Workload

TESTS = Path(__file__).parents[1]
CASES = TESTS / "cases"


def record(name, device, **job):
    return pqboot.cost(name, device=device, **job).iloc[0]


def calibrated(folder, device, jobs, **options):
    rows = (
        f"{name},{record(name, device, message_bytes=size).verify_cycles_mean:.0f},{size}\n"
        for name, size in jobs
    )
    (folder / "timings.csv").write_text("set,cycles,message_bytes\n" + "".join(rows))
    clock_mhz = pqboot.load_device(device).clock_mhz
    result = pqboot.calibrate(folder / "timings.csv", clock_mhz, folder / "board.toml", **options)
    assert pqboot.load_device(folder / "board.toml") == result.device
    return result.device


def width(name, device, **job):
    costs = record(name, device, **job)
    return costs.verify_ms_high / costs.verify_ms_low


@pytest.fixture(scope="module")
def board(tmp_path_factory):
    sets = ["LMS256H10W4", "LMS256H10W8", "SLH-DSA-SHA2-128s", "SLH-DSA-SHA2-192s"]
    sets += ["SLH-DSA-SHAKE-128s", "ML-DSA-44", "ECDSA-P256"]
    return calibrated(tmp_path_factory.mktemp("board"), "pqm4", [(name, 32) for name in sets])


def test_three_timings_that_agree_by_chance_give_a_wide_range(tmp_path):
    pqboot.calibrate(CASES / "three-timings.csv", 100, tmp_path / "board.toml")
    truth = record("SLH-DSA-SHA2-128-24", CASES / "three-timings-truth.toml").verify_ms_bound
    ours = record("SLH-DSA-SHA2-128-24", tmp_path / "board.toml")
    assert truth == pytest.approx(2.27, abs=0.005)
    assert ours.verify_ms_low < truth < ours.verify_ms_high
    assert "wide" in ours.note
    assert width("LMS256H10W4", tmp_path / "board.toml") < 1.35
    assert pqboot.load_device(tmp_path / "board.toml").accuracy.margin >= 1.05


@pytest.mark.long
def test_a_slice_of_the_study_of_synthetic_devices():
    """Each kind of hardware with each number of timings."""
    study = runpy.run_path(str(TESTS.parent / "benchmarks/ranges.py"))
    outcomes = study["study"](range(5000, 5032))
    whole = study["summary"](outcomes)
    assert whole["with_range"] >= 0.95
    assert whole["covered"] >= 0.95
    assert whole["worst_outside"] <= 0.25
    usual = [each for each in outcomes if each.job == "short message" and each.timings >= 6]
    assert study["summary"](usual)["median_width"] < 2


@pytest.mark.parametrize(("name", "clock_mhz"), [("xeon", 2200), ("pqm4", 24), ("sloth", 100)])
def test_half_of_a_published_table_covers_the_other_half(tmp_path, name, clock_mhz):
    header, *lines = (bundled.folder("measurements") / f"{name}.csv").read_text().splitlines()
    lines = [line for line in lines if ",other," not in line and ",held-out," not in line]
    (tmp_path / "half.csv").write_text("\n".join([header, *lines[::2]]))
    device = pqboot.calibrate(tmp_path / "half.csv", clock_mhz).device
    for line in lines[1::2]:
        chosen, cycles, *_ = line.split(",")
        ours = record(chosen, device)
        truth = device.ms(float(cycles)) * ours.verify_ms_bound / ours.verify_ms_mean
        assert ours.verify_ms_low < truth < ours.verify_ms_high, chosen


def test_timing_a_job_or_stating_the_hardware_narrows_its_range(tmp_path):
    timed = [(f"LMS256H{h}W4", 32) for h in (5, 10, 20)]
    image = {"message_bytes": 2**17}
    few = calibrated(tmp_path, "wagner-software", timed)
    assert width("LMS256H10W4", few, **image) > 2
    assert width("LMS256H10W8", few) > 2
    more = calibrated(tmp_path, "wagner-software", [*timed, ("LMS256H10W4", 2**16)])
    assert width("LMS256H10W4", more, **image) < 1.4
    stated = calibrated(tmp_path, "wagner-software", timed, kind="software")
    assert width("LMS256H10W8", stated) < 1.4


def test_one_timing_has_a_range_too(tmp_path):
    device = calibrated(tmp_path, "wagner-sha2-chain", [("LMS256H10W4", 32)])
    ours, truth = (record("LMS256H10W8", each) for each in (device, "wagner-sha2-chain"))
    assert 0 < ours.verify_ms_low < truth.verify_ms_bound < ours.verify_ms_high


@pytest.mark.parametrize("name", ["SLH-DSA-SHA2-256f", "ML-DSA-44", "ECDSA-P256", "HSS256L2W8"])
@pytest.mark.parametrize("job", [{}, {"message_bytes": 2**20, "prehash": "SHAKE256"}])
def test_a_deadline_is_held_to_the_top_that_a_record_shows(board, name, job):
    ours, truth = (record(name, each, **job) for each in (board, "pqm4"))
    costs = Costs(pqboot.parameter_set(name), Workload.parse(device=board, **job))
    assert costs.verify_ms_high() == ours.verify_ms_high
    assert ours.verify_ms_low < truth.verify_ms_bound < ours.verify_ms_high


def test_a_grid_gets_the_tops_of_its_sets(board):
    def top(a, k):
        chosen = slh_dsa("sha2", 24, 20, 2, a, k, 4, "fips205", False)
        return Costs(chosen, Workload(2**10, device=board)).verify_ms_high()

    a, k = np.array([8, 14, 22]), np.array([30, 17, 9])
    assert list(top(a, k)) == pytest.approx([top(*each) for each in zip(a, k, strict=True)])


def test_a_changed_profile_keeps_its_ranges_but_for_sets_that_it_adds(board):
    assert board.changed(clock_mhz=48).accuracy == board.accuracy
    assert board.changed(sha256={"restores_state": False}).accuracy == board.accuracy
    whole = {"cycles": 400_000, "includes_hashing": True}
    for base in (board, pqboot.load_device("pqm4")):
        other = base.changed(operations={"ecdsa-p256": whole, "RSA-2048": 100_000})
        assert pqboot.load_device(tomllib.loads(other.to_toml())) == other
        assert width("LMS256H10W4", other) == width("LMS256H10W4", base)
        assert width("ECDSA-P256", other) == pytest.approx(width("ECDSA-P256", base), rel=0.01)
        added = record("RSA-2048", other)
        assert added.verify_ms_high is None
        assert added.check_ms_high >= 0.9999 * added.verify_ms_bound * base.accuracy.margin


def test_a_borrowed_price_has_no_range_but_the_rest_of_the_job_keeps_its_top(tmp_path):
    device = calibrated(tmp_path, "wagner-software", [("LMS256H10W4", 32)])
    device = device.changed(keccak={"block_cycles": 20_000, "borrowed": True})
    assert record("LMS256H10W8", device, prehash="SHAKE256").verify_ms_high is None
    job = Workload.parse(device=device, prehash="SHAKE256")
    top = Costs(pqboot.parameter_set("LMS256H10W8"), job).verify_ms_high()
    assert top > record("LMS256H10W8", device).verify_ms_high


def test_a_stored_profile_with_a_timed_mix_keeps_its_ranges():
    stored = TESTS / "fixtures/format-1/board.toml"
    alike = record("LMS256H10W4", stored)
    ends = alike.verify_ms_bound / 1.3871, alike.verify_ms_bound / (1 - 0.3871)
    assert (alike.verify_ms_low, alike.verify_ms_high) == pytest.approx(ends)
    unlike = record("LMS256H10W4", stored, message_bytes=2**17)
    assert unlike.verify_ms_high is None
    assert "extrapolation" in unlike.note


@pytest.mark.parametrize(
    ("rivals", "words"),
    [
        (3, "must be a list of tables"),
        ([{"sha265": {}}], "sha265"),
        ([{"sha256": {"block_cycles": -1}}], "block_cycles = -1"),
        ([{"sha256": {}}, {"sha256": {}, "keccak": {}}], "those that price sha256"),
        ([{"sha256": {"kind": "stream"}}], "sha256 must be"),
    ],
)
def test_bad_rivals(rivals, words):
    with pytest.raises(InputError, match=words):
        pqboot.load_device({"base": "xeon", "accuracy": {"rivals": rivals}})
