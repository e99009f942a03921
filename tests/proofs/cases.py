"""The verifiers that `make proofs` proves, and which proofs it runs on each."""

from typing import Any, NamedTuple

from pqboot.rom.design import Design
from pqboot.rom.proofs import proofs_of


class Case(NamedTuple):
    chosen: str
    options: dict[str, Any]
    only: str = ""  # the proofs to run, if the others hardly differ from another case's
    prefix: str = "pqb"


class Job(NamedTuple):
    name: str
    design: Design
    prefix: str
    targets: list[str]  # of the export's Makefile


_FORS_C = "sphincs+c:hash=sha2,n=16,h=18,d=1,a=25,k=4,lg_w=4,zero_bits=28"
_PORS = "sphincs+c:hash=sha2,n=16,h=12,d=2,a=9,k=17,lg_w=4,auth_nodes=121"
_BGS = "bgs-cc:hash=sha2,n=16,h=15,d=1,lg_w=7,steps=494,l=7,r=5,b=5,u=1,c=4+4+4+4+4+4+4+8,e=11"
_LONG_CHAINS = "xmss+c:hash=sha2,n=16,h=10,d=1,len=12,steps=3467"

_SPEED = {"optimize": "speed"}
_SPEED_IN_C = _SPEED | {"cpu": "rv32imc"}  # which has no assembly
_OPTIONS = {"cpu": "cortex-m0plus", "serial": True, "key_slots": 2, "self_test": True}
_ONCE = {"hardening": "image-once"}

_MIDDLE = "guarded_block sha256_middle"
_SQUEEZING = "keccak keccak_blocks hash_final"
_LATTICE = "ring sampling hints unpacking key response product"
_HASH = "engine_input hash_open hash_update hash_final"
_RUNS = "step sha256_chain reorder fast_step chain path"
_HALVES = "scheme_init scheme_final"
_SCHEME = f"{_RUNS} layer {_HALVES}"
_PASS = "serial fuses pass boot"
_PREHASH = f"prehash_init prehash_update prehash_final {_PASS}"

# The longest comes first, so that the others run beside it.
CASES = {
    "ml-dsa": Case("ML-DSA-44", {}),
    "ml-dsa-speed": Case(
        "ML-DSA-65", _SPEED | _OPTIONS, f"{_SQUEEZING} {_LATTICE} {_HALVES} {_PASS}"
    ),
    "ml-dsa-thumb": Case("ML-DSA-44", _SPEED, "product commitment"),
    "image-once": Case("LMS256H15W4", _ONCE | _OPTIONS, f"{_MIDDLE} image_once {_PASS}"),
    "image-once-speed": Case("XMSS-SHA2_10_256", _ONCE | _SPEED_IN_C, _MIDDLE),
    "image-once-prehash": Case(
        "SLH-DSA-SHAKE-128s", _ONCE | _SPEED | {"prehash": "SHA2-256"}, "chain pass image_once boot"
    ),
    "lms-speed": Case("LMS256H15W4", _SPEED_IN_C, prefix="stage1"),
    "robust": Case("SPHINCS+-SHAKE-128f-robust", {"cpu": "rv64"}, f"hash_update step {_PASS}"),
    "xmss": Case("XMSS-SHA2_10_256", {"key_slots": 1}, f"{_SCHEME} {_PASS}"),
    "engine": Case("SLH-DSA-SHA2-128s", _SPEED_IN_C | {"engine": "engine"}, f"{_HASH} fast_step"),
    "sha512-speed": Case("SLH-DSA-SHA2-192s", _SPEED_IN_C, "sha512 sha256_chain chain"),
    "one-state": Case("SLH-DSA-SHAKE-128s", {"device": "opentitan"}, f"{_HASH} {_HALVES} {_PASS}"),
    "accelerator": Case(
        "LMS256H15W4",
        _SPEED_IN_C | {"engine": "merkle", "prehash": "SHA2-384"},
        f"chain path {_PREHASH}",
    ),
    "peripheral": Case("SLH-DSA-SHA2-128s", {"peripheral": "all"}, f"{_HASH} step {_PASS}"),
    "peripheral-image": Case("LMS256H15W4", {"peripheral": "image"}, f"{_HASH} {_PASS}"),
    "prehash": Case(
        "SLH-DSA-SHA2-128s", _SPEED | {"prehash": "SHA2-384"}, f"sha512_start {_PREHASH}"
    ),
    "pors-speed": Case(_PORS, _SPEED | {"serial": True}, f"{_SCHEME} pors_node pors_root"),
    "pors": Case(_PORS, {}, f"pors_node pors_leaves pors_root {_HALVES}"),
    "bgs-speed": Case(_BGS, _SPEED | {"serial": True}, "bgs_hashes bgs_layer"),
    "bgs": Case(f"{_BGS},zero_bits=28", {}, f"bgs_hashes bgs_choices bgs_layer {_HALVES}"),
    "xmss+c-speed": Case(_LONG_CHAINS, _SPEED_IN_C, "sha256_chain chain"),
    "xmss+c-shake": Case(_LONG_CHAINS.replace("sha2", "shake"), _SPEED, "chain"),
    "xmss+c": Case(_LONG_CHAINS, {}, f"chain layer {_HALVES}"),
    "hss": Case("HSS256L2W4", _OPTIONS, f"{_RUNS} {_HALVES} {_PASS}"),
    "lms": Case("LMS256H15W4", {}),
    "xmss-speed": Case("XMSS-SHA2_10_256", _SPEED, f"sha256_hook {_SCHEME}"),
    "slh-dsa": Case("SLH-DSA-SHA2-256s", {}, f"sha512 {_HASH} {_SCHEME}"),
    "slh-dsa-speed": Case("SLH-DSA-SHAKE-128s", _SPEED_IN_C, f"shake256_block {_SCHEME}"),
    "fors-c": Case(_FORS_C, {}, _SCHEME),
}


def jobs() -> list[Job]:
    """Returns the cases. A proof's faults are planted in the last one that has them."""
    planted, found = set(), []
    for name, case in reversed(CASES.items()):
        design, targets = Design.parse(case.chosen, **case.options), []
        for proof in proofs_of(design):
            if not case.only or proof.name in case.only.split():
                is_new = (proof.name, proof.faults) not in planted
                targets.append(proof.name if is_new else f"prove-{proof.name}")
                planted.add((proof.name, proof.faults))
        found.insert(0, Job(name, design, case.prefix, targets))
    return found
