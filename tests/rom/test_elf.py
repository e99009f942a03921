"""The binary that a user's own build made from the export."""

import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from compilers import needs_gcc

from pqboot import InputError, rom
from pqboot.base.outputs import write_files
from pqboot.cli.rom import command
from pqboot.rom.binary import build
from pqboot.rom.design import Design

pytestmark = needs_gcc

LMS = "lms:hash=sha256,n=16,h=2,lg_w=2"
SLH = "slh-dsa:hash=sha2,n=16,h=2,d=1,a=2,k=3,lg_w=2"
PROGRAM = Path(__file__).parent / "bootloader"
M4 = "arm-none-eabi-gcc -mthumb -mcpu=cortex-m4"
COMPILERS = {
    "gcc-m4": f"{M4} -mfpu=fpv4-sp-d16 -mfloat-abi=hard",
    "gcc-m0plus": "arm-none-eabi-gcc -mthumb -mcpu=cortex-m0plus",
    "gcc-riscv": "riscv64-unknown-elf-gcc -march=rv32imc -mabi=ilp32 -ffreestanding",
    "clang-m33": "zig -target thumb-freestanding-eabi -mcpu=cortex_m33 -ffreestanding",
    "clang-riscv": "zig -target riscv32-freestanding-none -mcpu=generic_rv32+m+c -ffreestanding",
}
CPUS = {"m4": "cortex-m4", "m0plus": "cortex-m0plus", "m33": "cortex-m33", "riscv": "rv32imc"}
FLIPPED = {"samples": 0, "inputs": ["image with a bit flipped"]}


def linked(folder, flags="-Os", sources=None, compiler=M4, boot="pqb_boot"):
    """Builds the bootloader around these sources, as an IDE's project would."""
    sources = sources or Design.parse(LMS).sources()
    write_files(folder, sources)
    program, *options = compiler.split()
    is_zig = program == "zig"
    command = [sys.executable, "-m", "ziglang", "cc", "-fno-sanitize=all"] if is_zig else [program]
    command += [*options, "-g", "-ffunction-sections", "-fdata-sections", f"-DBOOT={boot}"]
    command += [name for name in sources if name.endswith((".c", ".S"))]
    command += [PROGRAM / "main.c", "-nostdlib", "-Wl,--gc-sections", "-Wl,-e,reset"]
    command += [f"-Wl,-T,{PROGRAM / 'stm32.ld'}", *flags.split(), "-o", "boot.elf"]
    caches = {f"ZIG_{scope}_CACHE_DIR": str(folder / "zig") for scope in ("GLOBAL", "LOCAL")}
    subprocess.run(
        command + ([] if is_zig else ["-lgcc"]), cwd=folder, env=os.environ | caches, check=True
    )
    return folder / "boot.elf"


@pytest.fixture(scope="module")
def elf(tmp_path_factory):
    return linked(tmp_path_factory.mktemp("usual"))


def edited(name, old, new, design=None):
    sources = (design or Design.parse(LMS)).sources()
    assert old in sources[name]
    return sources | {name: sources[name].replace(old, new)}


@pytest.mark.parametrize(
    ("name", "options"),
    [
        (LMS, {"compiler": "gcc"}),
        (SLH, {"cpu": "rv32imc", "optimize": "speed", "peripheral": "image"}),
        (LMS, {"optimize": "speed", "hardening": "image-once"}),
        pytest.param("ML-DSA-44", {"optimize": "speed"}, marks=pytest.mark.long),
    ],
)
def test_pqboots_own_binary_gives_the_same_figures_as_a_users(name, options, tmp_path):
    path = tmp_path / "own.elf"
    path.write_bytes(build(Design.parse(name, **options)).elf.stream.getvalue())
    given = {key: value for key, value in options.items() if key not in ("cpu", "compiler")}
    own, users = rom.measure(name, **options).iloc[0], rom.measure(name, elf=path, **given).iloc[0]
    for key in ("cpu", "compiler", "cycles", "instructions_invalid", "stack_bytes", "ram_bytes"):
        assert users[key] == own[key]
    for key in ("code_bytes", "code_bytes_without_hash"):  # all but the padding at their edges
        assert abs(users[key] - own[key]) <= 16
    assert users.binary_sha256 == hashlib.sha256(path.read_bytes()).hexdigest()


