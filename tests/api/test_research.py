"""What a researcher uses: definitions of one's own, batches, ranking, LaTeX and known answers."""

import json
import math

import numpy as np
import pytest
from click.testing import CliRunner

import pqboot
from pqboot import InputError, extend, parameter_set, plot
from pqboot.cli import main
from pqboot.model import primitives, schemes, slh_dsa

BGS = "bgs-cc:hash=sha2,n=16,h=4,d=2,lg_w=4,l=3,r=3,b=1,u=1,c=1+2+2+3,e=3,zero_bits=6"
XMSS_C = "xmss+c:hash=sha2,n=16,h=4,d=2,len=15"
SHAPE = "n=16,h=20,d=2,a=14,k=12,lg_w=4"


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


@pytest.fixture(autouse=True)
def forgotten_definitions():
    tables = primitives.OWN_HASHES, schemes.SCHEMES, slh_dsa.COMPONENTS
    before = [dict(each) for each in tables]
    yield
    for table, kept in zip(tables, before, strict=True):
        table.clear()
        table.update(kept)


def own_fors(**changes):
    formulas = {
        "values": lambda a, k: k * (a + 1),
        "digest_bits": lambda a, k: k * a,
        "lg_chance": lambda a, k, uses: k * np.log2(-np.expm1(uses * math.log1p(-(2.0**-a)))),
        "sign": lambda a, k: extend.Calls(k * 2**a + k, k * 2**a, k * 2**a - k, t_values=k),
        "verify": lambda a, k: extend.Calls(f=k, h=k * a, t_values=k),
    }
    parameters = {"a": range(12, 17), "k": range(8, 15)}
    return extend.few_time("My FORS", parameters, **formulas | changes)


COLUMNS = [
    *("signature_bytes", "security_bits", "security_margin_bits", "signatures_at_112_bits"),
    *("sign_calls", "verify_compressions_bound", "keygen_compressions"),
]


def test_fors_defined_anew_has_the_costs_and_the_front_of_the_bundled_one():
    extend.define_scheme("mine", few_time=own_fors())
    names = f"mine:hash=sha2,{SHAPE}", f"sphincs+:version=3.1,hash=sha2,{SHAPE}"
    own, bundled = pqboot.cost(*names, signatures="2^20")[COLUMNS].to_numpy()
    assert own == pytest.approx(bundled, rel=1e-3)
    job = {"signatures": 2**16, "max_d": 2, "max_sign_calls": 1e8}
    ranges = ["a>=12", "a<=16", "k>=8", "k<=14"]
    own, bundled = pqboot.search("mine", **job), pqboot.search("sphincs+", **job, where=ranges)
    assert len(own) > 20
    assert own[COLUMNS[:2]].to_numpy().tolist() == bundled[COLUMNS[:2]].to_numpy().tolist()
    swept = pqboot.sweep({"max_signature_bytes": [4000, 5000]}, scheme="mine", max_changes=0, **job)
    assert swept.name.str.startswith("mine:").all()
    assert plot.tradeoff(own).has_data()


def test_wots_c_defined_anew_has_the_costs_of_the_bundled_one():
    key = extend.one_time(
        "Sixteens",
        {"count": [32]},
        chains=lambda n, count: count,
        key_steps=lambda n, count: 15 * count,
        verify_steps=lambda n, count: 15 * count // 2,
        tries=lambda n, count: 65.68,
    )
    extend.define_scheme("mine", few_time="fors+c", one_time=key)
    shape = "hash=sha2,n=16,h=20,d=2,a=14,k=12,zero_bits=3"
    own, bundled = pqboot.cost(f"mine:{shape},count=32", f"sphincs+c:{shape},lg_w=4")[
        COLUMNS
    ].values
    assert own == pytest.approx(bundled)
    assert len(pqboot.search("mine", signatures=2**10, max_d=1, max_k=12))


def test_a_hash_of_ones_own_is_counted_by_its_blocks_and_priced_only_by_its_own_table():
    extend.define_hash("ascon", block_bytes=8, strength_bits=128, state_bytes=40)
    names = [f"{x}:hash=ascon,n=16,h=4,lg_w=4" for x in ("lms", "xmss")]
    names += [f"slh-dsa:hash=ascon,{SHAPE}", "xmss+c:hash=ascon,n=16,h=4,len=20"]
    costs = pqboot.cost(names, device="pqm4")
    assert (costs.verify_ascon_mean == costs.verify_compressions_mean).all()
    assert costs.verify_ms_bound.isna().all() and costs.note.str.contains("ascon", case=False).all()
    # A step hashes 39 bytes, which with their padding fill five blocks, and gives out two.
    assert costs.verify_chains_mean[0] == pytest.approx(6 * parameter_set(names[0]).steps().mean)
    device = {"clock_mhz": 1, "ascon": {"block_cycles": 500}}
    timed = pqboot.cost(names, device=device)
    assert timed.verify_cycles_mean.tolist() == pytest.approx(500 * timed.verify_ascon_mean)
    assert len(pqboot.search("lms,slh-dsa", hash="ascon", signatures=2**10, device=device))
    assert pqboot.search("lms,slh-dsa", hash="ascon", security_bits=192).empty


