from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pqboot.base.records import flat, tabulate
from pqboot.cli import common
from pqboot.devices.engines import Placement
from pqboot.devices.processors import Compiler, Processor
from pqboot.render.tabular import FORMATS
from pqboot.rom.builds import DEFAULT_OPTIMIZE, Optimize, OptLevel
from pqboot.rom.hardening import DEFAULT, LEVELS
from pqboot.rom.prefixes import DEFAULT_PREFIX

if TYPE_CHECKING:
    from pqboot.rom.design import Label

_SUMMARY = ("coverage", "hash_emulated", "skips_tried", "skips_accepted")
_set_argument = click.argument("name", metavar="SET", shell_complete=common.complete_set)
verifier_options = common.options(
    click.option(
        "--engine",
        metavar="KIND",
        help="What computes the hashes: software (the default), engine (a plain hash engine), "
        "chain (an accelerator for whole hash chains) or merkle (one for Merkle paths too).",
    ),
    click.option(
        "--device",
        metavar="NAME|FILE",
        shell_complete=common.complete_bundled("devices"),
        help="Take the processor and the hash engines from this device profile. Cannot be "
        "combined with --engine.",
    ),
    click.option(
        "--peripheral",
        type=click.Choice(list(map(str, Placement)), case_sensitive=False),
        help="Which hashes go to a vendor's SHA-2 peripheral, through a driver that you write: "
        "that of the image, or all. Default: the `use` in the [peripheral] of --device, or else "
        "image if it has such a table, or else none.",
    ),
    click.option(
        "--peripheral-hash",
        "peripheral_hashes",
        metavar="FUNCTION",
        multiple=True,
        help="A function that the peripheral has: sha256, or sha512 with SHA-384. May be repeated. "
        "Default: those of --device, or else both.",
    ),
    click.option(
        "--hardening",
        type=click.Choice(list(LEVELS), case_sensitive=False),
        default=DEFAULT,
        show_default=True,
        help="The protection against a glitch that skips an instruction. twice verifies twice. "
        "image-once does too, but hashes most of the image once, which needs SHA-256 in software. "
        "compare only repeats the last comparison: with it, as with none, one skip can boot any "
        "image.",
    ),
    click.option(
        "--optimize",
        type=click.Choice(list(map(str, Optimize)), case_sensitive=False),
        default=str(DEFAULT_OPTIMIZE),
        show_default=True,
        help="Whether to build for the smallest code or for the fewest cycles.",
    ),
    click.option(
        "--compiler",
        type=click.Choice(list(map(str, Compiler)), case_sensitive=False),
        help="clang comes with the `rom` extra. gcc is arm-none-eabi-gcc or "
        "riscv64-unknown-elf-gcc, which must be on the PATH. Default: that of --device, or else "
        "clang.",
    ),
    click.option(
        "-O",
        "--opt-level",
        type=click.Choice(list(map(str, OptLevel)), case_sensitive=False),
        help="Compile with -Os or -O2. Default: -Os for the size build, and -O2 for the speed "
        "build.",
    ),
    click.option(
        "--prehash",
        metavar="HASH",
        help="Make the verifier hash the image with this function first, such as SHA2-384, to "
        "match `pqboot sign --prehash`.",
    ),
    common.format_option,
)
_design_options = common.options(
    click.option(
        "--cpu",
        type=click.Choice(list(map(str, Processor)), case_sensitive=False),
        help="The processor to build for. Default: the processor of --device, or else cortex-m4.",
    ),
    click.option(
        "--serial",
        is_flag=True,
        help="Take the key and the signature in pieces, through a read function that you write. "
        "Neither then has to lie in memory.",
    ),
    click.option(
        "--key-slots",
        metavar="N",
        default="0",
        help="Check the key against N hashes in fuses, each of which can be revoked. Default: 0, "
        "with which the key must lie where it cannot be changed.",
    ),
    click.option(
        "--self-test",
        is_flag=True,
        help="Begin each boot with a known-answer test. It adds one pass, and the size of one "
        "signature and at most 512 bytes to the code.",
    ),
    verifier_options,
)
_elf_options = common.options(
    click.option(
        "--elf",
        metavar="FILE",
        type=click.Path(dir_okay=False, path_type=Path),
        help="Take the verifier from this program, which your own build made from the export. Give "
        "the set and the options of that export. The file gives the processor, if it can.",
    ),
    click.option(
        "--prefix",
        metavar="NAME",
        help="With --elf: the prefix of the verifier, if the file has the same one under several.",
    ),
)


