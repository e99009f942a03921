"""`cost`."""

from typing import TYPE_CHECKING, TypedDict, Unpack

from pqboot.base.records import frame_of
from pqboot.costs.batches import Given, sort_out
from pqboot.costs.columns import Words, chosen_columns
from pqboot.costs.costing import Quantity, Workload
from pqboot.costs.tables import cost_table
from pqboot.devices.profile import DeviceLike
from pqboot.render.wording import words

if TYPE_CHECKING:
    import pandas as pd


class CostOptions(TypedDict, total=False):
    """The options that `cost` passes on to `Workload.parse`, which has their defaults."""

    device: DeviceLike | None
    signatures: Quantity | None
    message_bytes: Quantity
    prehash: str | None
    cache_bytes: Quantity
    trials: Quantity
    signer: DeviceLike | None
    rapid: str | None
    optimize: str | None
    overuse_signatures: Quantity | None
    passes: Quantity | None


def cost(*sets: Given, columns: Words = (), **options: Unpack[CostOptions]) -> "pd.DataFrame":
    """One cost record for each set. `attrs["bases"]` tells counts from means and estimates.

    A set is a name, or a mapping such as {"scheme": "lms", "hash": "sha256", "n": 24, ...}. One
    that is refused keeps its row, with the status "invalid" and the reason as its note. If all are
    refused, the first one's error is raised.

    With `trials`, `rapid` is what a stateful signer varies: "randomizer" (default) or "counter".
    On a device that times pqboot's verifier, `optimize` is its build: "speed" (default) or "size".
    The `verify_` times count one pass. `check_ms` counts all the `passes` of a boot, which by
    default are as many as the device's profile says.

    >>> cost("SLH-DSA-SHA2-128s", "LMS256H15W4")[["name", "signature_bytes"]]
                    name  signature_bytes
    0  SLH-DSA-SHA2-128s             7856
    1        LMS256H15W4             2672
    """
    workload = Workload.parse(**options)
    names, (good, bad) = chosen_columns(columns, workload, ()), sort_out(sets)
    table = cost_table(good, workload, words)
    for each in bad:
        known = {"name": each.name, "status": "invalid", "note": str(each.error)}
        table.rows.insert(each.place, dict.fromkeys(table.fields) | known)
    frame = frame_of(table.only(names, keep_empty=True) if names else table)
    frame.attrs["notes"] = [f"Row {each.place} has no figures: {each.error}" for each in bad]
    return frame
