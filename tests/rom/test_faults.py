"""The skip campaign: it must break the weak builds before its silence about the default counts."""

import json

import numpy as np
import pytest
from click.testing import CliRunner
from patching import ROM_AT, with_code

from pqboot import InputError, rom
from pqboot.base.bundled import native_text
from pqboot.cli import main
from pqboot.rom import vectors
from pqboot.rom.bench import Board, Outside
from pqboot.rom.binary import build
from pqboot.rom.design import Design
from pqboot.rom.hardening import DEFAULT, LEVELS
from pqboot.rom.memory import ram_for
from pqboot.rom.simulator import EmulationError, RunOutcome

LMS = "lms:hash=sha256,n=16,h=2,lg_w=2"
FAR_MISS = "image with a bit flipped"
cpus = pytest.mark.parametrize("cpu", ["cortex-m4", "rv32imc"])


def let_in(found):
    return {row.input for row in found.by_input if row.skips["accepted"]}


@cpus
@pytest.mark.long
def test_no_single_skip_boots_an_invalid_image_by_default(cpu):
    found = rom.faults(LMS, cpu, coverage="exhaustive")
    assert (found.skips["accepted"], found.accepting) == (0, [])
    assert found.claim.endswith("these inputs, each fitted one within its window")
    assert len(found.by_input) == found.inputs > found.by_kind[0].inputs == 7
    for row in found.by_input:
        ended = sum(row.skips[outcome.name.lower()] for outcome in RunOutcome)
        assert row.skips["possible"] == row.skips["tried"] == ended
    assert all(found.skips[end] for end in ("rejected", "crashed", "strayed", "hung", "stopped"))


@cpus
def test_the_unhardened_build_is_broken_on_every_fixed_input(cpu):
    found = rom.faults(LMS, cpu, hardening="none", samples=0, inputs=["fixed"])
    assert len(let_in(found)) >= 6
    (callers_test,) = (
        number
        for number, line in enumerate(native_text("rom/verifier/boot.c").splitlines(), 1)
        if "PQB_ROM_ACCEPTED" in line
    )
    places = {(row["function"], row["line"]) for row in found.accepting}
    assert ("pqb_boot", f"boot.c:{callers_test}") in places


@cpus
def test_no_level_with_one_pass_holds(cpu):
    assert [name for name, level in LEVELS.items() if level.passes == 1] == ["none", "compare"]
    assert LEVELS[DEFAULT].passes == 2 and not LEVELS[DEFAULT].hashes_image_once
    near = {"chain advanced a step", "image with a piece inserted"}
    found = rom.faults(LMS, cpu, hardening="compare", coverage="sampled", samples=0, inputs=near)
    assert let_in(found) == near


@pytest.mark.parametrize(("hardening", "fooled"), [("compare", True), (DEFAULT, False)])
def test_one_lost_store_to_an_engine_hides_four_inserted_bytes_from_one_pass(hardening, fooled):
    design = Design.parse(LMS, engine="merkle", hardening=hardening)
    misses = vectors.near_misses(design.chosen, vectors.specimen(design.chosen))
    (longer,) = (vector for vector in misses if "4 bytes" in vector.name)
    board = Board(build(design), longer, ram=ram_for(1000), most_blocks=20_000)
    hashing_the_image = board.trace()[:2000]
    when = np.flatnonzero(
        [board.binary.function_at(at) == "pqb_engine_update" for at in hashing_the_image]
    )
    assert (RunOutcome.ACCEPTED in board.glitch(when)) == fooled


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("xmss:hash=sha256,n=16,h=2,lg_w=1", {"inputs": ["chain advanced a step"]}),
        ("slh-dsa:hash=sha2,n=16,h=2,d=1,a=2,k=2,lg_w=1", {"cpu": "rv32imc", "inputs": ["fixed"]}),
        ("ML-DSA-44", {"inputs": ["response at the bound"]}),
        (LMS, {"emulate_hash": True, "inputs": ["image with a piece inserted"]}),
    ],
)
def test_a_sample_finds_no_accepting_skip(name, options):
    found = rom.faults(name, coverage="sampled", samples=20, **options)
    assert found.skips["accepted"] == 0 < found.skips["tried"]
    assert found.claim.endswith("among those sampled")
    assert found.hash_emulated == ("emulate_hash" in options)


