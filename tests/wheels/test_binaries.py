"""What can be read from each wheel that `make wheels` left in dist/."""

import io
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pefile
import pytest
from elftools.elf.elffile import ELFFile
from macholib import mach_o
from macholib.MachO import MachO

ROOT = Path(__file__).parents[2]
WINDOWS, LINUX, MACOS = "win_amd64", "manylinux_2_17_aarch64", "macosx_11_0_arm64"
MODULES = {"_native": "reference", "_bench": "rom"}


def wheel(platform):
    [path] = ROOT.glob(f"dist/pqboot-*-cp311-abi3-{platform}.whl")
    return path


@pytest.fixture(params=MODULES)
def module(request):
    return request.param


def extension(platform, module):
    suffix = ".pyd" if platform == WINDOWS else ".abi3.so"
    paths = {name: f"pqboot/{folder}/{name}{suffix}" for name, folder in MODULES.items()}
    with zipfile.ZipFile(wheel(platform)) as archive:
        assert {x for x in archive.namelist() if x.endswith((".so", ".pyd"))} == {*paths.values()}
        return archive.read(paths[module])


@pytest.mark.parametrize("platform", [WINDOWS, LINUX, MACOS])
def test_a_wheel_has_its_tag_and_keeps_to_the_stable_abi(platform):
    with zipfile.ZipFile(wheel(platform)) as archive:
        [name] = (name for name in archive.namelist() if name.endswith(".dist-info/WHEEL"))
        assert re.findall(r"Tag: (.*)", archive.read(name).decode()) == [f"cp311-abi3-{platform}"]
    subprocess.run([sys.executable, "-m", "abi3audit", "--strict", wheel(platform)], check=True)


def test_win_amd64_needs_only_python_and_windows_itself(module):
    binary = pefile.PE(data=extension(WINDOWS, module))
    assert binary.is_dll()
    assert pefile.MACHINE_TYPE[binary.FILE_HEADER.Machine] == "IMAGE_FILE_MACHINE_AMD64"
    needed = {each.dll.lower() for each in binary.DIRECTORY_ENTRY_IMPORT}
    beside_the_c_runtime = {name for name in needed if not name.startswith(b"api-ms-win-crt-")}
    assert beside_the_c_runtime == {b"python3.dll", b"kernel32.dll"}
    exported = {each.name.decode() for each in binary.DIRECTORY_ENTRY_EXPORT.symbols}
    assert f"PyInit_{module}" in exported


def test_aarch64_needs_only_glibc_2_17(module):
    binary = ELFFile(io.BytesIO(extension(LINUX, module)))
    assert (binary["e_machine"], binary["e_type"]) == ("EM_AARCH64", "ET_DYN")
    needed = {tag.needed for tag in binary.get_section_by_name(".dynamic").iter_tags("DT_NEEDED")}
    assert needed <= {"libc.so.6", "libpthread.so.0", "ld-linux-aarch64.so.1"}
    versions = binary.get_section_by_name(".gnu.version_r").iter_versions()
    assert {each.name for _, names in versions for each in names} == {"GLIBC_2.17"}
    assert binary.get_section_by_name(".dynsym").get_symbol_by_name(f"PyInit_{module}")


def test_macos_needs_only_the_system_library_of_macos_11_and_is_signed(module, tmp_path):
    (tmp_path / "binary").write_bytes(content := extension(MACOS, module))
    [binary] = MachO(str(tmp_path / "binary")).headers
    assert mach_o.CPU_TYPE_NAMES[binary.header.cputype] == "ARM64"
    assert [name for *_, name in binary.walkRelocatables()] == ["/usr/lib/libSystem.B.dylib"]
    commands = {load.cmd: fields for load, fields, _ in binary.commands}
    assert commands[mach_o.LC_BUILD_VERSION].minos == 11 << 16
    assert mach_o.LC_CODE_SIGNATURE in commands  # macOS on Arm loads nothing without one
    assert f"_PyInit_{module}\0".encode() in content
