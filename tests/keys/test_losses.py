"""No signature, key or secret is lost, and no signature is spent on a mistake that can be seen."""

import errno
import os
import warnings
from pathlib import Path

import pytest
from containers_bench import FIRMWARE, IMAGES, LMS, UNSIGNED, certified, rows, run
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from signing_bench import folder, watch_syncs

import pqboot
from pqboot import InputError, reference
from pqboot.containers.cautions import SigningWarning
from pqboot.keys.system import system

HEX = ":020000040800F2\r\n:10000000000102030405060708090A0B0C0D0E0F78\r\n:00000001FF\r\n"
S_RECORD = "S00600004844521B\nS1130000285F245F2212226A000424290008237C2A\nS9030000FC\n"
ELF = b"\x7fELF\x01\x01\x01" + bytes(100)


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def sign_pe(key, image, output):
    return pqboot.sign(key, image, output, container="pe", certificate=f"{key}.crt")


def test_a_file_with_another_keys_signature_is_not_replaced():
    certified("RSA-3072", "rsa"), certified("ML-DSA-44", "pq"), certified(LMS, "lms")
    sign_pe("rsa", UNSIGNED, "half.efi"), sign_pe("pq", "half.efi", "dual.efi")
    sign_pe("lms", "half.efi", "lms.efi")
    pqboot.sign("lms", FIRMWARE, "hybrid.img", container="wolfboot", hybrid_key="rsa")
    pqboot.sign("lms", IMAGES / "mcuboot/h10w8.img", "two.img", container="mcuboot")
    before = folder()
    for key, words, output in (
        ("pq", ["pe", "--certificate", "pq.crt", UNSIGNED], "dual.efi"),
        ("rsa", ["pe", "--certificate", "rsa.crt", UNSIGNED], "dual.efi"),
        ("lms", ["pe", "--certificate", "lms.crt", UNSIGNED], "lms.efi"),
        ("lms", ["wolfboot", FIRMWARE], "hybrid.img"),
        ("lms", ["mcuboot", FIRMWARE], "two.img"),
    ):
        refusal = run("sign", "--key", key, "--container", *words, "-o", output, status=2)
        assert "signature by another key" in refusal.stderr
    assert folder() == before


def test_what_was_appended_to_an_earlier_output_is_not_lost():
    pqboot.keygen(LMS, "key")
    made = pqboot.sign("key", FIRMWARE, container="mcuboot").container
    Path("joined").write_bytes(made + b"a second image")
    with pytest.raises(InputError, match="joined: exists already"):
        pqboot.sign("key", FIRMWARE, "joined", container="mcuboot")
    store = (IMAGES.parent / "bootloaders" / "lms.keystore.der").read_bytes()
    Path("keystore.der").write_bytes(store)
    with pytest.raises(InputError, match="exists already"):
        pqboot.key("keystore.der", export="wolfboot", output="keystore.der")


