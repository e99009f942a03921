"""Steered runs of one binary."""

import random
from collections.abc import Sequence
from typing import NamedTuple

from pqboot.costs.costing import Costs, Workload
from pqboot.model import work
from pqboot.model.primitives import PREHASHES
from pqboot.model.steps import StepSummary
from pqboot.rom.steering import Phases, SteeredBoard, values_with
from pqboot.studies.own_code.experiment import TrialBuild


class Run(NamedTuple):
    """One pass."""

    trial: TrialBuild
    image_bytes: int
    signed_values: Sequence[bytes]
    phases: Phases

    @property
    def cycles(self) -> int:
        return sum(self.phases)

    @property
    def bill(self) -> work.Bill:
        chip, _, chosen, prehash = self.trial
        costs = Costs(chosen, Workload(1, self.image_bytes, PREHASHES.get(prehash or "")))
        steps = chosen.steps_for(self.signed_values)
        costs.steps = StepSummary(steps, steps, steps)
        return work.without_midstates(costs.verify_bill("max"), chip.cold)


def run(trial: TrialBuild, image_bytes: int, signed_values: Sequence[bytes], skew: int = 0) -> Run:
    phases = SteeredBoard.of(trial.design, image_bytes, signed_values, skew).phases()
    return Run(trial, image_bytes, signed_values, phases)


def repeated(trial: TrialBuild, byte: int) -> list[bytes]:
    """Signed values of one byte throughout. 0xff leaves the fewest steps, where those can vary."""
    if ground := trial.chosen.example_digests(byte):
        return ground.values
    trees = trial.chosen.hash_based
    return [bytes([byte]) * trees.n] * trees.trees if trees else []


def pricing_runs(trial: TrialBuild) -> list[Run]:
    """They vary the image, the steps, and the chains that need no step.

    The last is the first again, with its flash out of line.
    """
    usual = values_with(trial.chosen, trial.chosen.steps().mean)
    jobs = (32, usual), (20_000, repeated(trial, 0xFF)), (1_500, repeated(trial, 0xAA))
    return [*(run(trial, *job) for job in jobs), run(trial, *jobs[0], skew=1)]


def held_out_runs(trial: TrialBuild) -> list[Run]:
    """A digest at the bound on steps, a short image at the mean, and a long one at the bound."""
    generator, steps = random.Random(trial.chosen.spec), trial.chosen.step_summary(2**20)
    jobs = (
        (32, steps.bound),
        (generator.randrange(1 << 12), steps.mean),
        (generator.randrange(1 << 15, 1 << 18), steps.bound),
    )
    return [run(trial, size, values_with(trial.chosen, count)) for size, count in jobs]
