"""The installed wheels at work, under Wine and under QEMU, beside this computer's own build."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pqboot import reference

ROOT = Path(__file__).parents[2]
ARM_PYTHON = ROOT / "build/aarch64/bin/python3.11"
PYTHONS = {
    "here": [sys.executable],
    "wine": ["sh", ROOT / "tests/wheels/wine/python.sh"],
    "qemu": ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", ARM_PYTHON],
}
SMALL = "LMS256H5W4"
# Text mode would change the line ending, and would stop at Ctrl-Z. It is several reads long.
IMAGE = b"\r\n\x1a\n" + bytes(range(251)) * 1000

on_each = pytest.mark.parametrize("there", ["wine", "qemu"])


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    (tmp_path / "mit Lücke").mkdir()
    monkeypatch.chdir(tmp_path / "mit Lücke")
    Path("image").write_bytes(IMAGE)


def python(where, *words, status=0):
    """Its output, as the very bytes that went down the pipe."""
    command = [*PYTHONS[where], "-P", *words]
    if where == "wine":  # a path with no drive is not absolute there
        command = ["env", f"PQBOOT_STATE_DIR=Z:{Path.cwd()}/state", *command]
    done = subprocess.run(command, input=b"", capture_output=True)
    assert done.returncode == status, (done.stdout + done.stderr).decode(errors="replace")
    return done.stderr if status else done.stdout


def pqboot(where, command, status=0):
    return python(where, "-m", "pqboot", *command.split(), status=status)


def rows(where, command):
    return json.loads(pqboot(where, f"{command} --format json"))


def files(folder):
    paths = (path for path in Path(folder).rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


@pytest.mark.parametrize(
    ("there", "tests"),
    [
        ("wine", "base/test_workers.py"),
        ("wine", "keys/test_system.py"),
        ("wine", "reference/test_wiping.py"),
        ("wine", "reference/test_computed_vectors.py"),
        ("qemu", "reference/test_computed_vectors.py"),
    ],
)
def test_the_ordinary_tests_pass(there, tests, monkeypatch):
    monkeypatch.setenv("PQBOOT_VECTORS", "")  # the quick selection
    options = "-q", "-p", "no:cacheprovider", "-m", "not long", "--basetemp", "temp"
    assert b" passed" in python(there, "-m", "pytest", *options, ROOT / "tests" / tests)


def test_wine_runs_the_wheel_with_its_command_and_the_same_instructions():
    program = "from pqboot import reference as r; print(r.__file__, *r.PATHS, sep='|')"
    file, *paths = python("wine", "-c", program).decode().strip().split("|")
    assert "site-packages" in file and tuple(paths) == reference.PATHS
    program = "import subprocess as s, sys; s.run([sys.prefix + '/Scripts/pqboot', '--version'])"
    assert b", version " in python("wine", "-c", program)


def test_wine_makes_the_same_report():
    assert rows("wine", "report microcontroller -o wine") == rows(
        "here", "report microcontroller -o here"
    )
    made, wanted = files("wine"), files("here")
    assert made.keys() == wanted.keys() and made["report.md"] == wanted["report.md"]


@on_each
@pytest.mark.parametrize("name", ["L2_H5_W4", "SLH-DSA-SHAKE-128f", "ML-DSA-44"])
def test_each_signs_with_the_same_key_and_verifies_for_the_other(there, name):
    pqboot(there, f"keygen {name} -o key")
    for signer, verifier in ((there, "here"), ("here", there)):
        pqboot(signer, f"sign --key key image -o {signer}.sig")
        verify = f"verify --set {name} --public-key key.pub --signature {signer}.sig"
        assert rows(verifier, f"{verify} image")[0]["valid"]
    Path("changed").write_bytes(IMAGE[:-1] + b"!")
    pqboot(there, f"{verify} changed", status=1)


@on_each
def test_an_old_copy_is_refused(there):
    pqboot(there, f"keygen {SMALL} -o key")
    shutil.copy("key", "backup")
    assert rows(there, "sign --key key image -o first.sig")[0]["index"] == 0
    Path("backup").replace("key")
    assert b"came from a backup" in pqboot(there, "sign --key key image -o second.sig", status=2)
    assert not Path("second.sig").exists()


def test_wine_rehearses_a_boot_that_linux_can_go_on_with():
    checks = rows("wine", f"boot microcontroller --set all {SMALL} --authority {SMALL} -o bench")
    assert [check["name"] for check in checks] == [SMALL, SMALL]
    pqboot("wine", "boot install bench 2 image")
    pqboot("here", "boot run bench")
    pqboot("wine", "boot revoke bench --key Application")
    assert b"is revoked" in pqboot("wine", "boot run bench", status=1)


def test_wine_prints_utf_8_and_lf_to_a_pipe():
    Path("固件").write_bytes(b"")
    pqboot("here", f"keygen {SMALL} -o key")
    printed = pqboot("wine", "sign --key key 固件 -o sig --format csv")
    assert "固件".encode() in printed and b"\r" not in printed


def test_wine_measures_and_exports_the_same_verifier():
    """Zig for Linux stands in for Zig for Windows. The emulator is Unicorn for Windows."""
    measure = f"rom measure {SMALL} --cpu cortex-m4"
    assert rows("wine", measure) == rows("here", measure)
    for where in ("wine", "here"):
        pqboot(where, f"rom export {SMALL} --cpu rv32imc -o {where}")
    assert files("wine") == files("here")
