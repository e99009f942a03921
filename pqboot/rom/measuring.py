"""Code, stack, instructions and bus words of a cross-compiled verifier."""

import random
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Self, TypeAlias, Unpack

from pqboot.base.errors import InputError, one_of
from pqboot.base.numbers import Range
from pqboot.base.records import INLINE, Field, counted, estimated, measured, to_frame
from pqboot.devices.peripheral import Peripheral
from pqboot.devices.processors import Processor
from pqboot.devices.traffic import Traffic
from pqboot.model.catalog import SetLike
from pqboot.model.parameter_set import ParameterSet
from pqboot.rom import vectors
from pqboot.rom.adoption import binary_for
from pqboot.rom.bench import Board, Outside
from pqboot.rom.binary import Binary, build
from pqboot.rom.design import Design, DesignOptions, Label
from pqboot.rom.ibex import IbexBoard
from pqboot.rom.peripheral import driver_cycles
from pqboot.rom.simulator import Simulator, TimedBoot, Vector
from pqboot.rom.steering import SteeredBoard
from pqboot.rom.user_binary import UserBinary

if TYPE_CHECKING:
    import pandas as pd

SIMULATORS: dict[str, Callable[[Binary, Vector], Simulator]] = {"unicorn": Board, "rtl": IbexBoard}
DEFAULT_SIMULATOR = "unicorn"
_MESSAGE_BYTES = Range(0, 2**24, is_bytes=True)

_TABLE_SETS = (
    *("LMS256H15W4", "LMS_SHA256_M24_H20/LMOTS_SHA256_N24_W8", "HSS256L3oW8", "XMSS-SHA2_16_256"),
    *("SLH-DSA-SHA2-128s", "SLH-DSA-SHAKE-128s", "SLH-DSA-SHA2-256s", "SLH-DSA-SHA2-128-24"),
    *("ML-DSA-44", "ML-DSA-65", "ML-DSA-87"),
)

Instructions: TypeAlias = Annotated[int, counted("Instructions")]
Cycles: TypeAlias = Annotated[int, estimated("Cycles")]
WaitCycles: TypeAlias = Annotated[int, estimated("Of which waiting for the engine")]


@dataclass(frozen=True)
class Footprint:
    """Measured, with the caller included. The key, signature and image stay in flash.

    Any drivers are the user's, so neither their code nor their stack is counted.
    """

    code_bytes: Annotated[int, measured("Code", "bytes")]
    code_bytes_without_hash: Annotated[int, measured("Without the hash")]
    stack_bytes: Annotated[int, measured("Stack", "bytes")]
    ram_bytes: Annotated[int, measured("RAM", "bytes")]  # with every buffer that it needs
    binary_sha256: Annotated[str, Field("SHA-256 of the binary")] = field(repr=False)


@dataclass(frozen=True)
class DriverFigures:
    """What a boot asks of the user's driver, which no other figure includes."""

    driver_hashes: Annotated[int, counted("Hashes given to the driver")]
    driver_updates: Annotated[int, counted("Updates given to the driver")]
    driver_blocks: Annotated[int, counted("Blocks given to the driver")]
    # These two are unknown without a profile's prices.
    driver_cycles: Annotated[int | None, estimated("Cycles in the driver")]
    cycles_with_driver: Annotated[int | None, estimated("Cycles with the driver")]

    @classmethod
    def of(cls, boot: TimedBoot, prices: Peripheral | None) -> Self:
        cycles = round(driver_cycles(boot.driver, prices)) if prices else None
        return cls(
            sum(work["hashes"] for work in boot.driver.values()),
            sum(work["updates"] for work in boot.driver.values()),
            sum(work["blocks"] for work in boot.driver.values()),
            cycles,
            None if cycles is None else boot.cycles + cycles,
        )


@dataclass(frozen=True)
class ReadFigures:
    """What a boot asks of the user's drivers of flash and fuses, whose time is in no figure."""

    serial_reads: Annotated[int, counted("Reads of serial flash")]
    serial_bytes: Annotated[int, counted("Read from serial flash", "bytes")]
    fuse_reads: Annotated[int, counted("Words read from the fuses")]


@dataclass(frozen=True)
class Measurement:
    label: Annotated[Label, INLINE]
    simulator: Annotated[str, Field("Simulator")]
    passes: Annotated[int, Field("Passes")]
    message_bytes: Annotated[int, Field("Message", "bytes")]
    footprint: Annotated[Footprint, INLINE]
    instructions: Instructions
    instructions_invalid: Annotated[int, counted("Instructions to reject")]
    cycles: Cycles
    wait_cycles: WaitCycles
    traffic: Annotated[Traffic, INLINE]
    driver: Annotated[DriverFigures | None, INLINE] = None
    reads: Annotated[ReadFigures | None, INLINE] = None


@dataclass(frozen=True)
class FootprintRow:
    label: Annotated[Label, INLINE]
    footprint: Annotated[Footprint, INLINE]
    instructions: Instructions
    cycles: Cycles


def _footprint(binary: Binary, stack_bytes: int) -> Footprint:
    """The linker refuses any writable global but the caller's buffer."""
    size, ram_bytes = binary.code_bytes, stack_bytes + len(binary.buffer)
    return Footprint(size, size - binary.hash_bytes, stack_bytes, ram_bytes, binary.sha256)


