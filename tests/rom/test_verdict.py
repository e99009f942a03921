"""Each guard of the verdict holds, and without it a campaign boots an invalid image."""

import struct
from dataclasses import replace

import pytest
from compilers import needs_gcc
from deciding import EARLY_LEAVER, accepting_skips, edited

from pqboot import rom
from pqboot.rom import memory, vectors
from pqboot.rom.bench import Board, Outside
from pqboot.rom.binary import build
from pqboot.rom.campaign import faults_of
from pqboot.rom.design import Design
from pqboot.rom.simulator import RunOutcome
from pqboot.rom.trials import edges

LMS = "lms:hash=sha256,n=16,h=2,lg_w=2"
REFUSED_BY_INIT = "signature a byte long"

ONE_CONSTANT = (
    ("pqboot_rom.h", "(~PQB_ROM_FIRST_YES)", "PQB_ROM_FIRST_YES"),
    ("pqboot_rom.c", "~verdict->first", "verdict->first"),
)
NO_CONFIRMING = ("pqboot_rom.h", "(pqb_rom_confirm(PQB_ROM_DOUBT(verdict)), true)", "true")
NO_ENTRY = ("pqboot_rom.h", "PQB_ROM_HARDENED ? PQB_ROM_DOUBT(verdict) : 0", "0")
NO_HEEDING = ("pqboot_rom.h", "PQB_ROM_HARDENED && !ok", "false")
NO_WITHDRAWING = ("pqboot_rom.c", "{\n    verdict->second = 0;\n", "{\n    (void)verdict;\n")
NO_RETURN = ("boot.c", "            return;", "            break;")

# A compiler puts code that it thinks unlikely to run after the function's return.
UNLIKELY = EARLY_LEAVER.replace(
    "(PQB_ROM_ACCEPTED(verdict))", "(__builtin_expect(PQB_ROM_ACCEPTED(verdict), 0))"
)
# A call between the decision and the jump leaves its return address on the stack.
BUSY = EARLY_LEAVER.replace(
    "stage->start();",
    """{
        pqb_rom_verdict other = {0, 0};
        pqb_rom_init(&other, &verifier, &stage->claim);
        ((void (*)(void))PQB_ROM_ENTRY(verdict, stage->start))();
    }""",
)


@needs_gcc
@pytest.mark.parametrize(
    ("cpu", "opt_level"), [("cortex-m4", "s"), ("cortex-m4", "2"), ("rv32imc", "s")]
)
def test_the_campaign_catches_two_plain_tests_of_one_constant(cpu, opt_level):
    """GCC tests the second word against the first, and after a refusal both are 0."""
    options = {"cpu": cpu, "compiler": "gcc", "opt_level": opt_level}
    inputs = ["image with a bit flipped"]
    assert not rom.faults(LMS, **options, samples=0, inputs=inputs).accepting
    plain = edited(LMS, *ONE_CONSTANT, NO_CONFIRMING, NO_ENTRY, NO_HEEDING, NO_RETURN, **options)
    found = faults_of(plain, "sampled", at_random=0, inputs=inputs)
    assert {place.function for place in found.accepting} == {"pqb_boot"}


def test_a_caller_that_leaves_after_a_failed_init_does_not_boot_on_the_last_boots_verdict():
    assert not accepting_skips(edited(LMS, caller=EARLY_LEAVER)).places
    assert not accepting_skips(edited(LMS, NO_HEEDING, caller=EARLY_LEAVER)).places
    unsafe = edited(LMS, NO_HEEDING, NO_WITHDRAWING, caller=EARLY_LEAVER)
    assert {place.input for place in accepting_skips(unsafe).places} == {REFUSED_BY_INIT}


@pytest.mark.parametrize(
    ("guard_removed", "caller", "cpu", "planted_verdicts", "function"),
    [
        (NO_CONFIRMING, UNLIKELY, "cortex-m4", False, "pqb_boot"),
        (NO_ENTRY, BUSY, "rv32imc", False, "pqb_rom_init"),
        (NO_HEEDING, EARLY_LEAVER, "rv32imc", True, "pqb_rom_final"),
    ],
    ids=["falling past a return", "a stale return address", "a moved stack pointer"],
)
def test_a_guard_is_needed_and_enough(guard_removed, caller, cpu, planted_verdicts, function):
    guarded = edited(LMS, caller=caller, cpu=cpu)
    assert not accepting_skips(guarded, planted_verdicts).places
    unguarded = edited(LMS, guard_removed, caller=caller, cpu=cpu)
    found = accepting_skips(unguarded, planted_verdicts)
    assert function in {place.function for place in found.places}


@pytest.mark.parametrize("cpu", ["cortex-m4", "rv32imc"])
def test_the_passes_do_not_take_their_stage_from_one_register(cpu):
    def accepting(*edits):
        found = faults_of(edited(LMS, *edits, cpu=cpu), "sampled", inputs=["stray stage"])
        return {place.function for place in found.accepting}

    assert accepting(("boot.c", "*volatile kept", "*kept")) == {"pqb_boot"}
    assert not accepting()


def test_no_guard_stops_a_return_to_an_address_that_was_planted_in_ram():
    """The manual states this limit, and what a chip must do about it."""
    design = Design.parse(LMS, "rv32imc")
    wrong = replace(vectors.specimen(design.chosen), valid=False, image=b"unsigned")
    ram = struct.pack("<I", memory.START_AT) * (memory.PAGE_BYTES // 4)
    board = Board(build(design), wrong, outside=Outside.ALL_CALLS, ram=ram, most_blocks=20_000)
    assert RunOutcome.ACCEPTED in board.glitch(edges(board.trace(), first=1, last=0))


def test_no_guard_stops_a_fall_past_a_return_onto_a_verdict_that_was_planted_in_ram():
    """The frame is gone by then, so the verdict is read from above it. The manual says this too."""
    found = accepting_skips(edited(LMS, caller=UNLIKELY), planted_verdicts=True)
    assert {place.function for place in found.places} == {"pqb_boot"}
