"""The hardening "image-once": its verdicts, its cost, and that each of its guards is needed."""

import random
import struct
import subprocess
from dataclasses import replace

import pytest
from click.testing import CliRunner
from compilers import needs_gcc
from deciding import edited

from pqboot import InputError, rom
from pqboot.cli import main
from pqboot.rom import memory, vectors
from pqboot.rom.bench import Board, Outside
from pqboot.rom.binary import build
from pqboot.rom.campaign import faults_of
from pqboot.rom.design import Design
from pqboot.rom.fitted.images import ImageLayout, SignedImage, noise
from pqboot.rom.fitted.inputs import InputKind
from pqboot.rom.measuring import footprint_of
from pqboot.rom.simulator import RunOutcome
from pqboot.rom.steering import run_at
from pqboot.rom.trials import Rig
from pqboot.rom.vectors import patched

LMS = "lms:hash=sha256,n=16,h=2,lg_w=2"
SLH = "slh-dsa:hash=sha2,n=16,h=2,d=1,a=2,k=3,lg_w=2"
ONCE = {"hardening": "image-once"}
COMPILERS = ["clang", pytest.param("gcc", marks=needs_gcc)]
KERNELS = [
    ("cortex-m4", "size", ""),
    ("cortex-m4", "speed", ""),
    ("cortex-m3", "speed", "-mno-unaligned-access"),
    ("cortex-m0plus", "speed", ""),
    ("rv32imc", "speed", ""),
    ("rv64", "speed", ""),
]


def check_verdicts(design, lengths):
    """The C reference signs each image, and each is also booted with its last block changed."""
    for length in lengths:
        image = random.Random(length).randbytes(length)
        valid = vectors.specimen(design.chosen, image, design.prehash)
        Board(build(design), valid, skew=length % 4).checked_run()
        if length > 70:
            forged = replace(valid, valid=False, image=vectors.flipped(image, length - 70))
            Board(build(design), vectors.confirmed(design.chosen, forged)).checked_run()


@pytest.mark.long
@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize(("cpu", "optimize", "flags"), KERNELS)
def test_each_kernel_takes_images_around_every_boundary(cpu, optimize, flags, compiler):
    """This set hashes 38 bytes before the image, whose head so has 26."""
    design = edited(LMS, flags=flags, cpu=cpu, optimize=optimize, compiler=compiler, **ONCE)
    check_verdicts(design, (0, 25, 26, 27, 89, 90, 91, 154, 1001))


@pytest.mark.parametrize(
    ("name", "prehash"),
    [
        ("xmss:hash=sha256,n=32,h=2,lg_w=2", None),  # whose image has no head
        (SLH, None),
        (SLH, "SHA2-256"),
        (SLH, "SHA2-224"),
        ("sphincs+c:hash=sha2,n=16,h=2,d=1,a=3,k=4,lg_w=2,zero_bits=4", None),
        ("ML-DSA-44", "SHA2-256"),
    ],
)
def test_every_hash_of_an_image_by_sha256_can_have_it(name, prehash):
    check_verdicts(Design.parse(name, prehash=prehash, optimize="speed", **ONCE), (64, 333))


@pytest.mark.long
@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("optimize", ["size", "speed"])
@pytest.mark.parametrize(
    "cpu", ["cortex-m4", "cortex-m3", "cortex-m33", "cortex-m0plus", "rv32imc"]
)
def test_it_costs_at_most_15_percent_on_512_kib(cpu, optimize, compiler):
    def cycles(hardening):
        options = {"optimize": optimize, "compiler": compiler, "hardening": hardening}
        design = Design.parse("LMS256H5W4", cpu, **options)
        short, long = (run_at(design, kib * 1024, 495).cycles for kib in (4, 8))
        return short + 127 * (long - short)

    assert cycles("image-once") <= 1.15 * cycles("none")


