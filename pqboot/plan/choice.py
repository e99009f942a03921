"""The recommendation for each stage, and the grounds for it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from pqboot.base.progress import counting
from pqboot.base.workers import on_all_cores
from pqboot.explore.space import ColumnName, Mask
from pqboot.model.catalog import name_of
from pqboot.model.parameter_set import ParameterSet
from pqboot.plan.candidates import options_for, proposals_for, settled_stages
from pqboot.plan.chain import Chain, JointChoice, differing_keys
from pqboot.plan.failures import why_none
from pqboot.plan.options import FASTEST, StageOptions
from pqboot.plan.parts import Parts, boot_parts
from pqboot.plan.reasons import Choice, Failure, Fit, NoSharedSet, NotTested, Obstacle, OverLimit
from pqboot.plan.scenario import Scenario, ScenarioLike, load_scenario
from pqboot.plan.stage import Stage
from pqboot.plan.timing import StageCost
from pqboot.plan.verifier import BuiltVerifier

# In one build, a set may be proposed as a stage's own, as a named set, and as a row of a grid.
_MOST_ROWS_OF_A_SET = 3


@dataclass(frozen=True)
class StagePlan:
    """The choice for one stage.

    `row` is the recommended candidate. If the stage does not fit it is None, and `nearest_row` is
    what came closest.
    """

    options: StageOptions = field(repr=False)
    place: int
    chain: Chain = field(repr=False)  # this stage, and the others that have a set of their own
    joint: JointChoice | None = field(repr=False)
    row: int | None
    failure: Failure | None = None
    nearest_row: int | None = None

    @property
    def stage(self) -> Stage:
        return self.options.stage

    @property
    def verdict(self) -> Fit:
        """Return the stage's one verdict, which every table, page and file shows."""
        if self.row is not None:
            return Fit.FITS
        gave_up = self.joint is not None and self.joint.unproven is not None
        return (
            Fit.NOT_TESTED if gave_up or isinstance(self.failure, NotTested) else Fit.DOES_NOT_FIT
        )

    @property
    def binding(self) -> str | None:
        return self.failure.key if self.failure else None

    @property
    def chosen(self) -> ParameterSet | None:
        return None if self.row is None else self.options.table.set_at(self.row)

    @cached_property
    def recommended(self) -> StageCost | None:
        return None if self.row is None else self.options.record(self.row)

    @cached_property
    def verifier(self) -> BuiltVerifier | None:
        return None if self.row is None else self.options.verifier(self.row)

    @property
    def fails_alone(self) -> bool:
        """Return whether it has no set even without the rules of the chain."""
        return self.row is None and self.options.best_alone is None

    @property
    def shown_row(self) -> int | None:
        """Return the recommendation, or else the nearest set."""
        return self.nearest_row if self.row is None else self.row

    @property
    def shown_set(self) -> ParameterSet | None:
        return None if self.shown_row is None else self.options.table.set_at(self.shown_row)

    @property
    def shown(self) -> StageCost | None:
        return self.recommended or self.nearest

    @cached_property
    def parts(self) -> Parts | None:
        """Return those of the boot's time with the set that is shown."""
        return boot_parts(self.built_stage, self.shown_set) if self.shown_set else None

    @property
    def built_stage(self) -> Stage:
        """Return the stage with the build of the recommendation, or else of the nearest set."""
        row = self.shown_row
        return self.stage if row is None else self.options.stage_at(row)

    @cached_property
    def nearest(self) -> StageCost | None:
        return None if self.nearest_row is None else self.options.record(self.nearest_row)

    @property
    def _in_chain(self) -> tuple[int, list[int] | None]:
        """Return its place among the chain's stages, and the row that each of them was given."""
        return self.chain.stages.index(self.options), self.joint.rows if self.joint else None

    @cached_property
    def room(self) -> Mask:
        """Return the rows that the chain's rules allow, beside the other stages' choices."""
        return self.chain.room(*self._in_chain)

    def obstacles(self, row: int) -> list[Obstacle]:
        """Return the limits that this set misses or was not tested against."""
        return self.options.obstacles(row) or self.chain.obstacles(*self._in_chain, row)

    def least_that_fits(self, among: Mask, objective: Sequence[ColumnName]) -> int | None:
        """Return the row that is least on these figures and has no obstacle, if there is one."""
        left = self.room & among
        while (row := self.options.least(left & self.options.fitting, objective)) is not None:
            if not self.obstacles(row):
                return row
            left[row] = False
            # Building that row may have shown that others are too large for some other stage.
            for other in self.chain.stages if self.chain.one_verifier else ():
                left &= ~other.footprints.refused
        return None

    def best_that_fits(self, among: Mask) -> int | None:
        return self.options.best(among, self.least_that_fits)

    @property
    def untimed(self) -> Mask:
        """Return the allowed sets that could not be ranked."""
        return self.options.allowed & self.options.secure & ~self.options.priced

    @cached_property
    def untested_better_set(self) -> int | None:
        """Return a set that would win if it could be tested against a limit on signing."""
        options = self.options
        untested = options.undecided & ~options.within_limits
        if self.row is None or not untested.any():
            return None
        for limit in options.limits:
            if limit not in options.signer_limits:
                untested &= limit.passes(options)
        among = (options.fitting | untested) & self.room
        row = options.best(among, options.least_in_size_limits) if untested.any() else None
        return row if row is not None and untested[row] else None

    def _has_other_sets(self, among: Mask) -> bool:
        """Return whether any of these rows is another set than the chosen one.

        A set has a row for each build, and a grid may repeat it, so counting rows does not tell.
        """
        enough = _MOST_ROWS_OF_A_SET * len(self.options.by_build) + 1
        rows = np.flatnonzero(among)[:enough].tolist()
        return any(self.options.table.set_at(row) != self.chosen for row in rows)

    @cached_property
    def grounds(self) -> Choice:
        """Return why the recommended set was chosen."""
        options, row, alone = self.options, self.row, self.options.best_alone
        assert row is not None and alone is not None
        if self.stage.set:
            return Choice.NAMED
        if options.priced[row] and not self._has_other_sets(
            options.allowed & options.secure & options.priced
        ):
            return Choice.ONLY_TIMED if self.untimed.any() else Choice.ONLY_FITTING
        if self.chain.one_verifier:
            return Choice.SHARED
        if options.table.set_at(alone) != self.chosen:
            return Choice.CONCEDED
        if not self._has_other_sets(options.fitting):
            return Choice.ONLY_FITTING
        figures = options[options.objective[0]]
        if np.isnan(figures[row]):
            return Choice.UNRANKED
        if self.untested_better_set is not None:
            return Choice.BEST_OF_THE_TESTED
        unknown = (self.untimed & ~options.fitting) | (options.fitting & np.isnan(figures))
        return Choice.BEST_OF_THE_TIMED if unknown.any() else Choice.BEST

    @cached_property
    def possibly_faster_set(self) -> int | None:
        """Return a set that fits and might be faster, but whose time is only a lower bound."""
        options = self.options
        if options.objective != FASTEST or self.row is None or not options.partial.any():
            return None
        may_win = options["check_ms"] < options["check_ms"][self.row]
        return self.best_that_fits(options.partial & may_win)

    @cached_property
    def runner_up(self) -> int | None:
        """Return the fastest set that an error in the prices might put first, where time decided.

        That leaves out the sets with the winner's scheme, hash and size of one-time key. They make
        the same kinds of call, so an error moves their times and the winner's much alike.
        """
        options, table = self.options, self.options.table
        if self.stage.minimize != "verify_ms" or self.row is None or self.row != options.best_alone:
            return None
        own = table.family_of(self.row).grid
        same_scheme_and_hash = table.where(
            lambda x: type(x.grid) is type(own) and x.grid.primitives[0] == own.primitives[0]
        )
        # Each tree signs with one one-time key, whose chain steps follow from n and lg_w. ML-DSA
        # has neither trees nor steps.
        key_steps = table["full_steps"] / np.maximum(table["trees"], 1)
        same_key = key_steps == key_steps[self.row]
        return self.best_that_fits(~(same_scheme_and_hash & same_key))


