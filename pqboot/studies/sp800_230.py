"""The sets of the SP 800-230 draft, found again by the rule that chose them.

They are the first for code signing in chrisfenner/slh-dsa-rls, whose print_candidates.sh has the
limits and weights below.
"""

from collections.abc import Iterator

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
