"""One stage of a boot: an image, the key that signs it, and what is asked of both."""

import re
from dataclasses import replace
from typing import Annotated, Self, TypeAlias

from pydantic import InstanceOf, model_validator

from pqboot.base.documents import (
    FLAG,
    TEXT,
    Table,
    choice,
    choices,
    field,
    real,
    whole,
)
from pqboot.base.errors import InputError, one_of
from pqboot.base.numbers import (
    BYTES,
    CALLS,
    DURATION,
    RATE,
    SECURITY_BITS,
    SIGNATURES,
    TRIALS,
    Range,
)
from pqboot.costs.costing import Workload
from pqboot.costs.key_checks import KeyChecks
from pqboot.devices.engines import Placement
from pqboot.devices.processors import Compiler, Processor
from pqboot.devices.profile import Device
from pqboot.explore import parse_overuse
from pqboot.explore.shapes.requirements import KeygenLimit, Requirements
from pqboot.explore.space import (
    HASH_NAMES,
    STANDARD_HASHES,
    STANDARD_SCHEMES,
    ColumnName,
    judge,
    plain_hash,
)
from pqboot.model.catalog import name_of
from pqboot.model.parameter_set import ParameterSet
from pqboot.model.primitives import Prehash
from pqboot.model.schemes import SCHEMES
from pqboot.model.stateful import COUNTER, RAPID
from pqboot.plan.builds import contenders
from pqboot.plan.policy import Policy
from pqboot.plan.redundancy import Redundancy
from pqboot.plan.target import (
    HYBRID_RULES,
    MANIFEST_BYTES,
    PER_IMAGE,
    Signs,
    Target,
    read_hybrid,
    read_prehash,
    read_set,
)
from pqboot.platforms import priced
from pqboot.rom import hardening as hardening_levels
from pqboot.rom.builds import Optimize
from pqboot.rom.features import KEY_SLOTS

# Unless a stage says otherwise, this is the longest that a signer may take to build a tree, or to
# sign. A standard set, or one that the stage names, may take a day. Of the endless custom sets, one
# that takes an hour will do.
SIGNER_SECONDS, CUSTOM_SIGNER_SECONDS = 86_400, 3_600
OBJECTIVES = ("balanced", "verify_ms", "signature_bytes", "sign_seconds")
# Every figure that a stage ranks or limits follows from these.
_JUDGED: tuple[ColumnName, ...] = (
    *("signature_bytes", "verify_ms_high"),
    *("sign_calls", "sign_seconds", "slowest_tree_seconds"),
)

Size: TypeAlias = Annotated[int | None, whole(Range(1, BYTES.most, is_bytes=True))]
Duration: TypeAlias = Annotated[float | None, real(DURATION)]


def parse_redundancy(value: object) -> tuple[Redundancy, ...]:
    words = value if isinstance(value, list | tuple) else str(value).split(",")
    named = {
        one_of("redundancy", re.sub("[ _]", "-", str(word).strip()), Redundancy) for word in words
    }
    if not named:
        raise InputError(f"redundancy is empty: give one or more of {', '.join(Redundancy)}")
    return tuple(way for way in Redundancy if way in named)


class Limits(Table):
    max_verify_ms: Duration = None
    max_install_ms: Duration = None
    max_signature_bytes: Size = None
    max_public_key_bytes: Size = None
    max_code_bytes: Size = None
    max_stack_bytes: Size = None
    max_ram_bytes: Size = None
    max_sign_seconds: Duration = None
    max_keygen_seconds: Duration = None
    max_sign_calls: Annotated[float | None, real(CALLS)] = None

    @property
    def on_footprint(self) -> bool:
        return bool(self.max_code_bytes or self.max_stack_bytes or self.max_ram_bytes)


class Scope(Table):
    """What the search covers."""

    schemes: Annotated[tuple[str, ...], choices(SCHEMES)] = STANDARD_SCHEMES
    hashes: Annotated[tuple[str, ...], choices(HASH_NAMES)] = STANDARD_HASHES
    variants: Annotated[bool, FLAG] = False

    @property
    def plain_hashes(self) -> tuple[str, ...]:
        return tuple(map(plain_hash, self.hashes))


