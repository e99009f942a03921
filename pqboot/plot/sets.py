"""One set closely: where its cycles go, and how it moves with width, overuse and the digest."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator

from pqboot.base.errors import InputError
from pqboot.base.numbers import SIGNATURES
from pqboot.costs.batches import parse_sets
from pqboot.costs.costing import Costs, Quantity, Workload
from pqboot.devices.pricing import Price, Unpriced
from pqboot.devices.profile import Device, DeviceLike, load_device
from pqboot.model.catalog import SetLike, budget_of, hash_based_set, name_of, parameter_set
from pqboot.model.counts import Part
from pqboot.model.parameter_set import ParameterSet
from pqboot.model.rapid import check_trials
from pqboot.platforms import priced
from pqboot.plot import style
from pqboot.plot.labels import along, place_labels

_PARTS = {
    Part.MESSAGE: "Message and image",
    Part.FORS: "Few-time signature",
    Part.CHAINS: "Winternitz chains",
    Part.KEY: "Key compression",
    Part.TREE: "Merkle paths",
    Part.MATRIX: "Matrix expansion",
}
_SUPERSCRIPTS = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")


def _mean_price(chosen: ParameterSet, workload: Workload, device: Device) -> Price:
    check_trials(workload.trials, [chosen])
    try:
        return Costs(chosen, replace(workload, device=device)).verify_price("mean")
    except Unpriced as reason:
        raise InputError(f"set = {name_of(chosen)!r}: it has no time, since {reason}") from None


def breakdown(
    set: SetLike,
    device: DeviceLike,
    ax: Axes | None = None,
    *,
    signatures: Quantity | None = None,
    message_bytes: Quantity = 32,
    prehash: str | None = None,
    trials: Quantity = 1,
    rapid: str | None = None,
) -> Axes:
    """Draw where the mean verification's time goes. The keywords are those of `cost`.

    >>> [label.get_text() for label in breakdown("LMS256H15W4", "ibex-sha2").get_yticklabels()]
    ['Message and image', 'Winternitz chains', 'Key compression', 'Merkle paths']
    """
    chosen = parameter_set(set)
    job = Workload.parse(signatures, message_bytes, prehash, trials=trials, rapid=rapid)
    device = priced(load_device(device))
    return draw_breakdown(_mean_price(chosen, job, device), device, ax)


def draw_breakdown(price: Price, device: Device, ax: Axes | None) -> Axes:
    """Draw a bar for each part of a price."""
    per_ms = 1e3 * device.clock_mhz
    parts = [part for part in Part if price.hashing.get(part) or price.io.get(part)]
    names = [_PARTS[part] for part in parts]
    hashing, io = (
        np.array([side.get(part, 0) for part in parts]) / per_ms
        for side in (price.hashing, price.io)
    )
    ax = style.prepared(ax, "Mean verification, ms (estimated)", "")
    ax.grid(False, axis="y")
    totals = list(hashing + io)
    bars = partial(ax.barh, height=0.6)
    if parts:
        bars(names, hashing, color=style.BLUE, label="Hashing")
    if io.any():
        hatched = partial(bars, color=style.ORANGE, hatch="//", edgecolor="white", lw=0)
        hatched(names, io, left=hashing, label="I/O with the engine")
    if price.arithmetic:
        totals.append(price.arithmetic / per_ms)
        bars(["Lattice or number theory"], totals[-1], color=style.GREEN, label="Timed as a whole")
    for place, total in enumerate(totals):
        share = total * per_ms / price.cycles
        text = f"{share:.0%}" if share >= 0.005 else "<1%"
        ax.annotate(
            text, (total, place), (4, 0), textcoords="offset points", va="center", fontsize=8.5
        )
    ax.set_xlim(0, 1.12 * max(totals))
    ax.invert_yaxis()
    style.legend_above(ax)
    return ax


def winternitz(
    set: SetLike,
    *devices: DeviceLike,
    ax: Axes | None = None,
    signatures: Quantity | None = None,
    message_bytes: Quantity = 32,
    prehash: str | None = None,
    trials: Quantity = 1,
    rapid: str | None = None,
) -> Axes:
    """Draw size against time as lg_w runs from 1 to 8, the other parameters staying as they are.

    >>> len(winternitz("LMS256H15W4", "ibex-software", "ibex-sha2-chain").get_legend().texts)
    2
    """
    chosen = hash_based_set(set)
    if not devices:
        raise InputError("devices: give at least one")
    job = Workload.parse(signatures, message_bytes, prehash, trials=trials, rapid=rapid)
    sets = {lg_w: chosen.with_lg_w(lg_w) for lg_w in range(1, 9)}
    curves = [
        (device, {w: (x.signature_bytes, _mean_price(x, job, device)) for w, x in sets.items()})
        for device in map(priced, map(load_device, devices))
    ]
    return draw_widths(curves, ax)


def draw_widths(
    curves: Sequence[tuple[Device, Mapping[int, tuple[int, Price]]]], ax: Axes | None
) -> Axes:
    """Draw a curve for each device, from a set's signature bytes and price at each lg_w."""
    ax = style.prepared(ax, "Signature, bytes (counted)", "Mean verification, ms (estimated)")
    obstacles: list[tuple[float, float]] = []
    labels: list[tuple[float, float, str]] = []
    for (device, by_width), (colour, marker, dashes) in zip(curves, cycle(style.SERIES)):
        sizes, prices = zip(*by_width.values(), strict=True)
        times = [device.ms(price.cycles) for price in prices]
        label = f" {device.name}"
        ax.plot(sizes, times, dashes, marker=marker, color=colour, ms=4.5, lw=1.2, label=label)
        if len(curves) == 1 and any(prices[0].io.values()):
            hashing = [device.ms(sum(price.hashing.values())) for price in prices]
            label = "Its hashing alone, without I/O"
            ax.plot(sizes, hashing, "--", color=style.GREY, lw=1, label=label)
        labels = labels or list(zip(sizes, times, (f"lg_w={x}" for x in by_width), strict=True))
        obstacles += along(np.c_[sizes, times])
    ax.margins(0.1)
    if len(curves) > 1:
        style.log_scale(ax, "y")
    else:
        ax.set_ylim(0, 1.15 * max(times))
    ax.xaxis.set_major_formatter("{x:,.0f}")
    style.legend_above(ax, 2)
    place_labels(ax, labels, obstacles)
    return ax


