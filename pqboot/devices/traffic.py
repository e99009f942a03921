"""A bill of work in 32-bit bus words, for the register interface in docs/hardware.md.

These are the bytes that pricing.py charges for, rounded up to words in each transfer. To them come
a command for each call or run, and a few words of set-up that pricing leaves out.
"""

from collections.abc import Mapping
from typing import Annotated, NamedTuple

from pqboot.base.records import counted
from pqboot.devices.engines import Kind
from pqboot.devices.pricing import takes_over
from pqboot.model.grids import ceil_div
from pqboot.model.parameter_set import ParameterSet
from pqboot.model.work import Bill, Hashes, Midstate, Runs


class Traffic(NamedTuple):
    command_words: Annotated[float, counted("Commands", "words")] = 0
    words_written: Annotated[float, counted("Written", "words")] = 0
    words_read: Annotated[float, counted("Read", "words")] = 0


def _words(length: int) -> int:
    return ceil_div(length, 4)


def _line_traffic(line: Hashes | Midstate | Runs, kind: Kind) -> Traffic:
    if kind == Kind.SOFTWARE:
        return Traffic()
    # A generic engine gives and takes its state over the bus. An accelerator has a register for it.
    state = _words(line.primitive.state_bytes) if kind == Kind.ENGINE else 0
    if isinstance(line, Midstate):
        return Traffic(1 if state else 2, _words(line.prefix), state)
    taken_over = takes_over(kind, line)
    if isinstance(line, Runs):
        times, restored = (line.runs if taken_over else 0), 0
    else:
        times = 0 if taken_over else line.calls
        restored = state if line.prefix else 0
    written = restored + _words(line.bytes_in)
    return Traffic(times, times * written, times * _words(line.bytes_out))


def traffic(chosen: ParameterSet, bill: Bill, kinds: Mapping[str, str]) -> Traffic:
    """Return the bus words of one operation. A function that `kinds` lacks runs in software.

    >>> from pqboot.model.catalog import parameter_set
    >>> lms = parameter_set("LMS256H10W4")
    >>> traffic(lms, lms.verify_work(steps=510, message_bytes=32), {"sha256": "merkle"})
    Traffic(command_words=72, words_written=1610, words_read=568)
    """
    lines = [(line, Kind(kinds.get(line.primitive.function, Kind.SOFTWARE))) for line in bill]
    parts = [_line_traffic(line, kind) for line, kind in lines]
    has_runs = any(isinstance(line, Runs) and takes_over(kind, line) for line, kind in lines)
    if has_runs and (trees := chosen.hash_based):
        parts.append(Traffic(1, _words(trees.n) if trees.has_public_seed else 0))
    return Traffic(*map(sum, zip(*parts, strict=True)))
