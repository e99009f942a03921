"""All that a report says of a scenario, worked out in pieces that an edit can leave as they were.

Unless a rule ties them together, each stage is planned by itself, and its results are remembered.
"""

import math
import shutil
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

from pqboot import reference, rom
from pqboot.base.cache import is_wanted, remembered
from pqboot.base.workers import fill_the_cache, on_all_cores
from pqboot.devices.processors import Compiler, Processor
from pqboot.model.primitives import OWN_HASHES
from pqboot.model.schemes import BUNDLED_SCHEMES, SCHEMES
from pqboot.plan.alternatives import Alternative, alternatives
from pqboot.plan.answers import Answer, CheckedSets, answer, checked
from pqboot.plan.chain import chain_limits
from pqboot.plan.choice import Plan, make_plan, worst
from pqboot.plan.comparison import OtherDevice, other_devices
from pqboot.plan.evidence import Evidence, evidence
from pqboot.plan.gates import steps
from pqboot.plan.remedies import Remedy
from pqboot.plan.scenario import Scenario
from pqboot.rom.toolchain import gcc_version

_T = TypeVar("_T")


def _tools(scenario: Scenario) -> list[object]:
    """Return what a plan depends on, beside its scenario and pqboot's own files and libraries."""
    found: list[object] = [rom.available(), reference.available()]
    for stage in scenario.stages:
        for device in (stage.device, *scenario.compare_devices):
            if Compiler.GCC in (device.compiler, stage.build.compiler):
                cpus = (each for each in Processor if each in (stage.build.cpu, device.cpu))
                compilers = [cpu.target.gcc for cpu in cpus]
                found += [shutil.which(gcc.program) and gcc_version(gcc) for gcc in compilers]
    return found


def _has_own_formulas() -> bool:
    """No key could tell a user's formula from its next version, so nothing is then remembered."""
    return bool(OWN_HASHES or set(SCHEMES) - set(BUNDLED_SCHEMES))


class _Piece:
    """Stages that are planned together, if anything about them is not remembered."""

    def __init__(self, scenario: Scenario, devices: Sequence[OtherDevice]) -> None:
        """The `devices` to compare on, and their names, follow from the whole chain."""
        self._scenario, self._devices = scenario, devices
        self._plan: Plan | None = None

    def _planned(self) -> Plan:
        self._plan = self._plan or make_plan(self._scenario)
        return self._plan

    @property
    def _inputs(self) -> object:
        return self._scenario, self._devices, _tools(self._scenario)

    def _remembered(self, kind: str, work: Callable[[], _T]) -> _T:
        return work() if _has_own_formulas() else remembered(kind, self._inputs, work)

    @property
    def is_wanted(self) -> bool:
        return not _has_own_formulas() and is_wanted("answers", self._inputs)

    def remember_all(self) -> None:
        _, others = self.answered()
        self.evidence(others)

    def answered(self) -> tuple[Answer, list[list[Alternative]]]:
        def work() -> tuple[Answer, list[list[Alternative]]]:
            return answer(self._planned()), list(map(alternatives, self._planned().stages))

        return self._remembered("answers", work)

    def evidence(self, others: Sequence[list[Alternative]]) -> Evidence:
        def work() -> Evidence:
            return evidence(self._planned(), others, self._devices)

        return self._remembered("evidence", work)


def _moved(remedy: Remedy, place: int) -> Remedy:
    changes = (x if x.place is None else replace(x, place=place) for x in remedy.changes)
    return replace(remedy, changes=tuple(changes), places=(place,))


def _joined(scenario: Scenario, each: Sequence[Answer]) -> Answer:
    """Return the answer for a chain, from those for each of its stages alone."""
    totals: dict[str, float | None] = {}
    for name in each[0].totals:
        known = [figure for own in each if (figure := own.totals[name]) is not None]
        totals[name] = math.fsum(known) if len(known) == len(each) else None
    return Answer(
        scenario=scenario,
        verdict=worst(own.verdict for own in each),
        stages=tuple(replace(own.stages[0], place=place) for place, own in enumerate(each)),
        chain_limits=(),
        totals=totals,
        remedies={
            (place,): [_moved(remedy, place) for remedy in ways]
            for place, own in enumerate(each)
            for ways in own.remedies.values()
        },
        advice=tuple(own.advice[0] for own in each),
    )


class Findings:
    """A scenario's answer. Its checks and its page's evidence wait until they are needed."""

    def __init__(self, scenario: Scenario, in_pieces: bool = True) -> None:
        is_split = in_pieces and not scenario.one_verifier and not chain_limits(scenario)
        devices = other_devices(scenario, scenario.compare_devices)
        groups = [(stage,) for stage in scenario.stages] if is_split else [scenario.stages]
        untitled = {"title": "", "description": ""}
        self._pieces = [
            _Piece(scenario.model_copy(update=untitled | {"stages": x}), devices) for x in groups
        ]
        fill_the_cache("Choosing sets", [x.remember_all for x in self._pieces if x.is_wanted])
        found = on_all_cores("Choosing sets", _Piece.answered, self._pieces)
        answers, self._others = zip(*found, strict=True)
        whole = _joined(scenario, answers) if is_split else replace(answers[0], scenario=scenario)
        self.answer: Answer = whole

    @cached_property
    def checked(self) -> CheckedSets:
        return checked(self.answer.stages, tuple(own for piece in self._others for own in piece))

    @cached_property
    def evidence(self) -> Evidence:
        jobs = list(zip(self._pieces, self._others, strict=True))
        each = on_all_cores("Comparing", lambda job: _Piece.evidence(*job), jobs)
        compared = [row for piece in each for row in piece.compared]
        return Evidence(tuple(x for piece in each for x in piece.stages), compared, steps(compared))
