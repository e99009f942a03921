"""A report as a list of blocks, and the files that it becomes."""

import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TypeAlias

from markupsafe import Markup, escape

from pqboot.base.figures import cell
from pqboot.base.progress import counting
from pqboot.base.records import Cell, Field, Records, Row, Words, tabulate
from pqboot.plan.reasons import Fit
from pqboot.render import tabular
from pqboot.render.absences import Absent, in_any_table
from pqboot.render.drawing import Figure
from pqboot.render.templating import templates

CHECKS = (
    "name",
    "operation",
    "run",
    "model_compressions",
    "c_compressions",
    "model_calls",
    "c_calls",
    "match",
)
CSS_CLASSES = {Fit.FITS: "pass", Fit.DOES_NOT_FIT: "fail", Fit.NOT_TESTED: "untested"}


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2


@dataclass(frozen=True)
class Text:
    text: str
    is_warning: bool = False


@dataclass(frozen=True)
class Code:
    """Lines to be copied as they are."""

    text: str


@dataclass(frozen=True)
class VerdictBlock:
    """A stage's verdict, its set if it fits, and the reason."""

    verdict: Fit
    name: str | None
    reason: str


@dataclass(frozen=True)
class Column:
    """A field that one table shows under another title, or in another form."""

    key: str
    title: str
    show: Callable[[float], str] | None = None
    is_saving: bool = False  # whether it is shown as a difference, and so sorts the other way


@dataclass(frozen=True)
class TableBlock:
    """A table. Its CSV has every field, and its LaTeX only those that are shown."""

    name: str
    results: Sequence[object]
    shown: Sequence[str | Column]
    words: Words | None = None
    only_shown: bool = False  # where another table's CSV has the rest
    row_classes: Sequence[str] = ()  # of page.css, one for each row
    absent: Absent = in_any_table

    @cached_property
    def records(self) -> Records:
        records = tabulate(self.results, self.words)
        return records.only(self._keys, keep_empty=True) if self.only_shown else records

    @property
    def _keys(self) -> list[str]:
        return [each if isinstance(each, str) else each.key for each in self.shown]

    @cached_property
    def columns(self) -> dict[str, Field]:
        """Return the columns to show, without any that has no value."""
        fields = self.records.only(self._keys).fields
        for each in self.shown:
            if isinstance(each, Column) and (own := fields.get(each.key)):
                fields[each.key] = replace(
                    own, label=each.title, unit="", show=each.show or own.show
                )
        return fields

    @property
    def files(self) -> tuple[str, str]:
        return f"{self.name}.csv", f"latex/{self.name}.tex"

    @cached_property
    def numeric(self) -> set[str]:
        rows = self.records.rows
        return {key for row in rows for key, value in row.items() if tabular.is_number(value)}

    def text(self, row: Row, key: str) -> str:
        show, value = self.columns[key].show, row.get(key)
        if value is None and (words := self.absent(row, key)):
            return words
        return show(value) if show and isinstance(value, int | float) else cell(value)

    def rank(self, row: Row, key: str) -> Cell:
        """Return the value that a cell of a numeric column sorts by."""
        value = row.get(key)
        is_saving = any(isinstance(x, Column) and x.key == key and x.is_saving for x in self.shown)
        return -value if is_saving and isinstance(value, int | float) else value

    def as_shown(self, write: Callable[[list[Row], list[str]], str]) -> str:
        columns = self.columns.items()
        rows: list[Row] = [
            {field.heading: self.text(row, key) for key, field in columns}
            for row in self.records.rows
        ]
        return write(rows, [field.heading for key, field in columns if key in self.numeric])


@dataclass(frozen=True)
class BarSegment:
    """A share of the boot's time. None is unknown."""

    label: str
    ms: float | None
    colour: int = 0  # which a part keeps whichever others are shown


@dataclass(frozen=True)
class Overview:
    """One verdict, what to do, a compact table, and a bar of parts, which `caption` describes."""

    verdict: str
    result: Fit
    advice: Sequence[Text]
    table: TableBlock
    parts: Sequence[BarSegment]
    caption: str

    def amount(self, part: BarSegment) -> str:
        """Return a part's time, with its share unless an unknown part would make that mislead."""
        if part.ms is None:
            return "unknown"
        text = f"{cell(float(part.ms))} ms"
        if not part.ms or any(each.ms is None for each in self.parts):
            return text
        share = self.share(part)
        if 0.995 <= share < 1:
            return f"{text} (over 99%)"
        return f"{text} ({share:.0%})" if share > 0.005 else f"{text} (under 1%)"

    def share(self, part: BarSegment) -> float:
        """Return a part's share of the time that is known."""
        return part.ms / sum(each.ms or 0 for each in self.parts) if part.ms else 0


