"""A hash, or a component of SPHINCS+, of one's own. docs/api.md has examples.

A definition lasts as long as the Python process, and replaces any earlier one of its name. `cost`,
`search`, `sweep` and the plots take it. It has no C code, so nothing checks its formulas.
"""

import re
from collections.abc import Container, Iterable, Mapping
from itertools import islice
from math import prod
from typing import TypeAlias, TypeVar, cast

from pqboot.base.errors import InputError, one_of, quoted
from pqboot.base.numbers import Range
from pqboot.devices.profile import RESERVED_KEYS
from pqboot.model.bgs import Bgs
from pqboot.model.components import Component, FewTime, OneTime
from pqboot.model.fors import Fors
from pqboot.model.fors_c import ForsC
from pqboot.model.grinding import COUNTER_BYTES
from pqboot.model.own_components import Calls, Formula, OwnFewTime, OwnOneTime
from pqboot.model.pors import Pors
from pqboot.model.primitives import OWN_HASHES, PRIMITIVES, Primitive
from pqboot.model.schemes import BUNDLED_SCHEMES, SCHEMES
from pqboot.model.slh_dsa import COMPONENTS, Components, SlhDsa
from pqboot.model.slh_hashes import HASH_FAMILIES
from pqboot.model.trends import Trend
from pqboot.model.winternitz import Winternitz
from pqboot.model.winternitz_c import WinternitzC

__all__ = ["Calls", "define_hash", "define_scheme", "few_time", "one_time"]

Parameters: TypeAlias = Mapping[str, Iterable[int]]
_Kind = TypeVar("_Kind", bound=Component)

_FEW_TIME: dict[str, type[FewTime]] = {
    "fors": Fors,
    "fors+c": ForsC,
    "pors+fp": Pors,
    "bgs-cc": Bgs,
}
_ONE_TIME: dict[str, type[OneTime]] = {"wots+": Winternitz, "wots+c": WinternitzC}
_KEYS_OF_A_SET = ("hash", "n", "h", "d", "w", "version", "thash", "uses")
_MOST_FEW_TIME_KEYS, _MOST_ONE_TIME_KEYS = 5000, 200  # A search tries every one.
_PRIVATE_TYPECODE = 255
_BYTES, _VALUE = Range(1, 4096), Range(0, 2**31)


def _checked_name(what: str, name: str, pattern: str, taken: Container[str]) -> str:
    if not re.fullmatch(pattern, str(name)):
        raise InputError(f"{what} = {quoted(name)}: must be a word in lower case, such as mine2")
    if name in taken:
        raise InputError(f"{what} = {quoted(name)}: pqboot uses that name; choose another")
    return name


def define_hash(
    name: str,
    *,
    block_bytes: int,
    strength_bits: int,
    state_bytes: int = 0,
    padding_bytes: int = 1,
    digest_bytes: int | None = None,
) -> None:
    """Define a hash that any hash-based set can name, and that a device's profile can price.

    It takes `block_bytes` for each compression, and pads its input by at least `padding_bytes`.
    Without `digest_bytes` it is a sponge, which gives a block of output for each compression.
    `strength_bits` is its resistance to second preimages, which caps a set's security.
    """
    taken = {*PRIMITIVES, *HASH_FAMILIES.values(), *RESERVED_KEYS}
    name = _checked_name("name", name, r"[a-z][a-z0-9_]*", taken)
    OWN_HASHES[name] = Primitive(
        name,
        _PRIVATE_TYPECODE,
        name,
        _BYTES.integer("block_bytes", block_bytes),
        Range(0, _BYTES.most).integer("padding_bytes", padding_bytes),
        Range(0, _BYTES.most).integer("state_bytes", state_bytes),
        _BYTES.integer("strength_bits", strength_bits),
        None if digest_bytes is None else Range(32, 64).integer("digest_bytes", digest_bytes),
    )


