"""A boot at a chosen digest takes the time of a real one."""

import pytest

from pqboot import parameter_set, reference
from pqboot.rom import steering, vectors
from pqboot.rom.bench import Board
from pqboot.rom.binary import build
from pqboot.rom.design import Design
from pqboot.rom.steering import SteeredBoard, run_at, values_with

SETS = [
    ("hss:hash=sha256,n=32,h=2+3,lg_w=2+4", "chain"),
    ("xmss:hash=sha256,n=32,h=4,d=2,lg_w=2", "software"),
    ("slh-dsa:hash=sha2,n=16,h=6,d=2,a=3,k=4,lg_w=2", "software"),
    ("ML-DSA-44", "software"),
]


@pytest.mark.parametrize(("name", "engine"), SETS)
def test_a_random_signature_steered_to_a_valid_ones_digests_takes_its_time(name, engine):
    design = Design.parse(name, "ibex-maxperf", engine, optimize="speed")
    chosen, valid = design.chosen, vectors.specimen(design.chosen)
    message = reference.frame(chosen, valid.image)
    signed = reference.verify(chosen, valid.public_key, valid.signature, message).counters
    real = Board(build(design), valid).timed_run()
    assert SteeredBoard(build(design), valid, signed.signed_values).timed_run() == real
    steered = SteeredBoard.of(design, len(valid.image), signed.signed_values).timed_run()
    assert steered.cycles == pytest.approx(real.cycles, rel=0.005)


def test_each_further_step_costs_one_compression_in_each_pass():
    design = Design.parse("LMS256H5W8", "ibex-maxperf", "chain", optimize="speed")
    few, many = run_at(design, 32, 3060), run_at(design, 32, 6630)
    assert (few.steps, many.steps) == (3060, 6630)
    assert many.cycles - few.cycles == pytest.approx(2 * 65 * (6630 - 3060), rel=0.01)


@pytest.mark.parametrize(
    "name",
    [
        "lms:hash=sha256,n=32,h=15,lg_w=1",
        "LMS256H15W8",
        "HSS256L3oW8",
        "SLH-DSA-SHA2-128f",
        "XMSSMT-SHA2_60/12_256",
    ],
)
@pytest.mark.parametrize(("signatures", "trials"), [(2**15, 1), (2**64, 1), (2**15, 10**9)])
def test_the_climb_reaches_the_bound(name, signatures, trials):
    chosen = parameter_set(name)
    bound = chosen.step_summary(signatures, trials if chosen.stateful else 1).bound
    assert chosen.steps_for(values_with(chosen, bound)) == bound


def test_a_run_that_is_extended_agrees_with_one_that_is_made(monkeypatch):
    design = Design.parse("LMS_SHAKE_M24_H5/LMOTS_SHAKE_N24_W1", "rv32imc", optimize="speed")
    made = run_at.__wrapped__(design, 700_001, 100)
    monkeypatch.setattr(steering, "MOST_RUN_BYTES", 1 << 18)
    assert run_at.__wrapped__(design, 700_001, 100).cycles == pytest.approx(made.cycles, rel=0.002)
