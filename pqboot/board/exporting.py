"""The folder of firmware that a user builds, and runs on their board."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Unpack

from pqboot.base.bundled import native_text
from pqboot.base.errors import InputError, one_of
from pqboot.base.numbers import BYTES
from pqboot.base.outputs import check_new_or_empty, write_files
from pqboot.base.records import Field
from pqboot.board import firmware
from pqboot.board.firmware import BootToTime, render
from pqboot.board.jobs import PROBES, DriverJob, driver_jobs
from pqboot.board.targets import CPUS, MACHINES, OTHER_CPU
from pqboot.devices.own_code import BUILDS
from pqboot.devices.processors import PORTABLE_CPU
from pqboot.devices.profile import load_device
from pqboot.model.catalog import SetLike
from pqboot.rom.binary import build
from pqboot.rom.builds import FREESTANDING, Build, OptLevel
from pqboot.rom.design import Design, DesignOptions
from pqboot.rom.peripheral import PERIPHERAL_HASHES
from pqboot.rom.toolchain import require_extra

FLASH_BYTES, RAM_BYTES = 128 * 1024, 8 * 1024  # the most that the probes need
_RUNNER_BYTES = 3 * 1024
_OTHER_COMPILER = 1.25  # by which the user's code may be larger than that of pqboot's Clang
_ROOMY_BYTES = 256 * 1024, 16 * 1024  # of flash and RAM, which any of the machines has
_PORT_BYTES, _MOST_STACK_BYTES = 256, 12 * 1024  # Any RAM beyond the two is for a driver.


@dataclass(frozen=True)
class ExportedFirmware:
    name: Annotated[str, Field("What it times")]
    cpu: Annotated[str, Field("Processor")]
    folder: Annotated[Path, Field("Folder")]
    parts: Annotated[int, Field("Firmwares to run")]
    jobs: Annotated[int, Field("Jobs")]


def _flash_bytes(boots: Sequence[BootToTime]) -> int:
    """Return an upper estimate of a firmware's size, without the user's own code."""
    designs = (boot.design for boot in boots)
    largest = (replace(x, build=replace(x.build, opt_level=OptLevel.O2)) for x in designs)
    code = sum(build(design).code_bytes for design in largest)
    inputs = {data for _, _, x in boots for data in (x.public_key, x.signature, x.image)}
    return round(_OTHER_COMPILER * code) + sum(map(len, inputs)) + _RUNNER_BYTES


def _parts(boots: Sequence[BootToTime], most_bytes: int) -> list[list[BootToTime]]:
    """Share out the boots among few firmwares, the largest first, each where it first fits."""
    parts: list[list[BootToTime]] = []
    for boot in sorted(boots, key=lambda boot: -_flash_bytes([boot])):
        if (least := _flash_bytes([boot])) > most_bytes:
            raise InputError(
                f"max_flash_bytes = {most_bytes:,}: the largest part may need {least:,} bytes, "
                "and cannot be split further"
            )
        if room := next((x for x in parts if _flash_bytes([*x, boot]) <= most_bytes), None):
            room.append(boot)
        else:
            parts.append([boot])
    return parts


def qemu_files(build: Build, room: tuple[int, int]) -> dict[str, str]:
    """Return the example port, for a machine with this much flash and RAM."""
    facts = {
        "machine": MACHINES[build.cpu],
        "build": build,
        "freestanding": " ".join(FREESTANDING),
        "flash_bytes": room[0],
        "ram_bytes": room[1],
        "stack_bytes": min(room[1] - _PORT_BYTES, _MOST_STACK_BYTES),
    }
    files = {name: render(name, **facts) for name in ("Makefile", "board.ld")}
    return files | {"port.c": native_text("board/qemu/port.c")}


def _probes(cpu: str, options: DesignOptions) -> tuple[list[BootToTime], list[DriverJob]]:
    if unused := sorted(options.keys() - {"peripheral_hashes"}):
        raise InputError(
            f"{unused[0]}: applies only to one set's verifier; the probes cover both builds, and "
            "take your own compiler and its flags"
        )
    names: Collection[str] = options.get("peripheral_hashes", ())
    functions = dict.fromkeys(
        one_of("peripheral_hashes", each, PERIPHERAL_HASHES)
        for each in ([names] if isinstance(names, str) else names)
    )
    boots = [firmware.probe(name, cpu, optimize) for optimize in BUILDS[::-1] for name in PROBES]
    return boots, [job for function in functions for job in driver_jobs(function)]


def _chosen_boot(chosen: SetLike, cpu: str | None, options: DesignOptions) -> BootToTime:
    design = Design.parse(chosen, cpu, **options)
    if design.features:
        raise InputError(
            f"{design.features.options[0]}: a board times the verifier without serial flash, fuses "
            "or the self-test, and a report adds the first two; leave it out"
        )
    if design.has_engine:
        raise InputError(
            "engine: a board's profile covers software and a vendor's peripheral, and not "
            "pqboot's own accelerator; time that with `pqboot rom measure --simulator rtl`"
        )
    if (given := options.get("device")) is not None and load_device(given).board:
        of_probes = Design.parse(chosen, device=given, optimize=design.build.optimize).build
        for key in ("cpu", "compiler", "opt_level"):
            if getattr(design.build, key) != (theirs := getattr(of_probes, key)):
                raise InputError(
                    f"{key}: the board's probes had '{theirs}', and its profile takes no other "
                    f"timing; leave {key} out, or run the probes again"
                )
    return firmware.chosen_boot(design)


def _cpu_named(cpu: str | None, options: DesignOptions) -> str:
    """Return the processor's name. There is no default, since no board has a usual one."""
    if cpu is None and (given := options.get("device")) is not None:
        device = load_device(given)
        cpu = device.cpu or (OTHER_CPU if device.board else None)
    if cpu is None:
        raise InputError(f"cpu is missing: give that of your board, one of {', '.join(CPUS)}")
    return one_of("cpu", cpu, CPUS)


