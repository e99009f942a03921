"""What a profile's prices say of a boot that the board timed."""

from pqboot.board.jobs import VerifierJob
from pqboot.devices.board import TimedVerifier
from pqboot.devices.engines import Placement
from pqboot.devices.pricing import price_verification
from pqboot.devices.profile import Device
from pqboot.model import work
from pqboot.model.catalog import parameter_set
from pqboot.model.primitives import PREHASHES
from pqboot.rom.hardening import LEVELS


def estimate(job: VerifierJob | TimedVerifier, device: Device) -> float:
    """Return the cycles of all of a boot's passes. Raises Unpriced if a price is missing."""
    placement = Placement(job.peripheral.split()[0]) if job.peripheral else Placement.NONE
    device = device.built(job.optimize).placed(placement)
    chosen, prehash = parameter_set(job.set), PREHASHES.get(job.prehash)
    bill = chosen.verify_work(job.chain_steps, chosen.signed_bytes(job.image_bytes, prehash))
    if prehash:
        bill.append(work.bulk_hash(prehash.primitive, 0, job.image_bytes, prehash.digest_bytes))
    one_pass = price_verification(
        chosen, work.without_midstates(bill, device.without_midstates), device
    )
    return LEVELS[job.hardening].passes * one_pass.cycles


def is_outdated(timed: TimedVerifier, device: Device) -> bool:
    """Return whether a price that the verifier pays has been changed since it was timed."""
    return abs(estimate(timed, device) - timed.estimated_cycles) > 1
