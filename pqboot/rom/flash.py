"""External flash, which need not give the same answer twice."""

from dataclasses import dataclass

import numpy as np

from pqboot.rom.bench import Board
from pqboot.rom.binary import Binary
from pqboot.rom.memory import PIECE_BYTES, flash_layout
from pqboot.rom.simulator import RunOutcome, Vector


@dataclass(frozen=True)
class Watched:
    outcome: RunOutcome
    # Counted, for each byte of "public_key", "signature", "context" and "image": the most times
    # that one pass read it.
    reads: dict[str, list[int]]


class FlashBoard(Board):
    """A board that watches its flash."""

    def __init__(self, binary: Binary, vector: Vector, piece_bytes: int = PIECE_BYTES) -> None:
        super().__init__(binary, vector, piece_bytes)
        self._board.checkpoint = binary.functions["pqb_rom_init"]

    def watch(self, later: Vector | None = None, after: int = 1, steady_passes: int = 0) -> Watched:
        """Boots once. In each pass, a byte read `after` times turns into that of `later`.

        Nothing changes in the first `steady_passes`.

        >>> from pqboot.rom import binary, design, vectors
        >>> rom = binary.build(design.Design.parse("LMS256H5W4"))
        >>> set(FlashBoard(rom, vectors.specimen(rom.design.chosen)).watch().reads["signature"])
        {1}
        """
        spans, size = flash_layout(self.vector), self._board.flash_bytes
        changed = np.frombuffer(self._ffi.buffer(self._board.flash, size), np.uint8).copy()
        for name, span in spans.items():
            changed[span] = np.frombuffer(getattr(later or self.vector, name), np.uint8)
        reads = np.zeros(size, np.uint32)
        outcome = self._lib.pqb_bench_watch_flash(
            self._ffi.from_buffer("uint32_t[]", reads),
            self._ffi.from_buffer("uint8_t[]", changed),
            after,
            steady_passes,
            self._board,
        )
        return Watched(self._outcome(outcome), {k: reads[at].tolist() for k, at in spans.items()})
