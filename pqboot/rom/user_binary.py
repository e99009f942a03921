"""A verifier inside the user's own program: which bytes are its, and how the bench maps them."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Self

from pqboot.rom.binary import Binary, Map
from pqboot.rom.design import Design, Label
from pqboot.rom.elf_file import ElfFile, Symbol
from pqboot.rom.memory import HEADROOM_BYTES, PAGE_BYTES, ram_for
from pqboot.rom.prefixes import DEFAULT_PREFIX

_AROUND_BYTES = 1 << 17  # of the program, on each side of the verifier, that the bench maps too
_MOST_SPREAD_BYTES = 1 << 21  # from the verifier's first byte to its last
_MOST_STATIC_BYTES = 40 << 10  # which leaves a stack room in the bench's largest RAM
_MOST_GAP_BYTES = 256  # between two of its symbols, that count as its padding or constants
FLASH_BYTES = 1 << 25  # more than any input takes
# How the names of the hashing's files begin, and those of its public functions and constants.
_HASHING = (
    *("hash", "prehash", "sha2", "sha512", "port_sha256", "shake", "sponge", "keccak", "gimli"),
    *("engine", "peripheral"),
)
_MADE_BY_COMPILERS = ("OUTLINED_FUNCTION", "CSWTCH")
_ERASED = b"\xff"  # which neither kind of processor can execute


def pages_around(span: range) -> range:
    return range(span.start - span.start % PAGE_BYTES, span.stop + -span.stop % PAGE_BYTES)


def _hull(spans: Iterable[range]) -> range:
    spans = [span for span in spans if span]
    return range(min(x.start for x in spans), max(x.stop for x in spans)) if spans else range(0)


def _overlap(first: range, second: range) -> range:
    return range(max(first.start, second.start), min(first.stop, second.stop))


@dataclass(frozen=True, eq=False, kw_only=True)
class UserBinary(Binary):
    """Its `code` is the program's memory around the verifier, and its functions have the names
    that they would have without a prefix."""

    file: ElfFile
    prefix: str
    rom: range = range(0)
    statics: range = range(0)  # the program's RAM that the verifier uses, below the bench's stack
    ran: frozenset[int] = field(default=frozenset(), repr=False)  # the functions that a boot enters

    @classmethod
    def of(cls, design: Design, file: ElfFile, prefix: str) -> Self:
        binary = cls(design, file.parsed, file=file, prefix=prefix)
        return binary.with_statics(binary.buffer)

    def with_statics(self, more: range) -> Self:
        """Returns it with these addresses in RAM too, and with a map that leaves room for them."""
        statics, rom = _hull([self.statics, more]), self._rom_window()
        if len(statics) > _MOST_STATIC_BYTES:
            raise self.file.error(
                f"the verifier uses RAM from {statics.start:#x} to {statics.stop:#x}, and the "
                f"emulator takes at most {_MOST_STATIC_BYTES:,} bytes of that; compile it with "
                "-fno-stack-protector and -DPQB_ROM_STORAGE=auto, and link its constants with code"
            )
        taken = [rom, *(section.span for section in self.file.sections)]

        def free(usual: int, length: int) -> int:
            places = (usual, *range(0x0F00_0000, 0xE000_0000, 0x0400_0000))
            spans = (range(place, place + length) for place in places)
            taken.append(next(x for x in spans if not any(_overlap(x, y) for y in taken)))
            return taken[-1].start

        usual, ram_bytes = Map(), len(ram_for())
        if statics:
            ram = pages_around(statics).start
            taken.append(range(ram, ram + ram_bytes))
            if _overlap(taken[-1], rom):
                raise self.file.error(
                    f"the verifier's RAM at {statics.start:#x} is too near its code for the "
                    "emulator, which keeps them in separate pages of 4 KiB; align .bss to such a "
                    "page after the code, or compile with -DPQB_ROM_STORAGE=auto"
                )
        else:
            ram = free(usual.ram, ram_bytes)
        pointers = (x.address for x in self.file.symbols if x.name == "__global_pointer$")
        start = (
            free(usual.start - PAGE_BYTES, 2 * PAGE_BYTES) + PAGE_BYTES
        )  # after the caller's page
        flash = free(usual.flash, FLASH_BYTES)
        return replace(
            self, map=Map(rom.start, start, flash, ram, next(pointers, 0)), rom=rom, statics=statics
        )

    def _rom_window(self) -> range:
        fixed = [x for x in self.own_symbols if x.kind == "FUNC" or not _is_writable(x)]
        own = _hull(symbol.span for symbol in fixed)
        if len(own) > _MOST_SPREAD_BYTES:
            first, *_, last = sorted(fixed, key=lambda symbol: symbol.address)
            raise self.file.error(
                f"the verifier lies in two memories, with {first.name} at {first.address:#x} and "
                f"{last.name} at {last.address:#x}, and the emulator has one for code and constants"
            )
        near = range(own.start - _AROUND_BYTES, own.stop + _AROUND_BYTES)
        code = (x.span for x in self.file.sections if x.data and (x.executable or not x.writable))
        return pages_around(_hull([own, *(_overlap(span, near) for span in code)]))

    def usual_name(self, name: str) -> str | None:
        """Returns a name without the prefix, or None if it has not this verifier's."""
        if not name.startswith(f"{self.prefix}_"):
            return None
        return DEFAULT_PREFIX + name.removeprefix(self.prefix)

    @cached_property
    def own_symbols(self) -> list[Symbol]:
        """Those that come from the export's src/, as far as names can tell."""
        sources = self.design.sources(prefix=self.prefix)
        text = "\n".join(sources.values())
        words = set(re.findall(r"\w+", text))
        declared = {"verifier", *re.findall(r"(\w+)\s*[(\[=]", text)}

        def is_own(symbol: Symbol) -> bool:
            # A compiler adds to a name after a dot, or puts that of its function before one.
            parts = symbol.name.split(".")
            usual = self.usual_name(parts[0])
            if usual in self.design.driver_functions:
                return False
            if usual and parts[0] in words:
                return True
            is_known = parts[0] in declared or parts[0].startswith(_MADE_BY_COMPILERS)
            # Link-time optimization puts every private symbol under a file of its own making.
            is_merged = symbol.source is not None and not symbol.source.endswith((".c", ".cpp"))
            return is_known and (symbol.source in sources or is_merged)

        return [symbol for symbol in self._sized_symbols if is_own(symbol)]

    @cached_property
    def _sized_symbols(self) -> list[Symbol]:
        sized = (x for x in self.file.symbols if x.section and x.size and x.kind != "NOTYPE")
        return sorted(sized, key=lambda symbol: symbol.address)

    @cached_property
    def _counted(self) -> list[Symbol]:
        """The verifier's functions and constants, and the other functions that it calls."""
        drivers = {self.functions.get(name) for name in self.design.driver_functions}
        called = self.ran - drivers
        own = {symbol for symbol in self.own_symbols if symbol.section and symbol.section.data}
        return [x for x in self._sized_symbols if x in own or x.address in called]

    @cached_property
    def code(self) -> bytes:
        return self.file.read_memory(self.rom, _ERASED * len(self.rom))

    @cached_property
    def sha256(self) -> str:
        return self.file.sha256

    @property
    def label(self) -> Label:
        unknown = replace(self.design.label, compiler=self.file.compiler, opt_level=None)
        return replace(unknown, elf=str(self.file.path))

    def _bytes_of(self, symbols: Collection[Symbol]) -> int:
        """A gap between two of them holds padding, or constants that have no name."""
        chosen = set(symbols)
        addresses = {address for symbol in chosen for address in symbol.span}
        for first, second in pairwise(self._sized_symbols):
            gap = range(first.span.stop, second.address)
            if first in chosen and second in chosen and len(gap) <= _MOST_GAP_BYTES:
                addresses.update(gap if first.section is second.section else ())
        return len(addresses)

    @property
    def code_bytes(self) -> int:
        return self._bytes_of(self._counted)

    @property
    def hash_bytes(self) -> int:
        def is_hashing(symbol: Symbol) -> bool:
            names = symbol.source or "", symbol.name
            return any(x.removeprefix(f"{self.prefix}_").startswith(_HASHING) for x in names)

        return self._bytes_of([symbol for symbol in self._counted if is_hashing(symbol)])

    @cached_property
    def buffer(self) -> range:
        """That of boot.c. GCC names it verifier.0, and Clang pqb_boot.verifier."""
        named = (x for x in self.own_symbols if "verifier" in x.name.split(".") and _is_writable(x))
        return next((symbol.span for symbol in named), range(0))

    @property
    def static_bytes(self) -> int:
        return max(0, self.statics.stop - self.map.ram - HEADROOM_BYTES)

    def at_reset(self, ram: bytes) -> bytes:
        """A campaign's own contents stay wherever the verifier has no data."""
        if not self.statics:
            return ram
        span = range(self.map.ram, self.statics.stop)
        return self.file.read_memory(span, ram[: len(span)]) + ram[len(span) :]

    @cached_property
    def function_symbols(self) -> dict[str, Symbol]:
        """By usual name. Under a prefix, the pqb_ names of another verifier are set apart."""
        found: dict[str, Symbol] = {}
        own = set(self.own_symbols)
        for symbol in (x for x in self._sized_symbols if x.kind == "FUNC"):
            name = self.usual_name(symbol.name)
            if not name or (symbol not in own and name not in self.design.driver_functions):
                is_apart = symbol.name in found or symbol.name.startswith(f"{DEFAULT_PREFIX}_")
                name = f"{symbol.name} at {symbol.address:#x}" if is_apart else symbol.name
            found[f"{name} at {symbol.address:#x}" if name in found else name] = symbol
        return found

    @cached_property
    def functions(self) -> dict[str, int]:
        return {name: symbol.address for name, symbol in self.function_symbols.items()}

    @cached_property
    def function_bytes(self) -> dict[str, int]:
        return {name: symbol.size for name, symbol in self.function_symbols.items()}

    def function_at(self, address: int) -> str:
        starts = ((start, name) for name, start in self.functions.items() if start <= address)
        return max(starts, default=(0, "pqb_boot"))[1]

    def line_at(self, address: int) -> str | None:
        """Lines are unknown in a program that was compiled without -g."""
        if not self.elf.get_section_by_name(".debug_line"):
            return None
        function = self.function_symbols[self.function_at(address)]
        rows = [line for at, line in self._lines if function.address <= at <= address]
        return rows[-1] if rows else None


def _is_writable(symbol: Symbol) -> bool:
    return bool(symbol.section and symbol.section.writable)
