"""Area beside time. Nothing here needs Verilator or Yosys."""

import pytest
from click.testing import CliRunner

import pqboot
from pqboot.cli import main
from pqboot.rtl import tools
from pqboot.studies import wagner_runs

STAGE = {"image_bytes": "64 KiB", "signatures": 1000, "stateful": True, "signer": "workstation"}


def chip(name, gates, block_cycles, mapping="ours"):
    area = {"gate_equivalents": gates, "mapping": mapping}
    return {"name": name, "clock_mhz": 100, "sha256": {"block_cycles": block_cycles}, "area": area}


def test_each_step_is_against_the_best_smaller_device_of_its_mapping():
    others = [
        chip("large", 9000, 100),
        chip("poor", 5000, 2000),
        chip("other library", 10, 500, "theirs"),
        {"name": "no area", "clock_mhz": 100, "sha256": {"block_cycles": 10}},
    ]
    scenario = {"device": chip("small", 1000, 1000), "set": "LMS256H10W4", "stage": [STAGE] * 2}
    table = pqboot.gates(scenario, *others).set_index("device")
    assert table.over.dropna().to_dict() == {"poor": "small", "large": "small"}
    assert list(table.index) == ["small", "poor", "large", "other library"]
    one = pqboot.cost(
        "LMS256H10W4", device=scenario["device"], message_bytes=65536, signatures=1000
    )
    assert table.boot_ms["small"] == pytest.approx(2 * one.verify_ms_bound[0])
    assert table.saved_ms_per_kge["large"] == pytest.approx(0.9 * table.boot_ms["small"] / 8)
    assert table.saved_ms["poor"] < 0


def test_compare_writes_the_plot_and_says_what_each_step_buys(tmp_path):
    result = CliRunner().invoke(main, ["compare", "wagner", "-o", str(tmp_path)])
    assert "kGE more than ibex-software, and the boot falls from" in result.stderr
    # The first stage spends the accelerator's speed on W8 in place of W4: 2,668 - 1,612 bytes.
    assert "with signatures that are 1,056 bytes smaller" in result.stderr
    assert "ibex-sha2-chain" in (tmp_path / "figures/gates.svg").read_text()


def test_other_hardware_does_not_inherit_an_area():
    device = pqboot.load_device("ibex-sha2")
    assert device.changed(clock_mhz=50).area == device.area
    assert device.changed(sha256={"block_cycles": 33}).area is None


def test_a_command_says_how_to_get_the_tool_that_it_lacks(monkeypatch):
    tools.version.cache_clear()
    monkeypatch.setenv("PATH", "")
    result = CliRunner().invoke(main, ["rtl", "area", "--engine", "chain"])
    assert result.exit_code == 2 and "apt-get install yosys" in result.stderr


@pytest.mark.parametrize("optimize", ["size", "speed"])
def test_the_stored_runs_are_those_of_todays_verifier(optimize):
    job = wagner_runs.SimulationJob(optimize, "wagner-sha2-chain", "LMS w=256")
    assert wagner_runs.simulated(job) == wagner_runs.stored()[job], "run make devices"
