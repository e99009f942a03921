"""Counts, distributions, security and names, against answers from elsewhere."""

import itertools
from collections import Counter
from fractions import Fraction
from functools import partial

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from vectors import figures

import pqboot
from pqboot import InputError
from pqboot.model.catalog import counted_bits, describe, entries, name_of, parameter_set
from pqboot.model.fors import Fors
from pqboot.model.reuse import MOST_TREES, bits_at, fewest_trees
from pqboot.model.winternitz import Winternitz

fors_bits = partial(bits_at, Fors.log_chance)


def record(name, **job):
    return pqboot.cost(name, **job).iloc[0]


@pytest.mark.parametrize("row", figures("counts"), ids=lambda row: row["set"])
def test_expected_counts(row):
    ours = record(row["set"])
    for field in list(row)[1:]:
        assert ours[field] == pytest.approx(float(row[field]), abs=6e-5), field


@pytest.mark.parametrize("row", figures("security"), ids=lambda row: row["name"])
def test_expected_security(row):
    h, a, k = (int(row[symbol]) for symbol in "hak")
    bits = fors_bits(h, a, k, 2 ** float(row["log2_sigs"]))
    assert bits == pytest.approx(float(row["security_bits"]), abs=1e-3)


@given(
    st.integers(1, 94),
    st.integers(1, 30),
    st.integers(1, 80),
    st.integers(0, 96),
    st.integers(0, 9),
)
def test_security_against_the_expanded_power_at_high_precision(h, a, k, exponent, extra):
    q = 2**exponent + extra
    with mpmath.workprec(3500):
        chance, miss = mpmath.mpf(2) ** -h, 1 - mpmath.mpf(2) ** -a
        terms = (
            (-1) ** j * mpmath.binomial(k, j) * (1 - chance + chance * miss**j) ** q
            for j in range(k + 1)
        )
        expected = float(-mpmath.log(mpmath.fsum(terms), 2))
    assert fors_bits(h, a, k, q) == pytest.approx(expected, abs=1e-3)


@given(st.integers(1, 70), st.integers(0, 64), st.integers(20, 256))
def test_fewest_trees_is_the_least_that_is_enough(h, exponent, bits):
    a = np.arange(1, 31)
    k = fewest_trees(Fors.log_chance, h, 30, 2**exponent, bits)
    assert np.all((fors_bits(h, a, k, 2**exponent) >= bits) | (k > MOST_TREES))
    assert np.all((fors_bits(h, a, k - 1, 2**exponent) < bits) | (k == 1))


def test_fors_trees_whose_addresses_wrap_count_for_less():
    wrapped = parameter_set("slh-dsa:hash=sha2,n=32,h=10,d=1,a=30,k=8,lg_w=4")
    assert wrapped.security_bits(1) == pytest.approx(fors_bits(10, 29, 8, 1))


