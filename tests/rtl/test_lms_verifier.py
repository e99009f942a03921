"""The stand-alone LMS verifier, in Verilator and Yosys."""

import hashlib
import json
import random
import subprocess
import tomllib
from dataclasses import replace
from itertools import product

import pytest
from click.testing import CliRunner
from reference.test_public_vectors import hss_set, types_at
from vectors import computed, public, records

import pqboot
from pqboot import parameter_set, reference
from pqboot.base import bundled
from pqboot.base.errors import InputError
from pqboot.base.outputs import write_files
from pqboot.cli import rtl_verify, verify
from pqboot.model.lms import Lms
from pqboot.model.primitives import find_prehash
from pqboot.reference.acvp.files import load_suites
from pqboot.rom.vectors import all_vectors, specimen
from pqboot.rtl import lms_verifier
from pqboot.rtl.lms_verifier import VerifierInputs, hardware, simulate
from pqboot.rtl.synthesis import area_of
from pqboot.rtl.tools import run
from pqboot.studies import lms_hardware

unhex = bytes.fromhex
QUICK = parameter_set("lms:hash=sha256,n=24,h=5,lg_w=1")


def job_of(chosen, vector):
    return VerifierInputs.of(chosen, vector.public_key, vector.signature, vector.image)


def answers(jobs, **stalls):
    return [verdict.valid for verdict in simulate(jobs, **stalls)]


def flipped(data, bit):
    return (int.from_bytes(data) ^ 1 << 8 * len(data) - 1 - bit).to_bytes(len(data))


@pytest.mark.parametrize("path", public("lms/nist/*sigVer*") + public("lms/*/*sigVer-SHA256*"))
def test_acvp(path):
    [suite] = load_suites([path])
    cases = [case for case in suite.cases if "SHA256" in case.fields["lmsMode"]]
    due = [case.get("testPassed", bool) for case in cases]
    assert set(due) == {True, False}
    jobs = (
        VerifierInputs.of(
            f"{case.fields['lmsMode']}/{case.fields['lmOtsMode']}",
            *map(case.hex, ("publicKey", "signature", "message")),
        )
        for case in cases
    )
    assert answers(jobs) == due


@pytest.mark.parametrize("path", public("lms/rfc/*.vec"))
def test_rfc_8554_and_9858(path):
    jobs = []
    for case in records(path):
        key, signature = unhex(case["PublicKey"]), unhex(case["Signature"])
        types = [types_at(key, 4)]
        while len(types) < int.from_bytes(key[:4]):
            types.append(types_at(signature, hss_set(types).signature_bytes))
        if hss_set(types).hash == "sha256":
            jobs.append(VerifierInputs.of(hss_set(types), key, signature, unhex(case["Msg"])))
    if not jobs:
        pytest.skip("its vectors are all of SHAKE")
    assert all(simulate(jobs))
    assert not any(simulate(replace(job, message=job.message + b"\0") for job in jobs))


@pytest.mark.parametrize("path", public("lms/botan/*.vec"))
def test_botan(path):
    jobs = []
    for case in records(path):
        secret = unhex(case["PrivateKey"])
        levels = int.from_bytes(secret[:4])
        chosen = hss_set([types_at(secret, 12 + 8 * level) for level in range(levels)])
        if chosen.hash == "sha256":
            key = reference.keygen(chosen, secret[12 + 8 * levels :]).public_key
            jobs.append(
                VerifierInputs.of(chosen, key, unhex(case["Signature"]), unhex(case["Msg"]))
            )
    assert set(answers(jobs)) == {True}


