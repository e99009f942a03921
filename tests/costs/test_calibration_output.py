"""What `calibrate` may replace, and the options that it refuses."""

import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import pqboot
from pqboot import InputError
from pqboot.base import bundled
from pqboot.cli import main
from pqboot.costs import calibration
from pqboot.costs.calibration import written
from pqboot.devices import host

FIXTURES = Path(__file__).parents[1] / "fixtures"
TIMINGS = Path(__file__).parents[1] / "cases/three-timings.csv"
STORED = written.stamped((FIXTURES / "format-1/board.toml").read_bytes()).decode()
OTHERS = {
    "key": (FIXTURES / "keys/lms.key").read_bytes(),
    "signature": (FIXTURES / "keys/lms.sig").read_bytes(),
    "scenario": (FIXTURES / "format-1/scenario.toml").read_bytes(),
    "timings": TIMINGS.read_bytes(),
    "bundled signer": (bundled.folder("devices") / "workstation.toml").read_bytes(),
    "own profile": b"clock_mhz = 24\n[sha256]\nblock_cycles = 3000\n",
    "added price": f"{STORED}[operations]\nECDSA-P256 = 420000\n".encode(),
    "changed price": STORED.replace("block_cycles = ", "block_cycles = 1").encode(),
    "added key": f'cpu = "cortex-m4"\n{STORED}'.encode(),
    "added comment": f"# Board B, at 85 degrees\n{STORED}".encode(),
}


@pytest.mark.parametrize("options", [{"timings": TIMINGS, "clock_mhz": 24}, {"host": True}])
@pytest.mark.parametrize("kind", OTHERS)
def test_another_kind_of_file_is_refused_before_the_work(tmp_path, monkeypatch, kind, options):
    for work in ("time_host", "read_timings"):
        monkeypatch.setattr(calibration, work, lambda *_: pytest.fail("the work began"))
    (output := tmp_path / "out").write_bytes(OTHERS[kind])
    with pytest.raises(InputError, match="private key" if kind == "key" else "may replace"):
        pqboot.calibrate(output=output, **options)
    assert output.read_bytes() == OTHERS[kind]


def test_the_command_leaves_a_private_key_alone(tmp_path):
    key = shutil.copy(FIXTURES / "keys/lms.key", tmp_path / "rom.key")
    result = CliRunner().invoke(
        main, ["calibrate", str(TIMINGS), "--clock-mhz", "24", "-o", str(key)]
    )
    assert (result.exit_code, key.read_bytes()) == (2, OTHERS["key"])


def test_its_own_profiles_are_replaced(tmp_path, monkeypatch):
    monkeypatch.setattr(host, "_nanoseconds_per_compression", lambda *_: 10.0)
    (output := tmp_path / "board.toml").write_text(STORED)
    fit = {"timings": TIMINGS, "clock_mhz": 24}
    for options in (fit, fit | {"clock_mhz": 48}, {"host": True}, fit):
        device = pqboot.calibrate(output=output, **options).device
        assert pqboot.load_device(output) == device


def test_a_signer_that_the_user_wrote_is_not_replaced(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    host.saved_signer_path().parent.mkdir()
    host.saved_signer_path().write_bytes(OTHERS["own profile"])
    with pytest.raises(InputError, match="may replace"):
        pqboot.calibrate(host=True)


@pytest.mark.parametrize(
    ("arguments", "option"),
    [
        (["--host", "--kind", "chain"], "kind"),
        (["--host", "--clock-mhz", "24"], "clock_mhz"),
        (["--host", "--no-restores-state"], "restores_state"),
        ([str(TIMINGS), "--clock-mhz", "24", "--threads", "2"], "threads"),
    ],
)
def test_an_option_that_cannot_apply_is_an_error(arguments, option):
    result = CliRunner().invoke(main, ["calibrate", *arguments])
    assert result.exit_code == 2
    assert f"{option} = " in result.stderr
