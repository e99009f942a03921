"""Any axes and any limits, against a brute force that prices each set by itself."""

import itertools
import json
import operator
import random
from contextlib import suppress
from functools import cache

import numpy as np
import pandas as pd
import pytest
from brute_force import hss
from click.testing import CliRunner

import pqboot
from pqboot import InputError, parameter_set
from pqboot.cli import main
from pqboot.costs.record import NUMERIC, TEXTUAL, TRENDS
from pqboot.explore import Search
from pqboot.explore.shapes import sphincs
from pqboot.explore.space import Candidates, Proposal, column_of, judge
from pqboot.model.primitives import FUNCTIONS
from pqboot.model.trends import Trend
from pqboot.model.winternitz_c import WinternitzC
from pqboot.render.wording import words

JOB = {
    **{"signatures": 40, "overuse_signatures": 120, "message_bytes": 300},
    **{"device": "ibex-sha2-chain", "signer": "workstation", "cache_bytes": 200},
}
SIGNS = {"<=": operator.le, "<": operator.lt, ">=": operator.ge, ">": operator.gt, "=": operator.eq}
COSTS = [
    *("signature_bytes", "verify_calls_mean", "verify_compressions_max", "verify_ms_bound"),
    *("verify_bytes_in_mean", "verify_tree_mean", "sign_calls", "sign_compressions"),
    *("sign_cached_compressions", "keygen_compressions", "sign_seconds", "sign_seconds_max"),
]


def stateless():
    for d, hp, a, k, lg_w, n in itertools.product(
        (1, 2), (1, 3, 6), (1, 3, 6, 7), range(1, 8), (1, 4, 8), (16, 24, 32)
    ):
        yield f"slh-dsa:hash=sha2,n={n},h={d * hp},d={d},a={a},k={k},lg_w={lg_w}"


def compact():
    """The steps are those that a search tries: the middle, and two of its rungs."""
    widths = ["lg_w=2", "lg_w=8"]
    for key in (WinternitzC.usual(16, lg_w) for lg_w in (2, 8)):
        widths += [f"lg_w={key.lg_w},steps={x}" for x in key.variants().fixed_steps[::3]]
    for d, hp, a, k in itertools.product((1, 2), (3, 6), (2, 5, 6), (1, 2, 3, 4)):
        few_time = [f"zero_bits={zeros}" for zeros in (0, 3, 8, 9, 15, 24, 28)]
        few_time += [f"auth_nodes={nodes}" for nodes in range(k * a, 0, -3)]
        for few, one in itertools.product(few_time, widths):
            with suppress(InputError):
                name = f"sphincs+c:hash=sha2,n=16,h={d * hp},d={d},a={a},k={k},{few},{one}"
                yield parameter_set(name).spec


def stateful():
    yield from hss(16, (2, 3), range(1, 6), (1, 4, 8), (6,))
    yield from hss(16, (4,), range(1, 4), (3,), (6,))
    for h, lg_w, n in itertools.product(range(5, 10), (1, 4, 8), (16, 24, 32)):
        yield f"lms:hash=sha256,n={n},h={h},lg_w={lg_w}"
        yield from (f"xmss:hash=sha256,n={n},h={h},d={d},lg_w={lg_w}" for d in (1, 2) if h % d == 0)


# The sets, the search that holds them all, and more fields that they have.
SPACES = {
    "stateless": (stateless, {"scheme": "slh-dsa", "max_d": 2, "max_k": 7}, ["a", "k"]),
    "compact": (compact, {"scheme": "sphincs+c", "max_d": 2, "max_k": 4}, ["k", "tries_bound"]),
    "stateful": (stateful, {"scheme": "lms,hss,xmss", "max_d": 4}, ["keygen_seconds"]),
}


@cache
def priced(space):
    table = pqboot.cost(list(SPACES[space][0]()), **JOB)
    return table[table.security_bits >= 14]


