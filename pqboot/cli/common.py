"""Options and printing that the commands share."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NoReturn, TypeAlias

import click
from click.shell_completion import CompletionItem

from pqboot.base import bundled
from pqboot.base.records import Records, Words, legend, tabulate
from pqboot.render.tabular import FORMATS, as_table, cautions_for, for_a_paper

_Command: TypeAlias = Callable[..., None]

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)


def _starting(typed: str, names: Iterable[str]) -> list[CompletionItem]:
    return [CompletionItem(name) for name in names if name.lower().startswith(typed.lower())]


def complete_set(ctx: click.Context, param: click.Parameter, typed: str) -> list[CompletionItem]:
    from pqboot.model.catalog import entries

    return _starting(typed, (entry.name for entry in entries().values()))


def complete_bundled(kind: str) -> Callable[[click.Context, Any, str], list[CompletionItem]]:
    """Bundled names, or files when none fits."""
    return lambda _ctx, _param, typed: (
        _starting(typed, bundled.names(kind)) or [CompletionItem(typed, type="file")]
    )


def options(*decorators: Callable[[_Command], _Command]) -> Callable[[_Command], _Command]:
    """Returns one decorator that adds all of these options, in this order."""

    def decorate(command: _Command) -> _Command:
        for option in reversed(decorators):
            command = option(command)
        return command

    return decorate


def hex_bytes(ctx: click.Context, param: click.Parameter, value: str) -> bytes:
    try:
        return bytes.fromhex(value)
    except ValueError:
        raise click.BadParameter(f"{value!r} must be pairs of hexadecimal digits") from None


format_option = click.option(
    "--format",
    "format_",
    type=click.Choice(list(FORMATS), case_sensitive=False),
    default="table",
    help="How to print the results. Default: table.",
)
device_option = click.option(
    "--device",
    metavar="NAME|FILE",
    shell_complete=complete_bundled("devices"),
    help="The device profile of the hardware that verifies. `pqboot list devices` shows the "
    "bundled ones.",
)
optimize_option = click.option(
    "--optimize",
    metavar="size|speed",
    help="Whether to time the small or the fast build of pqboot's verifier. Only for a "
    "device profile that times that verifier. Default: speed.",
)
passes_option = click.option(
    "--passes",
    metavar="N",
    help="How many times a boot verifies. Default: as the device profile says, which is 2 for "
    "pqboot's verifier with its default hardening.",
)
signatures_option = click.option(
    "--signatures",
    metavar="Q",
    help="How many signatures one key will make in its life, such as 1000 or 2^24. Default: "
    "as many as the set is designed for.",
)
message_option = click.option(
    "--message-bytes",
    metavar="B",
    default="32",
    show_default=True,
    help="The size of the signed image, such as 4096 or 64KiB.",
)
prehash_option = click.option(
    "--prehash",
    metavar="HASH",
    help="Hash the image with this function first, such as SHA2-256. The signature is then "
    "on the digest.",
)
signer_option = click.option(
    "--signer",
    metavar="NAME|FILE",
    shell_complete=complete_bundled("devices"),
    help="Also estimate the signing time, on this device profile.",
)
context_option = click.option(
    "--context",
    metavar="HEX",
    default="",
    callback=hex_bytes,
    help="The context string of an SLH-DSA or ML-DSA signature, in hexadecimal. Signer and "
    "verifier must use the same one.",
)
internal_option = click.option(
    "--internal",
    is_flag=True,
    help="Use the internal interface of SLH-DSA or ML-DSA, which signs the file without the "
    "usual context prefix.",
)
counter_option = click.option(
    "--counter",
    type=FILE,
    help="The SIG.counter file that `pqboot sign --rapid counter` wrote. Its bytes are "
    "appended to FILE.",
)
set_option = click.option(
    "--set",
    metavar="SET",
    shell_complete=complete_set,
    help="The key's parameter set. Needed only if the files do not identify it, as with a "
    "raw SLH-DSA key.",
)
to_be_signed_option = click.option(
    "--to-be-signed",
    is_flag=True,
    help="Step 1 for a key in an HSM: write the bytes that the HSM must sign.",
)
brought_option = click.option(
    "--signature",
    metavar="SIG",
    type=FILE,
    help="Step 2 for a key in an HSM: the signature that it made, to put in the output.",
)
overuse_option = click.option(
    "--overuse-signatures",
    metavar="Q",
    help="Also show the bits of security that remain if a stateless key makes Q signatures, "
    "more than planned.",
)
trials_options = options(
    click.option(
        "--trials",
        metavar="N",
        help="For LMS and XMSS: the signer tries N digests, and signs the one that is quickest "
        "to verify. Default: 1.",
    ),
    click.option(
        "--rapid",
        metavar="randomizer|counter",
        help="What each trial changes: the signature's randomizer, or a counter appended to the "
        "image. Default: randomizer.",
    ),
)
columns_option = click.option(
    "--columns", metavar="FIELD,...", multiple=True, help="Print only these fields, in this order."
)
new_folder_option = click.option(
    "-o",
    "--output",
    type=FOLDER,
    required=True,
    help="The folder to write to. It must be new or empty.",
)
page_option = click.option(
    "-o", "--output", type=FOLDER, help="Also write a web page to this folder."
)
sets_argument = click.argument(
    "sets", metavar="SET...", nargs=-1, required=True, shell_complete=complete_set
)
threads_option = click.option(
    "--threads",
    type=click.IntRange(1, 64),
    metavar="N",
    help="How many threads to use. Default: one for each core.",
)


def given(options: dict[str, Any]) -> dict[str, Any]:
    """Drops the options that were left out, so that the Python function's defaults apply."""
    return {key: value for key, value in options.items() if value is not None}


