"""From the inputs of a campaign to its boards, and to the instructions that are skipped on each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from pqboot.rom import vectors
from pqboot.rom.bench import Board, Focus, Outside
from pqboot.rom.binary import Binary
from pqboot.rom.fitted.inputs import Course, Fitted, InputKind, Window
from pqboot.rom.fuses import fuse_vectors
from pqboot.rom.measuring import footprint_of
from pqboot.rom.memory import ram_for
from pqboot.rom.peripheral import DRIVER_FUNCTIONS
from pqboot.rom.simulator import (
    EmulationError,
    RunOutcome,
    Vector,
    WithFailingDriver,
    WithFailingRead,
)
from pqboot.rom.user_binary import UserBinary

_EDGE = 2  # a sample has this many of the first and of the last runs of every instruction
_CONTROLS = 32  # at random, beside the first run of every instruction
_FITTED_SHARE = 10  # a window is short, so it gets this many times fewer random samples
_IMAGE_BLOCKS = 100_000  # of code: more than the emulated hashing of any fitted image needs


def edges(trace: NDArray[np.uint32], first: int, last: int) -> NDArray[np.int64]:
    """The positions in a trace of the `first` and the `last` runs of each address.

    >>> edges(np.array([8, 10, 10, 10, 10, 12]), first=1, last=1).tolist()
    [0, 1, 4, 5]
    """
    order = np.argsort(trace, kind="stable")
    addresses, ranks = trace[order], np.arange(len(trace))
    earlier = ranks - np.searchsorted(addresses, addresses, "left")
    later = np.searchsorted(addresses, addresses, "right") - 1 - ranks
    return np.sort(order[(earlier < first) | (later < last)])


def _drawn(positions: NDArray[np.int64], count: int) -> NDArray[np.int64]:
    return np.random.default_rng(0).choice(positions, min(count, len(positions)), replace=False)


def _within(positions: NDArray[np.int64], spans: Sequence[range]) -> NDArray[np.bool]:
    inside = np.zeros(len(positions), bool)
    for span in spans:
        inside |= (span.start <= positions) & (positions < span.stop)
    return inside


def _interrupted(board: Board) -> Iterator[bytes]:
    """RAM before a boot's first final. Then the same with 2 in one byte that may be a flag, for
    each such byte, since compiled code takes that for false in some tests and true in others."""
    before, after = board.ram_at("pqb_rom_final"), board.checked_run().ram
    yield before
    for at, pair in enumerate(zip(before, after, strict=True)):
        if pair == (1, 0):
            yield vectors.patched(before, at, b"\2")


@dataclass(frozen=True)
class FaultTrial:
    """One input. It has a board for each of the ways in which its RAM is prepared."""

    name: str
    kind: InputKind
    boards: Sequence[Board]
    window: Window
    addresses: NDArray[np.uint32]  # of the instructions in the window

    @property
    def possible(self) -> NDArray[np.int64]:
        return self.window.start + np.arange(len(self.addresses))

    def addresses_at(self, positions: NDArray[np.int64]) -> NDArray[np.uint32]:
        return self.addresses[positions - self.window.start]

    def sampled(self, at_random: int) -> NDArray[np.int64]:
        possible, window = self.possible, self.window
        if self.kind == InputKind.FIXED:
            return np.union1d(edges(self.addresses, _EDGE, _EDGE), _drawn(possible, at_random))
        dense = possible[_within(possible, window.dense)]
        rest = possible[~_within(possible, [*window.dense, *window.sparse])]
        ends = rest[edges(self.addresses_at(rest), window.depth, 1)]
        drawn = _drawn(possible, at_random // (_FITTED_SHARE * len(self.boards)))
        return np.unique(np.concatenate([dense, ends, drawn]))


class Rig:
    """A binary on the bench. It makes a trial only of an input that an undisturbed boot rejects."""

    def __init__(self, binary: Binary, outside: Outside) -> None:
        self._binary, self._outside, design = binary, outside, binary.design
        self._new_board = partial(Board, binary, runners={})
        self._valid = vectors.specimen(design.chosen, prehash=design.prehash)
        if isinstance(binary, UserBinary):
            stack_bytes = Board(binary, self._valid).checked_run().stack_bytes
        else:
            stack_bytes = footprint_of(design).stack_bytes
        self._noise = ram_for(binary.static_bytes + stack_bytes)
        board = self._new_board(self._valid, vectors.PIECE_BYTES, outside, self._noise)
        self._boot = board.checked_run()
        self._patience = 2 * sum(block.runs for block in self._boot.blocks)
        self._controlled: set[tuple[Vector, Focus]] = set()
        trace = board.trace()
        firsts = np.unique(trace, return_index=True)[1]
        spread = np.linspace(0, len(trace) - 1, _CONTROLS, dtype=np.int64)
        self._control(board, np.union1d(firsts, spread))

    @staticmethod
    def _control(board: Board, when: NDArray[np.int64]) -> None:
        """If stopping and resuming lost any state, every skip would seem to be harmless."""
        lost = when[board.glitch(when, skip=False) != RunOutcome.ACCEPTED]
        if len(lost):
            raise EmulationError(
                f"the control failed: a valid boot, resumed at {board.trace()[lost[0]]:#x}, "
                "was not accepted"
            )

    @cached_property
    def fixed_inputs(self) -> list[Vector]:
        """The valid input is among them, on chips whose drivers fail or whose fuses refuse it."""
        design, valid = self._binary.design, self._valid
        found = vectors.near_misses(design.chosen, valid)
        for function in DRIVER_FUNCTIONS if design.share else ():
            refused = replace(valid, name=f"failed {function.rpartition('_')[2]}", valid=False)
            found.append(WithFailingDriver(**vars(refused), failing=function))
        if design.features.serial:
            found.append(WithFailingRead(**vars(replace(valid, name="failed read", valid=False))))
        if design.features.key_slots:
            foreign = vectors.under_another_key(design.chosen, valid)
            found += [each for each in fuse_vectors(design, valid, foreign) if not each.valid]
        return found

    def fixed(self, vector: Vector) -> FaultTrial:
        """RAM is as a valid boot left it, as after a warm reset."""
        setting = vectors.PIECE_BYTES, self._outside, self._boot.ram, self._patience
        board = self._new_board(vector, *setting)
        trace = board.trace()
        return FaultTrial(vector.name, InputKind.FIXED, [board], Window(0, len(trace)), trace)

    def _board(self, fitted: Fitted, vector: Vector, ram: bytes) -> Board:
        # An input that is fitted to the image's hashing has no use for the rest being emulated.
        outside = Outside.ALL_CALLS if fitted.emulated else self._outside
        # Emulating the image's hashing takes more blocks of code than a valid boot on the host.
        setting = fitted.piece_bytes, outside, ram, self._patience + _IMAGE_BLOCKS
        return self._new_board(
            vector,
            *setting,
            focus=fitted.focus,
            beyond=fitted.beyond,
            register_fill=fitted.registers,
        )

    def _rams(self, fitted: Fitted) -> Iterator[bytes]:
        if fitted.fill:
            yield from fitted.filled_rams(len(self._noise))
        elif fitted.warm:
            yield self._board(fitted, fitted.signed, self._noise).checked_run().ram
        elif fitted.interrupted:
            yield from _interrupted(self._board(fitted, fitted.signed, self._noise))
        else:
            yield self._noise

    def fitted(self, fitted: Fitted) -> FaultTrial:
        boards = [self._board(fitted, fitted.vector, ram) for ram in self._rams(fitted)]
        course = Course(self._binary, *boards[0].trace_with_reads())
        for board in boards[1:]:
            board.check()
        window = fitted.window(course)
        window = replace(window, start=max(0, window.start))
        addresses = course.trace[window.start : window.stop].copy()  # a whole trace can be large
        if not len(addresses):
            raise EmulationError(f"the window of the input '{fitted.input}' is empty")
        # A gate that stopped the signed input too would hide every skip that leads to it.
        control = fitted.signed, fitted.focus
        if fitted.gates and control not in self._controlled:
            self._controlled.add(control)
            self._control(self._board(fitted, fitted.signed, self._noise), np.array([window.start]))
        return FaultTrial(fitted.input, fitted.kind, boards, window, addresses)
