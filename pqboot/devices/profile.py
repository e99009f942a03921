"""A device profile: the constants that turn a bill of work into cycles."""

import copy
import json
import zlib
from collections.abc import Mapping
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Annotated, Any, Self, TypeAlias

import tomli_w
from pydantic import model_validator

from pqboot.base import bundled
from pqboot.base.documents import (
    FLAG,
    FORMAT,
    FORMAT_NUMBER,
    TEXT,
    Table,
    choice,
    choices,
    field,
    plain_keys,
    read_toml,
    real,
    whole,
)
from pqboot.base.errors import InputError, one_of, quoted, suggestion
from pqboot.base.numbers import CLOCK_MHZ, CYCLES, Range
from pqboot.devices.accuracy import Accuracy
from pqboot.devices.area import StatedArea
from pqboot.devices.engines import Kind
from pqboot.devices.own_code import BUILDS, OwnCode, own_code_toml
from pqboot.devices.processors import Processor
from pqboot.model.catalog import name_of, parameter_set
from pqboot.model.parameter_set import ParameterSet
from pqboot.model.primitives import FUNCTIONS
from pqboot.model.schemes import SCHEMES

_MOST_BASES = 8
PASSES = Range(1, 8)

Cycles: TypeAlias = Annotated[float | None, real(CYCLES)]
Text: TypeAlias = Annotated[str, TEXT]


class Unit(Table):
    """How a device runs one compression function."""

    kind: Annotated[Kind, choice(Kind)] = Kind.SOFTWARE
    restores_state: Annotated[bool, FLAG] = True
    # Hashes that an engine can hold at once. With 1, the verifier buffers the second in RAM.
    states: Annotated[int, whole(Range(1, 2))] = 2
    block_cycles: Cycles = None
    call_cycles: Cycles = None
    load_cycles: Cycles = None
    byte_cycles: Cycles = None
    stream_byte_cycles: Cycles = None
    run_cycles: Cycles = None
    run_byte_cycles: Cycles = None
    step_cycles: Cycles = None
    borrowed: Annotated[bool, FLAG] = False  # scaled from another chip or another hash
    source: Text = ""

    @model_validator(mode="after")
    def _has_its_terms(self) -> Self:
        for term in self.kind.required_terms:
            if getattr(self, f"{term}_cycles") is None:
                raise InputError(
                    f"{term}_cycles is missing: kind = '{self.kind}' needs it; write 0 if another "
                    "of the costs already includes it"
                )
        if not any(self.cycles(term) for term in self.kind.required_terms):
            raise InputError(
                "every price is 0, which would make this hash free; give the cycles that it "
                "takes, such as block_cycles"
            )
        return self

    def cycles(self, term: str) -> float:
        """The price of one. A long message with no price of its own pays that of a short one."""
        price = getattr(self, f"{term}_cycles")
        if price is None and term == "stream_byte":
            price = self.byte_cycles
        return price or 0.0


class Operation(Table):
    """The measured cost of ML-DSA's arithmetic, or of a classical verification."""

    cycles: Annotated[float, real(Range(1, CYCLES.most))]
    includes_hashing: Annotated[bool, FLAG] = False  # all but that of a long message
    partial: Annotated[bool, FLAG] = False  # a lower bound, such as a core without its driver
    source: Text = ""


def _operations(name: str, table: object) -> object:
    if not isinstance(table, dict):
        return table
    return {
        name_of(parameter_set(key)): value if isinstance(value, dict | Table) else {"cycles": value}
        for key, value in table.items()
    }