def test_the_known_answers_that_are_kept_here():
    """Each gives the key, and the hash of a signature, which the C makes again."""
    jobs = []
    for case in (each.values[0] for each in computed("lms")):
        heights, widths = (tuple(level[key] for level in case["levels"]) for key in "hw")
        chosen = Lms(case["hash"], case["n"], heights, widths, hss=True)
        if chosen.hash == "sha256" and chosen.approved_shape and max(heights) == 5:
            key = reference.keygen(chosen, unhex(case["seed"] + case["I"]))
            signature = reference.sign(key, unhex(case["msg"]), case["index"]).signature
            assert hashlib.sha256(signature).hexdigest() == case["sig_sha256"]
            jobs.append(VerifierInputs.of(chosen, unhex(case["pk"]), signature, unhex(case["msg"])))
    assert len(jobs) >= 4
    assert all(simulate(jobs))


@pytest.mark.parametrize(
    "name",
    [
        "LMS256H15W4",
        "lms:hash=sha256,n=32,h=25,lg_w=1",
        "lms:hash=sha256,n=24,h=20,lg_w=8",
        "hss:hash=sha256,n=24,h=10+5+25,lg_w=2+4+1",
    ],
)
def test_the_vectors_of_the_rom(name):
    chosen = parameter_set(name)
    vectors = all_vectors(chosen)
    given = answers((job_of(chosen, vector) for vector in vectors), stall_percent=20)
    assert [x.name for x, valid in zip(vectors, given, strict=True) if valid != x.valid] == []


@pytest.mark.parametrize("seed", range(20))
def test_it_agrees_with_the_c_under_stalls(seed):
    generator = random.Random(seed)
    chosen = lms_hardware.random_set(generator)
    good = job_of(chosen, specimen(chosen, generator.randbytes(generator.randrange(1, 400))))
    part = generator.choice(("public_key", "signature", "signature", "message"))
    data = getattr(good, part)
    jobs = good, replace(good, **{part: flipped(data, generator.randrange(8 * len(data)))})
    due = [reference.verify(chosen, job.public_key, job.signature, job.message) for job in jobs]
    given = simulate(jobs, generator.randrange(1, 95), seed)
    assert [each.valid for each in given] == [each.valid for each in due] == [True, False]
    assert given[0].compressions == due[0].counters.compressions


def test_a_stall_costs_cycles():
    job = job_of(QUICK, specimen(QUICK))
    never, often, mostly = (simulate([job], percent)[0].cycles for percent in (0, 50, 90))
    assert never < often < mostly


def test_a_message_too_long_for_its_counter_is_not_cut_short():
    job = job_of(QUICK, specimen(QUICK))
    assert answers([job, replace(job, message=job.message + bytes(1 << 25))]) == [True, False]


@pytest.mark.parametrize("n", [24, 32])
def test_a_message_may_end_anywhere_in_a_block(n):
    chosen, message = replace(QUICK, n=n), random.Random(n).randbytes(84)
    jobs = (job_of(chosen, specimen(chosen, message[:length])) for length in range(len(message)))
    assert all(simulate(jobs, stall_percent=30))


def test_the_longest_signature():
    chosen = Lms("sha256", 32, (25,) * 8, (1,) * 8, hss=True)
    assert all(simulate([job_of(chosen, specimen(chosen))]))


def test_a_valid_signature_of_another_set_fails():
    """The two lower levels are swapped, so the key and every length are as expected."""
    pinned = parameter_set("hss:hash=sha256,n=24,h=5+5+10,lg_w=1")
    other = replace(pinned, heights=(5, 10, 5))
    made = specimen(other)
    assert len(made.signature) == pinned.signature_bytes
    assert answers([job_of(other, made), job_of(pinned, made)]) == [True, False]
    hss = replace(QUICK, hss=True)
    assert not any(simulate([job_of(hss, specimen(QUICK)), job_of(QUICK, specimen(hss))]))


