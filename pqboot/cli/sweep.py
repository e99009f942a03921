from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pqboot.base.records import Row
from pqboot.cli import common
from pqboot.cli.search_options import search_options
from pqboot.render.tabular import as_table

if TYPE_CHECKING:
    from pqboot.explore.sweeping import Change


def _changes_table(changes: Sequence["Change"]) -> str:
    from pqboot.explore.sweeping import in_full

    rows: list[Row] = [
        {
            "changes_at": in_full(each.value)
            if each.is_exact
            else f"{in_full(each.last_value)} to {in_full(each.value)}",
            "from": each.last_name or "nothing fits",
            "to": each.name or "nothing fits",
        }
        for each in changes
    ]
    return as_table(rows)


@click.command("sweep")
@click.option(
    "--vary",
    metavar="NAME=V1,V2,...",
    required=True,
    help="The setting to vary, and its values. NAME is a numeric option such as signatures, "
    "a limit written as max_FIELD or min_FIELD, or a constant of the device profile.",
)
@click.option(
    "--max-changes",
    metavar="N",
    help="How many changes of the best set to find by bisection. Each takes about two searches. "
    "Default: from 4 to 50, and fewer for a larger search.",
)
@search_options
@common.page_option
def command(
    vary: str,
    max_changes: str | None,
    format_: str,
    columns: tuple[str, ...],
    output: Path | None,
    **options: Any,
) -> None:
    """Show how the best set changes as one setting varies.

    This repeats `pqboot search` for each value of the setting, and finds by bisection the values
    in between at which the best set changes. The best set is the one that is fastest to verify,
    unless you give --minimize, --maximize or --score. A FIELD is the name of any numeric row
    that `pqboot cost` prints.

    \b
    Example:
      pqboot sweep --scheme lms --device wagner-sha2-chain --vary sha256.run_cycles=300,3e3,3e4
    """
    from pqboot.costs.columns import chosen_columns
    from pqboot.explore import Search, sweeping
    from pqboot.render.wording import about_times, sweep_columns, sweep_notes, sweep_records

    search = Search(**common.given(options))
    asked = chosen_columns(columns, None, sweeping.OWN_COLUMNS)
    if output:
        from pqboot.render.folder import ReportKind, check_output, publish
        from pqboot.render.sweep import document

        check_output(output, ReportKind.SWEEP)
    swept = sweeping.sweep(search, vary, max_changes)
    common.emit_table(sweep_records(swept), format_, sweep_columns(swept), asked)
    if swept.changes:  # In the formats for programs, the standard output is one table.
        common.echo("\n" + _changes_table(swept.changes), nl=False, err=format_ != "table")
    if search.workload.device and format_ != "json":
        for note in dict.fromkeys(about_times(each.workload) for each in swept.ends):
            common.note(note)
    for note in sweep_notes(swept):
        common.note(note)
    if not any(point.cost for point in swept.points):
        common.nothing_fits(output)
    if output:
        publish(document(swept), output)
        common.note(f"Wrote {output / 'report.html'}")
