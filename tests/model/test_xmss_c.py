"""Stateful WOTS+C against figures and a known answer from other programs."""

import json
import math

import pytest
from vectors import KAT

import pqboot
from pqboot import InputError, parameter_set, reference
from pqboot.model.uneven_winternitz_c import UnevenWinternitzC

# bits, lg q, lg_w; bytes and compressions of LMS, of rapid LMS, and of this scheme at that lg_w;
# and the bytes, len and any bits of its smallest sets that are as fast as each LMS
TABLE = [
    (128, 10, 8, (476, 3843), (484, 1038), (440, 801), (376, 12), (440, 16)),
    (128, 10, 4, (748, 413), (756, 173), (696, 139), (504, 20), (648, 29)),
    (128, 16, 8, (572, 3849), (580, 1044), (536, 807), (472, 12), (536, 16)),
    (128, 16, 4, (844, 434), (852, 179), (792, 145), (600, 20), (744, 29)),
    (128, 20, 7, (684, 2315), (692, 664), (632, 525), (584, 15, 120), (616, 17)),
    (128, 20, 4, (908, 453), (916, 183), (856, 149), (648, 19), (808, 29)),
    (128, 24, 8, (1060, 7435), (1068, 5140), (924, 1601), (796, 12), (828, 13)),
    (128, 24, 4, (1604, 830), (1612, 620), (1436, 277), (1052, 20), (1116, 22)),
    (192, 10, 8, (900, 5134), (908, 1819), (848, 1525), (728, 19), (848, 24)),
    (192, 10, 4, (1500, 568), (1508, 283), (1424, 232), (1040, 32), (1328, 44)),
    (192, 16, 8, (1044, 5401), (1052, 1831), (992, 1531), (872, 19), (992, 24)),
    (192, 16, 4, (1644, 625), (1652, 295), (1568, 238), (1160, 31), (1448, 43)),
    (192, 20, 7, (1236, 3103), (1244, 1198), (1160, 978), (1112, 25, 181), (1136, 26, 187)),
    (192, 20, 4, (1740, 648), (1748, 303), (1664, 242), (1256, 31), (1544, 43)),
    (192, 24, 8, (1948, 10021), (1956, 7216), (1764, 3049), (1524, 19), (1620, 21)),
    (192, 24, 4, (3148, 1159), (3156, 904), (2916, 463), (2148, 32), (2292, 35)),
]
FEWEST = {12: 3467, 13: 2159, 14: 1449, 16: 780, 17: 616, 20: 349, 23: 235, 28: 150, 32: 114}
FEWEST |= {42: 77, 64: 51}
BOUNDS = (3439, 2143, 1444, 778, 608, 343, 229, 144, 112, 74, 47)


def test_the_fewest_steps_within_the_tries():
    for (chains, steps), bound in zip(FEWEST.items(), BOUNDS, strict=True):
        assert UnevenWinternitzC.cheapest(16, chains, 128).fewest_steps(2**24) == steps
        ways = [math.comb(each + chains - 1, each) for each in (bound - 1, bound)]
        assert ways[0] < 2**104 <= ways[1] and bound <= steps


def quickest(n, h, d, chains, bits=None):
    steps = UnevenWinternitzC.cheapest(n, chains, bits or 8 * n).fewest_steps(2**24)
    shape = {"hash": "sha2", "n": n, "h": h, "d": d, "len": chains, "bits": bits or 8 * n}
    return pqboot.cost(parameter_set("xmss+c", **shape, steps=steps)).iloc[0]


@pytest.mark.parametrize(("bits", "h", "lg_w", "lms", "rapid", "same", "as_lms", "as_rapid"), TABLE)
def test_the_table_beside_lms(bits, h, lg_w, lms, rapid, same, as_lms, as_rapid):
    n, d = bits // 8, 2 if h == 24 else 1
    name = parameter_set("lms" if d == 1 else "hss", hash="sha256", n=n, h=[h // d] * d, lg_w=lg_w)
    plain = pqboot.cost(name).iloc[0]
    counted = pqboot.cost(name, trials="2^24", rapid="counter").iloc[0]
    assert (plain.signature_bytes, plain.verify_compressions_bound) == lms
    assert (counted.signature_bytes + 8, counted.verify_compressions_bound) == rapid
    own = quickest(n, h, d, bits // lg_w, bits // lg_w * lg_w)
    assert (own.signature_bytes, own.verify_compressions_bound) == same
    job = {"security_bits": bits, "signatures": 2**h, "max_sign_calls": 2**32}
    front = pqboot.search("xmss+c", **job, minimize="signature_bytes,verify_compressions_bound")
    for (size, *key), (_, most) in (as_lms, lms), (as_rapid, rapid):
        own = quickest(n, h, d, *key)
        assert own.signature_bytes == size
        assert own.verify_compressions_bound <= most and own.sign_calls < 2**32
        assert front[front.verify_compressions_bound <= most].signature_bytes.min() <= size


def test_the_published_set_has_three_bytes_and_a_block_more_than_in_shrincs():
    record = pqboot.cost("xmss+c:hash=sha2,n=16,h=10,d=1,len=32,steps=240").iloc[0]
    assert (record.signature_bytes, record.verify_compressions_max) == (696, 265)


@pytest.mark.parametrize("path", reference.PATHS)
def test_the_known_signature(path):
    case = json.loads((KAT / "stateful_wots_c_kat.json").read_text())
    secret, seed, r, message = (bytes.fromhex(case[x]) for x in ("sk_seed", "pk_seed", "R", "msg"))
    chosen = parameter_set("xmss+c:hash=sha2,n=16,h=4,d=1,len=20,steps=620")
    options = reference.Options(path=path)
    key = reference.keygen(chosen, secret + bytes(16) + seed, options=options)
    signed = reference.sign(key, message, 5, opt_rand=r, options=options, is_randomizer=True)
    assert (key.public_key[16:].hex(), signed.signature.hex()) == (case["root"], case["sig"])
    assert chosen.one_time.digits(signed.counters.signed_values[0]) == case["digits"]
    assert signed.counters.given_values[0].hex() == case["value"]
    assert reference.verify(chosen, key.public_key, signed.signature, message, options)
    for index in 4, 16 + 5:
        renumbered = index.to_bytes(4) + signed.signature[4:]
        assert not reference.verify(chosen, key.public_key, renumbered, message, options)


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ("h=33,d=3,len=20", "h = .*from 1 to 32"),
        ("h=4,len=7", "at least 8"),
        ("h=4,len=129", "len = .*from 1 to 128"),
        ("h=4,len=20,bits=110", "counter could run out"),
        ("h=4,len=20,steps=348", "give from 349 to"),
    ],
)
def test_a_set_past_a_limit_is_refused(keys, complaint):
    with pytest.raises(InputError, match=complaint):
        parameter_set(f"xmss+c:hash=sha2,n=16,{keys}")


def test_it_takes_no_trials_and_has_no_security_past_its_last_index():
    name = "xmss+c:hash=sha2,n=16,h=4,len=20"
    with pytest.raises(InputError, match="only LMS and XMSS"):
        pqboot.cost(name, trials=2)
    assert [pqboot.cost(name, signatures=q).security_bits[0] for q in (16, 17)] == [128, 0]
