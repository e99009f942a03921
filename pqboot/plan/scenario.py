"""The scenario file: a chip, its boot stages and their limits. docs/scenarios.md has every key."""

import math
from collections.abc import Mapping
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any, TypeAlias

from pydantic import InstanceOf

from pqboot.base import bundled
from pqboot.base.documents import (
    FLAG,
    FORMAT,
    FORMAT_NUMBER,
    TEXT,
    Table,
    plain_keys,
    read_toml,
)
from pqboot.base.errors import InputError, about, quoted, suggestion
from pqboot.base.numbers import (
    CLOCK_MHZ,
    RATE,
)
from pqboot.devices.host import default_signer, signer_at_rate
from pqboot.devices.profile import Device, load_device
from pqboot.model.primitives import FUNCTIONS
from pqboot.model.stateful import COUNTER, RANDOMIZER
from pqboot.plan.policy import load_policy
from pqboot.plan.redundancy import Redundancy
from pqboot.plan.stage import GROUPS, NOT_KEYS, Duration, Size, Stage, parse_redundancy
from pqboot.plan.target import is_none, load_target
from pqboot.plan.targeting import under_target

MOST_STAGES = 32
MOST_COMPARED = 16
DAYS_PER_YEAR = 365  # as in Wagner et al., section 3.3: two a day for 40 years is 29,200


class Scenario(Table):
    format: Annotated[int, FORMAT_NUMBER] = FORMAT
    title: Annotated[str, TEXT]
    description: Annotated[str, TEXT] = ""
    max_total_ms: Duration = None
    max_total_signature_bytes: Size = None
    max_key_storage_bytes: Size = None
    one_verifier: Annotated[bool, FLAG] = False
    compare_devices: tuple[InstanceOf[Device], ...] = ()
    stages: tuple[InstanceOf[Stage], ...]

    def __repr__(self) -> str:
        return f"Scenario({self.title!r}, stages={[stage.name for stage in self.stages]})"

    def on(self, device: Device) -> "Scenario":
        """Return the same boot with every stage on this device.

        A stage's `clock_mhz` is that of its own chip, and any other runs at its profile's clock.
        """
        moved = {"profile": device, "profile_file": None}
        stages = tuple(
            stage if stage.profile == device else stage.on(device).model_copy(update=moved)
            for stage in self.stages
        )
        return self.model_copy(update={"stages": stages})


ScenarioLike: TypeAlias = str | Path | Mapping[str, Any] | Scenario

# Keys that are folded into a Stage's fields. Within each group, a stage's own choice of one side
# replaces the top level's choice of the other.
_RATE_KEYS = ("signatures_per_day", "years")
_ALTERNATIVES = [(("signatures",), _RATE_KEYS), (("signer",), ("signer_hashes_per_second",))]
_TABLES: list[type[Table]] = [*GROUPS.values(), Stage]
STAGE_KEYS = (
    *(key for table in _TABLES for key in table.model_fields if key not in NOT_KEYS),
    *(*_RATE_KEYS, "signer_hashes_per_second", "clock_mhz"),
)
_CHAIN_KEYS = tuple(key for key in Scenario.model_fields if key != "stages")


def _only_changes(device: Mapping[str, Any]) -> bool:
    """Return whether a stage's device is no whole profile, and so changes the scenario's."""
    keys = plain_keys(device).keys()
    return "base" not in keys and not ("clock_mhz" in keys and keys & {*FUNCTIONS, "operations"})


