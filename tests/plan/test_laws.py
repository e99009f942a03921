"""Laws that every scenario obeys. `make laws` holds them on 2,000, and `make test` on a sample."""

import math
import os
import random

import pytest
import random_scenarios
from planning import stage_json

import pqboot
from pqboot import rom
from pqboot.base.records import flat
from pqboot.model.catalog import name_of
from pqboot.plan import make_plan
from pqboot.plan.answers import answer
from pqboot.plan.reasons import Fit
from pqboot.render import overview
from pqboot.render.verdicts import words

ROUNDING = 1 + 1e-9
FIGURES = {
    "max_verify_ms": "boot_ms",
    "max_signature_bytes": "stored_signature_bytes",
    "max_public_key_bytes": "stored_key_bytes",
    "max_sign_seconds": "sign_seconds",
    "max_keygen_seconds": "keygen_seconds",
}


def planned(table):
    return make_plan(table, with_ruled_out=False, run=False)


class Case:
    def __init__(self, seed):
        self.seed, self.table = seed, random_scenarios.scenario(random.Random(seed))
        self.plan = planned(self.table)
        self.has_chain_rules = bool(self.plan.stages[0].chain.rules)

    def edited(self, edit):
        return edit(random.Random(f"{self.seed} {edit.__name__}"), self.table)

    def stages_that_fit(self):
        pairs = zip(self.table["stage"], self.plan.stages, strict=True)
        return [(keys, stage) for keys, stage in pairs if stage.verdict is Fit.FITS]


@pytest.fixture(scope="module", params=range(int(os.environ.get("PQBOOT_SCENARIOS", 24))))
def case(request):
    return Case(request.param)


def top(record, name):
    return record.get(f"{name}_high") or record[name]


def is_no_less(after, before):
    return after is None or (before is not None and after * ROUNDING >= before)


def pinned(table, plan):
    """Return the scenario with each stage held to its set and digest, and to no limit."""
    stages = []
    for keys, stage in zip(table["stage"], plan.stages, strict=True):
        keys = {key: value for key, value in keys.items() if not key.startswith("max_")}
        keys |= {"set": stage.shown_set} if stage.shown_set else {}
        keys |= {"prehash": stage.stage.prehash.name if stage.stage.prehash else "none"}
        stages.append(keys)
    return {key: table[key] for key in ("device", "policy", "signer")} | {"stage": stages}


@pytest.mark.long
def test_slower_hardware_is_never_faster(case):
    slow = case.edited(random_scenarios.slower)
    assert case.plan.fits or not planned(slow).fits
    before, after = (planned(pinned(each, case.plan)) for each in (case.table, slow))
    for fast_stage, slow_stage in zip(before.stages, after.stages, strict=True):
        if fast_stage.shown and fast_stage.stage.set:
            fast, slower = flat(fast_stage.shown.time), flat(slow_stage.shown.time)
            for name in ("boot_ms", "check_ms"):
                assert is_no_less(slower[name], fast[name])
                assert is_no_less(top(slower, name), top(fast, name))


def figures(plan):
    rows = [flat(stage.shown, words) if stage.shown else {} for stage in plan.stages]
    return [
        (stage.verdict, {key: value for key, value in row.items() if key != "device"})
        for stage, row in zip(plan.stages, rows, strict=True)
    ]


def test_an_edit_that_changes_no_price_changes_no_figure(case):
    assert figures(planned(case.edited(random_scenarios.reworded))) == figures(case.plan)


def test_a_looser_policy_or_limit_never_does_worse(case):
    loose = planned(case.edited(random_scenarios.looser))
    assert loose.fits or not case.plan.fits
    for before, after in zip(case.plan.stages, loose.stages, strict=True):
        if case.has_chain_rules or not before.recommended:
            continue  # In a chain, one stage may give way so that the sum is less.
        assert after.recommended
        old, new = flat(before.recommended, words), flat(after.recommended, words)
        if before.stage.minimize == "signature_bytes":
            assert new["stored_signature_bytes"] <= old["stored_signature_bytes"]
        elif old["check_ms"] and not before.options.partial[before.row]:
            slack = 1.1 if before.stage.minimize == "balanced" else 1
            assert new["check_ms"] <= slack * old["check_ms"] * ROUNDING


