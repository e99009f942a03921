"""The processors: how to compile for each, how to emulate it, and which rules time it.

A processor is one entry of `Processor`, and no other file lists them.
"""

from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple, Self, TypeAlias

from pqboot.base.errors import InputError
from pqboot.devices.pipelines.blocks import BlockTiming, Instruction
from pqboot.devices.pipelines.cortex_m0plus import CortexM0Plus
from pqboot.devices.pipelines.cortex_m4 import cortex_m3, cortex_m4
from pqboot.devices.pipelines.cortex_m33 import cortex_m33
from pqboot.devices.pipelines.ibex import IBEX_MAXPERF, IBEX_SMALL

if TYPE_CHECKING:  # `--help` lists the processors, and must not wait for pydantic.
    from pqboot.devices.memory import Memory

Pipeline: TypeAlias = Callable[[Sequence[Instruction]], BlockTiming]


class Compiler(StrEnum):
    CLANG = "clang"
    GCC = "gcc"


class Gcc(NamedTuple):
    """The GCC for an instruction set."""

    program: str
    package: str  # in Debian and Ubuntu
    flags: tuple[str, ...]


class Architecture(NamedTuple):
    """What a family of instruction sets has in common."""

    disassembler: tuple[str, ...]  # Capstone's architecture, and then its modes
    emulator: str  # an enum pqb_architecture of native/rom/bench/bench.h
    pointer_bytes: int = 4
    address_bit: int = 0  # set in a pointer to a function


ARM32 = Architecture(("ARCH_ARM", "MODE_THUMB", "MODE_MCLASS"), "PQB_THUMB", address_bit=1)
ARM64 = Architecture(("ARCH_ARM64", "MODE_ARM"), "PQB_ARM64", pointer_bytes=8)
RISCV32 = Architecture(("ARCH_RISCV", "MODE_RISCV32", "MODE_RISCVC"), "PQB_RISCV32")
RISCV64 = Architecture(("ARCH_RISCV", "MODE_RISCV64", "MODE_RISCVC"), "PQB_RISCV64", 8)


class Extension(StrEnum):
    """What an instruction set has, or lacks, that changes which source files are built."""

    THUMB1 = "thumb1"
    THUMB2 = "thumb2"
    NO_MULTIPLY = "no multiply"


class InstructionSet(NamedTuple):
    """An instruction set, as each tool names it."""

    architecture: Architecture
    clang_flags: tuple[str, ...]
    gcc: Gcc
    model: str | None  # a processor of Unicorn's that has all of it, without the UC_CPU_
    extension: Extension | None = None

    @property
    def address_bit(self) -> int:
        return self.architecture.address_bit


def _thumb(core: str, model: str | None, thumb2: bool = True, less: str = "") -> InstructionSet:
    """Return a 32-bit Arm core's instruction set, without floating point or vectors.

    `less` turns off options that GCC would take for granted, and Clang does not.
    """
    return InstructionSet(
        ARM32,
        ("-target", "thumb-freestanding-eabi", f"-mcpu={core.replace('-', '_')}"),
        Gcc("arm-none-eabi-gcc", "gcc-arm-none-eabi", ("-mthumb", f"-mcpu={core}{less}")),
        model and f"ARM_{model}",
        Extension.THUMB2 if thumb2 else Extension.THUMB1,
    )


def _riscv(bits: int, extensions: str) -> InstructionSet:
    """Return RV32I or RV64I with some of the extensions that are named by one letter."""
    features = "+".join([f"generic_rv{bits}", *extensions, "relax"])
    # The default code model of RV64 cannot reach 0x80000000, where most such chips have memory.
    abi, reach = ("ilp32", ()) if bits == 32 else ("lp64", ("-mcmodel=medany",))
    gcc_flags = f"-march=rv{bits}i{extensions}", f"-mabi={abi}", *reach
    return InstructionSet(
        RISCV32 if bits == 32 else RISCV64,
        ("-target", f"riscv{bits}-freestanding-none", f"-mcpu={features}", *reach),
        Gcc("riscv64-unknown-elf-gcc", "gcc-riscv64-unknown-elf", gcc_flags),
        "RISCV32_SIFIVE_E31" if bits == 32 else "RISCV64_SIFIVE_E51",
        None if "m" in extensions else Extension.NO_MULTIPLY,
    )