def _inherit(top: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """Return a stage's own keys, with those of the file's top level that it does not replace."""
    inherited = dict(top)
    changes = own.get("device")
    if "device" in top and isinstance(changes, Mapping) and _only_changes(changes):
        own = own | {"device": top["device"], "device_changes": changes}
    for first, second in _ALTERNATIVES:
        for given, replaced in ((first, second), (second, first)):
            if own.keys() & given:
                inherited = {key: value for key, value in inherited.items() if key not in replaced}
        if (keys := inherited | own).keys() & first and keys.keys() & second:
            raise InputError(f"give {first[0]} or {' and '.join(second)}, not both")
    return inherited | own


def _resolved(keys: dict[str, Any], beside: Path) -> dict[str, Any]:
    """Return a stage's keys, with their files loaded and their alternatives folded in."""
    if "device" not in keys:
        raise InputError(
            f"device is missing: give a file, or one of {', '.join(bundled.names('devices'))}"
        )
    if isinstance(named := keys["device"], str | Path):
        is_bundled = str(named).strip().lower() in bundled.names("devices")
        keys["profile_file"] = None if is_bundled else str(named)
    keys["device"] = keys["profile"] = load_device(keys["device"], beside)
    if changes := keys.pop("device_changes", None):
        keys["device"] = keys["profile"] = keys["device"].changed(**changes)
        keys["profile_file"] = None
    if "clock_mhz" in keys:
        clock_mhz = CLOCK_MHZ.real("clock_mhz", keys.pop("clock_mhz"))
        keys["device"] = keys["device"].changed(clock_mhz=clock_mhz)
    keys["policy"] = load_policy(str(keys.get("policy", "nist")), beside)
    keys["accepts_either"] = str(keys.get("hybrid_rule")).strip().lower() == "either"
    if not is_none(named := keys.pop("target", None)):
        keys["target"] = load_target(str(named), beside)
        keys = under_target(keys, keys["target"], Stage.model_fields["security_bits"].default)
    conforming = keys["policy"].conforming
    # A looser policy must lose no option, so it changes a default only where the usual one fails.
    takes_counter = "target" not in keys or keys["target"].takes_counter
    keys.setdefault("rapid", COUNTER if takes_counter or conforming else RANDOMIZER)
    ways = parse_redundancy(keys.get("redundancy", list(Redundancy)))
    # If the policy takes none of them they all stay, and the planner says why that fails.
    keys["redundancy"] = [way for way in ways if way.conforms or not conforming] or ways
    if "signer_hashes_per_second" in keys:
        rate = RATE.real("signer_hashes_per_second", keys.pop("signer_hashes_per_second"))
        keys["signer"] = signer_at_rate(rate)
    keys["signer"] = load_device(keys.get("signer") or default_signer(), beside, "signer")
    if "signatures" not in keys:
        if not all(key in keys for key in _RATE_KEYS):
            raise InputError("signatures is missing: give it, or both signatures_per_day and years")
        # The product is exact, since a float's error could round up to one signature too many.
        per_day, years = (Fraction(str(RATE.real(key, keys.pop(key)))) for key in _RATE_KEYS)
        keys["signatures"] = math.ceil(per_day * years * DAYS_PER_YEAR)
    return keys


def _refuse_unknown(keys: dict[str, Any], known: tuple[str, ...]) -> None:
    for key in keys:
        if key in _CHAIN_KEYS and key not in known:
            raise InputError(f"{key} is about the whole chain: put it above the first [[stage]]")
        if key in ("memory", "peripheral", *FUNCTIONS):
            raise InputError(f"{key} is a key of a device profile: write device.{key} = ...")
        if key == "self_test":
            raise InputError(
                "self_test: a stage does not count the self-test; give what `pqboot rom measure "
                "--self-test` adds as other_code_bytes, and leave room for one more pass"
            )
        if key not in known:
            hint = suggestion(key, known) or " `pqboot init` writes a file with every key."
            raise InputError(f"unknown key {quoted(key)}.{hint}")


def _stage(top: dict[str, Any], table: dict[str, Any], number: int, beside: Path) -> Stage:
    own = {"name": f"Stage {number}"} | plain_keys(table)
    where = f"stage {number} ({quoted(own['name'])})"
    try:
        _refuse_unknown(own, STAGE_KEYS)
        keys = _resolved(_inherit(top, own), beside)
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
    for name, group in GROUPS.items():
        grouped = {key: keys.pop(key) for key in group.model_fields if key in keys}
        keys[name] = group.checked(grouped, where)
    stage = Stage.checked(keys, where)
    with about(where):
        stage = stage.within_its_slots()
    return stage.on(stage.device)


def _listed(key: str, value: Any, most: int) -> list[Any]:
    values = value if isinstance(value, list | tuple) else [value]
    if len(values) > most:
        raise InputError(f"{key}: there are {len(values)}, and at most {most} are allowed")
    return list(values)


def _chain(table: dict[str, Any], beside: Path) -> dict[str, Any]:
    _refuse_unknown(table, (*_CHAIN_KEYS, "stage", *(key for key in STAGE_KEYS if key != "name")))
    tables = _listed("stage", table.pop("stage", []), MOST_STAGES)
    if not tables or not all(isinstance(each, dict) for each in tables):
        raise InputError("stage is missing: give at least one [[stage]] table")
    chain = {key: table.pop(key) for key in _CHAIN_KEYS if key in table}
    compared = _listed("compare_devices", chain.get("compare_devices", []), MOST_COMPARED)
    stages = [_stage(table, each, number, beside) for number, each in enumerate(tables, 1)]
    devices = [load_device(each, beside, "compare_devices") for each in compared]
    return chain | {"stages": stages, "compare_devices": devices}


def load_scenario(scenario: ScenarioLike) -> Scenario:
    """Load a bundled scenario by name, a file, or a dictionary with a file's keys.

    >>> load_scenario("wagner").stages[0].signatures
    29200
    """
    if isinstance(scenario, Scenario):
        return scenario
    if isinstance(scenario, Mapping):
        path, table = Path("scenario"), dict(scenario)
    else:
        path = bundled.locate("scenarios", "scenario", scenario)
        table = read_toml(path, (*_CHAIN_KEYS, *STAGE_KEYS))
    try:
        chain = _chain(plain_keys(table), path.parent)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return Scenario.checked({"title": path.stem} | chain, path)
