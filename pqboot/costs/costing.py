"""The cost of a parameter set, or of a grid of them, for one job."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, TypeAlias

from pqboot.base.errors import InputError, quoted
from pqboot.base.numbers import BYTES, SIGNATURES
from pqboot.costs.key_checks import KeyChecks
from pqboot.devices.pricing import Missing, Price, Unpriced, price_bill, price_verification
from pqboot.devices.profile import PASSES, Device, DeviceLike, load_device
from pqboot.devices.ranges import Job, Span, cycles_span
from pqboot.model import work
from pqboot.model.catalog import budget_of, name_of
from pqboot.model.counts import Part
from pqboot.model.grids import lesser
from pqboot.model.parameter_set import ParameterSet
from pqboot.model.primitives import Prehash, find_prehash
from pqboot.model.rapid import parse_rapid
from pqboot.model.stateful import COUNTER, COUNTER_BYTES, RANDOMIZER
from pqboot.model.steps import BOUND_RISK, StepSummary
from pqboot.model.work import Bill
from pqboot.platforms import priced

Quantity: TypeAlias = int | float | str  # text may be 2^24, 2e9 or 128 KiB
Case: TypeAlias = Literal["mean", "bound", "max"]
CASES: tuple[Case, ...] = ("mean", "bound", "max")


def _load_build(device: DeviceLike | None, optimize: str | None) -> Device | None:
    """Return the device, with the prices of the build that `optimize` names, if it names one."""
    if device is None and optimize is not None:
        raise InputError(
            f"optimize = {quoted(optimize)}: selects the build to time, and so needs a device; "
            "give one with --device"
        )
    loaded = None if device is None else priced(load_device(device))
    return loaded.built(optimize) if loaded and optimize is not None else loaded


@dataclass(frozen=True)
class Workload:
    """What is signed, how often, and on which hardware."""

    signatures: int | None = None  # default: what each set is meant for
    message_bytes: int = 32
    prehash: Prehash | None = None
    cache_bytes: int = 0  # the most that the signer may keep
    trials: int = 1  # above 1, stateful signers search for rapidly verifiable signatures
    device: Device | None = None
    signer: Device | None = None
    rapid: str = RANDOMIZER  # what a trial varies: that, or a counter after the image
    overuse_signatures: int | None = None  # after which to give the security too
    digest: Prehash | None = None  # of an image, which the message is or holds. It is not priced
    passes: int | None = None  # that a boot makes, if not as many as the device's profile says
    key_checks: KeyChecks = field(default_factory=KeyChecks)  # which times count, and counts do not

    @classmethod
    def parse(
        cls,
        signatures: Quantity | None = None,
        message_bytes: Quantity = 32,
        prehash: str | None = None,
        cache_bytes: Quantity = 0,
        trials: Quantity = 1,
        device: DeviceLike | None = None,
        signer: DeviceLike | None = None,
        rapid: str | None = None,
        optimize: str | None = None,
        overuse_signatures: Quantity | None = None,
        passes: Quantity | None = None,
    ) -> "Workload":
        if passes is not None and device is None:
            raise InputError(
                f"passes = {quoted(passes)}: counts toward a time, and so needs a device; give "
                "one with --device"
            )
        (count, form), overused = parse_rapid(trials, rapid), overuse_signatures
        return cls(
            None if signatures is None else SIGNATURES.integer("signatures", signatures),
            BYTES.integer("message_bytes", message_bytes),
            None if prehash is None else find_prehash(prehash),
            BYTES.integer("cache_bytes", cache_bytes),
            count,
            _load_build(device, optimize),
            None if signer is None else load_device(signer, field="signer"),
            form,
            None if overused is None else SIGNATURES.integer("overuse_signatures", overused),
            passes=None if passes is None else PASSES.integer("passes", passes),
        )

    @property
    def boot_passes(self) -> int:
        """Return how many times a boot verifies."""
        return self.passes or (self.device.boot_passes if self.device else 1)


class Costs:
    """Each figure is worked out when it is first asked for. On a grid, each is an array."""

    def __init__(self, chosen: ParameterSet, workload: Workload) -> None:
        self.chosen, self.workload = chosen, workload
        self.signatures = budget_of(chosen) if workload.signatures is None else workload.signatures
        self.trials = workload.trials if chosen.takes_trials else 1
        self.prehash = workload.prehash if chosen.post_quantum else None
        self.digest = self.prehash or workload.digest
        self.rapid = workload.rapid if self.trials > 1 else None
        self.message_bytes = workload.message_bytes + COUNTER_BYTES * (self.rapid == COUNTER)
        self.signed_bytes = chosen.signed_bytes(self.message_bytes, self.prehash)

    @cached_property
    def steps(self) -> StepSummary:
        return self.chosen.step_summary(self.signatures, self.trials)

    def capped(self, bits: float) -> float:
        """`bits`, or the collision resistance of the image's digest if that is less."""
        return lesser(bits, float(self.digest.collision_bits)) if self.digest else bits

    def _prehashing(self) -> list[work.Hashes]:
        if not (prehash := self.prehash):
            return []
        return [work.bulk_hash(prehash.primitive, 0, self.message_bytes, prehash.digest_bytes)]

    def _on(self, device: Device | None, bill: Bill) -> Bill:
        bill = [*self._prehashing(), *bill]
        cold = device.without_midstates if device else None
        return work.without_midstates(bill, cold) if cold else bill

    def _verify_work(self, device: Device | None, case: Case) -> Bill:
        """Return the scheme's own work, with only the runs that the device's engine can take."""
        chosen = self.chosen if case == "mean" else self.chosen.at_worst()
        bill = chosen.verify_work(getattr(self.steps, case), self.signed_bytes)
        accelerated = device.accelerates if device else None
        if accelerated is not None and chosen.scheme not in accelerated:
            return work.without_runs(bill)
        return bill

    def verify_bill(self, case: Case) -> Bill:
        device = self.workload.device
        return self._on(device, self._verify_work(device, case))

    def verify_price(self, case: Case) -> Price:
        """Raises Unpriced where the device lacks a constant."""
        device, checks = self.workload.device, self.workload.key_checks
        assert device
        bill = self.verify_bill(case) + checks.bill(self.chosen)
        price = price_verification(self.chosen, bill, device)
        if not checks or not device.own_code:
            return price
        on_keys = price.hashing.get(Part.KEY, 0) + checks.cycles(self.chosen)
        return replace(price, hashing=price.hashing | {Part.KEY: on_keys})

    def verify_ms(self, case: Case) -> float:
        cycles = self.verify_price(case).cycles
        assert self.workload.device
        return self.workload.device.ms(cycles)

    @cached_property
    def device_as_used(self) -> Device:
        """Return the device, with its peripheral put to no more use than this set can make."""
        device = self.workload.device
        assert device
        return device.as_used_by(self.verify_bill("mean")) if device.peripheral else device

    def verify_ms_high(self, bound_ms: float | None = None) -> float:
        """Return the time of a pass as a deadline counts it: at the top of the error range.

        Where the profile has no known error, that is the estimate itself. Raises Unpriced where
        even the estimate is only a lower bound, or is for another processor. A caller that
        has the estimate already gives it as `bound_ms`.
        """
        estimate = self.verify_ms("bound") if bound_ms is None else bound_ms
        device = self.workload.device
        assert device
        if device.has_partial_price(self.chosen):
            raise Unpriced(Missing.PARTIAL, (name_of(self.chosen),))
        if device.as_measured.cpu not in (None, device.cpu):
            raise Unpriced(Missing.OTHER_CPU, ("a verification",))
        if device.accuracy.rivals:
            return device.ms(self.verify_span(device).high)
        return estimate * self.device_as_used.margin

    def verify_span(self, device: Device) -> Span:
        # Each rival has its own way with midstates, so the device's is not applied.
        bill = self._on(None, self._verify_work(device, "bound"))
        bill += self.workload.key_checks.bill(self.chosen)
        return cycles_span(Job.verifying(self.chosen, bill, device), device)

    def sign_bill(self, cached: bool = False) -> Bill:
        """For the mean digest. A `cached` HSS or XMSS^MT signer is within its current trees."""
        chosen, stateful = self.chosen.hash_based, self.chosen.with_state
        assert chosen
        trials, length, searching = self.trials, self.signed_bytes, Bill()
        if self.rapid == COUNTER and self.prehash:  # the counter is under the pre-hash
            searching = [work.retries(line, trials, COUNTER_BYTES) for line in self._prehashing()]
        elif self.rapid == COUNTER and stateful:
            searching, trials = stateful.counter_work(length, trials), 1
        depth = chosen.bottom_cache_depth(self.workload.cache_bytes) if cached else 0
        if cached and stateful:
            bill = stateful.bottom_work(stateful.mean_steps(-1, self.trials), length, depth, trials)
        else:
            bill = chosen.sign_work(self.steps.mean, length, depth, trials)
        return self._on(self.workload.signer, bill + searching)

    def recheck_bill(self) -> Bill:
        """What a stateless signer does after it has signed and verified, to catch its own fault."""
        chosen = self.chosen.hash_based
        assert chosen
        bill, signer = chosen.recheck_work(self.signed_bytes), self.workload.signer
        return work.without_midstates(bill, signer.without_midstates) if signer else bill

    def with_tries_bound(self) -> "Costs":
        """With the tries that all of a key's signatures stay under, but for BOUND_RISK."""
        if not self.chosen.grinding_counts:
            return self
        return Costs(self.chosen.with_tries_bound(BOUND_RISK / self.signatures), self.workload)

    def opening_bill(self) -> Bill:
        """What the signature that opens a new tree at every lower level does besides."""
        if not (chosen := self.chosen.with_state):
            return []
        steps = [chosen.mean_steps(level) for level in range(chosen.trees - 1)]
        return chosen.opening_work(steps, chosen.cache_depths(self.workload.cache_bytes))

    def signer_seconds(self, bill: Bill) -> float:
        """Raises Unpriced where the signer lacks a constant."""
        signer = self.workload.signer
        assert signer
        cycles = price_bill(work.without_midstates(bill, signer.cold), signer).cycles
        return cycles / signer.clock_mhz / 1e6
