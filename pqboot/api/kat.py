"""Known-answer tests. No signature or verdict in them comes from the model."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from pqboot.api.known_answers import intermediate_values, make_known_answers
from pqboot.base.errors import InputError
from pqboot.base.records import to_frame
from pqboot.model import work
from pqboot.model.catalog import SetLike, parameter_set
from pqboot.reference.acvp.cases import Runner, Summary
from pqboot.reference.acvp.files import load_suites

if TYPE_CHECKING:
    import pandas as pd


def _keygen_compressions(name: str) -> float:
    chosen = parameter_set(name).hash_based
    return work.compressions(chosen.keygen_work()) if chosen else 0


def kat_records(
    files: Sequence[str | Path],
    slow: bool = False,
    threads: int | None = None,
    make: SetLike | None = None,
    seed: str | bytes | None = None,
    output: str | Path | None = None,
) -> list[Summary]:
    if make is not None:
        if files:
            raise InputError("make: runs the file that it writes, so give no other")
        if seed is None or output is None:
            raise InputError(f"make: needs {'a seed' if seed is None else 'an output'}")
        make_known_answers(make, seed, Path(output), threads)
        files = [output]
    elif seed is not None or output is not None:
        raise InputError("seed and output: have no effect unless a set is given to make")
    elif not files:
        raise InputError("give a file to run, or a set to make known answers for")
    runner = Runner(_keygen_compressions, intermediate_values, slow, threads)
    return [runner.summary(suite) for suite in load_suites([Path(file) for file in files])]


def kat(
    *files: str | Path,
    slow: bool = False,
    threads: int | None = None,
    make: SetLike | None = None,
    seed: str | bytes | None = None,
    output: str | Path | None = None,
) -> "pd.DataFrame":
    """A row for each file: the cases that passed, failed and were skipped, and why.

    A file holds its own answers, or is a prompt beside its expected results. With `make`, it first
    writes known answers for that set to `output`, from a `seed` in hexadecimal, and runs those.
    """
    return to_frame(kat_records(files, slow, threads, make, seed, output))
