"""Keys in fuses, serial flash and the power-on self-test."""

import hashlib
from dataclasses import replace

import pytest
from deciding import edited

import pqboot
from pqboot import InputError, rom
from pqboot.keys.key_hash import key_hash
from pqboot.rom import vectors
from pqboot.rom.bench import Board, Outside
from pqboot.rom.binary import build
from pqboot.rom.campaign import faults_of
from pqboot.rom.design import Design
from pqboot.rom.fuses import WithFuses
from pqboot.rom.known_answer import known_answer
from pqboot.rom.measuring import footprint_of
from pqboot.rom.selftest import selftest_vectors
from pqboot.rom.simulator import RunOutcome, WithFailingRead

from .test_flash import check_reads_once

LMS = "lms:hash=sha256,n=16,h=2,lg_w=2"
SLH = "slh-dsa:hash=sha2,n=24,h=4,d=2,a=3,k=4,lg_w=2"
COMPACT = "sphincs+c:hash=sha2,n=16,h=2,d=1,a=3,k=4,lg_w=2"
EVERYTHING = {"serial": True, "key_slots": 3, "self_test": True}
VERIFIERS = [
    ("hss:hash=shake256,n=24,h=2+2,lg_w=2+1", {}),
    ("xmss:hash=sha512,n=64,h=2,lg_w=2", {"cpu": "rv64"}),
    ("xmss:hash=sha256,n=32,h=4,d=2,lg_w=2", {"engine": "merkle", "optimize": "speed"}),
    (SLH, {"peripheral": "all", "prehash": "SHA2-384"}),
    (SLH, {"peripheral": "image", "optimize": "speed"}),
    ("slh-dsa:hash=shake,n=16,h=4,d=2,a=3,k=4,lg_w=2", {"device": "opentitan"}),
    (f"{COMPACT},auth_nodes=11", {"optimize": "speed"}),
    (f"{COMPACT},zero_bits=4", {"cpu": "cortex-m0plus"}),
    ("ML-DSA-44", {}),
]


def outcome(design, vector):
    return Board(build(design), vector, outside=Outside.REPEATS).run().outcome


@pytest.mark.long
@pytest.mark.parametrize(("name", "options"), VERIFIERS, ids=str)
def test_each_vector_gets_its_answer_and_each_byte_is_read_once(name, options):
    design = Design.parse(name, **options, **EVERYTHING)
    found = selftest_vectors(design)
    assert {each.valid for each in found if isinstance(each, WithFuses)} == {False, True}
    for vector in found:
        Board(build(design), vector, outside=Outside.REPEATS).check()
    if design.build.cpu.can_glitch:
        check_reads_once(replace(design, hardening="none"))


@pytest.mark.parametrize("name", [LMS, "ML-DSA-44"])
def test_a_key_in_mapped_flash_is_read_once_for_its_hash_and_its_use(name):
    check_reads_once(Design.parse(name, key_slots=2))


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "function"),
    [
        ("SLH-DSA-SHA2-192f", lambda key: hashlib.sha256(key).digest()),
        ("SLH-DSA-SHAKE-128f", lambda key: hashlib.shake_256(key).digest(32)),
        ("LMS256H5W4", lambda key: hashlib.sha256(key).digest()),
        ("xmss:hash=sha512,n=64,h=2,lg_w=2", lambda key: hashlib.sha512(key).digest()),
        ("ML-DSA-65", lambda key: hashlib.shake_256(key).digest(32)),
    ],
)
def test_the_exported_hash_of_a_real_key_boots_its_image(name, function, tmp_path):
    pqboot.keygen(name, tmp_path / "a.key")
    (tmp_path / "image").write_bytes(b"firmware")
    pqboot.sign(tmp_path / "a.key", tmp_path / "image", output=tmp_path / "sig")
    status = pqboot.key(tmp_path / "a.key", export="hash", output=tmp_path / "hash")
    key, signature, fused = ((tmp_path / x).read_bytes() for x in ("a.key.pub", "sig", "hash"))
    assert fused == function(key) and fused.hex() in status.note
    chip = WithFuses("real", True, key, signature, b"firmware", hashes=(bytes(len(fused)), fused))
    design = Design.parse(name, key_slots=2, serial=True)
    assert outcome(design, chip) == RunOutcome.ACCEPTED
    assert outcome(design, replace(chip, revoked=0b01)) == RunOutcome.ACCEPTED
    assert outcome(design, replace(chip, revoked=0b10)) == RunOutcome.REJECTED


