"""What a signer's search for a counter may cost. Each try succeeds with the same small chance."""

from typing import NamedTuple, cast

import numpy as np

from pqboot.base.errors import InputError
from pqboot.base.figures import count_text

COUNTER_BYTES = 4
# Of mean tries. The message's counter then runs out once in nine million signatures, and the signer
# takes another randomizer. A layer has no such way out, so its chance is kept to e^-256.
MOST_MESSAGE_TRIES, MOST_LAYER_TRIES = 1 << 28, 1 << 24


class GrindingCounts(NamedTuple):
    """What differs between the signatures of a compact set, whose chain steps do not."""

    message_tries: float
    layer_tries: float  # of all the layers
    auth_nodes: float  # those of the few-time signature that are used


class GroundDigests(NamedTuple):
    """Digests that meet a compact set's conditions."""

    md: bytes
    values: list[bytes]  # for each layer, from the bottom


def check_tries(setting: str, mean_tries: float, most: int, remedy: str) -> None:
    """Refuse a setting under which the signer's counter could run out."""
    if mean_tries > most:
        need = (
            f"it takes {count_text(mean_tries)} tries"
            if mean_tries < 1e30
            else "it takes too many tries"
        )
        raise InputError(
            f"{setting}: {need} to find a suitable digest, and past {count_text(most)} tries the "
            f"signer's {COUNTER_BYTES}-byte counter could run out; {remedy}"
        )


def tries_bound(mean_tries: float, searches: int, risk: float) -> float:
    """Return a total that this many searches exceed with a chance of at most `risk`.

    A search takes an exponential variable's worth of tries, rounded up, so all of them take less
    than one each more than a gamma variable.

    >>> print(tries_bound(mean_tries=1024, searches=1, risk=1e-3))
    7071.0
    """
    from scipy.special import gammainccinv  # slow to load, and only compact sets need it

    counts, places = np.unique(searches, return_inverse=True)
    with np.errstate(divide="ignore"):  # where the first try always works
        rate = -np.log1p(-1 / np.asarray(mean_tries, float))
    return cast(float, searches + np.floor(gammainccinv(counts, risk)[places] / rate))
