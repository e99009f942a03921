"""The signers' side: private keys in a folder, under names that hold none of the user's text."""

import itertools
from dataclasses import dataclass
from pathlib import Path

from pqboot.base.errors import InputError
from pqboot.keys.backends import signer_for
from pqboot.keys.cache import Effort
from pqboot.keys.protocols import Framing, Signer
from pqboot.model.catalog import parameter_set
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

    def _path(self, name: str) -> Path:
        return self.folder / f"{name}.key"

    def _new_name(self, role: str) -> str:
        names = (f"{role}-{generation}" for generation in itertools.count(1))
        return next(name for name in names if not self._path(name).exists())

    def _generate(self, name: str, chosen: ParameterSet, budget: int | None = None) -> NamedKey:
        value = signer_for(chosen, self._path(name), self.effort).generate(budget, self.test)
        return NamedKey(name=name, set=chosen.spec, value=value)

    def new_authority(self, role: str, chosen: ParameterSet) -> Grant:
        return Grant(key=self._generate(self._new_name(role), chosen))

    def _new_party(self, name: str, stage: Stage) -> Party:
        assert stage.set
        return Party(
            key=self._generate(name, stage.set, budget_for(stage.set, stage)),
            classical=self._generate(f"{name}-classical", stage.hybrid) if stage.hybrid else None,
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

    def _signer(self, key: NamedKey) -> Signer:
        return signer_for(parameter_set(key.set), self._path(key.name), self.effort)

    def sign_update(self, update: Update, key: NamedKey) -> SignedUpdate:
        signed = self._signer(key).sign(update.message(), Framing())
        return SignedUpdate(update=update, signature=signed.signature)

    def sign_package(self, package: Package, grant: Grant, stage: Stage, version: int) -> None:
        if messages.is_ambiguous(package.image, version):
            raise InputError(
                "the image begins like the header of a security version, and so cannot be signed "
                "at version 0; install it with a higher --security-version"
            )
        if version:
            package.version.write_text(f"{version}\n", "utf-8")
        package.signer.write_text(f"{grant.key.name}\n", "utf-8")
        framing = Framing(prehash=stage.verifier_prehash)
        with messages.message(stage, package.image, version) as message:
            for place, party in enumerate(grant.parties, 1):
                for key, path in zip(party.halves, package.signatures(place), strict=False):
                    signed = self._signer(key).sign(message, framing, stage.trials, stage.rapid)
                    path.write_bytes(signed.signature)
                    if signed.counter:
                        package.counter(place).write_bytes(signed.counter)
