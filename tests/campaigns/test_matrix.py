"""The default hardening has no accepting skip, whichever way a scheme's verifier is compiled.

The sets are small, so that each binary takes seconds. A larger set has the same code with other
constants.
"""

import itertools

import pytest
from deciding import EARLY_LEAVER, accepting_skips, edited

from pqboot.rom.campaign import faults_of
from pqboot.rom.design import Design

LMS = "lms:hash=sha256,n=16,h=2,lg_w=2"
COMPACT = "sphincs+c:hash=sha2,n=16,h=2,d=1,a=3,k=4,lg_w=2"
BOOT_ROM = {"serial": True, "key_slots": 2, "self_test": True}
VERIFIERS = {
    "lms": (LMS, {}),
    "lms-engine-prehash": (LMS, {"engine": "merkle", "prehash": "SHA2-256"}),
    "lms-peripheral": (LMS, {"peripheral": "image"}),
    "slh-dsa-peripheral": ("slh-dsa:hash=sha2,n=16,h=2,d=1,a=2,k=3,lg_w=2", {"peripheral": "all"}),
    "hss": ("hss:hash=shake256,n=16,h=2+2,lg_w=2+2", {}),
    "xmss": ("xmss:hash=sha256,n=16,h=2,lg_w=2", {}),
    "xmss-mt": ("xmss:hash=sha256,n=16,h=4,d=2,lg_w=2,thash=simple", {}),
    "slh-dsa-sha2": ("slh-dsa:hash=sha2,n=16,h=4,d=2,a=2,k=3,lg_w=2", {}),
    "slh-dsa-shake": ("slh-dsa:hash=shake,n=16,h=2,d=1,a=2,k=3,lg_w=2", {}),
    "wots+c-fors+c": (f"{COMPACT},zero_bits=4", {}),
    "wots+c-pors+fp": (f"{COMPACT},auth_nodes=10", {}),
    "bgs-cc": (
        "bgs-cc:hash=sha2,n=16,h=2,d=1,lg_w=2,l=3,r=4,b=2,u=1,c=1+2+2+3,e=3,zero_bits=12",
        {},
    ),
    "xmss+c": ("xmss+c:hash=sha2,n=16,h=2,d=1,len=50,bits=126,steps=110", {}),
    "ml-dsa": ("ML-DSA-44", {}),
    "hss-boot-rom": ("hss:hash=sha256,n=16,h=2+2,lg_w=2+2", BOOT_ROM),
    "lms-fuses-prehash": (LMS, {"key_slots": 1, "prehash": "SHA2-256"}),
}
# Both passes share the hash of the image, so a skip there gives them both one random digest. It
# takes enough bits of digest that none of those is the signed one by chance.
WIDE_DIGEST = "n=16,h=2,d=1,a=5,k=7,lg_w=2"
IMAGE_ONCE = {
    "lms": (LMS, {}),
    "slh-dsa-boot-rom": (f"slh-dsa:hash=sha2,{WIDE_DIGEST}", BOOT_ROM),
    "shake-prehash": (f"slh-dsa:hash=shake,{WIDE_DIGEST}", {"prehash": "SHA2-256"}),
}
CHOICES = {
    "compiler": ("clang", "gcc"),
    "cpu": ("cortex-m4", "rv32imc"),
    "optimize": ("size", "speed"),
    "opt_level": ("s", "2"),
}
BUILDS = [dict(zip(CHOICES, each, strict=True)) for each in itertools.product(*CHOICES.values())]

builds = pytest.mark.parametrize("build", BUILDS, ids=lambda build: "-".join(build.values()))


def check_the_decision(design, planted_verdicts=True):
    found = accepting_skips(design, planted_verdicts)
    assert not found.places
    assert found.tried > 500


@builds
@pytest.mark.parametrize("verifier", VERIFIERS)
def test_no_skip_boots_an_invalid_image(verifier, build, record_property):
    name, options = VERIFIERS[verifier]
    design = Design.parse(name, **options, **build)
    check_the_decision(design)
    found = faults_of(design, "sampled", at_random=0)
    record_property("skips_tried", found.skips["tried"])
    assert not found.accepting
    assert len(found.by_kind) > 5


def check_image_once(verifier, build, record_property):
    name, options = IMAGE_ONCE[verifier]
    design = Design.parse(name, hardening="image-once", **options, **build)
    check_the_decision(design)
    found = faults_of(design, "sampled", at_random=0)
    record_property("skips_tried", found.skips["tried"])
    assert not found.accepting


@pytest.mark.parametrize("opt_level", CHOICES["opt_level"])
@pytest.mark.parametrize("optimize", CHOICES["optimize"])
@pytest.mark.parametrize("cpu", [*CHOICES["cpu"], "cortex-m0plus", "cortex-m3", "cortex-m33"])
@pytest.mark.parametrize("compiler", CHOICES["compiler"])
def test_no_skip_gets_past_image_once(compiler, cpu, optimize, opt_level, record_property):
    build = {"compiler": compiler, "cpu": cpu, "optimize": optimize, "opt_level": opt_level}
    check_image_once("lms", build, record_property)


@pytest.mark.parametrize("optimize", CHOICES["optimize"])
@pytest.mark.parametrize("cpu", CHOICES["cpu"])
@pytest.mark.parametrize("compiler", CHOICES["compiler"])
@pytest.mark.parametrize("verifier", ["slh-dsa-boot-rom", "shake-prehash"])
def test_nor_with_other_options(verifier, compiler, cpu, optimize, record_property):
    build = {"compiler": compiler, "cpu": cpu, "optimize": optimize}
    check_image_once(verifier, build, record_property)


@pytest.mark.parametrize("cpu", CHOICES["cpu"])
@pytest.mark.parametrize("compiler", CHOICES["compiler"])
@pytest.mark.parametrize("optimize", CHOICES["optimize"])
def test_no_skip_gets_an_ml_dsa_key_past_the_fuses(optimize, compiler, cpu, record_property):
    """It checks its key within the scheme's own init. The fitted inputs do not bear on that."""
    design = Design.parse("ML-DSA-44", cpu, compiler=compiler, optimize=optimize, **BOOT_ROM)
    found = faults_of(design, "sampled", at_random=0, inputs=["fixed"])
    record_property("skips_tried", found.skips["tried"])
    assert not found.accepting
    assert "key revoked in the last slot" in {row.input for row in found.by_input}


@builds
@pytest.mark.parametrize("verifier", ["lms", "lms-engine-prehash", "ml-dsa"])
def test_a_caller_may_leave_early(verifier, build):
    """A pre-hash has its own init and final, and ML-DSA keeps its verifier off the stack."""
    name, options = VERIFIERS[verifier]
    check_the_decision(edited(name, caller=EARLY_LEAVER, **options, **build))


@pytest.mark.parametrize("flags", ["-O0", "-O1", "-O3", "-Og", "-fno-omit-frame-pointer"])
@pytest.mark.parametrize("cpu", CHOICES["cpu"])
@pytest.mark.parametrize("compiler", CHOICES["compiler"])
def test_the_decision_holds_under_other_flags(compiler, cpu, flags):
    """Planted verdicts defeat some layouts, such as GCC's at -Og, as test_rom_verdict.py shows."""
    for caller in (None, EARLY_LEAVER):
        design = edited(LMS, caller=caller, flags=flags, compiler=compiler, cpu=cpu)
        check_the_decision(design, planted_verdicts=False)