class VerifierSettings(Table):
    """How the verifier is compiled, and how much of it a deadline counts, as stated."""

    cpu: Annotated[str | None, choice(Processor)] = None
    compiler: Annotated[str | None, choice(Compiler)] = None
    optimize: Annotated[str | None, choice(Optimize)] = None
    hardening: Annotated[str | None, choice(hardening_levels.LEVELS)] = None
    serial: Annotated[bool, FLAG] = False
    key_slots: Annotated[int, whole(KEY_SLOTS)] = 0
    deadline_includes_hardening: Annotated[bool | None, FLAG] = None
    # What the stage needs beside pqboot's verifier, such as the classical half of a hybrid.
    other_code_bytes: Annotated[int | None, whole(BYTES)] = None
    other_stack_bytes: Annotated[int | None, whole(BYTES)] = None
    other_ram_bytes: Annotated[int | None, whole(BYTES)] = None


class Signers(Table):
    redundant_signers: Annotated[int, whole(Range(1, 1024))] = 1
    redundancy: tuple[Redundancy, ...] = ()

    @property
    def ways(self) -> tuple[Redundancy, ...]:
        return self.redundancy if self.redundant_signers > 1 else ()


# In a file, the keys of these stand among the stage's own.
GROUPS: dict[str, type[Table]] = {
    "limits": Limits,
    "scope": Scope,
    "build": VerifierSettings,
    "signers": Signers,
}
NOT_KEYS = (*GROUPS, "profile", "profile_file", "prehash_choices", "accepts_either")


