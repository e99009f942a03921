"""OVMF with Secure Boot on starts a dual-signed image, and no other."""

import json
import subprocess
from pathlib import Path

import pytest
from boot_bench import run
from manual.long_runs import stored
from virt.firmware.varstore.edk2 import Edk2VarStore

import pqboot
from pqboot.base.bundled import native_text
from pqboot.base.errors import Refused
from pqboot.containers.signing import sign
from pqboot.rehearsal.uefi import programs
from pqboot.rehearsal.uefi.machine import DISK, FIRST_STAGE, Firmware, Machine
from pqboot.rehearsal.uefi.specimens import with_table

SETS = ["LMS256H10W4", "SLH-DSA-SHA2-128s", "ML-DSA-87"]
REFUSALS = {
    "tampered.efi": ("first stage", "it is not the image that was signed"),
    "tampered-rsa-forged.efi": ("first stage", "it is not the image that was signed"),
    "pq-spoilt.efi": ("first stage", "its signature does not verify"),
    "rsa-only.efi": ("first stage", "it has no signature of this scheme"),
    "pq-only.efi": ("firmware", "Secure Boot denies it"),
    "unknown-certificate.efi": ("first stage", "its certificate is not in db"),
    "revoked-certificate.efi": ("first stage", "a certificate is in dbx"),
    "revoked-image.efi": ("first stage", "the image is in dbx"),
    "dual-signed.efi": (None, None),
}
NEVER_RETURNS = """#include "efi.h"
efi_status EfiMain(efi_handle self, efi_system *system)
{
    (void)self;
    system->output->output_string(system->output, u"A loader of the user's own.\\r\\n");
    for (;;)
        __asm__ volatile("hlt");
}
"""


@pytest.fixture(scope="module")
def rehearsed(tmp_path_factory):
    """The folder's name would be two options to QEMU, and a command to a shell."""
    folder = tmp_path_factory.mktemp("uefi") / "a,if=none $(b) 'c"
    return folder, run("--uefi", "-o", str(folder), "--format", "json")


def sbverify(certificate, image):
    done = subprocess.run(["sbverify", "--cert", certificate, image], capture_output=True)
    return done.returncode == 0


def lists_of(folder):
    return {name: (folder / f"{name}.esl").read_bytes() for name in ("PK", "KEK", "db", "dbx")}


@pytest.mark.parametrize("number", [1, 2, 3], ids=SETS)
def test_only_the_dual_signed_image_starts(rehearsed, number):
    folder, result = rehearsed
    assert result.exit_code == 0, result.output
    rows = [row for row in json.loads(result.stdout) if row["number"] == number]
    assert {row["name"] for row in rows} == {SETS[number - 1]}
    assert {row["image"]: (row["refused_by"], row["reason"]) for row in rows} == REFUSALS
    log = (folder / f"{number}/serial.log").read_text()
    assert log.count("The stand-in image is running.") == 1
    assert "dual-signed.efi: started\nThe stand-in image is running." in log


@pytest.mark.parametrize("name", SETS)
def test_the_manual_has_the_sizes(rehearsed, name):
    """The added bytes vary with the keys, by the padding of the image's signatures."""
    rows = {row["image"]: row for row in json.loads(rehearsed[1].stdout) if row["name"] == name}
    signed, stated = rows["dual-signed.efi"], stored("uefi")[name]
    assert signed["first_stage_bytes"] == stated["first_stage_bytes"]
    added_bytes = signed["image_bytes"] - rows["rsa-only.efi"]["image_bytes"]
    assert added_bytes == pytest.approx(stated["added_bytes"], abs=16)


def test_the_output_says_what_it_is_and_there_is_no_network(rehearsed):
    folder, result = rehearsed
    assert "This is a rehearsal" in result.stderr and "edk2-staging takes ML-DSA" in result.stderr
    assert " -nic none " in (folder / "1/boot.sh").read_text()


@pytest.mark.parametrize("number", [1, 2, 3], ids=SETS)
def test_sbverify_accepts_the_rsa_half(rehearsed, number):
    folder = rehearsed[0] / str(number)
    accepted = {x for x in REFUSALS if sbverify(folder / "keys/rsa.crt", folder / DISK / x)}
    assert accepted == REFUSALS.keys() - {"tampered.efi", "pq-only.efi"}


def test_another_reader_finds_the_lists_in_the_variable_store(rehearsed):
    folder = rehearsed[0] / "1"
    found = Edk2VarStore(str(folder / "variables.fd")).get_varlist()
    assert {name: found[name].data for name in lists_of(folder)} == lists_of(folder)


def test_an_image_that_sbsign_signed_first_keeps_that_signature_and_starts(rehearsed, tmp_path):
    folder = rehearsed[0] / "3"
    keys, images = folder / "keys", {}
    for name, extra in {"even": b"", "odd": b"odd"}.items():  # signing pads to eight bytes
        plain, once, twice = (tmp_path / f"{name}-{count}.efi" for count in range(3))
        plain.write_bytes(programs.stand_in() + extra)
        rsa = ["--key", keys / "rsa.key", "--cert", keys / "rsa.crt"]
        subprocess.run(["sbsign", *rsa, "--output", once, plain], check=True)
        sign(keys / "pq.key", once, twice, container="pe", certificate=keys / "pq.crt")
        assert sbverify(keys / "rsa.crt", twice) and not sbverify(keys / "platform.crt", twice)
        images |= {once.name: once.read_bytes(), twice.name: twice.read_bytes()}
    machine = Machine(tmp_path / "machine", Firmware.installed())
    machine.prepare((folder / DISK / FIRST_STAGE).read_bytes(), images, lists_of(folder))
    assert [each.started for each in machine.boot(list(images)).values()] == [False, True] * 2


@pytest.mark.parametrize(
    ("enrolled", "complaint"),
    [(True, "Access Denied|Security Violation"), (False, "did not turn Secure Boot on")],
)
def test_nothing_starts_under_an_unsigned_first_stage(rehearsed, tmp_path, enrolled, complaint):
    """With keys the firmware refuses the first stage, and without them that refuses to go on."""
    folder, machine = rehearsed[0] / "1", Machine(tmp_path, Firmware.installed())
    unsigned = with_table((folder / DISK / FIRST_STAGE).read_bytes(), b"")
    images = {"good.efi": (folder / DISK / "dual-signed.efi").read_bytes()}
    machine.prepare(unsigned, images, lists_of(folder) if enrolled else {})
    with pytest.raises(Refused, match=complaint):
        machine.boot(list(images))
    assert "running" not in (tmp_path / "serial.log").read_text()


def test_a_signed_image_from_the_user_may_never_return(rehearsed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    keys = rehearsed[0] / "1/keys"
    image = programs.built({"efi.h": native_text("uefi/efi.h"), "own.c": NEVER_RETURNS})
    sign(keys / "rsa.key", image, "own.efi", container="pe", certificate=keys / "rsa.crt")
    result = run("--uefi", "own.efi", "--set", "all", "XMSSMT-SHA2_20/4_256", "-o", "kept")
    assert result.exit_code == 0, result.output
    assert [path.name for path in Path("kept").iterdir()] == ["1"]  # one set needs one boot
    assert Path("kept/1/serial.log").read_text().count("A loader of the user's own.") == 1
    assert pqboot.key("kept/1/keys/pq.key").used == 8
