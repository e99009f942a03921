"""BGS-CC and stateful WOTS+C in the ROM build."""

import pytest

from pqboot import reference, rom
from pqboot.devices.traffic import traffic
from pqboot.rom import vectors
from pqboot.rom.bench import Board
from pqboot.rom.binary import build
from pqboot.rom.design import Design
from pqboot.rom.simulator import RunOutcome, Vector
from rom.test_flash import check_reads_once

SETS = {
    "bgs": "bgs-cc:hash=sha2,n=16,h=2,d=1,lg_w=2,l=3,r=4,b=2,u=1,c=1+2+2+3,e=3,zero_bits=12",
    "bgs-sha512": "bgs-cc:hash=sha2,n=24,h=4,d=2,lg_w=2,l=2,r=9,b=0,u=0,c=0+256+3,e=130",
    "bgs-shake": "bgs-cc:hash=shake,n=16,h=2,d=1,lg_w=2,l=4,r=5,b=1,u=2,c=2+2+2+2+4,e=5",
    "xmss+c": "xmss+c:hash=sha2,n=16,h=4,d=2,len=35,bits=125,steps=180",
    "xmss+c-long": "xmss+c:hash=sha2,n=16,h=2,d=1,len=15,steps=2000",
    "xmss+c-shake": "xmss+c:hash=shake,n=16,h=2,d=1,len=15,steps=2000",
}


def outcome(design, vector):
    return Board(build(design), vector).run().outcome


@pytest.mark.long
@pytest.mark.parametrize(
    ("cpu", "engine", "optimize"),
    [
        ("cortex-m4", "software", "speed"),
        ("rv32imc", "software", "size"),
        ("ibex-maxperf", "engine", "speed"),
        ("ibex-maxperf", "merkle", "size"),
        ("ibex-maxperf", "merkle", "speed"),
    ],
)
@pytest.mark.parametrize("name", SETS)
def test_its_answers_its_reads_of_flash_and_its_bus_words(name, cpu, engine, optimize):
    design = Design.parse(SETS[name], cpu, engine, "none", optimize=optimize)
    for vector in vectors.all_vectors(chosen := design.chosen):
        assert (outcome(design, vector) == RunOutcome.ACCEPTED) == vector.valid, vector.name
    check_reads_once(design)
    if engine != "software":
        valid = vectors.specimen(chosen)
        bill = chosen.verify_work(chosen.steps().mean, len(valid.image))
        expected = traffic(chosen, bill, dict(design.kinds))
        assert Board(build(design), valid).timed_run().traffic == expected


@pytest.mark.parametrize("optimize", ["size", "speed"])
def test_bgs_on_many_choices_from_serial_flash(optimize):
    options = {"hardening": "none", "optimize": optimize, "serial": True}
    design = Design.parse(SETS["bgs-shake"], "cortex-m0plus", **options)
    key = reference.keygen(design.chosen, bytes(48))
    for image in map(bytes, range(12)):
        valid = Vector("valid", True, key.public_key, reference.sign(key, image).signature, image)
        assert outcome(design, valid) == RunOutcome.ACCEPTED


@pytest.mark.long
@pytest.mark.parametrize("name", ["bgs", "xmss+c"])
def test_no_skip_boots_an_invalid_image(name):
    found = rom.faults(SETS[name], samples=0)
    assert found.accepting == []
    assert {"fixed", "unmet condition", "chain ahead"} <= {row.kind for row in found.by_kind}


@pytest.mark.parametrize("what", ["guard", "sibling's edge"])
def test_without_hardening_one_skip_lets_an_advanced_value_of_bgs_in(what):
    name = f"BGS-CC {what} a step ahead, the last"
    found = rom.faults(SETS["bgs"], hardening="none", coverage="sampled", samples=0, inputs={name})
    assert found.accepting


@pytest.mark.long
def test_a_real_signature_of_the_smallest_set_for_a_thousand_images_boots():
    name = (
        "bgs-cc:hash=sha2,n=16,h=12,d=1,lg_w=8,steps=780,l=9,r=4,b=0,u=0,c=6+6+6+6+6+6+6+6+6+6,"
        "e=18,zero_bits=28"
    )
    design = Design.parse(name, optimize="speed")
    valid = vectors.specimen(design.chosen)
    assert len(valid.signature) == 1112
    assert design.chosen.security_bits(2**10) == 128
    assert outcome(design, valid) == RunOutcome.ACCEPTED
