"""Sweeps: each row is what a search at that value would put first."""

import json
import re

import pytest
from click.testing import CliRunner

import pqboot
from pqboot import InputError
from pqboot.cli import main

DEVICE = "wagner-sha2-chain"


def fastest(**options):
    front = pqboot.search(**options)
    time = "verify_ms_bound" if "device" in options else "verify_compressions_bound"
    return front.sort_values([time, "signature_bytes", "sign_calls"]).name.iloc[0]


def dotted_lines(ax):
    return [line.get_xdata()[0] for line in ax.lines if line.get_linestyle() == ":"]


@pytest.mark.parametrize(
    ("name", "values", "options"),
    [
        ("signatures", [2**10, 2**16, 2**40], {"scheme": "slh-dsa", "max_sign_calls": 1e8}),
        ("max_sign_calls", [1e6, 1e8], {"scheme": "sphincs+c", "max_d": 4, "max_k": 20}),
        ("security_bits", [128, 192, 256], {"device": DEVICE}),
    ],
)
def test_an_option(name, values, options):
    table = pqboot.sweep({name: values}, max_changes=0, **options)
    assert table.value.tolist() == values and set(table.varied) == {name}
    assert table.name.tolist() == [fastest(**options, **{name: value}) for value in values]


def test_at_what_cost_for_a_chain_the_widest_digits_win():
    values = [100, 300, 1e3, 1e4, 1e5, 3e5]
    table = pqboot.sweep({"sha256.run_cycles": values}, scheme="lms", device=DEVICE)
    devices = (pqboot.load_device(DEVICE).changed(sha256={"run_cycles": x}) for x in values)
    assert table.name.tolist() == [fastest(scheme="lms", device=device) for device in devices]
    assert table.lg_w.is_monotonic_increasing and table.lg_w[0] < table.lg_w[5] == 8
    assert table.changed.tolist() == [False, *(table.lg_w.diff()[1:] > 0)]
    assert not table.changed.all() and not table.attrs["notes"]
    bare = pqboot.sweep({"run_cycles": values}, scheme="lms", device=DEVICE)
    assert bare.verify_ms_bound.equals(table.verify_ms_bound)


def test_each_change_is_where_a_search_changes_its_answer():
    table = pqboot.sweep("sha256.run_cycles=1e3,1e4,3e4,1e5", scheme="lms", device=DEVICE)
    changes = table.attrs["changes"]
    assert [each["name"][-6:] for each in changes] == [f"lg_w={lg_w}" for lg_w in (5, 6, 7, 8)]
    for each in changes:
        assert each["is_exact"] and each["value"] == each["last_value"] + 1
        for value, name in ((each["last_value"], each["last_name"]), (each["value"], each["name"])):
            device = pqboot.load_device(DEVICE).changed(sha256={"run_cycles": value})
            assert fastest(scheme="lms", device=device) == name
    values = [each["value"] for each in changes]
    assert 30_000 < values[-1] <= 40_000
    assert table.best_from[1:].tolist() == values[1:]
    assert dotted_lines(pqboot.plot.sweep(table)) == values


@pytest.mark.parametrize(
    ("name", "values", "options"),
    [
        ("signatures", range(3, 70), {"scheme": "lms"}),
        ("max_signature_bytes", range(330, 420), {"scheme": "lms", "signatures": 8}),
        ("max_k", range(4, 12), {"scheme": "slh-dsa", "max_sign_calls": 1e8, "max_d": 2}),
    ],
)
def test_bisection_finds_what_trying_every_whole_number_does(name, values, options):
    every = pqboot.sweep({name: values}, max_changes=0, **options)
    changes = pqboot.sweep({name: [values[0], values[-1]]}, **options).attrs["changes"]
    expected = every[every.changed]
    assert len(expected) > 1
    assert [(x["value"], x["name"]) for x in changes] == list(
        zip(expected.value, expected.name, strict=True)
    )


