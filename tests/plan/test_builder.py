"""The planner needs neither the C extension nor a compiler."""

import json
import subprocess
import sys

import pytest

WITHOUT = """
import sys
sys.modules["pqboot.reference._native"] = None  # An import of it now fails.
from pqboot.cli import main
main(sys.argv[1:])
"""
SCENARIO = """
device = "cortex-m4"
[[stage]]
image_bytes = "4 KiB"
signatures = 1000
schemes = ["ml-dsa"]
"""


def run(*words):
    command = [sys.executable, "-c", WITHOUT, *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("limit", "verdict"),
    [("max_verify_ms = 500", "fits"), ("max_code_bytes = 99999", "not tested")],
)
def test_a_report_comes_out_and_says_what_was_not_checked(limit, verdict, tmp_path):
    (tmp_path / "chip.toml").write_text(SCENARIO + limit)
    result = run("report", tmp_path / "chip.toml", "-o", tmp_path / "out")
    assert result.returncode == (0 if verdict == "fits" else 1), result.stderr
    data = json.loads((tmp_path / "out/report.json").read_text())
    [stage] = data["stages"]
    assert stage["verdict"] == verdict and data["checks"] == []
    assert "hash counts that the C extension has not checked" in stage["assumptions"]
    assert "an estimate that no run has checked" in stage["assumptions"]


@pytest.mark.parametrize("words", ["cost ML-DSA-44 --device pqm4", "search --scheme lms"])
def test_costs_and_searches_need_no_extension(words):
    result = run(*words.split())
    assert result.returncode == 0 and "signature_bytes" in result.stdout, result.stderr
