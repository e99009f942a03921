"""ML-DSA signatures that fail exactly one check of FIPS 204, Algorithms 8 and 21."""

import random
from collections.abc import Iterator
from dataclasses import replace

from pqboot.model.parameter_set import ParameterSet
from pqboot.model.primitives import Prehash
from pqboot.rom import vectors
from pqboot.rom.fitted.inputs import LEAD, Course, Fitted, InputKind, Made, Window
from pqboot.rom.fitted.survey import SignatureSurvey, resealed, signed_image
from pqboot.rom.ml_dsa_hints import TABLE_1, LatticeSet
from pqboot.rom.vectors import patched

_RHO_BYTES = 32


def _response_window(course: Course) -> Window:
    """The reading of the last polynomial of z."""
    stop = course.entries("pqb_ring_ntt")[-1]
    return Window(course.last_entry(stop, "pqb_ring_add_sampled"), stop)


def _hints_window(course: Course) -> Window:
    start = course.entries("pqb_verify_init_sized")[0]
    return Window(start, course.end, dense=[range(start, course.end)])


def _challenge_window(course: Course) -> Window:
    """From the clearing of c to the copying of rho, by when its transform is put away."""
    transform = course.entries("pqb_ring_ntt")[0]
    start = course.last_entry(transform, "pqb_zero") - LEAD
    return Window(start, course.next_entry(transform, "pqb_copy"), depth=1)


def _comparison_window(course: Course) -> Window:
    """From the end of the message to the verdict."""
    start = course.last_entry(course.end, "pqb_verify_final")
    return Window(start, course.end, dense=[range(course.entries("pqb_port_match")[0], course.end)])


def _long_responses(signed: SignatureSurvey, set_: LatticeSet) -> Iterator[Made]:
    """z is stored as gamma1 - z, and its last coefficient lies just before the hints."""
    bits, signature = set_.lg_gamma1 + 1, signed.valid.signature
    at = len(signature) - set_.hint_bytes - 3
    below = int.from_bytes(signature[at : at + 3], "little") % 2 ** (24 - bits)
    for name, stored in (
        ("last coefficient of z at the lower bound", 2**bits - set_.beta),
        ("last coefficient of z as large as can be", 0),
    ):
        edited = signed.overwritten(
            name, {at: (stored << (24 - bits) | below).to_bytes(3, "little")}
        )
        vector = resealed(signed.chosen, edited)
        yield Fitted(InputKind.RESPONSE, vector, signed.valid, _response_window)


def _malformed_hints(signed: SignatureSurvey, set_: LatticeSet) -> Iterator[Made]:
    """Each gives the same w1 as a valid signature. A specimen has two hints in each row."""
    valid, used = signed.valid, 2 * set_.k
    first, last_count = len(valid.signature) - set_.hint_bytes, len(valid.signature) - 1
    last_hint, one_more = valid.signature[first + used - 1], bytes([used + 1])
    for name, edits in {
        "hint padding not zero": {first + used + 5: b"\x01"},
        "hint repeated": {first + used: bytes([last_hint]), last_count: one_more},
        "hints out of order": {first + used: bytes([last_hint - 1]), last_count: one_more},
    }.items():
        yield Fitted(InputKind.HINTS, signed.overwritten(name, edits), valid, _hints_window)
    name = "hint counts falling"
    no_last_row = {first + used - 2: bytes(2), last_count: bytes([used - 2])}
    sound = resealed(signed.chosen, signed.overwritten(name, no_last_row))
    vector = replace(sound, signature=patched(sound.signature, last_count, bytes([used - 3])))
    sound = vectors.confirmed(signed.chosen, replace(sound, valid=True))
    yield Fitted(InputKind.HINTS, vector, sound, _hints_window)


def _wrong_challenges(signed: SignatureSurvey, set_: LatticeSet) -> Iterator[Made]:
    valid, middle = signed.valid, set_.commitment_bytes // 2
    inverted = bytes(byte ^ 0xFF for byte in valid.signature[middle : middle + 4])
    vector = signed.overwritten("commitment wrong in one word", {middle: inverted})
    yield Fitted(InputKind.CHALLENGE, vector, valid, _comparison_window)
    # This one needs no signer: with c = 0, anyone can sign any image under any key.
    key = valid.public_key[:_RHO_BYTES]
    key += random.Random(0).randbytes(len(valid.public_key) - _RHO_BYTES)
    draft = signed.forged("signature for a challenge of zero", public_key=key)
    vector = resealed(signed.chosen, draft, "no_challenge")
    yield Fitted(InputKind.CHALLENGE, vector, valid, _challenge_window, fill=bytes(4))
    vector = signed.forged("RAM filled with the commitment", image=valid.image[::-1])
    commitment = valid.signature[: set_.commitment_bytes]
    yield Fitted(InputKind.FILLED_RAM, vector, valid, _comparison_window, fill=commitment)


def lattice_inputs(chosen: ParameterSet, prehash: Prehash | None) -> Iterator[Made]:
    signed = signed_image(chosen, prehash, vectors.IMAGE)
    set_ = TABLE_1[int(chosen.parameters()["k"] or 0)]
    yield from _long_responses(signed, set_)
    yield from _malformed_hints(signed, set_)
    yield from _wrong_challenges(signed, set_)
