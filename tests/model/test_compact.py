"""WOTS+C, FORS+C and PORS+FP: their figures against other people's, and their conditions."""

import itertools
import math
import random
import statistics
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import pqboot
from pqboot import InputError, parameter_set, reference
from pqboot.model import octopus
from pqboot.model.fors import Fors
from pqboot.model.grinding import tries_bound
from pqboot.model.pors import Pors
from pqboot.model.reuse import MOST_TREES, bits_at, fewest_trees
from pqboot.model.winternitz_c import WinternitzC

SMALL = "sphincs+c:hash={},n=16,h=2,d=1,a=4,k=5,lg_w={},{}"
SCALAR = reference.Options(path="scalar")


def key_of(chosen):
    return reference.keygen(parameter_set(chosen), bytes(range(48)))


def is_valid(chosen, key, signature, message=b""):
    return reference.verify(parameter_set(chosen), key.public_key, signature, message, SCALAR).valid


@pytest.mark.parametrize(
    ("name", "few_time", "in_all"),
    [
        *(("128s", 128.340, 128), ("128f", 128.344, 128), ("192s", 192.437, 191)),
        *(("192f", 192.035, 192), ("256s", 256.159, 254), ("256f", 256.196, 256)),
    ],
)
def test_the_named_sets_lose_the_bits_that_they_neither_sign_nor_zero(name, few_time, in_all):
    chosen = parameter_set(f"SPHINCS+C-SHAKE-{name}")
    assert chosen.few_time.security_bits(chosen.h, 2**64) == pytest.approx(few_time, abs=6e-4)
    assert pqboot.cost(chosen).security_bits[0] == in_all


def test_the_mean_tries_of_a_layer():
    tries = [WinternitzC.usual(16, lg_w).mean_tries for lg_w in (2, 4, 5, 6, 7, 8)]
    assert tries == pytest.approx([22.48, 65.68, 931.43, 854.93, 1585.05, 748.01], abs=0.006)


@pytest.mark.parametrize(
    ("h", "a", "k", "lg_signatures", "bits", "lg_tries"),
    [
        (12, 9, 17, 10, 131.3981, {112: 14.7624, 121: 8.7409, 130: 3.9968}),
        (44, 16, 8, 40, 130.8261, {99: 15.2805, 107: 9.2552, 115: 4.1286}),
        (40, 14, 11, 40, 135.8976, {121: 14.4939, 130: 8.3097, 139: 3.3117}),
        (20, 12, 12, 20, 123.3053, {110: 14.2844, 119: 8.1261, 128: 3.2441}),
    ],
)
def test_pors_against_its_authors_calculator(h, a, k, lg_signatures, bits, lg_tries):
    """MehdiAbri/PORS-FP at bdf38ee"""
    for nodes, expected in lg_tries.items():
        key = Pors(a, k, nodes)
        assert key.security_bits(h, 2**lg_signatures) == pytest.approx(bits, abs=6e-5)
        assert math.log2(key.mean_tries) == pytest.approx(expected, abs=6e-5)


@pytest.mark.parametrize(("a", "k"), [(1, 1), (3, 2), (2, 3), (2, 4), (2, 5), (1, 6), (1, 7)])
def test_the_nodes_of_every_choice_of_leaves(a, k):
    key = Pors(a, k, k * a)
    found = Counter(map(key._nodes, itertools.combinations(range(k << a), k)))
    chances = {k * a - saved: x for saved, x in enumerate(octopus.savings(k)[a]) if x > 1e-15}
    assert chances == pytest.approx({x: count / found.total() for x, count in found.items()})
    assert key.mean_nodes == pytest.approx(statistics.mean(found.elements()))


def test_the_savings_that_are_left_out_do_not_matter():
    chances = octopus.savings(octopus.MOST_LEAVES)
    assert chances.sum(axis=1) == pytest.approx(1, abs=1e-12)
    assert chances[:, -1].max() < 2**-64


