"""A stage gets only what its bootloader takes."""

import json
from pathlib import Path

import pytest
from planning import caveats, make_plan, reason

import pqboot
from plan.test_cases import first
from pqboot import InputError
from pqboot.base import bundled
from pqboot.plan.alternatives import alternatives
from pqboot.plan.signers import rapid_options, redundancy_options
from pqboot.plan.target import load_target
from pqboot.render.verdicts import words

STORED = Path(__file__).parents[1] / "fixtures/format-1/target.toml"
STAGE = {"device": "cortex-m4", "signer": "workstation", "image_bytes": 20000, "signatures": 1000}
STAGE |= {"stateful": True}
CALIPTRA_LMS = "LMS_SHA256_M24_H15/LMOTS_SHA256_N24_W4"


def planned(**keys):
    return make_plan({"stage": [STAGE | keys]}, with_ruled_out=False).stages[0]


def own(tmp_path, text):
    (path := tmp_path / "loader.toml").write_text(f"as_of = 2026-12-01\n{text}")
    return str(path)


def test_caliptra_gets_its_lms_or_without_state_its_ml_dsa():
    stage = first("caliptra", target="caliptra")
    assert stage.recommended.cost.name == CALIPTRA_LMS
    assert "ML-DSA-87 fits too, and may be faster" in " ".join(caveats(stage))
    stage = first("caliptra", {"stateful": False}, target="caliptra")
    assert (stage.recommended.cost.name, stage.recommended.cost.security_bits) == ("ML-DSA-87", 192)
    assert "9,446 bytes and at least" in reason(stage)  # twice 4,627 and 96


@pytest.mark.long
@pytest.mark.parametrize("name", bundled.names("targets"))
def test_a_bundled_target_has_sources_and_gets_one_of_its_sets(name):
    target = load_target(name)
    tables = filter(None, (target.sets, target.message, target.signatures, target.header))
    assert all(table.source for table in tables)
    device = "caliptra" if name == "caliptra" else "cortex-m4"
    stage, free = planned(target=name, device=device, policy="any"), planned(policy="any")
    assert stage.chosen in target.sets.names and free.chosen not in target.sets.names
    warned = any(f"Target {name} is provisional" in each for each in caveats(stage))
    assert warned == (name in ("mcuboot", "uefi"))


@pytest.mark.long
@pytest.mark.parametrize("with_ruled_out", [False, True])
@pytest.mark.parametrize(
    ("keys", "binding", "said"),
    [
        ({"set": "LMS256H10W8"}, "target", "Target mcuboot takes only LMS_SHA256_M32_H10/"),
        ({"schemes": "xmss"}, "target", "Target mcuboot takes only"),
        ({"stateful": False}, "stateful", "Needs stateful = true"),
        ({"signatures": 1025}, "signatures", "1,024"),
        ({"policy": "cnsa-2.0"}, "policy", "digest must be SHA-384"),
    ],
)
def test_nothing_fits_and_the_reason_is_the_true_one(keys, binding, said, with_ruled_out):
    table = {"stage": [STAGE | {"target": "mcuboot"} | keys]}
    stage = make_plan(table, with_ruled_out=with_ruled_out).stages[0]
    assert stage.binding == binding and said in reason(stage)
    assert any("provisional" in each for each in caveats(stage))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"target": "mcuboot", "prehash": "sha-384"}, "mcuboot takes only SHA2-256"),
        ({"target": "mcuboot", "signs": "image"}, "mcuboot takes only digest"),
        ({"target": "mcuboot", "hybrid": "Ed25519"}, "mcuboot takes only none"),
        ({"target": "mcuboot", "security_bits": 192}, "strongest digest, SHA2-256"),
        ({"target": "mcuboot", "trials": 10}, "no room for a counter"),
        ({"target": "opentitan", "hybrid": "none"}, "opentitan takes only ECDSA-P256"),
        ({"target": "caliptra", "signatures_per_image": 1}, "caliptra takes only 2"),
        ({"target": "wolfboot", "hybrid_rule": "either"}, "wolfboot takes only both"),
        ({"target": "mcubot"}, "mcuboot"),
    ],
)
def test_a_conflict_is_an_error_that_says_what_would_do(keys, message):
    with pytest.raises(InputError, match=message):
        planned(**keys)


def test_the_default_digest_follows_the_level_and_the_policy():
    asked = ({}, {"security_bits": 192}, {"policy": "cnsa-2.0"}, {"prehash": "sha3-384"})
    digests = [planned(target="wolfboot", **keys).stage.prehash.name for keys in asked]
    assert digests == ["SHA2-256", "SHA2-384", "SHA2-384", "SHA3-384"]