def _arm64(core: str) -> InstructionSet:
    """Return AArch64 as a boot ROM finds it: with the vector unit off, and with no MMU, so that
    an unaligned access faults."""
    clang_cpu = f"-mcpu={core.replace('-', '_')}+strict_align"
    gcc_flags = f"-mcpu={core}", "-mstrict-align", "-mgeneral-regs-only", "-fno-pie", "-static"
    return InstructionSet(
        ARM64,
        ("-target", "aarch64-freestanding-none", clang_cpu, "-mno-implicit-float"),
        Gcc("aarch64-linux-gnu-gcc", "gcc-aarch64-linux-gnu", gcc_flags),
        "ARM64_A53",
    )


THUMB = _thumb("cortex-m4", "CORTEX_M4")
RISCV = _riscv(32, "mc")
_ARMV6M = _thumb("cortex-m0plus", "CORTEX_M0", thumb2=False)


class Errors(NamedTuple):
    """The share of a time by which the real core may differ. docs/accuracy.md has the reasons."""

    no_wait_states: float
    wait_states: float
    cache: float
    source: str  # of the first, as a phrase


class FetchUnit(NamedTuple):
    """How a processor reads its code, which matters only where flash has wait states."""

    words_ahead: int  # that its queue holds
    has_ibex_cache: bool = False  # if it has any cache
    writeback_stage: bool = False


class Rules(NamedTuple):
    """How the simulator times a processor, and how far that can be trusted."""

    pipeline: Pipeline
    fetch_unit: FetchUnit
    errors: Errors


_LIKE_RTL = Errors(0.002, 0.02, 0.05, "measured against Ibex's RTL")
_LIKE_PQM4 = Errors(0.04, 0.15, 0.20, "checked once against pqm4's timings of a real Cortex-M4")
_FROM_MANUAL = Errors(0.08, 0.20, 0.25, "assumed, for rules from Arm's manual that are unchecked")
_FROM_DATASHEET = Errors(0.15, 0.25, 0.30, "assumed, for unchecked rules from one chip's datasheet")

_M0PLUS = Rules(CortexM0Plus(multiply_cycles=1), FetchUnit(0), _FROM_MANUAL)
_M0PLUS_SMALL = Rules(CortexM0Plus(multiply_cycles=32), FetchUnit(0), _FROM_MANUAL)
_M3 = Rules(cortex_m3, FetchUnit(3), _FROM_MANUAL)
_M4 = Rules(cortex_m4, FetchUnit(3), _LIKE_PQM4)
_M33 = Rules(cortex_m33, FetchUnit(3), _FROM_DATASHEET)
_IBEX_SMALL = Rules(IBEX_SMALL, FetchUnit(3, has_ibex_cache=True), _LIKE_RTL)
_IBEX_MAXPERF = Rules(
    IBEX_MAXPERF, FetchUnit(3, has_ibex_cache=True, writeback_stage=True), _LIKE_RTL
)


