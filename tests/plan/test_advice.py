"""A report's advice is true, and a choice has one set of figures."""

import copy
import json
import re
import tomllib
from pathlib import Path

import pytest
import tomli_w
from click.testing import CliRunner

import pqboot
from pqboot.api.reports import Report
from pqboot.base.figures import cell
from pqboot.cli import main
from pqboot.plan import make_plan
from pqboot.plan.answers import answer
from pqboot.render import advice, limits, overview
from pqboot.render.document import TableBlock, Text, VerdictBlock, flattened
from pqboot.render.drawing import Figure

CASES = Path(__file__).parents[1] / "cases"
STAGE = {"image_bytes": "32 KiB", "signatures": 1000}


def chain(*stages, **top):
    return {"device": "opentitan", "stage": [STAGE | each for each in stages or [{}]]} | top


def case(name):
    return tomllib.loads((CASES / f"{name}.toml").read_text())


def planned(table):
    return make_plan(table, with_ruled_out=False)


def advised(table, kind):
    return [item.data() for item in advice.items(answer(planned(table))) if item.kind == kind]


def edited(table, changes):
    """As a user would edit the file."""
    table = copy.deepcopy(table)
    for change in changes:
        keys = table if change["stage"] is None else table["stage"][change["stage"]]
        if change["value"] is None:
            del keys[change["key"]]
        else:
            keys[change["key"]] = change["value"]
    return table


FAILING = {
    "deadline": chain({}, {}, {"max_verify_ms": 2}),
    "size": chain({"max_signature_bytes": 3000, "max_verify_ms": 1000}),
    "two limits": chain({"max_signature_bytes": 100, "max_verify_ms": 0.01}),
    "signer": chain({"max_sign_seconds": 1e-6}),
    "level": chain({"security_bits": 300}),
    "count": chain({"signatures": "2^70"}),
    "small key": chain({"set": "LMS256H5W4", "stateful": True}),
    "state": chain({"set": "LMS256H10W4"}),
    "policy": chain({"policy": "cnsa-2.0", "prehash": "SHA2-256"}),
    "code": chain(
        {"set": "LMS256H10W8", "schemes": "lms", "hashes": "sha2", "max_code_bytes": 1000},
        device="cortex-m4",
        stateful=True,
    ),
    "total": chain({}, {}, max_total_ms=1),
    "stage, then total": chain({}, {"max_verify_ms": 1}, max_total_signature_bytes=9000),
    "no shared set": chain(
        {"schemes": "lms"}, {"schemes": "xmss"}, one_verifier=True, stateful=True
    ),
    "shared": chain({"max_signature_bytes": 8000}, {"max_verify_ms": 1}, one_verifier=True),
    "hybrid": case("hybrid-figures"),
}


@pytest.mark.long
@pytest.mark.parametrize("name", FAILING)
def test_every_change_that_is_proposed_makes_the_scenario_fit(name):
    table = FAILING[name]
    plan = planned(table)
    found = [item.data() for item in advice.items(answer(plan))]
    smallest = [each for each in found if each["kind"] == "smallest_change"]
    assert smallest and not plan.fits
    for item in (each for each in found if "changes" in each):
        rest = [x for each in smallest if each["stages"] != item["stages"] for x in each["changes"]]
        mended = planned(edited(table, item["changes"] + rest))
        assert mended.fits, item["text"]
        places = item["stages"] or range(len(mended.stages))
        assert [mended.stages[x].recommended.cost.name for x in places] == item["sets"]


@pytest.mark.parametrize("name", ["deadline", "size", "total", "code"])
def test_one_per_cent_less_than_the_smallest_change_does_not_fit(name):
    [[change]] = [each["changes"] for each in advised(FAILING[name], "smallest_change")]
    less = type(change["value"])(0.99 * change["value"])
    assert not planned(edited(FAILING[name], [change | {"value": less}])).fits


