"""The first screen of a scenario's report: one verdict, a row for each stage, and the time bar."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated

from pqboot.base.figures import cell
from pqboot.base.records import (
    Field,
    Records,
    Row,
    counted,
    declared,
    estimated,
    measured,
    tabulate,
)
from pqboot.plan.answers import Answer, StageAnswer
from pqboot.plan.assumptions import Assumptions
from pqboot.plan.parts import Parts
from pqboot.plan.reasons import Fit, NoSharedSet, NotTested, OverLimit
from pqboot.render import limits
from pqboot.render.absences import NONE, NOT_APPLICABLE, in_any_table
from pqboot.render.advice import stage_names
from pqboot.render.assumptions import clause
from pqboot.render.document import CSS_CLASSES, BarSegment, Overview, TableBlock, Text
from pqboot.render.verdicts import what_is_timed, words

_UNKNOWN, _WHOLE_CHAIN = "unknown", "Whole chain"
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


def _is_lower_bound(stage: StageAnswer) -> bool:
    """Return whether the time at boot is only a lower bound. That of a MAC never is."""
    return stage.is_lower_bound and stage.stage.verify_at == "boot"


def _code_bytes(stage: StageAnswer) -> int | str:
    if stage.code_bytes is None:
        return _UNKNOWN
    return stage.code_bytes if stage.code_is_whole else f"at least {cell(stage.code_bytes)}"


def _time_cell(ms: float | None, is_lower_bound: bool) -> float | str:
    if ms is None:
        return _UNKNOWN
    return f"at least {cell(ms)}" if is_lower_bound else ms


def _boot_ms(stage: StageAnswer) -> float | None:
    return stage.shown.time.boot_ms if stage.shown else None


def _line(answer: StageAnswer) -> Line:
    stage, record = answer.stage, answer.shown
    name, install_ms = None, None
    if record:
        name = record.cost.name if answer.recommended else f"{record.cost.name} (nearest)"
        if stage.verify_at == "install":
            install_ms = _time_cell(record.time.install_ms, answer.is_lower_bound)
    return Line(
        f"{answer.place + 1}. {stage.name}",
        name,
        record.stored_signature_bytes if record else None,
        install_ms,
        stage.limits.max_install_ms,
        _time_cell(_boot_ms(answer), _is_lower_bound(answer)),
        record.time.boot_ms_high if record else None,
        stage.limits.max_verify_ms or NONE,
        stage.timed_passes,
        stage.device.code,
        _code_bytes(answer),
        answer.verdict,
        answer.assumptions,
    )


def _assumptions(answer: Answer) -> Assumptions:
    each = (assumption for stage in answer.stages for assumption in stage.assumptions.each)
    return Assumptions(tuple(dict.fromkeys(each)))


def _whole_chain(answer: Answer, stages: list[Line]) -> Line:
    sizes = [x.stored_signature_bytes for x in stages if x.stored_signature_bytes]
    times = [ms for ms in map(_boot_ms, answer.stages) if ms is not None]
    is_lower_bound = any(map(_is_lower_bound, answer.stages))
    with_margin = [x.boot_ms_high for x in stages if x.boot_ms_high]
    passes, codes = {x.passes for x in stages}, {x.code for x in stages}
    return Line(
        _WHOLE_CHAIN,
        None,
        sum(sizes) if len(sizes) == len(stages) else None,
        None,
        None,
        _time_cell(sum(times) if len(times) == len(stages) else None, is_lower_bound),
        sum(with_margin) if len(with_margin) == len(stages) else None,
        answer.scenario.max_total_ms or NONE,
        passes.pop() if len(passes) == 1 else None,
        codes.pop() if len(codes) == 1 else None,
        None,
        answer.verdict,
        _assumptions(answer) if answer.fits else Assumptions(),
    )


def lines(answer: Answer) -> list[Line]:
    stages = [_line(stage) for stage in answer.stages]
    is_chain = len(stages) > 1 or answer.chain_limits
    return [*stages, _whole_chain(answer, stages)] if is_chain else stages


def _why_no_set(stage: StageAnswer) -> str:
    match why := stage.failure:
        case OverLimit():
            return f"misses {limits.stated(why.miss.broken[0][0])}"
        case NotTested():
            return f"could not be tested against {limits.stated(why.limits[0])}"
    return "has no allowed set"


def _why_not(answer: Answer) -> str:
    faulty = [stage for stage in answer.stages if stage.fails_alone]
    if len(faulty) > _MOST_NAMED:
        return f"{len(faulty)} of its {len(answer.stages)} stages have no set."
    if faulty:
        return " ".join(f"{stage_names(answer, [x.place])} {_why_no_set(x)}." for x in faulty)
    if isinstance(why := answer.stages[0].failure, OverLimit):
        missed = limits.listed([limits.stated(limit) for limit, _ in why.miss.broken])
        return f"Each stage would fit alone, but together they miss {missed}."
    assert isinstance(why, NoSharedSet)
    return "Each stage would fit alone, but no one verifier serves them all."


def _boot_time(answer: Answer) -> str:
    if (ms := answer.totals["boot_ms"]) is None:
        return "an unknown time at each boot"
    about = "at least" if any(map(_is_lower_bound, answer.stages)) else "an estimated"
    timed = {what_is_timed(stage.stage) for stage in answer.stages}
    what = timed.pop() if len(timed) == 1 else "the passes and code in each stage's row"
    return f"{about} {cell(ms)} ms at each boot, for {what}"


def result(answer: Answer, checks_pass: bool) -> Fit:
    """Return the chain's verdict, which is never a yes if the model and the C disagree."""
    return answer.verdict if checks_pass else Fit.DOES_NOT_FIT


