"""A kept rehearsal, and what can be done to it: boot, install, revoke, rotate, apply."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated

from pqboot.base.documents import plain_keys, read_toml
from pqboot.base.errors import InputError, quoted, suggestion
from pqboot.base.outputs import folder_aside
from pqboot.base.records import INLINE, Field, Name
from pqboot.base.text import read_bytes
from pqboot.keys import durable, envelope
from pqboot.keys.cache import Effort, Progress, silent
from pqboot.keys.system import system
from pqboot.model.catalog import name_of, parameter_set
from pqboot.model.stateful import RANDOMIZER
from pqboot.plan import Stage, load_scenario
from pqboot.plan.scenario import STAGE_KEYS
from pqboot.rehearsal.keyring import Keyring
from pqboot.rehearsal.messages import VERSIONS
from pqboot.rehearsal.package import Package
from pqboot.rehearsal.trust import Ban, Grant, NamedKey, Platform, SignedUpdate, Update, Variable
from pqboot.rehearsal.verifier import Boot, Check, StageVerifier, image_digest

SCENARIO, PLATFORM, KEYS, UPDATES, FLASH = "scenario.toml", "platform", "keys", "updates", "flash"
_KIND = "platform state"
_MOST_STATE_BYTES = 1 << 26


@dataclass(frozen=True)
class UpdateResult:
    """True unless the device refused the update. `accepted` is None for one that is held back."""

    file: Annotated[str, Field("File")] = field(repr=False)
    variable: Annotated[str, Field("Variable")]
    sequence: Annotated[int, Field("Sequence")]
    signer: Annotated[str, Field("Signer")]
    entry: Annotated[str, Field("Entry")]
    accepted: Annotated[bool | None, Field("Accepted")]
    reason: Annotated[str | None, Field("Reason")] = None

    def __bool__(self) -> bool:
        return self.accepted is not False


@dataclass(frozen=True)
class EnrolledKey:
    name: Name
    stage: Annotated[int | None, Field("Stage")]
    rule: Annotated[str | None, Field("Hybrid rule")]
    trusted: Annotated[bool, Field("Trusted")]


@dataclass(frozen=True)
class VariableEntry:
    variable: Annotated[str, Field("Variable")]
    entry: Annotated[str, Field("Entry")]
    sequence: Annotated[int, Field("Sequence")]
    signer: Annotated[str, Field("Signer")]
    key: Annotated[EnrolledKey | None, INLINE] = None  # dbx holds only digests


def find_stage(stages: Sequence[Stage], wanted: int | str) -> int:
    """The number, from 1, of the stage with this number or name."""
    text, numbers = str(wanted).strip().lower(), range(1, len(stages) + 1)
    found = [number for number in numbers if text == str(number)] or [
        number for number in numbers if text == stages[number - 1].name.lower()
    ]
    if len(found) != 1:
        raise InputError(
            f"stage = {quoted(wanted)}: must be a number from 1 to {len(stages)}, or the name of "
            "one stage." + ("" if found else suggestion(text, (stage.name for stage in stages)))
        )
    return found[0]


def check_image(path: Path) -> Path:
    if not path.is_file():
        raise InputError(f"image = {quoted(str(path))}: must be a regular file")
    return path


def _stored_stages(path: Path) -> tuple[Stage, ...]:
    """A stage that does not say `rapid` signed with randomizers, whatever its policy implies."""
    stages, document = load_scenario(path).stages, plain_keys(read_toml(path, STAGE_KEYS))
    given = document["stage"]
    assert isinstance(given, list | dict)  # load_scenario has checked it
    tables = given if isinstance(given, list) else [given]
    return tuple(
        stage
        if "rapid" in document | plain_keys(table)
        else stage.model_copy(update={"rapid": RANDOMIZER})
        for stage, table in zip(stages, tables, strict=True)
    )


def encode_platform(platform: Platform) -> bytes:
    return envelope.seal(_KIND, platform.encode())


class Rehearsal:
    """The folder that `boot(..., output=folder)` kept.

    >>> import tempfile
    >>> from pqboot import boot
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = boot("microcontroller", output=folder, sets={"all": "LMS256H5W4"})
    ...     rehearsal = Rehearsal(folder)
    ...     update = rehearsal.revoke(key="Application")
    ...     rehearsal.run(), rehearsal.apply(update.file).reason
    (Boot('The boot stopped at stage 2 (Application): the key stage2-1 is revoked.'),
     'it is a replay: its sequence number is 5, and dbx is already at 5')
    """

    def __init__(
        self, folder: str | Path, *, threads: int | None = None, progress: Progress = silent
    ) -> None:
        self.folder = Path(folder)
        if not (self.folder / PLATFORM).is_file():
            raise InputError(
                f"{folder}: is not a rehearsal folder; make one with `pqboot boot SCENARIO -o DIR`"
            )
        self.stages = _stored_stages(self.folder / SCENARIO)
        self._effort = Effort.parse(threads, progress)

    @contextmanager
    def _platform(self) -> Iterator[Platform]:
        """The device's storage, written back if it changes. One step runs at a time."""
        path = self.folder / PLATFORM
        with system.locked_folder(self.folder):
            stored = read_bytes(path, _MOST_STATE_BYTES)
            platform = Platform.decode(envelope.unseal(_KIND, stored, path), path)
            before = encode_platform(platform)  # an earlier release stored fewer fields
            yield platform
            if (after := encode_platform(platform)) != before:
                durable.replace_secret(path, after)

    def _keyring(self, platform: Platform) -> Keyring:
        return Keyring(self.folder / KEYS, self._effort, platform.test)

    def _flash(self, number: int) -> Package:
        return Package(self.folder / FLASH / str(number))

    def run(self) -> Boot:
        """Boots what is in flash, and stops at the first stage that fails."""
        checks: list[Check] = []
        with self._platform() as platform:
            for number, stage in enumerate(self.stages, 1):
                verifier = StageVerifier(platform, number, stage, self._flash(number))
                skipped = Check(number, stage.name, "boot", reason="not reached")
                checks.append(verifier.boot() if all(checks) else skipped)
        return Boot(tuple(checks))

    def install(
        self,
        stage: int | str,
        source: str | Path | None,
        *,
        security_version: int | str | None = None,
    ) -> Check | None:
        """Puts an image in flash, signed by the stage's newest key. None is a stand-in image.

        Its `security_version` is by default one above the stage's. A folder like flash/1 is taken
        as signed already. There is a check to return if the stage verifies at installation, or if
        the image is older than the stage allows. The old image stays if that check fails.
        """
        number, path = find_stage(self.stages, stage), None if source is None else Path(source)
        with self._platform() as platform, folder_aside(self.folder) as aside:
            self._flash(number).check_replaceable()
            check, incoming = None, Package(aside)
            self._prepare(platform, number, incoming, path, security_version)
            verifier = StageVerifier(platform, number, self.stages[number - 1], incoming)
            if verifier.stage.verify_at == "install":
                check, proof = verifier.install()
                if proof is None:
                    return check
                platform.proofs[number] = proof
            elif (refusal := verifier.screen()) is not None:
                return refusal
            self._flash(number).move_from(incoming)
            return check

    def _prepare(
        self,
        platform: Platform,
        number: int,
        into: Package,
        source: Path | None,
        version: int | str | None,
    ) -> None:
        stage = self.stages[number - 1]
        if source and source.is_dir():
            if version is not None:
                raise InputError(
                    f"{source}: is signed already, and has its own security version; leave out "
                    "--security-version"
                )
            check_image(Package(source).image)
            return into.copy_from(Package(source))
        following = platform.least_version(number) + 1
        version = VERSIONS.integer("security_version", following if version is None else version)
        if source:
            shutil.copyfile(check_image(source), into.image)
        else:
            into.stand_in(number, stage.image_bytes)
        self._keyring(platform).sign_package(into, _newest(platform, number), stage, version)

    def revoke(
        self, *, key: int | str | None = None, image: str | Path | None = None, hold: bool = False
    ) -> UpdateResult:
        """Signs a dbx update and, unless it is to be held back, applies it.

        `key` is a name from `entries`, or a stage, which stands for its newest key.
        """
        if (key is None) == (image is None):
            raise InputError("revoke: give a key or an image, and not both")
        with self._platform() as platform:
            if image is None:
                ban = self._key_ban(platform, str(key))
            else:
                digest = image_digest(check_image(Path(image)))
                ban = Ban(name=f"image {digest.hex()[:16]}", of="image", digests=[digest])
            return self._issue(platform, "dbx", ban, hold)

    def _key_ban(self, platform: Platform, wanted: str) -> Ban:
        grants = [each.entry for each in platform.accepted if isinstance(each.entry, Grant)]
        parties = [party for grant in grants for party in grant.parties]
        known = {party.classical.name: [party.classical] for party in parties if party.classical}
        known |= {party.key.name: party.halves for party in parties}
        known |= {grant.key.name: grant.keys for grant in grants}
        if wanted not in known:
            try:
                wanted = _newest(platform, find_stage(self.stages, wanted)).key.name
            except InputError:
                raise InputError(
                    f"key = {quoted(wanted)}: must be a stage, or one of {', '.join(sorted(known))}"
                ) from None
        if wanted == platform.grants("PK")[0].key.name:
            raise InputError(
                f"key = {quoted(wanted)}: a platform key is revoked by rotating it; run `pqboot "
                "boot rotate DIR PK`"
            )
        return Ban(name=wanted, of="key", digests=[key.digest for key in known[wanted]])

    def rotate(self, owner: int | str, *, hold: bool = False) -> UpdateResult:
        """Makes and enrols a new key for "PK", "KEK" or a stage.

        A new PK replaces the old one. Other keys stay trusted until they are revoked.
        """
        with self._platform() as platform:
            keyring, role = self._keyring(platform), str(owner).lower()
            if role in ("pk", "kek"):
                grant = keyring.new_authority(role, parameter_set(platform.authority_set))
                return self._issue(platform, "PK" if role == "pk" else "KEK", grant, hold)
            number = find_stage(self.stages, owner)
            if not self.stages[number - 1].set:
                raise InputError(f"{self.folder / SCENARIO}: stage {number}: set is missing")
            grant = keyring.new_stage_key(number, self.stages[number - 1])
            return self._issue(platform, "db", grant, hold)

    def _issue(
        self, platform: Platform, variable: Variable, entry: Grant | Ban, hold: bool
    ) -> UpdateResult:
        # Updates that are held back have their numbers too.
        issued = (self.folder / UPDATES).glob("*-*.json")
        numbers = [int(head) for path in issued if (head := path.name.split("-")[0]).isdecimal()]
        signer = _signer_of(platform, variable, entry)
        update = Update(
            platform=platform.identifier,
            variable=variable,
            sequence=1 + max([0, *numbers, *(each.sequence for each in platform.accepted)]),
            signer=signer.name,
            entry=entry,
        )
        signed = self._keyring(platform).sign_update(update, signer)
        path = self.folder / UPDATES / f"{update.sequence:03}-{variable}.json"
        durable.write(path, signed.encode())
        return _result(path, update) if hold else _apply(platform, path, signed)

    def apply(self, update: str | Path) -> UpdateResult:
        """Gives the device a signed update, which it may refuse."""
        path = Path(update)
        signed = SignedUpdate.decode(read_bytes(path), path)
        with self._platform() as platform:
            return _apply(platform, path, signed)

    def entries(self) -> list[VariableEntry]:
        """What PK, KEK, db and dbx hold."""
        with self._platform() as platform:
            return [entry for each in platform.accepted for entry in _listed(platform, each)]


