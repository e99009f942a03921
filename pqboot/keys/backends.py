"""Which signer and which verifier a set has. Nothing above this file knows the kinds of key."""

from dataclasses import dataclass
from pathlib import Path

from pqboot import reference
from pqboot.keys.cache import Effort
from pqboot.keys.generation import keygen
from pqboot.keys.library_keys import LibrarySigner, LibraryVerifier
from pqboot.keys.protocols import Data, Framing, RawSignature, Signer, Verifier
from pqboot.keys.signer import sign
from pqboot.keys.verifying import ReferenceVerifier
from pqboot.model.parameter_set import ParameterSet


@dataclass(frozen=True)
class ReferenceSigner:
    """A key file of pqboot's own, which counts its signatures."""

    chosen: ParameterSet
    path: Path
    effort: Effort

    def generate(self, signatures: int | None, test: bool) -> bytes:
        made = keygen(self.chosen, self.path, signatures=signatures, test=test, **vars(self.effort))
        return made.public_key

    def sign(self, image: Data, framing: Framing, trials: int = 1, rapid: str = "") -> RawSignature:
        is_rapid = self.chosen.stateful and trials > 1
        made = sign(
            self.path,
            image,
            context=framing.context,
            prehash=framing.prehash.name if framing.prehash else None,
            trials=trials if is_rapid else 1,
            rapid=rapid if is_rapid and rapid else None,
            **vars(self.effort),
        )
        return RawSignature(made.signature, made.counter or b"")


def signer_for(chosen: ParameterSet, key: Path, effort: Effort) -> Signer:
    return ReferenceSigner(chosen, key, effort) if chosen.hash_based else LibrarySigner(chosen, key)


def verifier_for(chosen: ParameterSet, options: reference.Options) -> Verifier:
    return ReferenceVerifier(chosen, options) if chosen.post_quantum else LibraryVerifier(chosen)
