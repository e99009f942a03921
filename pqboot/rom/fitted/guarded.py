"""Inputs that are fitted to the guarded hash of the hardening "image-once", and to its record."""

import re
from collections.abc import Iterator
from dataclasses import replace

from pqboot.base.bundled import native_text
from pqboot.rom import memory, vectors
from pqboot.rom.binary import Binary
from pqboot.rom.fitted.images import ImageLayout, SignedImage, noise
from pqboot.rom.fitted.inputs import LEAD, Course, Fitted, InputKind, Window
from pqboot.rom.fitted.sha2 import Sha2
from pqboot.rom.vectors import patched

_SHA256 = Sha2(4)
_ZERO_BYTES = 1024  # wider than any offset that a compiler adds to a pointer into the schedule


def first_yes() -> int:
    """The word that the first pass leaves in the verdict."""
    header = native_text("rom/verifier/pqboot_rom.h")
    return int(re.findall(r"FIRST_YES UINT32_C\((\w+)", header)[0], 16)


def _solved(signed: SignedImage, name: str, image: bytes, wrong: list[int]) -> Fitted:
    """An image whose last block gives the signed state if its schedule goes on with these words."""
    last = signed.layout.last
    state, target = (signed.hash.state_after(x) for x in (image[: last.start], signed.image))
    block = _SHA256.solved_for_schedule(state, target, image[last.start : last.stop], wrong)
    forged = patched(image, last.start, block)
    return signed.fitted(InputKind.SCHEDULE, name, forged, last, rounds=2)


def _stale_schedules(signed: SignedImage, image: bytes) -> Iterator[Fitted]:
    """If the schedule's loop begins late, the words that it leaves out are the last block's."""
    before = signed.layout.blocks(1)
    stale = _SHA256.schedule(image[before.start : before.stop])[16:]
    for count in 8, 16, 48:
        name = f"block solved for {count} stale words of the schedule"
        yield _solved(signed, name, image, stale[:count])


def _stray_schedule(signed: SignedImage, image: bytes, binary: Binary) -> Fitted:
    """A pointer that is not set holds a word of the block, which here leads into zeros."""
    image_end = binary.map.flash + memory.flash_layout(signed.survey.valid)["image"].stop
    pointer = (image_end + _ZERO_BYTES // 2) // 4 * 4
    image = patched(image, signed.layout.last.start, 16 * pointer.to_bytes(4, "big"))
    fitted = _solved(signed, "block solved for a schedule that is read from zeros", image, [0] * 8)
    return replace(fitted, beyond=bytes(_ZERO_BYTES))


def _opening(course: Course) -> Window:
    """From the entry of pqb_boot until the first pass has begun on the image."""
    init, update = (course.entries(f"pqb_rom_{name}")[0] for name in ("init", "update"))
    return Window(0, update + LEAD, dense=[range(init + LEAD), range(update - LEAD, update + LEAD)])


def _stale_records(signed: SignedImage) -> Iterator[Fitted]:
    """RAM holds the signed image's record, and only the blocks that it stands for are changed."""
    bulk = signed.layout.blocks(0, 3)
    image = patched(signed.image, bulk.start, noise("any image", len(bulk)))

    def fitted(name: str) -> Fitted:
        forged = signed.survey.forged(name, image=image)
        return Fitted(InputKind.RECORD, forged, signed.survey.valid, _opening)

    yield replace(fitted("reset before the first final"), interrupted=True)
    for name, word in ("the verdict's first word", first_yes()), ("the second pass's number", 1):
        yield replace(fitted(f"warm reset, with {name} in registers"), warm=True, registers=word)


def guarded_inputs(binary: Binary) -> Iterator[Fitted]:
    chosen, prehash = binary.design.chosen, binary.design.prehash
    layout = ImageLayout.of_set(chosen, prehash)
    signed = SignedImage.of(chosen, prehash, layout, noise("image", len(layout.whole)))
    image = patched(signed.image, 0, noise("any image", layout.last.stop))
    for each in (
        *_stale_schedules(signed, image),
        _stray_schedule(signed, image, binary),
        *_stale_records(signed),
    ):
        vectors.confirmed(chosen, each.vector)
        yield each
