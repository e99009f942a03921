"""A page is made from frozen results: nothing is priced, searched, planned or built meanwhile."""

import sys
from contextlib import contextmanager
from importlib.util import find_spec

import pytest

import pqboot
from pqboot.api.explorer import exploration
from pqboot.explore import Search
from pqboot.explore.sweeping import sweep as run_sweep
from pqboot.render import explorer, recommended, reproduction, sweep
from pqboot.render.scenario import ScenarioReport, stage_sections
from pqboot.studies.recommendations import recommendations
from pqboot.studies.reproduction import reproduced

STAGE = {"image_bytes": 1000, "signatures": 1000, "stateful": True, "schemes": "lms"}
# The modules in which any price, search, plan or build must run some code.
WORKERS = (
    "pqboot.model.work",
    "pqboot.costs.recording",
    "pqboot.explore.front",
    "pqboot.plan.builder",
    "pqboot.plan.choice",
    "pqboot.plan.gates",
    "pqboot.reference",
    "pqboot.studies.refit",
    "pqboot.studies.wagner_runs",
)


@contextmanager
def workers_called():
    assert all(map(find_spec, WORKERS))
    called = set()

    def note(frame, event, argument):
        if (module := frame.f_globals.get("__name__", "")).startswith(WORKERS):
            called.add(f"{module}.{frame.f_code.co_name}")

    earlier = sys.gettrace()
    sys.settrace(note)
    try:
        yield called
    finally:
        sys.settrace(earlier)


def scenario_page():
    scenario = {"device": "ibex-sha2", "compare_devices": ["ibex-software"], "stage": [STAGE]}
    report = pqboot.report(scenario)
    answer, checked, evidence = report.answer, report.checked, report.findings.evidence
    return lambda: (
        ScenarioReport(answer, checked, evidence, stage_sections(answer, evidence)).document
    )


def sweep_page():
    swept = run_sweep(Search("lms"), "signatures=2^10,2^12", None)
    return lambda: sweep.document(swept)


def recommended_page():
    study = recommendations(128, "2^10", "ibex-sha2", max_sign_calls="2^24", scheme="slh-dsa")
    return lambda: recommended.document(study)


def reproduction_page():
    study = reproduced()
    return lambda: reproduction.document(study)


@pytest.mark.long
@pytest.mark.parametrize("page", [scenario_page, sweep_page, recommended_page, reproduction_page])
def test_a_report_is_only_worded_and_drawn(page):
    document = page()
    with workers_called() as called:
        document().files()
    assert called == set()


def test_the_explorer_is_only_written_out(tmp_path):
    search = Search("lms", device="opentitan")
    found = search.run()
    with workers_called() as called:
        explored = exploration(search, found)
    assert called, "pricing the sets must be noticed"
    with workers_called() as called:
        explorer.write(explored, tmp_path)
    assert called == set()
