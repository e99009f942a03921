"""Verifying images and raw signatures, with keys in every form, and the reasons for a no."""

import base64
import hashlib
import random
import struct
import textwrap

import pytest
from containers_bench import FIRMWARE, IMAGES, SIGNED, UNSIGNED, flipped, reasons, rows, run
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, padding, rsa, utils

import pqboot
from pqboot import InputError, reference
from pqboot.containers import asn1
from pqboot.containers.inspecting import items
from pqboot.model.catalog import entries, name_of
from pqboot.model.type_codes import lms_set_of

MESSAGE = b"the image"
LMS, BARE = "LMS256H5W4", "LMS_SHA256_M32_H5/LMOTS_SHA256_N32_W4"
SLH = "SLH-DSA-SHA2-128f"


def signed_by(name, message=MESSAGE):
    """A raw key and signature. The message is signed as it is, with no framing."""
    chosen = pqboot.parameter_set(name)
    key = reference.keygen(
        chosen, random.Random(name).randbytes(reference.sizes(chosen).seed_bytes)
    )
    return key.public_key, reference.sign(key, message).signature


@pytest.mark.parametrize("image", SIGNED)
def test_an_image_is_valid_under_its_keys(image):
    keys, names = SIGNED[image]
    options = [word for key in keys for word in ("--public-key", IMAGES / key)]
    found = rows("verify", IMAGES / image, *options)
    assert [(x["name"], x["valid"], x["key"]) for x in found] == [(x, True, "given") for x in names]
    described = rows("inspect", IMAGES / image)
    assert [(x["container"], x["name"]) for x in described] == [
        (image.split("/")[0], x) for x in names
    ]


def signed_places(image, data):
    if image.startswith("pe"):
        header = struct.unpack_from("<I", data, 0x3C)[0] + 24
        unsigned = {*range(header + 64, header + 68), *range(header + 144, header + 152)}
        return sorted(set(range(UNSIGNED.stat().st_size)) - unsigned)
    if image.startswith("mcuboot"):
        return range(512 + FIRMWARE.stat().st_size + 12)
    return [*range(0x54), *range(4096, len(data))]


@pytest.mark.parametrize("image", SIGNED)
def test_no_flipped_bit_in_what_is_signed_passes(image):
    data, keys = (IMAGES / image).read_bytes(), [IMAGES / key for key in SIGNED[image][0]]
    generator, noes = random.Random(image), 0
    for place in generator.sample(signed_places(image, data), 30):
        try:
            assert not pqboot.verify(
                public_key=keys, image=flipped(data, place, generator.randrange(8))
            )
            noes += 1
        except InputError:
            assert place < 512, "only a broken header may make an image unreadable"
    assert noes >= 25


@pytest.mark.parametrize("half", [0, 1])
def test_a_hybrid_fails_on_either_half_whichever_key_is_given(half):
    data = (IMAGES / "pe/rsa-and-lms.efi").read_bytes()
    end = [(IMAGES / "pe/rsa.efi").stat().st_size, len(data)][half]
    for key in (None, IMAGES / "pe/rsa.crt", IMAGES / "pe/lms.crt"):
        found = pqboot.verify(public_key=key, image=flipped(data, end - 100), carried_key=True)
        assert not found
        assert [each.valid for each in found.signatures] == [half != 0, half != 1]


def test_what_an_image_lacks_is_a_no():
    keys = [IMAGES / "pe/rsa.crt", IMAGES / "pe/lms.crt"]
    assert reasons(pqboot.verify(public_key=keys, image=IMAGES / "pe/rsa.efi")) == ["other-key"]
    assert reasons(pqboot.verify(public_key=keys, image=UNSIGNED)) == ["unsigned"]
    assert reasons(pqboot.verify("ML-DSA-87", keys[0], image=IMAGES / "pe/rsa.efi")) == [
        "other-set"
    ]
    assert not pqboot.verify(
        "LMS256H10W4", keys[0], image=IMAGES / "pe/rsa-and-lms.efi", carried_key=True
    )
    assert pqboot.verify("LMS256H10W4", keys, image=IMAGES / "pe/rsa-and-lms.efi")
    appended = (IMAGES / "pe/rsa.efi").read_bytes() + b"payload!"
    assert reasons(pqboot.verify(public_key=keys[0], image=appended)) == ["content-changed"]


def test_an_image_without_its_key_needs_one():
    image = IMAGES / "mcuboot/h10w8.img"
    assert "--public-key" in run("verify", image, status=2).stderr
    other = pqboot.verify(public_key=IMAGES / "mcuboot/imgtool-h5w8.pub", image=image)
    assert reasons(other) == ["other-key"]
    assert pqboot.verify("LMS256H10W8", IMAGES / "mcuboot/h10w8.pem", image=image)
    assert "a container records" in run("verify", image, "--prehash", "SHA2-256", status=2).stderr


