"""Timings that the simplest fit misses: a fuller fit, or else a refusal that names the rows."""

from collections.abc import Sequence

import numpy as np

from pqboot.costs.calibration.fit import Matrix, Toml, predict, solve
from pqboot.costs.calibration.hardware import HardwareGuess, Stated, linked, possible_hardware
from pqboot.costs.calibration.selection import SOURCE
from pqboot.costs.calibration.timings import LONG_MESSAGE_BYTES, OPERATION, Timing
from pqboot.devices.engines import Kind
from pqboot.devices.profile import Device
from pqboot.model import work

# Timings of single signatures stray by about 10%, and may still be fitted.
MOST_MISS = 0.25
# With every term free, a fit can absorb a good part of a wrong row, so it must come closer.
CLOSE_MISS = 0.15
_RARE_TERMS = ("step", "load", "run_byte")
_RIDGE = 0.01  # shares time between terms that the timings cannot tell apart
_GAIN = 1.5  # a fuller fit must cut the miss this many times
_MOST_SEEDS = 12
_MOST_NAMED = 12


def _worst(ratios: Matrix) -> float:
    """The same whichever way a miss goes: half and double are both 1."""
    return float(np.max(np.maximum(ratios, 1 / np.maximum(ratios, 1e-12)))) - 1


def worst_miss(timings: Sequence[Timing], device: Device) -> float:
    return _worst(np.array([predict(timing, device) / timing.cycles for timing in timings]))


def _fitted(
    hardware: HardwareGuess, cycles: Matrix, left_out: Sequence[str]
) -> tuple[float, Matrix]:
    """The miss and the prices. A rate that no long message shows is that of short ones."""
    matrix, terms = hardware.amounts / cycles[:, None], hardware.terms
    spread = np.diag([float(name not in left_out) for _, name in terms])
    least = np.zeros(len(terms))
    for column, (owner, name) in enumerate(terms):
        is_shown = hardware.amounts[:, column].max() >= LONG_MESSAGE_BYTES / 2
        if name == "stream_byte" and not is_shown and (owner, "byte") in terms:
            spread[column] = spread[terms.index((owner, "byte"))]
        elif name in ("block", OPERATION) or hardware.structures[owner].kind == Kind.STREAM:
            least[column] = 0.02 / matrix[:, column].max()  # nothing may come out free
    free = matrix @ spread
    ridge = _RIDGE * np.diag(np.linalg.norm(free, axis=0))
    target = np.concatenate([1 - matrix @ least, np.zeros(len(terms))])
    prices = least + spread @ solve(np.vstack([free, ridge]), target)[0]
    return _worst(matrix @ prices), prices


def fuller_fit(timings: Sequence[Timing], device: Device, stated: Stated) -> Toml:
    """The device's tables of prices, fitted with hardware of its own for each function."""
    document: Toml = {}
    for group in linked(timings, device):
        possible = list(possible_hardware(group.owners, group.jobs, device, stated))
        fits = [
            (*_fitted(hardware, group.cycles, left_out), hardware)
            for left_out in (_RARE_TERMS, ())
            for hardware in possible
        ]
        closest = min(miss for miss, _, _ in fits)
        enough = max(closest, min(CLOSE_MISS, max(_GAIN * closest, CLOSE_MISS / 3)))
        _, prices, hardware = next(fit for fit in fits if fit[0] <= enough)  # the simplest
        for owner, table in hardware.tables(prices, 5).items():
            table["source"] = SOURCE
            if operation := device.operations.get(owner):
                table["includes_hashing"] = operation.includes_hashing
                document.setdefault("operations", {})[owner] = table
            else:
                unused = [f"{term}_cycles" for term in _RARE_TERMS]
                document[owner] = {k: v for k, v in table.items() if v or k not in unused}
    return document


def _agreeing(matrices: Sequence[Matrix], rates: Matrix) -> list[int]:
    """The most rows that one device can meet, grown from each of a few seeds by likeness."""

    def agree(rows: list[int]) -> bool:
        return any(
            _worst(each[rows] @ solve(each[rows], np.ones(len(rows)))[0]) <= CLOSE_MISS
            for each in matrices
        )

    groups = []
    for seed in np.argsort(rates)[:: -(-len(rates) // _MOST_SEEDS)]:
        rows: list[int] = []
        for row in np.argsort(np.abs(rates - rates[seed])).tolist():
            rows += [row] if agree([*rows, row]) else []
        groups.append(rows)
    return max(groups, key=lambda rows: (len(rows), -np.ptp(rates[rows])))


def _odd_ones(timings: Sequence[Timing], device: Device, stated: Stated) -> list[Timing]:
    odd = []
    for owners, own, jobs, cycles in linked(timings, device):
        hardware = possible_hardware(owners, jobs, device, stated)
        rates = np.log(cycles / [max(1, work.compressions(job.bill)) for job in jobs])
        rows = _agreeing([each.amounts / cycles[:, None] for each in hardware], rates)
        odd += [timing for row, timing in enumerate(own) if row not in rows]
    return sorted(odd, key=lambda timing: timing.line)


def _listed(timings: Sequence[Timing]) -> str:
    rows = [f"line {each.line} ({each.name}, {each.operation})" for each in timings[:_MOST_NAMED]]
    more = len(timings) - len(rows)
    return ", ".join(rows) + (f" and {more} more" if more else "")


def refusal(timings: Sequence[Timing], device: Device, stated: Stated) -> str:
    """Why a device that misses these timings by more than MOST_MISS cannot be written."""
    odd = _odd_ones(timings, device, stated)
    odd = odd or [timing for timing in timings if worst_miss([timing], device) > MOST_MISS]
    rest = [timing for timing in timings if timing not in odd]
    against = "each other"
    if rest:  # a lone row is no likelier to be right than the one that it contradicts
        against = _listed(rest) if len(rest) <= min(2, len(odd)) else f"the other {len(rest)}"
    causes = ["Check their units and message_bytes"]
    if any(timing.operation == "sign" for timing in odd):
        causes = ["A `sign` row must be timed with no cache, which most libraries keep", *causes]
    if stated != Stated():
        causes.append("The hardware may not be as stated in kind or restores_state")
    shown = {function for timing in rest for function in timing.short_hashes}
    if any(timing.short_hashes - shown for timing in odd):
        causes.append("No other row times a short hash, which every hash-based set needs")
    else:
        causes.append("To leave a row out, give it use = other")
    factor = 1 + worst_miss(timings, device)
    return (
        f"the fit misses a timing by a factor of {factor:,.2f}, and at most "
        f"{1 + MOST_MISS} is allowed. These rows disagree with {against}: {_listed(odd)}. "
        + ". ".join(causes)
    )
