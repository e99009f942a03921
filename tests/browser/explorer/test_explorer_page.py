"""The explorer's plot, axes and limits."""

import math

import pytest
from explorer_reader import LAPTOP, PHONE, SIGNING, SIZE, TIME, pairs, smallest, unbeaten
from playwright.sync_api import expect
from render.test_explorer import HOSTILE

LARGE = {"scheme": "sphincs+c", "hash": "shake", "security_bits": 256, "signatures": "2^64"}
BLUE = (0, 0x72 / 255, 0xB2 / 255)
NO_CLIPBOARD = "navigator.clipboard.writeText = () => Promise.reject(new Error('refused'));"


def blue_pixels(reader):
    return int((abs(reader.painted() - BLUE).max(axis=2) < 0.3).sum())


def test_it_opens_on_the_axes_of_the_search(visit):
    reader, rows = visit()
    assert reader.points() == pairs(rows) and reader.count() == len(rows)
    titles = {"Signature, bytes (counted)", SIZE, "Verify, compressions (counted)", TIME}
    assert titles <= set(reader.written())
    reader.page.uncheck("#standards")  # Their labels cover some markers.
    assert all(colour.min() < 0.8 for colour in reader.colours_at(pairs(rows)[::20]))
    assert blue_pixels(reader) > 500 and not reader.page.is_visible("#further")


def test_other_axes_and_scales(visit):
    reader, rows = visit()
    offered = reader.page.locator("#x option").all_text_contents()
    assert {"h", SIGNING, "security_bits"} <= set(offered)
    assert not {"name", "message_bytes", "trials"} & set(offered)
    reader.page.select_option("#x", "security_bits")
    assert reader.points() == pairs(rows, "security_bits")
    assert any("(estimated)" in text for text in reader.written())
    assert f"--maximize security_bits --minimize {TIME}" in reader.text("#notes")
    assert not reader.is_log("x") and reader.is_log("y")
    reader.page.check("#x-log")
    reader.settled("#y-log").uncheck()
    assert reader.is_log("x") and not reader.is_log("y")


def test_every_field_can_be_shown_on_either_scale(visit):
    reader, rows = visit({"scheme": "hss,ml-dsa", "device": "opentitan", "score": SIZE})
    for field in reader.page.locator("#y option").all_text_contents():
        reader.page.select_option("#y", field)
        reader.page.select_option("#colour", field)
        if reader.page.is_enabled("#y-log") and field.endswith(("_mean", "score")):
            reader.page.click("#y-log")
        assert field in reader.written() and reader.count() == len(rows)
        assert reader.ticks("y"), field


def test_colour_by_a_third_field(visit):
    reader, rows = visit()
    reader.page.select_option("#colour", SIGNING)
    assert "sign_calls (counted mean)" in reader.written() and reader.points() == pairs(rows)
    assert "Drawn in grey" in reader.text("#notes")
    reader.page.uncheck("#standards")
    reader.page.select_option("#y", SIGNING)
    # The points on the front are under its line.
    clear = set(reader.points()) - set(reader.layer("stateless") + reader.layer("stateful"))
    least, *_, most = sorted(clear, key=lambda point: point[1])
    least, most = reader.colours_at([least, most])
    assert least[1] < most[1] - 0.1, "viridis grows greener with the value"


def test_an_unknown_is_never_a_zero(visit):
    reader, rows = visit()
    [lattice] = [row for row in rows if row[SIGNING] is None]
    [line] = [x for x in reader.csv() if x["name"] == lattice["name"]]
    assert line[SIGNING] == line["a"] == ""
    gaps = dict(each.split(": ") for each in line["gaps"].split("; "))
    assert gaps[SIGNING] == "unknown" and gaps[TIME] == "hashing only" and "a" not in gaps
    reader.page.select_option("#y", SIGNING)
    reader.settled("#y-log").uncheck()
    assert reader.points() == pairs(rows, y=SIGNING)
    assert "1 set whose sign_calls is unknown" in reader.text("#notes")
    reader.limit(SIGNING, "1e30")
    assert reader.count() == len(rows) - 1 and "leaves out 1 set" in reader.text("#notes")


