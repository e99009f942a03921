"""BGS-CC against figures and known answers from other programs, and against a closure of hashes."""

import itertools
import json
import math
from types import SimpleNamespace

import pytest
from vectors import KAT

import pqboot
from model.test_compact_bytes import tweaked
from pqboot import InputError, parameter_set, reference
from pqboot.model import work
from pqboot.model.bgs import PREPRINT, Bgs
from pqboot.model.coverage import SumCode, bucket_chances, reveal_chances
from pqboot.studies import ren_yu

# bits, lg q, h, lg_w, steps, l, edge, guard, e, r, u, b; and then N, cover, z, graph, verify, bytes
TABLE = [
    ((128, 10, 12, 7, 494, 7, 4, 8, 11, 5, 0, 3), (19944, 101.025, 27, 9943999, 238, 1192)),
    ((128, 16, 15, 7, 494, 7, 4, 8, 11, 5, 1, 5), (19944, 100.890, 28, 39853567, 241, 1288)),
    ((128, 20, 16, 8, 780, 5, 10, 20, 21, 6, 0, 11), (50764, 100.094, 28, 446783487, 473, 1288)),
    ((128, 24, 18, 8, 780, 5, 10, 20, 21, 6, 0, 13), (50764, 100.094, 28, 1787133951, 475, 1352)),
    ((128, 16, 16, 5, 189, 7, 3, 6, 8, 5, 3, 5), (4138, 101.332, 27, 31832575, 193, 1448)),
    ((128, 24, 20, 5, 189, 6, 4, 8, 13, 5, 3, 12), (10164, 100.032, 28, 1305214975, 235, 1544)),
    ((192, 10, 12, 7, 946, 6, 6, 12, 14, 9, 0, 5), (28472, 164.069, 28, 28153471, 518, 2600)),
    ((192, 16, 15, 7, 946, 6, 6, 12, 14, 9, 0, 8), (28472, 164.067, 28, 225227775, 521, 2744)),
    ((192, 20, 17, 8, 1504, 6, 6, 12, 14, 9, 0, 10), (28472, 164.067, 28, 900911103, 523, 2768)),
    ((192, 24, 18, 8, 1504, 6, 6, 12, 14, 9, 4, 10), (28472, 164.085, 28, 927268863, 527, 2888)),
    ((128, 16, 14, 7, 494, 7, 6, 12, 14, 5, 0, 5), (92269, 100.016, 28, 56520319, 325, 1256)),
    ((192, 16, 15, 7, 946, 7, 6, 12, 14, 8, 0, 6), (92269, 164.342, 28, 197655807, 518, 2720)),
]
NAME = (
    "bgs-cc:hash=sha2,n=16,h=15,d=1,lg_w=7,steps=494,l=7,r=5,b=5,u=1,c=4+4+4+4+4+4+4+8,e=11,"
    "zero_bits=28"
)
TOY = "l=3,r=3,b=1,u=1,c=1+2+2+3,e=3"


