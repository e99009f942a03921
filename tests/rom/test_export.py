"""An exported folder, built away from the checkout as a firmware team would build it."""

import json
import shlex
import subprocess
import sys

import pytest
from click.testing import CliRunner
from elftools.elf.elffile import ELFFile

from pqboot import InputError, parameter_set, rom
from pqboot.base.cache import cache_folder
from pqboot.cli import main
from pqboot.keys.framing import Framing, RawSignature
from pqboot.keys.verifying import verify_raw

LMS = "lms:hash=sha256,n=16,h=2,lg_w=2"
CLANG = shlex.join([sys.executable, "-m", "ziglang", "cc"])
FUSSY = "-Wpedantic -Wshadow -Wvla -Wconversion -Wno-sign-conversion"

BUILDS = [
    (LMS, "software", "-O0 -fsanitize=address,undefined -fno-sanitize-recover=all"),
    ("hss:hash=shake256,n=24,h=2+3,lg_w=3+1", "merkle", "-O0"),
    ("slh-dsa:hash=sha2,n=24,h=6,d=2,a=3,k=4,lg_w=2", {"sha256": "merkle"}, "-O2"),
    ("xmss:hash=sha256,n=32,h=4,d=2,lg_w=2", "engine", "-Os"),
    ("ML-DSA-87", "software", "-O2"),
]


def make(folder, *words):
    return subprocess.run(["make", "-C", folder, *words], capture_output=True, text=True)


def missing_symbols(folder):
    symbols = [
        symbol
        for path in (folder / "build").glob("*.o")
        for symbol in ELFFile.load_from_path(path).get_section_by_name(".symtab").iter_symbols()
    ]
    defined = {symbol.name for symbol in symbols if symbol["st_shndx"] != "SHN_UNDEF"}
    assert "pqb_rom_final" in defined
    return {symbol.name for symbol in symbols} - defined - {"_GLOBAL_OFFSET_TABLE_"}


@pytest.mark.long
@pytest.mark.parametrize(("name", "engine", "flags"), BUILDS)
def test_it_passes_its_self_test_and_needs_no_library(name, engine, flags, tmp_path):
    exported = rom.export(name, tmp_path, engine=engine, campaign=False)
    tested = make(tmp_path, "test", "CC=gcc", f"CFLAGS={flags} {FUSSY}")
    assert tested.returncode == 0, tested.stderr
    assert f"passed: {exported.valid_vectors + exported.invalid_vectors} vectors" in tested.stdout
    built = make(tmp_path, "objects", "CC=gcc", f"CFLAGS={flags.split()[0]} {FUSSY}")
    assert built.returncode == 0, built.stderr
    assert not missing_symbols(tmp_path)


@pytest.mark.parametrize("name", [LMS, "lms:hash=shake256,n=16,h=2,lg_w=2"])
def test_the_speed_build_links_without_optimization(name, tmp_path):
    rom.export(name, tmp_path, optimize="speed", campaign=False)
    tested = make(tmp_path, "test", "CC=gcc", "CFLAGS=-O0")
    assert tested.returncode == 0, tested.stderr


def test_it_passes_its_self_test_under_clang(tmp_path, monkeypatch):
    monkeypatch.setenv("ZIG_GLOBAL_CACHE_DIR", str(cache_folder() / "zig"))
    rom.export(LMS, tmp_path, campaign=False)
    tested = make(tmp_path, "test", f"CC={CLANG}", f"CFLAGS=-O2 {FUSSY}")
    assert tested.returncode == 0, tested.stderr


@pytest.mark.parametrize(
    ("file", "check", "slip", "caught_by"),
    [
        ("port.c", "size_t i = 0; i < length", "size_t i = 0; i < length - 1", "valid"),
        (
            "lms.c",
            "(ctx, key + 4) != want->ots_type",
            "(ctx, key) == 0",
            "key of another one-time type",
        ),
        ("pqboot_rom.c", "== PQB_ROM_SIG", ">= PQB_ROM_SIG", "signature a byte long"),
        (
            "pqboot_rom.c",
            "claim->signature_bytes ==",
            "(uint16_t)claim->signature_bytes ==",
            "signature 65536 bytes long",
        ),
    ],
)
def test_the_self_test_catches_a_broken_verifier(file, check, slip, caught_by, tmp_path):
    rom.export(LMS, tmp_path, campaign=False)
    source = tmp_path / "src" / file
    source.write_text(source.read_text().replace(check, slip))
    tested = make(tmp_path, "test", "CC=gcc", "CFLAGS=-O0")
    assert tested.returncode != 0
    assert f"the wrong answer to '{caught_by}'" in tested.stdout


def test_the_folder_has_only_what_the_set_needs_and_says_what_it_is(tmp_path):
    folder = tmp_path / "new" / "verifier"
    result = CliRunner().invoke(main, ["rom", "export", LMS, "-o", str(folder), "--format=json"])
    assert json.loads(result.stdout)[0]["code_bytes"] == rom.footprint(LMS).code_bytes
    assert {path.stem for path in folder.glob("src/*.c")} == {
        *("boot", "pqboot_rom", "port", "verify", "lms", "wots", "hash", "sha256", "sha256_hook")
    }
    for text in (result.stderr, (folder / "README.md").read_text()):
        assert "no independent audit" in text
    listed = json.loads((folder / "selftest" / "vectors.json").read_text())
    assert {"leaf index 2^h", "last leaf", "empty signature"} < {row["name"] for row in listed}
    chosen = parameter_set(LMS)
    for row in listed:
        key, signature, image = (
            bytes.fromhex(row[x]) for x in ("public_key", "signature", "image")
        )
        verdict = verify_raw(chosen, key, RawSignature(signature), image, Framing())
        assert verdict.valid == row["valid"]


def test_it_never_writes_among_a_users_files(tmp_path):
    notes = tmp_path / "README.md"
    notes.write_text("mine")
    for target in (tmp_path, notes):
        with pytest.raises(InputError, match="new or empty folder"):
            rom.export(LMS, target, campaign=False)
    assert list(tmp_path.iterdir()) == [notes]
    assert notes.read_text() == "mine"
