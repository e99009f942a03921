"""Recommended custom sets, by level, signature budget and kind of device."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Annotated, TypeVar, cast

from pqboot import reference
from pqboot.base.errors import InputError, one_of
from pqboot.base.figures import percent
from pqboot.base.numbers import CALLS, SECURITY_BITS, SIGNATURES
from pqboot.base.progress import counting
from pqboot.base.records import Field, counted, estimated
from pqboot.costs.checking import CheckRun, check_set
from pqboot.costs.columns import Words, words
from pqboot.costs.costing import Quantity, Workload
from pqboot.costs.recording import cost_record
from pqboot.devices.names import distinct
from pqboot.devices.profile import Device, DeviceLike, load_device
from pqboot.explore import Search
from pqboot.model.catalog import parameter_set
from pqboot.plan.options import DEFAULT_CUSTOM_SIGN_CALLS
from pqboot.platforms import priced
from pqboot.studies.baselines import Baseline, beside_fn_dsa
from pqboot.studies.others import WAGNER_SPHINCS
from pqboot.studies.survey import Pick, Survey, survey

LEVELS = (128, 192, 256)
BUDGETS = (2**16, 2**20, 2**24)
DEVICES = ("ibex-software", "ibex-sha2", "ibex-sha2-chain", "ibex-sha512-chain", "ibex-sha2-merkle")
SCHEMES = ("slh-dsa", "sphincs+c", "bgs-cc", "xmss+c")
_T = TypeVar("_T")
_MOST_SURVEYS = 400
_CHECK_SECONDS = 0.5


@dataclass(frozen=True)
class WideDigits:
    device: Annotated[str, Field("Device")]
    narrow_ms: Annotated[float, estimated("w = 16", "mean ms")]
    wide_ms: Annotated[float, estimated("w = 256", "mean ms")]
    time_ratio: Annotated[float, estimated("Time", show=percent)]
    size_ratio: Annotated[float, counted("Size", show=percent)]


def _wide_digits(devices: Iterable[Device]) -> Iterator[WideDigits]:
    """SPHINCS+-256s as Wagner et al. ran it, with SHA-256 alone, at w = 16 and w = 256."""
    sets = [parameter_set(WAGNER_SPHINCS.format(lg_w)) for lg_w in (4, 8)]
    size_ratio = sets[1].signature_bytes / sets[0].signature_bytes
    for device in devices:
        times = (cost_record(each, Workload(device=device)).times for each in sets)
        narrow, wide = (each.verify_ms_mean if each else None for each in times)
        if narrow and wide:
            yield WideDigits(device.name, narrow, wide, wide / narrow, size_ratio)


@dataclass(frozen=True)
class Recommendations:
    devices: list[Device]
    schemes: list[str]
    hash: str
    max_sign_calls: float
    surveys: dict[tuple[int, int], dict[str, Survey]]  # by level and budget, and then by device
    checks: list[CheckRun]
    wide_digits: list[WideDigits]
    baselines: dict[tuple[int, int], list[Baseline]]  # by level and budget

    @property
    def picks(self) -> list[Pick]:
        surveys = (each for by_device in self.surveys.values() for each in by_device.values())
        return [pick for each in surveys for pick in each.picks]


def _several(given: Iterable[_T], default: Iterable[_T]) -> Iterable[_T]:
    """A lone value is a list of one: "65536" must not be read digit by digit."""
    if isinstance(given, str | int | float | Path | Mapping | Device):
        return [cast(_T, given)]
    return given or default


def recommendations(
    security_bits: Iterable[Quantity] = (),
    signatures: Iterable[Quantity] = (),
    device: Iterable[DeviceLike] = (),
    hash: str = "sha2",
    max_sign_calls: Quantity = DEFAULT_CUSTOM_SIGN_CALLS,
    optimize: str | None = None,
    scheme: Words = (),
) -> Recommendations:
    levels = {SECURITY_BITS.integer("security_bits", x) for x in _several(security_bits, LEVELS)}
    budgets = {SIGNATURES.integer("signatures", x) for x in _several(signatures, BUDGETS)}
    loaded = (priced(load_device(each)) for each in _several(device, DEVICES))
    devices = distinct(each if optimize is None else each.built(optimize) for each in loaded)
    hash = one_of("hash", hash, ("sha2", "shake"))
    named = {one_of("scheme", each, SCHEMES) for each in words(scheme)}
    schemes = [each for each in SCHEMES if each in named or not named]
    limit = CALLS.real("max_sign_calls", max_sign_calls)
    if len(levels) * len(budgets) * len(devices) > _MOST_SURVEYS:
        raise InputError(f"levels times budgets times devices: at most {_MOST_SURVEYS} are allowed")

    checks: dict[str, list[CheckRun]] = {}

    def matches_c(name: str) -> bool:
        if name not in checks:
            checks[name] = check_set(parameter_set(name), 32, _CHECK_SECONDS, reference.Options())
        return all(run.match is not False for run in checks[name])

    surveys = {}
    for level, budget in counting("Searching", sorted(product(levels, budgets))):
        job = Search(schemes, hash, level, budget, max_sign_calls=limit)
        surveys[level, budget] = {
            x.name: survey(replace(job, device=x), matches_c) for x in devices
        }
    ran = [run for runs in checks.values() for run in runs if run.match is not None]
    baselines = {}
    for (level, budget), by_device in surveys.items():
        balanced = [x.cost.name for x in by_device[devices[0].name].picks if "balanced" in x.goal]
        baselines[level, budget] = beside_fn_dsa(level, budget, balanced)
    wide_digits = list(_wide_digits(devices))
    return Recommendations(devices, schemes, hash, limit, surveys, ran, wide_digits, baselines)
