"""The speed build's SHA-2, runs and driver, and an engine that holds one hash at a time."""

import random
from dataclasses import replace

import pytest
from deciding import edited

from pqboot import InputError, rom
from pqboot.devices.profile import load_device
from pqboot.devices.traffic import traffic
from pqboot.rom import vectors
from pqboot.rom.bench import Board, Outside
from pqboot.rom.binary import build
from pqboot.rom.design import Design
from pqboot.rom.measuring import footprint_of, measurement
from pqboot.rom.profiling import function_times
from pqboot.rom.simulator import RunOutcome
from rom.test_measure import bill_for

LMS = "lms:hash=sha256,n=32,h=2,lg_w=2"
HSS = "hss:hash=shake256,n=24,h=2+3,lg_w=3+1"
SLH = "slh-dsa:hash=sha2,n=16,h=6,d=2,a=3,k=4,lg_w=2"
WIDE = "slh-dsa:hash=sha2,n=24,h=6,d=2,a=9,k=4,lg_w=2"
SHAKE = "slh-dsa:hash=shake,n=32,h=4,d=2,a=3,k=5,lg_w=1"
ROBUST = "sphincs+:version=3.1,thash=robust,hash=shake,n=16,h=4,d=2,a=3,k=5,lg_w=3"
XMSS = "xmss:hash=sha256,n=32,h=4,d=2,lg_w=2"
SIMPLE = "xmss:hash=gimli,n=16,h=3,lg_w=2,thash=simple"

# Every shape of input in runs.c, on every way of hashing it in short_hash.h.
FAST = [
    (LMS, "rv32imc", "software", ()),
    (LMS, "rv32imc", "chain", ()),
    ("lms:hash=sha256,n=24,h=9,lg_w=8", "cortex-m4", "engine", ()),
    (HSS, "cortex-m4", "software", ()),
    (HSS, "rv32imc", "merkle", ()),
    (SLH, "cortex-m4", "software", ()),
    (SLH, "cortex-m4", "software", ("sha256",)),
    (SLH, "rv32imc", "merkle", ()),
    (WIDE, "rv32imc", "software", ()),
    (WIDE, "rv32imc", "engine", ()),
    (WIDE, "cortex-m4", "engine", ("sha256", "sha512")),
    (WIDE, "rv32imc", "chain", ()),
    (SHAKE, "rv32imc", "software", ()),
    (SHAKE, "cortex-m4", "engine", ()),
    (ROBUST, "rv32imc", "chain", ()),
    (XMSS, "rv32imc", "software", ()),
    (XMSS, "cortex-m4", "engine", ()),
    (XMSS, "rv32imc", "chain", ("sha256",)),
    ("xmss:hash=sha256,n=24,h=3,lg_w=2", "cortex-m4", "software", ()),
    ("xmss:hash=sha512,n=64,h=2,lg_w=2", "cortex-m4", "software", ()),
    ("xmss:hash=shake128,n=32,h=2,lg_w=2", "cortex-m4", "software", ()),
    (SIMPLE, "rv32imc", "software", ()),
    ("ML-DSA-44", "rv32imc", "engine", ()),
]


def assert_right_answers(design):
    for vector in vectors.all_vectors(design.chosen):
        due = RunOutcome.ACCEPTED if vector.valid else RunOutcome.REJECTED
        assert Board(build(design), vector, piece_bytes=37).run().outcome == due, vector.name
    valid = vectors.specimen(design.chosen, bytes(range(250)) * 13)
    one_pass = traffic(design.chosen, bill_for(design, valid), dict(design.kinds))
    counted = Board(build(design), valid).checked_run().traffic
    assert counted == tuple(design.level.passes * words for words in one_pass)


@pytest.mark.long
@pytest.mark.parametrize(("name", "cpu", "engine", "cold"), FAST)
def test_the_speed_build_gives_the_same_answers_and_bus_words(name, cpu, engine, cold):
    assert_right_answers(Design.parse(name, cpu, engine, cold=cold, optimize="speed"))


@pytest.mark.parametrize("offset", [1, 2, 3])
@pytest.mark.parametrize(
    ("name", "engine"), [(LMS, "software"), (LMS, "chain"), (SLH, "merkle"), (SHAKE, "software")]
)
def test_the_inputs_may_lie_at_any_address(name, engine, offset):
    design = Design.parse(name, "rv32imc", engine, optimize="speed")
    valid = vectors.specimen(design.chosen, bytes(range(250)) * 13)
    assert Board(build(design), valid, skew=offset).run().outcome == RunOutcome.ACCEPTED


@pytest.mark.parametrize(
    ("name", "engine", "cold", "image_bytes", "most_cycles"),
    [
        ("LMS256H15W4", "software", (), 32, 2_600_000),
        ("SLH-DSA-SHA2-128s", "engine", (), 32, 1_000_000),
        ("SLH-DSA-SHA2-128s", "engine", ("sha256",), 32, 1_000_000),
        ("SLH-DSA-SHA2-128s", "merkle", (), 32, 220_000),
        ("LMS256H15W4", "chain", (), 32, 75_000),
        ("LMS256H15W8", "chain", (), 65_536, 450_000),
    ],
)
def test_ibex_keeps_its_budgets(name, engine, cold, image_bytes, most_cycles):
    design = Design.parse(name, "ibex-maxperf", engine, "none", cold, optimize="speed")
    assert measurement(design, image_bytes).cycles <= most_cycles


