"""`verify` says no where a file holds more than was signed, and names what it cannot verify."""

import struct
from pathlib import Path

import pefile
import pytest
from click.testing import CliRunner
from containers_bench import (
    CASES,
    FIRMWARE,
    IMAGES,
    OTHERS,
    UNSIGNED,
    issued,
    key_named,
    reasons,
    rows,
    run,
)
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding
from imgtool.main import imgtool
from pyasn1.codec.ber import decoder
from pyasn1.codec.der import encoder
from pyasn1.type import namedtype, univ
from pyasn1_alt_modules import rfc5652
from vectors import PUBLIC, needs_containers

import pqboot
from pqboot import InputError
from pqboot.containers import armor, pe

ROOT = issued("root", "root")
SCRIPT = b"#!/bin/sh\necho nobody signed this\nexit\n"
MCUBOOT, ECDSA = (OTHERS / "ecdsa.img").read_bytes(), OTHERS / "ecdsa.pub.pem"
PE, RSA = (IMAGES / "pe/rsa.efi").read_bytes(), IMAGES / "pe/rsa.crt"
CMS, ED448 = (OTHERS / "bc-ed448.p7s").read_bytes(), OTHERS / "bc-ed448.crt"
NESTED = "1.3.6.1.4.1.311.2.4.1"


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def assert_unsigned(key, image, words):
    """No option lets unsigned bytes through, and `inspect` shows them too."""
    Path("file").write_bytes(image)
    Path("given").write_bytes(key if isinstance(key, bytes) else key.read_bytes())
    options = "--public-key", "given", "--carried-key", "--ignore-other-signatures"
    found = rows("verify", "file", *options, status=1)
    assert {(x["valid"], x["reason"]) for x in found} == {(False, "unsigned-bytes")}
    assert words in found[0]["note"] and words in rows("inspect", "file")[0]["note"]
    assert not pqboot.verify(public_key=key, image=image)


def own_cms():
    return pqboot.sign("key", b"firmware", container="cms", attached=True).container


DER = armor.unarmored(ROOT)[0].data
TEXTS = {
    "before": SCRIPT + ROOT,
    "after": ROOT + SCRIPT,
    "between": ROOT + SCRIPT + ROOT,
    "in the label": ROOT.replace(b"CERTIFICATE", b";reboot;CERTIFICATE"),
    "around a C array": b"void boot(void) {}\n" + armor.c_array("root", "a certificate", DER),
}


@pytest.mark.parametrize("where", TEXTS)
def test_a_certificate_does_not_sign_the_text_around_it(where):
    assert_unsigned(ROOT, TEXTS[where], "the text around the certificate")


def test_a_certificate_does_not_sign_a_private_key_beside_it():
    found = pqboot.verify(public_key=ROOT, image=ROOT + armor.pem("PRIVATE KEY", b"secret"))
    assert reasons(found) == ["unsigned-bytes"]


def test_cms_does_not_sign_the_text_around_it():
    assert pqboot.verify(public_key=ED448, image=armor.pem("CMS", CMS))
    assert_unsigned(ED448, SCRIPT + armor.pem("CMS", CMS), "the text around the signature")


def test_white_space_is_no_text_and_a_key_may_have_any():
    saved = b"\xef\xbb\xbf\r\n" + ROOT.replace(b"\n", b"\r\n") + b"  \r\n"
    assert pqboot.verify(public_key=b"Our root:\n" + ROOT, image=saved)


def test_a_signature_file_holds_no_other_content_than_the_files():
    pqboot.keygen("ML-DSA-44", "key")
    attached = own_cms()
    assert pqboot.verify(None, "key.pub", attached, b"firmware")
    swapped = attached.replace(b"firmware", b"anything")
    assert reasons(pqboot.verify(None, "key.pub", swapped, b"firmware")) == ["unsigned-bytes"]


def with_tlv(kind, value):
    start = 512 + 600
    tlvs = MCUBOOT[start + 4 :] + struct.pack("<HH", kind, len(value)) + value
    return MCUBOOT[:start] + struct.pack("<HH", 0x6907, 4 + len(tlvs)) + tlvs


TRAILER = bytes.fromhex("77c295f360d2ef7f3552500f2cb67980")


@pytest.mark.parametrize(
    ("image", "words"),
    [
        (MCUBOOT + SCRIPT, f"{len(SCRIPT)} bytes after the image's end at 1,264"),
        (MCUBOOT + MCUBOOT, "1,264 bytes after"),
        (MCUBOOT + b"\xff" * 64 + b"x" + b"\xff" * 64 + TRAILER, "bytes after"),
        (MCUBOOT + b"\xff" * 64 + b"x" + TRAILER, "bytes after"),
        (with_tlv(0x50, b"\xff\xff\xff\x7f"), "unprotected TLV of type 0x50"),
        (with_tlv(0xA0, SCRIPT), "unprotected TLV of type 0xa0"),
    ],
    ids=["script", "image", "in padding", "in trailer", "security counter", "vendor's TLV"],
)
def test_an_mcuboot_image_holds_nothing_unsigned(image, words):
    assert_unsigned(ECDSA, image, words)


