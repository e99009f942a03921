"""Numbers and scenario files, as people type and save them."""

import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import pqboot
from pqboot import InputError
from pqboot.base import bundled
from pqboot.base.numbers import BYTES, DURATION, SIGNATURES

CLEAN = """title = "Chip"
device = "ibex-sha2"

[[stage]]
name = "A"
image_bytes = "64 KiB"
signatures = "2^20"
stateful = true
max_verify_ms = 12.5

[[stage]]
name = "B"
image_bytes = 1000
signatures_per_day = 2
years = 40
"""


def loaded(tmp_path, text):
    path = tmp_path / "chip.toml"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return pqboot.load_scenario(path)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("2^24", 2**24),
        ("2**64", 2**64),
        (2.0**64, 2**64),
        ("2e9", 2 * 10**9),
        ("1,5E+06", 1_500_000),
        ("29_200", 29200),
        ("29 200", 29200),
        ("1,234,567", 1234567),
        ("1.234.567", 1234567),
        ("2^27.25", 159612677),
    ],
)
def test_counts(text, value):
    assert SIGNATURES.integer("signatures", text) == value


def test_sizes_and_times():
    assert [BYTES.integer("size", text) for text in ("128KiB", "1,5 mib", "12 bytes")] == [
        131072,
        1572864,
        12,
    ]
    assert [DURATION.real("ms", text) for text in ("1,5", "1.234", "1.234,5", "0,168", 1e-5)] == [
        1.5,
        1.234,
        1234.5,
        0.168,
        1e-5,
    ]


@pytest.mark.parametrize(
    "text",
    [
        "2^99999999999",
        "1e99999999",
        "9" * 5000,
        "nan",
        float("inf"),
        True,
        "",
        "-1",
        "1.5",
        "1,23,4",
        "1 2",
        [1],
    ],
)
def test_bad_numbers_name_the_field(text):
    with pytest.raises(InputError, match=r"^signatures = "):
        SIGNATURES.integer("signatures", text)


