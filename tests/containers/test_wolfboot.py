"""wolfBoot's images, keys and build settings, against what its own tools made."""

import hashlib
import struct
from pathlib import Path

import pytest
from containers_bench import BARE, FIRMWARE, HSS, LMS, SLH, XMSS, flipped, rows, run
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, padding, utils
from dilithium_py.ml_dsa import ML_DSA_44

import pqboot
from pqboot import InputError
from pqboot.containers import wolfboot, wolfboot_build
from pqboot.containers.cautions import SigningWarning, lacking_set
from pqboot.keys import Refused
from pqboot.plan.target import load_target

REAL = Path(__file__).parents[1] / "fixtures" / "bootloaders" / "wolfboot"


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def fields(image):
    """Each tag's place and value, by a parser that shares nothing with pqboot's."""
    found, at, end = {}, 8, len(image) - struct.unpack_from("<I", image, 4)[0]
    while at < end:
        if image[at] == 0xFF:
            at += 1
            continue
        tag, size = struct.unpack_from("<HH", image, at)
        found[tag] = at, image[at + 4 : at + 4 + size]
        at += 4 + size
    return found


def verdicts(keys, image):
    return [each.valid for each in pqboot.verify(public_key=keys, image=image).signatures]


def hybrid(key="pq", second="classical", **options):
    return pqboot.sign(key, FIRMWARE, container="wolfboot", hybrid_key=second, **options)


def private(name):
    return serialization.load_pem_private_key(Path(name).read_bytes(), None)


@pytest.mark.parametrize(
    ("image", "keys", "wanted"),
    [
        ("lms.img", ["lms.pub"], [True]),
        ("xmss.img", ["xmss.pub"], [True]),
        ("ml_dsa.img", ["ml_dsa.pub"], [True]),
        ("hybrid-ml_dsa-ecc384.img", ["ml_dsa.pub", "ecc384.pub"], [True, True]),
        ("rsapss2048.img", ["rsapss2048.pub"], [True]),
        ("xmss-v2.7.0.img", ["xmss.pub"], [True]),
        ("pqboot-0x1101-rejected.img", ["pqboot-ml44.pub"], [False]),
        ("internal-0x1101-booted.img", ["pqboot-ml44.pub"], [True]),
    ],
)
def test_verify_agrees_with_wolfboot(image, keys, wanted):
    found = pqboot.verify(public_key=[REAL / each for each in keys], image=REAL / image)
    assert ([each.valid for each in found.signatures], found.valid) == (wanted, all(wanted))


@pytest.mark.parametrize(
    ("image", "key", "second"),
    [
        ("lms.img", "lms.pub", None),
        ("xmss.img", "xmss.pub", None),
        ("ml_dsa.img", "ml_dsa.pub", None),
        ("hybrid-ml_dsa-ecc384.img", "ml_dsa.pub", "ecc384.pub"),
        ("xmss-v2.7.0.img", "xmss.pub", None),
        ("internal-0x1101-booted.img", "pqboot-ml44.pub", None),
    ],
)
def test_wolfboots_own_images_are_rebuilt_byte_for_byte(image, key, second):
    sample = (REAL / image).read_bytes()
    values = {tag: value for tag, (_, value) in fields(sample).items()}
    header_bytes = len(sample) - struct.unpack_from("<I", sample, 4)[0]
    made = pqboot.sign(
        None,
        sample[header_bytes:],
        container="wolfboot",
        public_key=REAL / key,
        set="XMSS-SHA2_10_256" if key == "xmss.pub" else None,
        signature=values[0x20],
        hybrid_key=second and REAL / second,
        hybrid_signature=values.get(0x22),
        header_bytes=header_bytes,
        image_version=int.from_bytes(values[1], "little"),
        timestamp=hex(int.from_bytes(values[2], "little")),
        image_type=int.from_bytes(values[4], "little"),
    )
    assert made.container == sample