def test_a_stage_can_leave_the_scenario_s_target_and_one_verifier_serves_both():
    table = STAGE | {"target": "wolfboot", "stage": [{}, {"target": "none"}]}
    taken = load_target("wolfboot").sets.names
    assert [each.chosen in taken for each in make_plan(table).stages] == [True, False]
    shared = make_plan(table | {"one_verifier": True}, with_ruled_out=False).stages
    assert shared[0].chosen == shared[1].chosen and shared[0].chosen in taken
    table["stage"][1]["target"] = "mcuboot"
    assert make_plan(table | {"one_verifier": True}).stages[0].binding == "one_verifier"


def test_sets_that_no_search_would_propose_are_found(tmp_path):
    """One is taller than it need be, and the other is of a scheme that must be asked for."""
    for name in (
        "hss:hash=sha256,n=32,h=5+15+5,lg_w=1+8+2",
        "sphincs+:version=3.1,hash=sha2,n=16,h=20,d=4,a=9,k=30,lg_w=4",
    ):
        target = own(tmp_path, f'[sets]\nnames = "{name}"')
        assert planned(target=target, policy="any").chosen == pqboot.parameter_set(name)


def test_a_header_of_fixed_size_must_hold_the_signatures():
    keys = {"target": str(STORED), "flash_bytes_per_second": 1e6}
    assert planned(**keys).recommended.cost.name == "LMS256H10W4"
    two = planned(**keys, signatures_per_image=2).recommended
    assert two.cost.name == "LMS256H10W8"
    assert two.time.flash_ms == pytest.approx((20000 + 4096 + 2 * 60) / 1e3)
    refused = planned(**keys, signatures_per_image=2, set="LMS256H10W4")
    assert "the signatures do not fit its header of 4,096 bytes" in reason(refused)


def test_a_header_before_the_image_is_hashed_with_it():
    keys = {"device": "opentitan", "hybrid": "ECDSA-P256", "flash_bytes_per_second": 1e6}
    bare = planned(**keys, set="SLH-DSA-SHA2-128s", image_bytes=21024).recommended
    assert planned(**keys, target="opentitan", prehash="none").recommended == bare


def test_what_else_is_shown_respects_the_target():
    stage = make_plan({"stage": [STAGE | {"target": "mcuboot"}]}).stages[0]
    [free] = [row for row in alternatives(stage) if "no target" in row.option.lower()]
    assert (
        free.record.cost.name == planned(signs="digest", prehash="SHA2-256").recommended.cost.name
    )
    assert free.saving.saved_ms > 0 and "Target mcuboot takes only" in words(free.verdict)
    assert rapid_options(stage.stage, stage.chosen) == []
    shown = {row.record.cost.name for row in redundancy_options(stage.stage, stage.chosen)}
    assert shown == {stage.recommended.cost.name}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "sets is missing"),
        ("format = 2\n[sets]\nnames = 'ML-DSA-44'", "reads format 1"),
        ("[sets]\nnames = []", "names has 0 values"),
        ("[sets]\nnames = 'ECDSA-P256'", "must be post-quantum"),
        ("[sets]\nnames = 'ML-DSA-44'\n[signatures]\nhybrid = 'ML-DSA-44'", "must be RSA"),
        ("[sets]\nnames = 'ML-DSA-44'\n[signatures]\nper_image = 0", "per_image"),
        ("[sets]\nnames = 'ML-DSA-44'\n[message]\nsigns = 'digest'\nprehash = 'none'", "needs a"),
        ("[sets]\nnames = 'ML-DSA-44'\n[message]\nmanifest_bytes = 99", "applies only"),
        ("[sets]\nnames = 'ML-DSA-44'\n[header]\nbyte = 99", "unknown key 'byte'"),
    ],
)
def test_a_bad_file_is_refused_by_name(tmp_path, text, message):
    with pytest.raises(InputError, match=f"loader.toml: .*{message}"):
        load_target(own(tmp_path, text))


def test_the_report_has_the_target_and_its_sources(tmp_path):
    pqboot.report({"stage": [STAGE | {"target": "mcuboot"}]}, output=tmp_path / "out")
    [stage] = json.loads((tmp_path / "out/report.json").read_text())["stages"]
    assert (stage["target"], stage["target_is_provisional"]) == ("mcuboot", True)
    assert (stage["signs"], stage["prehash"]) == ("digest", "SHA2-256")
    page = (tmp_path / "out/report.md").read_text()
    assert "Target mcuboot is provisional" in page and "pull request 2707: bare LMS" in page
