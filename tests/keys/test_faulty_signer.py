"""A stateless signer must not release a signature in which a one-time key signs a wrong value."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
from model.test_compact_bytes import fors_root, layer_root, tweaked

import pqboot
from pqboot import reference
from pqboot.base.errors import Refused

NAME = "sphincs+c:hash=sha2,n=16,h=2,d=1,a=3,k=4,lg_w=4,zero_bits=2"


def after_a_fault(key, signed):
    """Return the signature of a signer who got one node of FORS wrong, and went on from there."""
    chosen, signature = key.chosen, bytearray(signed.signature)
    values, _ = chosen.intermediate_values(signed.counters, signed.signature)
    place = {"seed": key.seed[-16:], "layer": 0, "tree": 0, "leaf": values["idxLeaf"]}
    p = SimpleNamespace(**chosen.parameters(), **place)
    signature[20 + 16] ^= 1  # the first node of the first path
    root = fors_root(p, bytearray(values["md"]), signature[20:])
    for counter in range(1, 10_000):
        digest = tweaked(p, 7, (p.leaf, counter, 0), root, is_f=True)
        if chosen.one_time.steps_for(digest) == 240:
            break
    start = 20 + 16 * 4 * 4
    for i, digit in enumerate(chosen.one_time.digits(digest)):
        value = tweaked(p, 5, (p.leaf, i, 0), key.seed[:16], is_f=True)
        for step in range(digit):
            value = tweaked(p, 0, (p.leaf, i, step), value, is_f=True)
        signature[start + 16 * i : start + 16 * (i + 1)] = value
    signature[-4:] = counter.to_bytes(4)
    assert layer_root(p, root, signature[start:]) == key.public_key[16:]
    return replace(signed, signature=bytes(signature))


def test_a_faulty_signature_that_verifies_is_destroyed(tmp_path, monkeypatch):
    key, image, output = tmp_path / "k.key", tmp_path / "image", tmp_path / "image.sig"
    image.write_bytes(b"firmware")
    pqboot.keygen(NAME, key, signatures=1, test=True)
    assert pqboot.sign(key, image, output).recheck_compressions
    output.unlink()

    pqboot.keygen(NAME, key := tmp_path / "other.key", signatures=1, test=True)
    sign, made = reference.sign, []

    def faulty(held, message, *rest):
        made.append(after_a_fault(held, sign(held, message, *rest)))
        assert reference.verify(held.chosen, held.public_key, made[-1].signature, message)
        return made[-1]

    monkeypatch.setattr(reference, "sign", faulty)
    with pytest.raises(Refused, match="two computations"):
        pqboot.sign(key, image, output)
    assert made and not output.exists()


def test_another_programs_key_is_rechecked_too(tmp_path, monkeypatch):
    chosen, seed = pqboot.parameter_set("SLH-DSA-SHA2-128f"), bytes(range(48))
    public_key = reference.keygen(chosen, seed).public_key
    pkcs8 = bytes.fromhex("3052020100300b06096086480165030403150440")  # RFC 9909
    (key := tmp_path / "key.der").write_bytes(pkcs8 + seed[:32] + public_key)
    assert pqboot.verify(chosen, public_key, pqboot.sign(key, b"image").signature, b"image")

    def faulty(held, *rest, real=reference.recheck):
        return real(replace(held, seed=b"!" + held.seed[1:]), *rest)

    monkeypatch.setattr(reference, "recheck", faulty)
    with pytest.raises(Refused, match="two computations"):
        pqboot.sign(key, b"image")
