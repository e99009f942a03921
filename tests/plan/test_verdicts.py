"""Scenarios that lie one step off the bundled ones, each with its right verdict."""

import json
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner
from planning import stage_json

import pqboot
from pqboot import rom
from pqboot.base import bundled
from pqboot.cli import main
from pqboot.plan import footprints, make_plan
from pqboot.plan.answers import answer
from pqboot.render import advice, overview
from pqboot.rom.design import Design
from pqboot.rom.measuring import footprint_of

CASES = Path(__file__).parents[1] / "cases/verdicts"


def case(name, top=(), **stage):
    table = tomllib.loads((CASES / f"{name}.toml").read_text()) | dict(top)
    return table | {"stage": [each | stage for each in table["stage"]]}


def planned(name, top=(), **stage):
    return make_plan(case(name, top, **stage), with_ruled_out=False)


def first(name, top=(), **stage):
    """Return the first stage's entry in report.json."""
    return stage_json(planned(name, top, **stage).stages[0])


def shown(data):
    return data["recommended"] or data["nearest"]


def advised(plan):
    return {item.kind: item for item in reversed(advice.items(answer(plan)))}


def test_a_slower_engine_keeps_its_base_s_code_and_passes():
    base, slower = first("slower-chip-base"), first("slower-chip")
    assert base["verdict"] == slower["verdict"] == "does not fit"
    assert (slower["passes"], slower["code"]) == (2, "pqboot")
    blocks = shown(base)["verify_compressions_bound"]
    added_ms = shown(slower)["boot_ms"] - shown(base)["boot_ms"]
    assert added_ms == pytest.approx(2 * (80 - 65) * blocks / 1e5)


def test_another_kind_of_engine_is_other_code_with_the_same_passes():
    engine = {"kind": "engine", "block_cycles": 90, "call_cycles": 300, "byte_cycles": 1}
    data = first("slower-chip", {"device": {"base": "ibex-sha2-chain", "keccak": engine}})
    assert (data["passes"], data["code"]) == (2, "other")
    assert shown(data)["boot_ms"] == pytest.approx(shown(first("slower-chip-base"))["boot_ms"])


def test_a_faster_engine_is_not_overruled_by_a_run_on_the_original():
    device = {"base": "ibex-sha2-chain", "sha256": {"block_cycles": 20}}
    data = first("slower-chip", {"device": device})
    assert data["verdict"] == "fits" and data["build"]["run_ms"] < 2
    assert "the base profile's error for the changed prices" in data["assumptions"]


def test_editing_a_source_changes_nothing():
    base, edited = first("margin-dropped-base"), first("margin-dropped")
    assert edited["verdict"] == "does not fit"
    assert shown(edited) == shown(base) | {"device": "stm32f439-hash (changed)"}


def test_a_calibrated_base_keeps_its_range():
    board = pqboot.calibrate(CASES.parent / "three-timings.csv", 100).device
    unit = board.hashes["sha256"]
    doubled = {key: 2 * value for key, value in unit if key.endswith("_cycles") and value}
    devices = board, board.changed(sha256={"source": "ours"}), board.changed(sha256=doubled)
    base, edited, slower = (shown(first("margin-dropped", {"device": each})) for each in devices)
    assert base["boot_ms_high"] > 1.5 * base["boot_ms"]
    assert edited["boot_ms_high"] == base["boot_ms_high"]
    assert slower["boot_ms_high"] == pytest.approx(2 * base["boot_ms_high"])


def test_a_hybrid_that_boots_on_its_classical_half_fails_unless_the_file_accepts_that():
    data = first("uefi-hybrid")
    assert (data["verdict"], data["binding_constraint"]) == ("does not fit", "hybrid_rule")
    accepted = first("uefi-hybrid", hybrid_rule="either")
    record = accepted["recommended"]
    assert (record["security_bits"], record["quantum_bits"], record["nist_category"]) == (
        112,
        0,
        None,
    )
    assert "that RSA-2048 alone is secure enough" in accepted["assumptions"]
    assert first("uefi-hybrid", hybrid_rule="both")["recommended"]["security_bits"] == 192