@lru_cache(maxsize=256)
def footprint_of(design: Design) -> Footprint:
    """A random signature reaches every frame that a valid one does, and in one pass."""
    binary, decoy = build(design), vectors.decoy(design.chosen, prehash=design.prehash)

    def stack_bytes(skew: int) -> int:
        if ground := design.chosen.example_digests():  # or it would be refused at its first counter
            board: Board = SteeredBoard(binary, decoy, ground.values, skew, Outside.REPEATS)
        else:
            board = Board(binary, decoy, outside=Outside.REPEATS, skew=skew)
        return board.checked_run().stack_bytes

    # On a 64-bit processor, inputs that are not aligned can take a deeper path.
    skews = (0, 1) if design.build.cpu.target.architecture.pointer_bytes == 8 else (0,)
    depths = [stack_bytes(skew) for skew in skews]
    if design.features.self_test:  # which a steered boot leaves out
        depths.append(Board(binary, decoy, outside=Outside.REPEATS).checked_run().stack_bytes)
    return _footprint(binary, max(depths))


def footprint(
    chosen: SetLike,
    cpu: str | None = None,
    *,
    elf: str | Path | None = None,
    prefix: str | None = None,
    **options: Unpack[DesignOptions],
) -> Footprint:
    """The ROM and RAM that a verifier of this set takes.

    `design.DesignOptions` describes the options, and `measure` describes `elf` and `prefix`.

    >>> footprint("LMS256H15W4").code_bytes < footprint("SLH-DSA-SHA2-128s").code_bytes
    True
    """
    binary = binary_for(chosen, cpu, elf, prefix, **options)
    if not isinstance(binary, UserBinary):
        return footprint_of(binary.design)
    valid = vectors.specimen(binary.design.chosen, prehash=binary.design.prehash)
    return _footprint(binary, Board(binary, valid).checked_run().stack_bytes)


def image_of(message_bytes: int | str) -> bytes:
    return random.Random(0).randbytes(_MESSAGE_BYTES.integer("message_bytes", message_bytes))


def measurement(
    verifier: Design | Binary,
    message_bytes: int | str = 32,
    simulator: str = DEFAULT_SIMULATOR,
) -> Measurement:
    """Boots one valid image, and the same with a bit of its signature flipped."""
    image, board = image_of(message_bytes), SIMULATORS[one_of("simulator", simulator, SIMULATORS)]
    binary = build(verifier) if isinstance(verifier, Design) else verifier
    if isinstance(binary, UserBinary) and board is not Board:
        raise InputError("elf: only the default simulator can run your own binary")
    design = binary.design
    valid = vectors.specimen(design.chosen, image, design.prehash)
    signature = vectors.flipped(valid.signature, 20)  # in no scheme is this part of a typed field
    invalid = replace(valid, name="invalid", valid=False, signature=signature)
    accepted, rejected = (board(binary, vector).timed_run() for vector in (valid, invalid))
    return Measurement(
        binary.label,
        simulator.lower(),
        design.level.passes,
        len(image),
        _footprint(binary, max(accepted.stack_bytes, rejected.stack_bytes)),
        accepted.instructions,
        rejected.instructions,
        accepted.cycles,
        accepted.wait_cycles,
        accepted.traffic,
        DriverFigures.of(accepted, design.driver_prices) if design.share else None,
        ReadFigures(*accepted.reads) if design.features.drivers else None,
    )


def measure(
    sets: SetLike | Iterable[SetLike],
    cpu: str | None = None,
    *,
    message_bytes: int | str = 32,
    simulator: str = DEFAULT_SIMULATOR,
    elf: str | Path | None = None,
    prefix: str | None = None,
    **options: Unpack[DesignOptions],
) -> "pd.DataFrame":
    """One row for each set. Counts are for one valid signature, over all of its passes.

    With `simulator="rtl"`, they come from Ibex and the accelerator in Verilator. An `elf` is a
    program that you built from the export, which is then measured in place of pqboot's build. If
    it holds one verifier under several prefixes, `prefix` picks one.

    >>> once, twice = measure("LMS256H5W4", hardening="none"), measure("LMS256H5W4")
    >>> print(round(twice.instructions[0] / once.instructions[0], 2))
    2.0
    """
    names = [sets] if isinstance(sets, str | ParameterSet) else sets
    binaries = [binary_for(name, cpu, elf, prefix, **options) for name in names]
    return to_frame([measurement(binary, message_bytes, simulator) for binary in binaries])


def footprint_table(sets: Iterable[SetLike] = _TABLE_SETS) -> list[FootprintRow]:
    """The usual candidates on each processor, hashing in software.

    >>> [str(row.label.cpu) for row in footprint_table(["LMS256H15W4"])]
    ['cortex-m4', 'rv32imc']
    """
    cpus = Processor.CORTEX_M4, Processor.RV32IMC  # both kinds of Ibex run the same binary
    runs = (measurement(Design.parse(name, cpu)) for name in sets for cpu in cpus)
    return [FootprintRow(run.label, run.footprint, run.instructions, run.cycles) for run in runs]
