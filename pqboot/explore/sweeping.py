"""The best set for each value of one setting, and the values at which it changes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Annotated, NamedTuple

from pqboot.base.numbers import Range
from pqboot.base.progress import counting, progress_bar
from pqboot.base.records import INLINE, Field
from pqboot.costs.costing import Quantity
from pqboot.costs.record import Cost
from pqboot.costs.recording import listed_record
from pqboot.explore import Search
from pqboot.explore.found import SCORE, Found, Outcome
from pqboot.explore.limits import Limit
from pqboot.explore.varying import Vary, between, parse_vary, with_value
from pqboot.model.parameter_set import ParameterSet

OWN_COLUMNS = ("varied", "value", "changed", "best_from", "score")
_MAX_CHANGES = Range(0, 10_000)
# By default, a sweep bisects as many changes as have this many candidates in all, within bounds.
_CANDIDATES, _FEWEST_CHANGES, _MOST_CHANGES = 1_500_000, 4, 50


def in_full(value: float) -> str:
    """Write a value with all of its digits, since two neighbours may differ only in the last."""
    return f"{value:,}"


@dataclass(frozen=True)
class Scored:
    score: Annotated[float | None, SCORE]


@dataclass(frozen=True)
class Point:
    """The result of the whole search at one value."""

    varied: Annotated[str, Field("Varied")]
    value: Annotated[float, Field("Value")]
    changed: Annotated[bool, Field("Changes", about="Whether the best set is not the last one")]
    cost: Annotated[Cost | None, INLINE]  # None where nothing fits
    scored: Annotated[Scored | None, INLINE]
    best_from: Annotated[
        float | None, Field("Best from", about="Where the set became the best", show=in_full)
    ]
    chosen: ParameterSet | None
    outcome: Outcome
    limits: list[Limit]
    candidates: int

    @property
    def name(self) -> str | None:
        return self.cost.name if self.cost else None


@dataclass(frozen=True)
class Change:
    """Two values that were both searched, and whose best sets differ. None is no set."""

    last_value: Annotated[float, Field("The last set holds up to", show=in_full)]
    last_name: Annotated[str | None, Field("Last set")]
    value: Annotated[float, Field("From", show=in_full)]
    name: Annotated[str | None, Field("The best set is")]
    # Where this is false, bisection had stopped, and other sets may be the best in between.
    is_exact: Annotated[bool, Field("Exact", about="Whether the two values are neighbours")]


class Sweep(NamedTuple):
    points: list[Point]  # These are at the given values, from the lowest up.
    changes: list[Change]
    bisected: list[Point]  # These are at the other values that were searched.
    max_changes: int
    ends: tuple[Search, Search]  # These are the searches at the lowest and the highest value.
    objective: str  # the field by which a set is the best
    fields: list[str]  # all that were ranked or limited


def _best(found: Found) -> ParameterSet | None:
    return found.table.set_at(found.rows[0]) if len(found.rows) else None


class _Sweeper:
    """Searches at any value of one setting, and keeps every result."""

    def __init__(self, search: Search, name: str) -> None:
        self.search, self.name = search, name
        self.searched: dict[float, Point] = {}

    def at(self, value: float) -> Point:
        if value not in self.searched:
            search = with_value(self.search, self.name, value)
            found = search.run(only_the_best=True)
            chosen = _best(found)
            is_scored = chosen and search.goal.weights
            self.searched[value] = Point(
                varied=self.name,
                value=value,
                changed=False,
                cost=listed_record(chosen, search.workload) if chosen else None,
                scored=Scored(*found.scores(found.rows[:1])) if is_scored else None,
                best_from=None,
                chosen=chosen,
                outcome=found.outcome,
                limits=found.limits,
                candidates=len(found.table),
            )
        return self.searched[value]

    def _crossing(self, low: Point, high: Point) -> tuple[float, float]:
        """Return the two neighbouring values between which `low`'s set stops beating `high`'s.

        It bisects with only those two sets as candidates, which is far quicker than a search.
        """
        pair = [each.chosen for each in (low, high) if each.chosen]
        below, above = low.value, high.value
        while (middle := between(self.name, below, above)) is not None:
            found = with_value(self.search, self.name, middle).run(only_the_best=True, among=pair)
            if _best(found) == low.chosen:
                below = middle
            else:
                above = middle
        return below, above

    def changes(self, values: Sequence[float], most: int) -> Iterator[Change]:
        """Yield the changes among these values from the lowest up, with at most `most` exact."""
        exact_changes_left = most
        gaps = list(pairwise(map(self.at, values)))
        with progress_bar("Bisecting", most) as advance:
            while gaps:
                low, high = gaps.pop(0)
                if low.name == high.name:
                    continue
                middle = between(self.name, low.value, high.value)
                if middle is None or exact_changes_left == 0:
                    yield Change(low.value, low.name, high.value, high.name, middle is None)
                    continue
                # A third set may beat both where these two cross, and then each side is a new gap.
                below, above = map(self.at, self._crossing(low, high))
                inside = {low.value, below.value, above.value, high.value}
                if below.name == high.name or above.name == low.name:
                    inside.add(middle)  # The pair misled, so only halving is sure to make progress.
                gaps = [*pairwise(map(self.at, sorted(inside))), *gaps]
                if below.name != above.name:  # This change is exact, and a later turn yields it.
                    exact_changes_left -= 1
                    advance(1)


def _marked(points: Sequence[Point], changes: Sequence[Change]) -> Iterator[Point]:
    """Yield the points, and mark each whose best set is new with where it became the best."""
    yield points[0]
    for last, point in pairwise(points):
        if point.name == last.name:
            yield point
        else:
            change = [each for each in changes if each.value <= point.value][-1]
            yield replace(point, changed=True, best_from=change.value if change.is_exact else None)


def sweep(search: Search, vary: Vary, max_changes: Quantity | None = None) -> Sweep:
    """Search at each value of a setting, and bisect to find where the best set changes."""
    name, values = parse_vary(vary)
    searches = [with_value(search, name, value) for value in values]
    for each in searches:  # bad input is refused before the first search
        _ = each.goal, each.requirements
    most = None if max_changes is None else _MAX_CHANGES.integer("max_changes", max_changes)

    sweeper = _Sweeper(search, name)
    points = [sweeper.at(value) for value in counting("Sweeping", values)]
    if most is None:
        affordable = _CANDIDATES // max(1, *(point.candidates for point in points))
        most = min(max(affordable, _FEWEST_CHANGES), _MOST_CHANGES)
    changes = list(sweeper.changes(values, most))

    first, last = searches[0], searches[-1]
    return Sweep(
        points=list(_marked(points, changes)),
        changes=changes,
        bisected=[sweeper.at(value) for value in sorted(sweeper.searched.keys() - set(values))],
        max_changes=most,
        ends=(first, last),
        objective="score" if last.goal.weights else (*last.goal.axes, last.time)[0].field,
        fields=last.goal.fields,
    )
