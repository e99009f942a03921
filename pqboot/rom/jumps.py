"""The calls, and the direct jumps, in a run of machine code."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pqboot.devices.processors import Processor

_NUMBER = re.compile(r"(?<![\w])-?(?:0x[0-9a-f]+|\d+)\b")
_ARM_BRANCH = re.compile(r"bl?\.?(eq|ne|hs|lo|mi|pl|vs|vc|hi|ls|ge|lt|gt|le)?(\.w)?")


class Jump(NamedTuple):
    address: int
    target: int | None  # None for a call through a pointer
    is_call: bool


def jumps(cpu: Processor, code: bytes, start: int) -> Iterator[Jump]:
    """Yield those of code that lies at `start`. Bytes that are no instruction are passed over."""
    import capstone

    architecture, *modes = cpu.target.architecture.disassembler
    decoder = capstone.Cs(
        getattr(capstone, f"CS_{architecture}"), sum(getattr(capstone, f"CS_{x}") for x in modes)
    )
    decoder.skipdata = True
    upper = None  # the high part of an address, which RISC-V makes just before a far call
    for address, _, mnemonic, operands in decoder.disasm_lite(code, start):
        numbers = [int(each, 0) for each in _NUMBER.findall(operands)]
        number = numbers[-1] if numbers else 0
        if mnemonic in ("jalr", "jr") and upper is not None:
            yield Jump(address, (upper + number) % 2**32, mnemonic == "jalr")
        elif mnemonic in ("jalr", "c.jalr", "blx", "blr"):
            yield Jump(address, None, True)
        elif mnemonic in ("jal", "j", "c.jal", "c.j"):  # Capstone gives RISC-V's as offsets.
            yield Jump(address, (address + number) % 2**32, mnemonic.endswith("jal"))
        elif _ARM_BRANCH.fullmatch(mnemonic) and operands.startswith("#"):
            yield Jump(address, number, mnemonic == "bl")
        upper = address + (number << 12) if mnemonic == "auipc" else None
