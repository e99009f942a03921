"""One LMS tree over 2^s modules, each with its own SEED: Wagner et al., section 3.1.

The modules share only what is public: the tree's identifier I, and the roots of their sub-trees.
"""

import json
import os
from collections.abc import Sequence
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from pqboot.base.errors import InputError, quoted
from pqboot.base.text import read_bytes
from pqboot.keys import cache, durable, envelope, state
from pqboot.keys.keyfile import PUBLIC, ROOT, WHOLE, Module, PrivateKey, beside, real_path
from pqboot.keys.system import system
from pqboot.model.catalog import name_of
from pqboot.model.hash_based import HashBased

_KIND = "sub-tree root"
_MOST_SPLIT = 8


@dataclass(frozen=True)
class Root:
    """What a module publishes."""

    spec: str
    identifier: bytes
    module: Module
    node: bytes

    @classmethod
    def of(cls, private: PrivateKey) -> Self:
        identifier = private.seed[private.chosen.n :]
        return cls(private.chosen.spec, identifier, private.module, private.own_root)

    def encode(self) -> bytes:
        fields = {"set": self.spec, "identifier": self.identifier.hex(), "module": self.module}
        return envelope.seal(_KIND, f"{json.dumps(fields | {'root': self.node.hex()})}\n".encode())

    @classmethod
    def read(cls, path: Path, chosen: HashBased, modules: int) -> Self:
        """The root in `path`, which must be of a tree of this shape."""
        content = envelope.unseal(_KIND, read_bytes(path), path)
        try:
            fields = json.loads(content)
            identifier, node = (bytes.fromhex(fields[key]) for key in ("identifier", "root"))
            root = cls(fields["set"], identifier, Module(*map(int, fields["module"])), node)
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"{path}: the sub-tree root is damaged: {error}") from None
        if (root.spec, root.module.of) != (chosen.spec, modules):
            raise InputError(
                f"{path}: is one of {root.module.of} roots of {quoted(root.spec)}; "
                f"it must be one of {modules} of {chosen.spec}"
            )
        if (len(identifier), len(node)) != (16, chosen.n) or not 0 < root.module.number <= modules:
            raise InputError(f"{path}: the sub-tree root is damaged: it does not fit its set")
        return root


def parse_module(text: str, chosen: HashBased) -> Module:
    if not (chosen.with_state and chosen.with_state.splits_into_modules):
        raise InputError(
            f"module: {name_of(chosen)} cannot be split between signers; only an LMS key with a "
            "single tree can"
        )
    counts = [2**split for split in range(1, min(_MOST_SPLIT, chosen.top_height) + 1)]
    known = {str(each): each for of in counts for each in (Module(i + 1, of) for i in range(of))}
    if (module := known.get(str(text).replace(" ", ""))) is None:
        raise InputError(
            f"module = {quoted(text)}: must be like 3/4, a number from 1 to the count of modules, "
            f"which is a power of two from 2 to {counts[-1]}"
        )
    return module


def shared_identifier(chosen: HashBased, module: Module, same_tree_as: Path | None) -> bytes:
    """I, or nothing where this key draws its own."""
    if same_tree_as is None:
        if module.number > 1:
            raise InputError(
                f"same_tree_as is missing: module {module} needs module 1's .root file; give it "
                "with --same-tree-as"
            )
        return b""
    if module == WHOLE:
        raise InputError(
            "module is missing: same_tree_as makes one part of a split key, so say which part "
            "with --module, such as 2/4"
        )
    other = Root.read(same_tree_as, chosen, module.of)
    if other.module == module:
        raise InputError(
            f"module = {module}: {same_tree_as} is that module already; choose another number"
        )
    return other.identifier


def _gather(private: PrivateKey, files: Sequence[Path]) -> tuple[bytes, ...]:
    own = Root.of(private)
    nodes = {own.module.number: own.node}
    for path in files:
        root = Root.read(path, private.chosen, own.module.of)
        if root.identifier != own.identifier:
            raise InputError(
                f"{path}: belongs to another tree; the modules of one key must be made with "
                "--same-tree-as"
            )
        if nodes.setdefault(root.module.number, root.node) != root.node:
            raise InputError(f"{path}: is a second, different root for module {root.module}")
    numbers = range(1, own.module.of + 1)
    if missing := [str(number) for number in numbers if number not in nodes]:
        raise InputError(
            f"join: no root was given for module {', '.join(missing)}; give the .root file of "
            "every other module"
        )
    return tuple(nodes[number] for number in numbers)


def join(key: Path, files: Sequence[Path]) -> None:
    """Stores every module's root in `key`, which can then sign. Doing so again changes nothing.

    Windows cannot replace a file that is open, so there the key's lock ends just before that. Only
    another join could write to a key that has not joined, and the folder's lock keeps that out.
    """
    folder = real_path(key).parent
    with (
        nullcontext() if system.REPLACES_OPEN_FILES else system.locked_folder(folder),
        ExitStack() as key_lock,
    ):
        descriptor, private = key_lock.enter_context(state.locked(key, writing=True))
        if private.module == WHOLE:
            raise InputError(
                f"{key}: is a whole key; join is only for a key that was made with --module"
            )
        joined = replace(private, roots=_gather(private, files))
        if private.public_key:
            if joined != private:
                raise InputError(f"{key}: has already joined other roots, and cannot change them")
            return
        if os.fstat(descriptor).st_nlink > 1:
            raise InputError(
                f"{key}: has a hard link, which would become a copy of the key when joining "
                "rewrites the file; remove the link first"
            )
        no_nodes = bytes((2 * private.module.of - 1) * private.chosen.n)
        joined = replace(joined, public_key=cache.whole_key(joined, no_nodes).public_key)
        if not system.REPLACES_OPEN_FILES:
            key_lock.close()
        durable.replace_secret(key, joined.encode())


def publish(key: Path, private: PrivateKey) -> None:
    """Writes whichever of KEY.root and KEY.pub the key has, but never over something else."""
    root = b"" if private.module == WHOLE else Root.of(private).encode()
    for suffix, content in ((ROOT, root), (PUBLIC, private.public_key)):
        path = beside(key, suffix)
        if content and not path.exists():
            durable.write(path, content, owner=key)
        elif content and not (path.is_file() and read_bytes(path) == content):
            raise InputError(
                f"{path}: exists, and is not this key's; move it away and run `pqboot key "
                "--publish` on the key"
            )
