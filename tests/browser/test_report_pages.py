"""Every kind of report in Chromium: on a laptop, on a phone and in print."""

import re
import zlib
from functools import cache

import pytest

import pqboot
from pqboot import rom
from pqboot.api.reports import Report
from pqboot.base.records import tabulate
from pqboot.plan.comparison import comparison_records
from pqboot.plan.gates import steps
from pqboot.render import comparison, recommended, reproduction
from pqboot.render.document import Document, TableBlock
from pqboot.studies.recommendations import recommendations
from pqboot.studies.reproduction import reproduced

LAPTOP, PHONE = {"width": 1366, "height": 768}, {"width": 390, "height": 844}
A4 = {"width": 688, "height": 1000}  # less its margins
KINDS = ("scenario", "comparison", "recommended", "reproduction", "footprint", "sweep")
OPEN_FOLDS = "document.querySelectorAll('details').forEach(fold => fold.open = true)"
FRAME = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
CUT_OFF = """() => [...document.querySelectorAll("main :is(td, th, p, pre, svg text)")].filter(each => {
    const box = each.getBoundingClientRect();
    const frame = (each.closest("svg, div.table") ?? document.body).getBoundingClientRect();
    return box.width && (box.left < frame.left - 2 || box.right > Math.min(frame.right, innerWidth) + 2);
}).map(each => each.textContent)"""  # noqa: E501
TEXT_PIXELS = """texts => texts.map(text => parseFloat(getComputedStyle(text).fontSize)
    * Math.hypot(text.getScreenCTM().a, text.getScreenCTM().b))"""
CENTRES = """points => points.map(point => {
    const box = point.getBoundingClientRect();
    return [box.x + box.width / 2, box.y + box.height / 2, point.ariaLabel];
})"""


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    compared = comparison_records("wagner", ())
    scenario = cache(lambda: Report.of("wagner"))

    def footprint():
        rows = rom.footprint_table(["LMS256H15W4", "LMS_SHA256_M24_H20/LMOTS_SHA256_N24_W8"])
        shown = [key for key in tabulate(rows).fields if key not in ("engine", "binary_sha256")]
        return Document("ROM footprints", "", [TableBlock("footprint", rows, shown)], {})

    def six_stages_that_miss_their_deadline():
        stage = {"stateful": True, "minimize": "verify_ms"}
        stages = [
            stage | {"name": f"Boot part {i}", "image_bytes": 20_000 * i, "signatures": 1000 * i}
            for i in range(1, 7)
        ]
        stages[2]["verify_at"], stages[5]["stateful"] = "install", False
        table = {"device": "cortex-m4", "max_total_ms": 300, "stage": stages}
        return Report.of(table).document

    documents = {
        "six": six_stages_that_miss_their_deadline,
        "scenario": lambda: scenario().document,
        "comparison": lambda: comparison.document("Wagner", compared, steps(compared)),
        "recommended": lambda: recommended.document(
            recommendations([128], ["2^10"], max_sign_calls="2^24", scheme="slh-dsa")
        ),
        "reproduction": lambda: reproduction.document(reproduced()),
        "footprint": footprint,
    }

    @cache
    def written(kind):
        if kind == "sweep":
            pqboot.sweep("signatures=2^10,2^15,2^20", scheme="lms", output=folder)
            return (folder / "report.html").as_uri()
        (path := folder / f"{kind}.html").write_text(documents[kind]().html, "utf-8")
        return path.as_uri()

    return written


@pytest.fixture
def visit(browser, address):
    problems, context = [], browser.new_context()

    def opened(kind, viewport=LAPTOP, unfolded=True):
        page = context.new_page()
        page.set_viewport_size(viewport)
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda sent: sent.url == address(kind) or problems.append(sent.url))
        page.goto(address(kind))
        if unfolded:
            page.evaluate(OPEN_FOLDS)
            page.evaluate(FRAME)
        return page

    yield opened
    context.close()
    assert not problems


def test_the_overview_of_three_stages_is_all_on_the_first_screen(visit):
    overview = visit("scenario", unfolded=False).locator(".overview")
    assert overview.locator("tbody tr").count() >= 3
    assert overview.locator(".cards").count() == 0
    for part in (".banner", "table", ".bar", ".legend", ".caption"):
        box = overview.locator(part).bounding_box()
        assert 0 < box["y"] < box["y"] + box["height"] <= LAPTOP["height"], part


@pytest.mark.parametrize("viewport", [PHONE, LAPTOP], ids=["phone", "laptop"])
@pytest.mark.parametrize("kind", KINDS)
def test_nothing_is_cut_off_and_plots_can_be_read(visit, kind, viewport):
    page = visit(kind, viewport)
    assert page.locator("td:visible").count()
    assert page.evaluate("document.documentElement.scrollWidth") <= viewport["width"]
    assert page.evaluate(CUT_OFF) == []
    assert page.locator("svg:visible").count() == page.locator("figure").count()
    sizes = page.locator("svg:visible text").evaluate_all(TEXT_PIXELS)
    assert kind == "footprint" or min(sizes) >= 9.5


