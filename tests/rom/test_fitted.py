"""Fitted inputs: each must get past a weak verifier by the slip that it was made for."""

import hashlib
import json
import re
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from click.testing import CliRunner

from pqboot import InputError, parameter_set, rom
from pqboot.cli import main
from pqboot.model.primitives import PREHASHES
from pqboot.reference.primitives import permute
from pqboot.rom import campaign, vectors
from pqboot.rom.bench import Gate, Outside
from pqboot.rom.binary import build
from pqboot.rom.design import Design
from pqboot.rom.fitted import fitted_inputs
from pqboot.rom.fitted.image_hash import ImageHash
from pqboot.rom.fitted.images import ImageLayout
from pqboot.rom.fitted.inputs import Fitted, InputKind, LeftOut
from pqboot.rom.fitted.keccak import Keccak
from pqboot.rom.fitted.survey import signed_image, survey
from pqboot.rom.simulator import EmulationError, RunOutcome
from pqboot.rom.trials import Rig

LMS = "lms:hash=sha256,n=16,h=2,lg_w=2"
HSS = "HSS256L2W4"
XMSS_MT = "xmss:hash=sha256,n=16,h=4,d=2,lg_w=2"
SLH = "slh-dsa:hash=sha2,n=16,h=12,d=3,a=8,k=8,lg_w=2"
SHAKE = "lms:hash=shake256,n=16,h=2,lg_w=2"
FORS_C = "sphincs+c:hash=sha2,n=16,h=4,d=2,a=6,k=8,lg_w=3,zero_bits=10,steps=120"
PORS = "sphincs+c:hash=shake,n=16,h=2,d=1,a=3,k=11,lg_w=2,auth_nodes=22"
ML_DSA = "ML-DSA-44"
SOLVED = "block solved for 16 rounds"


@cache
def rig(name, hardening="compare", **options):
    return Rig(build(Design.parse(name, hardening=hardening, **options)), Outside.ALL_CALLS)


def fitted(name, which, prehash=None):
    made = fitted_inputs(parameter_set(name), PREHASHES.get(prehash))
    (found,) = (each for each in made if each.input == which)
    return found


def accepting(rig, input_, exhaustive=False):
    """The functions in which a skip gets this input accepted, once for each such skip."""
    trial = rig.fitted(input_)
    when = trial.possible if exhaustive else trial.sampled(0)
    return [
        board.binary.function_at(address)
        for board in trial.boards
        for address in trial.addresses_at(when[board.glitch(when) == RunOutcome.ACCEPTED])
    ]