@contextmanager
def _counting_skips() -> Iterator[Callable[[int, int], None]]:
    from tqdm import tqdm

    with tqdm(unit=" skips", delay=2, leave=False, disable=None) as bar:

        def advance(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield advance


def _note_binary(label: "Label", options: dict[str, Any]) -> None:
    """Says how the user's own binary was run."""
    if not label.elf:
        return
    is_given = options["cpu"] or options["device"]
    source = "" if is_given else ", going by the file (give --cpu if yours is another)"
    common.note(
        f"The verifier in {label.elf} ran as on a {label.cpu}{source}. It was entered at the "
        "function of boot.c, so the code that calls that function did not run."
    )


def _note_hardware(names: Iterable[str], options: dict[str, Any]) -> None:
    """Says where the verifiers that were built differ from the hardware that was named."""
    from pqboot.devices.profile import load_device
    from pqboot.rom.design import Design

    cpu, engine, given = options["cpu"], options["engine"], options["device"]
    hashing = {key: options[key] for key in ("prehash", "peripheral", "peripheral_hashes")}
    designs = [Design.parse(name, cpu, engine, device=given, **hashing) for name in names]
    device = None if given is None else load_device(given)
    if any(design.share for design in designs):
        common.note(
            "The driver of the hash peripheral is yours, so its code, stack and instructions are "
            "left out. Only `rom measure` adds its cycles, in cycles_with_driver, at the prices in "
            "the [peripheral] of a --device."
        )
    if options["serial"] or options["key_slots"].strip() != "0":
        common.note(
            "The drivers of serial flash and of the fuses are yours, so their code, stack and time "
            "are left out."
        )
    for design in designs:
        if not design.share and options["peripheral"] not in (None, Placement.NONE):
            common.note(
                f"{design.label.name} hashes in software, since the peripheral lacks the hash that "
                "it would be given. With a --prehash that it has, it takes the image."
            )
    if any(design.has_engine for design in designs) and not (device and device.builds):
        hardware = f"the hash hardware of {device.name}" if device else "any other hash hardware"
        common.note(
            f"This verifier drives pqboot's own accelerator, and not {hardware}. The results are "
            "for that driver. For other registers, rewrite engine.c and engine_bus.h of the export."
        )
    if device is None:
        return
    if cpu is None and device.cpu is None:
        common.note(
            f"{device.name} names no processor, so this is built for {designs[0].build.cpu}."
        )
    if device.board:
        common.note("Any cycles here are simulated, without wait states, and are not the board's.")
    if not device.builds:
        common.note(
            f"`pqboot cost` and `pqboot report` time other code on {device.name} than this "
            "verifier, so their figures differ."
        )


@click.group("rom")
def command() -> None:
    """Build, measure and export a verifier for a boot ROM.

    These commands need the `rom` extra. In a clone of pqboot, install it with `pip install
    ".[rom]"`.

    \b
    Example:
      pqboot rom measure LMS256H15W4 --cpu rv32imc
    """


@command.command()
@common.sets_argument
@common.message_option
@click.option(
    "--profile", is_flag=True, help="List the cycles spent in each function, instead of the totals."
)
@click.option(
    "--simulator",
    type=click.Choice(["unicorn", "rtl"], case_sensitive=False),
    default="unicorn",
    show_default=True,
    help="unicorn emulates the processor and estimates the cycles. rtl simulates Ibex and "
    "the accelerator in Verilator, and needs the `rtl` extra.",
)
@_elf_options
@_design_options
def measure(
    sets: tuple[str, ...],
    message_bytes: str,
    profile: bool,
    simulator: str,
    format_: str,
    **options: Any,
) -> None:
    """Measure a verifier's code size, stack and cycles.

    This compiles the verifier for each SET, and boots a signed image with it in an emulator.

    \b
    Example:
      pqboot rom measure LMS256H15W4 SLH-DSA-SHA2-128s --cpu rv32imc --engine chain
    """
    from pqboot.rom.adoption import binary_for
    from pqboot.rom.measuring import measurement
    from pqboot.rom.profiling import function_times

    if profile and simulator == "rtl":
        raise click.UsageError(
            "--profile: only the default simulator can time each function; "
            "leave out --simulator rtl"
        )
    binaries = [binary_for(name, **options) for name in sets]
    if profile:
        common.emit(
            [row for each in binaries for row in function_times(each, message_bytes)], format_
        )
    else:
        runs = [measurement(binary, message_bytes, simulator) for binary in binaries]
        common.emit_sideways(runs, format_)
    passes = binaries[0].design.level.passes
    counted = "one pass" if passes == 1 else f"{passes} passes"
    more = ", and one more for the self-test" if binaries[0].label.self_test else ""
    common.note(f"The instructions and cycles of a boot count {counted} of the verification{more}.")
    _note_binary(binaries[0].label, options)
    if options["elf"] and not profile:
        common.note(
            "code_bytes counts the export's functions and constants in that file, the padding "
            "between them, and any other function that a boot calls, such as memcpy."
        )
    _note_hardware(sets, options)


@command.command()
@_set_argument
@click.option(
    "--coverage",
    metavar="HOW",
    default="auto",
    help="Which instructions to skip: exhaustive (every one), sampled, or auto (the "
    "default), which is exhaustive if that is quick.",
)
@click.option(
    "--samples",
    metavar="N",
    help="For each fixed input, skip N random instructions, and for each fitted one a tenth as "
    "many, as well as the first and last executions of every address. Implies "
    "--coverage sampled. Default: 1000.",
)
@click.option(
    "--emulate-hash",
    is_flag=True,
    help="Also skip instructions inside the software hash function, which is slower.",
)
@click.option(
    "--input",
    "inputs",
    metavar="NAME",
    multiple=True,
    help='Try only this invalid input, such as "image with a bit flipped", or only this kind, '
    'such as "chain ahead" or "fixed", or only the "fitted" ones. May be repeated. Default: all.',
)
@_elf_options
@_design_options
def faults(name: str, format_: str, **options: Any) -> None:
    """Test the verifier against glitches that skip an instruction.

    This boots invalid images many times in an emulator, and skips one instruction each time. Exits
    with 1 if any of them is accepted.

    \b
    Example:
      pqboot rom faults LMS256H5W4 --hardening none --coverage sampled
    """
    from pqboot.rom.campaign import faults, say_places

    with _counting_skips() as advance:
        found = faults(name, progress=advance, **options)
    if format_ not in ("json", "csv"):
        parts = found.by_kind, found.left_out, found.accepting
        for table in filter(None, (tabulate(part).rows for part in parts)):
            common.echo(FORMATS[format_](table))
    common.emit([found], format_, [*flat(found.label), *_SUMMARY], say_places)
    common.note(f"Result: {found.claim}. The binary's SHA-256 begins {found.rom_sha256[:16]}.")
    if any(found.skips[end] for end in ("crashed", "strayed", "hung")):
        common.note(
            "Some runs crashed, strayed into flash or RAM, or hung, and so did not reject the "
            "image. Your chip must stop those with its fault handler, no-execute memory and a "
            "watchdog."
        )
    _note_binary(found.label, options)
    _note_hardware([name], options)
    if found.accepting:
        raise SystemExit(1)


@command.command()
@_set_argument
@common.new_folder_option
@click.option(
    "--prefix",
    metavar="NAME",
    default=DEFAULT_PREFIX,
    help="Put NAME in place of pqb and PQB in every C name, and before the name of each source "
    "file, so that several verifiers can share one image.",
)
@click.option(
    "--campaign/--no-campaign",
    default=True,
    show_default=True,
    help="Whether to run a fault campaign on the binary for EVIDENCE.md, which can take a minute.",
)
@click.option(
    "--prove",
    is_flag=True,
    help="Also run the export's proofs for EVIDENCE.md. That needs CBMC 6, and takes minutes.",
)
@_design_options
def export(name: str, output: Path, prefix: str, format_: str, **options: Any) -> None:
    """Write the verifier's C source, with its tests, proofs and evidence.

    Exits with 1 if the campaign gets an invalid image past twice or image-once.

    \b
    Example:
      pqboot rom export LMS256H15W4 -o verifier && make -C verifier test
    """
    from pqboot.rom.exporting import export

    with _counting_skips() as advance:
        exported = export(name, output, prefix=prefix, progress=advance, **options)
    common.emit_sideways([exported], format_)
    _note_hardware([name], options)
    if exported.label.serial and not exported.label.key_slots:
        common.note(
            "Nothing checks the key, so it must not lie in flash that an attacker can change. "
            "--key-slots checks it against fuses."
        )
    level = LEVELS[hardening := exported.label.hardening]
    if level.passes == 1:
        common.note(f"With --hardening {hardening}, one skipped instruction can boot any image.")
    elif level.hashes_image_once:
        common.note(f"The evidence for --hardening {hardening} is weaker than that for {DEFAULT}.")
    common.note(f"This code has had no independent audit. {output / 'EVIDENCE.md'} has its tests.")
    if exported.skips_tried:
        counts = f"{exported.skips_accepted:,} of {exported.skips_tried:,}"
        common.note(
            f"In the campaign, {counts} skipped instructions booted an invalid image, assuming "
            "that a fault handler, no-execute memory and a watchdog stop a run that goes astray."
        )
    if level.passes > 1 and exported.skips_accepted:
        raise SystemExit(1)
