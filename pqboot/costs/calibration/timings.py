"""Measured timings, and the work that each of them is of."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypeAlias

from pqboot.costs.costing import Costs, Workload
from pqboot.devices.pricing import long_messages, usage
from pqboot.devices.profile import Device
from pqboot.devices.ranges import Job
from pqboot.model import work
from pqboot.model.catalog import hash_based_set, name_of
from pqboot.model.parameter_set import ParameterSet
from pqboot.model.primitives import FUNCTIONS, Prehash

# A constant of a profile: a function and one of its terms, or a set's name and OPERATION.
Term: TypeAlias = tuple[str, str]
OPERATION = "operation"
LONG_MESSAGE_BYTES = 1024  # from here on, a timing shows the rate of hashing an image
_MOST_NAMED = 12


@dataclass(frozen=True)
class Timing:
    """The mean time of one operation."""

    chosen: ParameterSet | Prehash  # or a bare hash of the message, whose operation is `hash`
    cycles: float
    operation: str = "verify"
    message_bytes: int = 32
    prehash: Prehash | None = None
    restores_state: bool = True  # false where this run did not, on hardware that can
    # `fit`; `held-out`, which counts toward the error; or `other`, of other code or silicon.
    use: str = "fit"
    source: str = ""
    line: int = field(default=0, compare=False)
    padded: bool | None = None  # It is false for a bare hash whose padding was not hashed.
    implementation: str = ""

    @property
    def name(self) -> str:
        return self.chosen.name if isinstance(self.chosen, Prehash) else name_of(self.chosen)

    @property
    def has_arithmetic(self) -> bool:
        return not isinstance(self.chosen, Prehash) and self.chosen.has_arithmetic

    @property
    def job(self) -> tuple[object, ...]:
        """What was timed."""
        return self.chosen, self.operation, self.message_bytes, self.prehash, self.restores_state

    @cached_property
    def short_hashes(self) -> frozenset[str]:
        """The functions on which it shows the cost of a short hash, such as a chain's step."""
        chosen = self.chosen
        if isinstance(chosen, Prehash):
            most = max(chosen.primitive.block_bytes, work.SHORT_MESSAGE_BYTES)
            return frozenset([chosen.primitive.function] if self.message_bytes <= most else [])
        lines = [] if chosen.has_arithmetic else chosen.verify_work(1, 0)
        return frozenset(line.primitive.function for line in lines)

    @property
    def sponge_block_bytes(self) -> int | None:
        """The size of a block, if it puts a long message through SHA-3 or SHAKE."""
        hashes = (line.primitive for line in long_messages(self._bill))
        return next((each.block_bytes for each in hashes if each.function == "keccak"), None)

    @cached_property
    def _bill(self) -> work.Bill:
        chosen = self.chosen
        if isinstance(chosen, Prehash):
            length = self.message_bytes
            if self.padded is False:  # This is the longest message that pads to as many blocks.
                length = max(0, length - chosen.primitive.padding_bytes)
            return [work.bulk_hash(chosen.primitive, 0, length, chosen.digest_bytes)]
        if (prehash := self.prehash) and not chosen.post_quantum:
            # The pre-hash takes the place of the set's usual digest of the image.
            return [work.bulk_hash(prehash.primitive, 0, self.message_bytes, prehash.digest_bytes)]
        costs = Costs(chosen, Workload(1, self.message_bytes, self.prehash))
        if self.operation == "keygen":
            bill = hash_based_set(chosen).keygen_work()
        else:
            bill = costs.sign_bill() if self.operation == "sign" else costs.verify_bill("mean")
        return bill if self.restores_state else work.without_midstates(bill, FUNCTIONS)

    def bill(self, device: Device) -> work.Bill:
        return work.without_midstates(self._bill, device.cold)

    def charged(self, device: Device) -> Job:
        if isinstance(self.chosen, Prehash):
            return Job(self._bill)
        return Job.verifying(self.chosen, self._bill, device)

    def quantities(self, device: Device) -> dict[Term, float]:
        """What each of the device's constants is multiplied by. Raises Unpriced."""
        job, found = self.charged(device), defaultdict[Term, float](float)
        if job.operation:
            found[job.operation, OPERATION] = 1
        bill = work.without_midstates(job.bill, device.cold)
        for use, quantity in usage(bill, device.kinds).items():
            found[use.function, use.term] += quantity
        return dict(found)


class UnusedTiming(NamedTuple):
    """A row that the profile does not use."""

    line: int
    what: str
    reason: str


class Rows(NamedTuple):
    """Every row of a file, and remarks on how they were read."""

    timings: list[Timing]
    left_out: list[UnusedTiming]
    notes: list[str]

    def without(self, unusable: Collection[Timing], reason: str) -> "Rows":
        kept = [each for each in self.timings if each not in unusable]
        gone = (each for each in self.timings if each in unusable)
        return Rows(kept, [*self.left_out, *(left_out(x, reason) for x in gone)], self.notes)


def left_out(timing: Timing, reason: str) -> UnusedTiming:
    is_hash = isinstance(timing.chosen, Prehash)
    detail = f"{timing.message_bytes:,} bytes" if is_hash else timing.operation
    return UnusedTiming(timing.line, f"{timing.name}, {detail}", reason)


def by_reason(rows: Iterable[UnusedTiming], most: int | None = _MOST_NAMED) -> Iterator[str]:
    """Yields a clause for each reason, which names its rows, or the first `most` of them."""
    groups = defaultdict(list)
    for line, what, reason in sorted(rows):
        groups[reason].append(
            f"line {line} ({' '.join(what.split())[:80]})" if what else f"line {line}"
        )
    for reason, names in groups.items():
        more = f" and {len(names) - most} more" if most and len(names) > most else ""
        yield f"{', '.join(names[:most])}{more}: {reason}"
