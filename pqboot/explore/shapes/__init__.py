"""The custom shapes that a search must price, beside the bundled sets.

Each scheme has a function that proposes grids of them. It leaves out only shapes that another is
sure to beat, and its module says why that is so.
"""

from collections import ChainMap
from collections.abc import Callable, Container, Iterable
from typing import NamedTuple

from pqboot.explore.shapes import lms, sphincs, xmss, xmss_c
from pqboot.explore.shapes.requirements import Requirements
from pqboot.model.parameter_set import ParameterSet
from pqboot.model.primitives import EVERY_HASH, OWN_HASHES
from pqboot.model.slh_dsa import COMPONENTS
from pqboot.model.slh_hashes import HASH_FAMILIES


class Searchable(NamedTuple):
    """How a scheme is searched."""

    grids: Callable[[str, Requirements], Iterable[ParameterSet]] = lambda scheme, needed: ()
    hashes: Container[str] = ()  # the keys of EVERY_HASH that it can be built on
    options: Container[str] = ()  # the options of `search` that change its grids


_SPHINCS_HASHES = ChainMap[str, object](HASH_FAMILIES, OWN_HASHES)  # type: ignore[arg-type]
_LMS = Searchable(lms.grids, EVERY_HASH, ("max_d",))
_BY_SCHEME = {
    "bgs-cc": Searchable(sphincs.grids, _SPHINCS_HASHES, ("max_d",)),
    **dict.fromkeys(("lms", "hss"), _LMS),
    "xmss": Searchable(xmss.grids, EVERY_HASH, ("max_d", "variants")),
    "xmss+c": Searchable(xmss_c.grids, _SPHINCS_HASHES, ("max_d",)),
    "ml-dsa": Searchable(hashes=("shake128", "shake256")),
}


def searchable(scheme: str) -> Searchable:
    """Return how to search a scheme. One that has no grids has only its bundled sets."""
    if scheme in COMPONENTS and scheme not in _BY_SCHEME:
        return Searchable(sphincs.grids, _SPHINCS_HASHES, ("max_d", "max_k"))
    return _BY_SCHEME.get(scheme, Searchable())
