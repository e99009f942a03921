"""A line above the first key is dropped only if it cannot be a setting."""

from pathlib import Path

import pytest
from click.testing import CliRunner

from pqboot import InputError, load_device, load_scenario
from pqboot.cli import main
from pqboot.plan.policy import load_policy

FORMATS = {
    load_scenario: 'device = "cortex-m4"\n[[stage]]\nimage_bytes = 1024\nsignatures = 2^24\n',
    load_device: "clock_mhz = 100\n",
    load_policy: "as_of = 2026-01-01\n",
}
SETTINGS = {
    load_scenario: [
        *("polcy: cnsa-2.0", "polcy cnsa-2.0", "Poilcy bsi", "Policy - bsi", "policy-bsi"),
        *("Policy \u2013 bsi for every stage", "policy -> bsi", "policy,bsi", "policy\tbsi"),
        *("policy\uff1absi", "policy \uff1d bsi", "\uff50olicy bsi", "\u200bpolicy bsi"),
        *('"policy": "bsi",', '{"policy": "bsi"}', "- policy: bsi", "Boot policy: bsi"),
        *("policy bsi (the customer asks for it)", "Policy should be bsi", "rules: bsi"),
        *("max verify ms 5", "Max Verify MS: 5", "maxVerifyMs 5", "max.verify.ms 5"),
        *("max-verify-ms 5 at the very most", "max time 5", "Deadline 5 ms", "Limit: 5 ms"),
        *("stateful", "Statefull", "stateful true # we keep state", "one verifier", "stage:"),
        *("schemes lms, hss, xmss", "security 256", "image bytes 64 KiB", "--stateful"),
    ],
    load_device: ["clock 100 MHz", "cpu rv32imc", "bsae: ibex-sha2", "sha256", "block cycles: 5"],
    load_policy: ["exclude", "exlude: lms", "as of 2026-01-01", "below bits: 192"],
}
TITLES = [
    *("Boot plan, second draft", "Sensor hub", "Sensor hub: boot plan", "Project: Sensor hub"),
    *("Device profile for our board", "Policy for the 2027 fleet", "Policy-driven boot"),
    *("Security review", "Draft 2", "Board at 100 MHz", "STM32F439 rev. B", "MAX32660 board"),
    *("Exported: 2026-01-05", "Author: Jane", "Secure boot - ECU 7", "Stage 1 and 2", "---"),
    *("2026 boot plan", "SHA-256 engine board", "Signature sizes for the ROM", "启动方案"),
    *("Report;;;", "# policy: bsi", "Bob's board (v2)"),
]


@pytest.mark.parametrize(
    ("load", "line"), [(load, line) for load, lines in SETTINGS.items() for line in lines]
)
def test_a_line_that_could_be_a_setting_is_refused(tmp_path, load, line):
    (tmp_path / "file.toml").write_text(f"A title\n\n{line}\n{FORMATS[load]}", "utf-8")
    with pytest.raises(InputError, match=r"line 3: .* could be a setting"):
        load(tmp_path / "file.toml")


@pytest.mark.parametrize("title", TITLES)
def test_a_title_changes_nothing(tmp_path, title):
    for load, text in FORMATS.items():
        (tmp_path / "file.toml").write_text(text)
        plain = load(tmp_path / "file.toml")
        (tmp_path / "file.toml").write_text(f"{title}\n{text}", "utf-8")
        assert load(tmp_path / "file.toml") == plain


def test_a_dropped_deadline_gives_no_report(tmp_path):
    case = Path(__file__).parents[1] / "cases/dropped-line.toml"
    result = CliRunner().invoke(main, ["report", str(case), "-o", str(tmp_path / "out")])
    assert (result.exit_code, (tmp_path / "out").exists()) == (2, False)
    assert "line 1: 'max-verify-ms: 0.001'" in result.stderr
