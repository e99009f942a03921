"""What a verdict takes for granted, because neither the scenario nor its profile settles it.

Anything that could overturn a pass belongs here, and so in the verdict's own line. A caveat is
for what is worth knowing even if every assumption holds.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from pqboot import reference
from pqboot.board.version import code_version
from pqboot.costs.record import Remark
from pqboot.devices.board import TimedBoard
from pqboot.devices.engines import Placement
from pqboot.devices.pricing import spelled
from pqboot.model.catalog import name_of
from pqboot.model.parameter_set import ParameterSet
from pqboot.plan.choice import StagePlan
from pqboot.plan.image_once import is_in_memory
from pqboot.plan.measured import is_set_aside, measured_pass
from pqboot.plan.stage import Stage
from pqboot.plan.timing import StageCost
from pqboot.platforms import can_simulate
from pqboot.rom.hardening import IMAGE_ONCE


class Assumed(Enum):
    CLASSICAL_IS_ENOUGH = auto()
    UNREVIEWED = auto()
    RELEASE = auto()
    BUILD_OPTION = auto()
    TARGET_CODE = auto()
    NO_FLASH_TIME = auto()
    IN_OWN_FLASH = auto()
    NO_WAIT_STATES = auto()
    LIKE_SIMULATOR = auto()
    SAME_AT_CLOCK = auto()
    SAME_AS_VERSION = auto()
    EDITS_OVER_TIMING = auto()
    DRIVER = auto()
    SAME_ON_CPU = auto()
    ONE_PASS = auto()
    NOT_RUN = auto()
    NOT_CHECKED = auto()
    NO_ERROR = auto()
    BORROWED_PRICE = auto()
    ERROR_OF_BASE = auto()
    ERROR_OF_OTHER_WORK = auto()
    NOT_MAPPED = auto()
    ROOM_FOR_COPY = auto()
    NO_DRIVER_TIME = auto()
    NO_DRIVER_SIZE = auto()
    SLOTS_BY_SIGNER = auto()
    IMAGE_IN_MEMORY = auto()
    ROOM_IN_CHAIN = auto()


class Assumption(NamedTuple):
    what: Assumed
    subject: str = ""  # the set, target, setting or hash function that it is about


@dataclass(frozen=True)
class Assumptions:
    """All those of one verdict."""

    each: tuple[Assumption, ...] = ()


def functions_used(stage: Stage, chosen: ParameterSet) -> list[str]:
    """Return the compression functions whose prices the stage's times depend on."""
    primitives = [*chosen.primitives, *(stage.hybrid.primitives if stage.hybrid else ())]
    if stage.prehash:
        primitives.append(stage.prehash.primitive)
    functions = [each.function for each in primitives]
    if stage.verify_at == "install":
        functions.append("sha256")
    return [each for each in dict.fromkeys(functions) if each in stage.device.hashes]


def _about_the_target(stage: Stage, chosen: ParameterSet) -> Iterator[Assumption]:
    if not (target := stage.target):
        return
    if target.provisional:
        yield Assumption(Assumed.RELEASE, target.name)
    for option in target.build_option:
        if option.is_needed(chosen, stage.prehash):
            yield Assumption(Assumed.BUILD_OPTION, option.setting)
    if stage.builds:
        yield Assumption(Assumed.TARGET_CODE, target.name)


def _uses_changed_prices(stage: Stage, chosen: ParameterSet) -> bool:
    """Return whether a price that the stage pays is not the one that its base was measured with."""
    now, then = stage.device, stage.device.as_measured
    functions = (key for key in functions_used(stage, chosen) if not now.hashes[key].borrowed)
    names = (name_of(each) for each in (chosen, stage.hybrid) if each)
    return (
        now.accelerates != then.accelerates
        or "own_code" in now.stated
        or any(now.hash_prices[key] != then.hash_prices.get(key) for key in functions)
        or any(
            now.operations[x].cycles != then.operations[x].cycles
            for x in names
            if x in then.operations
        )
    )


def _about_the_error(stage: Stage, chosen: ParameterSet, record: StageCost) -> Iterator[Assumption]:
    device = stage.device
    borrowed = [key for key in functions_used(stage, chosen) if device.hashes[key].borrowed]
    for function in borrowed:
        yield Assumption(Assumed.BORROWED_PRICE, spelled(function))
    if device.accuracy.margin == 1 and not device.accuracy.rivals:
        yield Assumption(Assumed.NO_ERROR)
        return
    if _uses_changed_prices(stage, chosen):
        yield Assumption(Assumed.ERROR_OF_BASE)
    remarks = {note.remark for note in record.cost.note}
    if remarks & {Remark.EXTRAPOLATED, Remark.UNTIMED_PRICE}:
        yield Assumption(Assumed.ERROR_OF_OTHER_WORK, "this set")
    if stage.hybrid and name_of(stage.hybrid) in device.accuracy.excludes:
        yield Assumption(Assumed.ERROR_OF_OTHER_WORK, name_of(stage.hybrid))


