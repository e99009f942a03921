"""Scenarios that are easy to get wrong, each with its right answer."""

import json
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from planning import caveats, make_plan, reason

import pqboot
from pqboot import rom
from pqboot.plan import footprints
from pqboot.plan.alternatives import alternatives, ranking
from pqboot.plan.reasons import SetVerdict, Standing
from pqboot.plan.signers import rapid_options, redundancy_options
from pqboot.render.verdicts import words

CASES = Path(__file__).parents[1] / "cases"


def scenario(name, stage=(), without=(), **top):
    table = tomllib.loads((CASES / f"{name}.toml").read_text()) | top
    stages = [each | dict(stage) for each in table["stage"]]
    return table | {"stage": [{k: v for k, v in s.items() if k not in without} for s in stages]}


def first(name, stage=(), without=(), **top):
    return make_plan(scenario(name, stage, without, **top)).stages[0]


def verdicts(stage):
    return {
        row.record.cost.name: words(row.verdict)
        for row in alternatives(stage) + ranking(stage)
        if row.record
    }


def test_flash_is_read_on_every_pass():
    stage = first("flash-twice")
    assert stage.binding == "max_verify_ms"
    record = stage.nearest
    assert record.time.boot_ms == pytest.approx(
        2 * (record.time.flash_ms + record.cost.times.verify_ms_bound)
    )
    assert record.time.boot_ms == pytest.approx(348, abs=1)


def test_a_mac_is_held_to_its_own_range():
    """These timings say little of a long image, so its range is far wider than the general one."""
    device = pqboot.calibrate(CASES / "three-timings.csv", 100).device
    table = scenario(
        "fastest-to-sign", {"image_bytes": 2**20, "verify_at": "install"}, device=device
    )
    record = make_plan(table).stages[0].recommended
    assert record.time.boot_ms_high > 1.5 * device.accuracy.margin * record.time.boot_ms


@pytest.mark.long
def test_a_row_fits_only_once_its_verifier_is_measured():
    shown = verdicts(stage := first("unmeasured-fits"))
    assert shown["ML-DSA-44"] == "Misses the code size limit and the stack limit."
    fits = [rom.footprint(name) for name, verdict in shown.items() if verdict == "Fits."]
    assert fits and all(each.code_bytes <= 2600 and each.stack_bytes <= 1000 for each in fits)
    rows = {each.entry.name: each.rows.start for each in stage.options.table.families}
    row = rows["SLH-DSA-SHA2-128f"]  # 128s has shown that its design is far too large
    assert words(SetVerdict(Standing.WEIGHED, stage.obstacles(row))).startswith("Not measured")


def test_no_row_fits_a_chain_that_is_over_its_limit():
    for without in ((), ["max_verify_ms"]):
        plan = make_plan(scenario("chain-fits", without=without))
        assert not any(stage.chosen for stage in plan.stages)
        assert plan.stages[1].binding == "max_total_ms"
        assert all("Fits." not in verdicts(stage).values() for stage in plan.stages)


def test_a_row_that_fits_can_be_pinned():
    table = tomllib.loads(
        (pqboot.base.bundled.folder("scenarios") / "microcontroller.toml").read_text()
    )
    table["stage"][1]["max_verify_ms"] = 20  # which the widest digits miss
    outcomes = set()
    for place, stage in enumerate(make_plan(table).stages):
        for name, verdict in verdicts(stage).items():
            if verdict.startswith(("Fits", "Recommended", "Misses")):
                stages = [*table["stage"]]
                stages[place] = stages[place] | {"set": name}
                pinned = make_plan(table | {"stage": stages}, with_ruled_out=False)
                assert pinned.fits == (not verdict.startswith("Misses")), name
                outcomes.add(pinned.fits)
    assert outcomes == {True, False}


def test_one_verifier_holds_or_the_chain_fails():
    stages = make_plan(scenario("one-verifier")).stages
    assert stages[0].chosen == stages[1].chosen is not None
    assert [stage.binding for stage in stages] == [None, None, "max_verify_ms"]
    assert "that the stages with no set leave it room" in reason(stages[0])


def test_an_approved_key_must_take_no_more_than_a_day_unless_the_stage_allows_it():
    assert first("slow-keygen").recommended.cost.name == "ML-DSA-87"
    slow = first("slow-keygen", {"max_keygen_seconds": 30 * 86400}).recommended
    assert slow.cost.signer.keygen_seconds > 25 * 86400
    pinned = first("slow-keygen", {"set": slow.cost.name})
    assert "key generation limit of 86,400 s, or 24 h (the default" in reason(pinned)