@pytest.mark.parametrize(
    ("name", "options", "reason"),
    [
        ("SLH-DSA-SHA2-192s", {}, "hashes it with sha512; take the pre-hash SHA2-256"),
        ("ML-DSA-44", {}, "hashes it with shake256"),
        ("lms:hash=shake256,n=16,h=2,lg_w=2", {}, "take a set of SHA-256"),
        (SLH, {"prehash": "SHA2-384"}, "the pre-hash is SHA2-384"),
        (LMS, {"engine": "engine"}, "hardware hashes it"),
        (LMS, {"peripheral": "image"}, "hardware hashes it"),
        (SLH, {"peripheral": "image", "prehash": "SHA2-256"}, "hardware hashes it"),
    ],
)
def test_it_is_refused_where_the_image_has_another_hash(name, options, reason):
    with pytest.raises(InputError, match=f"SHA-256 in software, and .*{reason}"):
        Design.parse(name, **options, **ONCE)


COMPARISON = "sha256_middle.c", "return difference;", "return 0 * difference;"
SCHEDULE_POINTER = "sha256_middle.c", "at.w != schedule", "false"
CONSTANTS_POINTER = "sha256_middle.c", "at.k != first_constant()", "false"
END = "image_once.c", "record->end == (uintptr_t)(blocks + bytes)", "record->end && bytes"
HEAD = "image_once.c", "difference == 0u", "0 * difference == 0u"
INIT_FORGETS = "pqboot_rom.c", "PQB_ROM_MIDDLE(verifier).end = 0;", ""
UPDATE_FORGETS = "image_once.c", "PQB_ROM_MIDDLE(verifier).end = 0;", ""
PASS_NUMBER = "image_once.c", "pass != PQB_SECOND_PASS", "pass == 0u"
INLINED_SCHEDULE = (
    "sha256_middle.c",
    "PQB_INLINE void extend_schedule",
    "__attribute__((noinline)) static void extend_schedule",
)
# A second pointer into the schedule, for eight steps, in a register that held a word of the block.
ONE_POINTER = [
    (
        "sha256_middle.c",
        "uint32_t oldest",
        "volatile uint32_t *w = (void *)at->w[15];"
        '__asm__ volatile("mv %0, %1" : "+r"(w) : "r"(at->w)); uint32_t oldest',
    ),
    *(("sha256_middle.c", f"= at->w[{x}]", f"= w[{x}]") for x in ("0", "14", "15", "i + 1")),
    ("sha256_middle.c", "at->w[i + 9]", "w[i + 9]"),
]
THUMB2_COMPARISON = "sha256_middle_thumb.S", "bne .Lreturn", ""
THUMB2_POINTERS = "sha256_middle_thumb.S", "bne.w .Lreturn", ""
THUMB1_COMPARISON = "sha256_middle_thumb1.S", "bne .Lreturn", ""


@pytest.mark.long
@pytest.mark.parametrize(
    ("which", "cpu", "optimize", "guards"),
    [
        ("change in a run", "rv32imc", "size", [COMPARISON]),
        ("change in a run", "cortex-m4", "speed", [THUMB2_COMPARISON]),
        ("change in a run", "cortex-m0plus", "speed", [THUMB1_COMPARISON]),
        (
            "rounds cut short",
            "cortex-m4",
            "size",
            [COMPARISON, SCHEDULE_POINTER, CONSTANTS_POINTER],
        ),
        ("rounds cut short", "cortex-m4", "speed", [THUMB2_POINTERS]),
        ("repeated data", "cortex-m4", "speed", [END]),
        ("byte changed in a run of 00 in the head", "cortex-m4", "size", [HEAD]),
        ("stale record", "cortex-m4", "size", [INIT_FORGETS]),
        ("reset before the first final", "cortex-m4", "size", [UPDATE_FORGETS]),
        ("stale record", "cortex-m0plus", "size", [PASS_NUMBER]),
        ("wrong schedule", "cortex-m4", "size", [INLINED_SCHEDULE]),
        ("wrong schedule", "rv32imc", "speed", ONE_POINTER),
    ],
)
def test_a_skip_boots_a_forged_image_only_without_the_guards(which, cpu, optimize, guards):
    def accepted(*edits):
        design = edited(LMS, *edits, cpu=cpu, optimize=optimize, **ONCE)
        return faults_of(design, "sampled", at_random=0, inputs=[which]).skips["accepted"]

    assert accepted(*guards) > 0
    assert accepted() == 0


