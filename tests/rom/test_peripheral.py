"""A vendor's hash peripheral. Both models of it end a run at any misuse."""

import json
import shutil
import subprocess
from dataclasses import replace

import pytest
from click.testing import CliRunner

from pqboot import InputError, reference, rom
from pqboot.cli.rom import command
from pqboot.rom import steering, vectors
from pqboot.rom.bench import Board, Outside
from pqboot.rom.binary import build
from pqboot.rom.design import Design
from pqboot.rom.simulator import RunOutcome
from rom.test_flash import check_reads_once

LMS = "lms:hash=sha256,n=16,h=2,lg_w=2"
WIDE_SLH = "slh-dsa:hash=sha2,n=24,h=4,d=2,a=2,k=3,lg_w=2"
COMPACT = "sphincs+c:hash=sha2,n=16,h=2,d=1,a=3,k=4,lg_w=2"
VERIFIERS = {
    "lms": ("lms:hash=sha256,n=32,h=2,lg_w=1", {}),
    "lms-sha384": (LMS, {"prehash": "SHA2-384"}),
    "lms-sha224": (LMS, {"prehash": "SHA2-224"}),
    "hss": ("hss:hash=sha256,n=24,h=2+2,lg_w=1+4", {}),
    "xmss": ("xmss:hash=sha512,n=64,h=2,lg_w=2", {}),
    "xmss-simple": ("xmss:hash=sha256,n=24,h=4,d=2,lg_w=2,thash=simple", {}),
    "slh-dsa": ("slh-dsa:hash=sha2,n=16,h=2,d=1,a=2,k=40,lg_w=4", {}),
    "slh-dsa-wide": (WIDE_SLH, {}),
    "slh-dsa-only-sha256": (WIDE_SLH, {"peripheral_hashes": ["sha256"]}),
    "slh-dsa-only-sha512": (WIDE_SLH, {"peripheral_hashes": ["sha512"]}),
    "slh-dsa-shake": ("slh-dsa:hash=shake,n=16,h=2,d=1,a=2,k=3,lg_w=2", {"prehash": "SHA2-256"}),
    "sphincs-robust": (f"sphincs+:{WIDE_SLH.partition(':')[2]},thash=robust,version=3.1", {}),
    "fors+c": (f"{COMPACT},zero_bits=4", {}),
    "pors+fp": (f"{COMPACT},auth_nodes=10", {}),
    "ml-dsa": ("ML-DSA-44", {"prehash": "SHA2-512"}),
}
PROFILE = """
base = "cortex-m4"
[peripheral]
sha256 = { call_cycles = 1000, block_cycles = 70, update_cycles = 3 }
"""


@pytest.fixture
def chip(tmp_path):
    path = tmp_path / "chip.toml"
    path.write_text(PROFILE)
    return str(path)


def designs():
    """Each verifier that really uses the peripheral, once."""
    found = {}
    for key, (name, options) in VERIFIERS.items():
        for placement in ("image", "all"):
            for optimize, cpu in (("size", "cortex-m4"), ("speed", "rv32imc")):
                design = Design.parse(name, cpu, optimize=optimize, peripheral=placement, **options)
                if design.placement == placement:
                    marks = [] if key == "hss" else [pytest.mark.long]
                    found[key, design] = pytest.param(
                        design, id=f"{key}-{placement}-{optimize}", marks=marks
                    )
    return list(found.values())


@pytest.mark.parametrize("design", designs())
def test_its_answers_and_its_reads_of_flash(design):
    binary = build(design)
    for vector in vectors.all_vectors(design.chosen, design.prehash):
        Board(binary, vector, outside=Outside.REPEATS).check()
    valid = vectors.specimen(design.chosen, bytes(range(251)) * 3, design.prehash)
    for piece_bytes, skew in ((1, 0), (63, 1), (64, 2), (129, 3), (4096, 1)):
        Board(binary, valid, piece_bytes, Outside.REPEATS, skew=skew).check()
    check_reads_once(design)
    short = Board(binary, vectors.specimen(design.chosen, b"", design.prehash)).timed_run()
    extra = sum(work["updates"] - work["hashes"] for work in short.driver.values())
    assert extra <= 2 * design.level.passes  # only the head of a message can outgrow its room


