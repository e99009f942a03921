"""The search against brute force, and against what other programs find."""

import itertools
from types import SimpleNamespace

import pytest
from strategies import slh_dsa

import pqboot
from pqboot import explore
from pqboot.base.records import flat
from pqboot.costs.costing import Workload
from pqboot.costs.recording import cost_record
from pqboot.explore.shapes.requirements import Requirements
from pqboot.explore.space import Candidates, enumerate_sets
from pqboot.model.lms import Lms
from pqboot.model.xmss import Xmss
from pqboot.render.wording import search_notes, words


def find(*arguments, **options):
    found = explore.Search(*arguments, **options).run()
    return SimpleNamespace(records=found.records(words).rows, notes=search_notes(found.outcome))


def point(record, time="verify_compressions_bound"):
    return record["signature_bytes"], round(record[time], 9), round(record["sign_calls"], 3)


def covers(one, other):
    return all(x <= y for x, y in zip(one, other, strict=True))


def assert_front_of(found, sets, workload, time):
    front = [point(record, time) for record in found]
    assert not any(covers(a, b) for a, b in itertools.permutations(front, 2))
    for chosen in sets:
        candidate = point(flat(cost_record(chosen, workload), words), time)
        assert any(covers(kept, candidate) for kept in front), chosen


@pytest.mark.parametrize("device", [None, "ibex-sha2-chain"])
def test_pruning_keeps_the_slh_dsa_front(device):
    job = {"signatures": 300, "device": device}
    found = find("slh-dsa", security_bits=40, max_d=3, max_k=9, **job).records
    shapes = itertools.product((1, 2, 3), (2, 4, 9), (5, 8, 13, 21), range(1, 10), (1, 4, 8))
    sets = (slh_dsa("sha2", 16, d * hp, d, a, k, lg_w) for d, hp, a, k, lg_w in shapes)
    secure = [chosen for chosen in sets if chosen.security_bits(300) >= 40]
    assert len(secure) > 300
    assert all(record["security_bits"] >= 40 for record in found)
    time = "verify_ms_bound" if device else "verify_compressions_bound"
    assert_front_of(found, secure, Workload.parse(**job), time)


def test_pruning_keeps_the_stateful_front():
    found = find(["lms", "hss", "xmss"], signatures=100).records
    shapes = [
        (heights, widths)
        for levels in (1, 2, 3)
        for heights in itertools.product((1, 2, 3, 4, 7), repeat=levels)
        for widths in itertools.product((1, 3, 8), repeat=levels)
        if 7 <= sum(heights) <= 8
    ]
    sets = [Lms("sha256", 16, *shape, hss=len(shape[0]) > 1) for shape in shapes]
    sets += [Xmss("sha256", 16, 8, d, lg_w) for d in (1, 2, 4, 8) for lg_w in (2, 7)]
    assert_front_of(found, sets, Workload(100), "verify_compressions_bound")


def test_a_grid_prices_each_row_as_the_one_set_would_be():
    needed, workload = (
        Requirements(192, 2**64),
        Workload.parse("2^64", "1 MiB", device="ibex-sha2-merkle"),
    )
    table = Candidates(enumerate_sets(["slh-dsa"], ["sha256"], needed), workload, needed)
    for row in range(0, len(table), len(table) // 60):
        record = flat(cost_record(table.set_at(row), workload), words)
        for column in (
            "signature_bytes",
            "verify_ms_bound",
            "verify_compressions_bound",
            "sign_calls",
        ):
            assert table[column][row] == pytest.approx(record[column], rel=1e-12)


@pytest.mark.parametrize(
    ("bits", "signatures", "smallest"), [(128, "2^24", 3136), (192, "2^20", 6600)]
)
def test_as_small_as_sphincs_param_set_search_finds(bits, signatures, smallest):
    found = pqboot.search(
        scheme="slh-dsa", security_bits=bits, signatures=signatures, max_sign_calls=2e9
    )
    assert found.signature_bytes.min() <= smallest
    assert found.sign_calls.max() <= 2e9
    assert found.security_bits.min() >= bits


@pytest.mark.parametrize("hash_name", ["sha2", "shake"])
@pytest.mark.parametrize("bits", [128, 192, 256])
def test_the_front_holds_or_beats_the_draft(hash_name, bits):
    draft = point(pqboot.cost(f"SLH-DSA-{hash_name}-{bits}-24").iloc[0])
    found = find("slh-dsa", hash_name, bits, "2^24").records
    assert any(covers(point(record), draft) for record in found)


def test_overuse():
    plain = find("slh-dsa", max_sign_calls=2e9).records
    found = find(overuse_bits=112, overuse_signatures="2^30", max_sign_calls=2e9).records
    after = pqboot.cost([record["name"] for record in found], signatures="2^30").security_bits
    assert after.min() >= 112
    assert pqboot.cost(plain[0]["name"], signatures="2^30").security_bits[0] < 112


def test_a_budget_past_32_bits_does_not_wrap():
    assert 2**32 < pqboot.search(scheme="slh-dsa", max_sign_calls="5e9").sign_calls.max() <= 5e9


def test_an_impossible_budget_names_itself():
    found = pqboot.search(scheme="slh-dsa", max_sign_calls=10)
    assert found.empty
    assert "binding constraint is max_sign_calls = 10" in found.attrs["notes"][-1]


def test_variants_enter_only_when_asked_and_respect_their_capacity():
    def names(**options):
        return " ".join(record["name"] for record in find("xmss", **options).records)

    assert "simple" not in names()
    assert "simple" in names(variants=True)
    assert "gimli" in names(hash="gimli")
    assert not names(hash="gimli", security_bits=192)


def test_a_set_with_no_time_is_left_out_with_the_reason():
    found = find("slh-dsa", security_bits=192, device="xeon")
    assert not found.records
    assert "no figure for SHA-512" in found.notes[0]


def test_a_count_of_hashing_alone_is_said_to_be_that():
    [note] = find("ml-dsa").notes[-1:]
    assert "hashing only" in note
    assert note not in find("lms", signatures=100).notes
