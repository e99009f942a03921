"""Every published figure that the model can speak to, by paper and table."""

import statistics
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Annotated

from pqboot.base.figures import fine_percent
from pqboot.base.records import INLINE, Field
from pqboot.costs.calibration.fit import Prediction
from pqboot.studies import kampanakis, others, ren_yu, sp800_230, wagner_runs
from pqboot.studies.figures import Compared, Finding, timed
from pqboot.studies.refit import own_predictions


@dataclass(frozen=True)
class Source:
    paper: Annotated[str, Field("Source")]
    table: Annotated[str, Field("Table")]


@dataclass(frozen=True)
class Sourced:
    source: Annotated[Source, INLINE]
    finding: Annotated[Finding, INLINE]


@dataclass(frozen=True)
class ErrorsOfSource:
    source: Annotated[Source, INLINE]
    figures: Annotated[int, Field("Figures")]
    median_error: Annotated[float, Field("Median error", show=fine_percent)]
    worst_error: Annotated[float, Field("Worst error", show=fine_percent)]


@dataclass(frozen=True)
class FigureGroup:
    name: str
    source: Source
    findings: list[Finding]


@dataclass(frozen=True)
class Reproduction:
    groups: list[FigureGroup]
    errors: list[ErrorsOfSource]
    predictions: dict[str, list[Prediction]]  # by profile
    widest_digits: dict[str, float]  # by build: the cost of w = 256 as a multiple of that of w = 16

    @property
    def findings(self) -> list[Sourced]:
        return [Sourced(group.source, each) for group in self.groups for each in group.findings]


def _of(paper: str, *tables: tuple[str, str, Iterable[Finding]]) -> list[FigureGroup]:
    return [
        FigureGroup(name, Source(paper, title), list(findings)) for name, title, findings in tables
    ]


def _groups() -> list[FigureGroup]:
    groups = _of(
        "Kampanakis et al.",
        ("kampanakis-sizes", "Sizes", kampanakis.sizes()),
        ("kampanakis-verify", "Table 2: verification", timed("xeon", "Kampanakis")),
        ("kampanakis-deviation", "Table 2: deviation of verification", kampanakis.deviations()),
        ("kampanakis-signer", "Table 2: signing and key generation", kampanakis.signer()),
        ("kampanakis-fpga", "Table 4: the FPGA", timed("fpga-lms", "Kampanakis", in_ms=True)),
        ("kampanakis-trees", "Trees with more than two children", kampanakis.wide_trees()),
    )
    groups += _of(
        "Wagner et al.",
        ("wagner-ratios", "Speed-ups and rapid verification", others.wagner_ratios()),
        ("wagner-claims", "Orderings, shares and sizes", others.wagner_claims()),
        ("wagner-byte-wise", "Simulated, with a byte-wise driver", wagner_runs.ratios("size")),
        ("wagner-tuned", "Simulated, with a tuned driver", wagner_runs.ratios("speed")),
    )
    groups += _of("Campos et al.", ("campos", "Speed-ups", others.campos()))
    groups += _of(
        "Bocchi (ST)",
        ("st-hardware", "With the hash peripheral", timed("stm32f439-hash", "Bocchi")),
        ("st-software", "In software", timed("pqm4", "Bocchi")),
        ("st-sizes", "Sizes and speed-ups", others.bocchi()),
    )
    groups += _of(
        "Bos et al.",
        ("bos-install", "Table 1: installation", timed("s32g", "Bos", in_ms=True)),
        ("bos-sizes", "Table 1: sizes and boot", others.bos()),
    )
    groups += _of(
        "SP 800-230",
        ("sp800-230", "The choice of its sets", sp800_230.choices()),
        ("fenner", "Fenner's table for firmware, at 2^20 signatures", sp800_230.firmware_table()),
    )
    groups += _of("Ren and Yu", ("bgs-cc", "The few-time part of BGS-CC", ren_yu.published_sets()))
    return groups + _of(
        "Other measurements",
        ("pqm4", "pqm4 on a Cortex-M4", timed("pqm4", "pqm4")),
        ("opentitan", "OpenTitan", timed("opentitan")),
        ("sloth", "SLotH", timed("sloth")),
    )


def _errors(groups: Iterable[FigureGroup]) -> Iterator[ErrorsOfSource]:
    for group in groups:
        compared = (each for each in group.findings if isinstance(each, Compared))
        if errors := [abs(each.error) for each in compared if each.error is not None]:
            yield ErrorsOfSource(group.source, len(errors), statistics.median(errors), max(errors))


def reproduced() -> Reproduction:
    groups = _groups()
    widest_digits = {build: wagner_runs.widest_digits(build) for build in ("size", "speed")}
    return Reproduction(groups, list(_errors(groups)), own_predictions(), widest_digits)
