"""A profile that names another as its `base`.

What such a profile keeps depends on the values that it ends up with, and never on which keys it
wrote. It always keeps its base's passes and error. If it changes a price, it also keeps the prices
at which the base was measured, since that error is known to hold only for those.
"""

import copy
from collections.abc import Mapping
from typing import Any

from pqboot.base.documents import plain_keys
from pqboot.base.errors import InputError, quoted, suggestion
from pqboot.base.numbers import CYCLES
from pqboot.devices.accuracy import Accuracy
from pqboot.devices.hardware import Hardware, hardware_of, operations_by_set
from pqboot.devices.own_code import Rows

_ERROR_KEYS = {"worst_error", "rivals"}  # An [accuracy] table with one of these states an error.


def _rows(base: Rows, changes: object, is_measured: bool) -> object:
    """Merge the rows of one build. Rows that were measured anew are whole, and others are edits."""
    if not isinstance(changes, dict) or not all(isinstance(x, dict) for x in changes.values()):
        return changes  # which the profile's own checks refuse
    if is_measured:
        return base | changes
    if unknown := [name for name in changes if name not in base]:
        hint = suggestion(unknown[0], base)
        raise InputError(f"own_code: the base has no row {quoted(unknown[0])}.{hint}")
    return base | {name: base[name] | plain_keys(row) for name, row in changes.items()}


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
    merged = {key: copy.copy(value) for key, value in base.items()}
    for key, value in changes.items():
        before = merged.get(key)
        if not (isinstance(value, dict) and isinstance(before, dict)):
            merged[key] = value
        elif key == "own_code":
            for build, rows in plain_keys(value).items():
                before[build] = _rows(before.get(build, {}), rows, "measured_with" in changes)
        elif key == "peripheral":
            tables = {x: plain_keys(y) if isinstance(y, dict) else y for x, y in value.items()}
            merged[key] = _joined(before, plain_keys(tables))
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


def _stated(before: Hardware, after: Hardware, changes: Mapping[str, Any]) -> dict[str, Any]:
    """Return the prices in `changes` that must outlast a move to another platform."""
    stated = {"own_code": changes["own_code"]} if "own_code" in changes else {}
    if after.platform != before.platform:
        for function in after.hashes.keys() & changes.keys():
            keys = plain_keys(dict(changes[function])).keys()
            stated[function] = after.hashes[function].model_dump(include=set(keys))
        for name in operations_by_set("operations", changes.get("operations", {})):
            operation = after.operations[name].model_dump(exclude_defaults=True)
            stated.setdefault("operations", {})[name] = operation
    return stated


def _joined(first: object, second: object) -> Any:
    """Return two nested tables as one. Where both have a value, the second's stands."""
    if not (isinstance(first, dict) and isinstance(second, dict)):
        return second
    return first | {key: _joined(first.get(key), value) for key, value in second.items()}


def overlay(base: dict[str, Any], changes: Mapping[str, Any], where: object) -> dict[str, Any]:
    """Return the table of a profile that makes these changes to the table `base`."""
    changes = plain_keys(dict(changes))
    merged = _merged(base, changes)
    before, after = hardware_of(base, where), hardware_of(merged, where)
    has_other_hardware = after.hash_prices != before.hash_prices or "peripheral" in changes
    if has_other_hardware and "area" not in changes:
        merged.pop("area", None)
    if after.platform != before.platform and "description" not in changes:
        merged.pop("description", None)  # The base's speaks of another processor or flash.
    if "measured_with" in changes:  # It was measured anew, so the base's record does not apply.
        return merged

    accuracy = merged.get("accuracy")
    keeps_error = _states_an_error(accuracy) and not _states_an_error(changes.get("accuracy"))
    if keeps_error:
        assert isinstance(accuracy, dict)
        listed = Accuracy.checked({"excludes": accuracy.get("excludes", ())}, where).excludes
        inherited = base["accuracy"].get("excludes", ())
        accuracy["excludes"] = [*inherited, *listed, *_newly_timed(before, after)]

    # The record of what was measured serves the base's rows and its error, if either is kept.
    if "own_code" in base:  # Such a base always has that record.
        merged["stated"] = _joined(base.get("stated", {}), _stated(before, after, changes))
    elif not keeps_error:
        merged.pop("measured_with", None)
    elif after.prices != before.prices:
        merged.setdefault("measured_with", before.bare_prices())
    return merged
