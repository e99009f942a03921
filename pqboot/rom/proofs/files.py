"""The folder of an export in which its proofs run."""

from pqboot.base.bundled import native_text
from pqboot.devices.processors import ARM32, Extension
from pqboot.rom.design import Design, render
from pqboot.rom.proofs.catalog import pointer_bits, proofs_of
from pqboot.rom.proofs.hashing import has_midstates
from pqboot.rom.proofs.trees import most_height, most_lg_w

_ALWAYS = (
    *("prove.sh", "annotate.awk", "plant.awk", "proof.h", "as_stub.h", "as_check.h"),
    *("loops.h", "hash_states.h", "drivers.c", "unchecked.h", "prototypes.h"),
)
_LAYERS = {
    "LMS": ["run", "lms"],
    "XMSS": ["run", "xmss"],
    "SLH_DSA": ["run", "slh"],
    "ML_DSA": ["ring", "ml_dsa"],
}
# The harnesses of a kernel are compiled if the verifier has a file whose name begins like this.
_KERNELS = {
    "SHA256": ("sha256",),
    "MIDDLE": ("sha256_middle.c",),
    "SHA512": ("sha512",),
    "KECCAK": ("keccak_size.c", "keccak_speed.c", "keccak_thumb.S"),
    "KECCAK800": ("keccak800.c",),
    "GIMLI": ("gimli.c",),
    "MULTIPLY": ("multiply.c",),
}


def _layers(design: Design) -> list[str]:
    """Returns the NAME of each NAME_contracts.h and NAME_proofs.c that the design needs."""
    wanted = {
        **dict.fromkeys(["bytes", "kernel", "hash"], True),
        "engine": design.has_engine,
        "prehash": bool(design.prehash),
        "option": bool(design.features.drivers),
        **dict.fromkeys(_LAYERS[design.scheme], True),
        "pors": "auth_nodes" in design.fields,
        "bgs": "graph" in design.fields,
        **dict.fromkeys(["scheme", "rom"], True),
    }
    return [name for name in wanted if wanted[name]]


def proof_files(design: Design) -> dict[str, str]:
    """Returns the files with which `make -C proofs` proves an export, by their paths in it."""
    proofs, sources, layers = proofs_of(design), design.sources(), _layers(design)
    states = ["pass_states.h", "rom_states.h", *(["ml_dsa_states.h"] if "ring" in layers else [])]
    kernels = [name for name in _KERNELS if any(x.startswith(_KERNELS[name]) for x in sources)]
    target = design.build.cpu.target
    # port.h tells this from the compiler's macros, which are not the processor's here.
    is_first_thumb = target.architecture == ARM32 and target.extension != Extension.THUMB2
    constants = {"PQB_LONG_MULTIPLY": int(not is_first_thumb)}
    if design.chosen.hash_based:
        constants["MOST_LG_W"] = most_lg_w(design.fields)
        constants["MOST_STEPS"] = design.longest_chain
        constants["MOST_HEIGHT"] = most_height(design.fields)
    if graph := design.fields.get("graph"):
        constants["MOST_GRAPH_STEPS"] = max(graph["c"])
    copied = [*_ALWAYS, *states, *(["ring_states.h"] if "ring" in layers else [])]
    copied += [layer + ending for layer in layers for ending in ("_contracts.h", "_proofs.c")]
    faults = [fault for proof in proofs for fault in proof.faults]
    files = {name: native_text(f"rom/proofs/{name}") for name in copied} | {
        "Makefile": render("proofs.Makefile", proofs=proofs, pointer_bits=pointer_bits(design)),
        "faults.tsv": "".join("\t".join(row) + "\n" for row in faults),
        "everything.c": render(
            "everything.c",
            has=[design.scheme, *kernels, *(["MIDSTATES"] if has_midstates(design) else [])],
            constants=constants,
            sources=[name for name in sources if name.endswith(".c")],
            states=states,
            layers=layers,
        ),
    }
    return {f"proofs/{name}": text for name, text in files.items()}
