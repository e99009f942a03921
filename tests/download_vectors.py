"""Downloads the published known answers that kat/public.csv lists, and checks each one's hash.

A hash is that of the text within any gzip, since two programs compress a file differently.
"""

import argparse
import csv
import gzip
import hashlib
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from urllib.parse import quote
from urllib.request import urlopen

LISTING = Path(__file__).parent / "kat" / "public.csv"
GITHUB = "https://raw.githubusercontent.com"
WHEN_COMPLETE = "SOURCES.csv"  # a copy of the listing, which is written last


def listed(listing=LISTING):
    return list(csv.DictReader(listing.read_text("utf-8").splitlines()))


def text_within(name, content):
    return gzip.decompress(content) if name.endswith(".gz") else content


def has_its_hash(row, name, content):
    try:
        return hashlib.sha256(text_within(name, content)).hexdigest() == row["sha256"]
    except (OSError, EOFError):
        return False


def fetch(folder, server, row):
    """Return what went wrong, if anything. A file that is there already is only checked."""
    target = folder / row["file"]
    if target.is_file() and has_its_hash(row, row["file"], target.read_bytes()):
        return None
    target.unlink(missing_ok=True)
    address = f"{server}/{row['repository']}/{row['commit']}/{quote(row['path'])}"
    try:
        with urlopen(address, timeout=60) as response:
            content = response.read()
    except OSError as error:
        return f"{address}: {error}"
    if not has_its_hash(row, row["path"], content):
        return f"{address}: its SHA-256 is not {row['sha256']}, so it was not kept"
    text = text_within(row["path"], content)
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(gzip.compress(text, 1) if target.suffix == ".gz" else text)
    return None


def download(folder, server, listing=LISTING):
    """Return what went wrong with each file that could not be had."""
    (folder / WHEN_COMPLETE).unlink(missing_ok=True)
    with ThreadPoolExecutor(8) as pool:
        faults = list(filter(None, pool.map(partial(fetch, folder, server), listed(listing))))
    if not faults:
        shutil.copyfile(listing, folder / WHEN_COMPLETE)
    return faults


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--server", default=GITHUB, help="which has OWNER/REPOSITORY/COMMIT/PATH")
    arguments = parser.parse_args()
    if faults := download(arguments.folder, arguments.server.rstrip("/")):
        sys.exit("\n".join([*faults, f"{len(faults)} of {len(listed())} files are missing."]))
    print(f"{arguments.folder} has all {len(listed())} files, each with its right hash.")
