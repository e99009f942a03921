"""The set that each stage is rehearsed with: the user's, or else the recommended one."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TypeVar

from pqboot.base.errors import InputError, Refused
from pqboot.model.catalog import SetLike, name_of, parameter_set
from pqboot.model.parameter_set import ParameterSet
from pqboot.plan import Scenario, Stage, make_plan
from pqboot.plan.image_once import allows_image_once, refusal
from pqboot.rehearsal.steps import find_stage
from pqboot.render.verdicts import rule, words
from pqboot.rom.hardening import IMAGE_ONCE

StageKey = TypeVar("StageKey", bound=int | str)  # its number or its name


def _own_sets(scenario: Scenario, sets: Mapping[StageKey, SetLike]) -> list[ParameterSet | None]:
    chosen = [stage.set for stage in scenario.stages]
    for stage in sorted(sets, key=lambda each: each != "all"):  # one stage's choice beats "all"
        if not (own := parameter_set(sets[stage])).post_quantum:
            raise InputError(
                f"set = {name_of(own)}: must be post-quantum; to add a classical signature, name "
                "it in the stage's `hybrid` setting"
            )
        if stage == "all":
            chosen = [own] * len(chosen)
        else:
            chosen[find_stage(scenario.stages, stage) - 1] = own
    return chosen


def choices(
    scenario: Scenario, sets: Mapping[StageKey, SetLike], numbers: Sequence[int]
) -> Iterator[tuple[Stage, ParameterSet]]:
    """Yield the stages of these numbers, with their sets and the builds that a report gives."""
    own = _own_sets(scenario, sets)
    plan = (
        None
        if all(own[number - 1] for number in numbers)
        else make_plan(scenario, only_deadlines=True)
    )
    for number in numbers:
        stage, chosen = scenario.stages[number - 1], own[number - 1]
        if chosen is None:
            assert plan
            planned = plan.stages[number - 1]
            stage, chosen = planned.built_stage, planned.chosen
            if chosen is None:
                why = words(planned.failure)
                raise Refused(f"stage {number} ({stage.name}): {why} Name a set with --set.")
        elif stage.device.peripheral or len(stage.builds) > 1:
            alone = {"title": "", "stages": [stage.model_copy(update={"set": chosen})]}
            planned = make_plan(Scenario.checked(alone, stage.name), False, run=False).stages[0]
            stage = planned.built_stage.model_copy(update={"set": stage.set})
        if stage.hardening == IMAGE_ONCE and not allows_image_once(stage, chosen):
            why = rule(refusal(stage))
            raise Refused(f"stage {number} ({stage.name}), with {name_of(chosen)}: {why}")
        yield stage, chosen
