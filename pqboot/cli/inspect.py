from pathlib import Path

import click

from pqboot.cli import common

_COLUMNS = (
    "file",
    "container",
    "name",
    "index",
    "prehash",
    "signed",
    "signer",
    "subject",
    "version",
    "header_bytes",
    "note",
)


@click.command("inspect")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=common.FILE)
@common.format_option
def command(files: tuple[Path, ...], format_: str) -> None:
    """Identify a key, certificate, signature or signed image.

    This only describes each FILE. To check its signatures, use `pqboot verify`.

    \b
    Example:
      pqboot inspect signed.efi
    """
    from dataclasses import replace

    from pqboot.containers.inspecting import items

    found = [item for file in files for item in items(file)]
    if format_ not in ("json", "csv"):  # a whole hash is too wide for the eye
        for place, item in enumerate(found):
            if item.signed and item.key_hash and not item.signer:
                found[place] = replace(item, signer=f"the key with hash {item.key_hash.hex()[:16]}")
    common.emit(found, format_, _COLUMNS)
