"""From runs to prices.

A run gives three times: of the one-time keys, of the paths above them, and of the rest. Once the
blocks are paid for, each depends on so few terms that two or three binaries settle them all.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np

from pqboot.devices.own_code import CODE_TERMS, code_terms
from pqboot.model import work
from pqboot.model.counts import Part
from pqboot.model.primitives import PREHASHES
from pqboot.platforms.runs import Pass, Trial, repeated, run
from pqboot.rom.timing import ENGINE_BLOCK_CYCLES

# For each field of Phases. Where the runs cannot tell a term from those before it, it is left at 0.
_PHASE_TERMS = {
    "rest": ("fors_node", "fors_step", "fors_tree", "message_byte", "fixed", "layer", "draw"),
    "keys": ("chain_step", "chain", "walked_chain", "layer"),
    "paths": ("node", "layer"),
}
_SHORT_IMAGES = range(100, 1000, 89)  # in one piece, and ending all over a block


def _solved(
    amounts: Sequence[Mapping[str, float]],
    cycles: Sequence[float],
    terms: Sequence[str],
    wholes: Sequence[float] = (1,),
) -> dict[str, float]:
    """Return the prices by least squares, with each run's error taken as a share of its whole."""

    def matrix(names: Sequence[str]) -> np.typing.NDArray[np.float64]:
        return np.array([[each.get(name, 0) for name in names] for each in amounts], float)

    kept: list[str] = []
    for term in terms:
        if np.linalg.matrix_rank(matrix([*kept, term])) > len(kept):
            kept.append(term)
    weights = 1 / np.array(wholes, float)
    prices = np.linalg.lstsq(matrix(kept) * weights[:, None], np.array(cycles) * weights)[0]
    return dict(zip(kept, prices.tolist(), strict=True))


def _phase_of(line: work.Hashes | work.Midstate) -> str:
    if isinstance(line, work.Midstate) or line.part not in (Part.CHAINS, Part.KEY, Part.TREE):
        return "rest"
    return "paths" if line.run == "path" else "keys"


def _beyond_blocks(each: Pass, phase: str, blocks: Mapping[str, float]) -> float:
    cycles: float = getattr(each.phases, phase)
    for line in each.bill:
        if not isinstance(line, work.Runs):
            own = _phase_of(line) if each.trial.chosen.hash_based else "rest"
            if own == phase:
                cycles -= work.compressions([line]) * blocks[line.primitive.function]
    return cycles


def _amounts(each: Pass) -> dict[str, float]:
    chosen, found = each.trial.chosen, defaultdict[str, float](float)
    for term, amount in (pair for line in each.bill for pair in code_terms(line, chosen)):
        found[term] += amount
    pairs = zip(chosen.one_time_keys, each.signed_values, strict=True)
    return found | {"walked_chain": sum(map(bool, chain(*(key.steps_left(x) for key, x in pairs))))}


def _row(prices: Mapping[str, float]) -> list[float]:
    return [
        round(prices.get(term, 0.0), 4 if term == "message_byte" else 1) + 0.0
        for term in CODE_TERMS
    ]


def _unaligned_price(aligned: Pass) -> float:
    """Return what a value costs more if the signature lies one byte past the start of a word."""
    moved = run(aligned.trial, aligned.image_bytes, aligned.signed_values, skew=1)
    amounts = _amounts(aligned)
    extra = moved.cycles - aligned.cycles - (moved.phases.rest - aligned.phases.rest)
    return extra / ((amounts.get("chain", 0) + amounts.get("node", 0)) or 1)


def set_row(runs: Sequence[Pass], blocks: Mapping[str, float]) -> list[float]:
    """Return a row's prices, from the `pricing_runs` of its binaries."""
    amounts, prices = [_amounts(each) for each in runs], defaultdict[str, float](float)
    for phase, terms in _PHASE_TERMS.items():
        cycles = [_beyond_blocks(each, phase, blocks) for each in runs]
        for term, price in _solved(amounts, cycles, terms, [each.cycles for each in runs]).items():
            prices[term] += price
    return _row(prices | {"unaligned": _unaligned_price(runs[0])})


def block_price(trial: Trial) -> float:
    """Return what a block costs. In software, an image's time jumps by that at each new one."""
    [primitive], fewest = trial.chosen.primitives, repeated(trial, 0xFF)
    if trial.design.has_engine:
        return ENGINE_BLOCK_CYCLES[primitive.function]
    runs = [run(trial, size, fewest) for size in _SHORT_IMAGES]
    amounts = [
        {"fixed": 1, "message_byte": each.image_bytes, "block": work.compressions(each.bill)}
        for each in runs
    ]
    return round(_solved(amounts, [each.cycles for each in runs], list(amounts[0]))["block"])


def image_row(trial: Trial, block_cycles: float) -> list[float]:
    """Return what a pre-hash adds to the same verifier, when that is given the digest."""
    prehash, fewest = PREHASHES[trial.prehash or ""], repeated(trial, 0xFF)
    bare = run(trial._replace(prehash=None), prehash.digest_bytes, fewest).phases.rest
    sizes = 32, 1_500, 50_000
    cycles = [
        run(trial, size, fewest).phases.rest
        - bare
        - block_cycles * prehash.primitive.blocks(size, prehash.digest_bytes)
        for size in sizes
    ]
    return _row(
        _solved(
            [{"fixed": 1, "message_byte": size} for size in sizes],
            cycles,
            ("fixed", "message_byte"),
        )
    )
