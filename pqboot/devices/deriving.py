"""A profile that names another as its `base`.

What such a profile keeps depends on the values that it ends up with, and never on which keys it
wrote. It always keeps its base's passes and error. If it changes a price, it also keeps the prices
at which the base was measured, so that those measurements can be carried over to the new ones.
"""

import copy
from collections.abc import Mapping
from typing import Any

from pqboot.base.documents import plain_keys
from pqboot.base.numbers import CYCLES
from pqboot.devices.hardware import Hardware, hardware_of, operations_by_set

_ERROR_KEYS = {"worst_error", "rivals"}  # An [accuracy] table with one of these states an error.


def _deeply(base: object, changes: object) -> object:
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {key: _deeply(base.get(key), value) for key, value in changes.items()}


def _operations(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Merge two [operations] tables.

    Another count of cycles is another measurement, and so keeps none of the base's other keys.
    """
    merged = dict(base)
    for name, change in changes.items():
        before, change = base.get(name, {}), plain_keys(dict(change))
        cycles = change.get("cycles")
        is_same = cycles is None or CYCLES.real(f"{name} cycles", cycles) == before.get("cycles")
        merged[name] = before | change if is_same else change
    return merged


def _states_an_error(table: object) -> bool:
    return isinstance(table, dict) and bool(plain_keys(table).keys() & _ERROR_KEYS)


def _merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = copy.deepcopy(base)
    for key, value in changes.items():
        before = merged.get(key)
        if not (isinstance(value, dict) and isinstance(before, dict)):
            merged[key] = value
        elif key == "own_code":
            merged[key] = _deeply(before, value)
        elif key == "operations":
            merged[key] = _operations(before, operations_by_set(key, value))
        elif key == "area" or (key == "accuracy" and _states_an_error(value)):
            merged[key] = value
        else:
            merged[key] = before | plain_keys(value)
    return merged


def _newly_timed(before: Hardware, after: Hardware) -> list[str]:
    """Return the sets for which the base had no whole time, so that its error says nothing."""
    whole = {name for name, each in before.operations.items() if not each.partial}
    changed = (
        name for name, each in after.operations.items() if each != before.operations.get(name)
    )
    return [name for name in changed if name not in whole]


def overlay(base: dict[str, Any], changes: Mapping[str, Any], where: object) -> dict[str, Any]:
    """Return the table of a profile that makes these changes to the table `base`."""
    changes = plain_keys(dict(changes))
    merged = _merged(base, changes)
    before, after = hardware_of(base, where), hardware_of(merged, where)
    if "area" not in changes and after.hash_prices != before.hash_prices:
        merged.pop("area", None)

    keeps_code = "own_code" in base and "own_code" not in changes
    keeps_error = _states_an_error(base.get("accuracy")) and not _states_an_error(
        changes.get("accuracy")
    )
    if keeps_error and (added := _newly_timed(before, after)):
        merged["accuracy"]["excludes"] = [*base["accuracy"].get("excludes", ()), *added]
    if not (keeps_code or keeps_error):
        merged.pop("measured_with", None)
    elif after.prices != before.prices:
        merged.setdefault("measured_with", before.model_dump(exclude_defaults=True))
    return merged
