"""One build of the verifier: what was chosen, and the C files that follow from that."""

import hashlib
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Annotated, Any, Self, TypeAlias, TypedDict

import jinja2

from pqboot import reference
from pqboot.base.errors import InputError, one_of, quoted
from pqboot.base.records import Field, Name
from pqboot.devices import registers
from pqboot.devices.engines import HARDWARE_KINDS, SHORT_HASH_KINDS, Kind, Placement
from pqboot.devices.memory import Memory
from pqboot.devices.peripheral import Peripheral
from pqboot.devices.pricing import cannot_run
from pqboot.devices.processors import DEFAULT_CPU, PORTABLE_CPU, Compiler, Processor
from pqboot.devices.profile import Device, DeviceLike, load_device
from pqboot.model.catalog import SetLike, name_of, parameter_set
from pqboot.model.parameter_set import ParameterSet
from pqboot.model.primitives import FUNCTIONS, Prehash, Primitive, find_prehash
from pqboot.model.work import MOST_RUN_STEPS, Run
from pqboot.rom.builds import (
    DEFAULT_COMPILER,
    DEFAULT_OPTIMIZE,
    USUAL_OPT_LEVEL,
    Build,
    Optimize,
    OptLevel,
)
from pqboot.rom.features import Features
from pqboot.rom.hardening import DEFAULT, LEVELS, Level
from pqboot.rom.peripheral import DRIVER_FUNCTIONS, PERIPHERAL_HASHES, Share
from pqboot.rom.prefixes import DEFAULT_PREFIX, prefixed
from pqboot.rom.source_files import by_name, hash_paths, verifier_paths

# One kind for every hash of the set, or a kind for each compression function that has an engine.
Engine: TypeAlias = str | Mapping[str, str]


@cache
def templates(package: str) -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader(package),
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def render(name: str, **values: object) -> str:
    return templates("pqboot.rom").get_template(f"{name}.jinja").render(values)


def _kinds_for(chosen: ParameterSet, device: Device) -> dict[str, Kind]:
    """Returns each of the device's units as this set finds it, or refuses a set that it cannot run.

    To a scheme whose chains and paths it does not know, an accelerator is a plain hash engine.
    """
    if refusal := cannot_run(chosen, device):
        raise InputError(
            f"device = {quoted(device.name)}: {refusal}, and not {name_of(chosen)}; choose "
            "another set, or give a processor and an engine in place of the device"
        )
    if device.accelerates is None or chosen.scheme in device.accelerates:
        return device.kinds
    return {key: Kind.ENGINE if kind.takes_over else kind for key, kind in device.kinds.items()}


def _peripheral_of(
    device: Device | None, use: str | None, hashes: Collection[str]
) -> tuple[Placement, Collection[str]]:
    """Returns the placement that was asked for, and the functions that the peripheral has."""
    asked = None if use is None else one_of("peripheral", use, Placement)
    if device is None:
        if hashes and asked is None:
            raise InputError("peripheral_hashes: also give the peripheral, as 'image' or 'all'")
        names = [hashes] if isinstance(hashes, str) else hashes
        offered = [one_of("peripheral_hashes", each, PERIPHERAL_HASHES) for each in names]
        return asked or Placement.NONE, offered or PERIPHERAL_HASHES
    if hashes:
        raise InputError("give a device, or the peripheral's hashes, but not both")
    if device.peripheral:
        return asked or device.peripheral.use or Placement.IMAGE, device.peripheral.prices.keys()
    if asked not in (None, Placement.NONE):
        raise InputError(
            f"peripheral = {quoted(use)}: the profile {device.name} has no [peripheral] table; "
            "add one, or give a processor in place of the device"
        )
    return Placement.NONE, ()