class Stage(Table):
    """One image and the key that signs it, with the scenario's top-level keys filled in."""

    name: Annotated[str, TEXT]
    device: InstanceOf[Device]
    policy: InstanceOf[Policy]
    signer: InstanceOf[Device]
    target: InstanceOf[Target] | None = None
    image_bytes: Annotated[int, whole(BYTES)]
    signatures: Annotated[int, whole(SIGNATURES)]
    security_bits: Annotated[float, real(SECURITY_BITS)] = 128
    overuse_bits: Annotated[float | None, real(SECURITY_BITS)] = None
    overuse_signatures: Annotated[int | None, whole(SIGNATURES)] = None
    stateful: Annotated[bool, FLAG] = False
    minimize: Annotated[str, choice(OBJECTIVES)] = "balanced"

    set: Annotated[InstanceOf[ParameterSet] | None, field(read_set)] = None
    prehash: Annotated[InstanceOf[Prehash] | None, field(read_prehash)] = None
    signs: Annotated[Signs, choice(Signs)] = Signs.IMAGE
    manifest_bytes: Annotated[int | None, whole(MANIFEST_BYTES)] = None
    signatures_per_image: Annotated[int, whole(PER_IMAGE)] = 1
    flash_bytes_per_second: Annotated[float | None, real(Range(1, RATE.most, is_bytes=True))] = None
    memory_mapped: Annotated[bool | None, FLAG] = None
    copy_to_ram: Annotated[bool, FLAG] = False
    verify_at: Annotated[str, choice(("boot", "install"))] = "boot"
    hybrid: Annotated[InstanceOf[ParameterSet] | None, field(read_hybrid)] = None
    hybrid_mode: Annotated[str, choice(("sequence", "parallel"))] = "sequence"
    hybrid_rule: Annotated[str, choice(HYBRID_RULES)] = "both"
    cache_bytes: Annotated[int, whole(BYTES)] = 2**20
    trials: Annotated[int, whole(TRIALS)] = 1
    rapid: Annotated[str, choice(RAPID)]

    limits: InstanceOf[Limits]
    scope: InstanceOf[Scope]
    build: InstanceOf[VerifierSettings]
    signers: InstanceOf[Signers]

    # These follow from the keys, and are not keys themselves.
    profile: InstanceOf[Device]  # the device, at its profile's own clock
    profile_file: str | None = None  # as the scenario names it
    prehash_choices: tuple[InstanceOf[Prehash] | None, ...] = ()  # that a target leaves open
    accepts_either: bool = False  # whether the scenario itself says hybrid_rule = "either"

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        parse_overuse(self.overuse_bits, self.overuse_signatures)
        if self.build.optimize:
            self.device.built(self.build.optimize)  # refused if it times other code
        if self.build.compiler and not self.device.own_code:
            raise InputError(
                f"compiler = '{self.build.compiler}': {self.device.name} times other code than "
                "pqboot's verifier; leave compiler out, or use a profile such as cortex-m4"
            )
        if self.limits.max_install_ms and self.verify_at != "install":
            raise InputError('max_install_ms: applies only with verify_at = "install"')
        if self.prehash and self.prehash.collision_bits < self.security_bits:
            raise InputError(
                f"prehash = {self.prehash.name!r}: it resists collisions to only "
                f"{self.prehash.collision_bits} bits, under security_bits = "
                f"{self.security_bits:g}; take a longer digest"
            )
        return self

    @model_validator(mode="after")
    def _can_reach_its_keys(self) -> Self:
        asked = "serial" if self.build.serial else "key_slots" if self.build.key_slots else None
        if asked and (self.target or not self.device.own_code):
            other = f"target {self.target.name}" if self.target else f"device {self.device.name}"
            raise InputError(
                f"{asked}: is an option of pqboot's verifier, and {other} has other code; leave "
                "one of them out"
            )
        if self.build.serial and self.memory_mapped:
            raise InputError(
                "serial = true: the key and the signature then come through a read function, and "
                "memory_mapped = true says that they are read in place; leave one out"
            )
        if 0 < self.build.key_slots < self.signatures_per_image:
            raise InputError(
                f"key_slots = {self.build.key_slots}: too few for the keys of "
                f"signatures_per_image = {self.signatures_per_image}"
            )
        return self

    @model_validator(mode="after")
    def _has_a_message(self) -> Self:
        if self.signs is not Signs.IMAGE and not self.prehash:
            raise InputError(f'prehash is missing: signs = "{self.signs}" needs the image\'s hash')
        if self.signs is Signs.MANIFEST and not self.manifest_bytes:
            raise InputError('manifest_bytes is missing: signs = "manifest" needs it')
        if self.manifest_bytes and self.signs is not Signs.MANIFEST:
            raise InputError('manifest_bytes: applies only with signs = "manifest"')
        if self.digest and self.message_bytes < self.digest.digest_bytes:
            raise InputError(
                f"manifest_bytes = {self.manifest_bytes}: must hold the {self.digest.digest_bytes} "
                f"bytes of {self.digest.name}"
            )
        counts = self.stateful and self.trials > 1 and self.rapid == COUNTER
        if counts and self.target and not self.target.takes_counter:
            raise InputError(
                f"trials = {self.trials}: target {self.target.name} signs a {self.signs} with no "
                'room for a counter; leave trials out, or take rapid = "randomizer"'
            )
        return self

    @property
    def hashed_bytes(self) -> int:
        """Return the size of the image, with as much of the target's header as is signed."""
        header = self.target.header if self.target else None
        return self.image_bytes + (header.hashed_bytes if header else 0)

    @property
    def digest(self) -> Prehash | None:
        """Return the pre-hash function, if it is applied before a verifier in pure mode."""
        return None if self.signs is Signs.IMAGE else self.prehash

    @property
    def verifier_prehash(self) -> Prehash | None:
        """Return the pre-hash function, if the verifier applies it, as HashML-DSA does."""
        return self.prehash if self.signs is Signs.IMAGE else None

    @property
    def message_bytes(self) -> int:
        """Return the size of what the verifier is given."""
        if not self.digest:
            return self.hashed_bytes
        return self.manifest_bytes or self.digest.digest_bytes

    @property
    def workload(self) -> Workload:
        return Workload(
            self.signatures,
            self.message_bytes,
            self.verifier_prehash,
            self.cache_bytes,
            self.trials,
            self.built_device,
            self.signer,
            self.rapid,
            digest=self.digest,
            passes=self.timed_passes,
            key_checks=KeyChecks(self.build.key_slots, self.build.serial),
        )

    @property
    def builds(self) -> tuple[str, ...]:
        """Return the builds to weigh, with the one that is usually faster first."""
        if not self.device.builds:
            return ()
        if self.build.optimize:
            return (self.build.optimize,)
        builds = contenders(self.device)
        return (*builds, Optimize.SIZE) if self.limits.on_footprint and len(builds) == 1 else builds

    def on(self, device: Device) -> "Stage":
        """Return the stage on this device, priced for any processor and compiler that it names."""
        named = {"cpu": self.build.cpu, "compiler": self.build.compiler}
        changes = {key: x for key, x in named.items() if x not in (None, getattr(device, key))}
        if device.own_code and changes:
            device = device.changed(**changes)
        return self.model_copy(update={"device": priced(device)})

    def within_its_slots(self) -> "Stage":
        """Return the stage without any way of sharing that needs more keys than its fuses hold."""
        slots, count = self.build.key_slots, self.signers.redundant_signers
        if not slots or not self.stateful or not self.signers.ways:
            return self
        each_image = self.signatures_per_image
        ways = tuple(x for x in self.signers.ways if x.public_keys(count) * each_image <= slots)
        signers = self.signers.model_copy(update={"redundancy": ways})
        within = self.model_copy(update={"signers": signers})
        named = self.set
        if not ways or (named and self.redundancy_of(named) and not within.redundancy_of(named)):
            raise InputError(
                f"key_slots = {slots}: too few for the {count * each_image} keys of "
                f"redundant_signers = {count}; add slots, or let the signers share one key"
            )
        return within

    def placed(self, use: Placement) -> "Stage":
        """Return the stage with this use of its peripheral, unless its profile has settled that."""
        if not self.device.peripheral or self.device.peripheral.use:
            return self
        return self.model_copy(update={"device": self.device.placed(use)})

    @property
    def placement(self) -> Placement:
        return self.device.peripheral.placement if self.device.peripheral else Placement.NONE

    def built(self, optimize: str | None) -> "Stage":
        """Return the stage with this build."""
        build = self.build.model_copy(update={"optimize": optimize})
        return self.model_copy(update={"build": build}) if optimize else self

    @property
    def built_device(self) -> Device:
        """Return the device with the prices of the first of `builds`."""
        if self.device.own_code:
            return self.device.built(self.builds[0]) if self.builds else self.device
        # Other code is assumed to take as long on any processor, and the verdict says so.
        return self.device.model_copy(update={"cpu": self.device.as_measured.cpu})

    @property
    def cpu(self) -> str | None:
        return self.build.cpu or self.device.cpu

    @property
    def stated_passes(self) -> int | None:
        """Return how many times a boot verifies, if the stage, its target or its profile says."""
        if self.build.hardening:
            return hardening_levels.LEVELS[self.build.hardening].passes
        stated = self.device.passes, self.target.passes if self.target else None
        if any(stated):
            return max(filter(None, stated))
        if self.build.deadline_includes_hardening:
            return hardening_levels.LEVELS[hardening_levels.DEFAULT].passes
        return None

    @property
    def passes(self) -> int:
        """Return how many times a boot verifies."""
        return self.stated_passes or self.device.boot_passes

    @property
    def timed_passes(self) -> int:
        """Return how many of those the stage's times and deadlines count."""
        return self.passes if self.counts_hardening else 1

    @property
    def hardening(self) -> str:
        """Return the stage's own level, or else the strongest that its passes allow."""
        if self.build.hardening:
            return self.build.hardening
        if self.passes > 1:
            return hardening_levels.DEFAULT
        return "compare" if self.builds else "none"

    @property
    def classical_half_is_enough(self) -> bool:
        return self.hybrid is not None and self.hybrid_rule == "either"

    @property
    def other_code(self) -> list[str]:
        """Return the parts of the check that pqboot has no code for, and so cannot measure."""
        parts = [name_of(self.hybrid)] if self.hybrid else []
        if self.verify_at == "install":
            parts.append("HMAC-SHA-256")
        if self.placement != Placement.NONE:
            parts.append("the peripheral's driver")
        return parts

    @property
    def counts_hardening(self) -> bool:
        return self.build.deadline_includes_hardening is not False

    @property
    def most_signatures(self) -> int:
        """Return how many signatures a stateful key must hold, which includes any overuse."""
        return max(self.signatures, self.overuse_signatures or 0)

    @property
    def requirements(self) -> Requirements:
        count, most = self.signers.redundant_signers, self.most_signatures
        needed = Requirements(
            self.security_bits,
            self.signatures,
            parse_overuse(self.overuse_bits, self.overuse_signatures),
            heights=tuple(way.heights(count, most) for way in self.signers.ways),
            keygen_limit=KeygenLimit(
                self.signer,
                self.limits.max_keygen_seconds or self.default_signer_seconds(is_custom=False),
                self.limits.max_keygen_seconds or self.default_signer_seconds(is_custom=True),
            ),
        )
        workloads = [self.built(each).workload for each in self.builds] or [self.workload]
        return replace(needed, judged_by=judge(_JUDGED, workloads, needed))

    def default_signer_seconds(self, is_custom: bool) -> float:
        return CUSTOM_SIGNER_SECONDS if is_custom and not self.set else SIGNER_SECONDS

    def redundancy_of(self, chosen: ParameterSet) -> Redundancy | None:
        """Return how the signers would share this set, or None if they need not or cannot."""
        if not (trees := chosen.with_state):
            return None
        shape = self.signers.redundant_signers, trees.capacity, trees.top_height, trees.trees
        return next((x for x in self.signers.ways if x.share(*shape) >= self.most_signatures), None)
