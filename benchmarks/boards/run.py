"""Tests `board export` and `calibrate` on simulated boards that the fit knows nothing about.

Usage: python benchmarks/boards/run.py [--quick | --seed WORD] [RIG...]

Each rig runs the probes once, and then boots that were held out. The exit status is 1 if an error
is past its limit, or a range misses the truth. With `--seed later`, it also stores each rig's
figures for the manual.
"""

import argparse
import json
import statistics
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from held_out import CASES, QUICK_CASES, TIMED_CASES, Case, random_cases, true_time
from rigs import RIGS, Rig

import pqboot
from pqboot.board.estimates import estimate
from pqboot.board.jobs import VerifierJob
from pqboot.costs.costing import Costs
from pqboot.devices.profile import Device
from pqboot.plan.measured import measured_pass, more_steps_ms
from pqboot.render.tabular import as_json

_MANUAL_SEED = "later"
_FOR_THE_MANUAL = Path(__file__).parents[2] / "reports/manual/runs/boards.json"
_CLOCK_MHZ = 100
# The most that the median and the worst error may be. On QEMU only the ranges are tested.
_LIMITS = {"picorv32": (0.02, 0.02), "ibex": (0.05, 0.10), "ibex-gcc": (0.05, 0.10)}


class Outcome(NamedTuple):
    case: Case
    error: float
    in_range: bool


def calibrated(rig: Rig, profile: Path, case: Case | None = None) -> Device:
    """Do as a user would: export the probes or one verifier, run that, and read the log."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if case:
            pqboot.board.export(folder, chosen=case.set, device=profile, **case.options)
        else:
            pqboot.board.export(folder, rig.cpu)
        log = rig.run({path.name: path.read_text() for path in (folder / "src").iterdir()})
        (folder / "board.log").write_text(log)
        return pqboot.calibrate(folder / "board.log", _CLOCK_MHZ, profile).device


def from_the_probes(rig: Rig, device: Device, case: Case) -> Outcome:
    cycles, steps = true_time(rig, case)
    options = case.optimize, case.hardening, case.prehash or "", ""
    predicted = estimate(VerifierJob(case.set, *options, case.image_bytes, steps), device)
    low, high = device.accuracy.span(predicted)
    return Outcome(case, predicted / cycles - 1, low <= cycles <= high)


def from_its_own_timing(rig: Rig, profile: Path, case: Case) -> Outcome:
    """Return how a report carries a verifier's timing to another image and another signature."""
    device = calibrated(rig, profile, case)
    keys = {"name": "Boot", "image_bytes": case.image_bytes, "signatures": 16, **case.options}
    stated = {key: value for key, value in keys.items() if value is not None}
    [stage] = pqboot.load_scenario({"device": str(profile), "stage": [stated]}).stages
    chosen, (cycles, steps) = pqboot.parameter_set(case.set), true_time(rig, case)
    timed, true_ms = measured_pass(stage, chosen), device.ms(cycles) / stage.passes
    predicted_ms = timed.ms - more_steps_ms(Costs(chosen, stage.workload), steps)
    return Outcome(case, predicted_ms / true_ms - 1, abs(predicted_ms - true_ms) <= timed.error_ms)


def summary(title: str, outcomes: list[Outcome], limits: tuple[float, float] = (1, 1)) -> bool:
    """Print the outcomes, and return whether they pass."""
    for case, error, in_range in outcomes:
        print(f"  {error:+7.2%}{' ' if in_range else '!'} {' '.join(map(str, filter(None, case)))}")
    errors, held = [abs(x.error) for x in outcomes], sum(x.in_range for x in outcomes)
    median, worst = statistics.median(errors), max(errors)
    print(f"{title}: {median:.1%} median, {worst:.1%} worst; {held} of {len(outcomes)} in range")
    return median <= limits[0] and worst <= limits[1] and held == len(outcomes)


def store(rig: Rig, device: Device, outcomes: list[Outcome]) -> None:
    run, errors = json.loads(_FOR_THE_MANUAL.read_text()), [abs(x.error) for x in outcomes]
    run["rows"][rig.name] = {
        "compiler": f"{rig.compiler} -O{rig.level}",
        "median_error": statistics.median(errors),
        "worst_error": max(errors),
        "stated_range": device.accuracy.worst_error,
        "in_range": sum(x.in_range for x in outcomes),
        "boots": len(outcomes),
    }
    _FOR_THE_MANUAL.write_text(as_json(run))


def passes(rig: Rig, cases: Sequence[Case], for_the_manual: bool = False) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        profile = Path(folder, "board.toml")
        device = calibrated(rig, profile)
        cache = "a cache" if device.board.has_cache else "no cache"
        print(f"{rig.name}: {cache}, and a range of {device.accuracy.worst_error:.1%}")
        held_out = [from_the_probes(rig, device, case) for case in cases]
        if for_the_manual:
            store(rig, device, held_out)
        is_good = summary(f"{rig.name}, from the probes", held_out, _LIMITS.get(rig.name, (1, 1)))
        if cases != CASES or not rig.is_rtl:
            return is_good
        carried = [from_its_own_timing(rig, profile, case) for case in TIMED_CASES]
        return summary(f"{rig.name}, from its own timing", carried) and is_good


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rigs", nargs="*", metavar="RIG", help=", ".join(RIGS))
    parser.add_argument("--quick", action="store_true", help="hold out only a few small boots")
    parser.add_argument("--seed", help="hold out random boots, which this word selects")
    arguments = parser.parse_args()
    cases = QUICK_CASES if arguments.quick else CASES
    cases = random_cases(arguments.seed) if arguments.seed else cases
    for_the_manual = arguments.seed == _MANUAL_SEED
    results = [passes(RIGS[name], cases, for_the_manual) for name in arguments.rigs or RIGS]
    sys.exit(not all(results))
