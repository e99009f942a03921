"""Choosing the terms, and the kind of hardware, that a few timings can determine."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import numpy as np

from pqboot.costs.calibration.fit import (
    Constants,
    Matrix,
    Toml,
    design,
    solve,
    undetermined,
    with_constants,
)
from pqboot.costs.calibration.timings import OPERATION, Term, Timing
from pqboot.devices.engines import Kind
from pqboot.devices.profile import Device, device_from
from pqboot.devices.ranges import Structure
from pqboot.model.primitives import FUNCTIONS

_NOISE = 0.005  # no term is added to explain less than this relative error
# Hardware that the user did not name is assumed only if it cuts the error this many times.
_GAINS = {Kind.SOFTWARE: 1, Kind.ENGINE: 2, Kind.CHAIN: 5, Kind.MERKLE: 10}
_NO_RESTORE_GAIN = 1.5
_LEAST_ROWS_FOR_MERKLE = 8  # with fewer, it has been seen to fit a plain engine exactly, by chance
SOURCE = "Fitted by `pqboot calibrate`"


@dataclass(frozen=True)
class Model:
    structure: Structure
    constants: Constants
    whole: frozenset[str]  # operations whose figure includes their hashing
    score: float

    def document(self) -> Toml:
        document = with_constants({}, self.constants)
        for name, operation in document.get("operations", {}).items():
            operation |= {"includes_hashing": name in self.whole, "source": SOURCE}
        for function in document.keys() & set(FUNCTIONS):
            unit = document[function]
            kind = self.structure.kind if "block_cycles" in unit else Kind.STREAM
            absorbed = {f"{term}_cycles": 0 for term in kind.required_terms}
            head = {"kind": kind, "restores_state": self.structure.restores_state}
            document[function] = head | absorbed | unit | {"source": SOURCE}
        return document


@lru_cache(maxsize=64)
def _template(structure: Structure, timed: frozenset[str], split: frozenset[str]) -> Device:
    """A device of this structure. Its prices are never read."""
    prices = {f"{term}_cycles": 1 for each in Kind for term in each.required_terms}
    units = {
        function: prices | structure._asdict()
        if function in timed
        else prices | {"kind": Kind.STREAM}
        for function in FUNCTIONS
    }
    return device_from({"clock_mhz": 1, "operations": dict.fromkeys(split, 1), **units}, "template")


@lru_cache(maxsize=16384)
def _quantities(timing: Timing, *template: Hashable) -> dict[Term, float]:
    return timing.quantities(_template(*template))


def _base_terms(row: dict[Term, float], kind: Kind) -> set[Term]:
    """Those without which the row has no price at all."""
    names = ("block", OPERATION, *{"run"} & set(kind.required_terms))
    return {
        (owner, name)
        for (owner, name), quantity in row.items()
        if quantity and (name in names or (name == "stream_byte" and (owner, "block") not in row))
    }


class _Problem:
    """The rows whose base terms can all be told apart."""

    def __init__(self, timings: Sequence[Timing], structure: Structure) -> None:
        timed = frozenset(function for timing in timings for function in timing.short_hashes)
        operations = {each.name for each in timings if each.has_arithmetic}
        split = frozenset(
            name for name in operations if name.startswith("ML-DSA") and "keccak" in timed
        )
        self.whole = frozenset(operations - split)
        pairs = [(_quantities(each, structure, timed, split), each.cycles) for each in timings]
        while True:
            self.rows = [row for row, _ in pairs]
            self.cycles = np.array([cycles for _, cycles in pairs])
            self.base = sorted(
                {term for row in self.rows for term in _base_terms(row, structure.kind)}
            )
            if not pairs:
                return
            matrix = self.matrix(self.base)
            lost = undetermined(matrix) or np.flatnonzero(
                solve(matrix, np.ones(len(pairs)))[0] == 0
            )
            if not (unknown := {self.base[column] for column in lost}):
                return
            pairs = [pair for pair in pairs if not _base_terms(pair[0], structure.kind) & unknown]

    def matrix(self, terms: Sequence[Term]) -> Matrix:
        matrix = design(self.rows, self.cycles, terms)
        for column, (owner, name) in enumerate(terms):
            if name == "byte" and (owner, "stream_byte") not in terms:  # see Unit.cycles
                matrix[:, column] += design(self.rows, self.cycles, [(owner, "stream_byte")])[:, 0]
        return matrix

    def attempt(self, terms: Sequence[Term]) -> tuple[float, Constants]:
        """The Bayesian information criterion, with the error taken per degree of freedom."""
        matrix, count = self.matrix(terms), len(self.rows)
        if len(terms) > len(self.base) and (len(terms) >= count or undetermined(matrix)):
            return math.inf, {}
        solution, squares = solve(matrix, np.ones(count))
        constants = dict(zip(terms, solution.tolist(), strict=True))
        for owner, name in self.base:  # nothing may come out free, long messages included
            by_byte = name == "block" and constants.get((owner, "byte"))
            if not constants[owner, name] and not by_byte:
                return math.inf, {}
        variance = max(squares / max(1, count - len(terms)), _NOISE**2)
        return count * math.log(variance) + len(terms) * max(2.0, math.log(count)), constants


def _select_terms(timings: Sequence[Timing], structure: Structure) -> tuple[Model, int] | None:
    problem = _Problem(timings, structure)
    if not problem.rows:
        return None
    names = ("call",) if structure.kind == Kind.SOFTWARE else ("call", "byte", "stream_byte", "run")
    optional = [(owner, name) for owner, base in problem.base if base == "block" for name in names]
    score, constants = problem.attempt(problem.base)
    while trials := [
        problem.attempt([*constants, term]) for term in optional if term not in constants
    ]:
        if (best := min(trials, key=lambda trial: trial[0]))[0] >= score:
            break
        score, constants = best
    return Model(structure, constants, problem.whole, score), len(problem.rows)


def select_model(
    timings: Sequence[Timing], kind: Kind | None, restores_state: bool | None
) -> Model | None:
    """The best model of the stated hardware or, where that is not stated, of any."""
    ranked: list[tuple[int, float, int, Model]] = []
    kinds = {kind: 1} if kind else dict(_GAINS)
    if not kind and len(timings) < _LEAST_ROWS_FOR_MERKLE:
        del kinds[Kind.MERKLE]
    restoring = (
        {True: 1, False: _NO_RESTORE_GAIN} if restores_state is None else {restores_state: 1}
    )
    for (each, kind_gain), (restores, restore_gain) in product(kinds.items(), restoring.items()):
        if found := _select_terms(timings, Structure(each, restores)):
            model, rows = found
            penalty = 2 * rows * math.log(kind_gain * restore_gain)
            ranked.append((-rows, model.score + penalty, len(ranked), model))
    return min(ranked)[-1] if ranked else None
