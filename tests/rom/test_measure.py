"""The cross-compiled verifier: its answers, its budgets, and its bus words beside the model's."""

import json
import subprocess
import sys
from dataclasses import replace

import pytest
from click.testing import CliRunner
from patching import with_code

from pqboot import InputError, parameter_set, reference, rom
from pqboot.base.records import flat
from pqboot.cli import main
from pqboot.devices.engines import Kind
from pqboot.devices.pricing import usage
from pqboot.devices.traffic import traffic
from pqboot.model.work import without_midstates
from pqboot.rom import vectors
from pqboot.rom.bench import Board
from pqboot.rom.binary import build
from pqboot.rom.design import Design
from pqboot.rom.measuring import footprint_of, measurement
from pqboot.rom.simulator import EmulationError, RunOutcome, Vector

LMS = "lms:hash=sha256,n=16,h=2,lg_w=2"
HSS = "hss:hash=shake256,n=24,h=2+3,lg_w=3+1"
SLH = "slh-dsa:hash=sha2,n=24,h=6,d=2,a=3,k=4,lg_w=2"
ROBUST = "sphincs+:version=3.1,thash=robust,hash=shake,n=16,h=4,d=2,a=3,k=5,lg_w=3"
XMSS = "xmss:hash=sha256,n=32,h=4,d=2,lg_w=2"

# Between them, every scheme, hash family, processor and kind of engine.
DESIGNS = [
    (LMS, "cortex-m4", "software", ()),
    (LMS, "rv32imc", "engine", ()),
    (LMS, "cortex-m4", "chain", ()),
    (HSS, "rv32imc", "merkle", ()),
    (SLH, "rv32imc", "engine", ()),
    (SLH, "cortex-m4", "engine", ("sha256",)),
    (SLH, "cortex-m4", {"sha256": "merkle"}, ()),
    (SLH, "rv32imc", "merkle", ()),
    (ROBUST, "cortex-m4", "merkle", ()),
    (XMSS, "cortex-m4", "engine", ()),
    (XMSS, "rv32imc", "chain", ("sha256",)),
    (XMSS, "cortex-m4", "merkle", ()),
    ("xmss:hash=gimli,n=16,h=3,lg_w=2,thash=simple", "rv32imc", "software", ()),
    ("ML-DSA-44", "rv32imc", "engine", ()),
]
designs = pytest.mark.parametrize(
    "design",
    [Design.parse(name, cpu, engine, cold=cold) for name, cpu, engine, cold in DESIGNS],
    ids=lambda design: " ".join(filter(None, flat(design.label).values())),
)


@pytest.mark.parametrize(
    ("name", "code", "stack"),
    [("LMS256H15W4", 2500, 1000), ("SLH-DSA-SHA2-128s", 4000, 1500), ("ML-DSA-87", 12000, 3072)],
)
def test_the_budgets_hold(name, code, stack):
    row = flat(rom.footprint_table([name])[0])
    assert (row["cpu"], row["engine"], row["hardening"]) == ("cortex-m4", "software", "twice")
    assert 900 < row["code_bytes"] - row["code_bytes_without_hash"] < row["code_bytes"] <= code
    assert 400 < row["stack_bytes"] <= stack
    assert flat(rom.footprint(name)).items() <= row.items()


@pytest.mark.long
@designs
def test_the_binary_answers_every_vector_as_the_reference_does(design):
    peak = 0
    for vector in vectors.all_vectors(design.chosen):
        due = RunOutcome.ACCEPTED if vector.valid else RunOutcome.REJECTED
        boot = Board(build(design), vector, piece_bytes=37).run()
        assert boot.outcome == due, vector
        peak = max(peak, boot.stack_bytes)
    assert footprint_of(design).stack_bytes == peak


@pytest.mark.parametrize("name", [LMS, SLH, XMSS])
def test_the_binary_accepts_what_a_real_key_signs(name):
    chosen = parameter_set(name)
    key = reference.keygen(chosen, bytes(reference.sizes(chosen).seed_bytes))
    signature = reference.sign(key, reference.frame(chosen, b"image"), chosen.stateful).signature
    board = Board(build(Design.parse(name)), Vector("", True, key.public_key, signature, b"image"))
    assert board.run().outcome == RunOutcome.ACCEPTED


def bill_for(design, vector):
    chosen = design.chosen
    message = reference.frame(chosen, vector.image).head
    values = reference.verify(chosen, vector.public_key, vector.signature, message)
    pairs = zip(chosen.one_time_keys, values.counters.signed_values, strict=True)
    steps = sum(wots.steps_for(value) for wots, value in pairs)
    return without_midstates(chosen.verify_work(steps, len(message)), design.cold)


@designs
@pytest.mark.parametrize("image_bytes", [0, 33, 1500])
def test_the_bus_words_are_the_models(design, image_bytes):
    valid = vectors.specimen(design.chosen, bytes(image_bytes))
    boot = Board(build(design), valid).checked_run()
    one_pass = traffic(design.chosen, bill_for(design, valid), dict(design.kinds))
    counted = boot.traffic
    assert counted == tuple(design.level.passes * words for words in one_pass)
    assert all(counted) == design.has_engine