def test_an_output_that_verify_would_refuse_is_warned_of():
    pqboot.keygen("LMS256H10W8", "key")
    image = (IMAGES / "mcuboot" / "h10w8.img").read_bytes() + b"\xff" * 2000 + b"more"
    with pytest.warns(SigningWarning, match="no signature covers"):
        pqboot.sign("key", image, container="mcuboot")
    weak = rsa.generate_private_key(65537, 1024)
    Path("weak").write_bytes(weak.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
    for container in ("raw", "cms"):
        with pytest.warns(SigningWarning, match="RSA-1024 is too weak"):
            pqboot.sign("weak", FIRMWARE, container=container)


@pytest.mark.parametrize("attached", [False, True])
def test_a_sound_cms_file_gets_no_warning(attached):
    pqboot.keygen(LMS, "key")
    with warnings.catch_warnings(action="error", category=SigningWarning):
        for _ in range(2):
            made = pqboot.sign("key", FIRMWARE, "out", container="cms", attached=attached)
            assert made.note is None


def test_a_key_does_not_sign_its_own_mcuboot_image_again():
    pqboot.keygen(LMS, "key")
    pqboot.sign("key", FIRMWARE, "once", container="mcuboot")
    before = folder()
    with pytest.raises(InputError, match="a valid signature by this key already"):
        pqboot.sign("key", "once", "twice", container="mcuboot")
    assert folder() == before


def test_a_build_may_sign_twice_again_over_its_earlier_outputs():
    certified("RSA-3072", "rsa"), certified("ML-DSA-44", "pq")
    for ending in (b"one", b"two"):
        sign_pe("rsa", UNSIGNED.read_bytes() + ending, "half.efi")
        sign_pe("pq", "half.efi", "dual.efi")
        assert ending in Path("dual.efi").read_bytes()
        assert pqboot.verify(public_key=["rsa.crt", "pq.crt"], image="dual.efi")


@pytest.mark.parametrize("container", ["mcuboot", "wolfboot"])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (HEX.encode(), "Intel HEX"),
        (HEX.encode("utf-8-sig"), "Intel HEX"),
        (HEX.encode("utf-16"), "Intel HEX"),
        (HEX.replace("\n", "").lower().encode() + b"\x1a", "Intel HEX"),
        (f"\n; from the build\n{HEX}".encode(), "Intel HEX"),
        (HEX.encode() * 2000, "Intel HEX"),
        (S_RECORD.encode(), "S-record"),
        (S_RECORD.encode("utf-8-sig"), "S-record"),
        (b"@F000\n31 40 00 03\nq\n", "TI-TXT"),
        (b"UF2\nWQ]\x9e" + bytes(504), "UF2"),
        (b"", "empty"),
        (b"\r\n", "empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_raw_firmware_is_refused(container, content, cause):
    pqboot.keygen(LMS, "key")
    Path("app").write_bytes(content)
    words = "sign", "--key", "key", "--container", container, "app", "-o", "out"
    assert cause in run(*words, status=2).stderr
    assert (pqboot.key("key").used, Path("out").exists()) == (0, False)


def test_only_wolfboot_takes_elf_and_firmware_may_hold_records_as_data():
    pqboot.keygen(LMS, "key")
    with pytest.raises(InputError, match="is ELF"):
        pqboot.sign("key", ELF, container="mcuboot")
    made = pqboot.sign("key", ELF, container="wolfboot")
    assert made.container.endswith(ELF) and "ELF=1" in made.build_settings
    holding = bytes(range(1, 65)) + b"\n" + HEX.encode()
    assert pqboot.sign("key", holding, container="wolfboot").container.endswith(holding)


@pytest.mark.parametrize("words", [["cms", "--attached"], ["wolfboot"], ["mcuboot"]])
@pytest.mark.parametrize("file", ["key", "other", "pem", "bundle", "wide", "archive"])
def test_no_private_key_is_copied_into_an_output(words, file):
    pqboot.keygen(LMS, "key"), pqboot.keygen(LMS, "other"), certified("ECDSA-P256", "pem")
    Path("bundle").write_text(Path("pem.crt").read_text() + Path("pem").read_text())
    Path("wide").write_text(Path("pem").read_text(), "utf-16")
    Path("archive").write_bytes(b"\1" * 512 + Path("other").read_bytes())
    before = folder()
    refusal = run("sign", "--key", "key", "--container", *words, file, "-o", "out", status=2)
    assert "private key" in refusal.stderr and folder() == before


def test_firmware_may_not_hold_a_key_that_signs_it():
    pqboot.keygen("ML-DSA-44", "pq"), pqboot.keygen("ECDSA-P256", "classical")
    for key in ("pq", "classical"):
        firmware = bytes(range(1, 65)) + Path(key).read_bytes()
        with pytest.raises(InputError, match=f"holds the private key {key}"):
            pqboot.sign("pq", firmware, container="wolfboot", hybrid_key="classical")


MISTAKES = [
    ("ML-DSA-87", FIRMWARE, {"container": "wolfboot"}, "SHA2-256 limit security to 128"),
    (LMS, FIRMWARE, {"container": "wolfboot"}, "--digest SHA2-384 would give 192"),
    ("ML-DSA-87", FIRMWARE, {"prehash": "SHA2-256"}, "SHA2-256 limit security to 128"),
    (LMS, FIRMWARE, {"prehash": "SHA2-256"}, "SHA2-256 limit security to 128"),
    (LMS, FIRMWARE, {"container": "mcuboot"}, "cannot verify .* but only LMS_SHA256_M32_H10"),
    (
        "LMS_SHA256_M24_H5/LMOTS_SHA256_N24_W4",
        FIRMWARE,
        {"container": "wolfboot", "digest": "SHA2-384"},
        "wolfBoot cannot verify",
    ),
    (LMS, UNSIGNED, {"container": "pe", "certificate": "key.crt"}, "UEFI .* cannot verify"),
    (
        "LMS256H10W8",
        IMAGES.parent / "bootloaders" / "ecdsa.img",
        {"container": "mcuboot"},
        "will stop booting",
    ),
]


@pytest.mark.parametrize(("name", "image", "options", "said"), MISTAKES)
def test_a_warning_comes_before_a_signature_is_spent(name, image, options, said):
    certified(name)
    before = folder()
    with (
        warnings.catch_warnings(action="error", category=SigningWarning),
        pytest.raises(SigningWarning, match=said),
    ):
        pqboot.sign("key", image, "out", **options)
    words = [word for option, value in options.items() for word in (f"--{option}", value)]
    tried = run("sign", "--key", "key", *words, image, "-o", "out", "--dry-run")
    assert "Warning: " in tried.stderr and "dry run" in tried.stdout
    assert folder() == before

    with pytest.warns(SigningWarning, match=said) as caught:
        made = pqboot.sign("key", image, "out", **options)
    assert made.note.count(str(caught[0].message)) == 1 and Path("out").exists()


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("ML-DSA-44", {"container": "wolfboot"}),
        ("ML-DSA-87", {"container": "wolfboot", "digest": "SHA2-384"}),
        ("LMS256H10W8", {"container": "mcuboot"}),
        ("ML-DSA-87", {"prehash": "SHA2-512"}),
    ],
)
def test_the_best_that_a_container_offers_draws_no_warning(name, options):
    pqboot.keygen(name, "key")
    with warnings.catch_warnings(action="error"):
        assert pqboot.sign("key", FIRMWARE, **options).signature


