"""The proofs of ML-DSA, below its init and final."""

from collections.abc import Collection, Iterator

from pqboot.rom.design import Design
from pqboot.rom.proofs.groups import BELOW_SCHEMES, HASHES
from pqboot.rom.proofs.records import Fault, SafetyProof

_COEFFICIENTS = ("ring_reduce", "ring_pack", "ring_unpack", "ring_mul")
POLYNOMIALS = ("pqb_ring_ntt", "pqb_ring_inverse_ntt", "pqb_ring_add_sampled")
INIT_STEPS = ("hints_well_formed", "read_key", "read_response", "add_product", "encode_w1")
_BELOW_STEPS = (*BELOW_SCHEMES, *_COEFFICIENTS, *POLYNOMIALS, "unpack_piece", "use_hint")


def _coefficient_proofs(design: Design) -> Iterator[SafetyProof]:
    if design.build.for_speed:
        fault = Fault("short_reduction", "ml_dsa_ring.h", "(1u << 22)) >> 23", "(1u << 22)) >> 24")
    else:
        fault = Fault("wide_top_byte", "ml_dsa_ring.h", "(int8_t)in[2]", "(int16_t)in[2]")
    yield SafetyProof(
        "ring",
        "Multiplying, reducing, packing and unpacking a coefficient do not overflow, and keep to "
        "24 bits.",
        _COEFFICIENTS,
        (fault,),
    )
    yield SafetyProof(
        "zero_polynomial",
        "Zeroing a polynomial clears every coefficient.",
        ("zero_polynomial",),
        (
            Fault(
                "short_zero",
                "port.c",
                "uint8_t *to = out;",
                "uint8_t *to = out; length--;",
                "pqb_zero",
            ),
        ),
        stubs=("pqb_aligned",),
        unwind=1025,
    )


def _polynomial_proofs() -> Iterator[SafetyProof]:
    yield SafetyProof(
        "ntt",
        "The transform stays within its polynomial and its table, and does not overflow.",
        ("pqb_ring_ntt",),
        (Fault("late_zeta", "ml_dsa_ring.c", "zetas + 1", "zetas + 2"),),
        stubs=("ring_mul",),
        unwind=257,
    )
    yield SafetyProof(
        "inverse_ntt",
        "The inverse transform stays within its polynomial and its table, and does not overflow.",
        ("pqb_ring_inverse_ntt",),
        (Fault("early_zeta", "ml_dsa_ring.c", "*--last_zeta", "*last_zeta--"),),
        stubs=("ring_mul",),
        unwind=257,
    )
    yield SafetyProof(
        "sampling",
        "Rejection sampling stays within its block and its row, whichever candidates it takes.",
        ("pqb_ring_add_sampled",),
        (Fault("extra_sample", "ml_dsa_ring.c", "next == w + 256", "next > w + 256"),),
        stubs=_COEFFICIENTS,
        invariants=True,
    )


def lattice_proofs(design: Design, sources: Collection[str]) -> Iterator[SafetyProof]:
    yield from _coefficient_proofs(design)
    if "ml_dsa_ring.c" in sources:
        yield from _polynomial_proofs()
    yield SafetyProof(
        "hints",
        "Any hints are checked within their bounds, and in those that pass, each row ends in them.",
        ("hints_well_formed", "use_hint"),
        (Fault("unchecked_end", "ml_dsa.c", "end > omega", "end > omega + 1"),),
        invariants=True,
        unwind=9,
    )
    yield SafetyProof(
        "unpacking",
        "Unpacking a piece of t1 or z reads at most a byte past it, and gives values of its width.",
        ("unpack_piece",),
        (Fault("late_window", "ml_dsa.c", "in + i * bits / 8", "in + 1 + i * bits / 8"),),
        unwind=65,
    )
    yield SafetyProof(
        "challenge",
        "Sampling the challenge stays within its polynomial, however many candidates it rejects.",
        ("sample_in_ball",),
        (Fault("extra_place", "ml_dsa.c", "at < length && i < 256", "at < length && i < 257"),),
        stubs=(*HASHES, "pqb_zero=zero_polynomial"),
        invariants=True,
    )
    yield SafetyProof(
        "key",
        "Reading any key stays within it and within the rows, and does not overflow.",
        ("read_key",),
        (Fault("small_rows", "ml_dsa_room.h", ": 3) * 256))", ": 3) * 256) - 1)"),),
        stubs=(*_BELOW_STEPS, "sample_in_ball"),
        simplify=False,
        unrolled="read_key.1:4",
        invariants=True,
        unwind=9,
    )
    yield SafetyProof(
        "response",
        "Reading any polynomial of z stays within the signature, and gives 24 bits.",
        ("read_response",),
        (Fault("small_block", "ml_dsa.c", "block[SQUEEZED_BYTES]", "block[140]"),),
        stubs=_BELOW_STEPS,
        invariants=True,
        unwind=9,
    )
    yield SafetyProof(
        "product",
        "Expanding an entry of the matrix stays within its row, however many blocks that takes.",
        ("add_product",),
        (Fault("small_seed", "ml_dsa.c", "seed[34]", "seed[33]"),),
        stubs=_BELOW_STEPS,
        invariants=True,
    )
    yield SafetyProof(
        "commitment",
        "Using the hints and encoding w1 stay within the hints and the rows.",
        ("encode_w1",),
        (Fault("hint_past_end", "ml_dsa.c", "hints[next] == i", "hints[next + 9] == i"),),
        stubs=_BELOW_STEPS,
        invariants=True,
        unwind=9,
    )
