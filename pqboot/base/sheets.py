"""The tables in a text file: CSV as spreadsheets save it, Markdown, or columns set by spaces."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from pqboot.base.errors import InputError

MOST_ROWS = 1000
_SPACES = "  "
_SEPARATORS = (",", ";", "\t", "|", _SPACES)
_RULE = re.compile(r"[-:=+ ]*--[-:=+ ]*|:-:?|-:")
_PROSE = re.compile("^$|note|comment|remark|source|descr", re.I)  # These columns hold words.


@dataclass(frozen=True)
class Sheet:
    """One table. Its rows are kept by line number, and may be shorter than its header."""

    line: int
    caption: str  # The last line of text above the header.
    header: list[str]
    separator: str
    rows: dict[int, list[str]] = field(default_factory=dict)

    def may_continue_header(self, cells: list[str]) -> bool:
        """Returns whether the row is blank under the first heading, as a row of units is."""
        first = next(place for place, heading in enumerate(self.header) if heading)
        return not re.search(r"\w", "".join(cells[: first + 1]))


def _lines(text: str, separator: str, path: Path) -> Iterator[tuple[int, list[str]]]:
    """Yields the cells of each line that has any, with its number."""
    if separator == _SPACES:
        text, separator = re.sub(r" {2,}", "\t", re.sub(r"(?m)^ +", "", text)), "\t"
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            if any(stripped := [cell.strip() for cell in cells]):
                yield reader.line_num, stripped
    except csv.Error as error:
        raise InputError(f"{path}: line {reader.line_num}: {error}") from None


def _sheets(
    text: str, separator: str, path: Path, is_header: Callable[[list[str]], bool]
) -> list[Sheet]:
    sheets: list[Sheet] = []
    sheet, caption, previous = None, "", 0
    is_in_prose = separator in ("|", _SPACES)
    for number, cells in _lines(text, separator, path):
        filled = [cell for cell in cells if cell]
        if cells[0].startswith("```"):
            continue
        is_comment = cells[0].startswith("#") and (sheet or not is_header(cells))
        is_second = sheet and previous == sheet.line and sheet.may_continue_header(cells)
        if is_comment or (is_in_prose and len(cells) == 1):
            caption = " ".join(filled)
        elif all(map(_RULE.fullmatch, filled)):
            # In Markdown, the second line after some prose is a rule, and the first is a header.
            if sheet and caption and separator == "|" and previous in sheet.rows:
                del sheet.rows[previous]
                sheet = None
        elif is_header(cells) and not is_second:
            sheets.append(sheet := Sheet(number, caption, cells, separator))
            caption = ""
        elif not sheet:
            caption = " ".join(filled)
        else:
            # Spaces do not show which cell is the empty one, so such a row keeps only its first.
            is_aligned = separator != _SPACES or len(cells) == len(sheet.header)
            sheet.rows[number] = cells if is_aligned else cells[:1]
        previous = number
    return sheets


def read_sheets(text: str, path: Path, is_header: Callable[[list[str]], bool]) -> list[Sheet]:
    """Returns every table whose first row passes `is_header`. `path` is named in errors."""
    readings = (_sheets(text, separator, path, is_header) for separator in _SEPARATORS)
    sheets = max(readings, key=lambda found: max((len(x.header) for x in found), default=0))
    if sum(len(sheet.rows) for sheet in sheets) > MOST_ROWS:
        raise InputError(f"{path}: more than the limit of {MOST_ROWS:,} rows")
    return sheets


def check_cells(sheet: Sheet, whole: Collection[int], real: Collection[int], path: Path) -> None:
    """Refuses a row whose cells may have slipped. `whole` and `real` are columns of numbers."""
    for number, cells in sheet.rows.items():
        if any(cells[len(sheet.header) :]):
            raise InputError(
                f"{path}: line {number} has more cells than the header; put quotes around a "
                "spelled-out set, or a number with a comma in it"
            )
    if sheet.separator == ",":
        _check_split_numbers(sheet, dict.fromkeys(whole, int) | dict.fromkeys(real, float), path)


def _check_split_numbers(sheet: Sheet, numbers: Mapping[int, type], path: Path) -> None:
    """An unquoted 950,000 or 19,52 is two cells, which passes unseen if a column is to spare."""
    rows = {number: row for number, row in sheet.rows.items() if any(row[1:])}
    fewest_cells = min(map(len, rows.values()), default=0)
    padded = {number: row + [""] * len(sheet.header) for number, row in rows.items()}
    for place, (name, following) in enumerate(pairwise(sheet.header)):
        if place not in numbers:
            continue
        pairs = {number: row[place : place + 2] for number, row in padded.items()}
        split = r"[1-9]\d{0,2},\d{3}(\.\d+)?"
        if numbers[place] is float and not any("." in own for own, _ in pairs.values()):
            split += r"|\d+,\d+"
        holds_words = place + 1 not in numbers and (
            _PROSE.search(following) or not all(each[:1].isdigit() for _, each in pairs.values())
        )
        for number, (own, beside) in pairs.items():
            is_odd = holds_words or re.match(r"0\d", beside) or len(rows[number]) > fewest_cells
            if is_odd and re.fullmatch(split, f"{own},{beside}"):
                raise InputError(
                    f"{path}: line {number}: {name} = {own},{beside}: a comma with no quotes "
                    f"splits this number, and puts {beside} in the next column. Write it with no "
                    f"comma; if {name} really is {own}, write {own}.0"
                )
