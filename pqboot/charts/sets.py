"""One set closely: where its cycles go, and how it moves with width, overuse and the digest."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle

import numpy as np

from pqboot.charts import style
from pqboot.charts.chart import Bars, Chart, ChartAxis, Curve, Mark, Markers, PointLabel, Rule
from pqboot.devices.pricing import Price
from pqboot.devices.profile import Device
from pqboot.model.catalog import budget_of, name_of
from pqboot.model.counts import Part
from pqboot.model.hash_based import HashBased
from pqboot.model.parameter_set import ParameterSet

_PARTS = {
    Part.MESSAGE: "Message and image",
    Part.FORS: "Few-time signature",
    Part.CHAINS: "Winternitz chains",
    Part.KEY: "Key compression",
    Part.TREE: "Merkle paths",
    Part.MATRIX: "Matrix expansion",
}
_MEAN_TIME = "Mean verification, ms (estimated)"


def _titled(title: str, chosen: ParameterSet) -> str:
    return style.with_cautions(title, [name_of(chosen)])


def breakdown(chosen: ParameterSet, price: Price, device: Device) -> Chart:
    """Return a bar for each part of a price."""
    parts = [part for part in Part if price.hashing.get(part) or price.io.get(part)]
    names = [_PARTS[part] for part in parts]
    hashing = [device.ms(price.hashing.get(part, 0)) for part in parts]
    totals = [device.ms(price.hashing.get(part, 0) + price.io.get(part, 0)) for part in parts]
    rows, marks = range(len(parts)), []
    if parts:
        marks.append(Bars([(i, 0, hashing[i]) for i in rows], style.BLUE, label="Hashing"))
    if any(price.io.values()):
        spans = [(i, hashing[i], totals[i]) for i in rows]
        marks.append(Bars(spans, style.ORANGE, is_hatched=True, label="I/O with the engine"))
    if price.arithmetic:
        names.append("Lattice or number theory")
        totals.append(device.ms(price.arithmetic))
        marks.append(Bars([(len(parts), 0, totals[-1])], style.GREEN, label="Timed as a whole"))
    notes = []
    for row, total in enumerate(totals):
        share = total / device.ms(price.cycles)
        notes.append(PointLabel((total, row), f"{share:.0%}" if share >= 0.005 else "<1%"))
    time = ChartAxis(_titled(_MEAN_TIME, chosen), low=0, high=1.17 * max(totals))
    return Chart(time, ChartAxis("", rows=names), marks, notes=notes)


def winternitz(
    chosen: ParameterSet, curves: Sequence[tuple[Device, Mapping[int, tuple[int, Price]]]]
) -> Chart:
    """Return a curve for each device, from a set's signature bytes and price at each lg_w."""
    lines: list[Curve] = []
    for (device, by_width), (colour, shape, dashes) in zip(curves, cycle(style.SERIES)):
        prices = by_width.values()
        whole = [(size, device.ms(price.cycles)) for size, price in prices]
        lines.append(Curve(whole, colour, dashes, 1.2, shape, label=device.name))
        if len(curves) == 1 and any(any(price.io.values()) for _, price in prices):
            hashing = [(size, device.ms(sum(price.hashing.values()))) for size, price in prices]
            lines.append(Curve(hashing, style.GREY, "--", label="Its hashing alone, without I/O"))
    first = lines[0].points
    labels = [PointLabel(at, f"lg_w={lg_w}") for at, lg_w in zip(first, curves[0][1], strict=True)]
    time = ChartAxis(_MEAN_TIME, is_log=True, margin=0.1)
    if len(curves) == 1:
        time = ChartAxis(_MEAN_TIME, low=0, high=1.15 * max(ms for _, ms in first))
    return Chart(
        ChartAxis(_titled("Signature, bytes (counted)", chosen), margin=0.1), time, lines, labels
    )


def overuse(
    sets: Sequence[ParameterSet], signatures: int | None, security_bits: float | None
) -> Chart:
    """Return security as a key signs more than it was meant to. A stateful key simply runs out."""
    budgets = [math.log2(signatures or budget_of(each)) for each in sets]
    exponents = np.arange(max(0, int(min(budgets)) - 6), max(budgets) + 20.1, 0.25).tolist()
    marks: list[Mark] = []
    highest = security_bits or 0
    for each, (colour, _, dashes) in zip(sets, cycle(style.SERIES)):
        points = [(x, each.security_bits(round(2**x))) for x in exponents if 2**x <= each.capacity]
        marks.append(Curve(points, colour, dashes, 1.8, label=style.short_name(name_of(each))))
        if 0 < len(points) < len(exponents):
            marks.append(Markers(points[-1:], colour, "X", 8))
        highest = max([highest, *(bits for _, bits in points)])
    if signatures:
        marks.append(Rule("x", budgets[0], "Planned"))
    if security_bits:
        marks.append(Rule("y", security_bits))
    title = style.with_cautions("Signatures made with one key", map(name_of, sets))
    return Chart(
        ChartAxis(title, low=exponents[0], high=exponents[-1], of_exponents=True),
        ChartAxis("Classical security, bits (estimated)", low=0, high=1.06 * highest or 1),
        marks,
    )


def distribution(chosen: HashBased, trials: Iterable[int]) -> Chart:
    """Return the chance of each number of chain steps, for signers who try this many digests."""
    lines = []
    for count, (colour, shape, dashes) in zip(trials, cycle(style.SERIES)):
        steps = chosen.steps(count)
        likely = steps.pmf > 1e-5 * steps.pmf.max()
        label = "Ordinary signer" if count == 1 else f"Best of {count:,} trials"
        points = list(zip(steps.values[likely].tolist(), steps.pmf[likely].tolist(), strict=True))
        lines.append(Curve(points, colour, dashes, 1.5, shape, 3, label))
    steps_axis = ChartAxis(_titled("Chain steps in one verification (counted)", chosen))
    return Chart(steps_axis, ChartAxis("Probability (counted)"), lines)