class Device(Table):
    """
    >>> load_device("wagner-sha2-chain")
    Device('wagner-sha2-chain', 100 MHz, sha256=chain, sha512=software, keccak=software)
    """

    format: Annotated[int, FORMAT_NUMBER] = FORMAT
    name: Text
    description: Text = ""
    clock_mhz: Annotated[float, real(CLOCK_MHZ)]
    cpu: Annotated[Processor | None, choice(Processor)] = None  # for code and stack size
    schemes: Annotated[tuple[str, ...] | None, choices(SCHEMES)] = None  # of fixed hardware
    approved_only: Annotated[bool, FLAG] = False  # it knows the standards' sets, and no others
    accelerates: Annotated[tuple[str, ...] | None, choices(SCHEMES)] = None  # whose runs it takes
    hashes: dict[str, Unit] = {}  # noqa: RUF012  (pydantic copies defaults)
    operations: Annotated[dict[str, Operation], field(_operations)] = {}  # noqa: RUF012
    accuracy: Accuracy = Accuracy.model_construct()
    area: StatedArea | None = None
    # Every price is that of one verification. This is how many the timed code makes in a boot.
    passes: Annotated[int | None, whole(PASSES)] = None
    own_code: OwnCode | None = None  # only where it times pqboot's verifier
    optimize: str = "speed"  # the build that it prices: `built` sets this, and no file does

    @model_validator(mode="after")
    def _own_code_is_its_own(self) -> Self:
        if self.own_code and (self.own_code.checksum != self.checksum or self.accelerates):
            raise InputError(
                "own_code: these prices were generated with another cpu or other hashes, so your "
                "change would have no effect. Write a new profile that names the original as its "
                "base, and make the change there"
            )
        return self

    @model_validator(mode="after")
    def _rivals_run_its_jobs(self) -> Self:
        for rival in self.accuracy.rivals:
            for function in rival.keys() & self.hashes.keys():
                if rival[function].kind == Kind.STREAM != self.hashes[function].kind:
                    raise InputError(
                        f"accuracy: rivals: {function} must be of a kind that runs short hashes, "
                        "as the profile's is, and not 'stream'; `pqboot calibrate` writes this "
                        "table, so run it again"
                    )
        return self

    def __repr__(self) -> str:
        units = "".join(f", {function}={kind}" for function, kind in self.kinds.items())
        build = f", built for {self.optimize}" if self.own_code else ""
        return f"Device({self.name!r}, {self.clock_mhz:g} MHz{units}{build})"

    def __hash__(self) -> int:
        return hash((self.name, self.clock_mhz, self.optimize))

    @property
    def builds(self) -> tuple[str, ...]:
        """Those of pqboot's verifier that it times. A profile of other code has none."""
        return BUILDS if self.own_code else ()

    def built(self, optimize: str) -> "Device":
        """The same device, pricing this build.

        >>> load_device("cortex-m4").built("size").optimize
        'size'
        """
        optimize = one_of("optimize", optimize, BUILDS)
        if not self.builds:
            raise InputError(
                f"optimize = {quoted(optimize)}: {self.name} times other code than pqboot's "
                "verifier, so it has no builds to choose from; leave optimize out, or use a "
                "profile such as cortex-m4"
            )
        return self if optimize == self.optimize else _built(self, optimize)

    @property
    def checksum(self) -> str:
        """Of all that `own_code` stands in for."""
        units = {
            key: [unit.kind, unit.restores_state, unit.states, *map(unit.cycles, Kind.MERKLE.terms)]
            for key, unit in self.hashes.items()
        }
        own = {key: each.cycles for key, each in self.operations.items() if _is_own(key)}
        return f"{zlib.crc32(json.dumps([self.cpu, units, own], sort_keys=True).encode()):08x}"

    @property
    def kinds(self) -> dict[str, Kind]:
        return {function: unit.kind for function, unit in self.hashes.items()}

    @cached_property
    def cold(self) -> frozenset[str]:
        """The compression functions that cannot restore a state."""
        return frozenset(key for key, unit in self.hashes.items() if not unit.restores_state)

    @cached_property
    def one_state(self) -> frozenset[str]:
        """The compression functions whose unit holds one hash at a time."""
        return frozenset(key for key, unit in self.hashes.items() if unit.states == 1)

    def has_partial_price(self, chosen: ParameterSet) -> bool:
        """Whether its time for this set is only a lower bound."""
        operation = self.operations.get(name_of(chosen)) if chosen.has_arithmetic else None
        return bool(operation and operation.partial)

    def ms(self, cycles: float) -> float:
        return cycles / self.clock_mhz / 1e3

    def changed(self, **keys: object) -> "Device":
        """A copy with other values, given as in a file: `sha256={"block_cycles": 80}`."""
        device = device_from(overlay(self.document(), keys), self.name)
        return device.built(self.optimize) if device.builds else device

    def document(self) -> dict[str, Any]:
        table = self.model_dump(exclude={"optimize"}, exclude_defaults=True)
        units = {key: {"kind": self.kinds[key]} | u for key, u in table.pop("hashes", {}).items()}
        return {"format": FORMAT} | table | units

    def to_toml(self) -> str:
        document = self.document()
        rivals = document.get("accuracy", {}).pop("rivals", ())
        own_code = own_code_toml(document.pop("own_code")) if self.own_code else ""
        return tomli_w.dumps(document) + "".join(map(_rival_toml, rivals)) + own_code


@lru_cache(maxsize=256)
def _built(device: Device, optimize: str) -> Device:
    return device.model_copy(update={"optimize": optimize})


def _is_own(operation: str) -> bool:
    """Whether pqboot's verifier runs this set. A classical one is always another library's."""
    return parameter_set(operation).post_quantum


