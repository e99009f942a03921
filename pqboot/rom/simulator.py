"""What it takes to time a binary. bench.py does it in Unicorn, and ibex.py in Verilator."""

from dataclasses import dataclass, field
from enum import IntEnum
from types import MappingProxyType
from typing import NamedTuple, Protocol

from pqboot.base.errors import InputError
from pqboot.devices.traffic import Traffic
from pqboot.rom.peripheral import WorkByFunction


class EmulationError(InputError):
    """An undisturbed boot did not end as it must, so there is no figure to report."""


@dataclass(frozen=True)
class Vector:
    """An input to the verifier, and the right answer."""

    name: str
    valid: bool
    public_key: bytes = field(repr=False)
    signature: bytes = field(repr=False)
    image: bytes = field(repr=False)
    context: bytes = b""
    prehash: int = 0  # the last arc of an OID; `image` is then a digest
    hashed_with: str | None = None  # a pre-hash that is built in, which takes `image` itself


@dataclass(frozen=True)
class WithFailingDriver(Vector):
    """An input on a chip whose hash driver does its work, but reports a failure."""

    failing: str = ""  # the driver's function that returns false


@dataclass(frozen=True)
class WithFailingRead(Vector):
    """An input on a chip whose serial flash gives the right bytes, but reports a failure."""

    part: str = "signature"  # or "public_key"
    at: int = 0  # the byte of it whose read fails


class RunOutcome(IntEnum):
    """enum pqb_outcome"""

    ACCEPTED = 1
    REJECTED = 2
    CRASHED = 3
    STRAYED = 4
    HUNG = 5
    STOPPED = 6  # by the bench, once a fitted input's run has a value that was not signed


def expect(outcome: RunOutcome, vector: Vector, name: str) -> None:
    due = RunOutcome.ACCEPTED if vector.valid else RunOutcome.REJECTED
    if outcome != due:
        raise EmulationError(
            f"{name}: the emulated boot of '{vector.name}' ended as {outcome.name.lower()}, "
            f"not {due.name.lower()}"
        )


class Reads(NamedTuple):
    """What a boot asked of the drivers of serial flash and of the fuses."""

    serial_reads: int = 0
    serial_bytes: int = 0
    fuse_reads: int = 0


class TimedBoot(NamedTuple):
    stack_bytes: int
    instructions: int
    cycles: int
    traffic: Traffic
    wait_cycles: int  # those of the cycles in which it waited for an engine
    # The work of a hash peripheral's driver, whose cycles are not among the others.
    driver: WorkByFunction = MappingProxyType({})
    reads: Reads = Reads()


class Simulator(Protocol):
    """Made from a Binary and a Vector."""

    def timed_run(self) -> TimedBoot:
        """Raises EmulationError unless the boot gives the vector's answer."""
