"""The planner's one door to the compiler and the simulator, which are optional.

Each result is remembered on disk, since a build takes half a second.
"""

from dataclasses import asdict
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from pqboot.base.cache import remembered
from pqboot.rom.design import Design
from pqboot.rom.toolchain import compiler_version

if TYPE_CHECKING:
    from pqboot.rom.measuring import Footprint
    from pqboot.rom.steering import SteeredRun


@lru_cache(maxsize=256)  # Each stage asks for its own several times.
def footprint(design: Design) -> "Footprint":
    """Return the code, stack and RAM of a verifier."""
    from pqboot.rom.measuring import footprint_of

    inputs = design, compiler_version(design.build)
    return remembered("footprints", inputs, lambda: footprint_of(design))


def sizes(design: Design) -> dict[str, Any]:
    """Return the fields of a footprint. Only an emulator can find those of the stack and RAM."""
    from pqboot.rom.binary import build

    if design.build.cpu.can_emulate:
        return asdict(footprint(design))
    binary = build(design)
    return {
        "code_bytes": binary.code_bytes,
        "code_bytes_without_hash": binary.code_bytes - binary.hash_bytes,
        "binary_sha256": binary.sha256,
    }


@lru_cache(maxsize=256)
def boot(design: Design, image_bytes: int, steps: float) -> "SteeredRun":
    """Simulate a boot whose signature leaves this many chain steps in each pass."""
    from pqboot.rom.steering import run_at

    job = design, image_bytes, steps
    inputs = job, compiler_version(design.build)
    return remembered("boots", inputs, lambda: run_at(*job))
