"""The `pqboot` command. Each module here holds one `command`, and imports its work late."""

import builtins
import importlib
import io
import sys
from functools import cache
from typing import Any

import click

from pqboot.base.errors import InputError, Refused
from pqboot.cli.repeats import refuse_repeats

COMMANDS = (
    *("report", "init", "cost", "search", "sweep", "check", "list", "compare", "calibrate"),
    *(
        "reproduce",
        "recommend",
        "kat",
        "inspect",
        "verify",
        "rom",
        "board",
        "rtl",
        "keygen",
        "sign",
        "key",
        "siglist",
        "boot",
    ),
)


class _BadInput(click.ClickException):
    exit_code = 2


@cache
def _load(name: str) -> click.Command:
    command: click.Command = importlib.import_module(f"pqboot.cli.{name}").command
    refuse_repeats(command)
    return command


def _print_as_on_unix() -> None:
    """Windows would give a pipe or file CRLF, and a code page that lacks signs such as ≤."""
    for stream in (sys.stdout, sys.stderr):
        if sys.platform == "win32" and isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors, newline="\n")


class _Commands(click.Group):
    def main(self, *args: Any, **kwargs: Any) -> Any:
        _print_as_on_unix()
        return super().main(*args, **kwargs)

    def list_commands(self, ctx: click.Context) -> builtins.list[str]:
        return [*COMMANDS]  # in this package, `list` is the module of that command

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _load(cmd_name) if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        from pqboot.base.progress import doing  # `pqboot --help` need not wait for it

        try:
            with doing("pqboot is working"):
                return super().invoke(ctx)
        except InputError as error:
            raise _BadInput(str(error)) from None
        except Refused as refusal:
            raise click.ClickException(str(refusal)) from None
        except MemoryError:
            raise _BadInput(
                "the job ran out of memory; make it smaller, or run it where there is more"
            ) from None
        except BrokenPipeError:
            raise  # click leaves quietly
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise _BadInput(place + (error.strerror or str(error))) from None
        except KeyboardInterrupt:
            click.echo("\nStopped.", err=True)
            ctx.exit(130)  # click's own 1 would read as "the answer is no"


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="pqboot")
def main() -> None:
    """Choose post-quantum signature parameters for secure boot.

    Describe your boot chain in a scenario file, and `pqboot report` recommends a parameter set for
    each stage. Other commands make keys, sign images and export a verifier in C. Run `pqboot
    COMMAND --help` for the options of each.

    The exit status is 0 on success, 1 if the answer is no (nothing fits, or a signature is
    invalid), and 2 for bad input.

    \b
    Example:
      pqboot init chip.toml
      pqboot report chip.toml -o out
    """
