"""What pyproject.toml cannot say: the computed package list and the C extensions.

The system's compiler builds them on Linux and macOS. Zig's Clang builds them on Windows,
since MSVC lacks the vector types that the signer is written in. Zig also builds for another system,
as in `make wheels`: PQBOOT_PLATFORM is then a key of ZIG_TARGETS, and PQBOOT_PYTHON is the folder
of a Python 3.11 for that system.
"""

import os
import runpy
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from setuptools import Extension, find_packages, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import PlatformError

# By the wheel's platform tag, which promises the oldest glibc or macOS that the target names.
ZIG_TARGETS = {
    "win_amd64": "x86_64-windows-gnu",
    "manylinux_2_17_aarch64": "aarch64-linux-gnu.2.17",
    "macosx_11_0_arm64": "aarch64-macos.11.0",
}
CROSS = os.environ.get("PQBOOT_PLATFORM")
PLATFORM = CROSS or sysconfig.get_platform().replace("-", "_")
FOR_WINDOWS = PLATFORM.startswith("win")


def python_flags() -> list[str]:
    """How to find Python's headers and, in its stable ABI, its functions."""
    home = Path(os.environ["PQBOOT_PYTHON"] if CROSS else sys.base_prefix)
    if FOR_WINDOWS:
        return [f"-I{home / 'include'}", str(home / "libs/python3.lib")]
    found_at_import = ["-Wl,-undefined,dynamic_lookup"] if PLATFORM.startswith("macosx") else []
    return [f"-I{home / 'include/python3.11'}", *found_at_import]


class Build(build_ext):
    def build_extensions(self) -> None:
        """Write the one header that is generated, and then build each extension in turn."""
        header = Path(self.build_temp, "engine_registers.h")
        header.parent.mkdir(parents=True, exist_ok=True)
        header.write_text(runpy.run_path("pqboot/devices/registers.py")["c_header"](), "utf-8")
        for ext in self.extensions:  # never at once, since the core's objects have the same names
            ext.include_dirs.append(self.build_temp)
            self.build_extension(ext)


class BuildWithZig(Build):
    def get_ext_filename(self, fullname: str) -> str:
        return str(Path(*fullname.split("."))) + (".pyd" if FOR_WINDOWS else ".abi3.so")

    def build_extension(self, ext: Extension) -> None:
        if PLATFORM not in ZIG_TARGETS:
            raise PlatformError(
                f"pqboot cannot be built for {PLATFORM}, but only for {', '.join(ZIG_TARGETS)}; "
                "on Windows, install it in a 64-bit Python for x86-64"
            )
        output = Path(self.get_ext_fullpath(ext.name))
        linked = Path(self.build_temp, output.name)  # the linker leaves other files beside it
        command = [
            *(sys.executable, "-m", "ziglang", "cc", "-target", ZIG_TARGETS[PLATFORM]),
            *("-shared", "-s", *ext.extra_compile_args, *(f"-I{x}" for x in ext.include_dirs)),
            *(*ext.sources, *python_flags(), "-o", str(linked)),
        ]
        subprocess.run(command, check=True)
        output.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(linked, output)


setup(
    packages=[*find_packages(include=["pqboot*"]), "pqboot.params", "pqboot.native"],
    package_dir={"pqboot.params": "params", "pqboot.native": "native"},
    package_data={
        "pqboot": ["py.typed", "**/*.pyi", "**/templates/*"],
        "pqboot.params": ["*/*"],
        "pqboot.native": ["include/*", "core/*", "board/**/*", "rom/**/*", "rtl/**/*", "uefi/*"],
    },
    include_package_data=False,
    cffi_modules=["native/build_ffi.py:reference", "native/build_ffi.py:bench"],
    cmdclass={"build_ext": BuildWithZig if CROSS or FOR_WINDOWS else Build},
    options={"bdist_wheel": {"py_limited_api": "cp311"} | ({"plat_name": CROSS} if CROSS else {})},
)
