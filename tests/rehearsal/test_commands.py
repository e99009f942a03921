"""Starting a rehearsal, its commands, and bad input."""

import json
from pathlib import Path

import pytest
import tomli_w
from boot_bench import IMAGES, LMS, TOY, bench, run, scenario, spoil
from signing_bench import is_private

import pqboot
from pqboot import InputError
from pqboot.plan import load_scenario, make_plan
from pqboot.plan.timing import stage_record
from pqboot.rehearsal import Rehearsal


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for number, image in enumerate(IMAGES, 1):
        Path(image).write_bytes(bytes([number]) * 1000 * number)


def test_the_recommended_sets_are_the_default():
    table = scenario()
    table["stage"] = [{"name": "Only", "schemes": ["lms"]}]
    (check,) = pqboot.boot(table).checks
    assert check.valid and check.image_bytes == 64
    assert check.name == make_plan(table).stages[0].recommended.cost.name


@pytest.mark.parametrize("name", ["wagner", "kampanakis", "vehicle", "microcontroller"])
def test_a_bundled_scenario_is_kept_as_it_was_planned(name):
    assert pqboot.boot(name, output="bench", sets={"all": LMS}, authority=LMS)
    for kept, stage in zip(Rehearsal("bench").stages, load_scenario(name).stages, strict=True):
        assert stage_record(kept, kept.set) == stage_record(
            stage.model_copy(update={"cache_bytes": kept.cache_bytes}), kept.set
        )


def test_the_commands_tell_the_story():
    hostile = "../x\"; $(y) '''=z"
    Path("chip.toml").write_text(tomli_w.dumps(scenario(name=hostile)))
    first = run(
        "chip.toml",
        *IMAGES,
        "-o",
        "bench",
        "--set",
        hostile,
        "XMSS-SHA2_10_192",
        "--format",
        "json",
    )
    assert first.exit_code == 0 and "Every stage was verified. Estimated boot" in first.stderr
    assert [each["name"] for each in json.loads(first.stdout)] == [LMS, "XMSS-SHA2_10_192", LMS]
    assert {path.name for path in Path().iterdir()} == {*IMAGES, "chip.toml", "bench"}
    assert {is_private(path) for path in Path("bench/keys").glob("*.key")} == {True}

    assert run("revoke", "bench", "--key", hostile).exit_code == 0
    stopped = run("run", "bench")
    assert stopped.exit_code == 1 and f"stage 2 ({hostile}): the key" in stopped.stderr
    replayed = run("apply", "bench", "bench/updates/006-dbx.json")
    assert replayed.exit_code == 1 and "replay" in replayed.stderr
    for step in ("rotate bench 2", "install bench 2 2.bin", "run bench", "show bench"):
        assert run(*step.split()).exit_code == 0


def test_a_stage_that_nothing_fits_is_named():
    table = scenario()
    table["stage"][1] = {"name": "Kernel", "schemes": ["lms"], "max_signature_bytes": 10}
    Path("chip.toml").write_text(tomli_w.dumps(table))
    result = run("chip.toml", "-o", "bench")
    assert result.exit_code == 1 and "stage 2 (Kernel): The binding limit" in result.stderr
    assert not Path("bench").exists()


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("chip.toml 1.bin -o new", "one for each of the 3 stages"),
        ("chip.toml -o bench", "must be a new or empty folder"),
        (f"chip.toml -o new --set 4 {LMS}", "from 1 to 3"),
        (f"chip.toml -o new --set kernal {LMS}", "Did you mean Kernel?"),
        (f"chip.toml -o new --set 3 {TOY}", "or give --test"),
        ("chip.toml -o new --set 3 RSA-3072", "must be post-quantum"),
        ("chip.toml -o new --authority ML-DSA-44", "must be LMS, HSS, XMSS or SLH-DSA"),
        ("run new", "is not a rehearsal"),
        ("revoke bench", "give a key or an image"),
        ("revoke bench --key pk-1", "revoked by rotating it"),
        ("revoke bench --key nobody", "one of kek-1, pk-1, stage1-1"),
        ("apply bench 1.bin", "Invalid JSON"),
        ("install bench 1 bench/keys", "must be a regular file"),
    ],
)
def test_bad_input_changes_nothing(arguments, complaint):
    def everything():
        return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}

    bench()
    Path("chip.toml").write_text(tomli_w.dumps(scenario()))
    before = everything()
    result = run(*arguments.split())
    assert result.exit_code == 2 and complaint in result.stderr
    assert everything() == before


def test_a_damaged_platform_is_refused():
    rehearsal = bench()
    spoil("bench/platform")
    with pytest.raises(InputError, match="damaged"):
        rehearsal.run()


def test_an_interrupted_start_can_be_repeated():
    def interrupt(label, _):
        if label == "Signing":
            raise KeyboardInterrupt
        return pqboot.keys.cache.silent(label, _)

    with pytest.raises(KeyboardInterrupt):
        pqboot.boot(scenario(), output="bench", progress=interrupt)
    assert bench().run()
