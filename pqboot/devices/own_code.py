"""The prices of pqboot's own verifier, in each build.

Every compression is paid for by its function. The code around it is paid for by a row: that of the
set's scheme, hashes and n, or that of a plain hash of the image. docs/devices.md has the terms.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, NamedTuple, Self

from pydantic import FiniteFloat, model_validator

from pqboot.base.documents import TEXT, Table, choices, real
from pqboot.base.errors import InputError
from pqboot.base.numbers import CYCLES, Range
from pqboot.model.counts import Part
from pqboot.model.grids import where
from pqboot.model.parameter_set import ParameterSet
from pqboot.model.work import Bill, Hashes, Runs, count_line, part_of

BUILDS = ("size", "speed")
TERMS = (
    *("fixed", "byte", "layer", "chain", "walk", "step", "node"),
    *("fors_tree", "fors_node", "draw", "skew"),
)
_NODE_TERMS = {Part.TREE: "node", Part.FORS: "fors_node"}


class BuildPrices(Table):
    """The prices of one build, in cycles.

    A row's price is negative where its code beats the general path to a block.
    """

    blocks: dict[str, Annotated[float, real(Range(1, CYCLES.most))]]
    rows: dict[str, tuple[FiniteFloat, ...]]


class OwnCode(Table):
    """A profile's [own_code] table."""

    checksum: Annotated[str, TEXT]  # of the profile's other prices, as they were generated
    terms: Annotated[tuple[str, ...], choices(TERMS)]  # the columns of the rows
    size: BuildPrices
    speed: BuildPrices

    @model_validator(mode="after")
    def _rows_are_whole(self) -> Self:
        for key, prices in (*self.size.rows.items(), *self.speed.rows.items()):
            if len(prices) != len(self.terms):
                raise InputError(
                    f"{key}: must have a price for each of {len(self.terms)} terms; this table is "
                    "generated, so name the original profile as a base instead of editing it"
                )
        return self


def row_of(chosen: ParameterSet) -> str:
    """Return the name of the row that prices a set.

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


class Charge(NamedTuple):
    row: str
    part: Part
    function: str  # whose unit the code feeds
    term: str
    amount: float


def blocks_of(bill: Bill) -> dict[tuple[Part, str], float]:
    """Return the bill's compressions, by part and function."""
    blocks: dict[tuple[Part, str], float] = defaultdict(float)
    for line in bill:
        if not isinstance(line, Runs):
            key = part_of(line), line.primitive.function
            blocks[key] = blocks[key] + count_line(line).compressions
    return blocks


def image_charges(bill: Bill) -> Iterator[Charge]:
    for line in bill:
        if isinstance(line, Hashes) and line.bulk:
            function = line.primitive.function
            for term, amount in (("fixed", 1), ("byte", line.bytes_in)):
                yield Charge(image_row(function), line.part, function, term, line.calls * amount)


def _walks(chosen: ParameterSet, steps: float) -> float:
    """Estimate how many chains need any step at all, given the steps in all of them.

    The estimate is the least-squares line for uniform digits.

    A chain of s steps, uniform below w, has Cov(s > 0, s) / Var(s) = 6 / (w (w + 1)).
    """
    assert chosen.hash_based
    keys, load = chosen.hash_based.key_counts, steps / chosen.hash_based.full_steps
    shapes = ((layers * key.len, 1 << key.lg_w) for key, layers in keys)
    return sum(size * (w - 1) / (w * (w + 1)) * (w - 2 + 6 * load) for size, w in shapes)


def charges(chosen: ParameterSet, bill: Bill) -> Iterator[Charge]:
    """Yield what one pass of a verification pays for, beside its blocks and any pre-hash."""
    row, seen = row_of(chosen), set()
    for line in bill:
        terms: dict[str, float] = {}
        if isinstance(line, Runs):
            if line.part != Part.TREE:  # a layer has one path
                terms = {"chain" if line.run == "chain" else "fors_tree": line.runs}
            if line.run == "fork" and chosen.hash_based:  # each leaf is drawn from the whole digest
                terms["draw"] = line.runs * chosen.hash_based.digest_bytes
        # Of lines with the same part and run, the first counts the work, and the rest go with it.
        elif isinstance(line, Hashes) and not line.bulk and (line.part, line.run) not in seen:
            seen.add((line.part, line.run))
            if line.run == "chain":
                terms = {"step": line.calls, "walk": _walks(chosen, line.calls)}
            elif line.run:
                terms = {_NODE_TERMS[line.part]: line.calls}
            elif line.part == Part.MESSAGE:
                terms = {"fixed": 1, "byte": line.bytes_in}
            elif line.part == Part.KEY and chosen.hash_based:
                terms = {"layer": chosen.trees}
        # The index of XMSS^MT may put the values that follow it out of line with the words.
        for value in terms.keys() & {"chain", "node"}:
            terms["skew"] = where(chosen.signature_bytes % 4 != 0, terms[value], 0.0)
        for term, amount in terms.items():
            yield Charge(row, part_of(line), line.primitive.function, term, amount)


def own_code_toml(table: Mapping[str, Any]) -> str:
    """Return the table as TOML with a line for each row. tomli_w would give each price a line."""
    terms = table["terms"]
    lines = ["", "[own_code]", f'checksum = "{table["checksum"]}"', f"terms = {json.dumps(terms)}"]
    for build in BUILDS:
        blocks, rows = table[build]["blocks"], table[build]["rows"]
        lines += ["", f"[own_code.{build}.blocks]"]
        lines += [f"{json.dumps(key)} = {price:.10g}" for key, price in blocks.items()]
        cells = {json.dumps(key): [f"{x:.10g}" for x in row] for key, row in rows.items()}
        left = max(map(len, cells), default=1)
        widths = [max(map(len, column)) for column in zip(terms, *cells.values(), strict=True)]
        lines += ["", f"[own_code.{build}.rows]"]
        lines.append("#".ljust(left + 4) + "  ".join(map(str.rjust, terms, widths)))
        lines += [
            f"{key:{left}} = [{', '.join(map(str.rjust, row, widths))}]"
            for key, row in cells.items()
        ]
    return "\n".join(lines) + "\n"