@given(st.text("0123456789.,_ ^*e+-kKiBM", max_size=12))
def test_any_text_is_a_number_in_range_or_an_input_error(text):
    try:
        assert 0 <= BYTES.integer("size", text) <= 2**40
    except InputError as error:
        assert str(error).startswith("size = ")


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        re.sub(r"(?m)^\w+", lambda key: key[0].upper(), CLEAN)
        .replace("ibex", "IBEX")
        .replace("true", "True"),
        CLEAN.replace("[[stage]]", "[[Stage]]", 1),
        "Boot plan, second draft\n\n" + CLEAN.replace("\n\n", "\n;;\n\n"),
        CLEAN.replace("12.5", "12,5"),
        CLEAN.replace(" ", "\u00a0"),
        CLEAN.replace('"2^20"', "2^20").replace('"64 KiB"', "64 KiB  # the loader"),
    ],
)
def test_a_scenario_as_people_save_it(tmp_path, text):
    assert loaded(tmp_path, text) == loaded(tmp_path, CLEAN)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (
            "max_verify_ms",
            "max_verfy_ms",
            "stage 1 ('A'): unknown key 'max_verfy_ms'. Did you mean max_verify_ms?",
        ),
        ("64 KiB", "64 KB", "image_bytes = '64 KB': KB is ambiguous"),
        ("= 1000", "= 128.000", "image_bytes = '128.000': the point is ambiguous"),
        ("title", "security_bits: 256\ntitle", "line 1"),
        ("title", "policy any\ntitle", "line 1"),
        ("= 1000", "= 1,000", "image_bytes = '1,000': the comma is ambiguous"),
        (
            "2^20",
            "2^99999999999",
            "signatures = '2^99999999999': must be a whole number from 1 to 2^96",
        ),
        ("true", '"maybe"', "stateful = 'maybe': must be one of"),
        ("12.5", "0", "max_verify_ms = 0"),
        ("years = 40", "", "signatures is missing"),
        ("years = 40", "years = 40\nsignatures = 5", "not both"),
        ("years = 40", "years = 40\nmax_total_ms = 5", "above the first [[stage]]"),
        ("years = 40", "years = 40\nYears = 41", "years is given twice"),
        ("years = 40", "years = 40\noveruse_bits = 100", "give both"),
        ("years = 40", 'years = 40\nhybrid = "ML-DSA-44"', "must be RSA, ECDSA or Ed25519"),
        ("years = 40", 'years = 40\nprehash = "SHA-256"\nsecurity_bits = 192', "only 128 bits"),
        ("image_bytes = 1000", "", "image_bytes is missing"),
        ("ibex-sha2", "ibex-sha", "Did you mean ibex-sha2?"),
        ('"Chip"', '"Chip', "not valid TOML"),
        ('"Chip"', "[" * 100000, "not valid TOML"),
        ('"Chip"', '"Chip"\nformat = 2', "reads format 1"),
        ("years = 40", "years = 40" + "\n[[stage]]" * 40, "at most 32"),
        ("years = 40", "#" * 2**20, "larger than the limit"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_scenario_names_the_field_its_value_and_what_is_allowed(tmp_path, old, new, words):
    with pytest.raises(InputError, match=re.escape(words)):
        loaded(tmp_path, CLEAN.replace(old, new))


def test_inline_tables_on_lines_of_their_own_are_left_as_they_are(tmp_path):
    text = 'device = "xeon"\nstage = [\n{image_bytes = 1, signatures = 2},\n]\n'
    assert loaded(tmp_path, text).stages[0].signatures == 2


def test_another_encoding_is_named(tmp_path):
    with pytest.raises(InputError, match="save it as UTF-8"):
        loaded(tmp_path, CLEAN.encode("utf-16"))


def test_a_stage_overrides_the_top_level(tmp_path):
    text = CLEAN.replace(
        'device = "ibex-sha2"', 'device = "ibex-sha2"\nsignatures = 9\nsecurity_bits = 192'
    )
    first, second = loaded(tmp_path, text + 'device = "xeon"\nsecurity_bits = 256\n').stages
    assert (first.signatures, first.security_bits, first.device.name) == (2**20, 192, "ibex-sha2")
    assert (second.signatures, second.security_bits, second.device.name) == (29200, 256, "xeon")


def test_a_device_file_is_found_beside_its_scenario_and_read_as_loosely(tmp_path):
    (tmp_path / "board.toml").write_text(
        "\ufeffMy board\r\nClock_MHz = 12,5\r\n[SHA256]\r\nBlock_Cycles = 3 000\r\n"
    )
    device = loaded(tmp_path, CLEAN.replace("ibex-sha2", "board.toml")).stages[0].device
    assert (device.name, device.clock_mhz, device.hashes["sha256"].block_cycles) == (
        "board",
        12.5,
        3000,
    )


def test_a_profile_that_builds_on_itself_is_refused(tmp_path):
    (tmp_path / "loop.toml").write_text('base = "loop.toml"')
    with pytest.raises(InputError, match="build on each other"):
        pqboot.load_device(tmp_path / "loop.toml")


def test_the_starting_scenario_names_every_key_and_each_is_accepted(tmp_path):
    from pqboot.plan.scenario import STAGE_KEYS, Scenario

    text = pqboot.init(tmp_path / "chip.toml").read_text()
    assert all(
        f"{key} = " in text
        for key in {*STAGE_KEYS, *Scenario.model_fields} - {"stages", "description"}
    )
    assert loaded(tmp_path, re.sub(r"(?m)^# (?=\w+ = )", "", text)).one_verifier
    with pytest.raises(InputError, match="exists already"):
        pqboot.init(tmp_path / "chip.toml")


@pytest.mark.parametrize("name", bundled.names("scenarios"))
def test_bundled_scenarios_name_their_signer_so_that_reports_repeat(name):
    assert 'signer = "workstation"' in (bundled.folder("scenarios") / f"{name}.toml").read_text()


def test_stored_files_of_format_1_open_whole():
    scenario = pqboot.load_scenario(Path(__file__).parents[1] / "fixtures/format-1/scenario.toml")
    first, second = scenario.stages
    assert (scenario.max_key_storage_bytes, first.signatures, second.overuse_signatures) == (
        256,
        29200,
        2**28,
    )
    assert (first.policy.as_of.year, len(first.policy.exclude)) == (2026, 6)
    assert (first.device.hashes["sha256"].kind, first.device.accuracy.points) == ("engine", 5)


def test_the_least_of_a_range_is_in_it():
    assert DURATION.real("ms", 1e-9) == DURATION.real("ms", "1e-9") == DURATION.least
