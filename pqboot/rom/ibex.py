"""A second Simulator: the binary on Ibex's RTL, with pqboot's accelerator, in Verilator."""

import io
import json
import re
import struct
import tempfile
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from pqboot.base.bundled import native_text
from pqboot.base.errors import InputError
from pqboot.devices.engines import HARDWARE_KINDS
from pqboot.devices.memory import IBEX_CACHE_LINE_BYTES, Memory
from pqboot.devices.processors import Processor
from pqboot.devices.traffic import Traffic
from pqboot.rom import memory
from pqboot.rom.binary import Binary
from pqboot.rom.design import Design
from pqboot.rom.simulator import EmulationError, RunOutcome, TimedBoot, Vector, expect
from pqboot.rtl import tools
from pqboot.rtl.engine import FUNCTIONS, Accelerator

_PACKAGE = "pythondata_cpu_ibex"
_MODULES = (
    *("alu", "compressed_decoder", "controller", "counter", "cs_registers", "csr", "decoder"),
    *("ex_block", "fetch_fifo", "icache", "id_stage", "if_stage", "load_store_unit"),
    *("multdiv_fast", "pmp", "prefetch_buffer", "wb_stage", "core"),
)
_OWN_FILES = ("pqb_ibex_system.sv", "main.cpp", "flash.h")
_INCLUDED = ("vendor/lowrisc_ip/ip/prim/rtl", "vendor/lowrisc_ip/dv/sv/dv_utils")
_RESET_AT = 0x80  # Ibex starts this far past its boot address, which is 0 here
_ENABLE_CACHE = 0x7C00E073  # csrsi cpuctrlsts, 1, which does nothing where there is no cache
_FINISH_AT = 0x1000  # to which firmware returns
_FIRMWARE_BYTES = 1 << 24
CONSOLE_AT = 0x30000000
_MOST_CYCLES = 1 << 33  # over half an hour


def accelerator_for(design: Design) -> Accelerator | None:
    """The least that this binary can run on, with every form of run built in."""
    if design.share:
        raise InputError("simulator = 'rtl': it has no model of a vendor's hash peripheral")
    if design.features.drivers:
        raise InputError("simulator = 'rtl': it has no model of serial flash or of fuses")
    units = {key: kind for key, kind in design.kinds if kind in HARDWARE_KINDS}
    if design.prehash and design.prehash_on_engine:
        units.setdefault(design.prehash.primitive.function, HARDWARE_KINDS[0])
    if others := units.keys() - FUNCTIONS:
        raise InputError(f"simulator = 'rtl': its engine has only SHA-2, and no {min(others)}")
    if any(kind.takes_over and key in design.cold for key, kind in units.items()):
        raise InputError("simulator = 'rtl': its accelerator always keeps a midstate")
    if not units:
        return None
    kind = max(units.values(), key=HARDWARE_KINDS.index)
    return Accelerator(kind, "sha512" in units, design.restores)


def _package(home: Path, cache_shape: tuple[int, int] | None) -> str:
    """Returns ibex_pkg.sv, which is where Ibex takes its cache's bytes and ways from."""
    text = (home / "rtl/ibex_pkg.sv").read_text("utf-8")
    for name, value in zip(("IC_SIZE_BYTES", "IC_NUM_WAYS"), cache_shape or (), strict=False):
        text = re.sub(rf"(unsigned {name} *= )\d+", rf"\g<1>{value}", text)
    return text


def _cache_shape(flash: Memory) -> tuple[int, int] | None:
    """Returns the cache's bytes and ways. Without wait states, neither simulator has a cache."""
    if not (flash.wait_states and flash.cache_bytes):
        return None
    if flash.cache_bytes < 2 * flash.cache_ways * IBEX_CACHE_LINE_BYTES:
        raise InputError("simulator = 'rtl': Ibex's cache needs two lines or more in each way")
    return flash.cache_bytes, flash.cache_ways


@cache
def _program(
    cpu: Processor, accelerator: Accelerator | None, cache_shape: tuple[int, int] | None
) -> Path:
    if cpu not in (Processor.RV32IMC, Processor.IBEX_MAXPERF):
        raise InputError(f"simulator = 'rtl': there is no RTL of {cpu}; take --cpu ibex-maxperf")
    if not find_spec(_PACKAGE):
        raise InputError(
            "the rtl extra, which is Ibex, is not installed: "
            'in a clone of pqboot, run `pip install ".[rom,rtl]"`'
        )
    home = Path(str(files(_PACKAGE))) / "system_verilog"
    sources = {"ibex_pkg.sv": _package(home, cache_shape)}
    sources |= {f"ibex_{x}.sv": (home / f"rtl/ibex_{x}.sv").read_text("utf-8") for x in _MODULES}
    parameters = {"MAXPERF": int(cpu == Processor.IBEX_MAXPERF), "ICACHE": int(bool(cache_shape))}
    if accelerator:
        sources |= accelerator.hardware.sources
        parameters |= {"HAS_ENGINE": 1} | accelerator.parameters
    sources |= {name: native_text(f"rtl/ibex/{name}") for name in _OWN_FILES}
    flags = [
        *("-Wno-fatal", "-Wno-lint", "-Wno-style", "-DSYNTHESIS"),
        *(f"-I{home / folder}" for folder in _INCLUDED),
    ]
    return tools.verilated(tools.TopModule("pqb_ibex_system", sources, parameters), flags)


