"""`cost`."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from pqboot.base.records import to_frame
from pqboot.costs.costing import Quantity, Workload, parse_sets
from pqboot.costs.recording import cost_records
from pqboot.devices.profile import DeviceLike
from pqboot.model.catalog import SetLike
from pqboot.render.wording import words

if TYPE_CHECKING:
    import pandas as pd


def cost(
    *sets: SetLike | Iterable[SetLike],
    device: DeviceLike | None = None,
    signatures: Quantity | None = None,
    message_bytes: Quantity = 32,
    prehash: str | None = None,
    cache_bytes: Quantity = 0,
    trials: Quantity = 1,
    signer: DeviceLike | None = None,
    rapid: str | None = None,
    optimize: str | None = None,
    overuse_signatures: Quantity | None = None,
    passes: Quantity | None = None,
) -> "pd.DataFrame":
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
    workload = Workload.parse(
        signatures,
        message_bytes,
        prehash,
        cache_bytes,
        trials,
        device,
        signer,
        rapid,
        optimize,
        overuse_signatures,
        passes,
    )
    return to_frame(cost_records(parse_sets(sets), workload), words)
