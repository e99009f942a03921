"""Figures of hardware."""

import pandas as pd
from matplotlib.axes import Axes

from pqboot.base.errors import InputError
from pqboot.charts import hardware as charts
from pqboot.plot.axes import draw
from pqboot.plot.tables import rows


def gates(steps: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw gates against the time of the whole boot, from the table of `pqboot.gates`.

    A line joins each device to the best smaller one. A hollow marker misses some limit.

    >>> import pqboot
    >>> gates(pqboot.gates("wagner")).get_ylabel()
    'Whole boot, ms (estimated)'
    """
    if not len(steps):
        raise InputError("steps is empty: no device that was compared has an [area] and a time")
    return draw(charts.gates(rows(steps)), ax)