@cpus
def test_a_valid_boot_can_be_resumed_at_every_instruction(cpu):
    design = Design.parse(LMS, cpu)
    board = Board(
        build(design), vectors.specimen(design.chosen), 64, Outside.ALL_CALLS, ram_for(1000)
    )
    everywhere = np.arange(len(board.trace()))
    assert set(board.glitch(everywhere, skip=False)) == {RunOutcome.ACCEPTED}


def test_a_campaign_whose_control_fails_reports_nothing(monkeypatch):
    monkeypatch.setattr(
        Board, "glitch", lambda _, when, skip=True: np.full(len(when), RunOutcome.REJECTED)
    )
    with pytest.raises(EmulationError, match="the control failed"):
        rom.faults(LMS)


@cpus
def test_merging_runs_changes_no_outcome(cpu):
    design = Design.parse(LMS, cpu, hardening="none")
    wrong = vectors.near_misses(design.chosen, vectors.specimen(design.chosen))[-1]
    board = Board(build(design), wrong, 64, Outside.ALL_CALLS, ram_for(1000), most_blocks=20_000)
    stepping = [build(design).function_at(address) == "pqb_chain" for address in board.trace()]
    when = stepping.index(True) + np.arange(150)
    alone = [board.glitch(when[at : at + 1])[0] for at in range(len(when))]
    assert board.glitch(when).tolist() == alone
    assert {RunOutcome.ACCEPTED, RunOutcome.REJECTED, RunOutcome.CRASHED} <= set(alone)


@cpus
def test_a_skip_does_what_a_nop_in_the_binary_does(cpu):
    """For instructions that run once. This reaches IT blocks without the bench's ITSTATE."""
    design = Design.parse(LMS, cpu, hardening="none")
    binary, valid = build(design), vectors.specimen(design.chosen, b"image")
    setting = 64, Outside.ALL_CALLS, ram_for(1000), 20_000
    board = Board(binary, valid, *setting)
    addresses, firsts, runs = np.unique(board.trace(), return_index=True, return_counts=True)
    once = sorted(zip(firsts[runs == 1], addresses[runs == 1].tolist(), strict=True))
    patched = []
    for _, address in once:
        first = int.from_bytes(binary.code[address - ROM_AT :][:2], "little")
        if cpu == "cortex-m4":
            nop = "aff30080" if first >= 0xE800 else "00bf"
        else:
            nop = "13000000" if first & 3 == 3 else "0100"
        patched.append(Board(with_code(binary, address, nop), valid, *setting).run().outcome)
    skipped = board.glitch(np.array([position for position, _ in once]))
    assert 20 < patched.count(RunOutcome.ACCEPTED) < len(patched) - 100
    for by_skip, by_nop in zip(skipped, patched, strict=True):
        if by_nop != RunOutcome.HUNG:  # a NOP stays, and so can keep a loop from ever ending
            assert (by_skip == RunOutcome.ACCEPTED) == (by_nop == RunOutcome.ACCEPTED)


@pytest.mark.parametrize(("hardening", "status"), [("none", 1), (DEFAULT, 0)])
def test_the_command_answers_with_its_exit_status(hardening, status):
    words = [
        "rom",
        "faults",
        LMS,
        "--hardening",
        hardening,
        "--input",
        FAR_MISS,
        "--coverage=sampled",
    ]
    result = CliRunner().invoke(main, [*words, "--format=json"])
    (record,) = json.loads(result.stdout)
    assert result.exit_code == status == bool(record["skips_accepted"])
    assert ("pqb_boot boot.c:" in record["accepting"]) == bool(status)
    assert ("boot.c:" in CliRunner().invoke(main, words).stdout) == bool(status)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"inputs": ["nothing"]}, FAR_MISS),
        ({"coverage": "some"}, "auto, exhaustive, sampled"),
        ({"samples": -1}, "samples"),
        ({"engine": "chain", "emulate_hash": True}, "no software hash"),
    ],
)
def test_bad_input_is_named(options, complaint):
    with pytest.raises(InputError, match=complaint):
        rom.faults(LMS, **options)
