"""The first screen of a scenario's report: one verdict, a row for each stage, and the time bar."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from pqboot.base.figures import cell
from pqboot.base.records import Field, Records, counted, declared, estimated, measured, tabulate
from pqboot.plan import Plan, StagePlan
from pqboot.plan.assumptions import Assumptions, assumptions
from pqboot.plan.parts import Parts
from pqboot.plan.reasons import Fit, NoSharedSet, NotTested, OverLimit
from pqboot.plan.verifier import stage_bytes
from pqboot.render import limits
from pqboot.render.advice import stage_names
from pqboot.render.assumptions import clause
from pqboot.render.document import Overview, Part, Table
from pqboot.render.verdicts import what_is_timed, words

_UNKNOWN, _NONE = "unknown", "none"
_MOST_NAMED = 3  # of the stages that fail, in the verdict


@dataclass(frozen=True)
class Line:
    """A stage with its recommended set, or else its nearest; or the sum of the stages."""

    stage: Annotated[str, Field("Stage")]
    name: Annotated[str | None, Field("Set")]
    stored_signature_bytes: Annotated[int | None, counted("Signature", "bytes")]
    install_ms: Annotated[float | str | None, estimated("At install", "ms")]
    max_install_ms: Annotated[float | None, Field("Install deadline", "ms")]
    boot_ms: Annotated[float | str, estimated("At boot", "ms")]
    boot_ms_high: Annotated[float | None, estimated("With margin", "ms")]
    deadline_ms: Annotated[float | str, Field("Deadline", "ms")]
    passes: Annotated[int | None, Field("Passes")]
    code: Annotated[str | None, Field("Whose code")]
    code_bytes: Annotated[int | str | None, measured("Code", "bytes")]
    result: Annotated[Fit, Field("Verdict")]
    assuming: Annotated[Assumptions, Field("Assuming")]


def _is_partial(stage: StagePlan) -> bool:
    """A MAC's time is known even where the signature's is only a lower bound."""
    row = stage.shown_row
    return row is not None and stage.stage.verify_at == "boot" and stage.options.partial[row]


def _code_bytes(stage: StagePlan) -> int | str:
    """Return the code of the whole stage, or what is known of it."""
    built, chosen = stage.built_stage, stage.shown_set
    if not chosen or not chosen.post_quantum or not stage.options.priced[stage.shown_row]:
        return _UNKNOWN
    if (size := stage_bytes(built, chosen, "code_bytes")) is not None:
        return size
    alone = built.model_copy(update={"hybrid": None, "verify_at": "boot"})
    known = stage_bytes(alone, chosen, "code_bytes")
    return _UNKNOWN if known is None else f"at least {cell(known)}"


def _shown(ms: float | None, is_partial: bool) -> float | str:
    if ms is None:
        return _UNKNOWN
    return f"at least {cell(ms)}" if is_partial else ms


def _boot_ms(stage: StagePlan) -> float | None:
    return stage.shown.time.boot_ms if stage.shown else None


def _line(plan: StagePlan) -> Line:
    stage, record = plan.stage, plan.shown
    name, install_ms = None, None
    if record:
        name = record.cost.name if plan.chosen else f"{record.cost.name} (nearest)"
        if stage.verify_at == "install":
            install_ms = _shown(record.time.install_ms, bool(plan.options.partial[plan.shown_row]))
    return Line(
        f"{plan.place + 1}. {stage.name}",
        name,
        record.stored_signature_bytes if record else None,
        install_ms,
        stage.limits.max_install_ms,
        _shown(_boot_ms(plan), _is_partial(plan)),
        record.time.boot_ms_high if record else None,
        stage.limits.max_verify_ms or _NONE,
        stage.timed_passes,
        stage.device.code,
        _code_bytes(plan),
        plan.verdict,
        assumptions(plan),
    )


def _assumptions(plan: Plan) -> Assumptions:
    each = (assumption for stage in plan.stages for assumption in assumptions(stage).each)
    return Assumptions(tuple(dict.fromkeys(each)))


def _sum(plan: Plan, stages: list[Line]) -> Line:
    sizes = [x.stored_signature_bytes for x in stages if x.stored_signature_bytes]
    times = [ms for ms in map(_boot_ms, plan.stages) if ms is not None]
    is_partial = any(map(_is_partial, plan.stages))
    tops = [x.boot_ms_high for x in stages if x.boot_ms_high]
    passes, codes = {x.passes for x in stages}, {x.code for x in stages}
    return Line(
        "Whole chain",
        None,
        sum(sizes) if len(sizes) == len(stages) else None,
        None,
        None,
        _shown(sum(times) if len(times) == len(stages) else None, is_partial),
        sum(tops) if len(tops) == len(stages) else None,
        plan.scenario.max_total_ms or _NONE,
        passes.pop() if len(passes) == 1 else None,
        codes.pop() if len(codes) == 1 else None,
        None,
        plan.verdict,
        _assumptions(plan) if plan.fits else Assumptions(),
    )


def lines(plan: Plan) -> list[Line]:
    stages = [_line(stage) for stage in plan.stages]
    is_chain = len(stages) > 1 or plan.stages[0].chain.stated
    return [*stages, _sum(plan, stages)] if is_chain else stages


def _fault(stage: StagePlan) -> str:
    match why := stage.failure:
        case OverLimit():
            return f"misses {limits.stated(why.miss.broken[0][0])}"
        case NotTested():
            return f"could not be tested against {limits.stated(why.limits[0])}"
    return "has no allowed set"


def _why_not(plan: Plan) -> str:
    faulty = [stage for stage in plan.stages if stage.fails_alone]
    if len(faulty) > _MOST_NAMED:
        return f"{len(faulty)} of its {len(plan.stages)} stages have no set."
    if faulty:
        return " ".join(f"{stage_names(plan, [x.place])} {_fault(x)}." for x in faulty)
    if isinstance(why := plan.stages[0].failure, OverLimit):
        limit = limits.stated(why.miss.broken[0][0])
        return f"Each stage has a set, but together they miss {limit}."
    assert isinstance(why, NoSharedSet)
    return "Each stage has a set, but no one verifier serves them all."


def _boot_time(plan: Plan) -> str:
    if (ms := plan.total("boot_ms")) is None:
        return "an unknown time at each boot"
    about = "at least" if any(map(_is_partial, plan.stages)) else "an estimated"
    timed = {what_is_timed(stage.stage) for stage in plan.stages}
    what = timed.pop() if len(timed) == 1 else "the passes and code in each stage's row"
    return f"{about} {cell(ms)} ms at each boot, for {what}"


def verdict(plan: Plan, checks_pass: bool) -> str:
    if not checks_pass:
        return "Do not use this report: the model and the C reference disagree."
    if plan.verdict is Fit.NOT_TESTED:
        return f"The chain is not tested. {_why_not(plan)}"
    if plan.verdict is Fit.DOES_NOT_FIT:
        return f"The chain does not fit. {_why_not(plan)}"
    return (
        f"The chain fits{clause(_assumptions(plan).each)}. It has "
        f"{cell(plan.total('signature_bytes'))} bytes of signatures, and takes {_boot_time(plan)}."
    )


def parts(plan: Plan) -> Iterator[Part]:
    """The known ones add up to the time of the stages that have one."""
    known = [stage.parts for stage in plan.stages if stage.parts]
    for key, field in declared(Parts).items():
        assert field
        figures = [figure for each in known if (figure := getattr(each, key)) is not None]
        yield Part(field.label, sum(figures) if figures else None)
        if 0 < len(figures) < len(known):
            yield Part(f"{field.label} of the other stages", None)
    if any(map(_is_partial, plan.stages)):
        yield Part("Rest of the signature", None)
    if known and (untimed := [stage.place for stage in plan.stages if not stage.parts]):
        yield Part(stage_names(plan, untimed), None)


def _caption(plan: Plan) -> str:
    stages = plan.scenario.stages
    remarks = {
        "The bar shows where the boot's estimated time goes.": True,
        "A stage that has no set counts with its nearest.": any(
            stage.fails_alone and stage.parts for stage in plan.stages
        ),
        "Hardening is the repeated check against faults.": any(
            stage.parts and stage.parts.hardening_ms for stage in plan.stages
        ),
        "A signature that is checked at install costs nothing at boot.": any(
            stage.verify_at == "install" for stage in stages
        ),
    }
    return " ".join(text for text, applies in remarks.items() if applies)


def summary(plan: Plan) -> Records:
    """The table for a terminal, which has less room."""
    found = tabulate(lines(plan), words).only(x for x in declared(Line) if x != "boot_ms_high")
    names = {"stored_signature_bytes": "signature_bytes", "max_install_ms": "install_deadline_ms"}
    return Records(
        [{names.get(key, key): value for key, value in row.items()} for row in found.rows],
        {names.get(key, key): field for key, field in found.fields.items()},
    )


def overview(plan: Plan, checks_pass: bool) -> Overview:
    rows = lines(plan)
    shown = list(declared(Line))
    if plan.fits and len({row.assuming for row in rows}) == 1:
        shown.remove("assuming")  # The chain's verdict, just above, says it for every stage.
    table = Table("overview", rows, shown, words, verdicts=[row.result for row in rows])
    whole = plan.verdict if checks_pass else Fit.DOES_NOT_FIT
    return Overview(verdict(plan, checks_pass), whole, table, [*parts(plan)], _caption(plan))
