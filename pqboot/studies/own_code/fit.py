"""From runs to prices.

A run gives three times: of the one-time keys, of the paths above them, and of the rest. Once the
blocks are paid for, each depends on so few terms that two or three binaries settle them all.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np

from pqboot.devices.own_code import TERMS, charges
from pqboot.model import work
from pqboot.model.counts import Part
from pqboot.model.primitives import PREHASHES
from pqboot.rom.timing import ENGINE_BLOCK_CYCLES
from pqboot.studies.own_code.experiment import TrialBuild
from pqboot.studies.own_code.runs import Run, repeated, run

# For each field of Phases. Where the runs cannot tell a term from those before it, it is left at 0.
_PHASE_TERMS = {
    "rest": ("fors_node", "fors_tree", "byte", "fixed", "layer", "draw"),
    "keys": ("step", "chain", "walk", "layer"),
    "paths": ("node", "layer"),
}
_SHORT_IMAGES = range(100, 1000, 89)  # in one piece, and ending all over a block


def _solved(
    amounts: Sequence[Mapping[str, float]],
    cycles: Sequence[float],
    terms: Sequence[str],
    wholes: Sequence[float] = (1,),
) -> dict[str, float]:
    """By least squares, with each run's error taken as a share of its whole."""

    def matrix(names: Sequence[str]) -> np.typing.NDArray[np.float64]:
        return np.array([[each.get(name, 0) for name in names] for each in amounts], float)

    kept: list[str] = []
    for term in terms:
        kept += [term] * bool(np.linalg.matrix_rank(matrix([*kept, term])) > len(kept))
    weights = 1 / np.array(wholes, float)
    prices = np.linalg.lstsq(matrix(kept) * weights[:, None], np.array(cycles) * weights)[0]
    return dict(zip(kept, prices.tolist(), strict=True))


def _phase_of(line: work.Hashes | work.Midstate) -> str:
    if isinstance(line, work.Midstate) or line.part not in (Part.CHAINS, Part.KEY, Part.TREE):
        return "rest"
    return "paths" if line.run == "path" else "keys"


def _beyond_blocks(each: Run, phase: str, blocks: Mapping[str, float]) -> float:
    cycles: float = getattr(each.phases, phase)
    for line in each.bill:
        if not isinstance(line, work.Runs):
            own = _phase_of(line) if each.trial.chosen.hash_based else "rest"
            if own == phase:
                cycles -= work.compressions([line]) * blocks[line.primitive.function]
    return cycles


def _amounts(each: Run) -> dict[str, float]:
    chosen, found = each.trial.chosen, defaultdict[str, float](float)
    for charge in charges(chosen, each.bill):
        found[charge.term] += charge.amount
    pairs = zip(chosen.one_time_keys, each.signed_values, strict=True)
    return found | {"walk": sum(map(bool, chain(*(key.steps_left(x) for key, x in pairs))))}


def _row(prices: Mapping[str, float]) -> list[float]:
    return [round(prices.get(term, 0.0), 4 if term == "byte" else 1) + 0.0 for term in TERMS]


def _skew_price(straight: Run, skewed: Run) -> float:
    amounts = _amounts(straight)
    extra = skewed.cycles - straight.cycles - (skewed.phases.rest - straight.phases.rest)
    return extra / ((amounts.get("chain", 0) + amounts.get("node", 0)) or 1)


def set_row(binaries: Sequence[Sequence[Run]], blocks: Mapping[str, float]) -> list[float]:
    """From the `pricing_runs` of each of a row's binaries."""
    runs = [each for *straight, _ in binaries for each in straight]
    amounts, prices = [_amounts(each) for each in runs], defaultdict[str, float](float)
    for phase, terms in _PHASE_TERMS.items():
        cycles = [_beyond_blocks(each, phase, blocks) for each in runs]
        for term, price in _solved(amounts, cycles, terms, [each.cycles for each in runs]).items():
            prices[term] += price
    return _row(prices | {"skew": _skew_price(binaries[0][0], binaries[0][-1])})


def block_price(trial: TrialBuild) -> float:
    """In software, what an image's time jumps by where it needs one more block."""
    [primitive], fewest = trial.chosen.primitives, repeated(trial, 0xFF)
    if trial.design.has_engine:
        return ENGINE_BLOCK_CYCLES[primitive.function]
    runs = [run(trial, size, fewest) for size in _SHORT_IMAGES]
    amounts = [
        {"fixed": 1, "byte": each.image_bytes, "block": work.compressions(each.bill)}
        for each in runs
    ]
    return round(_solved(amounts, [each.cycles for each in runs], list(amounts[0]))["block"])


def image_row(trial: TrialBuild, block_cycles: float) -> list[float]:
    """What a pre-hash adds to the same verifier, when that is given the digest."""
    prehash, fewest = PREHASHES[trial.prehash or ""], repeated(trial, 0xFF)
    bare = run(trial._replace(prehash=None), prehash.digest_bytes, fewest).phases.rest
    sizes = 32, 1_500, 50_000
    cycles = [
        run(trial, size, fewest).phases.rest
        - bare
        - block_cycles * prehash.primitive.blocks(size, prehash.digest_bytes)
        for size in sizes
    ]
    return _row(_solved([{"fixed": 1, "byte": size} for size in sizes], cycles, ("fixed", "byte")))