@pytest.mark.long
def test_a_change_among_numbers_too_large_for_a_float_is_exact():
    table = pqboot.sweep({"signatures": [2**59 + 2**58, 2**61]}, scheme="xmss", where="d=4")
    assert [each["value"] for each in table.attrs["changes"]] == [2**60 + 1]


def test_a_deadline_is_found_to_four_digits():
    job = {"scheme": "lms", "device": DEVICE}
    table = pqboot.sweep("max_verify_ms=0.01,50", minimize="signature_bytes", **job)
    first = table.attrs["changes"][0]
    assert 0 < first["value"] / first["last_value"] - 1 < 1e-3
    assert pqboot.search(max_verify_ms=first["last_value"], **job).empty
    assert pqboot.search(max_verify_ms=first["value"], **job).name.tolist() == [first["name"]]


@pytest.mark.parametrize("values", ["256,32,128,32", "256, 32, 128", "2^8,128,2^5"])
def test_values_are_taken_from_the_lowest_up(values):
    table = pqboot.sweep(f"signatures={values}", scheme="lms")
    assert (table.value.tolist(), table.h.tolist()) == ([32, 128, 256], [5, 7, 8])
    assert table.best_from[1:].tolist() == [65, 129]


@pytest.mark.parametrize("values", ["1, 500, 2, 500", "1,2,500", "500,2,1"])
def test_commas_that_cannot_group_thousands_separate_values(values):
    table = pqboot.sweep(f"signatures={values}", scheme="lms", max_changes=0)
    assert table.value.tolist() == [1, 2, 500]


def test_the_page_says_what_was_searched_and_each_tip_is_of_one_marker(tmp_path):
    job = {"scheme": "lms", "device": DEVICE, "max_signature_bytes": 700}
    table = pqboot.sweep("clock_mhz=50,100,200", **job, where="h<=25", output=tmp_path)
    assert not table.changed.any()
    page = (tmp_path / "report.md").read_text().replace("\\", "")
    assert f"Device: {DEVICE} at 50 MHz" in page and f"{DEVICE} at 200 MHz" in page
    assert "Code: other code than pqboot's." in page and "Passes: 1 in check_ms" in page
    assert "Limits: max_signature_bytes = 700; h <= 25." in page.replace("&lt;", "<")
    svg = (tmp_path / "figures/sweep.svg").read_text()
    points = re.findall(r'<g class="point"><title>.*? at (\d+)</title>(.*?)</g>', svg, re.S)
    assert [(value, len(re.findall("<circle|<path", marks))) for value, marks in points] == [
        ("50", 1),
        ("100", 1),
        ("200", 1),
    ]


def test_a_deadline_counts_every_pass_and_the_command_says_so():
    job = {"scheme": "lms", "device": "ibex-sha2", "minimize": "signature_bytes"}
    once, twice = (
        pqboot.sweep("max_verify_ms=0.1,50", passes=passes, **job).attrs["changes"][0]["value"]
        for passes in (1, None)
    )
    assert twice == pytest.approx(2 * once, rel=1e-3)
    line = "sweep --scheme lms --device ibex-sha2 --vary passes=1,2"
    result = CliRunner().invoke(main, line)
    assert re.search("passes +check_ms", result.stdout)
    assert "pqboot's verifier" in result.stderr and "a boot's 2 passes" in result.stderr


def test_a_sweep_of_a_price_passes_smoothly_through_the_profile_s_own():
    own = pqboot.load_device("ibex-sha2").hashes["sha256"].call_cycles
    values = [own - 1, own, own + 1]
    table = pqboot.sweep({"call_cycles": values}, scheme="lms", device="ibex-sha2", where="lg_w=4")
    low, middle, high = table.verify_ms_bound
    unchanged = pqboot.cost(table.name[1], device="ibex-sha2", signatures=2**20)
    assert low < middle == unchanged.verify_ms_bound[0] < high
    assert high - middle == pytest.approx(middle - low, rel=0.2)


