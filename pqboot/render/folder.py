"""Writing a report into a folder that may hold an earlier one, or its user's own files."""

import json
import re
from collections.abc import Container, Iterable
from enum import Enum
from pathlib import Path

from pqboot.base.errors import InputError
from pqboot.base.outputs import check_folder, check_replaceable, write_files
from pqboot.base.private_keys import is_private_key
from pqboot.render.document import Document

_MAIN_FILES = ("report.json", "report.html", "report.md")
_PLACES = (("", ".csv"), ("latex", ".tex"), ("figures", ".svg"), ("figures", ".pdf"))
_REPRODUCTION_OPENS = (
    "# The papers, reproduced\n\nEach published figure that the model can speak to, beside ours.\n"
)


class ReportKind(Enum):
    """A kind of report: the key that only its report.json has, and its name in a message."""

    SCENARIO = "stages", "a scenario's report"
    RECOMMENDED = "recommended", "tables of recommended sets"
    REPRODUCTION = "overview", "a reproduction of the papers"
    COMPARISON = "comparison", "a comparison of devices"
    SWEEP = "sweep", "a sweep"
    FOOTPRINTS = "footprints", "a table of footprints"

    def __init__(self, key: str, noun: str) -> None:
        self.key, self.noun = key, noun

    @classmethod
    def of(cls, data: Container[str]) -> "ReportKind":
        [kind] = (each for each in cls if each.key in data)
        return kind


def _tables_and_figures(folder: Path) -> set[Path]:
    return {path for place, suffix in _PLACES for path in (folder / place).glob(f"*{suffix}")}


def shown_figures(markdown: str, folder: Path) -> set[Path]:
    return {folder / name for name in re.findall(r"\]\((figures/[\w-]+\.svg)\)", markdown)}


def _committed_reproduction(folder: Path) -> set[Path]:
    """Return the files of the reproduction that a clone comes with, which has no index."""
    page = folder / "report.md"
    text = page.read_text("utf-8", errors="replace") if page.is_file() else ""
    return {page, *shown_figures(text, folder)} if text.startswith(_REPRODUCTION_OPENS) else set()


def _earlier_files(folder: Path, kind: ReportKind) -> set[Path]:
    """Return the files that the last report in this folder says that it wrote."""
    index = folder / "report.json"
    if not index.is_file():
        return _committed_reproduction(folder) if kind is ReportKind.REPRODUCTION else set()
    try:
        data = json.loads(index.read_bytes())
        earlier, listed = ReportKind.of(data), {folder / name for name in data["files"]}
    except (ValueError, KeyError, TypeError, RecursionError):
        return set()  # it is someone else's file
    if earlier is not kind:
        raise InputError(
            f"{folder}: holds {earlier.noun}, and is not replaced by {kind.noun}; "
            "choose another folder"
        )
    return {folder / name for name in _MAIN_FILES} | (listed & _tables_and_figures(folder))


def _check(paths: Iterable[Path], earlier: set[Path]) -> None:
    """Refuse to replace any file but the earlier report's.

    A report writes no links, so what a link leads to is not the earlier report's.
    """
    own = {path.parent.resolve() / path.name for path in earlier}
    for path in paths:
        check_replaceable(path, lambda target: target in own)


def check_output(folder: Path, kind: ReportKind) -> None:
    """Refuse, before the work, a folder that holds another kind of report or someone else's.

    Which tables and figures a report has is known only after the work, so `publish` checks those.
    """
    _check([folder / name for name in _MAIN_FILES], _earlier_files(folder, kind))
    for place, _ in _PLACES:
        check_folder(folder / place)


def publish(document: Document, folder: Path) -> None:
    """Write a report, and remove the earlier one's other files, which would seem part of it."""
    files, kind = document.files(), ReportKind.of(document.data)
    paths, earlier = [folder / name for name in files], _earlier_files(folder, kind)
    _check(paths, earlier)
    write_files(folder, files)
    for path in earlier.difference(paths):
        if path.is_file() and not is_private_key(path):
            path.unlink()
