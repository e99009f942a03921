"""A stage's whole time: flash, the signature or both of a hybrid, and the MAC of later boots."""

from dataclasses import dataclass, replace
from typing import Annotated, NamedTuple

from pqboot.base.records import INLINE, Field, counted, estimated
from pqboot.costs.costing import Costs
from pqboot.costs.record import Cost
from pqboot.costs.recording import Recorder
from pqboot.devices.engines import Placement
from pqboot.devices.pricing import Unpriced, price_bill
from pqboot.devices.ranges import Job, margin_of
from pqboot.model import work
from pqboot.model.grids import lesser
from pqboot.model.parameter_set import ParameterSet
from pqboot.model.primitives import SHA256
from pqboot.plan.image_once import hardened_for, saved_cycles
from pqboot.plan.measured import measured_pass
from pqboot.plan.redundancy import Redundancy
from pqboot.plan.stage import Stage

_MAC_BYTES = 32
# Each read of serial flash begins with a command, an address of three bytes and a dummy byte. No
# hash value is shorter than 16 bytes, so over a whole signature that adds at most this share.
_SERIAL_OVERHEAD = 5 / 16


class Times(NamedTuple):
    """The times of a whole check in milliseconds, for a set or a grid. StageTime defines each."""

    flash_ms: float
    digest_ms: float
    hybrid_ms: float
    hardening_ms: float
    check_ms: float


_Top = Annotated[
    float | None, estimated("Time", "ms", "At the top of its range: deadlines use this")
]


@dataclass(frozen=True)
class StageTime:
    """The times of a stage. Each is None where it is unknown, or does not apply."""

    flash_ms: Annotated[
        float | None, estimated("Flash, first pass", "ms", "The image, key and signature")
    ]
    digest_ms: Annotated[
        float | None, estimated("Image's digest", "ms", "Where a digest or a manifest is signed")
    ]
    hybrid_ms: Annotated[float | None, estimated("Classical half", "ms")]
    hardening_ms: Annotated[
        float | None, estimated("Hardening's part", "ms", "The passes after the first")
    ]
    check_ms: Annotated[float | None, estimated("Time", "ms", "One whole check of the signatures")]
    install_ms: Annotated[float | None, estimated("At install", "ms")]
    boot_ms: Annotated[float | None, estimated("At boot", "ms", "That check, or else a MAC")]
    check_ms_high: _Top
    boot_ms_high: _Top


@dataclass(frozen=True)
class StageCost:
    """A cost record for the stage's image, with the stage's whole time at the 99.9% bound."""

    cost: Annotated[Cost, INLINE]
    redundancy: Annotated[Redundancy | None, Field("How redundant signers share the set")]
    public_keys: Annotated[int, Field("Public keys")]
    time: Annotated[StageTime, INLINE]
    stored_signature_bytes: Annotated[
        int, counted("Signature", "bytes", "All that an image carries, with any classical half")
    ]
    stored_key_bytes: Annotated[
        int, counted("Public key", "bytes", "Every key that the verifier holds, or else its slots")
    ]


def _flash_ms(stage: Stage, read_bytes: float) -> float:
    """Return the time to read flash. It never overlaps hashing, which errs on the slow side."""
    return 1e3 * read_bytes / stage.flash_bytes_per_second if stage.flash_bytes_per_second else 0.0


def mac_bill(image_bytes: int) -> work.Bill:
    """Return the work of HMAC-SHA-256 on the image, as in Bos et al., section 3.2."""
    lengths = (image_bytes, _MAC_BYTES)
    return [work.bulk_hash(SHA256, SHA256.block_bytes, length, _MAC_BYTES) for length in lengths]


def _hashing_ms(stage: Stage, bill: work.Bill, at_top: bool) -> float:
    """Return the time of plain hashes, outside any signature scheme."""
    ms = float(stage.device.ms(price_bill(bill, stage.built_device).cycles))
    return ms * margin_of(Job(bill), stage.built_device) if at_top else ms


def mac_ms(stage: Stage, at_top: bool = False) -> float:
    return _hashing_ms(stage, mac_bill(stage.image_bytes), at_top)


def _digest_ms(stage: Stage, at_top: bool) -> float:
    """Return the time of the one hash of the image that every signature in pure mode shares."""
    if not (digest := stage.digest):
        return 0.0
    bill: work.Bill = [work.bulk_hash(digest.primitive, 0, stage.hashed_bytes, digest.digest_bytes)]
    return _hashing_ms(stage, bill, at_top)


