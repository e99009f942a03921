"""The best stateless sets for each level, signature budget and kind of device."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from pqboot.base.figures import percent
from pqboot.base.records import INLINE, Field, counted, estimated
from pqboot.costs.record import Cost
from pqboot.costs.recording import cost_record
from pqboot.explore import Search
from pqboot.explore.found import Found
from pqboot.explore.front import front
from pqboot.explore.space import ColumnName, Rows

_AXES: tuple[ColumnName, ...] = ("signature_bytes", "verify_ms_bound")


@dataclass(frozen=True)
class Ratios:
    size_ratio: Annotated[float, counted("Size to FIPS 205", show=percent)]
    time_ratio: Annotated[float, estimated("Time to FIPS 205", show=percent)]


@dataclass(frozen=True)
class Pick:
    goal: Annotated[str, Field("Goal")]
    level: Annotated[float, Field("Level", "bits")]
    cost: Annotated[Cost, INLINE]
    to_approved: Annotated[Ratios | None, INLINE]  # None where no approved set is secure enough
    matches_c: Annotated[bool, Field("Matches C")]


@dataclass(frozen=True)
class Survey:
    """One level, budget and device."""

    picks: list[Pick]
    fronts: dict[str, list[Cost]]  # of size and time, by scheme
    standard: list[Cost]  # the smallest approved set, and the smallest draft one


def _picks(
    front: list[Cost], level: float, approved: Cost | None, matches_c: Callable[[str], bool]
) -> Iterator[Pick]:
    """The two ends of the front, and the set with the least product of size and time."""
    goals: dict[int, list[str]] = {}
    if front:
        balanced = int(np.argmin([each.signature_bytes * (each.verify_ms or 0) for each in front]))
        for goal, place in (("smallest", 0), ("balanced", balanced), ("fastest", len(front) - 1)):
            goals.setdefault(place, []).append(goal)
    for place, names in goals.items():
        own, ratios = front[place], None
        if approved and approved.verify_ms and own.verify_ms:
            size_ratio = own.signature_bytes / approved.signature_bytes
            ratios = Ratios(size_ratio, own.verify_ms / approved.verify_ms)
        yield Pick(", ".join(names), level, own, ratios, matches_c(own.name))


def survey(search: Search, matches_c: Callable[[str], bool]) -> Survey:
    """`search` has a device, and no axes of its own."""

    def costs(found: Found, rows: Rows) -> list[Cost]:
        return [cost_record(found.table.set_at(row), search.workload) for row in rows]

    named, standard = search.standards(), {}
    for status in ("approved", "draft"):
        among = named.table.where(lambda x: (x.status, x.grid.scheme) == (status, "slh-dsa"))  # noqa: B023
        timed = among & named.fitting & ~np.isnan(named.table["verify_ms_bound"])
        for cost in costs(named, front(named.table, _AXES, timed)[:1]):
            standard[status] = cost
    fronts, picks = {}, list[Pick]()
    for scheme in search.schemes:
        found = replace(search, scheme=scheme, minimize=[str(each) for each in _AXES]).run()
        fronts[scheme], level = costs(found, found.rows), search.requirements.security_bits
        picks += _picks(fronts[scheme], level, standard.get("approved"), matches_c)
    return Survey(picks, fronts, list(standard.values()))