def test_a_zero_that_a_log_scale_hides_is_told(visit):
    reader, rows = visit()
    reader.page.select_option("#y", "verify_fors_mean")
    reader.settled("#y-log").check()
    zeros = sum(row["verify_fors_mean"] == 0 for row in rows if row["scheme"] != "ml-dsa")
    assert f"{zeros} sets with verify_fors_mean of 0" in reader.text("#notes")
    assert len(reader.points()) == len(pairs(rows)) - zeros


def test_a_slider_is_logarithmic(visit):
    reader, rows = visit()
    calls = [row[SIGNING] for row in rows if row[SIGNING]]
    reader.slide(SIGNING, 0.5)
    most = reader.typed(SIGNING)
    assert most == pytest.approx(math.sqrt(min(calls) * max(calls)), rel=0.2)
    assert reader.points() == pairs(row for row in rows if (row[SIGNING] or math.inf) <= most)


@pytest.mark.parametrize("text", ["4096", "4,096", "2^12", "4 KiB", "4.096e3"])
def test_a_typed_limit(visit, text):
    reader, rows = visit()
    reader.limit(SIZE, text)
    assert reader.typed(SIZE) == 4096
    assert reader.points() == pairs(row for row in rows if row[SIZE] <= 4096)


def test_a_limit_that_is_no_number_changes_nothing(visit):
    reader, _ = visit()
    reader.limit(SIZE, "4000")
    count = reader.count()
    too_much = (("1,5", "most"), ("big", "most"), ("1e999", "most"), ("1e301", "most"))
    for text, end in (*too_much, ("5000", "least"), ("-1", "least")):
        reader.limit(SIZE, text, end)
        assert reader.box(SIZE, end).get_attribute("aria-invalid") == "true"
        assert reader.text(".limit:first-child .error") and reader.count() == count


def test_limits_are_added_removed_and_cleared(visit):
    reader, rows = visit()
    reader.limit("d", "2", "least")
    reader.limit("d", "3")
    assert reader.points() == pairs(row for row in rows if row["d"] in (2, 3))
    assert '--where "d>=2" --where "d<=3"' in reader.text("#notes")
    reader.page.get_by_label("Remove the limit on d").click()
    assert reader.count() == len(rows)
    reader.limit(SIZE, "1")
    assert reader.count() == 0 and reader.page.is_disabled("#download")
    reader.page.click("#clear")
    assert reader.count() == len(rows)


def test_the_lines_on_the_plot_are_dragged(visit):
    reader, rows = visit()

    def drag_to(axis, x, y):
        tag, line = (reader.settled(f".line.{axis}.most{x}").bounding_box() for x in (" span", ""))
        start, end = (tag["x"] + 9, tag["y"] + 9), reader.pixel(x, y)
        reader.drag(start, (end[0] + start[0] - line["x"], end[1] + start[1] - line["y"]))

    drag_to("x", 5000, 1000)
    drag_to("y", 5000, 1000)
    size, time = reader.typed(SIZE), reader.typed(TIME)
    assert (size, time) == pytest.approx((5000, 1000), rel=0.05)
    assert reader.points() == pairs(x for x in rows if x[SIZE] <= size and x[TIME] <= time)
    drag_to("x", 1e5, 1000)
    assert reader.box(SIZE).input_value() == ""


def test_each_kind_of_set_has_its_own_front(visit):
    reader, rows = visit()
    stateless = unbeaten(pairs(row for row in rows if not row["stateful"]))
    stateful = unbeaten(pairs(row for row in rows if row["stateful"]))
    assert not set(stateless) & set(unbeaten(pairs(rows))), "one front would lose all of these"
    assert (reader.layer("stateless"), reader.layer("stateful")) == (stateless, stateful)
    assert f"stateless sets: {len(stateless)} sets" in reader.text("#key")
    assert f"stateful sets: {len(stateful)} sets" in reader.text("#key")
    stepped = []
    for _ in stateless + stateful:
        reader.page.click("#next")
        stepped.append(int(reader.text("#figures tr:first-child td").replace(",", "")))
    assert stepped == [size for size, _ in stateless + stateful]


def test_ml_dsa_is_not_drawn_at_the_cost_of_its_hashing(visit):
    reader, rows = visit()
    [lattice] = [row for row in rows if row["scheme"] == "ml-dsa"]
    assert lattice[TIME] < min(time for _, time in reader.points() + reader.layer("standards"))
    assert "ML-DSA-44: cost unknown" in reader.written()
    assert f"ML-DSA-44, since {TIME} counts only its hashing" in reader.text("#notes")
    reader.limit(TIME, "1e9")
    reader.find("ML-DSA-44")
    assert reader.count() == len(rows) - 1 and "Not tested against" in reader.text("#verdicts")
    assert f"{lattice[TIME]:.0f} (hashing only)" in reader.text("#figures")


