"""The model's bills against the C counters, for random sets, messages and ways of running."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import bgs_sets, compact_sets, lms_sets, slh_dsa, slh_sets, xmss_c_sets, xmss_sets

import pqboot
from pqboot import reference
from pqboot.model.catalog import entries, parameter_set
from pqboot.model.primitives import FUNCTIONS, PRIMITIVES
from pqboot.model.work import tally, without_midstates

PAIRS = {
    **{
        f"slh-{version}-{name}": slh_sets(name, version)
        for name in ("sha2", "shake")
        for version in ("fips205", "3.1", "3.0")
    },
    **{
        f"slh-{few_time}-{name}": compact_sets(name, few_time == "pors")
        for name in ("sha2", "shake")
        for few_time in ("fors-c", "pors")
    },
    **{f"slh-bgs-{name}": bgs_sets(name) for name in ("sha2", "shake")},
    **{f"xmss+c-{name}": xmss_c_sets(name) for name in ("sha2", "shake")},
    **{f"lms-{name}": lms_sets(name) for name in PRIMITIVES},
    **{f"xmss-{name}": xmss_sets(name) for name in PRIMITIVES},
}


def predicted(bill, cold=()):
    return {key: count for key, count in tally(without_midstates(bill, cold)).items() if any(count)}


def steps_taken(chosen, counters):
    pairs = zip(chosen.one_time_keys, counters.signed_values, strict=True)
    return sum(wots.steps_for(value) for wots, value in pairs)


def seed_for(chosen, number=0):
    return random.Random(number).randbytes(reference.sizes(chosen).seed_bytes)


@pytest.mark.long
@pytest.mark.parametrize("pair", PAIRS)
@settings(max_examples=25)
@given(data=st.data(), length=st.integers(0, 400), cold=st.frozensets(st.sampled_from(FUNCTIONS)))
def test_all_three_operations(pair, data, length, cold):
    chosen = data.draw(PAIRS[pair])
    depth = data.draw(st.integers(0, chosen.top_height))
    index = data.draw(st.integers(0, chosen.capacity - 1)) if chosen.stateful else 0
    trials = data.draw(st.integers(1, 5)) if chosen.takes_trials else 1
    options = reference.Options(path=data.draw(st.sampled_from(reference.PATHS)), cold=cold)
    message = random.Random(length).randbytes(length)

    key = reference.keygen(chosen, seed_for(chosen, length), depth, options)
    signed = reference.sign(key, message, index, trials, options=options)
    verdict = reference.verify(chosen, key.public_key, signed.signature, message, options)
    steps = steps_taken(chosen, verdict.counters)

    assert verdict.valid
    assert len(key.public_key) == chosen.public_key_bytes
    assert len(signed.signature) == chosen.signature_bytes
    assert len(key.cache) == max(chosen.n, chosen.cache_bytes(depth))
    assert key.counters.counts == predicted(chosen.keygen_work(), cold)
    signing = chosen.as_run(signed.counters).sign_work(steps, length, depth, trials)
    assert signed.counters.counts == predicted(signing, cold)
    verifying = chosen.as_run(verdict.counters).verify_work(steps, length)
    assert verdict.counters.counts == predicted(verifying, cold)
    if not chosen.stateful:
        again = reference.recheck(key, message, signed.signature, options)
        assert again.signed_values == verdict.counters.signed_values
        assert again.counts == predicted(chosen.as_run(again).recheck_work(length), cold)


@pytest.mark.long
@pytest.mark.parametrize("pair", [pair for pair in PAIRS if not pair.startswith("slh")])
@settings(max_examples=25)
@given(data=st.data(), length=st.integers(0, 400), cold=st.frozensets(st.sampled_from(FUNCTIONS)))
def test_the_signer_that_keeps_its_trees(pair, data, length, cold):
    chosen = data.draw(PAIRS[pair])
    depths = [data.draw(st.integers(0, height)) for height in chosen.cached_heights]
    index, trials = data.draw(st.integers(0, chosen.capacity - 1)), data.draw(st.integers(1, 5))
    options = reference.Options(path=data.draw(st.sampled_from(reference.PATHS)), cold=cold)
    image, by_counter = random.Random(length).randbytes(length), data.draw(st.booleans())
    if not chosen.takes_trials:
        trials, by_counter = 1, False
    message = reference.unfinished(chosen, image) if by_counter else image

    key = reference.keygen(chosen, seed_for(chosen, length), depths[0], options)
    whole = reference.sign(key, message, index, trials, options=options)
    pairs = zip(chosen.one_time_keys, whole.counters.signed_values, strict=True)
    steps = [wots.steps_for(value) for wots, value in pairs][::-1]
    for above, tree in enumerate(chosen.lower_keygen_works()):
        key = reference.open_tree(key, above + 1, index, depths[above + 1], options)
        bill = tree + chosen.as_run(key.counters).certify_work(above, steps[above], depths[above])
        assert key.counters.counts == predicted(bill, cold)
    signed = reference.sign(key, message, index, trials, options=options)

    image += signed.counter or b""
    signer = chosen.as_run(signed.counters)
    bill = signer.bottom_work(steps[-1], len(image), depths[-1], 1 if by_counter else trials)
    bill += chosen.counter_work(len(image), trials) if by_counter else []
    assert signed.counters.counts == predicted(bill, cold)
    assert signed.signature == whole.signature
    assert reference.verify(chosen, key.public_key, signed.signature, image)


def test_the_record_prices_that_signer():
    chosen = parameter_set("hss:hash=sha256,n=32,h=5+15+10,lg_w=4")
    record = pqboot.cost(chosen, cache_bytes=3 * 2**18, signer="workstation").iloc[0]
    alone = [
        pqboot.cost(f"lms:hash=sha256,n=32,h={h},lg_w=4", cache_bytes=2**18, signer="workstation")
        for h in chosen.heights
    ]
    _, middle, bottom = (each.iloc[0] for each in alone)
    assert record.cache_bytes == 32 * (63 + 8191 + 2047)
    assert record.sign_cached_compressions == pytest.approx(bottom.sign_cached_compressions + 4)
    assert record.lower_keygen_seconds == pytest.approx(middle.keygen_seconds)
    everything = sum(each.sign_seconds[0] for each in alone)
    everything += middle.keygen_seconds + bottom.keygen_seconds
    assert record.sign_seconds_max == pytest.approx(everything, rel=1e-5)
    assert bottom.sign_seconds_max == bottom.sign_seconds
    assert alone[-1].lower_keygen_seconds.isna().all()


@pytest.mark.parametrize("name", ["hss:hash=sha256,n=32,h=5+5+5,lg_w=4", "XMSSMT-SHA2_20/4_256"])
def test_check_runs_that_signer(name):
    rows = pqboot.check(name)
    assert rows["match"].all() and {"level 3 tree, signed", "stored trees"} <= set(rows["run"])


EXTREMES = [
    "slh-dsa:hash=sha2,n=32,h=65,d=13,a=30,k=255,lg_w=1",
    "slh-dsa:hash=shake,n=16,h=80,d=5,a=1,k=1,lg_w=8",  # 64 tree bits
    "sphincs+:version=3.1,thash=robust,hash=sha2,n=32,h=64,d=64,a=30,k=255,lg_w=1",
    "sphincs+c:hash=sha2,n=32,h=65,d=13,a=30,k=255,lg_w=1,zero_bits=28",
    "sphincs+c:hash=shake,n=32,h=8,d=1,a=25,k=64,lg_w=7,auth_nodes=1470,steps=1700",
    "sphincs+c:hash=sha2,n=24,h=8,d=1,a=30,k=2,lg_w=8,auth_nodes=34",
    "sphincs+c:hash=sha2,n=16,h=8,d=1,a=1,k=1,lg_w=3,auth_nodes=1",
    "hss:hash=sha256,n=32,h=30+30+30+30+30+30+30+30,lg_w=1",
    "xmss:hash=sha512,n=64,h=64,d=64,lg_w=1",
    "xmss:hash=gimli,n=32,h=30,lg_w=1,thash=simple",
]


def test_a_decoy_costs_what_the_model_says_for_every_bundled_and_extreme_set():
    sets = [chosen for chosen in entries() if chosen.post_quantum]
    for chosen in sets + [parameter_set(name) for name in EXTREMES]:
        public_key, signature = reference.decoy(chosen)
        imposed = b"".join([x.md, *x.values]) if (x := chosen.example_digests()) else b""
        verdict = reference.verify(chosen, public_key, signature, bytes(200), imposed=imposed)
        bill = chosen.at_worst().verify_work(steps_taken(chosen, verdict.counters), 200)
        assert not verdict.valid
        assert (len(public_key), len(signature)) == (
            chosen.public_key_bytes,
            chosen.signature_bytes,
        )
        assert verdict.counters.counts == predicted(bill), chosen


@pytest.mark.parametrize("k", [4, 6, 8])
@given(seed=st.integers(0, 2**32), length=st.integers(0, 400))
def test_ml_dsa(k, seed, length):
    chosen = parameter_set(f"ml-dsa:k={k}")
    verdict = reference.verify(chosen, *reference.decoy(chosen, seed), bytes(length))
    assert verdict.counters.counts == predicted(chosen.verify_work(0, length))


@pytest.mark.long
@pytest.mark.parametrize(
    "name",
    [
        *(
            f"slh-dsa:hash={h},n={n},h=14,d=2,a=13,k=3,lg_w=2"
            for h in ("sha2", "shake")
            for n in (16, 24, 32)
        ),
        "sphincs+:version=3.1,thash=robust,hash=sha2,n=24,h=6,d=1,a=5,k=3,lg_w=3",
        # Each takes enough tries for several threads to search.
        "sphincs+c:hash=sha2,n=16,h=4,d=2,a=13,k=3,lg_w=4,zero_bits=16,steps=140",
        "sphincs+c:hash=shake,n=24,h=3,d=1,a=13,k=5,lg_w=5,auth_nodes=47",
        "bgs-cc:hash=sha2,n=16,h=3,d=1,lg_w=4,l=5,r=3,b=2,u=5,c=1+2+2+3+0+4,e=5,zero_bits=16",
        "bgs-cc:hash=sha2,n=24,h=3,d=1,lg_w=4,l=2,r=3,b=3,u=0,c=2+256+3,e=99",
        "xmss+c:hash=sha2,n=16,h=6,d=2,len=15,bits=125",
        "xmss+c:hash=shake,n=24,h=6,d=1,len=41",
        *(f"hss:hash={h},n={n},h=7+6,lg_w=4+1" for h in ("sha256", "shake256") for n in (24, 32)),
        *(
            f"xmss:hash={h},n={n},h=6"
            for h, n in [("sha256", 32), ("sha256", 24), ("sha512", 64), ("shake128", 32)]
        ),
        "xmss:hash=gimli,n=32,h=6,lg_w=2,thash=simple",
    ],
)
def test_every_path_and_thread_count_gives_the_same_bytes_and_counters(name):
    chosen, results = parameter_set(name), []
    for path in reference.PATHS:
        for threads in (1, 3):
            options = reference.Options(threads, path)
            key = reference.keygen(chosen, seed_for(chosen), 2 * (threads == 3), options)
            signed = reference.sign(key, b"image", 37 * chosen.stateful, options=options)
            verdict = reference.verify(chosen, key.public_key, signed.signature, b"image", options)
            plain = reference.Key(chosen, key.seed, key.cache[: chosen.n])
            uncached = reference.sign(plain, b"image", 37 * chosen.stateful, options=options)
            assert verdict.valid
            assert uncached.signature == signed.signature
            counts = [each.counters.counts for each in (key, uncached, verdict)]
            results.append((key.public_key, signed.signature, counts))
    assert all(result == results[0] for result in results)


def test_key_pairs_past_sixteen_bits_are_addressed():
    chosen = slh_dsa("sha2", 16, h=17, d=1, a=2, k=2, lg_w=1)
    key = reference.keygen(chosen, seed_for(chosen), cache_depth=17)
    leaves = key.cache[-16 << 17 :]
    assert leaves[:16] != leaves[16 << 16 :][:16]
    for number in range(8):
        signature = reference.sign(key, bytes([number])).signature
        options = reference.Options(path="scalar")
        assert reference.verify(chosen, key.public_key, signature, bytes([number]), options)
