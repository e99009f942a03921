"""What a design review should hear about a recommendation, beside its figures."""

import math
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from pqboot.devices.engines import Placement
from pqboot.devices.profile import Device
from pqboot.explore.space import ColumnName, Unknown
from pqboot.model.catalog import counted_bits, name_of
from pqboot.model.stateful import COUNTER, RANDOMIZER
from pqboot.plan.choice import StagePlan
from pqboot.plan.image_once import saved_cycles
from pqboot.plan.redundancy import Redundancy
from pqboot.plan.stage import Stage
from pqboot.rom.hardening import IMAGE_ONCE

MOST_ESTIMATE_ERROR = 0.03  # against the run


class Caveat(Enum):
    PROVISIONAL = auto()
    OTHER_VERIFIER = auto()
    PARTIAL_TIME = auto()
    POSSIBLY_FASTER_SET = auto()
    NO_TIME = auto()
    NO_RANGE = auto()
    NOT_RUN = auto()
    ESTIMATE_OFF = auto()
    LEFT_OUT = auto()
    RUN_HAS_EDITS = auto()
    DRIVER_SIZE = auto()
    CLOSE_SECOND = auto()
    HARDENING_LEFT_OUT = auto()
    ONE_PASS = auto()
    IMAGE_ONCE = auto()
    NO_SAVING = auto()
    IDLE_PERIPHERAL = auto()
    UNTIMED_SETS = auto()
    INDEPENDENT_KEYS = auto()
    TWO_LEVELS = auto()
    SUB_TREES = auto()
    COUNTERS = auto()
    RANDOMIZERS = auto()
    TRIALS_UNUSED = auto()
    NEW_TREES = auto()
    NOT_APPROVED = auto()
    WEAK_PREHASH = auto()
    WEAK_DIGEST = auto()
    EITHER_HALF = auto()
    KNOWN_ATTACK = auto()
    CAUTION = auto()
    UNDER_128_BITS = auto()
    GAVE_UP_BUILDING = auto()
    GAVE_UP_CHOOSING = auto()


@dataclass(frozen=True)
class RaisedCaveat:
    """A caveat, with any facts that the stage's own figures do not give."""

    about: Caveat
    other_set: str = ""  # another set, and the time of its check
    other_ms: float | None = None
    unknown: tuple[Unknown, ...] = ()  # why a time is unknown
    possible_gain: float | None = None  # the share by which an untried chain could be better


def _has_edited_prices(device: Device) -> bool:
    return not device.board and device.prices != device.as_measured.prices


def _lacks_the_driver_s_size(stage: Stage) -> bool:
    """Return whether a peripheral was passed over, with a limit that its driver could break."""
    peripheral = stage.profile.peripheral
    if not peripheral or peripheral.use or stage.placement != Placement.NONE:
        return False
    return any(
        getattr(stage.limits, f"max_{size}") and getattr(stage.build, f"other_{size}") is None
        for size in ("code_bytes", "stack_bytes", "ram_bytes")
    )


