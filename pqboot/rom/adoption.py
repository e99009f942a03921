"""Taking the user's own ELF file in place of pqboot's build, or saying why it cannot be used."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from pqboot.base.errors import InputError, quoted
from pqboot.devices.processors import Compiler
from pqboot.devices.profile import load_device
from pqboot.model.catalog import SetLike
from pqboot.rom import vectors
from pqboot.rom.bench import Board, EmulatedBoot, Outside
from pqboot.rom.binary import Binary, build
from pqboot.rom.design import Design, DesignOptions
from pqboot.rom.elf_file import ElfFile, Symbol
from pqboot.rom.jumps import jumps
from pqboot.rom.memory import PAGE_BYTES, ram_for
from pqboot.rom.prefixes import checked_prefix, prefixed_name
from pqboot.rom.simulator import RunOutcome
from pqboot.rom.user_binary import FLASH_BYTES, UserBinary

_MARK = re.compile(r"(\w+?)_export__(set_\w+)")
_EMULATED_PAGE_BYTES = 1024  # Unicorn's smallest, by which it tells where an access failed
_PATIENCE = 100  # times the blocks of code that pqboot's own build runs: -O0 stays well within it

# A campaign finds its way through a boot by these, which are each called from another file.
_LANDMARKS = (
    *("pqb_rom_init", "pqb_rom_update", "pqb_rom_final", "pqb_rom_self_test"),
    *("pqb_verify_init_sized", "pqb_verify_final", "pqb_wots_init", "pqb_wots_c_init"),
    *("pqb_wots_end", "pqb_port_climb", "pqb_port_node", "pqb_port_ground", "pqb_port_match"),
    *("pqb_ring_ntt", "pqb_ring_add_sampled"),
)
# It also reads the arguments of these, or does their work on the host, if the build has them.
_HELPERS = ("pqb_hash_open", "pqb_hash_update", "pqb_hash_final", "pqb_copy", "pqb_zero")
_WITHOUT_LTO = "compile each file of the export by itself, and without -flto"


def binary_for(
    chosen: SetLike,
    cpu: str | None = None,
    elf: str | Path | None = None,
    prefix: str | None = None,
    **options: Unpack[DesignOptions],
) -> Binary:
    """Returns pqboot's build of this verifier or, given an `elf`, the one that is in that file."""
    if elf is None:
        if prefix is not None:
            raise InputError("prefix: it picks a verifier in your own binary, so give the elf too")
        return build(Design.parse(chosen, cpu, **options))
    if options.get("compiler") or options.get("opt_level"):
        raise InputError(
            "elf: that binary is already compiled; leave out the compiler and its level"
        )
    file, device = ElfFile.read(elf), options.get("device")
    cpu = cpu or (load_device(device).cpu if device is not None else None) or file.processor
    if cpu is None:
        raise file.error("it does not name a Cortex-M or RISC-V processor; give the cpu")
    design = Design.parse(chosen, cpu, **options)
    binary = UserBinary.of(design, file, _prefix_in(file, design, prefix))
    _check_entry_points(binary)
    _check_processor(file, design)
    return _tried(binary)


def _own_build(design: Design) -> Binary:
    """Returns it from the compiler that is always there, whichever a device names."""
    return build(replace(design, build=replace(design.build, compiler=Compiler.CLANG)))


def _prefix_in(file: ElfFile, design: Design, wanted: str | None) -> str:
    """Returns the prefix of the file's one verifier of this design, by pqboot_rom.c's marks."""
    marks = (_MARK.fullmatch(symbol.name) for symbol in file.symbols)
    found = {
        mark[1]: dict(part.partition("_")[::2] for part in mark[2].split("__"))
        for mark in marks
        if mark
    }
    if not found:
        raise file.error(
            "it holds no verifier from this version of `pqboot rom export`, or its symbols have "
            "been removed; export again, and link pqboot_rom.c with the rest"
        )
    if wanted is not None:
        if checked_prefix(wanted) not in found:
            raise file.error(f"prefix = {quoted(wanted)}: it has only {', '.join(found)}")
        found = {wanted: found[wanted]}
    matching = [prefix for prefix, traits in found.items() if traits == design.traits]
    if len(matching) > 1:
        raise file.error(
            f"it has this verifier as {' and '.join(matching)}; give one as the prefix"
        )
    if not matching:
        reasons = (f"its verifier {x} {_difference(traits, design)}" for x, traits in found.items())
        raise file.error(f"{'; '.join(reasons)}; give the set and the options of the export")
    return matching[0]


