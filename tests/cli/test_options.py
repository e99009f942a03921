"""No option is ignored, and no device is lost or taken for another."""

import json

import click
import pytest
from click.testing import CliRunner

import pqboot
from pqboot import InputError, rom
from pqboot.cli import COMMANDS, main
from pqboot.devices.names import distinct
from pqboot.rom.design import Design

LMS = "lms:hash=sha256,n=16,h=2,lg_w=2"


def run(*words):
    return CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)


def single_valued_options():
    for name in COMMANDS:
        top = main.get_command(click.Context(main), name)
        steps = getattr(top, "commands", {"": top})
        for step, command in steps.items():
            for option in command.params:
                if isinstance(option, click.Option) and not (option.multiple or option.is_flag):
                    yield [*f"{name} {step}".split(), *[option.opts[0], *["1"] * option.nargs] * 2]


@pytest.mark.parametrize(
    "words",
    [
        *single_valued_options(),
        ["search", "--signatures=2^10", "--signatures", "2^20"],
        ["boot", "wagner", "-o", "one", "--output", "other"],
        ["calibrate", "--restores-state", "--no-restores-state"],
    ],
    ids=" ".join,
)
def test_an_option_that_takes_one_value_is_refused_twice(words):
    result = run(*words)
    assert (result.exit_code, "is given 2 times" in result.stderr) == (2, True)


def test_an_option_that_takes_several_values_keeps_them_all():
    words = ["--scheme", "lms", "--scheme", "xmss", "--variants", "--variants", "--format", "json"]
    result = run("search", "--scheme", "ml-dsa", *words)
    assert {record["scheme"] for record in json.loads(result.stdout)} >= {"lms", "ml-dsa"}


def test_running_out_of_memory_is_bad_input(monkeypatch):
    monkeypatch.setattr("pqboot.explore.Search", lambda **_: bytearray(2**62))
    result = run("search")
    assert (result.exit_code, "ran out of memory" in result.stderr) == (2, True)


def test_samples_are_used_or_refused():
    with pytest.raises(InputError, match="samples = 5: an exhaustive campaign"):
        rom.faults(LMS, coverage="exhaustive", samples=5)
    words = ["--samples", 5, "--input", "image with a bit flipped", "--format", "json"]
    [record] = json.loads(run("rom", "faults", LMS, "--device", "ibex-sha2", *words).stdout)
    assert (record["coverage"], record["cpu"]) == ("sampled", "ibex-maxperf")


@pytest.mark.long
@pytest.mark.parametrize(
    ("options", "cpu", "engine"),
    [
        ({}, "cortex-m4", "software"),
        ({"device": "ibex-sha2-chain"}, "ibex-maxperf", "chain"),
        ({"device": "ibex-sha2-chain", "cpu": "cortex-m4"}, "cortex-m4", "chain"),
        ({"device": "s32g"}, "cortex-m4", "software"),
    ],
)
def test_a_device_gives_the_build(tmp_path, options, cpu, engine):
    words = [word for name, value in options.items() for word in (f"--{name}", value)]
    [exported] = json.loads(
        run("rom", "export", LMS, "-o", tmp_path, "--format", "json", *words).stdout
    )
    for record in (exported, rom.measure(LMS, **options).iloc[0]):
        assert (record["cpu"], record["engine"]) == (cpu, engine)
        assert record["code_bytes"] == rom.footprint(LMS, **options).code_bytes


def test_every_bundled_device_can_be_built_for():
    for name in pqboot.base.bundled.names("devices"):
        is_risc_v = name.startswith(("caliptra", "opentitan", "sloth", "wagner"))
        chosen = "LMS256H5W4" if name.endswith("-lms") else "SLH-DSA-SHA2-192s"
        design = Design.parse(chosen, device=name)
        arm = name.removesuffix("-flash") if name.startswith("cortex") else "cortex-m4"
        other = "ibex-maxperf" if name.startswith("ibex") else arm
        assert design.build.cpu == ("rv32imc" if is_risc_v else other), name


def test_devices_that_share_a_name_are_told_apart():
    device = pqboot.load_device("opentitan")
    slow, taken = device.changed(clock_mhz=1), device.changed(name="opentitan (2)")
    found = distinct([device, slow, device.changed(), taken, slow])
    assert [(each.name, each.clock_mhz) for each in found] == [
        ("opentitan", device.clock_mhz),
        ("opentitan (3)", 1),
        ("opentitan (2)", device.clock_mhz),
    ]


def test_recommend_shows_a_device_beside_its_changed_copy():
    device = pqboot.load_device("ibex-sha2")
    fast = device.changed(clock_mhz=2 * device.clock_mhz)
    devices = [device, fast, device]
    found = pqboot.recommend(security_bits=128, signatures=55, device=devices, scheme="slh-dsa")
    smallest = found[found.goal == "smallest"]
    assert smallest.device.tolist() == ["ibex-sha2", "ibex-sha2 (2)"]
    own_ms, fast_ms = smallest.verify_ms_bound
    assert own_ms == pytest.approx(2 * fast_ms)
