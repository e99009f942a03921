"""The profile that meets a file's timings, and the rows that must be left out for one to."""

from collections.abc import Sequence

from pqboot.base.errors import InputError
from pqboot.costs.calibration.fit import Toml, try_predict
from pqboot.costs.calibration.hardware import Stated
from pqboot.costs.calibration.misfit import CLOSE_MISS, MOST_MISS, fuller_fit, refusal, worst_miss
from pqboot.costs.calibration.screening import bare_hashes
from pqboot.costs.calibration.selection import select_model
from pqboot.costs.calibration.timings import Rows, Timing, by_reason
from pqboot.devices.profile import Device, device_from

MOST_JOBS = 100  # Each is held out in turn.
_MOST_REASONS = 4
_SIGNING = ("sign", "keygen")


def priced(timings: Sequence[Timing], device: Device) -> list[Timing]:
    return [timing for timing in timings if try_predict(timing, device)]


def estimate(timings: Sequence[Timing], stated: Stated, head: Toml) -> Device | None:
    """Returns the simplest hardware that meets the timings, if they determine any."""
    if not timings or not (model := select_model(timings, *stated)):
        return None
    simple = device_from(head | model.document(), head["name"])
    if (miss := worst_miss(known := priced(timings, simple), simple)) <= CLOSE_MISS:
        return simple
    fuller = device_from(head | fuller_fit(known, simple, stated), head["name"])
    needed = CLOSE_MISS if miss > MOST_MISS else miss / 2
    return fuller if worst_miss(known, fuller) <= needed else simple


def _fitted(rows: Rows) -> list[Timing]:
    return [timing for timing in rows.timings if timing.use == "fit"]


def _meets(device: Device, timings: Sequence[Timing], miss: float = MOST_MISS) -> bool:
    known = priced(timings, device)
    return not known or worst_miss(known, device) <= miss


def _without_other_signers(rows: Rows, stated: Stated, head: Toml) -> Rows:
    """A signer that keeps its trees, or hashes in parallel, says nothing of a verifier's time."""
    signing = [each for each in _fitted(rows) if each.operation in _SIGNING]
    others = [each for each in _fitted(rows) if each.operation not in _SIGNING]
    if not signing or not (device := estimate(others, stated, head)):
        return rows
    return rows.without(
        [each for each in signing if not _meets(device, [each])],
        "it disagrees with the verifications, as it would if the signer keeps a cache or hashes "
        "in parallel",
    )


def _without_quick_middles(rows: Rows, stated: Stated, head: Toml) -> Rows:
    """A hash's shortest message prices a chain's step, and its longest prices an image.

    A driver that works in batches can beat the line between them, and the line is the safer price.
    """
    middles = [
        each
        for own in bare_hashes(rows.timings).values()
        for each in own
        if own[0].short_hashes and own[0].message_bytes < each.message_bytes < own[-1].message_bytes
        if not each.short_hashes
    ]
    ends = [each for each in _fitted(rows) if each not in middles]
    if not middles or not (device := estimate(ends, stated, head)):
        return rows
    return rows.without(
        [x for x in middles if (try_predict(x, device) or 0) > (1 + CLOSE_MISS) * x.cycles],
        "it is faster than the shortest and the longest message imply, and they price a chain's "
        "step and an image",
    )


def _check_count(rows: Rows) -> None:
    if len(rows.timings) > MOST_JOBS:
        raise InputError(
            f"{len(rows.timings)} timings; at most {MOST_JOBS} are allowed, so average repeats"
        )
    if _fitted(rows):
        return
    if reasons := list(by_reason(rows.left_out))[:_MOST_REASONS]:
        raise InputError("no row can be used: " + "; ".join(reasons))
    if rows.timings:
        raise InputError("no row has use = fit, so there is nothing to fit")
    raise InputError("there is no timing below the header")


def settle(rows: Rows, stated: Stated, head: Toml) -> tuple[Rows, Device]:
    """Returns the rows that can be used and their profile, or refuses rows that contradict."""
    _check_count(rows)
    rows = _without_other_signers(rows, stated, head)
    device = estimate(_fitted(rows), stated, head)
    if device and not _meets(device, _fitted(rows), CLOSE_MISS):
        rows = _without_quick_middles(rows, stated, head)
        device = estimate(_fitted(rows), stated, head)
    if not device:
        raise InputError(
            "these timings cannot tell their constants apart; add sets that differ more, "
            "such as LMS256H10W4 and LMS256H10W8, or a row for each bare hash"
        )
    if not _meets(device, _fitted(rows)):
        raise InputError(refusal(priced(_fitted(rows), device), device, stated))
    return rows, device