def test_a_limit_on_any_field_with_a_value_that_nothing_meets():
    options = {"scheme": "slh-dsa", "signer": "workstation", "minimize": "signature_bytes"}
    table = pqboot.sweep("max_sign_seconds=1e-9,0.1,10", max_changes=1, **options)
    assert table.name.isna().tolist() == [True, False, False]
    assert table.changed.tolist() == [False, True, True]
    assert (table.sign_seconds[1:] <= table.value[1:]).all()
    assert table.signature_bytes[1] > table.signature_bytes[2]
    assert table.attrs["notes"][0].startswith("At max_sign_seconds = 1e-09: Nothing fits.")
    ax = pqboot.plot.sweep(table)
    assert ax.get_ylabel() == "Signature, bytes (counted)"
    exact = [each["value"] for each in table.attrs["changes"] if each["is_exact"]]
    assert len(exact) == 1 and dotted_lines(ax) == exact
    assert len(ax.patches) == len(table.attrs["changes"]) - 1 > 0
    assert "stopped after 1 " in table.attrs["notes"][-1]


def test_the_best_score():
    score = "signature_bytes=1,verify_calls_mean=1"
    table = pqboot.sweep("signatures=2^12,2^24", scheme="slh-dsa", score=score, max_changes=2)
    for row in table.itertuples():
        first = pqboot.search(scheme="slh-dsa", score=score, signatures=row.value).iloc[0]
        assert (row.name, row.score) == (first["name"], pytest.approx(first.score))


def test_the_command_writes_a_page_and_replaces_only_its_own(tmp_path):
    line = ["sweep", "--scheme", "lms", "--vary", "signatures=2^5,2^10", "-o", str(tmp_path)]
    for _ in range(2):
        result = CliRunner().invoke(main, [*line, "--format", "json"])
        assert [row["h"] for row in json.loads(result.stdout)] == [5, 10]
    assert "LMS n16 H10" in (tmp_path / "figures/sweep.svg").read_text()
    assert (tmp_path / "sweep.csv").read_text().startswith("varied,value,changed,name,")
    changes = json.loads((tmp_path / "report.json").read_text())["changes"]
    assert [each["value"] for each in changes] == [2**h + 1 for h in range(5, 10)]
    assert re.search(r"^513 +lms:.*h=9,.* lms:.*h=10,", result.stderr, re.M)
    (tmp_path / "report.json").write_text("mine")
    assert CliRunner().invoke(main, line).exit_code == 2
    assert (tmp_path / "report.json").read_text() == "mine"


def test_the_answer_is_no_if_nothing_ever_fits():
    result = CliRunner().invoke(main, "sweep --scheme lms --vary max-signature-bytes=10,20")
    assert result.exit_code == 1 and "Nothing fits" in result.stderr


@pytest.mark.parametrize(
    ("vary", "options", "complaint"),
    [
        ("signatures", {}, "must be like"),
        ("signatures=1,000,2,000", {}, "a comma only separates"),
        ("signatures=1,500,2,500", {}, "ambiguous. Write 1500,2500, or"),
        ("signatures=750,1,250, 12,500", {}, "Write 750,1250,12500, or"),
        ("signatures=16", {"max_changes": -1}, "max_changes = -1"),
        ("signature=1,2", {}, "Did you mean signatures"),
        ("signatures=16,many", {}, "must be a number"),
        ("signatures=16,0", {}, "from 1"),
        ("signatures=16", {"signatures": 64}, "cannot be given too"),
        ("sha256.call_cycles=1", {}, "needs a device"),
        ("sha256.cal_cycles=1", {"device": DEVICE}, "call_cycles"),
        ({"signatures": range(1, 300)}, {}, "up to 200"),
        ({"signatures": [1], "security_bits": [1]}, {}, "give one name"),
    ],
)
def test_bad_input_is_named(vary, options, complaint):
    with pytest.raises(InputError, match=complaint):
        pqboot.sweep(vary, **options)
