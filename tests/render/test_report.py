"""The files of a report, and users' text in them."""

import csv
import itertools
import json
import runpy
from html.parser import HTMLParser
from pathlib import Path

import matplotlib.pyplot as plt
import pytest
import tomli_w
from click.testing import CliRunner
from matplotlib.text import Text

import pqboot
from pqboot.cli import main
from pqboot.render import tabular

HOSTILE = '=1+1 <script>alert(1)</script> | [x](http://x) \\input{y} 50% & $a_b$ "q"; `z`'
STAGE = {"name": HOSTILE, "image_bytes": 1000, "signatures": 1000, "stateful": True}


def run_report(folder, **stage):
    device = {"base": "opentitan", "name": HOSTILE}
    scenario = {"title": HOSTILE, "device": device, "stage": [STAGE | stage]}
    (folder / "chip.toml").write_text(tomli_w.dumps(scenario))
    return CliRunner().invoke(
        main, ["report", str(folder / "chip.toml"), "-o", str(folder / "out")]
    )


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    assert run_report(folder).exit_code == 0
    return folder / "out"


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.links, self.texts = [], [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for key, value in attributes if key in ("src", "href", "xlink:href")]

    def handle_data(self, data):
        self.texts.append(data.strip())


def test_the_page_is_self_contained_and_keeps_text_as_text(out):
    page = Page((out / "report.html").read_text())
    assert page.tags.count("script") == 3
    assert page.tags.count("figcaption") >= 5 and page.tags.count("svg") >= 5
    assert all(link.startswith("#") for link in page.links)
    assert HOSTILE in page.texts
    assert any(text.startswith("SLH-DSA-SHA2-128s: 7,856 bytes") for text in page.texts)


def test_markdown_csv_and_latex_keep_text_as_text(out):
    markdown = (out / "report.md").read_text()
    assert "<script>" not in markdown
    assert "[x](" not in markdown
    with (out / "recommended.csv").open(newline="") as file:
        [row] = csv.DictReader(file)
    assert row["stage"] == "'" + HOSTILE
    latex = (out / "latex/recommended.tex").read_text()
    assert r"\textbackslash{}input\{y\} 50\% \& \$a\_b\$" in latex
    assert tabular.as_markdown([{"a": "x|y\nz"}]).splitlines()[2] == r"| x\|y z |"


def test_the_json_holds_a_cost_record_its_check_and_the_basis_of_its_numbers(out):
    data = json.loads((out / "report.json").read_text())
    record = data["stages"][0]["recommended"]
    expected = pqboot.cost(
        record["name"], device="opentitan", signatures=1000, message_bytes=1000
    ).iloc[0]
    assert record["verify_ms_bound"] == expected.verify_ms_bound
    assert {
        each["operation"]
        for each in data["checks"]
        if each["name"] == record["name"] and each["match"]
    } == {"keygen", "sign", "verify"}
    assert {each["name"] for each in data["stages"][0]["alternatives"]} == {
        each["name"] for each in data["checks"]
    }
    assert (data["basis"]["signature_bytes"], data["basis"]["verify_ms_bound"]) == (
        "counted",
        "estimated",
    )
    # This profile times other code, whose size pqboot cannot know.
    assert data["stages"][0]["footprint"] is data["stages"][0]["build"] is None
    assert all((out / name).stat().st_size for name in data["files"])


def test_nothing_fits_is_a_report_with_status_1_that_replaces_the_last(tmp_path):
    run_report(tmp_path, schemes="lms")
    (tmp_path / "out/notes.csv").write_text("mine")
    result = run_report(tmp_path, max_signature_bytes=100)
    stage = json.loads((tmp_path / "out/report.json").read_text())["stages"][0]
    assert (result.exit_code, stage["recommended"], stage["binding_constraint"]) == (
        1,
        None,
        "max_signature_bytes",
    )
    assert stage["nearest"]["name"] in (tmp_path / "out/report.html").read_text()
    assert not (tmp_path / "out/recommended.csv").exists()
    assert (tmp_path / "out/notes.csv").read_text() == "mine"


def test_a_device_that_prices_nothing_still_gives_a_report(tmp_path):
    device = {"clock_mhz": 1, "operations": {}}
    assert run_report(tmp_path, device=device).exit_code == 0
    assert run_report(tmp_path, device=device, max_verify_ms=9).exit_code == 1
    assert "no figure for SHA-256" in (tmp_path / "out/report.md").read_text()


def test_a_report_that_the_c_contradicts_does_not_say_that_the_chain_fits(tmp_path, monkeypatch):
    monkeypatch.setattr("pqboot.model.lms._TWEAK_BYTES", 23)
    assert run_report(tmp_path, set="LMS256H10W4").exit_code == 1
    data = json.loads((tmp_path / "out/report.json").read_text())
    assert (data["checks_pass"], data["result"]) == (False, "does not fit")
    assert data["verdict"].startswith("Do not use this report")


def test_bad_input_writes_nothing(tmp_path):
    assert run_report(tmp_path, signatures="many").exit_code == 2
    assert not (tmp_path / "out").exists()


def test_labels_do_not_overlap():
    names = [f"LMS256H{h}W{lg_w}" for h in (5, 10, 15, 20) for lg_w in (4, 8)] + [
        "SLH-DSA-SHA2-128s"
    ]
    ax = pqboot.plot.tradeoff(pqboot.search(scheme="lms"), labelled=pqboot.cost(names))
    ax.figure.draw_without_rendering()
    boxes = [Text.get_window_extent(label) for label in ax.texts]
    plt.close(ax.figure)
    assert len(boxes) == len(names)
    assert not any(one.overlaps(other) for one, other in itertools.combinations(boxes, 2))


def test_the_staleness_check_notices_a_changed_figure_and_not_rounding():
    same_figures = runpy.run_path(Path(__file__).parents[2] / "reports/regenerate.py")[
        "same_figures"
    ]
    assert same_figures("7856,9.4000000001", "7856,9.4")
    assert not same_figures("7856,9.4", "7857,9.4")
    assert not same_figures("7856,9.4", "7856,9.41")


def test_results_show_their_main_columns_in_jupyter_with_text_as_text():
    name = "sphincs+:version=3.1,thash=robust,hash=shake,n=32,h=64,d=8,a=14,k=22,lg_w=4"
    shown = Page(pqboot.cost(name, device={"name": HOSTILE, "clock_mhz": 1})._repr_html_())
    assert {name, HOSTILE, "29,792", "–"} <= set(shown.texts)
    assert "script" not in shown.tags


@pytest.mark.long
def test_a_lone_value_is_not_read_digit_by_digit():
    found = pqboot.recommend(security_bits="128", signatures="55", device="ibex-sha2")
    assert set(zip(found.level, found.signatures, found.device, strict=True)) == {
        (128, 55, "ibex-sha2")
    }
