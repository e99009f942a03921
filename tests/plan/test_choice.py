"""The planner, against choices worked out from `cost` alone."""

import itertools

import pytest
from planning import caveats, make_plan, reason

import pqboot
from pqboot import rom
from pqboot.plan.alternatives import alternatives, ranking
from pqboot.plan.signers import rapid_options, redundancy_options
from pqboot.render import limits
from pqboot.render.verdicts import words

STAGE = {"image_bytes": "32 KiB", "signatures": 29200, "stateful": True, "minimize": "verify_ms"}
LMS = {"schemes": "lms", "hashes": "sha2"}


def plan_of(*stages, **top):
    return make_plan(
        {"device": "ibex-sha2-chain", "stage": [STAGE | stage for stage in stages or [{}]]} | top
    )


def one(**keys):
    return plan_of(keys).stages[0]


def approved(device="ibex-sha2-chain", **job):
    sets = pqboot.list("sets")
    job = {"signatures": 29200, "message_bytes": "32 KiB"} | job
    costs = pqboot.cost(sets.name[sets.status == "approved"], device=device, **job)
    return costs[(costs.security_bits >= 128) & costs.verify_ms_bound.notna()]


@pytest.mark.parametrize("device", ["ibex-sha2-chain", "cortex-m4"])
@pytest.mark.parametrize("stateful", [True, False])
def test_the_fastest_approved_set_is_recommended(device, stateful):
    costs = approved(device)
    costs = costs if stateful else costs[~costs.stateful]
    record = one(device=device, stateful=stateful).recommended
    assert record.cost.name == costs.name[costs.verify_ms_bound.idxmin()]
    assert record.cost.message_bytes == 32768


def test_a_deadline_holds_every_pass_at_the_top_of_the_bound_s_range():
    def name(**keys):
        return one(minimize="signature_bytes", **keys).recommended.cost.name

    smallest = one(minimize="signature_bytes").recommended
    top = smallest.cost.times.verify_ms_high
    assert top > smallest.cost.times.verify_ms_bound > smallest.cost.times.verify_ms_mean
    assert name(max_verify_ms=2.001 * top) == smallest.cost.name != name(max_verify_ms=1.999 * top)
    assert name(max_verify_ms=1.001 * top, deadline_includes_hardening=False) == smallest.cost.name
    assert name(max_verify_ms=1.001 * top, hardening="compare") == smallest.cost.name


def test_a_borrowed_price_gets_the_profile_s_margin_too():
    keys = {"set": "SLH-DSA-SHAKE-128s", "device": "wagner-sha2-chain"}
    record, margin = one(**keys).recommended, pqboot.load_device(keys["device"]).accuracy.margin
    assert record.cost.times.verify_ms_high is None
    assert record.time.boot_ms_high == pytest.approx(margin * record.time.boot_ms)
    assert not one(**keys, max_verify_ms=2 * record.time.boot_ms).chosen


@pytest.mark.long
@pytest.mark.parametrize(
    ("keys", "binding"),
    [
        ({"max_signature_bytes": 100}, "max_signature_bytes"),
        ({"max_verify_ms": 0.01, "max_signature_bytes": 5000}, "max_verify_ms"),
        ({"schemes": "slh-dsa", "max_sign_seconds": 1e-6}, "max_sign_seconds"),
        ({"security_bits": 300}, "security_bits"),
        ({"stateful": False, "signatures": "2^70"}, "signatures"),
        ({"set": "SLH-DSA-SHA2-128-24"}, "policy"),
        ({"set": "LMS256H15W4", "stateful": False}, "stateful"),
        ({"set": "LMS256H10W4"}, "signatures"),
    ],
)
def test_nothing_fits_names_the_binding_constraint_and_the_nearest_set(keys, binding):
    stage = one(**keys)
    assert (stage.recommended, stage.binding) == (None, binding)
    said = {"policy": "Policy nist", "stateful": "Needs stateful = true"}.get(binding)
    assert (said or f"The binding limit is the {limits.noun(binding)} of") in reason(stage)
    assert stage.nearest.cost.signature_bytes


def test_nothing_priced_names_the_missing_constant():
    stage = one(
        device="xeon", stateful=False, security_bits=192, set="SLH-DSA-SHA2-192s", max_verify_ms=9
    )
    assert (stage.verdict, stage.binding) == ("not tested", "max_verify_ms")
    assert "no figure for SHA-512" in reason(stage)


def test_custom_sets_need_the_policy_and_stay_signable():
    record = one(policy="any", stateful=False).recommended
    assert record.cost.status == "custom"
    assert record.cost.security_bits >= 128
    assert record.cost.signing.sign_calls <= 2**32
    assert (
        one(
            policy="any", stateful=False, max_sign_seconds=100
        ).recommended.cost.signer.keygen_seconds
        <= 3600
    )


