"""`verify` says yes only if the given keys made every signature, and can be trusted to."""

import base64
import struct
from datetime import datetime
from pathlib import Path

import pytest
from containers_bench import (
    CASES,
    FIRMWARE,
    IMAGES,
    OTHERS,
    flipped,
    issued,
    key_named,
    reasons,
    rows,
    run,
)
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ed448, ed25519, rsa
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    PublicFormat,
)
from pyasn1.codec.der import decoder, encoder
from pyasn1.type import univ
from pyasn1_alt_modules import rfc5280
from vectors import PUBLIC, needs_containers

import pqboot
from pqboot import InputError
from pqboot.keys import classical

AUTHORITY = x509.BasicConstraints(True, None)
ROOT = issued("root", "root", AUTHORITY)
HYBRIDS = {
    "pe": (IMAGES / "pe/rsa-and-lms.efi", IMAGES / "pe/rsa.crt", IMAGES / "pe/lms.crt"),
    "mcuboot": (OTHERS / "ecdsa-and-lms.img", OTHERS / "ecdsa.pub.pem", OTHERS / "lms.pub.pem"),
}


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def spki(key):
    return key.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)


def save_private(key, name):
    Path(name).write_bytes(key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))


def mcuboot_with_its_key():
    """As `imgtool sign --public-key-format full` makes it: the key itself, and not its hash."""
    image = (OTHERS / "ecdsa.img").read_bytes()
    start = 512 + 600
    key = base64.b64decode((OTHERS / "ecdsa.pub.pem").read_bytes().split(b"-----")[2])
    tlvs = image[start + 4 : start + 40] + struct.pack("<HH", 2, len(key)) + key
    tlvs += image[start + 76 :]
    return image[:start] + struct.pack("<HH", 0x6907, 4 + len(tlvs)) + tlvs


@pytest.mark.parametrize(
    "read",
    [
        (OTHERS / "bc-ed448.p7s").read_bytes,
        (IMAGES / "pe/rsa-and-lms.efi").read_bytes,
        mcuboot_with_its_key,
        lambda: ROOT,
        lambda: base64.b64decode(ROOT.split(b"-----")[2]),
    ],
    ids=["cms", "pe", "mcuboot", "certificate", "short DER"],
)
def test_a_files_own_key_counts_only_when_asked(read):
    Path("file").write_bytes(read())
    assert "--carried-key" in run("verify", "file", status=2).stderr
    run("verify", "file", "--ignore-other-signatures", status=2)
    with pytest.raises(InputError, match="no key was given"):
        pqboot.verify(image="file")
    assert "shows no trust" in run("verify", "file", "--carried-key").stderr
    assert pqboot.verify(image="file", carried_key=True)
    # A key that is given must still have signed.
    stranger = spki(key_named("stranger").public_key())
    assert not pqboot.verify(
        public_key=stranger, image="file", carried_key=True, ignore_other_signatures=True
    )


def test_a_file_that_carries_no_key_is_not_accepted_on_it():
    for options in ([], ["--ignore-other-signatures"]):
        result = run("verify", OTHERS / "ecdsa.img", "--carried-key", *options, status=2)
        assert "does not carry its key" in result.stderr


@pytest.mark.parametrize("container", HYBRIDS)
def test_every_signature_needs_a_given_key(container):
    image, *keys = HYBRIDS[container]
    assert pqboot.verify(public_key=keys, image=image)
    for key in keys:
        found = rows("verify", image, "--public-key", key, status=1)
        assert sorted(x["reason"] or "" for x in found) == ["", "other-signer"]
        assert sum(x["valid"] is True for x in found) == 1
        found = rows("verify", image, "--public-key", key, "--ignore-other-signatures")
        assert {(x["valid"], x["reason"]) for x in found} == {(True, None), (None, "ignored")}
        assert not pqboot.verify(public_key=key, image=image)
        assert pqboot.verify(public_key=key, image=image, ignore_other_signatures=True)


