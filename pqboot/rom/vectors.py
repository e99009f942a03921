"""Valid and invalid inputs for any set, always the same.

native/rom/bench/specimen.c says how they are made in moments, and signed_specimens.py why those of
compact SPHINCS+ take longer. The C reference confirms each answer.
"""

import hashlib
import math
import random
from collections.abc import Iterator
from dataclasses import replace

from pqboot import reference
from pqboot.model.hash_based import HashBased
from pqboot.model.parameter_set import ParameterSet
from pqboot.model.primitives import PREHASHES, Prehash
from pqboot.rom.bench import library
from pqboot.rom.signed_specimens import signed
from pqboot.rom.simulator import EmulationError, Vector

PIECE_BYTES = 64  # a block of SHA-256, so that a lost piece leaves the others in place
IMAGE = random.Random(0).randbytes(2 * PIECE_BYTES)
_CONTEXT = b"boot stage 1"
_PREHASH = PREHASHES["SHA2-512"]


def _lg_leaves(chosen: ParameterSet, message_bytes: int) -> int:
    """Balances the building of SLH-DSA leaves against the search for a digest that picks one."""
    if chosen.stateful or not (trees := chosen.hash_based):
        return 0
    try_blocks = 4 + (message_bytes + 2 * trees.digest_bytes) / 64
    balanced = (trees.top_height + math.log2(try_blocks / trees.one_time_keys[0].full_steps)) / 2
    return max(0, min(round(balanced), trees.top_height))


def _built_in(vector: Vector) -> Prehash | None:
    return PREHASHES[vector.hashed_with] if vector.hashed_with else None


def message_of(chosen: ParameterSet, vector: Vector) -> bytes:
    """What is signed. A vector whose caller does the pre-hash holds the digest of IMAGE."""
    image, prehash = (IMAGE, _PREHASH) if vector.prehash else (vector.image, _built_in(vector))
    return reference.frame(chosen, image, vector.context, prehash).head


def verifies(chosen: ParameterSet, vector: Vector) -> bool:
    message = message_of(chosen, vector)
    return reference.verify(chosen, vector.public_key, vector.signature, message).valid


def confirmed(chosen: ParameterSet, vector: Vector) -> Vector:
    if verifies(chosen, vector) != vector.valid:
        raise EmulationError(f"the C reference disagrees about the input '{vector.name}'")
    return vector


def decoy(chosen: ParameterSet, image: bytes = IMAGE, prehash: Prehash | None = None) -> Vector:
    """Random bytes in the right form, on which a verifier does all of its work."""
    name = prehash.name if prehash else None
    return Vector("random signature", False, *reference.decoy(chosen), image, hashed_with=name)


def worked_backward(chosen: ParameterSet, draft: Vector, flaw: str) -> tuple[bytes, bytes]:
    """The key and signature that pqb_bench_specimen makes of a draft. `flaw` is a pqb_flaw."""
    ffi, lib = library()
    key, signature = bytearray(draft.public_key), bytearray(draft.signature)
    message = message_of(chosen, draft)
    if not lib.pqb_bench_specimen(
        *(ffi.from_buffer("uint8_t[]", buffer) for buffer in (key, signature)),
        ffi.new("pqb_params *", reference.native_fields(chosen)),
        *(message, len(message), _lg_leaves(chosen, len(message))),
        getattr(lib, f"PQB_{flaw.upper()}"),
    ):
        raise EmulationError("a test signature could not be made")
    return bytes(key), bytes(signature)


def _completed(
    chosen: ParameterSet, draft: Vector, name: str, flaw: str = "flawless", index: int = 0
) -> Vector:
    """A stateful set takes its index from the draft or, if a signer must grind, from `index`."""
    if chosen.grinding_counts:
        public_key, signature = signed(chosen, message_of(chosen, draft), flaw, index=index)
    else:
        public_key, signature = worked_backward(chosen, draft, flaw)
    valid = flaw == "flawless"
    return confirmed(
        chosen, replace(draft, name=name, valid=valid, public_key=public_key, signature=signature)
    )


