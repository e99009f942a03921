"""Flash whose bytes change while they are being verified."""

import hashlib
from dataclasses import replace

import numpy as np
import pytest
from cryptography.hazmat.primitives.asymmetric import mldsa

from pqboot import verify
from pqboot.rom import vectors
from pqboot.rom.binary import build
from pqboot.rom.design import Design
from pqboot.rom.flash import FlashBoard
from pqboot.rom.simulator import RunOutcome, Vector

HSS = "hss:hash=sha256,n=32,h=2+3,lg_w=2+4"
SLH = "slh-dsa:hash=sha2,n=16,h=6,d=2,a=3,k=4,lg_w=2"
HASH_BASED = [
    "lms:hash=sha256,n=24,h=3,lg_w=2",
    HSS,
    "hss:hash=shake256,n=24,h=2+2+2,lg_w=2+1+2",
    "xmss:hash=sha256,n=32,h=4,d=2,lg_w=2",
    SLH,
    "slh-dsa:hash=sha2,n=24,h=6,d=2,a=3,k=4,lg_w=2",
    "slh-dsa:hash=shake,n=16,h=4,d=2,a=3,k=4,lg_w=2",
]
# FIPS 204, Table 1: k, l, tau, the bits of a coefficient of z, and (q - 1) / (2 gamma2).
ML_DSA = {
    "ML-DSA-44": (4, 4, 39, 18, 44),
    "ML-DSA-65": (6, 5, 49, 20, 16),
    "ML-DSA-87": (8, 7, 60, 20, 16),
}
Q = 8380417
BUILDS = [
    *((name, kind) for name in HASH_BASED for kind in ("software", "engine", "chain", "merkle")),
    *((name, "software") for name in ML_DSA),
    ("ML-DSA-44", "engine"),
]
PARTS = ("public_key", "signature", "context", "image")


def inverted(vector):
    return replace(vector, **{k: bytes(x ^ 0xFF for x in getattr(vector, k)) for k in PARTS})


def check_reads_once(design, piece_bytes=1024):
    """Whatever a second read would give, it cannot matter, since there is none."""
    valid = vectors.specimen(design.chosen, prehash=design.prehash)
    watched = FlashBoard(build(design), valid, piece_bytes).watch(inverted(valid))
    for part, reads in watched.reads.items():
        assert [(at, count) for at, count in enumerate(reads) if count != 1][:8] == [], part
    assert watched.outcome == RunOutcome.ACCEPTED


@pytest.mark.parametrize("optimize", ["size", "speed"])
@pytest.mark.parametrize("hardening", ["none", "twice"])
def test_an_hss_key_cannot_be_swapped_between_its_use_and_its_check(hardening, optimize):
    """The flash shows the root that the other image leads to, and then the one that was signed."""
    design = Design.parse(HSS, hardening=hardening, optimize=optimize)
    signed = vectors.specimen(design.chosen, b"the image that was signed")
    unsigned = vectors.specimen(design.chosen, b"one that was never signed")
    first = replace(unsigned, public_key=signed.public_key)
    for signature in (signed.signature, unsigned.signature):
        assert not verify(HSS, signed.public_key, signature, unsigned.image).valid
    board, later = FlashBoard(build(design), first), replace(first, signature=signed.signature)
    assert [board.watch(later, after).outcome for after in (1, 2, 3)] == [RunOutcome.REJECTED] * 3


