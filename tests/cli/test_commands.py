"""The installed command: formats, exit statuses and messages."""

import csv
import gzip
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

import pqboot
from pqboot import reference
from pqboot.cli import COMMANDS, main
from pqboot.model.primitives import PREHASHES

PQBOOT = Path(sys.executable).with_name("pqboot")
PROMISED = """name scheme status stateful n h d a k lg_w signature_bytes public_key_bytes
security_bits verify_compressions_mean verify_compressions_bound verify_compressions_max
verify_sha256_mean verify_sha512_mean
verify_keccak_mean sign_calls sign_compressions keygen_compressions
verify_cycles_mean verify_cycles_bound verify_cycles_max verify_ms_mean verify_ms_bound
verify_ms_max verify_io_share"""


def run(*words):
    return CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)


def test_json_is_flat_records_alone_on_standard_output():
    names = ["SLH-DSA-SHA2-128s", "HSS256L3oW8", "ml-dsa-87", "RSA-3072"]
    command = [PQBOOT, "cost", *names, "--device", "opentitan", "--format", "json"]
    records = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert [record["status"] for record in records] == ["approved"] * 3 + ["classical"]
    for record in records:
        assert record.keys() >= set(PROMISED.split())
        assert not any(isinstance(value, dict | list) for value in record.values())