@pytest.mark.parametrize("byte", [0x00, 0xFF])
def test_a_hash_that_is_stuck_does_not_match_a_blank_slot(byte):
    """Every hash gives this byte, so a key whose root is the same verifies any signature."""
    stuck = ("hash.c", "hash->state.bytes[i ^ (block / 16 - 1)];", f"{byte};")
    decoy = vectors.decoy(pqboot.parameter_set(LMS))
    forged = replace(decoy, public_key=decoy.public_key[:-16] + bytes([byte]) * 16)
    blank = WithFuses(**vars(forged), hashes=(bytes([byte]) * 32,))
    unguarded = ("fuses.c", "!is_stuck(hash)", "is_stuck(hash)")
    for edits, due in (([stuck], RunOutcome.REJECTED), ([stuck, unguarded], RunOutcome.ACCEPTED)):
        assert Board(build(edited(LMS, *edits, key_slots=1)), blank).run().outcome == due


@pytest.mark.parametrize("form", ["pem", "raw", "mcuboot", "wolfboot"])
def test_the_verifiers_set_says_which_form_of_one_lms_tree_is_hashed(form, tmp_path):
    bare, public = "LMS_SHA256_M32_H5/LMOTS_SHA256_N32_W4", tmp_path / "public"
    pqboot.keygen(bare, tmp_path / "a.key")
    pqboot.key(tmp_path / "a.key", export=form, output=public)
    key = (tmp_path / "a.key.pub").read_bytes()
    with pytest.raises(InputError, match="two forms of key"):
        pqboot.key(public, export="hash", output=tmp_path / "hash")
    for name, raw in ((bare, key), ("LMS256H5W4", b"\0\0\0\1" + key)):
        pqboot.key(public, export="raw", output=tmp_path / f"{len(raw)}.raw", set=name)
        assert (tmp_path / f"{len(raw)}.raw").read_bytes() == raw
        pqboot.key(public, export="hash", output=tmp_path / f"{len(raw)}", set=name)
        assert (tmp_path / f"{len(raw)}").read_bytes() == hashlib.sha256(raw).digest()


def test_a_classical_key_has_no_hash_for_fuses(tmp_path):
    pqboot.keygen("ECDSA-P256", tmp_path / "a.key")
    with pytest.raises(InputError, match="does not take ECDSA-P256"):
        pqboot.key(tmp_path / "a.key", export="hash", output=tmp_path / "hash")


def test_the_last_of_32_slots_can_be_revoked():
    design = Design.parse(LMS, key_slots=32)
    valid = vectors.specimen(design.chosen)
    hashes = (bytes(32),) * 31 + (key_hash(design.chosen, valid.public_key),)
    for revoked, due in ((2**31 - 1, RunOutcome.ACCEPTED), (2**31, RunOutcome.REJECTED)):
        assert outcome(design, WithFuses(**vars(valid), hashes=hashes, revoked=revoked)) == due


@pytest.mark.parametrize("options", [{"key_slots": 33}, {"key_slots": -1}, {"serial": "no"}])
def test_a_bad_option_is_named(options):
    with pytest.raises(InputError, match=next(iter(options))):
        rom.footprint(LMS, **options)


