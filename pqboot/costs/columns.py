"""The fields of the cost record, as a user names them."""

import re
from collections.abc import Iterable
from typing import TypeAlias

from pqboot.base.errors import InputError, quoted, suggestion
from pqboot.base.records import declared
from pqboot.costs.costing import Workload
from pqboot.costs.record import NUMERIC, TEXTUAL, Overuse, SignerTimes, VerifierTimes

Words: TypeAlias = str | Iterable[str]  # one, several, or several between commas


def words(given: Words) -> list[str]:
    pieces = (x for each in ([given] if isinstance(given, str) else given) for x in each.split(","))
    return [piece.strip() for piece in pieces]


def plain_name(name: str) -> str:
    return re.sub(r"[-\s]+", "_", name.strip().lower())


def _check_needs(option: str, field: str, workload: Workload) -> None:
    needs: tuple[tuple[type, str, object], ...] = (
        (VerifierTimes, "a device", workload.device),
        (SignerTimes, "a signer", workload.signer),
        (Overuse, "overuse_signatures", workload.overuse_signatures),
    )
    for kind, needed, given in needs:
        if field in declared(kind) and not given:
            raise InputError(f"{option} = {field}: needs {needed}")


def numeric_field(option: str, name: str, workload: Workload) -> str:
    """Return the field with this name, but refuse one that this job could never fill in."""
    if (field := plain_name(name)) not in NUMERIC:
        raise InputError(
            f"{option} = {quoted(name)}: must be a numeric field of the cost record."
            + suggestion(field, NUMERIC)
        )
    _check_needs(option, field, workload)
    return field


def chosen_columns(given: Words, workload: Workload | None, others: Iterable[str]) -> list[str]:
    """Return the names of the columns, each of which is a cost record's field or in `others`."""
    names, known = [plain_name(name) for name in words(given)], [*TEXTUAL, *NUMERIC, *others]
    for name in names:
        if name not in known:
            raise InputError(
                f"columns = {quoted(name)}: must be a field of the cost record."
                + suggestion(name, known)
            )
        if workload:
            _check_needs("columns", name, workload)
    return list(dict.fromkeys(names))