@pytest.mark.parametrize(
    ("kind", "value", "reason"),
    [(0x01, bytes(32), "unsigned"), (0x02, SCRIPT, "unsigned"), (0x25, b"\x01", "inconsistent")],
)
def test_mcuboots_own_tlvs_must_belong_to_a_signature(kind, value, reason):
    found = pqboot.verify(
        public_key=ECDSA, image=with_tlv(kind, value), ignore_other_signatures=True
    )
    assert (found.valid, reasons(found)) == (False, [reason])


@pytest.mark.parametrize(
    "options",
    [
        "--pad",
        "--confirm",
        "--confirm --erased-val 0",
        "--confirm --align 16 --max-align 16",
        "--confirm --align 32 --max-align 32",
        "--pad --overwrite-only",
        "--pure --security-counter 3 --custom-tlv 0xa0 vendor --public-key-format full",
    ],
)
def test_what_imgtool_pads_and_adds_is_valid(options):
    sign = "sign -k key.pem -v 1 -H 512 --pad-header -S 0x10000"
    for words in ("keygen -k key.pem -t ed25519", f"{sign} {options} {FIRMWARE} out.img"):
        done = CliRunner().invoke(imgtool, words.split())
        assert done.exit_code == 0, done.output
    pqboot.key("key.pem", export="pem", output="public.pem")
    run("verify", "--public-key", "public.pem", "out.img")


@pytest.mark.parametrize("fill", [b"\0", b"\xff"])
def test_erased_flash_may_follow_an_mcuboot_image(fill):
    assert pqboot.verify(public_key=ECDSA, image=MCUBOOT + fill * 4096)


DIRECTORY = struct.unpack_from("<I", PE, 0x3C)[0] + 24 + 144
TABLE = struct.unpack_from("<I", PE, DIRECTORY)[0]


def signature_of(image):
    """The one signature of a PE image, without the zeros that may pad it."""
    der = image[struct.unpack_from("<I", image, DIRECTORY)[0] + 8 :]
    return der[: 4 + int.from_bytes(der[2:4])]


def with_table(*signatures, fill=b"\0"):
    entries = (struct.pack("<IHH", 8 + len(each), 0x200, 2) + each for each in signatures)
    table = b"".join(each + fill * (-len(each) % 8) for each in entries)
    image = bytearray(PE[:TABLE] + table)
    struct.pack_into("<II", image, DIRECTORY, TABLE, len(table))
    return bytes(image)


# RFC 5652's, but with the content left as it is, since that of Authenticode is no OCTET STRING.
SIGNED_DATA = univ.Sequence(
    componentType=namedtype.NamedTypes(
        *(
            namedtype.NamedType(x.name, univ.Any()) if x.name == "encapContentInfo" else x
            for x in rfc5652.SignedData.componentType.namedTypes
        )
    )
)


def edited(der, edit):
    whole = decoder.decode(der, rfc5652.ContentInfo())[0]
    fields = decoder.decode(whole["content"], SIGNED_DATA)[0]
    edit(fields["signerInfos"])
    whole["content"] = encoder.encode(fields)
    return encoder.encode(whole)


def with_attribute(der, oid, value):
    def add(signers):
        attribute = rfc5652.Attribute()
        attribute["attrType"] = oid
        attribute["attrValues"].append(value)
        signers[0]["unsignedAttrs"].append(attribute)

    return edited(der, add)


def test_a_certificate_table_holds_only_signatures():
    signature = signature_of(PE)
    assert pqboot.verify(public_key=RSA, image=with_table(signature + bytes(100)))
    with pytest.raises(InputError, match="something was appended"):
        pqboot.verify(public_key=RSA, image=with_table(signature + SCRIPT))
    unaligned = signature + bytes((1 - len(signature)) % 8)
    assert_unsigned(RSA, with_table(unaligned, fill=b"x"), "the 7 bytes at offset")
    unsigned = edited(signature, lambda signers: signers.clear())
    assert_unsigned(RSA, with_table(signature, unsigned), "that has no signer")


