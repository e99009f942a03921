"""Key generation, signing and verification in C. Nothing here keeps a key's state."""

import random
from dataclasses import dataclass, field, replace
from typing import Any

from pqboot.base.errors import InputError
from pqboot.reference._native import ffi, lib
from pqboot.reference.job import Counters, NativeJob, Options, check, params_of, sizes
from pqboot.reference.message import Message, Unfinished
from pqboot.reference.sets import Parameters, SigningSet

_DEFAULTS = Options()
_BRIEF_MESSAGE_BYTES = 1 << 20
_DEEPEST_CACHE = 26  # 2^27 nodes: several gigabytes


@dataclass(frozen=True)
class Key:
    """`seed` is SK.seed || SK.prf || PK.seed in SLH-DSA and XMSS, and SEED || I in LMS.

    `cache` holds the top tree's nodes row by row, from the root down to some depth. `open_tree`
    adds the caches of the `lower` trees, and `upper`: a signature that lacks only its bottom level.
    """

    chosen: SigningSet
    seed: bytes = field(repr=False)
    cache: bytes = field(repr=False)
    public_key: bytes = field(default=b"", repr=False)
    counters: Counters | None = field(default=None, repr=False, compare=False)
    lower: tuple[bytes, ...] = field(default=(), repr=False)
    upper: bytes = field(default=b"", repr=False)


@dataclass(frozen=True)
class Signed:
    signature: bytes = field(repr=False)
    counters: Counters
    counter: bytes | None = None  # what ends an Unfinished message


@dataclass(frozen=True)
class Verdict:
    """True when the signature is valid."""

    valid: bool
    counters: Counters

    def __bool__(self) -> bool:
        return self.valid


