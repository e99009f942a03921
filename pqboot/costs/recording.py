"""The cost record of one set. That of a grid has an array in each field, and NaN for an unknown."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, reduce
from typing import cast

import numpy as np

from pqboot.base.records import declared, entries
from pqboot.costs.costing import CASES, Costs, Workload
from pqboot.costs.record import (
    Compact,
    Cost,
    Grinding,
    Headroom,
    Note,
    Overuse,
    Remark,
    SignerTimes,
    Signing,
    VerifierTimes,
)
from pqboot.devices.engines import Placement
from pqboot.devices.pricing import Missing, Price, Unpriced, usage
from pqboot.devices.profile import Device
from pqboot.devices.ranges import Job
from pqboot.model import work
from pqboot.model.catalog import Entry, describe
from pqboot.model.counts import Count, Part, total
from pqboot.model.grids import is_axis, known_where, real
from pqboot.model.parameter_set import ParameterSet
from pqboot.model.primitives import FUNCTIONS
from pqboot.model.rapid import check_trials
from pqboot.model.stateful import RANDOMIZER

_WIDE_RANGE = 2  # a range whose top is this many times its bottom gets a note
_LEGACY_BITS = 112  # the least strength that SP 800-57 part 1 allows
SYMBOLS = ("hash", "n", "h", "d", "a", "k", "lg_w")


class Recorder:
    """Works out a record part by part, since a search may need one field of a million rows."""

    def __init__(self, costs: Costs) -> None:
        self._costs, self._chosen, self._workload = costs, costs.chosen, costs.workload
        self._notes: list[Note] = []

    @cached_property
    def _entry(self) -> Entry:
        return describe(self._chosen)

    def _note(self, remark: Remark, where: object = True, subject: float | None = None) -> None:
        if not isinstance(where, np.ndarray):
            self._notes += [Note(remark, subject)] if where else []
        elif where.any():
            self._notes.append(Note(remark, subject, rows=where))

    @cached_property
    def _own_bits(self) -> float:
        return self._chosen.security_bits(self._costs.signatures)

    @cached_property
    def _counts(self) -> tuple[Count, dict[str, float]]:
        counts = work.tally(self._costs.verify_bill("mean"))
        shares = dict.fromkeys((*FUNCTIONS[:3], *Part), 0.0)
        for groups, count in counts.items():
            for group in groups:
                shares[group] = shares.get(group, 0.0) + count.compressions
        return total(counts.values()), shares

    def figure(self, name: str) -> float:
        """Return one numeric field, or raise Unpriced if it is unknown.

        A field that searches often use is a property of this class, and is worked out alone. Any
        other is read from the part of the record that holds it.
        """
        found = getattr(self, name) if hasattr(type(self), name) else self._field(name)
        if found is None:
            reasons = (note.subject for note in self._notes if isinstance(note.subject, Unpriced))
            raise next(reasons, Unpriced(Missing.FIELD, (name,)))
        return cast(float, found)

    def _field(self, name: str) -> object:
        costs, chosen = self._costs, self._chosen
        for kind, part in (
            (Headroom, "_reserve"),
            (Overuse, "_overuse"),
            (Signing, "_signing"),
            (Grinding, "_grinding"),
            (SignerTimes, "_signer_times"),
            (VerifierTimes, "_verifier_times"),
        ):
            if name in declared(kind):
                return getattr(getattr(self, part), name, None)
        if name in (*SYMBOLS, *declared(Compact)):
            return chosen.symbols().get(name)
        if name in ("security_bits", "quantum_bits"):
            bits = costs.capped(self._own_bits)
            return bits if name == "security_bits" else chosen.quantum_bits(bits)
        found = {key: value for key, _, value in entries(self._head(np.nan))}
        return found.get(name, 0.0)  # the share of a function that it lacks

    @property
    def signature_bytes(self) -> int:
        return self._chosen.signature_bytes

    @property
    def public_key_bytes(self) -> int:
        return self._chosen.public_key_bytes

    @property
    def security_margin_bits(self) -> float | None:
        return self._chosen.margin_bits(self._costs.signatures)

    @property
    def verify_compressions_bound(self) -> float:
        return work.compressions(self._costs.verify_bill("bound"))

    @property
    def sign_calls(self) -> float:
        return work.calls(self._costs.sign_bill())

    @property
    def sign_seconds(self) -> float:
        return self._costs.signer_seconds(self._costs.sign_bill(cached=True))

    def _head(self, bits: float) -> Cost:
        """Return the record without its parts on reserve, overuse, signing and time."""
        costs, chosen, symbols = self._costs, self._chosen, self._chosen.symbols()
        whole, shares = self._counts
        own = {key: symbols.get(key) for key in declared(Compact)}
        return Cost(
            self._entry.name,
            chosen.scheme,
            self._entry.status,
            chosen.stateful,
            **{key: symbols.get(key) for key in SYMBOLS},
            compact=Compact(**own) if own.keys() & symbols.keys() else None,
            signature_bytes=self.signature_bytes,
            public_key_bytes=self.public_key_bytes,
            signatures=costs.signatures,
            security_bits=bits,
            quantum_bits=chosen.quantum_bits(bits),
            nist_category=self._category(),
            reserve=Headroom(),
            overuse=None,
            message_bytes=self._workload.message_bytes,
            prehash=costs.prehash.name if costs.prehash else None,
            trials=costs.trials,
            rapid=costs.rapid,
            verify_calls_mean=real(whole.calls),
            verify_compressions_mean=real(whole.compressions),
            verify_compressions_bound=self.verify_compressions_bound,
            verify_compressions_max=work.compressions(costs.verify_bill("max")),
            shares=shares,
            verify_bytes_in_mean=real(whole.bytes_in),
            verify_bytes_out_mean=real(whole.bytes_out),
            signing=Signing(),
            grinding=None,
            signer=None,
            times=None,
            note=(),
        )

    @cached_property
    def record(self) -> Cost:
        bits = self._costs.capped(self._own_bits)
        self._note_the_set()
        self._note(Remark.PREHASH_LIMITS, bits < self._own_bits)
        return replace(
            self._head(bits),
            reserve=self._reserve,
            overuse=self._overuse,
            signing=self._signing,
            grinding=self._grinding,
            signer=self._signer_times,
            times=self._verifier_times,
            note=tuple(self._notes),
        )

    def _note_the_set(self) -> None:
        chosen, entry, signatures = self._chosen, self._entry, self._costs.signatures
        if attack := chosen.known_attack:
            self._notes.append(Note(Remark.KNOWN_ATTACK, (attack.description,)))
        if chosen.caution:
            self._notes.append(Note(Remark.CAUTION, (chosen.caution,)))
        self._note(Remark.KEY_TOO_SMALL, signatures > chosen.capacity, chosen.capacity)
        if entry.status != "custom" and entry.signatures:
            is_past = entry.signatures < signatures <= chosen.capacity
            self._note(Remark.PAST_ITS_STANDARD, is_past, entry.signatures)
        self._note(Remark.HASHING_ONLY, chosen.has_arithmetic and not self._workload.device)
        self._note(Remark.PREHASH_UNUSED, self._workload.prehash and not self._costs.prehash)

    def _category(self) -> int | None:
        """None for a set that NIST has not rated, or for a use that its rating does not cover."""
        chosen, entry, prehash = self._chosen, self._entry, self._costs.prehash
        if not (category := chosen.nist_category) or entry.status not in ("approved", "draft"):
            return None
        if prehash and chosen.is_weakened_by(prehash):
            return None
        if digest := self._costs.digest:
            category = min(category, digest.nist_category)
        is_within = self._costs.signatures <= (entry.signatures or chosen.capacity)
        return known_where(is_within, category) if category else None

    @cached_property
    def _reserve(self) -> Headroom:
        return Headroom(self.security_margin_bits, self._chosen.signatures_at(_LEGACY_BITS))

    @cached_property
    def _overuse(self) -> Overuse | None:
        if not (signatures := self._workload.overuse_signatures):
            return None
        return Overuse(signatures, self._costs.capped(self._chosen.security_bits(signatures)))

    @cached_property
    def _signing(self) -> Signing:
        if not (chosen := self._chosen.hash_based):
            return Signing()
        plain, allowed = self._costs.sign_bill(), self._workload.cache_bytes
        keeps_lower_trees = chosen.stateful and np.any(chosen.trees > 1)
        is_cached = keeps_lower_trees or np.any(chosen.bottom_cache_depth(allowed))
        cache_bytes = chosen.cache_bytes_within(allowed)
        return Signing(
            work.calls(plain),
            work.compressions(plain),
            work.compressions(chosen.keygen_work()),
            cast(int, np.asarray(cache_bytes, int)) if is_axis(cache_bytes) else cache_bytes,
            work.compressions(self._costs.sign_bill(cached=True) if is_cached else plain),
            None if chosen.stateful else work.compressions(self._costs.recheck_bill()),
        )

    @cached_property
    def _grinding(self) -> Grinding | None:
        if not (mean := self._chosen.grinding_counts):
            return None
        slowest = self._costs.with_tries_bound()
        bound = slowest.chosen.grinding_counts or mean
        return Grinding(
            real(mean.message_tries + mean.layer_tries),
            real(bound.message_tries + bound.layer_tries),
            real(work.calls(slowest.sign_bill())),
            real(work.compressions(slowest.sign_bill(cached=True))),
        )

    @cached_property
    def _signer_times(self) -> SignerTimes | None:
        costs, seconds = self._costs, self._costs.signer_seconds
        if not (self._workload.signer and (chosen := self._chosen.hash_based)):
            return SignerTimes() if self._workload.signer else None
        try:
            usual, lower = self.sign_seconds, chosen.lower_keygen_works()
            slowest = costs.with_tries_bound().sign_bill(cached=True) + costs.opening_bill()
            return SignerTimes(
                usual,
                real(seconds(slowest)),
                None if chosen.stateful else seconds(costs.recheck_bill()),
                seconds(chosen.keygen_work()),
                real(reduce(np.maximum, map(seconds, lower))) if lower else None,
            )
        except Unpriced as reason:
            self._notes.append(Note(Remark.NO_SIGNING_TIME, reason))
            return SignerTimes()

    @cached_property
    def _verifier_times(self) -> VerifierTimes | None:
        if not (device := self._workload.device):
            return None
        costs, passes = self._costs, self._workload.boot_passes
        code = device.code if self._chosen.post_quantum else "other"
        try:
            mean, bound, most = map(costs.verify_price, CASES)
        except Unpriced as reason:
            self._notes.append(Note(Remark.NO_TIME, reason))
            return VerifierTimes(device.name, code, passes=passes)
        bound_ms, timed_cpu = device.ms(bound.cycles), device.as_measured.cpu
        is_other_cpu = bool(timed_cpu) and timed_cpu != device.cpu
        if mean.borrowed:
            self._notes.append(Note(Remark.BORROWED, mean.borrowed))
        if device.board and device.board.simulator:
            self._notes.append(Note(Remark.SIMULATED_BOARD, (device.board.simulator,)))
        if device.board and device.board.clock_mhz != device.clock_mhz:
            self._notes.append(Note(Remark.OTHER_CLOCK, (f"{device.board.clock_mhz:g}",)))
        if peripheral := costs.device_as_used.peripheral:
            self._note(Remark.IMAGE_ON_PERIPHERAL, peripheral.placement == Placement.IMAGE)
            self._note(Remark.ALL_ON_PERIPHERAL, peripheral.placement == Placement.ALL)
        if is_other_cpu:
            self._notes.append(Note(Remark.OTHER_CPU, (str(timed_cpu),)))
        self._note(Remark.PARTIAL_TIME, is_partial := device.has_partial_price(self._chosen))
        has_range = not (mean.borrowed or is_partial or is_other_cpu)
        low, high = (has_range and self._range(device, bound_ms)) or (None, None)
        if high is not None:
            self._note(Remark.CHANGED_PRICES, ~np.isnan(high) & self._uses_changed_prices(bound))
        top_ms = bound_ms if is_partial or is_other_cpu else costs.verify_ms_high(bound_ms)
        has_io = not self._chosen.has_arithmetic and mean.io_is_known
        return VerifierTimes(
            device.name,
            code,
            *(mean.cycles, bound.cycles, most.cycles),
            *(device.ms(mean.cycles), bound_ms, device.ms(most.cycles)),
            *(low, high),
            sum(mean.io.values()) / mean.cycles if has_io else None,
            device.optimize if code == "pqboot" else None,
            passes,
            check_ms=passes * bound_ms,
            check_ms_high=known_where(top_ms > bound_ms, real(passes * top_ms)),
        )

    def _uses_changed_prices(self, bound: Price) -> bool:
        """Return whether the time differs from that on the profile whose error was measured."""
        device = self._workload.device
        if not device or not device.measured_with:
            return False
        original = Costs(self._chosen, replace(self._workload, device=device.as_measured))
        try:
            before = original.verify_price("bound").cycles
        except Unpriced:
            return True
        return cast(bool, ~np.isclose(before, bound.cycles, rtol=1e-12))

    def _needs_new_hash(self, device: Device) -> bool:
        """Return whether the job needs a price that the device lacked when it was measured."""
        if not device.measured_with:
            return False
        try:
            usage(
                Job.verifying(self._chosen, self._costs.verify_bill("mean"), device).bill,
                device.measured_with.kinds,
            )
        except Unpriced:
            return True
        return False

    def _range(self, device: Device, bound_ms: float) -> tuple[float | None, float | None] | None:
        accuracy = device.accuracy
        if accuracy.rivals and (span := self._costs.verify_span(device)).is_timed:
            self._note(Remark.WIDE_RANGE, span.high > _WIDE_RANGE * span.low)
            return real(device.ms(span.low)), real(device.ms(span.high))
        if accuracy.rivals or self._entry.name in accuracy.excludes or self._needs_new_hash(device):
            self._note(Remark.UNTIMED_PRICE)
            return None
        mix = work.mix(self._costs.verify_bill("mean")) if accuracy.timed_mix else {}
        self._note(Remark.EXTRAPOLATED, np.logical_not(is_covered := accuracy.covers(mix)))
        if not (ends := self._costs.device_as_used.span(bound_ms)):
            return None
        return known_where(is_covered, ends[0]), known_where(is_covered, ends[1])


def cost_record(chosen: ParameterSet, workload: Workload) -> Cost:
    return Recorder(Costs(chosen, workload)).record


def listed_record(chosen: ParameterSet, workload: Workload) -> Cost:
    """Return the record, with a note if the trials do not apply, or do not conform."""
    record = cost_record(chosen, workload)
    remarks = {None: Remark.TRIALS_UNUSED, RANDOMIZER: Remark.NOT_CONFORMING}
    if workload.trials > 1 and record.rapid in remarks:
        return replace(record, note=(*record.note, Note(remarks[record.rapid])))
    return record


def cost_records(sets: Sequence[ParameterSet], workload: Workload) -> list[Cost]:
    """Return each set's `listed_record`, or refuse trials that none of them could use."""
    check_trials(workload.trials, sets)
    return [listed_record(chosen, workload) for chosen in sets]
