"""What signing and exporting refuse, and that a refusal loses no file and spends no signature."""

import os

import pytest
from containers_bench import (
    FIRMWARE,
    HSS,
    IMAGES,
    LMS,
    SLH,
    UNSIGNED,
    certified,
    reasons,
    rows,
    run,
)
from pyasn1.codec.der import decoder, encoder
from pyasn1_alt_modules import rfc5652

import pqboot
from pqboot import InputError
from pqboot.keys import Refused


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("name", "words", "cause"),
    [
        (LMS, ["--container", "pe", UNSIGNED], "must carry one"),
        (
            LMS,
            ["--container", "pe", "--certificate", IMAGES / "pe/lms.crt", UNSIGNED],
            "not of the key",
        ),
        (LMS, ["--container", "pe", "--certificate", IMAGES / "pe/lms.crt", FIRMWARE], "not a PE"),
        (LMS, ["--container", "wolfboot", "--header-bytes", "256", FIRMWARE], "must be from 2480"),
        (LMS, ["--container", "wolfboot", IMAGES / "wolfboot/h10w8.img"], "already"),
        (LMS, ["--container", "mcuboot", "--image-version", "1.2.70000", FIRMWARE], "up to 255"),
        (
            LMS,
            ["--container", "mcuboot", "--image-version", "2", IMAGES / "mcuboot/h10w8.img"],
            "already",
        ),
        (
            LMS,
            ["--container", "mcuboot", "--prehash", "SHA2-256", FIRMWARE],
            "is for container raw or cms",
        ),
        (LMS, ["--container", "cms", "--prehash", "SHA2-256", FIRMWARE], "no object identifier"),
        (LMS, ["--container", "cms", "--to-be-signed", FIRMWARE], "elsewhere"),
        (LMS, ["--security-counter", "0", FIRMWARE], "is for container mcuboot"),
        (LMS, ["--internal", FIRMWARE], "no internal interface"),
        (HSS, ["--container", "mcuboot", FIRMWARE], "LMS of one level"),
        (SLH, ["--container", "wolfboot", FIRMWARE], "LMS, HSS, XMSS or ML-DSA"),
        ("lms:hash=sha256,n=32,h=4,lg_w=4", ["--container", "cms", FIRMWARE], "no other tool"),
    ],
)
def test_a_refusal_spends_no_signature(name, words, cause, tmp_path):
    pqboot.keygen(name, "key")
    assert cause in run("sign", "--key", "key", *words, "-o", "out", status=2).stderr
    assert (pqboot.key("key").used, (tmp_path / "out").exists()) == (0, False)


def test_nothing_but_its_own_earlier_output_is_replaced(tmp_path):
    certified(LMS), certified(LMS, "other")
    pqboot.sign("other", FIRMWARE, "theirs.img", container="mcuboot")
    (tmp_path / "notes.c").write_text("int numbers[] = {1, 2};")
    (tmp_path / "app").write_bytes(FIRMWARE.read_bytes())
    pqboot.key("key", export="pem", output="pem")
    (tmp_path / "notes.md").write_text("Our key:\n" + (tmp_path / "pem").read_text())
    (tmp_path / "bundle").write_text(
        "".join((tmp_path / f"{x}.crt").read_text() for x in ("key", "other"))
    )
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for output in (
        "key",
        "key.pub",
        "other",
        "other.crt",
        "theirs.img",
        "notes.c",
        "notes.md",
        "bundle",
        "app",
    ):
        run("sign", "--key", "key", "--container", "mcuboot", "app", "-o", output, status=2)
        run(
            "sign",
            "--public-key",
            "key.pub",
            "--to-be-signed",
            "--container",
            "cms",
            "app",
            "-o",
            output,
            status=2,
        )
        for form in ("pem", "c", "certificate"):
            run("key", "key", "--export", form, "-o", output, status=2)
    run("key", "key", "--export", "pem", "-o", "key.crt", status=2)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_an_export_replaces_an_earlier_one():
    certified(LMS)
    pqboot.key("key", export="certificate", output="key.crt", subject="CN=Boot, O=Example")
    assert rows("inspect", "key.crt")[0]["subject"] == "Boot"


def test_what_could_not_be_read_back_spends_no_signature():
    pqboot.keygen(LMS, "key")
    image = b"firmware"
    for number in range(16):
        pqboot.keygen(LMS, f"other-{number}")
        image = pqboot.sign(f"other-{number}", image, container="mcuboot").container
    with pytest.raises(InputError, match="16 signatures"):
        pqboot.sign("key", image, container="mcuboot")
    os.mkfifo("pipe")
    with pytest.raises(InputError, match="regular file"):
        pqboot.sign("key", "pipe", container="cms")
    assert pqboot.key("key").used == 0


@pytest.mark.parametrize(
    "options", [{"container": "wolfboot"}, {"container": "cms", "attached": True}]
)
def test_firmware_may_contain_a_devices_private_key(options, tmp_path):
    pqboot.keygen("ML-DSA-44", "key"), pqboot.keygen("ECDSA-P256", "device")
    firmware = bytes(range(1, 65)) + (tmp_path / "device").read_bytes()
    (tmp_path / "out").write_bytes(pqboot.sign("key", firmware, **options).container)
    assert pqboot.verify(public_key="key.pub", image="out")
    assert rows("inspect", "out")[0]["container"] == options["container"]


def test_signed_attributes_cannot_be_passed_off_as_content():
    public = pqboot.keygen("ML-DSA-44", "key").public_key
    whole = decoder.decode(
        pqboot.sign("key", b"image", container="cms").container, rfc5652.ContentInfo()
    )[0]
    signed = decoder.decode(whole["content"], rfc5652.SignedData())[0]
    [signer] = signed["signerInfos"]
    attributes = b"\x31" + encoder.encode(signer["signedAttrs"])[1:]
    signer["signedAttrs"].reset()
    whole["content"] = encoder.encode(signed)
    assert reasons(pqboot.verify(None, public, encoder.encode(whole), attributes)) == [
        "inconsistent"
    ]


def test_a_used_up_key_signs_no_certificate():
    pqboot.keygen(LMS, "key", signatures=1)
    pqboot.key("key", export="certificate", output="first")
    with pytest.raises(Refused):
        pqboot.key("key", export="certificate", output="second")


def test_users_text_stays_text():
    pqboot.keygen(LMS, "key")
    with pytest.raises(InputError, match="C identifier"):
        pqboot.key("key", export="c", output="out", symbol="x; int y")
    pqboot.key("key", export="certificate", output="out", subject="a\x1b[2Jb")
    assert rows("inspect", "out")[0]["subject"] == "a?[2Jb"
