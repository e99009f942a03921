"""How the C is compiled: by which compiler, for which processor, and from which files."""

import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from pqboot.devices.processors import Compiler, Extension, Gcc, Processor


class Optimize(StrEnum):
    SIZE = "size"
    SPEED = "speed"


class OptLevel(StrEnum):
    """What follows the compiler's -O."""

    OS = "s"
    O2 = "2"


DEFAULT_OPTIMIZE = Optimize.SIZE
DEFAULT_COMPILER = Compiler.CLANG
USUAL_OPT_LEVEL = {Optimize.SIZE: OptLevel.OS, Optimize.SPEED: OptLevel.O2}

# What an export tells its user to compile with, and so all that GCC is given here. Without the
# third, GCC may reach a switch's table through libgcc on a Cortex-M0.
FREESTANDING = (
    *("-ffreestanding", "-fno-stack-protector", "-fno-jump-tables"),
    *("-ffunction-sections", "-fdata-sections"),
)
_CLANG_FREESTANDING = (
    *("-ffreestanding", "-fno-builtin", "-fomit-frame-pointer", "-fno-stack-protector"),
    *("-ffunction-sections", "-fdata-sections", "-fno-unwind-tables"),
    *("-fno-asynchronous-unwind-tables", "-fno-sanitize=all"),
    # A loop is slower where its first instruction lies across two words. With this, whether it
    # does depends on its own function alone, and not on the set.
    "-falign-functions=4",
)

_SHA256_MACROS = "rom/verifier/sha256_thumb.h"
_SHA256_FIRST_MACROS = "rom/verifier/sha256_thumb1.h"
_SHA256_ROUND = ("rom/verifier/sha256_round.h", "core/logic.h")
_MIDDLE = "rom/verifier/sha256_middle.c"
_KECCAK_LANES = ("rom/verifier/keccak_lanes.h", "core/logic.h")
_WITH_MULTIPLY: dict[str, tuple[str, ...]] = {
    "rom/verifier/port.c": ("rom/verifier/port.c", "rom/verifier/multiply.c")
}


def _thumb(kernel: str) -> tuple[str, ...]:
    return f"rom/verifier/{kernel}.S", "rom/verifier/thumb.h"


# The files under native/ that a build takes in another's place. With an extension of None they
# are portable C. Those of one extension come first, and may be assembly (.S).
_VARIANTS: dict[tuple[Optimize, Extension | None], dict[str, tuple[str, ...]]] = {
    (Optimize.SIZE, None): {
        "core/keccak.c": ("rom/verifier/keccak_size.c", *_KECCAK_LANES),
        _MIDDLE: (_MIDDLE, *_SHA256_ROUND),
    },
    (Optimize.SPEED, None): {
        "core/sha256.c": (
            "rom/verifier/sha256_speed.c",
            "rom/verifier/sha256_constants.c",
            *_SHA256_ROUND,
        ),
        _MIDDLE: (_MIDDLE, *_SHA256_ROUND),
        "core/sha512.c": ("rom/verifier/sha512_speed.c", "rom/verifier/sha512_constants.c"),
        "core/sha2_rounds.h": (),
        "core/keccak.c": (
            "rom/verifier/keccak_speed.c",
            "rom/verifier/keccak_speed.h",
            *_KECCAK_LANES,
        ),
        "core/sponge_input.h": ("rom/verifier/sponge_input.h", "rom/verifier/keccak_speed.h"),
    },
    (Optimize.SPEED, Extension.THUMB2): {
        "core/sha256.c": (
            *_thumb("sha256_thumb"),
            _SHA256_MACROS,
            "rom/verifier/sha256_constants.c",
        ),
        _MIDDLE: _thumb("sha256_middle_thumb"),
        "rom/verifier/sha256_chain.c": _thumb("sha256_chain_thumb"),
        "core/sha512.c": (*_thumb("sha512_thumb"), "rom/verifier/sha512_constants.c"),
        "core/keccak.c": (*_thumb("keccak_thumb"), "rom/verifier/keccak_thumb.h"),
        "rom/verifier/shake256_chain.c": _thumb("shake256_chain_thumb"),
        "core/ml_dsa_ring.c": _thumb("ml_dsa_ring_thumb"),
    },
    (Optimize.SPEED, Extension.THUMB1): {
        "core/sha256.c": (
            *_thumb("sha256_thumb1"),
            _SHA256_FIRST_MACROS,
            "rom/verifier/sha256_constants.c",
        ),
        _MIDDLE: _thumb("sha256_middle_thumb1"),
    },
    (Optimize.SIZE, Extension.NO_MULTIPLY): _WITH_MULTIPLY,
    (Optimize.SPEED, Extension.NO_MULTIPLY): _WITH_MULTIPLY,
}


@dataclass(frozen=True)
class Build:
    cpu: Processor
    optimize: Optimize  # which chooses the source files
    compiler: Compiler
    opt_level: OptLevel
    # The place and age of the GCC on the PATH, so that no cache takes its binary for another's.
    _gcc_file: tuple[str, float] | None = field(default=None, init=False, repr=False)

    def __post_init__(self) -> None:
        if self.gcc and (found := shutil.which(self.gcc.program)):
            object.__setattr__(self, "_gcc_file", (found, Path(found).stat().st_mtime))

    @property
    def for_speed(self) -> bool:
        return self.optimize == Optimize.SPEED

    @property
    def has_thumb2_kernels(self) -> bool:
        return self.for_speed and self.cpu.target.extension == Extension.THUMB2

    @property
    def opt_flag(self) -> str:
        return f"-O{self.opt_level}"

    @property
    def gcc(self) -> Gcc | None:
        """The GCC that compiles it, unless Clang does."""
        return self.cpu.target.gcc if self.compiler == Compiler.GCC else None

    @property
    def flags(self) -> tuple[str, ...]:
        if self.gcc:
            return (*self.gcc.flags, self.opt_flag, *FREESTANDING)
        return (*self.cpu.target.clang_flags, self.opt_flag, *_CLANG_FREESTANDING)

    def files(self, paths: Iterable[str], portable: bool = False) -> Iterator[str]:
        """These files, or this build's variants of them. `portable` ones compile anywhere."""
        variants = _VARIANTS.get((self.optimize, None), {})
        if not portable:
            variants = variants | _VARIANTS.get((self.optimize, self.cpu.target.extension), {})
        return (each for path in paths for each in variants.get(path, (path,)))
