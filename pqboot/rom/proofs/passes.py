"""The proofs of a boot ROM's options, of a scheme's two halves, and of their callers."""

from collections.abc import Iterator

from pqboot.rom.design import Design
from pqboot.rom.proofs.groups import BELOW_SCHEMES, COPIES, PASS, PREHASH, RUNS, STEPS
from pqboot.rom.proofs.lattice import INIT_STEPS
from pqboot.rom.proofs.records import Fault, SafetyProof, shrunk
from pqboot.rom.proofs.trees import longest_loop

_HALVES = ("pqb_verify_init_sized", "pqb_verify_final")
_BELOW_HALVES = (
    *(*BELOW_SCHEMES, *STEPS, *RUNS, *INIT_STEPS, "pqb_ring_ntt"),
    *("xmss_root_from_sig", "xmss_pk_from_sig", "pqb_pors_select", "pqb_pors_root"),
    *("pqb_bgs_choose", "pqb_bgs_layer", "pqb_port_join"),
)
_SMALL_HELD = shrunk("small_held", "context.h", "held[PQB_HELD_BYTES]", 5)  # XMSS may spare four
_SMALL_HINTS = Fault("small_hints", "ml_dsa.c", "hints[MOST_HINT_BYTES]", "hints[60]")
_FINAL_FAULTS = {
    "LMS": Fault(
        "late_root", "lms.c", "root = lms_key(ctx, level)", "root = 1 + lms_key(ctx, level)"
    ),
    "XMSS": Fault("extra_layer", "xmss.c", "layer < params->d", "layer <= params->d"),
    "SLH_DSA": Fault("extra_layer", "slh_dsa.c", "j < params->d", "j <= params->d"),
    "ML_DSA": Fault("small_hash", "ml_dsa.c", "computed[64]", "computed[31]"),
}


def option_proofs(design: Design) -> Iterator[SafetyProof]:
    if design.features.serial:
        yield SafetyProof(
            "serial",
            "Each read of serial flash asks for 1 to 160 bytes of the claim's key or signature.",
            ("pqb_read",),
            (Fault("wrong_input", "serial.c", "from < PQB_SIG", "from <= PQB_SIG"),),
            stubs=COPIES,
            any_length=True,
        )
    if design.features.key_slots:
        yield SafetyProof(
            "fuses",
            "The check of a key asks only for slots and words that the fuses have.",
            ("pqb_trusts_key",),
            (Fault("extra_slot", "fuses.c", "slot < PQB_ROM", "slot <= PQB_ROM"),),
            unwind=66,
        )


def _pass_faults(design: Design) -> Iterator[Fault]:
    if design.features.serial:  # whose lengths no pointer depends on
        yield Fault("far_verdict", "pqboot_rom.c", "verdict->first = 0;", "verdict[1].first = 0;")
    else:
        old = "claim->signature_bytes == PQB_ROM_SIGNATURE_BYTES"
        yield Fault("any_signature", "pqboot_rom.c", old, "true")
    if design.features.key_slots and design.chosen.hash_based and not design.features.serial:
        yield shrunk("small_key", "port.h", "key[PQB_ROM_PUBLIC_KEY_BYTES]")


def pass_proofs(design: Design, scheme: str) -> Iterator[SafetyProof]:
    unwind = longest_loop(design) + 1 if design.chosen.hash_based else 9
    yield SafetyProof(
        "scheme_init",
        "For any key and signature, the scheme's init stays within them and within the context, "
        "and either refuses or opens a pass.",
        _HALVES[:1],
        (_SMALL_HELD if design.chosen.hash_based else _SMALL_HINTS,),
        invariants=not design.chosen.hash_based,
        simplify=False,
        stubs=_BELOW_HALVES,
        unwind=unwind,
    )
    yield SafetyProof(
        "scheme_final",
        "From any open pass, the scheme's final stays within its inputs and the context.",
        _HALVES[1:],
        (_FINAL_FAULTS[scheme],),
        stubs=_BELOW_HALVES,
        unwind=unwind,
    )
    yield SafetyProof(
        "pass",
        "With any lengths, init, update and final keep the invariant of a pass, so an image may "
        "have any number of pieces.",
        PASS,
        tuple(_pass_faults(design)),
        stubs=(*BELOW_SCHEMES, *PREHASH, *_HALVES, "pqb_engine_seed"),
        any_length=True,
    )
    fault = Fault("whole_piece", "boot.c", "stage->image_bytes - at;", "stage->image_bytes;")
    if design.level.hashes_image_once:
        fault = Fault("long_image", "boot.c", "stage->image_bytes);", "stage->image_bytes + 1);")
        yield SafetyProof(
            "image_once",
            "In either pass, and whatever the record holds, the update with a whole image reads "
            "only that image, and keeps the invariant of a pass.",
            ("pqb_rom_update_once",),
            (Fault("long_head", "image_once.c", "head : length;", "head : length + 1;"),),
            stubs=("pqb_rom_update", "pqb_sha256_middle"),
            unwind=9,
            any_length=True,
        )
    tested = " The self-test before it does the same." if design.features.self_test else ""
    yield SafetyProof(
        "boot",
        "For any image and size of piece, the boot code reads only the image, and can jump only to "
        "its start." + tested,
        (),
        (fault,),
        stubs=(*PASS, "pqb_rom_update_once", "pqb_port_match"),
        invariants=True,
        any_length=True,
    )
