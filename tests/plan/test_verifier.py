"""A recommendation is true of one binary, which its command exports."""

import json
import shlex

import pytest
from click.testing import CliRunner
from planning import caveats, make_plan, reason

import pqboot
from plan.test_cases import scenario
from pqboot import InputError, rom
from pqboot.base import bundled
from pqboot.cli import main
from pqboot.devices.own_code import BUILDS
from pqboot.model.primitives import FUNCTIONS

STAGE = {"image_bytes": "16 KiB", "signatures": 1000, "stateful": True, "signer": "workstation"}
LMS = "LMS_SHA256_M24_H10/LMOTS_SHA256_N24_W4"
OWN = [name for name in bundled.names("devices") if pqboot.load_device(name).builds]


def planned(table=None, **keys):
    return make_plan(table or {"stage": [STAGE | keys]}, run=True).stages[0]


def underpriced(name, share):
    """Return a profile that claims to have been measured at this share of the true prices."""
    document = pqboot.load_device(name).document() | {"measured_with": None}
    for row in (row for build in BUILDS for row in document["own_code"][build].values()):
        row |= {term: share * price for term, price in row.items()}
    for unit in map(document.get, FUNCTIONS):
        unit |= {key: share * price for key, price in unit.items() if key.endswith("_cycles")}
    return document


def test_the_flagship_meets_its_deadline_with_hardening_counted():
    stages = make_plan("wagner", run=True).stages
    first = stages[0].verifier
    assert stages[0].stage.limits.max_verify_ms == 15
    assert first.label.hardening == "twice" and first.run_ms <= 15
    assert first.run_ms == pytest.approx(first.cycles / 1e5, rel=1e-12)
    for stage in stages:
        assert stage.recommended.time.check_ms == pytest.approx(stage.verifier.run_ms, rel=0.03)


def test_time_and_size_are_of_the_same_build():
    """The fast ML-DSA-87 is too large for this stage, so the time is that of the small one."""
    small = planned(scenario("two-implementations")).verifier
    alone = rom.measure("ML-DSA-87", "cortex-m4", optimize="size", message_bytes="4 KiB").iloc[0]
    assert (small.binary_sha256, small.code_bytes) == (alone.binary_sha256, alone.code_bytes)
    assert small.run_ms == pytest.approx(alone.cycles / 64e3, rel=0.01) and small.run_ms <= 350
    fast = planned(scenario("two-implementations", without=["max_code_bytes"])).verifier
    assert fast.label.optimize == "speed" and fast.code_bytes > 5120 >= small.code_bytes
    between = {"max_verify_ms": (fast.run_ms + small.run_ms) / 2}
    assert not planned(scenario("two-implementations", between)).chosen


@pytest.mark.long
def test_the_code_has_the_prehash_and_names_what_it_lacks():
    assert planned(scenario("code-omits-parts")).binding in ("max_code_bytes", "max_stack_bytes")
    stage = planned(scenario("code-omits-parts", without=["max_code_bytes", "max_stack_bytes"]))
    verifier, bare = stage.verifier, rom.footprint(stage.chosen, optimize="speed")
    assert verifier.label.prehash == "SHA2-384" and verifier.code_bytes > bare.code_bytes + 640
    assert verifier.left_out.other_code == ("ECDSA-P256",)
    assert any("leaves out ECDSA-P256" in each for each in caveats(stage))


@pytest.mark.long
def test_a_limit_on_code_gets_the_small_build_only_if_it_must():
    fast, small = (rom.footprint(LMS, optimize=each).code_bytes for each in ("speed", "size"))
    builds = [
        planned(device="cortex-m4", set=LMS, max_code_bytes=most).verifier
        for most in (fast, fast - 1, small - 1)
    ]
    assert [each and each.label.optimize for each in builds] == ["speed", "size", None]


def test_a_buffer_counts_as_ram_and_not_as_stack():
    keys = {"device": "cortex-m4", "set": "ML-DSA-44"}
    assert planned(**keys, max_stack_bytes="3 KiB").verifier.ram_bytes > 3072
    assert planned(**keys, max_ram_bytes="3 KiB").binding == "max_ram_bytes"


