"""Holds the ranges of `pqboot calibrate` against synthetic devices, whose true times are known.

Usage: ranges.py [--devices N] [--first-seed N] [--stated]

It exits with 1 if under 95% of the ranges hold the truth, or any truth is over 25% outside one.
On the default devices, it also stores its figures for the manual.
"""

import argparse
import math
import random
import statistics
import sys
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from tqdm import tqdm

import pqboot
from pqboot.devices.engines import SHORT_HASH_KINDS
from pqboot.devices.pricing import price_bill
from pqboot.model import work
from pqboot.model.primitives import find_prehash
from pqboot.render.tabular import as_json, as_markdown

LEAST_COVERAGE, MOST_OUTSIDE = 0.95, 0.25
KINDS = tuple(map(str, SHORT_HASH_KINDS))
NOISES = (0.005, 0.01, 0.02, 0.03, 0.05)  # the standard deviation of a timing
# The compression functions that a device's user times, and the hash that names each.
FAMILIES = [["sha256"]] * 5 + [["keccak"], ["sha256", "keccak"], ["sha256", "sha512"]]
BARE = {"sha256": "SHA-256", "sha512": "SHA-512", "keccak": "SHAKE256"}
SHORT_JOBS, IMAGE_JOBS = 8, 4
MANUAL_SEEDS = range(300_000, 301_000)
RUNS = Path(__file__).parents[1] / "reports/manual/runs"


class Outcome(NamedTuple):
    """One untimed job on one device. `low` and `high` are None where it got no range."""

    seed: int
    kind: str
    noise: float
    timings: int
    job: str
    truth: float
    low: float | None
    high: float | None

    @property
    def outside(self):
        return max(self.truth / self.high, self.low / self.truth, 1) - 1


def spread(rng, least, most):
    return math.exp(rng.uniform(math.log(least), math.log(most)))


def random_unit(rng, kind):
    """Prices that span those of the bundled profiles, with terms that no estimate is fitted for."""

    def sometimes(least, most):
        return spread(rng, least, most) if rng.random() < 0.3 else 0

    if kind == "software":
        block = spread(rng, 300, 25000)
        unit = {"block_cycles": block, "call_cycles": block * spread(rng, 0.01, 0.8)}
        return unit | {"kind": kind, "byte_cycles": block / 64 * sometimes(0.01, 0.2)}
    byte = spread(rng, 0.25, 10)
    unit = {
        "kind": kind,
        "restores_state": rng.random() < 0.5,
        "block_cycles": spread(rng, 24, 160),
        "call_cycles": spread(rng, 50, 3000),
        "load_cycles": sometimes(20, 700),
        "byte_cycles": byte,
        "stream_byte_cycles": byte * (sometimes(0.1, 3) or 1),
    }
    if kind == "engine":
        return unit | {"run_cycles": sometimes(50, 1500)}
    run = {"run_cycles": spread(rng, 100, 3000), "run_byte_cycles": byte * (rng.random() < 0.3)}
    return unit | run | {"step_cycles": sometimes(1, 30)}


def random_device(rng, kind, functions, alike):
    units = {functions[0]: random_unit(rng, kind)}
    if kind == "software":
        units[functions[0]]["restores_state"] = rng.random() < 0.5
    for function in functions[1:]:
        units[function] = random_unit(rng, kind if alike else rng.choice([kind, *KINDS[:2]]))
    operations = {"ECDSA-P256": {"cycles": spread(rng, 4e5, 6e6), "includes_hashing": True}}
    operations["ML-DSA-65"] = {"cycles": spread(rng, 1e5, 4e6)}
    return pqboot.load_device({"clock_mhz": 100, "operations": operations} | units)


def random_set(rng, function, custom):
    """Users time standard sets, and then ask about `custom` ones too."""
    name, family = ("shake256", "shake") if function == "keccak" else ("sha256", "sha2")
    n = rng.choice((16, 24, 32) if custom else (24, 32))
    lg_w = rng.randint(1, 8) if custom else rng.choice((1, 2, 4, 4, 8, 8))
    h = rng.choice((5, 10, 15, 20, 25))
    scheme = "slh-dsa" if function == "sha512" else rng.choice(("lms", "hss", "xmss", "slh-dsa"))
    if scheme == "slh-dsa":
        n = rng.choice({"sha256": [16], "sha512": [24, 32], "keccak": [16, 24, 32]}[function])
        if not custom:
            return f"SLH-DSA-{family}-{8 * n}{rng.choice(('s', 'f', '-24'))}"
        d, a, k = rng.randint(1, 6), rng.randint(8, 24), rng.randint(6, 30)
        return f"slh-dsa:hash={family},n={n},h={d * rng.randint(4, 10)},d={d},a={a},k={k},{lg_w=}"
    if scheme == "xmss":
        shape = rng.choice(("xmss:h=10", "xmss:h=16", "xmss:h=20,d=2", "xmss:h=40,d=4"))
        return f"{shape},hash={name},n={n},lg_w={lg_w if custom else 4}"
    levels = rng.randint(1, 3) if scheme == "hss" else 1
    return f"{scheme}:hash={name},n={n},h={'+'.join([str(min(h, 20))] * levels)},{lg_w=}"


