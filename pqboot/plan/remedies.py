"""The changes to a scenario that make it fit. Each is tried, by planning the changed scenario."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import ROUND_CEILING, Context
from functools import partial
from typing import TypeAlias

import numpy as np

from pqboot.base.errors import InputError
from pqboot.base.numbers import CLOCK_MHZ, DURATION
from pqboot.base.progress import counting
from pqboot.explore.limits import Limit, Miss
from pqboot.model.catalog import name_of
from pqboot.model.stateful import COUNTER
from pqboot.plan.chain import chain_limits
from pqboot.plan.choice import Plan, StagePlan, make_plan
from pqboot.plan.failures import over_limit
from pqboot.plan.figures import ESTIMATES
from pqboot.plan.image_once import is_in_memory, obstacle
from pqboot.plan.policy import load_policy
from pqboot.plan.reasons import Cause, NoShapes, NoSharedSet, NotTested, OverLimit, RuledOut
from pqboot.plan.scenario import Scenario
from pqboot.plan.stage import GROUPS, Scope, Stage, parse_redundancy
from pqboot.plan.target import read_hybrid, read_prehash
from pqboot.plan.timing import stage_record
from pqboot.rom.hardening import DEFAULT, IMAGE_ONCE

Value: TypeAlias = bool | int | float | str | None  # None removes the key

# One change may uncover the next: a limit on code is tested only once the others are met.
_MOST_ROUNDS = 6
_DEADLINES = ("max_verify_ms", "max_install_ms")
BUILT = ("max_code_bytes", "max_stack_bytes", "max_ram_bytes")
SHA256_PREHASH = "SHA2-256"
_MOST_BITS = 256
_MOST_SPEED_UP = 2  # a clock that is faster still is another chip


@dataclass(frozen=True)
class KeyChange:
    place: int | None  # of the stage, or None for a key of the whole chain
    key: str
    value: Value


@dataclass(frozen=True)
class Remedy:
    """With all of `changes`, the stages at `places` fit, and get the sets in `names`."""

    changes: tuple[KeyChange, ...]
    places: tuple[int, ...]
    names: tuple[str, ...]


def _with_key(stage: Stage, key: str, value: Value) -> Stage:
    """Return the stage as it would be if its file had this key."""
    read: object = value
    match key:
        case "clock_mhz":
            key, read = "device", stage.device.changed(clock_mhz=value)
        case "policy":
            read = load_policy(str(value))
        case "prehash":
            read = read_prehash(key, value)
        case "hybrid":
            read = read_hybrid(key, value)
        case "redundancy":
            read = parse_redundancy(value)
        case "schemes" | "hashes":
            read = Scope.model_fields[key].default
    for name, group in GROUPS.items():
        if key in group.model_fields:
            return stage.model_copy(
                update={name: getattr(stage, name).model_copy(update={key: read})}
            )
    return stage.model_copy(update={key: read})


def _changed(scenario: Scenario, changes: Sequence[KeyChange], places: Sequence[int]) -> Scenario:
    stages = {place: scenario.stages[place] for place in places}
    chain: dict[str, object] = {}
    for change in changes:
        if change.place is None:
            chain[change.key] = change.value
        else:
            stages[change.place] = _with_key(stages[change.place], change.key, change.value)
    return scenario.model_copy(update=chain | {"stages": tuple(stages.values())})


def _rounded_up(value: float) -> int | float:
    """Round a value up to three significant digits."""
    rounded = float(Context(3, ROUND_CEILING).create_decimal(repr(float(value))))
    return int(rounded) if rounded.is_integer() else rounded


def _admitting(limit: Limit, figure: float) -> dict[str, Value]:
    """Return the keys and values with which a set that has this figure would pass."""
    if limit.is_least:
        if figure >= 1:
            return {limit.key: math.floor(figure)}
        if limit.key == "overuse_bits":  # No other demand on security can be dropped.
            return {"overuse_bits": None, "overuse_signatures": None}
        return {}
    largest = DURATION.most if limit.key.endswith(("_ms", "_seconds")) else math.inf
    if math.isnan(figure) or figure > largest:
        # No value that a file can give would do, so the key must go. A default has none to remove.
        return {} if limit.default_for else {limit.key: None}
    return {limit.key: math.ceil(figure) if limit.key.endswith("_bytes") else _rounded_up(figure)}


def _miss(plan: StagePlan, why: OverLimit) -> Miss:
    """Return the miss to mend. With one verifier, the set must suit the other stages too."""
    if plan.chain.one_verifier and not why.is_chain:
        others = [each.fitting for each in plan.chain.stages if each.best_alone is not None]
        shared = np.all([plan.options.allowed & plan.options.secure, *others], axis=0)
        if over := over_limit(plan.options, shared):
            return over.miss
    return why.miss


def _lifting(stage: Stage, rule: RuledOut | NoShapes) -> dict[str, Value]:
    """Return the keys that lift a rule. A target is a fact of the bootloader, and stays."""
    match rule.cause if isinstance(rule, RuledOut) else None:
        case Cause.STATEFUL:
            return {"stateful": True}
        case Cause.EITHER_HALF:
            return {"hybrid": "none"}
        case Cause.RANDOMIZERS:
            return {"rapid": COUNTER}
        case Cause.ONCE_NOT_IN_MEMORY:
            return {"copy_to_ram": True}
        case Cause.SUB_TREES:
            return {"redundancy": "independent-keys"}
        case Cause.WEAK_PREHASH | Cause.CAPPED if not stage.target:
            return {"prehash": "SHA2-512"}
    if rule.key == "hardening":
        return {"hardening": DEFAULT}
    if stage.set:
        return {"set": None}
    defaults = {key: Scope.model_fields[key].default for key in ("schemes", "hashes")}
    if narrowed := [key for key, usual in defaults.items() if getattr(stage.scope, key) != usual]:
        return {narrowed[0]: None}
    if rule.key == "policy":
        return {"policy": "any" if stage.policy.name == "nist" else "nist"}
    return {"security_bits": _MOST_BITS} if stage.security_bits > _MOST_BITS else {}


def _next_keys(plan: StagePlan) -> dict[str, Value]:
    match why := plan.failure:
        case OverLimit():
            broken = _miss(plan, why).broken
            if plan.stage.set and any(limit.is_security for limit, _ in broken):
                return {"set": None}  # another set is a smaller step than less security
            return {key: value for each in broken for key, value in _admitting(*each).items()}
        case NotTested():  # To drop any other limit would only hide that it is untested.
            of_signer = (x for x in why.limits if x in plan.options.signer_limits)
            return {limit.key: None for limit in of_signer if not limit.default_for}
        case RuledOut() | NoShapes():
            return _lifting(plan.stage, why)
        case NoSharedSet():
            return {"one_verifier": False}
    return {}


def _next_changes(stages: Sequence[StagePlan], places: Sequence[int]) -> Iterator[KeyChange]:
    for place, plan in zip(places, stages, strict=True):
        for key, value in _next_keys(plan).items():
            yield KeyChange(None if key in Scenario.model_fields else place, key, value)


def _tried(scenario: Scenario, changes: Sequence[KeyChange], places: Sequence[int]) -> Plan | None:
    try:
        return make_plan(
            _changed(scenario, changes, places), with_ruled_out=False, only_deadlines=True
        )
    except InputError:  # such as a digest that the device has no price for
        return None


def _remedy(changes: Sequence[KeyChange], places: Sequence[int], fitted: Plan) -> Remedy:
    names = (name_of(stage.chosen) for stage in fitted.stages if stage.chosen)
    return Remedy(tuple(changes), tuple(places), tuple(names))


def _smallest(plan: Plan, places: Sequence[int]) -> Remedy | None:
    """Return the remedy that moves each limit just as far as the nearest set needs."""
    stages: Sequence[StagePlan] = [plan.stages[place] for place in places]
    made: dict[tuple[int | None, str], KeyChange] = {}
    for _ in range(_MOST_ROUNDS):
        more = {(each.place, each.key): each for each in _next_changes(stages, places)}
        if more.items() <= made.items():  # Nothing new is left to try.
            break
        made |= more
        if not (tried := _tried(plan.scenario, [*made.values()], places)):
            break
        if tried.fits:
            return _remedy([*made.values()], places, tried)
        stages = tried.stages
    return None


def _with_small_builds(plan: Plan, places: Sequence[int]) -> Remedy | None:
    """Return a remedy that suits the small build.

    The nearest set is found before any is built, and so is a fast build that needs more ROM.
    """
    small = [
        KeyChange(place, "optimize", "size")
        for place in places
        if not plan.stages[place].stage.build.optimize
    ]
    if not small or not (tried := _tried(plan.scenario, small, range(len(plan.stages)))):
        return None
    if not (found := _smallest(tried, places)):
        return None
    fitted = _tried(plan.scenario, found.changes, places)
    return _remedy(found.changes, places, fitted) if fitted and fitted.fits else None


def _factor(plan: Plan, remedy: Remedy) -> float:
    """Return the product of the factors by which a remedy raises the limits."""
    factors = []
    for change in remedy.changes:
        limits = plan.scenario if change.place is None else plan.stages[change.place].stage.limits
        if change.key.startswith("max_") and (before := getattr(limits, change.key, None)):
            factors.append(float(change.value or math.inf) / before)
    return math.prod(factors)


def _faster_clock(plan: StagePlan) -> int | float | None:
    """Return the clock at which the nearest set meets its deadlines. Flash is no faster for it."""
    why, stage, chosen = plan.failure, plan.built_stage, plan.shown_set
    if not isinstance(why, OverLimit) or not chosen:
        return None
    if stage.device.platform["memory"] or stage.device.board:  # It would need more wait states.
        return None
    with_flash = stage_record(stage, chosen).time
    without = stage_record(stage.model_copy(update={"flash_bytes_per_second": None}), chosen).time
    speed_ups = []
    for limit, figure in why.miss.broken:
        if limit.key not in _DEADLINES:
            return None
        name = str(ESTIMATES[limit.column])
        flash_ms = getattr(with_flash, name) - getattr(without, name)
        if flash_ms >= limit.value:
            return None
        speed_ups.append((figure - flash_ms) / (limit.value - flash_ms))
    clock_mhz = _rounded_up(stage.device.clock_mhz * max(speed_ups))
    return clock_mhz if max(speed_ups) <= _MOST_SPEED_UP and clock_mhz <= CLOCK_MHZ.most else None


def _prehashing(place: int, stage: Stage) -> list[KeyChange]:
    """Return the change that lets any set hash its image with SHA-256, if the stage is free to."""
    is_free = not stage.prehash and not stage.target
    return [KeyChange(place, "prehash", SHA256_PREHASH)] if is_free else []


def _keeping_the_limits(plan: StagePlan) -> Iterator[KeyChange]:
    """Yield single changes that may make the stage fit, and raise no limit."""
    if plan.stage.set:
        yield KeyChange(plan.place, "set", None)
    elif not plan.stage.stateful:
        yield KeyChange(plan.place, "stateful", True)
    if isinstance(plan.failure, RuledOut) and plan.failure.cause is Cause.ONCE_SET:
        yield from _prehashing(plan.place, plan.stage)
    broken = plan.failure.miss.broken if isinstance(plan.failure, OverLimit) else ()
    keys, stage = {limit.key for limit, _ in broken}, plan.stage
    if "max_ram_bytes" in keys and not stage.build.serial:
        if stage.memory_mapped is None:
            yield KeyChange(plan.place, "memory_mapped", True)
        if not stage.memory_mapped:
            yield KeyChange(plan.place, "serial", True)
    if keys & set(_DEADLINES) and stage.flash_bytes_per_second and not stage.copy_to_ram:
        yield KeyChange(plan.place, "copy_to_ram", True)
    if clock_mhz := _faster_clock(plan):
        yield KeyChange(plan.place, "clock_mhz", clock_mhz)


def _with_a_tested_set(plan: Plan, places: Sequence[int]) -> Remedy | None:
    """Where a set could not be tested, raise the limits for the nearest one that could."""
    changes = []
    for place in places:
        options = plan.stages[place].options
        if isinstance(plan.stages[place].failure, NotTested):
            over = over_limit(options, options.allowed & options.secure)
            for limit, figure in over.miss.broken if over else ():
                changes += [KeyChange(place, *each) for each in _admitting(limit, figure).items()]
    tried = _tried(plan.scenario, changes, places) if changes else None
    return _remedy(changes, places, tried) if tried and tried.fits else None


def _changes_to_once(place: int, stage: Stage, with_prehash: bool) -> Iterator[KeyChange]:
    yield KeyChange(place, "hardening", IMAGE_ONCE)
    if is_in_memory(stage) is False:
        yield KeyChange(place, "copy_to_ram", True)
    if with_prehash:
        yield from _prehashing(place, stage)


def _hashing_once(plan: Plan, places: Sequence[int]) -> Remedy | None:
    """Where a deadline is missed, try "image-once" at each stage that verifies twice and could."""
    failures = (plan.stages[place].failure for place in places)
    missed = (x for why in failures if isinstance(why, OverLimit) for x, _ in why.miss.broken)
    if not any(limit.column in ESTIMATES for limit in missed):
        return None
    stages = {place: plan.stages[place].stage for place in places}
    able = [
        place
        for place, stage in stages.items()
        if stage.hardening == DEFAULT and stage.timed_passes > 1
        if obstacle(stage) in (None, Cause.ONCE_NOT_IN_MEMORY)
    ]
    # A stage that fits by itself keeps the stronger hardening, unless the chain needs the time.
    at_fault = [place for place in able if plan.stages[place].fails_alone]
    ways = (
        tuple(x for place in among for x in _changes_to_once(place, stages[place], with_prehash))
        for with_prehash in (False, True)
        for among in (at_fault, able)
    )
    for changes in filter(None, dict.fromkeys(ways)):
        if (tried := _tried(plan.scenario, changes, places)) and tried.fits:
            return _remedy(changes, places, tried)
    return None


def _of_group(plan: Plan, places: Sequence[int]) -> Iterator[Remedy]:
    if smallest := _smallest(plan, places):
        needs_more_rom = any(change.key in BUILT for change in smallest.changes)
        other = _with_small_builds(plan, places) if needs_more_rom else None
        ways: dict[frozenset[str], Remedy] = {}  # the smallest that changes each set of keys
        for way in sorted(filter(None, (smallest, other)), key=partial(_factor, plan)):
            ways.setdefault(frozenset(change.key for change in way.changes), way)
        yield from ways.values()
    if tested := _with_a_tested_set(plan, places):
        yield tested
    if once := _hashing_once(plan, places):
        yield once
    at_fault = [plan.stages[place] for place in places if plan.stages[place].fails_alone]
    for change in _keeping_the_limits(at_fault[0]) if len(at_fault) == 1 else ():
        is_new = not smallest or smallest.changes != (change,)
        if is_new and (tried := _tried(plan.scenario, [change], places)) and tried.fits:
            yield _remedy([change], places, tried)


def remedies(plan: Plan) -> dict[tuple[int, ...], list[Remedy]]:
    """For each stage that fails, return the smallest change that was found, and any others.

    Where a rule ties the stages together, they are mended as one.
    """
    if plan.fits:
        return {}
    groups: list[tuple[int, ...]] = [(each.place,) for each in plan.stages if each.failure]
    if plan.scenario.one_verifier or chain_limits(plan.scenario):
        groups = [tuple(range(len(plan.stages)))]
    return {each: list(_of_group(plan, each)) for each in counting("Trying changes", groups)}
