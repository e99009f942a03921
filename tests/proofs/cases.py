"""The verifiers that `make proofs` proves, and which proofs it runs on each."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from pqboot.rom.design import Design
from pqboot.rom.proofs import proofs_of


class Case(NamedTuple):
    chosen: str
    options: dict[str, Any]
    only: str = (
        ""  # the proofs to run, where the others hardly differ from those of an earlier case
    )
    prefix: str = "pqb"


class Job(NamedTuple):
    name: str
    design: Design
    prefix: str
    targets: list[str]  # of the export's Makefile


_SPEED = {"optimize": "speed"}
_FORS_C = "sphincs+c:hash=sha2,n=16,h=18,d=1,a=25,k=4,lg_w=4,zero_bits=28"
_PORS = "sphincs+c:hash=sha2,n=16,h=12,d=2,a=9,k=17,lg_w=4,auth_nodes=121"
_SCHEME = "step reorder fast_step chain path layer scheme_init scheme_final"
_HASH = "engine_input hash_open hash_update hash_final"
_PREHASH = "prehash_init prehash_update prehash_final pass boot"

_RISCV = {"cpu": "rv32imc"}
_OPTIONS = {"serial": True, "key_slots": 2, "self_test": True}

CASES = {
    "ml-dsa": Case("ML-DSA-44", {}),
    "lms": Case("LMS256H15W4", {}),
    "lms-speed": Case("LMS256H15W4", _SPEED, prefix="stage1"),
    "ml-dsa-speed": Case(
        "ML-DSA-65",
        _SPEED | {"cpu": "cortex-m0plus"} | _OPTIONS,
        "keccak sponge_input ring hints unpacking response serial fuses scheme_init scheme_final pass boot",
    ),
    "hss": Case(
        "HSS256L2W4", {"cpu": "cortex-m0plus"} | _OPTIONS, f"serial fuses {_SCHEME} pass boot"
    ),
    "xmss": Case("XMSS-SHA2_10_256", {"key_slots": 1}, f"{_SCHEME} pass boot"),
    "xmss-speed": Case("XMSS-SHA2_10_256", _SPEED, _SCHEME),
    "slh-dsa": Case("SLH-DSA-SHA2-256s", {}, f"sha512 {_HASH} {_SCHEME}"),
    "slh-dsa-speed": Case("SLH-DSA-SHAKE-128s", _SPEED | _RISCV, f"shake256_block {_SCHEME}"),
    "fors-c": Case(_FORS_C, {}, _SCHEME),
    "pors": Case(_PORS, {}, f"{_SCHEME} pors_node pors_leaves pors_root"),
    "pors-speed": Case(_PORS, _SPEED | {"serial": True}, f"{_SCHEME} pors_node pors_root"),
    "engine": Case(
        "SLH-DSA-SHA2-128s", _SPEED | _RISCV | {"engine": "engine"}, f"{_HASH} fast_step"
    ),
    "one-state": Case(
        "SLH-DSA-SHAKE-128s", {"device": "opentitan"}, f"{_HASH} scheme_init pass boot"
    ),
    "accelerator": Case(
        "LMS256H15W4",
        _SPEED | _RISCV | {"engine": "merkle", "prehash": "SHA2-384"},
        f"chain path {_PREHASH}",
    ),
    "peripheral": Case(
        "SLH-DSA-SHA2-128s", _SPEED | {"peripheral": "all"}, f"{_HASH} {_SCHEME} pass boot"
    ),
    "peripheral-image": Case(
        "LMS256H15W4", {"peripheral": "image"}, f"{_HASH} scheme_init scheme_final pass boot"
    ),
    "prehash": Case("SLH-DSA-SHA2-128s", _SPEED | {"prehash": "SHA2-384"}, f"sha512 {_PREHASH}"),
}


def jobs() -> Iterator[Job]:
    """Yields the cases. A fault is planted in the first one of each scheme and build that has it."""
    planted = set()
    for name, case in CASES.items():
        design, targets = Design.parse(case.chosen, **case.options), []
        for proof in proofs_of(design):
            if not case.only or proof.name in case.only.split():
                is_new = (proof.name, proof.faults) not in planted
                targets.append(proof.name if is_new else f"prove-{proof.name}")
                planted.add((proof.name, proof.faults))
        yield Job(name, design, case.prefix, targets)
