"""Numbers as people type them: 2^24, 2e9, 29_200, 1,5 and 128 KiB."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from pqboot.base.errors import InputError, quoted

_BYTE_UNITS = {
    "b": 1,
    "byte": 1,
    "bytes": 1,
    "kib": 2**10,
    "mib": 2**20,
    "gib": 2**30,
    "tib": 2**40,
}
_NUMBER = re.compile(
    r"(?P<digits>[+-]?[\d.,][\d.,_' \u00a0\u202f\u2019]*?)"
    r"(?:e(?P<tens>[+-]?\d+)|\s*(?:\^|\*\*)\s*(?P<power>\d+(?:[.,]\d+)?))?"
    r"\s*(?P<unit>[a-z]*)"
)
_PLAIN = re.compile(r"[0-9]{1,30}")
_POINT_GROUPED = re.compile(r"([1-9]\d{0,2})\.(\d{3})\s*(?i:b|bytes)?")
_LARGEST_EXPONENT = 400  # past any limit, and small enough to compute at once


def decimal_mark(text: str) -> str | None:
    """The decimal mark that a number proves its writer to use, if it proves one.

    >>> [decimal_mark(text) for text in ("1,5", "1,234", "1,234,567", "1.234,5", "0.168")]
    [',', None, '.', ',', '.']
    """
    marks = [character for character in text if character in ".,"]
    if not marks or re.fullmatch(r"[+-]?[1-9]\d{0,2}[.,]\d{3}", text):
        return None
    return marks[-1] if marks.count(marks[-1]) == 1 else {".": ",", ",": "."}[marks[-1]]


def shared_mark(numbers: Iterable[str]) -> str | None:
    """Returns the decimal mark that these numbers prove, unless they leave it open or disagree."""
    marks = set(map(decimal_mark, numbers)) - {None}
    return marks.pop() if len(marks) == 1 else None


def _plain_digits(digits: str, mark: str | None) -> str:
    """`digits` without grouping, and with a decimal point."""
    mark = decimal_mark(digits) or mark
    if mark is None and "," in digits:
        whole, decimal = digits.replace(",", ""), digits.replace(",", ".")
        raise ValueError(f"the comma is ambiguous; write {whole} or {decimal}")
    whole, _, fraction = digits.replace("_", "").partition(mark or ".")
    if not re.fullmatch(r"[+-]?(\d*|\d{1,3}(\D\d{3})+)", whole) or not re.fullmatch(
        r"\d*", fraction
    ):
        raise ValueError(
            "its digits are grouped in a way that could mean several numbers; write it without "
            "separators"
        )
    if not re.search(r"\d", digits):
        raise ValueError("it has no digits")
    return re.sub(r"[^\d+-]", "", whole) + "." + fraction


@dataclass(frozen=True)
class Range:
    """The numbers that a field allows.

    >>> SIGNATURES.integer("signatures", "2^20"), BYTES.integer("image_bytes", "64 KiB")
    (1048576, 65536)
    """

    least: float
    most: float
    is_bytes: bool = False

    def __str__(self) -> str:
        exponent = int(self.most).bit_length() - 1
        most = f"2^{exponent}" if exponent >= 20 and self.most == 2**exponent else f"{self.most:g}"
        return f"from {self.least:g} to {most}"

    def real(self, field: str, value: object, mark: str | None = None) -> float:
        """`mark` is the decimal mark, where the rest of a file has settled it."""
        return float(self._checked(field, value, mark, whole=False))

    def integer(self, field: str, value: object, mark: str | None = None) -> int:
        # Plain digits are the usual case, and are many times quicker to read.
        is_plain = isinstance(value, str) and _PLAIN.fullmatch(value)
        if is_plain and self.least <= (number := int(str(value))) <= self.most:
            return number
        return int(self._checked(field, value, mark, whole=True))

    def _checked(self, field: str, value: object, mark: str | None, whole: bool) -> Fraction:
        allowed = f"must be a {'whole ' if whole else ''}number {self}"
        try:
            if whole and not mark and (grouped := _POINT_GROUPED.fullmatch(str(value).strip())):
                raise ValueError(
                    f"the point is ambiguous; write {grouped[1]}{grouped[2]} or {grouped[1]}"
                )
            number = self._parse(value, mark, allowed)
            least = Fraction(str(self.least))  # as it is written: the float 1e-9 is a little more
            if not least <= number <= self.most or (whole and number.denominator != 1):
                raise ValueError(allowed)
        except ValueError as error:
            raise InputError(f"{field} = {quoted(value)}: {error}") from None
        return number

    def _parse(self, value: object, mark: str | None, allowed: str) -> Fraction:
        if isinstance(value, float) and value.is_integer():
            return Fraction(value)  # 2.0**64 prints with fewer digits than it has
        text = str(value).strip().lower()
        if len(text) > 100 or not (match := _NUMBER.fullmatch(text)):
            raise ValueError(allowed)
        number = Fraction(Decimal(_plain_digits(match["digits"].strip(), mark)))
        exponent = Fraction((match["tens"] or match["power"] or "0").replace(",", "."))
        if abs(exponent) > _LARGEST_EXPONENT or (match["power"] and not 0 < number <= 1024):
            raise ValueError(allowed)
        if match["tens"]:
            number *= Fraction(10) ** int(exponent)
        elif match["power"] and exponent.denominator == 1:
            number **= int(exponent)
        elif match["power"]:
            number = Fraction(round(Decimal(float(number)) ** Decimal(float(exponent))))
        return number * self._unit(match["unit"], allowed)

    def _unit(self, unit: str, allowed: str) -> int:
        if self.is_bytes and re.fullmatch("[kmgt]b?", unit):
            binary = unit[0].upper() + "iB"
            raise ValueError(
                f"{unit.upper()} is ambiguous (powers of 1000 or of 1024); "
                f"write {binary} or a number of bytes"
            )
        if unit and not (self.is_bytes and unit in _BYTE_UNITS):
            raise ValueError(allowed)
        return _BYTE_UNITS.get(unit, 1)


# Limits lie far above real use.
SIGNATURES = Range(1, 2**96)
BYTES = Range(0, 2**40, is_bytes=True)
SECURITY_BITS = Range(1, 512)
CALLS = Range(1, 2**96)
TRIALS = Range(1, 2**48)
DURATION = Range(1e-9, 1e12)
RATE = Range(1e-3, 1e15)
CYCLES = Range(0, 1e15)
CLOCK_MHZ = Range(1e-3, 1e6)
THREADS = Range(1, 64)