def test_no_two_parts_of_a_page_share_an_id(visit):
    ids = visit("scenario").locator("[id]").evaluate_all("all => all.map(each => each.id)")
    assert len(set(ids)) == len(ids) > 0


@pytest.mark.parametrize("kind", [each for each in KINDS if each != "footprint"])
def test_a_printed_plot_has_no_text_under_six_and_a_half_points(visit, kind):
    page = visit(kind, A4, unfolded=False)
    page.emulate_media(media="print")
    assert min(page.locator("svg:visible text").evaluate_all(TEXT_PIXELS)) * 72 / 96 >= 6.5


def test_with_six_stages_the_advice_is_on_the_first_screen_and_names_each_set_once(visit):
    advice = visit("six", unfolded=False).locator(".advice")
    box = advice.bounding_box()
    assert box["y"] + box["height"] < LAPTOP["height"] / 2
    first = advice.locator("p").first.inner_text()
    assert "The smallest change that makes it fit" in first
    for sentence in re.split(r"\. ", advice.inner_text()):
        names = re.findall(r"LMS_\w+/\w+", sentence)
        assert len(names) == len(set(names))
    assert "W2 in stages 2 to 5" in first


def sorted_by(table, title, clicks):
    heading = table.locator("th", has_text=title)
    for _ in range(clicks):
        heading.click()
    place = heading.evaluate("each => each.cellIndex")
    return table.locator(f"td:nth-child({place + 1})").all_inner_texts()


def test_the_total_stays_under_the_stages_whichever_way_they_are_sorted(visit):
    table = visit("six").locator(".overview table")
    for _ in ("up", "down"):
        times = [float(x.replace(",", "")) for x in sorted_by(table, "At boot", 1)]
        assert table.locator("tr").last.inner_text().startswith("Whole chain")
        assert times[:-1] in (sorted(times[:-1]), sorted(times[:-1], reverse=True))
    assert times[0] > times[-2]


@pytest.mark.parametrize("title", ["Difference in size", "Difference in time"])
def test_a_difference_sorts_from_the_least_to_the_most(visit, title):
    table = visit("scenario").locator(f"table:has(th:has-text('{title}'))").first
    amounts = []
    for text in sorted_by(table, title, 1):
        sign = -1 if text.endswith(("smaller", "faster")) else 1
        amounts.append(0 if text == "the same" else sign * float(text.split()[0].replace(",", "")))
    assert amounts == sorted(amounts) and len(set(amounts)) > 1


def test_a_failing_stage_marks_its_nearest_set(visit):
    page = visit("six")
    plot = page.locator(".plot:visible:has(.point)").first
    nearest = page.locator(".overview td.name").first.inner_text().removesuffix(" (nearest)")
    assert "Nearest set" in plot.text_content() and "Recommended" not in plot.text_content()
    assert plot.locator(".point").last.get_attribute("aria-label").startswith(f"{nearest}:")


def test_a_dash_is_only_for_what_is_unknown(visit):
    page = visit("six")
    assert "–" not in page.locator(".overview td").all_inner_texts()
    assert "n/a" in page.locator(".overview td").all_inner_texts()
    ecdsa = page.locator("tr", has_text="ECDSA, classical").first.locator("td").all_inner_texts()
    assert {"n/a", "–"} <= set(
        ecdsa
    )  # It has no build of ours, and the profile has no time for it.
    checks = page.locator("table:has(td.match) td").all_inner_texts()
    assert "not run" in checks and "–" not in checks


def test_a_value_in_a_card_has_its_title_and_basis(visit):
    cell = visit("scenario", PHONE).locator(".overview td.number").first
    title = cell.evaluate("cell => getComputedStyle(cell, '::before').content")
    assert title == '"Signature, bytes (counted)"'


def printed_colours(page):
    """For each printed page, its red and blue texts in order."""
    streams = re.findall(rb"/FlateDecode\n/Length \d+>> stream\n(.*?)\nendstream", page.pdf(), re.S)
    for content in map(zlib.decompress, streams):
        if colours := re.findall(rb"\b(1 0 0|0 0 1) rg\b", content):
            yield ["red" if each == b"1 0 0" else "blue" for each in colours]


@pytest.mark.parametrize("kind", ["scenario", "reproduction"])
def test_a_printed_table_has_its_titles_on_every_page(visit, kind):
    page = visit(kind, unfolded=False)
    page.add_style_tag(content="th > :first-child { color: #f00 } td { color: #00f }")
    # Only one long table is left, so that a title on a page cannot be that of the next table.
    page.evaluate(
        """() => {
            const longest = [...document.querySelectorAll("div.table")]
                .sort((a, b) => b.firstChild.rows.length - a.firstChild.rows.length)[0];
            document.querySelector("main").replaceChildren(longest);
            const body = longest.querySelector("tbody");
            for (const _ of [1, 2]) body.append(...body.cloneNode(true).rows);
        }"""
    )
    pages = [set(colours) for colours in printed_colours(page)]
    assert len(pages) > 1
    assert all(colours == {"red", "blue"} for colours in pages)


