"""The ROM verifier's speed build beside its targets. Cycles are simulated, so they never vary."""

import sys
from typing import NamedTuple

from pqboot.render.tabular import as_markdown
from pqboot.rom.design import Design
from pqboot.rom.measuring import measurement
from pqboot.studies.peers import KERNELS, boot_cycles, kernel_cycles, speed_design


class Target(NamedTuple):
    name: str
    cpu: str
    engine: str
    cycles: int
    code_bytes: int | None = None
    stack_bytes: int | None = None
    ram_bytes: int | None = None
    message_bytes: int = 32


TARGETS = (
    Target("SLH-DSA-SHA2-128s", "cortex-m4", "software", 4_100_000, code_bytes=10_000),
    Target("SLH-DSA-SHA2-192s", "cortex-m4", "software", 9_000_000),
    Target("SLH-DSA-SHAKE-128s", "cortex-m4", "software", 21_000_000, code_bytes=11_000),
    Target("ML-DSA-44", "cortex-m4", "software", 1_400_000, ram_bytes=8_912),
    Target("ML-DSA-87", "cortex-m4", "software", 4_150_000, stack_bytes=3_072, ram_bytes=12_060),
    Target("SLH-DSA-SHA2-128s", "cortex-m0plus", "software", 10_100_000),
    Target("ML-DSA-44", "cortex-m0plus", "software", 5_000_000),
    Target("LMS256H15W4", "ibex-maxperf", "software", 2_600_000),
    Target("SLH-DSA-SHA2-128s", "ibex-maxperf", "engine", 1_000_000),
    Target("SLH-DSA-SHA2-128s", "ibex-maxperf", "merkle", 220_000),
    Target("LMS256H15W4", "ibex-maxperf", "chain", 75_000),
    Target("LMS256H15W8", "ibex-maxperf", "chain", 450_000, message_bytes=65_536),
)
KERNEL_TARGETS = {"SHA-256": 1_990, "SHA-512": 8_500, "Keccak-f[1600]": 9_700}


def beside(figure, most):
    return f"{figure:,} of {most:,}" if most else f"{figure:,}"


def row(target):
    design = speed_design(target.name, target.cpu, target.engine)
    run = measurement(design, target.message_bytes)
    pairs = {
        "Cycles (estimated)": (run.cycles, target.cycles),
        "Code (measured)": (run.footprint.code_bytes, target.code_bytes),
        "Stack (measured)": (run.footprint.stack_bytes, target.stack_bytes),
        "RAM (measured)": (run.footprint.ram_bytes, target.ram_bytes),
    }
    return {
        "Set": target.name,
        "CPU": target.cpu,
        "Engine": target.engine,
        "Message": f"{target.message_bytes:,}",
        **{title: beside(*pair) for title, pair in pairs.items()},
        "Met": all(figure <= (most or figure) for figure, most in pairs.values()),
    }


def kernel_row(kernel):
    """SHA-2's targets are for a block of an image, and Keccak's for the permutation alone."""
    cycles = (kernel_cycles if kernel.job.startswith("Keccak") else boot_cycles)(kernel)
    most = KERNEL_TARGETS[kernel.job]
    return {"Kernel": kernel.job, "Cycles (estimated)": beside(cycles, most), "Met": cycles <= most}


def image_once_row(optimize):
    """The cycles of a boot with 512 KiB, over those with no hardening."""
    cycles = {
        level: measurement(
            Design.parse("LMS256H5W4", hardening=level, optimize=optimize), "512 KiB"
        ).cycles
        for level in ("none", "image-once", "twice")
    }
    once, twice = (cycles[level] / cycles["none"] - 1 for level in ("image-once", "twice"))
    shares = {
        "image-once (estimated)": f"{once:+.1%} of +15%",
        "twice (estimated)": f"{twice:+.1%}",
    }
    return {"Build": optimize, **shares, "Met": once <= 0.15}


def table():
    kernels, rows = [kernel_row(each) for each in KERNELS], [row(each) for each in TARGETS]
    once = [image_once_row(each) for each in ("size", "speed")]
    tables = (
        as_markdown(kernels, ["Cycles (estimated)"]),
        as_markdown(rows, list(rows[0])[3:-1]),
        as_markdown(once, list(once[0])[1:-1]),
    )
    return "\n\n".join(tables), all(each["Met"] for each in (*kernels, *rows, *once))


if __name__ == "__main__":
    text, all_met = table()
    print(text)
    sys.exit(not all_met)
