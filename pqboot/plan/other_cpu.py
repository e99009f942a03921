"""Plain hashing on another processor than the one that a stage's profile timed."""

from functools import lru_cache

from pqboot.devices.pricing import Missing, Unpriced, price_bill
from pqboot.model import work
from pqboot.model.primitives import Prehash
from pqboot.plan import builder
from pqboot.plan.stage import Stage
from pqboot.rom.design import Design

# Any verifier will do to carry a pre-hash, and this is the quickest to build and to run.
_CARRIER = "LMS_SHA256_M24_H5/LMOTS_SHA256_N24_W1"
_IMAGE_BYTES = 1 << 16


@lru_cache(maxsize=64)
def _image_cycles(design: Design) -> int:
    """Return the cycles that an image adds to a simulated boot."""
    with_image, without = (builder.boot(design, size, 0).cycles for size in (_IMAGE_BYTES, 0))
    return with_image - without


def slowdown(stage: Stage, function: Prehash) -> float:
    """Return how many times longer the stage's processor takes for this hash than its profile says.

    Raises Unpriced if that would take a simulation, and none can be run.
    """
    if not stage.builds:
        raise Unpriced(Missing.OTHER_CPU, (function.name,))
    if not builder.can_build():
        raise Unpriced(Missing.NO_COMPILER)
    device = stage.built_device.as_measured
    design = Design.parse(
        _CARRIER,
        stage.cpu,
        hardening="none",
        device=device,
        optimize=device.optimize,
        prehash=function.name,
    )
    with_image, without = (
        price_bill([work.bulk_hash(function.primitive, 0, size, function.digest_bytes)], device)
        for size in (_IMAGE_BYTES, 0)
    )
    return _image_cycles(design) / (with_image.cycles - without.cycles)