def _about_the_set(plan: StagePlan) -> dict[Caveat, object]:
    if not (chosen := plan.chosen) or not (record := plan.recommended):
        return {}
    stage, cost, signer = plan.stage, record.cost, record.cost.signer
    assert cost.times and signer
    top, runner_up, verifier = cost.times.verify_ms_high, plan.runner_up, plan.verifier
    other_ms = math.inf if runner_up is None else plan.options["verify_ms_bound"][runner_up]
    pauses = (signer.sign_seconds_max or 0) > (stage.limits.max_sign_seconds or math.inf)
    is_partial, time = plan.options.partial[plan.row], record.time
    is_once, peripheral = stage.hardening == IMAGE_ONCE, stage.profile.peripheral
    built = plan.built_stage
    return {
        Caveat.OTHER_VERIFIER: stage.target and stage.builds,
        Caveat.PARTIAL_TIME: is_partial,
        Caveat.POSSIBLY_FASTER_SET: not is_partial and plan.possibly_faster_set is not None,
        Caveat.NO_TIME: None in (time.check_ms, time.boot_ms),
        Caveat.NO_RANGE: time.check_ms and not time.check_ms_high and not is_partial,
        Caveat.NOT_RUN: verifier and not verifier.cycles and not stage.device.board,
        Caveat.ESTIMATE_OFF: verifier and abs(verifier.estimate_error or 0) > MOST_ESTIMATE_ERROR,
        Caveat.LEFT_OUT: verifier and verifier.left_out,
        Caveat.RUN_HAS_EDITS: verifier and verifier.cycles and _has_edited_prices(stage.device),
        Caveat.DRIVER_SIZE: _lacks_the_driver_s_size(stage),
        Caveat.CLOSE_SECOND: top and other_ms <= top,
        Caveat.HARDENING_LEFT_OUT: time.hardening_ms and not stage.counts_hardening,
        Caveat.ONE_PASS: stage.builds and not stage.build.hardening and stage.passes == 1,
        Caveat.IMAGE_ONCE: is_once,
        Caveat.NO_SAVING: is_once and not saved_cycles(built, built.built_device),
        Caveat.IDLE_PERIPHERAL: is_once and peripheral and "sha256" in peripheral.prices,
        Caveat.UNTIMED_SETS: time.check_ms and plan.untimed.any(),
        Caveat.INDEPENDENT_KEYS: record.redundancy is Redundancy.INDEPENDENT_KEYS,
        Caveat.TWO_LEVELS: record.redundancy is Redundancy.TWO_LEVELS,
        Caveat.SUB_TREES: record.redundancy is Redundancy.SUB_TREES,
        Caveat.COUNTERS: cost.rapid == COUNTER,
        Caveat.RANDOMIZERS: cost.rapid == RANDOMIZER,
        Caveat.TRIALS_UNUSED: stage.trials > cost.trials,
        Caveat.NEW_TREES: signer.lower_keygen_seconds and pauses,
        Caveat.NOT_APPROVED: cost.status != "approved",
        Caveat.WEAK_PREHASH: stage.verifier_prehash
        and chosen.is_weakened_by(stage.verifier_prehash),
        Caveat.WEAK_DIGEST: stage.digest and stage.digest.collision_bits < counted_bits(chosen, 1),
        Caveat.EITHER_HALF: stage.classical_half_is_enough,
        Caveat.KNOWN_ATTACK: chosen.known_attack,
        Caveat.CAUTION: chosen.caution,
        Caveat.UNDER_128_BITS: cost.security_bits < 128 and not stage.classical_half_is_enough,
    }


def _with_its_facts(what: Caveat, plan: StagePlan) -> RaisedCaveat:
    options = plan.options
    match what:
        case Caveat.CLOSE_SECOND | Caveat.POSSIBLY_FASTER_SET:
            row = plan.runner_up if what is Caveat.CLOSE_SECOND else plan.possibly_faster_set
            assert row is not None
            name, ms = name_of(options.table.set_at(row)), float(options["check_ms"][row])
            return RaisedCaveat(what, other_set=name, other_ms=ms)
        case Caveat.NO_TIME if plan.row is not None:
            column: ColumnName = "boot_ms" if np.isnan(options["boot_ms"][plan.row]) else "check_ms"
            its_row = options.table.only(plan.row)
            return RaisedCaveat(what, unknown=tuple(options.why_unknown(column, its_row)))
        case Caveat.UNTIMED_SETS:
            return RaisedCaveat(
                what, unknown=tuple(options.why_unknown("check_ms", plan.untimed)[:1])
            )
        case Caveat.GAVE_UP_CHOOSING if plan.joint:
            return RaisedCaveat(what, possible_gain=plan.joint.unproven)
    return RaisedCaveat(what)


def caveats(plan: StagePlan) -> list[RaisedCaveat]:
    options = plan.options
    is_first = options is plan.chain.stages[0]
    applies = {
        Caveat.PROVISIONAL: plan.stage.target and plan.stage.target.provisional,
        **_about_the_set(plan),
        Caveat.GAVE_UP_BUILDING: (options.footprints.given_up & options.within_limits).any(),
        Caveat.GAVE_UP_CHOOSING: is_first and plan.joint and plan.joint.unproven,
    }
    return [_with_its_facts(each, plan) for each in applies if applies[each]]
