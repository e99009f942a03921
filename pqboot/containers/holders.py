"""Whoever signs a container: a key at hand, or a key elsewhere whose public half is known."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from pqboot.base.errors import InputError, quoted
from pqboot.containers import private_keys, reading
from pqboot.containers.checking import same_tree
from pqboot.containers.claims import Author
from pqboot.containers.private_keys import StatelessKey
from pqboot.containers.public_keys import PublicKey
from pqboot.keys import classical, state
from pqboot.keys.framing import Data, Framing
from pqboot.keys.signer import DRY_RUN, Manner, Signature, sign_counted
from pqboot.model import type_codes
from pqboot.model.catalog import SetLike, name_of, parameter_set
from pqboot.model.parameter_set import ParameterSet


def _of_another_set(key: PublicKey, asked: ParameterSet) -> InputError:
    return InputError(
        f"set = {name_of(asked)}: the key is {key.kind}; give the key's own set, or leave set out"
    )


def _set_of(key: PublicKey, asked: ParameterSet | None, signature: bytes) -> ParameterSet:
    said = key.sets(signature)
    if not asked:
        if len(said) != 1:
            raise InputError(
                f"set: the key, which is {key.kind}, does not identify its whole parameter set; "
                "give --set"
            )
        return said[0]
    top, trees = key.top_tree, asked.hash_based
    if top and trees and not said:
        fits = (
            asked.scheme == "hss"
            and top.levels == trees.trees
            and len(key.raw) == asked.public_key_bytes
        )
        fits = fits and top.tree.heights[0] == trees.top_height
    else:
        fits = any(same_tree(each, asked) for each in said) or (
            not said and len(key.raw) == asked.public_key_bytes
        )
    if not fits:
        raise _of_another_set(key, asked)
    return next((each for each in said if same_tree(each, asked)), asked)


@dataclass(frozen=True)
class Holder:
    """Whoever holds the private key: a file of pqboot's, a PKCS #8 file, or someone else."""

    public: PublicKey
    chosen: ParameterSet | None  # None for a classical key
    counted: Path | None = None
    stateless: StatelessKey | None = None

    @classmethod
    def of_private(cls, path: Path) -> Self:
        if not private_keys.is_own(path):
            key = StatelessKey.load(path)
            return cls(key.public, key.chosen, stateless=key)
        private = state.load(path)
        if not private.public_key:
            state.check_can_sign(private, path)
        return cls(PublicKey.of_set(private.chosen, private.public_key), private.chosen, path)

    @classmethod
    def of_public(cls, source: Data, set: SetLike | None, signature: bytes = b"") -> Self:
        asked = None if set is None else parameter_set(set)
        key = reading.read_public_key(source, asked)
        if key.library:
            if asked and name_of(asked) != key.name:
                raise _of_another_set(key, asked)
            return cls(key, None)
        chosen = _set_of(key, asked, signature)
        return cls(replace(PublicKey.of_set(chosen, key.raw), note=key.note), chosen)

    @property
    def caution(self) -> str | None:
        return self.chosen.caution if self.chosen else None

    @property
    def name(self) -> str:
        return name_of(self.chosen) if self.chosen else self.public.kind

    @property
    def is_at_hand(self) -> bool:
        return bool(self.counted or self.stateless)

    def author(self, bare_lms: bool = False) -> Author:
        """With one LMS tree in the form that the container has it."""
        if not self.chosen:
            assert self.public.library
            size = len(self.public.raw)
            is_edwards = not classical.usual_algorithm(self.public.library).prehash
            return Author(self.public, None, 2 * size if is_edwards else size)
        trees = self.chosen.hash_based
        chosen = (trees and type_codes.one_level(trees, hss=not bare_lms)) or self.chosen
        key = PublicKey.of_set(chosen, self.public.as_family(chosen.scheme).raw)
        return Author(key, chosen, chosen.signature_bytes)

    def uncounted(self, signature: bytes, note: str | None = None) -> Signature:
        return Signature(self.name, None, None, signature, None, None, note, None, len(signature))

    def sign(self, message: Data, framing: Framing, manner: Manner) -> Signature:
        if self.counted:
            return sign_counted(self.counted, message, None, framing, manner)
        assert self.stateless
        if manner.rapid:
            raise InputError(
                f"rapid = {quoted(manner.rapid)}: only LMS and XMSS have rapid signatures"
            )
        if str(manner.trials) != "1":
            raise InputError(f"trials = {manner.trials}: only LMS and XMSS have rapid signatures")
        made = self.uncounted(self.stateless.sign(message, framing, manner.deterministic))
        if manner.dry_run:
            return replace(made, signature=b"", signature_bytes=None, note=DRY_RUN)
        return made