def test_a_missing_range_is_never_blamed_on_another_note():
    caveats = first("loaded-once", prehash="SHA2-256", set="SLH-DSA-SHA2-128s", copy_to_ram=True)[
        "caveats"
    ]
    [no_range] = [each for each in caveats if "no error range" in each]
    assert "has not been tested" in no_range
    assert not [x for x in first("uefi-hybrid", hybrid_rule="both")["caveats"] if "range" in x]


@pytest.mark.long
def test_a_limit_on_code_counts_the_image_s_digest():
    whole = rom.footprint("LMS256H10W8", prehash="SHA2-384").code_bytes
    assert rom.footprint("LMS256H10W8").code_bytes < 2600 < whole
    assert first("digest-code")["verdict"] == "does not fit"
    assert first("digest-code", max_code_bytes=whole)["build"]["stage_code_bytes"] == whole


@pytest.mark.long
@pytest.mark.parametrize("part", [{"hybrid": "ECDSA-P256"}, {"verify_at": "install"}], ids=str)
def test_code_that_cannot_be_built_leaves_the_limit_untested_until_its_size_is_given(part):
    whole = rom.footprint("LMS256H10W8", prehash="SHA2-384").code_bytes
    keys = part | {"max_code_bytes": whole + 1000}
    assert first("digest-code", **keys)["verdict"] == "not tested"
    assert "other_code_bytes" in advised(planned("digest-code", **keys))["no_change"].text
    assert first("digest-code", **keys, other_code_bytes=1000)["verdict"] == "fits"
    assert first("digest-code", **keys, other_code_bytes=1001)["verdict"] == "does not fit"
    assert first("digest-code", **part)["verdict"] == "does not fit"  # whatever the rest adds


def test_without_a_compiler_a_limit_on_code_or_another_cpu_is_not_tested(monkeypatch):
    monkeypatch.setattr(rom, "available", lambda: False)
    for name in ("digest-code", "other-cpu-digest", "other-cpu-image"):
        data = first(name)
        assert data["verdict"] == "not tested" and "rom extra" in data["reason"]


@pytest.mark.long
def test_the_stage_s_cpu_reaches_its_digest_and_its_mac():
    digest, image = first("other-cpu-digest"), first("other-cpu-image")
    assert digest["verdict"] == image["verdict"] == "does not fit"
    assert shown(digest)["boot_ms"] == pytest.approx(shown(image)["boot_ms"], rel=0.01)
    mac = shown(first("other-cpu-digest", verify_at="install"))
    assert mac["boot_ms"] == pytest.approx(2 * mac["digest_ms"], rel=0.01)
    derived = {"device": {"base": "ibex-software", "cpu": "rv32imc"}, "cpu": None}
    assert first("other-cpu-image", derived)["verdict"] == "does not fit"


ON_M4 = {"cpu": "cortex-m4", "image_bytes": "16 KiB", "prehash": "none", "set": "LMS256H10W8"}


@pytest.mark.long
def test_a_faster_cpu_is_not_held_to_the_profile_s_time():
    native = first("other-cpu-image", {"device": "cortex-m4", "clock_mhz": 100}, **ON_M4)
    deadline = 1.02 * native["recommended"]["boot_ms"]
    assert first("other-cpu-image", **ON_M4 | {"cpu": "ibex-maxperf"}, max_verify_ms=deadline)[
        "nearest"
    ]
    moved = first("other-cpu-image", **ON_M4, max_verify_ms=1.2 * deadline)
    assert moved["build"]["run_ms"] == native["build"]["run_ms"]
    assert moved["recommended"]["boot_ms"] == pytest.approx(native["build"]["run_ms"], rel=0.01)


