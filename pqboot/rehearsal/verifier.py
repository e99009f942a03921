"""The device's side: checking one stage, at installation or at boot."""

import hashlib
import hmac
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from pqboot import reference
from pqboot.base.errors import quoted
from pqboot.base.records import Field, counted, estimated
from pqboot.keys.algorithm import SHA256
from pqboot.keys.framing import Data, RawSignature, digest_of_data
from pqboot.keys.status import Note, joined_notes
from pqboot.keys.verifying import verify_raw
from pqboot.model.catalog import name_of, parameter_set
from pqboot.model.stateful import COUNTER, COUNTER_BYTES
from pqboot.plan import Stage
from pqboot.rehearsal import messages, prediction
from pqboot.rehearsal.package import Package, read_part
from pqboot.rehearsal.trust import Grant, NamedKey, Platform, Proof

When = Literal["install", "boot"]


@dataclass(frozen=True)
class Check:
    """One check of one stage. `valid` is None for a stage that the boot never reached."""

    number: Annotated[int, Field("Number")]
    stage: Annotated[str, Field("Stage")]
    when: Annotated[When, Field("When")]
    valid: Annotated[bool | None, Field("Valid")] = None
    reason: Annotated[str | None, Field("Reason")] = None
    name: Annotated[str | None, Field("Set")] = field(default=None, repr=False)
    key: Annotated[str | None, Field("Key")] = field(default=None, repr=False)
    method: Annotated[str | None, Field("Method")] = field(default=None, repr=False)
    image_bytes: Annotated[int | None, Field("Image", "bytes")] = field(default=None, repr=False)
    signature_bytes: Annotated[int | None, counted("Signature", "bytes")] = field(
        default=None, repr=False
    )
    compressions: Annotated[int | None, counted("Compressions")] = field(default=None, repr=False)
    predicted_ms: Annotated[float | None, estimated("Time", "ms")] = field(default=None, repr=False)
    note: Note = field(default=None, repr=False)
    security_version: Annotated[int | None, Field("Security version")] = field(
        default=None, repr=False
    )

    def __bool__(self) -> bool:
        return bool(self.valid)

    def refused(self, reason: str) -> "Check":
        return replace(self, valid=False, reason=reason)


@dataclass(frozen=True)
class Boot:
    """True when every stage started."""

    checks: tuple[Check, ...] = field(repr=False)

    def __bool__(self) -> bool:
        return all(self.checks)

    def __repr__(self) -> str:
        return f"Boot({self.verdict!r})"

    @property
    def failure(self) -> Check | None:
        return next((check for check in self.checks if not check), None)

    @property
    def predicted_ms(self) -> float | None:
        """Of the whole boot, without installation. Unknown if any stage's time is."""
        times = [check.predicted_ms for check in self.checks if check.when == "boot"]
        return None if None in times else sum(filter(None, times))

    @property
    def verdict(self) -> str:
        if (check := self.failure) is None:
            return "Every stage was verified."
        action = "The boot stopped" if check.when == "boot" else "The installation stopped"
        return f"{action} at stage {check.number} ({check.stage}): {check.reason}."


class _Half(NamedTuple):
    key: NamedKey
    fault: str | None
    signature_bytes: int = 0
    counters: reference.Counters | None = None


def _faults(grant: Grant, faults: list[str | None]) -> tuple[bool, str | None]:
    """Whether each party meets the rule, and what was wrong with any of `grant.keys`."""
    enough = any if grant.rule == "either" else all
    good = {key.name for key, fault in zip(grant.keys, faults, strict=True) if fault is None}
    met = all(enough(key.name in good for key in party.halves) for party in grant.parties)
    return met, joined_notes(*faults)


def image_digest(image: Path) -> bytes:
    """How dbx names an image."""
    return digest_of_data(SHA256, image)


