from pathlib import Path
from typing import Any

import click

from pqboot.cli import common
from pqboot.cli.search_options import search_options

_SHOWN = (
    *("name", "status", "stateful", "signature_bytes", "security_bits"),
    *("verify_compressions_bound", "verify_ms_bound", "passes", "check_ms", "sign_calls"),
)


@click.command("search")
@search_options
@click.option(
    "--top",
    metavar="N",
    help="List the N best sets in place of the front, even if others beat them in every field. "
    "They are ranked by --score, or else by the first field to minimize or maximize.",
)
@click.option(
    "-o",
    "--output",
    type=common.FOLDER,
    help="Also write an interactive web page of the results to this folder.",
)
def command(format_: str, columns: tuple[str, ...], output: Path | None, **options: Any) -> None:
    """Search for the parameter sets with the best trade-offs.

    A set is listed if no other is at least as good in signature size, verification cost and signing
    cost, and better in one of them (the Pareto front). Use --minimize and --maximize to compare
    other fields. Stateless, stateful and lattice sets are each compared only with their own kind.

    A FIELD is the name of any numeric row that `pqboot cost` prints.

    \b
    Example:
      pqboot search --scheme slh-dsa --signatures 2^24 --device ibex-sha2 --max-sign-calls 2e9
    """
    from pqboot.costs.columns import chosen_columns
    from pqboot.explore import Search
    from pqboot.render.wording import about_times, search_notes, words

    search = Search(**common.given(options))
    asked = chosen_columns(columns, search.workload, ["score"] if search.goal.weights else [])
    if output:
        from pqboot.api.explorer import exploration
        from pqboot.render import explorer

        explorer.check_output(output)
    records = (found := search.run()).records(words)
    shown = list(dict.fromkeys((*_SHOWN, *search.goal.fields, "score")))
    common.emit_table(records, format_, shown, asked)
    if search.workload.device and format_ != "json":
        common.note(about_times(search.workload))
    for note in search_notes(found.outcome):
        common.note(note)
    if not records.rows:
        common.nothing_fits(output)
    if output:
        common.note(f"Wrote {explorer.write(exploration(search, found), output)}")