@pytest.mark.long
def test_a_slower_engine_adds_as_much_on_any_cpu():
    def boot_ms(cpu, block_cycles):
        device = {"base": "ibex-sha2", "sha256": {"block_cycles": block_cycles}}
        return shown(first("other-cpu-image", {"device": device}, **ON_M4 | {"cpu": cpu}))[
            "boot_ms"
        ]

    on_ibex, on_m4 = (
        boot_ms(cpu, 1000) - boot_ms(cpu, 65) for cpu in ("ibex-maxperf", "cortex-m4")
    )
    assert on_m4 == pytest.approx(on_ibex, rel=1e-4)


@pytest.mark.long
def test_another_cpu_is_never_dropped_in_silence():
    engine = {"kind": "engine", "block_cycles": 90, "call_cycles": 300, "byte_cycles": 1}
    derived = first("other-cpu-image", {"device": {"base": "ibex-sha2", "sha512": engine}})
    on_its_own = first(
        "other-cpu-image", {"device": {"base": "ibex-sha2", "sha512": engine}}, cpu=None
    )
    assert shown(derived)["boot_ms"] > 1.05 * shown(on_its_own)["boot_ms"]
    assert (
        "the same times on rv32imc" in first("other-cpu-image", {"device": "pqm4"})["assumptions"]
    )


@pytest.mark.parametrize("other", [{"hardening": "none"}, {"prehash": "SHA2-384"}], ids=str)
def test_stages_that_need_different_binaries_share_no_verifier(other):
    table = case("slower-chip-base", {"one_verifier": True}, max_verify_ms=None)
    table["stage"] += [table["stage"][0] | other]
    assert make_plan(table, with_ruled_out=False).stages[0].binding == "one_verifier"


def test_the_export_command_names_the_profile_s_file(tmp_path):
    (tmp_path / "chip.toml").write_text('base = "ibex-sha2"\n[sha256]\nrestores_state = true\n')
    data = first("margin-dropped", {"device": str(tmp_path / "chip.toml")})
    assert f"--device {tmp_path / 'chip.toml'} " in data["build"]["command"]


def test_signing_has_a_default_limit():
    assert first("endless-trials")["verdict"] == "does not fit"
    assert first("endless-trials", max_sign_seconds=1e10)["recommended"]["sign_seconds"] > 1e9


def test_ram_holds_the_key_and_signature_unless_flash_is_memory_mapped():
    keys = {"set": "ML-DSA-44", "optimize": "speed"}
    binary = rom.footprint("ML-DSA-44", optimize="speed").ram_bytes
    data = first("serial-flash-ram", **keys)
    assert data["verdict"] == "does not fit" and f"{binary + 2420 + 1312:,} bytes" in data["reason"]
    assert "flash that is not memory-mapped" in data["assumptions"]
    mapped = first("serial-flash-ram", **keys, memory_mapped=True)
    assert mapped["build"]["stage_ram_bytes"] == binary and mapped["assumptions"] == [
        "no wait states"
    ]


def test_bsi_wants_a_modulus_of_3000_bits():
    assert first("bsi-rsa-2048")["binding_constraint"] == "policy"
    assert first("bsi-rsa-2048", hybrid="RSA-3072")["verdict"] == "fits"


def test_wolfboot_gets_no_set_that_a_stock_build_lacks_without_the_option():
    assert first("wolfboot-tall-xmss")["verdict"] == "does not fit"
    option = "a bootloader built with AUX_HASH_ALGOS=sha256"
    assert option in first("wolfboot-sha384")["assumptions"]
    assert option not in first("wolfboot-sha384", stateful=False)["assumptions"]


@pytest.mark.parametrize("policy", ["nist", "anssi", "any"])
def test_a_looser_policy_takes_no_way_of_redundancy_away(policy):
    assert first("any-is-stricter", {"policy": policy})["recommended"]["public_keys"] == 2


def test_a_looser_policy_brings_no_slower_digest():
    sha512 = {"block_cycles": 100}
    device = {"base": "pqm4", "sha512": sha512}
    strict, loose = (
        first("target-timed-twice", {"device": device, "policy": each})
        for each in ("cnsa-2.0", "nist")
    )
    assert strict["prehash"] == loose["prehash"] == "SHA2-384"


