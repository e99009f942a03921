"""One stage's part of a scenario's report."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from pqboot.base.figures import cell, count_text
from pqboot.base.records import flat, tabulate
from pqboot.charts import fronts, sets
from pqboot.charts.chart import Chart
from pqboot.model.catalog import hash_based_set, name_of
from pqboot.plan import Stage
from pqboot.plan.alternatives import Alternative, BestOfFamily
from pqboot.plan.answers import StageAnswer
from pqboot.plan.evidence import StageEvidence
from pqboot.plan.reasons import Standing
from pqboot.plan.verifier import BuiltVerifier
from pqboot.render import boards, caveats, limits, wording
from pqboot.render.absences import without_a_set
from pqboot.render.assumptions import phrases
from pqboot.render.document import (
    Block,
    Code,
    Column,
    Fold,
    Heading,
    TableBlock,
    Text,
    VerdictBlock,
)
from pqboot.render.drawing import Figure
from pqboot.render.verdicts import what_is_timed, words

_DIFFERENCES = (
    Column("saved_signature_bytes", "Difference in size", limits.size_change, is_saving=True),
    Column("saved_ms", "Difference in time", limits.time_change, is_saving=True),
)
_VERIFIER = (
    "cpu",
    "optimize",
    "hardening",
    "prehash",
    "peripheral",
    "run_ms",
    "cycles",
    "estimate_error",
    "code_bytes",
    "stack_bytes",
    "ram_bytes",
)
_FOOTPRINT = ("code_bytes", "code_bytes_without_hash", "stack_bytes")
_RAPID: dict[str | None, str] = {
    "counter": "The signer can put a counter after the image, try many values, and keep the one "
    "that leaves the verifier the fewest steps, as Wagner et al. do.",
    "randomizer": "The signer can try many randomizers and keep the one that leaves the verifier "
    "the fewest steps. Each trial hashes the image again, unless it is pre-hashed. SP 800-208 does "
    'not allow this; it does allow rapid = "counter".',
}


def _time_title(stage: Stage) -> str:
    return "Time at install, ms" if stage.verify_at == "install" else "Time, ms"


def _row_classes(rows: Sequence[Alternative | BestOfFamily]) -> list[str]:
    return ["chosen" if row.verdict.standing is Standing.RECOMMENDED else "" for row in rows]


def _beside_the_binary(verifier: BuiltVerifier, stage: Stage) -> Iterator[Text]:
    has_copy = not stage.memory_mapped and not stage.build.serial
    copy = " and a copy of the key and the signature, for flash that is not memory-mapped"
    sizes = (
        ("code", verifier.stage_code_bytes, verifier.code_bytes),
        ("stack", verifier.stage_stack_bytes, verifier.stack_bytes),
        ("RAM", verifier.stage_ram_bytes, verifier.ram_bytes),
    )
    if more := [
        f"{whole:,} bytes of {what}" for what, whole, own in sizes if whole not in (None, own)
    ]:
        yield Text(
            f"The whole stage needs {limits.listed(more)}. That adds whatever the binary leaves "
            f"out{copy * has_copy}."
        )


@dataclass(frozen=True)
class StageReport:
    answer: StageAnswer
    evidence: StageEvidence

    @property
    def number(self) -> int:
        return self.answer.place + 1

    def data(self) -> dict[str, object]:
        answer, stage, evidence = self.answer, self.answer.stage, self.evidence
        build = flat(answer.verifier, words) if answer.verifier else {}
        return {
            "name": stage.name,
            "device": stage.device.name,
            "policy": stage.policy.name,
            "target": stage.target.name if stage.target else None,
            "target_is_provisional": stage.target.provisional if stage.target else None,
            "image_bytes": stage.image_bytes,
            "signs": str(stage.signs),
            "prehash": stage.prehash.name if stage.prehash else None,
            "signatures_per_image": stage.signatures_per_image,
            "signatures": stage.signatures,
            "security_bits": stage.security_bits,
            "verdict": str(answer.verdict),
            "assumptions": phrases(answer.assumptions.each),
            "passes": stage.timed_passes,
            "code": stage.device.code,
            "limits": [wording.limit(each) for each in evidence.limits],
            "recommended": answer.recommended and flat(answer.recommended, words),
            "reason": words(answer),
            "caveats": caveats.sentences(answer),
            "binding_constraint": answer.binding,
            "nearest": answer.nearest and flat(answer.nearest, words),
            "boot_parts": flat(answer.parts) if answer.parts else None,
            "build": build or None,
            "footprint": {key: build.get(key) for key in _FOOTPRINT}
            if build.get("code_bytes")
            else None,
            "alternatives": tabulate(evidence.alternatives, words).rows,
            "families": tabulate(evidence.families, words).rows,
            "rapid_verification": tabulate(evidence.rapid, words).rows,
            "redundant_signers": tabulate(evidence.redundancy, words).rows,
        }

    def _name(self, what: str) -> str:
        return f"stage-{self.number}-{what}"

    @property
    def _size_and_time(self) -> tuple[str, Column]:
        """Return the columns of size and time, which are the same in each table."""
        return "stored_signature_bytes", Column("check_ms", _time_title(self.answer.stage))

    def _choice(self) -> Iterator[Block]:
        answer, rows = self.answer, self.evidence.alternatives
        name = answer.recommended.cost.name if answer.recommended else None
        yield VerdictBlock(answer.verdict, name, words(answer) or "")
        if rows:
            differences = _DIFFERENCES if len(rows) > 1 else ()
            shown: list[str | Column] = ["option", "name", "optimize", *self._size_and_time]
            shown += [*differences, "sign_seconds", "verdict"]
            yield TableBlock(
                self._name("alternatives"), rows, shown, words, row_classes=_row_classes(rows)
            )
        if verifier := answer.verifier:
            yield Heading("Its verifier", 3)
            device = answer.stage.device
            run = Column(
                "run_ms", "With its own timing, ms" if device.board else "Simulated run, ms"
            )
            shown = [run if column == "run_ms" else column for column in _VERIFIER]
            if not answer.stage.cpu:
                shown.remove("cpu")
            yield TableBlock(self._name("verifier"), [verifier], shown, words)
            yield from _beside_the_binary(verifier, answer.stage)
            lines = [verifier.command]
            if verifier.binary_sha256:
                lines.append(f"# SHA-256 of the binary: {verifier.binary_sha256}")
            yield Code("\n".join(lines))
            if device.board:
                yield from boards.timing(verifier, device)

    def _requirements(self) -> str:
        stage = self.answer.stage
        asks = [
            f"An image of {stage.image_bytes:,} bytes on {stage.device.name} at "
            f"{cell(stage.device.clock_mhz)} MHz",
            f"{count_text(stage.signatures)} signatures at {stage.security_bits:g} bits",
            stage.overuse_signatures
            and f"{stage.overuse_bits:g} bits still after {count_text(stage.overuse_signatures)}",
            stage.signers.redundant_signers > 1
            and f"{stage.signers.redundant_signers} redundant signers",
            "the signer can keep state" if stage.stateful else "the signer keeps no state",
            stage.target and f"for target {stage.target.name}",
            stage.prehash and f"pre-hashed with {stage.prehash.name}",
            stage.digest
            and f"a {stage.signs} of {stage.message_bytes:,} bytes is signed in pure mode",
            stage.signatures_per_image > 1
            and f"{stage.signatures_per_image} signatures on each image, each with its own key",
            stage.hybrid
            and f"in a hybrid with {name_of(stage.hybrid)}, run in {stage.hybrid_mode}",
            stage.build.key_slots
            and f"the key is checked against fuses, with key_slots = {stage.build.key_slots}",
            stage.build.serial and "the key and the signature are read in pieces",
            stage.copy_to_ram and "verified in RAM, after one read from flash",
            stage.verify_at == "install" and "verified at install, with a MAC at each boot",
        ]
        held = limits.listed([limits.stated(each) for each in self.evidence.limits])
        return (
            f"{'; '.join(str(ask) for ask in asks if ask)}. A set must meet {held}. "
            f"{self.evidence.candidates:,} candidates were weighed. Signing times are on "
            f"{stage.signer.name}, with a cache of up to {stage.cache_bytes:,} bytes."
        )

    def _tradeoff(self) -> Chart:
        answer, stage, evidence = self.answer, self.answer.stage, self.evidence
        at_install = stage.verify_at == "install"
        chart = fronts.tradeoff(
            {f"{kind.capitalize()} front": tabulate(x).rows for kind, x in evidence.fronts.items()},
            tabulate(evidence.standard_sets).rows,
            answer.recommended.cost.name if answer.recommended else None,
            stage.limits.max_signature_bytes,
            stage.limits.max_install_ms if at_install else stage.limits.max_verify_ms,
            answer.nearest.cost.name if answer.nearest else None,
        )
        return replace(chart, y=replace(chart.y, title=f"{_time_title(stage)} (estimated)"))

    def _figures(self) -> Iterator[Figure]:
        stage, evidence, device = self.answer.stage, self.evidence, self.answer.stage.device
        if evidence.price or any(evidence.fronts.values()):
            timed = what_is_timed(stage)
            if stage.builds:
                timed += f" in its {stage.builds[0]} build"
            yield Figure(
                self._name("tradeoff"),
                f"Size against the time of the stage's whole check, for {timed}. The curves "
                "include every custom set that the signer can afford. A set must clear a deadline "
                "by its error margin. Point at a marker to see its set.",
                self._tradeoff(),
                wide=True,
            )
        if evidence.price:
            yield Figure(
                self._name("cycles"),
                f"Where the cycles go in one verification of {name_of(evidence.sets[0])} alone.",
                sets.breakdown(evidence.sets[0], evidence.price, device),
            )
        if not (hash_based := [each for each in evidence.sets if each.hash_based]):
            return
        subject, curves = hash_based[0], [each for each in hash_based[1:] if not each.stateful]
        if evidence.by_width:
            untuned = " At the other widths its steps are not tuned." * bool(
                subject.grinding_counts
            )
            yield Figure(
                self._name("winternitz"),
                f"The Winternitz trade-off on this device: one verification of "
                f"{name_of(subject)} at each digit width.{untuned}",
                sets.winternitz(subject, [(device, evidence.by_width)]),
            )
        caption = "Security if the key signs more than planned."
        if subject.stateful:
            caption += " A stateful key runs out at the cross."
        yield Figure(
            self._name("overuse"),
            caption,
            sets.overuse([subject, *curves], stage.signatures, stage.security_bits),
        )
        if subject.grinding_counts:
            return  # Every digest leaves it the same steps.
        trials = (1, 10**3, 10**6) if subject.takes_trials else (1,)
        yield Figure(
            self._name("steps"),
            f"How the digest moves the cost of {name_of(subject)}.",
            sets.distribution(hash_based_set(subject), trials),
        )

    def differs_only_in_image(self, other: "StageReport") -> bool:
        theirs = {key: getattr(other.answer.stage, key) for key in ("name", "image_bytes")}
        same_job = self.answer.stage.model_copy(update=theirs) == other.answer.stage
        return same_job and self.evidence.sets == other.evidence.sets

    def details(self, earlier: Iterable["StageReport"]) -> Iterator[Block]:
        yield Heading(f"Stage {self.number}: {self.answer.stage.name}")
        yield from self._choice()
        yield Fold("What the stage asks for", [Text(self._requirements())])
        if like := next(filter(self.differs_only_in_image, earlier), None):
            yield Text(f"Only its image differs from stage {like.number}, which has the figures.")
        elif self.evidence.sets:
            yield from self._figures()
        yield Heading("Every family on one scale", 3)
        rows = self.evidence.families
        size, time = self._size_and_time
        in_fuses = Column("stored_key_bytes", "Key slots, bytes")
        key = in_fuses if self.answer.stage.build.key_slots else "stored_key_bytes"
        shown = ("family", "name", "optimize", size, key, "security_bits", time)
        columns = (*shown, "verify_io_share", "verdict")
        yield TableBlock(
            self._name("families"),
            rows,
            columns,
            words,
            row_classes=_row_classes(rows),
            absent=without_a_set,
        )
        if self.evidence.rapid:
            yield Heading("Rapid verification", 3)
            yield Text(
                f"{_RAPID[self.evidence.rapid[-1].record.cost.rapid]} Any standard verifier "
                "accepts the result. A deadline can rely on this only if every signer does it: "
                "set trials."
            )
            trials = ("trials", time, "sign_seconds", "conforms")
            yield TableBlock(self._name("rapid"), self.evidence.rapid, trials, words)
        if len(self.evidence.redundancy) > 1:
            yield Heading("Redundant signers", 3)
            yield Text(
                "SP 800-208 forbids copying a key, so each spare module needs one-time keys of "
                "its own."
            )
            signers = ("option", "name", size, "public_keys", time, "conforms")
            yield TableBlock(
                self._name("redundancy"),
                self.evidence.redundancy,
                signers,
                words,
                absent=without_a_set,
            )
