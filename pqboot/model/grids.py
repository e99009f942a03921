"""Grids: sets whose parameters are numpy arrays, with a row for each shape.

The formulas are written, and type-checked, for one set. They use arithmetic alone, so an array can
stand in for any int or float. This module is where the two meet, and has the few operations that
Python spells differently for each.
"""

from collections.abc import Callable, Sequence
from dataclasses import fields, is_dataclass, replace
from typing import TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

_T = TypeVar("_T")
_N = TypeVar("_N", int, float)


def axis(values: ArrayLike) -> int:
    """Return a parameter that takes each of these values in turn, typed as one number."""
    return cast(int, np.asarray(values))


def is_axis(value: float) -> bool:
    """Return whether it is a grid's array. A sum is one if any of its terms is."""
    return isinstance(value, np.ndarray)


def ceil_div(numerator: int, denominator: int) -> int:
    return -(-numerator // denominator)


def power_of_two(exponent: int) -> int:
    """Return 2^exponent: exactly for one set, and in floats for a grid, where int64 would wrap."""
    return axis(np.exp2(exponent)) if is_axis(exponent) else 1 << exponent


def bit_length(number: int) -> int:
    """Return `int.bit_length`. For a grid, that is the binary exponent that `frexp` gives."""
    return axis(np.frexp(number)[1]) if is_axis(number) else number.bit_length()


def lesser(first: _N, second: _N) -> _N:
    return axis(np.minimum(first, second)) if is_axis(first + second) else min(first, second)


def greater(first: _N, second: _N) -> _N:
    return axis(np.maximum(first, second)) if is_axis(first + second) else max(first, second)


def where(condition: object, chosen: _N, otherwise: _N) -> _N:
    if isinstance(condition, np.ndarray):
        return axis(np.where(condition, chosen, otherwise))
    return chosen if condition else otherwise


def real(figure: float) -> float:
    """Return Python's own float for one set, and a grid's array as it is."""
    return figure if np.ndim(figure) else float(figure)


def known_where(condition: object, figure: _N) -> _N | None:
    """Return the figure where the condition holds, and elsewhere None, or NaN in a grid."""
    if isinstance(condition, np.ndarray):
        return axis(np.where(condition, figure, np.nan))
    return figure if condition else None


def is_among(value: int, allowed: tuple[int, ...]) -> bool:
    return cast(bool, np.isin(value, allowed)) if is_axis(value) else value in allowed


def by_row(figures: Callable[..., Sequence[float]], *parameters: float) -> Sequence[float]:
    """Call a function that takes only one set, once for each distinct row of `parameters`."""
    axes = [np.asarray(each) for each in parameters if is_axis(each)]
    if not axes:
        return figures(*parameters)
    # A number of signatures is a float, and too large to number a row, so its rank stands for it.
    whole = [np.unique(x, return_inverse=True)[1] if x.dtype.kind == "f" else x for x in axes]
    firsts, places = distinct_rows(*whole)
    columns = [
        np.asarray(each)[firsts].tolist() if is_axis(each) else [each] * len(firsts)
        for each in parameters
    ]
    found = np.array([figures(*row) for row in zip(*columns, strict=True)])
    return list(found[places].T)


def distinct_rows(*columns: NDArray[np.int64]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return one index for each distinct row, in sorted order, and which of those each row is."""
    # One number for each row sorts many times faster than the rows themselves.
    numbers = np.ravel_multi_index(columns, [each.max() + 1 for each in columns])
    _, firsts, places = np.unique(numbers, return_index=True, return_inverse=True)
    return firsts, places


def unrolled(counts: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """List counts[i] items for each i, and return each item's i and its place among those.

    >>> unrolled(np.array([2, 0, 3]))
    (array([0, 0, 2, 2, 2]), array([0, 1, 0, 1, 2]))
    """
    owners = np.repeat(np.arange(len(counts)), counts)
    firsts = np.cumsum(counts) - counts
    return owners, np.arange(len(owners)) - firsts[owners]


def _each_axis(grid: _T, change: Callable[[NDArray[np.int64]], object]) -> _T:
    """Return a copy of the grid with `change` applied to each array, however deep it lies."""
    if isinstance(grid, np.ndarray):
        return cast(_T, change(grid))
    if isinstance(grid, tuple):
        return cast(_T, tuple(_each_axis(each, change) for each in grid))
    if is_dataclass(grid) and not isinstance(grid, type):
        changed = {x.name: _each_axis(getattr(grid, x.name), change) for x in fields(grid)}
        return replace(grid, **changed)
    return grid


def row_of(grid: _T, row: int) -> _T:
    """Return one set of a grid, or one component of a grid of components."""
    return _each_axis(grid, lambda values: int(values[row]))


def rows_of(grid: _T, rows: NDArray[np.intp]) -> _T:
    """Return the smaller grid that has only these rows."""
    return _each_axis(grid, lambda values: values[rows])


def axis_of(parts: Sequence[object], name: str) -> int:
    """Return the axis that has this attribute of each set, or of each component."""
    return axis([getattr(each, name) for each in parts])


def joined(parts: Sequence[_T], sizes: Sequence[int] = ()) -> _T:
    """Return one grid with the rows of all these grids or sets, which differ only in numbers.

    `sizes` has the rows of each. It is needed only if they differ in a number that is no axis.

    >>> joined([(5, 1), (axis([10, 15]), 1)], sizes=[1, 2])
    (array([ 5, 10, 15]), 1)
    """
    first = parts[0]
    if type(first) is tuple:
        places = zip(*cast(Sequence[tuple[object]], parts), strict=True)
        return cast(_T, tuple(joined(each, sizes) for each in places))
    if is_dataclass(first) and not isinstance(first, type):
        values = {x.name: [getattr(each, x.name) for each in parts] for x in fields(first)}
        return replace(first, **{key: joined(each, sizes) for key, each in values.items()})
    are_axes = [isinstance(each, np.ndarray) for each in parts]
    if not any(are_axes) and all(each == first for each in parts):
        return first
    pieces = parts if all(are_axes) else [np.full(*x) for x in zip(sizes, parts, strict=True)]
    return cast(_T, np.concatenate(cast(Sequence[ArrayLike], pieces)))
