"""KEY.trees: the current lower trees of a stateful key, and the signatures above them.

SP 800-208, section 8.1, wants the root of each lower tree signed only once. The file holds nothing
secret. All of it follows from the seed, so that if it is lost an upper key gives the very same
signature again, and never a second one.
"""

import hmac
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

from pqboot import reference
from pqboot.base import outputs
from pqboot.base.errors import Refused
from pqboot.keys import cache, durable, envelope, state
from pqboot.keys.cache import Effort
from pqboot.keys.keyfile import TREES, PrivateKey, beside
from pqboot.model import work
from pqboot.model.hash_based import HashBased

_TITLE = envelope.title("lower trees") + b"1\n"
_INDEX_BYTES, _TAG_BYTES = 8, 32


class Turn(NamedTuple):
    """The right to one signature."""

    private: PrivateKey  # as it was before the count
    key: reference.Key
    compressions: int = 0  # spent on new trees
    recheck_compressions: int = 0  # spent on making them a second time
    remade: bool = False  # whether a tree that was already in use had to be made again


def is_store(path: Path) -> bool:
    with path.open("rb") as file:
        return _TITLE.startswith(file.read(len(_TITLE)))


def _tag(private: PrivateKey, content: bytes) -> bytes:
    label = f"pqboot trees 1 {private.chosen.spec}\n"
    return hmac.digest(private.seed, label.encode() + content, "sha256")


def _encode(private: PrivateKey, index: int, key: reference.Key) -> bytes:
    content = b"".join((_TITLE, index.to_bytes(_INDEX_BYTES), key.upper, *key.lower))
    return content + _tag(private, content)


def _load(
    store: Path, private: PrivateKey, whole: reference.Key
) -> tuple[int, reference.Key] | None:
    """The index that opened the trees, and the key with them, unless the file is of no use."""
    if not store.is_file():
        return None
    chosen = private.chosen
    sizes = [len(_TITLE), _INDEX_BYTES, chosen.signature_bytes]
    sizes += map(chosen.cache_bytes, cache.depths_of(private)[1:])
    with store.open("rb") as file:
        content, tag = file.read(sum(sizes)), file.read(_TAG_BYTES + 1)
    if not hmac.compare_digest(tag, _tag(private, content)):
        return None
    index, upper, *lower = (content[start:end] for start, end in pairwise(accumulate(sizes)))
    return int.from_bytes(index), replace(whole, upper=upper, lower=tuple(lower))


def stored_trees(
    path: Path, reservation: state.Reservation, whole: reference.Key
) -> tuple[int, reference.Key] | None:
    """What KEY.trees holds, as `_load` gives it. A key that is older than that is refused."""
    private, store = reservation.private, beside(path, TREES)
    if not reservation.entry or not (kept := _load(store, private, whole)):
        return None
    if (used := kept[0] + 1) > private.used:
        reservation.entry.raise_to(used)
        raise state.old_copy(path, private, used, store)
    return kept


def _span(chosen: HashBased, level: int) -> int:
    """The signatures under one tree of `level`."""
    return 1 << int(sum(chosen.cached_heights[level:]))


def _open(private: PrivateKey, key: reference.Key, first: int, effort: Effort) -> Turn:
    """New trees from level `first` down."""
    chosen, index, depths = private.chosen, private.used, cache.depths_of(private)
    levels, bills = range(first, chosen.trees), chosen.lower_keygen_works()
    expected = 2 * sum(work.compressions(bills[level - 1]) for level in levels)
    spent = rechecked = 0
    with effort.step("Making lower trees", expected) as options:
        for level in levels:
            # A fault can give a wrong root under which a signature still verifies. The upper key
            # would then sign the right one as its second message, once KEY.trees was lost.
            again = reference.open_tree(key, level, index, depths[level], options)
            key = reference.open_tree(key, level, index, depths[level], options)
            if key != again:
                raise Refused(
                    "one of the key's lower trees came out differently when it was built twice, "
                    "so nothing was signed; suspect the hardware of this computer, such as its "
                    "memory"
                )
            assert key.counters and again.counters
            spent += key.counters.compressions
            rechecked += again.counters.compressions
    remade = any(index % _span(chosen, level) for level in levels)
    return Turn(private, key, spent, rechecked, remade)


@contextmanager
def take_turn(
    path: Path, expected: PrivateKey, whole: reference.Key, effort: Effort
) -> Iterator[Turn]:
    """Counts one signature, for the block to make and verify, and to release only afterwards.

    A signer that opens a tree holds the key's lock to the end, so that no racer opens it too. The
    tree is stored once the block has verified it: a faulty one would spoil all its signatures.
    """
    chosen, store = expected.chosen, beside(path, TREES)
    if not chosen.stateful or chosen.trees == 1:
        yield Turn(state.reserve(path, expected), whole)
        return
    with state.reserving(path, expected) as reservation:
        private, count, _ = reservation
        index, key, stale = private.used, whole, list(range(1, chosen.trees))
        if kept := stored_trees(path, reservation, whole):
            opened, key = kept
            stale = [at for at in stale if opened // _span(chosen, at) < index // _span(chosen, at)]
        if stale:
            outputs.check_replaceable(store, is_store, owner=path)  # before hours of work
            turn = _open(private, key, stale[0], effort)
            content = _encode(private, index, turn.key)
            with durable.reserved(store, len(content), is_store, owner=path) as publish:
                count()
                yield turn
                publish(content)
            return
        count()
    yield Turn(private, key)
