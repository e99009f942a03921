"""The simulator's error against Ibex's RTL, on random builds and flash. It needs the rtl extra."""

import random
import statistics
import sys
from dataclasses import replace
from pathlib import Path

from pqboot.devices.memory import Memory
from pqboot.devices.processors import simulator_error
from pqboot.render.tabular import as_json
from pqboot.rom import vectors
from pqboot.rom.bench import Board
from pqboot.rom.binary import build
from pqboot.rom.design import Design
from pqboot.rom.ibex import IbexBoard

FOR_THE_MANUAL = Path(__file__).parents[1] / "reports/manual/runs/flash.json"
SEED = 2
RUNS_OF_EACH_CHIP = 10
SETS = (
    "lms:hash=sha256,n=24,h=10,lg_w=2",
    "hss:hash=shake256,n=24,h=2+3,lg_w=1+1",
    "xmss:hash=sha256,n=24,h=4,lg_w=2",
    "slh-dsa:hash=sha2,n=24,h=6,d=2,a=3,k=4,lg_w=2",
    "sphincs+c:hash=sha2,n=16,h=4,d=2,a=3,k=5,lg_w=3,auth_nodes=12",
    "slh-dsa:hash=shake,n=16,h=4,d=1,a=3,k=4,lg_w=2",
    "ML-DSA-65",
)
# Each is a processor, its engine, and its cache's bytes and ways. Verilator builds each once.
CHIPS = (
    ("rv32imc", "software", 0, 2),
    ("ibex-maxperf", "software", 0, 2),
    ("ibex-maxperf", "chain", 0, 2),
    ("rv32imc", "software", 4096, 2),
    ("ibex-maxperf", "software", 4096, 2),
    ("ibex-maxperf", "software", 1024, 1),
    ("rv32imc", "software", 8192, 4),
    ("ibex-maxperf", "chain", 4096, 2),
)


def random_design(noise: random.Random, cpu: str, engine: str, cache: int, ways: int) -> Design:
    memory = Memory(
        wait_states=noise.choice((1, 2, 3, 4, 5, 7, 9)),
        line_bytes=noise.choice((4, 8, 16, 32)),
        prefetch=noise.choice((False, True)),
        cache_bytes=cache,
        cache_ways=ways,
    )
    design = Design.parse(
        noise.choice(SETS) if engine == "software" else SETS[0],
        cpu,
        engine,
        "none",
        optimize=noise.choice(("size", "speed")),
        compiler=noise.choice(("clang", "gcc")),
    )
    return replace(design, memory=memory)


def error_of(design: Design, image: bytes) -> float:
    binary, vector = build(design), vectors.specimen(design.chosen, image)
    simulated, true = (board(binary, vector).timed_run().cycles for board in (Board, IbexBoard))
    return simulated / true - 1


def main() -> int:
    noise, misses = random.Random(SEED), 0
    errors: dict[str, list[float]] = {"Without a cache": [], "With a cache": []}
    for chip in CHIPS:
        for _ in range(RUNS_OF_EACH_CHIP):
            design = random_design(noise, *chip)
            image = noise.randbytes(noise.choice((32, 32, 3000, 32768)))
            error, label = error_of(design, image), design.label
            errors["With a cache" if chip[2] else "Without a cache"].append(abs(error))
            misses += abs(error) > simulator_error(design.build.cpu, design.memory)
            row = label.name, *chip[:2], label.optimize, label.compiler, len(image), design.memory
            print(f"{error:+.2%}", *row, flush=True)
    rows = {}
    for name, own in errors.items():
        median, worst = statistics.median(own), max(own)
        print(f"{name}: {len(own)} runs, median {median:.2%}, worst {worst:.2%}")
        rows[name] = {"runs": len(own), "median_error": median, "worst_error": worst}
    FOR_THE_MANUAL.write_text(as_json({"written_by": "python benchmarks/flash.py", "rows": rows}))
    return int(misses > 0)


if __name__ == "__main__":
    sys.exit(main())
