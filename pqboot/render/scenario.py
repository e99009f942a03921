"""A scenario's report."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

from pqboot import reference
from pqboot.base.figures import cell
from pqboot.base.progress import counting
from pqboot.base.records import INLINE, Field, estimated, tabulate
from pqboot.costs.checking import MESSAGE_BYTES, CheckRun, check_set
from pqboot.devices.profile import Device
from pqboot.explore.space import Figure
from pqboot.model.catalog import parameter_set
from pqboot.model.parameter_set import ParameterSet
from pqboot.plan import Plan, Stage
from pqboot.plan.chain import chain_limits
from pqboot.plan.comparison import OnDevice, comparison
from pqboot.plan.gates import steps
from pqboot.plan.timing import StageCost
from pqboot.plan.verifier import Verifier
from pqboot.render import limits, overview, targets
from pqboot.render.advice import Item, items, paragraphs, said_once
from pqboot.render.comparison import blocks as compared_blocks
from pqboot.render.document import CHECKS, Block, Column, Document, Fold, Heading, Table, Text
from pqboot.render.stage import StageReport
from pqboot.render.verdicts import words

# Keys and signatures are really made where the bundled signer would take no longer than this.
_RECOMMENDED_SECONDS, _ALTERNATIVE_SECONDS = 6.0, 0.5
_TOTALS: dict[Figure, str] = {
    "boot_ms": "ms at each boot",
    "signature_bytes": "bytes of signatures",
    "public_key_bytes": "bytes of keys",
}
_TIMES = (
    "stage",
    Column("flash_ms", "Flash, ms"),
    "digest_ms",
    Column("verify_ms_bound", "One verification, ms"),
    *("hybrid_ms", Column("hardening_ms", "Hardening, ms"), "passes"),
    *(Column("check_ms", "Whole check, ms"), Column("check_ms_high", "With margin, ms")),
)
_RESOURCES = (
    *("stage", "stored_signature_bytes", "stored_key_bytes", "security_bits", "quantum_bits"),
    *("nist_category", "code_bytes", "stack_bytes", "ram_bytes", "keygen_seconds", "sign_seconds"),
)


@dataclass(frozen=True)
class _Chosen:
    stage: Annotated[str, Field("Stage")]
    record: Annotated[StageCost, INLINE]
    verifier: Annotated[Verifier | None, INLINE]
    range: Annotated[str | None, estimated("Its range", "ms")]


@dataclass(frozen=True)
class _Constant:
    what: Annotated[str, Field("What")]
    kind: Annotated[str, Field("Kind")]
    cycles: Annotated[str, estimated("Cycles")]
    source: Annotated[str, Field("Source")]


def _constants(device: Device) -> Iterator[_Constant]:
    """Of pqboot's own verifier, the prices are too many to show."""
    for function, unit in () if device.builds else device.hashes.items():
        prices = (
            f"{cell(value)} a {key.removesuffix('_cycles').replace('_', ' ')}"
            for key, value in unit
            if key.endswith("_cycles") and value
        )
        kind = (
            unit.kind + ", no midstate" * (not unit.restores_state) + ", borrowed" * unit.borrowed
        )
        yield _Constant(function, kind, ", ".join(prices), unit.source or "not stated")
    for name, operation in device.operations.items():
        if device.builds and parameter_set(name).post_quantum:
            continue
        kind = "whole verification" if operation.includes_hashing else "arithmetic"
        kind += ", a lower bound" * operation.partial
        yield _Constant(name, kind, cell(operation.cycles), operation.source or "not stated")


def _error(device: Device) -> str:
    accuracy = device.accuracy
    if accuracy.worst_error is None:
        return (
            f"The error of the times on {device.name} is unknown: its profile has not been tested "
            "against timings that it was not fitted to."
        )
    median = "" if accuracy.median_error is None else f"{accuracy.median_error:.1%} typically and "
    text = (
        f"Times on {device.name} are estimates. Against {accuracy.points} timings that its profile "
        f"was not fitted to, they were off by {median}{accuracy.worst_error:.1%} at worst."
    )
    if accuracy.rivals:
        text += " That holds for the jobs that were timed; any other has a range of its own."
    if any(unit.borrowed for unit in device.hashes.values()):
        text += " It does not cover the borrowed prices, which were never timed on this device."
    return text


def _whose_code(device: Device) -> str:
    if not device.builds:
        return "The profile times other code than pqboot's verifier, so the code size is unknown."
    return (
        "Times and sizes are those of pqboot's own verifier, in a simulator that follows the "
        "processor's pipeline and counts the waits for an engine. It is not silicon: wait states "
        "in memory come on top."
    )