@pytest.mark.parametrize(("device", "is_whole"), [("pqm4", True), ("caliptra", False)])
def test_ml_dsa_is_drawn_at_a_time_unless_that_is_a_lower_bound(visit, device, is_whole):
    reader, [row] = visit({"scheme": "ml-dsa", "device": device, "security_bits": 256})
    point = [(row[SIZE], row["verify_ms_bound"])]
    assert reader.points() == reader.layer("lattice") == (point if is_whole else [])
    assert ("only a lower bound" in reader.text("#notes")) != is_whole


def test_a_family_is_hidden(visit):
    reader, rows = visit()
    reader.page.get_by_role("checkbox", name="LMS").uncheck()
    reader.limit(SIGNING, "1e8")
    left = pairs(row for row in rows if row["scheme"] == "slh-dsa" and row[SIGNING] <= 1e8)
    assert reader.points() == left and reader.layer("stateless") == unbeaten(left)
    assert reader.layer("stateful") == [] and "stateful" not in reader.text("#key")


def test_the_line_follows_a_field_that_was_maximized(visit):
    reader, rows = visit({"scheme": "lms", "minimize": SIZE, "maximize": "h"})
    best = unbeaten([(size, -height) for size, height in pairs(rows, y="h")])
    assert reader.layer("stateful") == [(size, -height) for size, height in best]
    assert reader.page.is_visible(".line.y.least span")


def test_a_search_with_one_axis_and_one_set(visit):
    reader, rows = visit({"scheme": "lms", "minimize": SIZE})
    assert len(rows) == 1 and reader.points() == pairs(rows)


def test_the_standard_sets(visit):
    reader, _ = visit()

    def labels():
        return [text for text in reader.written() if text.startswith(("SHA", "LMS", "HSS", "XMSS"))]

    assert "SHA2-128s" in labels() and len(labels()) <= 8 < len(reader.layer("standards"))
    reader.hover(*max(reader.layer("standards")))
    assert "SLH-DSA-SHA2-256f" in reader.text("#tip") and "Approved" in reader.text("#tip")
    reader.page.uncheck("#standards")
    assert reader.layer("standards") == [] and labels() == []


def test_the_standard_sets_have_the_best_approved_hss(visit):
    reader, _ = visit({"scheme": "slh-dsa", "signatures": "2^40", "max_d": 3})
    assert min(reader.layer("standards"))[0] == 2332 and "HSS n24 H20+20 W8" in reader.written()
    reader.find("hss n24 h20+20 w8")
    assert reader.text("#name") == "hss:hash=sha256,n=24,h=20+20,lg_w=8"
    assert reader.text("#status") == "Approved by a standard. Stateful."


@pytest.mark.parametrize("script", ["", NO_CLIPBOARD], ids=["usual", "refused"])
def test_a_click_copies_the_name(visit, script):
    reader, rows = visit(script=script)
    row = smallest(rows)
    reader.click(row[SIZE], row[TIME])
    assert reader.text("#toast") == f"Copied {row['name']}" and reader.text("#name") == row["name"]
    assert "approved by no standard" in reader.text("#status")
    assert reader.text("#figures tr:first-child td") == f"{row[SIZE]:,}"
    assert reader.pasted() == row["name"]


def test_it_does_not_claim_a_copy_that_was_refused(visit):
    reader, rows = visit(script=NO_CLIPBOARD + "document.execCommand = () => false;")
    row = smallest(rows)
    reader.click(row[SIZE], row[TIME])
    assert "refused" in reader.text("#toast")
    reader.page.keyboard.press("ControlOrMeta+C")
    assert reader.pasted() == row["name"]


def test_the_csv_has_the_selection_with_every_digit(visit):
    reader, rows = visit({"scheme": "slh-dsa,ml-dsa", "signatures": 2**64 - 1})
    reader.limit(SIZE, "9000")
    wanted, lines = [row for row in rows if row[SIZE] <= 9000], reader.csv()
    assert 0 < len(lines) < len(rows) and lines[0]["signatures"] == str(2**64 - 1)
    for line, row in zip(lines, wanted, strict=True):
        assert line["family"] == row["scheme"].upper()
        for key, value in row.items():
            if isinstance(value, float):
                assert float(line[key]) == value
            else:
                assert line[key] == ("" if value is None else str(value))


