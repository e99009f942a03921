"""Each processor: its rules beside their sources' examples, and what its binaries do."""

from dataclasses import replace

import pytest
from compilers import needs_gcc
from deciding import accepting_skips
from patching import with_code

from pqboot import InputError, rom
from pqboot.devices.memory import Memory
from pqboot.devices.pipelines.blocks import Instruction
from pqboot.devices.processors import Processor, simulator_error
from pqboot.rom import vectors
from pqboot.rom.bench import Board
from pqboot.rom.binary import build
from pqboot.rom.design import Design
from pqboot.rom.measuring import footprint_of
from pqboot.rom.simulator import RunOutcome

LMS = "lms:hash=sha256,n=16,h=2,lg_w=2"
SHAKE = "hss:hash=shake256,n=24,h=2+3,lg_w=3+1"
NEWER = ("cortex-m0plus", "cortex-m3", "cortex-m33")
COMPILERS = ("clang", pytest.param("gcc", marks=needs_gcc))


def timing(cpu, text, address=0):
    """An instruction has 32 bits if it ends in .w, as Capstone writes most of those."""
    block = []
    for line in text.split("; "):
        name, _, operands = line.partition(" ")
        block.append(Instruction(address, 4 if name.endswith(".w") else 2, name, operands))
        address += block[-1].size
    return Processor(cpu).price(block)


@pytest.mark.parametrize(
    ("cpu", "text", "cycles"),
    [
        ("cortex-m0plus", "ldr r0, [r1]; ldr r2, [r1, #4]; str r0, [r1]; adds r0, #1", 7),
        ("cortex-m0plus", "push {r4, r5, lr}; muls r0, r1, r0", 5),
        ("cortex-m0plus-small-multiply", "muls r0, r1, r0", 32),
        ("cortex-m3", "mul r0, r1, r2; mla r0, r1, r2, r3", 3),
        ("cortex-m3", "umull r0, r1, r2, r3; smlal r0, r1, r2, r3", 12),
        ("cortex-m4", "umull r0, r1, r2, r3; smlal r0, r1, r2, r3", 2),
        # The examples of the RP2350 datasheet, sections 3.7.4.9.1 to 3.7.4.9.3.
        ("cortex-m33", "ldr r0, [r1]; adds r1, r0, r2", 3),
        ("cortex-m33", "and.w r0, r1, r2, lsl #4; mov r3, r4", 2),
        ("cortex-m33", "and.w r0, r1, r2, lsl #4; mov r3, r0", 3),
        ("cortex-m33", "ands.w r0, r1, r2, lsl #4; mov r3, r4", 3),
        ("cortex-m33", "mla.w r0, r1, r2, r3; mla.w r3, r1, r2, r0", 2),
        ("cortex-m33", "add.w r2, r0, r1, lsl #23; mla.w r3, r4, r5, r2; mov r6, r3", 4),
        # And its other rules.
        ("cortex-m33", "and.w r0, r1, r2, lsl #3; mov r3, r0", 2),
        ("cortex-m33", "and.w r0, r1, #0xff00ff; mov r3, r0", 2),
        ("cortex-m33", "and.w r0, r1, #0xff00; mov r3, r0", 3),
        ("cortex-m33", "ldr r0, [r1]; str r0, [r2]", 2),
        ("cortex-m33", "ldr r0, [r1]; str r2, [r0]", 3),
        ("cortex-m33", "ldr r0, [r1]; eors r0, r2", 3),
        ("cortex-m33", "ldm r0, {r1, r2, r3}; mov r4, r2", 4),
        ("cortex-m33", "ldm r0, {r1, r2, r3}; mov r4, r3", 5),
        ("cortex-m33", "it eq; moveq r0, #1", 1),
    ],
)
def test_straight_code_takes_the_cycles_of_its_manual(cpu, text, cycles):
    assert sum(timing(cpu, text).cycles) == cycles


@pytest.mark.parametrize(
    ("cpu", "text", "cycles"),
    [
        ("cortex-m0plus", "bne #0", 2),
        ("cortex-m0plus", "bl #0", 3),
        ("cortex-m0plus", "pop {r4, r5, pc}", 6),
        ("cortex-m33", "bl #0", 2),
        ("cortex-m33", "pop {r4, r5, pc}", 6),
    ],
)
def test_so_does_a_jump(cpu, text, cycles):
    found = timing(cpu, text)
    assert sum(found.cycles) + found.jump_out == cycles


