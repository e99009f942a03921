"""The probes on QEMU's machines, each built by the Makefile that its export carries."""

import shutil
import subprocess

import pytest
import test_docs
from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile

import pqboot
from pqboot.devices.processors import Processor
from pqboot.rom.builds import FREESTANDING


def log_of(folder, *settings):
    """The port's linker script gives the probes 128 KiB of flash, and 8 KiB of RAM."""
    with (folder / "board.log").open("wb") as log:
        command = ["make", "-s", "-C", folder / "qemu", *settings]
        subprocess.run(command, stdout=log, check=True, timeout=600)
    return folder / "board.log"


@pytest.fixture(autouse=True)
def own_python(monkeypatch):
    monkeypatch.setenv("PATH", test_docs.path_with_pqboot())


@pytest.mark.parametrize(
    ("cpu", "compiler"),
    [
        ("cortex-m0plus", ["CC=arm-none-eabi-gcc -mthumb -mcpu=cortex-m0plus", "OPT=-Os"]),
        ("cortex-a53", []),
    ],
)
def test_the_probes_predict_a_verifier_that_is_then_timed(tmp_path, cpu, compiler):
    profile = tmp_path / "board.toml"
    pqboot.board.export(tmp_path / "probes", cpu)
    device = pqboot.calibrate(log_of(tmp_path / "probes", *compiler), 48, profile).device
    assert (device.cpu, device.board.simulator, device.board.has_cache) == (cpu, "QEMU", False)

    options = {"device": profile, "optimize": "speed", "prehash": "SHA2-384"}
    pqboot.board.export(tmp_path / "own", chosen="SLH-DSA-SHA2-128s", **options)
    [timing] = pqboot.calibrate(log_of(tmp_path / "own"), output=profile).board_timings
    assert abs(timing.error) < 0.02 < device.accuracy.worst_error < 0.1

    stage = {"name": "Boot", "image_bytes": 10_000, "signatures": 100, "set": "SLH-DSA-SHA2-128s"}
    report = pqboot.report({"stage": [stage | options | {"device": str(profile)}]})
    verifier = report.answer.stages[0].verifier
    assert report.ok and verifier.on_board and verifier.code_bytes


def test_parts_fit_a_smaller_chip_and_make_one_profile(tmp_path):
    exported = pqboot.board.export(tmp_path, "cortex-m33", max_flash_bytes="48 KiB")
    parts = sorted(tmp_path.glob("part*"))
    logs = [log_of(part) for part in parts]
    assert 2 < len(parts) == exported.parts
    for part in parts:
        with (part / "qemu/probes.elf").open("rb") as elf:
            assert ELFFile(elf).get_section_by_name(".text").data_size <= 48 * 1024
    assert pqboot.calibrate(logs, 100).device.builds


@pytest.mark.parametrize("page", test_docs.SLOW, ids=lambda page: page.name)
def test_the_manuals_slow_examples_run(page, tmp_path, monkeypatch):
    test_docs.test_examples_run(page, tmp_path, monkeypatch)


def test_the_two_key_bootloader_runs(tmp_path, monkeypatch):
    shutil.copytree(test_docs.ROOT / "examples/two-keys", tmp_path, dirs_exist_ok=True)
    test_docs.test_examples_run(test_docs.BOOT_ROM, tmp_path, monkeypatch)


def test_the_largest_build_fits_the_flash_that_is_promised(tmp_path):
    """RV32I has no compressed instructions, and GCC's -O2 makes more of them than Clang's."""
    exported = pqboot.board.export(tmp_path, "rv32i", peripheral_hashes=["sha256", "sha512"])
    gcc, sources = Processor.RV32I.target.gcc, (exported.folder / "src").glob("*.c")
    linking = "-Wl,--gc-sections,-e,pqb_board_run,--unresolved-symbols=ignore-all", "-nostdlib"
    command = [gcc.program, *gcc.flags, "-O2", *FREESTANDING, *sources, *linking]
    subprocess.run(command, cwd=tmp_path, check=True)
    with (tmp_path / "a.out").open("rb") as elf:
        sections = [x for x in ELFFile(elf).iter_sections() if x["sh_flags"] & SH_FLAGS.SHF_ALLOC]
        assert 100_000 < sum(each.data_size for each in sections) <= 128 * 1024
