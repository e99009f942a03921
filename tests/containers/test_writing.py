"""Exporting keys and signing containers, against other readers where Python has one."""

import base64
import hashlib
import subprocess
import sys

import pefile
import pyhsslms
import pytest
from containers_bench import (
    BARE,
    FIRMWARE,
    HSS,
    IMAGES,
    LMS,
    SLH,
    UNSIGNED,
    XMSS,
    certified,
    flipped,
    reasons,
    rows,
    run,
)
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from dilithium_py.ml_dsa import ML_DSA_44
from pyasn1.codec.der import decoder, encoder
from pyasn1_alt_modules import rfc5280, rfc5652
from signing_bench import is_private

import pqboot
from pqboot.containers import reading

TAKEN = {
    "cms": (LMS, BARE, HSS, XMSS, SLH, "ML-DSA-44", "ECDSA-P384", "Ed25519"),
    "pe": (LMS, SLH, "ML-DSA-87", "ECDSA-P256"),
    "mcuboot": (LMS, BARE),
    "wolfboot": (BARE, HSS, XMSS, "ML-DSA-65"),
}
PAIRS = [(container, name) for container, names in TAKEN.items() for name in names]


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def arguments(container):
    """What to sign, and with which options."""
    options = ["--container", container] + ["--certificate", "key.crt"] * (
        container in ("cms", "pe")
    )
    return [
        UNSIGNED if container == "pe" else FIRMWARE,
        *options,
        *["--attached"] * (container == "cms"),
    ]


@pytest.mark.long
@pytest.mark.parametrize(("container", "name"), PAIRS)
def test_what_is_signed_verifies_and_is_counted(container, name, tmp_path):
    certified(name)
    for _ in range(2):  # the second replaces the first
        run("sign", "--key", "key", *arguments(container), "-o", "out")
    for key in ("key.pub", "key.crt"):
        assert pqboot.verify(name, key, image="out")
    whole = (tmp_path / "out").read_bytes()
    content = arguments(container)[0].read_bytes()[-200:]
    changed = pqboot.verify(public_key="key.crt", image=flipped(whole, whole.index(content) + 199))
    assert reasons(changed) == ["content-changed"]
    assert pqboot.key("key").used == (3 if pqboot.parameter_set(name).hash_based else None)


@pytest.mark.parametrize(("container", "name"), PAIRS)
def test_a_key_elsewhere_signs_in_two_steps(container, name, tmp_path):
    certified(name)
    common = "sign", "--public-key", "key.pub", "--set", name, *arguments(container)
    run(*common, "--to-be-signed", "-o", "tbs")
    run("sign", "--key", "key", "tbs", "-o", "sig")  # stands in for the HSM
    (tmp_path / "bad").write_bytes(flipped((tmp_path / "sig").read_bytes(), -1))
    assert "nothing was written" in run(*common, "--signature", "bad", "-o", "out", status=1).stderr
    assert not (tmp_path / "out").exists()
    run(*common, "--signature", "sig", "-o", "out")
    assert pqboot.verify(public_key="key.crt", image="out")


def test_a_key_elsewhere_gets_a_certificate():
    pqboot.keygen("ML-DSA-44", "key")
    common = "key", "key.pub", "--export", "certificate", "--subject", "CN=Boot,O=Example"
    run(*common, "--to-be-signed", "-o", "tbs")
    run("sign", "--key", "key", "tbs", "-o", "sig")
    run(*common, "--signature", "sig", "-o", "crt")
    assert [
        x.signer for x in pqboot.verify(public_key="key.pub", image="crt").signatures if x.valid
    ] == ["Boot"]


def test_an_hsm_of_hss_serves_mcuboot_and_the_reverse(tmp_path):
    for name, container in ((LMS, "mcuboot"), (BARE, "wolfboot")):
        public = pqboot.keygen(name, container).public_key
        asked = pqboot.sign(
            None, b"firmware", container=container, public_key=public, to_be_signed=True
        )
        signature = pqboot.sign(container, asked.container).signature
        whole = pqboot.sign(
            None, b"firmware", container=container, public_key=public, signature=signature
        )
        assert pqboot.verify(public_key=public, image=whole.container)


