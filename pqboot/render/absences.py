"""What an empty cell says where its value is not unknown. A dash is kept for the unknown."""

from collections.abc import Callable
from typing import TypeAlias

from pqboot.base.records import Row

NONE, NOT_APPLICABLE = "none", "n/a"

# Given a row and the key of an empty cell in it, this returns the cell's words, or None for a dash.
Absent: TypeAlias = Callable[[Row, str], str | None]

_ALWAYS = {
    **dict.fromkeys(("name", "note", "assuming", "digest_ms", "hybrid_ms", "nist_category"), NONE),
    **dict.fromkeys(("c_compressions", "c_calls", "match"), "not run"),
    "optimize": NOT_APPLICABLE,  # to other code than pqboot's
}


def in_any_table(row: Row, key: str) -> str | None:
    return _ALWAYS.get(key)


def without_a_set(row: Row, key: str) -> str | None:
    """For a table in which a row may have no set, and then has none of a set's figures."""
    return in_any_table(row, key) or (None if row.get("name") else NOT_APPLICABLE)


def nothing_unknown(row: Row, key: str) -> str:
    """For a table in which every figure that exists is known."""
    return NONE
