"""The generated profiles are those of the verifier as it is today."""

import tomllib

import pytest

import pqboot
from pqboot import InputError
from pqboot.devices.own_code import BUILDS
from pqboot.studies.own_code import experiment
from pqboot.studies.own_code.profiles import error_of
from pqboot.studies.own_code.runs import held_out_runs

chips = pytest.mark.parametrize("chip", experiment.CHIPS, ids=lambda chip: chip.name)


@chips
@pytest.mark.long
def test_fresh_sets_are_priced_within_3_percent_of_their_runs(chip):
    """Their seed is not that of the sets behind the stated error."""
    device = pqboot.load_device(chip.name)
    trials = experiment.held_out_trials(chip, seed=1, count=2)
    errors = [error_of(device, run) for trial in trials for run in held_out_runs(trial)]
    assert errors == pytest.approx([0] * 12, abs=0.03), "run make devices"
    assert device.accuracy.median_error <= 0.01 and device.accuracy.worst_error <= 0.03


@chips
@pytest.mark.parametrize("optimize", BUILDS)
def test_every_scheme_and_hash_has_a_price_of_its_own(chip, optimize):
    sets = [each.example for row in experiment.families().values() for each in row]
    table = pqboot.cost(sets, device=chip.name, optimize=optimize, message_bytes="1 MiB")
    assert (table.verify_ms_low > 0).all()


def test_other_prices_keep_the_code_and_another_kind_of_engine_does_not():
    device = pqboot.load_device("ibex-sha2").built("size")
    assert device.changed(clock_mhz=50).optimize == "size"
    slower = device.changed(sha256={"block_cycles": 80})
    assert slower.optimize == "size" and slower.accuracy == device.accuracy
    assert pqboot.load_device(tomllib.loads(slower.to_toml())).built("size") == slower
    assert not device.changed(sha256={"kind": "chain", "run_cycles": 100}).builds


def test_a_price_that_is_edited_in_place_is_refused_and_not_ignored(tmp_path):
    text = pqboot.load_device("ibex-sha2").to_toml()
    (path := tmp_path / "chip.toml").write_text(text)
    assert pqboot.load_device(path).own_code == pqboot.load_device("ibex-sha2").own_code
    path.write_text(text.replace("block_cycles = 65", "block_cycles = 80"))
    with pytest.raises(InputError, match="would have no effect"):
        pqboot.load_device(path)
