"""What each column of a table holds, going by its heading."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from pqboot.base.errors import InputError, quoted, suggestion
from pqboot.costs.calibration.reading.names import is_known
from pqboot.costs.calibration.reading.units import TimingUnit, counts_bytes, split_cell, wording

# A table may have several of these. The earlier one is the likelier to hold a set's whole name.
_NAMES = (
    *("set", "sets", "parameter_set", "name", "algorithm", "alg", "scheme", "signature_scheme"),
    *("parameters", "params", "variant", "level", "function", "hash_function", "primitive"),
)
_FIELDS = ("operation", "message_bytes", "prehash", "restores_state", "padded", "implementation")
_ALIASES = {
    **{name: name for name in (*_FIELDS, "use", "source", "unit", "hash", "key_size")},
    **{"op": "operation", "units": "unit", "digest": "prehash", "pre_hash": "prehash"},
    **{"impl": "implementation", "configuration": "configuration"},
}
_MESSAGE = re.compile(
    r"(?:message|msg|image|input|data|application|firmware|payload)(?=_)"
    r"(?:_size|_length|_len)?(?:_in)?(?:_(?P<unit>bytes|b|[km]i?b))?"
)
_ONLY_SIZE = re.compile(r"(?:size|length|len|bytes)(?:_bytes|_b)?")
_OTHER_SIZES = re.compile(
    "sig|key|verif|code|stack|heap|header|boot|memory|flash|text|(?:^|_)(?:ram|rom|pk|sk)(?:_|$)"
)
_SIZE = re.compile(r"\b\d[\d,]* ?(?:bytes?|[KM]i?B|B)\b", re.I)

_TIMES = {
    *("time", "timing", "latency", "duration", "runtime", "elapsed", "speed", "throughput"),
    *("rate", "mean", "avg", "average", "value", "result"),
    *("verify", "verif", "verification", "verifying"),
}
_FILLERS = {
    *_TIMES,
    *("cpu", "clock", "count", "op", "ops", "operation", "operations", "call", "in", "of"),
    *("boot", "high", "prec", "measured", "execution", "verifications", "verifies"),
}
_NOT_THE_MEAN = {
    *("min", "max", "minimum", "maximum", "stdev", "stddev", "std", "sd", "dev", "deviation"),
    *("variance", "error", "total", "p90", "p95", "p99", "%"),
}
_NOT_VERIFYING = {
    *("sign", "signs", "signing", "keygen", "keygens", "keypair", "generation", "gen"),
    *("encaps", "decaps", "encapsulation", "decapsulation", "handshake"),
}


def slug(heading: str) -> str:
    return re.sub(r"[\W_]+", "_", heading.lower()).strip("_")


@dataclass(frozen=True)
class TimeColumn:
    place: int
    heading: str
    unit: TimingUnit | None
    scale: float
    is_plain: bool  # Its heading says no more than that it is a time.
    # Where each column is of another set or size, the heading gives these cells to its timings.
    cells: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class ColumnLayout:
    names: list[int]
    fields: dict[str, int]
    size_unit: str  # That of message_bytes, if its heading gives one.
    times: list[TimeColumn]
    others: list[int]


def _field(heading: str) -> str | None:
    return "message_bytes" if _MESSAGE.fullmatch(slug(heading)) else _ALIASES.get(slug(heading))


def is_a_figure(cell: str) -> bool:
    parts = split_cell(cell)
    return bool(parts and "^" not in parts[0] and (not parts[1] or wording(parts[1]).unit))


def is_header(cells: Sequence[str]) -> bool:
    """Returns whether this row heads a table that says what each of its rows is of."""
    slugs = [slug(cell) for cell in cells if slug(cell)]
    if len(set(slugs)) < 2 or any(is_a_figure(_SIZE.sub("size", cell)) for cell in cells):
        return False
    first = _field(slugs[0]) in ("hash", "operation", "message_bytes")
    return first or bool(_ONLY_SIZE.fullmatch(slugs[0])) or any(each in _NAMES for each in slugs)


def _named_by(heading: str) -> tuple[dict[str, str], str]:
    """Returns the cells that a heading such as "SHA-256 hw (cycles)" gives, and its unit's text."""
    named, unit = re.split(r"(?=[(\[][^(\[]*$)|$", heading, maxsplit=1)
    if not wording(unit).unit:
        named, unit = heading, ""
    words = named.split()[:8]
    for count in range(len(words), 0, -1):
        if is_known(name := " ".join(words[:count])):
            return {"set": name, "implementation": " ".join(words[count:])}, unit
    return {}, heading