def _hybrid_ms(stage: Stage, verify_ms: float, at_top: bool) -> float:
    """Return the time that the classical half adds to a verification that takes `verify_ms`."""
    if not stage.hybrid:
        return 0.0
    costs = Costs(stage.hybrid, replace(stage.workload, prehash=None))
    price, [digest] = costs.verify_price("mean"), costs.verify_bill("mean")
    margin = (
        margin_of(Job.verifying(stage.hybrid, [digest], stage.device), stage.built_device)
        if at_top
        else 1
    )
    arithmetic_ms, digest_ms = (
        margin * stage.device.ms(price.arithmetic),
        margin * stage.device.ms(price.cycles - price.arithmetic),
    )
    assert isinstance(digest, work.Hashes)
    prehash = stage.verifier_prehash
    its_own = digest.primitive, digest.bytes_in, digest.bytes_out
    if prehash and (prehash.primitive, stage.message_bytes, prehash.digest_bytes) == its_own:
        verify_ms, digest_ms = verify_ms - digest_ms, 0.0  # one digest serves both, and comes first
    if stage.hybrid_mode == "parallel":  # only the arithmetic has hardware of its own
        return digest_ms - lesser(0.0, verify_ms - arithmetic_ms)
    return digest_ms + arithmetic_ms


def stored_bytes(stage: Stage, field: str, own: float) -> float:
    """Return `signature_bytes` or `public_key_bytes` for all of an image's signatures.

    That includes the classical half of each.
    """
    classical = int(getattr(stage.hybrid, field)) if stage.hybrid else 0
    return stage.signatures_per_image * (own + classical)


def key_storage_bytes(stage: Stage, key_bytes: float, hash_bytes: float) -> float:
    """Return what a chip keeps of a stage's keys. With key slots, hashes stand for pqboot's own."""
    if not stage.build.key_slots:
        return stored_bytes(stage, "public_key_bytes", key_bytes)
    return stage.build.key_slots * hash_bytes + stored_bytes(stage, "public_key_bytes", 0)


def held_bytes(stage: Stage, signature_bytes: float, public_key_bytes: float) -> float:
    """Return how many bytes the target's header must have room for."""
    if not (header := stage.target.header if stage.target else None):
        return 0
    signatures = stored_bytes(stage, "signature_bytes", signature_bytes)
    return header.held_bytes(signatures, stored_bytes(stage, "public_key_bytes", public_key_bytes))


def _image_reads(stage: Stage) -> int:
    """Return how often a pass reads the image: a verifier that is given it, for each signature."""
    return 1 if stage.digest else stage.signatures_per_image


def _bytes_beside_the_image(stage: Stage, signature_bytes: float, key_bytes: float) -> float:
    """Return what a pass reads of keys, signatures and manifest."""
    header = stage.target.header if stage.target else None
    stored = stored_bytes(stage, "signature_bytes", signature_bytes)
    stored = stored + stored_bytes(stage, "public_key_bytes", key_bytes)
    beside = stored - held_bytes(stage, signature_bytes, key_bytes)
    if stage.build.serial:
        beside = beside + _SERIAL_OVERHEAD * stored
    if header and "signatures" in header.holds:  # the manifest lies in it too
        return header.bytes + beside
    return (stage.manifest_bytes or 0) + beside


def _saved_ms(stage: Stage, at_top: bool) -> float:
    """A chip that is slower than the simulator saves more, in the same proportion."""
    device = stage.built_device
    ms = float(device.ms(saved_cycles(stage, device)))
    return ms * device.accuracy.simulator_margin if at_top else ms


def check_times(
    stage: Stage,
    verify_ms: float,
    signature_bytes: float,
    public_key_bytes: float,
    at_top: bool = False,
) -> Times:
    """Return the times of a whole check, from the post-quantum set's own figures.

    With `at_top`, `verify_ms` is at the top of its range, and the device's other work is put there.
    Raises Unpriced if the device lacks a constant.
    """
    count, digest_ms = stage.signatures_per_image, _digest_ms(stage, at_top)
    hybrid_ms = count * _hybrid_ms(stage, verify_ms, at_top)
    computing_ms = digest_ms + count * verify_ms + hybrid_ms

    beside_ms = _flash_ms(stage, _bytes_beside_the_image(stage, signature_bytes, public_key_bytes))
    image_ms = _flash_ms(stage, stage.hashed_bytes)
    if stage.copy_to_ram:
        flash_ms, flash_again_ms = beside_ms + image_ms, beside_ms
    else:
        flash_ms = flash_again_ms = beside_ms + _image_reads(stage) * image_ms

    # The guards of "image-once" read the image a second time, so that saves nothing of the flash.
    again_ms = flash_again_ms + computing_ms - count * _saved_ms(stage, at_top)
    check_ms = flash_ms + computing_ms + (stage.timed_passes - 1) * again_ms
    return Times(flash_ms, digest_ms, hybrid_ms, (stage.passes - 1) * again_ms, check_ms)


def mac_boot_ms(stage: Stage, at_top: bool = False) -> float:
    """Return the time of a boot that checks only a MAC. Raises Unpriced if that has no price."""
    reads = 1 if stage.copy_to_ram else stage.timed_passes
    return _flash_ms(stage, reads * stage.image_bytes) + stage.timed_passes * mac_ms(stage, at_top)