def random_rows(rng, functions, count):
    """Mostly signatures on short messages, and now and then an image, a bare hash or arithmetic."""
    rows, only_hashes = {}, rng.random() < 0.05
    while len(rows) < count:
        function, draw = functions[len(rows) % len(functions)], rng.random()
        if only_hashes or draw < 0.07:
            rows[BARE[function], 2 ** rng.randint(4, 17)] = None
        elif draw < 0.1 and len(rows) >= 3:
            rows["ML-DSA-65" if function == "keccak" else "ECDSA-P256", 32] = None
        else:
            size = 2 ** rng.randint(12, 18) if draw > 0.93 else 32
            rows[random_set(rng, function, custom=False), size] = None
    return list(rows)


def true_cycles(device, name, size):
    if name in BARE.values():
        bare = find_prehash(name)
        bill = [work.bulk_hash(bare.primitive, 0, size, bare.digest_bytes)]
        return price_bill(bill, device).cycles
    return pqboot.cost(name, device=device, message_bytes=size).verify_cycles_mean[0]


def trial(seed, folder, stated):
    """Times one device, calibrates it, and asks the written profile about other jobs."""
    rng = random.Random(seed)
    kind, count = KINDS[seed % 4], 3 + seed // 4 % 8
    functions, noise = rng.choice(FAMILIES), rng.choice(NOISES)
    device = random_device(rng, kind, functions, alike=stated)
    rows = random_rows(rng, functions, count)
    lines = [
        f'"{name}",{true_cycles(device, name, size) * rng.lognormvariate(0, noise):.0f},{size}\n'
        for name, size in rows
    ]
    (folder / "timings.csv").write_text("set,cycles,message_bytes\n" + "".join(lines))
    try:
        pqboot.calibrate(
            folder / "timings.csv", 100, folder / "board.toml", kind=kind if stated else None
        )
        fitted = pqboot.load_device(folder / "board.toml")
    except pqboot.InputError:
        fitted = None
    timed = {(pqboot.parameter_set(name), size) for name, size in rows if name not in BARE.values()}
    arithmetic = [name for name, _ in rows if name in device.operations]
    image = "image, one timed" if any(size >= 1024 for _, size in rows) else "image, none timed"
    outcomes = []
    while len(outcomes) < SHORT_JOBS + IMAGE_JOBS:
        name, job = random_set(rng, rng.choice(functions), rng.random() < 0.5), {}
        if len(outcomes) >= SHORT_JOBS:
            name = rng.choice([name, *arithmetic])
            job = {"message_bytes": 2 ** rng.randint(12, 24)}
            job["prehash"] = rng.choice([None, None, BARE[rng.choice(functions)]])
        if (pqboot.parameter_set(name), job.get("message_bytes", 32)) in timed:
            continue
        truth = pqboot.cost(name, device=device, **job).verify_ms_bound[0]
        record = pqboot.cost(name, device=fitted, **job).iloc[0]
        span = record.get("verify_ms_low"), record.get("verify_ms_high")
        what = "refused" if not fitted else image if job else "short message"
        outcomes.append(Outcome(seed, kind, noise, count, what, truth, *span))
    return outcomes


def study(seeds, stated=False):
    with TemporaryDirectory() as folder:
        return [outcome for seed in seeds for outcome in trial(seed, Path(folder), stated)]


def summary(outcomes):
    """A width is the top of a range over its bottom."""
    ranged = [each for each in outcomes if each.high is not None]
    record = {"jobs": len(outcomes), "with_range": len(ranged) / len(outcomes)}
    if not ranged:
        return record
    return record | {
        "covered": sum(not each.outside for each in ranged) / len(ranged),
        "worst_outside": max(each.outside for each in ranged),
        "median_width": statistics.median(each.high / each.low for each in ranged),
        "median_top_over_truth": statistics.median(each.high / each.truth for each in ranged),
    }


def summaries(outcomes, key):
    groups = defaultdict(list)
    for outcome in outcomes:
        groups[getattr(outcome, key) if key else "all"].append(outcome)
    return {str(value): summary(groups[value]) for value in sorted(groups)}


def table(outcomes, key):
    rows = []
    for value, figures in summaries(outcomes, key).items():
        row = {key or "devices": value}
        for name, figure in figures.items():
            style = "," if name == "jobs" else ".2f" if name.startswith("median") else ".2%"
            row[name] = format(figure, style)
        rows.append(row)
    return as_markdown(rows)


def store(outcomes, stated):
    name, option = ("ranges-stated", " --stated") if stated else ("ranges", "")
    rows = summaries(outcomes, "timings") | summaries(outcomes, None)
    run = {"written_by": f"python benchmarks/ranges.py{option}", "rows": rows}
    (RUNS / f"{name}.json").write_text(as_json(run))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--devices", type=int, default=len(MANUAL_SEEDS))
    parser.add_argument("--first-seed", type=int, default=MANUAL_SEEDS.start)
    parser.add_argument("--stated", action="store_true", help="give calibrate the true kind")
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.devices)
    outcomes = study(tqdm(seeds, mininterval=10), options.stated)
    for key in (None, "timings", "job", "kind", "noise"):
        print(table(outcomes, key))
    print("Short messages only:\n")
    print(table([each for each in outcomes if each.job == "short message"], "timings"))
    if seeds == MANUAL_SEEDS:
        store(outcomes, options.stated)
    whole = summary(outcomes)
    return int(whole["covered"] < LEAST_COVERAGE or whole["worst_outside"] > MOST_OUTSIDE)


if __name__ == "__main__":
    sys.exit(main())