def test_a_dry_run_refuses_what_signing_would():
    pqboot.keygen(LMS, "key", signatures=1)
    Path("notes").write_text("notes")
    run("sign", "--key", "key", FIRMWARE, "-o", "notes", "--dry-run", status=2)
    assert rows("sign", "--key", "key", FIRMWARE, "-o", "out", "--dry-run")[0]["left"] == 1
    pqboot.sign("key", b"")
    run("sign", "--key", "key", FIRMWARE, "-o", "out", "--dry-run", status=1)


def refusing(code):
    def call(*_, **__):
        raise OSError(code, os.strerror(code))

    return call


def unsyncable(monkeypatch, place):
    def refuse(status):
        if os.path.samestat(status, place.stat()):
            raise OSError(errno.EINVAL, os.strerror(errno.EINVAL))

    watch_syncs(monkeypatch, refuse)


@pytest.mark.parametrize("lack", ["links", "locks", "syncs"])
def test_keygen_tries_the_disk_before_it_makes_a_key(monkeypatch, lack):
    if lack == "links":
        monkeypatch.setattr("os.link", refusing(errno.EPERM))
    elif lack == "locks":
        monkeypatch.setattr(system, "locked", refusing(errno.ENOLCK))
    else:
        unsyncable(monkeypatch, Path())
    monkeypatch.setattr(reference, "grow", lambda *_: pytest.fail("the work began"))
    refusal = run("keygen", LMS, "-o", "key", status=2).stderr
    assert "file system" in refusal and folder() == {}


@pytest.mark.parametrize("container", ["raw", "wolfboot"])
@pytest.mark.parametrize("name", [LMS, "L2_H5_W4"])
@pytest.mark.parametrize("place", ["keys", "keys/key", "out", "ledger"])
def test_what_cannot_be_synced_costs_no_signature(
    monkeypatch, state_folder, place, name, container
):
    Path("keys").mkdir(), Path("out").mkdir(), (state_folder / "ledger").mkdir(parents=True)
    pqboot.keygen(name, "keys/key")
    unsyncable(monkeypatch, state_folder / place if place == "ledger" else Path(place))
    run("sign", "--key", "keys/key", "--container", container, FIRMWARE, "-o", "out/it", status=2)
    assert (pqboot.key("keys/key").used, list(Path("out").iterdir())) == (0, [])
