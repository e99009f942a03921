"""A user's tables, as the rows that charts are made from."""

from collections.abc import Sequence
from typing import TypeAlias, cast

import pandas as pd

from pqboot.base.errors import InputError, quoted, suggestion
from pqboot.base.records import to_frame
from pqboot.charts.fronts import Rows
from pqboot.costs.record import NUMERIC

Results: TypeAlias = pd.DataFrame | Sequence[object]  # a table, or the results that make one


def frame(results: Results | None) -> pd.DataFrame:
    if isinstance(results, pd.DataFrame):
        return results
    return to_frame(results or (), words=lambda _: None)  # no figure shows a note


def rows(results: Results | None) -> Rows:
    table = frame(results)
    return cast(Rows, table.astype(object).where(table.notna(), None).to_dict("records"))


def numeric_column(table: pd.DataFrame, name: str) -> str:
    numeric = [x for x in table if x in (*NUMERIC, "score") and table[x].notna().any()]
    if name not in numeric:
        raise InputError(
            f"{quoted(name)}: must be a numeric column of the table."
            + suggestion(str(name), map(str, numeric))
        )
    return name