def test_a_stage_with_no_deadline_fits_with_an_unknown_time():
    data = first("no-deadline")
    assert data["verdict"] == "fits" and data["recommended"]["boot_ms"] is None
    assert overview.lines(answer(planned("no-deadline")))[0].boot_ms == "unknown"
    assert first("no-deadline", max_verify_ms=1000)["verdict"] == "not tested"
    assert first("no-deadline", {"max_total_ms": 1000})["verdict"] == "not tested"


def test_hardware_that_cannot_run_a_set_never_gets_it():
    data = first("no-deadline", {"device": "fpga-lms"})
    assert (data["verdict"], data["binding_constraint"]) == ("does not fit", "target")
    assert first("no-deadline", {"device": "fpga-lms"}, target="none")["verdict"] == "does not fit"


def test_an_image_that_is_copied_to_ram_is_read_once():
    assert shown(first("loaded-once"))["boot_ms"] == pytest.approx(707, abs=1)
    data = first("loaded-once", copy_to_ram=True)
    assert data["recommended"]["boot_ms"] == pytest.approx(407, abs=1)
    assert sum(data["boot_parts"].values()) == pytest.approx(data["recommended"]["boot_ms"])
    [change] = advised(planned("loaded-once"))["other_change"].facts["changes"]
    assert change["key"] == "copy_to_ram"


def test_a_target_gives_its_passes_and_the_verdict_says_whose_code_was_timed():
    once = first("target-timed-twice", max_verify_ms=350)
    twice = first("target-timed-twice", max_verify_ms=350, hardening="twice")
    assert (once["verdict"], once["passes"]) == ("fits", 1)
    assert (twice["verdict"], twice["passes"]) == ("does not fit", 2)
    assert "1 pass of pqboot's verifier" in once["reason"]
    assert "2 passes of pqboot's verifier" in twice["reason"]
    assert "--hardening compare" in once["build"]["command"]


def test_a_set_that_a_limit_on_signing_leaves_out_is_named():
    plan = planned("signer-limit")
    assert [stage.verdict for stage in plan.stages] == ["fits", "not tested"]
    assert "leaving out those that could not be tested" in first("signer-limit")["reason"]
    found = advised(plan)
    assert found["untested_set"].facts["name"] == "ML-DSA-44"
    assert found["untested_set"].facts["keys"] == ("max_sign_seconds",)
    assert found["smallest_change"].facts["changes"] == [
        {"stage": 1, "key": "max_sign_seconds", "value": None}
    ]


@pytest.mark.parametrize(
    ("name", "verdicts"),
    [
        ("one-stage-fails", ["fits", "does not fit"]),
        pytest.param("signer-limit", ["fits", "not tested"], marks=pytest.mark.long),
    ],
)
def test_a_stage_has_one_verdict_in_the_table_the_page_and_the_json(name, verdicts, tmp_path):
    result = CliRunner().invoke(main, ["report", f"{CASES / name}.toml", "-o", str(tmp_path)])
    data = json.loads((tmp_path / "report.json").read_text())
    page = (tmp_path / "report.html").read_text()
    assert result.exit_code == 1 and data["result"] == verdicts[1]
    assert [stage["verdict"] for stage in data["stages"]] == verdicts
    for line, verdict in zip(result.stdout.splitlines()[2:], verdicts, strict=False):
        assert f"  {verdict}  " in line and "no time to read flash" in line
        assert f'<td class="result">{verdict}</td>' in page
    assert f'<p class="name">{data["stages"][0]["recommended"]["name"]}</p>' in page
    assert f'<p class="name">{verdicts[1].capitalize()}</p>' in page


def test_a_stage_that_alone_breaks_the_chain_s_limit_does_not_fit():
    plan = planned("one-stage-fails", {"max_total_ms": 1})
    assert [(x.verdict, x.binding) for x in plan.stages] == [
        ("does not fit", "max_total_ms"),
        ("does not fit", "max_verify_ms"),
    ]


