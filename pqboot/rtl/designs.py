"""`rtl area` and `rtl export`, for either design."""

from collections.abc import Iterable
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Annotated

from pqboot.base.bundled import native_text
from pqboot.base.errors import InputError, one_of
from pqboot.base.outputs import check_new_or_empty, write_files
from pqboot.base.records import Field
from pqboot.devices.area import Area
from pqboot.devices.engines import HARDWARE_KINDS, Kind
from pqboot.model.catalog import SetLike, parameter_set
from pqboot.model.parameter_set import ParameterSet
from pqboot.rtl import lms_verifier
from pqboot.rtl.bus_script import accesses
from pqboot.rtl.engine import Accelerator
from pqboot.rtl.synthesis import area_of

VERIFIER = "lms-verifier"
ENGINES = (*HARDWARE_KINDS, VERIFIER)


@dataclass(frozen=True)
class ExportedRtl:
    folder: Annotated[Path, Field("Folder")]
    top: Annotated[str, Field("Top module")]
    parameters: Annotated[str, Field("Parameters")]
    files: Annotated[int, Field("Files")]


def _accelerator(
    engine: str, sets: SetLike | Iterable[SetLike], sha512: bool, restores_state: bool
) -> Accelerator | None:
    """None for the stand-alone verifier."""
    names = [sets] if isinstance(sets, str | ParameterSet) else list(sets)
    if (engine := one_of("engine", engine, ENGINES)) != VERIFIER:
        return Accelerator(Kind(engine), sha512, restores_state).trimmed(map(parameter_set, names))
    if names or sha512 or restores_state:
        raise InputError(
            f"engine = '{VERIFIER}': takes no set, sha512 or restores_state; those options are for "
            "the accelerator"
        )
    return None


def area(
    engine: str,
    sets: SetLike | Iterable[SetLike] = (),
    *,
    sha512: bool = False,
    restores_state: bool = False,
) -> Area:
    """Synthesizes a design in Yosys. With `sets`, an accelerator has only what they need."""
    accelerator = _accelerator(engine, sets, sha512, restores_state)
    return area_of(accelerator.hardware if accelerator else lms_verifier.hardware())


def export(
    engine: str,
    folder: str | Path,
    sets: SetLike | Iterable[SetLike] = (),
    *,
    sha512: bool = False,
    restores_state: bool = False,
) -> ExportedRtl:
    """Writes a design's sources, with a test bench that `make test` runs in Verilator.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     export("chain", folder, "LMS256H15W8").parameters
    'RUNS=1 SHA512=0 RESTORES=0 FORMS=1 LENGTHS=4'
    """
    accelerator, folder = _accelerator(engine, sets, sha512, restores_state), Path(folder)
    check_new_or_empty(folder)
    if accelerator:
        hardware, script = accelerator.hardware, "".join(f"{x}\n" for x in accesses(accelerator))
        bench = {"pqb_engine_tb.sv": native_text("rtl/engine/pqb_engine_tb.sv")}
        bench["accesses.hex"] = script
    else:
        hardware, bench = lms_verifier.hardware(), lms_verifier.test_bench()
    facts = {
        "top": hardware.top,
        "parameters": " ".join(f"{key}={value}" for key, value in hardware.parameters.items()),
        "sources": " ".join(hardware.units),
    }
    templates = files("pqboot.rtl") / "templates"
    written = {
        **{x.name: x.read_text("utf-8").format_map(facts) for x in templates.iterdir()},
        **{f"src/{name}": text for name, text in hardware.sources.items()},
        **{f"test/{name}": text for name, text in bench.items()},
    }
    write_files(folder, written)
    return ExportedRtl(folder, hardware.top, facts["parameters"], len(written))