def test_a_stage_that_fits_has_no_limit_that_went_untested(case):
    for keys, stage in case.stages_that_fit():
        record = flat(stage.recommended, words)
        for key in keys.keys() & FIGURES.keys():
            assert top(record, FIGURES[key]) <= keys[key]
        assert (
            "max_verify_ms" not in keys
            or "lower bound" not in (record["note"] or "")
            or (keys.get("verify_at") == "install")
        )
        for key in keys.keys() & {"max_code_bytes", "max_ram_bytes"}:
            assert getattr(stage.verifier, key.replace("max_", "stage_")) <= keys[key]
    if case.plan.fits:
        for key, column in (
            ("max_total_ms", "boot_ms_high"),
            ("max_total_signature_bytes", "signature_bytes"),
        ):
            if key in case.table:
                assert case.plan.total(column) <= case.table[key] * ROUNDING


def test_a_stage_has_one_verdict_with_its_assumptions(case):
    whole = answer(case.plan)
    for stage, line in zip(case.plan.stages, overview.lines(whole), strict=False):
        data = stage_json(stage)
        assert data["verdict"] == line.result
        assert (data["verdict"] == "fits") == bool(data["recommended"])
        assert (data["passes"], data["code"]) == (line.passes, line.code)
        for phrase in data["assumptions"]:
            assert phrase in data["reason"] and phrase in words(line.assuming)
            assert not case.plan.fits or phrase in overview.verdict(whole, checks_pass=True)
        if stage.parts and not stage.stage.flash_bytes_per_second:
            assert "no time to read flash" in data["assumptions"]


def job_of(stage):
    """Return the options with which `cost` and `search` describe one signature of a stage."""
    built = stage.built_stage
    prehash = built.verifier_prehash
    return {
        "device": built.device,
        "optimize": built.builds[0] if built.builds else None,
        "signatures": built.signatures,
        "message_bytes": built.message_bytes,
        "prehash": prehash.name if prehash else None,
        "passes": built.timed_passes,
    }


def test_cost_and_search_agree_with_the_report(case):
    for _, stage in case.stages_that_fit():
        record, job = flat(stage.recommended, words), job_of(stage)
        rapid = {"trials": record["trials"], "rapid": record["rapid"]}
        [cost] = pqboot.cost(stage.chosen, **job, **rapid).to_dict("records")
        assert cost["verify_ms_bound"] == pytest.approx(record["verify_ms_bound"])
        assert (cost["passes"], cost["code"]) == (record["passes"], record["code"])


def test_a_deadline_means_the_same_in_a_search_and_a_report(case):
    first = case.table["stage"][0]
    job = {"device": case.table["device"], "signatures": first["signatures"]}
    stage = job | {"image_bytes": first["image_bytes"], "stateful": True, "policy": "any"}
    stage |= {"schemes": "lms", "hashes": "sha2", "minimize": "signature_bytes"}
    stage["max_verify_ms"] = deadline = first.get("max_verify_ms", 20)
    found = pqboot.search(
        "lms",
        **job,
        message_bytes=first["image_bytes"],
        max_verify_ms=deadline,
        minimize="signature_bytes",
    )
    [planned_stage] = planned({"signer": "workstation", "stage": [stage]}).stages
    assert found.empty == (planned_stage.recommended is None)
    if planned_stage.recommended:
        assert found.signature_bytes[0] == planned_stage.recommended.cost.signature_bytes


def test_compare_agrees_with_the_report(case):
    other = pqboot.load_device("fpga-lms" if case.table["device"].name != "fpga-lms" else "xeon")
    stages = [
        {key: x for key, x in keys.items() if key != "clock_mhz"} for keys in case.table["stage"]
    ]
    table = case.table | {"stage": stages}
    rows = pqboot.compare(table | {"device": other}, table["device"]).to_dict("records")[1::2]
    for row, stage in zip(rows, make_plan(table, with_ruled_out=False).stages, strict=True):
        assert (row["verdict"], row["passes"]) == (stage.verdict, stage.stage.timed_passes)
        if stage.recommended:
            assert row["name"] == stage.recommended.cost.name
            assert row["check_ms"] == stage.recommended.time.check_ms or math.isnan(row["check_ms"])


def test_rom_agrees_with_the_report(case):
    for _, stage in case.stages_that_fit():
        built = stage.built_stage
        if not built.builds or name_of(stage.chosen) not in random_scenarios.SETS:
            continue
        verifier, job = stage.verifier, job_of(stage)
        options = {key: job[key] for key in ("device", "optimize", "prehash")}
        footprint = rom.footprint(stage.chosen, hardening=built.hardening, **options)
        assert footprint.binary_sha256 == verifier.binary_sha256
        assert footprint.code_bytes == verifier.code_bytes
        assert abs(verifier.estimate_error) < 0.03
