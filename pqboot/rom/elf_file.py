"""Reading a linked ELF file that another build system made."""

import hashlib
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

from pqboot.base.errors import InputError
from pqboot.base.text import read_bytes
from pqboot.devices.processors import Compiler, Processor
from pqboot.rom.toolchain import require_extra

_MOST_BYTES = 1 << 29
_WRITE, _ALLOCATE, _EXECUTE = 1, 2, 4  # the flags of a section

# Tag_CPU_arch of "Addenda to, and Errata in, the ABI for the Arm Architecture", with a processor of
# that architecture. Each runs the integer code of those before it, but for Armv8-M Baseline's.
_ARM_ARCHITECTURES = {
    11: Processor.CORTEX_M0PLUS,
    12: Processor.CORTEX_M0PLUS,
    16: Processor.CORTEX_M23,
    10: Processor.CORTEX_M3,
    13: Processor.CORTEX_M4,
    17: Processor.CORTEX_M33,
    21: Processor.CORTEX_M55,
}
_FPV5 = (7, 8)  # values of Tag_FP_arch
_ARM_ORDER = list(dict.fromkeys(_ARM_ARCHITECTURES.values()))


class Section(NamedTuple):
    """One that takes memory on the chip, at the address where the code finds it."""

    name: str
    span: range
    data: bytes  # empty for one that is only reserved, such as .bss
    writable: bool
    executable: bool


class Symbol(NamedTuple):
    name: str
    address: int  # without the bit that marks Thumb code
    size: int
    kind: str  # "FUNC", "OBJECT" or another of ELF's types
    section: Section | None  # None if it is absolute or undefined
    is_undefined: bool
    is_thumb: bool
    source: str | None  # the file of a symbol that is private to one, which may be ""

    @property
    def span(self) -> range:
        return range(self.address, self.address + self.size)


@dataclass(frozen=True, eq=False)
class ElfFile:
    path: Path
    sha256: str
    sections: list[Section] = field(repr=False)
    symbols: list[Symbol] = field(repr=False)
    attributes: dict[str, Any] = field(repr=False)
    compiler: Compiler | None  # unless its comments name both, or neither
    parsed: Any = field(repr=False)

    @classmethod
    def read(cls, path: str | Path) -> Self:
        """Raises InputError unless it is a linked program with symbols, of a kind that can run."""
        return cls.parse(Path(path), read_bytes(Path(path), _MOST_BYTES))

    @classmethod
    def parse(cls, path: Path, data: bytes) -> Self:
        require_extra()
        from elftools.common.exceptions import ELFError
        from elftools.construct import ConstructError
        from elftools.elf.elffile import ELFFile

        if not data.startswith(b"\x7fELF"):
            raise InputError(
                f"{path}: this is not an ELF file; give the file that your linker wrote, and not "
                "a library, a .bin or a .hex"
            )
        try:
            parsed = ELFFile(io.BytesIO(data))
            if reason := _unusable(parsed):
                raise InputError(f"{path}: {reason}")
            sections = dict(_sections(parsed))
            symbols, attributes = list(_symbols(parsed, sections)), dict(_attributes(parsed))
            comment = parsed.get_section_by_name(".comment")
            said = comment.data().lower() if comment else b""
        except InputError:
            raise
        except (ELFError, ConstructError, ValueError, OverflowError, AssertionError) as error:
            raise InputError(f"{path}: this ELF file is damaged or cut short ({error})") from None
        named = [each for each in Compiler if each.encode() in said]
        compiler = named[0] if len(named) == 1 else None
        digest = hashlib.sha256(data).hexdigest()
        return cls(path, digest, list(sections.values()), symbols, attributes, compiler, parsed)

    def error(self, reason: str) -> InputError:
        return InputError(f"{self.path}: {reason}")

    def section_at(self, address: int) -> Section | None:
        return next((each for each in self.sections if address in each.span), None)

    def read_memory(self, span: range, blank: bytes) -> bytes:
        """Returns `blank`, which is as long as `span`, with what the file has there put in."""
        memory = bytearray(blank)
        for section in self.sections:
            at = section.span.start
            start, stop = max(span.start, at), min(span.stop, at + len(section.data))
            if start < stop:
                memory[start - span.start : stop - span.start] = section.data[
                    start - at : stop - at
                ]
        return bytes(memory)

    @property
    def processor(self) -> Processor | None:
        """The one that it names, or else one with the instructions that its attributes name.

        GCC names only the architecture there, but keeps its options in the debugging information.
        """
        strings = self.parsed.get_section_by_name(".debug_str")
        options = set(re.findall(rb"-mcpu=([\w-]+)", strings.data() if strings else b""))
        names = [self.attributes.get("TAG_CPU_NAME", "").lower()]
        names += [options.pop().decode()] if len(options) == 1 else []
        if named := [each for name in names for each in Processor if each == name]:
            return named[0]
        has_fpv5 = self.attributes.get("TAG_FP_ARCH") in _FPV5  # which a Cortex-M4 never has
        least = self._least_processor
        return Processor.CORTEX_M7 if least == Processor.CORTEX_M4 and has_fpv5 else least

    @property
    def _least_processor(self) -> Processor | None:
        if self.parsed["e_machine"] == "EM_ARM":
            if self.attributes.get("TAG_CPU_ARCH_PROFILE", ord("M")) != ord("M"):
                return None
            return _ARM_ARCHITECTURES.get(self.attributes.get("TAG_CPU_ARCH", 0))
        if (letters := self._riscv_letters) is None:
            return None
        if "c" in letters:
            return Processor.RV32IMAC if "a" in letters else Processor.RV32IMC
        return Processor.RV32IM if "m" in letters else Processor.RV32I

    @property
    def _riscv_letters(self) -> set[str] | None:
        """The extensions of one letter in a string such as rv32i2p1_m2p0_c2p0_zicsr2p0."""
        spelled = self.attributes.get("TAG_ARCH")
        return set(re.findall(r"(?:^rv32|_)([a-z])\d", spelled)) if spelled else None

    def runs_on(self, other: Self) -> bool:
        """Whether the processor that `other` was built for has the instructions of this one."""
        if self.parsed["e_machine"] != other.parsed["e_machine"]:
            return False
        if self.parsed["e_machine"] == "EM_RISCV":  # a verifier has no atomics or floating point
            return (self._riscv_letters or set()) & {"m", "c"} <= (other._riscv_letters or set())
        own, others = self._least_processor, other._least_processor
        return not own or not others or _ARM_ORDER.index(own) <= _ARM_ORDER.index(others)


