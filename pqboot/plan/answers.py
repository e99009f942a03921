"""A plan as frozen results: all that a verdict, its advice and its caveats say, and no tables.

`render/` turns these into sentences, and so never has to look at a candidate or plan again.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pqboot import reference
from pqboot.base.progress import counting
from pqboot.explore.limits import Limit
from pqboot.model.catalog import parameter_set
from pqboot.model.parameter_set import ParameterSet
from pqboot.plan.advice import Advice, advice
from pqboot.plan.alternatives import Alternative
from pqboot.plan.assumptions import Assumptions, assumptions
from pqboot.plan.borrowing import Flip, flips
from pqboot.plan.caveats import RaisedCaveat, caveats
from pqboot.plan.chain import chain_limits
from pqboot.plan.choice import Plan, StagePlan
from pqboot.plan.parts import Parts
from pqboot.plan.reasons import Choice, Failure, Fit
from pqboot.plan.remedies import Remedy, remedies
from pqboot.plan.scenario import Scenario
from pqboot.plan.stage import Stage
from pqboot.plan.timing import StageCost
from pqboot.plan.verifier import BuiltVerifier, stage_bytes

if TYPE_CHECKING:
    from pqboot.costs.checking import CheckRun

# Keys and signatures are really made where the bundled signer would take no longer than this.
_RECOMMENDED_SECONDS, _ALTERNATIVE_SECONDS = 6.0, 0.5


@dataclass(frozen=True)
class StageAnswer:
    """A stage's verdict. The set that is `shown` is the recommended one, or else the nearest."""

    place: int
    stage: Stage
    verdict: Fit
    assumptions: Assumptions
    failure: Failure | None
    fails_alone: bool  # whether it has no set even without the rules of the chain
    grounds: Choice | None
    best_alone: ParameterSet | None  # what it would take without the rules of the chain
    shown_set: ParameterSet | None
    shown: StageCost | None
    is_lower_bound: bool  # whether that is all that the time of its signature check is
    parts: Parts | None
    verifier: BuiltVerifier | None
    code_bytes: int | None  # all that can be measured, which is not all if it has `other_code`
    code_is_whole: bool
    caveats: tuple[RaisedCaveat | Flip, ...]

    @property
    def recommended(self) -> StageCost | None:
        return self.shown if self.verdict is Fit.FITS else None

    @property
    def nearest(self) -> StageCost | None:
        return None if self.verdict is Fit.FITS else self.shown

    @property
    def binding(self) -> str | None:
        return self.failure.key if self.failure else None


@dataclass(frozen=True)
class Answer:
    """The verdict on a whole scenario, with what to do about it."""

    scenario: Scenario
    verdict: Fit
    stages: tuple[StageAnswer, ...]
    chain_limits: tuple[Limit, ...]
    totals: dict[str, float | None]  # of `boot_ms`, `signature_bytes` and `public_key_bytes`
    remedies: dict[tuple[int, ...], list[Remedy]]  # by the stages that they mend
    advice: tuple[list[Advice], ...]  # for each stage

    @property
    def fits(self) -> bool:
        return self.verdict is Fit.FITS


@dataclass(frozen=True)
class CheckedSets:
    """Each stage's alternatives, and the check of their hash counts against the C reference."""

    alternatives: tuple[list[Alternative], ...]
    runs: list["CheckRun"]  # none without the C extension

    @property
    def all_match(self) -> bool:
        return all(run.match is not False for run in self.runs)


def _code_bytes(plan: StagePlan) -> tuple[int | None, bool]:
    """Return the code of the stage as far as it is known, and whether that is all of it."""
    stage, chosen = plan.built_stage, plan.shown_set
    if not chosen or not chosen.post_quantum or not plan.options.priced[plan.shown_row]:
        return None, False
    if (size := stage_bytes(stage, chosen, "code_bytes")) is not None:
        return size, True
    nothing_else = stage.build.model_copy(update={"other_code_bytes": 0})
    return stage_bytes(
        stage.model_copy(update={"build": nothing_else}), chosen, "code_bytes"
    ), False


def stage_answer(plan: StagePlan) -> StageAnswer:
    options, row = plan.options, plan.shown_row
    code_bytes, code_is_whole = _code_bytes(plan)
    return StageAnswer(
        place=plan.place,
        stage=plan.built_stage,
        verdict=plan.verdict,
        assumptions=assumptions(plan),
        failure=plan.failure,
        fails_alone=plan.fails_alone,
        grounds=plan.grounds if plan.chosen else None,
        best_alone=None if options.best_alone is None else options.table.set_at(options.best_alone),
        shown_set=plan.shown_set,
        shown=plan.shown,
        is_lower_bound=row is not None and bool(options.partial[row]),
        parts=plan.parts,
        verifier=plan.verifier,
        code_bytes=code_bytes,
        code_is_whole=code_is_whole,
        caveats=(*caveats(plan), *flips(plan)),
    )


def answer(plan: Plan) -> Answer:
    return Answer(
        scenario=plan.scenario,
        verdict=plan.verdict,
        stages=tuple(map(stage_answer, counting("Building verifiers", plan.stages))),
        chain_limits=tuple(chain_limits(plan.scenario)),
        totals={
            "boot_ms": plan.total("boot_ms"),
            "signature_bytes": plan.total("signature_bytes"),
            "public_key_bytes": plan.total("public_key_bytes"),
        },
        remedies=remedies(plan),
        advice=tuple(map(advice, plan.stages)),
    )


def sets_of(options: list[Alternative]) -> list[ParameterSet]:
    """Return each of their sets once. The recommended one, or else the nearest, comes first."""
    return list(dict.fromkeys(parameter_set(each.record.cost.name) for each in options))


def checked(stages: Sequence[StageAnswer], others: tuple[list[Alternative], ...]) -> CheckedSets:
    """Check each set that a report shows, on the image and device of the first stage with it."""
    if not reference.available():
        return CheckedSets(others, [])
    from pqboot.costs.checking import MESSAGE_BYTES, check_set

    jobs: dict[ParameterSet, tuple[Stage, float]] = {}
    for each in stages:
        if each.recommended and each.shown_set:
            jobs.setdefault(each.shown_set, (each.stage, _RECOMMENDED_SECONDS))
    for each, shown in zip(stages, others, strict=True):
        for chosen in sets_of(shown):
            jobs.setdefault(chosen, (each.stage, _ALTERNATIVE_SECONDS))
    runs = []
    for chosen, (stage, seconds) in counting("Checking against C", jobs.items()):
        length = min(stage.message_bytes, int(MESSAGE_BYTES.most))
        if stage.verifier_prehash:
            length = stage.verifier_prehash.digest_bytes
        options = reference.Options(cold=stage.device.without_midstates)
        runs += check_set(chosen, length, seconds, options)
    return CheckedSets(others, runs)