def bite(name, which, function, long=False, **options):
    label = "-".join([name.split(":")[0], which, *options.values()])
    marks = [pytest.mark.long] if long else []
    return pytest.param(name, which, function, options, id=label, marks=marks)


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "which", "function", "options"),
    [
        bite(LMS, "byte changed in a run of 00 in the head", "pqb_copy"),
        bite(LMS, "word changed in a run of FF in the bulk", "pqb_sha256_block"),
        bite(LMS, "byte changed in a run of FF in the tail", "pqb_sha256_block"),
        bite(LMS, "word with its bytes swapped", "pqb_sha256_block"),
        bite(LMS, "word less its schedule term", "pqb_sha256_block"),
        bite(LMS, "byte 2 of two words changed alike", "pqb_sha256_block"),
        bite(LMS, "adjacent words changed alike", "pqb_sha256_block"),
        bite(LMS, "repeated block changed", "pqb_port_sha256"),
        bite(LMS, "image extended past its padding", "pqb_hash_final"),
        bite(LMS, "word inserted", "pqb_engine_update", engine="chain"),
        bite(LMS, "image truncated", "pqb_boot"),
        bite(LMS, "block solved for 8 rounds", "pqb_sha256_block"),
        bite(LMS, SOLVED, "pqb_sha256_block"),
        bite(LMS, "RAM filled with the digest", "pqb_lms_verify_final"),
        bite(LMS, "chain a step ahead", "pqb_chain"),
        bite(LMS, "chain at its end", "pqb_wots_end"),
        bite(LMS, "one-step chain at its end", "pqb_chain"),
        bite(LMS, "checksum high by a digit", "pqb_wots_init"),
        bite(HSS, "chain a step ahead in the top layer", "pqb_chain"),
        bite(HSS, "checksum high by a digit in the top layer", "pqb_wots_init"),
        bite(HSS, "lower key that the top level did not sign", "pqb_boot", True, hardening="none"),
        bite(XMSS_MT, SOLVED, "pqb_sha256_block"),
        bite(XMSS_MT, "chain a step ahead in the bottom layer", "pqb_chain"),
        bite(XMSS_MT, "checksum high by a digit in the top layer", "pqb_wots_init"),
        bite(SLH, "FORS tree opened at its first leaf", "pqb_slh_tree_index"),
        bite(SLH, "RAM filled with the digest", "pqb_slh_h_msg_final"),
        bite(SLH, "warm reset after the valid boot", "pqb_slh_h_msg_final"),
        bite(FORS_C, "WOTS+C digest a step above its sum in the bottom layer", "pqb_wots_c_admits"),
        bite(FORS_C, "WOTS+C digest without its zero bits in the top layer", "pqb_wots_c_admits"),
        bite(FORS_C, "FORS+C digest without its zero bits", "pqb_slh_verify_final"),
        bite(FORS_C, "image extended past its padding", "pqb_hash_final"),
        bite(PORS, "PORS+FP padding not zero", "pqb_slh_verify_final", True),
        bite(SHAKE, "blocks solved for 1 round", "pqb_keccak1600"),
        bite(SHAKE, "block split into two that add up to it", "pqb_hash_update"),
        bite(SHAKE, "block changed after its first byte in a run of 00", "pqb_hash_update"),
        bite(SHAKE, "image extended past its padding", "pqb_hash_final"),
        bite(SHAKE, "word with the state already added", "pqb_hash_update", True, optimize="speed"),
        bite("lms:hash=keccak800-12,n=16,h=2,lg_w=2", "blocks solved for 1 round", "pqb_keccak800"),
        bite(LMS, SOLVED, "pqb_sha512_block", prehash="SHA2-384"),
        bite(LMS, "blocks solved for 1 round", "pqb_keccak1600", True, prehash="SHA3-256"),
        bite(ML_DSA, "blocks solved for 1 round", "pqb_keccak1600"),
        bite(ML_DSA, "last coefficient of z at the lower bound", "read_response"),
        bite(ML_DSA, "hint padding not zero", "pqb_ml_dsa_verify_init"),
        bite(ML_DSA, "hint repeated", "pqb_ml_dsa_verify_init"),
        bite(ML_DSA, "hints out of order", "pqb_ml_dsa_verify_init"),
        bite(ML_DSA, "hint counts falling", "pqb_ml_dsa_verify_init"),
        bite(ML_DSA, "commitment wrong in one word", "pqb_port_match", True, hardening="none"),
        bite(
            ML_DSA,
            "signature for a challenge of zero",
            "pqb_ml_dsa_verify_init",
            True,
            opt_level="2",
        ),
    ],
)
def test_an_input_gets_past_one_pass_by_the_slip_that_it_fits(name, which, function, options):
    assert function in accepting(rig(name, **options), fitted(name, which, options.get("prehash")))


@pytest.mark.parametrize(
    ("name", "which"), [(LMS, SOLVED), (SHAKE, "blocks solved for 1 round")], ids=["sha2", "sponge"]
)
def test_an_image_that_is_a_bit_off_its_fit_gets_past_nothing(name, which):
    input_ = fitted(name, which)
    spoiled = replace(input_.vector, image=vectors.flipped(input_.vector.image, 0))
    assert accepting(rig(name), replace(input_, vector=spoiled)) == []


@pytest.mark.parametrize(("hardening", "boots"), [("compare", True), ("twice", False)])
def test_one_skip_of_the_round_loop_boots_an_image_of_the_forgers_choice(hardening, boots):
    input_ = fitted(LMS, SOLVED)
    hash_ = ImageHash.of(survey(parameter_set(LMS), input_.signed))
    last, signed = ImageLayout.of_set(parameter_set(LMS), None).last, input_.signed.image
    own = (b"code that nobody signed. " * 10)[: last.stop]
    state, target = hash_.state_after(own[: last.start]), hash_.state_after(signed)
    block = hash_.sha2.solved(state, target, own[last.start :], rounds=16)
    image = own[: last.start] + block + signed[last.stop :]
    assert image[: last.stop - 32] == own[:-32]
    forged = replace(input_, vector=replace(input_.vector, image=image))
    assert bool(accepting(rig(LMS, hardening), forged)) == boots


