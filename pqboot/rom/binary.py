"""A cross-compiled verifier, and what its ELF file says about it."""

import hashlib
import io
from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import PurePath
from typing import Any, NamedTuple

from pqboot.base.bundled import native_text
from pqboot.rom.design import Design, Label
from pqboot.rom.toolchain import compiled, compiled_by_gcc

_LINK_FLAGS = ("-nostdlib", "-Wl,--gc-sections", "-Wl,-T,rom.ld", "-Wl,-e,pqb_boot")


class Map(NamedTuple):
    """A pqb_map of native/rom/bench/bench.h. The defaults go with native/rom/rom.ld."""

    rom: int = 0x10000
    start: int = 0x80000
    flash: int = 0x10000000
    ram: int = 0x20000000
    global_pointer: int = 0


@dataclass(frozen=True, eq=False)
class Binary:
    design: Design
    elf: Any = field(repr=False)
    map: Map = field(default_factory=Map)
    uses_floats: bool = False  # whether it keeps anything in Arm's floating-point registers

    @cached_property
    def code(self) -> bytes:
        """All that the ROM holds: instructions, constants, and the padding between them."""
        hashing, rest = (self.elf.get_section_by_name(name) for name in (".hash_code", ".text"))
        return bytes(
            hashing.data().ljust(rest["sh_addr"] - hashing["sh_addr"], b"\0") + rest.data()
        )

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.code).hexdigest()

    @property
    def label(self) -> Label:
        return self.design.label

    @property
    def code_bytes(self) -> int:
        """The verifier's size, without the stubs that stand in for the user's drivers."""
        stubs = (self.function_bytes.get(name, 0) for name in self.design.driver_functions)
        return len(self.code) - sum(stubs)

    @property
    def static_bytes(self) -> int:
        """The RAM that the bench must leave it below the stack."""
        return len(self.buffer)

    def at_reset(self, ram: bytes) -> bytes:
        """Returns this RAM with the binary's initialized data in it. pqboot's builds have none."""
        return ram

    @property
    def hash_bytes(self) -> int:
        """The hash functions with their buffering and padding, or the driver of their engine."""
        return int(self.elf.get_section_by_name(".hash_code")["sh_size"])

    @cached_property
    def buffer(self) -> range:
        """The addresses of the RAM that the caller keeps apart from the stack. Most have none."""
        section = self.elf.get_section_by_name(".buffer")
        start, size = (section["sh_addr"], section["sh_size"]) if section else (0, 0)
        return range(start, start + size)

    @cached_property
    def _symbols(self) -> list[Any]:
        symbols = self.elf.get_section_by_name(".symtab").iter_symbols()
        return [each for each in symbols if each["st_info"]["type"] == "STT_FUNC"]

    @cached_property
    def mapping_symbols(self) -> list[tuple[int, str]]:
        """Where a run of instructions or of data begins, and which: "$d" is data."""
        symbols = self.elf.get_section_by_name(".symtab").iter_symbols()
        return [(each["st_value"], each.name[:2]) for each in symbols if each.name.startswith("$")]

    @cached_property
    def functions(self) -> dict[str, int]:
        """Addresses, without the bit that marks Thumb code."""
        return {each.name: each["st_value"] & ~1 for each in self._symbols}

    @cached_property
    def function_bytes(self) -> dict[str, int]:
        return {each.name: each["st_size"] for each in self._symbols}

    def function_at(self, address: int) -> str:
        starts = ((each["st_value"] & ~1, each.name) for each in self._symbols)
        return str(max(each for each in starts if each[0] <= address)[1])

    @cached_property
    def _lines(self) -> list[tuple[int, str | None]]:
        """The line table, by address. Line 0 marks code that several lines share."""
        dwarf, rows = self.elf.get_dwarf_info(), []
        lowest = min(self.functions.values())
        for unit in dwarf.iter_CUs():
            program = dwarf.line_program_for_CU(unit)
            for state in (entry.state for entry in program.get_entries() if entry.state):
                if state.address >= lowest and not state.end_sequence:  # else it was discarded
                    entry = program["file_entry"][state.file - (program["version"] < 5)]
                    name = PurePath(entry.name.decode()).name
                    rows.append((state.address, f"{name}:{state.line}" if state.line else None))
        return sorted(rows, key=lambda row: row[0])

    def line_at(self, address: int) -> str | None:
        return self._lines[bisect_right(self._lines, address, key=lambda row: row[0]) - 1][1]


@lru_cache(maxsize=32)
def build(design: Design) -> Binary:
    """
    >>> binary = build(Design.parse("LMS256H5W4"))
    >>> binary.line_at(binary.functions["pqb_boot"])
    'boot.c:4'
    """
    sources = design.sources() | design.driver_stub() | {"rom.ld": native_text("rom/rom.ld")}
    flags, gcc = [*design.build.flags, *_LINK_FLAGS], design.build.gcc
    if gcc:
        path = compiled_by_gcc(gcc, sources, [*flags, "-g"])
    else:  # Only the lines and the frames are read, and the rest would take a tenth longer.
        path = compiled(sources, [*flags, "-gline-tables-only"])
    from elftools.elf.elffile import ELFFile  # only now is the extra known to be there

    return Binary(design, ELFFile(io.BytesIO(path.read_bytes())))
