"""The signers' side: private keys in a folder, under names that hold none of the user's text."""

import itertools
from dataclasses import dataclass
from pathlib import Path

from pqboot.base.errors import InputError
from pqboot.containers.holders import Holder
from pqboot.keys import classical, keygen, library_keys
from pqboot.keys.cache import Effort
from pqboot.keys.framing import Data, Framing, RawSignature
from pqboot.keys.signer import Manner
from pqboot.model.catalog import name_of, parameter_set
from pqboot.model.parameter_set import ParameterSet
from pqboot.plan import Stage
from pqboot.rehearsal import messages
from pqboot.rehearsal.package import Package
from pqboot.rehearsal.trust import Grant, NamedKey, Party, SignedUpdate, Update


def budget_for(chosen: ParameterSet, stage: Stage) -> int | None:
    """A stateless key must bear the stage's signatures. A stateful one has what it has."""
    return None if chosen.stateful else stage.signatures


@dataclass(frozen=True)
class Keyring:
    folder: Path
    effort: Effort
    test: bool

    def path(self, name: str) -> Path:
        return self.folder / f"{name}.key"

    def _new_name(self, role: str) -> str:
        names = (f"{role}-{generation}" for generation in itertools.count(1))
        return next(name for name in names if not self.path(name).exists())

    def generate(self, name: str, chosen: ParameterSet, budget: int | None = None) -> NamedKey:
        """Unlike `keygen`, this allows the RSA-2048 that much firmware still asks for."""
        if chosen.hash_based:
            effort = vars(self.effort)
            made = keygen(chosen, self.path(name), signatures=budget, test=self.test, **effort)
            value = made.public_key
        else:
            value = library_keys.generate(chosen, self.path(name))
        return NamedKey(name=name, set=chosen.spec, value=value)

    def new_authority(self, role: str, chosen: ParameterSet) -> Grant:
        return Grant(key=self.generate(self._new_name(role), chosen))

    def _new_party(self, name: str, stage: Stage) -> Party:
        assert stage.set
        return Party(
            key=self.generate(name, stage.set, budget_for(stage.set, stage)),
            classical=self.generate(f"{name}-classical", stage.hybrid) if stage.hybrid else None,
        )

    def new_stage_key(self, number: int, stage: Stage) -> Grant:
        name, others = self._new_name(f"stage{number}"), range(2, stage.signatures_per_image + 1)
        first = self._new_party(name, stage)
        return Grant(
            key=first.key,
            classical=first.classical,
            rule="either" if stage.hybrid_rule == "either" else "both",
            stage=number,
            cosigners=[self._new_party(f"{name}-signer{each}", stage) for each in others],
        )

    def _sign(self, key: NamedKey, message: Data, framing: Framing, manner: Manner) -> RawSignature:
        holder = Holder.of_private(self.path(key.name))
        if holder.name != name_of(parameter_set(key.set)):
            raise InputError(f"{self.path(key.name)}: the private key is damaged")
        made = holder.sign(message, framing, manner)
        if library := holder.public.library:
            return RawSignature(classical.as_pair(library, made.signature))
        return RawSignature(made.signature, made.counter or b"")

    def sign_update(self, update: Update, key: NamedKey) -> SignedUpdate:
        signed = self._sign(key, update.message(), Framing(), Manner(self.effort))
        return SignedUpdate(update=update, signature=signed.signature)

    def sign_package(self, package: Package, grant: Grant, stage: Stage, version: int) -> None:
        if messages.is_ambiguous(package.image, version):
            raise InputError(
                "the image begins like the header of a security version, and so cannot be signed "
                "at version 0; install it with a higher --security-version"
            )
        if version:
            package.version.write_bytes(f"{version}\n".encode())
        package.signer.write_bytes(f"{grant.key.name}\n".encode())
        with messages.message(stage, package.image, version) as message:
            for place, party in enumerate(grant.parties, 1):
                for key, path in zip(party.halves, package.signatures(place), strict=False):
                    chosen, manner = parameter_set(key.set), Manner(self.effort)
                    if chosen.takes_trials and stage.trials > 1:
                        manner = Manner(self.effort, stage.trials, stage.rapid)
                    signed = self._sign(key, *messages.framed(stage, chosen, message), manner)
                    path.write_bytes(signed.signature)
                    if signed.counter:
                        package.counter(place).write_bytes(signed.counter)
