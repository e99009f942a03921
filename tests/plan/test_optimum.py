"""The planner's choice is the optimum; loosening a limit never worsens it; pinning it passes."""

import itertools
import random

import numpy as np
import pytest
from brute_force import LIMITED, MINIMIZED, bundled, figures, fitting, hss, scores
from hypothesis import given
from hypothesis import strategies as st
from planning import make_plan

from pqboot import rom
from pqboot.model.catalog import name_of
from pqboot.plan import knapsack
from pqboot.plan.target import load_target

WIDTHS, ANY_WIDTH = (1, 2, 4, 8), range(1, 9)
JOB = {"image_bytes": 2000, "signer": "workstation", "cache_bytes": 2**20, "security_bits": 128}
FIXED = {"stateful": True, "hashes": "sha2"}
STANDARD = bundled("slh-dsa", "lms", "xmss", "ml-dsa")


def slh_dsa(lengths, layers, heights, widths):
    for n, d, hp, a, w in itertools.product(lengths, layers, heights, (4, 11, 22), widths):
        for k in (128 // a + more for more in (1, 3)):
            yield f"slh-dsa:hash=sha2,n={n},h={d * hp},d={d},a={a},k={k},lg_w={w}"


def compact(layers, heights, widths):
    for d, hp, a, w in itertools.product(layers, heights, (11, 16), widths):
        k = 128 // a + 2
        for few_time in (f"zero_bits={a}", f"auth_nodes={k * a - k // 2}"):
            yield f"sphincs+c:hash=sha2,n=16,h={d * hp},d={d},a={a},k={k},lg_w={w},{few_time}"


def xmss(shapes):
    for n, (h, d), w in itertools.product((16, 24, 32), shapes, ANY_WIDTH):
        yield f"xmss:hash=sha256,n={n},h={h},d={d},lg_w={w}"


# For each: the keys that set its figures, its other keys, and the sets to try.
SPACES = {
    "every approved scheme, in a hybrid": (
        {"device": "cortex-m4", "signatures": 1000, "hybrid": "ECDSA-P256"}
        | {"flash_bytes_per_second": 1e5},
        {"policy": "nist"},
        [*STANDARD, *hss(24, (1, 2), (5, 10), WIDTHS, (10, 15))],
    ),
    "approved HSS with trials": (
        {"device": "ibex-sha2-chain", "signatures": 30000, "cache_bytes": 500}
        | {"trials": 10**5, "rapid": "counter"},
        {"policy": "nist", "schemes": "hss"},
        [*hss(24, (1, 2, 3), (5, 10, 15), WIDTHS, (15, 20))],
    ),
    "approved HSS of up to four levels": (
        {"device": "opentitan", "signatures": 2**20, "security_bits": 256, "cache_bytes": 0},
        {"policy": "nist", "schemes": "hss"},
        [*hss(32, (1, 2, 3, 4), (5, 10, 15, 20), WIDTHS, (20,))],
    ),
    "custom LMS and HSS with trials": (
        {"device": "ibex-sha2-merkle", "signatures": 7, "cache_bytes": 100}
        | {"trials": 1000, "rapid": "randomizer"},
        {"policy": "any", "schemes": "hss"},
        [
            *hss(16, (1, 2, 3), (1, 2, 3, 4), ANY_WIDTH, (3,)),
            *hss(24, (1,), (3, 5), WIDTHS, (3, 5)),
        ],
    ),
    "three hybrid signatures on a manifest": (
        {"device": "cortex-m4", "signatures": 1000, "hybrid": "ECDSA-P256"}
        | {"signs": "manifest", "prehash": "SHA2-256", "manifest_bytes": 300}
        | {"signatures_per_image": 3, "flash_bytes_per_second": 1e5},
        {"policy": "nist"},
        [*STANDARD, *hss(24, (1, 2), (5, 10), WIDTHS, (10, 15))],
    ),
    "two signatures on the image": (
        {"device": "ibex-sha2", "signatures": 1000, "signatures_per_image": 2}
        | {"flash_bytes_per_second": 1e6},
        {"policy": "nist"},
        [*STANDARD, *hss(24, (1, 2), (5, 10), WIDTHS, (10, 15))],
    ),
    # A search of all shapes would drop its L2_H10 and L4_H5 sets for shorter or mixed ones.
    "a target": (
        {"device": "cortex-m4", "signatures": 2000, "flash_bytes_per_second": 1e6}
        | {"signs": "digest", "prehash": "SHA2-256", "header_bytes": 128, "passes": 1},
        {"policy": "nist", "target": "wolfboot"},
        [name_of(each) for each in load_target("wolfboot").sets.names],
    ),
    "custom XMSS": (
        {"device": "opentitan", "signatures": 50, "cache_bytes": 200},
        {"policy": "any", "schemes": "xmss"},
        [*xmss([(6, 1), (7, 1), (6, 2), (8, 2), (6, 3), (8, 4), (6, 6), (7, 7)])],
    ),
    "custom SLH-DSA": (
        {"device": "cortex-m4", "signatures": 4, "cache_bytes": 1000},
        {"policy": "any", "schemes": "slh-dsa"},
        [*slh_dsa((16, 24), (1, 2, 3), (1, 2, 5, 9), (1, 2, 4, 8))],
    ),
    "compact SPHINCS+": (
        {"device": "cortex-m4", "signatures": 4, "cache_bytes": 1000},
        {"policy": "any", "schemes": "sphincs+c"},
        [*compact((1, 2), (2, 5, 9), (2, 4, 8))],
    ),
}


def table_of(job, names):
    return figures(tuple(names), tuple((JOB | job).items()))


def plan_of(*stages, **chain):
    return make_plan({"stage": list(stages)} | chain, with_ruled_out=False)


def limits_that_bind(table, draw):
    """A little above the figures of some sets, so that no rounding decides."""
    anchor = table.iloc[draw.randrange(len(table))]
    limits = {}
    for key in draw.sample(sorted(LIMITED), draw.randint(1, 3)):
        row = anchor if draw.random() < 0.7 else table.iloc[draw.randrange(len(table))]
        if not np.isnan(value := row[LIMITED[key]]):
            limits[key] = int(value) if key.endswith("bytes") else float(value) * (1 + 1e-7)
    return limits


def chosen_score(job, stage):
    """By `cost`, which must agree that the planner's set fits."""
    if not (record := plan_of(stage).stages[0].recommended):
        return None
    [score] = scores(fitting(table_of(job, [record.cost.name]), stage), stage)
    assert plan_of(stage | {"set": record.cost.name}).fits
    return score


@pytest.mark.parametrize("space", SPACES)
@pytest.mark.long
def test_one_stage(space):
    (job, keys, names), draw, fitted = SPACES[space], random.Random(space), 0
    table, base = table_of(job, names), JOB | job | FIXED | keys
    base = {key: value for key, value in base.items() if key not in ("header_bytes", "passes")}
    for minimize in [*MINIMIZED] * 4:
        limits = limits_that_bind(fitting(table, base), draw)
        stage = base | limits | {"minimize": minimize}
        score, rivals = chosen_score(job, stage), scores(fitting(table, stage), stage)
        if score is None:
            assert rivals.empty, stage
            continue
        fitted += 1
        # A custom space is too large to list whole, so the planner may beat the sets tried here.
        assert rivals.empty or score <= rivals.min() * (1 + 1e-9), stage
        if keys["policy"] == "nist":
            assert score == pytest.approx(rivals.min()), stage
        for key in list(limits)[:1]:
            assert chosen_score(job, stage | {key: 2 * limits[key]}) <= score * (1 + 1e-9), stage
    assert fitted >= 6


@pytest.mark.parametrize("one_verifier", [False, True])
@pytest.mark.long
def test_chains(one_verifier):
    names, draw, outcomes = bundled("lms", "slh-dsa", "ml-dsa"), random.Random(1), set()
    keys = FIXED | {"policy": "nist", "schemes": ["lms", "slh-dsa", "ml-dsa"]}
    two_on_a_digest = {"signs": "digest", "prehash": "SHA2-256", "signatures_per_image": 2}
    jobs = [
        {"device": "cortex-m4", "signatures": 20, "hybrid": "ECDSA-P256"} | two_on_a_digest,
        {"device": "cortex-m4", "signatures": 20000, "security_bits": 192, "image_bytes": 50000},
        {"device": "cortex-m4", "signatures": 1000, "trials": 1000, "rapid": "counter"},
    ]
    sums = {"max_total_ms": "top_ms", "max_total_signature_bytes": "bytes"}
    sums["max_key_storage_bytes"] = "key_bytes"
    for minimize in [*MINIMIZED] * 5:
        stages = [JOB | job | keys | {"minimize": minimize} for job in jobs]
        tables = [
            fitting(table_of(*each), stage)
            for *each, stage in zip(jobs, [names] * 3, stages, strict=True)
        ]

        def total(columns):
            return sum(np.ix_(*(np.asarray(each) for each in columns)))

        first, second, third = np.ix_(*(np.asarray(table.name, str) for table in tables))
        ok, chain = ((first == second) & (second == third)) | (not one_verifier), {}
        for key in draw.sample(sorted(sums), draw.randint(1, 3)):
            totals = total(table[sums[key]] for table in tables)
            value = np.quantile(totals, draw.choice([0.01, 0.1, 0.5]))
            chain[key] = int(value) if key.endswith("bytes") else float(value) * (1 + 1e-7)
            ok &= totals <= chain[key]
        plan = plan_of(*stages, one_verifier=one_verifier, **chain)
        outcomes.add(plan.fits)
        assert plan.fits == ok.any(), chain
        if plan.fits:
            chosen = [each.recommended.cost.name for each in plan.stages]
            place = tuple(list(t.name).index(name) for t, name in zip(tables, chosen, strict=True))
            summed = total(map(scores, tables, stages))
            assert ok[place]
            assert summed[place] == pytest.approx(summed[ok].min()), chain
            pinned = (stage | {"set": name} for stage, name in zip(stages, chosen, strict=True))
            assert plan_of(*pinned, one_verifier=one_verifier, **chain).fits
    assert outcomes == {True, False}


@pytest.mark.long
def test_code_and_stack_limits():
    """The sizes are the size build's, so the times are too: the builds rank sets differently."""
    job = {"device": "cortex-m4", "signatures": 2**20, "security_bits": 256, "optimize": "size"}
    base = JOB | job | FIXED | {"policy": "nist", "schemes": ["lms", "ml-dsa"]}
    table = fitting(table_of(job, bundled("lms", "ml-dsa")), base)
    built = [rom.footprint(name) for name in table.name]
    for key, minimize in itertools.product(("code_bytes", "stack_bytes"), list(MINIMIZED)[:2]):
        sizes = np.array([getattr(each, key) for each in built])
        for limit in {sizes.min() - 1, *sizes}:
            stage = base | {"minimize": minimize, f"max_{key}": int(limit)}
            rivals = scores(table[sizes <= limit], stage)
            assert chosen_score(job, stage) == (None if rivals.empty else rivals.min())


option = st.tuples(*[st.integers(0, 30)] * 3)


@given(st.lists(st.lists(option, min_size=1, max_size=5), min_size=1, max_size=5), st.data())
def test_the_knapsack_finds_the_optimum(stages, data):
    limits = data.draw(st.tuples(*[st.integers(1, 25 * len(stages))] * 2))
    totals = (np.sum(chain, axis=0) for chain in itertools.product(*stages))
    best = min((each[0] for each in totals if (each[1:] <= limits).all()), default=None)
    found = knapsack.pack([np.array(each, float) for each in stages], limits)
    assert found.is_exact
    assert (found.picks is None) == (best is None)
    if found.picks:
        total = np.sum([each[pick] for each, pick in zip(stages, found.picks, strict=True)], axis=0)
        assert total[0] == best and (total[1:] <= limits).all()


def test_a_knapsack_past_its_bounds_says_how_far_off_it_may_be(monkeypatch):
    sizes = np.random.default_rng(0).uniform(1, 2, (8, 12))
    stages = [np.column_stack([3 - each, each]) for each in sizes]  # no option beats another
    monkeypatch.setattr(knapsack, "MOST_PAIRS", 50)
    found = knapsack.pack(stages, [12])
    score, size = sum(each[pick] for each, pick in zip(stages, found.picks, strict=True))
    assert not found.is_exact
    assert size <= 12 and 11.9 < found.least_score <= 12 <= score
