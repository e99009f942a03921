"""Jobs that pull a profile's terms as far apart as any can, so that they find its extremes."""

from collections.abc import Collection
from functools import cache

from pqboot.costs.costing import Costs, Workload
from pqboot.devices.engines import Kind
from pqboot.devices.profile import Device
from pqboot.devices.ranges import Job
from pqboot.model import work
from pqboot.model.catalog import parameter_set
from pqboot.model.primitives import PREHASHES, PRIMITIVES
from pqboot.model.work import Bill

_HASHES = {primitive.function: primitive for primitive in PRIMITIVES.values()}
_LMS_SHAPES = [(32, 5, 1), (16, 5, 1), (24, 10, 2), (32, 10, 4), (16, 30, 3), (32, 25, 5)]
_LMS_SHAPES += [(24, 25, 8), (32, 5, 8)]
_SLH_DSA = ("128s", "128f", "128-24", "192s", "192-24", "256f", "256-24")
_XMSS_SHAPES = [(32, 10, 4), (24, 20, 4), (16, 30, 1), (32, 5, 1), (16, 5, 8), (32, 20, 8)]
_SLH_DSA_SHAPES = [(16, 8), (32, 8), (16, 1), (32, 2)]
_WIDEST_AND_NARROWEST = ("SHAKE-128", "SHA3-512")  # These bound the blocks of Keccak.
_IMAGE_BYTES = (2**12, 2**16)  # where an image and a signature take about as long


@cache
def _bill(name: str, message_bytes: int = 32) -> Bill:
    return Costs(parameter_set(name), Workload(1, message_bytes)).verify_bill("bound")


def _image(function: str, size: int) -> Bill:
    return [work.bulk_hash(_HASHES[function], 0, size, 32)]


def _sets(function: str) -> list[str]:
    name = _HASHES[function].name
    sets = [f"lms:hash={name},n={n},h={h},lg_w={lg_w}" for n, h, lg_w in _LMS_SHAPES]
    if family := {"sha256": "sha2", "sha512": "sha2", "keccak": "shake"}.get(function):
        sets += [f"SLH-DSA-{family}-{level}" for level in _SLH_DSA]
        sets += [
            f"slh-dsa:hash={family},n={n},h=20,d=1,a=16,k={n // 2},lg_w={lg_w}"
            for n, lg_w in _SLH_DSA_SHAPES
        ]
    return sets + [f"xmss:hash={name},n={n},h={h},lg_w={lg_w}" for n, h, lg_w in _XMSS_SHAPES]


def probes(owners: Collection[str], device: Device) -> list[Job]:
    """For these functions and sets of the device."""
    functions = [each for each in device.hashes if each in owners]
    short = [each for each in functions if device.hashes[each].kind != Kind.STREAM]
    names = list(dict.fromkeys(name for function in short for name in _sets(function)))
    operations = [
        Job.verifying(parameter_set(name), _bill(name, size), device)
        for name in device.operations
        if name in owners
        for size in (32, _IMAGE_BYTES[-1])
    ]
    jobs = [Job(_bill(name)) for name in names]
    with_images = [
        Job(job.bill + _image(function, size), job.operation)
        for job in jobs[::6] + operations
        for function in functions
        for size in _IMAGE_BYTES
    ]
    images = [Job(_image(function, 2**24)) for function in functions]
    streams = set(functions) - set(short)
    if "keccak" in streams:
        sponges = (PREHASHES[name].primitive for name in _WIDEST_AND_NARROWEST)
        images += [Job([work.bulk_hash(each, 0, 2**24, 32)]) for each in sponges]
    # A function that only streams has no price for the short hashes of another's probe.
    jobs = [job for job in jobs + operations + with_images if _runs(job, streams)]
    return jobs + images


def _runs(job: Job, streams: set[str]) -> bool:
    lines = (line for line in job.bill if line.primitive.function in streams)
    return all(isinstance(line, work.Hashes) and line.bulk for line in lines)
