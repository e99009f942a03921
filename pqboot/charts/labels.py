"""Placing labels so that none overlap, and none can be taken for that of a neighbouring marker.

On the flagship report's plots, adjustText and textalloc both put labels on markers, or drew a
label's line through another label. All lengths here are in points, and y grows upward.
"""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]

# A label beyond the first two gaps gets a line back to its marker.
_GAPS = (5.5, 7.5, 13, 19, 26, 35, 46, 60, 80)
_MARKER_RADIUS, _CLEARLY_FARTHER = 4.5, 4
_ANGLES = np.radians([30, 0, 150, 180, -30, -150, 90, -90, 60, 120, -60, -120, 15, 165, -15, -165])
_DIRECTIONS = np.c_[np.cos(_ANGLES), np.sin(_ANGLES)]
_OFFSETS = np.concatenate([gap * _DIRECTIONS for gap in _GAPS])
_LENGTHS = np.repeat(_GAPS, len(_ANGLES))
_SIDES = np.sign(_OFFSETS.round(6))
_LEADERS = _OFFSETS[:, None] * np.linspace(0.2, 1, 12)[:, None]  # points on each line back
_SAMPLED_EVERY = 4  # along a curve
_AT_A_TIME = 12  # offsets that are tried against the other labels


class Spot(NamedTuple):
    """Where a label touches the end of its offset, and on which sides of that it lies."""

    offset: tuple[float, float]
    across: int  # -1 is to the left, 0 is centred, and 1 is to the right
    up: int
    has_line: bool


def _along(curves: Iterable[Floats]) -> Floats:
    """Return evenly spaced points on these curves."""
    found = [np.empty((0, 2))]
    for curve in curves:
        corners = curve[np.isfinite(curve).all(axis=1)]
        if len(corners) > 1:
            lengths = np.r_[0, np.hypot(*np.diff(corners, axis=0).T).cumsum()]
            at = np.arange(0, lengths[-1], _SAMPLED_EVERY)
            found.append(np.column_stack([np.interp(at, lengths, each) for each in corners.T]))
    return np.concatenate(found)


def _squared_distances(low: Floats, high: Floats, points: Floats) -> Floats:
    """Return the square of the distance from each box, given by two corners, to each point."""
    across, up = (
        np.maximum(np.maximum(low[:, [i]] - points[:, i], points[:, i] - high[:, [i]]), 0)
        for i in (0, 1)
    )
    squares: Floats = across * across + up * up
    return squares


class _Choices:
    """Where one label could go, and the penalty of each place before any other label is placed."""

    def __init__(
        self, marker: Floats, size: Floats, frame: Floats, markers: Floats, obstacles: Floats
    ) -> None:
        self.low = low = marker + _OFFSETS + (_SIDES - 1) / 2 * size
        self.high = high = low + size
        self.leaders = marker + _LEADERS
        others = markers[np.hypot(*(markers - marker).T) > 1]
        near = obstacles[(np.abs(obstacles - marker) < _GAPS[-1] + size + 2).all(axis=1)]
        nearest = np.sqrt(_squared_distances(low, high, others).min(axis=1, initial=np.inf))
        is_unclear, is_far = nearest < _LENGTHS + _CLEARLY_FARTHER, _GAPS[1] < _LENGTHS
        self.has_line = is_unclear | is_far
        on_leaders = self.leaders.reshape(-1, 2)
        crosses = _squared_distances(on_leaders, on_leaders, others) < 3**2
        # Each fault adds its weight, and a nearer offset breaks a tie.
        self.penalties = (
            2000 * ((low < frame[0]) | (high > frame[1])).any(axis=1)
            + 400 * (nearest < _MARKER_RADIUS)
            + 200 * (is_unclear & ~is_far)
            + 80 * crosses.reshape(len(low), -1).any(axis=1)
            + 60 * (nearest < 3 * _MARKER_RADIUS) * is_unclear
            + 30 * np.minimum((_squared_distances(low, high, near) < 2**2).sum(axis=1), 3)
            + _LENGTHS
        )
        self.best_first = np.argsort(self.penalties, kind="stable")


class _Taken:
    """The labels that are placed so far, and points on their lines."""

    def __init__(self) -> None:
        self.low, self.high, self.leaders = np.empty((3, 0, 2))

    def _penalties(self, choices: _Choices, offsets: NDArray[np.intp]) -> Floats:
        low, high = choices.low[offsets], choices.high[offsets]
        leaders = choices.leaders[offsets].reshape(-1, 2)
        overlaps = (low[:, None] < self.high + 1.5) & (high[:, None] > self.low - 1.5)
        crosses = (_squared_distances(self.low, self.high, leaders) == 0).any(axis=0)
        crosses |= (_squared_distances(leaders, leaders, self.leaders) < 2.5**2).any(axis=1)
        penalties: Floats = (
            choices.penalties[offsets]
            + 1000 * overlaps.all(axis=2).sum(axis=1)
            + 80 * (_squared_distances(low, high, self.leaders) == 0).any(axis=1)
            + 80 * crosses.reshape(len(low), -1).any(axis=1)
        )
        return penalties

    def take(self, choices: _Choices) -> tuple[float, int]:
        """Place a label at the offset with the least penalty, and return those two."""
        least, best = np.inf, 0
        for offsets in choices.best_first.reshape(-1, _AT_A_TIME):
            if choices.penalties[offsets[0]] >= least:
                break  # Other labels can only add to a penalty.
            penalties = self._penalties(choices, offsets)
            if penalties.min() < least:
                least, best = float(penalties.min()), int(offsets[penalties.argmin()])
        self.low = np.vstack([self.low, choices.low[best]])
        self.high = np.vstack([self.high, choices.high[best]])
        self.leaders = np.vstack([self.leaders, choices.leaders[best]])
        return least, best


def spots(frame: Floats, markers: Floats, sizes: Floats, curves: Iterable[Floats]) -> list[Spot]:
    """Place labels of these sizes within two corners, and clear of the curves where they can be.

    It takes the best of a few rounds, in which the labels that have fared worst choose first.
    """
    obstacles = _along(curves)
    pairs = zip(markers, sizes, strict=True)
    choices = [_Choices(marker, size, frame, markers, obstacles) for marker, size in pairs]
    rounds, so_far = [], np.zeros(len(markers))
    for _ in range(4):
        taken = _Taken()
        placed = {i: taken.take(choices[i]) for i in np.argsort(-so_far, kind="stable")}
        penalties, offsets = zip(*(placed[i] for i in sorted(placed)), strict=True)
        rounds.append((sum(penalties), offsets))
        if max(penalties) < 50:
            break
        so_far += penalties
    return [
        Spot(tuple(_OFFSETS[i]), int(_SIDES[i, 0]), int(_SIDES[i, 1]), bool(own.has_line[i]))
        for own, i in zip(choices, min(rounds)[1], strict=True)
    ]
