"""One set closely: where its cycles go, and how it moves with width, overuse and the digest."""

from collections.abc import Iterable
from dataclasses import replace

from matplotlib.axes import Axes

from pqboot.base.errors import InputError
from pqboot.base.numbers import SIGNATURES
from pqboot.charts import sets as charts
from pqboot.costs.batches import parse_sets
from pqboot.costs.costing import Costs, Quantity, Workload
from pqboot.devices.pricing import Price, Unpriced
from pqboot.devices.profile import Device, DeviceLike, load_device
from pqboot.model.catalog import SetLike, hash_based_set, name_of, parameter_set
from pqboot.model.parameter_set import ParameterSet
from pqboot.model.rapid import check_trials
from pqboot.platforms import priced
from pqboot.plot.axes import draw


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
    return draw(charts.breakdown(chosen, _mean_price(chosen, job, device), device), ax)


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
    return draw(charts.winternitz(chosen, curves), ax)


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
    return draw(charts.overuse(chosen, planned, security_bits), ax)


def distribution(set: SetLike, trials: Iterable[int] = (1,), ax: Axes | None = None) -> Axes:
    """Draw the exact chance of each number of chain steps, for signers who try this many digests.

    >>> len(distribution("LMS256H15W4", trials=[1, 1000]).lines)
    2
    """
    chosen, trials = hash_based_set(set), list(trials)
    check_trials(max(trials, default=1), [chosen])
    return draw(charts.distribution(chosen, trials), ax)
