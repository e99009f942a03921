"""What a search makes least or most, and what it limits, in the fields of the cost record."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, Self, TypeAlias

from pqboot.base.errors import InputError, quoted, suggestion
from pqboot.base.numbers import Range
from pqboot.base.records import declared
from pqboot.costs.costing import Quantity, Workload
from pqboot.costs.record import NUMERIC, TEXTUAL, Overuse, SignerTimes, VerifierTimes
from pqboot.explore.limits import Limit
from pqboot.explore.shapes.requirements import Requirements
from pqboot.explore.space import RecordField
from pqboot.model.primitives import FUNCTIONS

Words: TypeAlias = str | Iterable[str]  # one, several, or several between commas
Weights: TypeAlias = Words | Mapping[str, Quantity]

_CONDITION = re.compile(r"\s*([\w -]+?)\s*(<=|>=|==|=|<|>|≤|≥)\s*(\S.*)", re.DOTALL)
_WEIGHT = Range(-1e6, 1e6)

# The pruning rests on every cost rising with each parameter. These fields are not such costs.
_BITS = {"security_bits": 1, "quantum_bits": 2, "overuse_bits": 1}  # in classical bits
_GIVEN = {"signatures", "overuse_signatures", "message_bytes", "trials", "passes"}
_NEVER_PRUNED = {"lg_w", "wots_zero_bits"}
_SYMBOLS = {"n", "h", "d", "a", "k", "zero_bits", "steps"}  # a least value narrows the space
_IRREGULAR = {"verify_io_share", "cache_bytes", *(f"verify_{each}_mean" for each in FUNCTIONS)}
# HSS shares its height among its levels so as to make the fewest calls, unless one of these counts.
_OF_LEVELS = {
    *("sign_compressions", "keygen_compressions"),
    *("sign_seconds_max", "keygen_seconds", "lower_keygen_seconds"),
}


def words(given: Words) -> list[str]:
    pieces = (x for each in ([given] if isinstance(given, str) else given) for x in each.split(","))
    return [piece.strip() for piece in pieces]


def plain_name(name: str) -> str:
    return re.sub(r"[-\s]+", "_", name.strip().lower())


def _check_needs(option: str, field: str, workload: Workload) -> None:
    needs: tuple[tuple[type, str, object], ...] = (
        (VerifierTimes, "a device", workload.device),
        (SignerTimes, "a signer", workload.signer),
        (Overuse, "overuse_signatures", workload.overuse_signatures),
    )
    for kind, needed, given in needs:
        if field in declared(kind) and not given:
            raise InputError(f"{option} = {field}: needs {needed}")


def numeric_field(option: str, name: str, workload: Workload) -> str:
    """Return the field with this name, but refuse one that this job could never fill in."""
    if (field := plain_name(name)) not in NUMERIC:
        raise InputError(
            f"{option} = {quoted(name)}: must be a numeric field of the cost record."
            + suggestion(field, NUMERIC)
        )
    _check_needs(option, field, workload)
    return field


def chosen_columns(given: Words, workload: Workload | None, others: Iterable[str]) -> list[str]:
    """Return the names of the columns, each of which is a cost record's field or in `others`."""
    names, known = [plain_name(name) for name in words(given)], [*TEXTUAL, *NUMERIC, *others]
    for name in names:
        if name not in known:
            raise InputError(
                f"columns = {quoted(name)}: must be a field of the cost record."
                + suggestion(name, known)
            )
        if workload:
            _check_needs("columns", name, workload)
    return list(dict.fromkeys(names))


class Condition(NamedTuple):
    field: str
    sign: str  # <, <=, = , >= or >
    value: float

    @classmethod
    def parse(cls, text: str, workload: Workload) -> Self:
        """Read a limit on a field, as `--where` gives it.

        >>> Condition.parse("Signature-bytes ≤ 4 KiB", Workload())
        Condition(field='signature_bytes', sign='<=', value=4096.0)
        """
        if not (match := _CONDITION.fullmatch(str(text))):
            raise InputError(
                f'where = {quoted(text)}: must be like "sign_calls<=2e9". In a shell, quote it'
            )
        field = numeric_field("where", match[1], workload)
        value = Range(0, 1e300, is_bytes="bytes" in field).real(f"where {field}", match[3])
        return cls(field, {"==": "=", "≤": "<=", "≥": ">="}.get(match[2], match[2]), value)

    @property
    def least(self) -> float | None:
        if self.sign == ">":
            return math.nextafter(self.value, math.inf)
        return self.value if self.sign in ("=", ">=") else None

    @property
    def most(self) -> float | None:
        if self.sign == "<":
            return math.nextafter(self.value, -math.inf)
        return self.value if self.sign in ("=", "<=") else None

    def limits(self) -> Iterator[Limit]:
        for value, is_least in ((self.least, True), (self.most, False)):
            if value is not None:
                yield Limit(self.field, RecordField(self.field), value, is_least, sign=self.sign)


