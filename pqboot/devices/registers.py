"""The engine's registers, from which come the C header, the RTL's constants and the manual.

setup.py runs this file for the header, before any library is installed.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from pqboot.model.parameter_set import ParameterSet


class Constant(NamedTuple):
    name: str
    value: int
    meaning: str


class Group(NamedTuple):
    name: str
    bits: int
    heading: str  # of the column of values, in the manual
    constants: tuple[Constant, ...]

    def __call__(self, name: str) -> int:
        return {each.name: each.value for each in self.constants}[name]


CHANNEL_WORDS = 8
REGISTERS = Group(
    "register",
    3,
    "Word",
    (
        Constant("COMMAND", 0, "Write command + (hash << 8) + (argument << 16)"),
        Constant("INPUT_1", 1, "Write the end of an input, if one byte is left"),
        Constant("INPUT_2", 2, "Write the end of an input, if two bytes are left"),
        Constant("INPUT_3", 3, "Write the end of an input, if three bytes are left"),
        Constant("INPUT_4", 4, "Write the next four bytes of an input"),
        Constant("OUTPUT", 5, "Read the next word of the result. The first read ends the input"),
        Constant("STATE", 6, "Read or write the next word of the hash state (`--restores-state`)"),
    ),
)
COMMANDS = Group(
    "command",
    8,
    "Value",
    (
        Constant(
            "START",
            1,
            "Starts a hash, with `argument` bytes (whole blocks) counted as already hashed",
        ),
        Constant("KEEP", 2, "Ends a hash of one block, and keeps its state as the midstate"),
        Constant("RECALL", 3, "Starts a hash from the midstate"),
        Constant(
            "SEED",
            4,
            "Selects the scheme and the hash length, with `argument` = form + (n << 8). Then write "
            "the key's public seed, except in LMS, which has none",
        ),
        Constant(
            "CHAIN",
            5,
            "Hashes a chain up to step 2^argument - 1. Then write its address and starting value",
        ),
        Constant(
            "CLIMB",
            6,
            "Hashes from a leaf up to the root. Then write the leaf's address, the leaf, and the "
            "`argument` nodes of its authentication path",
        ),
        Constant("PREHASH", 16, "Starts a hash in the SHA-2 variant whose OID ends in `argument`"),
    ),
)
FORMS = Group(
    "form",
    3,
    "Value",
    (
        Constant("FORM_LMS", 0, "LMS and HSS, which have no seed"),
        Constant("FORM_XMSS", 1, "XMSS"),
        Constant("FORM_XMSS_MIDSTATE", 2, "XMSS, whose PRF starts from the kept midstate"),
        Constant("FORM_XMSS_SIMPLE", 3, "XMSS without masks"),
        Constant("FORM_SLH", 4, "SLH-DSA, and SPHINCS+ simple or compact, from the kept midstate"),
        Constant("FORM_SLH_ROBUST", 5, "SPHINCS+ robust, likewise"),
    ),
)
GROUPS = REGISTERS, COMMANDS, FORMS
_NOTICE = "The engine's registers. Written by pqboot, from its one description of them."


def form_of(chosen: "ParameterSet") -> str:
    """Return how an accelerator lays out the hashes of this set's chains and paths."""
    fields = chosen.native()
    if fields["scheme"] == "SLH_DSA":
        return "FORM_SLH_ROBUST" if fields["robust"] else "FORM_SLH"
    if fields["scheme"] == "LMS":
        return "FORM_LMS"
    if not fields["robust"]:
        return "FORM_XMSS_SIMPLE"
    return "FORM_XMSS_MIDSTATE" if chosen.code_name == "xmss-midstate" else "FORM_XMSS"


def c_header() -> str:
    lines = [f"/* {_NOTICE} */", "#ifndef PQB_ENGINE_REGISTERS_H", "#define PQB_ENGINE_REGISTERS_H"]
    for group in GROUPS:
        lines += ["", f"enum pqb_{group.name} {{"]
        for name, value, meaning in group.constants:
            lines += [f"    /* {meaning}. */", f"    PQB_{name} = {value},"]
        lines.append("};")
    return "\n".join(
        [*lines, "", f"enum {{ PQB_CHANNEL_WORDS = {CHANNEL_WORDS} }};", "", "#endif\n"]
    )


def sv_package() -> str:
    lines = [f"// {_NOTICE}", "package pqb_engine_pkg;"]
    for group in GROUPS:
        lines.append("")
        for name, value, meaning in group.constants:
            declared = f"localparam logic [{group.bits - 1}:0] {name} = {value};"
            lines += [f"  // {meaning}.", f"  {declared}"]
    return "\n".join([*lines, "", "endpackage\n"])


def markdown_tables() -> Iterator[str]:
    for group in GROUPS:
        rows = (f"| `{name}` | {value} | {meaning} |\n" for name, value, meaning in group.constants)
        head = f"| {group.name.capitalize()} | {group.heading} | Use |\n|---|--:|---|\n"
        yield head + "".join(rows)
