"""All the hardware that a few timings leave possible, and the few rivals that stand for it.

For each kind of hardware, the prices that meet every timing within the noise form a polytope. A
job's time is linear in them, so its least and most lie at corners, which linear programs find.
"""

import math
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from pqboot.costs.calibration.fit import Matrix, Toml, solve
from pqboot.costs.calibration.hardware import HardwareGuess, Stated, linked, possible_hardware
from pqboot.costs.calibration.probes import probes
from pqboot.costs.calibration.timings import LONG_MESSAGE_BYTES, OPERATION, Timing
from pqboot.devices.engines import Kind
from pqboot.devices.profile import Device
from pqboot.devices.ranges import SLACK
from pqboot.model.primitives import PRIMITIVES

# A few timings can agree by chance, so they are never taken to be better than this.
LEAST_NOISE = 0.06
_DEVIATIONS = 2.5  # the noise, in standard deviations of the closest fit
# Hardware is ruled out once its root-mean-square miss is this many noises. With few timings, one
# stray row can make the wrong kind fit well, and the right one badly.
_ADMITTED = 1.5

# The most that a term which no timing shows may cost, in hashes of one block by the processor.
# The dearest run among the bundled profiles costs under 2 of them.
_CEILINGS = {"step": 1, "run": 32, "run_byte": 1 / 32}
_MOST_STREAMING = 3  # an image's byte over a short hash's; in `opentitan` it is 2.7
_MOST_COPYING = 0.5  # in software, what moving a block may cost beside compressing it
_BLOCK_BYTES = {primitive.function: primitive.block_bytes for primitive in PRIMITIVES.values()}


def _ceilings(hardware: HardwareGuess, rows: int) -> dict[int, Matrix]:
    """The limited terms, each as a mix of the others. The first `rows` jobs are those timed."""
    limits = {}
    for column, (owner, name) in enumerate(hardware.terms):
        if name == OPERATION or hardware.structures[owner].kind == Kind.STREAM:
            continue
        shown, block_bytes = hardware.amounts[:rows, column].max(), _BLOCK_BYTES[owner]
        weights: dict[str, float] = {}
        if name == "stream_byte" and shown < LONG_MESSAGE_BYTES / 2:
            # At worst, each block of an image is a call of its own.
            weights = {"call": 1 / block_bytes, "byte": _MOST_STREAMING}
        elif name == "byte" and hardware.structures[owner].kind == Kind.SOFTWARE:
            weights = {"block": _MOST_COPYING / block_bytes}
        elif name in _CEILINGS and not shown:
            one_hash = {"block": 1, "load": 1, "call": 1, "byte": block_bytes}
            weights = {term: _CEILINGS[name] * each for term, each in one_hash.items()}
        if weights:
            limits[column] = np.array(
                [weights.get(term, 0) * (other == owner) for other, term in hardware.terms]
            )
    return limits


class _Polytope:
    def __init__(self, hardware: HardwareGuess, cycles: Matrix) -> None:
        self.hardware, self.ceilings = hardware, _ceilings(hardware, len(cycles))
        self.matrix = hardware.amounts[: len(cycles)] / cycles[:, None]
        free = self.matrix.copy()
        free[:, list(self.ceilings)] = 0  # so that the closest prices are under every ceiling
        closest, _ = solve(free, np.ones(len(cycles)))
        self.misses = np.abs(np.log(np.maximum(free @ closest, 1e-9)))
        spare_rows = max(1, len(cycles) - np.count_nonzero(closest))
        self.deviation = float(np.sqrt(np.sum(self.misses**2) / spare_rows))
        self.miss = float(np.sqrt(np.mean(self.misses**2)))

    def corners(self, noise: float) -> Matrix:
        """The prices that make each job as slow, and as fast, as the timings allow."""
        reach = max(1 + noise, math.exp(self.misses.max()) * (1 + noise / 4))
        rows, columns = self.matrix.shape
        # In these units every price is at most about 1, which the solver's tolerances assume.
        scale = self.matrix.max(axis=0)
        for column, limit in self.ceilings.items():
            scale[column] = 1 / np.sum(limit[limit > 0] / scale[limit > 0])
        ceilings = [
            (np.eye(columns)[column] - limit) * scale[column]
            for column, limit in self.ceilings.items()
        ]
        left = np.vstack([self.matrix, -self.matrix, *ceilings]) / scale
        right = np.repeat([reach, -1 / reach, 0], [rows, rows, len(ceilings)])
        goals = self.hardware.amounts / scale
        goals = goals[goals.any(axis=1)]
        goals /= goals.max(axis=1, keepdims=True)
        count = 2 * len(goals)
        # A compression takes a cycle at least, unless that would be much of some timing.
        is_block = np.array([name == "block" for _, name in self.hardware.terms])
        least = np.tile(is_block * np.minimum(scale, 1e-3), count)
        # One program of independent blocks takes a tenth of the time of as many programs.
        result = linprog(
            np.concatenate([goals, -goals]).ravel(),
            sparse.kron(sparse.identity(count), sparse.csr_matrix(left), "csc"),
            np.tile(right, count),
            bounds=np.column_stack([least, np.full(least.size, np.inf)]),
            options={"presolve": False},
        )
        assert result.success, result.message
        found = np.unique(result.x.reshape(count, columns).round(12), axis=0)
        prices: Matrix = np.maximum(found, 0) / scale
        return prices


def _fewest(cycles: Matrix) -> list[int]:
    """Rows that between them come within half the slack of each column's least and most."""
    least, most = cycles.min(axis=0), cycles.max(axis=0)
    near = SLACK / 2
    # Nobody needs the low end of a hundredfold range to three digits.
    reaches = np.hstack(
        [cycles >= most * (1 - near), cycles <= least + near * np.maximum(least, most / 100)]
    )
    kept = []
    while reaches.size:
        kept.append(int(np.argmax(reaches.sum(axis=1))))
        reaches = reaches[:, ~reaches[kept[-1]]]
    return sorted(kept)


def _rivals(polytopes: Sequence[_Polytope], noise: float) -> list[Toml]:
    admitted = max(_ADMITTED * noise, min(each.miss for each in polytopes))
    corners = [
        (each.hardware, prices)
        for each in polytopes
        if each.miss <= admitted
        for prices in each.corners(noise)
    ]
    kept = _fewest(np.array([hardware.amounts @ prices for hardware, prices in corners]))
    return [hardware.tables(prices, 3) for hardware, prices in (corners[place] for place in kept)]


def find_rivals(timings: Sequence[Timing], device: Device, stated: Stated) -> Toml:
    """The `noise` and `rivals` of [accuracy], from timings that the device can price."""
    groups = []
    for group in linked(timings, device):
        jobs = group.jobs + probes(group.owners, device)
        hardware = possible_hardware(group.owners, jobs, device, stated, are_rivals=True)
        groups.append([_Polytope(each, group.cycles) for each in hardware])
    deviation = max(min(each.deviation for each in group) for group in groups)
    noise = round(max(LEAST_NOISE, _DEVIATIONS * deviation), 3)
    return {"noise": noise, "rivals": [each for group in groups for each in _rivals(group, noise)]}