@pytest.mark.parametrize("kind", KINDS)
def test_nothing_is_cut_off_or_folded_away_in_print(visit, kind):
    page = visit(kind, A4, unfolded=False)
    page.emulate_media(media="print")
    assert page.evaluate(CUT_OFF) == []
    assert page.locator("td").evaluate_all("cells => cells.every(cell => cell.checkVisibility())")
    assert page.locator("svg:visible").count() == page.locator("figure").count()


@pytest.mark.parametrize("kind", KINDS)
def test_every_column_of_numbers_sorts_by_value(visit, kind):
    columns = visit(kind).evaluate(
        """[...document.querySelectorAll("th")].map(title => [1, 2].map(() => {
            title.click();
            const rows = [...title.closest("table").querySelectorAll("tbody tr:not(.total)")];
            return rows.map(row => row.cells[title.cellIndex].textContent);
        }))"""
    )
    checked = 0
    for up, down in columns:
        known = [text for text in up if text not in ("–", "none", "n/a", "not run")]
        if known and all(re.fullmatch(r"[-−+]?[\d,.]+%?", text) for text in known):
            values = [float(re.sub("[,%]", "", text).replace("−", "-")) for text in known]
            assert values == sorted(values)
            assert up[: len(known)] == known
            assert down[: len(known)] == known[::-1]
            checked += 1
    assert checked


def test_a_column_sorts_from_the_keyboard(visit):
    page = visit("sweep")
    page.locator("th").first.get_by_role("button").press("Enter")
    assert page.locator("th").first.get_attribute("aria-sort") == "ascending"


@pytest.mark.parametrize("kind", ["scenario", "recommended", "reproduction"])
def test_a_crowded_marker_names_itself(visit, kind):
    page = visit(kind)
    plot = page.locator(".plot:visible:has(.point)").first
    plot.scroll_into_view_if_needed()
    points = plot.locator(".point[aria-label]").evaluate_all(CENTRES)

    def gap(point):
        gaps = (abs(complex(x - point[0], y - point[1])) for x, y, _ in points)
        return min(each for each in gaps if each > 0.01)

    crowded = sorted(points, key=gap)[:15]
    assert gap(crowded[0]) < 4
    for x, y, name in crowded:
        page.mouse.move(x, y)
        assert name in plot.locator(".tip").inner_text().splitlines()


@pytest.mark.parametrize("viewport", [PHONE, LAPTOP], ids=["phone", "laptop"])
@pytest.mark.parametrize("kind", ["scenario", "comparison", "sweep"])
def test_the_keyboard_reaches_every_marker(visit, kind, viewport):
    page = visit(kind, viewport)
    plot = page.locator(".plot:visible:has(.point)").first
    names = [name for *_, name in plot.locator(".point[aria-label]").evaluate_all(CENTRES)]
    plot.evaluate("plot => Object.assign(plot.closest('figure'), { tabIndex: -1 }).focus()")
    page.keyboard.press("Tab")
    page.keyboard.press("Home")
    reached = []
    for _ in names:
        reached.append(page.evaluate("document.activeElement.ariaLabel"))
        page.keyboard.press("ArrowRight")
    assert sorted(reached) == sorted(names)
    assert plot.locator(".tip").inner_text().startswith(reached[-1])
    page.keyboard.press("Tab")
    assert not plot.locator(".tip").is_visible()


@pytest.mark.parametrize("viewport", [PHONE, LAPTOP], ids=["phone", "laptop"])
@pytest.mark.parametrize("kind", ["scenario", "recommended", "reproduction"])
def test_the_navigation_stays_in_view_and_covers_no_heading(visit, kind, viewport):
    page = visit(kind, viewport)
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    bar = page.locator("nav").bounding_box()
    assert bar["y"] == 0
    assert bar["height"] < 60
    link = page.locator("nav a").nth(1)
    link.click()
    page.evaluate(FRAME)
    assert page.locator(link.get_attribute("href")).bounding_box()["y"] >= bar["height"]
    assert link.get_attribute("aria-current") == "location"


def test_every_tip_of_a_sweep_is_of_one_marker(visit):
    plot = visit("sweep").locator(".plot:visible:has(.point)").first
    widths = plot.locator(".point[aria-label]").evaluate_all(
        "points => points.map(point => point.getBoundingClientRect().width)"
    )
    assert len(widths) == 13  # The three given values, and the ten changes among them.
    assert max(widths) < 20
