"""Targets: what one bootloader takes. docs/scenarios.md has the file's keys."""

import re
from collections.abc import Callable
from datetime import date
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Self, TypeAlias, cast

from pydantic import BeforeValidator, InstanceOf, model_validator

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
    whole,
)
from pqboot.base.errors import InputError, one_of, quoted
from pqboot.base.numbers import BYTES, Range
from pqboot.devices.profile import PASSES
from pqboot.model.catalog import SetLike, parameter_set
from pqboot.model.parameter_set import ParameterSet
from pqboot.model.primitives import Prehash, find_prehash
from pqboot.model.schemes import SCHEMES

HYBRID_RULES = ("both", "either")
PER_IMAGE = Range(1, 16)
MANIFEST_BYTES = Range(1, BYTES.most, is_bytes=True)
_MOST_LISTED = 1000

Text: TypeAlias = Annotated[str, TEXT]


class Signs(StrEnum):
    """What is signed. Only an image with a pre-hash is signed as HashML-DSA or HashSLH-DSA."""

    IMAGE = "image"
    DIGEST = "digest"
    MANIFEST = "manifest"


def is_none(value: object) -> bool:
    return str(value).strip().lower() in ("none", "false")


def read_set(name: str, value: object) -> ParameterSet:
    if not (chosen := parameter_set(cast(SetLike, value))).post_quantum:
        raise InputError(
            f"{name} = {quoted(value)}: must be post-quantum; a classical set goes in hybrid"
        )
    return chosen


def read_hybrid(name: str, value: object) -> ParameterSet | None:
    if is_none(value):
        return None
    if (chosen := parameter_set(cast(SetLike, value))).post_quantum:
        raise InputError(f"{name} = {quoted(value)}: must be RSA, ECDSA or Ed25519, or none")
    return chosen


def read_prehash(name: str, value: object) -> Prehash | None:
    return None if is_none(value) else find_prehash(str(value).strip())


def _each(read: Callable[[str, object], object]) -> BeforeValidator:
    """Return a validator for one value or several.

    A spelled-out set has commas of its own, so only semicolons separate those.
    """

    def read_all(name: str, value: object) -> tuple[object, ...]:
        marks = ";" if ":" in str(value) else "[,;]"
        values = value if isinstance(value, list | tuple) else re.split(marks, str(value))
        if not 0 < len(values) <= _MOST_LISTED:
            raise InputError(f"{name} has {len(values)} values: give from 1 to {_MOST_LISTED:,}")
        return tuple(dict.fromkeys(read(name, each) for each in values))

    return field(read_all)


class Sets(Table):
    names: Annotated[tuple[InstanceOf[ParameterSet], ...], _each(read_set)]
    source: Text = ""


class MessageRules(Table):
    """What a target signs.

    Here and in `SignatureRules`, a list starts with the default, and None leaves a stage free.
    """

    signs: Annotated[Signs | None, choice(Signs)] = None
    prehash: Annotated[tuple[InstanceOf[Prehash] | None, ...] | None, _each(read_prehash)] = None
    manifest_bytes: Annotated[int | None, whole(MANIFEST_BYTES)] = None
    source: Text = ""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.manifest_bytes and self.signs is not Signs.MANIFEST:
            raise InputError('manifest_bytes: applies only with signs = "manifest"')
        if self.signs in (Signs.DIGEST, Signs.MANIFEST) and None in (self.prehash or ()):
            raise InputError(f'prehash: signs = "{self.signs}" needs a hash, so "none" cannot be')
        return self


class SignatureRules(Table):
    per_image: Annotated[tuple[int, ...] | None, _each(PER_IMAGE.integer)] = None
    hybrid: Annotated[tuple[InstanceOf[ParameterSet] | None, ...] | None, _each(read_hybrid)] = None
    hybrid_rule: Annotated[
        tuple[str, ...] | None, _each(lambda name, value: one_of(name, value, HYBRID_RULES))
    ] = None
    source: Text = ""


class Header(Table):
    """An image's header. If it holds the signatures it cannot be under them, and is not hashed."""

    bytes: Annotated[int, whole(BYTES)]
    holds: Annotated[tuple[str, ...], choices(("signatures", "keys"))] = ()
    source: Text = ""

    @property
    def hashed_bytes(self) -> int:
        return 0 if "signatures" in self.holds else self.bytes

    def held_bytes(self, signature_bytes: float, key_bytes: float) -> float:
        sizes = {"signatures": signature_bytes, "keys": key_bytes}
        return sum(size for what, size in sizes.items() if what in self.holds)


class BuildOption(Table):
    """A setting of the bootloader's own build, without which it cannot verify some images."""

    setting: Text
    schemes: Annotated[tuple[str, ...], choices(SCHEMES)] = tuple(SCHEMES)
    prehash: Annotated[tuple[InstanceOf[Prehash] | None, ...] | None, _each(read_prehash)] = None
    source: Text = ""

    def is_needed(self, chosen: ParameterSet, prehash: Prehash | None) -> bool:
        return chosen.scheme in self.schemes and (self.prehash is None or prehash in self.prehash)


class Target(Table):
    format: Annotated[int, FORMAT_NUMBER] = FORMAT
    name: Text
    description: Text = ""
    as_of: date
    provisional: Annotated[bool, FLAG] = False  # no release of the bootloader takes these sets yet
    note: Text = ""
    passes: Annotated[int | None, whole(PASSES)] = None  # how many times it verifies in a boot
    sets: Sets
    message: MessageRules = MessageRules.model_construct()
    signatures: SignatureRules = SignatureRules.model_construct()
    header: Header | None = None
    build_option: tuple[BuildOption, ...] = ()

    def __repr__(self) -> str:
        return f"Target({self.name!r})"

    @property
    def takes_counter(self) -> bool:
        """Return whether a rapid signer's counter has a place, which is at the end of an image."""
        return self.message.signs in (None, Signs.IMAGE)


def load_target(target: str | Path, beside: Path = Path()) -> Target:
    """Load a bundled target by name, or a target file.

    >>> load_target("Caliptra").signatures.per_image
    (2,)
    """
    path = bundled.locate("targets", "target", target, beside)
    table = plain_keys(read_toml(path, Target.model_fields))
    return Target.checked({"name": path.stem} | table, path)