def echo(text: str, nl: bool = True, err: bool = False) -> None:
    from pqboot.base.progress import clock

    with clock.hidden():
        click.echo(text, nl=nl, err=err)


def nothing_fits(output: Path | None) -> NoReturn:
    """Exit with 1. A page that is in the folder already must not pass for this run's."""
    if output:
        note(f"Nothing fits, so no page was written. Any page in {output} is an earlier one.")
    raise SystemExit(1)


def note(message: str) -> None:
    echo(message, err=True)


def note_cautions(names: Iterable[object]) -> None:
    for caution in cautions_for(names):
        note(caution)


def emit(
    results: Iterable[object], format_: str, columns: Sequence[str] = (), words: Words | None = None
) -> None:
    """Prints results. `columns` narrows the formats for the eye; JSON and CSV have every field."""
    emit_table(tabulate(results, words), format_, columns)


def emit_table(
    table: Records, format_: str, columns: Sequence[str] = (), asked: Sequence[str] = ()
) -> None:
    """The columns that were `asked` for are those of every format."""
    names = [row.get("name") for row in table.rows]
    if asked:
        table = table.only(asked, keep_empty=True)
    elif columns and format_ not in ("json", "csv"):
        table = table.only(columns)
    if table.rows or format_ == "json":
        if format_ == "latex":
            echo(for_a_paper(table, cautions_for(names)), nl=False)
        else:
            echo(FORMATS[format_](table.rows), nl=False)
    if format_ != "json" and table.bases:
        note(legend(table.bases, table.fields))
    if "note" not in table.fields:  # which would have them
        note_cautions(names)


def emit_sideways(results: Iterable[object], format_: str, words: Words | None = None) -> None:
    """As `emit`, but a table has a row for each field, which suits few and wide results."""
    if format_ != "table":
        return emit(results, format_, words=words)
    table = tabulate(results, words)
    rows = [
        {"": key, "basis": table.bases.get(key, "")}
        | {f"{row['name']}{' ' * place}": row.get(key) for place, row in enumerate(table.rows)}
        for key in table.fields
        if key not in ("name", "note", "binary_sha256")
        and (table.bases.get(key) == "estimated" or any(row.get(key) for row in table.rows))
    ]
    echo(as_table(rows), nl=False)
    for row in table.rows:
        if row.get("binary_sha256"):  # too wide for a column
            echo(f"{row['name']}: binary_sha256 {row['binary_sha256']}")
        if row.get("note"):
            echo(f"{row['name']}: {row['note']}.")
    if "note" not in table.fields:
        note_cautions(row["name"] for row in table.rows)
