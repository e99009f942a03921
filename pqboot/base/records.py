"""Results, and their flattening into rows.

A result is a frozen dataclass. Each attribute that belongs in a table is annotated with a `Field`,
which declares its label, unit and basis; or with `INLINE`, which puts another result's fields in
its place. Tables, JSON, legends and the manual's list of fields all come from those annotations.

>>> @dataclass(frozen=True)
... class Size:
...     code_bytes: Annotated[int, measured("Code", "bytes")]
>>> table = tabulate([Size(2444)])
>>> table.rows, table.fields["code_bytes"].heading
([{'code_bytes': 2444}], 'Code, bytes (measured)')
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache, partial
from itertools import repeat
from pathlib import PurePath
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias, get_origin, get_type_hints

if TYPE_CHECKING:
    import pandas as pd

Cell: TypeAlias = str | int | float | bool | None  # None is unknown, or does not apply
Row: TypeAlias = dict[str, Cell]
Words: TypeAlias = Callable[[object], str | None]  # says a reason, which is data until then

INLINE = "inline"


class Basis(StrEnum):
    COUNTED = "counted"
    MEAN = "counted mean"  # over all signatures, of a count that differs from one to the next
    MEASURED = "measured"
    ESTIMATED = "estimated"


@dataclass(frozen=True)
class Field:
    """How a column is headed and shown. A name, a parameter or an input has no basis."""

    label: str
    unit: str = ""
    about: str = ""  # for the manual
    show: Callable[[float], str] | None = None  # for the eye, where the usual form will not do
    basis: Basis | None = None
    keys: str = ""  # where the value is a mapping: the form of its keys, such as "verify_{}_mean"

    @property
    def title(self) -> str:
        return f"{self.label}, {self.unit}" if self.unit else self.label

    @property
    def heading(self) -> str:
        return f"{self.title} ({self.basis})" if self.basis else self.title


counted = partial(Field, basis=Basis.COUNTED)
averaged = partial(Field, basis=Basis.MEAN)
measured = partial(Field, basis=Basis.MEASURED)
estimated = partial(Field, basis=Basis.ESTIMATED)

Name: TypeAlias = Annotated[str, Field("Set")]


def marks(kind: type) -> dict[str, tuple[Any, ...]]:
    """Return the annotations of each attribute that has any. The first is a Field, or INLINE."""
    hints = get_type_hints(kind, include_extras=True)
    return {
        name: hint.__metadata__ for name, hint in hints.items() if get_origin(hint) is Annotated
    }


@cache
def declared(kind: type) -> dict[str, Field | None]:
    """Return the attributes of a kind of result that its rows hold. None marks an inline one."""
    return {name: None if first is INLINE else first for name, (first, *_) in marks(kind).items()}


@cache
def _field_of_key(field: Field, key: str) -> tuple[str, Field]:
    """Return the name and the field of the column that one key of a mapping gives."""
    return field.keys.format(key), replace(field, label=f"{field.label} of {key}")


def entries(result: object) -> Iterator[tuple[str, Field, object]]:
    kind: type = type(result)
    for name, field in declared(kind).items():
        value = getattr(result, name)
        if field is None:
            yield from entries(value) if value is not None else ()
        elif field.keys and isinstance(value, Mapping):
            for key, each in value.items():
                yield *_field_of_key(field, key), each
        else:
            yield name, field, value


def _cell(value: object, words: Words | None) -> Cell:
    if isinstance(value, StrEnum | PurePath):
        return str(value)
    if isinstance(value, bytes):
        return value.hex() or None
    if value is None or isinstance(value, str | int | float):
        return value
    assert words, f"{value!r} is a reason, and nothing was given to word it"
    return words(value)


@dataclass(frozen=True)
class Records:
    """A table of results. A row lacks the fields of an inline result that is None."""

    rows: list[Row]
    fields: dict[str, Field]

    @property
    def bases(self) -> dict[str, str]:
        return {key: str(field.basis) for key, field in self.fields.items() if field.basis}

    def only(self, keys: Iterable[str], keep_empty: bool = False) -> "Records":
        """Return these columns, without those that have no value in any row."""
        kept = [k for k in keys if keep_empty or any(row.get(k) is not None for row in self.rows)]
        rows = [{key: row.get(key) for key in kept} for row in self.rows]
        return Records(rows, {key: self.fields[key] for key in kept if key in self.fields})


def tabulate(results: Iterable[object], words: Words | None = None) -> Records:
    found = [list(entries(result)) for result in results]
    rows = [{key: _cell(value, words) for key, _, value in each} for each in found]
    return Records(rows, {key: field for each in found for key, field, _ in each})


def tabulate_columns(
    result: object, replaced: Mapping[str, object], count: int, words: Words
) -> Records:
    """Return `count` rows from a result whose values may be lists, or arrays with NaN for None."""
    columns: dict[str, Iterable[Cell]] = {}
    fields = {}
    for key, field, own in entries(result):
        fields[key], value = field, replaced.get(key, own)
        if isinstance(value, list):
            columns[key] = [_cell(each, words) for each in value]
        elif listed := getattr(value, "ndim", 0) and value.tolist():  # type: ignore[attr-defined]
            columns[key] = [each if each == each else None for each in listed]
        else:
            columns[key] = repeat(_cell(value, words), count)
    rows = zip(*columns.values(), strict=True)
    return Records([dict(zip(columns, row, strict=True)) for row in rows], fields)


def frame_of(table: Records) -> "pd.DataFrame":
    from pqboot.base.frames import Results  # pandas is slow to load, and the commands do without it

    frame = Results(table.rows)
    frame.attrs["bases"] = table.bases
    return frame


def to_frame(results: Iterable[object], words: Words | None = None) -> "pd.DataFrame":
    return frame_of(tabulate(results, words))


def flat(result: object, words: Words | None = None) -> Row:
    return tabulate([result], words).rows[0]


def legend(bases: Mapping[str, str], keys: Iterable[str]) -> str:
    groups = defaultdict(list)
    for key in filter(bases.__contains__, keys):
        groups[bases[key]].append(key)
    return " ".join(f"{basis.capitalize()}: {', '.join(each)}." for basis, each in groups.items())