def _cache(chosen: SigningSet, nodes: bytes | bytearray) -> tuple[Any, Any]:
    """Return a pqb_cache, and the buffer that must outlive it."""
    buffer = ffi.from_buffer("uint8_t[]", nodes)
    depth = max(0, (len(nodes) // chosen.n).bit_length() - 1)
    return ffi.new("pqb_cache *", (buffer, len(nodes), depth)), buffer


def _secret(chosen: SigningSet, seed: bytes, cache: bytes | bytearray) -> tuple[Any, Any]:
    """Return a pqb_secret, and the buffers that must outlive it."""
    (top, nodes), buffer = _cache(chosen, cache), ffi.from_buffer("uint8_t[]", seed)
    return ffi.new("pqb_secret *", (buffer, len(seed), top[0])), (buffer, nodes)


def _signature(key: Key) -> Any:
    buffer = bytearray(key.upper or sizes(key.chosen).signature_bytes)
    return ffi.from_buffer("uint8_t[]", buffer)


def _python_prehash(out: Any, trial: int, handle: Any) -> int:
    """The C has neither SHA-384 nor SHA-3, so each trial's pre-hash comes from hashlib."""
    digest = ffi.from_handle(handle)(trial.to_bytes(lib.PQB_COUNTER_BYTES))
    ffi.buffer(out, lib.PQB_MOST_TAIL_BYTES)[: len(digest)] = digest
    return len(digest)


ffi.def_extern("pqb_python_prehash")(_python_prehash)


def _as_message(message: Message | bytes) -> Message:
    return message if isinstance(message, Message) else Message(message)


def grow(
    chosen: SigningSet,
    seed: bytes,
    cache_depth: int = 0,
    split: int = 0,
    which: int = 0,
    options: Options = _DEFAULTS,
) -> Key:
    """Build sub-tree `which` of the 2^split at depth `split`. The rest of the cache stays zero."""
    if not 0 <= split <= cache_depth <= _DEEPEST_CACHE or not 0 <= which < 1 << split:
        raise InputError(f"sub-tree {which} of 2^{split} does not fit a cache {cache_depth} deep")
    cache = bytearray(((2 << cache_depth) - 1) * chosen.n)
    job, (secret, _buffers) = NativeJob(chosen, options), _secret(chosen, seed, cache)
    job.run(lambda: lib.pqb_grow(secret, job.c, split, which))
    return Key(chosen, seed, bytes(cache), counters=job.counters)


def join(key: Key, split: int = 0) -> Key:
    """Return the whole key, once its cache holds all the sub-tree roots at depth `split`."""
    cache = bytearray(key.cache)
    job, (secret, _buffers) = NativeJob(key.chosen, _DEFAULTS), _secret(key.chosen, key.seed, cache)
    public_key = ffi.new("uint8_t[]", sizes(key.chosen).public_key_bytes)
    check(lib.pqb_join(public_key, len(public_key), secret, job.c, split))
    return Key(key.chosen, key.seed, bytes(cache), ffi.buffer(public_key)[:], key.counters)


def keygen(
    chosen: SigningSet, seed: bytes, cache_depth: int = 0, options: Options = _DEFAULTS
) -> Key:
    """Make a key from its seed.

    >>> from pqboot.model.catalog import parameter_set
    >>> chosen = parameter_set("LMS256H5W4")
    >>> key = keygen(chosen, seed=bytes(48))
    >>> verify(chosen, key.public_key, sign(key, b"image", index=7).signature, b"image").valid
    True
    """
    return join(grow(chosen, seed, cache_depth, options=options))


def open_tree(
    key: Key, level: int, index: int, cache_depth: int = 0, options: Options = _DEFAULTS
) -> Key:
    """Return the key with the tree at `level` that `index` lies under, signed by the one above.

    The top level is 0. `key` must hold the trees above `level`, and loses those below.
    """
    if not (0 < level <= len(key.lower) + 1 and 0 <= index < 2**64):
        raise InputError(f"level = {level}, index = {index}: the key has no tree above that one")
    if not 0 <= cache_depth <= _DEEPEST_CACHE:
        raise InputError(f"cache_depth = {cache_depth}: must be from 0 to {_DEEPEST_CACHE}")
    chosen, signature = key.chosen, _signature(key)
    nodes = bytearray(((2 << cache_depth) - 1) * chosen.n)
    job, (secret, _buffers) = NativeJob(chosen, options), _secret(chosen, key.seed, key.cache)
    tree, _nodes = _cache(chosen, nodes)
    above, _above = _cache(chosen, (key.cache, *key.lower)[level - 1])
    job.run(
        lambda: lib.pqb_open_tree(
            signature, len(signature), tree, job.c, secret, above, level, index
        )
    )
    lower = (*key.lower[: level - 1], bytes(nodes))
    return replace(key, counters=job.counters, lower=lower, upper=ffi.buffer(signature)[:])


def sign(
    key: Key,
    message: Message | bytes,
    index: int = 0,
    trials: int = 1,
    opt_rand: bytes | None = None,
    options: Options = _DEFAULTS,
    last_counter: int = 2**32 - 1,
    is_randomizer: bool = False,
) -> Signed:
    """Sign with one-time key `index`, which the caller must never use again.

    Every scheme is deterministic without `opt_rand`, and XMSS always is. Bytes are signed as
    they are, which is the internal interface; `frame` makes the external one. `trials` are of
    counters if the message is Unfinished, and otherwise of randomizers. A key with lower trees
    signs with the bottom one alone, which `index` must lie under. Compact SPHINCS+ takes a new
    randomizer if no counter up to `last_counter` suits the message. With `is_randomizer`,
    the schemes that are built like SLH-DSA take `opt_rand` for R, as a known answer may ask.
    """
    if not (0 <= index < 2**64 and 1 <= trials < 2**64):
        raise InputError(
            f"index = {index}, trials = {trials}: the index must be at least 0, trials at least 1, "
            "and both below 2^64"
        )
    chosen = key.chosen
    job, (secret, _buffers) = NativeJob(chosen, options), _secret(chosen, key.seed, key.cache)
    native, _head = _as_message(message).native()
    if opt_rand is None:
        opt_rand = b"" if chosen.stateful else key.seed[-chosen.n :]
    randomness = ffi.from_buffer("uint8_t[]", opt_rand)
    how = ffi.new("pqb_sign_options *", (index, trials, randomness, len(randomness)))
    how.last_counter, how.is_randomizer = last_counter, is_randomizer
    if isinstance(message, Unfinished):
        if not chosen.stateful:
            raise InputError(
                f"counter: {chosen.scheme} does not use a rapid signature's counter; only LMS and "
                "XMSS take one"
            )
        how.counter, handle = True, ffi.new_handle(message.prehash)
        if message.prehash:
            how.prehash, how.prehash_state = lib.pqb_python_prehash, handle
    size = len(signature := _signature(key))
    if not key.lower:
        job.run(lambda: lib.pqb_sign(signature, size, job.c, secret, native, how))
    elif len(key.lower) == job.c.params.d - 1:
        bottom, _nodes = _cache(chosen, key.lower[-1])
        job.run(lambda: lib.pqb_sign_bottom(signature, size, job.c, secret, bottom, native, how))
    else:
        raise InputError("the key has some of its lower trees, and must have all or none")
    counter = job.c.counter.to_bytes(lib.PQB_COUNTER_BYTES) if how.counter else None
    return Signed(ffi.buffer(signature)[:], job.counters, counter)


def recheck(
    key: Key, message: Message | bytes, signature: bytes, options: Options = _DEFAULTS
) -> Counters:
    """Work out again what each one-time key of a stateless signature should have signed.

    The signature is safe to release only if the `signed_values` are those that a verifier finds.
    """
    job = NativeJob(key.chosen, options)
    secret, _buffers = _secret(key.chosen, key.seed, key.cache)
    native, _head = _as_message(message).native()
    copy = ffi.from_buffer("uint8_t[]", bytearray(signature))
    job.run(lambda: lib.pqb_recheck(copy, len(copy), job.c, secret, native))
    return job.counters


def verify(
    chosen: Parameters,
    public_key: bytes,
    signature: bytes,
    message: Message | bytes,
    options: Options = _DEFAULTS,
    is_mu: bool = False,
    imposed: bytes = b"",
) -> Verdict:
    """Verify under `chosen`, whatever set the key and signature claim to be of.

    `imposed` stands in for the digests that a compact set's signer would have ground, so that the
    work can be counted on a decoy. The answer is then always no.
    """
    job, (native, _head) = NativeJob(chosen, options), _as_message(message).native()
    if imposed:
        job.c.imposed = _digests = ffi.from_buffer("uint8_t[]", imposed)
        job.c.imposed_bytes = len(imposed)
    status = job.run(
        lambda: lib.pqb_verify(
            job.c, public_key, len(public_key), signature, len(signature), native, is_mu
        ),
        brief=native.length + native.file_bytes <= _BRIEF_MESSAGE_BYTES,
    )
    return Verdict(status == lib.PQB_OK, job.counters)


def decoy(chosen: Parameters, seed: int = 0) -> tuple[bytes, bytes]:
    """Return a random public key and signature that cost a verifier as much as honest ones do.

    A compact set's verifier refuses them early, unless it is given `imposed` digests.
    """
    generator = random.Random(seed)
    key, signature = (ffi.new(f"uint8_t[{size}]") for size in sizes(chosen)[:2])
    for buffer in (key, signature):
        ffi.buffer(buffer)[:] = generator.randbytes(len(buffer))
    check(lib.pqb_make_well_formed(key, len(key), signature, len(signature), params_of(chosen)))
    return ffi.buffer(key)[:], ffi.buffer(signature)[:]
