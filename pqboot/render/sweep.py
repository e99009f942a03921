"""A sweep as a page: what was searched, its plot, where the best set changes, and its table."""

from pqboot.base.records import tabulate
from pqboot.charts import sweeps
from pqboot.explore.sweeping import Sweep, in_full
from pqboot.render.absences import without_a_set
from pqboot.render.document import Block, Document, Heading, TableBlock, Text
from pqboot.render.drawing import Figure
from pqboot.render.explorer import searched
from pqboot.render.wording import cautions, sweep_columns, sweep_notes, sweep_records, words

_CAPTION = (
    "A dotted line stands where the best set changes. The large markers are at the given values, "
    "and the small ones at the changes."
)
_CHANGES = ("last_value", "value", "name", "is_exact")
_BISECTION = (
    "Each change was found by bisection, and the whole search was run at the values on both sides "
    "of it. Where two given values have the same best set, nothing between them was searched."
)


def _settings(swept: Sweep) -> dict[str, str]:
    """Return each setting of the searches. The varied one is given at both of its ends."""
    ends = swept.points[0], swept.points[-1]
    lowest, highest = (
        dict(searched(search, point.limits)) for search, point in zip(swept.ends, ends, strict=True)
    )
    values = "; ".join(in_full(point.value) for point in swept.points)
    settings = {"Varied": f"{ends[0].varied}, at {values}"}
    for label in highest | lowest:
        low, high = lowest.get(label, "none"), highest.get(label, "none")
        both = f"{low} at the lowest value, and {high} at the highest"
        settings[label] = low if low == high else both
    return settings


def document(swept: Sweep) -> Document:
    records, varied, settings = sweep_records(swept), swept.points[0].varied, _settings(swept)
    changes, bisected = tabulate(swept.changes), tabulate(swept.bisected, words)
    chart = sweeps.sweep(records.rows, bisected.rows, changes.rows, swept.objective)
    blocks: list[Block] = [
        Heading("The best sets"),
        Figure("sweep", _CAPTION, chart, wide=True),
        *map(Text, sweep_notes(swept) + cautions(swept.ends[0].schemes)),
        TableBlock("sweep", swept.points, sweep_columns(swept), words, absent=without_a_set),
        Heading("Where the best set changes"),
    ]
    if swept.changes:
        blocks += [Text(_BISECTION), TableBlock("changes", swept.changes, _CHANGES)]
    else:
        blocks.append(Text("It is the same at every value. Nothing between them was searched."))
    blocks.append(Heading("What was searched"))
    blocks += [Text(f"{label}: {text}.") for label, text in settings.items()]

    device = swept.ends[0].workload.device
    on_device = f", on {device.name}" if device else ""
    summary = f"The best set by {swept.objective}, for each value of {varied}{on_device}."
    data = {"searched": settings, "sweep": records.rows, "changes": changes.rows}
    return Document(f"A sweep of {varied}", summary, blocks, data)
