"""`report`, `compare` and `gates`."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from pqboot.base.cache import one_job
from pqboot.base.progress import doing
from pqboot.base.records import INLINE, Field, to_frame
from pqboot.base.workers import threads
from pqboot.devices.profile import DeviceLike
from pqboot.plan import ScenarioLike, load_scenario
from pqboot.plan.answers import Answer, CheckedSets, StageAnswer
from pqboot.plan.assumptions import Assumptions
from pqboot.plan.comparison import OnDevice, comparison_records
from pqboot.plan.findings import Findings
from pqboot.plan.gates import steps
from pqboot.plan.reasons import Fit
from pqboot.plan.timing import StageCost
from pqboot.render import comparison
from pqboot.render.document import Block, Document, drawn
from pqboot.render.folder import ReportKind, check_output, publish
from pqboot.render.scenario import ScenarioReport, stage_sections
from pqboot.render.verdicts import words

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Recommendation:
    stage: Annotated[str, Field("Stage")]
    name: Annotated[None, Field("Set")]  # the record has it, if there is one
    verdict: Annotated[Fit, Field("Verdict")]
    assuming: Annotated[Assumptions, Field("Assuming")]
    record: Annotated[StageCost | None, INLINE]
    reason: Annotated[StageAnswer, Field("Reason")]


@dataclass(frozen=True)
class Report:
    """In Jupyter it shows as the page itself."""

    findings: Findings = field(repr=False)

    @classmethod
    def of(cls, scenario: ScenarioLike) -> "Report":
        return cls(Findings(load_scenario(scenario)))

    @property
    def answer(self) -> Answer:
        return self.findings.answer

    @property
    def checked(self) -> CheckedSets:
        return self.findings.checked

    @property
    def ok(self) -> bool:
        """Return whether every stage fits, and every check against C matched."""
        return self.answer.fits and self.checked.all_match

    @property
    def records(self) -> list[Recommendation]:
        return [
            Recommendation(x.stage.name, None, x.verdict, x.assumptions, x.recommended, x)
            for x in self.answer.stages
        ]

    @property
    def recommended(self) -> "pd.DataFrame":
        """A cost record for each stage's image, with the reason for it."""
        return to_frame(self.records, words)

    def alternatives(self, stage: int) -> "pd.DataFrame":
        """The best draft, custom and stateful sets for a stage, counted from 0."""
        return to_frame(self.checked.alternatives[stage], words)

    @cached_property
    def _sections(self) -> list[Block]:
        return stage_sections(self.answer, self.findings.evidence)

    @cached_property
    def document(self) -> Document:
        """Return the page. Its tables and plots are worked out only now."""
        results = self.answer, self.checked, self.findings.evidence
        return ScenarioReport(*results, self._sections).document

    def _publish(self, folder: Path) -> None:
        with threads(1) as pool:  # The checks run in C, outside Python's lock.
            drawing = pool.submit(lambda: drawn(self._sections))
            _ = self.checked
            drawing.result()
        publish(self.document, folder)

    def _repr_html_(self) -> str:
        return self.document._repr_html_()


def report(scenario: ScenarioLike, output: str | Path | None = None) -> Report:
    """Recommends a set for each stage, and writes the report into `output` if that is given.

    >>> stage = {"image_bytes": "32 KiB", "signatures": 1000, "stateful": True}
    >>> report({"device": "opentitan", "stage": [stage]}).recommended.name.tolist()
    ['LMS_SHAKE_M24_H10/LMOTS_SHAKE_N24_W1']
    """
    if output is not None:
        check_output(Path(output), ReportKind.SCENARIO)
    with one_job():
        with doing("Choosing a set for each stage"):
            result = Report.of(scenario)
        if output is not None:
            with doing("Writing the report"):
                result._publish(Path(output))
        _ = result.checked  # now, and not when a notebook first asks
    return result


def compared(
    scenario: ScenarioLike, devices: Iterable[DeviceLike], output: str | Path | None
) -> list[OnDevice]:
    if output is not None:
        check_output(Path(output), ReportKind.COMPARISON)
    scenario = load_scenario(scenario)
    records = comparison_records(scenario, devices)
    if output is not None:
        publish(comparison.document(scenario.title, records, steps(records)), Path(output))
    return records


def compare(
    scenario: ScenarioLike, *devices: DeviceLike, output: str | Path | None = None
) -> "pd.DataFrame":
    """For each stage and device: the best set, its time, and that of the scenario's own choice.

    `output` gets the same as a page, with a plot of gates against boot time.

    >>> compare("microcontroller", "cortex-m4").device.tolist()
    ['stm32f439-hash', 'cortex-m4', 'stm32f439-hash', 'cortex-m4']
    """
    return to_frame(compared(scenario, devices, output), words)


def gates(scenario: ScenarioLike, *devices: DeviceLike) -> "pd.DataFrame":
    """For each device with an area: the whole boot's time, and what it saves over a smaller one.

    >>> gates("wagner", "ibex-sha2").over.tolist()[-1]
    'ibex-sha2'
    """
    return to_frame(steps(comparison_records(scenario, devices)))
