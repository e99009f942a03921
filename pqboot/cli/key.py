from pathlib import Path
from typing import Any

import click

from pqboot.cli import common
from pqboot.cli.signing_output import emit_build_settings, warning_at_once

_COLUMNS = ("name", "key", "module", "used", "left", "next_index", "security_bits", "note")


@click.command("key")
@click.argument("files", metavar="KEY...", nargs=-1, required=True, type=common.FILE)
@click.option(
    "--join",
    is_flag=True,
    help="Complete a key that is split between several signers. Give this signer's KEY "
    "first, and then the others' .root files.",
)
@click.option("--publish", is_flag=True, help="Write KEY.pub or KEY.root again, if it was lost.")
@click.option(
    "--skip-to",
    metavar="INDEX",
    help="Make INDEX the next one-time key, and give up those before it. For a key that was "
    "restored from a backup, choose one above every index that any copy of it has used.",
)
@click.option(
    "--export",
    metavar="wolfboot|mcuboot|pem|der|c|certificate|raw|hash",
    help="Write the public key in this format. wolfBoot and MCUboot work only with their own. "
    "hash is what a verifier with --key-slots finds in its fuses. "
    "KEY may be a private or a public key. Making a certificate uses one of the key's signatures.",
)
@click.option(
    "-o", "--output", metavar="FILE", type=common.NEW_FILE, help="The file that --export writes."
)
@click.option("--subject", metavar="NAME", help="With --export certificate: the subject's name.")
@click.option(
    "--symbol",
    metavar="NAME",
    help="With --export c: the name of the array. Default: pqboot_public_key.",
)
@common.set_option
@common.to_be_signed_option
@common.brought_option
@common.format_option
def command(files: tuple[Path, ...], join: bool, format_: str, **options: Any) -> None:
    """Show a key's remaining signatures, or export its public key.

    With --join, this completes an LMS key that is split between several signers, which are called
    modules.

    \b
    Examples:
      pqboot key rom.key
      pqboot key rom.key --export wolfboot -o rom.wolfboot
      pqboot key rom.key --export certificate --subject "Boot key" -o rom.crt
    \b
    Two modules, which exchange only their .root files:
      pqboot keygen LMS256H10W4 --module 1/2 -o a.key
      pqboot keygen LMS256H10W4 --module 2/2 -o b.key --same-tree-as a.key.root
      pqboot key a.key --join b.key.root
      pqboot key b.key --join a.key.root
    """
    from pqboot.base.progress import progress_bar
    from pqboot.containers.exporting import key

    if options["export"] and len(files) > 1:
        raise click.UsageError("--export takes one KEY; export each key separately")
    if options["skip_to"] is not None and len(files) > 1 and not join:
        raise click.UsageError("--skip-to takes one KEY; each key has its own index")
    if join and len(files) < 2:
        raise click.UsageError("--join needs the other modules' .root files after KEY")
    keys, roots = (files[:1], files[1:]) if join else (files, ())
    with warning_at_once():
        found = [key(each, join=roots, progress=progress_bar, **options) for each in keys]
    common.emit(found, format_, _COLUMNS)
    emit_build_settings(found[0].build_settings, format_)