@dataclass(frozen=True)
class Label:
    """The columns with which every result names its design."""

    name: Name
    cpu: Annotated[Processor, Field("Processor")]
    engine: Annotated[str, Field("Engine")]
    hardening: Annotated[str, Field("Hardening")]
    optimize: Annotated[Optimize, Field("Optimized for")]
    compiler: Annotated[Compiler | None, Field("Compiler")]  # unknown for the user's own binary
    opt_level: Annotated[OptLevel | None, Field("Optimization level")]
    prehash: Annotated[str | None, Field("Pre-hash")] = None
    peripheral: Annotated[str | None, Field("On the hash peripheral")] = None
    serial: Annotated[bool | None, Field("Key and signature from serial flash")] = None
    key_slots: Annotated[int | None, Field("Key hashes in fuses")] = None
    self_test: Annotated[bool | None, Field("Power-on self-test")] = None
    elf: Annotated[str | None, Field("The user's own binary")] = None


class DesignOptions(TypedDict, total=False):
    """The options that every function of `pqboot.rom` passes on to `Design.parse`.

    `engine` is one kind for all of the set's hashes, or a mapping such as {"sha256": "chain"},
    which leaves the others in software. `cold` names those that cannot restore a state. A
    `device` gives both, and the processor unless `cpu` names one. With a `prehash`, such as
    "SHA2-384", the verifier hashes the image itself and verifies a signature on the digest.

    `peripheral` gives a vendor's hash unit the "image" or "all" the hashes that it can take, which
    are `peripheral_hashes`: by default "sha256" and "sha512". A `device` gives both of these too,
    and `peripheral` then overrides its `use`.

    With `serial`, the key and the signature come through a read function. With `key_slots`, the key
    is checked against that many hashes in fuses. `self_test` adds a power-on self-test.
    """

    engine: Engine | None
    hardening: str
    cold: Collection[str]
    device: DeviceLike | None
    prehash: str | None
    optimize: str
    compiler: str | None  # "clang" or "gcc". The default is the device's, or else Clang
    opt_level: str | None  # "s" or "2", for -Os or -O2
    peripheral: str | None
    peripheral_hashes: Collection[str]
    serial: bool
    key_slots: int | str
    self_test: bool


