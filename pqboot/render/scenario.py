"""A scenario's report."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

from pqboot.base.figures import cell
from pqboot.base.records import INLINE, Field, estimated, tabulate
from pqboot.devices.profile import Device
from pqboot.model.catalog import parameter_set
from pqboot.plan.answers import Answer, CheckedSets
from pqboot.plan.evidence import Evidence
from pqboot.plan.timing import StageCost
from pqboot.plan.verifier import BuiltVerifier
from pqboot.render import boards, caveats, limits, overview, targets
from pqboot.render.advice import items, paragraphs, said_once
from pqboot.render.comparison import blocks as compared_blocks
from pqboot.render.document import CHECKS, Block, Column, Document, Fold, Heading, TableBlock, Text
from pqboot.render.ranges import with_ranges
from pqboot.render.stage import StageReport
from pqboot.render.verdicts import words

_LEADING_ADVICE = 3  # paragraphs, between the verdict and the table
_TOTALS: dict[str, str] = {
    "boot_ms": "ms at each boot",
    "signature_bytes": "bytes of signatures",
    "public_key_bytes": "bytes of keys",
}
_TIMES = (
    "stage",
    Column("flash_ms", "Flash, ms"),
    "digest_ms",
    Column("verify_ms_bound", "One verification, ms"),
    "hybrid_ms",
    Column("hardening_ms", "Hardening, ms"),
    "passes",
    Column("check_ms", "Whole check, ms"),
    Column("check_ms_high", "With margin, ms"),
)
_RESOURCES = (
    "stage",
    "stored_signature_bytes",
    "stored_key_bytes",
    "security_bits",
    "quantum_bits",
    "nist_category",
    "code_bytes",
    "stack_bytes",
    "ram_bytes",
    "keygen_seconds",
    "sign_seconds",
)


@dataclass(frozen=True)
class _Chosen:
    stage: Annotated[str, Field("Stage")]
    record: Annotated[StageCost, INLINE]
    verifier: Annotated[BuiltVerifier | None, INLINE]
    range: Annotated[str | None, estimated("Its range", "ms")]


@dataclass(frozen=True)
class _Constant:
    what: Annotated[str, Field("What")]
    kind: Annotated[str, Field("Kind")]
    cycles: Annotated[str, estimated("Cycles")]
    source: Annotated[str, Field("Source")]


def _constants(device: Device) -> Iterator[_Constant]:
    """Yield a profile's prices, but not those of pqboot's verifier, which are too many to show."""
    hashes = {} if device.builds else device.hashes
    for function, unit in hashes.items():
        prices = (
            f"{cell(value)} a {key.removesuffix('_cycles').replace('_', ' ')}"
            for key, value in unit
            if key.endswith("_cycles") and value
        )
        kind = str(unit.kind)
        if not unit.restores_state:
            kind += ", no midstate"
        if unit.borrowed:
            kind += ", borrowed"
        yield _Constant(function, kind, ", ".join(prices), unit.source or "not stated")
    for name, operation in device.operations.items():
        if device.builds and parameter_set(name).post_quantum:
            continue
        kind = "whole verification" if operation.includes_hashing else "arithmetic"
        if operation.partial:
            kind += ", a lower bound"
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
    if accuracy.simulator_error:
        text += (
            " Those timings were simulated, and the chip may differ from the simulator by "
            f"{100 * accuracy.simulator_error:g}%. A deadline's margin covers both."
        )
    if device.peripheral:
        text += (
            " That error is for hashes in software. The code around a peripheral's driver is "
            "priced far less exactly, so those times have a wider range."
        )
    if accuracy.rivals:
        text += " That holds for the jobs that were timed; any other has a range of its own."
    if any(unit.borrowed for unit in device.hashes.values()):
        text += " It does not cover the borrowed prices, which were never timed on this device."
    return text


def _whose_code(device: Device) -> str:
    if not device.builds:
        return "The profile times other code than pqboot's verifier, so the code size is unknown."
    simulated = (
        "Times and sizes are those of pqboot's own verifier, in a simulator that follows the "
        "processor's pipeline and counts the waits for an engine"
    )
    if device.memory:
        return f"{simulated} and for flash. It is not silicon."
    return f"{simulated}. It is not silicon: wait states in memory come on top."


def caveat_paragraphs(answer: Answer) -> list[str]:
    each = (([x.place], text) for x in answer.stages for text in caveats.sentences(x))
    return said_once(answer, with_ranges(each))


def _stages(answer: Answer, evidence: Evidence) -> list[StageReport]:
    return list(map(StageReport, answer.stages, evidence.stages))


def stage_sections(answer: Answer, evidence: Evidence) -> list[Block]:
    """Return each stage's own part of the page, which needs nothing from the checks against C."""
    stages = _stages(answer, evidence)
    return [block for place, each in enumerate(stages) for block in each.details(stages[:place])]


