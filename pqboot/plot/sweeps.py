"""The best set for each value of one setting."""

import pandas as pd
from matplotlib.axes import Axes

from pqboot.base.errors import InputError
from pqboot.charts import sweeps as charts
from pqboot.plot.axes import draw
from pqboot.plot.tables import numeric_column, rows


def sweep(table: pd.DataFrame, field: str | None = None, ax: Axes | None = None) -> Axes:
    """Draw a field of `pqboot.sweep`'s table against the value: by default, its objective.

    A dotted line stands wherever the best set changes, with a small marker for the new set. Each
    given value has a large marker. A band covers the changes that bisection did not get to.

    >>> import pqboot
    >>> sweep(pqboot.sweep("signatures=2^10,2^12", scheme="lms")).get_xlabel()
    'signatures'
    """
    if "name" not in table:
        raise InputError("table: no set fits at any value, so there is nothing to draw")
    field = numeric_column(table, field or table.attrs.get("objective", "signature_bytes"))
    bisected, changes = (table.attrs.get(key, ()) for key in ("bisected", "changes"))
    return draw(charts.sweep(rows(table), bisected, changes, field), ax)