def test_an_unknown_signing_time_wins_nothing_and_meets_no_limit():
    assert first("fastest-to-sign").recommended.cost.signer.sign_seconds > 0
    alone = first("fastest-to-sign", {"schemes": "ml-dsa"})
    assert alone.chosen and reason(alone).startswith("Nothing was compared on signing time")
    limited = first("fastest-to-sign", {"max_sign_seconds": 60})
    assert verdicts(limited)["ML-DSA-44"] == "Not tested against the signing time limit."
    none = first("fastest-to-sign", {"schemes": "ml-dsa", "max_sign_seconds": 60})
    assert none.binding == "max_sign_seconds" and "not modelled" in reason(none)


def test_one_timed_set_is_no_comparison():
    stage = first("hybrid-figures", without=["max_verify_ms"])
    assert reason(stage).startswith("Nothing was compared")


def test_only_the_bottom_level_searches():
    assert first("trials-hss").recommended.cost.name == "hss:hash=sha256,n=32,h=15+15,lg_w=4+8"


@pytest.mark.long
def test_a_code_limit_misses_no_set_for_the_sake_of_its_siblings():
    small = rom.footprint("lms:hash=sha256,n=24,h=10,lg_w=8").code_bytes
    for more in ({}, {"max_signature_bytes": 1000}):
        stage = first("code-limit", {"max_code_bytes": small, "hashes": "sha2"} | more)
        assert rom.footprint(stage.chosen).code_bytes <= small


@pytest.mark.long
def test_giving_up_on_builds_is_said(monkeypatch):
    monkeypatch.setattr(footprints, "MOST_UNNAMED_BUILDS", 2)
    near = int(0.97 * rom.footprint("hss:hash=sha256,n=32,h=15+15,lg_w=4").code_bytes)
    stage = first("trials-hss", {"max_code_bytes": near, "hashes": "sha2", "schemes": "hss"})
    assert stage.binding == "max_code_bytes"
    assert "were not measured" in caveats(stage)[-1]


def test_four_levels_of_mixed_widths():
    assert first("hss-4-levels").chosen.spec == "hss:hash=sha256,n=32,h=5+5+5+5,lg_w=8+8+4+4"


def test_an_hss_signer_keeps_its_lower_trees():
    stage = first("hss-signer")
    assert stage.recommended.cost.signer.sign_seconds < 0.01
    assert "takes up to 36 s" in " ".join(caveats(stage))
    tall_below = {"set": "hss:hash=sha256,n=32,h=10+20,lg_w=4", "max_keygen_seconds": 60}
    assert first("hss-signer", tall_below).binding == "max_keygen_seconds"


PLAN_AND_MEMORY = """
import json, resource, sys
from pqboot.plan import make_plan
plan = make_plan(json.loads(sys.argv[1]))
print(plan.total("boot_ms_high"), plan.total("signature_bytes"), plan.stages[0].joint.unproven)
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(peak >> (20 if sys.platform == "darwin" else 10))
"""


@pytest.mark.long
def test_the_longest_chain_is_chosen_in_bounded_memory():
    table = scenario("chain-memory", max_total_ms=16_000, max_total_signature_bytes=160_000)
    table["stage"] = (table["stage"] * 3)[:32]
    # Linux counts a parent's memory toward its child's peak, so a small shell stands in between.
    shell = ["sh", "-c", '"$@"; exit $?', "sh"]
    run = [*shell, sys.executable, "-c", PLAN_AND_MEMORY, json.dumps(table)]
    ms, size, unproven, megabytes = subprocess.check_output(run, text=True).split()
    assert 15_900 < float(ms) <= 16_000 and float(size) <= 160_000 and unproven == "None"
    assert int(megabytes) < 1000


def test_a_device_is_compared_once_and_a_changed_copy_apart():
    table = scenario("largest")
    table["stage"] = table["stage"][:1]
    assert pqboot.compare(table).device.tolist() == [
        *dict.fromkeys(["cortex-m4", *table["compare_devices"]])
    ]
    slower = pqboot.load_device("cortex-m4").changed(clock_mhz=12)
    found = pqboot.compare(table, slower)
    assert found.device.tolist() == ["cortex-m4", "cortex-m4 (2)"]
    assert found.speed_up.tolist() == [1, 0.5]