@dataclass(frozen=True)
class ScenarioReport:
    answer: Answer
    checked: CheckedSets
    evidence: Evidence
    sections: list[Block]  # from `stage_sections`

    def _answer(self) -> Iterator[Block]:
        urgent, useful, reserves = paragraphs(self.answer, items(self.answer))
        advice = [*(Text(each, is_warning=True) for each in urgent), *map(Text, useful)]
        yield overview.overview(self.answer, self.checked.all_match, advice[:_LEADING_ADVICE])
        if remarks := caveat_paragraphs(self.answer):
            yield Heading("Caveats")
            yield from (Text(each, is_warning=True) for each in remarks)
        if later := advice[_LEADING_ADVICE:]:
            yield Heading("What else to do")
            yield from later
        if reserves:
            yield Heading("Signatures to spare")
            yield from map(Text, reserves)

    def _chain(self) -> Iterator[Block]:
        answer, rows = self.answer, []
        for each in answer.stages:
            if (record := each.recommended) and (times := record.cost.times):
                span = f"{cell(times.verify_ms_low)} to {cell(times.verify_ms_high)}"
                shown = span if times.verify_ms_low else None
                rows.append(_Chosen(each.stage.name, record, each.verifier, shown))
        if not rows:
            return
        yield Heading("The whole chain")
        yield Text(
            "A stage's time is that of its whole check, which is the sum of the parts below. All "
            "of a key's signatures stay under it with 99.9% probability. A deadline must hold "
            "with the margin for the estimate's error."
        )
        yield TableBlock("recommended", rows, _TIMES, words)
        yield TableBlock("resources", rows, _RESOURCES, words, only_shown=True)
        if answer.fits and (held := [limits.stated(x) for x in answer.chain_limits]):
            totals = [
                f"{cell(total)} {what}"
                for name, what in _TOTALS.items()
                if (total := answer.totals[name]) is not None
            ]
            yield Text(
                f"With {limits.listed(totals)}, the stages meet {limits.listed(held)}. Each "
                "alternative is tested with the other stages as recommended."
            )

    def _trust(self) -> Iterator[Block]:
        yield Heading("How far to trust the numbers")
        stages = self.answer.scenario.stages
        for number, device in enumerate(dict.fromkeys(stage.device for stage in stages), 1):
            is_board = device.board and device.builds
            yield Text(
                boards.trust(device) if is_board else f"{_error(device)} {_whose_code(device)}"
            )
            about = f"{device.description}. " if device.description else ""
            held: list[Block] = [Text(each) for each in [about + device.accuracy.note] if each]
            if constants := list(_constants(device)):
                shown = ("what", "kind", "cycles", "source")
                held.append(TableBlock(f"device-{number}", constants, shown))
            if held:
                yield Fold("The profile and its sources", held)
        if self.checked.runs:
            ran = [run.match for run in self.checked.runs if run.match is not None]
            outcome = f"The hash counts behind the times match the C code in all {len(ran)} runs"
            if wrong := ran.count(False):
                outcome = (
                    f"{wrong} of {len(ran)} runs DISAGREE with the model: do not use this report"
                )
            yield Text(f"{outcome}.", is_warning=wrong > 0)
            how = Text(
                "Each run compares calls, compressions and bytes in and out, part by part, for "
                "the digits that it really had. Where making a key would take more than seconds, "
                "it was not run, and the verifier was given a random signature, on which it does "
                "the same work."
            )
            yield Fold("The hash counts", [how, TableBlock("checks", self.checked.runs, CHECKS)])
        elif any(stage.sets for stage in self.evidence.stages):
            yield Text(
                "The hash counts were not checked, since the C extension is not built.",
                is_warning=True,
            )
        for number, target in enumerate(dict.fromkeys(x.target for x in stages if x.target), 1):
            yield Heading(f"Target {target.name}", 3)
            yield Text(targets.summary(target))
            yield TableBlock(
                f"target-{number}", [*targets.facts(target)], ("what", "takes", "source")
            )
        yield Heading("Policy and security", 3)
        for each in dict.fromkeys(stage.policy for stage in stages):
            yield Text(
                f"Policy {each.name}, as of {each.as_of}: {each.description}. {each.source}."
            )
        yield Text(
            "Classical bits are the least of 8n, the hash's own strength, and the few-time "
            "signature's after all its uses. For a hash-based set, quantum bits are half of that. "
            "They leave out faults, side channels, a reused one-time key, and the slack in the "
            "security proofs."
        )

    def _blocks(self) -> Iterator[Block]:
        yield from self._answer()
        yield from self._chain()
        yield from self.sections
        if self.evidence.compared:
            yield from compared_blocks(self.evidence.compared, self.evidence.gates)
        yield from self._trust()

    @cached_property
    def document(self) -> Document:
        answer, blocks = self.answer, list(self._blocks())
        families = [row for stage in self.evidence.stages for row in stage.families]
        data = {
            "title": answer.scenario.title,
            "fits": answer.fits,
            "result": str(overview.result(answer, self.checked.all_match)),
            "checks_pass": self.checked.all_match,
            "verdict": overview.verdict(answer, self.checked.all_match),
            "advice": [item.data() for item in items(answer)],
            "boot_parts": [{"part": x.label, "ms": x.ms} for x in overview.parts(answer)],
            "totals": answer.totals,
            "stages": [stage.data() for stage in _stages(answer, self.evidence)],
            "checks": tabulate(self.checked.runs).rows,
            "devices_compared": tabulate(self.evidence.compared, words).rows,
            "gates": tabulate(self.evidence.gates).rows,
            "basis": tabulate([*families, *self.checked.runs], words).bases,
        }
        return Document(answer.scenario.title, answer.scenario.description, blocks, data)
