from pathlib import Path
from typing import TypedDict, Unpack

import click

from pqboot.cli import common

_COLUMNS = (
    "name",
    "file",
    "container",
    "signer",
    "key",
    "index",
    "valid",
    "compressions",
    "reason",
)


class _Options(TypedDict):
    signature: Path | None
    counter: Path | None
    context: bytes
    prehash: str | None
    internal: bool


@click.command("verify")
@click.argument("file", type=common.FILE)
@common.set_option
@click.option(
    "--public-key",
    "keys",
    metavar="KEY",
    type=common.FILE,
    multiple=True,
    help="The public key to trust: raw bytes, hexadecimal, base64, a C array, PEM, DER or a "
    "certificate. For a hybrid image, give it once for each key.",
)
@click.option(
    "--signature",
    metavar="SIG",
    type=common.FILE,
    help="The signature, if it is in a separate file: raw bytes, or detached CMS.",
)
@common.counter_option
@common.context_option
@common.prehash_option
@common.internal_option
@common.format_option
def command(
    file: Path, name: str | None, keys: tuple[Path, ...], format_: str, **options: Unpack[_Options]
) -> None:
    """Verify the signatures on a file or a firmware image.

    Without --signature, FILE must contain its own signatures: it is a certificate, a CMS file, or a
    PE, MCUboot or wolfBoot image. If verification fails, this says why and exits with 1.

    \b
    Examples:
      pqboot verify --public-key rom.key.pub --signature image.sig image.bin
      pqboot verify --public-key rsa.crt --public-key lms.crt signed.efi
    """
    from pqboot.containers.verifying import verify

    found = verify(name, keys, image=file, **options)
    common.emit(found.signatures, format_, _COLUMNS)
    for each in found.signatures:
        if each.note:
            verdict = "Not checked" if each.valid is None else "Not valid"
            common.note(f"{verdict}: {each.note}.")
    for caution in found.cautions:
        common.note(f"Note: {caution}.")
    if not found:
        raise SystemExit(1)