def test_every_count_leaf_number_and_type_code_is_checked():
    chosen = parameter_set("hss:hash=sha256,n=24,h=5+5,lg_w=1")
    good = job_of(chosen, specimen(chosen))
    level_bytes, path_bytes = QUICK.signature_bytes, 5 * 24
    starts = 4, 4 + level_bytes + QUICK.public_key_bytes
    fields = [0, *(at + each for at in starts for each in (0, 4, level_bytes - path_bytes - 4))]
    bits = [8 * at + bit for at in fields for bit in (0, 6, 23, 26, 27, 28, 31)]
    jobs = [replace(good, signature=flipped(good.signature, bit)) for bit in bits]
    jobs += [replace(good, public_key=flipped(good.public_key, bit)) for bit in range(96)]
    assert answers([*jobs, good]) == [False] * len(jobs) + [True]


def fuzzed(job, generator):
    """With a port, a length or a word of a header changed."""
    part = generator.choice(("public_key", "signature"))
    data = getattr(job, part)
    match generator.randrange(6):
        case 0:
            return replace(job, levels=generator.randrange(16), hss=generator.random() < 0.7)
        case 1:
            port = generator.choice(("lms_types", "ots_types"))
            return replace(job, **{port: getattr(job, port) ^ generator.randrange(1, 16)})
        case 2:
            return replace(job, **{part: data[: generator.randrange(len(data) + 1)]})
        case 3:
            more = generator.choice((1, 2, 3, 4, 24, 32, 64, 256, 1 << 16, 1 << 17))
            return replace(job, **{part: data + bytes(more)})
    at = 4 * generator.randrange(3)
    word = generator.choice((generator.randrange(40), 1 << generator.randrange(32), 2**32 - 1))
    return replace(job, **{part: data[:at] + word.to_bytes(4) + data[at + 4 :]})


@pytest.mark.parametrize("name", [QUICK, "hss:hash=sha256,n=32,h=5+10,lg_w=2+1"])
def test_bad_headers_and_lengths_fail(name):
    """The simulation itself is an error if the verifier hangs, or reads outside the lengths."""
    chosen, generator = parameter_set(name), random.Random(0)
    good = job_of(chosen, specimen(chosen, b""))
    jobs = [good]
    for _ in range(400):
        job = fuzzed(good, generator)
        jobs.append(fuzzed(job, generator) if job.public_key and generator.random() < 0.3 else job)
    jobs.append(good)
    assert answers(jobs, stall_percent=40) == [job == good for job in jobs]


def test_no_pair_of_codes_passes_by_agreeing_with_the_ports():
    good, jobs = job_of(QUICK, specimen(QUICK)), []
    for lms_type, ots_type in product(range(16), repeat=2):
        key = lms_type.to_bytes(4) + ots_type.to_bytes(4) + good.public_key[8:]
        signature = bytearray(good.signature)
        signature[7], signature[-5 * 24 - 1] = ots_type, lms_type
        ports = {"lms_types": lms_type, "ots_types": ots_type}
        jobs.append(replace(good, public_key=key, signature=bytes(signature), **ports))
    assert answers(jobs) == [job == good for job in jobs]


@pytest.mark.parametrize("n", [24, 32])
@pytest.mark.parametrize("lg_w", [1, 2, 4, 8])
def test_a_block_takes_under_80_cycles(n, lg_w):
    chosen = Lms("sha256", n, (15,), (lg_w,), hss=True)
    [verdict] = simulate([job_of(chosen, specimen(chosen))])
    assert verdict
    assert 64 < verdict.cycles / verdict.compressions < 80


def test_it_is_no_larger_than_that_of_kampanakis_et_al():
    area = area_of(hardware())
    assert 0 < area.luts <= 968 + 1865
    assert 0 < area.flip_flops <= 517 + 1117


def test_lint(tmp_path):
    design = hardware()
    write_files(tmp_path, design.sources)
    run(["verilator", "--lint-only", "-Wall", *design.verilator_arguments], tmp_path)
    assert not any("lint_off" in text for text in design.sources.values())


