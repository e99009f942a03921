"""Other tools' keys, certificates and CMS, from containers/INDEX.csv under PQBOOT_VECTORS."""

import base64
import csv
import re

import pytest
from containers_bench import flipped, reasons, rows, run
from vectors import IS_DOWNLOADED, PUBLIC, needs_containers

import pqboot
from pqboot.containers import cms, reading
from pqboot.containers.inspecting import items
from pqboot.model.catalog import name_of

pytestmark = needs_containers
FOLDER = PUBLIC and PUBLIC / "containers"
INDEX = []
if PUBLIC and not IS_DOWNLOADED:
    INDEX = [*csv.DictReader((FOLDER / "INDEX.csv").read_text().splitlines())]
CONTAINERS = {"X.509": "certificate", "PKCS#10": "request", "CMS": "cms", "SPKI": "spki"}


def listed(*kinds):
    found = [row for row in INDEX if row["container"].split()[0] in kinds]
    return [pytest.param(row, id=row["file"]) for row in found]


def named(row):
    name, _, prehash = row["parameter_set"].partition(" + prehash ")
    return name_of(pqboot.parameter_set(name)), prehash or None


def key_of(row):
    if not (
        match := re.search(r"key (?:in )?(\S+\.(?:crt|pem|der))", row["signs_what_by_which_key"])
    ):
        return None
    return FOLDER / match[1] if "/" in match[1] else (FOLDER / row["file"]).with_name(match[1])


def der_of(path):
    data = path.read_bytes()
    return base64.b64decode(data.split(b"-----")[2]) if b"-----BEGIN" in data else data


@pytest.mark.parametrize("row", listed("X.509", "PKCS#10", "CMS"))
def test_a_signed_file_is_named_and_valid(row):
    path, key = FOLDER / row["file"], key_of(row)
    [item] = items(path)
    assert (item.name, item.prehash) == named(row)
    assert item.container == CONTAINERS[row["container"].split()[0]]
    assert row["expected_verdict"] == "valid"
    result = run("verify", path, *(["--public-key", key] if key else ["--carried-key"]))
    assert ("shows no trust" in result.stderr) == (key is None)
    assert "not validating a path" in result.stderr or item.container == "request"


@pytest.mark.parametrize("row", listed("X.509", "PKCS#10", "CMS"))
def test_a_flipped_bit_in_what_is_signed_is_a_no(row):
    der = der_of(FOLDER / row["file"])
    [claim] = reading.signed_file(der).claims
    # CMS signs its attributes under another tag than the file has.
    places = [der.index(claim.message[4:]) + len(claim.message) - 5]
    places.append(der.index(claim.signature) + len(claim.signature) // 2)
    if row["container"].startswith("CMS"):
        places.append(der.index(cms.parse(der).content[:16]))
    for place in places:
        key = key_of(row)
        assert not pqboot.verify(public_key=key, image=flipped(der, place), carried_key=not key)


@pytest.mark.parametrize("row", listed("SPKI", "raw"))
def test_a_key_is_named_or_refused(row):
    path, verdict = FOLDER / row["file"], row["expected_verdict"]
    if verdict.startswith("refuse"):
        message = run("inspect", path, status=2).stderr
        assert "SLH-DSA-SHAKE-256f" in message
        assert "ML-DSA-87" in message
        return
    [item] = rows("inspect", path)
    if "two-level" in row["parameter_set"]:
        assert item["name"] is None
        assert "2 levels under LMS_SHA256_M32_H10/LMOTS_SHA256_N32_W4" in item["note"]
    elif row["container"] == "raw signature":
        assert row["parameter_set"] in item["note"]
    else:
        assert item["name"] == named(row)[0]
        assert ("lacks the count of levels" in (item["note"] or "")) == (
            "non-conforming" in verdict
        )
    if "certificate beside it" in row["signs_what_by_which_key"]:
        [certificate] = set(path.parent.glob(f"{path.stem}.*")) - {path}
        assert pqboot.verify(public_key=path, image=certificate)


def test_trezor_signs_through_the_internal_interface():
    files = [
        FOLDER / "trezor" / name
        for name in ("root_key_0.hex", "signature_0.bin", "merkle_root.bin")
    ]
    assert pqboot.verify("SLH-DSA-SHA2-128s", *files, internal=True)
    assert not pqboot.verify(
        "SLH-DSA-SHA2-128s", *files[:2], flipped(files[2].read_bytes(), 3), internal=True
    )
    pure = pqboot.verify("SLH-DSA-SHA2-128s", *files)
    assert (pure.valid, reasons(pure)) == (False, ["other-framing"])
    with pytest.raises(pqboot.InputError, match="SLH-DSA-SHA2-128s and of SLH-DSA-SHAKE-128s"):
        pqboot.verify(None, *files)


def test_a_certificate_from_an_issuer_is_not_self_signed():
    found = pqboot.verify(image=FOLDER / "botan" / "slh-dsa-leaf.pem", carried_key=True)
    assert (found.valid, reasons(found)) == (False, ["not-self-signed"])