def _newest(platform: Platform, number: int) -> Grant:
    if not (grants := platform.grants("db", number)):
        raise InputError(f"stage {number} has no key in db; make one with `pqboot boot rotate`")
    return grants[-1]


def _signer_of(platform: Platform, variable: Variable, entry: Grant | Ban) -> NamedKey:
    """The newest trusted KEK where it may sign, and otherwise the PK."""
    if not platform.accepted and isinstance(entry, Grant):
        return entry.key
    keks = [grant.key for grant in platform.grants("KEK") if not platform.revocation(grant.key)]
    revokes_a_kek = isinstance(entry, Ban) and any(kek.digest in entry.digests for kek in keks)
    if variable in ("db", "dbx") and keks and not revokes_a_kek:
        return keks[-1]
    return platform.grants("PK")[0].key


def _result(path: Path, update: Update) -> UpdateResult:
    entry = update.entry.name if isinstance(update.entry, Ban) else update.entry.key.name
    return UpdateResult(str(path), update.variable, update.sequence, update.signer, entry, None)


def _apply(platform: Platform, path: Path, signed: SignedUpdate) -> UpdateResult:
    if (reason := platform.objection(signed)) is None:
        platform.accepted.append(signed.update)
    return replace(_result(path, signed.update), accepted=reason is None, reason=reason)


def _listed(platform: Platform, update: Update) -> Iterator[VariableEntry]:
    entry, origin = update.entry, (update.sequence, update.signer)
    if isinstance(entry, Ban):
        yield VariableEntry("dbx", entry.name, *origin)
    elif update.variable != "PK" or entry in platform.grants("PK"):
        rule = entry.rule if entry.classical else None
        for key in entry.keys:
            name, trusted = name_of(parameter_set(key.set)), not platform.revocation(key)
            enrolled = EnrolledKey(name, entry.stage, rule, trusted)
            yield VariableEntry(update.variable, key.name, *origin, enrolled)
