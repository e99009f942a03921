"""A scenario on other hardware: a part of its report, or a page of its own."""

from collections.abc import Iterator, Sequence

from pqboot.base.records import Row, tabulate
from pqboot.charts import hardware
from pqboot.plan.comparison import OnDevice
from pqboot.plan.gates import GateStep
from pqboot.render import limits
from pqboot.render.absences import NOT_APPLICABLE, Absent, without_a_set
from pqboot.render.document import Block, Column, Document, Heading, TableBlock, Text
from pqboot.render.drawing import Figure
from pqboot.render.verdicts import step_words, words

SHOWN = (
    "stage",
    "device",
    "clock_mhz",
    "code",
    "passes",
    "name",
    "stored_signature_bytes",
    "check_ms",
    "same_set_ms",
    "speed_up",
    "set_changes",
    "gate_equivalents",
    "verdict",
    "assuming",
)
_ON_THE_PAGE = [key for key in SHOWN if key not in ("set_changes", "gate_equivalents")]
_STEPS = (
    "device",
    "gate_equivalents",
    "boot_ms",
    "signature_bytes",
    "fits",
    "over",
    Column("saved_ms", "Difference in time", limits.time_change, is_saving=True),
    "saved_ms_per_kge",
    Column("saved_bytes", "Difference in size", limits.size_change, is_saving=True),
)


def notes(compared: Sequence[OnDevice]) -> list[str]:
    """Say why each stage that has no set on a device has none."""
    return [f"{x.stage} on {x.device}: {words(x.note)}" for x in compared if x.note]


def _absent(compared: Sequence[OnDevice]) -> Absent:
    """A stage's own set has a time on a device, known or not, even if none fits there."""
    own = {row.stage: row.name for row in reversed(compared)}  # A stage's first row is its own.

    def said(row: Row, key: str) -> str | None:
        if key == "same_set_ms" or (key == "speed_up" and row["name"]):
            return None if own[str(row["stage"])] else NOT_APPLICABLE
        return without_a_set(row, key)

    return said


def blocks(compared: Sequence[OnDevice], gates: Sequence[GateStep]) -> Iterator[Block]:
    yield Heading("On other hardware")
    yield TableBlock("devices-compared", compared, _ON_THE_PAGE, words, absent=_absent(compared))
    yield from (Text(note) for note in notes(compared))
    if not (sentences := [step_words(each) for each in gates if each.over]):
        return
    mappings = "; ".join(dict.fromkeys(each.mapping for each in gates))
    yield Heading("What the gates buy", 3)
    yield Text(" ".join(sentences))
    yield TableBlock("gates", gates, _STEPS, absent=lambda *_: NOT_APPLICABLE)
    yield Figure(
        "gates",
        "Gates beside the processor, against the whole boot with each device's best sets. Areas "
        f"are from synthesis, and not from silicon: {mappings}.",
        hardware.gates(tabulate(gates).rows),
    )


def document(title: str, compared: Sequence[OnDevice], gates: Sequence[GateStep]) -> Document:
    rows = {"comparison": tabulate(compared, words).rows, "gates": tabulate(gates).rows}
    return Document(title, "", list(blocks(compared, gates)), rows)
