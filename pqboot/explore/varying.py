"""The setting that a sweep varies: its values, and the search that each of them makes."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, TypeAlias

from pqboot.base.errors import InputError, quoted, suggestion
from pqboot.base.numbers import Range
from pqboot.costs.columns import plain_name
from pqboot.costs.costing import Quantity
from pqboot.costs.record import NUMERIC
from pqboot.devices.profile import load_device
from pqboot.explore import Search
from pqboot.model.primitives import EVERY_HASH

Vary: TypeAlias = str | Mapping[str, Iterable[Quantity]]  # NAME=V1,V2,... or {NAME: values}

MOST_VALUES = 200
_WHOLE_OPTIONS = (
    "signatures", "overuse_signatures", "message_bytes", "cache_bytes", "passes", "trials",
    "max_signature_bytes", "max_sign_calls", "max_d", "max_k",
)  # fmt: skip
_OPTIONS = (*_WHOLE_OPTIONS, "security_bits", "overuse_bits", "max_verify_ms")
_LIMITS = tuple(f"{end}_{field}" for end in ("max", "min") for field in NUMERIC)
# This matches the settings that take only whole numbers: options, limits and a profile's keys.
_WHOLE = re.compile(
    rf"{'|'.join(_WHOLE_OPTIONS)}|(?:max|min)_(?:\w+_bytes|[nhdak]|lg_w)|.*\.(?:states|passes)"
)
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:,\d{3}(?!\d))*")  # a number such as 12,500
_DIGITS, _MOST_DECIMALS = 4, 12


def _is_in_order(numbers: list[int]) -> bool:
    rising = sorted(set(numbers))
    return numbers in (rising, rising[::-1])


def _check_commas(listed: str) -> None:
    """Refuse a list such as 1,500,2,500, which is in order only if its commas group thousands."""
    values = [each.strip() for each in listed.split(",") if each.strip()]
    if split := next((each for each in values if re.match(r"0\d\d", each)), None):
        raise InputError(f"vary: {split!r} is part of a number; a comma only separates values")
    if not all(re.fullmatch(r"\d{1,3}", each) for each in values):
        return
    grouped = [int(each.replace(",", "")) for each in _GROUPED.findall(listed)]
    is_regrouped = 1 < len(grouped) < len(values) and _is_in_order(grouped)
    if is_regrouped and not _is_in_order(list(map(int, values))):
        raise InputError(
            f"vary: the commas in {quoted(listed)} are ambiguous. Write "
            f"{','.join(map(str, grouped))}, or put a space after each comma"
        )


def _number(name: str, value: Quantity) -> float:
    allowed = Range(0, 1e30, is_bytes="bytes" in name)
    number = allowed.real(name, value)
    return allowed.integer(name, value) if number.is_integer() else number


def parse_vary(vary: Vary) -> tuple[str, list[float]]:
    """Return the setting's name, and its distinct values from the lowest up."""
    if isinstance(vary, str):
        name, _, listed = vary.partition("=")
        _check_commas(listed)
        values: list[Quantity] = [each.strip() for each in listed.split(",") if each.strip()]
    elif len(vary) == 1:
        [(name, given)] = vary.items()
        values = [given] if isinstance(given, str | int | float) else list(given)
    else:
        raise InputError("vary: give one name, with its values")
    if not 1 <= len(values) <= MOST_VALUES:
        raise InputError(
            f"vary = {quoted(vary)}: must be like signatures=2^16,2^20, "
            f"with up to {MOST_VALUES} values"
        )
    name = name.strip().removeprefix("--")
    return name, sorted({_number(name, each) for each in values})


def between(name: str, low: float, high: float) -> float | None:
    """Return a value of the setting near the middle, or None if these two are neighbours.

    A value is a whole number, or has four significant digits if that is finer and the setting
    allows it.

    >>> between("signatures", 7, 9), between("signatures", 7, 8), between("max_verify_ms", 7, 8)
    (8, None, 7.5)
    """
    # Values that are far apart are halved by their ratio, and not by their difference.
    is_far = high > 4 * low
    middle = math.sqrt(low * high) if is_far and low > 0 else (low + high) / 2
    decimals = min(_DIGITS - 1 - math.floor(math.log10(middle)), _MOST_DECIMALS)
    if decimals > 0 and not _WHOLE.fullmatch(plain_name(name)):
        middle = round(middle, decimals)
        middle = int(middle) if middle.is_integer() else middle
    elif not is_far:  # This halves in integers, since a float cannot hold every large one.
        middle = (math.ceil(low) + math.floor(high)) // 2
    else:
        middle = round(middle)
    return middle if low < middle < high else None


def _with_constant(search: Search, name: str, value: float) -> Search:
    """Return the search with one constant of a profile changed.

    `name` is a key such as sha256.call_cycles, with `signer.` before it for the signer's.
    """
    owner, *keys = name.split(".")
    if (owner := owner.lower()) not in ("device", "signer"):
        owner, keys = "device", name.split(".")
    if not (profile := getattr(search, owner)):
        raise InputError(f"vary = {quoted(name)}: needs a {owner}")
    if len(keys) == 1 and plain_name(keys[0]).endswith("_cycles"):
        # A price that names no function is one of the first hash that is searched.
        keys.insert(0, EVERY_HASH[search.hashes[0]].function)
    table: Any = value
    for key in reversed(keys):
        table = {key: table}
    return replace(search, **{owner: load_device(profile).changed(**table)})  # type: ignore[arg-type]


def with_value(search: Search, name: str, value: float) -> Search:
    """Return the search with one setting changed: an option, a limit or a profile's constant."""
    option = plain_name(name)
    if option in _OPTIONS:
        if getattr(search, option) not in (getattr(Search, option), None):
            raise InputError(f"{option}: is varied, and so cannot be given too")
        if option == "trials" and value == 1:  # One trial varies nothing.
            search = replace(search, rapid=None)
        return replace(search, **{option: value})  # type: ignore[arg-type]
    if option in _LIMITS:
        where = [search.where] if isinstance(search.where, str) else search.where
        end, _, field = option.partition("_")
        sign = "<=" if end == "max" else ">="
        return replace(search, where=[*where, f"{field}{sign}{value}"])
    if "." in name or option.endswith("_cycles") or option == "clock_mhz":
        return _with_constant(search, name, value)
    raise InputError(
        f"vary = {quoted(name)}: must be a numeric option of search, max_FIELD or min_FIELD, or a "
        "device's constant such as sha256.call_cycles." + suggestion(option, _OPTIONS + _LIMITS)
    )
