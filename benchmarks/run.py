"""Times pqboot against its peers. Each ratio is the median over rounds in which the two alternate.

Usage: run.py LIBCRYPTO [TABLE...]
"""

import compileall
import hashlib
import itertools
import json
import os
import re
import resource
import statistics
import subprocess
import sys
import tempfile
import time
import tomllib
from functools import partial
from itertools import product
from pathlib import Path

import tomli_w
from openssl import Peer

import pqboot
from pqboot import parameter_set, reference
from pqboot.base import bundled
from pqboot.explore import Search
from pqboot.reference.primitives import spin
from pqboot.render.tabular import as_json, as_markdown

FOR_THE_MANUAL = Path(__file__).parents[1] / "reports/manual/runs/host.json"
ROUNDS = 9
OPERATIONS = ("key generation", "signing")
MESSAGE = bytes(32)
LONG_BUFFER = bytes(1 << 22)
PATHS = [path for path in ("avx512", "sha-ni") if path in reference.PATHS] or reference.PATHS[-1:]


def seconds(job, clock):
    start = clock()
    job()
    return clock() - start


def ratio(slower, faster, rounds=ROUNDS, clock=time.perf_counter):
    return statistics.median(seconds(slower, clock) / seconds(faster, clock) for _ in range(rounds))


def keygen(name, options):
    chosen = parameter_set(name)
    return reference.keygen(chosen, bytes(reference.sizes(chosen).seed_bytes), 0, options)


def against_openssl(library, name, operation, options):
    peer, key = Peer(library, name), keygen(name, options)
    message = reference.frame(key.chosen, MESSAGE)
    if operation == "key generation":
        return ratio(peer.keygen, partial(keygen, name, options))
    if operation == "signing":
        return ratio(
            partial(peer.sign, MESSAGE), partial(reference.sign, key, message, options=options)
        )
    signatures, public_key = [peer.sign(MESSAGE) for _ in range(4)] * 10, peer.public_key

    def ours():
        assert all(
            reference.verify(key.chosen, public_key, each, message, options) for each in signatures
        )

    return ratio(lambda: [peer.verify(each, MESSAGE) for each in signatures], ours, 5 * ROUNDS)


def against_hashlib(name, options):
    blocks = keygen(name, options).counters.total.compressions
    jobs = partial(hashlib.sha256, LONG_BUFFER), partial(keygen, name, options)
    whole = ratio(*jobs, 3 * ROUNDS, time.process_time)
    return whole * blocks / (len(LONG_BUFFER) / 64)


def against_kernel(name, options, operation="signing"):
    """Signing, which for SLH-DSA with a tall FORS is mostly short trees of single hashes."""
    sign = partial(reference.sign, keygen(name, options), MESSAGE, options=options)
    if operation == "key generation":
        sign = partial(keygen, name, options)
    names = {"sha256": "sha256", "sha512": "sha512", "keccak": "shake256"}
    counts = sign().counters.counts.items()

    def bare():
        for (_, function), count in counts:
            spin(names[function], count.compressions, options)

    return ratio(sign, bare)


def against_128s(name, options):
    def verifying(chosen):
        decoys = [reference.decoy(chosen, seed) for seed in range(40)]
        return lambda: [reference.verify(chosen, *each, MESSAGE, options) for each in decoys]

    return ratio(*(verifying(parameter_set(x)) for x in (name, "SLH-DSA-SHA2-128s")), 5 * ROUNDS)


