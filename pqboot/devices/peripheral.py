"""A profile's [peripheral]: a vendor's hash unit, which stands beside the hashes in software.

It holds one hash at a time, cannot resume one, and is reached through the user's own start, update
and finish. docs/boot-rom.md describes the driver.
"""

from collections.abc import Iterator
from typing import Annotated, Self

from pydantic import model_validator

from pqboot.base.documents import TEXT, Table, choice, real
from pqboot.base.errors import InputError
from pqboot.base.numbers import CYCLES
from pqboot.devices.engines import Placement
from pqboot.model.work import Bill, Hashes, Midstate, Runs, count_line

# pqboot's code around a driver is priced less exactly than the rest. The true time lies between
# these multiples of the estimate. docs/devices.md says how they were measured.
_RANGES = {Placement.NONE: (1.0, 1.0), Placement.IMAGE: (0.95, 1.02), Placement.ALL: (0.70, 1.17)}
# The caller hands the image over in pieces of this size, and each makes up to two updates.
_PIECE_BYTES = 1024
_DIGESTS = {("sha256", 32), ("sha512", 48), ("sha512", 64)}


class DriverPrices(Table):
    """What the user's driver takes for one hash function, from start to finish."""

    call_cycles: Annotated[float, real(CYCLES)]  # for each hash
    block_cycles: Annotated[float, real(CYCLES)]  # for each block, padding included
    update_cycles: Annotated[float, real(CYCLES)] = 0  # for each call of update
    source: Annotated[str, TEXT] = ""

    def charges(self, line: Hashes) -> Iterator[tuple[str, float]]:
        """Yield each term, with the cycles that the driver takes for these hashes."""
        # A pre-hash has no head, so its pieces need no update for a block that straddles two.
        updates = 1 + (1 if line.bulk else 2) * line.streamed / _PIECE_BYTES
        yield "block", count_line(line).compressions * self.block_cycles
        yield "call", line.calls * (self.call_cycles + updates * self.update_cycles)


class Peripheral(Table):
    use: Annotated[Placement | None, choice(Placement)] = None  # None leaves it to the planner
    sha256: DriverPrices | None = None
    sha512: DriverPrices | None = None

    @property
    def prices(self) -> dict[str, DriverPrices]:
        """Return the prices by compression function."""
        stated = {"sha256": self.sha256, "sha512": self.sha512}
        return {function: prices for function, prices in stated.items() if prices}

    @property
    def placement(self) -> Placement:
        return self.use or Placement.IMAGE

    @property
    def cold(self) -> frozenset[str]:
        """Return the functions of which it takes every call, and which so have no midstate."""
        return frozenset(self.prices if self.placement == Placement.ALL else ())

    @property
    def range(self) -> tuple[float, float]:
        """Return the factors by which it widens the bottom and the top of a time's range."""
        return _RANGES[self.placement]

    def split(self, bill: Bill) -> tuple[Bill, Bill]:
        """Return the lines of a verifier's bill that stay in software, and those that go here."""
        has_prehash = any(isinstance(line, Hashes) and line.bulk for line in bill)

        def is_taken(line: Hashes | Midstate | Runs) -> bool:
            if line.primitive.function not in self.prices or self.placement == Placement.NONE:
                return False
            if isinstance(line, Hashes) and line.bulk:
                # The driver starts from no other value than those of SHA-256, -384 and -512.
                return (line.primitive.function, line.bytes_out) in _DIGESTS
            takes_image = isinstance(line, Hashes) and line.role == "message" and not has_prehash
            return takes_image or self.placement == Placement.ALL

        return [x for x in bill if not is_taken(x)], [x for x in bill if is_taken(x)]

    def placement_for(self, bill: Bill) -> Placement:
        """Return what it takes of this bill, which is less than `placement` if it lacks a hash."""
        _, taken = self.split(bill)
        if not taken:
            return Placement.NONE
        is_image = all(isinstance(line, Hashes) and line.role == "message" for line in taken)
        return Placement.IMAGE if is_image else Placement.ALL

    @model_validator(mode="after")
    def _has_a_hash(self) -> Self:
        if not self.prices:
            raise InputError("give the prices of sha256 or sha512, or leave the table out")
        return self
