"""One stage's part of a scenario's report."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Annotated, TypedDict

from matplotlib.axes import Axes

from pqboot import plot
from pqboot.base.figures import cell, count_text
from pqboot.base.records import Name, counted, estimated, flat, tabulate
from pqboot.costs.recording import cost_record
from pqboot.explore.front import front
from pqboot.explore.limits import Limit, within
from pqboot.explore.space import Family, Mask
from pqboot.explore.space import Figure as Axis
from pqboot.model.catalog import name_of, parameter_set
from pqboot.model.parameter_set import ParameterSet
from pqboot.plan import StagePlan
from pqboot.plan.alternatives import Alternative, BestOfFamily, alternatives, ranking
from pqboot.plan.assumptions import assumptions
from pqboot.plan.borrowing import flips
from pqboot.plan.caveats import caveats
from pqboot.plan.reasons import Standing
from pqboot.plan.signers import RapidOption, RedundancyOption, rapid_options, redundancy_options
from pqboot.plan.verifier import Verifier
from pqboot.render import limits, wording
from pqboot.render.assumptions import phrases
from pqboot.render.document import (
    Block,
    Code,
    Column,
    Drawing,
    Figure,
    Fold,
    Heading,
    Table,
    Text,
    Verdict,
)
from pqboot.render.verdicts import caveat, flip, what_is_timed, words

_AXES: tuple[Axis, ...] = ("signature_bytes", "check_ms")
_AGAINST = (
    Column("saved_signature_bytes", "Difference in size", limits.size_change),
    Column("saved_ms", "Difference in time", limits.time_change),
)
_VERIFIER = (
    *("cpu", "optimize", "hardening", "prehash", Column("run_ms", "Simulated run, ms")),
    *("cycles", "estimate_error", "code_bytes", "stack_bytes", "ram_bytes"),
)
_FOOTPRINT = ("code_bytes", "code_bytes_without_hash", "stack_bytes")
_KIND_LABELS = {"stateless": "Stateless front", "stateful": "Stateful front"}
_MOST_LABELS = 14
_UNLABELLED = ("hss",)  # these would only crowd the labels of the LMS sets beside them
_RAPID: dict[str | None, str] = {
    "counter": "The signer can put a counter after the image, try many values, and keep the one "
    "that leaves the verifier the fewest steps, as Wagner et al. do.",
    "randomizer": "The signer can try many randomizers and keep the one that leaves the verifier "
    "the fewest steps. Each trial hashes the image again, unless it is pre-hashed. SP 800-208 does "
    'not allow this; it does allow rapid = "counter".',
}


# These two do not depend on the image or the device, so stages often share them.
@lru_cache(maxsize=32)
def _overuse(
    subject: ParameterSet, others: tuple[ParameterSet, ...], signatures: int, bits: float
) -> Drawing:
    return Drawing(
        lambda ax: plot.overuse(subject, others, signatures=signatures, security_bits=bits, ax=ax)
    )


@lru_cache(maxsize=32)
def _steps(subject: ParameterSet) -> Drawing:
    trials = (1, 10**3, 10**6) if subject.stateful else (1,)
    return Drawing(lambda ax: plot.distribution(subject, trials, ax))


class _Job(TypedDict):
    signatures: int
    message_bytes: int
    prehash: str | None
    trials: int
    rapid: str | None


@dataclass(frozen=True)
class _Point:
    """A set on the plot. Under the names that plots read, it has the figures of the whole stage."""

    name: Name
    signature_bytes: Annotated[int, counted("Signature", "bytes")]
    verify_ms_bound: Annotated[float, estimated("Time", "ms")]


def _marked(rows: Sequence[Alternative | BestOfFamily]) -> int | None:
    return next((i for i, x in enumerate(rows) if x.verdict.standing is Standing.RECOMMENDED), None)


def _beside_the_binary(verifier: Verifier) -> Iterator[Text]:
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
            "out and, unless flash is memory-mapped, a copy of the key and the signature."
        )


class StageReport:
    def __init__(self, plan: StagePlan) -> None:
        self.plan, self.number = plan, plan.place + 1

    @cached_property
    def alternatives(self) -> list[Alternative]:
        return alternatives(self.plan)

    @cached_property
    def caveats(self) -> list[str]:
        plan = self.plan
        return [*(caveat(each, plan) for each in caveats(plan)), *map(flip, flips(plan))]

    @cached_property
    def ranking(self) -> list[BestOfFamily]:
        return ranking(self.plan)

    @cached_property
    def shown_sets(self) -> list[ParameterSet]:
        """The recommendation, or else the nearest, comes first."""
        return list(dict.fromkeys(parameter_set(x.record.cost.name) for x in self.alternatives))

    @property
    def _plotted(self) -> Mask:
        """The rows of one build: that of the recommendation."""
        options = self.plan.options
        rows = options.by_build.get(self.plan.built_stage.build.optimize, True)
        return options.secure & options.priced & rows

    def _points(self, rows: Iterable[int]) -> list[_Point]:
        options = self.plan.options
        sizes, times = (options[axis] for axis in _AXES)
        return [
            _Point(name_of(options.table.set_at(row)), int(sizes[row]), float(times[row]))
            for row in rows
        ]

    def _fronts(self) -> dict[str, list[_Point]]:
        """Of size and time, whatever the policy, among sets that the signer can afford."""
        options, table = self.plan.options, self.plan.options.table
        usable = within(options, options.signer_limits, self._plotted)
        return {
            label: self._points(front(options, _AXES, usable & table.kinds[kind]).tolist())
            for kind, label in _KIND_LABELS.items()
            if kind in table.kinds
        }

    def _standard_sets(self) -> list[_Point]:
        """The unbeaten standard sets of each scheme, and of each hash of SLH-DSA."""
        options, table = self.plan.options, self.plan.options.table
        columns, plotted = {axis: options[axis] for axis in _AXES}, self._plotted

        def group(each: Family) -> Hashable:
            return each.grid.scheme, each.status, not each.grid.stateful and each.grid.primitives[0]

        shown = self.plan.shown_row
        rows = [shown] if shown is not None and options.priced[shown] else []
        named = [
            x for x in table.families if x.status != "custom" and x.grid.scheme not in _UNLABELLED
        ]
        for own in dict.fromkeys(map(group, named)):
            among = table.where(lambda each: each.bundled and group(each) == own)  # noqa: B023
            rows += front(columns, _AXES, plotted & among).tolist()
        return self._points(list(dict.fromkeys(rows))[:_MOST_LABELS])

    @cached_property
    def rapid(self) -> list[RapidOption]:
        chosen = self.plan.chosen.with_state if self.plan.chosen else None
        return rapid_options(self.plan.built_stage, chosen) if chosen else []

    @cached_property
    def redundancy(self) -> list[RedundancyOption]:
        chosen = self.plan.chosen.with_state if self.plan.chosen else None
        return redundancy_options(self.plan.built_stage, chosen) if chosen else []

    @property
    def _limits(self) -> list[Limit]:
        held = self.plan.options.limits + self.plan.options.footprints.limits
        return [each for each in dict.fromkeys(held) if not each.is_least]

    def data(self) -> dict[str, object]:
        plan, stage = self.plan, self.plan.stage
        build = flat(plan.verifier) if plan.verifier else {}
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
            "verdict": str(plan.verdict),
            "assumptions": phrases(assumptions(plan).each),
            "passes": stage.timed_passes,
            "code": stage.device.code,
            "limits": [wording.limit(each) for each in self._limits],
            "recommended": plan.recommended and flat(plan.recommended, words),
            "reason": words(plan),
            "caveats": self.caveats,
            "binding_constraint": plan.binding,
            "nearest": plan.nearest and flat(plan.nearest, words),
            "boot_parts": flat(plan.parts) if plan.parts else None,
            "build": build or None,
            "footprint": {key: build[key] for key in _FOOTPRINT} if build.get("cycles") else None,
            "alternatives": tabulate(self.alternatives, words).rows,
            "families": tabulate(self.ranking, words).rows,
            "rapid_verification": tabulate(self.rapid, words).rows,
            "redundant_signers": tabulate(self.redundancy, words).rows,
        }

    def _name(self, what: str) -> str:
        return f"stage-{self.number}-{what}"

    @property
    def _figures_shown(self) -> tuple[str, Column]:
        """The size and time of a choice, which are the same in each table."""
        when = " at install" * (self.plan.stage.verify_at == "install")
        return "stored_signature_bytes", Column("check_ms", f"Time{when}, ms")

    def _choice(self) -> Iterator[Block]:
        plan, rows = self.plan, self.alternatives
        name = name_of(plan.chosen) if plan.chosen else None
        yield Verdict("Recommendation", plan.verdict, name, words(plan) or "")
        if rows:
            against = _AGAINST if len(rows) > 1 else ()
            shown: list[str | Column] = ["option", "name", "optimize", *self._figures_shown]
            shown += [*against, "sign_seconds", "verdict"]
            yield Table(self._name("alternatives"), rows, shown, words, marked=_marked(rows))
        if verifier := plan.verifier:
            yield Heading("Its verifier", 3)
            yield Table(self._name("verifier"), [verifier], _VERIFIER)
            known = f"\n# SHA-256 of the binary: {verifier.binary_sha256}"
            yield from _beside_the_binary(verifier)
            yield Code(verifier.command + known * bool(verifier.binary_sha256))

    def _asked(self) -> str:
        stage = self.plan.stage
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
            stage.copy_to_ram and "verified in RAM, after one read from flash",
            stage.verify_at == "install" and "verified at install, with a MAC at each boot",
        ]
        held = limits.listed([limits.stated(each) for each in self._limits])
        return (
            f"{'; '.join(str(ask) for ask in asks if ask)}. A set must meet {held}. "
            f"{len(self.plan.options.table):,} candidates were weighed. Signing times are on "
            f"{stage.signer.name}, with a cache of up to {stage.cache_bytes:,} bytes."
        )

    def _draw_tradeoff(self, ax: Axes) -> None:
        stage, chosen = self.plan.stage, self.plan.chosen
        stated, at_install = stage.limits, stage.verify_at == "install"
        deadline = stated.max_install_ms if at_install else stated.max_verify_ms
        name, size = name_of(chosen) if chosen else None, stated.max_signature_bytes
        plot.tradeoff(self._fronts(), self._standard_sets(), name, size, deadline, ax)
        ax.set_ylabel(f"Time{' at install' * at_install}, ms (estimated)")

    def _figures(self) -> Iterator[Figure]:
        stage, first = self.plan.built_stage, self.shown_sets[0]
        device = stage.built_device
        whose = f", for {what_is_timed(stage)}"
        if stage.builds:
            whose += f" in its {device.optimize} build"

        def job(chosen: ParameterSet) -> _Job:
            is_rapid = chosen.stateful and stage.trials > 1
            return _Job(
                signatures=stage.signatures,
                message_bytes=stage.message_bytes,
                prehash=stage.verifier_prehash.name if stage.verifier_prehash else None,
                trials=stage.trials if is_rapid else 1,
                rapid=stage.rapid if is_rapid else None,
            )

        is_timed = self.alternatives[0].record.time.check_ms is not None
        if is_timed:
            yield Figure(
                self._name("tradeoff"),
                f"Size against the time of the stage's whole check{whose}. The curves include "
                "every custom set that the signer can afford. A set must clear a deadline by its "
                "error margin. Point at a marker to see its set.",
                Drawing(self._draw_tradeoff, wide=True),
            )
            yield Figure(
                self._name("cycles"),
                f"Where the cycles go in one verification of {name_of(first)} alone.",
                Drawing(lambda ax: plot.breakdown(first, device, ax, **job(first))),
            )
        if not (hash_based := [each for each in self.shown_sets if each.hash_based]):
            return
        subject, curves = hash_based[0], [each for each in hash_based[1:] if not each.stateful]
        if cost_record(subject, stage.workload).verify_ms is not None:
            yield Figure(
                self._name("winternitz"),
                f"The Winternitz trade-off on this device: one verification of "
                f"{name_of(subject)} at each digit width.",
                Drawing(lambda ax: plot.winternitz(subject, device, ax=ax, **job(subject))),
            )
        yield Figure(
            self._name("overuse"),
            "Security if the key signs more than planned."
            + " A stateful key runs out at the cross." * subject.stateful,
            _overuse(subject, tuple(curves), stage.signatures, stage.security_bits),
        )
        yield Figure(
            self._name("steps"),
            f"How the digest moves the cost of {name_of(subject)}.",
            _steps(subject),
        )

    def differs_only_in_image(self, other: "StageReport") -> bool:
        theirs = {key: getattr(other.plan.stage, key) for key in ("name", "image_bytes")}
        same_job = self.plan.stage.model_copy(update=theirs) == other.plan.stage
        return same_job and self.shown_sets == other.shown_sets

    def details(self, earlier: Iterable["StageReport"]) -> Iterator[Block]:
        yield Heading(f"Stage {self.number}: {self.plan.stage.name}")
        yield from self._choice()
        yield Fold("What the stage asks for", [Text(self._asked())])
        if like := next(filter(self.differs_only_in_image, earlier), None):
            yield Text(f"Only its image differs from stage {like.number}, which has the figures.")
        elif self.shown_sets:
            yield from self._figures()
        yield Heading("Every family on one scale", 3)
        rows = self.ranking
        size, time = self._figures_shown
        shown = ("family", "name", "optimize", size, "stored_key_bytes", "security_bits", time)
        columns = (*shown, "verify_io_share", "verdict")
        yield Table(self._name("families"), rows, columns, words, marked=_marked(rows))
        if self.rapid:
            yield Heading("Rapid verification", 3)
            yield Text(
                f"{_RAPID[self.rapid[-1].record.cost.rapid]} Any standard verifier accepts the "
                "result. A deadline can rely on this only if every signer does it: set trials."
            )
            trials = ("trials", time, "sign_seconds", "conforms")
            yield Table(self._name("rapid"), self.rapid, trials, words)
        if len(self.redundancy) > 1:
            yield Heading("Redundant signers", 3)
            yield Text(
                "SP 800-208 forbids copying a key, so each spare module needs one-time keys of "
                "its own."
            )
            signers = ("option", "name", size, "public_keys", time, "conforms")
            yield Table(self._name("redundancy"), self.redundancy, signers, words)