def _weights(given: Weights, workload: Workload) -> dict[str, float]:
    if isinstance(given, Mapping):
        pairs = list(given.items())
    else:
        pairs = [
            (x[0], x[2] if x[1] else 1) for x in (each.partition("=") for each in words(given))
        ]
    weights: dict[str, float] = {}
    for name, weight in pairs:
        if (field := numeric_field("score", name, workload)) in weights:
            raise InputError(f"score: {field} is given twice")
        weights[field] = _WEIGHT.real(f"score {field}", weight)
    if pairs and not any(weights.values()):
        raise InputError("score: every weight is 0")
    whole = sum(map(abs, weights.values()))
    return {field: weight / whole for field, weight in weights.items() if weight}


@dataclass(frozen=True)
class Goal:
    """What a search makes least or most, and its conditions.

    The score is the product of each field to the power of its weight. Less is better.
    """

    axes: tuple[RecordField, ...]  # none where the user chose none
    weights: Mapping[str, float]  # whose sizes add up to 1
    conditions: tuple[Condition, ...]

    @classmethod
    def parse(
        cls, minimize: Words, maximize: Words, score: Weights, where: Words, workload: Workload
    ) -> Self:
        weights = _weights(score, workload)
        axes = [
            *(RecordField(numeric_field("minimize", x, workload)) for x in words(minimize)),
            *(RecordField(numeric_field("maximize", x, workload), True) for x in words(maximize)),
            *(RecordField(field, weight < 0) for field, weight in weights.items()),
        ]
        for field, _ in axes:
            if {RecordField(field), RecordField(field, True)} <= set(axes):
                raise InputError(f"{field}: cannot be made both least and most")
        texts = [where] if isinstance(where, str) else where
        conditions = tuple(Condition.parse(text, workload) for text in texts)
        return cls(tuple(dict.fromkeys(axes)), weights, conditions)

    @property
    def limits(self) -> list[Limit]:
        return [limit for each in self.conditions for limit in each.limits()]

    @property
    def fields(self) -> list[str]:
        return list(
            dict.fromkeys([x.field for x in self.axes] + [x.field for x in self.conditions])
        )

    def shape(self, needed: Requirements, overuse_signatures: int | None) -> Requirements:
        """Return the requirements, changed so that no shape that could be chosen is pruned."""
        after = {"overuse_bits": overuse_signatures or 0}
        exhaustive, valued = bool(_IRREGULAR.intersection(self.fields)), set[int]()
        for field, is_most in self.axes:
            if is_most and field in (*_BITS, "nist_category"):
                valued.add(after.get(field, needed.signatures))
            elif field in _BITS or (is_most and field not in _GIVEN | _NEVER_PRUNED):
                exhaustive = True
        for each in self.conditions:
            needed = _narrowed(needed, each, overuse_signatures or 0)
            if each.least and each.field == "nist_category":
                valued.add(needed.signatures)
            elif each.least and each.field not in {*_BITS, *_GIVEN, *_NEVER_PRUNED, *_SYMBOLS}:
                exhaustive = True
        every_top_tree = exhaustive or bool(_OF_LEVELS.intersection(self.fields))
        return replace(
            needed,
            security_valued_after=tuple(sorted(valued)),
            exhaustive=exhaustive,
            every_top_tree=every_top_tree,
        )


def _narrowed(needed: Requirements, condition: Condition, overuse_signatures: int) -> Requirements:
    """Return the requirements without the shapes that a condition would rule out anyway."""
    field, least, most = condition.field, condition.least or 0, condition.most
    if field == "overuse_bits" and least:
        earlier = needed.overuse[0] if needed.overuse else 0
        return replace(needed, overuse=(max(earlier, least), overuse_signatures))
    if field in _BITS:
        return needed.at_least(_BITS[field] * least)
    if field not in _SYMBOLS:
        return needed
    tops = [math.floor(min(x, 1 << 20)) for x in (most, needed.most(field)) if x is not None]
    ends = max(math.ceil(min(least, 1 << 20)), needed.least(field)), min(tops, default=None)
    needed = replace(needed, symbols={**needed.symbols, field: ends})
    if field in ("d", "a", "k") and tops:
        key = f"most_{field}"
        return replace(needed, **{key: max(1, min(*tops, getattr(needed, key)))})
    return needed
