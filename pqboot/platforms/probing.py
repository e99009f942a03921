"""Pricing a new platform in the simulator, from a few probes. docs/devices.md has the method."""

from collections.abc import Callable, Sequence
from typing import Any

from pqboot.base.workers import on_all_cores
from pqboot.devices.accuracy import accuracy_of
from pqboot.devices.engines import Kind
from pqboot.devices.own_code import BUILDS
from pqboot.devices.profile import Device, device_from
from pqboot.model.catalog import parameter_set
from pqboot.model.parameter_set import ParameterSet
from pqboot.model.primitives import PRIMITIVES
from pqboot.platforms.families import MOST_HASHED_BYTES, Shape, families, held_out_trials
from pqboot.platforms.runs import Pass, Trial, held_out_runs, pricing_runs
from pqboot.platforms.scaling import scaled_table
from pqboot.rom.toolchain import compiler_version

# Beside an LMS set for each hash function, these differ most in the code around their hashing. The
# signature of the XMSS^MT set is not aligned to a word. The last two stay long in one chain, which
# suits a cache.
_PROBES = (
    "SLH-DSA-SHA2-128-24",
    "SLH-DSA-SHA2-192-24",
    "SLH-DSA-SHAKE-128-24",
    "xmss:hash=sha256,n=32,h=20,d=2,lg_w=2",
    "sphincs+:version=3.1,thash=robust,hash=sha2,n=16,h=8,d=1,a=8,k=8,lg_w=2",
    *("ML-DSA-44", "ML-DSA-65", "ML-DSA-87"),
    "lms:hash=sha256,n=24,h=5,lg_w=6",
    "xmss:hash=sha256,n=16,h=5,lg_w=5",
)
_SHAPE = Shape(d=1, height=12, lg_w=3, a=12, k=14)
_HELD_OUT_SETS = 8  # for each build
HELD_OUT = (
    "Against pqboot's simulator, on runs of both builds whose sets and images were held out of the "
    "fit."
)


def run_all(what: str, job: Callable[[Trial], list[Pass]], trials: Sequence[Trial]) -> list[Pass]:
    return [each for passes in on_all_cores(what, job, trials) for each in passes]


def _probes(platform: Device) -> list[ParameterSet]:
    """Return the sets to time. Beside an engine, that is one of every row that calls it."""
    hashes = {each.function: name for name, each in PRIMITIVES.items()}
    names = [f"lms:hash={name},n=32,h=10,lg_w=2" for name in hashes.values()]
    sets = [parameter_set(name) for name in (*names, *_PROBES)]
    for family, *_ in families().values():
        if any(
            platform.kinds[each.function] != Kind.SOFTWARE for each in family.example.primitives
        ):
            sets.append(family.shaped(_SHAPE))
    return sets


def compiler_of(platform: Device) -> str:
    """Return the name and the version of the compiler that builds a platform's verifiers."""
    return compiler_version(Trial(platform, parameter_set(_PROBES[0])).design.build)


def held_out_accuracy(device: Device, rows: Sequence[str], count: int) -> dict[str, Any]:
    """Return a profile's [accuracy] table, from random sets of `count` rows in each build."""
    # The usual few are run while a user waits, so they are smaller too.
    most_bytes = MOST_HASHED_BYTES if count > _HELD_OUT_SETS else MOST_HASHED_BYTES / 5
    trials = held_out_trials(device, rows, count, most_bytes=most_bytes)
    passes = run_all("Testing the prices", held_out_runs, trials)
    errors = [(each.trial.device.optimize, abs(each.error_of(device))) for each in passes]
    by_build = {x: round(max(error for build, error in errors if build == x), 4) for x in BUILDS}
    return accuracy_of((error for _, error in errors), HELD_OUT) | {"by_build": by_build}


def probed_table(
    reference: Device, platform: Device, count: int = _HELD_OUT_SETS
) -> dict[str, Any]:
    """Return the prices and accuracy on a platform that has the reference's hash engines."""
    trials = [Trial(platform.built(x), chosen) for x in BUILDS for chosen in _probes(platform)]
    source = f"Simulated probes of pqboot's verifier, from {compiler_of(platform)}"
    table = scaled_table(reference, run_all("Probing the platform", pricing_runs, trials), source)
    device = device_from(table | platform.platform | {"clock_mhz": 1}, platform.name)
    rows = [row for row in families() if _is_likely(row)]
    return table | {"accuracy": held_out_accuracy(device, rows, count)}


def _is_likely(row: str) -> bool:
    """Return whether a row has the standards' hashes. With few sets to spare, those are tested."""
    return row.startswith("ml-dsa") or " sha256" in row or " shake256" in row
