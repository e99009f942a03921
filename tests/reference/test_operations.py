"""The C reference against peers, and against the faults that other verifiers have had."""

import hashlib
import importlib
import random
import signal
import statistics
import subprocess
import sys

import pyhsslms
import pytest
from dilithium_py import ml_dsa
from hypothesis import given
from hypothesis import strategies as st
from pqboot.reference._native import ffi, lib
from strategies import slh_dsa

from pqboot import InputError, reference
from pqboot.model.catalog import parameter_set
from pqboot.model.lms import Lms
from pqboot.model.primitives import PREHASHES
from pqboot.reference.primitives import digest


def key_of(name, cache_depth=0):
    chosen = parameter_set(name)
    seed = random.Random(name).randbytes(reference.sizes(chosen).seed_bytes)
    return reference.keygen(chosen, seed, cache_depth)


def changed(data, at, value):
    return data[:at] + value + data[at + len(value) :]


@pytest.mark.parametrize("name", ["sha256", "sha512", "shake128", "shake256"])
@given(message=st.binary(max_size=600), path=st.sampled_from(reference.PATHS))
def test_hashes_agree_with_hashlib(name, message, path):
    theirs = hashlib.new(name.replace("shake", "shake_"), message)
    expected = theirs.digest(400) if "shake" in name else theirs.digest()
    assert digest(name, message, len(expected), reference.Options(path=path)) == expected


@pytest.mark.parametrize("family", range(4))
def test_pyhsslms_both_ways(family):
    hash_name, n = [("sha256", 32), ("sha256", 24), ("shake256", 32), ("shake256", 24)][family]
    key = key_of(f"hss:hash={hash_name},n={n},h=5+5,lg_w=2")
    ours = reference.sign(key, b"image", index=1023, trials=50).signature
    assert pyhsslms.HssPublicKey.deserialize(key.public_key).verify(b"image", ours)

    types = (5 + 5 * family).to_bytes(4), (2 + 4 * family).to_bytes(4)
    peer = pyhsslms.HssPrivateKey(2, *types)
    public_key, theirs = peer.publicKey().serialize(), peer.sign(b"image")
    assert reference.verify(key.chosen, public_key, theirs, b"image")
    assert not reference.verify(key.chosen, public_key, theirs, b"other")


@pytest.mark.parametrize(
    "name", ["sha2_128f", "sha2_192f", "sha2_256f", "shake_128f", "shake_256f"]
)
def test_pqcrypto_both_ways(name):
    peer = importlib.import_module(f"pqcrypto.sign.slh_dsa_{name}")
    key = key_of("SLH-DSA-" + name.replace("_", "-"))
    message = reference.frame(key.chosen, b"image")
    signature = reference.sign(key, message).signature
    peer.verify(key.public_key, b"image", signature)
    with pytest.raises(Exception, match=r"(?i)signature|verif"):
        peer.verify(key.public_key, b"other", signature)

    public_key, secret_key = peer.keygen()
    assert reference.verify(key.chosen, public_key, peer.sign(secret_key, b"image"), message)


@pytest.mark.parametrize("level", [44, 65, 87])
def test_ml_dsa_agrees_with_dilithium_py(level):
    peer, chosen = getattr(ml_dsa, f"ML_DSA_{level}"), parameter_set(f"ML-DSA-{level}")
    public_key, secret_key = peer.key_derive(bytes(32))
    signature = peer.sign(secret_key, b"image", b"rom", deterministic=True)
    message, chance = reference.frame(chosen, b"image", b"rom"), random.Random(level)
    assert reference.verify(chosen, public_key, signature, message)
    for at in [0, 100, *(len(signature) - chance.randrange(1, 90) for _ in range(8))]:
        spoilt = changed(signature, at, bytes([signature[at] ^ 1]))
        assert not peer.verify(public_key, b"image", spoilt, b"rom")
        assert not reference.verify(chosen, public_key, spoilt, message)

    hashed = reference.frame(chosen, b"image", b"rom", PREHASHES["SHA2-512"])
    peer = getattr(ml_dsa, f"HASH_ML_DSA_{level}_WITH_SHA512")
    assert reference.verify(chosen, public_key, peer.sign(secret_key, b"image", b"rom"), hashed)


SMALL = [
    "slh-dsa:hash=sha2,n=24,h=4,d=2,a=3,k=2,lg_w=3",
    "lms:hash=sha256,n=24,h=5,lg_w=4",
    "hss:hash=shake256,n=16,h=2+1,lg_w=4+5",
    "xmss:hash=sha256,n=24,h=4,d=2",
]


@pytest.mark.parametrize("name", SMALL)
def test_every_byte_of_key_and_signature_counts(name):
    key = key_of(name)
    pair = [key.public_key, reference.sign(key, b"image").signature]
    for which, data in enumerate(pair):
        for at in range(len(data)):
            spoilt = list(pair)
            spoilt[which] = changed(data, at, bytes([data[at] ^ 0x80]))
            assert not reference.verify(key.chosen, *spoilt, b"image"), (which, at)