def c_array(key, member=lambda byte: f"0x{byte:02X}"):
    array = f"const unsigned char key[{len(key)}] = {{\n{', '.join(map(member, key))},\n}};"
    return f"/* a key, {{1, 2}} */\n{array} // end, {{3, 4}}\n"


FORMS = {
    "hex": lambda key: key.hex() + "\n",
    "upper case in lines": lambda key: "\r\n".join(textwrap.wrap(key.hex().upper(), 32)),
    "colons": lambda key: key.hex(":"),
    "one number": lambda key: "\ufeff0x" + key.hex(),
    "escapes": lambda key: '"' + "".join(f"\\x{byte:02x}" for byte in key) + '"',
    "base64": lambda key: base64.encodebytes(key).decode(),
    "base64 for URLs": lambda key: base64.urlsafe_b64encode(key).decode().rstrip("="),
    "C": c_array,
    "C in decimal": lambda key: c_array(key, str),
    "C in words": lambda key: c_array(
        [x for (x,) in struct.iter_unpack("<I", key)], "{:#010x}u".format
    ),
    "a list": lambda key: ", ".join(map(hex, key)),
    "Rust": lambda key: f"static KEY: &[u8] = &[{', '.join(map(hex, key))}];",
    "a label of its own": lambda key: (
        f"Key\n-----BEGIN MY KEY-----\r\n{base64.b64encode(key).decode()}\r\n-----END MY KEY-----"
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_key_is_read_as_people_keep_it(form):
    key, signature = signed_by(LMS)
    found = pqboot.verify(None, FORMS[form](key).encode(), signature, MESSAGE)
    assert (found.valid, found.signatures[0].name) == (True, LMS)


def test_opentitans_label_says_the_set():
    key, signature = signed_by(SLH, b"\0\0" + MESSAGE)
    label = "RAW:SPHINCS+_SHA2_128f_simple PUBLIC KEY"
    pem = f"-----BEGIN {label}-----\n{base64.b64encode(key).decode()}\n-----END {label}-----\n"
    assert pqboot.verify(None, pem.encode(), signature, MESSAGE)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Boot key:\n" + "00" * 60, "such as a title"),
        ("0" * 119, "even number"),
        (c_array(bytes(60)) * 2, "holds 2"),
        ("{0x00, KEY_TYPE, 0x01}", "KEY_TYPE"),
        ("-----BEGIN PUBLIC KEY-----\nMEIw", "cut short"),
        ("-----BEGIN PUBLIC KEY-----\nMEIw\n-----END PUBLIC KEY-----", "damaged"),
        ("-----BEGIN PRIVATE KEY-----\nMEIw\n-----END PRIVATE KEY-----", "is a private key"),
        ("00" * 59, "59 bytes"),
        ("", "0 bytes"),
    ],
)
def test_an_unreadable_key_is_bad_input(text, cause, tmp_path):
    (key := tmp_path / "key").write_text(text)
    message = run(
        "verify", "--set", LMS, "--public-key", key, "--signature", FIRMWARE, FIRMWARE, status=2
    )
    assert cause in message.stderr
    assert str(key) in message.stderr


@pytest.mark.parametrize(
    "name",
    [
        *(
            LMS,
            BARE,
            "hss:hash=shake256,n=24,h=5+5+5,lg_w=8+1+2",
            "hss:hash=gimli,n=16,h=3+2,lg_w=3",
        ),
        *("XMSS-SHA2_10_192", "XMSSMT-SHA2_20/4_256"),
    ],
)
def test_type_codes_say_the_set(name):
    found = pqboot.verify(None, *signed_by(name), MESSAGE)
    assert (found.valid, found.signatures[0].name) == (True, name_of(pqboot.parameter_set(name)))


def test_every_bundled_lms_set_is_read_from_a_signature():
    sets = [each for each in entries() if each.scheme in ("lms", "hss")]
    assert len(sets) > 80
    assert [lms_set_of(reference.decoy(each)[1]) for each in sets] == sets


SHAPE = "hash=sha2,n=16,h=66,d=22,a=6,k=33,lg_w=4"
SHA256 = hashlib.sha256(MESSAGE).digest()


@pytest.mark.parametrize(
    ("signer", "signed", "asked", "reason", "words"),
    [
        (LMS, MESSAGE, "LMS256H10W4", "key-type", f"it is {LMS}, not LMS256H10W4"),
        (LMS, MESSAGE, "ML-DSA-44", "key-type", f"it is {LMS}"),
        (BARE, MESSAGE, LMS, "lms-or-hss", "bare LMS was given for HSS"),
        (LMS, MESSAGE, BARE, "lms-or-hss", "HSS was given for bare LMS"),
        (LMS, SHA256, LMS, "signed-digest", "valid over the SHA-256 digest"),
        (LMS, hashlib.sha384(MESSAGE).digest(), None, "signed-digest", "--prehash SHA2-384"),
        (SLH, b"\0\0" + SHA256, SLH, "signed-digest", "valid over the SHA-256 digest"),
        (
            SLH,
            b"\1\0" + bytes.fromhex("0609608648016503040201") + SHA256,
            SLH,
            "other-framing",
            "--prehash SHA2-256",
        ),
        (SLH, MESSAGE, SLH, "other-framing", "--internal"),
        (f"sphincs+:version=3.1,{SHAPE}", MESSAGE, SLH, "sphincs-plus", "it is SPHINCS+ 3.1"),
        (SLH, b"\0\0" + MESSAGE, "SLH-DSA-SHAKE-128f", "other-set", f"--set {SLH}"),
        (SLH, b"\0\0" + MESSAGE, "SLH-DSA-SHA2-128s", "signature-length", f"size of {SLH}"),
    ],
)
def test_a_no_gives_its_reason(signer, signed, asked, reason, words):
    found = pqboot.verify(asked, *signed_by(signer, signed), MESSAGE)
    assert (found.valid, reasons(found)) == (False, [reason])
    assert words in found.signatures[0].note


