"""Visits to the explorer page in Chromium. Every test also fails on an error or on a request."""

from functools import cache

import pytest
from explorer_reader import LAPTOP, MIXED, NOTE_TEXT, Reader
from playwright.sync_api import expect
from render.test_explorer import HOSTILE

import pqboot
from pqboot.api.explorer import exploration
from pqboot.explore import Search
from pqboot.render import explorer
from pqboot.render.wording import words

expect.set_options(timeout=30_000)


def is_error(message):
    """Chromium logs that a sandboxed frame is refused the clipboard. The page has another way."""
    return message.type == "error" and "Clipboard API has been blocked" not in message.text


@pytest.fixture(scope="session")
def searched(tmp_path_factory):
    @cache
    def page_and_rows(hostile=False, **options):
        if hostile:
            device = pqboot.load_device("opentitan")
            options["device"] = device.changed(name=HOSTILE, description=HOSTILE)
        found = (search := Search(**options)).run()
        path = explorer.write(exploration(search, found), tmp_path_factory.mktemp("page"))
        return path.as_uri(), found.records(words, found.rows_by_family()).rows

    return page_and_rows


@pytest.fixture
def visit(browser, searched):
    problems, contexts = [], []

    def opened(options=MIXED, script="", viewport=LAPTOP, view="", **settings):
        address, rows = searched(**options)
        contexts.append(browser.new_context(viewport=viewport, offline=True, **settings))
        page = contexts[-1].new_page()
        own = (address.removesuffix("explorer.html"), "blob:", "data:")
        page.on("request", lambda x: x.url.startswith(own) or problems.append(x.url))
        page.on("console", lambda x: is_error(x) and problems.append(x.text))
        page.on("pageerror", lambda x: problems.append(x))
        page.on("dialog", lambda x: problems.append(x.message) or x.dismiss())
        page.add_init_script(NOTE_TEXT + script)
        page.goto(address + view)
        (reader := Reader(page)).settled("#plot")
        return reader, rows

    yield opened
    for context in contexts:
        context.close()
    assert problems == []
