from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from pqboot.board.targets import CPUS
from pqboot.cli import common
from pqboot.cli.rom import verifier_options


@click.group("board")
def command() -> None:
    """Time pqboot's verifier on your own board.

    Export the probes, run them on the board, and give their log to `pqboot calibrate`. This needs
    the `rom` extra. In a clone of pqboot, install it with `pip install ".[rom]"`.

    \b
    Example:
      pqboot board export --cpu cortex-m33 -o probes
      pqboot calibrate board.log --clock-mhz 250 -o board.toml
    """


@command.command()
@click.argument("name", metavar="[SET]", required=False, shell_complete=common.complete_set)
@common.new_folder_option
@click.option(
    "--cpu",
    type=click.Choice(CPUS, case_sensitive=False),
    help="Your board's processor. other is any little-endian core that Clang or GCC compiles for, "
    "and gets times but no sizes. With SET, the default is that of --device.",
)
@click.option(
    "--max-flash-bytes",
    metavar="B",
    help="Split the probes into parts that each fit this much flash, such as 48KiB. Default: one "
    "firmware, of at most 128 KiB.",
)
@verifier_options
def export(name: str | None, output: Path, format_: str, **options: Any) -> None:
    """Write firmware that times the verifier on your board.

    Without SET it holds the probes, from which every set gets a time. They time your own driver
    too for each --peripheral-hash. With SET it times that one verifier, and takes the options of
    `pqboot rom export` that describe its hashing and its build.

    \b
    Example:
      pqboot board export --cpu cortex-m7 -o probes
      pqboot board export LMS256H15W4 --device board.toml --optimize speed -o timing
    """
    from pqboot.board.exporting import export

    source_of = click.get_current_context().get_parameter_source
    typed = {key: x for key, x in options.items() if source_of(key) != ParameterSource.DEFAULT}
    common.emit([export(output, chosen=name, **typed)], format_)
    common.note(f"{output / 'README.md'} says how to build it and run it.")
