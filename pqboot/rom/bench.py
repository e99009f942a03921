"""The binding to native/rom/bench, which runs a binary in Unicorn."""

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cache, lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pqboot.base.errors import InputError
from pqboot.devices.engines import HARDWARE_KINDS, Kind
from pqboot.devices.processors import Processor
from pqboot.devices.traffic import Traffic
from pqboot.model.primitives import PRIMITIVES
from pqboot.reference.job import constant
from pqboot.rom import memory
from pqboot.rom.binary import Binary
from pqboot.rom.features import FUSES_REVOKED, FUSES_WORD, SERIAL_READ
from pqboot.rom.fuses import fuse_words
from pqboot.rom.peripheral import DRIVER_FUNCTIONS, PERIPHERAL_HASHES, DriverWork, WorkByFunction
from pqboot.rom.simulator import (
    EmulationError,
    Reads,
    RunOutcome,
    TimedBoot,
    Vector,
    WithFailingDriver,
    WithFailingRead,
    expect,
)
from pqboot.rom.timing import ENGINE_BLOCK_CYCLES, memory_fields, pricer
from pqboot.rom.toolchain import require_extra

_HASH_CALLS = (
    *("hash_open", "hash_resume", "hash_update", "hash_final"),
    *("shake256_block", "shake256_chain", "sha256_words", "sha256_chain"),
    *("sha256_block", "sha256_blocks", "sha512_block", "keccak1600", "keccak800", "gimli"),
)
_MOST_BLOCKS = 1 << 35  # of code: more than the slowest set needs
_MOST_TRACED = 1 << 26
_TRAP = b"\x00\x00\x00\xde"  # RISC-V's illegal instruction, and then Thumb's udf
_NOWHERE = 1  # an address at which no code begins, as some may at 0


class Outside(IntEnum):
    """enum pqb_outside: which calls of a software hash the host does in the emulator's place."""

    NO_CALLS = 0
    REPEATS = 1
    ALL_CALLS = 2


def _address_of(function: str) -> int:
    from unicorn.unicorn_py3.unicorn import uclib

    return ctypes.cast(getattr(uclib, function, None), ctypes.c_void_p).value or 0  # type: ignore[arg-type]


@cache
def library() -> tuple[Any, Any]:
    """The bench's ffi and functions, once it is linked to Unicorn."""
    require_extra()
    from pqboot.rom._bench import ffi, lib

    find = ffi.callback("uintptr_t(char *)", lambda name: _address_of(ffi.string(name).decode()))
    if not lib.pqb_bench_link(find):
        raise InputError(
            "another version of Unicorn is installed than pqboot's emulator needs: "
            'in a clone of pqboot, run `pip install ".[rom]"`'
        )
    return ffi, lib


class BasicBlock(NamedTuple):
    """What a boot spent in one straight run of code. An instruction whose condition fails counts
    as one that ran, and the cycles include the waits for the engine."""

    address: int
    code: bytes
    runs: int
    instructions: int
    cycles: int
    waits: int


@dataclass(frozen=True)
class EmulatedBoot:
    """What one undisturbed run did. It is timed only if the host did none of its hashing."""

    cpu: Processor
    outcome: RunOutcome
    stack_bytes: int
    ram: bytes = field(repr=False)
    blocks: list[BasicBlock] = field(repr=False)
    traffic: Traffic
    driver: WorkByFunction
    reads: Reads
    last_block: int  # with the next, the addresses that tell where it crashed
    last_page_miss: int

    def timed(self) -> TimedBoot:
        self.cpu.require_rules()
        *_, instructions, cycles, waits = zip(*self.blocks, strict=True)
        totals = sum(instructions), sum(cycles), self.traffic, sum(waits)
        return TimedBoot(self.stack_bytes, *totals, self.driver, self.reads)


class Gate(NamedTuple):
    """A pqb_gate. With no `argument`, the one value may be anywhere in RAM."""

    function: str
    argument: int | None
    values: tuple[bytes, ...]


class Emulated(IntEnum):
    """How much of the image's hashing a Focus emulates."""

    AS_USUAL = 0
    BUFFERING = 1
    ROUNDS = 2


class Focus(NamedTuple):
    """A pqb_focus."""

    emulated: Emulated
    gates: tuple[Gate, ...]


# Each pqb_runner, by its ROM and its bytes of flash and of RAM.
Runners: TypeAlias = dict[tuple[Binary, int, int], Any]