def test_the_bench_ends_a_run_that_starts_a_second_hash(monkeypatch):
    design = Design.parse(LMS, peripheral="all")
    sources = design.sources()
    sources["lms_room.h"] = sources["lms_room.h"].replace("PQB_ROM_CHAINS * PQB_MAX_N", "0")
    monkeypatch.setattr(Design, "sources", lambda design: sources)
    boot = Board(build.__wrapped__(design), vectors.specimen(design.chosen)).run()
    assert boot.outcome == RunOutcome.CRASHED


@pytest.mark.parametrize("optimize", ["size", "speed"])
def test_the_drivers_work_is_what_the_reference_counts(optimize):
    design = Design.parse("LMS256H5W4", peripheral="all", hardening="none", optimize=optimize)
    valid = vectors.specimen(design.chosen, bytes(32))
    seen = reference.verify(design.chosen, valid.public_key, valid.signature, valid.image).counters
    work = Board(build(design), valid).timed_run().driver["sha256"]
    assert work == {
        "hashes": seen.total.calls,
        "updates": seen.total.calls,
        "blocks": seen.compressions,
    }


def test_an_image_takes_two_updates_for_each_piece_and_one_with_a_prehash():
    for prehash, updates, blocks in ((None, 2 * 64 + 1, 1025), ("SHA2-256", 64, 1025)):
        design = Design.parse(LMS, peripheral="image", hardening="none", prehash=prehash)
        work = steering.run_at(design, 65536, 100).driver
        assert work == {"sha256": {"hashes": 1, "updates": updates, "blocks": blocks}}


def test_the_work_of_an_image_too_large_to_run_is_extended(monkeypatch):
    design = Design.parse(LMS, peripheral="image")
    made = steering.run_at.__wrapped__(design, 1 << 18, 100)
    monkeypatch.setattr(steering, "MOST_RUN_BYTES", 1 << 16)
    assert steering.run_at.__wrapped__(design, 1 << 18, 100) == made


def test_a_device_gives_the_functions_the_placement_and_the_prices(chip):
    assert Design.parse(LMS, device=chip).label.peripheral == "image (sha256)"
    assert Design.parse(WIDE_SLH, device=chip, peripheral="all").label.peripheral == "all (sha256)"
    assert Design.parse(WIDE_SLH, device=chip) == Design.parse(WIDE_SLH, device="cortex-m4")
    row = rom.measure(LMS, device=chip, message_bytes=4096).iloc[0]
    assert row.driver_cycles == 1000 * 2 + 70 * row.driver_blocks + 3 * row.driver_updates
    assert row.cycles_with_driver == row.cycles + row.driver_cycles
    assert rom.measure(LMS, peripheral="image").driver_cycles[0] is None


def test_all_leaves_the_software_hash_out_and_image_keeps_it():
    functions = {
        use: build(Design.parse(LMS, peripheral=use)).functions for use in ("all", "image")
    }
    assert "pqb_sha256_block" in functions["image"]
    assert "pqb_sha256_block" not in functions["all"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"peripheral": "chains"}, "peripheral = 'chains'"),
        ({"peripheral": "all", "engine": "chain"}, "not both"),
        ({"peripheral": "all", "device": "cortex-m4"}, r"no \[peripheral\] table"),
        ({"peripheral": "all", "peripheral_hashes": ["keccak"]}, "peripheral_hashes = 'keccak'"),
        ({"peripheral_hashes": ["sha256"]}, "also give the peripheral"),
        ({"peripheral": "all", "cpu": "rv32imc", "simulator": "rtl"}, "no model of a vendor's"),
    ],
)
def test_what_cannot_be_built_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        rom.measure(LMS, **options)


def test_the_command_says_what_its_figures_leave_out():
    arguments = ["measure", LMS, "ML-DSA-44", "--peripheral", "all", "--format", "json"]
    result = CliRunner().invoke(command, arguments)
    assert [row["peripheral"] for row in json.loads(result.stdout)] == ["all (sha256)", None]
    assert "its code, stack and instructions are left out" in result.stderr
    assert "ML-DSA-44 hashes in software" in result.stderr


FAILURES = ["failed start", "failed update", "failed finish"]


@pytest.mark.parametrize(("hardening", "accepted"), [("twice", False), ("none", True)])
def test_only_hardening_keeps_a_skip_from_hiding_a_failed_driver(hardening, accepted):
    options = {"peripheral": "image", "hardening": hardening}
    found = rom.faults(LMS, coverage="sampled", samples=0, inputs=FAILURES, **options)
    assert found.inputs == 3
    assert bool(found.accepting) == accepted


