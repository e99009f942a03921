"""The names and standing of parameter sets."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cache
from typing import Literal, TypeAlias

from pqboot.base import bundled
from pqboot.base.errors import InputError, one_of, quoted
from pqboot.model.hash_based import HashBased
from pqboot.model.parameter_set import ParameterSet
from pqboot.model.schemes import SCHEMES
from pqboot.model.slh_dsa import COMPONENTS
from pqboot.model.spellings import readings, squashed

Status: TypeAlias = Literal["approved", "draft", "classical", "custom"]
SetLike: TypeAlias = str | ParameterSet

_LIKENESS = 0.9  # A name is suggested only for a slip of about one letter in ten.


@dataclass(frozen=True)
class Entry:
    """What the standards and papers say about a set."""

    name: str
    status: Status
    source: str = ""
    signatures: int | None = None  # what it was designed for; a standard makes this a limit


def _spelled_out(text: str) -> ParameterSet:
    prefix, _, pairs = text.lower().partition(":")
    try:
        prefix = one_of("scheme", prefix, SCHEMES)
        return SCHEMES[prefix].parse(prefix, pairs)
    except InputError as error:
        raise InputError(f"set {quoted(text)}: {error}") from None


@cache
def entries() -> dict[ParameterSet, Entry]:
    """Return every bundled set, with what is said about it."""
    found = {}
    for path in sorted(bundled.folder("sets").glob("*.toml")):
        for group in tomllib.loads(path.read_text("utf-8"))["group"]:
            signatures = 2 ** group["lg_signatures"] if "lg_signatures" in group else None
            for name, spec in group["sets"].items():
                found[_spelled_out(spec)] = Entry(
                    name, group["status"], group["source"], signatures
                )
    return found


@cache
def _by_name() -> dict[str, ParameterSet]:
    return {squashed(entry.name): chosen for chosen, entry in entries().items()}


def did_you_mean(text: str) -> str:
    """Return a question that names the nearest sets with the same numbers, or nothing."""
    plain = squashed(text[:100])  # No name is this long, and long texts are slow to compare.

    def numbers(name: str) -> list[str]:
        """Return the name's numbers but for the 2 of SHA2, which a user may well leave out."""
        return re.findall(r"\d+", name.replace("sha2_", "sha"))

    alike = [name for name in _by_name() if numbers(name) == numbers(plain)]
    likeness = {name: SequenceMatcher(None, plain, name).ratio() for name in alike}
    best = max([_LIKENESS, *likeness.values()])
    nearest = [name_of(_by_name()[name]) for name in alike if likeness[name] == best]
    return f" Did you mean {' or '.join(nearest)}?" if nearest else ""


def sets_named(name: str) -> list[ParameterSet]:
    """Return the set with this name, or both where libraries give it to two of the same cost.

    The list is empty if the name is unknown.
    """
    if ":" in name:
        return [_spelled_out(name)]
    if chosen := _by_name().get(squashed(name)):
        return [chosen]
    try:
        return [parameter_set(each) for each in readings(name)]
    except InputError as error:
        raise InputError(f"set {quoted(name)}: {error}") from None


def spelled(scheme: object, parameters: Mapping[str, object]) -> str:
    """Return the spelled-out name of a scheme with these parameters. A list has one for each level.

    >>> spelled("hss", {"hash": "sha256", "n": 32, "h": [10, 5], "lg_w": 4})
    'hss:hash=sha256,n=32,h=10+5,lg_w=4'
    """

    def text(key: str, value: object) -> str:
        levels = value if isinstance(value, list | tuple) else [value]
        joined = "+".join(str(each) for each in levels)
        if "," in joined:  # which would start another parameter
            raise InputError(f"{key} = {quoted(value)}: give several values as a list")
        return f"{key}={joined}"

    return f"{scheme}:{','.join(text(*pair) for pair in parameters.items())}"


def parameter_set(name: SetLike, **parameters: object) -> ParameterSet:
    """Return the set with this name, which may be a library's own, or spelled out.

    With `parameters`, the name is that of a scheme.

    >>> name_of(parameter_set("slh-dsa", hash="sha2", n=16, h=22, d=1, a=24, k=6, lg_w=2))
    'SLH-DSA-SHA2-128-24'
    >>> parameter_set("slh-dsa-sha2-128s").spec
    'slh-dsa:hash=sha2,n=16,h=63,d=7,a=12,k=14,lg_w=4'
    >>> parameter_set("L2/H5/W8").spec
    'hss:hash=sha256,n=32,h=5+5,lg_w=8'
    """
    if parameters:
        return _spelled_out(spelled(name, parameters))
    if isinstance(name, ParameterSet):
        return name
    text = str(name).strip()
    if not (found := sets_named(text)):
        raise InputError(
            f"set = {quoted(text)}: must be a name from `pqboot list sets`, or spelled out like "
            "lms:hash=sha256,n=24,h=15,lg_w=4." + did_you_mean(text)
        )
    if len(found) > 1:
        raise InputError(
            f"set = {quoted(text)}: libraries give this name to different sets. "
            f"Did you mean {' or '.join(map(name_of, found))}?"
        )
    return found[0]


def describe(chosen: ParameterSet) -> Entry:
    """Return a set's name and status. Any command takes the name. A grid's is empty.

    >>> describe(parameter_set("hss:hash=sha256,n=32,h=15,lg_w=4")).name
    'LMS256H15W4'
    """
    if not chosen.rows and chosen in entries():
        return entries()[chosen]
    name = "" if chosen.rows else chosen.spec
    return Entry(name, "approved" if chosen.approved_shape else "custom")


def cautions_of(names: Iterable[str]) -> list[str]:
    """Return what must be said of the schemes that these spelled-out names begin with."""
    prefixes = dict.fromkeys(name.lower().partition(":")[0] for name in names)
    kinds = (kind for prefix in prefixes if prefix in COMPONENTS for kind in COMPONENTS[prefix][0])
    return list(dict.fromkeys(kind.caution for kind in kinds if kind.caution))


def name_of(chosen: ParameterSet) -> str:
    return describe(chosen).name


def budget_of(chosen: ParameterSet) -> int:
    """Return the number of signatures that a set is meant for."""
    return describe(chosen).signatures or chosen.usual_signatures()


def counted_bits(chosen: ParameterSet, signatures: float) -> float:
    """Return the bits of security that the planner credits a set with.

    An approved set keeps the bits of its first signature up to its standard's limit on signatures,
    even where the formula falls a little short of them by then.
    """
    entry, bits = describe(chosen), float(chosen.security_bits(signatures))
    if entry.status == "approved" and signatures <= (entry.signatures or 0):
        return max(bits, float(chosen.security_bits(1)))
    return min(bits, chosen.known_attack.bits) if chosen.known_attack else bits


def hash_based_set(name: SetLike) -> HashBased:
    chosen = parameter_set(name)
    if not chosen.hash_based:
        raise InputError(
            f"set = {name_of(chosen)!r}: must be hash-based (such as LMS, XMSS or SLH-DSA), "
            "because other schemes have no hash chains"
        )
    return chosen.hash_based
