"""Each form of Keccak-f[1600] in a ROM, and the sponge around it, against hashlib."""

import hashlib
import random
import shutil
import subprocess
from functools import cache
from itertools import pairwise, product

import pytest

from pqboot import rom
from pqboot.base.bundled import native_text
from pqboot.base.outputs import write_files
from pqboot.devices.processors import Processor
from pqboot.reference.job import constant
from pqboot.rom.bench import Board, Outside
from pqboot.rom.binary import Binary, build
from pqboot.rom.design import Design
from pqboot.rom.vectors import all_vectors

SHAKE = "SLH-DSA-SHAKE-128s"
ROM, RETURN, STATE, DATA, STACK, TOP = 0x10000, 0x1F000, 0x20000, 0x21000, 0x22000, 0x23000
CORES = [
    pytest.param(cpu, optimize, id=f"{cpu}-{optimize}")
    for cpu, optimize in product(("cortex-m4", "rv32imc"), ("size", "speed"))
]


class Core:
    """Calls single functions of a binary."""

    def __init__(self, binary):
        import unicorn
        from unicorn import arm_const as arm
        from unicorn import riscv_const as riscv

        self.binary, self.cpu = binary, binary.design.build.cpu
        if self.cpu.target.address_bit:
            self.machine = unicorn.Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_THUMB)
            self.sp, self.link, self.first = arm.UC_ARM_REG_SP, arm.UC_ARM_REG_LR, arm.UC_ARM_REG_R0
            self.kept = range(arm.UC_ARM_REG_R4, arm.UC_ARM_REG_R11 + 1)
        else:
            self.machine = unicorn.Uc(unicorn.UC_ARCH_RISCV, unicorn.UC_MODE_RISCV32)
            self.sp, self.link = riscv.UC_RISCV_REG_SP, riscv.UC_RISCV_REG_RA
            self.first, self.kept = riscv.UC_RISCV_REG_A0, ()
        self.machine.mem_map(ROM, TOP - ROM)
        self.machine.mem_write(ROM, binary.code)
        self.write, self.read = self.machine.mem_write, self.machine.mem_read

    def call(self, name, *arguments):
        bit = self.cpu.target.address_bit
        kept = {self.sp: TOP} | {register: 0xC0DE00 + register for register in self.kept}
        given = kept | {self.link: RETURN | bit} | dict(enumerate(arguments, self.first))
        for register, value in given.items():
            self.machine.reg_write(register, value)
        self.machine.emu_start(self.binary.functions[name] | bit, RETURN)
        assert {register: self.machine.reg_read(register) for register in kept} == kept

    def cost(self, name, *arguments):
        """Cycles, and bytes of stack."""
        import unicorn

        blocks = []
        self.machine.hook_add(
            unicorn.UC_HOOK_BLOCK, lambda _, at, size, __: blocks.append((at, size)), end=RETURN - 1
        )
        self.write(STACK, b"\xa5" * (TOP - STACK))
        self.call(name, *arguments)
        blocks = [block for block in blocks if block[0] != RETURN]
        prices = {b: self.cpu.price(self.cpu.decode(bytes(self.read(*b)), b[0])) for b in {*blocks}}
        jumps = [(a, b) for a, b in pairwise(blocks) if sum(a) != b[0]]
        cycles = sum(sum(prices[block].cycles) for block in blocks)
        cycles += sum(prices[a].jump_out + prices[b].jump_in for a, b in jumps)
        return cycles, len(self.read(STACK, TOP - STACK).lstrip(b"\xa5"))


@cache
def binary_of(cpu, optimize, name=SHAKE):
    return build(Design.parse(name, cpu, optimize=optimize))


def check_permutation(core):
    """Three blocks out, so that the lanes past the rate are seen too."""
    message = random.Random(1).randbytes(166)
    state = (message + b"\x1f\x80").ljust(200, b"\0")
    core.write(STATE, b"before.." + state + b"after")
    output = b""
    for _ in range(3):
        core.call("pqb_keccak1600", STATE + 8)
        output += core.read(STATE + 8, 168)
    assert output == hashlib.shake_128(message).digest(3 * 168)
    assert core.read(STATE, 8) + core.read(STATE + 208, 5) == b"before..after"


def check_blocks(core):
    rng = random.Random(2)
    for lanes_in in range(1, 17):
        message, lanes_out = rng.randbytes(8 * lanes_in - 1), 18 - lanes_in
        core.write(STATE, message + b"\x1f" + rng.randbytes(200 - 8 * lanes_in) + b"after")
        core.call("pqb_shake256_block", STATE, lanes_in, lanes_out)
        assert core.read(STATE, 8 * lanes_out) == hashlib.shake_256(message).digest(8 * lanes_out)
        assert core.read(STATE + 200, 5) == b"after"


@pytest.mark.parametrize(("cpu", "optimize"), CORES)
def test_the_permutation_is_that_of_hashlib(cpu, optimize):
    check_permutation(Core(binary_of(cpu, optimize)))


@pytest.mark.parametrize("cpu", ["cortex-m4", "rv32imc"])
def test_one_block_is_hashed_whatever_the_unused_lanes_hold(cpu):
    check_blocks(Core(binary_of(cpu, "speed")))


