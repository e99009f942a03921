"""Gates against the time of the whole boot."""

from itertools import cycle

from pqboot.charts import style
from pqboot.charts.chart import Chart, ChartAxis, Curve, Markers, PointLabel
from pqboot.charts.fronts import Rows


def gates(steps: Rows) -> Chart:
    """A line joins each device to the best smaller one. A hollow marker misses some limit."""
    points = {row["device"]: (row["gate_equivalents"] / 1e3, row["boot_ms"]) for row in steps}
    lines, markers = [], []
    mappings = sorted({row["mapping"] for row in steps})
    for mapping, (colour, shape, _) in zip(mappings, cycle(style.SERIES)):
        own = [row for row in steps if row["mapping"] == mapping]
        lines += [Curve([points[x["over"]], points[x["device"]]], colour) for x in own if x["over"]]
        for fits, label in ((True, mapping), (False, "Misses a limit")):
            if names := [row["device"] for row in own if row["fits"] == fits]:
                shown = [points[name] for name in names]
                markers.append(Markers(shown, colour, shape, 6, not fits, label=label, tips=names))
    most = max(gates for gates, _ in points.values())
    return Chart(
        ChartAxis("Hashing hardware, kGE (estimated)", low=-0.08 * most, high=1.12 * most or 1),
        ChartAxis("Whole boot, ms (estimated)", is_log=True, margin=0.12),
        [*lines, *markers],
        [PointLabel(point, name) for name, point in points.items()],
    )
