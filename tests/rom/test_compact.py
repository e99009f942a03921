"""Compact SPHINCS+ in the ROM build."""

from dataclasses import replace

import pytest

from pqboot import InputError, reference, rom
from pqboot.devices.traffic import traffic
from pqboot.rom import vectors
from pqboot.rom.bench import Board
from pqboot.rom.binary import build
from pqboot.rom.design import Design
from pqboot.rom.measuring import footprint_of
from pqboot.rom.simulator import RunOutcome, Vector
from pqboot.rom.steering import run_at
from rom.test_export import FUSSY, make
from rom.test_flash import check_reads_once

FORS = "sphincs+c:hash=sha2,n=16,h=4,d=2,a=3,k=4,lg_w=3,zero_bits=9,steps=120"
PORS = "sphincs+c:hash=sha2,n=24,h=4,d=2,a=4,k=6,lg_w=2,auth_nodes=18"
SHAKE = "sphincs+c:hash=shake,n=16,h=2,d=1,a=3,k=11,lg_w=2,auth_nodes=22"
builds = pytest.mark.parametrize("optimize", ["size", "speed"])


def outcome(design, vector):
    return Board(build(design), vector).run().outcome


@pytest.mark.long
@builds
@pytest.mark.parametrize("engine", ["software", "engine", "merkle"])
@pytest.mark.parametrize("name", [FORS, PORS, SHAKE], ids=["fors", "pors", "shake"])
def test_its_answers_its_reads_of_flash_and_its_bus_words(name, engine, optimize):
    design = Design.parse(name, "ibex-maxperf", engine, "none", optimize=optimize)
    for vector in vectors.all_vectors(design.chosen):
        assert (outcome(design, vector) == RunOutcome.ACCEPTED) == vector.valid, vector.name
    check_reads_once(design)
    chosen, valid = design.chosen, vectors.specimen(design.chosen)
    seen = reference.verify(chosen, valid.public_key, valid.signature, valid.image).counters
    bill = chosen.as_run(seen).verify_work(chosen.steps().mean, len(valid.image))
    expected = traffic(chosen, bill, dict(design.kinds))
    assert Board(build(design), valid).timed_run().traffic == expected


@builds
def test_pors_on_many_choices_of_leaves(optimize):
    design = Design.parse(SHAKE, hardening="none", optimize=optimize)
    key = reference.keygen(design.chosen, bytes(48))
    for image in map(bytes, range(30)):
        signed = reference.sign(key, image)
        valid = Vector("valid", True, key.public_key, signed.signature, image)
        assert outcome(design, valid) == RunOutcome.ACCEPTED
        last_node = vectors.flipped(valid.signature, 16 + 4 + 16 * (11 + 22) - 1)  # or padding
        assert outcome(design, replace(valid, signature=last_node)) == RunOutcome.REJECTED


@builds
@pytest.mark.parametrize("name", [FORS, PORS], ids=["fors", "pors"])
def test_a_run_on_imposed_digests_is_that_of_a_real_signature_with_the_most_nodes(name, optimize):
    design = Design.parse(name, "ibex-maxperf", "chain", optimize=optimize)
    key = reference.keygen(chosen := design.chosen, bytes(3 * chosen.n))
    signed = ((image, reference.sign(key, image)) for image in (bytes([x]) for x in range(256)))
    few_time = chosen.few_time
    image, fullest = next(
        each for each in signed if few_time.nodes_for(each[1].counters.md) == few_time.most_nodes
    )
    valid = Vector("valid", True, key.public_key, fullest.signature, image)
    real, imposed = Board(build(design), valid).timed_run(), run_at(design, 1, chosen.steps().mean)
    assert imposed.cycles == pytest.approx(real.cycles, rel=0.01)
    assert imposed.stack_bytes == real.stack_bytes
    assert footprint_of(design).stack_bytes == real.stack_bytes


@pytest.mark.parametrize("name", [FORS, SHAKE], ids=["fors", "pors"])
def test_no_skip_boots_an_invalid_image(name):
    found = rom.faults(name, samples=0)
    assert found.accepting == []
    assert {"fixed", "unmet condition"} <= {row.kind for row in found.by_kind}


def test_without_hardening_one_skip_of_the_digit_sum_lets_an_advanced_chain_in():
    found = rom.faults(FORS, hardening="none", samples=0, inputs=["chain advanced a step"])
    assert "pqb_wots_c_admits" in {row["function"] for row in found.accepting}


@pytest.mark.parametrize(("name", "optimize"), [(FORS, "size"), (PORS, "speed")])
def test_an_export_passes_its_self_test(name, optimize, tmp_path):
    rom.export(name, tmp_path, optimize=optimize, campaign=False)
    flags = "-O0 -fsanitize=address,undefined -fno-sanitize-recover=all"
    tested = make(tmp_path, "test", "CC=gcc", f"CFLAGS={flags} {FUSSY * (optimize == 'size')}")
    assert tested.returncode == 0, tested.stderr


def test_a_set_that_would_take_hours_to_sign_has_a_footprint_but_is_not_exported(tmp_path):
    name = "sphincs+c:hash=sha2,n=16,h=30,d=1,a=25,k=4,lg_w=8,zero_bits=28"
    assert rom.footprint(name).stack_bytes > 500
    with pytest.raises(InputError, match="quicker to sign"):
        rom.export(name, tmp_path, campaign=False)
    assert not any(tmp_path.iterdir())
