"""A device profile: the constants that turn a bill of work into cycles."""

from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Annotated, Any, Self, TypeAlias

from pydantic import model_validator

from pqboot.base import bundled
from pqboot.base.documents import (
    FLAG,
    FORMAT,
    FORMAT_NUMBER,
    choices,
    plain_keys,
    read_toml,
    real,
    whole,
)
from pqboot.base.errors import InputError, one_of, quoted, suggestion
from pqboot.base.numbers import CLOCK_MHZ, Range
from pqboot.devices.accuracy import Accuracy
from pqboot.devices.area import StatedArea
from pqboot.devices.board import TimedBoard
from pqboot.devices.deriving import overlay
from pqboot.devices.engines import Kind, Placement
from pqboot.devices.hardware import Hardware, Text, hardware_of
from pqboot.devices.memory import Memory
from pqboot.devices.own_code import BUILDS, OwnCode
from pqboot.devices.peripheral import Peripheral
from pqboot.devices.processors import simulator_error
from pqboot.devices.whole_prices import is_stored_form, migrated
from pqboot.devices.writing import profile_toml
from pqboot.model.catalog import name_of, parameter_set
from pqboot.model.parameter_set import ParameterSet
from pqboot.model.primitives import FUNCTIONS, every_function
from pqboot.model.schemes import SCHEMES
from pqboot.model.work import Bill

_MOST_BASES = 8
PASSES = Range(1, 8)
_OWN_PASSES = 2  # pqboot's verifier makes this many under its default hardening.


