"""Finding, choosing and comparing sets, and the saved picture."""

import pytest
from explorer_reader import PHONE, SIGNING, SIZE, TIME, smallest

import pqboot

RESEARCH = {
    "scheme": "bgs-cc,xmss+c",
    "signatures": "2^10",
    "max_d": 1,
    "max_sign_calls": "2e7",
    "device": "opentitan",
}
PREPRINT = "rests on an unreviewed preprint"
RED = (0xD5 / 255, 0x5E / 255, 0)


def red_pixels(pixels):
    return int((abs(pixels - RED).max(axis=2) < 0.05).sum())


def test_a_set_is_found_and_pinned_with_the_keyboard(visit):
    reader, rows = visit()
    keyboard, options = reader.page.keyboard, reader.page.locator("#matches code")
    keyboard.type("/sha2_128")
    assert options.all_text_contents()[:2] == ["SLH-DSA-SHA2-128s", "SLH-DSA-SHA2-128f"]
    keyboard.press("ArrowDown")
    keyboard.press("Enter")
    assert reader.text("#name") == "SLH-DSA-SHA2-128f" and reader.pinned() == []
    keyboard.type(smallest(rows)["name"].upper())
    keyboard.press("Shift+Enter")
    assert reader.pinned() == [smallest(rows)["name"]]
    keyboard.type("k=8 slh")
    assert ",k=8," in options.first.text_content()
    keyboard.press("Escape")
    assert not reader.page.is_visible("#matches")
    keyboard.type(" <b>")
    keyboard.press("Enter")
    assert "No set" in reader.text("#match-count") and reader.text("#name") == reader.pinned()[0]


def test_a_set_that_is_found_is_brought_into_view(visit):
    reader, _ = visit(view="#zoom-x=600:700")
    reader.page.fill("#find", "128f")
    reader.page.get_by_role("option", name="SLH-DSA-SHA2-128f").click()
    assert reader.range("x")[1] > 17088 and reader.text("#verdicts") == ""


def test_a_named_set_is_found_by_its_parameters(visit):
    reader, _ = visit()
    reader.page.fill("#find", "n=16 h=66 d=22 sha2")
    assert "SLH-DSA-SHA2-128f" in reader.page.locator("#matches code").all_text_contents()


def test_pinned_sets_are_compared(visit):
    reader, rows = visit()
    own, standard = smallest(rows), pqboot.cost("SLH-DSA-SHA2-128s").iloc[0]
    reader.pin("128s")
    reader.page.keyboard.down("Shift")
    reader.page.mouse.click(*reader.pixel(own[SIZE], own[TIME]))
    reader.page.keyboard.up("Shift")
    reader.find("ML-DSA-44")
    reader.page.click("#pin")
    names, table = [standard["name"], own["name"], "ML-DSA-44"], reader.compared()
    assert reader.pinned() == names == [line["name"] for line in reader.csv("#download-pinned")]
    ratio = own[SIZE] / standard[SIZE]
    assert table[SIZE] == ["7,856", f"{own[SIZE]:,} × {ratio:.3g}", "2,420 × 0.308"]
    assert table[TIME][2].endswith("(hashing only)") and "×" not in "".join(table["h"])
    assert {"1", "2"} <= set(reader.written())
    assert "message_bytes" in reader.settled("#compared .same code").all_text_contents()
    reader.page.get_by_label(f"Unpin {names[0]}").click()
    assert reader.pinned() == names[1:] and reader.compared()[SIZE][0] == f"{own[SIZE]:,}"
    reader.page.click("#unpin-all")
    assert not reader.settled("#comparison").is_visible()


def test_one_pin_too_many_is_refused(visit):
    reader, rows = visit()
    names = [row["name"] for row in rows[:13]]
    reader.pin(*names)
    assert reader.pinned() == names[:12] and "At most 12" in reader.text("#toast")