@given(st.integers(1, 60), st.integers(1, 25), st.integers(1, 64), st.integers(-8, 5))
def test_pors_security_against_exact_binomials(h, a, k, lg_mean):
    q, t = 2 ** max(0, h + lg_mean), k << a
    uses = range(1, min(q, 400) + 1)
    terms = (
        math.log(math.comb(q, g) * math.comb(min(g * k, t), k))
        + (q - g) * math.log1p(-(2.0**-h))
        - math.log(math.comb(t, k) << g * h)
        for g in uses
    )
    expected = -np.logaddexp.reduce(list(terms)) / math.log(2)
    assert Pors(a, k, k * a).security_bits(h, q) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("chance", [Fors.log_chance, Pors.log_chance])
@given(h=st.integers(1, 70), exponent=st.integers(0, 64), bits=st.integers(20, 256))
def test_no_fewer_trees_would_do(chance, h, exponent, bits):
    a, k = np.indices((20, 64)) + 1
    secure = bits_at(chance, h, a, k, 2**exponent) >= bits
    fewest = fewest_trees(chance, h, 20, 2**exponent, bits).clip(max=MOST_TREES)
    assert np.array_equal(secure, k >= fewest[:, None])


@pytest.mark.parametrize(("mean", "searches"), [(1, 3), (2, 1), (65.68, 7), (2**28, 1), (748, 22)])
def test_the_bound_on_tries_holds_and_is_close(mean, searches):
    exact = searches + (stats.nbinom.isf(1e-9, searches, 1 / mean) if mean > 1 else 0)
    assert exact <= tries_bound(mean, searches, 1e-9) <= exact + searches


@pytest.mark.long
@pytest.mark.parametrize("hash_name", ["sha2", "shake"])
@pytest.mark.parametrize("few_time", ["zero_bits=6", "auth_nodes=10"])
def test_measured_grinding_agrees_with_the_model(hash_name, few_time):
    """The mean of 2,000 searches has a standard deviation of 2.2%."""
    chosen = parameter_set(SMALL.format(hash_name, 3, f"{few_time},steps=130"))
    noise, luck, runs = random.Random(0), chosen.grinding_counts, []
    for _ in range(2000):  # a new key each time, since a layer signs few different values
        key = reference.keygen(chosen, noise.randbytes(48), 2, reference.Options(1))
        runs.append(chosen.as_run(reference.sign(key, b"").counters).grinding_counts)
    assert np.mean(runs, axis=0) == pytest.approx(luck, rel=0.07)
    assert np.mean(runs, axis=0)[2] == pytest.approx(luck.auth_nodes, abs=0.06)
    bound = pqboot.cost(chosen, signatures=1).tries_bound[0]
    assert sum(each.message_tries + each.layer_tries > bound for each in runs) <= 2


@pytest.mark.parametrize(
    ("lg_w", "strict", "lax"),
    [
        (4, "zero_bits=8", "zero_bits=1"),
        (4, "steps=240", "steps=239"),
        (4, "steps=240", "steps=241"),
        (5, "wots_zero_bits=3", "wots_zero_bits=0"),
    ],
)
def test_a_signature_that_is_right_but_for_a_condition_is_refused(lg_w, strict, lax):
    """Both sets have the same keys and digests, so the lax signer's chains lead to the root."""
    strict, lax = (SMALL.format("sha2", lg_w, each) for each in (strict, lax))
    key = key_of(lax)
    assert key.public_key == key_of(strict).public_key
    verdicts = []
    for message in map(bytes, range(12)):
        signature = reference.sign(key, message).signature
        assert is_valid(lax, key, signature, message)
        verdicts.append(is_valid(strict, key, signature, message))
        # The counters are the first that work, so if these work they are the strict signer's.
        assert verdicts[-1] == (signature == reference.sign(key_of(strict), message).signature)
    assert not all(verdicts)


def test_pors_refuses_leaves_that_need_more_nodes_than_there_is_room_for():
    strict, lax = (SMALL.format("shake", 4, f"auth_nodes={nodes}") for nodes in (14, 15))
    key, needed = key_of(lax), set()
    for message in map(bytes, range(20)):
        signed = reference.sign(key, message)
        needed.add(nodes := key.chosen.few_time.nodes_for(signed.counters.md))
        end = 16 + 4 + 16 * (5 + 15)
        shorter = signed.signature[: end - 16] + signed.signature[end:]
        assert is_valid(strict, key, shorter, message) == (nodes <= 14)
    assert {14, 15} <= needed


