"""The further search that the explorer suggests, run as a shell would run it."""

import json
import os
import subprocess
import sys
from pathlib import Path

from explorer_reader import SIGNING, SIZE, TIME
from render.test_explorer import HOSTILE

import pqboot


def run(reader, folder):
    """Return the rows that the suggested command prints."""
    command = reader.copied("#copy-command")
    assert command == reader.text("#command")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    settings = {"cwd": folder, "env": os.environ | {"PATH": path}, "stdout": subprocess.PIPE}
    done = subprocess.run(f"{command} --format json", shell=True, check=True, **settings)
    return json.loads(done.stdout)


def names(rows):
    return [row["name"] for row in rows]


def test_it_keeps_the_search_and_every_limit(visit, tmp_path):
    options = {"scheme": "hss", "hash": "shake", "signatures": 2.0**24, "cache_bytes": "4 KiB"}
    reader, rows = visit(options | {"where": "verify_calls_mean < 4e3", "max_d": 3, "top": 2})
    reader.limit(SIZE, "3000")
    reader.limit(SIGNING, "2^22")
    assert not reader.settled("#further").is_visible(), "the front holds the best within these"
    reader.page.select_option("#y", "keygen_compressions")
    limits = ["verify_calls_mean<4e3", f"{SIZE}<=3000", f"{SIGNING}<=2^22"]
    wanted = pqboot.search(**options, max_d=3, minimize=[SIZE, "keygen_compressions"], where=limits)
    found = run(reader, tmp_path)
    assert names(found) == list(wanted.name) and set(names(found)) - set(names(rows))
    assert all(row[SIZE] <= 3000 and row[SIGNING] <= 2**22 for row in found)


def test_it_keeps_the_score_and_says_that_it_cannot_limit_it(visit, tmp_path):
    options = {"scheme": "xmss", "variants": True, "score": f"{SIZE}=2,{TIME}=1"}
    reader, _ = visit(options)
    reader.limit("score", "1e6")
    reader.limit("lg_w", "4")
    assert "cannot limit the score" in reader.text("#provisos")
    assert names(run(reader, tmp_path)) == list(pqboot.search(**options, where="lg_w<=4").name)


def test_a_limit_below_zero(visit, tmp_path):
    reader, _ = visit({"scheme": "slh-dsa", "security_bits": 112, "max_d": 1, "max_k": 8})
    reader.limit("security_margin_bits", "-8", "least")
    assert -8 <= min(row["security_margin_bits"] for row in run(reader, tmp_path)) < 0


def test_a_profiles_path_stays_text(visit, tmp_path):
    path = tmp_path / """my 'chip' "$(touch ran)" `touch ran`.toml"""
    path.write_text('base = "opentitan"\nclock_mhz = 7\n')
    reader, _ = visit({"scheme": "lms", "device": path})
    reader.limit("lg_w", "4")
    wanted = pqboot.search("lms", device=path, where="lg_w<=4")
    assert [row["verify_ms_bound"] for row in run(reader, tmp_path)] == list(wanted.verify_ms_bound)
    assert not (tmp_path / "ran").exists()


def test_a_profile_from_python_must_be_saved_first(visit, tmp_path):
    reader, _ = visit({"scheme": "lms", "hostile": True, "signer": pqboot.load_device("pqm4")})
    reader.limit("lg_w", "4")
    assert reader.text("#provisos").startswith("First save the device's profile as device.toml")
    assert "--signer pqm4" in reader.text("#command") and "signer" not in reader.text("#provisos")
    device = pqboot.load_device("opentitan").changed(name=HOSTILE)
    (tmp_path / "device.toml").write_text(device.to_toml(), "utf-8")
    assert {row["device"] for row in run(reader, tmp_path)} == {HOSTILE}
