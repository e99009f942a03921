"""A command replaces only its own kind of output, and never a private key."""

import os
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric import ec, mldsa, rsa
from cryptography.hazmat.primitives.serialization import (
    BestAvailableEncryption,
    Encoding,
    NoEncryption,
    PrivateFormat,
    PublicFormat,
    pkcs12,
)

import pqboot
from pqboot import InputError, rom
from pqboot.base.outputs import check_new_or_empty, check_replaceable
from pqboot.rehearsal import steps
from pqboot.rehearsal.trust import Platform

CURVE = ec.generate_private_key(ec.SECP256R1())
RSA = rsa.generate_private_key(65537, 2048)
PLAIN, LOCKED = NoEncryption(), BestAvailableEncryption(b"password")
PEM = CURVE.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, PLAIN)
PUBLIC_PEM = CURVE.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo)
KEYS = {
    "pem": PEM,
    "pem after other text": PUBLIC_PEM * 100 + PEM.replace(b"\n", b"\r\n"),
    "encrypted pem": RSA.private_bytes(Encoding.PEM, PrivateFormat.TraditionalOpenSSL, LOCKED),
    "openssh": CURVE.private_bytes(Encoding.PEM, PrivateFormat.OpenSSH, PLAIN),
    "der": RSA.private_bytes(Encoding.DER, PrivateFormat.PKCS8, PLAIN),
    "der of ml-dsa": mldsa.MLDSA44PrivateKey.generate().private_bytes(
        Encoding.DER, PrivateFormat.PKCS8, PLAIN
    ),
    "encrypted der": CURVE.private_bytes(Encoding.DER, PrivateFormat.PKCS8, LOCKED),
    "pkcs1": RSA.private_bytes(Encoding.DER, PrivateFormat.TraditionalOpenSSL, PLAIN),
    "sec1": CURVE.private_bytes(Encoding.DER, PrivateFormat.TraditionalOpenSSL, PLAIN),
    "pkcs12": pkcs12.serialize_key_and_certificates(b"key", CURVE, None, None, LOCKED),
    "platform": steps.encode_platform(
        Platform(identifier=bytes(16), mac_key=bytes(32), authority_set="LMS256H5W4", test=True)
    ),
}


def anything(path):
    return True


@pytest.mark.parametrize("kind", KEYS)
def test_no_private_key_is_replaceable_by_any_name(tmp_path, kind):
    (tmp_path / "key").write_bytes(KEYS[kind])
    (tmp_path / "link").symlink_to("key")
    for name in ("key", "link"):
        with pytest.raises(InputError, match="is a private key"):
            check_replaceable(tmp_path / name, anything)


def test_a_key_keeps_its_companions_even_those_that_are_missing(tmp_path):
    pqboot.keygen("LMS256H5W4", tmp_path / "rom.key")
    (tmp_path / "link").symlink_to("rom.key.pub")
    with pytest.raises(InputError, match="is a private key"):
        check_replaceable(tmp_path / "rom.key", anything)
    for name in ("rom.key.pub", "rom.key.cache", "rom.key.root", "link"):
        with pytest.raises(InputError, match=r"belongs to the key .*rom\.key;"):
            check_replaceable(tmp_path / name, anything)


def test_only_a_file_with_something_to_lose_is_put_to_the_command(tmp_path):
    (tmp_path / "empty").touch()
    (tmp_path / "own.pub").write_bytes(PUBLIC_PEM)
    (tmp_path / "link").symlink_to("own.pub")
    asked = []
    for name in ("new", "new folder/new", "empty", "own.pub", "link"):
        check_replaceable(tmp_path / name, lambda path: not asked.append(path.name))
    assert asked == ["own.pub", "own.pub"]
    with pytest.raises(InputError, match="exists already"):
        check_replaceable(tmp_path / "link", lambda path: False)


def test_what_is_no_regular_file_is_not_replaceable(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "dangling").symlink_to("nowhere")
    (tmp_path / "loop").symlink_to("loop")
    for name in ("", "pipe", "pipe/below", "dangling", "loop"):
        with pytest.raises(InputError, match=r"regular file|in a folder|leads nowhere"):
            check_replaceable(tmp_path / name, anything)
    with pytest.raises(InputError, match="regular file"):
        check_replaceable(Path(os.devnull), anything)


def test_a_folder_must_be_new_or_empty(tmp_path):
    check_new_or_empty(tmp_path)
    check_new_or_empty(tmp_path / "new" / "deeper")
    (tmp_path / "file").touch()
    for name in ("", "file", "file/below"):
        with pytest.raises(InputError, match="folder"):
            check_new_or_empty(tmp_path / name)


def test_init_and_export_follow_the_rule(tmp_path):
    (tmp_path / "key").write_bytes(PEM)
    with pytest.raises(InputError, match="is a private key"):
        pqboot.init(tmp_path / "key")
    with pytest.raises(InputError, match="belongs to the key"):
        pqboot.init(tmp_path / "key.pub")
    with pytest.raises(InputError, match="new or empty"):
        rom.export("LMS256H5W4", tmp_path)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"key": PEM}
