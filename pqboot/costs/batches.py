"""The sets that one call is given."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeAlias

from pqboot.base.errors import InputError
from pqboot.model.catalog import SetLike, parameter_set, spelled
from pqboot.model.parameter_set import ParameterSet

# A mapping has a "scheme" and the keywords of `parameter_set`.
_One: TypeAlias = SetLike | Mapping[str, object]
Given: TypeAlias = _One | Iterable[_One]


class BadSet(NamedTuple):
    """A set that was refused, and its place in the batch."""

    place: int
    name: str
    error: InputError


def _name(given: _One) -> SetLike:
    if not isinstance(given, Mapping):
        return given
    if "scheme" not in given:
        raise InputError("scheme is missing")
    return spelled(given["scheme"], {key: x for key, x in given.items() if key != "scheme"})


def sort_out(sets: Iterable[Given]) -> tuple[list[ParameterSet], list[BadSet]]:
    """Return the good sets and the bad ones. If none is good, raise the error of the first."""
    groups = ([each] if isinstance(each, str | ParameterSet | Mapping) else each for each in sets)
    good, bad = [], []
    for place, given in enumerate(each for group in groups for each in group):
        try:
            given = _name(given)
            good.append(parameter_set(given))
        except InputError as error:
            bad.append(BadSet(place, str(given), error))
    if not good:
        raise bad[0].error if bad else InputError("sets: give at least one")
    return good, bad


def parse_sets(sets: Iterable[Given]) -> list[ParameterSet]:
    """Return sets that are given one by one or in lists, and refuse them all if one is bad."""
    good, bad = sort_out(sets)
    if bad:
        raise bad[0].error
    return good
