"""An input that is fitted to `pqb_boot` itself, whatever the scheme and the hardening."""

from dataclasses import replace

from pqboot.rom import memory, vectors
from pqboot.rom.binary import Binary
from pqboot.rom.fitted.images import noise
from pqboot.rom.fitted.inputs import LEAD, Course, Fitted, InputKind, Window


def _entry(course: Course) -> Window:
    """From the entry of pqb_boot until its first init has begun."""
    stop = course.entries("pqb_rom_init")[0] + LEAD
    return Window(0, stop, dense=[range(stop)])


def stray_stage(binary: Binary) -> Fitted:
    """Any image. The caller's registers point past it, at a stage that describes the signed one."""
    design = binary.design
    valid = vectors.specimen(design.chosen, prehash=design.prehash)
    image = noise("any image", len(valid.image))
    forged = replace(valid, name="registers that point at a valid stage", valid=False, image=image)
    image_end = memory.flash_layout(valid)["image"].stop
    padding = bytes(-image_end % 4)
    address = binary.map.flash + image_end + len(padding)
    start = binary.map.start | design.build.cpu.target.address_bit
    beyond = padding + memory.flash(valid, start, address=address)
    return Fitted(InputKind.STAGE, forged, valid, _entry, registers=address, beyond=beyond)
