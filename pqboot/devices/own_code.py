"""The rows that a profile's price table has for pqboot's own verifier, and what a job uses of them.

Each build adds its rows to the prices of the hash functions. docs/devices.md defines the terms.
"""

from collections.abc import Iterator
from typing import Annotated, Self, TypeAlias

from pydantic import Field, model_validator

from pqboot.base.documents import Table
from pqboot.base.errors import InputError, quoted, suggestion
from pqboot.base.numbers import CYCLES
from pqboot.devices.engines import HASH_TERMS
from pqboot.model.counts import Part
from pqboot.model.grids import where
from pqboot.model.parameter_set import ParameterSet
from pqboot.model.primitives import FUNCTIONS, PRIMITIVES
from pqboot.model.work import Hashes, Midstate, Runs

BUILDS = ("size", "speed")
CODE_TERMS = (
    "fixed",
    "message_byte",
    "layer",
    "chain",
    "walked_chain",
    "chain_step",
    "node",
    "fors_tree",
    "fors_node",
    "draw",
    "unaligned",
    "arithmetic",
    "fors_step",
)
_RUN_TERMS = {Part.CHAINS: "chain", Part.TREE: "layer", Part.FORS: "fors_tree"}
_LINK_TERMS = {Part.CHAINS: "chain_step", Part.TREE: "node", Part.FORS: "fors_node"}

# Cycles, by row and then by term. One price may be negative where another covers too much.
Rows: TypeAlias = dict[str, dict[str, Annotated[float, Field(ge=-CYCLES.most, le=CYCLES.most)]]]


def row_of(chosen: ParameterSet) -> str:
    """Return the name of the row that prices the code around a set's hashing.

    The forms of Keccak-p[800] share a row, since they differ only in their blocks.

    >>> from pqboot.model.catalog import parameter_set
    >>> row_of(parameter_set("SLH-DSA-SHA2-192s")), row_of(parameter_set("ML-DSA-44"))
    ('slh-dsa sha256+sha512 n=24', 'ml-dsa-44')
    """
    if not chosen.hash_based:
        return chosen.code_name
    hashes = "+".join(each.name.partition("-")[0] for each in chosen.primitives)
    return f"{chosen.code_name} {hashes} n={chosen.hash_based.n}"


def image_row(function: str) -> str:
    return f"image {function}"


def signer_row(function: str) -> str:
    return f"signer {function}"


def peripheral_row(function: str) -> str:
    return f"peripheral {function}"


def cheapest_block(function: str, block_cycles: float, rows: Rows) -> int:
    """Return what a block costs on the fastest path to it, in a long message or an LMS chain.

    Those are the two kinds of work that are nearly all blocks, so with this as the function's own
    price, the rows of a whole job add up to more than nothing.
    """
    stream_byte, additions = rows.get(function, {}).get("stream_byte", 0), [0.0]
    for primitive in (each for each in PRIMITIVES.values() if each.function == function):
        for name, row in rows.items():
            if name == image_row(function) or f" {primitive.name} " in name:
                additions.append(primitive.block_bytes * (row.get("message_byte", 0) + stream_byte))
            if name.startswith(f"lms {primitive.name} "):
                additions.append(row.get("chain_step", 0))
    return max(1, int(block_cycles + min(additions)))


def tidy(rows: Rows) -> Rows:
    """Return rows as a file has them: those of the hash functions first, and without zeros."""
    first = [*FUNCTIONS, *map(image_row, FUNCTIONS), *map(signer_row, FUNCTIONS)]
    names = [name for name in first if name in rows] + sorted(rows.keys() - first)
    return {name: {term: x for term, x in rows[name].items() if x} for name in names}


class OwnCode(Table):
    """A profile's [own_code] table."""

    size: Rows
    speed: Rows

    @model_validator(mode="after")
    def _has_known_terms(self) -> Self:
        of_hashes = {*FUNCTIONS, *map(signer_row, FUNCTIONS), *map(peripheral_row, FUNCTIONS)}
        for name, row in (*self.size.items(), *self.speed.items()):
            terms = HASH_TERMS if name in of_hashes else CODE_TERMS
            if unknown := sorted(row.keys() - terms):
                hint = suggestion(unknown[0], terms) or f" Its terms are {', '.join(terms)}."
                raise InputError(f"{quoted(name)}: unknown term {quoted(unknown[0])}.{hint}")
        return self


def _walked_chains(chosen: ParameterSet, steps: float) -> float:
    """Estimate how many chains need any step at all, given the steps in all of them.

    The estimate is the least-squares line for uniform digits. A chain of s steps, uniform below w,
    has Cov(s > 0, s) / Var(s) = 6 / (w (w + 1)).
    """
    assert chosen.hash_based
    keys, load = chosen.hash_based.key_counts, steps / chosen.hash_based.full_steps
    shapes = ((layers * key.len, 1 + key.full_steps / key.len) for key, layers in keys)
    return sum(size * (w - 1) / (w * (w + 1)) * (w - 2 + 6 * load) for size, w in shapes)


def message_terms(line: Hashes) -> Iterator[tuple[str, float]]:
    """Yield what the code uses to take in a message, or to hash an image by itself."""
    yield "fixed", line.calls
    yield "message_byte", line.calls * line.bytes_in


def code_terms(line: Hashes | Midstate | Runs, chosen: ParameterSet) -> Iterator[tuple[str, float]]:
    """Yield how much of each term a set's verifier uses, around one line of its bill."""
    if isinstance(line, Runs):
        term, amount = _RUN_TERMS[line.part], line.runs
        if line.run == "fork" and chosen.hash_based:  # Each choice is drawn from the whole digest.
            yield "draw", amount * chosen.hash_based.digest_bytes
    elif isinstance(line, Hashes) and line.role == "walk":
        term, amount = "fors_step", line.calls
    elif isinstance(line, Hashes) and line.role == "link":
        term, amount = _LINK_TERMS[line.part], line.calls
        if line.part == Part.CHAINS:
            yield "walked_chain", _walked_chains(chosen, amount)
    else:
        if isinstance(line, Hashes) and line.role == "message":
            yield from message_terms(line)
        return
    yield term, amount
    if term in ("chain", "node"):
        # The index of XMSS^MT may put the values that follow it out of line with the words.
        yield "unaligned", where(chosen.signature_bytes % 4 != 0, amount, 0.0)
