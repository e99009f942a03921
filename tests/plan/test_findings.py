"""Stages that are planned one by one, and remembered, give the report of the whole chain."""

import pickle
import time

import pytest

import pqboot
from pqboot.api.reports import Report
from pqboot.base import bundled, cache, workers
from pqboot.model.primitives import PREHASHES
from pqboot.plan import findings, load_scenario
from pqboot.plan.findings import Findings

FAST = {"image_bytes": "32 KiB", "signatures": 20, "stateful": True, "schemes": ["lms"]}
STAGES = [
    FAST | {"max_verify_ms": 50},
    FAST | {"name": "Too slow", "image_bytes": "1 MiB", "max_verify_ms": 1},
    FAST | {"name": "Has no state", "stateful": False},
]
CHAIN = {"device": "opentitan", "compare_devices": ["caliptra", "wagner-sha2"], "stage": STAGES}


def files(table, in_pieces=True):
    return Report(Findings(load_scenario(table), in_pieces)).document.files()


@pytest.fixture
def planned(tmp_path, monkeypatch):
    """The names of the stages that are planned, with a cache that starts empty."""
    names, make_plan = [], findings.make_plan
    monkeypatch.delenv("PQBOOT_NO_CACHE")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(pqboot, "_IMPORTED_AT", time.time() + 1)
    monkeypatch.setattr(findings, "OWN_HASHES", {})  # which other tests may have left behind
    monkeypatch.setattr(findings, "SCHEMES", findings.BUNDLED_SCHEMES)

    def noting(scenario):
        names.extend(stage.name for stage in scenario.stages)
        return make_plan(scenario)

    monkeypatch.setattr(findings, "make_plan", noting)
    return names


@pytest.mark.parametrize(
    "table",
    [
        CHAIN,
        CHAIN | {"stage": [STAGES[0], STAGES[0] | {"name": "Next", "image_bytes": 5000}]},
        CHAIN | {"stage": [STAGES[0] | {"device": "caliptra"}, STAGES[1]]},
        pytest.param("wagner", marks=pytest.mark.long),
        pytest.param("microcontroller", marks=pytest.mark.long),
    ],
)
def test_the_pieces_and_their_stored_copies_give_the_files_of_the_whole(table, planned):
    whole = files(table, in_pieces=False)
    assert files(table) == whole
    planned.clear()
    assert files(table) == whole and not planned


def test_an_edit_plans_only_its_own_stage_again(planned):
    files(CHAIN)
    planned.clear()
    edited = CHAIN | {"title": "New", "stage": [STAGES[0], STAGES[1] | {"max_verify_ms": 900}]}
    after = files(edited)
    assert planned == ["Too slow"]
    assert after == files(edited, in_pieces=False)


def test_so_it_does_where_the_stages_have_several_devices(planned):
    stages = [STAGES[0] | {"device": "caliptra"}, STAGES[1]]
    files(CHAIN | {"stage": stages})
    planned.clear()
    files(CHAIN | {"stage": [stages[0], stages[1] | {"max_verify_ms": 900}]})
    assert planned == ["Too slow"]


@pytest.mark.parametrize("rule", [{"max_total_ms": 99}, {"one_verifier": True}])
def test_under_a_rule_of_the_chain_an_edit_plans_every_stage_again(rule, planned):
    Findings(load_scenario(CHAIN | rule))
    planned.clear()
    Findings(load_scenario(CHAIN | rule | {"stage": [FAST, *STAGES[1:]]}))
    assert len(planned) == len(STAGES)


def test_nothing_is_remembered_once_a_user_has_defined_a_hash(planned, monkeypatch):
    monkeypatch.setattr(findings, "OWN_HASHES", {"mine": None})
    Findings(load_scenario(CHAIN))
    assert planned and not (cache.cache_folder() / "answers").exists()


@pytest.mark.parametrize(
    "top",
    [
        {"device": "opentitan", "compare_devices": ["caliptra"]},
        {"device": "pqm4", "prehash": "SHA2-256", "hybrid": "ECDSA-P256"},
    ],
)
def test_other_processes_plan_a_long_chain_as_this_one_would(top, planned, monkeypatch):
    monkeypatch.setattr(workers, "cores", lambda: 2)
    table = top | {"stage": [FAST | {"image_bytes": 1000 + more} for more in range(8)]}
    made_there = files(table)
    assert not planned
    monkeypatch.setenv("PQBOOT_NO_CACHE", "results")
    assert made_there == files(table) and len(planned) == 8


@pytest.mark.parametrize("name", bundled.names("scenarios"))
def test_a_scenario_is_the_same_in_another_process(name):
    scenario = load_scenario(name)
    assert pickle.loads(pickle.dumps(scenario)) == scenario


@pytest.mark.parametrize("name", PREHASHES)
def test_so_is_a_hash(name):
    assert pickle.loads(pickle.dumps(PREHASHES[name])) == PREHASHES[name]
