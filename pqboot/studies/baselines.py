"""Signatures that pqboot does not model, as others have published them."""

from dataclasses import dataclass
from typing import Annotated

from pqboot.base.records import Field, Name, counted, estimated, measured
from pqboot.costs.costing import Workload
from pqboot.costs.recording import cost_record
from pqboot.devices.profile import load_device
from pqboot.model.catalog import parameter_set

DEVICE = "cortex-m4"
_PQM4 = "pqm4 at cc2c1b9, m4f, on an STM32F4"


@dataclass(frozen=True)
class Baseline:
    """One verification of a short message on a Cortex-M4, in software."""

    name: Name
    status: Annotated[str, Field("Status")]
    level: Annotated[int, Field("Level", "bits")]
    signature_bytes: Annotated[int, counted("Signature", "bytes")]
    public_key_bytes: Annotated[int, counted("Key", "bytes")]
    published_cycles: Annotated[int | None, measured("Published", "cycles")]
    own_cycles: Annotated[float | None, estimated("pqboot", "cycles")]
    code: Annotated[str, Field("Whose code")]


# The sizes are those of Falcon 1.2, from which FIPS 206 is drafted.
FN_DSA = (
    Baseline("FN-DSA-512", "not final", 128, 666, 897, 396_949, None, _PQM4),
    Baseline("FN-DSA-1024", "not final", 256, 1280, 1793, 793_856, None, _PQM4),
)


def beside_fn_dsa(level: int, signatures: int, names: list[str]) -> list[Baseline]:
    """Return the smallest FN-DSA set of at least this level, and then each of these sets."""
    rows = [each for each in FN_DSA if each.level >= level][:1]
    workload = Workload(signatures, device=load_device(DEVICE))
    for name in dict.fromkeys(names) if rows else ():
        cost = cost_record(parameter_set(name), workload)
        sizes = cost.signature_bytes, cost.public_key_bytes
        cycles = cost.times.verify_cycles_mean if cost.times else None
        rows.append(
            Baseline(name, cost.status, level, *sizes, None, cycles, "pqboot's speed build")
        )
    return rows