def exact_steps(wots):
    """By trying every value, with the digits written out as the standards do."""
    tally = Counter()
    for value in range(256**wots.n):
        bits = f"{value:0{8 * wots.n}b}".ljust(wots.len1 * wots.lg_w, "0")
        digits = [int(bits[i : i + wots.lg_w], 2) for i in range(0, len(bits), wots.lg_w)]
        checksum = sum(wots.w - 1 - digit for digit in digits)
        digits += [checksum // wots.w**place % wots.w for place in range(wots.len2)]
        tally[sum(wots.w - 1 - digit for digit in digits)] += 1
    return {steps: Fraction(count, 256**wots.n) for steps, count in tally.items()}


def as_dict(steps):
    return {
        int(value): chance for value, chance in zip(steps.values, steps.pmf, strict=True) if chance
    }


@pytest.mark.long
@pytest.mark.parametrize("lg_w", range(1, 9))
def test_the_step_distribution_against_every_two_byte_value(lg_w):
    wots, other = Winternitz(2, lg_w), Winternitz(1, 3)
    exact = exact_steps(wots)
    assert as_dict(wots.steps()) == pytest.approx(
        {key: float(value) for key, value in exact.items()}
    )

    both = Counter()
    for (x, p), (y, q) in itertools.product(exact.items(), exact_steps(other).items()):
        both[x + y] += float(p * q)
    assert as_dict(wots.steps() + other.steps()) == pytest.approx(dict(both))

    def above(steps):
        return sum(chance for value, chance in exact.items() if value > steps)

    for signatures in (1, 3, 40, 10**9):
        bound = min(steps for steps in exact if above(steps) * signatures <= Fraction(1, 1000))
        assert wots.steps().bound(signatures) == bound
    best = sum(
        steps * ((above(steps) + chance) ** 7 - above(steps) ** 7)
        for steps, chance in exact.items()
    )
    assert wots.steps().best_of(7).mean == pytest.approx(float(best))


def test_the_bound_rises_with_the_signatures_and_stays_under_the_worst():
    rows = [record("SLH-DSA-SHA2-256f", signatures=q) for q in (1, "2^20", "2^64")]
    bounds = [row.verify_compressions_bound for row in rows]
    assert rows[0].verify_compressions_mean < bounds[0] < bounds[1] < bounds[2]
    assert bounds[2] < rows[0].verify_compressions_max


@pytest.mark.parametrize(
    ("n", "lg_w", "chains"), [(16, 1, 136), (32, 1, 265), (24, 1, 200), (24, 3, 67)]
)
def test_checksum_lengths_that_others_got_wrong(n, lg_w, chains):
    assert Winternitz(n, lg_w).len == chains


def test_every_bundled_set_answers_to_its_name_and_its_spelling():
    for chosen, entry in entries().items():
        assert parameter_set(entry.name.swapcase()) == parameter_set(chosen.spec.upper()) == chosen
    approved = Counter(
        chosen.scheme for chosen, entry in entries().items() if entry.status == "approved"
    )
    assert approved == {"slh-dsa": 12, "lms": 80, "hss": 14, "xmss": 44, "ml-dsa": 3}


@pytest.mark.parametrize(
    ("spelled", "name", "status"),
    [
        ("slh-dsa:hash=sha2,n=16,h=22,d=1,a=24,k=6,lg_w=2", "SLH-DSA-SHA2-128-24", "draft"),
        ("hss:hash=sha256,n=32,h=15+10+10,lg_w=8+8+8", "HSS256L3oW8", "approved"),
        ("xmss:hash=sha256,n=32,h=20,d=2", "XMSSMT-SHA2_20/2_256", "approved"),
        ("xmss:hash=sha512,n=64,h=10", "XMSS-SHA2_10_512", "custom"),
        ("hss:hash=shake256,n=32,h=15+10+10,lg_w=8+4+4", None, "approved"),
        ("lms:hash=sha256,n=24,h=12,lg_w=4", None, "custom"),
        ("xmss:hash=gimli,n=32,h=10,d=1,lg_w=4,thash=simple,precompute=no", None, "custom"),
    ],
)
def test_names_and_status(spelled, name, status):
    entry = describe(parameter_set(spelled))
    assert (entry.name, entry.status) == (name or spelled, status)
    assert name_of(parameter_set(entry.name)) == entry.name


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("lms:hash=sha256,n=32,h=10,w=4", ["LMS", "SPHINCS+", "lg_w"]),
        ("lms:hash=sha256,n=20,h=10,lg_w=4", ["n = '20'", "16, 24, 32"]),
        ("lms:hash=sha256,n=32,h=5+5,lg_w=4", ["hss"]),
        ("lms:hash=sha256,n=32,h=10", ["lg_w is missing"]),
        ("slh-dsa:hash=sha2,n=16,h=22,d=4,a=24,k=6,lg_w=2", ["h = 22, d = 4"]),
        ("slh-dsa:hash=sha2,n=16,h=90,d=9,a=24,k=6,lg_w=2", ["at most 64"]),
        ("slh-dsa:hash=sha2,n=16,h=22,d=1,a=24,k=6,lg_w=9", ["lg_w = '9'", "1 to 8"]),
        ("SLH-DSA-SHA-128s", ["Did you mean SLH-DSA-SHA2-128s"]),
    ],
)
def test_bad_names_say_why(name, words):
    with pytest.raises(InputError) as error:
        parameter_set(name)
    assert all(word in str(error.value) for word in words)


def test_levels():
    assert record("SLH-DSA-SHA2-256f").security_bits == pytest.approx(255.914, abs=1e-3)
    assert counted_bits(parameter_set("SLH-DSA-SHA2-256f"), 2**64) == 256
    assert counted_bits(parameter_set("SLH-DSA-SHA2-256f"), 2**65) < 255
    assert counted_bits(parameter_set("SPX256H20w16"), 2**20) == 216
    assert record("lms:hash=gimli,n=32,h=10,lg_w=4").security_bits == 128
    assert record("XMSS-SHAKE_10_256").security_bits == 128
    assert record("ML-DSA-87", prehash="sha-256").security_bits == 128
    assert record("RSA-3072").quantum_bits == 0
    spent = record("LMS256H10W4", signatures=1025)
    assert (spent.security_bits, spent.note) == (0, "a key holds only 1,024 signatures")


def test_a_cache_is_the_largest_that_fits_and_cuts_signing_by_its_depth():
    cached = record("LMS256H20W4", cache_bytes="64 KiB")
    assert cached.cache_bytes == (2**11 - 1) * 32
    assert cached.sign_cached_compressions == pytest.approx(
        cached.keygen_compressions / 2**10, rel=1e-3
    )
    assert record("SLH-DSA-SHA2-128-24").sign_calls == pytest.approx(1.45e9, rel=2e-3)