@pytest.mark.long
def test_the_default_is_the_smallest_signature_within_a_tenth_of_the_fastest_time():
    balanced, fastest = (
        first("large-for-little", minimize=each, max_code_bytes="12 KiB")["recommended"]
        for each in ("balanced", "verify_ms")
    )
    assert first("large-for-little", max_code_bytes="12 KiB")["recommended"] == balanced
    assert (balanced["signature_bytes"], fastest["signature_bytes"]) == (1500, 2700)
    assert balanced["boot_ms"] < 1.1 * fastest["boot_ms"]


@pytest.mark.parametrize("chain", [{}, {"max_total_ms": 1e6}, {"one_verifier": True}], ids=str)
def test_a_balanced_choice_is_that_of_a_brute_force(chain):
    job = {"device": "opentitan", "signatures": 1000}
    stage = {"image_bytes": "256 KiB", "stateful": True, "schemes": "lms", "hashes": "sha2"}
    sets = pqboot.list("sets").query("scheme == 'lms' and status == 'approved'")
    costs = pqboot.cost(sets.name, **job, message_bytes="256 KiB").query(
        "hash == 'sha256' and h >= 10"
    )
    near = costs[costs.verify_ms_bound <= 1.1 * costs.verify_ms_bound.min()]
    assert costs.signature_bytes.min() < near.signature_bytes.min() < near.signature_bytes.max()
    plan = make_plan(job | chain | {"stage": [stage, stage]}, with_ruled_out=False)
    assert plan.total("signature_bytes") == 2 * near.signature_bytes.min()


def test_a_missed_deadline_says_what_hardening_costs():
    table = case("large-for-little", max_verify_ms=200, max_code_bytes=None)
    item = advised(make_plan(table, with_ruled_out=False))["hardening_share"]
    assert "Hardening is half of the time" in item.text and item.facts["one_pass_ms"] < 200


def test_a_search_counts_the_passes_that_a_report_does():
    data = first("one-pass")
    options = {"device": "cortex-m4", "signatures": 1000, "security_bits": 256, "where": "lg_w=4"}
    assert data["verdict"] == "does not fit"
    assert pqboot.search("lms", **options, max_verify_ms=100).empty
    assert not pqboot.search("lms", **options, max_verify_ms=100, passes=1).empty
    [row] = pqboot.search("lms", **options, max_verify_ms=200).to_dict("records")
    assert (row["passes"], row["code"]) == (2, "pqboot")
    assert row["check_ms_high"] == pytest.approx(data["nearest"]["boot_ms_high"])


def test_a_search_holds_no_lower_bound_to_a_deadline():
    found = pqboot.search("ml-dsa", security_bits=256, device="caliptra", max_verify_ms=1000)
    assert found.empty and "only a lower bound" in found.attrs["notes"][0]


@pytest.mark.parametrize("field", ["verify_ms_high", "check_ms_high"])
def test_both_spellings_of_a_deadline_agree_on_a_device_with_no_range(field):
    options = {"scheme": "lms", "device": {"clock_mhz": 100, "sha256": {"block_cycles": 3000}}}
    by_option = pqboot.search(**options, max_verify_ms=50)
    assert 0 < len(by_option) < len(pqboot.search(**options))
    assert pqboot.search(**options, where=f"{field}<=50").name.equals(by_option.name)


def test_the_same_chip_has_the_same_clock_in_a_comparison():
    table = pqboot.compare(CASES / "compare-clock.toml", "opentitan", "pqm4", "xeon")
    assert table.device.tolist() == ["opentitan", "pqm4", "xeon"]
    assert table.clock_mhz.tolist() == [24, 24, 2200]


@pytest.mark.parametrize("name", ["vehicle", pytest.param("kampanakis", marks=pytest.mark.long)])
def test_a_time_with_a_margin_is_not_said_to_have_no_range(name):
    for stage in make_plan(name, with_ruled_out=False).stages:
        assert stage.recommended.time.check_ms_high
        assert not [each for each in stage_json(stage)["caveats"] if "no error range" in each]


