"""Finding and reading test vectors."""

import csv
import gzip
import json
import os
import re
from pathlib import Path

import pytest
from download_vectors import WHEN_COMPLETE

KAT = Path(__file__).parent / "kat"
PUBLIC = Path(os.environ["PQBOOT_VECTORS"]).resolve() if os.environ.get("PQBOOT_VECTORS") else None
# `make vectors` fetches only files that are published whole, and no certificates or keys.
IS_DOWNLOADED = bool(PUBLIC and (PUBLIC / WHEN_COMPLETE).exists())
_NOT_DOWNLOADED = "PQBOOT_VECTORS does not have the files that make vectors cannot fetch"
needs_containers = pytest.mark.skipif(not PUBLIC or IS_DOWNLOADED, reason=_NOT_DOWNLOADED)


def computed(name):
    whole = PUBLIC.parent / "computed" if PUBLIC else KAT
    path = (whole if whole.is_dir() else KAT) / f"{name}.jsonl"
    cases = [json.loads(line) for line in path.read_text().splitlines()]
    return [pytest.param(case, id=case.get("id") or case.get("name")) for case in cases]


def figures(name):
    with (KAT / f"{name}.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def public(pattern):
    if not PUBLIC:
        return [pytest.param(None, marks=pytest.mark.skip(reason="run make vectors first"))]
    paths = sorted(PUBLIC.glob(pattern))
    if IS_DOWNLOADED and not paths:
        return [pytest.param(None, marks=pytest.mark.skip(reason=_NOT_DOWNLOADED))]
    assert paths, f"PQBOOT_VECTORS holds no {pattern}"
    return [pytest.param(path, id=path.name) for path in paths]


def text_of(path):
    return (
        gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    ).decode()


def records(path):
    """The `key = value` records of a file. A key that comes again starts the next one."""
    found = [{}]
    for key, value in re.findall(r"^(\w+) *[=:] *(\S*)", text_of(path), re.MULTILINE):
        if key in found[-1]:
            found.append({})
        found[-1][key] = value
    assert found[0], f"{path} holds no record"
    return found