@lru_cache(maxsize=32)
def _price_list(binary: Binary) -> dict[str, Any]:
    """The fields of a pqb_profile that time this binary. All of its runs share them."""
    ffi, _ = library()
    cpu, flash, code = binary.design.build.cpu, binary.design.memory, memory.paged(binary.code)
    prices = ffi.new("pqb_price[]", len(code) // 2)
    price_block = pricer(ffi, prices, cpu, code, binary.map.rom)
    fields = {
        "prices": prices,
        "price_block": ffi.callback("void(uint32_t, uint32_t)", price_block),
    }
    if flash and flash.wait_states:
        fields["memory"] = ffi.new("pqb_memory *", memory_fields(cpu, flash))
    return fields


def _model(cpu: Processor) -> int:
    """Returns Unicorn's number for a processor that has this one's instructions."""
    from unicorn import arm64_const, arm_const, riscv_const

    if not cpu.can_emulate:
        raise InputError(
            f"cpu = '{cpu}': the emulator cannot run this processor's code, so pqboot knows only "
            "its size; to measure its stack or to export it, build for an older processor whose "
            "code it runs too, such as cortex-m33 for a cortex-m55"
        )
    constants = vars(arm_const) | vars(arm64_const) | vars(riscv_const)
    return int(constants[f"UC_CPU_{cpu.target.model}"])


class Board:
    """A Simulator: a binary with one input in its flash. RAM starts as `ram`, or else as noise.

    `beyond` is what flash holds after the image, and `register_fill` what the registers start with.
    Boards that share `runners` are glitched sooner.
    """

    def __init__(
        self,
        binary: Binary,
        vector: Vector,
        piece_bytes: int = memory.PIECE_BYTES,
        outside: Outside = Outside.NO_CALLS,
        ram: bytes | None = None,
        most_blocks: int = _MOST_BLOCKS,
        skew: int = 0,
        *,
        focus: Focus | None = None,
        beyond: bytes = b"",
        register_fill: int = 0,
        runners: Runners | None = None,
    ) -> None:
        self._ffi, self._lib = ffi, lib = library()
        self.binary, self.vector, design = binary, vector, binary.design
        self._ram = binary.at_reset(ram or memory.ram_for())
        self._runners = {} if runners is None else runners
        target, model = design.build.cpu.target, _model(design.build.cpu)
        start = binary.map.start | target.address_bit
        pointer_bytes = target.architecture.pointer_bytes
        if pointer_bytes != 4:
            outside = Outside.NO_CALLS  # the host knows a hash's state only as 32-bit code has it
        # Runs are compared at each hash or, where an engine or runs.c hides those, at each chain.
        by_chain = design.takes_over("chain") or design.has_fast_runs
        checkpoint = "pqb_wots_end" if by_chain else "pqb_hash_final"
        memories = {
            "rom": memory.paged(binary.code),
            "flash": memory.flash(
                vector, start, piece_bytes, skew, beyond, binary.map.flash, pointer_bytes
            ),
            "ram": self._ram,
        }
        self._buffers = {name: ffi.new("uint8_t[]", data) for name, data in memories.items()}
        by_id = sorted(PRIMITIVES.values(), key=lambda each: constant(each.name))
        fields = {
            "params": design.fields,
            "architecture": getattr(lib, target.architecture.emulator),
            "model": model,
            "map": binary.map,
            "register_fill": register_fill,
            "entry": binary.functions["pqb_boot"],
            "hash_calls": [binary.functions.get(f"pqb_{call}", _NOWHERE) for call in _HASH_CALLS],
            "checkpoint": binary.functions.get(checkpoint, _NOWHERE),
            "uses_floats": binary.uses_floats,
            "hashes": design.mask(*Kind),
            "engine_hashes": design.mask(*HARDWARE_KINDS) | design.prehash_on_engine << 31,
            "one_state_hashes": sum(1 << constant(each.name) for each in design.one_state_hashes),
            "block_cycles": [ENGINE_BLOCK_CYCLES[each.function] for each in by_id],
            "saved_hashes": sum(1 << constant(each.name) for each in design.saved_hashes),
            "outside": outside,
            "most_blocks": most_blocks,
        }
        sizes = {f"{name}_bytes": len(data) for name, data in memories.items()}
        self._board = ffi.new("pqb_board *", fields | sizes | self._buffers)
        if focus:
            self._set_focus(focus)
        self._driver_entries = {binary.functions[name] for name in design.driver_functions}
        self._stand_ins = self._new_stand_ins(memory.flash_layout(vector, skew, pointer_bytes))
        if design.features:
            self._board.stand_ins = self._stand_ins
        if focus:  # The windows of fitted inputs count from the first pass.
            self._leave_out_self_test()
        if design.share:
            failing = vector.failing if isinstance(vector, WithFailingDriver) else ""
            offered = sum(1 << constant(function) for function in design.peripheral_functions)
            entries = (binary.functions[name] for name in DRIVER_FUNCTIONS)
            driver = *entries, binary.functions.get(failing, _NOWHERE), offered
            self._board.driver = self._driver = ffi.new("pqb_driver *", driver)

    def _new_stand_ins(self, layout: dict[str, slice]) -> Any:
        design, vector, functions = self.binary.design, self.vector, self.binary.functions
        names = {
            "serial_read": SERIAL_READ,
            "fuses_word": FUSES_WORD,
            "fuses_revoked": FUSES_REVOKED,
        }
        fields = {key: functions.get(name, _NOWHERE) for key, name in names.items()}
        stand_ins = self._ffi.new("pqb_stand_ins *", fields | {"passed_test": _NOWHERE})
        if isinstance(vector, WithFailingRead):
            stand_ins.failing_from = self.binary.map.flash + layout[vector.part].start + vector.at
        if slots := design.features.key_slots:
            stand_ins.fuses = self._fuses = self._ffi.new("uint32_t[]", fuse_words(design, vector))
            stand_ins.slots, stand_ins.hash_words = slots, design.chosen.key_hash[1] // 4
        return stand_ins

    def _leave_out_self_test(self) -> None:
        self._stand_ins.passed_test = self.binary.functions.get("pqb_rom_self_test", _NOWHERE)

    def _take_reads(self) -> Reads:
        """Returns what has been read since this was last called."""
        counts = self._stand_ins
        reads = Reads(counts.reads, counts.bytes_read, counts.fuse_reads)
        counts.reads = counts.bytes_read = counts.fuse_reads = 0
        return reads

    def _take_driver_work(self) -> dict[str, DriverWork]:
        """Returns what the driver has been asked to do since this was last called."""
        work = {}
        for function in self.binary.design.peripheral_functions:
            done = self._driver.work[PERIPHERAL_HASHES.index(function)]
            work[function] = DriverWork(
                hashes=done.hashes, updates=done.updates, blocks=done.blocks
            )
            done.hashes = done.updates = done.blocks = 0
        return work

    def _set_focus(self, focus: Focus) -> None:
        functions = self.binary.functions
        self._gates = [
            (
                functions.get(gate.function, _NOWHERE),  # a build links only what its set needs
                -1 if gate.argument is None else gate.argument,
                self._ffi.new("uint8_t[]", b"".join(gate.values)),
                len(gate.values),
                len(gate.values[0]),
            )
            for gate in focus.gates
        ]
        image_begins = functions["pqb_rom_update"] if focus.emulated else _NOWHERE
        fields = image_begins, focus.emulated == Emulated.ROUNDS, self._gates
        self._board.focus = self._focus = self._ffi.new("pqb_focus *", fields)

    def _outcome(self, code: int) -> RunOutcome:
        if not code:
            raise EmulationError("the emulator could not be set up")
        return RunOutcome(code)

    def _expect(self, outcome: RunOutcome) -> None:
        expect(outcome, self.vector, self.binary.design.label.name)

    def run(self, timed: bool = True) -> EmulatedBoot:
        ffi, ram = self._ffi, np.empty(len(self._ram), np.uint8)
        spent = ffi.new("pqb_block[]", self._board.rom_bytes // 2)
        cpu = self.binary.design.build.cpu
        timing = (
            _price_list(self.binary) if timed and cpu.has_rules and not self._board.outside else {}
        )
        profile = ffi.new("pqb_profile *", {"by_address": spent} | timing)
        self._take_driver_work()
        self._take_reads()
        outcome = self._lib.pqb_bench_run(profile, ffi.from_buffer("uint8_t[]", ram), self._board)
        return EmulatedBoot(
            cpu,
            self._outcome(outcome),
            memory.stack_bytes(self.binary, self._ram, ram.tobytes()),
            ram.tobytes(),
            list(self._blocks(profile)),
            Traffic(profile.commands, profile.words_written, profile.words_read),
            self._take_driver_work(),
            self._take_reads(),
            profile.last_block,
            profile.last_page_miss,
        )

    def _blocks(self, profile: Any) -> Iterator[BasicBlock]:
        for slot, spent in enumerate(profile.by_address[0 : self._board.rom_bytes // 2]):
            if runs := spent.runs:
                code = self.binary.code[2 * slot : 2 * slot + spent.bytes]
                length = profile.prices[slot].instructions if profile.prices else 0
                if profile.prices and not length:
                    raise EmulationError(f"the code {code.hex()} could not be timed")
                address = self.binary.map.rom + 2 * slot
                if address in self._driver_entries:  # the host ran it, so it took no cycles here
                    continue
                yield BasicBlock(address, code, runs, runs * length, spent.cycles, spent.waits)

    def check(self) -> None:
        """Raises EmulationError unless an undisturbed boot gives the vector's answer."""
        ram = self._ffi.new("uint8_t[]", len(self._ram))
        outcome = self._lib.pqb_bench_run(self._ffi.new("pqb_profile *"), ram, self._board)
        self._expect(self._outcome(outcome))

    def checked_run(self) -> EmulatedBoot:
        boot = self.run()
        self._expect(boot.outcome)
        return boot

    def ram_at(self, function: str) -> bytes:
        """RAM as a reset would leave it that came at the first call of this function."""
        rom, at = self._buffers["rom"], self.binary.functions[function] - self.binary.map.rom
        code = bytes(rom[at : at + len(_TRAP)])
        rom[at : at + len(_TRAP)] = _TRAP
        boot = self.run(timed=False)
        rom[at : at + len(_TRAP)] = code
        if boot.outcome != RunOutcome.CRASHED:
            raise EmulationError(f"the boot never came to {function}")
        return boot.ram

    def timed_run(self) -> TimedBoot:
        return self.checked_run().timed()

    def _require_glitches(self) -> None:
        if not (cpu := self.binary.design.build.cpu).can_glitch:
            raise InputError(f"cpu = '{cpu}': the emulator can glitch only 32-bit processors")

    def trace(self) -> NDArray[np.uint32]:
        """The address of each instruction of a boot, but for those whose condition fails."""
        return self._trace(self._ffi.NULL)

    def trace_with_reads(self) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
        """The trace, and where in it each byte of the image is first read, or -1 for never."""
        begun = np.zeros(self._board.flash_bytes, np.uint32)
        trace = self._trace(self._ffi.from_buffer("uint32_t[]", begun))
        return trace, begun[memory.flash_layout(self.vector)["image"]].astype(np.int64) - 1

    def _trace(self, first_reads: Any) -> NDArray[np.uint32]:
        self._require_glitches()
        addresses, count = np.empty(_MOST_TRACED, np.uint32), self._ffi.new("size_t *")
        buffer = self._ffi.from_buffer("uint32_t[]", addresses)
        outcome = self._lib.pqb_bench_trace(buffer, count, len(addresses), first_reads, self._board)
        self._expect(self._outcome(outcome))
        if count[0] > _MOST_TRACED:
            raise InputError(
                f"one boot has {count[0]:,} instructions, and at most {_MOST_TRACED:,} can be "
                "glitched: keep the hash outside the emulator, or choose a smaller set"
            )
        return addresses[: count[0]].copy()

    def glitch(self, when: NDArray[np.integer], skip: bool = True) -> NDArray[np.uint8]:
        """A RunOutcome for each of these rising positions in the trace."""
        self._require_glitches()
        outcomes = np.zeros(len(when), np.uint8)
        positions = self._ffi.from_buffer("uint32_t[]", when.astype(np.uint32))
        buffer = self._ffi.from_buffer("uint8_t[]", outcomes)
        arguments = buffer, positions, len(when), skip, self._runner(), self._board
        self._outcome(self._lib.pqb_bench_glitch(*arguments))
        return outcomes

    def _runner(self) -> Any:
        key = self.binary, self._board.flash_bytes, self._board.ram_bytes
        if key not in self._runners:
            if not (runner := self._lib.pqb_bench_open_runner(self._board)):
                raise EmulationError("the emulator could not be set up")
            self._runners[key] = self._ffi.gc(runner, self._lib.pqb_bench_close_runner)
        return self._runners[key]
