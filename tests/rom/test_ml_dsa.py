"""ML-DSA in a ROM: its budgets, its buffer, and arithmetic that needs no library."""

import random
import shutil
import struct
import subprocess
from pathlib import Path

import pytest
from elftools.elf.elffile import ELFFile

from pqboot import parameter_set, reference, rom
from pqboot.base.outputs import write_files
from pqboot.rom import vectors
from pqboot.rom.bench import Board, Outside
from pqboot.rom.binary import build
from pqboot.rom.design import Design
from pqboot.rom.measuring import footprint_of, measurement

from .test_keccak import DATA, Core

ROWS = {"ML-DSA-44": 4, "ML-DSA-65": 6, "ML-DSA-87": 8}


def defining(macro):
    """A kind of design whose sources all see this macro, as if from the command line."""

    class Defined(Design):
        def sources(self):
            texts = super().sources()
            return texts | {"pqboot_config.h": f"#define {macro}\n{texts['pqboot_config.h']}"}

    return Defined


@pytest.mark.parametrize(
    ("cpu", "cycles", "cycles_without_hash"),
    [("cortex-m4", 4_150_000, 1_800_000), ("ibex-maxperf", 9_500_000, 1_700_000)],
)
def test_the_speed_build_is_within_its_budgets(cpu, cycles, cycles_without_hash):
    design = Design.parse("ML-DSA-87", cpu, hardening="none", optimize="speed")
    run = measurement(design)
    assert run.cycles <= cycles
    assert run.footprint.stack_bytes <= 3072
    assert run.footprint.ram_bytes <= 12_060  # the stack of pqm4's fastest build
    assert run.footprint.code_bytes_without_hash <= 5000
    binary = build(design)
    blocks = Board(binary, vectors.specimen(design.chosen)).checked_run().blocks
    hash_ends = binary.map.rom + binary.hash_bytes
    assert sum(each.cycles for each in blocks if each.address >= hash_ends) <= cycles_without_hash


def test_the_smallest_set_is_ahead_of_pqm4_in_less_ram_than_its_stack():
    run = measurement(Design.parse("ML-DSA-44", hardening="none", optimize="speed"))
    assert run.cycles <= 1_400_000
    assert run.footprint.ram_bytes <= 8_912


def test_the_size_build_is_within_its_budgets():
    footprint = rom.footprint("ML-DSA-87")
    assert footprint.code_bytes_without_hash <= 3324 + 438  # a tenth of the 4,388 with its hash
    assert footprint.stack_bytes <= 3072
    assert footprint.ram_bytes <= 8600


@pytest.mark.parametrize("cpu", ["cortex-m4", "rv32imc"])
@pytest.mark.parametrize("name", ROWS)
def test_the_ram_is_all_that_a_verifier_on_the_stack_would_take(name, cpu):
    apart = rom.footprint(name, cpu)
    on_stack = footprint_of(defining("PQB_ROM_STORAGE auto").parse(name, cpu))
    assert 0 < apart.ram_bytes - apart.stack_bytes - 776 * ROWS[name] < 512
    assert on_stack.ram_bytes == on_stack.stack_bytes == pytest.approx(apart.ram_bytes, abs=16)


def test_other_schemes_have_no_buffer():
    assert not build(Design.parse("LMS256H5W4")).buffer


@pytest.mark.parametrize("optimize", ["size", "speed"])
def test_a_campaign_resumes_with_the_buffer_and_finds_no_accepting_skip(optimize):
    """Its control stops and resumes a valid boot, which fails if the rows are left behind."""
    found = rom.faults(
        "ML-DSA-44", optimize=optimize, samples=0, inputs=["commitment wrong in its last byte"]
    )
    assert found.skips["rejected"] > 1000
    assert not found.accepting


def test_the_host_refuses_a_long_response_before_it_hashes():
    chosen = parameter_set("ML-DSA-44")
    long = vectors.near_misses(chosen, vectors.specimen(chosen))[-1]
    assert long.name == "response at the bound"
    result = reference.verify(chosen, long.public_key, long.signature, bytes(2) + long.image)
    assert (result.valid, result.counters.counts) == (False, {})


@pytest.mark.parametrize("name", ROWS)
def test_the_short_multiply_answers_every_vector(name):
    design = defining("PQB_LONG_MULTIPLY 0").parse(name, optimize="speed")
    assert build(design).code != build(Design.parse(name, optimize="speed")).code
    for vector in vectors.all_vectors(design.chosen):
        Board(build(design), vector, outside=Outside.REPEATS).checked_run()


@pytest.mark.parametrize("signs", [0, 1, 2, 4, 8, 16, 32, 64, 128, 255, "random"])
def test_the_transforms_in_assembly_agree_with_the_c_at_the_bounds(signs):
    q, rng = 8380417, random.Random(0)
    start = [rng.randrange(1 - q, q) for _ in range(256)]
    if signs != "random":
        start = [1 - q if i & signs else q - 1 for i in range(256)]

    def transformed(optimize, function):
        core = Core(build(Design.parse("ML-DSA-44", optimize=optimize)))
        core.write(DATA, struct.pack("<256i", *start))
        core.call(function, DATA)
        return struct.unpack("<256i", core.read(DATA, 1024))

    assembly, portable = (transformed(each, "pqb_ring_ntt") for each in ("speed", "size"))
    assert [x % q for x in assembly] == [x % q for x in portable]
    assert max(map(abs, assembly)) < 9 * q
    inverse = "pqb_ring_inverse_ntt"
    assert transformed("speed", inverse) == transformed("size", inverse)


@pytest.mark.parametrize(
    ("name", "long_multiply", "optimize"), [("ML-DSA-44", 0, "size"), ("ML-DSA-87", 1, "speed")]
)
def test_the_arithmetic_holds_at_its_bounds(name, long_multiply, optimize, tmp_path):
    write_files(tmp_path, Design.parse(name, optimize=optimize).sources(portable=True))
    command = [
        *("gcc", "-O1", "-fsanitize=undefined", "-fno-sanitize-recover=all", "-I."),
        *(f"-DPQB_LONG_MULTIPLY={long_multiply}", Path(__file__).parent / "ml_dsa_arithmetic.c"),
        *(path.name for path in tmp_path.glob("*.c") if path.name != "ml_dsa.c"),
    ]
    subprocess.run(command, cwd=tmp_path, check=True)
    subprocess.run([tmp_path / "a.out"], check=True)


@pytest.mark.skipif(not shutil.which("arm-none-eabi-gcc"), reason="needs arm-none-eabi-gcc")
@pytest.mark.parametrize("level", ["-O0", "-Os", "-O2"])
@pytest.mark.parametrize("name", ["ML-DSA-44", "ML-DSA-87"])
def test_the_arithmetic_needs_no_library_on_cortex_m0_plus(name, level, tmp_path):
    write_files(tmp_path, Design.parse(name).sources())
    flags = ("-mcpu=cortex-m0plus", "-mthumb", "-ffreestanding", level)
    units = ("ml_dsa.c", "ml_dsa_ring.c")
    subprocess.run(["arm-none-eabi-gcc", *flags, "-c", *units], cwd=tmp_path, check=True)
    wanted = {
        symbol.name
        for path in tmp_path.glob("*.o")
        for symbol in ELFFile.load_from_path(path).get_section_by_name(".symtab").iter_symbols()
        if symbol.name and symbol["st_shndx"] == "SHN_UNDEF"
    }
    assert {each.partition("_")[0] for each in wanted} == {"pqb"}
