"""Fitting a profile to a user's timings."""

import re
from pathlib import Path

import pytest

import pqboot
from pqboot import InputError
from pqboot.base import bundled
from pqboot.devices.pricing import price_bill
from pqboot.model import work
from pqboot.model.primitives import SHA256

CASES = Path(__file__).parents[1] / "cases"
FIVE = ["LMS256H10W4", "LMS256H10W8", "XMSS-SHA2_10_256", "SLH-DSA-SHA2-128s", "SLH-DSA-SHA2-128f"]
UNSEEN = ["SLH-DSA-SHA2-128-24", "lms:hash=sha256,n=24,h=20,lg_w=2", "HSS256L2W8"]
SHEET = (
    "set,ms\nLMS256H10W4,19.52\nLMS256H10W8,153.3\nXMSS-SHA2_10_256,84.7\nSLH-DSA-SHA2-128s,74.5\n"
)


def calibrated(tmp_path, text, **options):
    path = tmp_path / "timings.csv"
    path.write_bytes(text.encode())
    return pqboot.calibrate(path, 100, **options)


def timings_on(device, names, **job):
    costs = pqboot.cost(names, device=device, **job)
    rows = zip(costs.name, costs.verify_cycles_mean, costs.message_bytes, strict=True)
    return "".join(f'"{name}",{cycles:.0f},{size}\n' for name, cycles, size in rows)


@pytest.mark.parametrize(
    "device", ["wagner-software", "wagner-sha2", "wagner-sha2-chain", "opentitan", "xeon"]
)
def test_five_timings_predict_sets_that_were_not_timed(tmp_path, device):
    result = calibrated(tmp_path, "set,cycles,message_bytes\n" + timings_on(device, FIVE))
    truth, ours = (
        pqboot.cost(UNSEEN, device=each).verify_cycles_mean for each in (device, result.device)
    )
    assert list(ours) == pytest.approx(list(truth), rel=0.1)
    assert all(
        value >= 0 for key, value in result.device.hashes["sha256"] if isinstance(value, float)
    )
    assert result.next_set not in FIVE
    assert pqboot.cost(result.next_set, device=result.device).verify_ms_mean[0] > 0


def test_a_long_message_sets_the_streaming_rate(tmp_path):
    text = timings_on("opentitan", FIVE) + timings_on("opentitan", FIVE[:1], message_bytes=2**17)
    device = calibrated(tmp_path, "set,cycles,message_bytes\n" + text).device
    truth, ours = (
        pqboot.cost(UNSEEN[0], device=each, message_bytes=2**22) for each in ("opentitan", device)
    )
    assert ours.verify_cycles_mean[0] == pytest.approx(truth.verify_cycles_mean[0], rel=0.05)


def test_a_hash_that_was_never_timed_stays_unknown_in_the_written_file(tmp_path):
    result = calibrated(tmp_path, SHEET, output=tmp_path / "board.toml")
    assert "SLH-DSA-SHA2-192s" in result.unknown["sha512"]
    record = pqboot.cost("SLH-DSA-SHA2-192s", device=tmp_path / "board.toml").iloc[0]
    assert record.verify_ms_mean is None
    assert "SHA-512" in record.note


def test_a_row_that_alone_shows_a_constant_has_no_held_out_error(tmp_path):
    errors = [
        row.held_out_error
        for row in calibrated(tmp_path, SHEET + "SLH-DSA-SHA2-192s,135\n").records
    ]
    assert errors[-1] is None
    assert max(map(abs, errors[:-1])) < 0.03


def test_two_hashes_in_one_row_cannot_be_told_apart(tmp_path):
    with pytest.raises(InputError, match="cannot tell"):
        calibrated(tmp_path, "set,ms\nSLH-DSA-SHA2-192s,135\n")


def test_one_timing_gives_a_profile_with_no_error(tmp_path):
    device = calibrated(tmp_path, "set,ms\nLMS256H10W4,19.5\n").device
    assert device.accuracy.worst_error is None
    assert pqboot.cost("LMS256H10W4", device=device).verify_ms_mean[0] == pytest.approx(
        19.5, rel=1e-4
    )


