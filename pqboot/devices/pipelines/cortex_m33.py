"""The Cortex-M33, by section 3.7.4.9 of the RP2350 datasheet, since Arm publishes no timings.

Three savings are left out, which errs on the slow side: a `nop` that is issued with its neighbour,
a jump after a `push` or `pop` to an instruction that straddles, and a branch that is issued with an
unaligned instruction straight after another branch.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

from pqboot.devices.pipelines.blocks import BlockTiming, Instruction

_REGISTER = re.compile(r"\b(?:r\d+|sb|sl|fp|ip|sp|lr|pc)\b")
_BRANCH = re.compile(r"b(eq|ne|hs|lo|mi|pl|vs|vc|hi|ls|ge|lt|gt|le)?(?:\.w)?")
_SLOW_SHIFT = re.compile(r"lsl #(?![0-3]$)|lsr #|asr #|ror #|rrx")

_COMPARISONS = ("cmp", "cmn", "tst", "teq")
_ARITHMETIC = ("add", "adc", "sub", "sbc", "rsb", "and", "orr", "orn", "eor", "bic", "mvn")
_OF_ONE_OPERAND = ("mov", "mvn", "uxt", "sxt", "rev", "rbit", "clz", "adr")
_LONG_MULTIPLIES = ("umull", "smull", "umlal", "smlal", "umaal")
_MULTIPLIES = ("mul", "mla", "mls", "smul", "smla", "smls", "smmu", "smml")
_DIVISIONS = ("udiv", "sdiv")
_DIVISION_CYCLES = 11  # the most that one takes (3.7.4.9.4)


def _registers(text: str) -> list[str]:
    return _REGISTER.findall(text)


def _sources(instruction: Instruction) -> list[str]:
    """Return the registers that it needs in its first cycle.

    A value that is stored, or to which a product is added, is needed only later.
    """
    name, operands = instruction.mnemonic, instruction.operands
    registers = _registers(operands)
    if name.startswith(("push", "pop")):
        return ["sp"]
    if name.startswith(("ldm", "stm")):
        return registers[:1]
    if "[" in operands:
        return _registers(operands.partition("[")[2])
    if name.startswith(_LONG_MULTIPLIES):
        return registers[2:]
    if name.startswith(_MULTIPLIES):
        return registers[1:3]
    if name.startswith((*_COMPARISONS, "cb", "bx", "blx", "bfi", "bfc", "movt")):
        return registers
    in_place = operands.count(",") == 1 and not name.startswith(_OF_ONE_OPERAND)
    return registers if in_place else registers[1:]


def _is_complex(instruction: Instruction) -> bool:
    """Return whether it is arithmetic with an operand that must first be shifted (3.7.4.9.2)."""
    name, last = instruction.mnemonic, instruction.operands.rpartition(", ")[2]
    if not name.startswith(_ARITHMETIC + _COMPARISONS) or name.startswith(("addw", "subw")):
        return False
    if instruction.size == 2 or not last.startswith("#"):
        return _SLOW_SHIFT.match(last) is not None
    value = int(last[1:], 0) % 2**32
    low, high = value & 0xFF, value & 0xFF00
    return value not in (low, low * 0x01010101, low * 0x00010001, high * 0x00010001)


def _sets_flags(instruction: Instruction) -> bool:
    name = instruction.mnemonic.removesuffix(".w")
    return name.startswith(_COMPARISONS) or name.endswith("s")


def _late_results(instruction: Instruction) -> list[str]:
    """Return the registers that the next instruction must wait a cycle for (3.7.4.9.1)."""
    name, registers = instruction.mnemonic, _registers(instruction.operands)
    if name.startswith(("pop", "ldm")):
        return registers[-1:]
    if name.startswith("ldrd"):
        return registers[1:2]
    if name.startswith(_LONG_MULTIPLIES):
        return registers[:2]
    is_late = name.startswith(("ldr", *_MULTIPLIES, *_DIVISIONS))
    is_late |= _is_complex(instruction) and not _sets_flags(instruction)
    return registers[:1] if is_late else []


def _own_cycles(instruction: Instruction, after: Instruction | None) -> int:
    """Return its cycles. The rule for `ldm` (3.7.4.9.5) is assumed for stores and `ldrd` too."""
    name = instruction.mnemonic
    if name.startswith(("push", "pop", "ldm", "stm")):
        return len(_registers(instruction.operands.partition("{")[2]))
    if name.startswith(("ldrd", "strd")):
        return 2
    if name.startswith(_DIVISIONS):
        return _DIVISION_CYCLES
    if name.startswith("it") and after and after.size == 2:
        return 0  # 3.7.4.9.9
    return 1 + (_is_complex(instruction) and _sets_flags(instruction))


def _is_folded(block: Sequence[Instruction]) -> bool:
    """Return whether the block ends in a branch that is issued with the instruction before it.

    The first instruction of a block is taken to have been jumped to, which is the slower case.
    """
    last = block[-1]
    can_fold = _BRANCH.fullmatch(last.mnemonic) or (last.mnemonic, last.operands) == ("bx", "lr")
    if not can_fold or len(block) == 1 or block[-2].size == 4:
        return False
    if len(block) == 2:
        return block[0].address % 4 == 0
    return not block[-3].mnemonic.startswith("it")


def _jump_cycles(block: Sequence[Instruction]) -> int:
    """Return what it adds that the block's last instruction jumps (3.7.4.9.7)."""
    last = block[-1]
    if last.mnemonic.startswith(("pop", "ldm", "ldr", "tbb", "tbh")):
        return 3
    if not _is_folded(block):
        return 1
    branch = _BRANCH.fullmatch(last.mnemonic)
    waits_for_flags = branch and branch[1] and _sets_flags(block[-2])
    return 2 if waits_for_flags else 1


def cortex_m33(block: Sequence[Instruction]) -> BlockTiming:
    """Time a block. A jump to an instruction that lies across two words takes a cycle more."""
    interlocks = [0] + [
        int(not set(_late_results(before)).isdisjoint(_sources(instruction)))
        for before, instruction in pairwise(block)
    ]
    cycles = list(map(_own_cycles, block, [*block[1:], None]))
    cycles[-1] -= _is_folded(block)
    cycles = [own + wait for own, wait in zip(cycles, interlocks, strict=True)]
    return BlockTiming(cycles, int(block[0].straddles), _jump_cycles(block), interlocks)