def test_an_hsm_rate_changes_what_can_be_signed():
    keys = {"policy": "any", "stateful": False, "max_sign_seconds": 2}
    record = one(**keys, signer_hashes_per_second=1e6).recommended
    assert record.cost.signer.sign_seconds == pytest.approx(
        record.cost.signing.sign_cached_compressions / 1e6
    )
    assert record.cost.signer.sign_seconds <= 2
    assert record.cost.times.verify_ms_bound > one(**keys).recommended.cost.times.verify_ms_bound


def verdicts(**keys):
    return {row.family: words(row.verdict) for row in ranking(one(device="cortex-m4", **keys))}


def test_policies_say_why_each_family_is_excluded():
    cnsa = verdicts(policy="cnsa-2.0")
    assert "SLH-DSA is not approved" in cnsa["SLH-DSA, approved"]
    assert "single trees only" in cnsa["HSS, approved"]
    assert "single trees only" in cnsa["XMSS^MT, approved"]
    assert (
        one(device="cortex-m4", policy="cnsa-2.0", stateful=False).recommended.cost.name
        == "ML-DSA-87"
    )
    assert one(device="cortex-m4", policy="cnsa-2.0", prehash="SHA2-256").binding == "policy"
    assert "classical signature" in verdicts(policy="anssi")["ML-DSA, approved"]
    assert verdicts(policy="anssi", hybrid="ECDSA-P256")["ML-DSA, approved"] == "Fits."
    assert (
        one(device="cortex-m4", policy="bsi", stateful=False).recommended.cost.security_bits >= 192
    )


def test_classical_sets_are_baselines_with_empty_cells_where_unknown():
    rows = {row.record.cost.name: row for row in ranking(one(device="cortex-m4")) if row.record}
    assert rows["ECDSA-P256"].record.time.check_ms > 0
    assert rows["RSA-2048"].record.time.check_ms is None
    assert one(device="opentitan", policy="any", schemes="ecdsa").recommended is None


def test_alternatives_say_what_they_would_save():
    stage = one(stateful=False)
    rows = {row.option: row for row in alternatives(stage)}
    assert rows["Best draft"].record.cost.name == "SLH-DSA-SHA2-128-24"
    assert rows["Best draft"].saving.saved_signature_bytes == 7856 - 3856
    saved = (
        stage.recommended.cost.times.verify_ms_bound
        - rows["Best stateful"].record.cost.times.verify_ms_bound
    )
    assert rows["Best stateful"].saving.saved_ms == pytest.approx(2 * saved)
    assert "stateful = true" in words(rows["Best stateful"].verdict)


def test_a_close_second_is_named_only_when_it_is_within_the_error():
    assert any("top two" in note for note in caveats(one(device="wagner-sha2-chain", **LMS)))
    assert not any(
        "top two" in note for note in caveats(one(device="ibex-software", image_bytes=0, **LMS))
    )


def test_allowed_sets_that_the_device_cannot_time_are_named():
    assert any("were not ranked" in note for note in caveats(one(device="s32g")))
    assert not any("were not ranked" in note for note in caveats(one(**LMS)))


def test_the_whole_time_of_a_stage():
    keys = {"device": "opentitan", "set": "SLH-DSA-SHA2-128s", "deadline_includes_hardening": False}
    alone = one(**keys).recommended.time.boot_ms
    ecdsa = pqboot.cost("ECDSA-P256", device="opentitan", message_bytes="32 KiB").verify_ms_mean[0]

    def boot_ms(**more):
        return one(**keys | more).recommended.time.boot_ms

    assert boot_ms(flash_bytes_per_second=10**6) == pytest.approx(alone + (32768 + 7856 + 32) / 1e3)
    assert boot_ms(hybrid="ECDSA-P256") == pytest.approx(alone + ecdsa)
    assert boot_ms(hybrid="ECDSA-P256", hybrid_mode="parallel") == pytest.approx(
        alone + ecdsa - 4.2022
    )
    assert boot_ms(hybrid="ECDSA-P256", prehash="SHA2-256") == pytest.approx(
        boot_ms(prehash="SHA2-256") + 4.2022
    )
    assert boot_ms(deadline_includes_hardening=True) == pytest.approx(2 * alone)
    installed = one(**keys, verify_at="install", max_verify_ms=1).recommended
    assert installed.time.install_ms == alone
    assert installed.time.boot_ms < 1
    assert (
        one(**keys, hybrid="ECDSA-P256", max_signature_bytes=7856).binding == "max_signature_bytes"
    )


def test_a_hybrid_that_the_device_cannot_time_meets_no_deadline():
    assert one(hybrid="RSA-3072").recommended.time.boot_ms is None
    stage = one(hybrid="RSA-3072", max_verify_ms=1000)
    assert stage.verdict == "not tested" and "arithmetic of RSA-3072" in reason(stage)


