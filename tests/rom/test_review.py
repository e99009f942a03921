"""What an export gives a firmware build and a security review, beside its sources."""

import re
import shlex
import shutil
import subprocess

import pytest
from click.testing import CliRunner
from compilers import needs_gcc
from deciding import edited

from pqboot import InputError, rom
from pqboot.cli import main
from pqboot.rom.binary import build
from pqboot.rom.design import Design
from pqboot.rom.measuring import footprint_of
from pqboot.rom.stack_bound import stack_bound

LMS = "lms:hash=sha256,n=16,h=2,lg_w=2"
SLH = "slh-dsa:hash=sha2,n=24,h=4,d=2,a=3,k=4,lg_w=2"
EVERYTHING = {"serial": True, "key_slots": 2, "self_test": True}
EXPORTS = [
    ("hss:hash=sha256,n=16,h=2+2,lg_w=2", {"peripheral": "all", **EVERYTHING}),
    ("xmss:hash=sha256,n=16,h=2,lg_w=2", {"engine": "merkle", "optimize": "speed"}),
    (SLH, {"optimize": "speed", "prehash": "SHA3-256", "cpu": "rv32imc"}),
    ("ML-DSA-44", {"optimize": "speed", "prefix": "fw", **EVERYTHING}),
]


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


def run(folder, command):
    return subprocess.run(shlex.split(command), cwd=folder, capture_output=True, text=True)


def succeeds(folder, *commands):
    for command in commands:
        done = run(folder, command)
        assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def exports(tmp_path_factory):
    return [
        rom.export(name, tmp_path_factory.mktemp("export"), campaign=False, **options).folder
        for name, options in EXPORTS
    ]


@pytest.mark.long
class TestEachExport:
    @needs("g++")
    def test_cpp_includes_its_headers_and_links(self, exports):
        for folder, (_, options) in zip(exports, EXPORTS, strict=True):
            stems = ("boot", "hash", "serial", "fuses", "peripheral")
            headers = [x.name for stem in stems for x in folder.glob(f"src/*{stem}.h")]
            text = "".join(f'#include "{name}"\n' for name in headers if "short" not in name)
            text += """
                void own_caller(const pqb_rom_claim &claim, void (*start)()) {
                    pqb_rom_verdict verdict = {0, 0};
                    PQB_ROM_STORAGE pqb_rom_verifier verifier;
                    if (!pqb_rom_init(&verdict, &verifier, &claim)) return;
                    pqb_rom_update(&verifier, nullptr, 0);
                    if (pqb_rom_final(&verdict, &verifier) && PQB_ROM_ACCEPTED(verdict))
                        reinterpret_cast<void (*)()>(PQB_ROM_ENTRY(verdict, start))();
                }
                void (*boot)(const pqb_stage *) = pqb_boot;
            """
            if "prefix" in options:
                text = text.replace("pqb_", "fw_").replace("PQB_", "FW_")
            (folder / "caller.cpp").write_text(text)
            for standard in ("c++11", "c++20"):
                flags = f"-std={standard} -Wall -Wextra -Wpedantic -Werror -Isrc"
                succeeds(folder, f"g++ {flags} -c caller.cpp")
            wanted = re.findall(r" U (\w+)", succeeds(folder, "nm caller.o"))
            assert len(wanted) >= 4 and not [name for name in wanted if name.startswith("_Z")]

    @needs("cmake")
    def test_cmake_builds_it_and_runs_its_vectors(self, exports):
        for folder in exports:
            commands = "cmake -B cmake", "cmake --build cmake", "ctest --test-dir cmake"
            assert "100% tests passed" in succeeds(folder, *commands)

    @needs("cmake")
    @needs_gcc
    def test_a_cross_build_takes_it_as_a_subdirectory_with_its_assembly(self, exports, tmp_path):
        (tmp_path / "main.c").write_text('#include "fw_boot.h"\nvoid *entry = fw_boot;\n')
        (tmp_path / "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.15)\nproject(firmware C)\n"
            "add_compile_options(-mthumb -mcpu=cortex-m4 -ffreestanding)\n"
            f"add_subdirectory({exports[-1]} verifier)\n"
            "add_library(firmware STATIC main.c)\ntarget_link_libraries(firmware fw_verifier)\n"
        )
        toolchain = (
            "-DCMAKE_SYSTEM_NAME=Generic -DCMAKE_C_COMPILER=arm-none-eabi-gcc "
            "-DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY"
        )
        succeeds(tmp_path, f"cmake -B build {toolchain}", "cmake --build build")
        listed = succeeds(tmp_path, "arm-none-eabi-nm build/verifier/libfw_verifier.a")
        assert "keccak_thumb" in listed and "T fw_keccak1600" in listed

    @needs("cppcheck")
    def test_each_finding_of_misra_has_a_reason(self, exports):
        for folder in exports:
            assert re.match(r"passed: each of \d\d+ findings", succeeds(folder, "make -s misra"))


