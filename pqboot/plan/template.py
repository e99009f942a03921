"""A commented scenario to start from."""

from importlib.resources import files
from pathlib import Path

from pqboot.base.outputs import check_replaceable, write_file


def init(file: str | Path = "scenario.toml") -> Path:
    """Write the scenario, but never over another file."""
    path = Path(file)
    check_replaceable(path, lambda _: False)  # an earlier scenario is its user's work by now
    write_file(path, (files("pqboot.plan") / "templates" / "scenario.toml").read_bytes())
    return path