def _rival_toml(rival: Mapping[str, Mapping[str, Any]]) -> str:
    """A line for each function, where tomli_w would spend one on each price."""
    lines = ["", "[[accuracy.rivals]]"]
    for owner, prices in rival.items():
        pairs = ", ".join(f"{key} = {json.dumps(value)}" for key, value in prices.items())
        lines.append(f"{owner if owner in FUNCTIONS else json.dumps(owner)} = {{ {pairs} }}")
    return "\n".join(lines) + "\n"


# In a file, each compression function has a table of its own at the top level.
_KEYS = (*(x for x in Device.model_fields if x not in ("hashes", "optimize")), "base", *FUNCTIONS)

DeviceLike: TypeAlias = str | Path | Mapping[str, Any] | Device


def _changes_code(base: Mapping[str, Any], changes: Mapping[str, Any]) -> bool:
    operations = _operations("operations", changes.get("operations"))
    return (
        any(key in changes for key in (*FUNCTIONS, "accelerates"))
        or str(changes.get("cpu", base.get("cpu"))).lower() != base.get("cpu")
        or (isinstance(operations, dict) and any(map(_is_own, operations)))
    )


def _deeply(base: object, changes: object) -> object:
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {key: _deeply(base.get(key), value) for key, value in changes.items()}


def overlay(base: dict[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    merged = copy.deepcopy(base)
    changes = plain_keys(dict(changes))
    if "own_code" in base and "own_code" in changes:
        changes["own_code"] = _deeply(base["own_code"], changes["own_code"])
    elif "own_code" in base and _changes_code(base, changes):
        for key in ("own_code", "accuracy"):  # neither holds for other code
            merged.pop(key, None)
    if "area" in changes or any(key in changes for key in FUNCTIONS):
        merged.pop("area", None)  # it is that of other hardware
    units = [(changes[key], key in base) for key in FUNCTIONS if isinstance(changes.get(key), dict)]
    # A borrowed price is never given a range, so adding one leaves the others' range true.
    if any(replaces or not plain_keys(unit).get("borrowed") for unit, replaces in units):
        merged.pop("accuracy", None)  # it was measured for other prices
    has_ranges = merged.get("accuracy", {}).keys() & {"worst_error", "rivals"}
    if has_ranges and isinstance(operations := changes.get("operations"), dict):
        merged["accuracy"]["excludes"] = [*merged["accuracy"].get("excludes", ()), *operations]
    for key, value in changes.items():
        if isinstance(value, dict) and isinstance(merged.get(key), dict) and key != "accuracy":
            merged[key] |= _operations(key, value) if key == "operations" else plain_keys(value)
        else:
            merged[key] = value
    return merged


def device_from(
    table: Mapping[str, Any], where: object, beside: Path = Path(), depth: int = 0
) -> Device:
    """The profile in a TOML table, which may change another that it names as its `base`."""
    table = plain_keys(dict(table))
    if "base" in table:
        if depth >= _MOST_BASES:
            raise InputError(
                f"{where}: base: more than {_MOST_BASES} profiles build on each other; check that "
                "none is its own base"
            )
        base = _load_file(
            bundled.locate("devices", "base", str(table.pop("base")), beside), depth + 1
        )
        table = overlay(base.document(), {"name": f"{base.name} (changed)"} | table)
    for key in table:
        if key not in _KEYS:
            raise InputError(f"{where}: unknown key {quoted(key)}.{suggestion(key, _KEYS)}")
    units = {
        key: Unit.checked(table.pop(key), f"{where}: {key}") for key in FUNCTIONS if key in table
    }
    return Device.checked({"name": "unnamed device"} | table | {"hashes": units}, where)


def load_build(device: DeviceLike | None, optimize: str | None) -> Device | None:
    """The device, pricing the build that `optimize` names, if it names one."""
    if device is None and optimize is not None:
        raise InputError(
            f"optimize = {quoted(optimize)}: selects the build to time, and so needs a device; "
            "give one with --device"
        )
    loaded = None if device is None else load_device(device)
    return loaded.built(optimize) if loaded and optimize is not None else loaded


def _load_file(path: Path, depth: int = 0) -> Device:
    return device_from(
        {"name": path.stem} | plain_keys(read_toml(path, _KEYS)), path, path.parent, depth
    )


_load_bundled = cache(_load_file)


def load_device(device: DeviceLike, beside: Path = Path(), field: str = "device") -> Device:
    """A bundled profile by name, a profile file, or a table with a profile's keys."""
    if isinstance(device, Device):
        return device
    if isinstance(device, Mapping):
        return device_from(device, field, beside)
    path = bundled.locate(
        "devices", field, device if isinstance(device, Path) else str(device), beside
    )
    return _load_bundled(path) if path.parent == bundled.folder("devices") else _load_file(path)
