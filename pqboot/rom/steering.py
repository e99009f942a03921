"""A boot that takes a chosen number of chain steps. native/rom/bench/steer.c says how, and why."""

import math
import random
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple, Self

from pqboot.model.parameter_set import ParameterSet
from pqboot.rom import vectors
from pqboot.rom.bench import Board, Outside
from pqboot.rom.binary import Binary, build
from pqboot.rom.design import Design
from pqboot.rom.peripheral import DriverWork, WorkByFunction
from pqboot.rom.simulator import Vector

# Past this, each further byte costs what the last ones did, so a run is extended and not made.
MOST_RUN_BYTES = 1 << 22
# No value leaves some counts of steps, so a climb that has passed its aim soon gives up.
_MOST_TRIES, _MOST_TRIES_ONCE_PAST = 50_000, 1_000
_WATCHED = "pqb_wots_init", "pqb_port_ground", "pqb_port_climb", "pqb_port_match"


class Phases(NamedTuple):
    """The cycles of a boot, by enum pqb_phase."""

    rest: int
    keys: int
    paths: int


class SteeredBoard(Board):
    """Accepts any signature that is well formed, as if its keys had signed `signed_values`."""

    def __init__(
        self,
        binary: Binary,
        vector: Vector,
        signed_values: Sequence[bytes],
        skew: int = 0,
        outside: Outside = Outside.NO_CALLS,
    ) -> None:
        super().__init__(binary, replace(vector, valid=True), outside=outside, skew=skew)
        ground = binary.design.chosen.example_digests()  # whose message digest needs the most nodes
        digests = b"".join(signed_values), ground.md if ground else b""
        self._digests = [self._ffi.new("uint8_t[]", each) for each in digests]
        entries = (binary.functions.get(name, 0) for name in _WATCHED)
        self._steering = self._ffi.new("pqb_steering *", (*entries, *self._digests))
        self._board.steering = self._steering
        self._leave_out_self_test()  # whose known answer the steering would spoil

    @classmethod
    def of(
        cls, design: Design, image_bytes: int, signed_values: Sequence[bytes], skew: int = 0
    ) -> Self:
        image = random.Random(0).randbytes(image_bytes)
        decoy = vectors.decoy(design.chosen, image, design.prehash)
        return cls(build(design), decoy, signed_values, skew)

    def phases(self) -> Phases:
        """For a board that has not run yet."""
        cycles = self.timed_run().cycles
        _, keys, paths = self._steering.cycles
        return Phases(cycles - keys - paths, keys, paths)


def values_with(chosen: ParameterSet, steps: float) -> list[bytes]:
    """For each one-time key, a value. Together they leave `steps`, or as near as a climb gets.

    Each is random but for the bytes that had to change, as a digest with those steps would be.

    >>> from pqboot import parameter_set
    >>> chosen = parameter_set("LMS256H15W8")
    >>> chosen.steps_for(values_with(chosen, 6630))
    6630
    """
    if not (trees := chosen.hash_based):
        return []
    if ground := chosen.example_digests():
        return ground.values  # which all leave the same
    generator, keys = random.Random(0), chosen.one_time_keys
    values = [generator.randbytes(trees.n) for _ in keys]
    stride = math.gcd(*((1 << key.lg_w) - 1 for key in keys))  # the checksum sees to that
    short = stride * round(steps / stride) - chosen.steps_for(values)
    for tries in range(_MOST_TRIES):
        if not short or (short < 0 and tries > _MOST_TRIES_ONCE_PAST):
            break
        layer, at = generator.randrange(len(keys)), generator.randrange(trees.n)
        old = values[layer]
        new = old[:at] + generator.randbytes(1) + old[at + 1 :]
        gain = keys[layer].steps_for(new) - keys[layer].steps_for(old)
        if abs(short - gain) <= abs(short):
            values[layer], short = new, short - gain
    return values


class SteeredRun(NamedTuple):
    """Over all of the design's passes. The cycles leave out those of a peripheral's driver."""

    steps: int
    cycles: int
    stack_bytes: int
    driver: WorkByFunction


@lru_cache(maxsize=256)
def run_at(design: Design, image_bytes: int, steps: float) -> SteeredRun:
    """Boots an image of this size, whose signature leaves this many chain steps in each pass."""
    values = values_with(design.chosen, steps)
    boot = SteeredBoard.of(design, min(image_bytes, MOST_RUN_BYTES), values).timed_run()
    steps_run = design.chosen.steps_for(values)
    if image_bytes <= MOST_RUN_BYTES:
        return SteeredRun(steps_run, boot.cycles, boot.stack_bytes, boot.driver)
    half = MOST_RUN_BYTES // 2
    shorter = SteeredBoard.of(design, half, values).timed_run()

    def extended(count: int, shorter_count: int) -> int:
        return count + round((count - shorter_count) / half * (image_bytes - MOST_RUN_BYTES))

    driver = {
        function: DriverWork(
            hashes=work["hashes"],
            updates=extended(work["updates"], shorter.driver[function]["updates"]),
            blocks=extended(work["blocks"], shorter.driver[function]["blocks"]),
        )
        for function, work in boot.driver.items()
    }
    return SteeredRun(steps_run, extended(boot.cycles, shorter.cycles), boot.stack_bytes, driver)
