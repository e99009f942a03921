"""From the price table of one platform to that of another, given a few timed passes on it.

Both run the same C, so a price on one is close to a multiple of that on the other. The multiple
differs from one hash function to the next, and between those and the code around them. So each
price belongs to a few groups, and least squares finds by what share each group's prices change.
"""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np

from pqboot.devices.engines import Kind
from pqboot.devices.own_code import (
    BUILDS,
    Rows,
    cheapest_block,
    image_row,
    peripheral_row,
    signer_row,
    tidy,
)
from pqboot.devices.pricing import charges, price_verification, usage
from pqboot.devices.profile import Device
from pqboot.model.catalog import parameter_set
from pqboot.model.primitives import FUNCTIONS
from pqboot.model.work import Bill
from pqboot.platforms.families import families
from pqboot.platforms.runs import Trial

# A group that only refines a wider one changes as little as it can. To double its prices counts
# against a fit like an error of this size in one pass.
_RELUCTANCE = 0.01
_WIDE_RELUCTANCE = 0.0001
# The terms that pay for one piece of code.
_PIECES = {
    "fors_step": "chain_step",
    "walked_chain": "chain",
    "fors_node": "node",
    "fors_tree": "fixed",
    "layer": "fixed",
}
# A set with two hash functions uses the first in its chains, and the second everywhere else.
_CHAIN_TERMS = ("chain", "walked_chain", "chain_step", "fors_step")
# To change a price of the assembly for chains by this much is like doubling any other.
_KERNEL_CYCLES = 1000
# ML-DSA's arithmetic gets what is left of its time after the blocks of Keccak. In a small cache a
# block costs far more in a chain than in ML-DSA, and less than nothing may be left. The arithmetic
# then keeps this share of the reference's price, so that the estimate errs on the slow side.
_LEAST_ARITHMETIC = 0.25


class Timed(Protocol):
    """A pass that was timed, by a simulator or on a board."""

    @property
    def trial(self) -> Trial: ...
    @property
    def bill(self) -> Bill: ...
    @property
    def cycles(self) -> int: ...


class PriceGroup(NamedTuple):
    what: Hashable
    is_wide: bool = False


Changes: TypeAlias = Mapping[PriceGroup, float]
_ARITHMETIC = PriceGroup("arithmetic", is_wide=True)


def _blocks(function: str) -> PriceGroup:
    return PriceGroup(("block", function), is_wide=True)


def _arithmetic_of(row: str) -> PriceGroup:
    """Each ML-DSA set has its own mix of routines, which only some platforms have in assembly."""
    return PriceGroup(("arithmetic", row))


def _streaming(function: str) -> PriceGroup:
    """Return the group whose change is in cycles for each byte of a long message, and no share.

    What such a byte adds to its block may be near zero on one platform and not on another.
    """
    return PriceGroup(("stream_byte", function))


def _kernel_group(reference: Device, row: str | None, term: str) -> PriceGroup | None:
    """Return the group of a price that the assembly for whole chains sets, or None for any other.

    A step of that assembly costs less than a block. Another platform may lack it, so these prices
    also change by a number of cycles, beside their share.
    """
    if term not in ("chain_step", "walked_chain", "fors_step") or row not in families():
        return None
    design = Trial(reference, families()[row][0].example).design
    if design.has_one_block_chains and design.build.has_thumb2_kernels:
        return PriceGroup(("kernel", "chain_step" if term == "fors_step" else term))
    return None


def _groups(row: str | None, function: str, term: str, kind: Kind) -> list[PriceGroup]:
    """Return the groups of one price. An engine takes as long for a block on any platform."""
    is_software = kind == Kind.SOFTWARE
    if term == "block":
        return [_blocks(function)] if is_software else []
    if row in (None, function):  # A build's row takes these back, so they add up to nothing.
        return []
    piece = _PIECES.get(term, term)
    groups = [
        PriceGroup("code", is_wide=True),
        PriceGroup(("code", function)),
        PriceGroup((piece, is_software)),
    ]
    if row in families() and "robust" in row:  # Even the speed build hashes these by the byte.
        groups.append(PriceGroup(("robust", function)))
    # Beside an engine the code is nearly all of the time, so each row is refined by itself.
    return groups if is_software else [*groups, PriceGroup((row, piece))]


def _cycles_by_group(timed: Timed, reference: Device) -> tuple[float, dict[PriceGroup, float]]:
    """Return the reference's time for a pass, and how much of it each group accounts for."""
    chosen, bill = timed.trial.chosen, timed.bill
    price = price_verification(chosen, bill, reference)
    cycles: dict[PriceGroup, float] = defaultdict(float, {_ARITHMETIC: price.arithmetic})
    if price.arithmetic:
        cycles[_arithmetic_of(chosen.code_name)] = price.arithmetic
    rows: Rows = getattr(reference.own_code, reference.optimize)
    for row, use, charged in charges(bill, reference, chosen):
        if row and (group := _kernel_group(reference, row, use.term)):
            cycles[group] += charged / rows[row][use.term] * _KERNEL_CYCLES
        for group in _groups(row, use.function, use.term, reference.kinds[use.function]):
            cycles[group] += charged
    for use, amount in usage(bill, reference.kinds).items():
        if use.term == "stream_byte":
            cycles[_streaming(use.function)] += amount
    return price.cycles, cycles


