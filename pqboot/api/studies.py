"""`recommend` and `reproduce`."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from pqboot.base.records import to_frame
from pqboot.costs.costing import Quantity
from pqboot.devices.profile import DeviceLike
from pqboot.plan.options import DEFAULT_CUSTOM_SIGN_CALLS
from pqboot.render import recommended, reproduction
from pqboot.render.folder import ReportKind, check_output, publish
from pqboot.render.wording import words
from pqboot.studies.recommendations import BUDGETS, DEVICES, LEVELS, SCHEMES, recommendations
from pqboot.studies.reproduction import all_findings, reproduced


def recommend(
    output: str | Path | None = None,
    *,
    security_bits: Iterable[Quantity] = LEVELS,
    signatures: Iterable[Quantity] = BUDGETS,
    device: Iterable[DeviceLike] = DEVICES,
    hash: str = "sha2",
    max_sign_calls: Quantity = DEFAULT_CUSTOM_SIGN_CALLS,
    optimize: str | None = None,
    scheme: str | Iterable[str] = SCHEMES,
) -> pd.DataFrame:
    """The smallest, balanced and fastest stateless sets for each level, budget and device.

    Those of SLH-DSA come first, and then those of compact SPHINCS+.
    A device that times pqboot's verifier prices its "speed" build, unless `optimize` is "size".

    >>> recommend(security_bits=[128], signatures=["2^24"], device=["ibex-sha2-chain"]).goal[0]
    'smallest'
    """
    if output is not None:
        check_output(Path(output), ReportKind.RECOMMENDED)
    study = recommendations(
        security_bits, signatures, device, hash, max_sign_calls, optimize, scheme
    )
    if output is not None:
        publish(recommended.document(study), Path(output))
    return to_frame(study.picks, words)


def reproduce(output: str | Path | None = None) -> pd.DataFrame:
    """A row for each published figure. With an `output`, also writes the report there.

    >>> figures = reproduce()
    >>> float(figures[figures.table == "Table 2: verification"].error.abs().median()) < 0.03
    True
    """
    if output is not None:
        check_output(Path(output), ReportKind.REPRODUCTION)
    groups = reproduced()
    if output is not None:
        publish(reproduction.document(groups), Path(output))
    return to_frame(all_findings(groups))