def export(
    folder: str | Path,
    cpu: str | None = None,
    chosen: SetLike | None = None,
    *,
    max_flash_bytes: int | str | None = None,
    **options: Unpack[DesignOptions],
) -> ExportedFirmware:
    """Write the probes for a processor, or firmware that times the verifier of the `chosen` set.

    The options are those of `pqboot.rom.export`. The probes take only `peripheral_hashes`, which
    names the functions for which they also time the user's driver. If they could be larger than
    `max_flash_bytes`, they are split among several folders.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     export(folder, "cortex-m7", "LMS256H5W4", optimize="speed").jobs
    1
    """
    require_extra()
    folder, cpu = Path(folder), _cpu_named(cpu, options)
    check_new_or_empty(folder)
    sources_for = PORTABLE_CPU if cpu == OTHER_CPU else cpu
    if chosen is None:
        boots, hashes = _probes(sources_for, options)
    else:
        boots, hashes = [_chosen_boot(chosen, sources_for, options)], []
    parts = [boots]
    if max_flash_bytes is not None:
        most_bytes = BYTES.integer("max_flash_bytes", max_flash_bytes)
        if chosen is not None or most_bytes < FLASH_BYTES:
            parts = _parts(boots, most_bytes)

    design = boots[0].design
    has_qemu = cpu != OTHER_CPU and design.build.cpu in MACHINES
    files: dict[str, str] = {}
    for number, part in enumerate(parts, 1):
        home = f"part{number}/" if len(parts) > 1 else ""
        sources = firmware.sources(cpu, part, hashes if number == len(parts) else [])
        files |= {f"{home}src/{name}": text for name, text in sources.items()}
        if has_qemu:
            is_plain = chosen is None and not hashes
            room = (FLASH_BYTES, RAM_BYTES) if is_plain else _ROOMY_BYTES
            qemu = qemu_files(design.build, room)
            files |= {f"{home}qemu/{name}": text for name, text in qemu.items()}
    files["README.md"] = render(
        "README.md",
        cpu=cpu,
        verifier=None if chosen is None else design,
        parts=len(parts),
        has_driver=bool(hashes or design.share),
        has_assembly=any(name.endswith(".S") for name in files),
        has_qemu=has_qemu,
        freestanding=" ".join(FREESTANDING),
    )
    check_new_or_empty(folder)  # still, after those seconds
    write_files(folder, files)
    name = "probes" if chosen is None else design.label.name
    return ExportedFirmware(name, cpu, folder, len(parts), len(boots) + len(hashes))