def test_a_plain_forgery_gets_no_excuse():
    found = pqboot.verify(SLH, *signed_by(SLH, b"\0\0another image"), MESSAGE)
    assert (found.valid, reasons(found)) == (False, [])


def classical_half(kind, digest):
    """A key as wolfBoot's keystore holds it, and a signature as its tool makes it."""
    if kind == "ed25519":
        key = ed25519.Ed25519PrivateKey.generate()
        return key.public_key().public_bytes_raw(), lambda: key.sign(digest())
    form = utils.Prehashed(hashes.SHA256())
    if kind == "rsa":
        key = rsa.generate_private_key(65537, 2048)
        der = key.public_key().public_bytes(
            serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo
        )
        return der, lambda: key.sign(digest(), padding.PKCS1v15(), form)
    key = ec.generate_private_key(ec.SECP384R1())
    point = key.public_key().public_numbers()
    pair = lambda numbers: b"".join(each.to_bytes(48) for each in numbers)  # noqa: E731
    return pair((point.x, point.y)), lambda: pair(
        utils.decode_dss_signature(key.sign(digest(), ec.ECDSA(form)))
    )


@pytest.mark.parametrize("kind", ["ed25519", "ecdsa", "rsa"])
def test_both_halves_of_a_wolfboot_hybrid_are_verified(kind):
    def field(tag, value):
        return struct.pack("<HH", tag, len(value)) + value

    second, sign = classical_half(kind, lambda: digest)
    first = signed_by(LMS)[0]
    header = b"WOLF" + struct.pack("<I", len(MESSAGE)) + field(4, b"\x01\x09")
    header += field(0x10, hashlib.sha256(first).digest()) + field(
        0x12, hashlib.sha256(second).digest()
    )
    digest = hashlib.sha256(header + MESSAGE).digest()
    header += field(3, digest) + field(0x20, signed_by(LMS, digest)[1])
    image = (whole := header + field(0x22, sign())).ljust(4096, b"\xff") + MESSAGE
    if kind == "ed25519":  # the image must not be able to say what 32 raw bytes are
        assert not pqboot.verify(public_key=second, image=image, ignore_other_signatures=True)
        assert pqboot.verify("Ed25519", second, image=image, ignore_other_signatures=True)
        second = bytes.fromhex("302a300506032b6570032100") + second

    assert [x.valid for x in pqboot.verify(public_key=[second, first], image=image).signatures] == [
        True
    ] * 2
    assert not pqboot.verify(public_key=[first, second], image=flipped(image, len(whole) - 5))
    assert [x.valid for x in pqboot.verify(public_key=first, image=image).signatures] == [
        True,
        None,
    ]
    assert not pqboot.verify(public_key=first, image=header.ljust(4096, b"\xff") + MESSAGE)


def test_a_wolfboot_header_holds_only_fields_and_padding():
    image = (IMAGES / "wolfboot/h10w8.img").read_bytes()
    with pytest.raises(InputError, match="padding"):
        items(image[:4096] + b"unsigned" + image[4096:])


def test_the_limit_on_elements_is_for_a_whole_file(monkeypatch):
    certificate = (IMAGES / "pe/rsa.crt").read_bytes()
    monkeypatch.setattr(asn1, "MOST_ELEMENTS", 300)
    assert items(certificate)
    with pytest.raises(InputError, match="300 ASN"):
        items(certificate * 20)


@pytest.mark.long
def test_past_a_limit_a_file_is_refused(tmp_path):
    with (huge := tmp_path / "huge").open("wb") as file:
        file.truncate((1 << 29) + 1)
    assert "limit" in run("inspect", huge, status=2).stderr
    count = asn1.MOST_ELEMENTS + 1
    many = b"\x31\x83" + (2 * count).to_bytes(3) + b"\5\0" * count
    with pytest.raises(InputError, match="100,000 ASN"):
        asn1.decode(many, asn1.set_of(asn1.ANY), "it")
    with pytest.raises(InputError, match="64 certificates"):
        items((IMAGES / "pe/rsa.crt").read_bytes() * 65)