@pytest.mark.parametrize("most_bytes", [2100, 2600, 3200])
def test_stages_are_chosen_jointly(most_bytes):
    stages = [LMS | {"signatures": 1000}, LMS | {"device": "ibex-sha2"}]
    tables = [approved(signatures=1000), approved("ibex-sha2")]
    rows = (
        [row for row in table.itertuples() if row.scheme == "lms" and row.hash == "sha256"]
        for table in tables
    )
    best = min(
        a.verify_ms_bound + b.verify_ms_bound
        for a, b in itertools.product(*rows)
        if a.signature_bytes + b.signature_bytes <= most_bytes
    )
    plan = plan_of(*stages, max_total_signature_bytes=most_bytes)
    assert plan.total("signature_bytes") <= most_bytes
    assert plan.total("boot_ms") == pytest.approx(2 * best)


@pytest.mark.parametrize(
    "key", ["max_total_ms", "max_total_signature_bytes", "max_key_storage_bytes"]
)
def test_a_chain_that_cannot_fit_names_its_limit(key):
    plan = plan_of(LMS, LMS, **{key: 1})
    assert not plan.fits
    assert all(stage.binding == key and stage.nearest for stage in plan.stages)


def test_one_verifier_meets_every_stage():
    stages = [{"security_bits": 192, "signatures": 10}, {"signatures": "2^30", "stateful": False}]
    first, second = (
        stage.recommended for stage in plan_of(*stages, policy="any", one_verifier=True).stages
    )
    assert first.cost.name == second.cost.name
    assert (first.cost.security_bits >= 192, second.cost.security_bits >= 128) == (True, True)
    apart = plan_of({"max_signature_bytes": 2000}, {"stateful": False}, one_verifier=True)
    assert apart.stages[0].binding == "one_verifier"


def test_code_and_stack_limits_use_the_measured_verifier():
    keys = {"device": "cortex-m4", "stateful": False, "image_bytes": 1000}
    assert one(**keys).recommended.cost.name == "ML-DSA-44"
    small = one(**keys, max_stack_bytes=1500).chosen
    assert rom.footprint(small).stack_bytes <= 1500 < rom.footprint("ML-DSA-44").stack_bytes
    assert one(**keys, set="ML-DSA-44", max_code_bytes=1000).binding == "max_code_bytes"


def test_redundant_signers_and_rapid_signatures():
    stage = one(**LMS, redundant_signers=4, redundancy="sub-trees", policy="any")
    assert stage.chosen.capacity >= 4 * 29200
    single, own_keys, extra, subtrees = redundancy_options(stage.stage, stage.chosen)
    assert (own_keys.record.cost.name, own_keys.record.public_keys) == (single.record.cost.name, 4)
    assert (
        subtrees.record.cost.signature_bytes - single.record.cost.signature_bytes
        == 2 * stage.chosen.n
    )
    assert extra.record.cost.signature_bytes > 1.6 * single.record.cost.signature_bytes
    times = [
        row.record.cost.times.verify_ms_bound for row in rapid_options(stage.stage, stage.chosen)
    ]
    assert times == sorted(set(times), reverse=True)


def test_comparing_devices():
    scenario = {"device": "wagner-sha2", "stage": [STAGE | LMS]}
    own, faster = pqboot.compare(scenario, "wagner-sha2-chain").itertuples()
    assert (own.speed_up, own.set_changes, faster.set_changes) == (1, False, True)
    assert faster.check_ms < min(faster.same_set_ms, own.check_ms)
    assert faster.speed_up == own.check_ms / faster.check_ms


def test_hss_heights_are_shared_to_suit_a_signer_with_no_cache():
    signer = {"signer_hashes_per_second": 1e5, "max_sign_seconds": 1, "max_keygen_seconds": 600}
    signer["cache_bytes"] = 0
    stage = one(
        **signer,
        schemes="hss",
        hashes="sha2",
        security_bits=256,
        signatures="2^20",
        max_signature_bytes=5500,
    )
    assert stage.chosen.heights == (15, 5)


def test_an_unknown_signing_time_is_not_the_fastest():
    signer = {"clock_mhz": 100, "sha256": {"block_cycles": 100}}
    record = one(signer=signer, minimize="sign_seconds", schemes="slh-dsa").recommended
    assert record.cost.name == "SLH-DSA-SHA2-128f"


def test_either_half_of_a_hybrid_is_no_hybrid_to_a_policy():
    keys = {"hybrid": "ECDSA-P256", "hybrid_rule": "either"}
    assert "classical signature" in verdicts(policy="anssi", **keys)["ML-DSA, approved"]
    assert any(
        "none against a quantum" in note for note in caveats(one(device="cortex-m4", **keys))
    )


def test_each_redundant_signer_gets_its_own_stage_s_budget():
    stages = [LMS | {"signatures": "2^16"}, LMS | {"signatures": 100, "redundant_signers": 16}]
    top = {"policy": "any", "redundancy": "sub-trees"}
    assert plan_of(*stages, **top, one_verifier=True).stages[0].chosen.heights == (16,)
    keys = {"signatures": 100, "redundant_signers": 8} | top
    overused = one(**LMS, **keys, overuse_bits=100, overuse_signatures=1024)
    assert overused.chosen.capacity == 8 * 1024