def cycles_of(code, cpu, address):
    """Returns the cycles of some code that is put at this distance from a word's boundary."""

    def total(hexadecimal):
        design = Design.parse(LMS, cpu)
        lead = "c046" * (address // 2) + "00f000b8"  # b.w to the next instruction
        binary = with_code(build(design), build(design).functions["pqb_boot"], lead + hexadecimal)
        return Board(binary, vectors.decoy(design.chosen)).timed_run().cycles

    leave = "c046c0467047"  # two moves, so that bx lr is always folded with the second
    return total(code + leave) - total(leave)


@pytest.mark.parametrize(
    ("code", "address", "cycles"),
    [("6425013dfdd1", 2, 299), ("6425013dfdd1", 0, 300), ("6425013d1146fcd1", 0, 300)],
)
def test_the_rp2350_datasheets_delay_loops_take_its_cycles(code, address, cycles):
    assert cycles_of(code, "cortex-m33", address) == cycles


def check_answers(design):
    valid = vectors.specimen(design.chosen, bytes(range(201)), design.prehash)
    for vector in (valid, replace(valid, valid=False, image=b"another")):
        Board(build(design), vector, piece_bytes=67, skew=1).check()


@pytest.mark.long
@pytest.mark.parametrize("cpu", [each for each in Processor if each.can_emulate])
def test_each_processor_gives_the_right_answers_with_its_fastest_keccak(cpu):
    design = Design.parse(SHAKE, cpu, optimize="speed")
    check_answers(design)
    thumb2 = {"cortex-m3", "cortex-m4", "cortex-m33", "cortex-m7", "cortex-a7"}
    assert ("keccak_thumb.S" in design.sources()) == (cpu in thumb2)


@pytest.mark.long
@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("optimize", ["size", "speed"])
@pytest.mark.parametrize("cpu", NEWER)
@pytest.mark.parametrize(
    "name",
    [
        SHAKE,
        "xmss:hash=sha256,n=24,h=4,d=2,lg_w=2",
        "slh-dsa:hash=sha2,n=24,h=6,d=2,a=3,k=4,lg_w=3",
        "sphincs+c:hash=sha2,n=16,h=4,d=2,a=3,k=5,lg_w=3,auth_nodes=12",
        "ML-DSA-65",
    ],
)
def test_each_scheme_runs_with_no_library(name, cpu, optimize, compiler):
    check_answers(Design.parse(name, cpu, optimize=optimize, compiler=compiler))


def test_risc_v_multiplies_without_the_m_extension():
    design = Design.parse("ML-DSA-44", "rv32i")
    assert {"__mulsi3", "__muldi3"} <= build(design).functions.keys()
    check_answers(design)


@pytest.mark.long
@pytest.mark.parametrize(
    ("cpu", "compiler"),
    [
        ("cortex-m0plus", "clang"),
        pytest.param("cortex-m0plus", "gcc", marks=needs_gcc),
        ("cortex-m3", "clang"),
        ("cortex-m33", "clang"),
    ],
)
def test_the_decision_withstands_a_skip_only_when_it_is_hardened(cpu, compiler):
    design = Design.parse(LMS, cpu, compiler=compiler)
    assert not accepting_skips(design, planted_verdicts=True).places
    assert accepting_skips(replace(design, hardening="none")).places


@pytest.mark.parametrize(
    "code", ["b0fbf0f07047", "013000687047"], ids=["udiv", "a load of an unaligned word"]
)
def test_the_emulated_m0plus_traps_on_what_only_the_m4_can_do(code):
    for cpu, outcome in (("cortex-m4", RunOutcome.REJECTED), ("cortex-m0plus", RunOutcome.CRASHED)):
        design = Design.parse(LMS, cpu)
        binary = with_code(build(design), build(design).functions["pqb_boot"], code)
        assert Board(binary, vectors.decoy(design.chosen)).run().outcome == outcome


@pytest.mark.parametrize("cpu", ["cortex-m7", "cortex-a53", "rv64"])
def test_a_processor_without_rules_has_sizes_and_no_cycles(cpu):
    assert 400 < rom.footprint(LMS, cpu).stack_bytes < 2000
    for ask in (rom.measure, rom.profile):
        with pytest.raises(InputError, match=f"{cpu}': pqboot has no rules"):
            ask(LMS, cpu)
    with pytest.raises(InputError, match="no rules"):
        simulator_error(Processor(cpu))


def test_the_stack_of_a_64_bit_processor_allows_for_inputs_that_are_not_aligned():
    design = Design.parse("lms:hash=sha256,n=32,h=2,lg_w=2", "cortex-a53", optimize="speed")
    boards = (Board(build(design), vectors.specimen(design.chosen), skew=skew) for skew in range(4))
    stacks = [board.checked_run().stack_bytes for board in boards]
    assert max(stacks) == footprint_of(design).stack_bytes


def test_what_the_emulator_cannot_do_is_refused():
    assert 1500 < len(build(Design.parse(LMS, "cortex-m55")).code) < 3000
    with pytest.raises(InputError, match="cannot run this processor's code"):
        rom.footprint(LMS, "cortex-m55")
    with pytest.raises(InputError, match="only 32-bit"):
        rom.faults(LMS, "rv64", samples=0, inputs=["fixed"])
    with pytest.raises(InputError, match="no RTL of rv32imac"):
        rom.measure(LMS, "rv32imac", simulator="rtl")


@pytest.mark.parametrize("cpu", [each for each in Processor if each.has_rules])
def test_the_error_grows_with_what_is_modelled(cpu):
    memories = Memory(wait_states=3), Memory(wait_states=3, cache_bytes=4096)
    slow, cached = (simulator_error(cpu, memory) for memory in memories)
    assert 0 < cpu.simulator_error == simulator_error(cpu, Memory(wait_states=0)) < slow < cached