def test_the_rest_of_the_program_is_not_counted_but_the_library_that_it_calls_is(elf, tmp_path):
    hosted = rom.profile(LMS, elf=elf)
    assert "memset" in list(hosted.function)
    assert "reset" not in list(hosted.function)
    constants = rom.measure(LMS, elf=elf).code_bytes[0] - hosted.code_bytes.sum()
    assert 256 + 32 <= constants < 600  # SHA-256's, and not the logo of 3,000 bytes


@pytest.mark.long
@pytest.mark.parametrize(
    ("compiler", "flags"),
    [
        ("gcc-m4", "-O0"),
        ("gcc-m4", "-O2"),
        ("gcc-m4", "-O3 -fstack-protector-all"),
        ("gcc-m0plus", "-Os -fvisibility=hidden"),
        ("gcc-riscv", "-O1"),
        ("clang-m33", "-Oz"),
        ("clang-riscv", "-O3 -fvisibility=hidden"),
    ],
)
def test_each_compiler_and_level_is_measured_and_glitched(compiler, flags, tmp_path):
    path = linked(tmp_path, flags, compiler=COMPILERS[compiler])
    row = rom.measure(LMS, elf=path).iloc[0]
    name, _, cpu = compiler.partition("-")
    assert (row.compiler, row.cpu, row.opt_level) == (name, CPUS[cpu], None)
    assert row.instructions > 1.9 * row.instructions_invalid
    found = rom.faults(LMS, elf=path, samples=0, inputs=["image with a bit flipped", "byte order"])
    assert found.skips["tried"] > 1000
    assert not found.accepting


@pytest.mark.long
@pytest.mark.parametrize(
    ("compiler", "flags"), [("gcc-m4", "-O0"), ("gcc-m0plus", "-O3"), ("clang-riscv", "-O1")]
)
def test_the_guards_of_image_once_hold_in_a_users_build(compiler, flags, tmp_path):
    once = {"hardening": "image-once"}
    path = linked(tmp_path, flags, Design.parse(LMS, **once).sources(), COMPILERS[compiler])
    kinds = ["rounds cut short", "wrong schedule", "stale record"]
    found = rom.faults(LMS, elf=path, samples=0, inputs=kinds, **once)
    assert [row.kind for row in found.by_kind if row.skips["tried"]] == kinds
    assert not found.accepting


@pytest.mark.long
@pytest.mark.parametrize("compiler", ["gcc-m4", "gcc-riscv"])
def test_a_static_buffer_stays_where_the_linker_put_it(compiler, tmp_path):
    path = linked(tmp_path, "-O2", Design.parse("ML-DSA-44").sources(), COMPILERS[compiler])
    row, own = rom.footprint("ML-DSA-44", elf=path), rom.footprint("ML-DSA-44")
    assert row.ram_bytes - row.stack_bytes == own.ram_bytes - own.stack_bytes
    assert not rom.faults("ML-DSA-44", elf=path, samples=0, inputs=["wrong challenge"]).accepting


def test_a_campaign_finds_the_users_own_weakening_at_its_address_and_line(tmp_path):
    weak = edited("pqboot_config.h", "PQB_ROM_HARDENED 1", "PQB_ROM_HARDENED 0")
    weak["pqboot_rom.c"] = weak["pqboot_rom.c"].replace("PQB_ROM_PASSES == 2", "0")
    found = rom.faults(LMS, elf=linked(tmp_path, sources=weak), **FLIPPED)
    place = next(place for place in found.accepting if place.function == "pqb_boot")
    assert int(place.address, 16) >> 16 == 0x0800
    assert place.line.startswith(("boot.c:", "pqboot_rom.h:"))