def drawn_goal(space, noise):
    """Mostly costs, and now and then a field or a limit that pruning could get wrong."""
    table, costs = priced(space), COSTS + SPACES[space][2]
    least, most = noise.sample(costs, noise.randint(1, 3)), []
    if noise.random() < 0.4:
        most.append(noise.choice(["overuse_bits", "security_bits", "quantum_bits"]))
    where = []
    for _ in range(noise.randint(0, 2)):
        field, sign = noise.choice(costs), noise.choice(["<=", "<"])
        if noise.random() < 0.5:
            field = noise.choice(["h", "d", "n", "lg_w", "overuse_bits", "security_bits"])
            sign = ">=" if "bits" in field else noise.choice(list(SIGNS))
        value = table[field].dropna().iloc[noise.randrange(table[field].count())]
        where.append((field, sign, float(value) * (1 - 1e-9 * ("bits" in field))))
    return least, most, where


def assert_covers(space, least, most, where):
    table, axes = priced(space), least + most
    conditions = [f"{field}{sign}{value!r}" for field, sign, value in where]
    goal = {"minimize": least, "maximize": most, "where": conditions}
    found = pqboot.search(security_bits=14, **SPACES[space][1], **JOB, **goal)
    for field, sign, value in where:
        table = table[SIGNS[sign](table[field].astype(float), value)]
        assert found.empty or SIGNS[sign](found[field], value).all()
    if not table.empty:
        signs = [1] * len(least) + [-1] * len(most)
        front, others = (each[axes].to_numpy(float) * signs for each in (found, table))
        slack = 1e-9 * np.abs(others)
        for name, point in zip(table.name, others + slack, strict=True):
            assert (front <= point).all(axis=1).any(), (name, goal)
        for point in front[:: 1 + len(front) // 50]:  # and nothing on the front is beaten
            assert not ((others + slack < point).all(axis=1)).any(), goal


@pytest.fixture
def pruning_always(monkeypatch):
    monkeypatch.setattr(sphincs, "_FEW_ROWS", 0)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("space", SPACES)
@pytest.mark.long
def test_pruning_keeps_the_front_for_the_axes_chosen(space, seed, pruning_always):
    assert len(priced(space)) > 300
    assert_covers(space, *drawn_goal(space, random.Random(f"{space} {seed}")))


@pytest.mark.parametrize(
    ("space", "least", "most", "where"),
    [
        ("stateless", ["signature_bytes"], [], [("sign_calls", ">=", 3e5)]),
        ("stateless", ["verify_io_share", "sign_calls"], [], [("a", "<=", 7)]),
        ("stateless", ["verify_sha256_mean", "sign_calls"], [], [("a", "<=", 7)]),
        ("stateless", ["sign_calls"], ["k"], [("a", "<=", 7)]),
        ("stateless", ["security_bits"], [], [("a", "<=", 7)]),
        ("stateless", ["signature_bytes", "sign_calls"], [], [("a", ">", 6), ("k", "=", 7)]),
        ("compact", ["signature_bytes", "sign_calls"], [], [("zero_bits", ">=", 15)]),
        (
            "compact",
            ["sign_calls", "verify_ms_mean"],
            [],
            [("auth_nodes", ">=", 20), ("a", "<", 7)],
        ),
        ("compact", ["signature_bytes", "verify_ms_mean"], ["overuse_bits"], []),
        (
            "stateful",
            ["keygen_compressions", "sign_cached_compressions", "signature_bytes"],
            [],
            [],
        ),
        ("stateful", ["lower_keygen_seconds", "keygen_seconds"], [], [("d", ">=", 2)]),
    ],
)
def test_so_it_does_where_more_can_be_better(space, least, most, where, pruning_always):
    assert_covers(space, least, most, where)


def test_a_calibrated_deadline_keeps_the_compact_front(tmp_path):
    """The top of such a range is not a sum, as the other figures are."""
    timings = "set,cycles\nSLH-DSA-SHA2-128s,9e5\nSLH-DSA-SHA2-128f,22e5\nLMS256H10W8,41e4\n"
    (tmp_path / "board.csv").write_text(timings)
    job = JOB | {"device": pqboot.calibrate(tmp_path / "board.csv", 100).device}
    table = pqboot.cost(priced("compact").name[::3].tolist(), **job)
    deadline = table.verify_ms_high.median()
    found = pqboot.search(
        security_bits=14,
        **SPACES["compact"][1],
        **job,
        max_verify_ms=deadline,
        minimize="sign_calls",
    )
    assert found.verify_ms_high[0] <= deadline
    assert found.sign_calls[0] <= table.sign_calls[table.verify_ms_high <= deadline].min()


def test_a_time_stands_in_only_for_the_ends_of_its_own_range(monkeypatch):
    search = Search(**JOB)
    job = [search.workload], search.requirements
    not_sums = [name for name in TRENDS if TRENDS[name] == Trend.RISES | Trend.NOT_A_SUM]
    assert not_sums and judge(not_sums, *job)
    assert judge(["-verify_ms_high"], *job) is None
    monkeypatch.setitem(TRENDS, "sign_calls", Trend.RISES | Trend.NOT_A_SUM)
    assert judge(["sign_calls"], *job) is None


@pytest.mark.parametrize("device", [None, "ibex-sha2", "opentitan", "wagner-sha2-chain"])
def test_the_records_of_a_front_are_those_of_cost(device):
    job = JOB | {"device": device, "prehash": "SHA2-224", "signatures": 2**16}
    found = pqboot.search("slh-dsa,sphincs+c", security_bits=110, max_d=2, max_k=12, **job)
    assert len(found) > 500
    some = found.iloc[:: len(found) // 60].reset_index(drop=True)
    alone = pqboot.cost(some.name, **job)
    some, alone = (each.dropna(axis=1, how="all") for each in (some, alone))
    pd.testing.assert_frame_equal(some, alone, check_like=True, check_dtype=False, rtol=1e-9)


@pytest.mark.long
@pytest.mark.parametrize("scheme", ["slh-dsa", "sphincs+c", "hss", "xmss", "ml-dsa"])
def test_every_numeric_field_is_a_column_that_equals_the_record(scheme):
    search = Search(scheme, where=["d<=2", "k<=9"][: 2 * scheme.startswith("s")], **JOB)
    found = search.run()
    rows = found.rows[:: 1 + len(found.rows) // 3]
    alone = Candidates(
        map(Proposal, map(found.table.set_at, rows)), search.workload, search.requirements
    )
    records = found.records(words, rows).rows
    unused = {f"verify_{function}_mean": 0 for function in FUNCTIONS}
    for field in NUMERIC:
        shown = np.array([(unused | record).get(field) for record in records], float)
        expected = pytest.approx(shown, nan_ok=True, rel=1e-9)
        assert alone[column_of(field)] == expected, field
        assert found.table[column_of(field)][rows] == expected, field


def test_every_number_of_a_record_declares_its_trend():
    table = priced("stateless")
    assert set(table.select_dtypes("number")).isdisjoint(TEXTUAL)


@pytest.mark.parametrize("parameter", ["h", "a", "k"])
def test_a_field_that_is_declared_to_rise_does(parameter):
    table = priced("stateless").sort_values(parameter)
    others = [each for each in ("n", "h", "d", "a", "k", "lg_w") if each != parameter]
    rising = [name for name in table if Trend.RISES in TRENDS.get(name, Trend.FREE)]
    rises = table[rising].astype(float).groupby([table[each] for each in others]).diff()
    assert len(rising) > 20 and rises.notna().any().sum() > 20
    assert [name for name in rising if (rises[name] < -1e-9).any()] == []


def test_the_set_that_the_usual_axes_hide():
    job = {"signatures": "2^24", "cache_bytes": "1 GiB"}
    hidden = "slh-dsa:hash=sha2,n=16,h=22,d=1,a=14,k=12,lg_w=3"
    axes = ["signature_bytes", "verify_compressions_bound", "sign_cached_compressions"]
    own = pqboot.cost(hidden, **job)[axes].to_numpy(float)

    def is_covered(**goal):
        front = pqboot.search("slh-dsa", max_sign_calls=2e9, **job, **goal)
        return (front[axes].to_numpy(float) <= own).all(axis=1).any()

    assert is_covered(minimize=axes) and not is_covered()


@pytest.mark.parametrize(("signatures", "size"), [(2**16, 2232), (2**20, 2360), (2**24, 2620)])
def test_the_compact_sets_of_a_brute_force_are_met_or_beaten(signatures, size):
    goal = {"signatures": signatures, "max_sign_calls": "2^32", "minimize": "signature_bytes"}
    fors = pqboot.search("sphincs+c", **goal, where="zero_bits>=0").iloc[0]
    either = pqboot.search("sphincs+c", **goal).iloc[0]
    assert either.signature_bytes <= fors.signature_bytes <= size
    assert min(either.security_bits, fors.security_bits) == 128


def test_a_score_is_a_weighted_geometric_mean_and_ranks_the_front():
    found = pqboot.search("lms", score={"signature_bytes": 3, "verify_calls_mean": "1"})
    expected = found.signature_bytes**0.75 * found.verify_calls_mean**0.25
    assert found.score.tolist() == pytest.approx(sorted(expected)) == expected.tolist()
    assert found.signature_bytes.argmin() > 0  # the smallest is not the best


def test_the_command_takes_them_all():
    line = (
        "search --scheme lms --minimize Sign-Calls --where lg_w=8 --cache-bytes 1MiB --format json"
    )
    result = CliRunner().invoke(main, f"{line} --columns name,cache_bytes --columns d")
    [row] = json.loads(result.stdout)
    assert row == {"name": "lms:hash=sha256,n=16,h=20,lg_w=8", "cache_bytes": 1048560, "d": 1}
    table = CliRunner().invoke(main, "search --scheme lms --score keygen_compressions=1").stdout
    assert table.split("\n")[0].split()[-2:] == ["keygen_compressions", "score"]


def test_an_unknown_never_wins_and_is_named():
    found = pqboot.search(minimize="sign_calls")
    assert "ml-dsa" not in set(found.scheme)
    assert found.attrs["notes"] == ["Left out where signing with ML-DSA is not modelled."]


def test_a_condition_that_nothing_meets_is_named_as_it_was_written():
    [note] = pqboot.search("lms", where="signature_bytes<100").attrs["notes"]
    assert "binding constraint is signature_bytes < 100" in note


@pytest.mark.parametrize(
    ("goal", "complaint"),
    [
        ({"minimize": "signature_byte"}, "Did you mean signature_bytes"),
        ({"minimize": "name"}, "must be a numeric field"),
        ({"minimize": "verify_ms_mean"}, "needs a device"),
        ({"where": "sign_seconds<1"}, "needs a signer"),
        ({"maximize": "overuse_bits"}, "needs overuse_signatures"),
        ({"where": "sign_calls"}, "quote it"),
        ({"where": "h<=20,d<=2"}, "must be a number"),
        ({"where": "signature_bytes<=4KB"}, "ambiguous"),
        ({"minimize": "h", "maximize": "h"}, "both least and most"),
        ({"score": "h=0"}, "every weight is 0"),
        ({"score": "h=1,h=2"}, "given twice"),
        ({"columns": "nmae"}, "Did you mean name"),
        ({"columns": "score"}, "must be a field"),
        (
            {"scheme": "sphincs+c", "minimize": "verify_io_share", "device": "ibex-sha2"},
            "limits on",
        ),
    ],
)
def test_bad_input_is_named(goal, complaint):
    with pytest.raises(InputError, match=complaint):
        pqboot.search(**goal)