def worst(verdicts: Iterable[Fit]) -> Fit:
    return min(verdicts, key=(Fit.DOES_NOT_FIT, Fit.NOT_TESTED, Fit.FITS).index)


@dataclass(frozen=True)
class Plan:
    scenario: Scenario
    stages: tuple[StagePlan, ...]

    @property
    def fits(self) -> bool:
        return self.verdict is Fit.FITS

    @property
    def verdict(self) -> Fit:
        return worst(stage.verdict for stage in self.stages)

    def total(self, column: ColumnName) -> float | None:
        """Return the sum of `boot_ms`, `boot_ms_high`, `signature_bytes` or `public_key_bytes`.

        It is None unless the chain fits and every stage has that figure.
        """
        if not self.fits:
            return None
        figures = np.array([stage.options[column][stage.row] for stage in self.stages])
        return None if np.isnan(figures).any() else math.fsum(figures)


def _plans(scenario: Scenario, stages: Sequence[StageOptions]) -> list[StagePlan]:
    """Choose a set for each stage, under the rules of the chain.

    A stage that has no set takes none from the others: the rules then apply to the rest.
    """
    chain = Chain(scenario, [options for options in stages if options.best_alone is not None])
    joint = chain.choose() if chain.rules and chain.stages else None
    plans = []
    for place, options in enumerate(stages):
        if options.best_alone is None:
            beside_it = Chain(scenario, [options, *chain.stages])
            plans.append(StagePlan(options, place, beside_it, None, None, *why_none(options)))
        elif not chain.rules:
            plans.append(StagePlan(options, place, chain, None, options.best_alone))
        elif not joint:
            why = NoSharedSet(differing_keys([each.stage for each in chain.stages]))
            plans.append(StagePlan(options, place, chain, None, None, why, options.best_alone))
        elif not joint.miss:
            row = joint.rows[chain.stages.index(options)]
            plans.append(StagePlan(options, place, chain, joint, row))
        else:
            pairs = zip(chain.stages, joint.rows, strict=True)
            names = tuple(name_of(each.table.set_at(row)) for each, row in pairs)
            places = tuple(map(stages.index, chain.stages))
            over = OverLimit(joint.miss, names, is_chain=True, places=places)
            row = joint.rows[chain.stages.index(options)]
            plans.append(StagePlan(options, place, chain, joint, None, over, row))
    return plans