def test_unknown_and_none_are_told_apart(visit):
    reader, _ = visit()
    reader.pin("128s", "ML-DSA-44", "hss n24 h10+10 w2+1")
    table = reader.compared()
    assert table["a"] == ["12", "none", "none"]
    assert table["lg_w"] == ["4", "none", "differs by level"]
    assert table["recheck_compressions"][1:] == ["unknown", "none"]
    assert table[SIGNING][1] == table["quantum_bits"][1] == "unknown"
    assert "–" not in reader.text("main") + reader.text("#comparison")


def test_a_set_that_is_left_out_is_marked(visit):
    reader, rows = visit({"scheme": "lms", "max_sign_calls": "1e9"})
    row = smallest(rows)
    reader.pin(row["name"])
    assert reader.text("#verdicts") == "" and red_pixels(reader.painted()) > 30
    reader.limit(SIGNING, "1000")
    for part in ("#verdicts", "#compared-sets"):
        assert "Outside your limit sign_calls ≤ 1,000." in reader.text(part)
    assert red_pixels(reader.painted()) == 0
    reader.page.click("#clear")
    assert reader.text("#verdicts") == ""
    reader.page.get_by_role("checkbox", name="LMS").uncheck()
    assert reader.text("#verdicts") == "Its family is hidden."
    reader.find("SLH-DSA-SHA2-128-24")
    assert reader.text("#verdicts") == "Outside the search's limit max_sign_calls = 1e9."
    reader.find("ML-DSA-44")
    assert "Not tested against the search's limit" in reader.text("#verdicts")


def test_bgs_cc_never_appears_without_its_caution(visit):
    reader, rows = visit(RESEARCH)
    bgs, stateful = (
        smallest(row for row in rows if row["scheme"] == scheme) for scheme in ("bgs-cc", "xmss+c")
    )
    assert reader.layer("stateless")[0][0] == bgs[SIZE]
    assert reader.layer("stateful")[0][0] == stateful[SIZE]
    reader.pin(stateful["name"])
    assert "Stateful" in reader.text("#status")
    assert PREPRINT not in reader.text("#chosen") + reader.text("#comparison")
    reader.pin(bgs["name"])
    reader.hover(*reader.layer("stateless")[0])
    reader.page.fill("#find", "bgs")
    for part in ("header", "#families", "#tip", "#status", "#match-0", "#compared-sets"):
        assert PREPRINT in reader.text(part), part
    assert all((PREPRINT in x["note"]) == (x["family"] == "BGS-CC") for x in reader.csv())
    texts = [each["text"] for each in reader.picture()[1]]
    assert f"BGS-CC (stateless). BGS-CC {PREPRINT}." in texts
    assert f"{bgs['name']}. Custom: approved by no standard. BGS-CC {PREPRINT}." in " ".join(
        text.strip() for text in texts
    )


@pytest.mark.parametrize("screen", [{}, {"viewport": PHONE}], ids=["laptop", "phone"])
def test_the_picture_stands_alone(visit, screen):
    reader, _ = visit({"scheme": "lms,xmss", "device": "opentitan", "max_d": 2}, **screen)
    assert red_pixels(reader.picture()[0]) == 0
    reader.limit(SIZE, "2000")
    reader.limit("h", "20", "least")
    reader.page.get_by_role("checkbox", name="XMSS^MT").uncheck()
    reader.pin("128s")
    before, (pixels, texts) = reader.view(), reader.picture()
    said = " ".join(each["text"].strip() for each in texts)
    for part in (
        *("LMS (stateful)", "XMSS (stateful)", "Standard sets", "Front of the stateful sets"),
        *("Device: opentitan at 100 MHz", "Signatures: 2^20", "of the search: max_d = 2"),
        *("Limits of this view: signature_bytes ≤ 2,000; h ≥ 20.", "Hidden: XMSS^MT"),
        "SLH-DSA-SHA2-128s. Approved by a standard. Outside your limit",
    ):
        assert part in said
    assert "XMSS^MT (stateful)" not in said and red_pixels(pixels) > 500, "the limit's line"
    height, width, _ = pixels.shape
    lines = [each for each in texts if each["align"] == "left"]
    assert width == 2000 and all(x["x"] + 2 * x["width"] < width and x["y"] < height for x in lines)
    assert reader.view() == before
