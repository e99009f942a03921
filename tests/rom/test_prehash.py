"""A verifier that hashes the image itself."""

import json
import subprocess
from dataclasses import replace

import pytest
from click.testing import CliRunner

from pqboot import InputError, rom
from pqboot.cli import main
from pqboot.model.primitives import PREHASHES
from pqboot.rom import vectors
from pqboot.rom.bench import Board
from pqboot.rom.binary import build
from pqboot.rom.design import Design

LMS = "lms:hash=sha256,n=16,h=2,lg_w=2"
SLH = "slh-dsa:hash=shake,n=16,h=4,d=2,a=3,k=4,lg_w=2"


@pytest.mark.long
@pytest.mark.parametrize("engine", ["software", "engine"])
@pytest.mark.parametrize("prehash", PREHASHES)
def test_each_hash_gives_hashlibs_digest_however_the_image_is_cut(prehash, engine):
    design = Design.parse(LMS, engine=engine, prehash=prehash)
    binary = build(design)
    for vector in vectors.all_vectors(design.chosen, design.prehash):
        if "image" in vector.name or "pre-hash" in vector.name:
            for piece_bytes in (7, 1024):
                assert Board(binary, vector, piece_bytes).run().outcome.name == (
                    "ACCEPTED" if vector.valid else "REJECTED"
                ), vector.name


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "engine", "prehash"),
    [
        (LMS, {"sha512": "engine"}, "SHA2-384"),
        (SLH, "merkle", "SHAKE-256"),
        ("ML-DSA-44", "software", "SHA3-384"),
    ],
)
def test_an_export_tests_its_pre_hash(name, engine, prehash, tmp_path):
    rom.export(name, tmp_path, engine=engine, prehash=prehash, campaign=False)
    command = ["make", "-C", tmp_path, "test", "CC=gcc", "CFLAGS=-O0 -Wpedantic -Wshadow"]
    tested = subprocess.run(command, capture_output=True, text=True)
    assert tested.returncode == 0, tested.stderr
    assert f"--prehash {prehash}" in (tmp_path / "README.md").read_text()
    listed = json.loads((tmp_path / "selftest" / "vectors.json").read_text())
    assert {row["hashed_with"] for row in listed} == {prehash}


def test_its_code_is_counted_unless_an_engine_does_the_work():
    arguments = ["rom", "measure", LMS, "--prehash", "sha-384", "--format=json"]
    (row,) = json.loads(CliRunner().invoke(main, arguments).stdout)
    assert row["prehash"] == "SHA2-384"
    constants = 80 * 8
    on_engine = rom.footprint(LMS, engine={"sha512": "engine"}, prehash="SHA2-384")
    assert row["code_bytes"] - constants > on_engine.code_bytes > rom.footprint(LMS).code_bytes


def test_a_claim_that_names_a_pre_hash_of_its_own_is_refused():
    design = Design.parse(SLH, prehash="SHA2-256")
    valid = vectors.specimen(design.chosen, prehash=design.prehash)
    assert Board(build(design), valid).run().outcome.name == "ACCEPTED"
    assert Board(build(design), replace(valid, prehash=1)).run().outcome.name == "REJECTED"


def test_no_sampled_skip_gets_an_image_past_the_pre_hash():
    found = rom.faults(LMS, prehash="SHA2-224", samples=0, inputs=["image with a piece inserted"])
    assert found.skips["rejected"] > 0
    assert not found.accepting


def test_an_unknown_hash_is_refused():
    with pytest.raises(InputError, match="prehash"):
        rom.footprint(LMS, prehash="md5")
