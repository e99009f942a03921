"""`rom` sees the device that `cost` and `report` see, and says where its verifier differs."""

import json

import pytest
from click.testing import CliRunner

import pqboot
from pqboot import InputError, rom
from pqboot.base import bundled
from pqboot.cli import main
from pqboot.costs.costing import Costs, Workload
from pqboot.devices.pricing import Missing, Unpriced, takes_over
from pqboot.rom.design import Design

LMS = "lms:hash=sha256,n=16,h=2,lg_w=2"
SETS = (
    *(LMS, "LMS256H5W4", "HSS256L2W4", "XMSS-SHA2_10_256", "SLH-DSA-SHA2-128s"),
    *("lms:hash=sha256,n=24,h=10,lg_w=8", "hss:hash=sha256,n=32,h=5+10,lg_w=2+8"),
    *("SLH-DSA-SHA2-128-24", "SLH-DSA-SHAKE-128s", "ML-DSA-87"),
)
OWN_DRIVER = "drives pqboot's own accelerator"


def run(*words):
    result = CliRunner().invoke(main, ["rom", *map(str, words)])
    assert result.exit_code == 0, result.stderr
    return result


def lack_of(costs):
    try:
        costs.verify_price("mean")
    except Unpriced as unpriced:
        return unpriced.lack
    return None


@pytest.mark.parametrize("name", bundled.names("devices"))
def test_rom_and_cost_agree_on_what_a_device_runs_and_accelerates(name):
    device = pqboot.load_device(name)
    for chosen in map(pqboot.parameter_set, SETS):
        costs = Costs(chosen, Workload(device=device))
        lack = lack_of(costs)
        if lack in (Missing.OTHER_SCHEMES, Missing.OTHER_SETS):
            with pytest.raises(InputError, match=f"device = '{name}': the device runs only"):
                Design.parse(chosen, device=name)
            continue
        design = Design.parse(chosen, device=name)
        if lack is None and chosen.hash_based:
            priced = {
                line.run
                for line in costs.verify_bill("mean")
                if takes_over(device.kinds[line.primitive.function], line)
            }
            assert priced == {each for each in ("chain", "path") if design.takes_over(each)}


def test_caliptra_walks_the_chains_of_lms_and_not_those_of_xmss():
    words = "measure", "XMSS-SHA2_10_256", "LMS256H5W4", "--device", "caliptra", "--format=json"
    assert [row["engine"] for row in json.loads(run(*words).stdout)] == ["engine", "chain"]


@pytest.mark.parametrize(
    ("name", "device", "complaint"),
    [("XMSS-SHA2_10_256", "fpga-lms", "runs only LMS"), (LMS, "rtl-lms", "only approved sets")],
)
def test_a_set_that_the_device_cannot_run_is_not_built(name, device, complaint):
    with pytest.raises(InputError, match=complaint):
        rom.footprint(name, device=device)


@pytest.mark.parametrize("command", ["measure", "faults", "export"])
def test_the_console_says_that_the_driver_is_not_the_chips(command, tmp_path):
    more = {
        "measure": [],
        "faults": ["--samples=0", "--input", "signature a byte long"],
        "export": ["-o", tmp_path],
    }
    said = run(command, LMS, "--device", "stm32f439-hash", *more[command]).stderr
    assert f"{OWN_DRIVER}, and not the hash hardware of stm32f439-hash" in said
    assert "time other code on stm32f439-hash" in said


@pytest.mark.parametrize("device", ["ibex-sha2-chain", "cortex-m4"])
def test_a_profile_of_this_very_verifier_needs_no_such_word(device):
    said = run("measure", LMS, "--device", device).stderr
    assert OWN_DRIVER not in said
    assert "other code" not in said


def test_a_device_without_a_processor_is_told_which_one_it_got():
    said = run("measure", LMS, "--device", "fpga-lms").stderr
    assert "fpga-lms names no processor, so this is built for cortex-m4" in said


@pytest.mark.parametrize("view", [[], ["--profile"]])
@pytest.mark.parametrize(
    ("hardening", "passes", "words"), [("compare", 1, "one pass"), ("twice", 2, "2 passes")]
)
def test_a_measurement_says_how_many_passes_it_counts(hardening, passes, words, view):
    result = run("measure", LMS, "--hardening", hardening, "--format=json", *view)
    assert {row["passes"] for row in json.loads(result.stdout)} == {passes}
    assert f"count {words} of" in result.stderr


@pytest.mark.parametrize("hardening", ["none", "compare", "twice"])
def test_an_export_says_that_a_weak_level_can_boot_any_image(hardening, tmp_path):
    said = run("export", LMS, "--hardening", hardening, "-o", tmp_path).stderr
    for text in (said, *((tmp_path / x).read_text() for x in ("README.md", "src/pqboot_config.h"))):
        assert ("can boot any image" in text) == (hardening != "twice")
