"""A fitted input: an invalid vector, and the part of its boot in which a skip can matter."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pqboot.base.records import Field
from pqboot.rom import memory
from pqboot.rom.bench import Emulated, Focus, Gate
from pqboot.rom.binary import Binary
from pqboot.rom.simulator import Vector

ALL = "all"  # the `input` of a whole kind that is left out
LEAD = 100  # instructions: enough for the calls that lead to a place, and their arguments


class InputKind(StrEnum):
    """docs/assurance.md says what each is fitted to."""

    FIXED = "fixed"
    RUN = "change in a run"
    BYTE_ORDER = "byte order"
    STRAY_TERM = "stray term"
    CANCELLING = "cancelling changes"
    REPEAT = "repeated data"
    LENGTH = "changed length"
    SHORT_ROUNDS = "rounds cut short"
    PLANTED = "planted state"
    SCHEDULE = "wrong schedule"
    RECORD = "stale record"
    STAGE = "stray stage"
    WARM_RESET = "warm reset"
    FILLED_RAM = "filled RAM"
    CHAIN = "chain ahead"
    CHECKSUM = "high checksum"
    SIBLINGS = "root as sibling"
    ONE_VALUE = "one value throughout"
    LOWER_KEY = "unsigned lower key"
    FEW_TIME = "wrong few-time opening"
    CONDITION = "unmet condition"
    RESPONSE = "long response"
    HINTS = "malformed hints"
    CHALLENGE = "wrong challenge"


@dataclass(frozen=True)
class Course:
    """The undisturbed boot of an input. A position counts the instructions before it."""

    binary: Binary
    trace: NDArray[np.uint32]
    image_reads: NDArray[np.int64]  # for each byte, the position of its first read

    @property
    def end(self) -> int:
        return len(self.trace)

    def entries(self, *functions: str) -> list[int]:
        """The positions at which any of these functions is entered."""
        known = self.binary.functions
        addresses = [known[name] for name in functions if name in known]
        return [int(at) for at in np.flatnonzero(np.isin(self.trace, addresses))]

    def next_entry(self, after: int, *functions: str) -> int:
        """The first of those that is later than `after`, or else the end of the boot."""
        return next((at for at in self.entries(*functions) if at > after), self.end)

    def last_entry(self, before: int, *functions: str) -> int:
        return max(at for at in self.entries(*functions) if at < before)


@dataclass(frozen=True)
class Window:
    """The positions from `start` to `stop`, of which an exhaustive campaign skips every one.

    A sampled campaign skips all that are `dense`, and those that are `sparse` only at random. Of
    the others it skips the first `depth` runs of each address, and the last.
    """

    start: int
    stop: int
    depth: int = 2
    dense: Sequence[range] = ()
    sparse: Sequence[range] = ()


Locator: TypeAlias = Callable[[Course], Window]


@dataclass(frozen=True)
class Fitted:
    """An invalid input that one particular slip of a verifier would take for `signed`."""

    kind: InputKind
    vector: Vector
    signed: Vector
    window: Locator
    gates: tuple[Gate, ...] = ()
    emulated: Emulated = Emulated.AS_USUAL
    warm: bool = False  # whether RAM is as the boot of `signed` left it
    interrupted: bool = False  # whether it is as that boot had it before its first final
    fill: bytes = field(default=b"", repr=False)  # what RAM is filled with instead
    fill_step: int = 4  # the alignment at which a verifier may keep that value
    registers: int = 0  # what the caller of pqb_boot has left in each
    piece_bytes: int = 2 * memory.PIECE_BYTES  # by default, the image comes in one piece
    beyond: bytes = field(default=b"", repr=False)  # what flash holds after the image

    @property
    def input(self) -> str:
        return self.vector.name

    @property
    def focus(self) -> Focus:
        return Focus(self.emulated, self.gates)

    def filled_rams(self, ram_bytes: int) -> list[bytes]:
        """RAM with `fill` over and over, at each of its alignments."""
        period = self.fill + bytes(-len(self.fill) % self.fill_step)
        tiled = period * (ram_bytes // len(period) + 2)
        return [tiled[at : at + ram_bytes] for at in range(0, len(period), self.fill_step)]


@dataclass(frozen=True)
class LeftOut:
    """An input that this design has no counterpart of. It is neither tried nor counted."""

    kind: Annotated[InputKind, Field("Kind")]
    input: Annotated[str, Field("Input")]
    reason: Annotated[str, Field("Why it is left out")]

    def __str__(self) -> str:
        return f"{self.kind if self.input == ALL else self.input}: {self.reason}"


Made: TypeAlias = Fitted | LeftOut
