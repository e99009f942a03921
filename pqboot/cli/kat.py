from pathlib import Path

import click

from pqboot.cli import common


@click.command("kat")
@click.argument("files", metavar="[FILE]...", nargs=-1, type=common.FILE)
@click.option(
    "--slow", is_flag=True, help="Also run the key generation tests that take over a second each."
)
@click.option("--make", metavar="SET", help="Write known answers for this set, and run them.")
@click.option(
    "--seed", metavar="HEX", help="Needed by --make: what its key and messages follow from."
)
@click.option(
    "-o", "--output", type=common.NEW_FILE, help="Needed by --make: the JSON file to write."
)
@common.threads_option
@common.format_option
def command(
    files: tuple[Path, ...],
    slow: bool,
    make: str | None,
    seed: str | None,
    output: Path | None,
    threads: int | None,
    format_: str,
) -> None:
    """Run known-answer tests on pqboot's C code, or make them.

    Each FILE holds test vectors for LMS, XMSS, SLH-DSA or ML-DSA, in the JSON format of NIST's
    ACVP. Exits with 1 if a test fails, or if none ran.

    \b
    Example:
      pqboot kat internalProjection.json.gz
      pqboot kat prompt.json expectedResults.json
      pqboot kat --make xmss+c:hash=sha2,n=16,h=4,len=20 --seed 00ff -o answers.json
    """
    from pqboot.api.kat import kat_records

    records = kat_records(files, slow, threads, make, seed, output)
    common.emit(records, format_)
    common.note_cautions([make])
    passed = sum(each.passed for each in records)
    failed = sum(each.failed for each in records)
    skipped = sum(each.skipped for each in records)
    common.note(f"{passed} passed, {failed} failed, {skipped} skipped")
    if not passed + failed:
        common.note("Nothing ran.")
    if failed or not passed:
        raise SystemExit(1)