def reference_rows(library):
    jobs = [
        *(
            (
                f"SLH-DSA-SHA2-{level} {operation}: OpenSSL's time over ours",
                (4.5, 2.2),
                partial(against_openssl, library, f"SLH-DSA-SHA2-{level}", operation),
            )
            for level in ("128s", "256s")
            for operation in OPERATIONS
        ),
        (
            "SLH-DSA-SHAKE-128s signing: the same",
            (7, 2.2),
            partial(against_openssl, library, "SLH-DSA-SHAKE-128s", "signing"),
        ),
        *(
            (
                f"SLH-DSA-{name} verification: the same",
                (1.8, 1.8),
                partial(against_openssl, library, f"SLH-DSA-{name}", "verification"),
            )
            for name in ("SHA2-128s", "SHA2-256s", "SHAKE-128s")
        ),
        *(
            (
                f"{name} key generation: hashlib's time for a block over ours",
                (least, 1.5),
                partial(against_hashlib, name),
            )
            for name, least in (("LMS256H10W4", 3.2), ("XMSS-SHA2_10_256", 3))
        ),
    ]
    for job, targets, measure in jobs:
        measured = {path: measure(reference.Options(1, path)) for path in PATHS}
        yield {"job": job, "target": "at least {} ({})".format(*targets), **measured}
    for name, most in (("SLH-DSA-SHA2-256s", 2.2), ("SLH-DSA-SHAKE-128s", 1.7)):
        measured = {path: against_128s(name, reference.Options(1, path)) for path in PATHS}
        job = f"{name} verification: its time over SHA2-128s's"
        yield {"job": job, "target": f"at most {most}", **measured}
    for name, operation in product(("SHA2-128s", "SHA2-256s", "SHAKE-128s"), OPERATIONS):
        timed = partial(against_kernel, f"SLH-DSA-{name}", operation=operation)
        measured = {path: timed(reference.Options(1, path)) for path in PATHS}
        job = f"SLH-DSA-{name} {operation}: its time over the bare kernel's"
        yield {"job": job, "target": "at most 1.2", **measured}
    trees = {
        "LMS, SHA-256, W1": "lms:hash=sha256,n=32,h=12,lg_w=1",
        "LMS, SHAKE, W8": "lms:hash=shake256,n=24,h=8,lg_w=8",
        "XMSS, SHA-256/192": "XMSS-SHA2_10_192",
        "FORS, SHA-256": "slh-dsa:hash=sha2,n=16,h=4,d=1,a=19,k=2,lg_w=2",
        "FORS, SHA-256 and SHA-512": "slh-dsa:hash=sha2,n=32,h=4,d=1,a=18,k=2,lg_w=2",
        "FORS, SHAKE": "slh-dsa:hash=shake,n=32,h=4,d=1,a=18,k=2,lg_w=2",
        "grinding for FORS+C": "sphincs+c:hash=sha2,n=16,h=1,d=1,a=4,k=4,lg_w=4,zero_bits=20",
    }
    for label, name in trees.items():
        measured = {path: against_kernel(name, reference.Options(1, path)) for path in PATHS}
        yield {
            "job": f"Signing, {label}: its time over the bare kernel's",
            "target": "at most 1.2",
            **measured,
        }
    tall = partial(keygen, "lms:hash=sha256,n=32,h=13,lg_w=4")
    measured = {
        path: ratio(*(partial(tall, reference.Options(threads, path)) for threads in (1, 2)))
        for path in PATHS
    }
    yield {"job": "One thread's time over two threads'", "target": "at least 1.8", **measured}


def process(*words):
    """Runs a command, and returns its peak memory in MB."""
    child = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, words
    return usage.ru_maxrss / 1000


def command_rows():
    pandas = partial(process, sys.executable, "-c", "import pandas")
    lines = {
        "search --signatures 2^16": "at most 3",
        "search --signatures 2^24 --hash shake --security-bits 192": "at most 3",
        "search --signatures 2^64 --security-bits 256 --device ibex-sha2-chain": "at most 3",
        "search --scheme slh-dsa --signatures 2^24": "at most 3",
        "search --scheme sphincs+c --signatures 2^16": "at most 8",
        "search --scheme sphincs+c --signatures 2^24 --device ibex-sha2-chain": "at most 8",
        "search --scheme sphincs+c --signatures 2^64 --hash shake --security-bits 256": "at most 8",
        "search --scheme bgs-cc --signatures 2^10 --max-sign-calls 2^32": "at most 20",
        "search --scheme bgs-cc --signatures 2^24 --max-sign-calls 2^32": "at most 20",
        "cost SLH-DSA-SHA2-128s --device ibex-sha2-chain": "at most 2",
        "--help": "under 1",
    }
    for line, target in lines.items():
        command = partial(process, Path(sys.executable).with_name("pqboot"), *line.split())
        yield {
            "job": f"pqboot {line}",
            "target": target,
            "over importing pandas": ratio(command, pandas),
            "peak MB": round(command()),
        }


