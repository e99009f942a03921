"""Units of time and of rate, as headings and cells spell them."""

import re
import unicodedata
from dataclasses import dataclass, replace
from typing import NamedTuple

from pqboot.base.errors import InputError, quoted
from pqboot.base.numbers import Range


def _each(words: str, amount: float) -> dict[str, float]:
    return dict.fromkeys(words.split(), amount)


_SECONDS = {
    **_each("ns nsec nsecs nanosecond nanoseconds", 1e-9),
    **_each("us usec usecs microsecond microseconds", 1e-6),
    **_each("ms msec msecs millisecond milliseconds", 1e-3),
    **_each("s sec secs second seconds", 1),
    **_each("minute minutes", 60),
}
_CYCLES = {
    **_each("cycle cycles cyc cc clk clks clocks", 1),
    **_each("kcycle kcycles kcyc kcc kilocycles", 1e3),
    **_each("mcycle mcycles mcyc mcc megacycles", 1e6),
    **_each("gcycle gcycles gigacycles", 1e9),
}
# Libraries differ on whether a megabyte is 10^6 or 2^20 bytes. The first makes a rate slower.
_DECIMAL_BYTES = {"kb": 1e3, "mb": 1e6, "gb": 1e9}
_BYTES = {
    **_each("byte bytes", 1),
    **{"kib": 2**10, "mib": 2**20, "gib": 2**30},
    **{"kbit": 1e3 / 8, "mbit": 1e6 / 8, "gbit": 1e9 / 8},
    **_DECIMAL_BYTES,
}
_OPERATIONS = {
    *("op", "ops", "operation", "operations", "call", "calls", "hash", "hashes"),
    *("verify", "verifies", "verification", "verifications"),
}
_SCALES = {
    **_each("k kilo thousand thousands", 1e3),
    **_each("m mega million millions", 1e6),
    **_each("g giga billion billions", 1e9),
}

_WORD = re.compile(r"(?:x )?\d+(?:(?:[,.]|[e^]-?)\d+)*|[a-z][a-z0-9]*|[/%]")
_POWER = re.compile(r"x? ?(?:10\^|1e)(?P<tens>-?\d\d?)|x ?1(?P<zeros>(?:,?000){1,3})")
_MEASURE = re.compile(
    r"(?:(?:avg|mean):? *)?[~≈]? *"
    r"(?P<number>[+-]?[\d.,](?:[\d.,_' \u202f\u2019]*\d)?\.?(?:e[+-]?\d+|\^\d+)?)(?P<unit>.*)",
    re.I,
)
# A cell may go on with a spread, a remark, or the least and the most on lines of their own.
_BESIDE_THE_MEAN = re.compile(r"<br.*|(?:±|\+/?-) *[\d.,]+ *%?|\([^()]*\d[^()]*\)|[*`]", re.S)
_VALUE = Range(1e-12, 1e18)


@dataclass(frozen=True)
class TimingUnit:
    """A time in seconds or in cycles, for one operation or for so many bytes; or its inverse."""

    seconds: float = 0
    cycles: float = 0
    bytes: float = 0  # It is 0 for one operation.
    is_rate: bool = False
    is_decimal: bool = False  # It counts kB, MB or GB.

    def times(self, scale: float) -> "TimingUnit":
        factor = 1 / scale if self.is_rate else scale
        return replace(self, seconds=self.seconds * factor, cycles=self.cycles * factor)

    def cycles_of(self, value: float, message_bytes: int, clock_mhz: float) -> float:
        """Returns the cycles of one operation on a message of this size."""
        amount = 1 / value if self.is_rate else value
        cycles = amount * (self.cycles or self.seconds * 1e3 * clock_mhz * 1e3)
        return cycles * message_bytes / self.bytes if self.bytes else cycles


class Wording(NamedTuple):
    """What some text says of its unit."""

    unit: TimingUnit | None
    scale: float  # As in "cycles × 10^3". The unit does not include it.
    others: list[str]  # The words that are part of neither.


def words_of(text: str) -> list[str]:
    text = re.sub("[⁻⁰¹²³⁴-⁹]+", r"^\g<0>", text)
    text = re.sub(r"\b([kKMG])(?:b/s|bps)\b", r"\1bit/s", unicodedata.normalize("NFKC", text))
    text = text.lower().translate(str.maketrans("\u03bc×−", "ux-"))
    text = re.sub(r"\bcpb\b|\bc/b\b", "cycles/byte", re.sub(r"\bper\b|_per_", " / ", text))
    text = re.sub(r"\bb(?= ?/)|(?<=/)b\b", "byte", text)
    return _WORD.findall(re.sub(r"\bx ?(?=1[0e,])", "x ", text))