@pytest.mark.long
@needs("cppcheck")
def test_a_branch_without_braces_fails_misra(tmp_path):
    rom.export(LMS, tmp_path, campaign=False)
    (tmp_path / "src/own.c").write_text("static void f(int *x)\n{\n    if (*x != 0) *x = 0;\n}\n")
    done = run(tmp_path, "make -s misra")
    assert done.returncode and "misra-c2012-15.6" in done.stdout


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_a_hash_that_was_not_built_in_does_not_compile(level, tmp_path):
    for name, text in Design.parse("ML-DSA-44").sources().items():
        (tmp_path / name).write_text(text)
    for hash_id, compiles in (("PQB_SHAKE256", True), ("PQB_SHA256", False), ("id", False)):
        (tmp_path / "user.c").write_text(
            '#include "hash.h"\nvoid digest(pqb_ctx *ctx, pqb_hash *hash, unsigned id)\n'
            f"{{\n    pqb_hash_init(ctx, hash, {hash_id}, PQB_MESSAGE);\n}}\n"
        )
        done = run(tmp_path, f"cc {level} -c user.c")
        assert (done.returncode == 0) == compiles
        assert hash_id != "PQB_SHA256" or "this hash was not built in" in done.stderr


@pytest.mark.long
@pytest.mark.parametrize("cpu", ["cortex-m0plus", "cortex-m4", "rv32imc", "rv64", "cortex-a53"])
@pytest.mark.parametrize("compiler", ["clang", pytest.param("gcc", marks=needs_gcc)])
def test_the_bound_on_the_stack_is_just_above_what_a_boot_reaches(cpu, compiler):
    if (cpu, compiler) == ("cortex-a53", "gcc") and not shutil.which("aarch64-linux-gnu-gcc"):
        pytest.skip("GCC for AArch64 is not installed")
    design = Design.parse(SLH, cpu, compiler=compiler, optimize="speed", prehash="SHAKE-256")
    reached = footprint_of(design).stack_bytes
    assert reached <= stack_bound(build(design)).bytes <= 1.15 * reached


@pytest.mark.parametrize("cpu", ["cortex-m4", "rv32imc"])
def test_a_call_through_a_pointer_leaves_the_stack_without_a_bound(cpu):
    call = "pqb_hash_update(ctx, &ctx->message, message, length);"
    pointer = "__typeof__(pqb_hash_update) *volatile f = pqb_hash_update;"
    through = f"{pointer} {call.replace('pqb_hash_update', 'f')} f = NULL;"
    with pytest.raises(InputError, match="pqb_verify_update calls itself or a pointer"):
        stack_bound(build(edited(LMS, ("verify.c", call, through), cpu=cpu)))


def exported(folder, *words):
    result = CliRunner().invoke(main, ["rom", "export", LMS, "-o", str(folder), *words])
    return result, (folder / "EVIDENCE.md").read_text()


@pytest.mark.long
def test_the_page_has_this_binarys_results_and_its_commands_repeat_them(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    options = {"device": "ibex-sha2-chain", "key_slots": 2}
    result, page = exported(tmp_path / "first", "--device", "ibex-sha2-chain", "--key-slots", "2")
    found = rom.faults(LMS, samples=0, **options)
    assert result.exit_code == 0 and found.rom_sha256 in page
    assert f"None of {found.skips['tried']:,} simulated skips did, assuming" in page
    assert "**Not tested** for this export: run `make proofs`" in page
    [command] = re.findall(r"^    pqboot (rom export .*)", page, re.MULTILINE)
    assert CliRunner().invoke(main, shlex.split(command)).exit_code == 0
    assert (tmp_path / "verifier/EVIDENCE.md").read_text() == page


def test_the_page_names_the_sources_by_their_hash(tmp_path):
    _, page = exported(tmp_path, "--no-campaign", "--prefix", "fw", "--self-test")
    command, digest = re.search(r"for which `(.*?)` gives `(\w+)`", page).groups()
    assert subprocess.check_output(command, shell=True, cwd=tmp_path).startswith(digest.encode())


def test_the_page_never_passes_what_was_not_tested_or_is_not_safe(tmp_path):
    _, page = exported(tmp_path / "untested", "--no-campaign")
    assert "unsigned image? | **Not tested**" in page and "No campaign was run" in page
    result, page = exported(tmp_path / "weak", "--hardening", "none", "--engine", "merkle")
    assert result.exit_code == 0 and "unsigned image? | **Yes:**" in page


def test_an_export_whose_default_hardening_fails_exits_with_1(tmp_path, monkeypatch):
    sources = Design.sources

    def one_pass(design, *arguments, **options):
        texts = sources(design, *arguments, **options)
        weak = texts["pqboot_config.h"].replace("PQB_ROM_PASSES 2", "PQB_ROM_PASSES 1")
        return texts | {"pqboot_config.h": weak}

    monkeypatch.setattr(Design, "sources", one_pass)
    try:
        result, page = exported(tmp_path, "--engine", "chain", "-O2")
    finally:
        build.cache_clear()
        footprint_of.cache_clear()
    assert result.exit_code == 1 and "**Yes:**" in page


def test_proving_needs_cbmc(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="CBMC 6"):
        rom.export(LMS, tmp_path / "out", prove=True)