def test_a_faster_clock_is_offered_with_flash_as_slow_as_it_was():
    table = chain({"flash_bytes_per_second": "10 MiB"})
    time = planned(table).stages[0].recommended.time
    table["stage"][0]["max_verify_ms"] = time.flash_ms + (time.boot_ms_high - time.flash_ms) / 1.5
    changes = [each["changes"][0] for each in advised(table, "other_change")]
    [clock] = [each for each in changes if each["key"] == "clock_mhz"]
    assert 150 <= clock["value"] <= 151 and planned(edited(table, [clock])).fits


@pytest.mark.parametrize("limit", [{"max_verify_ms": 10}, {"max_code_bytes": 9000}], ids=str)
def test_no_change_is_invented_for_a_limit_that_cannot_be_tested(limit):
    kinds = [
        item.kind for item in advice.items(answer(planned(chain(limit, device={"clock_mhz": 1}))))
    ]
    assert kinds == ["binding_limit", "no_change"]


def test_every_limit_has_plain_words():
    keys = {*pqboot.plan.stage.Limits.model_fields, *pqboot.plan.Scenario.model_fields}
    assert {key for key in keys if key.startswith("max_")} <= limits.KEYS


FLASH = {"flash_bytes_per_second": "20 MiB"}


@pytest.mark.parametrize(
    "keys",
    [
        {},
        FLASH | {"hardening": "twice"},
        FLASH | {"hardening": "twice", "deadline_includes_hardening": False},
        FLASH | {"hardening": "twice", "verify_at": "install"},
        FLASH | {"prehash": "SHA2-256", "hybrid": "ECDSA-P256", "hybrid_mode": "parallel"},
        FLASH | {"signs": "digest", "prehash": "SHA2-256", "signatures_per_image": 2},
    ],
)
def test_the_parts_of_the_bar_add_up_to_the_boot(keys):
    plan = planned(chain(keys, keys | {"image_bytes": "64 KiB"}, set="SLH-DSA-SHA2-128s"))
    parts = {part.label: part.ms for part in overview.parts(answer(plan))}
    assert sum(filter(None, parts.values())) == pytest.approx(plan.total("boot_ms"))
    assert (parts["Flash"] is None) == (not keys)
    small, large = (stage.parts for stage in plan.stages)
    assert large.signature_ms == pytest.approx(small.signature_ms, rel=0.01)
    # OpenTitan takes 80 cycles for a block and 1.25 for a byte, at 100 MHz.
    assert small.image_hash_ms == pytest.approx(2**15 * (80 / 64 + 1.25) / 1e5, rel=0.03)


def test_what_the_bar_lacks_is_shown_as_unknown():
    plan = planned(chain(FLASH, {}, {"device": {"clock_mhz": 1, "operations": {}}}))
    unknown = [part.label for part in overview.parts(answer(plan)) if part.ms is None]
    assert unknown == ["Flash of the other stages", "Stage 3"]
    assert overview.lines(answer(plan))[-1].boot_ms == "unknown"


def test_the_image_is_blamed_only_when_it_is_nine_tenths_of_the_time():
    assert not advised(chain(), "image_dominates")
    [item] = advised(chain({"image_bytes": "16 MiB"}), "image_dominates")
    assert item["share"] > 0.9 and "another set will hardly help" in item["text"]
    slow = chain({"image_bytes": "16 MiB", "set": "SLH-DSA-SHAKE-128s"}, device="ibex-sha2")
    [item] = [
        x for x in advice.items(answer(make_plan(slow, run=False))) if x.kind == "image_dominates"
    ]
    assert "SHA2" in item.facts["fastest"] and "hardly" not in item.text


def test_a_smaller_signature_costs_what_is_said():
    table = chain({"image_bytes": "1 MiB", "stateful": True, "minimize": "verify_ms"})
    [item] = advised(table, "smaller_signature")
    pin = {"stage": 0, "key": "set", "value": item["name"]}
    ours, theirs = (planned(x).stages[0].recommended for x in (table, edited(table, [pin])))
    assert theirs.time.boot_ms == pytest.approx(ours.time.boot_ms * (1 + item["slower"]))
    assert item["slower"] <= 0.05
    assert theirs.stored_signature_bytes == item["signature_bytes"] < ours.stored_signature_bytes