def _scale(word: str) -> float | None:
    if not (power := _POWER.fullmatch(word)):
        return _SCALES.get(word)
    return 10.0 ** (int(power["tens"]) if power["tens"] else power["zeros"].count("0"))


def wording(text: str) -> Wording:
    """Finds the unit in a heading or a cell.

    >>> unit, scale, others = wording("Verify (10³ cycles)")
    >>> unit.cycles, scale, others
    (1, 1000.0, ['verify'])
    """
    words = words_of(text)
    scales = [word for word in words if _scale(word)][:1]
    times = [word for word in words if word in _SECONDS or word in _CYCLES]
    sizes = [word for word in words if word in _BYTES]
    scale = _scale(scales[0]) if scales else None
    others = [word for word in words if word not in scales]
    unknown = Wording(None, scale or 1, others)
    if len(times) != 1 or len(sizes) > 1 or words.count("/") > 1 or words[-1] == "/":
        return unknown
    [time], below = times, words[words.index("/") + 1] if "/" in words else None
    if below is None and sizes:
        return unknown
    if below and (below not in (time, *sizes, *_OPERATIONS) or (sizes and below in _OPERATIONS)):
        return unknown
    size = sizes[0] if sizes else ""
    unit = TimingUnit(
        _SECONDS.get(time, 0),
        _CYCLES.get(time, 0),
        _BYTES.get(size, 0),
        is_rate=below == time,
        is_decimal=size in _DECIMAL_BYTES,
    )
    return Wording(unit, scale or 1, [word for word in others if word not in (time, size, "/")])


def counts_bytes(words: list[str]) -> bool:
    return any(word in _BYTES for word in words)


def parse_unit(field: str, text: str) -> TimingUnit:
    """Returns the unit that this text names, and refuses any other words in it."""
    unit, scale, others = wording(text)
    if not unit or not _OPERATIONS.union(["of"]).issuperset(others):
        raise InputError(
            f"{field} = {quoted(text)}: must be a unit of time or rate, such as cycles, kcycles, "
            "us, ms, s, ops/s, MiB/s or cycles/byte"
        )
    return unit.times(scale)


def split_cell(cell: str) -> tuple[str, str] | None:
    """Returns the number that a cell starts with, and the text after it.

    >>> split_cell("AVG: 7,471,794 <br /> MIN: 7,228,491"), split_cell("**12.3 ± 0.2 ms**")
    (('7,471,794', ''), ('12.3', 'ms'))
    """
    match = _MEASURE.fullmatch(_BESIDE_THE_MEAN.sub("", cell[:200]).strip())
    return (match["number"], match["unit"].strip()) if match else None


class Measure(NamedTuple):
    heading: str
    value: float
    unit: TimingUnit
    rounding: float  # The relative error that its last digit leaves.


def parse_measure(
    heading: str, cell: str, unit: TimingUnit | None, mark: str | None, may_group: bool
) -> Measure:
    """Reads a cell, whose own unit comes before `unit`.

    `may_group` is true where the file's writer is likely to put a point between thousands.
    """
    if not (parts := split_cell(cell)):
        raise InputError(f"{heading} = {quoted(cell)}: must be a number")
    number, suffix = parts
    if suffix in ("k", "K", "M", "G") or _POWER.fullmatch(" ".join(words_of(suffix))):
        unit = unit and unit.times(wording(suffix).scale)
    elif suffix:
        unit = parse_unit(f"the unit of {heading}", suffix)
    if not unit:
        raise InputError(f"{heading} has no unit; put one in its heading, or give --unit")
    # Nor is 370.000 a likely way to write 370 cycles.
    may_group = may_group or unit == TimingUnit(cycles=1)
    if may_group and not mark and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", number):
        raise InputError(
            f"{heading} = {quoted(number)}: the point is ambiguous; "
            f"write {number.replace('.', '')} or {number}0"
        )
    value = _VALUE.real(heading, number, mark)
    digits = re.sub(r"\D", "", re.split("[eE^]", number)[0])
    return Measure(heading, value, unit, 0.5 / int(digits))