class ImageOnce(Design):
    """A verifier that hashes the image in its first pass only, and has each check the length."""

    def sources(self):
        texts = super().sources()
        weakened = r"""uint64_t length = verifier.message.length + stage->image_bytes;
            if (pass == 0) {
                \g<0>
                pqb_copy(&hashed, &verifier.message, sizeof hashed);
            }
            pqb_copy(&verifier.message, &hashed, sizeof hashed);
            if (verifier.message.length != length)
                return;
        """
        cleared = "pqb_hash hashed; pqb_zero(&hashed, sizeof hashed);"
        boot, loops = re.subn(r"for \(size_t at = 0.*?\}", weakened, texts["boot.c"], flags=re.S)
        boot, declared = re.subn(r"for \(unsigned pass", cleared + r"\g<0>", boot)
        assert (loops, declared) == (1, 1)
        return texts | {"boot.c": boot}


@pytest.mark.parametrize(
    "coverage", ["sampled", pytest.param("exhaustive", marks=pytest.mark.long)]
)
def test_the_fixed_inputs_pass_a_verifier_that_fitted_ones_defeat(coverage):
    design = ImageOnce.parse(LMS)
    fixed = campaign.faults_of(design, coverage, at_random=0, inputs=["fixed"])
    assert (fixed.inputs, fixed.accepting) == (7, [])
    found = campaign.faults_of(design, "sampled", at_random=0, inputs=["fitted"])
    defeating = {row.kind for row in found.by_kind if row.skips["accepted"]}
    assert {"change in a run", "byte order", "stray term", "rounds cut short"} <= defeating


@pytest.mark.parametrize(
    ("name", "options"),
    [
        (LMS, {}),
        *(
            pytest.param(*case, marks=pytest.mark.long)
            for case in [
                (HSS, {"engine": "merkle", "cpu": "rv32imc"}),
                (XMSS_MT, {"optimize": "speed"}),
                (SLH, {"cpu": "rv32imc", "optimize": "speed"}),
                ("slh-dsa:hash=shake,n=16,h=4,d=2,a=8,k=8,lg_w=2", {"device": "opentitan"}),
                ("lms:hash=gimli,n=16,h=2,lg_w=2", {}),
                (FORS_C, {}),
                (PORS, {}),
                (LMS, {"prehash": "SHA3-512"}),
                (ML_DSA, {"prehash": "SHA2-512"}),
            ]
        ),
    ],
)
def test_no_fitted_input_gets_past_the_default_hardening(name, options):
    found = rom.faults(name, samples=0, inputs=["fitted"], **options)
    assert found.accepting == []
    assert all(row.skips["tried"] for row in found.by_input)
    tried, left_out = {row.kind for row in found.by_kind}, {each.kind for each in found.left_out}
    of_image_once = {InputKind.SCHEDULE, InputKind.RECORD}
    assert tried | left_out == set(InputKind) - {InputKind.FIXED, *of_image_once}


@pytest.mark.parametrize(
    "which", [SOLVED, "RAM filled with the digest", "checksum high by a digit"]
)
def test_stopping_runs_at_a_gate_hides_no_accepting_skip(which):
    gated = rig(LMS).fitted(fitted(LMS, which))
    # Gates also end the emulation of the hash, so these stay in place but admit nearly any run.
    open_gates = tuple(Gate(gate.function, None, (b"\0",)) for gate in fitted(LMS, which).gates)
    free = rig(LMS).fitted(replace(fitted(LMS, which), gates=open_gates))
    when = gated.sampled(0)
    stopped, finished = (np.array([x.glitch(when) for x in each.boards]) for each in (gated, free))
    assert RunOutcome.STOPPED in stopped
    assert RunOutcome.STOPPED not in finished
    assert ((stopped == RunOutcome.ACCEPTED) == (finished == RunOutcome.ACCEPTED)).all()


@pytest.mark.parametrize(
    "which", ["word changed in a run of 00 in the head", "word less its schedule term", SOLVED]
)
def test_a_sample_finds_the_skips_in_the_middle_of_a_loop(which):
    input_ = fitted(LMS, which)
    assert accepting(rig(LMS), input_) == accepting(rig(LMS), input_, exhaustive=True) != []


def test_the_effort_grows_with_the_samples_and_the_coverage():
    few, more, every = (
        rom.faults(LMS, inputs=[SOLVED], **options).skips
        for options in ({"samples": 0}, {"samples": 5000}, {"coverage": "exhaustive"})
    )
    assert few["tried"] < more["tried"] < every["tried"] == every["possible"]


