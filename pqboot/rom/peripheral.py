"""The share of a verifier's hashing that a vendor's peripheral takes. See docs/boot-rom.md."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Self, TypeAlias, TypedDict

from pqboot.devices.engines import Placement
from pqboot.devices.peripheral import Peripheral
from pqboot.model.parameter_set import ParameterSet
from pqboot.model.primitives import Prehash

DRIVER_FUNCTIONS = ("pqb_peripheral_start", "pqb_peripheral_update", "pqb_peripheral_finish")
PERIPHERAL_HASHES = ("sha256", "sha512")

_PREHASHES = ("SHA2-256", "SHA2-384", "SHA2-512")


class DriverWork(TypedDict):
    """What a boot asked of the driver, for one hash function. The blocks include the padding."""

    hashes: int
    updates: int
    blocks: int


WorkByFunction: TypeAlias = Mapping[str, DriverWork]


def driver_cycles(work: WorkByFunction, peripheral: Peripheral) -> float:
    """Returns the cycles that the driver takes for this work, at a profile's prices."""
    prices = peripheral.prices
    return sum(
        counts["hashes"] * prices[function].call_cycles
        + counts["updates"] * prices[function].update_cycles
        + counts["blocks"] * prices[function].block_cycles
        for function, counts in work.items()
    )


@dataclass(frozen=True)
class Share:
    """The hashes of one verifier that go to the peripheral."""

    every_call_of: tuple[str, ...] = ()  # these compression functions of the set
    message: str | None = None  # the function of the message's hash, if that alone goes there
    prehash: Prehash | None = None

    @classmethod
    def of(
        cls,
        chosen: ParameterSet,
        prehash: Prehash | None,
        placement: Placement,
        offered: Collection[str],
    ) -> Self:
        """Returns what a peripheral that has the `offered` functions can take under a placement."""
        if placement == Placement.NONE:
            return cls()
        own = tuple(each.function for each in chosen.primitives)
        shared = tuple(each for each in own if each in offered and placement == Placement.ALL)
        if prehash:
            fits = prehash.name in _PREHASHES and prehash.primitive.function in offered
            return cls(shared, prehash=prehash if fits else None)
        # Where a set has two SHA-2 hashes, the message takes the wider: FIPS 205, section 11.2.2.
        alone = placement == Placement.IMAGE and own[-1] in offered
        return cls(shared, message=own[-1] if alone else None)

    def __bool__(self) -> bool:
        return bool(self.digest_bits)

    def __str__(self) -> str:
        return f"{self.placement} ({', '.join(self.functions)})"

    @property
    def placement(self) -> Placement:
        if self.every_call_of:
            return Placement.ALL
        return Placement.IMAGE if self else Placement.NONE

    @property
    def digest_bits(self) -> list[int]:
        """Returns each value of `bits` that the driver's start is called with."""
        own = (each for each in (*self.every_call_of, self.message) if each)
        bits = {int(function.removeprefix("sha")) for function in own}
        return sorted(bits | ({8 * self.prehash.digest_bytes} if self.prehash else set()))

    @property
    def functions(self) -> tuple[str, ...]:
        named = ("sha256" if bits == 256 else "sha512" for bits in self.digest_bits)
        return tuple(dict.fromkeys(named))