class ScenarioReport:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.stages = [StageReport(stage) for stage in plan.stages]

    @cached_property
    def checks(self) -> list[CheckRun]:
        """Each set once, on the image and device of the first stage that shows it."""
        jobs: dict[ParameterSet, tuple[Stage, float]] = {}
        for plan in self.plan.stages:
            if plan.chosen:
                jobs.setdefault(plan.chosen, (plan.stage, _RECOMMENDED_SECONDS))
        for report in counting("Weighing alternatives", self.stages):
            for chosen in report.shown_sets:
                jobs.setdefault(chosen, (report.plan.stage, _ALTERNATIVE_SECONDS))
        runs = []
        for chosen, (stage, seconds) in counting("Checking against C", jobs.items()):
            length = min(stage.message_bytes, int(MESSAGE_BYTES.most))
            length = stage.verifier_prehash.digest_bytes if stage.verifier_prehash else length
            runs += check_set(chosen, length, seconds, reference.Options(cold=stage.device.cold))
        return runs

    @property
    def checks_pass(self) -> bool:
        return all(run.match is not False for run in self.checks)

    @cached_property
    def compared(self) -> list[OnDevice]:
        devices = self.plan.scenario.compare_devices
        return comparison(self.plan, devices) if devices else []

    @cached_property
    def verdict(self) -> str:
        return overview.verdict(self.plan, self.checks_pass)

    @cached_property
    def advice(self) -> list[Item]:
        return items(self.plan)

    @cached_property
    def caveats(self) -> list[str]:
        each = (([x.plan.place], text) for x in self.stages for text in x.caveats)
        return said_once(self.plan, each)

    def _answer(self) -> Iterator[Block]:
        yield overview.overview(self.plan, self.checks_pass)
        urgent, rest = paragraphs(self.plan, self.advice)
        yield Heading("What to do")
        yield from (Text(each, "warning") for each in urgent)
        yield from map(Text, rest)
        if self.caveats:
            yield Heading("Caveats", 3)
            yield from (Text(each, "warning") for each in self.caveats)

    def _chain(self) -> Iterator[Block]:
        plan, rows = self.plan, []
        for report in self.stages:
            if (record := report.plan.recommended) and (times := record.cost.times):
                span = f"{cell(times.verify_ms_low)} to {cell(times.verify_ms_high)}"
                shown = span if times.verify_ms_low else None
                rows.append(_Chosen(report.plan.stage.name, record, report.plan.verifier, shown))
        if not rows:
            return
        yield Heading("The whole chain")
        yield Text(
            "A stage's time is that of its whole check, which is the sum of the parts below. All "
            "of a key's signatures stay under it with 99.9% probability. A deadline must hold "
            "with the margin for the estimate's error."
        )
        yield Table("recommended", rows, _TIMES, words)
        yield Table("resources", rows, _RESOURCES, words, only_shown=True)
        if plan.fits and (held := [limits.stated(x) for x in chain_limits(plan.scenario)]):
            totals = [
                f"{cell(total)} {what}"
                for name, what in _TOTALS.items()
                if (total := plan.total(name)) is not None
            ]
            yield Text(
                f"With {limits.listed(totals)}, the stages meet {limits.listed(held)}. Each "
                "alternative is tested with the other stages as recommended."
            )

    def _grounds(self) -> Iterator[Block]:
        yield Heading("How far to trust the numbers")
        stages = self.plan.scenario.stages
        for number, device in enumerate(dict.fromkeys(stage.device for stage in stages), 1):
            yield Text(f"{_error(device)} {_whose_code(device)}")
            about = f"{device.description}. " if device.description else ""
            held: list[Block] = [Text(each) for each in [about + device.accuracy.note] if each]
            if constants := list(_constants(device)):
                shown = ("what", "kind", "cycles", "source")
                held.append(Table(f"device-{number}", constants, shown))
            if held:
                yield Fold("The profile and its sources", held)
        if self.checks:
            ran = [run.match for run in self.checks if run.match is not None]
            outcome = f"The hash counts behind the times match the C code in all {len(ran)} runs"
            if wrong := ran.count(False):
                outcome = (
                    f"{wrong} of {len(ran)} runs DISAGREE with the model: do not use this report"
                )
            yield Text(f"{outcome}.", "warning" if wrong else "")
            how = Text(
                "Each run compares calls, compressions and bytes in and out, part by part, for "
                "the digits that it really had. Where making a key would take more than seconds, "
                "it was not run, and the verifier was given a random signature, on which it does "
                "the same work."
            )
            yield Fold("The hash counts", [how, Table("checks", self.checks, CHECKS)])
        for number, target in enumerate(dict.fromkeys(x.target for x in stages if x.target), 1):
            yield Heading(f"Target {target.name}", 3)
            yield Text(targets.summary(target))
            yield Table(f"target-{number}", [*targets.facts(target)], ("what", "takes", "source"))
        yield Heading("Policy and security", 3)
        for each in dict.fromkeys(stage.policy for stage in stages):
            yield Text(
                f"Policy {each.name}, as of {each.as_of}: {each.description}. {each.source}."
            )
        yield Text(
            "Classical bits are the least of 8n, the hash's own strength, and the FORS term after "
            "all the signatures. For a hash-based set, quantum bits are half of that. They leave "
            "out faults, side channels, a reused one-time key, and the slack in the security "
            "proofs."
        )

    def _blocks(self) -> Iterator[Block]:
        yield from self._answer()
        yield from self._chain()
        for stage in self.stages:
            yield from stage.details(self.stages[: stage.plan.place])
        if self.compared:
            yield from compared_blocks(self.compared)
        yield from self._grounds()

    @cached_property
    def document(self) -> Document:
        plan, blocks = self.plan, list(self._blocks())
        families = [row for stage in self.stages for row in stage.ranking]
        data = {
            "format": 1,
            "title": plan.scenario.title,
            "fits": plan.fits,
            "result": str(plan.verdict),
            "checks_pass": self.checks_pass,
            "verdict": self.verdict,
            "advice": [item.data() for item in self.advice],
            "boot_parts": [{"part": x.label, "ms": x.ms} for x in overview.parts(plan)],
            "totals": {column: plan.total(column) for column in _TOTALS},
            "stages": [stage.data() for stage in self.stages],
            "checks": tabulate(self.checks).rows,
            "devices_compared": tabulate(self.compared, words).rows,
            "gates": tabulate(steps(self.compared)).rows,
            "basis": tabulate([*families, *self.checks], words).bases,
        }
        return Document(plan.scenario.title, plan.scenario.description, blocks, data)