def overuse(
    *sets: SetLike | Iterable[SetLike],
    signatures: Quantity | None = None,
    security_bits: float | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw security as a key signs more than it was meant to. A stateful key simply runs out.

    >>> overuse("SLH-DSA-SHA2-128-24").get_ylabel()
    'Classical security, bits (estimated)'
    """
    chosen = parse_sets(sets)
    planned = SIGNATURES.integer("signatures", signatures) if signatures else None
    budgets = [math.log2(planned or budget_of(each)) for each in chosen]
    exponents = np.arange(max(0, int(min(budgets)) - 6), max(budgets) + 20.1, 0.25)
    ax = style.prepared(ax, "Signatures made with one key", "Classical security, bits (estimated)")
    for each, (colour, _, dashes) in zip(chosen, cycle(style.SERIES)):
        usable = exponents[2.0**exponents <= each.capacity]
        bits = [each.security_bits(round(2.0**exponent)) for exponent in usable]
        ax.plot(usable, bits, dashes, color=colour, lw=1.8, label=style.short_name(name_of(each)))
        if 0 < len(usable) < len(exponents):
            ax.plot(usable[-1], bits[-1], "X", color=colour, ms=8, zorder=4)
    if signatures:
        ax.axvline(budgets[0], color=style.GREY, lw=1, ls=":", label="Planned")
    if security_bits:
        ax.axhline(security_bits, color=style.GREY, lw=1, ls=":", zorder=1)
    ax.set_xlim(exponents[0], exponents[-1])
    ax.set_ylim(0, 1.06 * ax.dataLim.y1)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 4, 5, 10]))
    ax.xaxis.set_major_formatter(
        FuncFormatter(lambda value, _: "2" + f"{value:.0f}".translate(_SUPERSCRIPTS))
    )
    style.legend_above(ax, 2)
    return ax


def distribution(set: SetLike, trials: Iterable[int] = (1,), ax: Axes | None = None) -> Axes:
    """Draw the exact chance of each number of chain steps, for signers who try this many digests.

    >>> len(distribution("LMS256H15W4", trials=[1, 1000]).lines)
    2
    """
    chosen, trials = hash_based_set(set), list(trials)
    check_trials(max(trials, default=1), [chosen])
    ax = style.prepared(ax, "Chain steps in one verification (counted)", "Probability (counted)")
    for count, (colour, marker, dashes) in zip(trials, cycle(style.SERIES)):
        steps = chosen.steps(count)
        likely = steps.pmf > 1e-5 * steps.pmf.max()
        label = "Ordinary signer" if count == 1 else f"Best of {count:,} trials"
        values, chances = steps.values[likely], steps.pmf[likely]
        ax.plot(values, chances, dashes, marker=marker, ms=3, color=colour, label=label)
    style.legend_above(ax)
    return ax
