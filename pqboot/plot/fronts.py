"""Many sets at once: size against time, and predictions against measurements."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from pqboot.base.errors import InputError
from pqboot.charts import fronts as charts
from pqboot.model.catalog import parameter_set
from pqboot.plot.axes import draw
from pqboot.plot.tables import Results, frame, numeric_column, rows


def tradeoff(
    fronts: Results | Mapping[str, Results],
    labelled: Results | None = None,
    recommended: str | None = None,
    max_signature_bytes: float | None = None,
    max_verify_ms: float | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw signature size against verification, from the records of `search` and `cost`.

    `fronts` is one result, or several by name. A line joins the sets that nothing beats on these
    two axes. The sets in `labelled` are drawn with their names.

    >>> import pqboot
    >>> tradeoff(pqboot.search(scheme="lms"), labelled=pqboot.cost("LMS256H20W4")).get_xlabel()
    'Signature, bytes (counted)'
    """
    if not isinstance(fronts, Mapping):
        whole = frame(fronts)
        kinds = whole.groupby("stateful") if len(whole) else ()
        fronts = {"Stateful front" if kind else "Stateless front": part for kind, part in kinds}
    series = {label: rows(results) for label, results in fronts.items()}
    limits = max_signature_bytes, max_verify_ms
    return draw(charts.tradeoff(series, rows(labelled), recommended, *limits), ax)


def front(
    results: Results | Mapping[str, Results],
    x: str = "signature_bytes",
    y: str = "verify_compressions_bound",
    labelled: Results | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw any two numeric fields, with a line through the sets that nothing beats on them.

    `results` is one table, which is split by family, or several by name. The sets in `labelled`
    are drawn with their names. More is better only for bits of security.

    >>> import pqboot
    >>> front(pqboot.search(scheme="lms"), y="sign_calls").get_xlabel()
    'Signature, bytes (counted)'
    """
    if not isinstance(results, Mapping):
        whole = frame(results)
        families = np.array([parameter_set(name).family for name in whole.get("name", ())])
        results = {str(name): whole[families == name] for name in np.unique(families)}
    tables = {label: table for label, each in results.items() if len(table := frame(each))}
    if not tables:
        raise InputError("results: there is no set to draw")
    everything = pd.concat([*tables.values(), frame(labelled)])
    x, y = numeric_column(everything, x), numeric_column(everything, y)
    series = {label: rows(table) for label, table in tables.items()}
    return draw(charts.front(series, x, y, rows(labelled)), ax)


def agreement(results: Results | Mapping[str, Results], ax: Axes | None = None) -> Axes:
    """Draw predicted against measured cycles, from the table of `calibrate`.

    Filled markers are held out: predicted by a fit that never saw them.
    """
    named = results if isinstance(results, Mapping) else {"Held out": results}
    return draw(charts.agreement({label: rows(each) for label, each in named.items()}), ax)
