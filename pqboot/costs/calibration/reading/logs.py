"""What the benchmarks of wolfSSL, Mbed TLS and OpenSSL print."""

import re
from collections.abc import Iterator

from pqboot.costs.calibration.reading.entries import TimeCell, TimingEntry
from pqboot.costs.calibration.reading.units import TimingUnit

_LONGEST_LINE = 300
_NAME = r"(?P<name>[^,;|\t]+?)"
_RATE = r"(?P<rate>[\d.]+ (?:bytes|[KMG]i?B)/s)\b.*"
_PER_SECOND = TimingUnit(seconds=1, is_rate=True)

# The number after wolfSSL's name is a level or a key's bits, or else the size of a signature.
_WOLFSSL_OPERATION = re.compile(
    rf"{_NAME} (?P<number>\d+) (?P<operation>[a-z][a-z -]*?) \d+ ops took [\d.]+ sec, "
    r"avg [\d.]+ ms, (?P<rate>[\d.]+) ops/sec.*"
)
_WOLFSSL_HASH = re.compile(rf"{_NAME} [\d.]+ \w+ took [\d.]+ seconds, {_RATE}")
_MBED_TLS_OPERATION = re.compile(rf"{_NAME} : (?P<rate>\d+) (?P<operation>[a-z]+)/s\b.*")
_MBED_TLS_HASH = re.compile(rf"{_NAME} : {_RATE}")
_OPENSSL_SIZES = re.compile(r"type(?: \d+ bytes)+")
_OPENSSL_OPERATIONS = re.compile(r"(?:[a-z./]+ )+verify/s(?: [a-z./]+)*")
_OPENSSL_NUMBER = re.compile(r"[\d.]+[ks]?")


def _by_line(number: int, line: str) -> Iterator[TimingEntry]:
    if match := _WOLFSSL_OPERATION.fullmatch(line) or _MBED_TLS_OPERATION.fullmatch(line):
        names = [match["name"]]
        if after := match.groupdict().get("number"):
            names.insert(0, f"{match['name']} {after}")
        rate = TimeCell("the rate", match["rate"], _PER_SECOND)
        yield TimingEntry(number, names, [rate], {"operation": match["operation"]})
    elif match := _WOLFSSL_HASH.fullmatch(line) or _MBED_TLS_HASH.fullmatch(line):
        yield TimingEntry(number, [match["name"]], [TimeCell("the rate", match["rate"], None)])


def _openssl_row(number: int, line: str, header: str) -> Iterator[TimingEntry]:
    """A name may have spaces in it, so the columns are counted from the right."""
    sizes = re.findall(r"\d+", header)
    columns = sizes or header.split()
    name, *values = line.rsplit(" ", len(columns))
    if len(values) < len(columns) or not all(map(_OPENSSL_NUMBER.fullmatch, values)):
        return
    if not sizes:
        rate = TimeCell("verify/s", values[columns.index("verify/s")], _PER_SECOND)
        yield TimingEntry(number, [name], [rate])
    for size, value in zip(sizes, values, strict=False):
        rate = TimeCell(f"{size} bytes", value, TimingUnit(seconds=1, bytes=1, is_rate=True))
        yield TimingEntry(number, [name], [rate], {"message_bytes": size})


def log_entries(text: str) -> Iterator[TimingEntry]:
    header = ""
    for number, printed in enumerate(text.split("\n"), 1):
        line = " ".join(printed.split())[:_LONGEST_LINE]
        if _OPENSSL_SIZES.fullmatch(line) or _OPENSSL_OPERATIONS.fullmatch(line):
            header = line
        elif header and (entries := list(_openssl_row(number, line, header))):
            yield from entries
        else:
            header = ""
            yield from _by_line(number, line)