def test_a_gap_between_sections_is_not_signed(monkeypatch):
    image = bytearray(UNSIGNED.read_bytes())
    first = DIRECTORY + 96  # the first section's header
    size, start = struct.unpack_from("<II", image, first + 16)
    struct.pack_into("<II", image, first + 16, size - 16, start + 16)
    image[start : start + 16] = bytes(16)
    pqboot.keygen("ML-DSA-44", "key")
    pqboot.key("key", export="certificate", output="crt")
    with monkeypatch.context() as patch:  # other tools sign such an image, though pqboot does not
        patch.setattr(pe, "_unsigned", lambda image, layout: image)
        signed = pqboot.sign("key", bytes(image), container="pe", certificate="crt").container
    assert pqboot.verify(public_key="crt", image=signed)
    filled = signed[:start] + b"x" * 16 + signed[start + 16 :]
    assert_unsigned(Path("crt"), filled, f"the 16 bytes at offset {start:,}")


def test_a_nested_signature_is_checked_at_any_depth():
    ours, theirs = signature_of(PE), signature_of((IMAGES / "pe/ml-dsa.efi").read_bytes())
    image = with_table(with_attribute(ours, NESTED, with_attribute(ours, NESTED, theirs)))
    assert reasons(pqboot.verify(public_key=RSA, image=image)) == ["other-signer"]
    found = pqboot.verify(public_key=[RSA, IMAGES / "pe/ml-dsa.crt"], image=image)
    assert [each.valid for each in found.signatures] == [True] * 3


@pytest.mark.parametrize("container", ["cms", "pe"])
def test_unsigned_attributes_are_not_passed_over(container):
    def having(oid):
        if container == "cms":
            return with_attribute(own_cms(), oid, b"\x04\x01x")
        return with_table(with_attribute(signature_of(PE), oid, b"\x04\x01x"))

    pqboot.keygen("ML-DSA-44", "key")
    key = Path("key.pub") if container == "cms" else RSA
    assert_unsigned(key, having("1.2.3.4"), "the unsigned attribute 1.2.3.4")
    for oid in ("1.2.840.113549.1.9.6", "1.2.840.113549.1.9.16.2.14", "1.3.6.1.4.1.311.3.3.1"):
        found = pqboot.verify(public_key=key, image=having(oid))
        assert (found.valid, reasons(found)) == (False, ["countersignature"])
        assert pqboot.verify(public_key=key, image=having(oid), ignore_other_signatures=True)


@pytest.mark.parametrize("place", [0xA0, 0xA1], ids=["certificates", "CRLs"])
def test_only_certificates_and_crls_are_carried(place):
    pqboot.keygen("ML-DSA-44", "key")
    [(_, whole, _)] = elements(own_cms())
    (*_, content_type), (_, wrapped, _) = elements(whole)
    [(_, fields, _)] = elements(wrapped)
    *head, signers = (each for *_, each in elements(fields))

    def carrying(entry):
        body = b"".join([*head, bytes([place, 0x80]), entry, bytes(2), signers])
        return b"\x30\x80" + content_type + b"\xa0\x80\x30\x80" + body + bytes(6)

    # A CRL has the same outer fields as a certificate.
    assert pqboot.verify(public_key="key.pub", image=carrying(DER))
    assert_unsigned(Path("key.pub"), carrying(b"\x04\x07payload"), "that is neither")


def test_a_signer_of_an_unknown_algorithm_is_not_passed_over():
    def add(signers):
        second = decoder.decode(encoder.encode(signers[0]), rfc5652.SignerInfo())[0]
        second["signatureAlgorithm"]["algorithm"] = "1.3.9999.3.6"
        signers.append(second)

    pqboot.keygen("ML-DSA-44", "key")
    found = pqboot.verify(public_key="key.pub", image=(image := edited(own_cms(), add)))
    assert (found.valid, reasons(found)) == (False, ["unknown-algorithm"])
    assert any("Falcon" in (each.note or "") for each in found.signatures)
    assert pqboot.verify(public_key="key.pub", image=image, ignore_other_signatures=True)


def elements(der):
    """Each element of definite length, as its tag and its contents."""
    while der:
        size = der[1] - 0x80 if der[1] > 0x80 else 0
        end = 2 + size + (int.from_bytes(der[2 : 2 + size]) if size else der[1])
        yield der[:1], der[2 + size : end], der[:end]
        der = der[end:]


def stuffed(der, extra, indefinite):
    """Every way to put one more element into a constructed one, at any depth."""
    found = list(elements(der))
    whole = [each for *_, each in found]
    for place in range(len(found) + 1):
        yield b"".join([*whole[:place], extra, *whole[place:]])
    for place, (tag, contents, _) in enumerate(found):
        for inner in stuffed(contents, extra, indefinite) if tag[0] & 0x20 else ():
            framed = (
                b"\x80" + inner + b"\0\0"
                if indefinite
                else b"\x82" + len(inner).to_bytes(2) + inner
            )
            yield b"".join([*whole[:place], tag + framed, *whole[place + 1 :]])