def _component(
    base: type[_Kind], title: str, parameters: Parameters, most: int, **formulas: Formula
) -> type[_Kind]:
    allowed = {}
    for key, values in parameters.items():
        _checked_name("parameter", key, r"[a-z][a-z0-9_]*", _KEYS_OF_A_SET)
        listed = islice(values if isinstance(values, Iterable) else [values], most + 1)
        allowed[key] = tuple(sorted({_VALUE.integer(key, each) for each in listed}))
    if not allowed or not 1 <= prod(map(len, allowed.values())) <= most:
        raise InputError(
            f"parameters: give at least one, with from 1 to {most:,} combinations of values in all"
        )
    if missing := [name for name, formula in formulas.items() if not callable(formula)]:
        raise InputError(f"{missing[0]}: must be a function of the parameters")
    keys = dict.fromkeys(allowed, Trend.FREE)
    members = {"title": title, "keys": keys, "allowed": allowed, "formulas": formulas}
    counter_bytes = COUNTER_BYTES if "tries" in formulas else 0
    return cast(type[_Kind], type("Own", (base,), members | {"counter_bytes": counter_bytes}))


def few_time(
    title: str,
    parameters: Parameters,
    *,
    values: Formula,
    digest_bits: Formula,
    lg_chance: Formula,
    sign: Formula,
    verify: Formula,
) -> type[FewTime]:
    """Return a few-time signature for `define_scheme`. `parameters` has the values of each.

    Each formula takes the parameters by name. `values` gives the hash values in a signature, and
    `digest_bits` how much of the message's digest it signs. `sign` and `verify` give `Calls`.
    `lg_chance` also takes `uses`, a numpy array of how often a key has signed. It gives log2 of the
    chance that a forger can then sign a random digest.
    """
    formulas = {"values": values, "digest_bits": digest_bits, "lg_chance": lg_chance}
    formulas |= {"sign": sign, "verify": verify}
    return _component(OwnFewTime, title, parameters, _MOST_FEW_TIME_KEYS, **formulas)


def one_time(
    title: str,
    parameters: Parameters,
    *,
    chains: Formula,
    key_steps: Formula,
    verify_steps: Formula,
    tries: Formula | None = None,
) -> type[OneTime]:
    """Return a one-time signature for `define_scheme`, which is taken to bind all 8n bits.

    Each formula takes `n` and the parameters by name. A signature has a value from each of the
    `chains`, which have `key_steps` in all. Every verification takes `verify_steps` of those. With
    `tries`, the signer hashes that many counters on average, and the signature holds one.
    """
    formulas = {"chains": chains, "key_steps": key_steps, "verify_steps": verify_steps}
    formulas |= {"tries": tries} if tries else {}
    return _component(OwnOneTime, title, parameters, _MOST_ONE_TIME_KEYS, **formulas)


def _kind(what: str, given: str | type[_Kind], bundled: Mapping[str, type[_Kind]]) -> type[_Kind]:
    if isinstance(given, type) and issubclass(given, FewTime if what == "few_time" else OneTime):
        return given
    return bundled[one_of(what, str(given), bundled)]


def define_scheme(
    name: str,
    *,
    few_time: str | type[FewTime] = "fors",
    one_time: str | type[OneTime] = "wots+",
) -> None:
    """Define SPHINCS+ with these components, whose sets are spelled `name:hash=...,n=...,...`.

    Beside one's own, `few_time` may be "fors", "fors+c", "pors+fp" or "bgs-cc", and `one_time` may
    be "wots+" or "wots+c".
    """
    name = _checked_name("name", name, r"[a-z][a-z0-9+-]*", BUNDLED_SCHEMES)
    few, one = _kind("few_time", few_time, _FEW_TIME), _kind("one_time", one_time, _ONE_TIME)
    if shared := sorted(few.keys.keys() & one.keys.keys()):
        raise InputError(f"{shared[0]}: is a parameter of both components; rename one")
    COMPONENTS[name], SCHEMES[name] = Components([few], one), SlhDsa
