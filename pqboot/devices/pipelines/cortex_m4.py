"""The Cortex-M4, and the Cortex-M3 from which it came."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from pqboot.devices.pipelines.blocks import BlockTiming, Instruction


def _is_single(instruction: Instruction | None, kind: str) -> bool:
    """Return whether the instruction is an `ldr` or `str` of one register."""
    name = instruction.mnemonic if instruction else ""
    return name.startswith(kind) and not name.startswith(f"{kind}d")


def _m4_load(load: Instruction, before: Instruction | None) -> int:
    """Return a load's cycles (section 3.3.2).

    It overlaps a load just before it, unless that one gives its address. The manual says that a
    PC-relative load might take an extra cycle. The cycle after a store is fitted to measurements.
    """
    address = load.words[1:]
    overlaps = before is not None and _is_single(before, "ldr") and before.words[0] not in address
    return 2 - overlaps + ("pc" in address) + _is_single(before, "str")


def _m4_instruction(instruction: Instruction, before: Instruction | None) -> int:
    """Return its cycles by Table 3-1. The amount of note b's penalty for straddling is fitted."""
    name, operands = instruction.mnemonic, instruction.operands
    if _is_single(instruction, "ldr"):
        return _m4_load(instruction, before) + instruction.straddles
    if _is_single(instruction, "str"):
        register_offset = re.search(r"\[\w+, [a-z]", operands) is not None
        return 1 + register_offset + instruction.straddles
    if name.startswith(("push", "pop", "ldm", "stm")):
        return 2 + operands.partition("{")[2].count(",")
    if name.startswith(("ldrd", "strd")):
        return 3
    if name.startswith(("tbb", "tbh")):
        return 2
    return 7 if name.startswith(("udiv", "sdiv")) else 1  # a division takes from 2 to 12


def _m4_fetch_stalls(block: Sequence[Instruction]) -> Iterator[bool]:
    """Yield whether each instruction finds the prefetcher empty.

    That happens to the third in a row that straddles two words, by compendium.i-0.nl.
    """
    for straddles, run in groupby(block, lambda each: each.straddles):
        yield from (straddles and place == 2 for place, _ in enumerate(run))


def cortex_m4(block: Sequence[Instruction]) -> BlockTiming:
    """Time a block by the Cortex-M4 Technical Reference Manual, section 3.3.

    A jump refills the pipeline in one to three cycles, and is charged two.
    """
    cycles = map(_m4_instruction, block, [None, *block])
    return BlockTiming([a + b for a, b in zip(cycles, _m4_fetch_stalls(block), strict=True)], 0, 2)


# What the Cortex-M3 takes beyond the M4's one cycle (Arm DDI 0337I, Table 3.1). A long multiply
# ends early on small values, and is charged the most.
_M3_MULTIPLIES = {"mla": 1, "mls": 1, "umull": 4, "smull": 4, "umlal": 6, "smlal": 6}


def cortex_m3(block: Sequence[Instruction]) -> BlockTiming:
    """Time a block as on the Cortex-M4, whose manual differs only in the multiplications."""
    timing = cortex_m4(block)
    slower = (
        sum(extra for name, extra in _M3_MULTIPLIES.items() if each.mnemonic.startswith(name))
        for each in block
    )
    return timing._replace(cycles=[a + b for a, b in zip(timing.cycles, slower, strict=True)])