def _time_column(place: int, heading: str, has_names: bool, is_asked: bool) -> TimeColumn | None:
    cells, rest = ({}, heading) if has_names else _named_by(heading)
    if size := _SIZE.search(rest):
        cells, rest = cells | {"message_bytes": size[0]}, rest.replace(size[0], " ")
    unit, scale, others = wording(re.sub(r"(?i)\b\d[\d.]* ?[mg]hz\b|cortex-m\b", " ", rest))
    is_plain = _FILLERS.issuperset(others)
    # A number, or a divisor that was not understood, may change what the figures mean.
    is_unclear = counts_bytes(others) or any(re.match(r"(?:x )?\d|/", word) for word in others)
    if not is_plain and re.search(r"\w [KMG] *[(\[]", rest):  # "Board M (ms)" is no million.
        is_unclear = True
    is_other = (_NOT_THE_MEAN | _NOT_VERIFYING).intersection(others)
    is_time = unit or cells or _TIMES.union(["median"]).intersection(others)
    if is_asked or (is_time and not is_unclear and not is_other):
        return TimeColumn(place, heading, unit, scale, is_plain, cells)
    return None


def _likeliest(times: list[TimeColumn]) -> list[TimeColumn]:
    """Beside a column headed "ms", one headed "Flash (ms)" is only a note."""

    def doubt(column: TimeColumn) -> tuple[bool, bool]:
        return not column.is_plain, column.unit is None

    least = min(map(doubt, times), default=None)
    return [column for column in times if doubt(column) == least]


def layout_of(header: Sequence[str], asked: str | None) -> ColumnLayout:
    """Sorts out a header's columns. `asked` is the heading of the times, if the user gave it."""
    slugs = [slug(heading) for heading in header]
    names = [slugs.index(name) for name in _NAMES if name in slugs]
    fields: dict[str, int] = {}
    for place, heading in enumerate(header):
        is_size = not names and _ONLY_SIZE.fullmatch(slugs[place])
        if name := "message_bytes" if is_size else _field(heading):
            if name in fields:
                raise InputError(f"there are two columns for {name!r}; remove one")
            fields[name] = place
    if not names and "hash" in fields:
        names = [fields.pop("hash")]
    free = [place for place in range(len(header)) if place not in (*names, *fields.values())]
    offered = [place for place in free if asked is None or slugs[place] == slug(asked)]
    columns = (_time_column(x, header[x], bool(names), asked is not None) for x in offered)
    times = _likeliest([column for column in columns if column])
    size = _MESSAGE.fullmatch(slugs[fields["message_bytes"]]) if "message_bytes" in fields else None
    others = [place for place in free if place not in (column.place for column in times)]
    return ColumnLayout(names, fields, (size and size["unit"]) or "", times, others)


def check_unread(heading: str, lacks_sizes: bool) -> None:
    """Other columns are the user's notes, but a misspelt one of ours would change the fit."""
    name = slug(heading)
    hint = suggestion(name, ("cycles", *_FIELDS), closeness=0.8)
    is_size = re.search("image|message|msg|size|byte|len", name) and not _OTHER_SIZES.search(name)
    if is_size and lacks_sizes and not wording(heading).unit:
        hint = " Did you mean message_bytes? If not, give --message-bytes."
    if hint and not wording(heading).unit:
        raise InputError(f"unknown column {quoted(name)}.{hint}")
