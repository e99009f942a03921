"""Components of SPHINCS+ that a user defines by their formulas. `pqboot.extend` makes them.

Each formula is given the parameters of one key, so it may be any Python. A key is known by its
place among all the combinations of those parameters, and so a grid of keys has that one axis.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self, TypeAlias, cast

import numpy as np

from pqboot.base.errors import InputError
from pqboot.base.numbers import Range
from pqboot.model.components import Component, FewTime, OneTime
from pqboot.model.counts import Part
from pqboot.model.grids import axis, by_row, ceil_div, is_axis
from pqboot.model.reuse import Floats, bits_at
from pqboot.model.slh_hashes import SlhHashes
from pqboot.model.spec import Spec
from pqboot.model.steps import Steps, StepSummary
from pqboot.model.work import Bill

Formula: TypeAlias = Callable[..., Any]


class Calls(NamedTuple):
    """Calls of the functions of FIPS 205, section 4.1. T is called once, on `t_values` values."""

    prf: float = 0
    f: float = 0
    h: float = 0
    t_values: int = 0


class _Defined(Component):
    allowed: ClassVar[Mapping[str, tuple[int, ...]]]  # the values of each parameter
    formulas: ClassVar[Mapping[str, Formula]]
    number: int

    @classmethod
    def count(cls) -> int:
        return math.prod(map(len, cls.allowed.values()))

    @classmethod
    def number_in(cls, spec: Spec) -> int:
        number = 0
        for key, values in cls.allowed.items():
            if (value := spec.integer(key, Range(min(values), max(values)))) not in values:
                raise InputError(f"{key} = {value}: must be one of {', '.join(map(str, values))}")
            number = number * len(values) + values.index(value)
        return number

    @classmethod
    def _symbols_of(cls, number: int) -> dict[str, int]:
        places = np.unravel_index(number, [len(each) for each in cls.allowed.values()])
        pairs = zip(cls.allowed.items(), places, strict=True)
        return {key: axis(np.take(x, at)) if is_axis(number) else x[at] for (key, x), at in pairs}

    def symbols(self) -> dict[str, int]:
        return self._symbols_of(self.number)

    def _worked_out(self, name: str, number: int, **more: object) -> Any:
        symbols = self._symbols_of(number)
        try:
            return self.formulas[name](**symbols, **more)
        except (TypeError, ValueError, ArithmeticError) as error:
            raise InputError(f"{self.title}: {name} fails at {symbols}: {error}") from error

    def _counts(self, name: str, **more: object) -> list[Any]:
        """Return a formula's count, or each of its `Calls`, for one key or for a grid."""

        def checked(number: int) -> list[float]:
            found = self._worked_out(name, number, **more)
            counts = list(found) if isinstance(found, Calls) else [found]
            is_of_calls = name in ("sign", "verify")
            if is_of_calls != isinstance(found, Calls) or not all(0 <= x < 1e300 for x in counts):
                wanted = "Calls(...) of counts" if is_of_calls else "a count"
                raise InputError(
                    f"{self.title}: {name} gives {found!r} at {self._symbols_of(number)}, and must "
                    f"give {wanted} from 0 up"
                )
            return [float(each) for each in counts]

        return list(by_row(checked, self.number))

    def _whole(self, name: str, **more: object) -> int:
        [count] = self._counts(name, **more)
        return axis(np.ceil(count).astype(int)) if is_axis(count) else math.ceil(count)


@dataclass(frozen=True)
class OwnFewTime(_Defined, FewTime):
    number: int

    @classmethod
    def parse(cls, spec: Spec) -> Self:
        return cls(cls.number_in(spec))

    @classmethod
    def candidates(cls) -> Self:
        return cls(axis(np.arange(cls.count())))

    @property
    def digest_bytes(self) -> int:
        return ceil_div(self._whole("digest_bits"), 8)

    def signature_bytes(self, n: int) -> int:
        return n * self._whole("values")

    def security_bits(self, h: int, signatures: float) -> float:
        def bits(number: int, height: int, count: float) -> list[float]:
            def log_chance(uses: Floats, *_: Floats) -> Floats:
                lg_chance = self._worked_out("lg_chance", number, uses=uses)
                return np.asarray(np.minimum(lg_chance, 0) * math.log(2))

            if math.isnan(found := float(bits_at(log_chance, height, 0, 0, count))):
                raise InputError(f"{self.title}: lg_chance gives NaN at {self._symbols_of(number)}")
            return [found]

        return by_row(bits, self.number, h, signatures)[0]

    def _work(self, name: str, hashes: SlhHashes) -> Bill:
        calls = Calls(*self._counts(name))
        return [
            hashes.prf(Part.FORS, calls.prf),
            *hashes.f(Part.FORS, calls.f),
            *hashes.t(Part.FORS, calls.h, 2),
            *hashes.t(Part.FORS, 1 * (calls.t_values > 0), calls.t_values),
        ]

    def sign_work(self, hashes: SlhHashes) -> Bill:
        return self._work("sign", hashes)

    def verify_work(self, hashes: SlhHashes, nodes: float) -> Bill:
        return self._work("verify", hashes)


@dataclass(frozen=True)
class OwnOneTime(_Defined, OneTime):
    n: int
    number: int

    @classmethod
    def parse(cls, spec: Spec, n: int) -> Self:
        return cls(n, cls.number_in(spec))

    @classmethod
    def usual(cls, n: int, lg_w: int) -> Self:
        raise InputError(f"{cls.title} has parameters of its own, and no lg_w to vary")

    def with_lg_w(self, lg_w: int) -> Self:
        return self.usual(self.n, lg_w)

    @classmethod
    def candidates(cls, n: int) -> list[Self]:
        return [cls(n, number) for number in range(cls.count())]

    @property
    def len(self) -> int:
        return self._whole("chains", n=self.n)

    @property
    def full_steps(self) -> int:
        return self._whole("key_steps", n=self.n)

    @property
    def longest_chain(self) -> int:
        return ceil_div(self.full_steps, max(self.len, 1))

    @property
    def _verify_steps(self) -> int:
        if (steps := self._whole("verify_steps", n=self.n)) > self.full_steps:
            raise InputError(f"{self.title}: verify_steps exceeds key_steps at {self.symbols()}")
        return steps

    @property
    def mean_tries(self) -> float:
        return cast(float, self._counts("tries", n=self.n)[0]) if self.counter_bytes else 1

    def steps(self) -> Steps:
        return Steps(np.array([0.0, 1.0]), stride=self._verify_steps)

    def step_summary(self, layers: int, signatures: float, trials: int) -> StepSummary:
        return StepSummary(*[layers * self._verify_steps] * 3)

    def steps_left(self, value: bytes) -> list[int]:
        return [self._verify_steps]

    def encoding_work(self, hashes: SlhHashes, tries: float) -> Bill:
        return hashes.f(Part.MESSAGE, tries) if self.counter_bytes else []