@pytest.mark.parametrize("container", HYBRIDS)
def test_a_corrupt_half_fails_under_any_of_the_keys(container):
    image, *keys = HYBRIDS[container]
    corrupt = flipped(image.read_bytes(), -100)
    for given in (keys[0], keys[1], keys):
        assert not pqboot.verify(public_key=given, image=corrupt)
    assert not pqboot.verify(public_key=keys, image=corrupt, ignore_other_signatures=True)
    # Only a PE image carries the key that shows the other half to be corrupt.
    found = pqboot.verify(public_key=keys[0], image=corrupt, ignore_other_signatures=True)
    assert found.valid == (container == "mcuboot")


@pytest.mark.parametrize("kind", ["raw", "cms", "pe", "mcuboot", "wolfboot", "certificate"])
def test_a_caller_can_say_what_it_expects(kind):
    pqboot.keygen("LMS256H5W4", "key")
    pqboot.key("key", export="certificate", output="certificate")
    words = [kind]
    if kind in ("raw", "cms"):
        pqboot.sign("key", FIRMWARE, kind, container=kind)
        words = ["--signature", kind, FIRMWARE]
    elif kind == "pe":
        unsigned = IMAGES / "pe/unsigned.efi"
        pqboot.sign("key", unsigned, kind, container=kind, certificate="certificate")
    elif kind != "certificate":
        pqboot.sign("key", FIRMWARE, kind, container=kind)
    run("verify", "--public-key", "key.pub", "--container", kind, *words)
    other = "pe" if kind == "wolfboot" else "wolfboot"
    [row] = rows("verify", "--public-key", "key.pub", "--container", other, *words, status=1)
    assert row["reason"] == "other-container"
    assert "must be one of" in run("verify", "--container", "elf", *words, status=2).stderr


def test_a_certificates_second_signature_is_checked():
    zeros = CASES / "hybrid-zero-mldsa.der"
    for options in (["--carried-key"], ["--public-key", zeros]):
        for ignoring in ([], ["--ignore-other-signatures"]):
            found = rows("verify", zeros, *options, *ignoring, status=1)
            assert [(x["name"], x["valid"]) for x in found] == [
                ("ECDSA-P256", True),
                ("ML-DSA-44", False),
            ]
    assert [x["subject_set"] for x in rows("inspect", zeros)] == ["ECDSA-P256", "ML-DSA-44"]


@needs_containers
def test_bouncy_castles_hybrid_certificate_is_valid_twice():
    file = PUBLIC / "formats/hackathon-bc-catalyst-p256-mldsa44.der"
    second = PUBLIC / "formats/hackathon-bc-catalyst-mldsa44.pub"
    for options in (["--carried-key"], ["--public-key", file]):
        assert [x["valid"] for x in rows("verify", file, *options)] == [True, True]
    run("verify", file, "--public-key", second, status=1)
    run("verify", file, "--public-key", second, "--ignore-other-signatures")


def hybrid_issued(subject, signed_twice):
    """A certificate from a root whose alternative key is the ML-DSA key in the folder."""

    def extension(arc, value):
        return x509.UnrecognizedExtension(x509.ObjectIdentifier(f"2.5.29.{arc}"), value)

    found = [extension(72, Path("key.der").read_bytes())] if subject == "root" else []
    if signed_twice:
        found.append(extension(73, bytes.fromhex("300b0609608648016503040311")))
        tbs = x509.load_pem_x509_certificate(issued(subject, "root", *found)).tbs_certificate_bytes
        fields = decoder.decode(tbs, rfc5280.TBSCertificate())[0]
        body = b"".join(
            encoder.encode(x) for k, x in fields.items() if x.isValue and k != "signature"
        )
        signature = pqboot.sign("key", b"\x30" + encoder.encode(univ.OctetString(body))[1:])
        bits = univ.BitString.fromOctetString(signature.signature)
        found.append(extension(74, encoder.encode(bits)))
    return issued(subject, "root", *found)


