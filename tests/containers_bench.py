"""What the tests of containers share."""

import hashlib
import json
from datetime import datetime
from pathlib import Path

from click.testing import CliRunner
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ed25519
from cryptography.hazmat.primitives.serialization import Encoding

import pqboot
from pqboot.cli import main

LMS, BARE = "LMS256H5W4", "LMS_SHA256_M32_H5/LMOTS_SHA256_N32_W4"
HSS, XMSS, SLH = "hss:hash=sha256,n=24,h=5+5,lg_w=4", "XMSSMT-SHA2_20/4_256", "SLH-DSA-SHAKE-128f"
IMAGES = Path(__file__).parent / "fixtures" / "images"
OTHERS = Path(__file__).parent / "fixtures" / "bootloaders"
CASES = Path(__file__).parent / "cases"
FIRMWARE = IMAGES / "mcuboot" / "app.bin"
UNSIGNED = IMAGES / "pe" / "unsigned.efi"
# Each signed image, with its keys and the set of each signature.
SIGNED = {
    "pe/rsa.efi": (["pe/rsa.crt"], ["RSA-2048"]),
    "pe/ml-dsa.efi": (["pe/ml-dsa.crt"], ["ML-DSA-87"]),
    "pe/rsa-and-ml-dsa.efi": (["pe/rsa.crt", "pe/ml-dsa.crt"], ["RSA-2048", "ML-DSA-87"]),
    "pe/rsa-and-lms.efi": (["pe/lms.crt", "pe/rsa.crt"], ["RSA-2048", "LMS256H10W4"]),
    "mcuboot/h10w8.img": (["mcuboot/h10w8.pem"], ["LMS_SHA256_M32_H10/LMOTS_SHA256_N32_W8"]),
    "mcuboot/imgtool-h5w8.img": (
        ["mcuboot/imgtool-h5w8.pub"],
        ["LMS_SHA256_M32_H5/LMOTS_SHA256_N32_W8"],
    ),
    "wolfboot/h10w8.img": (["wolfboot/h10w8.pub"], ["LMS256H10W8"]),
}


def run(*arguments, status=0):
    result = CliRunner().invoke(main, [str(each) for each in arguments], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def rows(*arguments, status=0):
    return json.loads(run(*arguments, "--format", "json", status=status).stdout)


def certified(name, key="key"):
    pqboot.keygen(name, key)
    pqboot.key(key, export="certificate", output=f"{key}.crt")
    return key


def key_named(name):
    return ed25519.Ed25519PrivateKey.from_private_bytes(hashlib.sha256(name.encode()).digest())


def issued(subject, issuer, *extensions, years=(2020, 9000), key=None):
    """A certificate in PEM, whose keys follow from the names and whose extensions are critical."""
    names = (x509.Name.from_rfc4514_string(f"CN={each}") for each in (issuer, subject))
    dates = (datetime(year, 1, 1) for year in years)
    builder = x509.CertificateBuilder(*names, key or key_named(subject).public_key(), 1, *dates)
    for extension in extensions:
        builder = builder.add_extension(extension, critical=True)
    return builder.sign(key_named(issuer), None).public_bytes(Encoding.PEM)


def flipped(data, place, bit=0):
    changed = bytearray(data)
    changed[place] ^= 1 << bit
    return bytes(changed)


def reasons(found):
    return [each.reason for each in found.signatures if each.reason]