def test_the_set_and_its_options_or_else_the_prefix_pick_one_of_several_verifiers(tmp_path):
    designs = {"pqb": LMS, "a": SLH, "a_2": SLH}
    sources = {}
    for prefix, name in designs.items():
        sources |= Design.parse(name).sources(prefix=prefix)
    path = linked(tmp_path, "-Os -ffreestanding -Wl,-u,a_boot -Wl,-u,a_2_boot", sources)
    alone = rom.footprint(LMS, compiler="gcc").code_bytes
    assert rom.measure(LMS, elf=path).code_bytes[0] == pytest.approx(alone, rel=0.02)
    with pytest.raises(InputError, match=r"has this verifier as a(_2)? and a(_2)?; give one"):
        rom.measure(SLH, elf=path)
    with pytest.raises(InputError, match="its verifier a is for another set"):
        rom.measure(LMS, elf=path, prefix="a")
    first, second = (rom.measure(SLH, elf=path, prefix=each).iloc[0] for each in ("a", "a_2"))
    assert first.instructions == second.instructions
    assert abs(first.code_bytes - second.code_bytes) <= 16
    assert not rom.faults(SLH, elf=path, prefix="a", **FLIPPED).accepting


def test_the_bench_stands_in_for_a_driver_that_needs_the_chip(tmp_path):
    design = Design.parse(LMS, peripheral="all")
    driver = design.driver_stub()["peripheral_driver.c"]
    driver = driver.replace("return false;", "return *(volatile uint32_t *)0x50060400;")
    path = linked(tmp_path, sources=design.sources() | {"driver.c": driver})
    own = rom.measure(LMS, peripheral="all").driver_blocks[0]
    assert rom.measure(LMS, elf=path, peripheral="all").driver_blocks[0] == own


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("LMS256H5W4", {}, "is for another set than LMS256H5W4"),
        (LMS, {"hardening": "compare"}, "has hardening = twice and not compare"),
        (LMS, {"optimize": "speed"}, "has optimize = size and not speed"),
        (LMS, {"prehash": "SHA2-256"}, "has prehash = none and not SHA2 256"),
        (LMS, {"peripheral": "image"}, "has peripheral = none and not image"),
        (LMS, {"cpu": "rv32imc"}, "built for cortex-m4, whose code rv32imc cannot run"),
        (LMS, {"cpu": "cortex-m0plus"}, "whose code cortex-m0plus cannot run"),
        (LMS, {"compiler": "gcc"}, "already compiled"),
        (LMS, {"prefix": "fw"}, "it has only pqb"),
    ],
)
def test_options_that_are_not_the_binarys_are_refused(elf, name, options, message):
    for run in (rom.measure, rom.faults):
        with pytest.raises(InputError, match=message):
            run(name, elf=elf, **options)


@pytest.mark.parametrize(
    ("tool", "message"),
    [
        ("arm-none-eabi-objcopy -O binary boot.elf {}", "not an ELF file"),
        ("arm-none-eabi-strip boot.elf -o {}", "stripped of its symbols"),
        ("arm-none-eabi-objcopy -w -N pqb_export* boot.elf {}", "holds no verifier"),
        (M4 + " -c boot.c -o {}", "an object file"),
        ("cc -shared -fPIC wots.c -o {}", "the emulator runs only 32-bit"),
        ("dd if=boot.elf bs=1000 count=9 of={}", "damaged or cut short"),
    ],
)
def test_a_file_of_another_kind_is_refused(elf, tool, message, tmp_path):
    path = tmp_path / "other"
    subprocess.run([word.format(path) for word in tool.split()], cwd=elf.parent, check=True)
    with pytest.raises(InputError, match=message):
        rom.measure(LMS, elf=path)


@pytest.mark.long
@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-Os -flto", "no public function pqb_boot"),
        ("-Os -DWITHOUT_LIBRARY -Wl,--defsym,memset=0x1fff1235", r"0x1fff1000 on \(memset\)"),
        ("-Os -DLIBRARY_IN_ITCM", "in another memory than the verifier"),
        ("-Os -marm -mcpu=cortex-a7 -ffreestanding", "not Thumb code"),
    ],
)
def test_a_binary_that_cannot_run_is_refused(flags, message, tmp_path):
    with pytest.raises(InputError, match=message):
        rom.measure(LMS, "cortex-m4", elf=linked(tmp_path, flags))