@pytest.mark.parametrize(
    "name",
    ["LMS256H10W4", "SLH-DSA-SHA2-128-24", "slh-dsa:hash=sha2,n=16,h=12,d=1,a=12,k=14,lg_w=4"],
)
def test_a_key_has_as_many_signatures_to_spare_as_is_said(name):
    keys = {"set": name, "stateful": True, "policy": "any"}
    [item] = advised(chain(keys), "spare_signatures")
    assert planned(chain(keys | {"signatures": item["most"]})).fits
    assert not planned(chain(keys | {"signatures": int(1.01 * item["most"])})).fits


def test_a_hybrid_at_install_has_one_size_and_one_time_everywhere():
    table = case("hybrid-figures")
    table["stage"] = [{"image_bytes": "128 KiB"}, {"image_bytes": "128 KiB"}]
    report = Report.of(table)
    time, blocks = report.answer.stages[0].recommended.time, [*flattened(report.document.blocks)]
    size, ms = cell(2420 + 64), cell(time.install_ms)
    card = next(block for block in blocks if isinstance(block, VerdictBlock))
    assert f"{size} bytes and an estimated {ms} ms at install" in card.reason
    for name in ("overview", "stage-1-alternatives", "stage-1-families"):
        [shown] = [x for x in blocks if isinstance(x, TableBlock) and x.name == name]
        assert {size, ms} <= {shown.text(shown.records.rows[0], key) for key in shown.columns}
    marks = next(block for block in blocks if isinstance(block, Figure)).chart.marks
    [star] = [each for each in marks if each.label == "Recommended"]
    assert star.points == [(2484, pytest.approx(time.install_ms))]
    markdown = dict(report.document.text_files())["report.md"]
    assert not [word for word in ("2,420", "max_", "Saves") if word in markdown]
    assert sum("were not ranked" in x.text for x in blocks if isinstance(x, Text)) == 1


def test_the_page_the_terminal_and_the_json_open_on_a_third_stage_that_fails(tmp_path):
    table = FAILING["deadline"] | {"schemes": "slh-dsa", "hashes": "sha2"}
    (tmp_path / "chip.toml").write_text(tomli_w.dumps(table))
    result = CliRunner().invoke(main, ["report", f"{tmp_path}/chip.toml", "-o", f"{tmp_path}/out"])
    data = json.loads((tmp_path / "out/report.json").read_text())
    assert result.exit_code == 1
    assert "does not fit. Stage 3 misses the boot deadline of 2 ms" in data["verdict"]
    results = [re.search("fits|does not fit", x)[0] for x in result.stdout.splitlines()[2:]]
    assert results == ["fits", "fits", "does not fit", "does not fit"]
    page = (tmp_path / "out/report.html").read_text()
    for text in (data["verdict"], *(each["text"] for each in data["advice"])):
        assert text in result.stderr and text in page


def test_the_vehicle_s_choice_has_timed_rivals():
    stage = make_plan("vehicle", with_ruled_out=False).stages[0]
    assert stage.runner_up is not None and not stage.untimed.any()
    # The prices for short hashes leave the paper's own timings as they were.
    job = {"message_bytes": "128 KiB", "prehash": "SHA2-256"}
    measured = pqboot.cost("ML-DSA-44", device="s32g", **job).verify_ms_bound[0]
    assert stage.recommended.cost.verify_ms == pytest.approx(measured, rel=0.005)


def test_a_longer_deadline_is_offered_where_the_small_build_would_do():
    stage = {"set": "LMS256H10W8", "schemes": "lms", "hashes": "sha2", "stateful": True}
    slow = planned(chain(stage | {"optimize": "size"}, device="cortex-m4")).total("boot_ms")
    table = chain(stage | {"max_code_bytes": 4096, "max_verify_ms": 0.8 * slow}, device="cortex-m4")
    [first] = advised(table, "smallest_change")
    assert [change["key"] for change in first["changes"]] == ["max_verify_ms"]
    assert planned(edited(table, first["changes"])).fits
    others = advised(table, "other_change")
    assert "max_code_bytes" in [change["key"] for each in others for change in each["changes"]]