def test_a_hybrid_authority_must_have_signed_with_both_keys():
    pqboot.keygen("ML-DSA-44", "key")
    pqboot.key("key", export="der", output="key.der")
    root, leaf = hybrid_issued("root", True), hybrid_issued("leaf", True)
    assert [x.valid for x in pqboot.verify(public_key=root, image=leaf).signatures] == [True] * 2
    assert pqboot.verify(public_key=root, image=leaf + root)
    stripped = hybrid_issued("leaf", False)
    assert reasons(pqboot.verify(public_key=root, image=stripped)) == ["other-key"]
    assert reasons(pqboot.verify(public_key=root, image=stripped + root)) == ["unsigned"]
    assert not pqboot.verify(public_key=ROOT, image=leaf)
    assert pqboot.verify(public_key=ROOT, image=leaf, ignore_other_signatures=True)


@pytest.mark.parametrize("ignoring", [False, True])
def test_several_certificates_must_all_lead_to_the_given_key(ignoring):
    def verdict(image):
        return pqboot.verify(public_key=ROOT, image=image, ignore_other_signatures=ignoring)

    ca, leaf = issued("ca", "root", AUTHORITY), issued("leaf", "ca")
    assert verdict(leaf + ca) and verdict(ROOT + ca + leaf)
    assert reasons(verdict(leaf + ROOT)) == ["not-self-signed"]
    assert reasons(verdict(issued("odd", "odd") + ROOT)) == ["other-signer"]


def usage(signs_certificates):
    return x509.KeyUsage(True, *[False] * 4, signs_certificates, *[False] * 3)


@pytest.mark.parametrize(
    ("ca", "cause"),
    [
        (issued("ca", "root"), "not a certificate authority's"),
        (issued("ca", "root", x509.BasicConstraints(False, None)), "not a certificate authority's"),
        (issued("ca", "root", AUTHORITY, usage(False)), "not for signing certificates"),
        (issued("ca", "root", AUTHORITY, years=(2020, 2021)), "expired on 2021-01-01"),
        (issued("ca", "root", AUTHORITY, years=(8000, 9000)), "not valid before 8000"),
        (
            issued("ca", "root", AUTHORITY, x509.NameConstraints([x509.DNSName("a.test")], None)),
            "critical extension 2.5.29.30",
        ),
        (
            issued("ca", "upper", AUTHORITY)
            + issued("upper", "root", x509.BasicConstraints(True, 0)),
            "limits the length",
        ),
    ],
    ids=["no constraints", "no authority", "usage", "expired", "early", "names", "length"],
)
def test_only_an_authority_passes_trust_on(ca, cause):
    chain = issued("leaf", "ca") + ca
    found = pqboot.verify(public_key=ROOT, image=chain, ignore_other_signatures=True)
    assert (found.valid, reasons(found)) == (False, ["unfit-issuer"])
    assert cause in found.signatures[0].note
    assert pqboot.verify(public_key=[ROOT, spki(key_named("ca").public_key())], image=chain)


def test_an_authority_within_its_limits_passes_trust_on():
    upper = issued("upper", "root", x509.BasicConstraints(True, 1), usage(True))
    ca = issued("ca", "upper", x509.BasicConstraints(True, 0))
    assert pqboot.verify(public_key=ROOT, image=issued("leaf", "ca") + ca + upper)


def test_an_expired_certificate_is_named_and_its_key_still_signed():
    save_private(key_named("old"), "key")
    Path("crt").write_bytes(issued("old", "old", years=(1999, 2021)))
    pqboot.sign("key", FIRMWARE, "cms", container="cms", attached=True, certificate="crt")
    Path("der").write_bytes(spki(key_named("old").public_key()))
    for words in (
        ("--public-key", "crt", "cms"),
        ("--carried-key", "cms"),
        ("--public-key", "der", "crt"),
    ):
        assert "old expired on 2021-01-01" in run("verify", *words).stderr
    assert "expired" in rows("inspect", "crt")[0]["note"]
    assert not any("expired" in x for x in pqboot.verify(public_key=ROOT, image=ROOT).cautions)


