"""A folder that a firmware team can drop in."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Unpack

from pqboot.base.cores import cores
from pqboot.base.errors import InputError, Refused
from pqboot.base.outputs import check_new_or_empty, write_files
from pqboot.base.progress import doing
from pqboot.base.records import INLINE, Field, counted
from pqboot.model.catalog import SetLike, describe
from pqboot.rom.bench import Board, Outside
from pqboot.rom.binary import build
from pqboot.rom.builds import FREESTANDING
from pqboot.rom.campaign import Progress, faults_of
from pqboot.rom.design import Design, DesignOptions, Label, render
from pqboot.rom.evidence import Request, evidence_page
from pqboot.rom.measuring import Footprint, footprint_of
from pqboot.rom.misra import deviated_rules
from pqboot.rom.prefixes import DEFAULT_PREFIX, prefixed
from pqboot.rom.proofs import proof_files
from pqboot.rom.selftest import selftest_files, selftest_vectors
from pqboot.rom.simulator import Vector
from pqboot.rom.stack_bound import stack_bound
from pqboot.rom.toolchain import compiler_version

_SHOWN_LINES = 30  # of what a failed proof printed


@dataclass(frozen=True)
class Exported:
    label: Annotated[Label, INLINE]
    folder: Annotated[Path, Field("Folder")]
    files: Annotated[int, Field("Files")]
    valid_vectors: Annotated[int, Field("Valid vectors")]
    invalid_vectors: Annotated[int, Field("Invalid vectors")]
    footprint: Annotated[Footprint, INLINE]
    stack_bytes_bound: Annotated[int, counted("Stack at worst", "bytes", "From the call graph")]
    # These two are None if no campaign was run.
    skips_tried: Annotated[int | None, counted("Skips tried")]
    skips_accepted: Annotated[int | None, counted("Skips accepted")]
    proofs: Annotated[str, Field("Proofs")]  # "passed" or "not tested"


def _units(files: Iterable[str], suffix: str) -> list[str]:
    return sorted(name for name in files if name.endswith(suffix))


def _files(design: Design, vectors: list[Vector]) -> dict[str, str]:
    sources = design.sources()
    selftest = selftest_files(design, vectors)
    portable = (name for name in design.sources(portable=True) if name not in sources)
    facts = {
        "design": design,
        "entry": describe(design.chosen),
        "footprint": footprint_of(design),
        "vectors": vectors,
        "sources": sources,
        "units": _units(sources, ".c"),
        "assembly": _units(sources, ".S"),
        "for_assembly": _units(portable, ".c"),
        "test_units": _units(selftest, ".c"),
        "compiler": compiler_version(design.build),
        "freestanding": " ".join(FREESTANDING),
        "deviated_rules": deviated_rules(),
    }
    return (
        {name: render(name, **facts) for name in ("README.md", "Makefile", "CMakeLists.txt")}
        | {f"src/{name}": text for name, text in sources.items()}
        | {f"selftest/{name}": text for name, text in selftest.items()}
        | {f"driver/{name}": text for name, text in design.driver_stub().items()}
        | proof_files(design)
    )


def _cbmc_version() -> str:
    if not shutil.which("cbmc") or not shutil.which("make"):
        raise InputError("prove: it needs make, and CBMC 6 as cbmc, on the PATH")
    answer = subprocess.run(["cbmc", "--version"], capture_output=True, text=True).stdout
    return f"CBMC {answer.partition(' ')[0].strip()}"


def _prove(files: dict[str, str]) -> None:
    with tempfile.TemporaryDirectory(prefix="pqboot-") as folder, doing("Running the proofs"):
        write_files(Path(folder), files)
        command = ["make", "--silent", f"-j{cores()}", "-C", folder, "proofs"]
        done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        said = "\n".join((done.stdout + done.stderr).splitlines()[-_SHOWN_LINES:])
        raise Refused(f"the proofs did not pass, so nothing was written:\n{said}")


def export(
    chosen: SetLike,
    folder: str | Path,
    cpu: str | None = None,
    *,
    prefix: str = DEFAULT_PREFIX,
    campaign: bool = True,
    prove: bool = False,
    progress: Progress | None = None,
    **options: Unpack[DesignOptions],
) -> Exported:
    """Writes the verifier, once it has given the right answer to every vector in the emulator.

    A `prefix` replaces pqb and PQB in every C name, and goes before the name of each source file.
    EVIDENCE.md has the result of a fault `campaign`, of which `progress` is told as in `faults`,
    and with `prove` that of the proofs. Whichever is left out is shown there as not tested.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     export("lms:hash=sha256,n=16,h=2,lg_w=2", folder).skips_accepted
    0
    """
    design = Design.parse(chosen, cpu, **options)
    folder = Path(folder)
    check_new_or_empty(folder)
    design.sources(prefix=prefix)  # a bad prefix is refused before the slow part
    prover = _cbmc_version() if prove else None
    binary, vectors = build(design), selftest_vectors(design)
    for vector in vectors:
        outside = Outside.NO_CALLS if vector is vectors[0] else Outside.REPEATS
        Board(binary, vector, outside=outside).checked_run()
    faults = None
    if campaign and design.build.cpu.can_glitch:
        faults = faults_of(binary, "sampled", at_random=0, progress=progress)
    page = evidence_page(Request(design, options, prefix), binary, faults, prover)
    files = prefixed(_files(design, vectors) | {"EVIDENCE.md": page}, prefix, keep=["main.c"])
    if prove:
        _prove(files)
    check_new_or_empty(folder)  # still, after those seconds
    write_files(folder, files)
    valid = sum(vector.valid for vector in vectors)
    return Exported(
        design.label,
        folder,
        len(files),
        valid,
        len(vectors) - valid,
        footprint_of(design),
        stack_bound(binary).bytes,
        faults.skips["tried"] if faults else None,
        faults.skips["accepted"] if faults else None,
        "passed" if prove else "not tested",
    )
