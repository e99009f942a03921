"""OpenSSL 4.0 reads what pqboot writes, and the reverse. PQBOOT_OPENSSL names its program."""

import os
import subprocess
from pathlib import Path

import pytest

import pqboot
from pqboot.containers import reading

OPENSSL = Path(os.environ["PQBOOT_OPENSSL"]).resolve()
UNSIGNED = Path(__file__).parents[1] / "fixtures" / "images" / "pe" / "unsigned.efi"
SETS = [
    *(f"ML-DSA-{level}" for level in (44, 65, 87)),
    *(
        f"SLH-DSA-{hash_}-{size}"
        for hash_ in ("SHA2", "SHAKE")
        for size in ("128s", "128f", "192f", "256f")
    ),
]
each_set = pytest.mark.parametrize("name", SETS)


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("image").write_bytes(b"firmware\n" * 1000)
    Path("other").write_bytes(b"firmware\n" * 999)


def openssl(words, succeeds=True):
    done = subprocess.run([OPENSSL, *words.split()], capture_output=True, text=True)
    assert (done.returncode == 0) == succeeds, done.stderr
    return done.stdout


@each_set
def test_openssl_accepts_ours(name):
    pqboot.keygen(name, "key")
    for form in ("pem", "der", "certificate"):
        pqboot.key("key", export=form, output=form)
    assert name in openssl("pkey -pubin -in pem -text -noout")
    openssl("verify -check_ss_sig -CAfile certificate certificate")
    pqboot.sign("key", "image", "raw")
    openssl("pkeyutl -verify -pubin -keyform DER -inkey der -sigfile raw -in image")

    verify = "cms -verify -binary -inform DER -CAfile certificate"
    pqboot.sign("key", "image", "detached", container="cms", certificate="certificate")
    openssl(f"{verify} -in detached -content image")
    openssl(f"{verify} -in detached -content other", succeeds=False)
    pqboot.sign("key", "image", "attached", container="cms", attached=True)
    assert openssl(f"{verify} -in attached -certfile certificate") == Path("image").read_text()


@each_set
def test_we_accept_openssls(name):
    openssl(f"req -x509 -newkey {name} -keyout key -noenc -subj /CN=Root -out root")
    openssl(f"req -new -newkey {name} -keyout leaf.key -noenc -subj /CN=Leaf -out request")
    openssl("x509 -req -in request -CA root -CAkey key -outform DER -out leaf")
    openssl("pkey -in key -pubout -out public")
    assert pqboot.verify(name, image="request", carried_key=True)
    assert pqboot.verify(name, "public", image="root")
    assert pqboot.verify(name, "root", image="leaf")
    assert not pqboot.verify(name, "leaf", image="root")
    openssl("pkeyutl -sign -inkey key -in image -out raw")
    assert pqboot.verify(None, "public", "raw", "image")

    sign = "cms -sign -binary -md sha512 -signer root -inkey key -in image"
    for options in (
        "-outform DER",
        "-outform PEM -keyid",
        "-outform DER -nocerts",
        "-outform DER -noattr",
    ):
        openssl(f"{sign} {options} -out detached")
        assert pqboot.verify(name, "public", "detached", "image")
        assert not pqboot.verify(name, "public", "detached", "other")
    openssl(f"{sign} -nodetach -stream -outform DER -out attached")
    assert pqboot.verify(name, image="attached", carried_key=True)

    pqboot.sign("key", "image", "ours")  # with OpenSSL's private key
    openssl("pkeyutl -verify -pubin -inkey public -sigfile ours -in image")


def test_openssl_signs_with_our_ml_dsa_key():
    pqboot.keygen("ML-DSA-65", "key")
    openssl("pkeyutl -sign -inkey key -in image -out raw")
    assert pqboot.verify(None, "key.pub", "raw", "image")


@pytest.mark.parametrize("name", ["ML-DSA-87", "SLH-DSA-SHA2-128s"])
def test_openssl_accepts_our_authenticode_signature(name):
    pqboot.keygen(name, "key")
    pqboot.key("key", export="certificate", output="certificate")
    image = pqboot.sign("key", UNSIGNED, container="pe", certificate="certificate").container
    assert len(reading.signed_file(image).claims) == 1
    der = bytearray(image[UNSIGNED.stat().st_size + 8 :])
    # CMS wants an OCTET STRING where Authenticode has a SEQUENCE, and hashes the same bytes.
    content = der.index(bytes.fromhex("2b060104018237020104")) + 12
    assert der[content] == 0x30
    der[content] = 0x04
    Path("signature").write_bytes(der)
    openssl("cms -verify -binary -inform DER -in signature -CAfile certificate -out content")
