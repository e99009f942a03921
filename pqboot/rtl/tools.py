"""Running Verilator and Yosys. What they make is kept in the user's cache."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from pqboot.base.cache import cache_path
from pqboot.base.cores import cores
from pqboot.base.errors import InputError
from pqboot.base.outputs import write_file, write_files

_VERSION_FLAGS = {"verilator": "--version", "yosys": "-V"}
_QUICKLY = ("-O3", "--x-assign", "fast", "--x-initial", "unique", "--no-timing")


@dataclass(frozen=True)
class TopModule:
    """A top module, and the values of its parameters."""

    top: str
    sources: Mapping[str, str] = field(repr=False)  # by file name; packages come first
    parameters: Mapping[str, int] = field(default_factory=dict)

    @property
    def units(self) -> list[str]:
        """The files to compile, as against those that they include."""
        return [name for name in self.sources if name.endswith((".sv", ".cpp"))]

    @property
    def verilator_arguments(self) -> list[str]:
        settings = (f"-G{name}={value}" for name, value in self.parameters.items())
        return ["--top-module", self.top, *settings, *self.units]


@cache
def version(program: str) -> str:
    """Such as "Yosys 0.23"."""
    if not shutil.which(program):
        raise InputError(
            f"{program} is not installed. Get it with `apt-get install {program}` on Debian, or "
            f"with `micromamba install -c conda-forge {program}`"
        )
    return " ".join(run([program, _VERSION_FLAGS[program]]).split()[:2])


def run(command: Sequence[str | Path], folder: str | Path | None = None) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise InputError(f"{Path(command[0]).name} failed:\n{done.stderr.strip()[-4000:]}")
    return done.stdout


def verilated(bench: TopModule, flags: Sequence[str] = ()) -> Path:
    """A program that simulates `bench`, whose sources include a main function in C++."""
    arguments = ["--cc", "--exe", "--build", *_QUICKLY, *flags, *bench.verilator_arguments]
    program = cache_path("rtl", version("verilator"), arguments, bench.sources)
    if not program.exists():
        with tempfile.TemporaryDirectory(prefix="pqboot-") as folder:
            write_files(Path(folder), bench.sources)
            jobs = "-j", str(cores()), "-MAKEFLAGS", "OPT_FAST=-O2"
            run(["verilator", *arguments, *jobs, "-o", "program"], folder)
            write_file(program, Path(folder, "obj_dir/program").read_bytes())
    if not os.access(program, os.X_OK):
        program.chmod(0o700)
    return program


def synthesized(hardware: TopModule, script: Sequence[str], statistics: str) -> str:
    """What the Yosys command `statistics` prints after `script`."""
    settings = "".join(f" -chparam {name} {value}" for name, value in hardware.parameters.items())
    commands = [
        f"read_verilog -sv -defer {' '.join(hardware.units)}",
        f"hierarchy -top {hardware.top}{settings}",
        *script,
        f"tee -q -o result {statistics}",
    ]
    result = cache_path("area", version("yosys"), commands, hardware.sources)
    if not result.exists():
        with tempfile.TemporaryDirectory(prefix="pqboot-") as folder:
            write_files(Path(folder), hardware.sources)
            run(["yosys", "-q", "-p", "; ".join(commands)], folder)
            write_file(result, Path(folder, "result").read_bytes())
    return result.read_text("utf-8")
