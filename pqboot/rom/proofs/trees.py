"""The proofs of the hash-based schemes, below their init and final."""

from collections.abc import Iterator, Mapping
from typing import Any

from pqboot.rom.design import Design
from pqboot.rom.proofs.groups import BELOW_SCHEMES, KERNELS, RUNS, STEPS
from pqboot.rom.proofs.records import Fault, SafetyProof, shrunk

# PORS+FP keeps at most 31 nodes waiting. With this many leaves, counting them shows that they fit.
MOST_PORS_LEAVES = 32
_BELOW_RUNS = (
    *(*BELOW_SCHEMES, *STEPS, "tweaked_hash", "pqb_reorder_value", "send"),
    *("pqb_sha256_start", "pqb_sha256_chain", "pqb_shake256_chain"),
)


def most_lg_w(fields: Mapping[str, Any]) -> int:
    return int(max(level["lg_w"] for level in fields.get("level", [fields])))


def most_height(fields: Mapping[str, Any]) -> int:
    """Returns the length of the longest authentication path."""
    if "level" in fields:
        return int(max(level["h"] for level in fields["level"]))
    return int(max(fields["h"] // fields["d"], fields.get("a", 0)))


def longest_loop(design: Design) -> int:
    """Returns a bound on the loops over chains, trees, layers and the bytes of a padded seed."""
    chains = max(key.len for key in design.chosen.one_time_keys)
    few_time = design.fields.get("k", 0), design.fields.get("graph", {}).get("r", 0)
    return int(max(chains, *few_time, design.fields["d"], 128))


def _step_proof(design: Design, scheme: str) -> SafetyProof:
    fault = {
        "LMS": Fault("small_tweak", "lms.c", "uint8_t tweak[6]", "uint8_t tweak[5]"),
        "XMSS": Fault("long_address", "xmss.c", "pqb_store32(out + 28", "pqb_store32(out + 29"),
        "SLH_DSA": Fault(
            "small_address", "slh_dsa.c", "uint8_t address[32]", "uint8_t address[21]"
        ),
    }
    faults = [fault[scheme]]
    if scheme == "SLH_DSA" and design.fields["robust"]:
        faults.append(shrunk("small_mask", "slh_dsa.h", "mask[PQB_MAX_MASK]"))
    proved = {"LMS": STEPS[:2], "XMSS": ("xmss_hash",), "SLH_DSA": ("pqb_slh_f_or_h",)}
    return SafetyProof(
        "step",
        "One step of a chain and one node of a tree stay within their values, at any address.",
        proved[scheme],
        tuple(faults),
        stubs=BELOW_SCHEMES,
        unwind=129,
    )


def _run_proofs(design: Design) -> Iterator[SafetyProof]:
    fields = design.fields
    # A chain that is too long to unroll has an invariant.
    is_long = design.chosen.has_long_chains
    unrolled_steps = 0 if is_long else design.longest_chain + 1
    if "sha256_chain.c" in design.sources():
        yield SafetyProof(
            "sha256_chain",
            "A whole chain of SHA-256, of any number of steps, stays within its block.",
            ("pqb_sha256_chain",),
            (Fault("small_chain_block", "sha256_chain.c", "block[16]", "block[15]"),),
            stubs=KERNELS,
            invariants=is_long,
            unrolled="pqb_append.0:17" if is_long else "",
            unwind=max(unrolled_steps, 16) + 1,
        )
    if design.has_fast_runs:
        yield SafetyProof(
            "reorder",
            "Turning the words of a value round touches only that value.",
            ("pqb_reorder_value",),
            (Fault("extra_turn", "words.h", "i < PQB_VALUE_WORDS", "i <= PQB_VALUE_WORDS"),),
            unwind=18,
        )
        yield SafetyProof(
            "fast_step",
            "The speed build's step and node, which work in words, stay within their buffers.",
            ("tweaked_hash",),
            (Fault("small_input", "runs.c", "/ 64 + 1) * 16", "/ 64 + 1) * 2"),),
            stubs=(*BELOW_SCHEMES, *KERNELS),
            unwind=81,
        )
    has_seed = design.takes_over("chain") or design.takes_over("path")
    faults = [Fault("next_digit", "port.c", "(void)count;", "digits += count;")]
    if design.has_fast_runs:
        faults.append(Fault("small_key_address", "port.h", "address[8]", "address[7]"))
    yield SafetyProof(
        "chain",
        "A chain, from any digit, changes only its value.",
        ("pqb_port_chains", *(["pqb_engine_seed"] if has_seed else [])),
        tuple(faults),
        stubs=_BELOW_RUNS,
        invariants=is_long,
        unrolled="pqb_patch.0:5" if is_long and design.has_fast_runs else "",
        unwind=max(unrolled_steps, fields["n"], 16) + 1,
    )
    if design.takes_over("path"):
        old = "height < at->height" if design.features.serial else "at->height * n"
        new = "height <= at->height" if design.features.serial else "at->height * n + 1"
        fault = Fault("long_path", "engine.c", old, new)
    else:
        file = "runs.c" if design.has_fast_runs else "verify.c"
        fault = Fault("long_path", file, "unsigned height = 1;", "unsigned height = 0;")
    faults = [fault]
    if design.features.serial:
        faults.append(shrunk("small_window", "port.h", "window[PQB_LARGER(PQB_MAX_N, 4)]"))
    yield SafetyProof(
        "path",
        "An authentication path, from any leaf, reads only its own nodes.",
        ("pqb_port_climb",),
        tuple(faults),
        stubs=_BELOW_RUNS,
        unwind=max(most_height(fields) + 1, fields["n"], 16) + 1,
    )


def _pors_proofs(design: Design) -> Iterator[SafetyProof]:
    yield SafetyProof(
        "pors_node",
        "A node of PORS+FP's tree stays within its three values.",
        ("pqb_port_node",),
        (Fault("far_child", "port.c", "{", "{ left++;", "void pqb_port_node"),),
        stubs=(*BELOW_SCHEMES, *STEPS, "tweaked_hash", "pqb_reorder_value"),
        unwind=17,
    )
    yield SafetyProof(
        "pors_leaves",
        "Drawing and sorting the leaves of PORS+FP stays within the digest and the list.",
        ("pqb_pors_select",),
        (Fault("far_leaf", "slh_pors.h", "unsigned later = i;", "unsigned later = i + 1;"),),
        invariants=True,
        unwind=130,
    )
    if design.fields["k"] <= MOST_PORS_LEAVES:
        yield SafetyProof(
            "pors_root",
            "For any leaves, the walk to PORS+FP's root stays within the signature and its stack.",
            ("pqb_pors_root",),
            (Fault("no_spare_node", "slh_pors.h", "else if (spare", "else if (true || spare"),),
            stubs=(*BELOW_SCHEMES, *STEPS, "pqb_port_node"),
            invariants=True,
        )


def _bgs_proofs(design: Design) -> Iterator[SafetyProof]:
    graph = design.fields["graph"]
    yield SafetyProof(
        "bgs_hashes",
        "A walk along a chain of BGS-CC, and a node of its trees, stay within their values.",
        ("pqb_port_walk", "pqb_port_join"),
        (Fault("far_sibling", "port.c", "{", "{ left++;", "void pqb_port_join"),),
        stubs=_BELOW_RUNS,
        unwind=max(*graph["c"], design.fields["n"], 16) + 2,
    )
    yield SafetyProof(
        "bgs_choices",
        "Drawing the leaves and the words, and counting the words, stay within their arrays.",
        ("pqb_bgs_choose",),
        (Fault("extra_draw", "slh_bgs.h", "i < graph->r;", "i <= graph->r;"),),
        stubs=BELOW_SCHEMES,
        unwind=max(design.chosen.hash_based.digest_bytes, graph["r"], graph["e"], 16) + 2,  # type: ignore[union-attr]
    )
    yield SafetyProof(
        "bgs_layer",
        "For any rank and any table, one layer of BGS-CC reads only its own part of the signature.",
        ("pqb_bgs_layer",),
        (shrunk("short_word", "slh_bgs.h", "word[PQB_MAX_GRAPH_HEIGHT + 1]"),),
        stubs=(*BELOW_SCHEMES, "pqb_port_walk", "pqb_port_join"),
        unwind=max(graph["l"], graph["e"]) + 3,
    )


def tree_proofs(design: Design, scheme: str) -> Iterator[SafetyProof]:
    yield _step_proof(design, scheme)
    yield from _run_proofs(design)
    if "auth_nodes" in design.fields:
        yield from _pors_proofs(design)
    if "graph" in design.fields:
        yield from _bgs_proofs(design)
    if scheme == "LMS":  # whose levels may differ, and so are all in the proof of its final
        return
    old = "wots->signature + (chain + count)"
    yield SafetyProof(
        "layer",
        "One layer, with its one-time signature and its path, reads only its own part of the "
        "signature.",
        ("xmss_root_from_sig" if scheme == "XMSS" else "xmss_pk_from_sig",),
        (Fault("earlier_chain", "wots.c", old, "wots->signature + (chain + count - 1)"),),
        stubs=(*BELOW_SCHEMES, *STEPS, *RUNS),
        unwind=longest_loop(design) + 1,
    )