def _unusable(parsed: Any) -> str | None:
    machine = str(parsed["e_machine"]).removeprefix("EM_")
    if machine not in ("ARM", "RISCV") or parsed.elfclass != 32 or not parsed.little_endian:
        order = "little" if parsed.little_endian else "big"
        return (
            f"this is {parsed.elfclass}-bit {order}-endian code for {machine}, and the emulator "
            "runs only 32-bit little-endian Thumb and RISC-V"
        )
    if parsed["e_type"] == "ET_REL":
        return "this is an object file, which has not been linked; give the linked program"
    if parsed["e_type"] != "ET_EXEC":
        return "this is not a program at fixed addresses; link it without -pie or -shared"
    if not parsed.get_section_by_name(".symtab"):
        return (
            "it has been stripped of its symbols; give the file as it was before that, or link "
            "with -g, without which zig cc strips them"
        )
    return None


def _sections(parsed: Any) -> Iterator[tuple[int, Section]]:
    for index, each in enumerate(parsed.iter_sections()):
        flags, start, size = each["sh_flags"], each["sh_addr"], each["sh_size"]
        if flags & _ALLOCATE and size:
            data = b"" if each["sh_type"] == "SHT_NOBITS" else each.data()
            if each["sh_type"] != "SHT_NOBITS" and len(data) != size:
                raise ValueError(f"the section {each.name} is incomplete")
            span = range(start, start + size)
            yield (
                index,
                Section(each.name, span, data, bool(flags & _WRITE), bool(flags & _EXECUTE)),
            )


def _symbols(parsed: Any, sections: dict[int, Section]) -> Iterator[Symbol]:
    """A file's private symbols follow the symbol that names it."""
    source, is_arm = "", parsed["e_machine"] == "EM_ARM"
    for each in parsed.get_section_by_name(".symtab").iter_symbols():
        kind, value = str(each["st_info"]["type"]).removeprefix("STT_"), each["st_value"]
        if kind == "FILE":
            source = re.split(r"[/\\]", each.name)[-1]
        elif each.name and kind != "SECTION":
            is_thumb = is_arm and kind == "FUNC" and value % 2 == 1
            # A linker may make a hidden symbol local, but other files still called it.
            is_hidden = each["st_other"]["visibility"] == "STV_HIDDEN"
            is_private = each["st_info"]["bind"] == "STB_LOCAL" and not is_hidden
            yield Symbol(
                each.name,
                value - is_thumb,
                each["st_size"],
                kind,
                sections.get(each["st_shndx"]),
                each["st_shndx"] == "SHN_UNDEF",
                is_thumb,
                source if is_private else None,
            )


def _attributes(parsed: Any) -> Iterator[tuple[str, Any]]:
    for name, vendor in ((".ARM.attributes", "aeabi"), (".riscv.attributes", "riscv")):
        section = parsed.get_section_by_name(name)
        for subsection in section.iter_subsections(vendor) if section else ():
            for part in subsection.iter_subsubsections():
                yield from ((each.tag, each.value) for each in part.iter_attributes())
