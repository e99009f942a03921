"""A stage's time where its own verifier was timed on the board.

The board timed one signature on a short image, and the hashing of that image by itself. The stage's
image takes as long for each byte. Only the chain steps up to their bound are left to the profile.
"""

from dataclasses import dataclass, replace
from typing import Annotated

from pqboot.base.records import Field, counted, estimated, measured
from pqboot.board.estimates import is_outdated
from pqboot.board.version import code_version
from pqboot.costs.costing import Costs
from pqboot.costs.key_checks import KeyChecks
from pqboot.costs.record import VerifierTimes
from pqboot.devices.board import TimedVerifier
from pqboot.model.catalog import parameter_set
from pqboot.model.parameter_set import ParameterSet
from pqboot.model.primitives import SHAKE128
from pqboot.plan.designs import design_of
from pqboot.plan.image_once import saved_cycles
from pqboot.plan.stage import Stage
from pqboot.rom.hardening import LEVELS


@dataclass(frozen=True)
class MeasuredPass:
    """What the board timed, and how that is carried to the stage. Each time is of one pass."""

    timed_cycles: Annotated[int, measured("On the board", "cycles", "Of all passes")]
    timed_image_bytes: Annotated[int, Field("Image that was timed", "bytes")]
    timed_chain_steps: Annotated[int, counted("Chain steps that were timed")]
    timed_ms: Annotated[float, measured("A pass on the board", "ms")]
    other_clock_ms: Annotated[
        float, estimated("For the stage's clock", "ms", "At the same number of cycles")
    ]
    more_image_ms: Annotated[
        float, estimated("For the stage's image", "ms", "At the rate that was measured")
    ]
    more_steps_ms: Annotated[
        float, estimated("For the bound on steps", "ms", "At the profile's prices")
    ]
    key_checks_ms: Annotated[
        float, estimated("For fuses and serial flash", "ms", "Which the board did not time")
    ]
    error_ms: Annotated[float, estimated("Either way", "ms", "Half the width of the range")]

    @property
    def ms(self) -> float:
        carried_ms = self.other_clock_ms + self.more_image_ms + self.more_steps_ms
        return self.timed_ms + carried_ms + self.key_checks_ms

    @property
    def top_ms(self) -> float:
        return self.ms + self.error_ms

    def in_place_of(self, times: VerifierTimes) -> VerifierTimes:
        """Return a set's estimated times, all moved so that the one at the bound is this."""
        assert times.verify_ms_bound and times.verify_cycles_bound
        shift_ms = self.ms - times.verify_ms_bound
        shifts = {
            "ms": shift_ms,
            "cycles": shift_ms * times.verify_cycles_bound / times.verify_ms_bound,
        }
        moved = {
            name: getattr(times, name) + shift
            for unit, shift in shifts.items()
            for name in (f"verify_{unit}_{case}" for case in ("mean", "bound", "max"))
        }
        return replace(
            times,
            **moved,
            verify_ms_low=self.ms - self.error_ms,
            verify_ms_high=self.top_ms,
            check_ms=times.passes * self.ms,
            check_ms_high=times.passes * self.top_ms,
        )


def timed_sets(stage: Stage) -> list[ParameterSet]:
    """Return the sets of which the board timed a verifier that this pqboot still exports."""
    board = stage.device.board
    if not board or not stage.builds or board.version != code_version():
        return []
    return list(dict.fromkeys(parameter_set(each.set) for each in board.verifiers))


def _timing_of(stage: Stage, chosen: ParameterSet) -> TimedVerifier | None:
    if not stage.device.board or chosen not in timed_sets(stage):
        return None
    label = design_of(stage, chosen).label
    wanted = label.optimize, label.hardening, label.prehash or "", label.peripheral or ""
    same_set = (each for each in stage.device.board.verifiers if parameter_set(each.set) == chosen)
    return next((each for each in same_set if each.options == wanted), None)


def is_set_aside(stage: Stage, chosen: ParameterSet) -> bool:
    """Return whether the verifier was timed, but a price that it pays has since been changed.

    The profile then describes another chip or another driver.
    """
    timed = _timing_of(stage, chosen)
    return timed is not None and is_outdated(timed, stage.device)


def more_steps_ms(costs: Costs, timed_steps: int) -> float:
    """Return what a signature at the bound takes beyond one with these steps. That is linear."""
    steps, to_bound_ms = costs.steps, costs.verify_ms("bound") - costs.verify_ms("mean")
    if steps.bound == steps.mean:
        return to_bound_ms
    return to_bound_ms * (steps.bound - timed_steps) / (steps.bound - steps.mean)


def measured_pass(stage: Stage, chosen: ParameterSet) -> MeasuredPass | None:
    """Return the time of a pass of the stage's verifier, if the board timed that very one."""
    device, timed = stage.device, _timing_of(stage, chosen)
    if not device.board or not timed or is_outdated(timed, device):
        return None
    costs = Costs(chosen, stage.workload)
    level = LEVELS[timed.hardening]
    timed_ms = device.ms(timed.cycles) / level.passes
    byte_ms = device.ms(timed.image_cycles) / timed.image_bytes
    image_ms = byte_ms * (costs.message_bytes - timed.image_bytes)
    if level.hashes_image_once:  # A pass is a whole one here, and a check takes off what it saves.
        image_ms = (image_ms + device.ms(saved_cycles(stage, stage.built_device))) / level.passes
    steps_ms = float(more_steps_ms(costs, timed.chain_steps))
    plain = Costs(chosen, replace(stage.workload, key_checks=KeyChecks()))
    checks_ms = float(costs.verify_ms("mean") - plain.verify_ms("mean"))
    error_ms = (
        timed.error / (1 - timed.error) * (timed_ms + image_ms)
        + (device.margin - 1) * abs(steps_ms)
        + checks_ms  # whose estimate knows nothing of the board's wait states
        + byte_ms * SHAKE128.block_bytes  # Padding can add a block, and none is longer than this.
    )
    facts = timed.cycles, timed.image_bytes, timed.chain_steps
    on_board_ms = timed_ms * device.clock_mhz / device.board.clock_mhz
    added = timed_ms - on_board_ms, image_ms, steps_ms, checks_ms
    return MeasuredPass(*facts, on_board_ms, *added, error_ms)