def as_used_by(stage: Stage, chosen: ParameterSet) -> Stage:
    """Return the stage without its peripheral, if nothing in its check with this set uses that."""
    if not (peripheral := stage.device.peripheral):
        return stage
    signers = (each for each in (chosen, stage.hybrid) if each)
    bills = [Costs(each, stage.workload).verify_bill("mean") for each in signers]
    if digest := stage.digest:
        bills.append([work.bulk_hash(digest.primitive, 0, 0, digest.digest_bytes)])
    if stage.verify_at == "install":
        bills.append(mac_bill(0))
    if any(peripheral.placement_for(bill) != Placement.NONE for bill in bills):
        return stage
    return stage.model_copy(update={"device": stage.device.placed(Placement.NONE)})


def why_untimed(stage: Stage, at_boot: bool) -> list[Unpriced]:
    """Return what keeps the time of a boot, or else of a check, unknown whatever the set."""
    try:
        if at_boot and stage.verify_at == "install":
            mac_ms(stage)
        else:
            check_times(stage, 0.0, 0, 0)
    except Unpriced as reason:
        return [reason]
    return []


def _top(estimate: float | None, top: float | None) -> float | None:
    """Return the top of a range, or None where there is no margin to show."""
    return float(top) if estimate is not None and top is not None and top > estimate else None


def _whole_time(stage: Stage, costs: Costs, verify_ms: float | None, run_ms: float) -> StageTime:
    sizes = costs.chosen.signature_bytes, costs.chosen.public_key_bytes
    times, top_ms = None, None
    if verify_ms is not None and not why_untimed(stage, at_boot=False):
        times = check_times(stage, verify_ms, *sizes)
        if not any(map(stage.device.has_partial_price, filter(None, (costs.chosen, stage.hybrid)))):
            timed = measured_pass(stage, costs.chosen)
            pass_ms = timed.top_ms if timed else max(costs.verify_ms_high(), run_ms)
            top_ms = check_times(stage, pass_ms, *sizes, at_top=True).check_ms

    check_ms = float(times.check_ms) if times else None
    boot_ms, boot_top_ms = check_ms, top_ms
    if stage.verify_at == "install":
        is_known = not why_untimed(stage, at_boot=True)
        boot_ms = mac_boot_ms(stage) if is_known else None
        boot_top_ms = mac_boot_ms(stage, at_top=True) if is_known else None
    return StageTime(
        flash_ms=times.flash_ms if times and stage.flash_bytes_per_second else None,
        digest_ms=times.digest_ms if times and stage.digest else None,
        hybrid_ms=times.hybrid_ms if times and stage.hybrid else None,
        hardening_ms=times.hardening_ms if times else None,
        check_ms=check_ms,
        install_ms=check_ms if stage.verify_at == "install" else None,
        boot_ms=boot_ms,
        check_ms_high=_top(check_ms, top_ms),
        boot_ms_high=_top(boot_ms, boot_top_ms),
    )


def _as_the_weaker_half(cost: Cost, classical: ParameterSet) -> Cost:
    """Return the record with the security of the weaker half, since a forger can choose."""
    bits = min(cost.security_bits, classical.security_bits(1))
    overuse = cost.overuse and replace(
        cost.overuse, overuse_bits=min(cost.overuse.overuse_bits, bits)
    )
    quantum_bits = classical.quantum_bits(bits)
    return replace(
        cost, security_bits=bits, quantum_bits=quantum_bits, nist_category=None, overuse=overuse
    )


def stage_record(stage: Stage, chosen: ParameterSet, run_ms: float = 0) -> StageCost:
    """Return a set's costs for this stage.

    `run_ms` is the time of a pass as a run found it, which may raise the top of the range.
    """
    stage = hardened_for(stage, chosen)
    costs, way = Costs(chosen, stage.workload), stage.redundancy_of(chosen)
    cost = Recorder(costs).record
    if cost.times and (timed := measured_pass(stage, chosen)):
        cost = replace(cost, times=timed.in_place_of(cost.times))
    keys = way.public_keys(stage.signers.redundant_signers) if way else 1
    if not chosen.post_quantum:
        stage = stage.model_copy(update={"hybrid": None})
    if stage.hybrid and stage.classical_half_is_enough:
        cost = _as_the_weaker_half(cost, stage.hybrid)
    return StageCost(
        cost,
        way,
        keys * stage.signatures_per_image,
        _whole_time(stage, costs, cost.verify_ms, run_ms),
        int(stored_bytes(stage, "signature_bytes", chosen.signature_bytes)),
        int(key_storage_bytes(stage, keys * chosen.public_key_bytes, chosen.key_hash[1])),
    )
