"""What a search makes least or most, and what it limits, in the fields of the cost record."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, Self, TypeAlias

from pqboot.base.errors import InputError, quoted
from pqboot.base.numbers import Range
from pqboot.costs.columns import Words, numeric_field, words
from pqboot.costs.costing import Quantity, Workload
from pqboot.costs.record import TRENDS
from pqboot.explore.limits import Limit
from pqboot.explore.shapes.requirements import Requirements
from pqboot.explore.space import ColumnName, column_of
from pqboot.model.trends import Trend

Weights: TypeAlias = Words | Mapping[str, Quantity]

_CONDITION = re.compile(r"\s*([\w -]+?)\s*(<=|>=|==|=|<|>|≤|≥)\s*(\S.*)", re.DOTALL)
_WEIGHT = Range(-1e6, 1e6)
MAY_BE_NEGATIVE = ("security_margin_bits",)


class Axis(NamedTuple):
    """A field that a search makes least, or most."""

    field: str
    is_most: bool = False

    @property
    def column(self) -> ColumnName:
        return column_of(self.field, negated=self.is_most)


def parse_condition(text: str, workload: Workload) -> list[Limit]:
    """Return the limits that a `--where` puts on a field. An equality is two of them.

    >>> [limit] = parse_condition("Signature-bytes ≤ 4 KiB", Workload())
    >>> limit.key, limit.sign, limit.value
    ('signature_bytes', '<=', 4096.0)
    """
    if not (match := _CONDITION.fullmatch(str(text))):
        raise InputError(
            f'where = {quoted(text)}: must be like "sign_calls<=2e9". In a shell, quote it'
        )
    field = numeric_field("where", match[1], workload)
    least = -1e300 if field in MAY_BE_NEGATIVE else 0
    value = Range(least, 1e300, is_bytes="bytes" in field).real(f"where {field}", match[3])
    sign = {"==": "=", "≤": "<=", "≥": ">="}.get(match[2], match[2])
    if sign in ("<", ">"):  # A limit includes its value, so this takes the next float along.
        value = math.nextafter(value, math.inf if sign == ">" else -math.inf)
    sides = (True, False) if sign == "=" else (sign.startswith(">"),)
    return [Limit(field, column_of(field), value, is_least, sign=sign) for is_least in sides]


def _weights(given: Weights, workload: Workload) -> dict[str, float]:
    if isinstance(given, Mapping):
        pairs = list(given.items())
    else:
        split = (each.partition("=") for each in words(given))
        pairs = [(name, weight if equals else 1) for name, equals, weight in split]
    weights: dict[str, float] = {}
    for name, weight in pairs:
        if (field := numeric_field("score", name, workload)) in weights:
            raise InputError(f"score: {field} is given twice")
        weights[field] = _WEIGHT.real(f"score {field}", weight)
    if pairs and not any(weights.values()):
        raise InputError("score: every weight is 0")
    total = sum(map(abs, weights.values()))
    return {field: weight / total for field, weight in weights.items() if weight}


@dataclass(frozen=True)
class Goal:
    """What a search makes least or most, and its limits.

    The score is the product of each field to the power of its weight. Less is better.
    """

    axes: tuple[Axis, ...]  # none where the user chose none
    weights: Mapping[str, float]  # whose sizes add up to 1
    limits: list[Limit]  # each of which has its field as its key

    @classmethod
    def parse(
        cls, minimize: Words, maximize: Words, score: Weights, where: Words, workload: Workload
    ) -> Self:
        weights = _weights(score, workload)
        axes = [
            *(Axis(numeric_field("minimize", x, workload)) for x in words(minimize)),
            *(Axis(numeric_field("maximize", x, workload), True) for x in words(maximize)),
            *(Axis(field, weight < 0) for field, weight in weights.items()),
        ]
        for field, _ in axes:
            if {Axis(field), Axis(field, True)} <= set(axes):
                raise InputError(f"{field}: cannot be made both least and most")
        texts = [where] if isinstance(where, str) else where
        limits = [limit for text in texts for limit in parse_condition(text, workload)]
        return cls(tuple(dict.fromkeys(axes)), weights, limits)

    @property
    def fields(self) -> list[str]:
        return list(dict.fromkeys([x.field for x in self.axes] + [x.key for x in self.limits]))

    def shape(self, needed: Requirements, overuse_signatures: int | None) -> Requirements:
        """Return the requirements, changed so that no shape that could be chosen is pruned.

        Pruning keeps the smallest shapes that are secure enough. That is wrong where more of a cost
        is wanted, or less security, and a search must then be exhaustive. Where more security is
        wanted, it is enough to raise the level, or to keep the stronger shapes too.
        """
        overuse_count = overuse_signatures or 0  # `_check_needs` has required it where it is used.
        exhaustive = any(Trend.IRREGULAR in TRENDS[field] for field in self.fields)
        valued_after = set()  # the numbers of signatures after which more security is wanted
        for field, is_most in self.axes:
            trend = TRENDS[field]
            if is_most and trend & (Trend.SECURITY | Trend.CATEGORY):
                valued_after.add(overuse_count if field == "overuse_bits" else needed.signatures)
            elif Trend.SECURITY in trend or (is_most and Trend.FREE not in trend):
                exhaustive = True
        for limit in self.limits:
            trend = TRENDS[limit.key]
            if Trend.PARAMETER in trend:
                needed = needed.narrowed(limit.key, limit.value, limit.is_least)
            elif not limit.is_least or limit.value == 0 or Trend.FREE in trend:
                continue  # If any shape meets such a limit, then one that pruning keeps does.
            elif limit.key == "overuse_bits":
                earlier = needed.overuse[0] if needed.overuse else 0
                needed = replace(needed, overuse=(max(earlier, limit.value), overuse_count))
            elif Trend.SECURITY in trend:
                is_halved = limit.key == "quantum_bits"  # by Grover's search
                needed = needed.at_least(2 * limit.value if is_halved else limit.value)
            elif Trend.CATEGORY in trend:
                valued_after.add(needed.signatures)
            else:
                exhaustive = True
        weighs_levels = any(Trend.WITH_LEVELS in TRENDS[field] for field in self.fields)
        return replace(
            needed,
            security_valued_after=tuple(sorted(valued_after)),
            exhaustive=exhaustive,
            every_top_tree=exhaustive or weighs_levels or needed.depth > 1,
        )