def test_each_number_of_ml_dsa_gets_its_own_interface():
    public = pqboot.keygen("ML-DSA-44", "key").public_key
    for image_type, internal in ((None, False), (0x0B01, False), (0x1101, True)):
        image = pqboot.sign("key", FIRMWARE, container="wolfboot", image_type=image_type).container
        digest, signature = (fields(image)[tag][1] for tag in (0x03, 0x20))
        assert ML_DSA_44._verify_internal(public, digest, signature) == internal
        assert ML_DSA_44.verify(public, digest, signature) != internal
    asked = pqboot.sign(
        None,
        FIRMWARE,
        container="wolfboot",
        image_type=0x1101,
        public_key=public,
        to_be_signed=True,
    )
    assert "internal interface" in asked.note


@pytest.mark.parametrize(
    ("name", "second", "options", "number"),
    [
        ("ML-DSA-65", "ECDSA-P384", {}, 6),
        (LMS, "ECDSA-P256", {"digest": "SHA2-384"}, 2),
        (XMSS, "RSA-2048", {"digest": "SHA3-384"}, 3),
        (BARE, "RSA-3072", {"rsa_pss": True}, 13),
        ("ML-DSA-44", "RSA-2048", {"rsa_pss": True, "digest": "SHA2-384"}, 12),
        ("ML-DSA-44", "Ed25519", {"image_type": "0x1101"}, 1),
    ],
)
def test_both_halves_of_a_hybrid_sign_the_digest(name, second, options, number):
    pqboot.keygen(name, "pq"), pqboot.keygen(second, "classical", test=True)
    for _ in range(2):  # the second replaces the first
        image = hybrid(output="out", **options).container
    found = fields(image)
    (digest_tag,) = found.keys() & {0x03, 0x13, 0x14}
    at, digest = found[digest_tag]
    function = {0x03: hashes.SHA256(), 0x13: hashes.SHA3_384(), 0x14: hashes.SHA384()}[digest_tag]
    name_in_hashlib = function.name.replace("-", "_")
    assert digest == hashlib.new(name_in_hashlib, image[:at] + FIRMWARE.read_bytes()).digest()
    assert found[0x11][1] == bytes([0, number])

    for key, tag in (("pq", 0x10), ("classical", 0x12)):
        pqboot.key(key, export="wolfboot", output=f"{key}.wolfboot")
        stored = Path(f"{key}.wolfboot").read_bytes()
        assert found[tag][0] < at and found[tag][1] == hashlib.new(name_in_hashlib, stored).digest()

    public, signature = private("classical").public_key(), found[0x22][1]
    prehashed = utils.Prehashed(function)
    if second.startswith("ECDSA"):
        assert len(signature) == public.key_size // 4
        r, s = signature[: len(signature) // 2], signature[len(signature) // 2 :]
        der = utils.encode_dss_signature(int.from_bytes(r), int.from_bytes(s))
        public.verify(der, digest, ec.ECDSA(prehashed))
    elif second.startswith("RSA"):
        pss = padding.PSS(padding.MGF1(function), len(digest))
        public.verify(signature, digest, pss if number > 11 else padding.PKCS1v15(), prehashed)
    else:
        public.verify(signature, digest)

    pqboot.key("classical", export="pem", output="classical.pem")
    keys = ["pq.wolfboot", "classical.pem"]
    assert verdicts(keys, image) == [True, True]
    assert verdicts(keys, flipped(image, found[0x22][0] + 9)) == [True, False]


@pytest.mark.parametrize(("first", "second"), [(True, False), (False, True), (True, True)])
def test_either_half_of_a_hybrid_may_be_in_an_hsm(first, second):
    pqboot.keygen(LMS, "pq"), pqboot.keygen("ECDSA-P256", "classical")
    common = ["sign", "--container", "wolfboot", FIRMWARE]
    common += ["--public-key", "pq.pub"] if first else ["--key", "pq"]
    common += ["--hybrid-key", "classical.pub" if second else "classical"]
    [asked] = rows(*common, "--to-be-signed", "-o", "tbs")
    assert ("with --signature" in asked["note"], "--hybrid-sig" in asked["note"]) == (first, second)
    assert pqboot.key("pq").used == 0
    if first:
        pqboot.sign("pq", "tbs", "first.sig")
        common += ["--signature", "first.sig"]
    if second:
        form = ec.ECDSA(utils.Prehashed(hashes.SHA256()))
        Path("second.sig").write_bytes(private("classical").sign(Path("tbs").read_bytes(), form))
        common += ["--hybrid-signature", "second.sig"]
    run(*common, "-o", "out")
    assert verdicts(["pq.pub", "classical.pub"], "out") == [True, True]
    assert pqboot.key("pq").used == 1


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"second": "other"}, InputError, "must be RSA, ECDSA or EdDSA"),
        ({"second": "other.pub"}, InputError, "must be RSA, ECDSA or EdDSA"),
        ({"key": "classical", "second": "classical"}, InputError, "goes in --hybrid-key"),
        ({"second": "classical.pub"}, InputError, "is a public key"),
        ({"second": "classical.pub", "hybrid_signature": bytes(64)}, Refused, "not valid"),
        ({"hybrid_signature": bytes(64)}, InputError, "second step"),
        ({"to_be_signed": True}, InputError, "elsewhere"),
        ({"rsa_pss": True}, InputError, "is for an RSA key"),
        ({"second": None, "rsa_pss": True}, InputError, "give --hybrid-key too"),
        ({"header_bytes": 2560}, InputError, "must be from 2600"),
        ({"image_type": 0x0B01}, InputError, "which is 0x09"),
    ],
)
def test_a_hybrid_that_is_refused_spends_nothing(options, error, cause):
    pqboot.keygen(LMS, "pq"), pqboot.keygen(LMS, "other"), pqboot.keygen("ECDSA-P256", "classical")
    with pytest.raises(error, match=cause):
        hybrid(output="out", **options)
    assert (pqboot.key("pq").used, Path("out").exists()) == (0, False)


