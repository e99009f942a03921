"""Where a signature goes: SIG and, for a rapid signature by a counter, SIG.counter."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from pqboot import reference
from pqboot.base import outputs
from pqboot.base.errors import InputError
from pqboot.base.numbers import TRIALS
from pqboot.keys import cache, durable, state
from pqboot.keys.keyfile import PrivateKey, real_path
from pqboot.keys.verifying import signature_index
from pqboot.model.hash_based import HashBased
from pqboot.model.stateful import COUNTER_BYTES


def counter_file(output: Path) -> Path:
    return Path(f"{output}.counter")


def _is_counter(path: Path) -> bool:
    return path.stat().st_size == COUNTER_BYTES and int.from_bytes(path.read_bytes()) < TRIALS.most


def _has_length(length: int, path: Path) -> bool:
    return path.stat().st_size == length


def _is_signed_by(key: reference.Key, length: int, path: Path) -> bool:
    """A raw signature has no mark, and an encrypted image looks as random. But the top tree's path
    ends in one of the root's two children, which no other file of that length holds by chance.
    """
    n = key.chosen.n
    children = key.cache[n : 2 * n], key.cache[2 * n : 3 * n]
    return _has_length(length, path) and any(node in path.read_bytes() for node in children)


def _has_path_of(index: int, signature: bytes, private: PrivateKey, key: reference.Key) -> bool:
    """Whether a signature's path in the top tree is that of `index`, as far down as is cached.

    A raw signature cannot be verified without its message. But it holds the sibling of each node
    above its leaf, so a damaged index that passes here is off by less than one cached sub-tree.
    """
    n, depth = private.chosen.n, cache.depths_of(private)[0]
    node = (1 << depth) + (index << depth) // int(private.chosen.capacity)
    sibling = key.cache[((node ^ 1) - 1) * n :][:n]  # node r starts at byte (r - 1) n
    return len(sibling) == n and sibling in signature


def check_apart(output: Path, image: Path | None) -> None:
    if image and output.exists() and output.samefile(image):
        raise InputError(f"output = {output}: is the image itself; choose another name")


def check(output: Path, chosen: HashBased, image: Path | None, with_counter: bool) -> None:
    """All that can be refused before the key's cache is at hand, which may take hours."""
    durable.check_folder(real_path(output))
    for path in (output, counter_file(output)):
        check_apart(path, image)
    outputs.check_replaceable(output, partial(_has_length, chosen.signature_bytes))
    if with_counter:
        outputs.check_replaceable(counter_file(output), _is_counter)


def check_not_newer(output: Path, key_path: Path, private: PrivateKey, key: reference.Key) -> None:
    """Refuses a key that is older than its own signature in `output`."""
    length = reference.sizes(key.chosen).signature_bytes
    if output.is_file() and _is_signed_by(key, length, output):
        signature = output.read_bytes()
        if (index := signature_index(private.chosen, signature)) is not None:
            is_proven = _has_path_of(index, signature, private, key)
            state.check_against(key_path, index, output, is_proven)


@contextmanager
def reserved(
    output: Path, key: reference.Key, with_counter: bool
) -> Iterator[Callable[[bytes, bytes | None], None]]:
    """Takes room on the disk, and gives a function that puts a signature and its counter there."""
    beside, replaces = counter_file(output), output.exists()
    length = reference.sizes(key.chosen).signature_bytes
    with ExitStack() as stack:
        put_signature = stack.enter_context(
            durable.reserved(output, length, partial(_is_signed_by, key, length))
        )
        if with_counter:
            put_counter = stack.enter_context(durable.reserved(beside, COUNTER_BYTES, _is_counter))

        def publish(signature: bytes, counter: bytes | None) -> None:
            put_signature(signature)
            if counter:
                put_counter(counter)
            elif replaces and beside.is_file() and _is_counter(beside):
                beside.unlink()

        yield publish