def test_the_vehicle_says_that_a_borrowed_price_decides_its_winner():
    data = stage_json(make_plan("vehicle", with_ruled_out=False).stages[0])
    assert "the borrowed price of SHA-256" in data["assumptions"]
    [flip] = [each for each in data["caveats"] if "halved" in each]
    table = tomllib.loads((bundled.folder("scenarios") / "vehicle.toml").read_text())
    unit = table["device"]["sha256"]
    unit |= {key: unit[key] / 2 for key in ("block_cycles", "call_cycles")}
    winner = make_plan(table, with_ruled_out=False).stages[0].recommended.cost.name
    assert winner in flip and winner != data["recommended"]["name"]


def shapes(prefix, *endings):
    return [f"{prefix},{each}" for each in endings]


EXTREMES = {
    "lms": shapes("lms:hash=sha256,n=24", "h=5,lg_w=8", "h=11,lg_w=3", "h=30,lg_w=1"),
    "hss": shapes("hss:hash=sha256,n=24", "h=10+10+10,lg_w=8", f"h={'+'.join('5' * 8)},lg_w=1"),
    "xmss": shapes("xmss:hash=sha256,n=32", "h=10", "h=3,lg_w=1", "h=30,lg_w=7"),
    "slh-dsa": shapes(
        "slh-dsa:hash=sha2,n=16,d=1",
        "h=16,a=16,k=8,lg_w=8",
        "h=1,a=26,k=64,lg_w=3",
        "h=30,a=3,k=1,lg_w=1",
    ),
    "pors": shapes(
        "sphincs+c:hash=sha2,n=16,h=16,d=1",
        "a=16,k=6,lg_w=8,auth_nodes=96",
        "a=8,k=64,lg_w=2,auth_nodes=512",
    ),
    "robust": shapes(
        "sphincs+:hash=sha2,n=16,h=8,d=1,version=3.1,thash=robust",
        "a=16,k=8,lg_w=8",
        "a=4,k=64,lg_w=1",
    ),
}
ONE_STATE = {"base": "ibex-sha2", "sha256": {"states": 1}}


@pytest.mark.long
@pytest.mark.parametrize("design", EXTREMES)
@pytest.mark.parametrize(
    "build",
    [
        {},
        pytest.param({"optimize": "speed"}, marks=pytest.mark.long),
        pytest.param({"device": "ibex-sha2", "hardening": "none"}, marks=pytest.mark.long),
        pytest.param({"device": ONE_STATE}, marks=pytest.mark.long),
    ],
    ids=["size", "speed", "engine", "one state"],
)
def test_no_set_is_below_the_bound_on_which_its_design_is_given_up(design, build):
    designs = [Design.parse(each, **build) for each in EXTREMES[design]]
    for column in ("code_bytes", "stack_bytes", "ram_bytes"):
        sizes = [getattr(footprint_of(each), column) for each in designs]
        for each, size in zip(designs, sizes, strict=True):
            assert footprints.least_of_its_design(each, column, size) <= min(sizes)


@pytest.mark.long
@pytest.mark.parametrize("scheme", ["slh-dsa", "sphincs+c"])
@pytest.mark.parametrize("lg_w", range(1, 8))
def test_the_bound_on_buffers_grows_with_a_key_that_waits_for_the_engine(scheme, lg_w):
    names = (f"{scheme}:hash=sha2,n=16,h=8,d=1,a=8,k=8,lg_w={each}" for each in (lg_w, 8))
    longer, shortest = (Design.parse(name, device=ONE_STATE) for name in names)
    grown = footprint_of(longer).stack_bytes - footprint_of(shortest).stack_bytes
    allowed = footprints._buffer_bytes(longer) - footprints._buffer_bytes(shortest)
    assert grown == pytest.approx(allowed, abs=16)  # A frame may save a register more or less.
