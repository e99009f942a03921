"""Why a cell of the explorer holds no figure that can be plotted.

A cost record has None both for what is unknown and for what a set does not have. It also has some
figures that count only a part of the work, and which would make their set look cheaper than it is.
"""

from collections.abc import Iterator
from enum import StrEnum

from pqboot.base.records import Row, declared
from pqboot.costs.record import NUMERIC, SignerTimes, Signing, VerifierTimes
from pqboot.explore import Search
from pqboot.model.parameter_set import ParameterSet


class Gap(StrEnum):
    """The words that the page shows. An empty cell with none of these is "none"."""

    UNKNOWN = "unknown"
    PER_LEVEL = "differs by level"
    HASHING_ONLY = "hashing only"
    LOWER_BOUND = "lower bound"


_TIMES = [name for name in declared(VerifierTimes) if name in NUMERIC and NUMERIC[name].basis]
_HASHING = [name for name in NUMERIC if name.startswith("verify_") and name not in _TIMES]


def _unknown(record: Row, chosen: ParameterSet) -> Iterator[str]:
    """Yield the fields that the set is sure to have, so that an empty one is unknown."""
    yield from ("quantum_bits", "score", *_TIMES)
    if not (trees := chosen.hash_based):
        yield from (*declared(Signing), *declared(SignerTimes))
        return
    yield from ("sign_seconds", "sign_seconds_max", "keygen_seconds")
    if not trees.stateful:
        yield "recheck_seconds"
    if record.get("sign_seconds") is None and trees.stateful and record["d"] != 1:
        yield "lower_keygen_seconds"


def _partial(chosen: ParameterSet, search: Search) -> dict[str, Gap]:
    if not chosen.has_arithmetic:
        return {}
    partial = dict.fromkeys(_HASHING, Gap.HASHING_ONLY)
    if (device := search.workload.device) and device.has_partial_price(chosen):
        partial |= dict.fromkeys(_TIMES, Gap.LOWER_BOUND)
    scored = [partial[field] for field in search.goal.weights if field in partial]
    return partial | ({"score": scored[0]} if scored else {})


def gaps(record: Row, chosen: ParameterSet, search: Search) -> dict[str, Gap]:
    """Return the gaps in the record of a set. `chosen` may be the grid that holds the set."""
    found = {x: gap for x, gap in _partial(chosen, search).items() if record.get(x) is not None}
    found |= {x: Gap.UNKNOWN for x in _unknown(record, chosen) if record.get(x) is None}
    if record["lg_w"] is None and "lg_w" in chosen.symbols():
        found["lg_w"] = Gap.PER_LEVEL
    return found
