"""Which proofs a design has."""

from dataclasses import replace

from pqboot.rom.design import Design
from pqboot.rom.proofs.groups import SHA256_KERNELS
from pqboot.rom.proofs.hashing import byte_proofs, hash_proofs, kernel_proofs, prehash_proofs
from pqboot.rom.proofs.lattice import POLYNOMIALS, lattice_proofs
from pqboot.rom.proofs.passes import option_proofs, pass_proofs
from pqboot.rom.proofs.records import SafetyProof
from pqboot.rom.proofs.trees import MOST_PORS_LEAVES, tree_proofs


def pointer_bits(design: Design) -> int:
    return 8 * design.build.cpu.target.architecture.pointer_bytes


# For each file of assembly, the functions whose contracts it is assumed to keep.
ASSEMBLY = {
    "sha256_thumb.S": (*SHA256_KERNELS, "pqb_sha256_blocks"),
    "sha256_thumb1.S": SHA256_KERNELS,
    "sha256_chain_thumb.S": ("pqb_sha256_chain",),
    "sha256_middle_thumb.S": ("pqb_sha256_middle",),
    "sha256_middle_thumb1.S": ("pqb_sha256_middle",),
    "sha512_thumb.S": ("pqb_sha512_block",),
    "keccak_thumb.S": ("pqb_keccak1600", "pqb_shake256_block", "pqb_keccak1600_blocks"),
    "shake256_chain_thumb.S": ("pqb_shake256_chain",),
    "ml_dsa_ring_thumb.S": POLYNOMIALS,
}


def assumed_contracts(design: Design) -> list[str]:
    """Returns the functions of the verifier whose contracts are relied on without a proof."""
    assumed = [name for file in design.sources() for name in ASSEMBLY.get(file, ())]
    if "pqb_shake256_block" in assumed and not design.has_fast_runs:
        assumed.remove("pqb_shake256_block")
    if "pqb_keccak1600_blocks" in assumed and design.chosen.hash_based:
        assumed.remove("pqb_keccak1600_blocks")
    if "auth_nodes" in design.fields and design.fields["k"] > MOST_PORS_LEAVES:
        assumed.append("pqb_pors_root")
    return assumed


def proofs_of(design: Design) -> list[SafetyProof]:
    """Returns the design's proofs, from the lowest layer up.

    A proof relies only on contracts that an earlier one checks, or that `not_proved` names.

    >>> [proof.name for proof in proofs_of(Design.parse("LMS256H15W4"))][-4:]
    ['scheme_init', 'scheme_final', 'pass', 'boot']
    """
    sources, scheme = design.sources(), design.scheme
    is_lattice = not design.chosen.hash_based
    candidates = [
        *byte_proofs(design, sources),
        *kernel_proofs(design, sources),
        *hash_proofs(design),
        *prehash_proofs(design),
        *option_proofs(design),
        *(lattice_proofs(design, sources) if is_lattice else tree_proofs(design, scheme)),
        *pass_proofs(design, scheme),
    ]
    known, proofs = set(assumed_contracts(design)), []
    for proof in candidates:
        proofs.append(
            replace(
                proof, stubs=tuple(each for each in proof.stubs if each.split("=")[-1] in known)
            )
        )
        known.update(proof.proves)
    return proofs
