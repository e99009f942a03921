"""The frozen results behind a report's tables and plots, which only its page needs."""

from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated

from pqboot.base.progress import counting
from pqboot.base.records import Name, counted, estimated
from pqboot.costs.costing import Costs
from pqboot.devices.pricing import Price, Unpriced
from pqboot.explore.front import front
from pqboot.explore.limits import Limit, within
from pqboot.explore.space import ColumnName, Family, Mask
from pqboot.model.catalog import name_of
from pqboot.model.parameter_set import ParameterSet
from pqboot.plan.alternatives import Alternative, BestOfFamily, ranking
from pqboot.plan.answers import sets_of
from pqboot.plan.choice import Plan, StagePlan
from pqboot.plan.comparison import OnDevice, OtherDevice, comparison
from pqboot.plan.gates import GateStep, steps
from pqboot.plan.options import StageOptions
from pqboot.plan.signers import RapidOption, RedundancyOption, rapid_options, redundancy_options

_AXES: tuple[ColumnName, ...] = ("signature_bytes", "check_ms")
_MOST_STANDARD_SETS = 14
_WIDTHS = range(1, 9)


@dataclass(frozen=True)
class PlottedSet:
    """The size and time of a stage's whole check with one set, under the names that plots read."""

    name: Name
    signature_bytes: Annotated[int, counted("Signature", "bytes")]
    verify_ms_bound: Annotated[float, estimated("Time", "ms")]


@dataclass(frozen=True)
class StageEvidence:
    limits: list[Limit]  # those on cost, which leaves out the ones on security
    candidates: int
    alternatives: list[Alternative]
    sets: list[ParameterSet]  # of the alternatives
    families: list[BestOfFamily]
    rapid: list[RapidOption]
    redundancy: list[RedundancyOption]
    fronts: dict[str, list[PlottedSet]]  # of the stateless sets, and of the stateful ones
    standard_sets: list[PlottedSet]
    price: Price | None  # of the first of `sets`, for a mean signature
    # For the first hash-based one of `sets`: its signature's bytes and price at each digit width.
    by_width: dict[int, tuple[int, Price]]


@dataclass(frozen=True)
class Evidence:
    stages: tuple[StageEvidence, ...]
    compared: list[OnDevice]
    gates: list[GateStep]


def _plotted(options: StageOptions, rows: Iterable[int]) -> list[PlottedSet]:
    sizes, times = (options[axis] for axis in _AXES)
    return [
        PlottedSet(name_of(options.table.set_at(row)), int(sizes[row]), float(times[row]))
        for row in rows
    ]


def _fronts(options: StageOptions, among: Mask) -> dict[str, list[PlottedSet]]:
    """Return those of size and time, whatever the policy, among sets that the signer can afford."""
    usable, kinds = within(options, options.signer_limits, among), options.table.kinds
    return {
        kind: _plotted(options, front(options, _AXES, usable & kinds[kind]).tolist())
        for kind in ("stateless", "stateful")
        if kind in kinds
    }


def _group_of(family: Family) -> Hashable:
    """Return a family's group: its scheme and status, and for a stateless scheme its hash."""
    grid = family.grid
    return grid.scheme, family.status, None if grid.stateful else grid.primitives[0]


def _standard_sets(plan: StagePlan, among: Mask) -> list[PlottedSet]:
    """Return the set that is shown, and the unbeaten standard sets of each group.

    HSS is left out, since its sets would only crowd the labels of the LMS sets beside them.
    """
    options, table, shown = plan.options, plan.options.table, plan.shown_row
    rows = [shown] if shown is not None and options.priced[shown] else []
    named = [x for x in table.families if x.status != "custom" and x.grid.scheme != "hss"]
    for group in dict.fromkeys(map(_group_of, named)):
        members = table.where(lambda x: x.bundled and _group_of(x) == group)  # noqa: B023
        rows += front(options, _AXES, among & members).tolist()
    return _plotted(options, list(dict.fromkeys(rows))[:_MOST_STANDARD_SETS])


def stage_evidence(plan: StagePlan, alternatives: list[Alternative]) -> StageEvidence:
    options, stage, sets = plan.options, plan.built_stage, sets_of(alternatives)
    one_build = options.by_build.get(stage.build.optimize, True)  # so that no set is plotted twice
    plotted = options.secure & options.priced & one_build
    stateful = plan.chosen.with_state if plan.chosen else None

    def mean_price(chosen: ParameterSet) -> Price:
        return Costs(chosen, stage.workload).verify_price("mean")

    price = mean_price(sets[0]) if sets and alternatives[0].record.time.check_ms else None
    by_width = {}
    if trees := next(filter(None, (each.hash_based for each in sets)), None):
        with suppress(Unpriced):
            widened = {lg_w: trees.with_lg_w(lg_w) for lg_w in _WIDTHS}
            by_width = {lg_w: (x.signature_bytes, mean_price(x)) for lg_w, x in widened.items()}
    return StageEvidence(
        limits=[x for x in options.limits + options.footprints.limits if not x.is_least],
        candidates=len(options.table),
        alternatives=alternatives,
        sets=sets,
        families=ranking(plan),
        rapid=rapid_options(stage, stateful) if stateful and stateful.takes_trials else [],
        redundancy=redundancy_options(stage, stateful) if stateful else [],
        fronts=_fronts(options, plotted),
        standard_sets=_standard_sets(plan, plotted),
        price=price,
        by_width=by_width,
    )


def evidence(
    plan: Plan, alternatives: Sequence[list[Alternative]], devices: Sequence[OtherDevice]
) -> Evidence:
    stages = tuple(map(stage_evidence, counting("Weighing families", plan.stages), alternatives))
    compared = comparison(plan, devices) if plan.scenario.compare_devices else []
    return Evidence(stages, compared, steps(compared))