@dataclass(frozen=True)
class Design:
    """
    >>> Design.parse("SLH-DSA-SHA2-192s", device="ibex-sha2").label.engine
    'sha256=engine sha512=software'
    """

    chosen: ParameterSet
    build: Build
    kinds: tuple[tuple[str, Kind], ...]  # for each compression function of the set
    hardening: str
    cold: frozenset[str]
    one_state: frozenset[str] = frozenset()  # whose engine holds one hash at a time
    prehash: Prehash | None = None  # which the verifier takes of the image
    prehash_kind: Kind = Kind.SOFTWARE
    memory: Memory | None = None  # from which it is timed, which does not change the binary
    share: Share = field(default_factory=Share)  # of the hashing, which a peripheral takes
    driver_prices: Peripheral | None = None  # which do not change the binary either
    features: Features = field(default_factory=Features)

    def __post_init__(self) -> None:
        if self.level.hashes_image_once and (reason := self._why_not_image_once()):
            raise InputError(
                f"hardening = {quoted(self.hardening)}: needs an image that is hashed with SHA-256 "
                f"in software, and {reason}"
            )

    def _why_not_image_once(self) -> str | None:
        used = self.prehash.primitive if self.prehash else self.chosen.primitives[-1]
        if used.function != "sha256":
            whose = f"the pre-hash is {self.prehash.name}" if self.prehash else None
            whose = whose or f"{name_of(self.chosen)} hashes it with {used.name}"
            may_prehash = self.prehash or self.chosen.frames_message
            remedy = "the pre-hash SHA2-256" if may_prehash else "a set of SHA-256"
            return f"{whose}; take {remedy}, or the hardening 'twice'"
        if self.prehash:
            in_software = not self.prehash_on_engine and not self.share.prehash
        else:
            in_software = used in self.hashes(Kind.SOFTWARE) and not self.share.message
        return None if in_software else "here hardware hashes it; take the hardening 'twice'"

    @classmethod
    def parse(
        cls,
        chosen: SetLike,
        cpu: str | None = None,
        engine: Engine | None = None,
        hardening: str = DEFAULT,
        cold: Collection[str] = (),
        device: DeviceLike | None = None,
        *,
        optimize: str = DEFAULT_OPTIMIZE,
        prehash: str | None = None,
        compiler: str | None = None,
        opt_level: str | None = None,
        peripheral: str | None = None,
        peripheral_hashes: Collection[str] = (),
        serial: bool = False,
        key_slots: int | str = 0,
        self_test: bool = False,
    ) -> Self:
        """A `device` gives `engine` and `cold`, and the processor unless `cpu` names one.

        Unless `opt_level` is "s" or "2", the size build takes -Os and the speed build -O2. On a
        board's profile, each takes the level of its probes.
        """
        chosen = parameter_set(chosen)
        chosen.native()  # RSA and ECDSA are refused here
        functions = list(dict.fromkeys(each.function for each in chosen.primitives))
        digest = None if prehash is None else find_prehash(prehash)
        bulk = [digest.primitive.function] if digest else []
        streams: dict[str, Kind] = {}
        one_state: frozenset[str] = frozenset()
        memory = profile = None
        if device is not None:
            if engine is not None or cold:
                raise InputError("give a device, or an engine and what is cold, but not both")
            profile = load_device(device)
            units = _kinds_for(chosen, profile)
            # A stream unit is known only to hash long messages, so it gets only a pre-hash.
            streams = {key: kind for key, kind in units.items() if kind == Kind.STREAM}
            engine = {key: kind for key, kind in units.items() if kind != Kind.STREAM}
            cpu, cold = profile.cpu if cpu is None else cpu, profile.cold
            one_state, memory = profile.one_state, profile.memory
            compiler = compiler or profile.compiler
            if profile.board:  # Its times are those of the code that its probes had.
                cpu = cpu or PORTABLE_CPU
                levels = profile.board.opt_level
                opt_level = opt_level or getattr(levels, one_of("optimize", optimize, Optimize))
        if not isinstance(engine, Mapping):
            engine = dict.fromkeys(functions + bulk, Kind.SOFTWARE if engine is None else engine)
        kinds = {
            one_of("engine", key, FUNCTIONS): one_of(f"{key} engine", kind, SHORT_HASH_KINDS)
            for key, kind in engine.items()
        }
        share = Share.of(chosen, digest, *_peripheral_of(profile, peripheral, peripheral_hashes))
        if share and {*kinds.values(), *streams.values()} - {Kind.SOFTWARE}:
            raise InputError(
                "a verifier drives an engine or a vendor's peripheral, and not both; leave one out"
            )
        cold = [*cold, *share.every_call_of]  # a peripheral cannot restore a state
        optimize = one_of("optimize", optimize, Optimize)
        if opt_level is None:
            opt_level = USUAL_OPT_LEVEL[optimize]
        return cls(
            chosen,
            Build(
                one_of("cpu", DEFAULT_CPU if cpu is None else cpu, Processor),
                optimize,
                one_of("compiler", compiler or DEFAULT_COMPILER, Compiler),
                one_of("opt_level", opt_level, OptLevel),
            ),
            tuple((function, kinds.get(function, Kind.SOFTWARE)) for function in functions),
            one_of("hardening", hardening, LEVELS),
            frozenset(one_of("cold", each, FUNCTIONS) for each in cold).intersection(functions),
            one_state.intersection(functions),
            prehash=digest,
            prehash_kind=(kinds | streams).get(bulk[0], Kind.SOFTWARE) if bulk else Kind.SOFTWARE,
            memory=memory,
            share=share,
            driver_prices=profile.peripheral if profile and share else None,
            features=Features.parse(serial, key_slots, self_test),
        )

    @property
    def label(self) -> Label:
        units = dict(self.kinds)
        if self.prehash and units.get(self.prehash.primitive.function) != self.prehash_kind:
            units["prehash"] = self.prehash_kind
        kinds, prehash = set(units.values()), self.prehash.name if self.prehash else None
        engine = str(kinds.pop()) if len(kinds) == 1 else " ".join(map("=".join, units.items()))
        return Label(
            name_of(self.chosen),
            self.build.cpu,
            engine,
            self.hardening,
            self.build.optimize,
            self.build.compiler,
            self.build.opt_level,
            prehash,
            str(self.share) if self.share else None,
            self.features.serial or None,
            self.features.key_slots or None,
            self.features.self_test or None,
        )

    @property
    def placement(self) -> Placement:
        return self.share.placement

    @property
    def peripheral_functions(self) -> tuple[str, ...]:
        return self.share.functions

    @property
    def peripheral_hashes(self) -> list[Primitive]:
        """The set's hashes of which the peripheral takes every call."""
        return [x for x in self.chosen.primitives if x.function in self.share.every_call_of]

    @property
    def traits(self) -> dict[str, str]:
        """The options that decide its C, each as a part of a C name."""
        label, spelled = self.label, repr(sorted(self.chosen.native().items())).encode()
        traits = {
            "set": hashlib.sha256(spelled).hexdigest()[:8],
            "hardening": self.hardening,
            "optimize": label.optimize,
            "prehash": label.prehash,
            "engine": label.engine,
            "peripheral": label.peripheral,
            "cold": " ".join(sorted(self.cold)),
            "onestate": " ".join(sorted(self.one_state)),
            "serial": "yes" if label.serial else "no",
            "keyslots": str(self.features.key_slots),
            "selftest": "yes" if label.self_test else "no",
        }
        return {key: "_".join(re.findall(r"\w+", value or "none")) for key, value in traits.items()}

    @property
    def mark(self) -> str:
        """The name of the symbol by which a binary of its sources is known."""
        return "__".join(["pqb_export", *map("_".join, self.traits.items())])

    @property
    def level(self) -> Level:
        return LEVELS[self.hardening]

    @property
    def scheme(self) -> str:
        """Its name in enum pqb_scheme, without the prefix."""
        return str(self.chosen.native()["scheme"])

    @cached_property
    def fields(self) -> dict[str, Any]:
        """The initializer of its pqb_params."""
        return reference.native_fields(self.chosen, self.cold)

    def hashes(self, *kinds: Kind) -> list[Primitive]:
        """The set's hashes that run on any of these kinds of unit. A peripheral is none of them."""
        kind_of = dict(self.kinds)
        own = (each for each in self.chosen.primitives if each not in self.peripheral_hashes)
        return [each for each in own if kind_of[each.function] in kinds]

    def mask(self, *kinds: Kind) -> int:
        return sum(1 << reference.constant(each.name) for each in self.hashes(*kinds))

    @property
    def has_engine(self) -> bool:
        return bool(self.hashes(*HARDWARE_KINDS)) or self.prehash_on_engine

    @property
    def prehash_on_engine(self) -> bool:
        return self.prehash_kind != Kind.SOFTWARE

    @property
    def prehash_of_the_set(self) -> bool:
        """Whether the pre-hash is one of the set's own hashes, and so shares all of its code."""
        if not self.prehash or self.prehash.primitive not in self.chosen.primitives:
            return False
        return self.prehash.primitive.digest_bytes in (None, self.prehash.digest_bytes)

    @property
    def one_state_hashes(self) -> list[Primitive]:
        return [each for each in self.hashes(*HARDWARE_KINDS) if each.function in self.one_state]

    @property
    def has_fast_runs(self) -> bool:
        """Whether runs.c serves the set. It takes whole words, and lacks the masks of SPHINCS+."""
        trees = self.chosen.hash_based
        if trees is None or not self.build.for_speed:
            return False
        return trees.n % 4 == 0 and not (self.fields.get("robust") and self.fields.get("k"))

    @property
    def has_one_block_chains(self) -> bool:
        """Whether each step of a chain is one block of SHA-256 in software."""
        if not self.has_fast_runs or self.chosen.primitives[0] not in self.hashes(Kind.SOFTWARE):
            return False
        fits = self.scheme == "LMS" or (self.scheme == "SLH_DSA" and "sha256" not in self.cold)
        return fits and self.chosen.primitives[0].name == "sha256"

    @property
    def longest_chain(self) -> int:
        """The most steps in any chain, of a one-time key or of a few-time one."""
        lengths = [key.longest_chain for key in self.chosen.one_time_keys]
        return max([0, *lengths, *self.fields.get("graph", {}).get("c", ())])

    @property
    def has_shake_chains(self) -> bool:
        """Whether assembly walks the chains of SHAKE256, whose values are then whole lanes."""
        in_software = [each.name for each in self.hashes(Kind.SOFTWARE)] == ["shake256"]
        has_kernel = self.has_fast_runs and self.build.has_thumb2_kernels and in_software
        if self.longest_chain > MOST_RUN_STEPS:  # The assembly keeps a step's number in one byte.
            return False
        return has_kernel and self.scheme == "SLH_DSA" and self.fields["n"] in (16, 24, 32)

    def takes_over(self, run: Run) -> bool:
        """Whether an engine walks these. Chains use a set's first hash, and paths its last."""
        if run == "chain" and self.chosen.has_long_chains:
            return False
        used = self.chosen.primitives[0 if run == "chain" else -1]
        return bool(self.chosen.hash_based) and run in dict(self.kinds)[used.function].takes_over

    @property
    def form(self) -> str | None:
        """That of its runs, if an accelerator takes any."""
        has_runs = self.takes_over("chain") or self.takes_over("path")
        return registers.form_of(self.chosen) if has_runs else None

    @property
    def restores(self) -> bool:
        """Whether a generic engine's state may have to be read out and written back."""
        return self.chosen.may_keep_midstates and bool(
            self.mask(Kind.ENGINE) & ~self.fields["cold"]
        )

    @property
    def saved_hashes(self) -> list[Primitive]:
        """Those whose midstate a generic engine may have to read out."""
        return self.hashes(Kind.ENGINE) if self.restores else []

    def _config(self) -> str:
        return render(
            "pqboot_config.h",
            design=self,
            scheme=self.scheme,
            restores=self.restores,
            key_hash_bytes=self.chosen.key_hash[1],
            one_state=self.one_state_hashes,
            on_engine=self.hashes(*HARDWARE_KINDS),
            accelerated=self.hashes(*(kind for kind in Kind if kind.takes_over)),
        )

    def primitive_sources(self, *kinds: Kind, portable: bool = False) -> dict[str, str]:
        used = self.hashes(*kinds)
        kind = Kind.ENGINE if self.prehash_on_engine else Kind.SOFTWARE
        if self.prehash and not self.share.prehash and kind in kinds:
            used.append(self.prehash.primitive)
        paths = hash_paths(each.function for each in used)
        return by_name(self.build.files(paths, portable))

    @property
    def drivers(self) -> list[str]:
        """The NAME of each NAME.h that the user writes a driver for."""
        return [*(["peripheral"] if self.share else []), *self.features.drivers]

    @property
    def driver_functions(self) -> list[str]:
        return [*(DRIVER_FUNCTIONS if self.share else ()), *self.features.driver_functions]

    def driver_stub(self) -> dict[str, str]:
        """The files that stand in for the user's drivers."""
        return by_name(f"rom/verifier/{name}_driver.c" for name in self.drivers)

    def driver_model(self) -> dict[str, str]:
        """The files of those drivers in portable software, for the test vectors."""
        paths = [f"rom/selftest/{name}_model.c" for name in self.drivers]
        if self.share:
            paths.append("rom/verifier/sha2_variants.h")
            paths += hash_paths(PERIPHERAL_HASHES)
        return by_name(self.build.files(paths, portable=True))

    def sources(self, portable: bool = False, prefix: str = DEFAULT_PREFIX) -> dict[str, str]:
        """Every file of the verifier by name. These very texts are measured and exported."""
        config = {"pqboot_config.h": self._config(), "engine_registers.h": registers.c_header()}
        if self.features.self_test:
            from pqboot.rom.known_answer import known_answer_source  # which needs the bench

            config["known_answer.c"] = known_answer_source(self.chosen, self.prehash)
        hashes = self.primitive_sources(Kind.SOFTWARE, portable=portable)
        verifier = by_name(self.build.files(verifier_paths(self), portable))
        return prefixed(config | verifier | hashes, prefix)
