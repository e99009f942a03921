"""The rules that tie the stages together: limits on their sums, and one verifier for all."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple

import numpy as np

from pqboot.explore.front import first, front
from pqboot.explore.limits import Limit, Miss, most, nearest, within
from pqboot.explore.space import Column, ColumnName, Mask, Rows
from pqboot.plan.knapsack import ROUNDING, Matrix, pack
from pqboot.plan.options import SMALLEST, StageOptions
from pqboot.plan.reasons import Broken, FailsElsewhere, Obstacle
from pqboot.plan.scenario import Scenario
from pqboot.plan.stage import Stage

# The search gave up before it found any chain that fits, so one may exist.
_ALL_UNPROVEN = 1.0


def chain_limits(scenario: Scenario) -> list[Limit]:
    return [
        *most("max_total_ms", "boot_ms_high", scenario.max_total_ms),
        *most("max_total_signature_bytes", "signature_bytes", scenario.max_total_signature_bytes),
        *most("max_key_storage_bytes", "public_key_bytes", scenario.max_key_storage_bytes),
    ]


@dataclass(frozen=True)
class JointChoice:
    """A row for each stage. With a `miss`, they are the nearest that the chain comes."""

    rows: list[int]
    miss: Miss | None = None
    # Where there were too many chains to try: the share of the score that another might save.
    unproven: float | None = None


class Aim(NamedTuple):
    """What one stage makes least in a choice for the whole chain, and among which of its rows."""

    options: StageOptions
    objective: tuple[ColumnName, ...]
    among: Mask | bool = True

    @property
    def rows(self) -> Mask:
        return self.options.fitting & self.among

    @property
    def figures(self) -> Column:
        return self.options[self.objective[0]]


def _build_keys(stage: Stage) -> dict[str, Hashable]:
    return {
        "cpu": stage.cpu,
        "compiler": stage.device.platform["compiler"],
        "hardening": stage.hardening,
        "prehash": stage.verifier_prehash,
        "serial": stage.build.serial,
        "key_slots": stage.build.key_slots,
    }


def _build_of(stage: Stage) -> Hashable:
    """Return what decides a stage's binary, beside its set and `optimize`. None for other code."""
    if not stage.builds:
        return None
    device = stage.device
    engines = (
        tuple(device.kinds.items()),
        device.cold,
        device.one_state,
        device.accelerates,
        stage.placement,
    )
    return tuple(_build_keys(stage).values()), engines


def differing_keys(stages: Sequence[Stage]) -> tuple[str, ...]:
    """Return the keys that keep these stages from sharing a binary of pqboot's verifier."""
    each = [_build_keys(stage) for stage in stages if stage.builds]
    return tuple(key for key in (each[0] if each else ()) if len({x[key] for x in each}) > 1)


def _weights(aims: Sequence[Aim]) -> list[float]:
    """Return the factor on each stage's objective in the chain's score.

    Objectives add up as they are if they share a unit, and otherwise as ratios to their best.
    """
    if len({aim.objective for aim in aims}) == 1:
        return [1.0] * len(aims)
    rows = (aim.options.least_in_size_limits(aim.rows, aim.objective) for aim in aims)
    bests = (float(aim.figures[row]) for aim, row in zip(aims, rows, strict=True))
    return [1 / best if best > 0 else 1.0 for best in bests]


def _total(stages: Sequence[Matrix], picks: Sequence[int]) -> Column:
    """Return the sum of the row that each stage picks."""
    picked = [each[pick] for each, pick in zip(stages, picks, strict=True)]
    total: Column = np.sum(picked, axis=0)
    return total