@dataclass(frozen=True)
class Fold:
    """Blocks that stay closed under `title` until they are opened or printed."""

    title: str
    blocks: Sequence["Block"]


Block: TypeAlias = Heading | Text | Code | VerdictBlock | TableBlock | Figure | Overview | Fold


def flattened(blocks: Sequence[Block]) -> Iterator[Block]:
    """Yield each block, followed by those that it holds."""
    for block in blocks:
        yield block
        if isinstance(block, Fold):
            yield from flattened(block.blocks)
        elif isinstance(block, Overview):
            yield from block.advice
            yield block.table


def drawn(blocks: Sequence[Block]) -> list[Figure]:
    """Return the figures among these blocks, once each is drawn in all of its forms."""
    figures = [each for each in flattened(blocks) if isinstance(each, Figure)]
    for each in counting("Drawing", figures):
        _ = each.svg, each.narrow_svg, each.pdf
    return figures


def _markdown(block: Block) -> str:
    escaped = tabular.markdown_text
    match block:
        case Heading():
            return f"{'#' * block.level} {escaped(block.text)}\n"
        case Text():
            return f"{'> ' if block.is_warning else ''}{escaped(block.text)}\n"
        case Code():
            return textwrap.indent(block.text, "    ") + "\n"
        case VerdictBlock():
            name = f"`{block.name}`" if block.name else block.verdict
            return f"### Recommendation: {name}\n\n{escaped(block.reason)}\n"
        case TableBlock():
            return block.as_shown(tabular.as_markdown)
        case Figure():
            return f"![{block.name}]({block.files[0]})\n\n*{escaped(block.caption)}*\n"
        case Overview():
            parts = "".join(f"- {escaped(x.label)}: {block.amount(x)}\n" for x in block.parts)
            caption = f"{escaped(block.caption)}\n" if block.caption else ""
            held = *map(_markdown, block.advice), _markdown(block.table)
            pieces = f"**{escaped(block.verdict)}**\n", *held, caption, parts
            return "\n".join(filter(None, pieces))
        case Fold():
            # Markdown is not read inside the summary, which is HTML.
            opening = f"<details><summary>{escape(' '.join(block.title.split()))}</summary>\n"
            return "\n".join([opening, *map(_markdown, block.blocks), "</details>\n"])


@dataclass(frozen=True)
class Document:
    title: str
    summary: str
    blocks: Sequence[Block] = field(repr=False)
    data: Mapping[str, object] = field(repr=False)  # the body of report.json

    @cached_property
    def html(self) -> str:
        environment = templates()
        environment.filters["kind"] = lambda block: type(block).__name__
        return environment.get_template("page.html").render(document=self, classes=CSS_CLASSES)

    def _repr_html_(self) -> str:
        """Show the page in Jupyter, in a frame that keeps its style to itself."""
        frame = Markup('<iframe srcdoc="{}" style="width:100%;height:44em;border:0"></iframe>')
        return str(frame.format(self.html))

    def text_files(self) -> Iterator[tuple[str, str]]:
        """Yield the name and text of each file that needs no figure to be drawn."""
        blocks = list(flattened(self.blocks))
        index = [name for x in blocks if isinstance(x, TableBlock | Figure) for name in x.files]
        opening: list[Block] = [Heading(self.title, 1)]
        if self.summary:
            opening.append(Text(self.summary))
        yield "report.md", "\n".join(map(_markdown, [*opening, *self.blocks]))
        yield "report.json", tabular.as_json({"format": 1, **self.data, "files": index})
        for block in blocks:
            if isinstance(block, TableBlock):
                notes = tabular.cautions_for(row.get("name") for row in block.records.rows)
                latex = block.as_shown(partial(tabular.as_latex, notes=notes))
                texts = tabular.as_csv(block.records.rows), latex
                yield from zip(block.files, texts, strict=True)

    def files(self) -> dict[str, str | bytes]:
        files: dict[str, str | bytes] = dict(self.text_files())
        for each in drawn(self.blocks):
            files.update(zip(each.files, (str(each.svg), each.pdf), strict=True))
        return {"report.html": self.html} | files
