"""Limits on a column, and what to say when no candidate meets them all."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from pqboot.explore.space import Column, ColumnName, Mask, Rows

_LEAST_MISS = 1e-300  # of a figure that equals a strict limit
_UNKNOWN_MISS = 1e4  # It is farther than any known miss, and a sum with it still ranks the others.


class Columns(Protocol):
    def __getitem__(self, name: ColumnName, /) -> Column: ...


@dataclass(frozen=True, eq=False)
class Limit:
    """An upper bound on a column, or a lower one if `is_least`. `key` is the user's word for it."""

    key: str
    column: ColumnName
    value: float
    is_least: bool = False
    # Where the user stated no limit: the kind of set that the default is for, and the other rows.
    default_for: str = ""
    exempt: Mask | bool = False
    sign: str = ""  # as the user wrote it, in a condition on any field

    @property
    def is_security(self) -> bool:
        """Return whether it is a level of security. Only `--where` gives other lower bounds."""
        return self.is_least and not self.sign

    def passes(self, table: Columns) -> Mask:
        column = table[self.column]
        return (column >= self.value if self.is_least else column <= self.value) | self.exempt

    def excess(self, table: Columns, rows: Rows) -> Column:
        """Return how far these rows are past the limit, as ln of a ratio. It is 0 within it."""
        with np.errstate(divide="ignore", invalid="ignore"):
            ratio = np.log(table[self.column][rows] / float(self.value))
        ratio = -ratio if self.is_least else ratio
        distance = np.nan_to_num(ratio, nan=_UNKNOWN_MISS, posinf=_UNKNOWN_MISS)
        return np.where(self.passes(table)[rows], 0.0, np.maximum(distance, _LEAST_MISS))


def most(key: str, column: ColumnName, value: float | None) -> list[Limit]:
    """Return a list with this upper bound, or an empty one if the user stated none."""
    return [] if value is None else [Limit(key, column, value)]


def security_limits(bits: float, signatures: int, overuse: tuple[float, int] | None) -> list[Limit]:
    limits = [
        Limit("security_bits", "security_bits", bits, is_least=True),
        Limit("signatures", "signatures", signatures, is_least=True),
    ]
    if overuse:
        limits.append(Limit("overuse_bits", "overuse_bits", overuse[0], is_least=True))
    return limits


def within(table: Columns, limits: Sequence[Limit], among: Mask) -> Mask:
    """Return those of the rows `among` that meet every limit."""
    mask = among.copy()
    for limit in limits:
        mask &= limit.passes(table)
    return mask


@dataclass(frozen=True)
class Miss:
    """The candidate that comes nearest, and the limits that it breaks, worst first."""

    row: int
    broken: tuple[tuple[Limit, float], ...]

    @property
    def binding(self) -> str:
        return self.broken[0][0].key


def nearest(
    table: Columns, limits: Sequence[Limit], among: Mask, objective: ColumnName
) -> Miss | None:
    """Return the row that comes nearest to meeting the limits, and those that it breaks.

    Nobody trades security for bytes, so a set that is strong enough is nearer than any other. Among
    those, the nearest has the least product of the factors by which it misses the other limits.
    """
    rows = np.flatnonzero(among)
    if not len(rows):
        return None
    excess = {limit: limit.excess(table, rows) for limit in limits}
    unsafe, costly = np.zeros((2, len(rows)))
    for limit, distance in excess.items():
        if limit.is_security:
            unsafe += distance
        else:
            costly += distance
    tied = np.arange(len(rows))
    for distance in (unsafe, costly, np.nan_to_num(table[objective][rows], nan=np.inf)):
        tied = tied[distance[tied] == distance[tied].min()]
    place = tied[0]
    broken = sorted(
        (limit for limit in limits if excess[limit][place]),
        key=lambda limit: (not limit.is_security, -excess[limit][place]),
    )
    row = int(rows[place])
    return Miss(row, tuple((limit, float(table[limit.column][row])) for limit in broken))