def test_the_cortex_m4_keeps_its_budget():
    design = Design.parse("SLH-DSA-SHA2-128s", "cortex-m4", hardening="none", optimize="speed")
    assert measurement(design).cycles <= 6_000_000
    for hardening in ("none", "twice"):
        assert len(build(replace(design, hardening=hardening)).code) <= 10_000


@pytest.mark.long
@pytest.mark.parametrize(
    ("cpu", "engine", "prehash", "most_cycles_a_byte"),
    [
        ("cortex-m4", "software", None, 40),
        ("ibex-maxperf", "software", None, 65),
        ("cortex-m4", "software", "SHA2-384", 100),
        ("ibex-maxperf", "software", "SHA2-384", 115),
        ("ibex-maxperf", "engine", "SHA2-384", 1.2),
    ],
)
def test_a_long_image_keeps_its_budget(cpu, engine, prehash, most_cycles_a_byte):
    design = Design.parse(LMS, cpu, engine, "none", optimize="speed", prehash=prehash)
    short, long = (measurement(design, kib << 10).cycles for kib in (1, 129))
    assert (long - short) / (128 << 10) <= most_cycles_a_byte


@pytest.mark.parametrize("cpu", ["cortex-m4", "rv32imc"])
@pytest.mark.parametrize("prehash", ["SHA2-256", "SHA2-512"])
def test_the_speed_builds_sha2_gives_hashlibs_digest(prehash, cpu):
    """A specimen signs the digest that hashlib gives. The lengths straddle each padding."""
    design = Design.parse(SIMPLE, cpu, hardening="none", optimize="speed", prehash=prehash)
    for length in (0, 55, 56, 63, 64, 111, 112, 127, 128, 129, 1000, 1001, 1002, 1003):
        image = random.Random(length).randbytes(length)
        valid = vectors.specimen(design.chosen, image, design.prehash)
        board = Board(build(design), valid, skew=length % 4)
        assert board.run().outcome == RunOutcome.ACCEPTED, length


@pytest.mark.parametrize("cpu", ["cortex-m4", "rv32imc"])
def test_the_host_can_compress_the_blocks_of_chains_in_the_emulators_place(cpu):
    design = Design.parse(SLH, cpu, optimize="speed")
    binary, valid = build(design), vectors.specimen(design.chosen)
    boots = {mode: Board(binary, valid, outside=mode).checked_run() for mode in Outside}
    ran = {mode: sum(x.runs * len(x.code) for x in boot.blocks) for mode, boot in boots.items()}
    assert ran[Outside.ALL_CALLS] < ran[Outside.REPEATS] < ran[Outside.NO_CALLS] / 3
    assert boots[Outside.REPEATS].stack_bytes == boots[Outside.NO_CALLS].stack_bytes


def test_a_hook_that_leads_to_hardware_can_have_the_blocks_of_chains():
    def calls_of_the_hook(flags):
        binary = build(edited(LMS, flags=flags, optimize="speed"))
        rows = {row.function: row.calls for row in function_times(binary)}
        return rows["pqb_port_sha256_words"]

    assert calls_of_the_hook("-DPQB_OWN_SHA256=1") > 10 * calls_of_the_hook("")


def on_one_state(name, kind, optimize="size", **unit):
    unit |= {"kind": kind, "states": 1} | {
        f"{term}_cycles": 1 for term in ("block", "call", "byte")
    }
    units = dict.fromkeys(("sha256", "sha512", "keccak", "gimli"), unit | {"run_cycles": 1})
    return Design.parse(name, device={"clock_mhz": 1, "cpu": "rv32imc"} | units, optimize=optimize)


@pytest.mark.long
@pytest.mark.parametrize(
    "design",
    [
        on_one_state(HSS, "engine"),
        on_one_state(LMS, "chain", "speed"),
        on_one_state(SLH, "merkle"),
        on_one_state(WIDE, "engine", "speed"),
        on_one_state(WIDE, "engine", restores_state=False),
        on_one_state("slh-dsa:hash=shake,n=16,h=2,d=1,a=2,k=40,lg_w=8", "engine"),
        on_one_state(SHAKE, "engine", "speed"),
        on_one_state(ROBUST, "engine"),
        on_one_state(XMSS, "chain"),
        on_one_state(SIMPLE, "engine"),
        on_one_state("ML-DSA-44", "engine"),
        on_one_state("ML-DSA-87", "engine", "speed"),
    ],
    ids=lambda design: f"{design.label.name} {design.label.engine} {design.label.optimize}",
)
def test_an_engine_with_one_state_is_never_asked_for_two(design):
    assert_right_answers(design)


def test_an_engine_with_one_state_refuses_the_driver_for_two():
    design = on_one_state(HSS, "engine")
    for_two = build(replace(design, one_state=frozenset()))
    valid = vectors.specimen(design.chosen)
    assert Board(for_two, valid).run().outcome == RunOutcome.ACCEPTED
    assert Board(replace(for_two, design=design), valid).run().outcome == RunOutcome.CRASHED


def test_the_input_that_waits_is_counted_as_ram():
    name = "SLH-DSA-SHAKE-128s"
    design = Design.parse(name, device="opentitan")
    for_two = footprint_of(replace(design, one_state=frozenset()))
    chain_ends = 35 * 16
    extra = rom.footprint(name, device="opentitan").ram_bytes - for_two.ram_bytes
    assert chain_ends < extra < chain_ends + 160


def test_a_unit_has_one_state_or_two():
    with pytest.raises(InputError, match="states"):
        load_device("opentitan").changed(keccak={"states": 0})