def bench_run(folder, sources):
    files = {**sources, **lms_verifier.test_bench()}
    write_files(folder, files)
    units = [name for name in files if name.endswith(".sv")]
    quickly = "-MAKEFLAGS", "OPT_FAST=-O0 OPT_GLOBAL=-O0"
    run(["verilator", "--binary", *quickly, "--top-module", "pqb_lms_verifier_tb", *units], folder)
    program = folder / "obj_dir/Vpqb_lms_verifier_tb"
    return subprocess.run([program], cwd=folder, capture_output=True, text=True, timeout=300)


def test_the_test_bench_passes(tmp_path):
    done = bench_run(tmp_path, hardware().sources)
    assert done.returncode == 0
    assert "vectors gave the right answer" in done.stdout
    assert lms_verifier.test_bench() == lms_verifier.test_bench()


def test_the_test_bench_stops_a_verifier_that_ignores_the_root(tmp_path):
    sources, name = dict(hardware().sources), "pqb_lms_verifier.sv"
    assert "read_data != held" in sources[name]
    sources[name] = sources[name].replace("read_data != held", "1'b0")
    done = bench_run(tmp_path, sources)
    assert done.returncode != 0
    assert "wrong answer, pass = 1" in done.stdout


def test_the_profile_is_what_the_simulations_give():
    stored = tomllib.loads((bundled.folder("devices") / "rtl-lms.toml").read_text())
    table = lms_hardware.profile() | {"area": stored["area"]}
    assert stored == table | {"sha256": pytest.approx(table["sha256"], abs=0.002)}


@pytest.mark.parametrize(
    "name",
    [
        "XMSS-SHA2_10_256",
        "ECDSA-P256",
        "lms:hash=shake256,n=32,h=5,lg_w=4",
        "lms:hash=sha256,n=16,h=5,lg_w=4",
        "hss:hash=sha256,n=32,h=5+6,lg_w=4",
        "lms:hash=sha256,n=32,h=5,lg_w=3",
    ],
)
def test_another_set_is_bad_input(name):
    with pytest.raises(InputError, match="runs only LMS and HSS with SHA-256"):
        lms_verifier.verify(name, b"", b"", b"")


def test_a_large_image_needs_a_prehash(tmp_path):
    image = bytes(lms_verifier.MOST_IMAGE_BYTES + 1)
    (path := tmp_path / "image").write_bytes(image)
    made = specimen(QUICK, image, find_prehash("SHA2-256"))
    for each in (image, path):
        with pytest.raises(InputError, match="at most 16,777,216"):
            lms_verifier.verify(QUICK, made.public_key, made.signature, each)
    assert lms_verifier.verify(QUICK, made.public_key, made.signature, path, prehash="SHA2-256")


@pytest.mark.parametrize(
    ("change", "status"),
    [
        ("--signature sig --counter counter", 0),
        ("--signature sig", 1),
        ("--signature counter --counter counter", 1),
        ("--signature sig --counter counter --prehash SHA2-256", 1),
    ],
)
def test_the_command_answers_as_verify_does(tmp_path, monkeypatch, change, status):
    made = specimen(QUICK, b"image" + b"12345678")
    files = {"key": made.public_key, "sig": made.signature, "counter": b"12345678"}
    for name, data in (files | {"image": b"image"}).items():
        (tmp_path / name).write_bytes(data)
    monkeypatch.chdir(tmp_path)
    words = f"--set {QUICK.spec} --public-key key --format json {change} image"
    ours, theirs = (CliRunner().invoke(each.command, words) for each in (rtl_verify, verify))
    assert ours.exit_code == theirs.exit_code == status
    assert ("needs 4,956" in ours.stderr) == ("needs 4,956" in theirs.stderr)
    [row] = json.loads(ours.stdout)
    assert row.pop("cycles") > 0
    assert [row] == [{key: each[key] for key in row} for each in json.loads(theirs.stdout)]


def test_a_context_is_bad_input_as_it_is_for_the_c():
    for function in (lms_verifier.verify, pqboot.verify):
        with pytest.raises(InputError, match="context: lms has no context"):
            function(QUICK, bytes(QUICK.public_key_bytes), b"", b"", context=b"rom")