class Device(Hardware):
    """A chip's clock and prices, and what is known of their accuracy.

    >>> load_device("wagner-sha2-chain")
    Device('wagner-sha2-chain', 100 MHz, sha256=chain, sha512=software, keccak=software)
    """

    format: Annotated[int, FORMAT_NUMBER] = FORMAT
    name: Text
    description: Text = ""
    clock_mhz: Annotated[float, real(CLOCK_MHZ)]
    schemes: Annotated[tuple[str, ...] | None, choices(SCHEMES)] = None  # of fixed hardware
    approved_only: Annotated[bool, FLAG] = False  # it knows the standards' sets, and no others
    accuracy: Accuracy = Accuracy.model_construct()
    area: StatedArea | None = None
    # Every price is that of one verification. This is how many the timed code makes in a boot.
    passes: Annotated[int | None, whole(PASSES)] = None
    peripheral: Peripheral | None = None
    board: TimedBoard | None = None  # only where a board timed that verifier
    own_code: OwnCode | None = None  # only where it times pqboot's verifier
    # The hardware that `own_code` and `accuracy` are for, where any of it has since been changed.
    measured_with: Hardware | None = None
    # What was said of a base's prices that `measured_with` does not show: an edit to a row, or a
    # price for another platform that happens to be the base's. It outlasts `platforms.priced`.
    stated: dict[str, Any] = {}  # noqa: RUF012  (pydantic copies defaults)
    optimize: str = "speed"  # the build that it prices: `built` sets this, and no file does

    @model_validator(mode="after")
    def _can_be_priced(self) -> Self:
        for key in ("memory", "compiler", "peripheral", "board"):
            if getattr(self, key) and not self.own_code:
                raise InputError(
                    f"{key}: this profile times other code than pqboot's verifier, on which it "
                    "would have no effect; name a base such as cortex-m4, or leave it out"
                )
        return self

    @model_validator(mode="after")
    def _has_software_beside_its_peripheral(self) -> Self:
        if self.peripheral and set(self.kinds.values()) != {Kind.SOFTWARE}:
            raise InputError(
                "peripheral: this profile has a hash engine already; name a base that hashes in "
                "software, such as cortex-m4"
            )
        for function in self.peripheral.prices if self.peripheral else ():
            if function not in self.hashes:
                raise InputError(f"peripheral: {function} needs a table [{function}] as well")
        return self

    @model_validator(mode="after")
    def _is_still_its_board(self) -> Self:
        then = self.as_measured.platform | {"memory": None}
        now = self.platform | {"memory": self.memory}
        if self.board and (key := next((key for key in now if now[key] != then[key]), None)):
            raise InputError(
                f"{key}: this profile was timed {self.board.place}, and its times hold only for "
                f"the processor, flash and compiler that they were taken with; leave {key} as it "
                "is, or run the probes again"
            )
        return self

    @model_validator(mode="after")
    def _rivals_run_its_jobs(self) -> Self:
        kinds = self.as_measured.kinds
        for rival in self.accuracy.rivals:
            for function in rival.keys() & kinds.keys():
                if rival[function].kind == Kind.STREAM != kinds[function]:
                    raise InputError(
                        f"accuracy: rivals: {function} must be of a kind that runs short hashes, "
                        "as the profile's is, and not 'stream'; `pqboot calibrate` writes this "
                        "table, so run it again"
                    )
        return self

    def __repr__(self) -> str:
        units = "".join(f", {function}={kind}" for function, kind in self.kinds.items())
        build = f", built for {self.optimize}" if self.builds else ""
        return f"Device({self.name!r}, {self.clock_mhz:g} MHz{units}{build})"

    def __hash__(self) -> int:
        return hash((self.name, self.clock_mhz, self.optimize))

    @property
    def builds(self) -> tuple[str, ...]:
        """Return the builds of pqboot's verifier that it times. A profile of other code has none.

        Another kind of hash engine, or one for other schemes, needs another driver, and that is
        other code. So is a whole verification whose time a derived profile gives.
        """
        if not self.own_code:
            return ()
        if not self.measured_with:
            return BUILDS
        whole = (name for name, each in self.operations.items() if each.includes_hashing)
        drivers = [(each.kinds, each.accelerates) for each in (self, self.measured_with)]
        return () if drivers[0] != drivers[1] or any(map(_is_own, whole)) else BUILDS

    def own_drivers(self, scheme: str | None) -> set[str]:
        """Return the functions that a scheme drives as it did when `own_code` was measured."""
        measured = (self.measured_with or self).kinds
        same = {function for function, kind in self.kinds.items() if measured.get(function) == kind}
        if scheme and self.accelerates is not None and scheme not in self.accelerates:
            return {function for function in same if not self.kinds[function].takes_over}
        return same

    @property
    def usual_simulator_error(self) -> float | None:
        """Return the error of the simulator on the platform that `own_code` was measured on."""
        measured = self.measured_with or self
        if self.own_code and not self.board and measured.cpu and measured.cpu.has_rules:
            return simulator_error(measured.cpu, measured.memory)
        return None

    @property
    def includes_flash(self) -> bool:
        """Return whether its times have the waits for an image that lies in the chip's flash."""
        return bool(self.memory or self.board)

    @property
    def without_midstates(self) -> frozenset[str]:
        """Return the functions whose constant prefixes a verifier hashes again in every call."""
        return self.cold | self.peripheral.cold if self.peripheral else self.cold

    @property
    def margin(self) -> float:
        """Return the top of a time's range, as a multiple of its estimate."""
        accuracy = self.accuracy.of_build(self.optimize)
        return accuracy.margin * (self.peripheral.range[1] if self.peripheral else 1)

    def placed(self, use: Placement) -> "Device":
        """Return the device with this use of its peripheral, if it has one."""
        if not self.peripheral or self.peripheral.use == use:
            return self
        used = self.peripheral.model_copy(update={"use": use})
        return self.model_copy(update={"peripheral": used})

    def as_used_by(self, bill: Bill) -> "Device":
        """Return the device with only as much of its peripheral as this bill uses."""
        return self.placed(self.peripheral.placement_for(bill)) if self.peripheral else self

    def span(self, estimate: float) -> tuple[float, float] | None:
        """Return where the true time lies, if the profile's error is known."""
        if not (ends := self.accuracy.of_build(self.optimize).span(estimate)):
            return None
        return ends[0] * (
            self.peripheral.range[0] if self.peripheral else 1
        ), estimate * self.margin

    @property
    def is_priced(self) -> bool:
        """Return false if `own_code` is that of another platform. `platforms.priced` mends that."""
        return not self.own_code or (self.measured_with or self).platform == self.platform

    @property
    def code(self) -> str:
        """Return whose code it times: "pqboot" or "other"."""
        return "pqboot" if self.builds else "other"

    @property
    def boot_passes(self) -> int:
        """Return how many times a boot verifies, where nothing but the profile says."""
        return self.passes or (_OWN_PASSES if self.own_code else 1)

    @property
    def as_measured(self) -> "Device":
        """Return the device with the prices that it had when it was measured."""
        if not self.measured_with:
            return self
        return self.model_copy(update=dict(self.measured_with) | {"measured_with": None})

    def built(self, optimize: str) -> "Device":
        """Return the same device, with the prices of this build.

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

    def has_partial_price(self, chosen: ParameterSet) -> bool:
        """Return whether its time for this set is only a lower bound."""
        operation = self.operations.get(name_of(chosen)) if chosen.has_arithmetic else None
        return bool(operation and operation.partial)

    def ms(self, cycles: float) -> float:
        return cycles / self.clock_mhz / 1e3

    def changed(self, **keys: object) -> "Device":
        """Return a copy with other values, given as in a file: `sha256={"block_cycles": 80}`."""
        device = device_from(overlay(self.document(), keys, self.name), self.name)
        return device.built(self.optimize) if device.builds else device

    def document(self) -> dict[str, Any]:
        table = self.model_dump(exclude={"optimize"}, exclude_defaults=True)
        units = {key: {"kind": self.kinds[key]} | u for key, u in table.pop("hashes", {}).items()}
        if self.own_code:  # so that a price which is edited in the file is known to have changed
            table["measured_with"] = (self.measured_with or self).bare_prices()
        return {"format": FORMAT} | table | units

    def to_toml(self) -> str:
        return profile_toml(self.document())


@lru_cache(maxsize=256)
def _built(device: Device, optimize: str) -> Device:
    return device.model_copy(update={"optimize": optimize})


def _is_own(operation: str) -> bool:
    """Return whether pqboot's verifier runs this set. A classical one is another library's."""
    return parameter_set(operation).post_quantum


# In a file, each compression function has a table of its own at the top level.
_KEYS = (*(x for x in Device.model_fields if x not in ("hashes", "optimize")), "base")
RESERVED_KEYS = (*Device.model_fields, *Memory.model_fields, "base", "device", "signer", *FUNCTIONS)
_GENERATED_KEYS = ("measured_with", "stated")

DeviceLike: TypeAlias = str | Path | Mapping[str, Any] | Device


def device_from(
    table: Mapping[str, Any], where: object, beside: Path = Path(), depth: int = 0
) -> Device:
    """Return the profile in a TOML table, which may change another that it names as `base`."""
    table = plain_keys(dict(table))
    if is_stored_form(table):
        table = migrated(table, where)
    if "base" in table:
        if depth >= _MOST_BASES:
            raise InputError(
                f"{where}: base: more than {_MOST_BASES} profiles build on each other; check that "
                "none is its own base"
            )
        base = _load(bundled.locate("devices", "base", str(table.pop("base")), beside), depth + 1)
        table = overlay(base.document(), {"name": f"{base.name} (changed)"} | table, where)
    known = (*_KEYS, *every_function())
    for key in table:
        if key in Memory.model_fields:
            raise InputError(f"{where}: {key} is a key of the flash: write memory.{key} = ...")
        if key not in known:
            hint = suggestion(key, [each for each in known if each not in _GENERATED_KEYS])
            raise InputError(f"{where}: unknown key {quoted(key)}.{hint}")
    others = {key: value for key, value in table.items() if key not in every_function()}
    units = hardware_of(table, where).hashes
    device = Device.checked({"name": "unnamed device"} | others | {"hashes": units}, where)
    if device.measured_with and device.measured_with.prices == device.prices:
        device = device.model_copy(update={"measured_with": None})
    if device.accuracy.simulator_error is None and device.usual_simulator_error:
        error = {"simulator_error": device.usual_simulator_error}
        device = device.model_copy(update={"accuracy": device.accuracy.model_copy(update=error)})
    return device


def _load_file(path: Path, depth: int = 0) -> Device:
    table = plain_keys(read_toml(path, (*_KEYS, *every_function())))
    return device_from({"name": path.stem} | table, path, path.parent, depth)


_load_bundled = cache(_load_file)
forget_bundled = _load_bundled.cache_clear


def _load(path: Path, depth: int = 0) -> Device:
    is_bundled = path.parent == bundled.folder("devices")
    return _load_bundled(path) if is_bundled else _load_file(path, depth)


def load_device(device: DeviceLike, beside: Path = Path(), field: str = "device") -> Device:
    """Load a bundled profile by name, a profile file, or a table with a profile's keys."""
    if isinstance(device, Device):
        return device
    if isinstance(device, Mapping):
        return device_from(device, field, beside)
    path = bundled.locate(
        "devices", field, device if isinstance(device, Path) else str(device), beside
    )
    return _load(path)