def children_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def many_sets_rows():
    """Each target is a fifth of the ratio that making the records one by one gave."""
    pandas = partial(process, sys.executable, "-c", "import pandas")
    program = sys.executable, Path(__file__).with_name("many_sets.py")

    def over_pandas(options):
        call = float(subprocess.check_output([*program, *options.split()]))
        return call / seconds(pandas, children_seconds)

    targets = {"": 7, "signatures=2^20": 2.8, "device=cortex-m4": 15}
    for options, most in targets.items():
        yield {
            "job": f"pqboot.cost on 10,000 mixed sets, with {options or 'no options'}",
            "target": f"at most {most}",
            "CPU time over importing pandas": statistics.median(
                over_pandas(options) for _ in range(5)
            ),
        }


def one_stage(**limit):
    stage = {"image_bytes": "128 KiB", "signatures": 1000, "stateful": True}
    return {"device": "cortex-m4", "stage": [stage | limit]}


def under_chain_limits(count):
    """Stages that share a deadline and a space for signatures, and so are planned together."""
    limits = {"max_total_ms": 400, "max_total_signature_bytes": 3125 * count}
    stages = [
        {"image_bytes": 16_384 * (1 + number), "signatures": 10 ** (2 + number % 6)}
        for number in range(count)
    ]
    return {"device": "opentitan", "stateful": True, **limits, "stage": stages}


def wagner_in_turn(count):
    """Each stage has its own budget and image, so that none shares a figure."""
    scenario = tomllib.loads((bundled.folder("scenarios") / "wagner.toml").read_text("utf-8"))
    own, scenario["stage"] = scenario["stage"], []
    for number in range(count):
        stage = own[number % len(own)] | {"name": f"Stage {number}"}
        stage = {key: stage[key] for key in stage.keys() - {"signatures_per_day", "years"}}
        stage |= {"signatures": 29_200 + number, "image_bytes": 65_536 + 64 * number}
        scenario["stage"].append(dict(sorted(stage.items())))
    return scenario


def report_rows(folder):
    compileall.compile_dir(Path(pqboot.__file__).parent, quiet=1)  # as an installation does
    pandas = partial(process, sys.executable, "-c", "import pandas")
    changes = itertools.count(1)

    def report(scenario, cache):
        command = Path(sys.executable).with_name("pqboot"), "report", scenario
        return process("env", f"XDG_CACHE_HOME={cache}", *command, "-o", folder / "report")

    def first(scenario):
        return report(scenario, tempfile.mkdtemp(dir=folder))

    def after_an_edit(scenario):
        """Raise the first limit on time or code, to a value that no earlier run has had."""
        limit = r"(?m)^([^#\n]*max_(?:verify_ms|total_ms|code_bytes) = )(\d+)"
        text, more = scenario.read_text("utf-8"), next(changes)
        text, count = re.subn(limit, lambda x: f"{x[1]}{int(x[2]) + more}", text, count=1)
        assert count
        (edited := folder / "edited.toml").write_text(text, "utf-8")
        return report(edited, folder / "cache")

    def both_clocks(job):
        starts = children_seconds(), time.perf_counter()
        job()
        return children_seconds() - starts[0], time.perf_counter() - starts[1]

    def row(job, most, run, rounds):
        peak = round(run())
        pairs = [(both_clocks(run), both_clocks(pandas)) for _ in range(rounds)]
        cpu, elapsed = (statistics.median(x[i] / y[i] for x, y in pairs) for i in (0, 1))
        target = f"at most {most}" if most else "none"
        return {"job": job, "target": target, "CPU time": cpu, "elapsed": elapsed, "peak MB": peak}

    def named(name):
        return (bundled.folder("scenarios") / f"{name}.toml").read_text("utf-8")

    path = Path(pqboot.init(folder / "chip.toml"))
    for name, text, most_edited, most_first in (
        ("One stage", tomli_w.dumps(one_stage(max_verify_ms=500)), 5, 20),
        ("One stage under a code limit", tomli_w.dumps(one_stage(max_code_bytes=6000)), 5, 0),
        ("The scenario of pqboot init", path.read_text("utf-8"), 5, 20),
        ("microcontroller", named("microcontroller"), 5, 20),
        ("wagner", named("wagner"), 5, 20),
        ("3 stages under chain limits", tomli_w.dumps(under_chain_limits(3)), 5, 20),
        ("32 stages under chain limits", tomli_w.dumps(under_chain_limits(32)), 0, 40),
        ("32 stages on four devices", tomli_w.dumps(wagner_in_turn(32)), 0, 40),
    ):
        path.write_text(text, "utf-8")
        (edit := partial(after_an_edit, path))()
        yield row(f"{name}, after an edit", most_edited, edit, ROUNDS if most_edited else 3)
        yield row(f"{name}, from an empty cache", most_first, partial(first, path), 3)