def _reset_code(entry: int, stack: int, back: int) -> bytes:
    """Calls `entry` as the other simulator does. RISC-V's `lui` and `addi` load each register."""
    ra, sp, t0, a0 = 1, 2, 5, 10
    words = [_ENABLE_CACHE]
    for rd, value in {ra: back, sp: stack, a0: memory.FLASH_AT, t0: entry}.items():
        words.append((value + 0x800) & ~0xFFF | rd << 7 | 0x37)
        words.append((value & 0xFFF) << 20 | rd << 15 | rd << 7 | 0x13)
    return struct.pack("<10I", *words, t0 << 15 | 0x67)  # jr t0


class _Run(NamedTuple):
    outcome: RunOutcome
    counts: dict[str, Any]
    console: str
    ram: bytes


class _System:
    """Ibex with its flash, and perhaps an accelerator."""

    def __init__(
        self, cpu: Processor, flash: Memory | None, accelerator: Accelerator | None = None
    ) -> None:
        self._flash = flash or Memory(wait_states=0)
        self._program = _program(cpu, accelerator, _cache_shape(self._flash))

    def run(
        self,
        entry: int,
        exits: tuple[int, int],
        in_flash: Mapping[int, bytes],
        ram: bytes,
        stall_seed: int = 0,
        most_cycles: int = _MOST_CYCLES,
    ) -> _Run:
        """Calls `entry`. To come to the first exit is to accept, and it returns to the second."""
        stack = memory.RAM_AT + len(ram) - memory.HEADROOM_BYTES
        memories = {_RESET_AT: _reset_code(entry, stack, exits[1]), **in_flash, memory.RAM_AT: ram}
        flash = self._flash.wait_states, self._flash.line_bytes, int(self._flash.prefetch)
        numbers = entry, *exits, stall_seed, most_cycles, *flash
        command: list[str | Path] = [self._program, *map(str, numbers)]
        with tempfile.TemporaryDirectory(prefix="pqboot-") as folder:
            for address, content in memories.items():
                Path(folder, str(address)).write_bytes(content)
                command += [str(address), Path(folder, str(address))]
            line, _, console = tools.run(command).partition("\n")
            left = Path(command[-1]).read_bytes()
        counts = json.loads(line)
        return _Run(RunOutcome[counts["outcome"].upper()], counts, console, left)


class IbexBoard:
    """With a `stall_seed`, the data bus stalls at random, and the engine starts full of noise."""

    def __init__(self, binary: Binary, vector: Vector, stall_seed: int = 0) -> None:
        self.binary, self.vector, self._stall_seed = binary, vector, stall_seed
        design = binary.design
        self._system = _System(design.build.cpu, design.memory, accelerator_for(design))

    def run(self) -> tuple[RunOutcome, TimedBoot]:
        entry, ram = self.binary.functions["pqb_boot"], memory.ram_for()
        in_flash = {
            memory.ROM_AT: memory.paged(self.binary.code),
            memory.FLASH_AT: memory.flash(self.vector, memory.START_AT),
        }
        exits = memory.START_AT, memory.RETURN_AT
        outcome, seen, _, left = self._system.run(entry, exits, in_flash, ram, self._stall_seed)
        counts = seen["instructions"], seen["cycles"], Traffic(*seen["traffic"]), seen["waits"]
        return outcome, TimedBoot(memory.stack_bytes(self.binary, ram, left), *counts)

    def timed_run(self) -> TimedBoot:
        outcome, boot = self.run()
        expect(outcome, self.vector, self.binary.design.label.name)
        return boot


def run_firmware(
    elf: bytes, cpu: Processor, flash: Memory | None = None, most_cycles: int = _MOST_CYCLES
) -> str:
    """Calls a program's entry point, and returns the text that it stored at CONSOLE_AT.

    Flash begins at memory.ROM_AT, and 64 KiB of RAM at memory.RAM_AT. The stack pointer is set, the
    cache is on, and each segment is in its place, so the program needs no start-up code.
    """
    from elftools.elf.elffile import ELFFile

    program, code, ram = ELFFile(io.BytesIO(elf)), bytearray(), bytearray(memory.ram_for())
    for segment in program.iter_segments("PT_LOAD"):
        content, address = segment.data().ljust(segment["p_memsz"], b"\0"), segment["p_vaddr"]
        in_ram = address >= memory.RAM_AT
        place, at = (ram, address - memory.RAM_AT) if in_ram else (code, address - memory.ROM_AT)
        if at < 0 or at + len(content) > (len(ram) if in_ram else _FIRMWARE_BYTES):
            raise InputError(f"the firmware's segment at {address:#x} is in neither flash nor RAM")
        place += bytes(max(0, at - len(place)))
        place[at : at + len(content)] = content
    in_flash, exits = {memory.ROM_AT: memory.paged(bytes(code))}, (_FINISH_AT, _FINISH_AT)
    run = _System(cpu, flash).run(program["e_entry"], exits, in_flash, bytes(ram), 0, most_cycles)
    if run.outcome != RunOutcome.ACCEPTED:
        raise EmulationError(f"the firmware {run.outcome.name.lower()} after {run.console!r}")
    return run.console