def test_every_format_holds_the_same_figure():
    words = ["cost", "lms:hash=sha256,n=24,h=12,lg_w=4", "--format"]
    [row] = csv.DictReader(io.StringIO(run(*words, "csv").stdout))
    assert (row["name"], row["signature_bytes"]) == (words[1], "1548")
    assert all("1,548" in run(*words, form).stdout for form in ("table", "markdown", "latex"))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("cost SLH-DSA-SHA-128s", "Did you mean"),
        ("cost LMS256H10W4 --signatures 2^99999999999", "signatures = '2^99999999999'"),
        ("cost LMS256H10W4 --message-bytes 64KB", "KiB"),
        ("cost LMS256H10W4 --device nowhere.toml", "device = 'nowhere.toml'"),
        ("search --max-verify-ms 5", "needs a device"),
        ("search --scheme falcon", "must be one of"),
        ("check RSA-2048", "baseline"),
        ("report nowhere.toml -o out", "scenario = 'nowhere.toml'"),
        ("calibrate", "give a CSV"),
    ],
)
def test_bad_input_is_one_line_and_status_2(words, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = run(*words.split())
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr
    assert not list(tmp_path.iterdir())


def test_a_search_that_finds_nothing_is_status_1():
    result = run("search", "--scheme", "lms", "--max-signature-bytes", "100", "--format", "json")
    assert (result.exit_code, json.loads(result.stdout)) == (1, [])
    assert "max_signature_bytes = 100" in result.stderr


def test_check_says_what_ran_and_notices_a_wrong_model(monkeypatch):
    words = [
        "check",
        "LMS256H5W4",
        "LMS256H20W8",
        "ML-DSA-44",
        "--max-seconds",
        "1",
        "--format",
        "json",
    ]
    runs = [(record["run"], record["match"]) for record in json.loads(run(*words).stdout)]
    assert runs[3:] == [
        ("real signature", True),
        ("not run", None),
        ("not run", None),
        *[("random signature", True)] * 2,
    ]
    monkeypatch.setattr("pqboot.model.lms._TWEAK_BYTES", 23)
    assert run(*words).exit_code == 1


@pytest.mark.parametrize(
    ("kind", "known"),
    [
        ("sets", "ML-DSA-44"),
        ("devices", "opentitan"),
        ("scenarios", "wagner"),
        ("policies", "bsi"),
        ("targets", "caliptra"),
    ],
)
def test_list(kind, known):
    names = [row["name"] for row in json.loads(run("list", kind, "--format", "json").stdout)]
    assert known in names
    assert names == list(pqboot.list(kind).name)


def test_verify(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    chosen = pqboot.parameter_set("SLH-DSA-SHA2-128f")
    key = reference.keygen(chosen, bytes(48))
    message = reference.frame(chosen, b"image", b"\xab", PREHASHES["SHA2-256"])
    for name, data in {
        "pub": key.public_key,
        "sig": reference.sign(key, message).signature,
        "image": b"image",
    }.items():
        Path(name).write_bytes(data)
    words = [
        "verify",
        "--set",
        "slh-dsa-sha2-128f",
        "--public-key",
        "pub",
        "--signature",
        "sig",
        "image",
    ]
    assert run(*words, "--context", "AB", "--prehash", "SHA2-256").exit_code == 0
    assert run(*words, "--context", "AB").exit_code == 1
    assert run(*words, "--prehash", "SHA2-256").exit_code == 1
    assert run(*words, "--context", "xyz").exit_code == 2
    Path("sig").write_bytes(b"short")
    assert (run(*words).exit_code, "needs 17,088" in run(*words).stderr) == (1, True)


def acvp(mode="sigVer", **test):
    key = reference.keygen(pqboot.parameter_set("lms:hash=sha256,n=24,h=5,lg_w=2"), bytes(40))
    group = {"tgId": 1, "lmsMode": "LMS_SHA256_M24_H5", "lmOtsMode": "LMOTS_SHA256_N24_W2"}
    case = {"tcId": 7, "message": "00", "signature": reference.sign(key, b"\0").signature.hex()}
    group |= {"publicKey": key.public_key.hex(), "tests": [case | test]}
    return {"algorithm": "LMS", "mode": mode, "testGroups": [group]}


@pytest.mark.parametrize(
    ("documents", "status", "words"),
    [
        ([acvp(testPassed=True)], 0, "1 passed, 0 failed"),
        ([[{"acvVersion": "1.0"}, acvp(testPassed=True)]], 0, "1 passed"),
        ([acvp(testPassed=False)], 1, "failed tcId 7"),
        ([{"testGroups": [{"tests": [{"tcId": 7, "testPassed": True}]}]}, acvp()], 0, "1 passed"),
        ([acvp()], 1, "Nothing ran"),
        ([acvp("keyGen", lmsMode="LMS_SHA256_M24_H25", seed="00", i="00")], 1, "--slow"),
        ([acvp(testPassed=True) | {"algorithm": "AES"}], 1, "Nothing ran"),
        (
            [acvp(testPassed=True, message="0g")],
            2,
            "testGroups[0].tests[0] (tcId 7): message = '0g'",
        ),
        ([acvp(testPassed="yes")], 2, "testPassed = 'yes'"),
        ([{"testGroups": [{"tests": 3}]}], 2, "testGroups[0]: tests must be a list"),
        ([7], 2, "testGroups must be a list"),
    ],
)
def test_kat(tmp_path, documents, status, words):
    paths = [tmp_path / f"{number}.json.gz" for number in range(len(documents))]
    for path, document in zip(paths, documents, strict=True):
        path.write_bytes(gzip.compress(json.dumps(document).encode()))
    result = run("kat", *paths)
    assert (result.exit_code, words in result.output) == (status, True)


def commands(group=main, path=()):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        yield (*path, name)
        if isinstance(command, click.Group):
            yield from commands(command, (*path, name))


@pytest.mark.parametrize("path", list(commands()), ids=" ".join)
def test_help_has_an_example(path):
    assert f"pqboot {path[0]}" in run(*path, "--help").stdout.partition("Example")[2]


@pytest.mark.parametrize("path", list(commands()), ids=" ".join)
def test_every_option_is_described(path):
    command = main
    for name in path:
        command = command.get_command(click.Context(command), name)
    options = [each for each in command.params if isinstance(each, click.Option)]
    assert [each.name for each in options if not each.help] == []


def test_every_command_is_in_the_python_api():
    assert all(getattr(pqboot, name) for name in COMMANDS)


def test_help_loads_nothing_heavy():
    script = (
        "import sys; from pqboot.cli import main; main(['--help'], standalone_mode=False); "
        "print(*sys.modules)"
    )
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True
    ).stdout.split()
    assert "click" in loaded
    assert not {"numpy", "pandas", "matplotlib", "pydantic"} & set(loaded)


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("pqboot sea", "search"),
        ("pqboot cost ml-dsa-8", "ML-DSA-87"),
        ("pqboot cost --device cali", "caliptra"),
        ("pqboot report wa", "wagner"),
    ],
)
def test_shell_completion(line, offered):
    asked = {
        "_PQBOOT_COMPLETE": "bash_complete",
        "COMP_WORDS": line,
        "COMP_CWORD": str(line.count(" ")),
    }
    assert (
        subprocess.run([PQBOOT], env=os.environ | asked, capture_output=True, text=True).stdout
        == f"plain,{offered}\n"
    )
