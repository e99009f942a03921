"""What a signer's search for a counter may cost. Each try succeeds with the same small chance."""

from collections.abc import Callable
from typing import NamedTuple, cast

import numpy as np

from pqboot.base.errors import InputError
from pqboot.base.figures import count_text
from pqboot.model.grids import by_row, ceil_div

COUNTER_BYTES = 4
# These bound the mean tries. The message's counter then runs out once in nine million signatures,
# and the signer takes a new randomizer. A layer cannot, so its chance is kept to e^-256.
MOST_MESSAGE_TRIES, MOST_LAYER_TRIES = 1 << 28, 1 << 24


class GrindingCounts(NamedTuple):
    """What differs between the signatures of a compact set, whose chain steps do not."""

    message_tries: float
    layer_tries: float  # of all the layers
    auth_nodes: float  # those of the few-time signature that are used


class ExampleDigests(NamedTuple):
    """Digests that meet a compact set's conditions."""

    md: bytes
    values: list[bytes]  # for each layer, from the bottom


def fraction_bytes(bits: int) -> int:
    """Return the whole 16-bit words from which to draw choices that take this many bits.

    With 32 bits to spare, no outcome is more than 1 + 2^-32 times as likely as it should be.
    """
    return 2 * ceil_div(bits + 32, 16)


def check_tries(setting: str, mean_tries: float, most: int, remedy: Callable[[], str]) -> None:
    """Refuse a setting under which the signer's counter could run out."""
    if mean_tries > most:
        count = count_text(mean_tries) if mean_tries < 1e30 else "too many"
        raise InputError(
            f"{setting}: it takes {count} tries to find a suitable digest, and past "
            f"{count_text(most)} tries the signer's {COUNTER_BYTES}-byte counter could run out; "
            f"{remedy()}"
        )


def tries_bound(mean_tries: float, searches: int, risk: float) -> float:
    """Return a total that this many searches exceed with a chance of at most `risk`.

    The tries of one search are an exponential variable, rounded up. A sum of such variables has a
    gamma distribution, and the rounding adds less than one try for each search.

    >>> print(tries_bound(mean_tries=1024, searches=1, risk=1e-3))
    7071.0
    """
    from scipy.special import gammainccinv  # slow to load, and only compact sets need it

    [quantile] = by_row(lambda *row: [gammainccinv(*row)], searches, risk)
    with np.errstate(divide="ignore"):  # where the first try always works
        rate = -np.log1p(-1 / np.asarray(mean_tries, float))
    return cast(float, searches + np.floor(quantile / rate))