def sweep_rows():
    budgets = ",".join(f"2^{exponent}" for exponent in range(10, 30, 2))
    for scheme in ("slh-dsa", "sphincs+c"):
        run = partial(process, Path(sys.executable).with_name("pqboot"))
        job = "--scheme", scheme, "--max-sign-calls", "2^32"
        search = partial(run, "search", *job)
        sweep = partial(run, "sweep", *job, "--vary", f"signatures={budgets}")
        yield {
            "job": f"A sweep of {scheme} over ten budgets, without bisection",
            "target": "at most 4",
            "over the usual search": ratio(partial(sweep, "--max-changes", "0"), search, 3),
            "peak MB": round(sweep("--max-changes", "0")),
        }
        yield {
            "job": "The same, with its changes found by bisection",
            "target": "none",
            "over the usual search": ratio(sweep, search, 3),
            "peak MB": round(sweep()),
        }


def scaling_row():
    usual = Search("slh-dsa", signatures="2^24", max_d=22, max_k=64).run
    larger = Search("slh-dsa", signatures="2^24", max_d=64, max_k=255).run
    words = [
        "search",
        "--scheme",
        "slh-dsa",
        "--signatures",
        "2^24",
        "--max-d",
        "64",
        "--max-k",
        "255",
    ]
    command = partial(process, Path(sys.executable).with_name("pqboot"), *words)
    plain = partial(process, Path(sys.executable).with_name("pqboot"), *words[:5])
    growth = len(larger().table) / len(usual().table)
    return {
        "job": f"A search with d to 64 and k to 255: 11.6 times the space, {growth:.1f} times "
        "the candidates",
        "target": "at most 10",
        "over the usual search": ratio(command, plain),
        "peak MB": round(command()),
    }


def signing_rows(folder):
    """Each is one run on one thread, and includes the start of Python."""
    for name, size in (("small.bin", 64 << 10), ("large.bin", 4 << 30)):
        with (folder / name).open("wb") as file:
            file.truncate(size)
    command = "env", "-C", folder, f"PQBOOT_STATE_DIR={folder}"
    run = partial(process, *command, Path(sys.executable).with_name("pqboot"))
    run("keygen", "SLH-DSA-SHA2-128f", "-o", "slh.key")
    lines = {
        "keygen LMS256H20W4": "keygen LMS256H20W4 -o lms.key --threads 1",
        "sign a 64 KiB file with that key": "sign --key lms.key small.bin -o small.sig --threads 1",
        "sign a 4 GiB file with that key": "sign --key lms.key large.bin -o large.sig --threads 1",
        "verify that signature": "verify --public-key lms.key.pub --signature large.sig large.bin",
        "sign it with SLH-DSA-SHA2-128f": "sign --key slh.key large.bin -o slh.sig --threads 1",
    }
    for job, line in lines.items():
        before = children_seconds()
        peak = run(*line.split())
        yield {"job": job, "CPU seconds": children_seconds() - before, "peak MB": round(peak)}


def machine():
    """A virtual machine may give only the family of its processor."""
    about = Path("/proc/cpuinfo").read_text()
    name, family = (re.search(rf"{key}\s*: (.*)", about)[1] for key in ("model name", "cpu family"))
    return f"{name} of family {family}, with {os.cpu_count()} cores"


def in_a_folder(rows):
    with tempfile.TemporaryDirectory() as scratch:
        yield from rows(Path(scratch))


if __name__ == "__main__":
    library, *asked = sys.argv[1:]
    # The commands come first, since a child inherits its parent's peak memory.
    tables = {
        "commands": command_rows,
        "scaling": lambda: [scaling_row(), *sweep_rows()],
        "reports": partial(in_a_folder, report_rows),
        "signing": partial(in_a_folder, signing_rows),
        "many-sets": many_sets_rows,
        "reference": partial(reference_rows, library),
    }
    stored = json.loads(FOR_THE_MANUAL.read_text("utf-8"))
    for name in asked or tables:
        rows = list(tables[name]())
        print(as_markdown(rows), flush=True)
        stored["rows"][name] = {"machine": machine(), "rows": rows}
        FOR_THE_MANUAL.write_text(as_json(stored), "utf-8")
