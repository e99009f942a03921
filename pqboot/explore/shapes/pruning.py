"""Dropping the rows of a grid that others beat, before the grid is multiplied out."""

from typing import TypeVar

import moocore
import numpy as np
from numpy.typing import NDArray

from pqboot.base.errors import InputError
from pqboot.explore.shapes.requirements import Requirements
from pqboot.model.grids import rows_of
from pqboot.model.hash_based import HashBased

_Grid = TypeVar("_Grid", bound=HashBased)
_UNKNOWN = 1e300
_DIGITS = 11  # of the nearly 16 that a float has
MOST_ROWS = 10_000_000  # of a search's table, which take up to about 1 GB


def check_size(rows: int) -> None:
    if rows > MOST_ROWS:
        raise InputError(
            f"this search has over {MOST_ROWS:,} sets to evaluate; name fewer schemes or hashes, "
            "or put limits on d, a or k, for example with --max-k"
        )


def rounded(column: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the column without its last bits, so that equal sums in another order still tie.

    An unknown comes after every figure.
    """
    mantissa, exponent = np.frexp(np.nan_to_num(column, nan=_UNKNOWN, posinf=_UNKNOWN))
    figures: NDArray[np.float64] = np.ldexp(np.round(mantissa, _DIGITS), exponent)
    return figures


def unbeaten(points: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Return the rows that no other matches in every column and beats in one. Less is better."""
    if points.shape[1] == 1:
        return np.asarray(points[:, 0] == points.min())
    return np.asarray(moocore.is_nondominated(points, keep_weakly=True))


def first_fronts(points: NDArray[np.float64], count: int) -> NDArray[np.bool_]:
    """Return the rows of this many fronts in turn. Each row after them is beaten by as many."""
    kept = np.zeros(len(points), bool)
    for _ in range(count):
        if len(rest := np.flatnonzero(~kept)):
            kept[rest] = unbeaten(points[rest])
    return kept


def pruned(grid: _Grid, groups: int, needed: Requirements) -> _Grid:
    """Return the rows that too few of their own group beat. `groups` has a number for each row."""
    if (figures := needed.figures(grid)) is None:
        return grid
    columns = [rounded(np.asarray(each, float)) for each in figures]
    if not (varying := [each for each in columns if each.min() < each.max()]):
        return grid
    points, numbers = np.column_stack(varying), np.asarray(groups)
    by_group = np.argsort(numbers, kind="stable")
    _, starts = np.unique(numbers[by_group], return_index=True)
    rows_of_each_group = np.split(by_group, starts[1:])
    kept = [rows[first_fronts(points[rows], needed.depth)] for rows in rows_of_each_group]
    return rows_of(grid, np.sort(np.concatenate(kept)))
