"""Kampanakis, Panburana, Curcio, Shroff and Alam (2021), beyond their verification times."""

import csv
import math
from collections.abc import Iterator

import numpy as np

from pqboot.base import bundled
from pqboot.costs.calibration.fit import solve
from pqboot.devices.pricing import price_bill
from pqboot.devices.profile import load_device
from pqboot.model import work
from pqboot.model.catalog import entries, hash_based_set, parameter_set
from pqboot.model.hash_based import HashBased
from pqboot.model.primitives import SHA256
from pqboot.studies.figures import CountedFigure, Finding, bounded, costs_of, figure

_HZ = 2.2e9


def _table_2() -> list[tuple[HashBased, dict[str, str]]]:
    text = (bundled.folder("measurements") / "kampanakis-table-2.csv").read_text("utf-8")
    return [(hash_based_set(row["set"]), row) for row in csv.DictReader(text.splitlines())]


def sizes() -> Iterator[Finding]:
    """Their signature sizes are in a chart, so only the text's claims have a figure to meet."""
    theirs = (pair for pair in entries().items() if pair[1].source.startswith("Kampanakis"))
    named = {entry.name: chosen for chosen, entry in theirs}
    lms = [chosen for chosen in named.values() if chosen.stateful]
    spx = [chosen.signature_bytes for chosen in named.values() if not chosen.stateful]
    most, least = max(chosen.signature_bytes for chosen in lms), min(spx)
    yield bounded(
        CountedFigure("Largest LMS or HSS signature, bytes", most), "below 8 KB", most < 8000
    )
    yield bounded(
        CountedFigure("Smallest SPHINCS+ signature, bytes", least), "over 10 KB", least > 10000
    )
    yield figure("Largest SPHINCS+ signature, bytes", 23000, counted=max(spx), note='"Almost 23KB"')
    pairs = ((each, parameter_set(each.spec.replace("n=32", "n=24"))) for each in lms)
    gain = min(100 - 100 * short.signature_bytes / full.signature_bytes for full, short in pairs)
    yield bounded(
        CountedFigure("Least saving from n = 24 in LMS, per cent", gain), "over 25%", gain > 25
    )
    for chosen, row in _table_2():
        if row["set"] in ("LMS256H15W4", "HSS256L3oW8", "SPX192H15w16", "SPX256H15w16"):
            what, published = f"{row['set']} public key, bytes", int(row["public_key_bytes"])
            yield figure(what, published, counted=chosen.public_key_bytes)
    for name, each in named.items():
        yield CountedFigure(f"{name} signature, bytes", each.signature_bytes)


def deviations() -> Iterator[Finding]:
    """The spread that digests alone give. Theirs includes the noise of a cloud machine."""
    for chosen, row in _table_2():
        steps, costs = chosen.steps(), costs_of(chosen, "xeon")
        cycles = costs.verify_price("max").cycles - costs.verify_price("mean").cycles
        per_step = cycles / (steps.most - steps.mean)
        spread = math.sqrt(float((steps.pmf * (steps.values - steps.mean) ** 2).sum())) * per_step
        published = 1e3 * float(row["verify_deviation_mcycles"])
        yield figure(f"{row['set']}, kilocycles", published, held_out=spread / 1e3)


def signer() -> Iterator[Finding]:
    """Their LMS signer keeps traversal state of unstated size, which the model cannot speak to."""
    spx = [(chosen, row) for chosen, row in _table_2() if not chosen.stateful]
    blocks = np.array([work.compressions(costs_of(chosen).sign_bill()) for chosen, _ in spx])
    cycles = np.array([1e6 * float(row["sign_mcycles"]) for _, row in spx])

    def per_block(kept: np.ndarray) -> float:
        return float(solve((blocks / cycles)[kept, None], np.ones(kept.sum()))[0][0])

    places, xeon = np.arange(len(spx)), load_device("xeon")
    of_all = per_block(places >= 0)
    for place, (chosen, row) in enumerate(spx):
        what, published = f"{row['set']} signing, megacycles", cycles[place] / 1e6
        held_out = per_block(places != place) * blocks[place] / 1e6
        yield figure(what, published, fitted=of_all * blocks[place] / 1e6, held_out=held_out)
        what, published = f"{row['set']} key generation, ms", 1e3 * float(row["keygen_seconds"])
        keygen_ms = 1e3 * of_all * work.compressions(chosen.keygen_work()) / _HZ
        yield figure(what, published, held_out=keygen_ms)
    at_odds = "At odds with the paper's own HSS rows, which hold these trees"
    for lms, row in _table_2():
        if lms.stateful:
            # Their key generation builds the first tree of every level.
            levels = zip(lms.cached_heights, reversed(lms.one_time_keys), strict=True)
            trees = (hash_based_set(f"LMS256H{h}W{wots.lg_w}") for h, wots in levels)
            seconds = sum(price_bill(tree.keygen_work(), xeon).cycles for tree in trees) / _HZ
            what, published = f"{row['set']} key generation, s", float(row["keygen_seconds"])
            yield figure(what, published, held_out=seconds, note=None if lms.trees > 1 else at_odds)


def wide_trees(height: int = 20, n: int = 32) -> Iterator[Finding]:
    """Section 4.2: trees with 2^y children to a node, against a binary one with as many leaves."""

    def nodes(y: int) -> float:
        return ((1 << height + y) - 1) / ((1 << y) - 1)

    for y, extra_bytes, millions, megabytes in ((2, 300, 1.4, 20), (3, 850, 1.2, 25)):
        tree, path = f"{2**y}-ary tree", (2**y - 1) * height / y
        note = "The paper says smaller; the path is longer" if y == 3 else None
        added, saved = (path - height) * n, (nodes(1) - nodes(y)) * n / 1e6
        yield figure(f"{tree}: signature bytes added", extra_bytes, counted=added, note=note)
        yield figure(f"{tree}: nodes, millions", millions, counted=nodes(y) / 1e6)
        yield figure(f"{tree}: storage saved, MB", megabytes, counted=saved)
        yield figure(f"{tree}: compressions for a node", 3, counted=SHA256.blocks(22 + 2**y * n, n))
