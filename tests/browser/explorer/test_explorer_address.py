"""The view in the page's address."""

import html
from pathlib import Path
from urllib.parse import quote, urlparse
from urllib.request import url2pathname

import pytest
from explorer_reader import SIGNING, SIZE, TIME, Reader
from playwright.sync_api import expect
from render.test_explorer import HOSTILE

MIXED_LEVELS = "hss:hash=sha256,n=24,h=10+10,lg_w=2+1"


def change_everything(reader):
    page = reader.page
    page.select_option("#y", SIGNING)
    page.select_option("#colour", "h")
    page.uncheck("#x-log")
    page.get_by_role("checkbox", name="LMS").uncheck()
    page.get_by_label(f"Remove the limit on {TIME}").click()
    reader.limit(SIZE, "9000")
    reader.limit("d", "2", "least")
    reader.pin("128s", MIXED_LEVELS)
    page.uncheck("#standards")
    page.click("#next")
    page.click("#fit")
    return reader.view()


def fragment(address):
    return "#" + urlparse(address).fragment


def test_a_view_outlasts_a_reload_and_can_be_sent(visit):
    reader, _ = visit()
    assert "#" not in reader.page.url
    view, ranges = change_everything(reader), reader.range("x") + reader.range("y")
    assert view["pinned"] == ["SLH-DSA-SHA2-128s", MIXED_LEVELS] and view["chosen"]
    link = reader.copied("#link")
    assert link == reader.page.url and link.startswith("file:")
    reader.page.reload()
    other, _ = visit(view=fragment(link))
    for each in (reader, other):
        assert each.view() == view and each.text("#damage") == ""
        assert each.range("x") + each.range("y") == pytest.approx(ranges, rel=1e-4)


def test_a_view_with_no_limits_stays_so(visit):
    reader, _ = visit()
    for field in (SIZE, TIME, SIGNING):
        reader.page.get_by_label(f"Remove the limit on {field}").click()
    reader.settled("#plot")
    reader.page.reload()
    assert reader.settled(".limit").count() == 0 and reader.text("#damage") == ""


def test_back_and_forward_go_through_the_changes(visit):
    reader, _ = visit()
    views = [reader.view()]
    for change in (
        lambda: reader.page.select_option("#y", SIGNING),
        lambda: reader.page.get_by_role("checkbox", name="LMS").uncheck(),
        lambda: reader.slide(SIZE, 0.5),
        lambda: [reader.slider(TIME).press("PageDown") or reader.view() for _ in range(3)],
        lambda: reader.pin("128s"),
    ):
        change()
        views.append(reader.view())
    for view in reversed(views[:-1]):
        reader.travel(-1)
        assert reader.view() == view
    for view in views[1:]:
        reader.travel(1)
        assert reader.view() == view


def test_back_from_another_page(visit):
    reader, _ = visit()
    view = change_everything(reader)
    reader.page.goto("about:blank")
    reader.page.go_back()
    assert reader.view() == view


@pytest.mark.parametrize(
    "damage",
    [
        "x=name&y=__proto__&colour=constructor&toString=1",
        "%E0%A4%A&%&=&log=%00",
        f"limit={SIZE}:9:1&limit={SIZE}:NaN:any&limit={SIZE}:1&limit=d::&limit=h:-1:any",
        "zoom-x=0:1&zoom-x=5:5&zoom-y=1e-320:1e308&zoom-y=1:2:3&zoom-x=-1:1e999",
        f"chosen={quote(HOSTILE)}&pin={quote(HOSTILE)}&hide={quote(HOSTILE)}&standards=0",
        "&".join(["pin=" + "x" * 500] * 1000),
    ],
    ids=["fields", "escapes", "limits", "zooms", "markup", "long"],
)
def test_a_damaged_address_is_told_and_the_rest_is_used(visit, damage):
    good = f"#limit={SIGNING}:any:1e9&pin=ML-DSA-44"
    reader, _ = visit(view=good)
    view = reader.view()
    reader.page.goto(f"{reader.page.url}&{damage}")
    expect(reader.page.locator("#damage")).to_contain_text("could not use")
    reader.page.reload()
    assert reader.view() == view and 0 < len(reader.text("#damage")) < 450
    assert reader.page.locator("#damage p *, img").count() == 0
    reader.page.click("#next")
    assert reader.text("#damage") == "" and damage not in reader.page.url


@pytest.mark.parametrize(
    "attributes",
    [
        'src="explorer.html"',
        'src="explorer.html" sandbox="allow-scripts"',
        'srcdoc="{page}"',
        'srcdoc="{page}" sandbox="allow-scripts"',
    ],
)
def test_in_a_notebooks_frame(visit, attributes):
    outer, _ = visit(view=f"#y={SIGNING}&limit={SIZE}:any:5000&pin=ML-DSA-44")
    page, link, points = outer.page, outer.page.url, outer.points()
    path = Path(url2pathname(urlparse(link).path))
    filled = attributes.format(page=html.escape(path.read_text("utf-8")))
    notebook = path.with_name("notebook.html")
    notebook.write_text(f'<iframe {filled} width="1000" height="700"></iframe>', "utf-8")
    page.goto(notebook.as_uri() + "#cell-3")
    steps = page.evaluate("history.length")
    reader = Reader(page.locator("iframe").element_handle().content_frame())
    reader.settled("#find").fill(link)
    assert reader.points() == points and reader.pinned() == ["ML-DSA-44"]
    reader.page.click("#next")
    chosen = reader.text("#name")
    reader.page.click("#link")
    expect(reader.page.locator("#toast")).to_contain_text("Copied")
    copied = outer.pasted()
    assert copied.startswith("#" if "srcdoc" in attributes else path.as_uri())
    assert page.url.endswith("#cell-3") and page.evaluate("history.length") == steps
    other, _ = visit(view=fragment(copied))
    assert other.points() == points and other.text("#name") == chosen


def test_a_frame_that_may_not_change_its_address(visit):
    refuse = "history.pushState = () => { throw new DOMException('no', 'SecurityError'); };"
    reader, _ = visit(script=refuse)
    reader.pin("128s")
    assert "#" not in reader.page.url and "pin=SLH-DSA-SHA2-128s" in reader.copied("#link")