@pytest.mark.parametrize(("given", "expected"), TABLE)
def test_the_table_of_computed_sets(given, expected):
    bits, lg_q, h, lg_w, steps, height, edge, guard, e, r, u, b = given
    words, cover, zeros, graph, verify, size = expected
    shape = {"hash": "sha2", "n": bits // 8, "h": h, "d": 1, "lg_w": lg_w, "steps": steps}
    keys = {"l": height, "r": r, "b": b, "u": u, "c": [edge] * height + [guard], "e": e}
    chosen = parameter_set("bgs-cc", **shape, **keys, zero_bits=zeros)
    key = chosen.few_time
    assert (key.code.words, key.graph_calls, key.verify_calls) == (words, graph, verify)
    assert key.security_bits(h, 2**lg_q) - zeros == pytest.approx(cover, abs=5e-4)
    assert (chosen.signature_bytes, chosen.security_bits(2**lg_q)) == (size, bits)
    assert work.calls(chosen.sign_work(steps, 32)) < 2**32


def test_the_published_sets():
    findings = list(ren_yu.published_sets())
    assert len(findings) == 11
    for each in findings:
        assert (each.counted or each.held_out) == pytest.approx(each.published, abs=1e-3)
    challenge = Bgs.of(SumCode((8,) * 6, 16), r=7, b=4, u=1, zero_bits=0)
    assert (challenge.signature_bytes(16), challenge.graph_calls) == (756, 2_629_119)


def test_overuse():
    key = parameter_set(NAME).few_time
    bits = [round(key.security_bits(15, times * 2**16), 1) for times in (1, 2, 16, 256, 2**40)]
    assert bits == [128.9, 126.5, 117.7, 99.3, 28]
    [most] = pqboot.cost(NAME, signatures="2^16").signatures_at_112_bits
    assert key.security_bits(15, most) >= 112 > key.security_bits(15, 1.004 * most)


def test_small_chances():
    assert reveal_chances(SumCode((1, 2, 2, 3), 3))[2, 1:3] == pytest.approx(
        [0.226260, 0.327988], 1e-5
    )
    found = bucket_chances(SumCode((1, 1, 2), 2), 2, 64)[1, 1, [1, 2, 6]]
    assert found == pytest.approx([1 / 512, 0.00797749, 0.07385], 1e-4)


def known_after(code, visits):
    """Return the earliest step that is known on each chain of one tree, after these visits."""
    height, known = len(code.c) - 1, {}
    for leaf, word in visits:
        node = 2**height + leaf
        reached = [(("guard", node), code.c[-1] - word[-1])]
        for j in reversed(range(height)):
            reached += [(("edge", node), 0), (("edge", node ^ 1), code.c[j] - word[j])]
            node //= 2
        for chain, step in reached:
            known[chain] = min(step, known.get(chain, math.inf))
    return known


@pytest.mark.parametrize(
    "code", [SumCode((1, 2, 2), 2), SumCode((2, 2, 1), 3), SumCode((0, 1, 1, 2), 1)]
)
def test_the_chance_for_one_tree_is_that_of_trying_every_visit(code):
    words = [x for x in itertools.product(*(range(c + 1) for c in code.c)) if sum(x) == code.e]
    assert [list(each) for each in words] == [code.word(rank) for rank in range(code.words)]
    elsewhere = range(1, 2 ** (len(code.c) - 1))
    for m, v in (1, 1), (2, 1), (2, 2), (3, 1), (3, 2):
        choices = [list(itertools.product([0] if i < v else elsewhere, words)) for i in range(m)]
        covered = [
            all(known.get(chain, math.inf) <= step for chain, step in needed.items())
            for known in (known_after(code, visits) for visits in itertools.product(*choices))
            for needed in (known_after(code, [(0, word)]) for word in words)
        ]
        assert reveal_chances(code)[m, v] == pytest.approx(sum(covered) / len(covered))


def hexes(case, *keys):
    return (bytes.fromhex(case[key]) for key in keys)


def choices_of(chosen, md):
    found = chosen.few_time.selection(md, False)
    start = found["bucket"] << chosen.few_time.u | found["firstTree"]
    return [start, [list(each) for each in zip(found["leaves"], found["words"], strict=True)]]


@pytest.mark.parametrize("path", reference.PATHS)
def test_the_known_signature(path):
    case = json.loads((KAT / "bgs_whole_kat.jsonl").read_text())
    secret, r, seed, root, message = hexes(case, "sk_seed", "R", "pk_seed", "pk_root", "msg")
    chosen = parameter_set(f"bgs-cc:hash=sha2,n=16,h=3,d=1,lg_w=4,steps=240,{TOY},zero_bits=10")
    options = reference.Options(path=path)
    key = reference.keygen(chosen, secret + bytes(16) + seed, options=options)
    signed = reference.sign(key, message, opt_rand=r, options=options, is_randomizer=True)
    assert (key.public_key, signed.signature.hex()) == (seed + root, case["sig"])
    assert reference.verify(chosen, key.public_key, signed.signature, message, options)
    found, [layer] = chosen.intermediate_values(signed.counters, signed.signature)
    assert (found["digest"].hex(), found["idxLeaf"]) == (case["digest"], case["idx_leaf"])
    assert (found["counter"], layer["counter"]) == (case["counter"], case["wots_counter"])
    assert found["fewTimeKey"].hex() == case["few_time_root"]
    assert choices_of(chosen, found["md"]) == case["choices"]


def test_the_known_few_time_key():
    case = json.loads((KAT / "bgs_toy_kat.json").read_text())
    secret, seed, md, root, opened = hexes(case, "sk_seed", "pk_seed", "md", "root", "sig")
    chosen = parameter_set(f"bgs-cc:hash=sha2,n=16,h=1,d=1,lg_w=4,{TOY}")
    assert choices_of(chosen, md) == case["choices"]
    key = reference.keygen(chosen, secret + bytes(16) + seed)
    for message in map(bytes, itertools.count()):  # until one is signed by the key at leaf 0
        signed = reference.sign(key, message)
        if not chosen.intermediate_values(signed.counters, signed.signature)[0]["idxLeaf"]:
            break
    assert signed.counters.given_values == [root]
    assert signed.counters.counts["fors", "sha256"].calls == 2631
    # Under the known digest, the verifier must take the known opening to that same root.
    signature = signed.signature[:20] + opened + signed.signature[20 + len(opened) :]
    seen = reference.verify(chosen, key.public_key, signature, message, imposed=md).counters
    place = SimpleNamespace(hash="sha2", n=16, seed=seed, layer=0, tree=0)
    counter = int.from_bytes(signature[-4:])
    assert seen.signed_values == [tweaked(place, 7, (0, counter, 0), root, is_f=True)]
    assert seen.counts["fors", "sha256"].calls == 38


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ("l=16,r=3,b=1,u=1,c=1+1,e=1", "l = .*from 1 to 15"),
        ("l=1,r=1,b=1,u=1,c=1+1,e=1", "r = .*from 2 to 256"),
        ("l=1,r=2,b=16,u=16,c=1+1,e=1", "at most 31"),
        ("l=2,r=2,b=1,u=1,c=1+1,e=1", "3 lengths"),
        ("l=1,r=2,b=1,u=1,c=1+257,e=1", "c = .*from 0 to 256"),
        ("l=1,r=2,b=1,u=1,c=1+1,e=3", "e = .*from 0 to 2"),
        ("l=5,r=2,b=1,u=1,c=256+256+256+256+256+256,e=500", "fewer than 2.32"),
        ("l=6,r=2,b=1,u=1,c=20+21+22+23+24+25+26,e=60", "too many"),
        (f"{TOY},zero_bits=29", "at most 28"),
    ],
)
def test_a_set_past_a_limit_is_refused(keys, complaint):
    with pytest.raises(InputError, match=complaint):
        parameter_set(f"bgs-cc:hash=sha2,n=16,h=3,d=1,lg_w=4,{keys}")


def test_its_record_keeps_its_name_and_names_the_preprint():
    [record] = pqboot.cost(NAME, signatures="2^16").to_dict("records")
    assert (record["name"], record["status"], record["note"]) == (NAME, "custom", PREPRINT)