def test_cnsa_gets_independent_keys_and_a_counter():
    stage = first("redundant-signers")
    record = stage.recommended
    assert (record.redundancy, record.public_keys, record.cost.h) == ("independent-keys", 4, 15)
    assert record.cost.rapid == "counter"
    shown = redundancy_options(stage.stage, stage.chosen)
    assert [row.record.redundancy for row in shown] == [None, "independent-keys"]
    assert all(row.conforms for row in shown + rapid_options(stage.stage, stage.chosen))
    assert first("redundant-signers", {"max_public_key_bytes": 100}).chosen is None


def test_nist_gets_two_levels_where_there_is_room_for_one_key():
    stage = first("redundant-signers", {"max_public_key_bytes": 100}, policy="nist")
    assert (stage.recommended.redundancy, stage.chosen.heights) == ("two-levels", (5, 15))
    chain = make_plan(scenario("redundant-signers", policy="nist", max_key_storage_bytes=100))
    assert chain.stages[0].chosen == stage.chosen


@pytest.mark.parametrize("policy", ["nist", "cnsa-2.0", "bsi"])
@pytest.mark.parametrize("key", [{"redundancy": "sub-trees"}, {"rapid": "randomizer"}])
def test_what_does_not_conform_is_refused(policy, key):
    stage = first("redundant-signers", key | {"schemes": "lms"}, policy=policy)
    assert stage.binding == "policy" and "conform to SP 800-208" in reason(stage)


def test_allowing_one_more_kind_of_redundancy_loses_nothing():
    stage = first("redundant-signers", {"redundancy": ["sub-trees", "independent-keys"]})
    assert stage.recommended.redundancy == "independent-keys"


def test_sub_trees_are_cut_from_the_top_tree():
    pinned = {"set": "hss:hash=sha256,n=32,h=1+16,lg_w=4"}
    assert (
        first("redundant-signers", pinned, policy="any", redundancy="sub-trees").binding
        == "signatures"
    )


def test_one_verifier_takes_no_variant_that_a_stage_refuses():
    table = scenario("fastest-to-sign", {"minimize": "verify_ms", "schemes": "xmss"}, policy="any")
    for second, expected in ((True, True), (False, False)):
        stages = [table["stage"][0] | {"variants": each} for each in (True, second)]
        plan = make_plan(table | {"stage": stages, "one_verifier": True})
        assert ("simple" in plan.stages[0].recommended.cost.name) == expected


def test_under_any_policy_it_is_marked():
    keys = {"schemes": "lms", "redundancy": "sub-trees", "rapid": "randomizer"}
    stage = first("redundant-signers", keys, policy="any")
    assert (stage.recommended.redundancy, stage.recommended.cost.h) == ("sub-trees", 17)
    assert sum("conform to SP 800-208" in note for note in caveats(stage)) == 2
    shown = redundancy_options(stage.stage, stage.chosen)
    assert [row.record.redundancy for row in shown if not row.conforms] == ["sub-trees"]


def test_a_weak_prehash_is_refused_and_named():
    for policy in ("nist", "bsi"):
        assert "the pre-hash SHA2-256" in reason(first("weak-prehash", policy=policy))
    assert first("weak-prehash", {"prehash": "SHA2-512"}).chosen
    assert first("weak-prehash", {"set": "SLH-DSA-SHA2-128s"}).chosen
    assert "does not conform" in " ".join(caveats(first("weak-prehash", policy="any")))
    assert "HashML-DSA" in reason(first("caliptra", {"set": "ML-DSA-87"}))


def test_categories_are_nist_s_and_grover_is_for_hashes():
    names = ["ML-DSA-44", "ML-DSA-87", "SLH-DSA-SHA2-192s", "LMS256H10W4", "SLH-DSA-SHA2-128s-q20"]
    table = pqboot.cost(names, "ECDSA-P256")[["nist_category", "quantum_bits"]].fillna(-1)
    assert table.nist_category.tolist() == [2, 5, 3, 5, -1, -1]
    assert table.quantum_bits.tolist() == [-1, -1, 96, 128, 64, 0]
    assert pqboot.cost("LMS256H10W4", prehash="SHA2-384").nist_category[0] == 4
    assert pqboot.cost("ML-DSA-87", prehash="SHA2-384").nist_category[0] is None
    assert pqboot.cost("SLH-DSA-SHA2-128-24", signatures="2^25").nist_category[0] is None


def test_a_set_that_the_signer_cannot_price_is_not_blamed_on_a_limit_that_no_one_stated():
    stage = {"image_bytes": 100_000, "signatures": 1000, "stateful": True, "schemes": ["lms"]}
    table = {"device": "opentitan", "signer": "fpga-lms", "minimize": "verify_ms", "stage": [stage]}
    page = pqboot.report(table).document.html
    assert "name a signer whose profile has a price" in page and "remove max_" not in page
