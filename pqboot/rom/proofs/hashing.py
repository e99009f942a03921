"""The proofs of the code under every scheme: copies, kernels, hashes and their drivers."""

from collections.abc import Collection, Iterator

from pqboot.devices.engines import Kind
from pqboot.rom.design import Design
from pqboot.rom.proofs.groups import (
    BELOW_HASHES,
    BYTES,
    COPIES,
    HASHES,
    PREHASH,
    SHA256_KERNELS,
    WITH_REAL_COPIES,
)
from pqboot.rom.proofs.records import Fault, SafetyProof, shrunk


def has_midstates(design: Design) -> bool:
    """Returns whether any of the set's hashes is able to resume from a saved state."""
    return any(each.function not in design.cold for each in design.chosen.primitives)


def byte_proofs(design: Design, sources: Collection[str]) -> Iterator[SafetyProof]:
    yield SafetyProof(
        "copy",
        "Copying touches only the bytes that it is given, at any length and offset.",
        ("pqb_copy",),
        (Fault("long_copy", "port.c", "*to++ = *from++;", "*to++ = *++from;"),),
        invariants=True,
        any_length=True,
    )
    yield SafetyProof(
        "zero",
        "Zeroing touches only the bytes that it is given, at any length and offset.",
        ("pqb_zero",),
        (Fault("long_zero", "port.c", "for (; length; ", "for (length++; length; ", "pqb_zero"),),
        define="ZERO_ANY_LENGTH",
        invariants=True,
        any_length=True,
    )
    if design.has_fast_runs:
        yield SafetyProof(
            "copy_inline",
            "The inlined copy of one hash value touches only that value.",
            ("pqb_copy_inline",),
            (Fault("extra_word", "port.h", "i < PQB_MAX_N / 4", "i <= PQB_MAX_N / 4"),),
            stubs=("pqb_copy",),
            unwind=17,
            any_length=True,
        )
    yield SafetyProof(
        "bytes",
        "Loading integers, dividing and the final comparison stay within their arguments.",
        BYTES,
        (Fault("long_comparison", "port.c", "i < length", "i <= length"),),
        unwind=66,
        any_length=True,
    )
    if "multiply.c" in sources:
        yield SafetyProof(
            "multiply",
            "The multiplications for a processor that has none are defined for any factors.",
            (),
            (Fault("signed_sum", "multiply.c", "uint32_t product = 0", "int product = 1 << 31"),),
            unwind=66,
        )