def test_an_eddsa_half_is_warned_of():
    pqboot.keygen("ML-DSA-44", "pq"), pqboot.keygen("Ed25519", "classical")
    with pytest.warns(SigningWarning, match="does not build with SIGN_SECONDARY=ED25519"):
        hybrid()


@pytest.mark.parametrize(
    ("added", "phrase"),
    [
        (struct.pack("<HHI", 0x34, 4, 9), "type 0x34"),
        (struct.pack("<HHI", 0x01, 4, 9), "type 0x01"),
        (struct.pack("<HHI", 0x20, 4, 9), "type 0x20"),
        (struct.pack("<HHI", 0x10, 4, 9), "type 0x10"),
    ],
)
def test_a_field_after_the_digest_is_reported_as_unsigned(added, phrase):
    image = (REAL / "lms.img").read_bytes()
    assert wolfboot.claims(image)[0].uncovered == ()
    Path("changed").write_bytes(image[:2000] + added + image[2008:])
    said = run("verify", "--public-key", REAL / "lms.pub", "changed", status=1).output
    assert f"no signature covers a header field of {phrase} after the digest" in said


def test_a_policys_signature_is_listed_and_not_passed():
    image = (REAL / "lms.img").read_bytes()
    image = image[:2000] + struct.pack("<HHI", 0x21, 4, 9) + image[2008:]
    found = pqboot.verify(public_key=REAL / "lms.pub", image=image)
    assert not found and [each.valid for each in found.signatures] == [True, None]


@pytest.mark.parametrize("name", ["lms", "xmss", "ml_dsa", "ecc384", "rsapss2048"])
def test_an_exported_key_is_the_one_that_wolfboots_keygen_stored(name):
    named = {"xmss": "XMSS-SHA2_10_256", "ecc384": "ECDSA-P384"}.get(name)
    pqboot.key(REAL / f"{name}.pub", export="pem", output="pem", set=named)
    pqboot.key("pem", export="wolfboot", output="out")
    assert Path("out").read_bytes() == (REAL / f"{name}.pub").read_bytes()


def test_bare_lms_is_exported_in_its_hss_form():
    public = pqboot.keygen(BARE, "key").public_key
    [row] = rows("key", "key", "--export", "wolfboot", "-o", "out")
    assert Path("out").read_bytes() == b"\0\0\0\1" + public
    assert "keygen --lms -i" in row["note"] and "LMS_HEIGHT=5" in row["build_settings"]