def test_the_default_choice_of_terms_meets_the_targets_on_published_rows():
    xeon = pqboot.calibrate(bundled.folder("measurements") / "xeon.csv", 2200).device.accuracy
    assert xeon.median_error < 0.03
    assert xeon.worst_error < 0.11
    pqm4 = pqboot.calibrate(bundled.folder("measurements") / "pqm4.csv", 24).device.accuracy
    assert (pqm4.points, pqm4.worst_error < 0.05) == (12, True)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + SHEET.replace("\n", "\r\n"),
        SHEET.upper(),
        SHEET.replace(",", ";").replace(".", ","),
        SHEET.replace(",", "\t"),
        "Board timings, March,\n,\n" + SHEET.replace("\n", "\n,\n\n"),
        SHEET.replace("set,ms", "Parameter set, Time (ms)"),
        "sep=;\n" + SHEET.replace(",", ";"),
    ],
)
def test_a_sheet_as_people_save_it(tmp_path, text):
    assert calibrated(tmp_path, text).device == calibrated(tmp_path, SHEET).device


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            'set,cycles\nLMS256H10W4,"1,234"\n',
            "line 2 .*: cycles = '1,234': the comma is ambiguous",
        ),
        ("set;cycles\nLMS256H10W4;370.000\n", "the point is ambiguous"),
        ("set,cycles\nLMS256H10W4,1,952,000\n", "more cells than the header"),
        ("set,ms,message_bytes\nLMS256H10W4,2,64 KB\n", "KB is ambiguous"),
        ("set,ms,mesage_bytes\nLMS256H10W4,2,64\n", "Did you mean message_bytes"),
        ("set,ms,Size (KiB)\nLMS256H10W4,2,64\n", "Did you mean message_bytes"),
        ("set,ms\nLMS256H10W4,-2\n", "ms = '-2'"),
        ("set,fortnights\nLMS256H10W4,2\n", "no heading gives the mean time"),
        ("which,ms\nLMS256H10W4,2\n", "no header row"),
        ("set,ms\n", "no timing"),
        ("set,notes,message_bytes,ms,runs\nLMS256H10W4\n", "line 2 .*: it has no time"),
        ("set,ms,use\nLMS256H10W4,2,other\n", "no row has use = fit"),
        ("set,ms\nSHA-256,2\n", "line 2 .*: message_bytes is missing"),
        ("set,ms,message_bytes,prehash\nSHA-256,2,64,SHA-256\n", "has no pre-hash"),
        ("set,ms,message_bytes,operation\nSHA-256,2,64,sign\n", "must be one of hash"),
        ("set,cycles,comment\nLMS256H10W4,950,123\n", "cycles = 950,123: a comma"),
        ("set,cycles,a,b\nLMS256H10W4,1,952,000\nLMS256H10W8,9,x,y\n", "cycles = 1,952: a comma"),
        ("set,cycles,message_bytes\nLMS256H10W4,950,000\n", "cycles = 950,000: a comma"),
        ("set,ms,notes\nLMS256H10W4,19,52\n", "ms = 19,52: a comma"),
        ("set,ms,message_bytes,\nLMS256H10W4,2.5,65,536\n", "message_bytes = 65,536: a comma"),
    ],
)
def test_a_bad_sheet_names_the_cause_and_writes_nothing(tmp_path, text, words):
    with pytest.raises(InputError, match=words):
        calibrated(tmp_path, text, output=tmp_path / "board.toml")
    assert not (tmp_path / "board.toml").exists()