@dataclass(frozen=True)
class StageVerifier:
    platform: Platform
    number: int
    stage: Stage
    package: Package

    def _grant(self, signer: str) -> Grant | None:
        grants = self.platform.grants("db", self.number)
        return next((grant for grant in grants if grant.key.name == signer), None)

    def _as_found(self, grant: Grant) -> Stage:
        """The stage with the image that is really there, and the signers that db really holds."""
        hybrid = parameter_set(grant.classical.set) if grant.classical else None
        size = self.package.image.stat().st_size
        found = {"image_bytes": size, "hybrid": hybrid, "signatures_per_image": len(grant.parties)}
        return self.stage.model_copy(update=found)

    def _begin(self, when: When, grant: Grant, method: str, version: int) -> Check:
        return Check(
            self.number,
            self.stage.name,
            when,
            name=" + ".join(name_of(parameter_set(key.set)) for key in grant.halves),
            key=grant.key.name,
            method=method,
            image_bytes=self.package.image.stat().st_size,
            security_version=version,
        )

    def _rollback(self, version: int) -> str | None:
        if version >= (least := self.platform.least_version(self.number)):
            return None
        return f"it is a rollback: its security version is {version}, and the stage is at {least}"

    def _half(self, party: int, key: NamedKey, path: Path, message: Data) -> _Half:
        chosen, stage, signature = parameter_set(key.set), self.stage, read_part(path)
        size = len(signature or b"")
        what = f"the {name_of(chosen)} signature" + (f" of signer {party}" if party > 1 else "")
        if revoked := self.platform.revocation(key):
            return _Half(key, revoked, size)
        if signature is None:
            return _Half(key, f"{what} is missing")
        is_rapid = chosen.takes_trials and stage.trials > 1 and stage.rapid == COUNTER
        counter = (read_part(self.package.counter(party)) or b"") if is_rapid else b""
        # At any other length, bytes could move between the image and its counter.
        if is_rapid and len(counter) != COUNTER_BYTES:
            return _Half(key, f"the counter is missing, or is not {COUNTER_BYTES} bytes long", size)
        image, framing = messages.framed(stage, chosen, message)
        signed = RawSignature(signature, counter)
        verdict = verify_raw(
            chosen, key.value, signed, image, framing, stage.device.without_midstates
        )
        fault = None if verdict else f"{what} does not match the image"
        return _Half(key, fault, size, verdict.counters)

    def _signatures(self, when: When) -> tuple[Check, list[str]]:
        """The check, and the keys whose signatures were good. It may raise the stage's version."""
        bare = Check(self.number, self.stage.name, when)
        if not self.package.image.is_file():
            return bare.refused("the image is missing"), []
        signer = (read_part(self.package.signer) or b"").decode(errors="replace").strip()
        if (grant := self._grant(signer)) is None:
            return bare.refused(f"db has no key {quoted(signer)} for this stage"), []
        version = messages.claimed(self.package)
        if version is None or messages.is_ambiguous(self.package.image, version):
            return bare.refused("the security version is malformed"), []
        check = self._begin(when, grant, grant.rule if grant.classical else "signature", version)
        banned = self.platform.banned("image")
        if banned and image_digest(self.package.image) in banned:
            return check.refused("the image is revoked"), []
        if rollback := self._rollback(version):
            return check.refused(rollback), []

        with messages.message(self.stage, self.package.image, version) as message:
            halves = [
                self._half(place, key, path, message)
                for place, party in enumerate(grant.parties, 1)
                for key, path in zip(party.halves, self.package.signatures(place), strict=False)
            ]
        check = replace(check, signature_bytes=sum(half.signature_bytes for half in halves))
        valid, faults = _faults(grant, [half.fault for half in halves])
        if not valid:
            return check.refused(str(faults)), []
        # Only now: an unsigned claim of a high version would lock out every real image.
        if version:
            self.platform.versions[self.number] = version
        if faults:
            check = replace(check, note=f"{faults}, but either half is enough")
        else:
            counted = [x.counters for x in halves[:: len(grant.halves)] if x.counters is not None]
            # Installation keeps the digest, so that a later boot can look it up for nothing.
            consults_dbx = bool(banned) or when == "install"
            found, chosen = self._as_found(grant), parameter_set(grant.key.set)
            done = prediction.of_signatures(
                found, chosen, counted, consults_dbx, len(messages.header(version))
            )
            check = replace(check, **done._asdict())
        return replace(check, valid=True), [half.key.name for half in halves if not half.fault]

    def _mac(self) -> bytes:
        """HMAC-SHA-256 under a key of the device's own. Each stage's is stored apart."""
        state = hmac.new(self.platform.mac_key, digestmod="sha256")
        with self.package.image.open("rb") as file:
            return hashlib.file_digest(file, lambda: state).digest()

    def screen(self) -> Check | None:
        """Installation in a stage that verifies at boot, which refuses only an older version.

        A newer one is verified at once, so that nothing older can replace it before it has booted.
        """
        version = messages.claimed(self.package) or 0
        if version > self.platform.least_version(self.number):
            self._signatures("install")
        return self._signatures("install")[0] if self._rollback(version) else None

    def install(self) -> tuple[Check, Proof | None]:
        check, verified = self._signatures("install")
        if not (check and check.key):
            return check, None
        digest = image_digest(self.package.image)
        return check, Proof(
            mac=self._mac(), image_digest=digest, signer=check.key, verified=verified
        )

    def boot(self) -> Check:
        if self.stage.verify_at == "boot":
            return self._signatures("boot")[0]
        bare = Check(self.number, self.stage.name, "boot")
        proof = self.platform.proofs.get(self.number)
        if not (proof and (grant := self._grant(proof.signer))):
            return bare.refused("no image has been installed")
        if not self.package.image.is_file():
            return bare.refused("the image is missing")
        # A MAC alone would go on booting what has been revoked since it was installed.
        check = self._begin("boot", grant, "MAC", self.platform.least_version(self.number))
        if proof.image_digest in self.platform.banned("image"):
            return check.refused("the image is revoked")
        each = [
            self.platform.revocation(key)
            or (None if key.name in proof.verified else f"{key.name} did not sign the image")
            for key in grant.keys
        ]
        trusted, faults = _faults(grant, each)
        if not trusted:
            return check.refused(str(faults))
        check = replace(check, **prediction.of_mac(self._as_found(grant))._asdict())
        if not hmac.compare_digest(self._mac(), proof.mac):
            return check.refused("the image does not match the MAC from its installation")
        return replace(check, valid=True)
