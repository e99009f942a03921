"""A set's row in a table of many is the one that it has alone."""

import random
import sys
from contextlib import suppress
from math import isclose

import pytest

from pqboot.base.errors import InputError
from pqboot.base.records import tabulate
from pqboot.costs import tables
from pqboot.costs.costing import Workload
from pqboot.costs.recording import cost_records
from pqboot.model.catalog import entries, parameter_set
from pqboot.render.wording import words

# From Python 3.12, `sum` corrects its rounding for floats, and not for arrays of them.
ROUNDING = 0 if sys.version_info < (3, 12) else 1e-13
TREES = "h={h},d={d},a={a},k={k}"
FORMS = [
    f"slh-dsa:hash=sha2,n=24,{TREES},lg_w={{lg_w}}",
    f"slh-dsa:hash=shake,n=16,{TREES},lg_w={{lg_w}}",
    f"sphincs+:version=3.0,thash=robust,hash=sha2,n=32,{TREES},lg_w={{lg_w}}",
    f"sphincs+c:hash=sha2,n=16,{TREES},lg_w=4,zero_bits={{hp}},steps={{nodes}}",
    f"sphincs+c:hash=shake,n=16,{TREES},lg_w=3,auth_nodes={{nodes}}",
    "lms:hash=sha256,n=32,h={hp},lg_w={lg_w}",
    "hss:hash=sha256,n=24,h={five}+{five}+10,lg_w=4+{lg_w}+4",
    "hss:hash=shake256,n=32,h=30+30+{hp},lg_w={lg_w}",
    "xmss:hash=sha256,n=32,h={h},d={d},lg_w={lg_w}",
    "xmss:hash=sha256,n=24,h={hp},lg_w={lg_w},precompute=no",
    "xmss:hash=shake256,n=16,h={twice},d=2,lg_w={lg_w},thash=simple",
    "xmss:hash=sha512,n=64,h=60,d=2,lg_w={lg_w}",
]
JOBS = [
    {},
    {"signatures": "2^20", "device": "cortex-m4", "overuse_signatures": "2^40"},
    {"signatures": 2**60 + 1},
    {"device": "ibex-sha2-merkle", "prehash": "sha256", "message_bytes": "1 MiB"},
    {"device": "stm32f439-hash", "signer": "workstation", "cache_bytes": "64 KiB"},
    {"device": "caliptra", "trials": 1000, "cache_bytes": 700},
    {"device": "wagner-sha2-chain", "trials": "2^20", "rapid": "counter", "signer": "xeon"},
    {"device": {"base": "cortex-m4", "sha512": {"block_cycles": 900}}, "signatures": 3},
    {"trials": "2^48", "message_bytes": "1 TiB"},
]


def many_sets():
    generator = random.Random(0)
    sets = []
    for form in FORMS * 24:
        hp, d = generator.randint(1, 28), generator.randint(1, 4)
        numbers = {"hp": hp, "d": d, "h": hp * d, "twice": 2 * hp}
        ranges = {"a": (10, 28), "k": (8, 20), "lg_w": (1, 8), "nodes": (150, 260)}
        numbers |= {key: generator.randint(*ends) for key, ends in ranges.items()}
        with suppress(InputError):
            sets.append(parameter_set(form.format(five=5 * d, **numbers)))
    sets += generator.choices(list(entries()), k=40)
    sets += [each.at_worst() for each in sets[:12]]
    generator.shuffle(sets)
    return sets


@pytest.mark.long
@pytest.mark.parametrize("job", JOBS, ids=str)
def test_a_table_of_many_has_the_rows_of_each_alone(job):
    sets, workload = many_sets(), Workload.parse(**job)
    together = tables.cost_table(sets, workload, words)
    alone = tabulate(cost_records(sets, workload), words)
    assert list(together.fields.items()) == list(alone.fields.items())
    for row, expected in zip(together.rows, alone.rows, strict=True):
        assert list(row) == list(expected)
        for key, cell in expected.items():
            is_close = isinstance(cell, float) and isclose(row[key], cell, rel_tol=ROUNDING)
            assert is_close or row[key] == cell, (row["name"], key)
        assert [type(x) is int for x in row.values()] == [type(x) is int for x in expected.values()]


def test_alike_sets_are_not_worked_out_one_by_one(monkeypatch):
    made, listed_record = [], tables.listed_record
    monkeypatch.setattr(tables, "listed_record", lambda *x: made.append(x) or listed_record(*x))
    sets = [parameter_set(f"xmss:hash=sha256,n=16,h={3 * d},d={d}") for d in range(2, 20)]
    tables.cost_table(sets + [parameter_set("ML-DSA-44")] * 9, Workload(), words)
    assert len(made) == 3  # These are the grid, its first row, and the set that is repeated.


def test_the_usual_signatures_are_the_most_that_keep_every_bit():
    for chosen in many_sets():
        if chosen.hash_based and not chosen.stateful:
            most = chosen.one_time.security_bits
            secure = [1 << e for e in range(1, 65) if chosen.security_bits(1 << e) >= most]
            assert chosen.usual_signatures() == max(secure, default=1)
