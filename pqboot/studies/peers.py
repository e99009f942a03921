"""The speed build, and the fastest code that others have published for the same jobs."""

from typing import NamedTuple

from pqboot.rom.binary import build
from pqboot.rom.design import Design
from pqboot.rom.profiling import function_times
from pqboot.rom.steering import run_at


class Kernel(NamedTuple):
    """A compression or permutation on a Cortex-M4. pqboot's rules timed the peer's code too."""

    job: str
    name: str  # of a set that hashes its image with it
    functions: tuple[str, ...]  # Each call of any of them is one block.
    peer: str
    peer_cycles: int


class PeerRun(NamedTuple):
    """One pass on a short message. The peer's figures are published ones, from silicon."""

    name: str
    cpu: str
    peer: str
    peer_cycles: int
    peer_stack_bytes: int | None = None


KERNELS = (
    Kernel(
        "SHA-256",
        "LMS256H5W4",
        ("pqb_sha256_blocks", "sha256_next_block"),
        "OpenSSL's ARMv4 assembly",
        2_353,
    ),
    Kernel("SHA-512", "SLH-DSA-SHA2-192s", ("pqb_sha512_block",), "pqm4's assembly", 8_730),
    Kernel("Keccak-f[1600]", "ML-DSA-44", ("pqb_keccak_rounds",), "pqm4's assembly", 9_799),
)

RUNS = (
    PeerRun("SLH-DSA-SHA2-128s", "cortex-m4", "pqm4, clean", 7_471_794),
    PeerRun("SLH-DSA-SHA2-192s", "cortex-m4", "pqm4, clean", 13_494_855),
    PeerRun("SLH-DSA-SHAKE-128s", "cortex-m4", "pqm4, clean", 24_366_771),
    PeerRun("ML-DSA-44", "cortex-m4", "pqm4, m4f", 1_421_623, 8_912),
    PeerRun("ML-DSA-65", "cortex-m4", "pqm4, m4f", 2_415_944, 9_888),
    PeerRun("ML-DSA-87", "cortex-m4", "pqm4, m4f", 4_193_104, 12_060),
    PeerRun("SLH-DSA-SHA2-128s", "cortex-m0plus", "wolfCrypt, on an RP2040", 20_300_000),
    PeerRun("ML-DSA-44", "cortex-m0plus", "PQClean, on an RP2040", 5_500_000),
)


def speed_design(name: str, cpu: str = "cortex-m4", engine: str = "software") -> Design:
    """Return the speed build with one pass, which is what a peer makes."""
    return Design.parse(name, cpu, engine, "none", optimize="speed")


def boot_cycles(kernel: Kernel) -> int:
    """Return what each further block adds to a boot, with the buffering of pieces of 1 KiB."""
    design = speed_design(kernel.name)
    short, long = (run_at(design, length, 0).cycles for length in (8192, 16384))
    return round((long - short) * design.chosen.primitives[-1].block_bytes / 8192)


def kernel_cycles(kernel: Kernel) -> int:
    """Return what the function itself takes for each further block of an image."""
    binary = build(speed_design(kernel.name))
    short, long = (
        [row for row in function_times(binary, length) if row.function in kernel.functions]
        for length in (1024, 9 * 1024)
    )
    cycles = sum(row.cycles for row in long) - sum(row.cycles for row in short)
    return round(cycles / (sum(row.calls for row in long) - sum(row.calls for row in short)))
