"""Every kind of hardware that could have made some timings, with every term that it may charge."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from pqboot.costs.calibration.fit import Matrix, Toml
from pqboot.costs.calibration.timings import OPERATION, Term, Timing
from pqboot.devices.engines import HARDWARE_KINDS, Kind
from pqboot.devices.profile import Device
from pqboot.devices.ranges import Job, Structure
from pqboot.model.primitives import FUNCTIONS


class Stated(NamedTuple):
    """What the user has said of the hardware."""

    kind: Kind | None = None
    restores_state: bool | None = None


@dataclass(frozen=True)
class HardwareGuess:
    """One way to run each function of a group."""

    structures: dict[str, Structure]
    terms: list[Term]
    amounts: Matrix  # a row for each job, and a column for each term

    def tables(self, prices: Matrix, digits: int) -> dict[str, Toml]:
        """These prices under a profile's keys, by function or set."""
        tables: dict[str, Toml] = {owner: {} for owner, _ in self.terms}
        for function, structure in self.structures.items():
            tables[function] |= structure._asdict()
        for (owner, name), price in zip(self.terms, prices.tolist(), strict=True):
            key = "cycles" if name == OPERATION else f"{name}_cycles"
            tables[owner][key] = float(f"{price:.{digits}g}")
        return tables


def _terms(function: str, kind: Kind, are_rivals: bool) -> tuple[str, ...]:
    """Keccak's hashes differ in their blocks, so a rate shows only one of two ways to charge."""
    is_sponge_rate = (function, kind) == ("keccak", Kind.STREAM)
    return ("block", *kind.terms) if are_rivals and is_sponge_rate else kind.terms


def _choices(
    owner: str, jobs: Sequence[Job], device: Device, stated: Stated, are_rivals: bool
) -> Iterator[HardwareGuess]:
    if owner not in FUNCTIONS:
        column = np.array([[job.operation == owner] for job in jobs], float)
        yield HardwareGuess({}, [(owner, OPERATION)], column)
        return
    # Software is all but an engine whose runs are free, so it gets no turn of its own.
    kinds = [stated.kind] if stated.kind else HARDWARE_KINDS
    restoring = [True, False] if stated.restores_state is None else [stated.restores_state]
    seen = set()
    for each in product([Kind.STREAM] if device.kinds[owner] == Kind.STREAM else kinds, restoring):
        structure = Structure(*each)
        names = _terms(owner, structure.kind, are_rivals)
        rows = (job.amounts(owner, structure) for job in jobs)
        amounts = np.array([[row[name] for name in names] for row in rows], float)
        if (key := amounts.tobytes()) not in seen:
            seen.add(key)
            yield HardwareGuess({owner: structure}, [(owner, name) for name in names], amounts)


def possible_hardware(
    owners: Sequence[str],
    jobs: Sequence[Job],
    device: Device,
    stated: Stated,
    are_rivals: bool = False,
) -> Iterator[HardwareGuess]:
    """Each function may run on its own kind of hardware, unless the user has said which."""
    choices = (_choices(owner, jobs, device, stated, are_rivals) for owner in owners)
    for parts in product(*choices):
        yield HardwareGuess(
            {owner: each for part in parts for owner, each in part.structures.items()},
            [term for part in parts for term in part.terms],
            np.hstack([part.amounts for part in parts]),
        )


class TimingGroup(NamedTuple):
    """Functions and sets that share timings, and those timings."""

    owners: list[str]
    timings: list[Timing]
    jobs: list[Job]
    cycles: Matrix


def linked(timings: Sequence[Timing], device: Device) -> Iterator[TimingGroup]:
    """No timing is in two groups, so each can be fitted alone."""
    jobs = {timing: timing.charged(device) for timing in timings}
    groups: list[set[str]] = []
    for job in jobs.values():
        joined = job.owners.union(*(group for group in groups if group & job.owners))
        groups = [group for group in groups if not group & joined] + [joined]
    for owners in sorted(map(sorted, groups)):
        own = [timing for timing in timings if jobs[timing].owners & set(owners)]
        cycles = np.array([timing.cycles for timing in own])
        yield TimingGroup(owners, own, [jobs[timing] for timing in own], cycles)