def _after_running(plan: StagePlan, only_deadlines: bool) -> StageOptions:
    """Return a stage's options with what a run of its winner shows."""
    if plan.row is None or (only_deadlines and not plan.options.has_deadline):
        return plan.options
    return plan.options.after_running(plan.row)


def make_plan(
    scenario: ScenarioLike,
    with_ruled_out: bool = True,
    run: bool = True,
    only_deadlines: bool = False,
) -> Plan:
    """Choose a set for every stage of a scenario.

    `with_ruled_out` also prices sets that cannot be chosen, to show what they would save.

    With `run`, each winner's verifier is run, and the choice is made again if one is too slow.
    A caller that shows no margins can save runs with `only_deadlines`, which changes no choice.

    >>> make_plan("wagner").stages[0].recommended.cost.name
    'LMS_SHA256_M32_H15/LMOTS_SHA256_N32_W8'
    """
    scenario = load_scenario(scenario)
    forms = settled_stages(scenario)
    shared = proposals_for(forms, with_ruled_out) if scenario.one_verifier else None
    stages = []
    for stage in counting("Searching", forms):
        if shared:
            stages.append(StageOptions.of(stage, shared, scenario.max_total_ms))
        else:
            stages.append(options_for(stage, with_ruled_out, scenario.max_total_ms))
        _ = stages[-1].best_alone  # the long step, taken here so that the bar shows it
    while True:
        plans = _plans(scenario, stages)
        if run:
            job = partial(_after_running, only_deadlines=only_deadlines)
            stages = on_all_cores("Running verifiers", job, plans)
        # A stage has new options only if its run was slower than its range allowed.
        if all(options is plan.options for options, plan in zip(stages, plans, strict=True)):
            return Plan(scenario, tuple(plans))