@pytest.mark.parametrize("few_time", ["zero_bits=3", "auth_nodes=20"])
def test_no_byte_can_change(few_time):
    """With room for 20 nodes, this signature has padding too."""
    name = SMALL.format("sha2", 8, few_time)
    key = key_of(name)
    signature = reference.sign(key, b"").signature
    assert is_valid(name, key, signature)
    assert ("auth" in few_time) == (bytes(16) in signature)
    for at in range(len(signature)):
        changed = signature[:at] + bytes([signature[at] ^ 0x10]) + signature[at + 1 :]
        assert not reference.verify(key.chosen, key.public_key, changed, b"")


@pytest.mark.parametrize("at", [16, -4], ids=["message", "layer"])
def test_a_counter_of_zero_is_refused_before_its_digest_is_used(at):
    chosen = parameter_set(SMALL.format("shake", 4, "zero_bits=0"))
    (key, signature), ground = reference.decoy(chosen), chosen.example_digests()
    zeroed = bytearray(signature)
    zeroed[at : at + 4 or None] = bytes(4)
    whole, cut = (
        reference.verify(chosen, key, bytes(each), b"", imposed=ground.md + ground.values[0])
        for each in (signature, zeroed)
    )
    assert whole.counters.counts["message", "keccak"].calls == 2
    # The message's hash is always ended, which releases a peripheral. The layer's is not begun.
    assert cut.counters.counts["message", "keccak"].calls == 1
    parts = {part for (part, _), count in cut.counters.counts.items() if count.calls}
    assert parts == ({"message", "fors"} if at < 0 else {"message"})


def test_imposed_digests_never_give_a_yes_even_when_they_are_the_true_ones():
    key = key_of(SMALL.format("sha2", 4, "zero_bits=5"))
    signed, chosen = reference.sign(key, b""), key.chosen
    true = signed.counters.md[: chosen.few_time.digest_bytes] + signed.counters.signed_values[0]
    plain, imposed = (
        reference.verify(chosen, key.public_key, signed.signature, b"", imposed=each)
        for each in (b"", true)
    )
    assert (plain.valid, imposed.valid) == (True, False)
    assert plain.counters.counts == imposed.counters.counts


@pytest.mark.parametrize("path", reference.PATHS)
def test_a_message_whose_counter_runs_out_gets_a_new_randomizer(path):
    key, options = key_of(SMALL.format("sha2", 4, "zero_bits=9")), reference.Options(path=path)
    usual, cut = (reference.sign(key, b"1", options=options, last_counter=x) for x in (9999, 20))
    assert usual.counters.tries[0] > 20 >= cut.counters.tries[0]
    assert cut.signature[:16] != usual.signature[:16]
    assert is_valid(key.chosen, key, cut.signature, b"1")


@pytest.mark.parametrize(("hash_name", "n"), [("sha2", 16), ("sha2", 24), ("shake", 16)])
def test_the_lanes_find_the_cores_counter_wherever_it_lies_in_a_block(hash_name, n):
    chosen = parameter_set(f"sphincs+c:hash={hash_name},n={n},h=1,d=1,a=1,k=1,lg_w=1,zero_bits=5")
    key = reference.keygen(chosen, bytes(3 * n))
    for message in map(bytes, range(140)):
        core, lanes = reference.sign(key, message, options=SCALAR), reference.sign(key, message)
        assert (lanes.signature, lanes.counters.counts) == (core.signature, core.counters.counts)