@pytest.mark.long
@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (("pqboot_config.h", "PQB_ROM_PASSES 2", "PQB_ROM_PASSES 1"), "makes 1 of the 2 passes"),
        (("port.c", "return !difference", "return difference"), "rejects a valid signature"),
        (("sha256_hook.c", "(void)ctx;", "*(volatile int *)0x50060400 = !ctx;"), "0x50060400 on"),
        (("sha256_hook.c", "(void)ctx;", "static volatile int calls; calls += !!ctx;"), "global"),
        (("sha256_hook.c", "(void)ctx;", 'while (ctx) __asm__ volatile("");'), "never ends"),
    ],
)
def test_an_export_that_was_edited_out_of_shape_is_refused(edit, message, tmp_path):
    with pytest.raises(InputError, match=message):
        rom.measure(LMS, elf=linked(tmp_path, sources=edited(*edit)))


OWN_CALLER = """
#include "pqboot_rom.h"
bool check(const pqb_rom_claim *claim)
{
    pqb_rom_verdict verdict = {0, 0};
    pqb_rom_verifier verifier;
    return pqb_rom_init(&verdict, &verifier, claim) && pqb_rom_final(&verdict, &verifier);
}
"""


@pytest.mark.long
@pytest.mark.parametrize("compiler", ["gcc-m4", "gcc-riscv", "clang-riscv"])
def test_no_campaign_vouches_for_a_caller_that_it_cannot_run(compiler, tmp_path):
    sources = Design.parse(LMS).sources() | {"caller.c": OWN_CALLER}
    path = linked(tmp_path, "-Os -Wl,-u,pqb_boot", sources, COMPILERS[compiler], boot="check")
    with pytest.raises(InputError, match="check calls pqb_rom_final too"):
        rom.faults(LMS, elf=path, **FLIPPED)


@pytest.mark.long
@pytest.mark.parametrize("how", ["lto", "one file"])
def test_inlining_across_files_is_measured_but_not_glitched(how, tmp_path):
    sources = Design.parse(LMS).sources()
    if how == "one file":
        joined = "".join(sources.pop(name) for name in ("port.c", "lms.c", "wots.c"))
        sources["joined.c"] = joined
    flags = "-O3 -ffreestanding" + (" -flto -Wl,-u,pqb_boot" if how == "lto" else "")
    path = linked(tmp_path, flags, sources)
    assert rom.measure(LMS, elf=path).code_bytes[0] > 2000
    with pytest.raises(InputError, match=r"a campaign needs .* inlined"):
        rom.faults(LMS, elf=path, **FLIPPED)


def test_the_command_names_the_file_and_says_what_it_counted(elf):
    result = CliRunner().invoke(command, ["measure", LMS, "--elf", str(elf), "--format", "json"])
    assert json.loads(result.stdout)[0]["elf"] == str(elf)
    assert "ran as on a cortex-m4, going by the file" in result.stderr
    assert "code_bytes counts" in result.stderr


@pytest.mark.long
@pytest.mark.parametrize("flags", ["-g", "-g0 -mfpu=fpv5-d16 -mfloat-abi=hard"])
def test_a_cortex_m7_is_not_timed_as_the_cortex_m4_whose_architecture_it_has(flags, tmp_path):
    path = linked(tmp_path, f"-Os {flags}", compiler="arm-none-eabi-gcc -mthumb -mcpu=cortex-m7")
    assert rom.footprint(LMS, elf=path).stack_bytes > 500
    with pytest.raises(InputError, match="cpu = 'cortex-m7': pqboot has no rules"):
        rom.measure(LMS, elf=path)


@pytest.mark.long
def test_an_extension_that_the_emulator_lacks_is_refused(tmp_path):
    path = linked(tmp_path, "-O2 -march=rv32imc_zbb", compiler=COMPILERS["gcc-riscv"])
    with pytest.raises(InputError, match="an instruction that the emulator's rv32imc lacks"):
        rom.measure(LMS, elf=path)
