"""`cost`."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, TypedDict, Unpack

from pqboot.base.records import frame_of
from pqboot.costs.costing import Quantity, Workload, parse_sets
from pqboot.costs.tables import cost_table
from pqboot.devices.profile import DeviceLike
from pqboot.model.catalog import SetLike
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


def cost(*sets: SetLike | Iterable[SetLike], **options: Unpack[CostOptions]) -> "pd.DataFrame":
    """One cost record for each set. Sizes and counts are exact; times are estimates.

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
    return frame_of(cost_table(parse_sets(sets), workload, words))