def kernel_proofs(design: Design, sources: Collection[str]) -> Iterator[SafetyProof]:
    for file in sorted({"sha256.c", "sha256_speed.c"}.intersection(sources)):
        yield SafetyProof(
            "sha256",
            "SHA-256's compression stays within its state and its block.",
            SHA256_KERNELS if design.build.for_speed else SHA256_KERNELS[:1],
            (Fault("past_block", file, "pqb_load32(block + ", "pqb_load32(block + 1 + "),),
            unwind=65,
        )
    if "sha256_hook.c" in sources:
        words = ("pqb_port_sha256_words",) if design.has_fast_runs else ()
        stride = Fault("long_stride", "sha256_hook.c", "blocks += 64", "blocks += 65")
        count = Fault("extra_block", "sha256_hook.c", "blocks, count);", "blocks, count + 1);")
        yield SafetyProof(
            "sha256_hook",
            "The hook that compresses any number of blocks reads only those blocks.",
            ("pqb_sha256_start", "pqb_port_sha256", *words),
            (count if design.build.has_thumb2_kernels else stride,),
            stubs=(*SHA256_KERNELS, "pqb_sha256_blocks"),
            invariants=True,
            unwind=9,
            any_length=True,
        )
    if "sha256_middle.c" in sources:
        yield SafetyProof(
            "guarded_block",
            "The guarded SHA-256 stays within a block, and brings its pointers back into place.",
            ("compress_and_compare",),
            (Fault("long_way_back", "sha256_middle.c", "at->w -= 48", "at->w -= 49"),),
            unwind=65,
        )
        yield SafetyProof(
            "sha256_middle",
            "The guarded SHA-256 reads only its blocks, however many, and stays in its schedule.",
            ("pqb_sha256_middle",),
            (Fault("short_schedule", "sha256_middle.c", "schedule[64]", "schedule[63]"),),
            stubs=("compress_and_compare",),
            invariants=True,
            unwind=65,
            any_length=True,
        )
    for file in sorted({"sha512.c", "sha512_speed.c"}.intersection(sources)):
        yield SafetyProof(
            "sha512",
            "SHA-512's compression stays within its state and its block.",
            ("pqb_sha512_start", "pqb_sha512_block"),
            (Fault("past_wide_block", file, "| pqb_load32(block + ", "| pqb_load32(block + 1 + "),),
            unwind=81,
        )
    if "sha512_thumb.S" in sources:
        yield SafetyProof(
            "sha512_start",
            "Starting SHA-512 writes only its state.",
            ("pqb_sha512_start",),
            (Fault("long_start", "sha512_constants.h", "sizeof initial", "sizeof initial + 1"),),
            stubs=COPIES,
        )
    for file in sorted({"keccak_size.c", "keccak_speed.c"}.intersection(sources)):
        yield SafetyProof(
            "keccak",
            "Keccak-f[1600] stays within its state, and never shifts by a whole lane.",
            ("pqb_keccak1600",),
            (Fault("extra_round", file, "round = 0; round < 24", "round = 24; round < 25"),),
            unwind=26,
        )
    if "keccak_speed.c" in sources and not design.chosen.hash_based:
        yield SafetyProof(
            "keccak_blocks",
            "Squeezing many blocks at a time stays within an output of any length.",
            ("pqb_keccak1600_blocks",),
            (Fault("last_block_too", "keccak_speed.c", "length > rate", "length >= rate"),),
            stubs=("pqb_copy", "pqb_keccak1600"),
            invariants=True,
            any_length=True,
        )
    if "keccak_speed.c" in sources and design.has_fast_runs:
        yield SafetyProof(
            "shake256_block",
            "SHAKE256 of one block stays within its state, for any length of input.",
            ("pqb_shake256_block",),
            (Fault("extra_lane", "keccak_speed.c", "(25 - lanes_in)", "(26 - lanes_in)"),),
            stubs=("pqb_zero", "pqb_keccak1600"),
        )
    if "keccak800.c" in sources:
        yield SafetyProof(
            "keccak800",
            "Keccak-p[800] stays within its state, and never shifts by a whole lane.",
            ("pqb_keccak800",),
            (Fault("whole_shift", "keccak_rounds.h", "/ 2 % PQB_BITS", "/ 2"),),
            unwind=26,
        )
    if "gimli.c" in sources:
        yield SafetyProof(
            "gimli",
            "Gimli stays within its state.",
            ("pqb_gimli",),
            (Fault("extra_column", "gimli.c", "column < 4", "column < 5"),),
            unwind=26,
        )
    old = "state->bytes[at++]" if design.build.for_speed else "state->bytes + at"
    new = "state->bytes[5 + at++]" if design.build.for_speed else "state->bytes + at + 5"
    yield SafetyProof(
        "sponge_input",
        "Input that ends within a sponge's rate changes nothing outside its state.",
        ("pqb_sponge_xor",),
        (Fault("past_state", "sponge_input.h", old, new),),
        invariants=True,
        any_length=True,
    )


def _update_faults(design: Design) -> Iterator[Fault]:
    """Yields faults in each buffer that a hash's input passes through."""
    in_software = {each.function for each in design.hashes(Kind.SOFTWARE)}
    for function, room in (("keccak", 200), ("sha512", 192), ("sha256", 96)):
        if function in in_software:
            yield Fault("small_state", "context.h", f"? {room}u", f"? {room - 8}u")
            break
    if design.share.every_call_of or design.share.message:
        yield shrunk("small_waiting", "port.h", "SHORT_BYTES + PQB_PERIPHERAL_LONG_BYTES]")
    elif design.one_state_hashes and design.chosen.hash_based:
        yield shrunk("small_deferred", "port.h", "deferred[PQB_DEFERRED_BYTES]")
    else:
        yield Fault("long_update", "hash.c", "hash->length += length;", "length++;")