class Processor(StrEnum):
    """One without rules gets its times from a board, and only its sizes from pqboot."""

    target: InstructionSet
    _rules: Rules | None

    CORTEX_M0PLUS = "cortex-m0plus", _ARMV6M, _M0PLUS
    CORTEX_M0PLUS_SMALL_MULTIPLY = "cortex-m0plus-small-multiply", _ARMV6M, _M0PLUS_SMALL
    CORTEX_M3 = "cortex-m3", _thumb("cortex-m3", "CORTEX_M3"), _M3
    CORTEX_M4 = "cortex-m4", THUMB, _M4
    CORTEX_M33 = "cortex-m33", _thumb("cortex-m33", "CORTEX_M33", less="+nodsp"), _M33
    RV32IMC = "rv32imc", RISCV, _IBEX_SMALL
    IBEX_MAXPERF = "ibex-maxperf", RISCV, _IBEX_MAXPERF

    CORTEX_M0 = "cortex-m0", _thumb("cortex-m0", "CORTEX_M0", thumb2=False)
    CORTEX_M7 = "cortex-m7", _thumb("cortex-m7", "CORTEX_M7")
    CORTEX_M23 = "cortex-m23", _thumb("cortex-m23", "CORTEX_M33", thumb2=False)
    CORTEX_M55 = "cortex-m55", _thumb("cortex-m55", None)  # Unicorn lacks Armv8.1-M
    CORTEX_A7 = "cortex-a7", _thumb("cortex-a7", "CORTEX_M4")  # whose Thumb-2 is the same
    CORTEX_A53 = "cortex-a53", _arm64("cortex-a53")
    RV32I = "rv32i", _riscv(32, "")
    RV32IM = "rv32im", _riscv(32, "m")
    RV32IMAC = "rv32imac", _riscv(32, "mac")
    RV64 = "rv64", _riscv(64, "mac")

    def __new__(cls, name: str, target: InstructionSet, rules: Rules | None = None) -> Self:
        processor = str.__new__(cls, name)
        processor._value_, processor.target, processor._rules = name, target, rules
        return processor

    @property
    def has_rules(self) -> bool:
        """Return whether the simulator can count its cycles."""
        return self._rules is not None

    @property
    def can_emulate(self) -> bool:
        """Return whether its binaries can be run, which measures their stack."""
        return self.target.model is not None

    @property
    def can_glitch(self) -> bool:
        """Return whether a fault campaign can be run on it."""
        return self.can_emulate and self.target.architecture.pointer_bytes == 4

    def require_rules(self) -> Rules:
        """Return its rules, or raise InputError if it has none."""
        if self._rules is None:
            timed = ", ".join(each for each in Processor if each.has_rules)
            raise InputError(
                f"cpu = '{self}': pqboot has no rules for this processor's cycles; time it on a "
                f"board with `pqboot board export`, or choose one of {timed}"
            )
        return self._rules

    @property
    def simulator_error(self) -> float:
        """Return the share by which the real core may differ, with no wait states."""
        return self.require_rules().errors.no_wait_states

    def price(self, block: Sequence[Instruction]) -> BlockTiming:
        return self.require_rules().pipeline(block)

    def decode(self, code: bytes, address: int = 0) -> list[Instruction]:
        """Return the instructions in some machine code.

        >>> m4 = Processor.CORTEX_M4
        >>> m4.price(m4.decode(bytes.fromhex("30b5 0868 0130"))).cycles  # push ldr adds
        [4, 2, 1]
        """
        import capstone

        names = self.target.architecture.disassembler
        architecture, *modes = (getattr(capstone, f"CS_{name}") for name in names)
        decoded = capstone.Cs(architecture, sum(modes)).disasm_lite(code, address)
        block = [Instruction(*each) for each in decoded]
        if rest := code[sum(each.size for each in block) :]:
            raise ValueError(f"Capstone cannot decode {rest.hex()}")
        return block


DEFAULT_CPU = Processor.CORTEX_M4
PORTABLE_CPU = Processor.RV32IMC  # Its sources are plain C, and so serve for a core with no name.


def simulator_error(cpu: Processor, memory: "Memory | None" = None) -> float:
    """Return the share of a simulated time by which a real chip with this flash may differ.

    >>> from pqboot.devices.memory import Memory
    >>> m4 = Processor.CORTEX_M4
    >>> simulator_error(m4), simulator_error(m4, Memory(wait_states=5))
    (0.04, 0.15)
    """
    errors = cpu.require_rules().errors
    if memory is None or not memory.wait_states:
        return errors.no_wait_states
    return errors.cache if memory.cache_bytes else errors.wait_states