@pytest.mark.long
@pytest.mark.parametrize(
    "keys",
    [
        {"device": "ibex-sha2", "cpu": "rv32imc", "prehash": "SHA2-256"},
        {"device": {"base": "ibex-sha2-chain", "name": "Our chip", "clock_mhz": 48}},
    ],
    ids=["bundled", "table"],
)
def test_the_command_exports_that_very_binary(keys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pqboot.report({"stage": [STAGE | {"set": LMS} | keys]}, "out")
    build = json.loads((tmp_path / "out/report.json").read_text())["stages"][0]["build"]
    result = CliRunner().invoke(main, [*shlex.split(build["command"])[1:], "--format", "json"])
    [exported] = json.loads(result.stdout)
    shared = ("cpu", "optimize", "hardening", "code_bytes", "ram_bytes", "binary_sha256")
    assert [exported[key] for key in shared] == [build[key] for key in shared]
    page = (tmp_path / "out/report.md").read_text()
    assert build["command"] in page and build["binary_sha256"] in page


def test_the_run_overrules_a_profile_that_is_too_hopeful():
    true_ms = planned(device="ibex-sha2-chain", set=LMS).verifier.run_ms
    keys = {"device": underpriced("ibex-sha2-chain", 0.5), "max_verify_ms": 0.9 * true_ms}
    assert make_plan({"stage": [STAGE | keys | {"set": LMS}]}).fits
    stage = planned(**keys, set=LMS)
    assert stage.binding == "max_verify_ms"
    assert stage.nearest.time.boot_ms_high == pytest.approx(true_ms / (1 - 0.002))  # for Ibex


@pytest.mark.long
def test_the_choice_is_made_again_after_such_a_run():
    keys = {"minimize": "signature_bytes", "max_verify_ms": 5, "hashes": "sha2"}
    honest = planned(device="ibex-sha2-chain", **keys)
    hopeful = {"device": underpriced("ibex-sha2-chain", 0.5)} | keys
    assert make_plan({"stage": [STAGE | hopeful]}).stages[0].chosen != honest.chosen
    stage = planned(**hopeful)
    assert stage.chosen == honest.chosen and "from the run" in caveats(stage)[0]


def test_without_the_extra_the_report_says_that_nothing_was_run(monkeypatch):
    monkeypatch.setattr(rom, "available", lambda: False)
    stage = planned(device="cortex-m4", set=LMS)
    assert stage.verifier.cycles is None and "not built or run" in caveats(stage)[0]


def test_other_code_gets_no_size_and_no_second_pass_unless_asked():
    once = planned(device="pqm4", set=LMS)
    assert once.verifier is None
    assert once.recommended.time.boot_ms == once.recommended.cost.times.verify_ms_bound
    for asks in ({"hardening": "twice"}, {"deadline_includes_hardening": True}):
        twice = planned(device="pqm4", set=LMS, **asks)
        assert twice.recommended.time.boot_ms == 2 * once.recommended.time.boot_ms
    limited = planned(device="pqm4", max_code_bytes="1 MiB")
    assert limited.binding == "max_code_bytes" and "times other code" in reason(limited)
    with pytest.raises(InputError, match="no builds to choose from"):
        planned(device="pqm4", optimize="speed")


def test_one_verifier_is_one_build():
    stages = [STAGE | {"optimize": "size"}, STAGE]
    table = {"device": "cortex-m4", "one_verifier": True, "set": LMS, "stage": stages}
    assert len({each.verifier.binary_sha256 for each in make_plan(table).stages}) == 1
    stages[1] = STAGE | {"optimize": "speed"}
    assert make_plan(table).stages[0].binding == "one_verifier"


@pytest.mark.long
@pytest.mark.parametrize("device", OWN)
def test_the_small_build_is_never_the_faster(device):
    """That is why the planner weighs it only under a limit on code or RAM."""
    keys = {"device": device, "policy": "any", "max_code_bytes": "1 MiB", "variants": True}
    options = make_plan({"stage": [STAGE | keys]}).stages[0].options
    speed, size = (options["check_ms"][options.by_build[each]] for each in ("speed", "size"))
    assert (speed < size).all()
