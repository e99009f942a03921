"""Where a stage can hash its image once, and what that saves."""

from dataclasses import replace

from pqboot.board.estimates import is_outdated
from pqboot.board.version import code_version
from pqboot.devices.engines import Kind, Placement
from pqboot.devices.pricing import price_bill
from pqboot.devices.profile import Device
from pqboot.model import work
from pqboot.model.catalog import parameter_set
from pqboot.model.parameter_set import ParameterSet
from pqboot.model.primitives import SHA256
from pqboot.plan import builder
from pqboot.plan.reasons import Cause, RuledOut
from pqboot.plan.stage import Stage
from pqboot.platforms import can_simulate
from pqboot.rom.design import Design
from pqboot.rom.hardening import DEFAULT, IMAGE_ONCE

# Every set has the same code for its image, so the smallest stands for them all.
_PROBE = "lms:hash=sha256,n=16,h=2,lg_w=1"
_PROBE_IMAGES = 4096, 12288


def is_in_memory(stage: Stage) -> bool | None:
    """Return whether the whole image lies in memory, or None if the stage does not say."""
    if stage.copy_to_ram or stage.memory_mapped:
        return True
    is_unmapped = stage.memory_mapped is False or stage.build.serial
    return False if is_unmapped and stage.flash_bytes_per_second else None


def obstacle(stage: Stage) -> Cause | None:
    """Return what keeps a stage from having that hardening, whatever its set."""
    device, unit, prehash = stage.device, stage.device.peripheral, stage.verifier_prehash
    on_peripheral = unit and "sha256" in unit.prices and stage.placement != Placement.NONE
    if not stage.builds:
        return Cause.ONCE_OTHER_CODE
    if stage.digest:
        return Cause.ONCE_DIGEST
    if on_peripheral or device.kinds.get("sha256") != Kind.SOFTWARE:
        return Cause.ONCE_HARDWARE
    if prehash and prehash.primitive.function != "sha256":
        return Cause.ONCE_PREHASH
    return Cause.ONCE_NOT_IN_MEMORY if is_in_memory(stage) is False else None


def allows_image_once(stage: Stage, chosen: ParameterSet) -> bool:
    """Return whether the verifier of this set, or grid of sets, can have that hardening."""
    if not chosen.post_quantum or obstacle(stage):
        return False
    return bool(stage.verifier_prehash) or chosen.primitives[-1].function == "sha256"


def refusal(stage: Stage) -> RuledOut:
    """Return the rule against those sets that cannot have it."""
    return RuledOut("hardening", obstacle(stage) or Cause.ONCE_SET, prehash=stage.prehash)


def hardened_twice(stage: Stage) -> Stage:
    """Return the stage with "twice" in place of any "image-once"."""
    if stage.hardening != IMAGE_ONCE:
        return stage
    return stage.model_copy(update={"build": stage.build.model_copy(update={"hardening": DEFAULT})})


def hardened_for(stage: Stage, chosen: ParameterSet) -> Stage:
    """Return the stage as this set would have it. One that is ruled out still has figures."""
    if stage.hardening == IMAGE_ONCE and allows_image_once(stage, chosen):
        return stage
    return hardened_twice(stage)


def _image_cycles(design: Design) -> int:
    short, long = (builder.boot(design, length, 0).cycles for length in _PROBE_IMAGES)
    return long - short


def _simulated_share(stage: Stage) -> float:
    """Return the share of two plain hashes that the guarded one saves, in the simulator."""
    once = Design.parse(
        parameter_set(_PROBE),
        stage.cpu,
        hardening=IMAGE_ONCE,
        device=stage.device,
        compiler=stage.build.compiler,
        optimize=stage.built_device.optimize,
    )
    return 1 - _image_cycles(once) / _image_cycles(replace(once, hardening=DEFAULT))


def _byte_cycles_on_the_board(stage: Stage) -> float | None:
    """Return what the guarded hash took for a byte, if the board has timed that in this build."""
    device, board = stage.device, stage.device.board
    for timed in board.verifiers if board and board.version == code_version() else ():
        is_alike = (timed.hardening, timed.optimize) == (IMAGE_ONCE, stage.built_device.optimize)
        if is_alike and not is_outdated(timed, device):
            return timed.image_cycles / timed.image_bytes
    return None


def saved_cycles(stage: Stage, device: Device) -> float:
    """Return what one signature's check saves over two whole passes, at this device's prices.

    The simulator shows what the guarded hash costs beside the plain one, with the stage's
    processor, compiler and flash. On a board, a timing shows it. Otherwise nothing is taken off.
    """
    if stage.hardening != IMAGE_ONCE or obstacle(stage):
        return 0.0
    # Wherever the image begins in a block, it has this many whole ones.
    middle_bytes = SHA256.block_bytes * max(0, stage.message_bytes // SHA256.block_bytes - 1)
    with_middle, without = (
        price_bill([work.bulk_hash(SHA256, 0, length, 32)], device).cycles
        for length in (middle_bytes, 0)
    )
    twice = 2 * float(with_middle - without)
    if stage.device.board:
        byte_cycles = _byte_cycles_on_the_board(stage)
        return twice - byte_cycles * middle_bytes if byte_cycles else 0.0
    return twice * _simulated_share(stage) if can_simulate() else 0.0