def test_check_says_that_there_is_no_c():
    extend.define_hash("ascon", block_bytes=8, strength_bits=128)
    extend.define_scheme("mine", few_time=own_fors())
    extend.define_scheme("mixed", few_time="fors", one_time="wots+c")
    names = f"mine:hash=sha2,{SHAPE}", f"mixed:hash=sha2,{SHAPE}", f"slh-dsa:hash=ascon,{SHAPE}"
    for name in *names, "lms:hash=ascon,n=16,h=4,lg_w=4":
        with pytest.raises(InputError, match="has no C code to check it against"):
            pqboot.check(name)


def test_a_hash_that_was_never_defined_is_refused():
    chosen = parameter_set(f"slh-dsa:hash=sha2,{SHAPE}")
    with pytest.raises(InputError, match="ascon"):
        pqboot.cost(slh_dsa.SlhDsa("ascon", 16, 20, 2, chosen.few_time, chosen.one_time))


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"values": lambda a: a}, "values fails at"),
        ({"values": lambda a, k: -1}, "must give a count"),
        ({"verify": lambda a, k: 7}, "must give Calls"),
        ({"lg_chance": lambda a, k, uses: uses * math.nan}, "NaN"),
    ],
)
def test_a_bad_formula_is_named(change, complaint):
    extend.define_scheme("mine", few_time=own_fors(**change))
    with pytest.raises(InputError, match=complaint):
        pqboot.cost(f"mine:hash=sha2,{SHAPE}")


def test_a_bundled_name_cannot_be_replaced():
    with pytest.raises(InputError, match="pqboot uses that name"):
        extend.define_scheme("slh-dsa")
    with pytest.raises(InputError, match="pqboot uses that name"):
        extend.define_hash("sha256", block_bytes=64, strength_bits=256)


def test_one_bad_set_keeps_its_row_and_spoils_no_other():
    lms = {"scheme": "lms", "hash": "sha256", "n": 24, "lg_w": 4}
    costs = pqboot.cost([lms | {"h": h} for h in (5, 99, 10)])
    assert costs.status.tolist() == ["approved", "invalid", "approved"]
    assert "h = " in costs.note[1] and costs.signature_bytes[2] == 1500
    result = run("cost", "LMS256H5W4", "nonsense", "--columns", "name,signature_bytes")
    assert result.exit_code == 2 and "2,352" in result.stdout and "nonsense" in result.stderr


@pytest.mark.parametrize("name", ["SLH-DSA-SHA2-128s", "SLH-DSA-SHA2-256f", "SLH-DSA-SHA2-192-24"])
def test_the_signatures_at_112_bits_leave_just_that(name):
    chosen, record = parameter_set(name), pqboot.cost(name).iloc[0]
    most = record.signatures_at_112_bits
    assert chosen.security_bits(most) >= 112 > chosen.security_bits(1.004 * most)
    bits = chosen.few_time.security_bits(chosen.h, int(record.signatures))
    assert record.security_margin_bits == pytest.approx(bits - 8 * chosen.n)


def test_search_and_sweep_take_trials():
    job = {"scheme": "lms", "signatures": 2**10, "where": "lg_w=8", "rapid": "counter"}
    assert pqboot.search(**job, trials="2^24").verify_compressions_bound[0] == 1038
    swept = pqboot.sweep({"trials": [1, 2**24]}, **job, max_changes=0)
    assert swept.verify_compressions_bound.tolist() == [3843, 1038]


def test_top_ranks_as_pricing_every_set_does():
    job = {"signatures": 2**10, "max_d": 1, "max_k": 12, "max_sign_calls": 1e7, "where": "lg_w>=6"}
    found = pqboot.search("slh-dsa", **job, minimize="signature_bytes,sign_calls", top=40)
    shapes = np.indices((16, 22, 12, 3)).reshape(4, -1).T + np.array([1, 1, 1, 6])
    sets = [f"slh-dsa:hash=sha2,n=16,h={h},d=1,a={a},k={k},lg_w={w}" for h, a, k, w in shapes]
    costs = pqboot.cost(sets, signatures=2**10).query("security_bits >= 128 and sign_calls <= 1e7")
    best = costs.sort_values(["signature_bytes", "sign_calls"]).head(40)
    assert found.name.tolist() == best.name.tolist()


def test_the_search_finds_the_smallest_sets_of_bgs_cc():
    found = pqboot.search(
        "bgs-cc", signatures=2**10, max_sign_calls=2**32, minimize="signature_bytes"
    )
    assert found.signature_bytes[0] <= 1192
    again = pqboot.cost(found.name[0], signatures=2**10).iloc[0]
    assert again.security_bits == 128 and again.sign_calls <= 2**32


def test_a_mean_is_not_labelled_as_exact():
    bases = pqboot.cost(BGS).attrs["bases"]
    assert (bases["sign_calls"], bases["signature_bytes"]) == ("counted mean", "counted")