@pytest.mark.long
@pytest.mark.parametrize("kind", ["engine", "chain", "merkle"])
@pytest.mark.parametrize("name", ["LMS256H10W4", "SLH-DSA-SHA2-128s", "XMSS-SHA2_10_256"])
def test_the_bytes_that_are_priced_are_those_that_cross_the_bus(name, kind):
    design = Design.parse(name, engine=kind, hardening="none")
    valid = vectors.specimen(design.chosen, bytes(1000))
    commands, written, read = Board(build(design), valid).checked_run().traffic
    used = usage(bill_for(design, valid), {"sha256": Kind(kind)})
    priced = sum(count for use, count in used.items() if use.term.endswith("byte"))
    # A generic engine's "run" is the setting aside of a hash, which two channels make needless.
    commanded = ("call",) if kind == "engine" else ("call", "run")
    transfers = sum(count for use, count in used.items() if use.term in commanded)
    # The price leaves out a seed's set-up, and the rounding of each input up to a word.
    assert 0 <= commands - transfers <= 3
    assert 0 <= 4 * (written + read) - priced <= 32 + 2 * transfers


@pytest.mark.parametrize("cpu", ["cortex-m4", "rv32imc"])
def test_instructions_counted_by_block_equal_those_counted_one_by_one(cpu):
    design = Design.parse(LMS, cpu)
    board = Board(build(design), vectors.specimen(design.chosen))
    boot, traced = board.run(), len(board.trace())
    _, instructions, cycles, *_ = boot.timed()
    # A trace leaves out what fails its condition: at most four for each IT instruction.
    its = sum(each.runs * each.code[1::2].count(0xBF) for each in boot.blocks) * (
        cpu == "cortex-m4"
    )
    assert traced <= instructions <= traced + 4 * its < 1.02 * traced
    assert instructions < cycles < 2 * instructions


@pytest.mark.parametrize(
    "name",
    [
        "LMS_SHA256_M32_H25/LMOTS_SHA256_N32_W8",
        "SLH-DSA-SHAKE-256-24",
        "slh-dsa:hash=sha2,n=16,h=90,d=3,a=30,k=3,lg_w=1",
        "xmss:hash=sha512,n=64,h=60,d=2,lg_w=2",
    ],
)
def test_sets_that_nobody_could_sign_for_here_get_a_valid_signature(name):
    chosen = parameter_set(name)
    made = vectors.specimen(chosen)
    message = reference.frame(chosen, made.image)
    assert reference.verify(chosen, made.public_key, made.signature, message)
    assert made == vectors.specimen(chosen)


@pytest.mark.parametrize(
    ("code", "outcome"),
    [("fee7", "hung"), ("30bf", "hung"), ("00de", "crashed"), ("01300047", "strayed")],
    ids=["b .", "wfi", "udf", "a jump into the verifier's RAM"],
)
def test_a_hang_or_crash_is_never_taken_for_a_rejection(code, outcome):
    design = Design.parse(LMS)
    broken = with_code(build(design), build(design).functions["pqb_rom_init"], code)
    with pytest.raises(EmulationError, match=f"ended as {outcome}, not rejected"):
        Board(broken, vectors.decoy(design.chosen), most_blocks=10_000).checked_run()


@pytest.mark.parametrize(("name", "context"), [(LMS, b"x"), (SLH, bytes(256))])
def test_a_context_that_the_scheme_cannot_take_is_refused_at_once(name, context):
    design = Design.parse(name)
    boot = Board(build(design), replace(vectors.specimen(design.chosen), context=context)).run()
    assert boot.outcome == RunOutcome.REJECTED
    assert boot.timed().instructions < 200


def test_the_command_prints_what_the_api_gives():
    result = CliRunner().invoke(main, ["rom", "measure", LMS, "--engine=chain", "--format=json"])
    assert json.loads(result.stdout) == [flat(measurement(Design.parse(LMS, engine="chain")))]
    assert rom.measure(LMS, engine="chain").to_dict("records") == json.loads(result.stdout)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"sets": "RSA-3072"}, "baseline only"),
        ({"cpu": "z80"}, "cortex-m4, cortex-m33, rv32imc"),
        ({"engine": "stream"}, "software, engine, chain, merkle"),
        ({"hardening": "max"}, "none, compare, image-once, twice"),
        ({"engine": "chain", "device": "ibex-sha2"}, "not both"),
        ({"message_bytes": "1GiB"}, "message_bytes"),
    ],
)
def test_bad_input_is_named(options, complaint):
    with pytest.raises(InputError, match=complaint):
        rom.measure(**{"sets": LMS} | options)


@pytest.mark.parametrize("words", [["measure"], ["faults"], ["export", "-o", "out"]])
def test_without_the_extra_the_commands_say_how_to_install_it(words, tmp_path):
    script = (
        "import sys\n"
        "sys.modules.update(dict.fromkeys(['capstone', 'elftools', 'unicorn', 'ziglang']))\n"
        "import pqboot.cli, pqboot.rom\n"
        "assert not pqboot.rom.available(); pqboot.cli.main()"
    )
    command = [sys.executable, "-c", script, "rom", *words, LMS]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 2
    assert 'pip install ".[rom]"' in result.stderr
    assert not list(tmp_path.iterdir())