@pytest.mark.parametrize("name", [LMS, "ML-DSA-44"])
def test_a_failed_read_refuses_the_image_even_if_its_bytes_were_right(name):
    design = Design.parse(name, serial=True)
    valid = vectors.specimen(design.chosen)
    for part in ("public_key", "signature"):
        for at in (0, len(getattr(valid, part)) - 1):
            failing = WithFailingRead(**vars(valid), part=part, at=at)
            assert outcome(design, failing) == RunOutcome.REJECTED


def test_serial_flash_needs_no_buffer_for_the_signature():
    mapped, serial = (rom.measure("SLH-DSA-SHA2-128-24", serial=x).iloc[0] for x in (False, True))
    assert serial.ram_bytes - mapped.ram_bytes < 64
    assert serial.serial_bytes == 2 * (3856 + 32)


@pytest.mark.long
@pytest.mark.parametrize("optimize", ["size", "speed"])
@pytest.mark.parametrize(
    "name", ["LMS256H5W4", "xmss:hash=sha512,n=64,h=2,lg_w=2", SLH, "ML-DSA-44", "ML-DSA-87"]
)
def test_the_self_test_costs_a_signature_and_at_most_512_bytes(name, optimize):
    without, tested = (Design.parse(name, optimize=optimize, self_test=x) for x in (False, True))
    added = build(tested).code_bytes - build(without).code_bytes
    assert 0 < added - tested.chosen.signature_bytes <= 512


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "edit"),
    [
        (LMS, ("port.c", "return !difference;", "return !(difference & 0);")),
        ("ML-DSA-44", ("ml_dsa.c", "? -scale : scale;", "? 0 : 0 * scale;")),
        ("ML-DSA-65", ("ml_dsa.c", "? -scale : scale;", "? -scale : -scale;")),
        ("ML-DSA-87", ("ml_dsa.c", "at, ring_mul(", "at, ring_mul((row != 5) * ")),
    ],
    ids=["any comparison holds", "a challenge of zero", "wrong signs", "a row without its key"],
)
def test_the_self_test_stops_a_broken_verifier_that_would_boot(name, edit):
    """A specimen of ML-DSA has t1 = 0, so it does not depend on the challenge."""
    for self_test, due in ((False, RunOutcome.ACCEPTED), (True, RunOutcome.REJECTED)):
        design = edited(name, edit, self_test=self_test)
        assert outcome(design, vectors.specimen(design.chosen)) == due


@pytest.mark.parametrize("name", [LMS, "ML-DSA-44"])
def test_the_key_of_the_self_test_boots_nothing(name):
    design = Design.parse(name, **EVERYTHING)
    known = known_answer(design.chosen, None)
    assert outcome(design, known) == RunOutcome.ACCEPTED  # on a chip that has its hash
    assert outcome(design, WithFuses(**vars(known))) == RunOutcome.REJECTED


def test_an_export_has_none_of_these_unless_it_asks():
    plain = Design.parse(LMS)
    words = ("fuses", "serial", "self_test", "trusts", "pqb_read", "pqb_view")
    assert not [name for name in build(plain).functions if any(x in name for x in words)]
    assert footprint_of(plain).ram_bytes < footprint_of(Design.parse(LMS, serial=True)).ram_bytes


def test_the_campaign_finds_a_check_of_the_fuses_that_is_made_only_once():
    inputs = ["key that is in no slot", "key revoked in the first slot"]
    assert not faults_of(Design.parse(LMS, key_slots=2), "sampled", False, 0, inputs).accepting
    once = faults_of(Design.parse(LMS, key_slots=2, hardening="none"), "sampled", False, 0, inputs)
    assert all(row.skips["accepted"] for row in once.by_input)


def test_neither_the_rtl_nor_a_board_takes_a_driver_of_flash(tmp_path):
    with pytest.raises(InputError, match="no model of serial flash"):
        rom.measure(LMS, "rv32imc", serial=True, simulator="rtl")
    with pytest.raises(InputError, match="--key-slots: a board times the verifier without"):
        pqboot.board.export(tmp_path, "cortex-m4", LMS, key_slots=1)
