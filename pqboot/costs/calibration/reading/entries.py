"""A row of a table or a line of a log, before it is known to be usable."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from pqboot.costs.calibration.reading.units import TimingUnit


class TimeCell(NamedTuple):
    heading: str
    text: str
    unit: TimingUnit | None  # The cell's own text may give another.


@dataclass(frozen=True)
class TimingEntry:
    line: int
    names: list[str]  # What was timed goes by one of these. The first is the one to show.
    times: list[TimeCell]  # All of them are of the same operation.
    cells: Mapping[str, str] = field(default_factory=dict)  # By the names of pqboot's columns.
    mark: str | None = "."  # The decimal mark, if the table proves one.
    may_group: bool = False  # A point may stand between thousands.
