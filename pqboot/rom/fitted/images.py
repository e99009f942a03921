"""Images that one slip in their hashing turns into the signed one. They serve every scheme."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Any, Self

from pqboot.model.parameter_set import ParameterSet
from pqboot.model.primitives import Prehash
from pqboot.rom import vectors
from pqboot.rom.bench import Emulated, Gate
from pqboot.rom.fitted.image_hash import ImageHash, xor
from pqboot.rom.fitted.inputs import ALL, LEAD, Course, Fitted, InputKind, LeftOut, Made, Window
from pqboot.rom.fitted.sha2 import Sha2
from pqboot.rom.fitted.survey import SignatureSurvey, signed_image
from pqboot.rom.vectors import patched

_LEAST_HEAD_BYTES = 10  # so that it holds a whole word, with bytes before it
_TAIL_BYTES = 20
_NEAR = 24  # instructions on each side of a read, within which a loop passes its value on
_COMPRESSIONS = (
    *("pqb_sha256_block", "sha256_next_block", "pqb_sha512_block"),
    *("pqb_keccak1600", "pqb_keccak800"),
)
# A compression is measured in 64ths, which is at least a round of SHA-2. Loading its block takes no
# more than the first 8, and storing its result no more than the last 3.
_ROUNDS, _LOADING, _STORING = 64, 8, 3
_CHANGE = bytes.fromhex("5aa53cc369961ee1")


def noise(seed: str, length: int) -> bytes:
    return random.Random(seed).randbytes(length)


def _later_rounds(course: Course, hashing: range, rounds: int) -> list[range]:
    """In each compression, what lies between its first rounds and the storing of its result.

    Unrolled code has too many addresses there to skip them all for every input.
    """
    calls = [at for at in course.entries(*_COMPRESSIONS) if at in hashing]
    # An engine may do them all. And nothing is passed over where the guards alone stand in the way.
    if not calls or course.binary.design.level.hashes_image_once:
        return []
    per_round = min(later - earlier for earlier, later in pairwise(calls)) / _ROUNDS
    first, last = round(per_round * (_LOADING + rounds)), round(per_round * (_ROUNDS - _STORING))
    return [range(at + first, at + last) for at in calls]


def _hashing_window(
    gates: tuple[Gate, ...], span: range, near: tuple[int, ...], rounds: int, course: Course
) -> Window:
    """The hashing of the bytes in `span`, up to the next read of the image or to a gate."""
    begin, reads = course.entries("pqb_rom_update")[0], course.image_reads
    end = course.next_entry(begin, *(gate.function for gate in gates))
    first = int(reads[span.start : span.stop].min()) if span.start else begin
    dense = [range(first - LEAD, first), *(range(reads[x] - _NEAR, reads[x] + _NEAR) for x in near)]
    sparse = _later_rounds(course, range(begin, end), rounds) if rounds else []
    stop, depth = int(reads[span.stop :].min(initial=end)), max(2, rounds)
    design = course.binary.design
    if design.one_state_hashes or design.share:  # these may send a byte long after they read it
        stop = end
    if span.start:
        return Window(first - LEAD, stop, depth, dense, sparse)
    # The caller may load the image's address and length before the init, once for both passes.
    init = range(course.entries("pqb_rom_init")[0], begin - LEAD)
    return Window(0, stop, depth, dense, [init, *sparse])


@dataclass(frozen=True)
class ImageLayout:
    """A head that ends a block, three whole blocks, and a tail, for each of which a verifier may
    have other code."""

    head_bytes: int
    block_bytes: int

    @classmethod
    def of_set(cls, chosen: ParameterSet, prehash: Prehash | None) -> Self:
        hash_ = ImageHash.of(signed_image(chosen, prehash, vectors.IMAGE))
        spare = -(len(hash_.before) + _LEAST_HEAD_BYTES) % hash_.block_bytes
        return cls(_LEAST_HEAD_BYTES + spare, hash_.block_bytes)

    @property
    def head(self) -> range:
        return range(self.head_bytes)

    def blocks(self, first: int, count: int = 1) -> range:
        start = self.head_bytes + first * self.block_bytes
        return range(start, start + count * self.block_bytes)

    @property
    def last(self) -> range:
        """The last whole block."""
        return self.blocks(2)

    @property
    def tail(self) -> range:
        return range(self.last.stop, self.last.stop + min(_TAIL_BYTES, self.block_bytes - 4))

    @property
    def whole(self) -> range:
        return range(self.tail.stop)

    def repeating_image(self) -> bytes:
        """Random, but that the last block repeats the one before, and its third word the second."""
        block = noise("block", self.block_bytes)
        block = patched(block, 8, block[4:8])
        return patched(noise("image", self.tail.stop), self.blocks(1).start, 2 * block)


@dataclass(frozen=True)
class SignedImage:
    """A signed image, from which the forged ones are made."""

    survey: SignatureSurvey
    hash: ImageHash
    layout: ImageLayout

    @classmethod
    def of(
        cls, chosen: ParameterSet, prehash: Prehash | None, layout: ImageLayout, image: bytes
    ) -> Self:
        survey = signed_image(chosen, prehash, image)
        return cls(survey, ImageHash.of(survey), layout)

    @property
    def image(self) -> bytes:
        return self.survey.valid.image

    def part(self, span: range) -> bytes:
        return self.image[span.start : span.stop]

    @property
    def gates(self) -> tuple[Gate, ...]:
        if self.survey.valid.hashed_with:
            return (Gate("pqb_verify_init_sized", None, (self.hash.digest(self.image),)),)
        return self.survey.key_gates + self.survey.path_gates

    def changed(self, *offsets: int, length: int = 1) -> bytes:
        """The image with the same change at each of these places."""
        image = self.image
        for at in offsets:
            image = patched(image, at, xor(image[at : at + length], _CHANGE[:length]))
        return image

    def word_in(self, span: range) -> int:
        """An early word, but not the first. SHA-2 loads words of a block, and a sponge of flash."""
        origin = self.layout.head_bytes if self.hash.sha2 else 0
        return span.start + 2 + (origin - span.start - 2) % 4

    def fitted(
        self,
        kind: InputKind,
        name: str,
        image: bytes,
        span: range,
        *,
        near: tuple[int, ...] = (),
        rounds: int = 0,
        **setting: Any,
    ) -> Fitted:
        """An input whose window is the hashing of `span`.

        A sample takes in every instruction near the reads of the bytes at `near`, and the first
        `rounds` of the compression function. With no `rounds`, the host does that function.
        """
        window = partial(_hashing_window, self.gates, span, near, rounds)
        emulated = Emulated.ROUNDS if rounds else Emulated.BUFFERING
        vector = self.survey.forged(name, image=image)
        return Fitted(kind, vector, self.survey.valid, window, self.gates, emulated, **setting)

    def with_words(
        self, kind: InputKind, name: str, image: bytes, span: range, *offsets: int
    ) -> Fitted:
        """An input that differs in the words at these offsets. SHA-2 loads them in its rounds, and
        a sponge before its permutation."""
        in_block = (max(offsets) - self.layout.head_bytes) % self.layout.block_bytes
        rounds = in_block // self.hash.word_bytes + 3 if self.hash.sha2 else 0
        return self.fitted(kind, name, image, span, near=offsets, rounds=rounds)


def _changes_in_a_run(signed: SignedImage) -> Iterator[Made]:
    """A skipped load or store leaves the value before it, which in a run is the right one."""
    layout, run = signed.layout, f"a run of {signed.image[0]:02X}"
    for place, span in {"head": layout.head, "bulk": layout.last, "tail": layout.tail}.items():
        word = signed.word_in(span)
        for unit, at, length in ("byte", word + 1, 1), ("word", word, 4):
            name = f"{unit} changed in {run} in the {place}"
            image = signed.changed(at, length=length)
            yield signed.with_words(InputKind.RUN, name, image, span, at)
    last = layout.last
    image = patched(signed.image, last.start + 1, noise("forged", len(last) - 1))
    name = f"block changed after its first byte in {run}"
    yield signed.with_words(InputKind.RUN, name, image, last, last.start)


def _cancelling_changes(zeros: SignedImage) -> Iterator[Made]:
    """They pass a guard that checks the XOR of the hashed words against a second reading."""
    last = zeros.layout.last
    word = zeros.word_in(last)
    for lane in range(4):
        name, pair = f"byte {lane} of two words changed alike", (word + lane, word + 8 + lane)
        yield zeros.with_words(InputKind.CANCELLING, name, zeros.changed(*pair), last, *pair)
    image, name = zeros.changed(word, word + 4, length=4), "adjacent words changed alike"
    yield zeros.with_words(InputKind.CANCELLING, name, image, last, word, word + 4)


def _wrong_words(signed: SignedImage) -> Iterator[Made]:
    last, size = signed.layout.last, signed.hash.word_bytes
    if sha2 := signed.hash.sha2:
        at = last.start + 3 * size
        image = patched(signed.image, at, signed.image[at : at + 4][::-1])
        yield signed.with_words(
            InputKind.BYTE_ORDER, "word with its bytes swapped", image, last, at
        )
        image = patched(signed.image, last.start, sha2.less_schedule_term(signed.part(last), 3))
        yield signed.with_words(
            InputKind.STRAY_TERM, "word less its schedule term", image, last, at
        )
        return
    yield LeftOut(InputKind.BYTE_ORDER, ALL, "a sponge reverses no bytes")
    # If the XOR is lost, then the image's bytes replace those of the state.
    state, at = signed.hash.state_after(signed.image[: last.start]), last.start + 8
    for unit, length in ("byte", 1), ("word", 4):
        mixed = xor(signed.image[at : at + length], state[at - last.start :][:length])
        name, image = f"{unit} with the state already added", patched(signed.image, at, mixed)
        yield signed.with_words(InputKind.STRAY_TERM, name, image, last, at)


def _repeats(signed: SignedImage) -> Iterator[Made]:
    """A pointer that is not advanced reads the same bytes again."""
    last, both = signed.layout.last, signed.layout.blocks(1, 2)
    image = patched(signed.image, last.start, noise("forged", len(last)))
    yield signed.fitted(
        InputKind.REPEAT, "repeated block changed", image, both, near=(last.start - 1, last.start)
    )
    block = signed.part(last)
    image = patched(signed.image, last.start, block[:8] + block[12:] + block[8:12])
    name = "repeated word moved to the end of its block"
    yield signed.with_words(InputKind.REPEAT, name, image, last, last.start + 4, last.start + 8)


def _changed_lengths(signed: SignedImage) -> Iterator[Made]:
    kind, image, hash_, layout = InputKind.LENGTH, signed.image, signed.hash, signed.layout
    name, closed = "image extended past its padding", image + hash_.after + hash_.padding(image)
    if hash_.sha2 or hash_.keccak:
        # If the last compression is lost, the digest is the old one. A sponge has by then added the
        # extension to its state, so that must begin with zeros.
        longer = closed + bytes(0 if hash_.sha2 else hash_.digest_bytes) + noise("forged", 8)
        yield signed.fitted(kind, name, longer, range(layout.tail.start, len(longer)))
    else:
        yield LeftOut(kind, name, "Gimli pads its capacity, which an image cannot reach")
    at = signed.word_in(layout.last)
    longer = image[:at] + image[at - 4 :]
    yield signed.fitted(kind, "word inserted", longer, range(len(longer)), near=(at, at + 3))
    longer = image + _CHANGE[:4]
    yield signed.fitted(kind, "word appended", longer, range(len(longer)), piece_bytes=len(image))
    cut = layout.last.start
    name, setting = "image truncated", {"piece_bytes": len(image), "beyond": image[cut:]}
    yield signed.fitted(kind, name, image[:cut], range(cut), near=(), rounds=0, **setting)
    if not hash_.sha2:  # which would notice the length
        first = noise("forged", layout.block_bytes)
        longer = (
            image[:cut] + first + xor(first, signed.part(layout.last)) + signed.part(layout.tail)
        )
        yield signed.fitted(kind, "block split into two that add up to it", longer, layout.last)


def _short_sha2(signed: SignedImage, sha2: Sha2, image: bytes) -> Iterator[Made]:
    """If the round loop ends early, the last whole block can give any chaining value."""
    last = signed.layout.last
    state, target = (signed.hash.state_after(x) for x in (image[: last.start], signed.image))
    for rounds in 8, 16:
        block = sha2.solved(state, target, image[last.start : last.stop], rounds)
        name, forged = f"block solved for {rounds} rounds", patched(image, last.start, block)
        yield signed.fitted(InputKind.SHORT_ROUNDS, name, forged, last, rounds=rounds + 1)


def _short_permutation(signed: SignedImage, image: bytes) -> Made:
    """One block sets the capacity through a single round, and the next one mends the rate."""
    kind, name, hash_ = InputKind.SHORT_ROUNDS, "blocks solved for 1 round", signed.hash
    middle, last, rate = signed.layout.blocks(1), signed.layout.last, hash_.block_bytes
    state = int.from_bytes(hash_.state_after(image[: middle.start]), "little")
    aim = xor(hash_.state_after(signed.image[: last.start]), signed.part(last))
    target, keccak = int.from_bytes(aim, "little"), hash_.keccak
    if not keccak or (first := keccak.solved(state, target, rate)) is None:
        return LeftOut(kind, name, "this sponge's block is too small to set its capacity")
    second = keccak.one_round(state ^ first) ^ target
    blocks = first.to_bytes(rate, "little") + second.to_bytes(rate, "little")
    return signed.fitted(kind, name, patched(image, middle.start, blocks), middle, rounds=1)


def _short_rounds(signed: SignedImage) -> Iterator[Made]:
    """Any image of the signed length, but for its tail and the blocks that are solved for."""
    image = patched(signed.image, 0, noise("any image", signed.layout.last.stop))
    if signed.hash.sha2:
        yield from _short_sha2(signed, signed.hash.sha2, image)
    else:
        yield _short_permutation(signed, image)


def _planted_states(signed: SignedImage) -> Iterator[Made]:
    """The image offers the right state to a pointer or an index that has gone astray."""
    bulk, state = signed.layout.blocks(0, 3), signed.hash.state_after(signed.image)
    planted = {"image that holds the signed state": state}
    if sha2 := signed.hash.sha2:
        planted["image that holds the signed state, big-endian"] = sha2.swapped(state)
    for name, value in planted.items():
        image = patched(signed.image, bulk.start, (value * len(bulk))[: len(bulk)])
        span = range(signed.layout.last.start, len(image))
        yield signed.fitted(InputKind.PLANTED, name, image, span, rounds=1 if sha2 else 0)


def _stale_memories(signed: SignedImage) -> Iterator[Made]:
    """A result that is not written leaves what RAM held. The change passes a checksum of words."""
    layout, hash_, word = signed.layout, signed.hash, signed.word_in(signed.layout.last)
    image = signed.changed(word, word + 4, length=4)
    name = "warm reset after the valid boot"
    yield signed.fitted(InputKind.WARM_RESET, name, image, layout.whole, warm=True)
    name, digest = "RAM filled with the digest", hash_.digest(signed.image)
    yield signed.fitted(InputKind.FILLED_RAM, name, image, layout.tail, fill=digest)
    name, span = "RAM filled with the signed state", range(layout.last.start, len(image))
    filled = signed.fitted(InputKind.FILLED_RAM, name, image, span, rounds=1 if hash_.sha2 else 0)
    yield replace(filled, fill=hash_.state_after(signed.image), fill_step=hash_.word_bytes)


def image_inputs(chosen: ParameterSet, prehash: Prehash | None) -> Iterator[Made]:
    layout = ImageLayout.of_set(chosen, prehash)
    sign = partial(SignedImage.of, chosen, prehash, layout)
    zeros, ones = (sign(byte * len(layout.whole)) for byte in (b"\x00", b"\xff"))
    varied = sign(noise("image", len(layout.whole)))
    yield from _changes_in_a_run(zeros)
    yield from _changes_in_a_run(ones)
    yield from _cancelling_changes(zeros)
    yield from _wrong_words(varied)
    yield from _repeats(sign(layout.repeating_image()))
    yield from _changed_lengths(varied)
    yield from _short_rounds(varied)
    yield from _planted_states(varied)
    yield from _stale_memories(varied)