@pytest.mark.parametrize("name", [HSS, SLH, "hss:hash=sha256,n=32,h=5+10,lg_w=4"])
def test_a_key_that_wolfboot_cannot_hold_is_not_exported(name):
    pqboot.keygen(name, "key")
    assert "wolfBoot" in run("key", "key", "--export", "wolfboot", "-o", "out", status=2).stderr
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("name", "form", "advised"),
    [
        (BARE, "raw", ["wolfboot"]),
        (LMS, "raw", []),  # these are the very bytes that wolfBoot takes
        ("ML-DSA-44", "der", ["wolfboot"]),
        ("LMS256H10W8", "raw", ["mcuboot"]),
        ("LMS256H10W8", "c", ["wolfboot", "mcuboot"]),
        (SLH, "c", []),
    ],
)
def test_a_form_that_would_boot_nothing_names_the_right_one(name, form, advised):
    pqboot.keygen(name, "key")
    note = pqboot.key("key", export=form, output="out").note or ""
    assert [each for each in ("wolfboot", "mcuboot") if f"--export {each}" in note] == advised


def settings(text):
    return dict(line.split("=") for line in text.splitlines() if not line.startswith("#"))


def test_the_settings_are_those_of_wolfboots_own_examples():
    """Its docs/PQ.md, and config/examples/sim-ml-dsa-ecc-hybrid.config."""
    pqboot.keygen("ML-DSA-65", "pq"), pqboot.keygen("ECDSA-P384", "classical")
    assert settings(hybrid().build_settings) == {
        "SIGN": "ML_DSA",
        "ML_DSA_LEVEL": "3",
        "IMAGE_SIGNATURE_SIZE": "3309",
        "IMAGE_HEADER_SIZE": "8192",
        "HASH": "SHA256",
        "WOLFBOOT_UNIVERSAL_KEYSTORE": "1",
        "SIGN_SECONDARY": "ECC384",
    }
    pqboot.keygen("L2_H5_W8", "hss")
    words = "--key", "hss", "--container", "wolfboot", "--header-bytes", 5288, FIRMWARE
    printed = run("sign", *words, "-o", "out").stdout
    assert settings(printed.split("\n\n")[1]) == {
        "SIGN": "LMS",
        "LMS_LEVELS": "2",
        "LMS_HEIGHT": "5",
        "LMS_WINTERNITZ": "8",
        "IMAGE_SIGNATURE_SIZE": "2644",
        "IMAGE_HEADER_SIZE": "5288",
        "HASH": "SHA256",
    }


@pytest.mark.parametrize(
    ("name", "digest", "wanted"),
    [
        (LMS, "SHA2-256", None),
        (LMS, "SHA2-384", "sha256"),
        (XMSS, "SHA3-384", "sha256"),
        ("ML-DSA-87", "SHA2-384", None),
    ],
)
def test_sha256_is_kept_for_the_sets_that_need_it(name, digest, wanted):
    pqboot.keygen(name, "key")
    made = pqboot.sign("key", FIRMWARE, container="wolfboot", digest=digest)
    assert settings(made.build_settings).get("AUX_HASH_ALGOS") == wanted


def test_a_tall_xmss_names_the_limit_that_must_be_raised():
    for name, is_tall in ((XMSS, False), ("XMSSMT-SHA2_40/8_256", True)):
        pqboot.keygen(name, key := name[-9:-6].strip("_/"))
        made = pqboot.sign(key, FIRMWARE, container="wolfboot")
        assert settings(made.build_settings)["XMSS_PARAMS"] == f"'{name}'"
        assert ("WOLFSSL_XMSS_MAX_HEIGHT from 32 to 40" in made.build_settings) == is_tall


def test_every_set_of_the_planners_target_has_settings():
    for chosen in load_target("wolfboot").sets.names:
        assert wolfboot_build.for_key(chosen, wolfboot.KEY_TYPES[0])
        assert not lacking_set("wolfboot", chosen)