@pytest.mark.parametrize("indefinite", [False, True])
@pytest.mark.parametrize("container", ["certificate", "request", "cms"])
def test_no_element_can_be_slipped_into_the_asn1(container, indefinite):
    key, der = ROOT, DER
    if container == "request":
        builder = x509.CertificateSigningRequestBuilder(x509.Name.from_rfc4514_string("CN=root"))
        der = builder.sign(key_named("root"), None).public_bytes(Encoding.DER)
    if container == "cms":
        key = pqboot.keygen("LMS256H5W4", "key").public_key
        der = own_cms()
    assert pqboot.verify(public_key=key, image=der)
    variants, accepted = list(stuffed(der, b"\x04\x07payload", indefinite)), []
    for variant in variants:
        try:
            if pqboot.verify(public_key=key, image=variant):
                accepted.append(variant.index(b"payload"))
        except InputError:
            pass
    assert len(variants) > 20 and accepted == []


@pytest.mark.parametrize(
    ("data", "name"),
    [
        ((CASES / "openpgp.asc").read_bytes(), "OpenPGP"),
        ((CASES / "signed.ko").read_bytes(), "Linux kernel module"),
        (b"\x89\x01\x33\x04\x00\x01\x08" + bytes(303), "OpenPGP"),
        (armor.pem("SSH SIGNATURE", b"SSHSIG" + bytes(90)), "SSH signature"),
        (armor.pem("X509 CRL", b"\x30\x00"), "revocation list"),
        (b"\xd2\x84\x43\xa1\x01\x26\xa0\x40\x40", "COSE message"),
        (b"MIME-Version: 1.0\nContent-Type: application/pkcs7-mime\n\nMIIB\n", "S/MIME"),
        (b"eyJhbGciOiJFUzI1NiJ9.e30.AAAA\n", "JSON Web Signature"),
        (b"\xd0\x0d\xfe\xed" + bytes(99), "U-Boot FIT"),
        (b":020000040000FA\r\n:040000003DB8F3967E\r\n:00000001FF\r\n", "Intel HEX"),
        (b":020000040000FA\r:00000001FF\r", "Intel HEX"),
        (":020000040000FA\r\n:00000001FF\r\n".encode("utf-16"), "Intel HEX"),
        (b"S00600004844521B\nS9030000FC\n", "S-record"),
        (b"@8000\n31 40 00 03\nq\n", "TI-TXT"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_another_format_is_named_wherever_it_is_given(data, name):
    Path("file").write_bytes(data)
    assert_named("file", name)


def test_an_authenticode_signature_without_its_image_is_not_called_damaged():
    image = (IMAGES / "pe" / "rsa.efi").read_bytes()
    entry = image[pefile.PE(data=image).OPTIONAL_HEADER.DATA_DIRECTORY[4].VirtualAddress :]
    Path("file").write_bytes(entry[8 : int.from_bytes(entry[:4], "little")])
    assert_named("file", "Authenticode signature")


def assert_named(file, name, as_signature=True):
    key = CASES / "module.crt"
    commands = [
        ["inspect", file],
        ["verify", file],
        ["verify", file, "--carried-key"],
        ["verify", file, "--public-key", key],
        ["verify", OTHERS / "lms.img", "--public-key", file],
    ]
    if as_signature:
        commands.append(["verify", FIRMWARE, "--public-key", key, "--signature", file])
    for words in commands:
        message = run(*words, status=2).stderr
        assert name in message and "does not verify" in message and str(file) in message, words


FORMATS = {
    "aspeed-caliptra-manifest.bin": "Caliptra",
    "cose-wg-hss-sign1.cbor": "COSE message",
    "hackathon-mldsa44-sign1.cbor": "COSE message",
    "hackathon-mldsa44-key.cbor": "COSE key",
    "hackathon-bc-composite-mldsa44-p256.der": "composite ML-DSA",
    "spsdk-srk0-mldsa65.pub": "draft of ML-DSA",
}


@needs_containers
@pytest.mark.parametrize("file", FORMATS)
def test_a_published_file_of_another_format_is_named(file):
    assert_named(PUBLIC / "formats" / file, FORMATS[file], file.endswith((".cbor", ".bin")))


@needs_containers
@pytest.mark.parametrize("file", ["cose-wg-hss.pub", "hackathon-bc-catalyst-mldsa44.pub"])
def test_a_published_key_is_no_signed_file(file):
    assert "is a public key" in run("verify", PUBLIC / "formats" / file, status=2).stderr


def test_a_file_of_another_format_may_have_a_signature_of_ours():
    pqboot.keygen("LMS256H5W4", "key")
    pqboot.sign("key", CASES / "signed.ko", "sig")
    run("verify", "--public-key", "key.pub", "--signature", "sig", CASES / "signed.ko")
