"""Writes every report in this folder again, and the generated parts of the manual.

With --check, it only says which are stale.
Only the Markdown and the figures that it shows are committed, so only they are checked.
"""

import math
import re
import sys
from dataclasses import replace
from pathlib import Path

import manual
from manual.headlines import FLAGSHIP, surveyed

from pqboot import rom
from pqboot.api.reports import Report
from pqboot.base import bundled
from pqboot.base.records import tabulate
from pqboot.render import recommended, reproduction
from pqboot.render.document import Document, TableBlock, Text
from pqboot.render.drawing import Figure
from pqboot.render.folder import publish, shown_figures
from pqboot.studies.reproduction import reproduced

FOLDER = Path(__file__).parent
ROOT = FOLDER.parent
NUMBER = re.compile(r"(-?\d+\.\d+(?:e[-+]?\d+)?)")


def footprint_document():
    records = rom.footprint_table()
    rows = tabulate(records).rows
    shown = [key for key in rows[0] if key not in ("engine", "hardening", "binary_sha256")]
    method = Text(
        "From pqboot rom measure with its defaults: hashing in software, the caller included, and "
        "the default hardening, under which instructions and cycles are of verifying twice."
    )
    summary = "What the verifier takes in a boot ROM."
    blocks = [method, TableBlock("footprint", records, shown)]
    return Document("ROM footprints", summary, blocks, {"footprints": rows})


def recommended_document():
    return recommended.document(surveyed())


def reproduction_document():
    return reproduction.document(reproduced())


def without_figures(document, name):
    note = Text(f"This copy has no figures. To draw them, run: pqboot report {name} -o out")
    kept = [block for block in document.blocks if not isinstance(block, Figure)]
    return replace(document, blocks=[*kept, note])


def documents():
    for name in bundled.names("scenarios"):
        document = Report.of(name).document
        yield name, document if name == FLAGSHIP else without_figures(document, name)
    yield "recommended-parameters", recommended_document()
    yield "reproduction", reproduction_document()
    yield "footprint", footprint_document()


def same_figures(old, new):
    """The last digits of a float may differ between machines."""
    old, new = NUMBER.split(old), NUMBER.split(new)
    return old[::2] == new[::2] and all(
        math.isclose(float(x), float(y), rel_tol=1e-4, abs_tol=1e-6)
        for x, y in zip(old[1::2], new[1::2], strict=True)
    )


def faults(document, folder):
    """What is wrong with the committed files of one report."""
    page, texts = folder / "report.md", dict(document.text_files())
    if not page.is_file() or not same_figures(page.read_text("utf-8"), texts["report.md"]):
        yield f"{page} is stale: run make reports."
    shown, present = shown_figures(texts["report.md"], folder), set(folder.glob("figures/*.svg"))
    for path in sorted(shown - present):
        yield f"{path} is missing: run make reports."
    for path in sorted(present - shown):
        yield f"{path} is not shown in the report: remove it."


def rewrite(document, folder):
    """A clone has no report.json to say that the committed files are a report's, so they go."""
    document.files()  # a failure to draw must come before anything is removed
    if (page := folder / "report.md").is_file():
        for path in (*shown_figures(page.read_text("utf-8"), folder), page):
            path.unlink(missing_ok=True)
    publish(document, folder)


if __name__ == "__main__":
    found = []
    for name in manual.PAGES:
        page = ROOT / name
        old = page.read_text("utf-8")
        if (current := manual.updated(name, old)) != old:
            if sys.argv[1:] == ["--check"]:
                found.append(f"{page} is stale: run make reports.")
            else:
                page.write_text(current, "utf-8")
    for name, each in documents():
        if sys.argv[1:] != ["--check"]:
            rewrite(each, FOLDER / name)
        found += faults(each, FOLDER / name)
    sys.exit("\n".join(found) or 0)