def _near_misses(uses: Sequence[Matrix], limits: list[float]) -> list[list[int]]:
    """Return the picks of a few chains, one of which comes nearest to limits that none keeps.

    `uses` has each stage's use of each limit. The first chain uses the least share of the limits in
    all. Each of the others keeps every limit but one, and is as near that one as can be.
    """
    chains = [[int(np.argmin((each / limits).sum(axis=1))) for each in uses]]
    if len(limits) == 1:
        return chains
    for missed in range(len(limits)):
        kept = [*range(missed + 1, len(limits)), *range(missed)]
        # `pack` makes the first column least, and holds the others to their limits.
        found = pack([each[:, [missed, *kept]] for each in uses], [limits[i] for i in kept])
        if found.picks is not None:
            chains.append(found.picks)
    return chains


class Chain:
    """Stages of a scenario, and its rules about them. Under `one_verifier` they share rows."""

    def __init__(self, scenario: Scenario, stages: Sequence[StageOptions]) -> None:
        self.stages, self.one_verifier = stages, scenario.one_verifier
        self.stated = chain_limits(scenario)
        self._limits = [replace(each, value=each.value * (1 + ROUNDING)) for each in self.stated]
        self._columns = [limit.column for limit in self.stated]
        self.is_whole = len(stages) == len(scenario.stages)

    @property
    def rules(self) -> list[str]:
        keys = [limit.key for limit in self.stated]
        return ["one_verifier", *keys] if self.one_verifier else keys

    def _front(self, aim: Aim) -> tuple[Rows, Matrix]:
        """Return a stage's rows that no other beats, and their objective and limited figures."""
        names = [aim.objective[0], *self._columns]
        rows = front(aim.options, names, aim.rows)
        return rows, np.column_stack([aim.options[name][rows] for name in names])

    def _totals(self, rows: Sequence[int]) -> dict[ColumnName, Column]:
        """Return the totals of the chain in which each stage has its row, as a table of one row."""
        pairs = list(zip(self.stages, rows, strict=True))
        return {
            name: np.sum([each[name][[row]] for each, row in pairs], 0) for name in self._columns
        }

    def _sums(self, names: Iterable[ColumnName]) -> dict[ColumnName, Column]:
        """Return the chain's totals for each row, if every stage takes that row."""
        return {name: reduce(np.add, (each[name] for each in self.stages)) for name in names}

    def _miss(self, totals: dict[ColumnName, Column], among: Mask) -> Miss:
        miss = nearest(totals, self.stated, among, self._columns[0])
        assert miss
        return miss

    def _any_sets(
        self, aims: Sequence[Aim], fronts: Sequence[tuple[Rows, Matrix]], weights: Sequence[float]
    ) -> JointChoice:
        """Return the best chain in which each stage may have its own set, or else the nearest."""
        rows, figures = zip(*fronts, strict=True)
        scores = [each[:, 0] * weight for each, weight in zip(figures, weights, strict=True)]
        # An unknown costs more than any chain of known scores.
        unknown = 1 + sum(np.nan_to_num(each).max() for each in scores)
        scored = [
            np.column_stack([np.nan_to_num(score, nan=unknown), each[:, 1:]])
            for score, each in zip(scores, figures, strict=True)
        ]
        limits = [limit.value for limit in self.stated]

        def rows_of(picks: Sequence[int]) -> list[int]:
            return [int(own[pick]) for own, pick in zip(rows, picks, strict=True)]

        if (best := pack(scored, limits)).picks is not None:
            score = _total(scored, best.picks)[0]
            unproven = None if best.is_exact else 1 - best.least_score / score
            return JointChoice(self._polished(aims, rows_of(best.picks)), unproven=unproven)
        uses = [each[:, 1:] for each in figures]
        near = _near_misses(uses, limits)
        totals = np.array([_total(uses, picks) for picks in near])
        miss = self._miss(dict(zip(self._columns, totals.T, strict=True)), np.ones(len(near), bool))
        return JointChoice(rows_of(near[miss.row]), miss, None if best.is_exact else _ALL_UNPROVEN)

    def _polished(self, aims: Sequence[Aim], rows: list[int]) -> list[int]:
        """Return a chain of the same score, in which each stage breaks ties as it would alone."""
        for place, aim in enumerate(aims):
            row = aim.options.least(aim.rows & self.room(place, rows), aim.objective)
            rows[place] = rows[place] if row is None else row
        return rows

    def _one_set(self, aims: Sequence[Aim], weights: Sequence[float]) -> JointChoice | None:
        """Return the best set for all stages, or else the nearest. None if no set fits them all."""
        if not (fitting := np.all([aim.rows for aim in aims], axis=0)).any():
            return None
        ties = aims[0].objective[1:]
        totals = self._sums({*self._columns, *ties})
        totals["score"] = np.sum([x.figures * w for x, w in zip(aims, weights, strict=True)], 0)
        row = first(totals, ["score", *ties], within(totals, self._limits, fitting))
        if row is not None:
            return JointChoice([row] * len(aims))
        miss = self._miss(totals, fitting)
        return JointChoice([miss.row] * len(aims), miss)

    def _choose(self, aims: Sequence[Aim]) -> JointChoice | None:
        """Choose, and choose again for as long as a chosen verifier is too large once built."""
        weights = _weights(aims)
        fronts = [] if self.one_verifier else [self._front(aim) for aim in aims]
        while all(aim.rows.any() for aim in aims):
            if self.one_verifier:
                joint = self._one_set(aims, weights)
            else:
                joint = self._any_sets(aims, fronts, weights)
            rows = enumerate(joint.rows if joint else ())
            refused = [
                place for place, row in rows if not self.stages[place].footprints.accepts(row)
            ]
            if not refused:
                return joint
            # A refusal takes rows out of its stage, so this loop ends.
            if not self.one_verifier:
                for place in refused:
                    fronts[place] = self._front(aims[place])
        return None

    def choose(self) -> JointChoice | None:
        """Return a row for each stage, all of which have a set. None if no one set fits them all.

        A balanced stage first asks for speed. It then takes the smallest signature that is nearly
        as fast, as long as the chain keeps its limits and no other stage loses by it.
        """
        if self.one_verifier and len({_build_of(each.stage) for each in self.stages} - {None}) > 1:
            return None
        joint = self._choose([Aim(options, options.objective) for options in self.stages])
        if not joint or joint.miss or not any(options.is_balanced for options in self.stages):
            return joint
        aims = [
            Aim(each, SMALLEST if each.is_balanced else each.objective, each.as_good_as(row))
            for each, row in zip(self.stages, joint.rows, strict=True)
        ]
        balanced = self._choose(aims)
        if not balanced or balanced.miss:  # There were too many chains to find even the first.
            return joint
        return replace(balanced, unproven=joint.unproven or balanced.unproven)

    def _totals_with(self, place: int, rows: Sequence[int] | None) -> dict[ColumnName, Column]:
        """Return the totals for each row of one stage. The others follow it, or keep `rows`."""
        own = self.stages[place]
        if rows is None:
            return {name: own[name] for name in self._columns}
        if self.one_verifier:
            return self._sums(self._columns)
        totals = self._totals(rows)
        return {name: totals[name] - own[name][rows[place]] + own[name] for name in self._columns}

    def room(self, place: int, rows: Sequence[int] | None) -> Mask:
        """Return the rows of one stage that the chain allows, beside the other stages' `rows`.

        Without `rows` no choice was made for the chain, so any rule leaves no room.
        """
        has_room = rows is not None or not self.rules
        mask = np.full(len(self.stages[place].table), has_room)
        for other in self.stages if self.one_verifier else ():
            mask &= other.fitting
        return within(self._totals_with(place, rows), self._limits, mask)

    def obstacles(self, place: int, rows: Sequence[int] | None, row: int) -> list[Obstacle]:
        """Return what the chain has against a row that fits its own stage."""
        for other in self.stages if self.one_verifier else ():
            if other.obstacles(row):
                return [FailsElsewhere(other.stage.name)]
        totals = self._totals_with(place, rows)
        pairs = zip(self.stated, self._limits, strict=True)
        return [Broken(stated) for stated, limit in pairs if not limit.passes(totals)[row]]