def _difference(traits: dict[str, str], design: Design) -> str:
    if traits.get("set") != design.traits["set"]:
        return f"is for another set than {design.label.name}"
    # A peripheral decides what is cold, so naming both would be one difference said twice.
    implied = "cold" if traits.get("peripheral") != design.traits["peripheral"] else None
    differences = (
        f"{key} = {traits.get(key, 'none')} and not {value}".replace(
            "_", "-" if key == "hardening" else " "
        )
        for key, value in design.traits.items()
        if traits.get(key) != value and key != implied
    )
    return f"has {', '.join(differences)}"


def _check_processor(file: ElfFile, design: Design) -> None:
    if not design.build.cpu.can_emulate:
        raise file.error(f"the emulator cannot run the code of {design.build.cpu}")
    own = _own_build(design).elf.stream.getvalue()
    if not file.runs_on(ElfFile.parse(file.path, own)):
        raise file.error(
            f"it was built for {file.processor or 'another architecture'}, whose code "
            f"{design.build.cpu} cannot run"
        )


def _is_public(binary: UserBinary, name: str) -> bool:
    """Whether other files may call it. If not, the compiler was free to change its arguments."""
    symbol = binary.function_symbols.get(name)
    return symbol is not None and symbol.source is None


def _check_entry_points(binary: UserBinary) -> None:
    file, boot = binary.file, prefixed_name("pqb_boot", binary.prefix)
    for symbol in file.symbols:
        if symbol.is_undefined and binary.usual_name(symbol.name):
            raise file.error(f"it calls {symbol.name}, which was not linked into it")
    if not _is_public(binary, "pqb_boot"):
        raise file.error(
            f"it has no public function {boot}, at which the emulator enters, so that was inlined "
            f"or dropped; link boot.c with -Wl,-u,{boot}"
        )
    if file.parsed["e_machine"] == "EM_ARM" and not binary.function_symbols["pqb_boot"].is_thumb:
        raise file.error("its verifier is not Thumb code; compile it with -mthumb")
    drivers = binary.design.driver_functions
    if len({binary.functions[x] for x in drivers if _is_public(binary, x)}) < len(drivers):
        names = ", ".join(prefixed_name(name, binary.prefix) for name in drivers)
        raise file.error(
            f"the emulator stands in for the functions of your drivers ({names}), and cannot find "
            "each of them; compile each driver by itself, and without -flto"
        )


def _entries(binary: Binary, boot: EmulatedBoot) -> Counter[str]:
    """Returns how often each function was entered."""
    runs = {block.address: block.runs for block in boot.blocks}
    return Counter({name: runs.get(at, 0) for name, at in binary.functions.items()})


def _valid_boot(binary: Binary, outside: Outside, most_blocks: int = 1 << 35) -> EmulatedBoot:
    valid = vectors.specimen(binary.design.chosen, prehash=binary.design.prehash)
    return Board(binary, valid, outside=outside, most_blocks=most_blocks).run(timed=False)


def _tried(binary: UserBinary) -> UserBinary:
    """Boots a valid image, and gives the binary whichever of its RAM it turns out to need."""
    own = _valid_boot(_own_build(binary.design), Outside.NO_CALLS)
    patience, file = _PATIENCE * sum(block.runs for block in own.blocks), binary.file
    while (boot := _valid_boot(binary, Outside.NO_CALLS, patience)).outcome == RunOutcome.CRASHED:
        page = range(boot.last_page_miss, boot.last_page_miss + _page_bytes(binary))
        data = [x.span for x in file.sections if x.writable and not x.executable]
        wanted = [range(max(x.start, page.start), min(x.stop, page.stop)) for x in data]
        wanted = [span for span in wanted if span and span.start not in binary.rom]
        if not wanted or all(x[0] in binary.statics and x[-1] in binary.statics for x in wanted):
            break
        binary = binary.with_statics(range(wanted[0].start, wanted[-1].stop))
    if boot.outcome != RunOutcome.ACCEPTED:
        raise file.error(_failure(binary, boot))
    if binary.statics and _writes_globals(binary, boot):
        raise file.error(
            "its verifier writes to global variables that the export does not have, so it has "
            "been changed or instrumented, and its stack cannot be measured"
        )
    entries, passes = _entries(binary, boot), binary.design.level.passes
    made = entries["pqb_rom_init"] - binary.design.features.self_test
    if entries["pqb_rom_init"] and made != passes:  # with no entry, it was inlined
        raise file.error(
            f"its verifier makes {made} of the {passes} passes of hardening = "
            f"{binary.design.hardening}, so the export has been edited"
        )
    ran = {binary.functions[binary.function_at(block.address)] for block in boot.blocks}
    decoded = (binary.design.build.cpu.decode(block.code, block.address) for block in boot.blocks)
    uses_floats = any(each.mnemonic.startswith("v") for block in decoded for each in block)
    return replace(binary, ran=frozenset(ran), uses_floats=uses_floats)