def _about_the_board(board: TimedBoard, clock_mhz: float) -> Iterator[Assumption]:
    if board.simulator:
        yield Assumption(Assumed.LIKE_SIMULATOR, board.simulator)
    if clock_mhz != board.clock_mhz:  # Flash needs more wait states at a faster one.
        yield Assumption(Assumed.SAME_AT_CLOCK, f"{board.clock_mhz:g}")
    if board.version != code_version():
        yield Assumption(Assumed.SAME_AS_VERSION, board.version)


def _about_the_time(stage: Stage, chosen: ParameterSet, record: StageCost) -> Iterator[Assumption]:
    board = stage.device.board
    memory = stage.device.includes_flash
    if not stage.flash_bytes_per_second and not (memory and stage.memory_mapped):
        # A profile's memory has the time to read an image that lies in it.
        is_own = memory and not stage.build.serial
        yield Assumption(Assumed.IN_OWN_FLASH if is_own else Assumed.NO_FLASH_TIME)
    if stage.build.key_slots:
        yield Assumption(Assumed.NO_DRIVER_TIME)
    if board:
        yield from _about_the_board(board, stage.device.clock_mhz)
        if is_set_aside(stage, chosen):
            yield Assumption(Assumed.EDITS_OVER_TIMING)
    elif stage.device.own_code:
        if not memory:
            yield Assumption(Assumed.NO_WAIT_STATES)
        elif stage.device.platform["memory"] and stage.device.clock_mhz > stage.profile.clock_mhz:
            yield Assumption(Assumed.SAME_AT_CLOCK, f"{stage.profile.clock_mhz:g}")
    elif stage.device.as_measured.cpu not in (None, stage.cpu):
        yield Assumption(Assumed.SAME_ON_CPU, str(stage.cpu))
    if stage.placement != Placement.NONE and not measured_pass(stage, chosen):
        yield Assumption(Assumed.DRIVER)
    if stage.passes == 1 and not stage.stated_passes:
        yield Assumption(Assumed.ONE_PASS)
    if stage.builds and not board and not can_simulate():
        yield Assumption(Assumed.NOT_RUN)
    if not reference.available():
        yield Assumption(Assumed.NOT_CHECKED)
    yield from _about_the_error(stage, chosen, record)


def _about_the_sizes(stage: Stage) -> Iterator[Assumption]:
    if stage.limits.max_ram_bytes and stage.memory_mapped is None and not stage.build.serial:
        yield Assumption(Assumed.NOT_MAPPED)
    if stage.limits.max_ram_bytes and stage.copy_to_ram:
        yield Assumption(Assumed.ROOM_FOR_COPY)
    drivers = {"flash": stage.build.serial, "fuses": stage.build.key_slots}
    leaves_out = any(
        getattr(stage.limits, f"max_{size}") and getattr(stage.build, f"other_{size}") is None
        for size in ("code_bytes", "stack_bytes", "ram_bytes")
    )
    if leaves_out:
        yield from (Assumption(Assumed.NO_DRIVER_SIZE, name) for name in drivers if drivers[name])


def assumptions(plan: StagePlan) -> Assumptions:
    """Return those of the stage's verdict, for its recommended set or else its nearest."""
    if not (chosen := plan.shown_set) or not (record := plan.shown):
        return Assumptions()
    stage, found = plan.built_stage, []
    if stage.hybrid and stage.classical_half_is_enough and stage.accepts_either:
        found.append(Assumption(Assumed.CLASSICAL_IS_ENOUGH, name_of(stage.hybrid)))
    if chosen.caution:
        found.append(Assumption(Assumed.UNREVIEWED, chosen.family))
    if stage.build.key_slots and stage.signatures_per_image > 1:  # Else one key could sign for all.
        found.append(Assumption(Assumed.SLOTS_BY_SIGNER))
    if stage.hardening == IMAGE_ONCE and not is_in_memory(stage):
        found.append(Assumption(Assumed.IMAGE_IN_MEMORY))
    found += _about_the_target(stage, chosen)
    if record.time.check_ms is not None or record.time.boot_ms is not None:
        found += _about_the_time(stage, chosen, record)
    if stage.builds:
        found += _about_the_sizes(stage)
    if plan.chosen and not plan.chain.is_whole and plan.chain.rules:
        found.append(Assumption(Assumed.ROOM_IN_CHAIN))
    return Assumptions(tuple(found))
