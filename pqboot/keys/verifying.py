"""Verifying a real signature on a real file."""

from dataclasses import dataclass
from pathlib import Path

from pqboot import reference
from pqboot.base.errors import InputError
from pqboot.base.text import read_bytes
from pqboot.keys.protocols import Data, Framing, RawSignature, opened
from pqboot.model.lms import Lms
from pqboot.model.parameter_set import ParameterSet
from pqboot.model.primitives import find_prehash
from pqboot.model.stateful import COUNTER_BYTES
from pqboot.reference import Verdict

# Above the largest signature of any set, so that a longer file is simply an invalid one.
MOST_SIGNATURE_BYTES = 1 << 24


@dataclass(frozen=True)
class ReferenceVerifier:
    chosen: ParameterSet
    options: reference.Options

    def verify(
        self, public_key: bytes, signed: RawSignature, image: Data, framing: Framing
    ) -> Verdict:
        with opened(image) as source:
            context, prehash, internal = framing
            message = reference.frame(
                self.chosen, source, context, prehash, signed.counter, internal
            )
            return reference.verify(
                self.chosen, public_key, signed.signature, message, self.options
            )


def signature_index(chosen: ParameterSet, signature: bytes) -> int | None:
    """Which of a stateful key's one-time keys made a signature, counted as `sign` counts them.

    It is None for a stateless set, and for a signature that does not have the set's length.

    >>> from pqboot.model.catalog import parameter_set
    >>> signature_index(parameter_set("XMSS-SHA2_10_256"), (7).to_bytes(4) + bytes(2496))
    7
    """
    if not (stateful := chosen.with_state) or len(signature) != chosen.signature_bytes:
        return None
    offset, size, _ = stateful.index_field
    if not isinstance(stateful, Lms):
        return int.from_bytes(signature[offset : offset + size])
    # Each level of HSS has its own leaf number, and then the next level's key: RFC 8554, 6.2.
    index = 0
    for height, width in zip(stateful.heights, stateful.widths, strict=True):
        index = (index << height) + int.from_bytes(signature[offset : offset + size])
        tree = Lms(stateful.hash, stateful.n, (height,), (width,), hss=False)
        offset += tree.signature_bytes + tree.public_key_bytes
    return index


def _loaded(data: Data) -> bytes:
    return data if isinstance(data, bytes) else read_bytes(Path(data), MOST_SIGNATURE_BYTES)


def inputs(
    public_key: Data, signature: Data, context: bytes, prehash: str | None, counter: Data | None
) -> tuple[bytes, RawSignature, Framing]:
    """Read the arguments of `pqboot.verify` into the form that a verifier takes."""
    key_bytes, signature_bytes = _loaded(public_key), _loaded(signature)
    ending = b"" if counter is None else _loaded(counter)
    if counter is not None and len(ending) != COUNTER_BYTES:
        raise InputError(
            f"counter has {len(ending):,} bytes: must have {COUNTER_BYTES}; give the .counter file "
            "that `pqboot sign` wrote"
        )
    framing = Framing(context, find_prehash(prehash) if prehash else None)
    return key_bytes, RawSignature(signature_bytes, ending), framing
