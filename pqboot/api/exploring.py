"""`search` and `sweep`."""

from pathlib import Path
from typing import TYPE_CHECKING, TypedDict, Unpack

from pqboot.base.records import frame_of, tabulate
from pqboot.costs.columns import Words, chosen_columns
from pqboot.costs.costing import Quantity
from pqboot.devices.profile import DeviceLike
from pqboot.explore import Search, sweeping
from pqboot.explore.goal import Weights
from pqboot.explore.varying import Vary
from pqboot.render.wording import search_notes, sweep_notes, sweep_records, words

if TYPE_CHECKING:
    import pandas as pd


class SearchOptions(TypedDict, total=False):
    """The options that `search` and `sweep` pass on to `Search`, which has their defaults."""

    hash: Words
    security_bits: Quantity
    signatures: Quantity
    device: DeviceLike | None
    max_signature_bytes: Quantity | None
    max_verify_ms: Quantity | None
    max_sign_calls: Quantity | None
    overuse_bits: Quantity | None
    overuse_signatures: Quantity | None
    message_bytes: Quantity
    prehash: str | None
    variants: bool
    max_d: Quantity | None
    max_k: Quantity | None
    optimize: str | None
    cache_bytes: Quantity
    signer: DeviceLike | None
    passes: Quantity | None
    minimize: Words
    maximize: Words
    score: Weights
    where: Words
    trials: Quantity
    rapid: str | None


def search(
    scheme: Words = (),
    *,
    top: Quantity | None = None,
    columns: Words = (),
    output: str | Path | None = None,
    **options: Unpack[SearchOptions],
) -> "pd.DataFrame":
    """The Pareto front: by default, that of signature size, verification bound and signing calls.

    `SearchOptions` lists the options, which are those of the command.

    `minimize` and `maximize` choose other axes among the numeric fields of `cost`. `score`, such
    as {"signature_bytes": 2, "sign_calls": 1}, ranks the front by a weighted geometric mean.
    `where` takes limits such as "keygen_compressions<=2^30". `top` gives that many of the best sets
    in place of the front, even if others beat them. With an `output` folder, it also
    writes a page to explore them in. When nothing fits, `attrs["notes"]` says why.

    >>> search(scheme="slh-dsa", signatures="2^24", max_sign_calls=2e9).name[0]
    'slh-dsa:hash=sha2,n=16,h=34,d=2,a=24,k=5,lg_w=8'
    """
    asked = Search(scheme, top=top, **options)
    names = chosen_columns(columns, asked.workload, ["score"] if asked.goal.weights else [])
    if output is not None:
        from pqboot.api.explorer import exploration
        from pqboot.render import explorer

        explorer.check_output(Path(output))
    records = (found := asked.run()).records(words)
    if output is not None and records.rows:
        explorer.write(exploration(asked, found), Path(output))
    frame = frame_of(records.only(names, keep_empty=True) if names else records)
    frame.attrs |= {"notes": search_notes(found.outcome), "main": [*asked.goal.fields, "score"]}
    return frame


def sweep(
    vary: Vary,
    *,
    scheme: Words = (),
    columns: Words = (),
    output: str | Path | None = None,
    max_changes: Quantity | None = None,
    **options: Unpack[SearchOptions],
) -> "pd.DataFrame":
    """The best set for each value, from the lowest up, and the values at which it changes.

    `changed` is true where the set is not the one before, and `best_from` is then the value at
    which it became the best. `attrs["changes"]` lists every change, with the sets that are the best
    only between two of the values. Bisection finds at most `max_changes` of them.

    `vary` is like "signatures=2^16,2^20" or {"sha256.call_cycles": [100, 1000]}. The rest is as in
    `search`. The best set has the least score, or else is best on the first axis, or else is the
    fastest to verify. With an `output` folder, it also writes a page with the plot.

    >>> sweep("security_bits=128,192", scheme="lms", minimize="signature_bytes").name.tolist()
    ['lms:hash=sha256,n=16,h=20,lg_w=8', 'LMS_SHA256_M24_H20/LMOTS_SHA256_N24_W8']
    """
    asked, names = Search(scheme, **options), chosen_columns(columns, None, sweeping.OWN_COLUMNS)
    if output is not None:
        from pqboot.render.folder import ReportKind, check_output, publish
        from pqboot.render.sweep import document

        check_output(Path(output), ReportKind.SWEEP)
    records = sweep_records(swept := sweeping.sweep(asked, vary, max_changes))
    if output is not None and any(point.cost for point in swept.points):
        publish(document(swept), Path(output))
    frame = frame_of(records.only(names, keep_empty=True) if names else records)
    main = [*swept.fields, "score"]
    frame.attrs |= {"notes": sweep_notes(swept), "objective": swept.objective, "main": main}
    frame.attrs |= {
        "changes": tabulate(swept.changes).rows,
        "bisected": tabulate(swept.bisected, words).rows,
    }
    return frame
