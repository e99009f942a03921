import atexit
import gc
import os
from pathlib import Path

import click

from pqboot.cli import common


@click.command("report")
@click.argument("scenario", shell_complete=common.complete_bundled("scenarios"))
@click.option("-o", "--output", type=common.FOLDER, required=True, help="The folder to write.")
@common.format_option
def command(scenario: str, output: Path, format_: str) -> None:
    """Recommend a set for each boot stage, and write the report.

    SCENARIO is a file, or a name from `pqboot list scenarios`. The exit status is 0 only if
    every stage fits, and 1 if one does not fit or is not tested, so a team's CI can run this on
    its own scenario.

    \b
    Example:
      pqboot report wagner -o out
    """
    # A report makes a million small objects and keeps most. Looking for cycles among them, as
    # often as Python does by default and again at exit, would take a tenth of its time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its threads would only spin.
    from pqboot.api.reports import report
    from pqboot.render.advice import items, paragraphs
    from pqboot.render.overview import summary, verdict
    from pqboot.render.scenario import caveat_paragraphs
    from pqboot.render.verdicts import words

    result = report(scenario, output)
    answer = result.answer
    if format_ in ("json", "csv"):
        common.emit(result.records, format_, words=words)
    else:
        common.emit_table(summary(answer), format_)
    urgent, useful, reserves = paragraphs(answer, items(answer))
    opening = verdict(answer, result.checked.all_match)
    for note in (opening, *urgent, *useful, *caveat_paragraphs(answer), *reserves):
        common.note(note)
    common.note(f"Wrote {output / 'report.html'}")
    if not result.ok:
        raise SystemExit(1)
