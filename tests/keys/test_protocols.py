"""Every kind of key signs and verifies alike."""

import pytest

import pqboot
from pqboot.keys import classical
from pqboot.keys.backends import signer_for, verifier_for
from pqboot.keys.cache import Effort
from pqboot.keys.protocols import Framing, RawSignature
from pqboot.model.primitives import find_prehash
from pqboot.reference import Options

NAMES = [
    *("LMS256H5W4", "SLH-DSA-SHA2-128f", "ML-DSA-44"),
    *("rsa:bits=2048", "ecdsa:bits=256", "ecdsa:bits=384", "Ed25519"),
]


@pytest.mark.parametrize("framing", [Framing(), Framing(prehash=find_prehash("SHA2-512"))])
@pytest.mark.parametrize("name", NAMES)
def test_a_signature_fits_its_image_alone(name, framing, tmp_path):
    chosen, image = pqboot.parameter_set(name), tmp_path / "image"
    image.write_bytes(b"image")
    signer, verifier = signer_for(chosen, tmp_path / "k", Effort()), verifier_for(chosen, Options())
    public_key = signer.generate(None, test=False)
    signed = signer.sign(image, framing, trials=4, rapid="counter")

    assert len(public_key) == chosen.public_key_bytes
    assert len(signed.signature) == chosen.signature_bytes
    assert bool(signed.counter) == chosen.stateful
    assert verifier.verify(public_key, signed, b"image", framing)
    assert not verifier.verify(public_key, signed, b"other", framing)
    half = len(signed.signature) // 2
    for wrong in (b"", signed.signature[:half] + b"\0" + signed.signature[half:]):
        assert not verifier.verify(public_key, RawSignature(wrong, signed.counter), image, framing)


def test_a_key_of_another_kind_is_refused(tmp_path):
    ecdsa, rsa = (
        signer_for(pqboot.parameter_set(name), tmp_path / "k", Effort())
        for name in ("ecdsa:bits=256", "RSA-2048")
    )
    ecdsa.generate(None, test=False)
    with pytest.raises(pqboot.InputError, match="damaged"):
        rsa.sign(b"image", Framing())


def test_a_raw_ecdsa_signature_is_not_taken_as_der(tmp_path):
    chosen = pqboot.parameter_set("ecdsa:bits=256")
    signer, verifier = signer_for(chosen, tmp_path / "k", Effort()), verifier_for(chosen, Options())
    public_key = signer.generate(None, test=False)
    pair = signer.sign(b"image", Framing()).signature
    der = classical.as_der(classical.from_raw(public_key, "ecdsa"), pair)
    assert verifier.verify(public_key, RawSignature(pair), b"image", Framing())
    assert not verifier.verify(public_key, RawSignature(der), b"image", Framing())