@pytest.mark.parametrize(("cpu", "optimize"), CORES)
def test_the_sponge_takes_and_gives_pieces_of_any_length_at_any_address(cpu, optimize):
    core, rng = Core(binary_of(cpu, optimize, "ML-DSA-44")), random.Random(3)
    for name, shake in (("shake128", hashlib.shake_128), ("shake256", hashlib.shake_256)):
        lengths = [0, 1, 2, 3, 4, 5, 7, 8, 24, 135, 136, 137, 168, 341]
        pieces = rng.sample(list(product(lengths, range(4))), 4 * len(lengths))
        expected, output = shake(), b""
        core.call("pqb_hash_open", 0, STATE, constant(name), 0)
        for length, offset in pieces:
            core.write(DATA, noise := rng.randbytes(400))
            expected.update(noise[offset : offset + length])
            core.call("pqb_hash_update", 0, STATE, DATA + offset, length)
        for length, offset in pieces:
            core.write(DATA, bytes(400))
            core.call("pqb_hash_final", 0, DATA + offset, length, STATE)
            output += core.read(DATA + offset, length)
            assert not any(core.read(DATA, 4)[:offset] + core.read(DATA + offset + length, 8))
        assert output == expected.digest(len(output))


@pytest.mark.parametrize(
    ("cpu", "optimize", "most_cycles", "most_stack"),
    [
        ("cortex-m4", "size", 20_000, 112),
        ("rv32imc", "size", 25_500, 112),
        ("ibex-maxperf", "size", 18_500, 112),
        ("cortex-m4", "speed", 11_500, 64),
        ("rv32imc", "speed", 20_000, 112),
        ("ibex-maxperf", "speed", 16_000, 112),
    ],
)
def test_a_permutation_keeps_to_its_budget(cpu, optimize, most_cycles, most_stack):
    cycles, stack = Core(binary_of(cpu, optimize)).cost("pqb_keccak1600", STATE)
    assert 24 * 200 < cycles <= most_cycles  # a round has 200 operations on words
    assert stack <= most_stack


@pytest.mark.parametrize("n", [16, 24, 32])
def test_a_whole_chain_is_that_of_hashlib_from_any_step(n):
    core = Core(binary_of("cortex-m4", "speed", f"slh-dsa:hash=shake,n={n},h=2,d=1,a=2,k=3,lg_w=8"))
    head, start = random.Random(n).randbytes(n + 31), random.Random(0).randbytes(n)
    for first, end in ((0, 255), (0, 1), (170, 172), (254, 255)):
        value = start
        for step in range(first, end):
            value = hashlib.shake_256(head + bytes([step]) + value).digest(n)
        core.write(STATE, head + b"\0" + start + b"after")
        core.call("pqb_shake256_chain", STATE, first, end)
        assert core.read(STATE + n + 32, n + 5) == value + b"after"


def test_slh_dsa_with_shake_keeps_to_its_budget():
    measured = rom.measure(SHAKE, "cortex-m4", hardening="none", optimize="speed")
    assert measured.cycles.item() <= 21_000_000
    assert len(binary_of("cortex-m4", "speed").code) <= 11_000  # hardened, which is the larger


@pytest.mark.parametrize("cpu", ["cortex-m4", "rv32imc"])
def test_the_host_can_hash_the_blocks_of_chains_in_the_emulators_place(cpu):
    binary = binary_of(cpu, "speed", "slh-dsa:hash=shake,n=16,h=4,d=2,a=3,k=4,lg_w=4")
    valid = next(each for each in all_vectors(binary.design.chosen, None) if each.valid)
    boots = {mode: Board(binary, valid, outside=mode).checked_run() for mode in Outside}
    runs = {mode: sum(block.runs for block in boot.blocks) for mode, boot in boots.items()}
    assert runs[Outside.ALL_CALLS] < runs[Outside.REPEATS] < runs[Outside.NO_CALLS] / 3
    assert boots[Outside.REPEATS].stack_bytes == boots[Outside.NO_CALLS].stack_bytes


@pytest.mark.long
@pytest.mark.parametrize("optimize", ["size", "speed"])
@pytest.mark.parametrize(
    ("name", "cpu", "prehash"),
    [
        ("hss:hash=shake256,n=24,h=2+2,lg_w=2+1", "cortex-m4", None),  # inputs end within a word
        ("slh-dsa:hash=shake,n=32,h=4,d=2,a=3,k=4,lg_w=2", "cortex-m4", None),  # H is too long
        ("xmss:hash=gimli,n=16,h=2,lg_w=2", "rv32imc", "SHA3-256"),
        ("xmss:hash=keccak800,n=16,h=2,lg_w=2", "cortex-m4", "SHA3-384"),  # both permutations
    ],
)
def test_every_sponge_gives_the_verdicts_of_the_host(name, cpu, prehash, optimize):
    design = Design.parse(name, cpu, hardening="none", optimize=optimize, prehash=prehash)
    for vector in all_vectors(design.chosen, design.prehash)[:3]:
        Board(build(design), vector).checked_run()


@pytest.mark.skipif(not shutil.which("arm-none-eabi-gcc"), reason="needs arm-none-eabi-gcc")
def test_the_assembly_is_right_under_gcc_too(tmp_path):
    from elftools.elf.elffile import ELFFile

    design = Design.parse(SHAKE, Processor.CORTEX_M4, optimize="speed")
    sources = design.sources()
    write_files(tmp_path, sources | {"rom.ld": native_text("rom/rom.ld")})
    flags = ["-mcpu=cortex-m4", "-mthumb", "-O2", "-ffreestanding", "-ffunction-sections"]
    units = [name for name in sources if name.endswith((".c", ".S"))]
    subprocess.run(["arm-none-eabi-gcc", *flags, "-c", *units], cwd=tmp_path, check=True)
    link = ["-nostdlib", "-Wl,--gc-sections", "-Trom.ld", *tmp_path.glob("*.o"), "-o", "rom.elf"]
    subprocess.run(["arm-none-eabi-gcc", *flags, *link], cwd=tmp_path, check=True)
    with (tmp_path / "rom.elf").open("rb") as file:
        core = Core(Binary(design, ELFFile(file)))
        check_permutation(core)
        check_blocks(core)
