import click

from pqboot.cli import common


@click.command("cost")
@common.sets_argument
@common.device_option
@common.optimize_option
@common.passes_option
@common.signatures_option
@common.message_option
@common.prehash_option
@common.overuse_option
@click.option(
    "--cache-bytes",
    metavar="B",
    default="0",
    help="How much memory the signer may use to cache Merkle tree nodes, which makes "
    "signing faster. Default: 0.",
)
@common.trials_options
@common.signer_option
@common.columns_option
@common.format_option
def command(sets: tuple[str, ...], columns: tuple[str, ...], format_: str, **job: str) -> None:
    """Show the sizes, security and speed of parameter sets.

    A SET is a name from `pqboot list sets`, or a scheme and its parameters, as in the example.
    Without --device, work is given in hash counts only. If a SET is refused, the others are
    still shown, and the command exits with 2.

    \b
    Example:
      pqboot cost SLH-DSA-SHA2-128s lms:hash=sha256,n=24,h=15,lg_w=4 --device ibex-sha2
    """
    from pqboot.base.records import tabulate
    from pqboot.costs.batches import sort_out
    from pqboot.costs.columns import chosen_columns
    from pqboot.costs.costing import Workload
    from pqboot.costs.recording import cost_records
    from pqboot.render.wording import about_times, words

    workload = Workload.parse(**common.given(job))
    asked, (good, bad) = chosen_columns(columns, workload, ()), sort_out(sets)
    records = cost_records(good, workload)
    if asked:
        common.emit_table(tabulate(records, words), format_, asked=asked)
    else:
        common.emit_sideways(records, format_, words)
    if workload.device and format_ != "json":
        common.note(about_times(workload))
    for each in bad:
        common.note(f"Error: {each.error}")
    if bad:
        raise SystemExit(2)