def test_zoom_lasts_until_it_is_undone(visit):
    reader, _ = visit()
    whole = reader.range("x")
    reader.drag(reader.pixel(3000, 3000), reader.pixel(8000, 500))
    reader.limit(SIZE, "5000")
    assert reader.range("x") == pytest.approx([3000, 8000], rel=0.02)
    line = reader.settled(".line.x.most").bounding_box()
    assert line["x"] == pytest.approx(reader.pixel(5000, 1000)[0], abs=2)
    reader.page.click("#fit")
    assert reader.range("x")[1] < 6000
    reader.page.click("#whole")
    assert reader.range("x") == whole
    reader.page.click("#fit")
    reader.page.dblclick("#plot", position={"x": 5, "y": 5})
    assert reader.range("x") == whole


def test_a_users_text_stays_text(visit):
    reader, _ = visit({"scheme": "lms", "hostile": True})
    reader.page.click("#next")
    assert reader.text("#searched").count(HOSTILE) == 2 and HOSTILE in reader.text("#more")
    reader.page.click("#pin")
    assert HOSTILE in reader.text("#compared")
    assert reader.page.locator("img").count() == 0
    assert {line["device"] for line in reader.csv()} == {f"'{HOSTILE}"}


def test_the_keyboard_alone(visit):
    reader, rows = visit()
    keyboard = reader.page.keyboard

    def tab_to(control):
        for _ in range(60):
            keyboard.press("Tab")
            if control.evaluate("control => control === document.activeElement"):
                return
        pytest.fail(f"Tab never reaches {control}")

    tab_to(reader.page.get_by_role("checkbox", name="LMS"))
    keyboard.press("Space")
    tab_to(reader.slider(SIZE))
    for key in ("PageDown", "PageDown", "PageDown", "ArrowLeft"):
        keyboard.press(key)
    most = reader.typed(SIZE)
    left = [row for row in rows if row["scheme"] != "lms" and row[SIZE] <= most]
    assert reader.points() == pairs(left)
    tab_to(reader.page.locator("#next"))
    keyboard.press("Enter")
    tab_to(reader.page.locator("#copy"))
    keyboard.press("Enter")
    first = smallest(row for row in left if row["scheme"] == "slh-dsa")
    expect(reader.page.locator("#toast")).to_have_text(f"Copied {first['name']}")


def test_a_laptop_shows_it_all_at_once(visit):
    reader, _ = visit()
    reader.page.click("#next")
    page = reader.settled("html").evaluate("x => ({width: x.scrollWidth, height: x.scrollHeight})")
    assert page == LAPTOP and reader.settled("#plot").bounding_box()["height"] > 480
    for panel in ("#controls", "#details"):
        assert reader.settled(panel).evaluate("x => x.scrollWidth <= x.clientWidth")


def test_a_phone(visit):
    reader, rows = visit(viewport=PHONE, has_touch=True, is_mobile=True)
    row = smallest(rows)
    reader.page.touchscreen.tap(*reader.pixel(row[SIZE], row[TIME]))
    expect(reader.page.locator("#name")).to_have_text(row["name"])
    for part in ("#plot", "#name", "#figures", "#pin"):
        expect(reader.page.locator(part)).to_be_in_viewport(ratio=0.99)
    reader.pin(row["name"], "128s", "128f", "ML-DSA-44")
    reader.limit(SIZE, "4000")
    assert reader.points() == pairs(row for row in rows if row[SIZE] <= 4000)
    assert reader.page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_tens_of_thousands_of_points(visit):
    reader, rows = visit(LARGE)
    assert len(rows) >= 20_000 and reader.points() == pairs(rows)
    before = blue_pixels(reader)
    reader.slide(SIZE, 0.2, release=False)
    most = reader.typed(SIZE)
    wanted = [row for row in rows if row[SIZE] <= most]
    expect(reader.page.locator("#count")).to_contain_text(f"{len(wanted):,} of")
    assert 0 < blue_pixels(reader) < before
    reader.page.mouse.up()
    assert reader.points() == pairs(wanted)
    assert [line["name"] for line in reader.csv()] == [row["name"] for row in wanted]