def test_the_samples_are_rebuilt_byte_for_byte():
    for image, key, options in (
        (
            "mcuboot/imgtool-h5w8.img",
            "mcuboot/imgtool-h5w8.pub",
            {"image_version": "1.2.3", "security_counter": 7},
        ),
        ("wolfboot/h10w8.img", "wolfboot/h10w8.pub", {"timestamp": "0x6b3643c0"}),
    ):
        sample, container = (IMAGES / image).read_bytes(), image.split("/")[0]
        [claim] = reading.signed_file(sample).claims
        made = pqboot.sign(
            None,
            FIRMWARE,
            container=container,
            public_key=IMAGES / key,
            signature=claim.signature,
            **options,
        )
        assert made.container == sample


def imgtool(*words):
    done = subprocess.run(
        [sys.executable, "-m", "imgtool.main", *map(str, words)], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("zeros", [0, 0x400])
def test_imgtool_parses_our_image_and_makes_the_same_header(zeros, tmp_path):
    (tmp_path / "app.bin").write_bytes(bytes(zeros) + FIRMWARE.read_bytes())
    pqboot.keygen(LMS, "key")
    settings = (
        "--image-version",
        "1.2.3+4",
        "--header-bytes",
        "0x400",
        "--load-address",
        "0x20000000",
    )
    run(
        "sign",
        "--key",
        "key",
        "--container",
        "mcuboot",
        *settings,
        "--security-counter",
        9,
        "app.bin",
        "-o",
        "ours.img",
    )
    assert "Image was correctly validated" in imgtool("verify", "ours.img")
    assert "1.2.3+4" in imgtool("dumpinfo", "ours.img")
    theirs = "-v", "1.2.3+4", "-H", "0x400", "--load-addr", "0x20000000", "-s", 9, "-S", "0x10000"
    imgtool("sign", *theirs, *["--pad-header"] * (not zeros), "app.bin", "theirs.img")
    assert (
        (tmp_path / "ours.img")
        .read_bytes()
        .startswith((tmp_path / "theirs.img").read_bytes()[:-38])
    )


@pytest.mark.long
@pytest.mark.parametrize("kind", ["rsa-2048", "ecdsa-p256", "ed25519"])
def test_an_image_from_imgtool_becomes_a_hybrid(kind, tmp_path):
    imgtool("keygen", "-t", kind, "-k", "classical.pem")
    (tmp_path / "classical.c").write_text(imgtool("getpub", "-k", "classical.pem"))
    layout = "-v", "1", "-H", "0x200", "--pad-header", "-S", "0x4000", "--pad"
    imgtool("sign", "-k", "classical.pem", *layout, FIRMWARE, "half.img")
    pqboot.keygen(LMS, "key")
    whole = pqboot.sign("key", "half.img", "both.img", container="mcuboot").container
    assert (len(whole), whole[-16:]) == (0x4000, (tmp_path / "half.img").read_bytes()[-16:])
    assert "correctly validated" in imgtool("verify", "-k", "classical.pem", "both.img")
    keys = ["key.pub", "classical.c"]
    assert [x.valid for x in pqboot.verify(public_key=keys, image=whole).signatures] == [True] * 2
    assert not pqboot.verify(public_key=keys, image=flipped(whole, 512 + 460 + 100))


@pytest.mark.parametrize("kind", ["ecdsa-p256", "ecdsa-p384"])
def test_the_zeros_that_imgtool_puts_after_an_ecdsa_signature_are_accepted(kind, tmp_path):
    imgtool("keygen", "-t", kind, "-k", "ec.pem")
    (tmp_path / "ec.c").write_text(imgtool("getpub", "-k", "ec.pem"))
    layout = "-v", "1", "-H", "0x200", "--pad-header", "-S", "0x4000", "--pad-sig"
    image = b""
    while not image.endswith(b"\0"):  # a signature that has the full length gets no zeros
        imgtool("sign", "-k", "ec.pem", *layout, FIRMWARE, "padded.img")
        image = (tmp_path / "padded.img").read_bytes()
    assert pqboot.verify(public_key="ec.c", image=image)
    assert not pqboot.verify(public_key="ec.c", image=flipped(image, -1))


def test_our_der_follows_the_rfcs_modules_and_other_verifiers_agree(tmp_path):
    for name, verify in (
        (
            BARE,
            lambda key, message, signature: pyhsslms.HssPublicKey.deserialize(key).verify(
                message, signature
            ),
        ),
        ("ML-DSA-44", ML_DSA_44.verify),
    ):
        key = certified(name, name[:2])
        der = base64.b64decode((tmp_path / f"{key}.crt").read_bytes().split(b"-----")[2])
        certificate, rest = decoder.decode(der, rfc5280.Certificate())
        assert (encoder.encode(certificate), rest) == (der, b"")
        public = certificate["tbsCertificate"]["subjectPublicKeyInfo"][
            "subjectPublicKey"
        ].asOctets()
        other = x509.load_der_x509_certificate(der)
        assert verify(public, other.tbs_certificate_bytes, other.signature)

        made = pqboot.sign(key, FIRMWARE, container="cms", certificate=der).container
        content = decoder.decode(made, rfc5652.ContentInfo())[0]["content"]
        signed = decoder.decode(content, rfc5652.SignedData())[0]
        assert encoder.encode(signed) == content
        [signer] = signed["signerInfos"]
        attributes = b"\x31" + encoder.encode(signer["signedAttrs"])[1:]
        assert verify(public, attributes, bytes(signer["signature"]))
        assert (
            hashlib.new("sha256" if name == BARE else "sha512", FIRMWARE.read_bytes()).digest()
            in attributes
        )


def test_a_signature_goes_beside_rsas_and_rsa_goes_first(tmp_path):
    certified("ML-DSA-44")
    before = (IMAGES / "pe/rsa.efi").read_bytes()
    after = pqboot.sign("key", before, container="pe", certificate="key.crt").container
    assert after[2560:].startswith(before[2560:])
    assert pefile.PE(data=after).verify_checksum()
    assert pqboot.verify(public_key=[IMAGES / "pe/rsa.crt", "key.pub"], image=after)

    odd = pqboot.sign("key", UNSIGNED.read_bytes() + b"odd", container="pe", certificate="key.crt")
    both = pqboot.sign(
        certified("RSA-3072", "rsa"), odd.container, container="pe", certificate="rsa.crt"
    )
    assert [
        (x.name, x.valid) for x in pqboot.verify(image=both.container, carried_key=True).signatures
    ] == [
        ("RSA-3072", True),
        ("ML-DSA-44", True),
    ]


@pytest.mark.parametrize("name", [LMS, BARE, XMSS, SLH, "ML-DSA-44", "ECDSA-P256"])
def test_every_export_is_the_same_key(name, tmp_path):
    pqboot.keygen(name, "key")
    signature = pqboot.sign("key", b"image").signature
    for form in ("pem", "der", "c", "raw"):
        for source in ("key", "key.pub"):
            run("key", source, "--export", form, "-o", form, *["--set", name] * (source != "key"))
        # In an SPKI, bare LMS becomes HSS.
        is_hss = name == BARE and form in ("pem", "der")
        assert pqboot.verify(LMS if is_hss else name, form, bytes(4 * is_hss) + signature, b"image")
    assert (
        subprocess.run(["cc", "-Wall", "-Werror", "-fsyntax-only", "-x", "c", "c"]).returncode == 0
    )


def test_ml_dsa_keys_are_pkcs8_and_sign_in_every_mode(tmp_path):
    [made] = rows("keygen", "ML-DSA-44", "-o", "key")
    private = serialization.load_pem_private_key((tmp_path / "key").read_bytes(), None)
    assert private.public_key().public_bytes_raw() == (
        public := (tmp_path / "key.pub").read_bytes()
    )
    assert is_private(tmp_path / "key") and made["left"] is None
    assert ML_DSA_44.verify(
        public, b"image", pqboot.sign("key", b"image", context=b"rom").signature, b"rom"
    )
    assert ML_DSA_44._verify_internal(
        public, b"image", pqboot.sign("key", b"image", internal=True).signature
    )
    hashed = pqboot.sign("key", FIRMWARE, container="cms", prehash="SHA-512").container
    assert pqboot.verify(None, public, hashed, FIRMWARE)
    assert not pqboot.verify(None, public, hashed, UNSIGNED)
    run("keygen", "ML-DSA-44", "-o", "key", status=2)
