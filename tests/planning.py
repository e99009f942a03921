"""The planner's results as a report gives them: flat rows, with their reasons in words."""

from pqboot import plan
from pqboot.base.records import flat, tabulate
from pqboot.plan import alternatives as others
from pqboot.plan import signers
from pqboot.plan.answers import stage_answer
from pqboot.plan.evidence import stage_evidence
from pqboot.render.caveats import sentences
from pqboot.render.stage import StageReport
from pqboot.render.verdicts import words


class Stage:
    def __init__(self, plan):
        self.plan = plan
        self.recommended = plan.recommended and flat(plan.recommended, words)
        self.nearest = plan.nearest and flat(plan.nearest, words)

    @property
    def reason(self):
        return words(stage_answer(self.plan))

    def __getattr__(self, name):
        return getattr(self.plan, name)


class Plan:
    def __init__(self, plan):
        self.plan, self.stages = plan, tuple(map(Stage, plan.stages))

    def __getattr__(self, name):
        return getattr(self.plan, name)


def make_plan(scenario, run=False, **options):
    return Plan(plan.make_plan(scenario, run=run, **options))


def caveats(stage):
    return sentences(stage_answer(stage.plan))


def stage_json(plan):
    """Return a stage's entry in report.json."""
    return StageReport(stage_answer(plan), stage_evidence(plan, others.alternatives(plan))).data()


def _as_rows(function):
    return lambda *arguments: tabulate(function(*arguments), words).rows


alternatives, ranking = _as_rows(others.alternatives), _as_rows(others.ranking)
rapid_options = _as_rows(signers.rapid_options)
redundancy_options = _as_rows(signers.redundancy_options)