def hash_proofs(design: Design) -> Iterator[SafetyProof]:
    if design.has_engine:
        yield SafetyProof(
            "engine_input",
            "The engine's driver reads only its input, at any length and offset, and writes only "
            "the engine's registers.",
            ("send",),
            (Fault("far_register", "engine.c", "hash) + PQB_INPUT_4", "hash) + 2 * PQB_INPUT_4"),),
            invariants=True,
            any_length=True,
        )
    faults = [Fault("not_cleared", "hash.c", "pqb_zero(hash, sizeof *hash);", "")]
    if [each.function for each in design.chosen.primitives] == ["sha256"] and design.saved_hashes:
        faults.append(Fault("small_midstate", "context.h", "? 32u", "? 24u"))
    yield SafetyProof(
        "hash_open",
        "Opening, saving or resuming a hash leaves it, and any driver, ready for input.",
        HASHES[:3] if has_midstates(design) else HASHES[:1],
        tuple(faults),
        stubs=WITH_REAL_COPIES,
        unwind=217,
    )
    yield SafetyProof(
        "hash_update",
        "From any state, input of any length stays within the hash's buffer and its driver's, and "
        "leaves the hash ready for more.",
        ("pqb_hash_update",),
        tuple(_update_faults(design)),
        stubs=BELOW_HASHES,
        invariants=True,
        unwind=51,
        any_length=True,
    )
    yield SafetyProof(
        "hash_final",
        "From any state, padding stays within the hash's buffer, and only the output is written.",
        ("pqb_hash_final",),
        (Fault("long_output", "hash.c", "PQB_COUNT(ctx, hash, bytes_out, length);", "length++;"),),
        stubs=BELOW_HASHES,
        invariants=True,
        unwind=51,
        any_length=True,
    )


def prehash_proofs(design: Design) -> Iterator[SafetyProof]:
    if not design.prehash:
        return
    has_driver = design.prehash_on_engine or bool(design.share.prehash)
    is_shared = design.prehash_of_the_set and not has_driver
    stubs = (*BELOW_HASHES, *HASHES) if is_shared else BELOW_HASHES
    if has_driver or is_shared:
        call = "pqb_engine" if has_driver else "pqb_hash"
        final = f"{call}_final(&hash->ctx, digest, "
        update = f"{call}_update(&hash->ctx, &hash->ctx.message, in, length"
        at_the_ends = Fault("long_digest", "prehash.c", final, final + "1 + ")
        in_the_middle = Fault("long_piece", "prehash.c", update, update + " + 1")
    else:
        at_the_ends = Fault("long_padding", "prehash.c", "BLOCK - at)", "BLOCK - at + 1)")
        in_the_middle = Fault("full_block", "prehash.c", "hash->own.at = 0;", "")
    yield SafetyProof(
        "prehash_init",
        "The pre-hash starts ready for input.",
        (PREHASH[0],),
        (
            Fault(
                "far_start",
                "prehash.c",
                "if (PQB_PREHASH_ON_ENGINE) {",
                "if (hash++, PQB_PREHASH_ON_ENGINE) {",
            ),
        ),
        stubs=(*WITH_REAL_COPIES, *HASHES),
        unwind=8000,
    )
    yield SafetyProof(
        "prehash_final",
        "From any state, the pre-hash's padding stays within its buffer, and it writes only its "
        "digest.",
        (PREHASH[2],),
        (at_the_ends,),
        stubs=stubs,
        invariants=True,
        unwind=66,
    )
    yield SafetyProof(
        "prehash_update",
        "From any state, input of any length stays within the pre-hash's buffer.",
        (PREHASH[1],),
        (in_the_middle,),
        stubs=stubs,
        invariants=True,
        unwind=51,
        any_length=True,
    )