def make(folder, *arguments):
    return subprocess.run(["make", "-s", *arguments], cwd=folder, capture_output=True, text=True)


# It fails one call, each in turn. After that it must hear nothing until the next pass.
FAILING_IN_TURN = """
#include <stdlib.h>
#include "boot.h"
#include "selftest.h"
#define pqb_peripheral_start model_start
#define pqb_peripheral_update model_update
#define pqb_peripheral_finish model_finish
#include "selftest/peripheral_model.c"
#undef pqb_peripheral_start
#undef pqb_peripheral_update
#undef pqb_peripheral_finish

static long calls, failing, booted;
static bool passes(bool done)
{
    if (!done || (failing && calls >= failing))
        abort();
    return ++calls != failing || refuse();
}
bool pqb_peripheral_start(unsigned bits) { return passes(model_start(bits)); }
bool pqb_peripheral_update(const uint8_t *in, size_t n) { return passes(model_update(in, n)); }
bool pqb_peripheral_finish(uint8_t *digest) { return passes(model_finish(digest)); }
static void start(void) { booted++; }

int main(void)
{
    pqb_stage stage = {pqb_vectors->claim, pqb_vectors->image, pqb_vectors->image_bytes, 50, start};
    pqb_boot(&stage);
    for (long all = calls; all; all--) {
        calls = 0, failing = all;
        pqb_boot(&stage);
    }
    calls = failing = 0;
    pqb_boot(&stage);
    return booted != 2;
}
"""


@pytest.mark.long
@pytest.mark.parametrize(
    "options",
    [
        {"peripheral": "image"},
        {"peripheral": "all", "prehash": "SHA2-384", "optimize": "speed"},
        {"peripheral": "all", "prehash": "SHA3-256", "hardening": "none"},
    ],
    ids=lambda options: "-".join(options.values()),
)
def test_an_export_passes_its_self_test_and_rejects_after_any_failed_call(options, tmp_path):
    folder = rom.export(LMS, tmp_path, **options, campaign=False).folder
    sanitized = "CFLAGS=-O1 -fsanitize=address,undefined -fno-sanitize-recover=all"
    assert make(folder, "test", sanitized).stdout.startswith("passed")
    assert (
        "the hash driver alone" in make(folder, "test", "DRIVER=driver/peripheral_driver.c").stdout
    )
    (folder / "failing.c").write_text(FAILING_IN_TURN)
    files = [*folder.glob("src/*.c"), *folder.glob("selftest/sha*.c"), "selftest/vectors.c"]
    subprocess.run(["cc", "-Isrc", "-Iselftest", *files, "failing.c"], cwd=folder, check=True)
    subprocess.run([folder / "a.out"], check=True)


@pytest.mark.long
def test_the_self_test_finds_a_driver_that_needs_aligned_input(tmp_path):
    folder = rom.export(LMS, tmp_path, peripheral="image", prefix="fw", campaign=False).folder
    model = (folder / "selftest/fw_peripheral_model.c").read_text()
    aligning = "    data -= (uintptr_t)data % 4;\n    unit.length +="
    for text, verdict in (
        (model, "passed"),
        (model.replace("    unit.length +=", aligning), "FAILED"),
    ):
        (folder / "selftest/mine.inc").write_text(text)
        (folder / "mine.c").write_text('#include "selftest/mine.inc"\n')
        assert make(folder, "test", "DRIVER=mine.c").stdout.startswith(verdict)
    if shutil.which("arm-none-eabi-gcc"):
        assert (
            make(folder, "link", "CC=arm-none-eabi-gcc -mthumb -mcpu=cortex-m0plus").returncode == 0
        )


@pytest.mark.parametrize("key", ["fors+c", "pors+fp"])
def test_a_counter_of_zero_is_rejected_and_leaves_no_hash_open(key):
    design = Design.parse(VERIFIERS[key][0], peripheral="image")
    valid = vectors.specimen(design.chosen, bytes(1000))
    signature = valid.signature[:16] + bytes(4) + valid.signature[20:]
    board = Board(build(design), replace(valid, valid=False, signature=signature))
    # The driver's blocks are counted at its finish. R, the key and the counter add one.
    assert board.timed_run().driver["sha256"]["blocks"] == 17