def specimen(chosen: ParameterSet, image: bytes = IMAGE, prehash: Prehash | None = None) -> Vector:
    """A key and a signature that is valid under it. They are fit only for tests.

    >>> from pqboot import parameter_set, verify
    >>> made = specimen(parameter_set("SLH-DSA-SHA2-128-24"))
    >>> verify("SLH-DSA-SHA2-128-24", made.public_key, made.signature, made.image).valid
    True
    """
    return _completed(chosen, decoy(chosen, image, prehash), "valid")


def under_another_key(chosen: ParameterSet, valid: Vector) -> Vector:
    """A specimen of the same image, whose key shares nothing with that of `specimen`."""
    if chosen.grinding_counts:
        public_key, signature = signed(chosen, message_of(chosen, valid), number=1)
    else:
        public_key, signature = reference.decoy(chosen, seed=1)
        draft = replace(valid, public_key=public_key, signature=signature)
        public_key, signature = worked_backward(chosen, draft, "flawless")
    return confirmed(chosen, replace(valid, public_key=public_key, signature=signature))


def patched(data: bytes, at: int, new: bytes) -> bytes:
    at %= len(data)
    return data[:at] + new + data[at + len(new) :]


def flipped(data: bytes, at: int) -> bytes:
    return patched(data, at, bytes([data[at] ^ 1]))


def near_misses(chosen: ParameterSet, valid: Vector) -> list[Vector]:
    """Invalid inputs, most of which one slip of the verifier would turn into `valid`."""
    wrong, image = replace(valid, valid=False), valid.image
    head, tail = image[:PIECE_BYTES], image[PIECE_BYTES:]
    compared = "root" if chosen.hash_based else "commitment"
    flaws = {
        f"{compared} wrong in its first byte": "first_byte",
        f"{compared} wrong in its last byte": "last_byte",
    }
    if chosen.hash_based:
        flaws["chain advanced a step"] = "chain_ahead"
    else:
        flaws["response at the bound"] = "long_response"
    # The four bytes repeat those before them, so one lost bus word hides them at any alignment.
    edited = [
        replace(wrong, name="image with a bit flipped", image=flipped(image, -1)),
        replace(wrong, name="image with 4 bytes inserted", image=head + head[-4:] + tail),
        replace(wrong, name="image with a piece inserted", image=head + bytes(PIECE_BYTES) + tail),
        replace(wrong, name="signature a byte long", signature=valid.signature + b"\0"),
    ]
    draft = decoy(chosen, image, _built_in(valid))
    return [
        *(confirmed(chosen, vector) for vector in edited),
        *(_completed(chosen, draft, name, flaw) for name, flaw in flaws.items()),
    ]


def _wrong_lengths(wrong: Vector) -> Iterator[Vector]:
    key, signature = wrong.public_key, wrong.signature
    yield replace(wrong, name="empty signature", signature=b"")
    yield replace(wrong, name="signature a byte short", signature=signature[:-1])
    yield replace(wrong, name="signature 65536 bytes long", signature=signature + bytes(1 << 16))
    yield replace(wrong, name="key a byte short", public_key=key[:-1])
    yield replace(wrong, name="key a byte long", public_key=key + b"\0")


def _indices(
    chosen: ParameterSet, draft: Vector, at: int, width: int, height: int
) -> Iterator[Vector]:
    def numbered(vector: Vector, index: int) -> Vector:
        return replace(vector, signature=patched(vector.signature, at, index.to_bytes(width)))

    first = _completed(chosen, numbered(draft, 0), "first leaf")
    yield first
    yield _completed(chosen, numbered(draft, 2**height - 1), "last leaf", index=2**height - 1)
    if height < 8 * width:
        yield replace(numbered(first, 2**height), name="leaf index 2^h", valid=False)


def _wrong_types(chosen: HashBased, wrong: Vector) -> Iterator[Vector]:
    for name, in_key, at in chosen.type_fields:
        if in_key:
            yield replace(wrong, name=f"key {name}", public_key=flipped(wrong.public_key, at))
        else:
            yield replace(wrong, name=f"signature {name}", signature=flipped(wrong.signature, at))