def verdict(answer: Answer, checks_pass: bool) -> str:
    if not checks_pass:
        return "Do not use this report: the model and the C reference disagree."
    if answer.verdict is Fit.NOT_TESTED:
        return f"The chain is not tested. {_why_not(answer)}"
    if answer.verdict is Fit.DOES_NOT_FIT:
        return f"The chain does not fit. {_why_not(answer)}"
    return (
        f"The chain fits{clause(_assumptions(answer).each)}. It has "
        f"{cell(answer.totals['signature_bytes'])} bytes of signatures, and takes "
        f"{_boot_time(answer)}."
    )


def _times_include_flash(answer: Answer) -> bool:
    """Return whether every stage's hashing was timed with the waits for its chip's own flash."""
    return all(stage.device.includes_flash for stage in answer.scenario.stages)


def parts(answer: Answer) -> Iterator[BarSegment]:
    """Yield the bar's segments. The known ones add up to the time of the stages that have one."""
    known = [stage.parts for stage in answer.stages if stage.parts]
    for colour, (key, field) in enumerate(declared(Parts).items()):
        assert field
        figures = [figure for each in known if (figure := getattr(each, key)) is not None]
        if key == "flash_ms" and not figures and _times_include_flash(answer):
            continue
        yield BarSegment(field.label, sum(figures) if figures else None, colour)
        if 0 < len(figures) < len(known):
            yield BarSegment(f"{field.label} of the other stages", None)
    if any(map(_is_lower_bound, answer.stages)):
        yield BarSegment("Rest of the signature", None)
    if known and (untimed := [stage.place for stage in answer.stages if not stage.parts]):
        yield BarSegment(stage_names(answer, untimed), None)


def _caption(answer: Answer) -> str:
    stages = answer.scenario.stages
    remarks = {
        "The bar shows where the boot's estimated time goes.": True,
        "A stage that has no set counts with its nearest.": any(
            stage.fails_alone and stage.parts for stage in answer.stages
        ),
        "Each part includes its waits for the chip's own flash.": _times_include_flash(answer),
        "Hardening is the repeated check against faults.": any(
            stage.parts and stage.parts.hardening_ms for stage in answer.stages
        ),
        "A signature that is checked at install costs nothing at boot.": any(
            stage.verify_at == "install" for stage in stages
        ),
    }
    return " ".join(text for text, applies in remarks.items() if applies)


def _absent(row: Row, key: str) -> str:
    is_of_a_set = key in ("stored_signature_bytes", "boot_ms_high")
    if row["stage"] == _WHOLE_CHAIN:  # Each stage's row starts with its number.
        if key in ("passes", "code"):
            return "mixed"
        return _UNKNOWN if is_of_a_set else NOT_APPLICABLE
    if key == "max_install_ms" and row.get("install_ms") is not None:
        return NONE
    if key in ("install_ms", "max_install_ms") or (is_of_a_set and not row.get("name")):
        return NOT_APPLICABLE
    return in_any_table(row, key) or _UNKNOWN


def summary(answer: Answer) -> Records:
    """Return the table for a terminal, which has less room than a page."""
    found = tabulate(lines(answer), words).only(x for x in declared(Line) if x != "boot_ms_high")
    names = {"stored_signature_bytes": "signature_bytes", "max_install_ms": "install_deadline_ms"}
    return Records(
        [
            {names.get(key, key): _absent(row, key) if x is None else x for key, x in row.items()}
            for row in found.rows
        ],
        {names.get(key, key): field for key, field in found.fields.items()},
    )


def overview(answer: Answer, checks_pass: bool, advice: Sequence[Text]) -> Overview:
    rows = lines(answer)
    shown = list(declared(Line))
    if answer.fits and len({row.assuming for row in rows}) == 1:
        shown.remove("assuming")  # The chain's verdict, just above, says it for every stage.
    classes = [CSS_CLASSES[row.result] + " total" * (row.stage == _WHOLE_CHAIN) for row in rows]
    table = TableBlock("overview", rows, shown, words, row_classes=classes, absent=_absent)
    said, whole = verdict(answer, checks_pass), result(answer, checks_pass)
    return Overview(said, whole, advice, table, [*parts(answer)], _caption(answer))
