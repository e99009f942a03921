"""The custom shapes that a search must price, beside the bundled sets.

Each scheme has a function that proposes grids of them. It leaves out only shapes that another is
sure to beat, and its module says why that is so.
"""

from collections.abc import Callable, Container, Iterable
from typing import NamedTuple

from pqboot.explore.shapes import lms, sphincs, xmss
from pqboot.explore.shapes.requirements import Requirements
from pqboot.model.parameter_set import ParameterSet
from pqboot.model.primitives import PRIMITIVES
from pqboot.model.slh_dsa import HASH_FAMILIES


class Searchable(NamedTuple):
    """How a scheme is searched."""

    grids: Callable[[str, Requirements], Iterable[ParameterSet]] = lambda scheme, needed: ()
    hashes: Container[str] = ()  # the keys of PRIMITIVES that it can be built on
    options: Container[str] = ()  # the options of `search` that change its grids


_SPHINCS = Searchable(sphincs.grids, HASH_FAMILIES, ("max_d", "max_k"))
_LMS = Searchable(lms.grids, PRIMITIVES, ("max_d",))
_BY_SCHEME = {
    **dict.fromkeys(("slh-dsa", "sphincs+", "sphincs+c"), _SPHINCS),
    **dict.fromkeys(("lms", "hss"), _LMS),
    "xmss": Searchable(xmss.grids, PRIMITIVES, ("max_d", "variants")),
    "ml-dsa": Searchable(hashes=("shake128", "shake256")),
}


def searchable(scheme: str) -> Searchable:
    """Return how to search a scheme. One that is not listed here has only its bundled sets."""
    return _BY_SCHEME.get(scheme, Searchable())
