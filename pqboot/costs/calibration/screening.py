"""Rows of a bare hash that would mislead the fit if they were taken as they stand."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from pqboot.costs.calibration.misfit import CLOSE_MISS
from pqboot.costs.calibration.timings import Rows, Timing
from pqboot.model.primitives import SHAKE256, Prehash

# A message's blocks must come out this much cheaper than a longer one's to count as a sign.
_TOO_CHEAP = 0.1
_NOISE = 0.05
_LEAST_OF_A_BLOCK = 0.25  # Fetching an image can make its blocks dearer, but not by more.
_TRUNCATED = ("SHA2-224", "SHA2-512/224", "SHA2-512/256")


def bare_hashes(timings: Iterable[Timing]) -> dict[Prehash, list[Timing]]:
    """Returns the fitted rows of each hash on its own, from the shortest message up."""
    found = defaultdict(list)
    for timing in sorted(timings, key=lambda each: each.message_bytes):
        if isinstance(timing.chosen, Prehash) and timing.use == "fit":
            found[timing.chosen].append(timing)
    return found


def _lacks_padding(hash_: Prehash, timings: Sequence[Timing]) -> bool:
    """A call has a fixed cost, so no message's blocks are cheaper than a longer message's.

    If some seem to be, and none does once the block of padding is left uncounted, then the code
    that was timed did not hash that block.
    """
    block = hash_.primitive.block_bytes
    if any(
        each.padded is not None or each.message_bytes % block or not each.message_bytes
        for each in timings
    ):
        return False

    def cheapest(padding_blocks: int) -> float:
        prices = [each.cycles / (each.message_bytes // block + padding_blocks) for each in timings]
        return min(prices) / prices[-1]

    return cheapest(1) < 1 - _TOO_CHEAP and cheapest(0) > 1 - _NOISE


def _with_padding_settled(rows: Rows) -> Rows:
    for hash_, own in bare_hashes(rows.timings).items():
        if _lacks_padding(hash_, own):
            note = (
                f"The {hash_.name} rows count whole blocks without padding, and were read so: "
                f"{hash_.primitive.block_bytes} bytes are one block. With padding, a short "
                "message's blocks would be cheaper than a long one's. To overrule this, add a "
                "column named padded, with yes in it."
            )
            timings = [replace(x, padded=False) if x in own else x for x in rows.timings]
            rows = Rows(timings, rows.left_out, [*rows.notes, note])
    return rows


def _without_truncated_hashes(rows: Rows) -> Rows:
    """A chip may hash SHA-256 on its engine, and SHA-224 in software."""
    hashes = bare_hashes(rows.timings)
    usual = {each.primitive for each in hashes if each.name not in _TRUNCATED}
    for hash_, own in hashes.items():
        if hash_.name in _TRUNCATED and hash_.primitive in usual:
            rows = rows.without(own, "another row times the full hash that this one truncates")
    return rows


def _without_impossible_short_hashes(rows: Rows) -> Rows:
    """A mistake in such a row would make every hash-based set seem fast."""
    for hash_, (*shorter, longest) in bare_hashes(rows.timings).items():
        block = longest.cycles / hash_.primitive.blocks(longest.message_bytes, 1)
        rows = rows.without(
            [x for x in shorter if x.short_hashes and x.cycles < _LEAST_OF_A_BLOCK * block],
            "it takes far less than one block of the longest message does; check their units",
        )
    return rows


def _with_one_rate(rows: Rows) -> Rows:
    """A function that was timed on long messages alone gets one price, for each byte."""
    fitted = [each for each in rows.timings if each.use == "fit"]
    short = {function for each in fitted for function in each.short_hashes}
    if "keccak" not in short:
        blocks = {each: each.sponge_block_bytes for each in fitted if each.sponge_block_bytes}
        sizes = sorted(blocks.values())
        kept = SHAKE256.block_bytes if SHAKE256.block_bytes in sizes else min(sizes, default=0)
        rows = rows.without(
            [each for each, size in blocks.items() if size != kept],
            f"Keccak's rate is taken from the rows whose hash has blocks of {kept} bytes",
        )
    for hash_, (*shorter, longest) in bare_hashes(rows.timings).items():
        if hash_.primitive.function not in short:
            slowest = (1 + CLOSE_MISS) * longest.cycles / longest.message_bytes
            rows = rows.without(
                [x for x in shorter if slowest * x.message_bytes < x.cycles < longest.cycles],
                "it is too long to show the cost of a short hash, and too short to show the rate",
            )
    return rows


def screened(rows: Rows) -> Rows:
    rows = _without_impossible_short_hashes(_without_truncated_hashes(rows))
    return _with_one_rate(_with_padding_settled(rows))
