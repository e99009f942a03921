"""The accelerator on its own bus, against answers from hashlib, and its area."""

import subprocess

import pytest
from click.testing import CliRunner
from manual.long_runs import stored

import pqboot
from pqboot import InputError, rtl
from pqboot.cli import main
from pqboot.devices.engines import Kind
from pqboot.rtl import synthesis
from pqboot.rtl.engine import Accelerator

OPTIONS = {
    "plain": {"engine": "engine"},
    "everything": {"engine": "merkle", "sha512": True, "restores_state": True},
    "one set": {"engine": "chain", "sets": "LMS_SHA256_M24_H15/LMOTS_SHA256_N24_W4"},
    "two schemes": {"engine": "merkle", "sets": ["LMS256H15W8", "SLH-DSA-SHA2-128s"]},
    "verifier": {"engine": "lms-verifier"},
}


def make(folder, *targets):
    return subprocess.run(["make", "-C", folder, *targets], capture_output=True, text=True)


@pytest.mark.parametrize("options", OPTIONS.values(), ids=OPTIONS)
def test_an_export_passes_its_lint_and_its_test_bench(options, tmp_path):
    rtl.export(folder=tmp_path, **options)
    done = make(tmp_path, "lint", "test")
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr
    assert "PASS" in done.stdout


@pytest.mark.parametrize("engine", ["engine", "chain", "merkle"])
@pytest.mark.parametrize("sha512", [False, True])
@pytest.mark.parametrize("sets", [(), "XMSS-SHA2_10_256", "SLH-DSA-SHA2-192s", "XMSS-SHA2_10_512"])
def test_every_option_is_free_of_lint(engine, sha512, sets, tmp_path):
    rtl.export(engine, tmp_path, sets, sha512=sha512)
    done = make(tmp_path, "lint")
    assert done.returncode == 0, done.stderr


def test_the_test_bench_sees_a_chain_that_stops_a_step_short(tmp_path):
    rtl.export(folder=tmp_path, **OPTIONS["one set"])
    source = tmp_path / "src/pqb_runs.sv"
    source.write_text(source.read_text().replace("count + 8'd1 != last", "count + 8'd2 < last"))
    done = make(tmp_path, "test")
    assert done.returncode and ": read " in done.stdout


def check_area(stated, found):
    """Another version of Yosys maps a little differently."""
    near = 0 if stated["mapping"] == found.mapping else 0.3
    for key in ("gate_equivalents", "luts", "flip_flops"):
        assert getattr(found, key) == pytest.approx(stated[key], rel=near)


@pytest.mark.parametrize("stated", stored("area"), ids=lambda row: row["sets"][-1])
def test_the_manual_has_the_area_of_a_trimmed_design(stated):
    check_area(stated, rtl.area("chain", sets=stated["sets"]))


def test_a_profile_has_the_area_of_its_hardware():
    found = rtl.area("engine")
    check_area(vars(pqboot.load_device("ibex-sha2").area), found)
    # Two blocks and two states, the schedule and the working variables: FIPS 180-4.
    assert found.flip_flops > 2 * (512 + 256) + 256


def test_a_design_for_one_set_is_smaller_than_one_for_all():
    trimmed = Accelerator(Kind.CHAIN).trimmed([pqboot.parameter_set("LMS256H15W8")])
    plain, whole = (pqboot.load_device(x).area for x in ("ibex-sha2", "ibex-sha2-chain"))
    gates = synthesis.gate_equivalents(trimmed.hardware)
    assert 0.9 * plain.gate_equivalents < gates < whole.gate_equivalents


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"engine": "software"}, "lms-verifier"),
        ({"engine": "chain", "sets": "SLH-DSA-SHAKE-128s"}, "only SHA-2"),
        ({"engine": "lms-verifier", "sha512": True}, "takes no"),
    ],
)
def test_what_cannot_be_built_is_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        rtl.area(**options)


def test_an_export_replaces_nothing(tmp_path):
    (tmp_path / "Makefile").write_text("mine")
    result = CliRunner().invoke(main, ["rtl", "export", "--engine", "chain", "-o", str(tmp_path)])
    assert result.exit_code == 2 and (tmp_path / "Makefile").read_text() == "mine"
