"""The private key file, and the names of the files beside it.

Every later release must open version 1: tests/fixtures/keys holds it to that.
"""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

from pqboot import reference
from pqboot.base.errors import InputError
from pqboot.base.private_keys import COMPANIONS
from pqboot.keys import envelope
from pqboot.model.catalog import parameter_set
from pqboot.model.hash_based import HashBased

KIND = "private key"
PUBLIC, CACHE, ROOT, TREES = COMPANIONS
_COUNT_DIGITS = 30  # room for 2^96, so that counting never moves a byte of the rest


class Module(NamedTuple):
    """One of the signers that share a tree. They are numbered from 1, left to right."""

    number: int
    of: int

    def __str__(self) -> str:
        return f"{self.number}/{self.of}"

    @property
    def split(self) -> int:
        """s, where there are 2^s modules: the depth of their roots."""
        return self.of.bit_length() - 1


WHOLE = Module(1, 1)


@dataclass(frozen=True)
class PrivateKey:
    """A module that has not yet joined the others has no public key, and only its own root."""

    chosen: HashBased
    seed: bytes = field(repr=False)
    signatures: int
    used: int = 0
    test: bool = False
    module: Module = WHOLE
    roots: tuple[bytes, ...] = field(default=(), repr=False)  # of the modules' sub-trees
    public_key: bytes = field(default=b"", repr=False)

    @property
    def own_root(self) -> bytes:
        """The root of a module's own sub-tree."""
        return self.roots[self.module.number - 1 if self.public_key else 0]

    @property
    def indices(self) -> range:
        """The one-time keys of a stateful key that are this file's: all, or a module's share."""
        share = int(self.chosen.capacity) // self.module.of
        return range((self.module.number - 1) * share, self.module.number * share)

    @property
    def next_index(self) -> int | None:
        """The one-time key that signs next. SLH-DSA has none: the digest picks its leaf."""
        if not self.chosen.stateful or self.used >= self.signatures:
            return None
        return self.indices.start + self.used

    def encode(self) -> bytes:
        fields = {
            "set": self.chosen.spec,  # a catalog name might change
            "seed": self.seed.hex(),
            "public_key": self.public_key.hex(),
            "signatures": self.signatures,
            "test": self.test,
            "module": self.module,
            "roots": [root.hex() for root in self.roots],
        }
        content = f"used {self.used:0{_COUNT_DIGITS}}\n{json.dumps(fields)}\n"
        return envelope.seal(KIND, content.encode())

    @classmethod
    def decode(cls, data: bytes, path: Path) -> Self:
        count, _, text = envelope.unseal(KIND, data, path).partition(b"\n")
        try:
            fields = json.loads(text)
            chosen, seed = parameter_set(fields["set"]).hash_based, bytes.fromhex(fields["seed"])
            if not chosen or len(seed) != reference.sizes(chosen).seed_bytes:
                raise ValueError("the seed does not fit the set")
            if not re.fullmatch(rb"used \d{%d}" % _COUNT_DIGITS, count):
                raise ValueError("the count of signatures is missing")
            return cls(
                chosen,
                seed,
                signatures=int(fields["signatures"]),
                used=int(count.split()[1]),
                test=bool(fields["test"]),
                module=Module(*map(int, fields["module"])),
                roots=tuple(map(bytes.fromhex, fields["roots"])),
                public_key=bytes.fromhex(fields["public_key"]),
            )
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"{path}: the private key is damaged: {error}") from None


def real_path(path: Path) -> Path:
    """Where a symbolic link leads. Any other path stays as typed, for the sake of messages."""
    return path.resolve() if path.is_symlink() and path.exists() else path


def beside(key: Path, suffix: str) -> Path:
    return Path(f"{real_path(key)}{suffix}")