def test_an_input_that_boots_with_no_fault_ends_the_campaign(monkeypatch):
    input_ = fitted(LMS, SOLVED)
    harmless = replace(input_, vector=replace(input_.vector, image=input_.signed.image))
    monkeypatch.setattr(campaign, "inputs_for", lambda *_: (harmless,))
    with pytest.raises(EmulationError, match=f"'{SOLVED}' ended as accepted"):
        rom.faults(LMS, inputs=["fitted"])


def test_a_gate_that_would_stop_the_signed_input_ends_the_campaign():
    shut = replace(fitted(LMS, SOLVED), gates=(Gate("pqb_wots_init", 3, (bytes(16),)),))
    with pytest.raises(EmulationError, match="the control failed"):
        rig(LMS).fitted(shut)


def test_watching_the_flash_does_not_change_the_trace():
    (board,) = rig(LMS).fitted(fitted(LMS, SOLVED)).boards
    trace, reads = board.trace_with_reads()
    assert trace.tolist() == board.trace().tolist()
    assert reads.min() > 0
    assert (np.diff(reads) >= 0).all()


@pytest.mark.parametrize("name", [LMS, HSS, XMSS_MT, SLH, SHAKE, FORS_C, PORS, ML_DSA])
def test_every_input_has_its_own_name_and_is_near_a_valid_one(name):
    chosen = parameter_set(name)
    made = [each for each in fitted_inputs(chosen) if isinstance(each, Fitted)]
    assert len({each.input for each in made} - set(InputKind)) == len(made) > 40
    assert all(vectors.verifies(chosen, each.signed) for each in made)
    assert not any(vectors.verifies(chosen, each.vector) for each in made)


def test_what_does_not_apply_is_left_out_and_not_counted():
    found = rom.faults(SHAKE, samples=0, inputs=["byte order", "Rounds Cut Short", "word inserted"])
    assert found.left_out == [LeftOut("byte order", "all", "a sponge reverses no bytes")]
    assert [row.kind for row in found.by_kind] == ["changed length", "rounds cut short"]
    assert found.inputs == 2


def test_a_campaign_with_nothing_to_try_is_refused():
    with pytest.raises(InputError, match="nothing to try, since the scheme is not ML-DSA"):
        rom.faults(LMS, inputs=["malformed hints"])


def test_the_command_reports_by_kind_and_says_what_it_left_out():
    words = ["rom", "faults", LMS, "--hardening=compare", "--samples=0"]
    words += ["--input=rounds cut short", "--input=long response"]
    (record,) = json.loads(CliRunner().invoke(main, [*words, "--format=json"]).stdout)
    assert record["by_kind"] == f"rounds cut short: 2 of {record['skips_tried']} accepted"
    assert record["left_out"] == "long response: the scheme is not ML-DSA"
    result = CliRunner().invoke(main, words)
    assert result.exit_code == 1
    assert re.search(r"^rounds cut short +2 ", result.stdout, re.M)
    assert re.search(r"^long response +all +the scheme is not ML-DSA", result.stdout, re.M)
    assert "pqb_sha256_block" in result.stdout


@pytest.mark.parametrize("prehash", PREHASHES.values(), ids=PREHASHES)
def test_the_model_of_a_pre_hash_gives_its_digest(prehash):
    hash_ = ImageHash.of(signed_image(parameter_set(LMS), prehash, b""))
    for length in 0, hash_.block_bytes - 1, 300:
        image = bytes(range(200)).ljust(length)[:length]
        known = hashlib.new(prehash.hashlib_name, image)
        expected = known.digest() if known.digest_size else known.digest(prehash.digest_bytes)
        assert hash_.digest(image) == expected


@pytest.mark.parametrize(
    "hash_name", ["sha256", "shake128", "keccak800", "keccak800-r512", "gimli"]
)
def test_the_model_of_a_message_hash_gives_what_the_one_time_key_signs(hash_name):
    chosen = parameter_set(f"lms:hash={hash_name},n=24,h=2,lg_w=2")
    signed = signed_image(chosen, None, vectors.IMAGE)
    assert ImageHash.of(signed).digest(vectors.IMAGE) == signed.layers[0].value


@pytest.mark.parametrize(
    ("name", "lane_bits", "rounds"),
    [("shake256", 64, range(24)), ("keccak800-12", 32, range(10, 22))],
)
def test_the_rounds_of_the_model_add_up_to_keccak(name, lane_bits, rounds):
    before = bytes(range(25 * lane_bits // 8))
    state = int.from_bytes(before, "little")
    for number in rounds:
        state = Keccak(lane_bits, number).one_round(state)
    assert state.to_bytes(len(before), "little") == permute(name, before)
