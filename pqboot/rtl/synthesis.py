"""The area of a design, as Yosys maps it. Only figures of one mapping can be compared."""

import json
import re

from pqboot.devices.area import Area
from pqboot.rtl.tools import TopModule, synthesized, version

# Every flip-flop is made a plain one, since Yosys has a transistor count for no other.
_GATES = (
    *("synth -flatten -noabc", "dfflegalize -cell $_DFF_P_ x"),
    *("abc -g cmos2", "opt_clean"),
)
_NAND_TRANSISTORS = 4
_FPGA = ("synth_xilinx -flatten -family xcu -noiopad -noclkbuf -nodsp",)
# The LUTs that each cell takes: UltraScale Architecture CLB User Guide (UG574).
_LUTS = {
    **dict.fromkeys(("INV", "SRL16E", "SRLC32E", *(f"LUT{inputs}" for inputs in range(1, 7))), 1),
    **{"RAM32X1S": 1, "RAM64X1S": 1, "RAM32X1D": 2, "RAM64X1D": 2, "RAM32M": 4, "RAM64M": 4},
    **{"RAM32M16": 8, "RAM64M8": 8, "RAM32X16DR8": 8, "RAM64X8SW": 8},
}
_BESIDE_THE_LUTS = ("CARRY4", "CARRY8", "MUXF7", "MUXF8", "MUXF9")


def mapping() -> str:
    return f"{version('yosys')}, generic CMOS"


def gate_equivalents(hardware: TopModule) -> int:
    """Transistors over those of a NAND gate, in NAND, NOR and NOT gates and plain flip-flops."""
    statistics = synthesized(hardware, _GATES, "stat -tech cmos")
    [transistors] = re.findall(r"Estimated number of transistors: +(\d+)$", statistics, re.M)
    return round(int(transistors) / _NAND_TRANSISTORS)


def fpga_cells(hardware: TopModule) -> dict[str, int]:
    statistics = json.loads(synthesized(hardware, _FPGA, "stat -json"))
    [module] = statistics["modules"].values()
    return {name: count for name, count in module["num_cells_by_type"].items() if name[0] != "$"}


def area_of(hardware: TopModule) -> Area:
    cells = fpga_cells(hardware)
    flip_flops = sum(cells.pop(name) for name in list(cells) if name.startswith("FD"))
    luts = sum(_LUTS[name] * count for name, count in cells.items() if name not in _BESIDE_THE_LUTS)
    return Area(gate_equivalents(hardware), luts, flip_flops, mapping())