def _writes_globals(binary: UserBinary, boot: EmulatedBoot) -> bool:
    """With a page less of RAM, a stack is as deep as before, and a global is a page nearer."""
    valid = vectors.specimen(binary.design.chosen, prehash=binary.design.prehash)
    lower = Board(binary, valid, ram=ram_for()[:-PAGE_BYTES]).run(timed=False)
    return boot.stack_bytes - lower.stack_bytes > PAGE_BYTES // 2


def _page_bytes(binary: Binary) -> int:
    return _EMULATED_PAGE_BYTES if binary.design.build.cpu.target.address_bit else PAGE_BYTES


def _failure(binary: UserBinary, boot: EmulatedBoot) -> str:
    """Says why a valid image was not accepted."""
    where = f"{binary.function_at(boot.last_block)} at {boot.last_block:#x}"
    if boot.outcome == RunOutcome.REJECTED:
        return (
            f"its verifier rejects a valid signature of {binary.design.label.name}; the export has "
            "been edited or miscompiled, or calls a function that was not linked"
        )
    if boot.outcome == RunOutcome.HUNG:
        return f"a valid boot never ends, but waits or loops in {where}"
    missed, known = boot.last_page_miss, binary.map
    in_inputs = 0 <= missed - known.flash < FLASH_BYTES or 0 <= missed - known.ram < len(boot.ram)
    if missed in binary.rom or in_inputs:
        return (
            f"a valid boot crashes in {where}: on an instruction that the emulator's "
            f"{binary.design.build.cpu} lacks, on a trap, or on an access that a memory forbids"
        )
    page = range(missed, missed + _page_bytes(binary))
    names = [x.name for x in binary.file.symbols if x.address in page and x.name[0] != "$"]
    names = [name for name in names if not _MARK.fullmatch(name)]
    there = f" ({', '.join(names[:3])})" if names else ""
    if binary.file.section_at(missed):
        return (
            f"{where} reaches {missed:#x}{there}, which is in another memory than the verifier, "
            "and the emulator has one for code and constants"
        )
    return (
        f"{where} reaches an address from {missed:#x} on{there}, where the file has nothing; the "
        "emulator has no mask ROM and none of your chip's hardware"
    )


def require_testable(binary: UserBinary) -> None:
    """Raises InputError unless a campaign would glitch the very code that decides on a boot."""
    own, file = _own_build(binary.design), binary.file
    due = _entries(own, _valid_boot(own, Outside.ALL_CALLS))
    for name in (*_LANDMARKS, *_HELPERS):
        if due[name] and not _is_public(binary, name):
            raise file.error(
                f"a campaign needs the function {prefixed_name(name, binary.prefix)}, which has "
                f"been inlined or made private; {_WITHOUT_LTO}"
            )
    boot = _valid_boot(binary, Outside.NO_CALLS)
    entries = _entries(binary, boot)
    for name in _LANDMARKS:
        if entries[name] < due[name]:
            raise file.error(
                f"a campaign needs every call of {prefixed_name(name, binary.prefix)}, and some "
                f"have been inlined; {_WITHOUT_LTO}"
            )
    if caller := next(_other_callers(binary), None):
        raise file.error(
            f"{caller} calls {prefixed_name('pqb_rom_final', binary.prefix)} too, and a campaign "
            f"can test no caller but {prefixed_name('pqb_boot', binary.prefix)}; call only that, "
            "and do not let it be inlined"
        )


def _other_callers(binary: UserBinary) -> Iterator[str]:
    """Yields each function that ends a pass, but for pqb_boot and the export's self-tests."""
    final, boot = binary.functions["pqb_rom_final"], binary.functions["pqb_boot"]
    for name, symbol in binary.function_symbols.items():
        stem = (symbol.source or symbol.name).removesuffix(".c")
        is_selftest = stem.endswith("selftest") or name == "pqb_rom_self_test"
        if symbol.address != boot and not is_selftest and final in _targets(binary, symbol):
            yield name


def _targets(binary: UserBinary, function: Symbol) -> list[int | None]:
    code = binary.file.read_memory(function.span, bytes(function.size))
    return [jump.target for jump in jumps(binary.design.build.cpu, code, function.address)]
