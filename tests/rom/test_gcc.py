"""The verifier under GCC: measured, and linked with no library as an export's README says."""

import json
import os
import shutil

import pytest
from click.testing import CliRunner
from compilers import needs_gcc
from elftools.elf.elffile import ELFFile

from pqboot import InputError, rom
from pqboot.cli import main
from pqboot.rom.binary import build
from pqboot.rom.design import Design
from rom.test_export import make

GCC = "arm-none-eabi-gcc"
LMS = "lms:hash=sha256,n=16,h=2,lg_w=2"

pytestmark = needs_gcc


def link(folder, cpu):
    """A Cortex-M0+ has no division, long multiplication or count of leading zeros."""
    portable = int(cpu != "cortex-m4")
    return make(folder, "clean", "link", f"CC={GCC} -mthumb -mcpu={cpu}", f"PORTABLE={portable}")


@pytest.mark.long
@pytest.mark.parametrize("optimize", ["size", "speed"])
@pytest.mark.parametrize(
    ("name", "engine", "prehash"),
    [
        ("hss:hash=shake256,n=24,h=2+3,lg_w=3+1", "software", "SHA2-384"),
        ("slh-dsa:hash=sha2,n=24,h=6,d=2,a=3,k=4,lg_w=3", {"sha256": "merkle"}, "SHA3-256"),
        ("xmss:hash=keccak800,n=32,h=6,d=3,lg_w=2,thash=simple", "software", None),
        ("sphincs+c:hash=sha2,n=16,h=4,d=2,a=3,k=5,lg_w=3,auth_nodes=12", "software", None),
        ("sphincs+c:hash=shake,n=16,h=4,d=2,a=3,k=5,lg_w=3,zero_bits=9", "software", None),
        ("ML-DSA-65", "software", None),
    ],
)
def test_it_links_with_no_library(name, engine, prehash, optimize, tmp_path):
    rom.export(name, tmp_path, engine=engine, prehash=prehash, optimize=optimize, campaign=False)
    for cpu in ("cortex-m0plus", "cortex-m4"):
        linked = link(tmp_path, cpu)
        assert linked.returncode == 0, linked.stderr
        with (tmp_path / "build" / "verifier.elf").open("rb") as file:
            assert ELFFile(file).get_section_by_name(".symtab").get_symbol_by_name("pqb_port_match")


def test_objects_of_another_processor_are_never_reused(tmp_path):
    rom.export(LMS, tmp_path, campaign=False)
    binaries = set()
    for cpu in ("cortex-m4", "cortex-m0plus"):
        assert make(tmp_path, "link", f"CC={GCC} -mthumb -mcpu={cpu}").returncode == 0
        binaries.add((tmp_path / "build/verifier.elf").read_bytes())
    assert len(binaries) == 2


def test_a_division_would_be_noticed(tmp_path):
    rom.export(LMS, tmp_path, campaign=False)
    source = tmp_path / "src" / "boot.c"
    source.write_text(source.read_text().replace("image_bytes - at", "image_bytes / at"))
    assert "__aeabi_uidiv" in link(tmp_path, "cortex-m0plus").stderr


@pytest.mark.parametrize("cpu", ["cortex-m4", "rv32imc"])
def test_each_compiler_and_level_makes_its_own_binary(cpu):
    hashes = set()
    for compiler in ("clang", "gcc"):
        for level in ("s", "2"):
            words = ["rom", "measure", LMS, "--cpu", cpu, "--compiler", compiler, f"-O{level}"]
            (row,) = json.loads(CliRunner().invoke(main, [*words, "--format=json"]).stdout)
            assert (row["compiler"], row["opt_level"], row["optimize"]) == (compiler, level, "size")
            assert 0 < row["code_bytes_without_hash"] < row["code_bytes"]
            binary = build(Design.parse(LMS, cpu, compiler=compiler, opt_level=level))
            assert binary.sha256 == row["binary_sha256"]
            unit = next(binary.elf.get_dwarf_info().iter_CUs()).get_top_DIE()
            producer = unit.attributes["DW_AT_producer"].value
            assert producer.startswith(b"GNU C") == (compiler == "gcc")
            hashes.add(binary.sha256)
    assert len(hashes) == 4


def test_an_export_names_the_compiler_that_measured_it(tmp_path):
    rom.export(LMS, tmp_path, compiler="gcc", opt_level="2", campaign=False)
    for name in ("README.md", "Makefile"):
        text = (tmp_path / name).read_text()
        assert f"{GCC} -mthumb -mcpu=cortex-m4" in text
        assert ("CFLAGS ?= -O2" if name == "Makefile" else "cortex-m4 -O2 -ffree") in text
        assert "zig" not in text.lower()


def test_a_missing_gcc_is_named_with_its_package(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match=r"unknown-elf-gcc is not on .* gcc-riscv64-unknown-elf"):
        rom.footprint("lms:hash=sha256,n=16,h=3,lg_w=1", "rv32imc", compiler="gcc")


def test_another_gcc_on_the_path_is_not_taken_for_the_first(tmp_path, monkeypatch):
    def code_bytes():
        return rom.footprint(LMS, "cortex-m4", compiler="gcc").code_bytes

    first, other = code_bytes(), tmp_path / GCC
    other.write_text(
        f'#!/bin/sh\n[ "$1" = --version ] && echo Another || exec {shutil.which(GCC)} "$@" -O1\n'
    )
    other.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    assert code_bytes() != first