def overrunning_copy(binary):
    """If the bound of the first Thumb's load_block is not set, it is word 13 of the block before.
    The copy then runs on, and puts what follows the image over the chaining value and arguments."""
    chosen = binary.design.chosen
    layout = ImageLayout.of_set(chosen, None)
    signed, last = (
        SignedImage.of(chosen, None, layout, noise("image", len(layout.whole))),
        layout.last,
    )
    valid = signed.survey.valid
    image_at = binary.map.flash + memory.flash_layout(valid)["image"].start

    # The frame ends with the arguments: the state, the next block, the count and the record.
    halt = "sha256_middle_thumb1.S", "restore_and_return", "udf #0"
    ram = memory.ram_for(footprint_of(binary.design).ram_bytes)  # as large as a campaign's
    ram = Board(build(replace(binary.design, edits=(halt,))), valid, ram=ram).run(timed=False).ram
    arguments_at = ram.index(struct.pack("<2I", image_at + last.stop, 0)) - 4
    state, _, _, record = struct.unpack_from("<4I", ram, arguments_at)
    bound = binary.map.ram + arguments_at + 28

    image = patched(signed.image, 0, noise("any image", last.start))
    image = patched(image, last.start - 12, struct.pack(">I", bound))
    chain = signed.hash.sha2.swapped(signed.hash.state_after(signed.image[: last.start]))
    arguments = struct.pack(">6I", 0, state, image_at + last.start, 1, record, 0)
    beyond = bytes(last.start + 256 - len(image)) + chain + arguments + signed.part(last)[-8:]
    return replace(
        signed.fitted(InputKind.PLANTED, "long copy", image, last, rounds=2), beyond=beyond
    )


def test_a_block_cannot_choose_where_the_copy_of_the_next_one_ends():
    def accepted(*edits):
        binary = build(edited(LMS, *edits, cpu="cortex-m0plus", optimize="speed", **ONCE))
        trial = Rig(binary, Outside.REPEATS).fitted(overrunning_copy(binary))
        return RunOutcome.ACCEPTED in trial.boards[0].glitch(trial.sampled(0))

    assert accepted(("sha256_thumb1.h", "twice add r4", "add r4"))
    assert not accepted()


def test_its_inputs_are_for_it_alone():
    with pytest.raises(InputError, match="nothing to try, since the hardening is not image-once"):
        rom.faults(LMS, inputs=["stale record"])


def test_a_second_pass_that_finds_no_record_of_its_blocks_hashes_them():
    halves = (
        "pqb_rom_update_once(&verifier, pass, stage->image, stage->image_bytes / 2);"
        "pqb_rom_update_once(&verifier, pass, stage->image + stage->image_bytes / 2,"
        "(stage->image_bytes + 1) / 2);"
    )
    whole = "pqb_rom_update_once(&verifier, pass, stage->image, stage->image_bytes);"
    check_verdicts(edited(LMS, ("boot.c", whole, halves), **ONCE), (1001,))


def test_the_self_test_covers_the_guarded_hash():
    """A kernel that is never run cannot fail a boot whose own image has no whole block."""
    broken = "sha256_middle.c", "state[i] = chain[i];", "state[i] = 0;"
    design = edited(LMS, broken, self_test=True, **ONCE)
    valid = vectors.specimen(design.chosen, b"short")
    Board(build(edited(LMS, broken, **ONCE)), valid).checked_run()
    Board(build(design), replace(valid, valid=False)).checked_run()


@pytest.mark.parametrize("cpu", ["cortex-m4", "cortex-m0plus"])
def test_an_export_tests_itself_and_says_that_its_evidence_is_weaker(cpu, tmp_path):
    words = ["--hardening", "image-once", "--optimize", "speed", "--cpu", cpu, "--prefix", "fw"]
    result = CliRunner().invoke(
        main, ["rom", "export", LMS, *words, "--no-campaign", "-o", tmp_path]
    )
    assert result.exit_code == 0 and "weaker" in result.stderr
    assert "weaker evidence" in (tmp_path / "EVIDENCE.md").read_text()
    tested = subprocess.run(["make", "-C", tmp_path, "test"], capture_output=True, text=True)
    assert tested.returncode == 0, tested.stderr


def test_other_levels_have_none_of_its_code():
    assert rom.footprint(LMS).code_bytes + 500 < rom.footprint(LMS, **ONCE).code_bytes
    assert not [name for name in Design.parse(LMS).sources() if "once" in name or "middle" in name]
