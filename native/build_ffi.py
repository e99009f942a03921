"""Describes the two extension modules to cffi. setup.py runs this from the project's root.

Each has the core, compiled with a port.h of its own.
"""

import sys
from pathlib import Path

from cffi import FFI

NATIVE = Path("native")


def extension(name: str, folder: str, header: str, flags: list[str], *also: Path) -> FFI:
    """`also` has the files outside its own folders after whose change it must be built again."""
    folders = [NATIVE / each for each in ("include", "core", folder)]

    def files(pattern: str) -> list[str]:
        return sorted(str(path) for each in folders for path in each.rglob(pattern))

    ffi = FFI()
    for path in (NATIVE / "include/pqboot_params.h", NATIVE / header):
        lines = path.read_text("utf-8").splitlines()
        ffi.cdef("\n".join(line for line in lines if line[:1] != "#"))
    ffi.set_source(
        name,
        f'#include "{Path(header).name}"',
        sources=files("*.c"),
        depends=[*files("*.h"), *map(str, also)],
        include_dirs=[str(each) for each in folders],
        extra_compile_args=["-std=c11", *flags, "-g0", "-pthread", "-fvisibility=hidden"],
        extra_link_args=["-pthread"],
    )
    return ffi


reference = extension("pqboot.reference._native", "host", "include/pqboot.h", ["-O3"])
reference.cdef(
    'extern "Python" size_t pqb_python_prehash(uint8_t *out, uint64_t trial, void *state);'
)
of_the_engine = *NATIVE.glob("rom/verifier/*.h"), Path("pqboot/devices/registers.py")
bench = extension("pqboot.rom._bench", "rom/bench", "rom/bench/bench.h", ["-O2"], *of_the_engine)

if __name__ == "__main__":
    reference.emit_c_code(sys.argv[1])
