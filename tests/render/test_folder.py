"""A report is written only over a report of its own kind."""

import re
import runpy
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

import pqboot
from pqboot import InputError
from pqboot.charts.chart import Chart, ChartAxis
from pqboot.cli import main
from pqboot.render.document import Column, Document, TableBlock, Text
from pqboot.render.drawing import Figure
from pqboot.render.folder import ReportKind, check_output, publish

REPORTS = Path(__file__).parents[2] / "reports"
COMMANDS = {
    "wagner": ["report", "wagner"],
    "recommended-parameters": ["recommend"],
    "reproduction": ["reproduce"],
}
KINDS = {
    "wagner": ReportKind.SCENARIO,
    "recommended-parameters": ReportKind.RECOMMENDED,
    "reproduction": ReportKind.REPRODUCTION,
    "footprint": ReportKind.FOOTPRINTS,
}
FUNCTIONS = {
    "wagner": lambda output: pqboot.report("wagner", output),
    "recommended-parameters": pqboot.recommend,
    "reproduction": pqboot.reproduce,
}


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def document(*tables, kind=ReportKind.SCENARIO):
    blocks = [TableBlock(name, [{"a": 1}], [Column("a", "A")]) for name in tables]
    return Document("Title", "", blocks, {kind.key: []})


@pytest.fixture
def refused(monkeypatch):
    """Runs a command and its function, which must refuse before any work and change nothing."""
    for work in (
        "plan.findings.make_plan",
        "studies.recommendations.survey",
        "studies.kampanakis.sizes",
    ):
        monkeypatch.setattr(f"pqboot.{work}", lambda *_, **__: pytest.fail("it began"))

    def run(command, folder, words):
        before = contents(folder)
        result = CliRunner().invoke(main, [*COMMANDS[command], "-o", str(folder)])
        assert (result.exit_code, result.stdout) == (2, "")
        with pytest.raises(InputError, match=words):
            FUNCTIONS[command](folder)
        assert contents(folder) == before

    return run


@pytest.mark.parametrize(
    ("command", "earlier"),
    [(one, other) for one in COMMANDS for other in KINDS if one != other],
)
def test_another_kind_of_report_is_kept(tmp_path, refused, command, earlier):
    publish(document(kind=KINDS[earlier]), tmp_path / "out")
    refused(command, tmp_path / "out", "is not replaced by")


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("wagner", "report.md"),
        ("wagner", "report.json"),
        ("wagner", "latex"),
        ("recommended-parameters", "report.html"),
        ("reproduction", "report.html"),
        ("reproduction", "report.md"),
    ],
)
def test_a_file_of_the_user_is_kept(tmp_path, refused, command, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text('{"files": ["checks.csv"]}')
    refused(command, tmp_path, re.escape(name))


@pytest.mark.parametrize(
    "name", ["checks.csv", "latex/checks.tex", "figures/steps.svg", "figures/steps.pdf"]
)
@pytest.mark.parametrize("has_earlier_report", [False, True])
def test_a_file_of_the_user_with_the_name_of_a_table_or_figure_is_kept(
    tmp_path, name, has_earlier_report
):
    if has_earlier_report:
        publish(document("resources"), tmp_path)
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    before, report = contents(tmp_path), document("checks")
    blocks = [*report.blocks, Figure("steps", "Steps", Chart(ChartAxis("x"), ChartAxis("y")))]
    with pytest.raises(InputError, match=re.escape(f"{name}: exists already")):
        publish(replace(report, blocks=blocks), tmp_path)
    assert contents(tmp_path) == before


def test_a_scenario_is_not_replaced_by_its_own_report(tmp_path):
    scenario = pqboot.init(tmp_path / "report.md")
    with pytest.raises(InputError, match="exists already"):
        pqboot.report(scenario, tmp_path)


def as_in_a_clone(name, folder):
    ignored = shutil.ignore_patterns("*.csv", "*.html", "*.json", "*.pdf", "latex")
    return shutil.copytree(REPORTS / name, folder / "reports" / name, ignore=ignored)


def test_reproduce_replaces_its_committed_report(tmp_path, monkeypatch):
    folder = as_in_a_clone("reproduction", tmp_path)
    (folder / "figures/mine.svg").write_text("mine")
    monkeypatch.chdir(tmp_path)
    assert CliRunner().invoke(main, ["reproduce"]).exit_code == 0
    assert (folder / "report.html").exists()
    assert (folder / "figures/mine.svg").read_text() == "mine"


@pytest.mark.parametrize(
    ("command", "earlier"), [("reproduction", "wagner"), ("wagner", "reproduction")]
)
def test_a_committed_report_of_another_kind_is_kept(tmp_path, refused, command, earlier):
    refused(command, as_in_a_clone(earlier, tmp_path), r"report\.md: exists already")


def test_a_file_of_the_user_beside_a_committed_report_is_kept(tmp_path):
    folder = as_in_a_clone("reproduction", tmp_path)
    (folder / "overview.csv").write_text("mine")
    before = contents(folder)
    with pytest.raises(InputError, match=r"overview\.csv: exists already"):
        publish(document("overview", kind=ReportKind.REPRODUCTION), folder)
    assert contents(folder) == before


def test_the_committed_files_are_checked_and_written_again(tmp_path):
    script = runpy.run_path(REPORTS / "regenerate.py")

    def report(text):
        blocks = [
            Text(text),
            Figure("stage-1-steps", "Steps", Chart(ChartAxis("x"), ChartAxis("y"))),
        ]
        return replace(document(), blocks=blocks)

    def faults(text):
        return " ".join(script["faults"](report(text), tmp_path))

    publish(report("9.4 ms"), tmp_path)
    for name in ("report.json", "report.html", "figures/stage-1-steps.pdf"):
        (tmp_path / name).unlink()
    assert faults("9.4 ms") == ""
    assert "report.md is stale" in faults("9.5 ms")
    script["rewrite"](report("9.5 ms"), tmp_path)
    assert faults("9.5 ms") == ""
    (tmp_path / "figures/stage-1-steps.svg").rename(tmp_path / "figures/old.svg")
    assert re.search(r"steps\.svg is missing.*old\.svg is not shown", faults("9.5 ms"))


def test_only_the_files_of_the_earlier_report_go(tmp_path):
    publish(document("checks", "resources"), tmp_path)
    (tmp_path / "device-timings.csv").write_text("mine")
    (tmp_path / "resources.csv").write_text("pqboot private key, version 1\n")
    publish(document("recommended"), tmp_path)
    assert {path.name for path in tmp_path.rglob("*.csv")} == {
        "recommended.csv",
        "device-timings.csv",
        "resources.csv",
    }


def test_a_file_that_appears_during_the_work_is_kept(tmp_path):
    publish(document(), tmp_path)
    check_output(tmp_path, ReportKind.SCENARIO)
    (tmp_path / "checks.csv").write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=r"checks\.csv: exists already"):
        publish(document("checks"), tmp_path)
    assert contents(tmp_path) == before


def test_a_folder_may_be_reached_through_a_link(tmp_path):
    publish(document("checks"), tmp_path / "out")
    (tmp_path / "link").symlink_to("out")
    publish(document("resources"), tmp_path / "link")
    assert [path.name for path in (tmp_path / "out").glob("*.csv")] == ["resources.csv"]
