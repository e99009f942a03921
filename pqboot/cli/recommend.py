from pathlib import Path
from typing import Any

import click

from pqboot.cli import common

_ASKED = ("level", "signatures", "device", "optimize", "goal")
_SHOWN = (*_ASKED, "name", "signature_bytes", "verify_ms_bound", "sign_calls")


@click.command("recommend")
@click.option(
    "-o",
    "--output",
    type=common.FOLDER,
    help="Also write a report to this folder, with LaTeX tables and PDF figures.",
)
@click.option(
    "--security-bits",
    metavar="B",
    multiple=True,
    help="The security level in bits. Default: 128, 192 and 256.",
)
@click.option(
    "--signatures",
    metavar="Q",
    multiple=True,
    help="How many signatures one key must be able to make. Default: 2^16, 2^20 and 2^24.",
)
@click.option(
    "--device",
    metavar="NAME|FILE",
    multiple=True,
    shell_complete=common.complete_bundled("devices"),
    help="The device profile of the hardware that verifies. Default: the five Ibex profiles.",
)
@click.option(
    "--scheme",
    multiple=True,
    help="A scheme to search: slh-dsa, sphincs+c, bgs-cc or xmss+c. Default: all four.",
)
@click.option(
    "--hash",
    metavar="sha2|shake",
    default="sha2",
    show_default=True,
    help="The family of hash functions.",
)
@click.option(
    "--max-sign-calls",
    metavar="N",
    default="2^32",
    show_default=True,
    help="The most hash calls that making one signature may take.",
)
@click.option(
    "--optimize",
    metavar="size|speed",
    help="Whether to time the small or the fast build of pqboot's verifier. Default: speed.",
)
@common.format_option
def command(output: Path | None, format_: str, **options: Any) -> None:
    """Tabulate the best custom sets for common needs.

    For each security level, number of signatures and device, this finds the smallest set, the
    fastest set and a balance of the two. You may repeat --security-bits, --signatures, --device and
    --scheme. To choose sets for your own boot chain, use `pqboot report` instead.

    \b
    Example:
      pqboot recommend --security-bits 128 -o tables
    """
    from pqboot.api.studies import published_recommendations
    from pqboot.render.wording import words

    study = published_recommendations(output, **options)
    common.emit(picks := study.picks, format_, _SHOWN, words)
    if output:
        common.note(f"Wrote {output / 'report.html'}")
    if not picks or not all(pick.matches_c for pick in picks):
        common.note("The model and the C reference disagree." if picks else "Nothing fits.")
        raise SystemExit(1)
