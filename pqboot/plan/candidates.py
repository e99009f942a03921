"""What the planner weighs: the sets that could serve a stage, and the form that the stage takes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pqboot.devices.engines import Placement
from pqboot.explore.shapes.pruning import rounded
from pqboot.explore.space import Proposal, enumerate_sets
from pqboot.model.parameter_set import ParameterSet
from pqboot.plan.options import StageOptions
from pqboot.plan.scenario import Scenario
from pqboot.plan.stage import Stage
from pqboot.plan.timing import as_used_by


def _sets(stages: Sequence[Stage], with_ruled_out: bool) -> list[Proposal]:
    """Return the sets that could serve all of these stages."""
    pinned = [Proposal(each) for each in dict.fromkeys(x.set for x in stages if x.set)]
    if pinned and not with_ruled_out:
        return pinned
    first, *others = (stage.requirements for stage in stages)
    needed = replace(
        first,
        others=tuple(others),
        variants=any(stage.scope.variants for stage in stages),
        custom=with_ruled_out or all(stage.policy.allows_custom for stage in stages),
        for_code_size=any(stage.limits.max_code_bytes for stage in stages),
    )
    schemes = dict.fromkeys(scheme for stage in stages for scheme in stage.scope.schemes)
    hashes = dict.fromkeys(name for stage in stages for name in stage.scope.plain_hashes)
    levels = [bits for stage in stages for bits in stage.policy.levels]
    # A target lists its sets whole: the search of shapes would pass over one that another beats.
    taken = [each for stage in stages if stage.target for each in stage.target.sets.names]
    found = enumerate_sets(schemes, hashes, needed, levels, with_grids=with_ruled_out or not taken)
    listed = {each.chosen for each in pinned + found if not each.chosen.rows} if taken else set()
    return pinned + [Proposal(each) for each in dict.fromkeys(taken) if each not in listed] + found


def proposals_for(stages: Sequence[Stage], with_ruled_out: bool) -> list[Proposal]:
    """Return those sets, once for each build that the stages weigh."""
    sets = _sets(stages, with_ruled_out)
    builds = dict.fromkeys(optimize for stage in stages for optimize in stage.builds)
    return [each._replace(optimize=optimize) for optimize in builds for each in sets] or sets


def _may_serve(stage: Stage, chosen: ParameterSet) -> bool:
    """Return false if the signer lacks a state that the set needs, or the set is plainly weak."""
    if chosen.stateful and (not stage.stateful or np.all(chosen.capacity < stage.signatures)):
        return False
    return not chosen.hash_based or 8 * chosen.hash_based.n >= stage.security_bits


def options_for(stage: Stage, with_ruled_out: bool, total_ms: float | None) -> StageOptions:
    """Return the options of a stage that has a verifier of its own.

    Without `with_ruled_out`, a set that can never serve is priced only if nothing else fits, when
    it may be the nearest.
    """
    proposals = proposals_for([stage], with_ruled_out)
    if not with_ruled_out and (likely := [x for x in proposals if _may_serve(stage, x.chosen)]):
        options = StageOptions.of(stage, likely, total_ms)
        if len(likely) == len(proposals) or options.best_alone is not None:
            return options
    return StageOptions.of(stage, proposals, total_ms)


def _tried(stage: Stage, total_ms: float | None) -> StageOptions:
    return options_for(stage, with_ruled_out=False, total_ms=total_ms)


def _merit(options: StageOptions) -> tuple[float, ...]:
    """Return a key by which the best of several forms of one stage comes first.

    Those that fit come in the order of their figures, then any that may fit, and then the rest.
    """
    row = options.least_in_size_limits(options.fitting, options.objective)
    if row is None:
        return (1 if options.undecided.any() else 2,)
    return 0, *rounded(np.array([options[name][row] for name in options.objective]))


def _with_best_prehash(stage: Stage, total_ms: float | None) -> Stage:
    """Return the stage with its best digest, if its target takes several and it names none.

    Otherwise a looser policy, which allows a slower digest too, could make the stage worse.
    """
    if len(stage.prehash_choices) < 2:
        return stage
    forms = [stage.model_copy(update={"prehash": each}) for each in stage.prehash_choices]
    return min((_tried(each, total_ms) for each in forms), key=_merit).stage


def _with_best_placement(stages: Sequence[Stage], total_ms: float | None) -> list[Stage]:
    """Return stages that share a verifier, with their best digests and their best use of a
    peripheral whose profile leaves that open.

    A tie goes to software, which needs no driver. If nothing fits, the fastest is nearest.
    """
    if not any(stage.device.peripheral and not stage.device.peripheral.use for stage in stages):
        forms = (_with_best_prehash(stage, total_ms) for stage in stages)
        # A named set that cannot use the peripheral needs no driver. Where the use is open, the tie
        # with software sees to that.
        return [as_used_by(stage, stage.set) if stage.set else stage for stage in forms]

    def merit(forms: Sequence[Stage]) -> tuple[float, ...]:
        tried = [_tried(each, total_ms) for each in forms]
        if worst := max(_merit(options)[0] for options in tried):
            times = (x["check_ms"][x.allowed & x.secure & x.priced] for x in tried)
            return worst, sum(each.min(initial=np.inf) for each in times)
        # The stages' objectives may be in different units, so they are multiplied and not added.
        bests = [(x, x.least_in_size_limits(x.fitting, x.objective)) for x in tried]
        objective = np.prod([x[x.objective[0]][row] for x, row in bests])
        time = sum(x["check_ms"][row] for x, row in bests)
        return 0, *rounded(np.array([objective, time]))

    placed = ([_with_best_prehash(x.placed(use), total_ms) for x in stages] for use in Placement)
    return min(placed, key=merit)


def _hardened_alike(stages: Sequence[Stage]) -> Sequence[Stage]:
    """Return stages that can share pqboot's verifier.

    If one makes a second pass, so do all the others that name no hardening.
    """
    if not any(stage.builds and stage.hardening == "twice" for stage in stages):
        return stages
    alike = []
    for stage in stages:
        is_open = stage.builds and stage.passes == 1 and not stage.build.hardening
        build = stage.build.model_copy(update={"hardening": "twice"}) if is_open else stage.build
        alike.append(stage.model_copy(update={"build": build}))
    return alike


def settled_stages(scenario: Scenario) -> list[Stage]:
    """Return the stages with any open choice of hardening, digest and peripheral made."""
    asked = _hardened_alike(scenario.stages) if scenario.one_verifier else scenario.stages
    sharing = [asked] if scenario.one_verifier else [[stage] for stage in asked]
    return [x for stages in sharing for x in _with_best_placement(stages, scenario.max_total_ms)]