def _lattice_fields(chosen: ParameterSet, wrong: Vector) -> Iterator[Vector]:
    """FIPS 204, Algorithm 21. A specimen's hints end in zeros, and then one count for each row."""
    from cryptography.hazmat.primitives.asymmetric import mldsa

    signature, counts = wrong.signature, -int(chosen.parameters()["k"] or 0)
    yield replace(wrong, name="hint padding not zero", signature=flipped(signature, counts - 1))
    yield replace(wrong, name="hint count past omega", signature=patched(signature, -1, b"\xff"))
    yield replace(wrong, name="hint counts falling", signature=patched(signature, -1, b"\0"))
    # A specimen has t1 = 0, so only a real signer tests the challenge. Its signing is randomized.
    name = {4: "MLDSA44PrivateKey", 6: "MLDSA65PrivateKey", 8: "MLDSA87PrivateKey"}[-counts]
    key = getattr(mldsa, name).from_seed_bytes(bytes(32))
    public_key = key.public_key().public_bytes_raw()
    if wrong.hashed_with:  # FIPS 204, Algorithm 7, line 6
        tr = hashlib.shake_256(public_key).digest(64)
        signature = key.sign_mu(hashlib.shake_256(tr + message_of(chosen, wrong)).digest(64))
    else:
        signature = key.sign(IMAGE)
    real = replace(wrong, valid=True, public_key=public_key, signature=signature)
    yield replace(real, name="signed by pyca/cryptography")


def _contexts(chosen: ParameterSet, draft: Vector) -> Iterator[Vector]:
    bound = _completed(chosen, replace(draft, context=_CONTEXT), "with a context")
    yield bound
    yield replace(bound, name="context left out", valid=False, context=b"")


def _callers_prehash(chosen: ParameterSet) -> Iterator[Vector]:
    draft, digest = decoy(chosen), hashlib.new(_PREHASH.hashlib_name, IMAGE).digest()
    hashed = replace(draft, image=digest, prehash=_PREHASH.oid_byte)
    hashed = _completed(chosen, hashed, f"pre-hashed with {_PREHASH.name}")
    yield hashed
    yield replace(hashed, name="digest taken for the image", valid=False, prehash=0)


def _own_prehash(chosen: ParameterSet, prehash: Prehash, wrong: Vector) -> Iterator[Vector]:
    """The longest image whose padding fits its second block, and one a byte longer."""
    fits = 2 * prehash.primitive.block_bytes - prehash.primitive.padding_bytes
    for length in (fits, fits + 1):
        made = specimen(chosen, random.Random(0).randbytes(length), prehash)
        yield replace(made, name=f"image of {length} bytes")
    digest = message_of(chosen, wrong)[-prehash.digest_bytes :]
    yield replace(wrong, name="digest given for the image", image=digest)
    yield replace(
        specimen(chosen), name="signed with no pre-hash", valid=False, hashed_with=prehash.name
    )


def all_vectors(chosen: ParameterSet, prehash: Prehash | None = None) -> list[Vector]:
    """One of each kind that has caught a verifier out.

    >>> from pqboot import parameter_set
    >>> [vector.name for vector in all_vectors(parameter_set("LMS256H5W4")) if vector.valid]
    ['valid', 'empty image', 'first leaf', 'last leaf']
    """
    valid, draft = specimen(chosen, IMAGE, prehash), decoy(chosen, IMAGE, prehash)
    wrong, middle = replace(valid, valid=False), len(valid.signature) // 2
    vectors = [
        valid,
        replace(specimen(chosen, b"", prehash), name="empty image"),
        replace(
            wrong, name="signature with a bit flipped", signature=flipped(valid.signature, middle)
        ),
        *near_misses(chosen, valid),
        *_wrong_lengths(wrong),
    ]
    if chosen.with_state:
        vectors += _indices(chosen, draft, *chosen.with_state.index_field)
    if chosen.hash_based:
        vectors += _wrong_types(chosen.hash_based, wrong)
    else:
        vectors += _lattice_fields(chosen, wrong)
    if chosen.frames_message:
        vectors += _contexts(chosen, draft)
    if prehash:
        vectors += _own_prehash(chosen, prehash, wrong)
    elif chosen.frames_message:
        vectors += _callers_prehash(chosen)
    return [confirmed(chosen, vector) for vector in vectors]
