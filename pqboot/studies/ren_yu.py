"""The published sets of BGS-CC, from BlockstreamResearch/SPHINCS-Parameters at 0f7a7f8.

The paper grinds for a digest by rejection, and pqboot for zero bits. So each row's delta is turned
into the bits that it adds, and its calls to hash the message are added to those of the graph.
"""

import csv
import math
from collections.abc import Iterator

from pqboot.base import bundled
from pqboot.model.bgs import Bgs
from pqboot.model.coverage import SumCode
from pqboot.model.grids import ceil_div
from pqboot.studies.figures import Finding, figure

_N = 16


def _findings(row: dict[str, str]) -> Iterator[Finding]:
    h, r, b, u, delta = (int(row[key]) for key in ("h", "r", "b", "u", "delta"))
    code = SumCode(tuple(map(int, row["c"].split())), int(row["E"]))
    key, name = Bgs.of(code, r, b, u, zero_bits=0), f"{row['source']}, h = {h}"
    word_bits = (code.words**r - 1).bit_length()
    accepted = delta * code.words**r / 2 ** (32 + word_bits)
    digests = ceil_div(32 + h + b + u + r * key.l + word_bits, 8 * _N)
    tries = math.ceil((1 + (digests - 1) * delta / 2**32) / accepted)
    ours = {
        "fts_bytes": key.signature_bytes(_N),
        "sign_calls": key.graph_calls + tries,
        "verify_calls": key.verify_calls + digests,
        "bits": key.security_bits(h, 2 ** int(row["log2_signatures"])) - math.log2(accepted),
    }
    for column, count in ours.items():
        if row[column]:
            what = {"fts_bytes": "bytes of the few-time part"}.get(column, column.replace("_", " "))
            basis = "held_out" if column == "bits" else "counted"  # Security is an estimate.
            yield figure(f"{name}: {what}", float(row[column]), **{basis: count})


def published_sets() -> Iterator[Finding]:
    """Yield the figures of the rows that have one key for each leaf, as pqboot's sets do."""
    with (bundled.folder("measurements") / "bgs-cc.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["K"] == "1"]
    for row in rows:
        yield from _findings(row)
