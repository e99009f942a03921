"""Test signatures of the sets whose signers grind, made by the C reference's signer.

Their counters must really be ground, under the root of a whole top tree, so the short cuts of
native/rom/bench/specimen.c would save little.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

from pqboot import reference
from pqboot.base.errors import InputError
from pqboot.base.figures import count_text
from pqboot.base.progress import progress_bar
from pqboot.model import work
from pqboot.model.catalog import name_of
from pqboot.model.hash_based import HashBased

MOST_COMPRESSIONS = 1 << 35  # a few minutes
_CACHE_DEPTH = 16


@dataclass(frozen=True)
class _Lax:
    """The set, but for a signer who gives one field of pqb_params another value. Its keys are the
    same."""

    chosen: HashBased
    field: str
    value: int
    stateful = frames_message = False

    @property
    def scheme(self) -> str:
        return self.chosen.scheme

    @property
    def n(self) -> int:
        return self.chosen.n

    def native(self) -> Mapping[str, object]:
        return self.chosen.native() | {self.field: self.value}


def _depth(chosen: HashBased) -> int:
    return min(_CACHE_DEPTH, chosen.top_height)


def _sign_compressions(chosen: HashBased) -> float:
    return work.compressions(chosen.sign_work(chosen.steps().mean, 0, _depth(chosen)))


@lru_cache(maxsize=4)
def _key(chosen: HashBased, number: int) -> reference.Key:
    making = work.compressions(chosen.keygen_work())
    if (needed := making + _sign_compressions(chosen)) > MOST_COMPRESSIONS:
        raise InputError(
            f"set = {name_of(chosen)!r}: a key and a signature to test it with take "
            f"{count_text(needed)} compressions, and at most {count_text(MOST_COMPRESSIONS)} are "
            "allowed; choose a set that is quicker to sign"
        )
    seed = bytes(range(number, number + reference.sizes(chosen).seed_bytes))
    with progress_bar("Making a test key", making) as bar:
        return reference.keygen(chosen, seed, _depth(chosen), reference.Options(progress=bar))


def _flipped(data: bytes, at: int) -> bytes:
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]


def _signature(chosen: HashBased, key: reference.Key, message: bytes, index: int = 0) -> bytes:
    with progress_bar("Signing a test image", _sign_compressions(chosen)) as bar:
        return reference.sign(
            key, message, index, options=reference.Options(progress=bar)
        ).signature


def laxly_signed(chosen: HashBased, message: bytes, field: str, value: int) -> bytes:
    """A signature from a signer who grinds its counters for another value of this field."""
    return _signature(chosen, replace(_key(chosen, 0), chosen=_Lax(chosen, field, value)), message)


@lru_cache(maxsize=32)
def signed(
    chosen: HashBased, message: bytes, flaw: str = "flawless", number: int = 0, index: int = 0
) -> tuple[bytes, bytes]:
    """A public key and a signature. `flaw` is an enum pqb_flaw, and leaves the rest valid.

    Each `number` gives another key. A stateful set signs with the one-time key `index`.
    """
    key, n = _key(chosen, number), chosen.n
    if flaw == "chain_ahead":  # in the top layer alone
        ahead = laxly_signed(chosen, message, "steps", chosen.one_time_keys[0].steps().most - 1)
        top = chosen.one_time_keys[-1].signature_bytes + chosen.top_height * n
        return key.public_key, signed(chosen, message)[1][:-top] + ahead[-top:]
    if (at := {"first_byte": 0, "last_byte": n - 1}.get(flaw)) is not None:
        # The signer hashes the message under the root in its cache, and uses it for nothing else.
        key = replace(
            key, cache=_flipped(key.cache, at), public_key=_flipped(key.public_key, n + at)
        )
    return key.public_key, _signature(chosen, key, message, index)
