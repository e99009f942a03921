"""Where a stage can hash its image once, and what that saves."""

from dataclasses import replace

from pqboot.devices.engines import Kind, Placement
from pqboot.devices.pricing import price_bill
from pqboot.devices.profile import Device
from pqboot.model import work
from pqboot.model.catalog import parameter_set
from pqboot.model.parameter_set import ParameterSet
from pqboot.model.primitives import SHA256
from pqboot.plan import builder
from pqboot.plan.stage import Stage
from pqboot.platforms import can_simulate
from pqboot.rom.design import Design
from pqboot.rom.hardening import DEFAULT, IMAGE_ONCE

# Every set has the same code for its image, so the smallest stands for them all.
_PROBE = "lms:hash=sha256,n=16,h=2,lg_w=1"
_PROBE_IMAGES = 4096, 12288


def hashes_in_software(stage: Stage) -> bool:
    """Return whether pqboot's verifier is given the image, and does any SHA-256 itself."""
    device = stage.device
    if not stage.builds or stage.digest or device.kinds.get("sha256") != Kind.SOFTWARE:
        return False
    unit = device.peripheral
    return not (unit and "sha256" in unit.prices and stage.placement != Placement.NONE)


def allows_image_once(stage: Stage, chosen: ParameterSet) -> bool:
    """Return whether the verifier of this set, or grid of sets, can have that hardening."""
    if not chosen.post_quantum or not hashes_in_software(stage):
        return False
    prehash = stage.verifier_prehash
    return (prehash.primitive if prehash else chosen.primitives[-1]).function == "sha256"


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


def saved_cycles(stage: Stage, device: Device) -> float:
    """Return what one signature's check saves over two whole passes, at this device's prices.

    The simulator shows what the guarded hash costs beside the plain one, with the stage's
    processor, compiler and flash. Where it cannot, nothing is taken off.
    """
    if stage.hardening != IMAGE_ONCE or not hashes_in_software(stage):
        return 0.0
    if stage.device.board or not can_simulate():
        return 0.0
    once = Design.parse(
        parameter_set(_PROBE),
        stage.cpu,
        hardening=IMAGE_ONCE,
        device=stage.device,
        compiler=stage.build.compiler,
        optimize=stage.built_device.optimize,
    )
    saved_share = 1 - _image_cycles(once) / _image_cycles(replace(once, hardening=DEFAULT))
    # Wherever the image begins in a block, it has this many whole ones.
    middle_bytes = SHA256.block_bytes * max(0, stage.message_bytes // SHA256.block_bytes - 1)
    with_middle, without = (
        price_bill([work.bulk_hash(SHA256, 0, length, 32)], device).cycles
        for length in (middle_bytes, 0)
    )
    return 2 * saved_share * float(with_middle - without)