def packed(values, bits):
    whole = sum(int(x) << bits * i for i, x in enumerate(values))
    return whole.to_bytes(len(values) * bits // 8, "little")


def challenge(commitment, tau):
    """FIPS 204, Algorithm 29."""
    stream = hashlib.shake_256(commitment).digest(1024)
    signs, places, c = int.from_bytes(stream[:8], "little"), iter(stream[8:]), np.zeros(256, int)
    for i in range(256 - tau, 256):
        j = next(place for place in places if place <= i)
        c[i] = c[j]
        c[j], signs = 1 - 2 * (signs & 1), signs >> 1
    return c


def two_faced(design):
    """Two invalid signatures under a real key, made without its secret. Both have z = 0 and no
    hints. The second's commitment hash is the one to which the first's challenge leads."""
    name = design.label.name
    k, columns, tau, z_bits, m = ML_DSA[name]
    signer = getattr(mldsa, f"MLDSA{name[-2:]}PrivateKey").from_seed_bytes(bytes(32))
    key, image, first = signer.public_key().public_bytes_raw(), b"never signed", bytes(8 * k)

    t1, gamma2 = int.from_bytes(key[32:], "little"), (Q - 1) // (2 * m)
    w1 = b""
    for row in np.reshape([t1 >> 10 * i & 1023 for i in range(256 * k)], (k, 256)):
        product = np.append(np.convolve(challenge(first, tau), row << 13), 0)
        w = (product[256:] - product[:256]) % Q
        w1 += packed((w + gamma2 - 1) // (2 * gamma2) % m, (m - 1).bit_length())
    mu = hashlib.shake_256(hashlib.shake_256(key).digest(64) + bytes(2) + image).digest(64)
    second = hashlib.shake_256(mu + w1).digest(8 * k)

    z, size = packed([1 << z_bits - 1] * 256 * columns, z_bits), design.chosen.signature_bytes
    signatures = [(commitment + z).ljust(size, b"\0") for commitment in (first, second)]
    assert not any(verify(name, key, signature, image).valid for signature in signatures)
    return [Vector("two-faced", False, key, signature, image) for signature in signatures]


@pytest.mark.parametrize("optimize", ["size", "speed"])
@pytest.mark.parametrize("hardening", ["none", "twice"])
@pytest.mark.parametrize("name", ML_DSA)
def test_a_commitment_cannot_be_swapped_between_its_use_and_its_check(name, hardening, optimize):
    design = Design.parse(name, hardening=hardening, optimize=optimize)
    first, later = two_faced(design)
    assert FlashBoard(build(design), first).watch(later).outcome == RunOutcome.REJECTED


@pytest.mark.parametrize("name", ML_DSA)
def test_that_swap_boots_if_the_commitment_is_compared_in_flash(name, monkeypatch):
    """The control: a verifier that reads it twice is fooled in both of its passes."""
    sources = Design.sources

    def in_place(design):
        texts = sources(design)
        text = texts["ml_dsa.c"].replace("computed, ctx->held,", "computed, ctx->signature,")
        return texts | {"ml_dsa.c": text}

    monkeypatch.setattr(Design, "sources", in_place)
    design = Design.parse(name, optimize="speed")
    first, later = two_faced(design)
    watched = FlashBoard(build.__wrapped__(design), first).watch(later)
    assert (watched.outcome, watched.reads["signature"][0]) == (RunOutcome.ACCEPTED, 2)


@pytest.mark.parametrize("optimize", ["size", "speed"])
@pytest.mark.parametrize("name", [HSS, "ML-DSA-44"])
def test_the_second_pass_reads_the_flash_for_itself(name, optimize):
    design = Design.parse(name, optimize=optimize)
    valid = vectors.specimen(design.chosen)
    board = FlashBoard(build(design), valid)
    for part in ("public_key", "signature", "image"):
        later = replace(valid, **{part: vectors.flipped(getattr(valid, part), 40)})
        outcomes = [board.watch(later, 0, steady_passes).outcome for steady_passes in (1, 2)]
        assert outcomes == [RunOutcome.REJECTED, RunOutcome.ACCEPTED], part


@pytest.mark.long
@pytest.mark.parametrize("optimize", ["size", "speed"])
@pytest.mark.parametrize("cpu", ["cortex-m4", "rv32imc"])
@pytest.mark.parametrize(("name", "engine"), BUILDS)
def test_a_pass_reads_each_byte_once(name, engine, cpu, optimize):
    check_reads_once(Design.parse(name, cpu, engine, optimize=optimize))


@pytest.mark.long
@pytest.mark.parametrize("optimize", ["size", "speed"])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        (SLH, {"prehash": "SHA2-256"}),
        (SLH, {"prehash": "SHA2-384"}),
        (SLH, {"prehash": "SHA3-512"}),
        (SLH, {"prehash": "SHA2-384", "engine": "engine", "cold": ["sha256"]}),
        ("ML-DSA-44", {"prehash": "SHA2-512"}),
        ("ML-DSA-65", {"device": "opentitan"}),
    ],
)
def test_so_do_the_other_builds(name, options, optimize):
    check_reads_once(Design.parse(name, optimize=optimize, **options), piece_bytes=67)


def test_the_bench_sees_a_second_read_and_changes_it(monkeypatch):
    """The control: a caller that gives each piece twice, under a signature on the two readings."""
    sources = Design.sources

    def doubled(design):
        texts, call = sources(design), "pqb_rom_update(&verifier, stage->image + at, take);"
        return texts | {"boot.c": texts["boot.c"].replace(call, call + call)}

    monkeypatch.setattr(Design, "sources", doubled)
    design = Design.parse(HSS)
    first = replace(vectors.specimen(design.chosen, b"old new "), image=b"old ")
    board = FlashBoard(build.__wrapped__(design), first)
    assert board.watch().outcome == RunOutcome.REJECTED
    watched = board.watch(replace(first, image=b"new "))
    assert (watched.outcome, watched.reads["image"]) == (RunOutcome.ACCEPTED, [2] * 4)