def test_latex_has_headings_in_words_and_powers_of_ten():
    columns = "name,signature_bytes,verify_compressions_bound,sign_calls,security_bits"
    text = run("cost", "SLH-DSA-SHA2-128-24", "--columns", columns, "--format", "latex").stdout
    assert (
        r"Set & Signature, bytes & Verify, compressions (99.9\% bound) & Signing calls (mean) & "
        r"Classical bits (estimated) \\"
    ) in text
    assert r"& 3,856 &" in text and r"\times10^{9}$" in text


@pytest.mark.long
@pytest.mark.parametrize("command", ["cost", "check", "cost --columns name", "rom measure"])
def test_the_preprint_is_named_wherever_bgs_cc_appears(command):
    result = run(*command.split(), BGS)
    assert result.exit_code == 0 and "unreviewed preprint" in result.output


def test_the_preprint_is_named_in_what_may_be_copied_alone(tmp_path):
    said, key = "unreviewed preprint", tmp_path / "key"
    assert said in run("cost", BGS, "--columns", "signature_bytes", "--format", "latex").stdout
    assert said not in run("cost", XMSS_C, "--format", "latex").stdout
    assert said in plot.front(pqboot.cost(BGS, XMSS_C)).get_xlabel()
    assert said in plot.tradeoff(pqboot.cost(BGS)).get_xlabel()
    pqboot.keygen(BGS, key, signatures=1, test=True)
    assert said in pqboot.inspect(key).note[0]
    assert said in pqboot.sign(key, b"image", dry_run=True).note
    assert run("key", key, "--export", "c", "-o", tmp_path / "key.h").exit_code == 0
    assert said in (tmp_path / "key.h").read_text()


def test_the_steps_of_ones_own_one_time_key_can_be_drawn():
    counts = {"chains": lambda n, s: 40, "key_steps": lambda n, s: 600}
    own = extend.one_time("Own", {"s": [1]}, **counts, verify_steps=lambda n, s: 250)
    extend.define_scheme("own", one_time=own)
    [line] = plot.distribution("own:hash=sha2,n=16,h=4,d=2,a=4,k=8,s=1").lines
    assert line.get_xydata().tolist() == [[500, 1]]


@pytest.mark.parametrize(
    "name",
    [
        *(BGS, XMSS_C, "hss:hash=sha256,n=24,h=3+2,lg_w=4", "xmss:hash=shake256,n=32,h=4,d=2"),
        "slh-dsa:hash=shake,n=16,h=4,d=2,a=5,k=7,lg_w=4",
        "sphincs+c:hash=sha2,n=24,h=4,d=2,a=4,k=6,lg_w=2,auth_nodes=18",
    ],
)
def test_known_answers_are_seeded_run_and_can_fail(name, tmp_path):
    first, second, third = (tmp_path / f"{each}.json" for each in "abc")
    for path, seed in (first, "00ff"), (second, "0x00FF"), (third, "01"):
        assert run("kat", "--make", name, "--seed", seed, "-o", path).exit_code == 0
    assert first.read_text() == second.read_text() != third.read_text()
    assert pqboot.kat(first)[["passed", "failed", "skipped"]].to_numpy().tolist() == [[11, 0, 0]]
    document = json.loads(first.read_text())
    document["testGroups"][1]["tests"][0]["intermediateValues"]["layers"][0]["digits"][0] += 1
    first.write_text(json.dumps(document))
    assert pqboot.kat(first).failed[0] == 1


def test_known_answers_replace_only_their_own_file(tmp_path):
    (path := tmp_path / "notes.json").write_text("{}")
    assert run("kat", "--make", XMSS_C, "--seed", "00", "-o", path).exit_code == 2
    assert path.read_text() == "{}"


@pytest.mark.parametrize(
    ("name", "version"), [("slh-dsa:", "big"), ("sphincs+:version=3.1,", "little")]
)
def test_the_listed_indices_are_those_of_the_digest(name, version, tmp_path):
    pqboot.kat(
        make=f"{name}hash=sha2,n=16,h=2,d=1,a=8,k=3,lg_w=4", seed="00", output=tmp_path / "a"
    )
    tests = json.loads((tmp_path / "a").read_text())["testGroups"][1]["tests"]
    values = tests[0]["intermediateValues"]
    assert values["indices"] == list(bytes.fromhex(values["md"]))


def test_a_report_refuses_a_hash_that_has_no_c_code():
    extend.define_hash("mine", block_bytes=8, strength_bits=128)
    chip = {"clock_mhz": 100, "mine": {"block_cycles": 600}}
    stage = {"image_bytes": 1000, "signatures": 10, "set": "lms:hash=mine,n=16,h=5,lg_w=4"}
    with pytest.raises(InputError, match="has no C code"):
        pqboot.report({"device": chip, "policy": "any", "stateful": True, "stage": [stage]})


def test_counts_with_no_time_beside_them_say_that_they_leave_out_arithmetic():
    lattice, hashes = pqboot.cost("ML-DSA-44", "LMS256H10W4").note.fillna("")
    assert "hashing only" in lattice and not hashes