@pytest.mark.parametrize("name", SMALL)
def test_wrong_lengths_are_invalid(name):
    key = key_of(name)
    signature = reference.sign(key, b"image").signature
    for wrong in (b"", signature[:4], signature[:-1], signature + b"\0", signature + bytes(65536)):
        assert not reference.verify(key.chosen, key.public_key, wrong, b"image")
    for wrong in (b"", key.public_key[:-1], key.public_key + b"\0"):
        assert not reference.verify(key.chosen, wrong, signature, b"image")


def test_lms_index_past_the_tree_is_refused_before_any_hashing():
    key = key_of("lms:hash=sha256,n=32,h=5,lg_w=4")
    signature = changed(reference.sign(key, b"image").signature, 0, (32).to_bytes(4))
    verdict = reference.verify(key.chosen, key.public_key, signature, b"image")
    assert not verdict.valid
    assert verdict.counters.total.calls == 0


def test_the_set_asked_for_is_the_set_used():
    key = key_of("lms:hash=shake256,n=32,h=5,lg_w=4")
    signature = reference.sign(key, b"image").signature
    same_sizes = parameter_set("lms:hash=sha256,n=32,h=5,lg_w=4")
    assert not reference.verify(same_sizes, key.public_key, signature, b"image")


def test_custom_lms_shapes_take_private_use_typecodes():
    public_key = key_of("lms:hash=sha256,n=32,h=3,lg_w=4").public_key
    assert int.from_bytes(public_key[:4]) >= 0xDDDDDDDD
    assert int.from_bytes(public_key[4:8]) == 3


@pytest.mark.parametrize("name", [*SMALL[1:], "xmss:hash=sha256,n=32,h=2,lg_w=8"])
def test_the_last_index_signs_and_the_next_is_refused(name):
    key = key_of(name)
    signature = reference.sign(key, b"image", key.chosen.capacity - 1).signature
    assert reference.verify(key.chosen, key.public_key, signature, b"image")
    with pytest.raises(InputError):
        reference.sign(key, b"image", key.chosen.capacity)


def test_rapid_signing_never_makes_an_upper_key_sign_a_second_digest():
    key = key_of("hss:hash=sha256,n=32,h=2+2,lg_w=4")
    plain, rapid = (reference.sign(key, b"image", *how).counters for how in ((0, 1), (1, 500)))
    assert plain.signed_values[1] == rapid.signed_values[1]


@pytest.mark.parametrize("name", ["lms:hash=sha256,n=32,h=1,lg_w=4", "xmss:hash=sha256,n=32,h=1"])
@pytest.mark.parametrize("trials", [1, 30, 1000])
def test_the_measured_gain_of_rapid_verification_is_the_predicted_one(name, trials):
    key, runs = key_of(name, cache_depth=1), 150
    calls_per_step = 3 if "xmss" in name else 1
    measured = []
    for number in range(runs):
        message = number.to_bytes(4)
        signature = reference.sign(key, message, trials=trials).signature
        verdict = reference.verify(key.chosen, key.public_key, signature, message)
        assert verdict.valid
        measured.append(verdict.counters.counts["chains", "sha256"].calls / calls_per_step)
    standard_error = statistics.stdev(measured) / runs**0.5
    assert abs(statistics.mean(measured) - key.chosen.steps(trials).mean) < 3.5 * standard_error


@pytest.mark.parametrize(
    "chosen",
    [
        slh_dsa("sha2", 20, 4, 2, 3, 2, 4),
        slh_dsa("sha2", 16, 5, 2, 3, 2, 4),
        slh_dsa("sha2", 16, 4, 0, 3, 2, 4),
        slh_dsa("sha2", 16, 4, 2, 31, 2, 4),
        slh_dsa("sha2", 16, 4, 2, 3, 0, 4),
        slh_dsa("sha2", 16, 4, 2, 3, 2, 9),
        slh_dsa("sha2", 16, 90, 9, 3, 2, 4),
        Lms("sha256", 64, (5,), (4,), hss=False),
        Lms("sha256", 32, (31,), (4,), hss=False),
        Lms("sha256", 32, (5, 5), (4, 4), hss=False),
    ],
)
def test_the_c_checks_parameters_for_itself(chosen):
    with pytest.raises(InputError):
        reference.verify(chosen, bytes(32), bytes(1000), b"image")


def test_the_c_checks_buffers_for_itself():
    key = key_of(SMALL[1])
    for wrong in (
        reference.Key(key.chosen, key.seed[1:], key.cache),
        reference.Key(key.chosen, key.seed, key.cache * 2),
    ):
        with pytest.raises(InputError):
            reference.sign(wrong, b"image")
    assert lib.pqb_permute(ffi.new("uint8_t[300]"), 300, lib.PQB_GIMLI) == lib.PQB_BAD_ARGUMENT


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_stops_a_key_that_would_take_days():
    script = (
        "from pqboot import parameter_set, reference\n"
        "tell = lambda done: done and print(flush=True)\n"
        "chosen = parameter_set('lms:hash=sha256,n=32,h=30,lg_w=8')\n"
        "reference.keygen(chosen, bytes(48), options=reference.Options(progress=tell))"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    restore = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    with subprocess.Popen([sys.executable, "-P", "-c", restore + script], **pipes) as child:
        try:
            assert child.stdout.readline() == b"\n"  # progress was reported
            child.send_signal(signal.SIGINT)
            assert b"KeyboardInterrupt" in child.communicate(timeout=120)[1]
        finally:
            child.kill()