# Two primes of 256 bits, since `cryptography` makes no key so small.
P, Q = 2**256 - 189, 2**256 - 357
RSA_512 = rsa.RSAPublicNumbers(65537, P * Q).public_key()


def test_a_weak_key_is_a_no():
    digest = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
    block = bytes.fromhex("0001" + "ff" * 10 + "003031300d060960864801650304020105000420" + digest)
    signature = pow(int.from_bytes(block), pow(65537, -1, (P - 1) * (Q - 1)), P * Q).to_bytes(64)
    found = pqboot.verify(None, spki(RSA_512), signature, b"")
    assert (found.valid, reasons(found)) == (False, ["weak-key"])
    assert "RSA-512" in found.signatures[0].note
    assert "too weak" in pqboot.inspect(spki(RSA_512)).note[0]
    certified = pqboot.verify(public_key=ROOT, image=issued("leaf", "root", key=RSA_512))
    assert any("RSA-512 is too weak" in each for each in certified.cautions)


def test_a_weak_key_is_a_no_in_a_container():
    key, name = rsa.generate_private_key(65537, 1024), x509.Name.from_rfc4514_string("CN=weak")
    dates = datetime(2020, 1, 1), datetime(9000, 1, 1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, *dates)
    weak = builder.sign(key, hashes.SHA256()).public_bytes(Encoding.DER)
    assert reasons(pqboot.verify(public_key=weak, image=weak)) == ["weak-key"]
    assert reasons(pqboot.verify(image=weak, carried_key=True)) == ["weak-key"]


def test_anyone_can_sign_under_a_point_of_small_order():
    identity = (1).to_bytes(32, "little")
    assert not pqboot.verify("Ed25519", identity, identity + bytes(32), b"anything")
    order_8 = "26e8958fc2b227b045c3f489f2ef98f0d5dfac05d3c63339b13802886d53fc05"
    for raw in (identity, bytes(32), bytes.fromhex(order_8)):
        assert "small order" in classical.weakness(ed25519.Ed25519PublicKey.from_public_bytes(raw))
    assert classical.weakness(ed448.Ed448PublicKey.from_public_bytes(bytes(57)))
    assert not classical.weakness(key_named("root").public_key())


def test_ed448_in_cms_has_the_digest_of_rfc_8419():
    run("verify", "--public-key", OTHERS / "bc-ed448.crt", OTHERS / "bc-ed448.p7s")
    theirs = (OTHERS / "bc-ed448.p7s").read_bytes()
    assert not pqboot.verify(public_key=OTHERS / "bc-ed448.crt", image=flipped(theirs, 60))
    save_private(key := ed448.Ed448PrivateKey.generate(), "key")
    ours = pqboot.sign("key", b"image", container="cms").container
    identifier = bytes.fromhex("300f 0609608648016503040212 02020200")
    assert ours.count(identifier) == theirs.count(identifier) == 3
    assert pqboot.verify(None, spki(key.public_key()), ours, b"image")


def test_a_wolfboot_keystore_gives_all_of_its_keys():
    store, image = OTHERS / "lms.keystore.der", OTHERS / "lms.img"
    assert rows("verify", "--public-key", store, image)[0]["name"] == "LMS256H5W8"
    second = (
        struct.pack("<4I", 1, 1, 0xFFFFFFFF, 32) + key_named("a").public_key().public_bytes_raw()
    )
    both = store.read_bytes() + second
    assert list(pqboot.inspect(both).name) == ["LMS256H5W8", "Ed25519"]
    assert reasons(pqboot.verify(public_key=both, image=image)) == ["other-key"]
    with pytest.raises(InputError, match="not a public key"):
        pqboot.verify(public_key=store.read_bytes()[:-1], image=image)
