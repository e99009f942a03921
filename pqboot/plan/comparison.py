"""One scenario on several devices: what would other hardware buy, and would the choice change?"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, NamedTuple

from pqboot.base.errors import InputError
from pqboot.base.progress import counting
from pqboot.base.records import Field, counted, estimated
from pqboot.base.workers import on_all_cores
from pqboot.devices.names import distinct
from pqboot.devices.profile import Device, DeviceLike, load_device
from pqboot.plan.assumptions import Assumptions, assumptions
from pqboot.plan.choice import Plan, make_plan
from pqboot.plan.reasons import Failure, Fit
from pqboot.plan.scenario import Scenario, ScenarioLike
from pqboot.plan.timing import StageCost, stage_record


@dataclass(frozen=True)
class OnDevice:
    stage: Annotated[str, Field("Stage")]
    device: Annotated[str, Field("Device")]
    clock_mhz: Annotated[float, Field("Clock", "MHz")]
    code: Annotated[str, Field("Whose code")]
    hardening: Annotated[str, Field("Hardening")]
    passes: Annotated[int, Field("Passes")]
    verdict: Annotated[Fit, Field("Verdict")]
    assuming: Annotated[Assumptions, Field("Assuming")]
    name: Annotated[str | None, Field("Best set there")]
    signature_bytes: Annotated[int | None, counted("Signature", "bytes")]
    check_ms: Annotated[float | None, estimated("Time", "ms")]
    same_set_ms: Annotated[float | None, estimated("Our set there", "ms")]
    speed_up: Annotated[float | None, estimated("Speed-up")]
    set_changes: Annotated[bool | None, Field("Set changes")]
    boot_ms: Annotated[float | None, estimated("At boot", "ms", "Of the nearest set, if none fits")]
    gate_equivalents: Annotated[int | None, estimated("Gate equivalents")]
    note: Annotated[Failure | None, Field("Note")]
    profile: Device = field(repr=False)
    stored_signature_bytes: Annotated[int | None, counted("Signature", "bytes")] = None


class OtherDevice(NamedTuple):
    device: Device
    name: str


def _check_ms(record: StageCost | None) -> float | None:
    return record.time.check_ms if record else None


def _rows(base: Plan, other: Plan) -> Iterator[OnDevice]:
    for own, there in zip(base.stages, other.stages, strict=True):
        stage, shown = there.built_stage, there.shown
        record, is_same = there.recommended, there.chosen == own.chosen
        same_set = record if is_same or not own.chosen else stage_record(stage, own.chosen)
        own_ms, best_ms = _check_ms(own.recommended), _check_ms(record)
        yield OnDevice(
            own.stage.name,
            stage.device.name,
            stage.device.clock_mhz,
            f"pqboot, {stage.builds[0]}" if stage.builds else "other",
            stage.hardening,
            stage.timed_passes,
            there.verdict,
            assumptions(there),
            record.cost.name if record else None,
            record.cost.signature_bytes if record else None,
            best_ms,
            _check_ms(same_set) if own.chosen else None,
            own_ms / best_ms if own_ms and best_ms else None,
            not is_same if record else None,
            shown.time.boot_ms if shown else None,
            stage.device.area.gate_equivalents if stage.device.area else None,
            there.failure,
            stage.device,
            record.stored_signature_bytes if record else None,
        )


def other_devices(scenario: Scenario, devices: Iterable[Device]) -> list[OtherDevice]:
    """Return those of the devices that would make another scenario, each with a name of its own."""
    stages = scenario.stages
    # Where the stages have several devices, even one of those makes another scenario.
    others = [
        x for x in dict.fromkeys(devices) if any(x not in (s.profile, s.device) for s in stages)
    ]
    # The scenario's own devices go first, so that no other is shown under one of their names.
    own = [stage.profile for stage in stages if stage.profile not in others]
    names = [each.name for each in distinct([*own, *others])[len(distinct(own)) :]]
    return list(map(OtherDevice, others, names))


def comparison(plan: Plan, others: Sequence[OtherDevice]) -> list[OnDevice]:
    """Return a row for each stage on each device, with the scenario's own device first."""

    def column(other: OtherDevice) -> list[OnDevice]:
        there = make_plan(plan.scenario.on(other.device), with_ruled_out=False, only_deadlines=True)
        return [replace(row, device=other.name) for row in _rows(plan, there)]

    label = "Comparing devices"
    if len(plan.stages) == 1:
        theirs = on_all_cores(label, column, others)
    else:  # A long chain's plan takes much memory, so only one is held at a time.
        theirs = list(map(column, counting(label, others)))
    columns = list(_rows(plan, plan)), *theirs
    return [row for rows in zip(*columns, strict=True) for row in rows]


def comparison_records(scenario: ScenarioLike, devices: Iterable[DeviceLike]) -> list[OnDevice]:
    loaded = [load_device(device) for device in devices]
    plan = make_plan(scenario, with_ruled_out=False, only_deadlines=True)
    if not (compared := loaded or plan.scenario.compare_devices):
        raise InputError("device is missing: give one or more, or compare_devices in the scenario")
    return comparison(plan, other_devices(plan.scenario, compared))