def test_the_lanes_choose_the_cores_leaves_in_a_tree_too_tall_to_build_twice():
    chosen = parameter_set("sphincs+c:hash=sha2,n=16,h=1,d=1,a=17,k=3,lg_w=1,auth_nodes=41")
    key = key_of(chosen)
    core, lanes = reference.sign(key, b"", options=SCALAR), reference.sign(key, b"")
    assert lanes.signature == core.signature and core.counters.tries[0] > 16


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ("a=9,k=9,lg_w=4,zero_bits=29", "could run out; give at most 28"),
        ("a=16,k=8,lg_w=4,auth_nodes=60", "could run out; give at least 8"),
        ("a=16,k=8,lg_w=4,auth_nodes=129", "from 1 to 128"),
        ("a=9,k=9,lg_w=4,steps=20", r"could run out; give from \d+ to \d+"),
        ("a=9,k=9,lg_w=4,steps=481", "from 0 to 480"),
        ("a=9,k=9,lg_w=5,wots_zero_bits=4", "from 0 to 3"),
        ("a=9,k=9,lg_w=4,zero_bits=2,auth_nodes=70", "give only one"),
        ("a=30,k=3,lg_w=4,auth_nodes=90", "the number of leaves"),
        ("a=9,k=65,lg_w=4,auth_nodes=500", "from 1 to 64"),
        ("a=9,k=9,lg_w=4,thash=robust", "expected key=value"),
    ],
)
def test_what_cannot_be_signed_is_refused(settings, complaint):
    with pytest.raises(InputError, match=complaint):
        parameter_set(f"sphincs+c:hash=sha2,n=16,h=4,d=1,{settings}")


def test_a_name_leaves_out_only_the_defaults():
    name = "sphincs+c:hash=sha2,n=16,h=44,d=4,a=16,k=8,lg_w=4,auth_nodes=107"
    assert pqboot.cost(f"{name},steps=240,wots_zero_bits=0").name[0] == name
    assert pqboot.cost(f"{name},steps=200").name[0] == f"{name},steps=200"


def test_the_size_and_work_that_blockstreams_explorer_gives():
    """It has no counter for the message, and leaves out PK.seed's block."""
    record = pqboot.cost("sphincs+c:hash=sha2,n=16,h=44,d=4,a=16,k=7,lg_w=4,zero_bits=16").iloc[0]
    assert record.signature_bytes == 4688 + 4
    assert record.verify_compressions_mean == record.verify_compressions_max == 1170 + 1


def test_the_record_of_a_set_whose_nodes_vary():
    chosen = parameter_set("sphincs+c:hash=shake,n=16,h=44,d=4,a=16,k=8,lg_w=4,auth_nodes=115")
    record = pqboot.cost(chosen, signer="workstation", signatures=2**20).iloc[0]
    unused = record.verify_compressions_max - record.verify_compressions_mean
    assert unused == pytest.approx(115 - chosen.few_time.mean_nodes) and 1 < unused < 3
    assert record.tries_mean == pytest.approx(2**4.1286 + 4 * 65.68, abs=0.03)
    extra = record.sign_calls_bound - record.sign_calls
    assert extra == pytest.approx(record.tries_bound - record.tries_mean)
    assert record.sign_seconds < record.sign_seconds_max


@pytest.mark.parametrize("few_time", ["zero_bits=28", "auth_nodes=66"])
def test_check_counts_a_set_that_is_too_slow_to_sign(few_time):
    rows = pqboot.check(f"sphincs+c:hash=sha2,n=16,h=30,d=1,a=20,k=5,lg_w=8,{few_time}")
    assert rows.run.tolist() == ["not run", "not run", "random signature"]
    assert rows.match.iloc[-1]


def test_keys_sign_and_verify(tmp_path):
    name = "sphincs+c:hash=shake,n=16,h=12,d=2,a=9,k=17,lg_w=4,auth_nodes=121"
    public_key = pqboot.keygen(name, tmp_path / "key", signatures=1024).public_key
    signature = pqboot.sign(tmp_path / "key", b"image", prehash="SHA2-256").signature
    assert pqboot.verify(name, public_key, signature, b"image", prehash="SHA2-256")
    assert not pqboot.verify(name, public_key, signature, b"other", prehash="SHA2-256")


def test_the_c_refuses_components_that_its_buffers_do_not_hold():
    chosen = parameter_set(SMALL.format("sha2", 4, "auth_nodes=20"))
    for few_time in (Pors(4, 65, 20), Pors(30, 3, 20)):
        with pytest.raises(InputError, match="cannot do this"):
            reference.sizes(replace(chosen, few_time=few_time))
