"""The Cortex-M0+."""

from collections.abc import Sequence
from dataclasses import dataclass

from pqboot.devices.pipelines.blocks import BlockTiming, Instruction


@dataclass(frozen=True)
class CortexM0Plus:
    """Cortex-M0+ Technical Reference Manual (Arm DDI 0484C), Table 3.1. A jump adds one cycle."""

    multiply_cycles: int  # 1 or 32, as the chip's maker chose

    def _cycles(self, instruction: Instruction) -> int:
        name = instruction.mnemonic
        if name.startswith(("push", "pop", "ldm", "stm")):
            returns = "pc" in instruction.words
            return 2 + instruction.operands.partition("{")[2].count(",") + returns
        if name.startswith(("ldr", "str")) or name == "bl":
            return 2
        return self.multiply_cycles if name == "muls" else 1

    def __call__(self, block: Sequence[Instruction]) -> BlockTiming:
        return BlockTiming([self._cycles(each) for each in block], 0, 1)
