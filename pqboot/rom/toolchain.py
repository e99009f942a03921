"""Running the compilers. What they make is kept in the user's cache, under its inputs' hash."""

import atexit
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from pqboot.base.cache import cache_path
from pqboot.base.errors import InputError
from pqboot.base.outputs import write_file, write_files
from pqboot.devices.processors import Gcc
from pqboot.rom.builds import Build

WARNINGS = ("-std=c11", "-Wall", "-Wextra", "-Werror")
_being_made: dict[Path, threading.Lock] = {}


def available() -> bool:
    """Whether the `rom` extra is installed.

    >>> available()
    True
    """
    return all(find_spec(name) for name in ("capstone", "elftools", "unicorn", "ziglang"))


def require_extra() -> None:
    if not available():
        raise InputError(
            "the rom extra, a cross-compiler and an emulator, is not installed: "
            'in a clone of pqboot, run `pip install ".[rom]"`'
        )


def _run(command: Sequence[str], folder: Path | None = None, **environment: str) -> str:
    done = subprocess.run(
        command, cwd=folder, env=os.environ | environment, capture_output=True, text=True
    )
    if done.returncode:
        raise InputError(f"the compiler failed:\n{done.stderr.strip()}")
    return done.stdout


def gcc_version(gcc: Gcc) -> str:
    """Returns the line in which this GCC names itself, its packager and its version."""
    if not shutil.which(gcc.program):
        raise InputError(
            f"compiler = 'gcc': {gcc.program} is not on the PATH; on Debian or Ubuntu, install "
            f"the package {gcc.package}"
        )
    return _run([gcc.program, "--version"]).partition("\n")[0]


@cache
def _zig_version() -> str:
    return version("ziglang")


def compiler_version(build: Build) -> str:
    return gcc_version(build.gcc) if build.gcc else f"the Clang of Zig {_zig_version()}"


@cache
def _temporary_folder() -> Path:
    """Returns the folder that stands in for the cache until this process ends."""
    folder = tempfile.mkdtemp(prefix="pqboot-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def _name_for(stem: Path, content: bytes) -> Path:
    """A file's name ends in the hash of its content, so that damage to it is noticed."""
    return stem.with_suffix(f".{hashlib.sha256(content).hexdigest()[:32]}")


def _intact(stem: Path) -> Path | None:
    with suppress(OSError):
        for path in stem.parent.glob(f"{stem.name}.*"):
            if path == _name_for(stem, path.read_bytes()):
                return path
    return None


def _stored(stem: Path, content: bytes) -> Path:
    path = _name_for(stem, content)
    write_file(path, content)
    return path


def _made(recipe: object, sources: Mapping[str, str], make: Callable[[Path], None]) -> Path:
    """Returns the file "result" that `make` leaves in a folder of `sources`.

    A cache that is damaged or cannot be written only costs time.
    """
    lasting = cache_path("rom", recipe, sources)
    with _being_made.setdefault(lasting, threading.Lock()):  # Stages often share a verifier.
        return _found_or_made(lasting, sources, make)


def _found_or_made(lasting: Path, sources: Mapping[str, str], make: Callable[[Path], None]) -> Path:
    temporary = _temporary_folder() / lasting.name
    use_cache = os.environ.get("PQBOOT_NO_CACHE", "") in ("", "results")
    if found := (use_cache and _intact(lasting)) or _intact(temporary):
        return found
    with tempfile.TemporaryDirectory(prefix="pqboot-") as name:
        folder = Path(name)
        write_files(folder, sources)
        make(folder)
        content = (folder / "result").read_bytes()
    if use_cache:
        with suppress(OSError, InputError):
            return _stored(lasting, content)
    return _stored(temporary, content)


def _units(sources: Mapping[str, str]) -> list[str]:
    return sorted(name for name in sources if name.endswith((".c", ".S")))


def compiled(sources: Mapping[str, str], flags: Sequence[str]) -> Path:
    """Compiles and links the C and assembly files among `sources` with Zig's Clang."""
    require_extra()

    def make(folder: Path) -> None:
        zig = sys.executable, "-m", "ziglang", "cc"
        _run(
            [*zig, *WARNINGS, *_units(sources), *flags, "-o", "result"],
            folder,
            ZIG_GLOBAL_CACHE_DIR=str(folder / "zig"),
            ZIG_LOCAL_CACHE_DIR=str(folder / "objects"),
        )

    return _made((_zig_version(), flags), sources, make)


def compiled_by_gcc(gcc: Gcc, sources: Mapping[str, str], flags: Sequence[str]) -> Path:
    """Does the same with a GCC. It takes two steps, since rom.ld finds objects by their names."""
    require_extra()

    def make(folder: Path) -> None:
        objects = [f"./{Path(unit).stem}.o" for unit in _units(sources)]
        _run([gcc.program, *WARNINGS, *flags, "-c", *_units(sources)], folder)
        _run([gcc.program, *flags, *objects, "-o", "result"], folder)

    return _made((gcc_version(gcc), flags), sources, make)