def _changes(passes: Sequence[Timed], reference: Device, of_narrow: float) -> Changes:
    """Return the changes with which the reference comes nearest to the passes, in proportion."""
    estimates, parts = zip(*(_cycles_by_group(each, reference) for each in passes), strict=True)
    groups = list(dict.fromkeys(group for each in parts for group in each))
    truth = np.array([each.cycles for each in passes], float)
    shares = np.array([[each.get(group, 0.0) for group in groups] for each in parts])
    # On a platform that is five times as slow, every change is five times as large.
    slowdown = np.median(truth / estimates)
    reluctance = [_WIDE_RELUCTANCE if group.is_wide else of_narrow for group in groups]
    matrix = np.vstack([shares / truth[:, None], np.diag(reluctance) / slowdown])
    wanted = np.concatenate([1 - estimates / truth, np.zeros(len(groups))])
    return defaultdict(float, zip(groups, np.linalg.lstsq(matrix, wanted)[0].tolist(), strict=True))


def _functions_of(row: str) -> list[str]:
    """Return the hash functions that the code of a row calls."""
    if row in families():
        return [each.function for each in families()[row][0].example.primitives]
    return [
        function for function in FUNCTIONS if row in (image_row(function), peripheral_row(function))
    ]


def _scaled_rows(rows: Rows, reference: Device, changes: Changes) -> Rows:
    """Return a build's rows for the code around the hashing, without those of the functions."""
    scaled: Rows = {}
    for row, prices in rows.items():
        if functions := _functions_of(row):
            scaled[row] = {}
            for term, price in prices.items():
                function = functions[0] if term in _CHAIN_TERMS else functions[-1]
                groups = _groups(row, function, term, reference.kinds[function])
                factor = 1 + sum(changes[group] for group in groups)
                kernel = _kernel_group(reference, row, term)
                added = changes[kernel] * _KERNEL_CYCLES if kernel else 0
                scaled[row][term] = round(factor * price + added, 4 if term.endswith("byte") else 1)
    return scaled


def _signer_adds(rows: Rows, function: str) -> float:
    return rows.get(signer_row(function), {}).get("block", 0)


def _scale_function(
    function: str, reference: Device, changes: Mapping[str, Changes], new: Mapping[str, Rows]
) -> int:
    """Enter a hash function's rows in those of each build, and return its own price of a block."""
    unit, whole, signing = reference.hashes[function], {}, 0.0
    for build in BUILDS:
        old: Rows = getattr(reference.own_code, build)
        factor, added = 1 + changes[build][_blocks(function)], old.get(function, {})
        stream_byte = added.get("stream_byte", 0) + changes[build][_streaming(function)]
        new[build][function] = added | {"stream_byte": round(stream_byte, 4)}
        whole[build] = factor * (unit.cycles("block") + added.get("block", 0))
        if build == "speed":
            signing = factor * (unit.cycles("block") + _signer_adds(old, function))
    block_cycles = round(unit.cycles("block"))
    if unit.kind == Kind.SOFTWARE:
        block_cycles = min(cheapest_block(function, whole[x], new[x]) for x in BUILDS)
    for build in BUILDS:
        new[build][function]["block"] = round(whole[build] - block_cycles, 1)
        new[build][signer_row(function)] = {"block": round(signing - block_cycles)}
    return block_cycles


def _scale_arithmetic(
    name: str, reference: Device, changes: Mapping[str, Changes], new: Mapping[str, Rows]
) -> int:
    """Enter what each build adds to a set's arithmetic, and return that of the faster one."""
    row, whole = parameter_set(name).code_name, {}
    for build in BUILDS:
        added = getattr(reference.own_code, build)[row].get("arithmetic", 0)
        change = changes[build][_ARITHMETIC] + changes[build][_arithmetic_of(row)]
        factor = max(1 + change, _LEAST_ARITHMETIC)
        whole[build] = round(factor * (reference.operations[name].cycles + added))
    least: int = min(whole.values())
    for build in BUILDS:
        new[build][row]["arithmetic"] = whole[build] - least
    return least


def scaled_table(
    reference: Device, passes: Sequence[Timed], source: str, reluctance: float = _RELUCTANCE
) -> dict[str, Any]:
    """Return the hash functions, operations and [own_code] of a profile that explains the passes.

    It has only the functions that the passes of both builds call, and none of the operations that
    other code than pqboot's does. Fewer or noisier passes call for more `reluctance`.
    """
    changes, new = {}, {}
    for build in BUILDS:
        own = [each for each in passes if each.trial.device.optimize == build]
        changes[build] = _changes(own, reference.built(build), reluctance)
        rows = getattr(reference.own_code, build)
        new[build] = _scaled_rows(rows, reference.built(build), changes[build])

    def was_timed(group: PriceGroup) -> bool:
        return all(changes[build].get(group) for build in BUILDS)

    table: dict[str, Any] = {}
    for function, unit in reference.hashes.items():
        if unit.kind != Kind.SOFTWARE or was_timed(_blocks(function)):
            block_cycles = _scale_function(function, reference, changes, new)
            stated = {"kind": unit.kind.value} | unit.model_dump(exclude_defaults=True)
            table[function] = stated | {"block_cycles": block_cycles, "source": source}
    table["operations"] = {
        name: {"cycles": _scale_arithmetic(name, reference, changes, new), "source": source}
        for name in reference.operations
        if parameter_set(name).post_quantum and was_timed(_ARITHMETIC)
    }
    return table | {"own_code": {build: tidy(rows) for build, rows in new.items()}}
