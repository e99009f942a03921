"""Records as text. In every format, a user's words stay words."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Callable, Container, Iterable, Sequence
from typing import cast

from pqboot.base.figures import cell
from pqboot.base.records import Basis, Cell, Field, Records, Row

_LATEX = {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
    "–": "--",
    "−": "$-$",
    "×": r"$\times$",
    "±": r"$\pm$",
    **{character: "\\" + character for character in "&%$#_{}"},
}
_CASES = {"mean": "mean", "bound": "99.9% bound", "max": "worst", "cached": "cached"}
_CASES |= {"low": "low end", "high": "high end"}


def columns_of(records: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(key for record in records for key in record))


def is_number(value: object) -> bool:
    """Return whether a value is a number, which includes numpy's floats but not a bool."""
    return isinstance(value, int | float) and not isinstance(value, bool)


def _numeric(records: Sequence[Row], column: str) -> bool:
    return any(is_number(record.get(column)) for record in records)


def as_table(records: Sequence[Row]) -> str:
    columns = columns_of(records)
    rows = [columns, *([cell(record.get(key)) for key in columns] for record in records)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    pads = [str.rjust if _numeric(records, key) else str.ljust for key in columns]
    return "".join(
        "  ".join(
            pad(text, width) for pad, text, width in zip(pads, row, widths, strict=True)
        ).rstrip()
        + "\n"
        for row in rows
    )


def markdown_text(text: str) -> str:
    """Escape inline text. An underscore inside a word, as in most set names, needs no escape."""
    text = " ".join(text.split()).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    marks = r"[\\`*\[\]|#~$]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|:(?=//)|(?<=www)\.|@"
    return re.sub(r"^(\d+)([.)]) ", r"\1\\\2 ", re.sub(marks, r"\\\g<0>", text))


def as_markdown(records: Sequence[Row], numeric: Container[str] = ()) -> str:
    """Return a Markdown table. `numeric` names columns of numbers that are already text."""
    columns = columns_of(records)
    rows = [
        [markdown_text(key) for key in columns],
        ["--:" if key in numeric or _numeric(records, key) else "---" for key in columns],
        *([markdown_text(cell(record.get(key))) for key in columns] for record in records),
    ]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def latex_text(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in " ".join(text.split()))


def _latex_cell(text: str) -> str:
    if number := re.fullmatch(r"(\d(?:\.\d+)?)e(-?)0*(\d+)", text):
        return rf"${number[1]}\times10^{{{number[2]}{number[3]}}}$"
    return re.sub(r"\b2\\textasciicircum\{\}(\d+)", r"$2^{\1}$", latex_text(text))


def _paper_heading(key: str, field: Field) -> str:
    """Return a column's title, with what its key says of the case that it is for."""
    if field.label == "Parameters":
        return key
    cases = [_CASES[word] for word in key.split("_") if word in _CASES]
    if field.basis == Basis.MEAN and "mean" not in cases:
        cases.append("mean")
    if field.basis in (Basis.ESTIMATED, Basis.MEASURED):
        cases.append(str(field.basis))
    return f"{field.title} ({', '.join(cases)})" if cases else field.title


def for_a_paper(table: Records, notes: Sequence[str] = ()) -> str:
    """Return LaTeX that has headings in words, and each number as a report shows it."""
    fields = {key: table.fields.get(key, Field(key)) for key in columns_of(table.rows)}
    titles = {key: _paper_heading(key, field) for key, field in fields.items()}
    shared = {title for title, count in Counter(titles.values()).items() if count > 1}
    titles |= {key: key.replace("_", " ").capitalize() for key in titles if titles[key] in shared}

    def shown(key: str, value: Cell) -> Cell:
        show = fields[key].show
        return show(cast(float, value)) if show and is_number(value) else value

    rows = [{titles[key]: shown(key, row.get(key)) for key in fields} for row in table.rows]
    return as_latex(rows, {titles[key] for key in fields if _numeric(table.rows, key)}, notes)


def as_latex(
    records: Sequence[Row], numeric: Container[str] = (), notes: Sequence[str] = ()
) -> str:
    """Return a tabular for the booktabs package, with any notes under its last rule."""

    def row(cells: list[str]) -> str:
        return " & ".join(map(_latex_cell, cells)) + r" \\"

    columns = columns_of(records)
    alignment = "".join("r" if key in numeric or _numeric(records, key) else "l" for key in columns)
    body = [row([cell(record.get(key)) for key in columns]) for record in records]
    lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", row(columns), r"\midrule", *body]
    across = rf"\multicolumn{{{len(columns)}}}{{p{{0.8\linewidth}}}}"
    feet = [rf"{across}{{\footnotesize {latex_text(note)}}} \\" for note in notes]
    return "\n".join([*lines, r"\bottomrule", *feet, r"\end{tabular}", ""])


def cautions_for(names: Iterable[object]) -> list[str]:
    """Return what must be said wherever these sets appear. Only a spelled-out set has any such."""
    if not (spelled := [name for name in names if isinstance(name, str) and ":" in name]):
        return []
    from pqboot.model.catalog import cautions_of  # which would slow the commands that need no model

    return [f"{caution}." for caution in cautions_of(spelled)]


def _inert(value: object) -> object:
    """Put an apostrophe before text that a spreadsheet would otherwise run as a formula."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value


def as_csv(records: Sequence[Row]) -> str:
    columns, text = columns_of(records), io.StringIO()
    # Quoting all text keeps a semicolon in it from starting a cell, in locales that split there.
    risky = any(re.search("[;\t]", str(value)) for record in records for value in record.values())
    writer = csv.writer(
        text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC if risky else csv.QUOTE_MINIMAL
    )
    writer.writerow(map(_inert, columns))
    writer.writerows([_inert(record.get(key)) for key in columns] for record in records)
    return text.getvalue()


def as_json(records: object) -> str:
    return json.dumps(records, indent=1, allow_nan=False) + "\n"


FORMATS: dict[str, Callable[[Sequence[Row]], str]] = {
    "table": as_table,
    "json": as_json,
    "csv": as_csv,
    "markdown": as_markdown,
    "latex": as_latex,
}