@pytest.mark.long
def test_the_host_becomes_the_default_signer(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    scenario = {"device": "xeon", "stage": [{"image_bytes": 0, "signatures": 1}]}
    assert pqboot.load_scenario(scenario).stages[0].signer.name == "workstation"
    host = pqboot.calibrate(host=True).device
    assert pqboot.load_scenario(scenario).stages[0].signer == host


@pytest.mark.parametrize("device", ["wagner-software", "wagner-sha2", "opentitan", "xeon"])
def test_bare_hashes_alone_price_signatures(tmp_path, device):
    truth, rows = pqboot.load_device(device), ""
    for name, size in [("SHA-256", 16), ("sha256", 55), ("SHA2-256", 1024), ("SHA 256", 65536)]:
        bill = [work.bulk_hash(SHA256, 0, size, 32)]
        rows += f"{name},{price_bill(bill, truth).cycles:.0f},{size}\n"
    result = calibrated(tmp_path, "set,cycles,message_bytes\n" + rows)
    assert {(row.set, row.operation) for row in result.records} == {("SHA2-256", "hash")}
    true_ms, ours = (
        pqboot.cost("LMS256H10W8", device=each).iloc[0]
        for each in (truth.changed(clock_mhz=100), result.device)
    )
    assert ours.verify_ms_bound == pytest.approx(true_ms.verify_ms_bound, rel=0.1)
    assert ours.verify_ms_low < true_ms.verify_ms_bound < ours.verify_ms_high


def test_a_bare_hash_gives_a_function_its_price(tmp_path):
    text = SHEET.replace("ms", "ms,message_bytes") + "SHAKE256,7.1,4096\nSHAKE256,0.229,64\n"
    result = calibrated(tmp_path, text)
    assert result.device.hashes["keccak"].block_cycles == pytest.approx(710_000 / 31, rel=1e-4)
    assert "keccak" not in result.unknown


@pytest.mark.parametrize(
    ("name", "spec"),
    [
        ("L2/H5/W8", "hash=sha256,n=32,h=5+5,lg_w=8"),
        ("L2_H10_W2", "hash=sha256,n=32,h=10+10,lg_w=2"),
        ("LMS/HSS L3_H5_W4", "hash=sha256,n=32,h=5+5+5,lg_w=4"),
        ("hss l1-h15-w4", "hash=sha256,n=32,h=15,lg_w=4"),
        ("WC_LMS_PARM_SHA256_192_L1_H20_W1", "hash=sha256,n=24,h=20,lg_w=1"),
        ("WC_LMS_PARM_SHAKE_L1_H5_W2", "hash=shake256,n=32,h=5,lg_w=2"),
        ("WC_LMS_PARM_SHAKE192_L1_H5_W2", "hash=shake256,n=24,h=5,lg_w=2"),
    ],
)
def test_sets_named_by_their_levels(name, spec):
    assert pqboot.parameter_set(name) == pqboot.parameter_set(f"hss:{spec}")


@pytest.mark.parametrize(
    ("name", "words"), [("L9/H5/W8", "L = '9'"), ("L1_H0_W8", "H = '0'"), ("L1/H5/W16", "W = '16'")]
)
def test_impossible_levels(name, words):
    with pytest.raises(InputError, match=words):
        pqboot.parameter_set(name)


def test_an_unquoted_thousands_comma_is_named():
    with pytest.raises(InputError, match="line 2: cycles = 950,000: a comma with no quotes"):
        pqboot.calibrate(CASES / "unquoted-thousands-notes.csv", 100)


@pytest.mark.parametrize(
    "text",
    [
        "set,ms,runs\nLMS256H10W4,19,100\nLMS256H10W8,153,100\n",
        "set,ms,message_bytes\nLMS256H10W4,19,128\nLMS256H10W8,153,\n",
        "set,ms,notes\nLMS256H10W4,19.0,100\nLMS256H10W8,153,\n",
        "set,ms,notes\nLMS256H10W4,19,2\nLMS256H10W8,153.3,\n",
    ],
)
def test_two_numbers_side_by_side_are_read_as_two(tmp_path, text):
    assert calibrated(tmp_path, text).records[0].measured_cycles == 1_900_000


def test_cached_signing_is_left_out_and_its_rows_named(tmp_path):
    result = pqboot.calibrate(CASES / "cached-signing.csv", 100)
    assert [row.line for row in result.left_out] == [2, 4, 6, 8, 10, 12]
    assert all("keeps a cache" in row.reason for row in result.left_out)
    lines = (CASES / "cached-signing.csv").read_text().splitlines(keepends=True)
    verifying = calibrated(tmp_path, "".join(line for line in lines if ",sign," not in line))
    assert verifying.device.accuracy.worst_error == pytest.approx(0.115, abs=0.001)
    assert result.device.hashes == verifying.device.hashes


def test_signing_that_agrees_with_the_verifications_is_fitted(tmp_path):
    sheet = (
        "set,operation,ms\nSLH-DSA-SHA2-128s,keygen,21737.629\nSLH-DSA-SHA2-128s,verify,162.184\n"
    )
    result = calibrated(tmp_path, sheet)
    assert ([row.operation for row in result.records], result.left_out) == (
        ["keygen", "verify"],
        [],
    )


@pytest.mark.parametrize("wrong", ["19520", "195.2", "1.952", "0.01952"])
def test_one_wrong_row_is_the_one_named(tmp_path, wrong):
    text = SHEET.replace("19.52", wrong) + "LMS256H20W4,20.9\n"
    with pytest.raises(InputError, match=r"the other 4: line 2 \(LMS256H10W4, verify\)\. "):
        calibrated(tmp_path, text)


def test_two_rows_that_contradict_each_other_are_both_named(tmp_path):
    with pytest.raises(InputError) as refusal:
        calibrated(tmp_path, "set,cycles\nLMS256H10W4,950\nLMS256H10W8,15000000\n")
    assert sorted(re.findall(r"line (\d+)", str(refusal.value))) == ["2", "3"]


def test_hardware_that_is_not_as_stated_is_refused(tmp_path):
    text = "set,cycles,message_bytes\n" + timings_on("wagner-sha2-chain", FIVE)
    with pytest.raises(InputError, match="may not be as stated"):
        calibrated(tmp_path, text, kind="software")


def test_a_row_that_no_other_bears_out_is_pointed_at(tmp_path):
    sets = ["LMS256H10W4", "LMS256H20W4", "LMS256H15W4", "LMS256H10W8"]
    result = calibrated(
        tmp_path, "set,cycles,message_bytes\n" + timings_on("wagner-sha2-chain", sets)
    )
    assert [row.set for row in result.unconfirmed] == ["LMS256H10W8"]
