"""The sets of the SP 800-230 draft, found again by the rule that chose them.

They are the first for code signing in chrisfenner/slh-dsa-rls, whose print_candidates.sh has the
limits and weights below.
"""

import csv
import math
from collections.abc import Iterator

from pqboot.base import bundled
from pqboot.costs.costing import Workload
from pqboot.costs.recording import cost_record
from pqboot.explore import Search
from pqboot.model.catalog import name_of, parameter_set
from pqboot.studies.figures import Bounded, CountedFigure, Finding, figure

_MOST_BYTES = {128: 4096, 192: 8192, 256: 16384}
_DRAFT_BYTES = {128: 3856, 192: 7752, 256: 14944}


def choices() -> Iterator[Finding]:
    for level, most_bytes in _MOST_BYTES.items():
        found = Search(
            "slh-dsa",
            security_bits=level,
            signatures=2**24,
            max_signature_bytes=most_bytes,
            max_sign_calls=3e9,
            where="verify_calls_mean<=1000",
            score={"signature_bytes": 1, "verify_calls_mean": 1},
        ).run()
        ranked = [name_of(found.table.set_at(row)) for row in found.rows]
        (first, second), draft = found.scores(found.rows[:2]), f"SLH-DSA-SHA2-{level}-24"
        assert first and second
        note = f"Next on the front is {ranked[1]}, whose score is {second / first - 1:.1%} higher."
        place = ranked.index(draft) + 1 if draft in ranked else None
        yield Bounded(CountedFigure(f"The place of {draft}", place), note, place == 1)
        size = parameter_set(ranked[0]).signature_bytes
        yield figure(f"The first set at {level} bits, bytes", _DRAFT_BYTES[level], counted=size)


def firmware_table() -> Iterator[Finding]:
    """Yield the first ten rows of its table for 128 bits and 2^20 signatures, at commit 0845da7."""
    with (bundled.folder("measurements") / "fenner-rls128-fw.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        shape = {key: row[key] for key in ("h", "d", "a", "k", "lg_w")}
        cost = cost_record(parameter_set("slh-dsa", hash="sha2", n=16, **shape), Workload(2**20))
        name = " ".join(f"{key}={value}" for key, value in shape.items())
        assert cost.reserve.signatures_at_112_bits
        yield figure(f"{name}: bytes", int(row["sig_bytes"]), counted=cost.signature_bytes)
        yield figure(f"{name}: sign", int(row["sign_hashes"]), counted=cost.signing.sign_calls)
        yield figure(f"{name}: verify", int(row["verify_hashes"]), counted=cost.verify_calls_mean)
        yield figure(
            f"{name}: log2 of the signatures at 112 bits",
            float(row["log2_sigs_at_112"]),
            held_out=math.log2(cost.reserve.signatures_at_112_bits),
        )
