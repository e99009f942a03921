"""Signing an image with a key file."""

import os
import secrets
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, BinaryIO, NamedTuple

from pqboot import reference
from pqboot.base.errors import InputError
from pqboot.base.records import Field, Name, counted
from pqboot.keys import cache, lower_trees, signature_files, state
from pqboot.keys.cache import Effort
from pqboot.keys.framing import Data, Framing, opened
from pqboot.keys.keyfile import PrivateKey
from pqboot.keys.recheck import refuse_if_faulty
from pqboot.keys.status import BuildSettings, Left, Note, cautions, joined_notes, weak_digest
from pqboot.model import work
from pqboot.model.catalog import name_of
from pqboot.model.primitives import Prehash
from pqboot.model.rapid import NOT_CONFORMING, check_trials, parse_rapid
from pqboot.model.stateful import COUNTER, COUNTER_BYTES

DRY_RUN = "this was a dry run: nothing was signed or written"


class Manner(NamedTuple):
    """How a key at hand is to sign.

    LMS and XMSS try `trials` digests, and keep the one that is quickest to verify. They vary the
    randomizer or, with `rapid="counter"`, eight bytes after the image. LMS and SLH-DSA take fresh
    randomness unless `deterministic`. A `dry_run` stops before the key is counted.
    """

    effort: Effort
    trials: int | str = 1
    rapid: str | None = None
    deterministic: bool = False
    dry_run: bool = False


@dataclass(frozen=True)
class Signature:
    """A signature that has been verified, and any work that the C reference counted for it."""

    name: Name
    index: Annotated[int | None, Field("Index")]  # of the one-time key; SLH-DSA has none
    left: Left
    signature: bytes
    sign_compressions: Annotated[int | None, counted("Sign", "compressions")]
    verify_compressions: Annotated[int | None, counted("Verify", "compressions")]
    note: Note
    counter: Annotated[bytes | None, Field("Counter")]  # the image, then this, was signed
    signature_bytes: Annotated[int | None, counted("Signature", "bytes")]
    recheck_compressions: Annotated[int | None, counted("Recheck", "compressions")] = None
    container: bytes | None = None  # the whole file, where that is more than the signature
    build_settings: BuildSettings = None

    def __repr__(self) -> str:
        return f"Signature(name={self.name!r}, index={self.index}, left={self.left})"


def regular_file(image: Data) -> Path | None:
    source = None if isinstance(image, bytes) else Path(image)
    if source and source.exists() and not source.is_file():
        raise InputError(f"{source}: must be a regular file, not a folder, pipe or device")
    return source


def _stamp(source: bytes | BinaryIO) -> tuple[int, int]:
    """The size of an image and the time of its last change."""
    if isinstance(source, bytes):
        return len(source), 0
    status = os.fstat(source.fileno())
    return status.st_size, status.st_mtime_ns


def _expected_work(
    private: PrivateKey, image_bytes: int, digest: Prehash | None, trials: int, by_counter: bool
) -> float:
    """Near enough for a progress bar."""
    chosen, depth = private.chosen, cache.depths_of(private)[-1]
    length = chosen.signed_bytes(image_bytes + (COUNTER_BYTES if by_counter else 0), digest)
    if not (stateful := chosen.with_state):
        bill = chosen.sign_work(chosen.full_steps // 2, length, depth)
    elif by_counter and not digest:
        bill = stateful.bottom_work(0, length, depth) + stateful.counter_work(length, trials)
    else:
        bill = stateful.bottom_work(0, length, depth, trials)
    return float(work.compressions(bill))


def _unspent(path: Path, expected: PrivateKey, whole: reference.Key) -> Signature:
    """The result of a dry run, which takes the locks that signing would and then lets them go."""
    with state.reserving(path, expected) as reservation:
        lower_trees.stored_trees(path, reservation, whole)
    private = reservation.private
    name, left = name_of(private.chosen), private.signatures - private.used
    note = joined_notes(DRY_RUN, private.chosen.caution)
    return Signature(name, None, left, b"", None, None, note, None, None)


def sign_counted(
    path: Path, image: Data, target: Path | None, framing: Framing, manner: Manner
) -> Signature:
    """Signs with a key file of pqboot's own, and writes the raw signature to `target`.

    Raises Refused when the key is used up.
    """
    (context, digest, internal), effort = framing, manner.effort
    tries, form = parse_rapid(manner.trials, manner.rapid)
    private = state.load_for_signing(path)
    image_path, by_counter = regular_file(image), form == COUNTER
    chosen = private.chosen
    check_trials(tries, [chosen])
    if target:
        signature_files.check(target, chosen, image_path, by_counter)

    with opened(image) as source:
        stamp = _stamp(source)
        if by_counter and not internal:
            message: reference.Message = reference.unfinished(chosen, source, context, digest)
        else:
            message = framing.message(chosen, source)
        whole = cache.signing_key(path, private, effort)
        if target:
            signature_files.check_not_newer(target, path, private, whole)
        expected = _expected_work(private, stamp[0], digest, tries, by_counter)
        room = signature_files.reserved(target, whole, by_counter) if target else nullcontext()
        with room as publish:
            if manner.dry_run:
                return _unspent(path, private, whole)
            # Whatever could be refused has been. Within the turn, a failure costs one signature.
            with lower_trees.take_turn(path, private, whole, effort) as turn:
                private, index = turn.private, turn.private.next_index
                opt_rand = None if manner.deterministic else secrets.token_bytes(chosen.n)
                with effort.step("Signing", expected) as options:
                    signed = reference.sign(turn.key, message, index or 0, tries, opt_rand, options)

                # Framed afresh, so that a pre-hash too is checked against the image as it stands.
                message = framing.message(chosen, source, signed.counter or b"")
                verdict = reference.verify(chosen, private.public_key, signed.signature, message)
                again = None
                if verdict and not chosen.stateful:
                    recheck_bill = chosen.recheck_work(chosen.signed_bytes(stamp[0], digest))
                    with effort.step("Checking", work.compressions(recheck_bill)) as options:
                        again = reference.recheck(whole, message, signed.signature, options)
                if _stamp(source) != stamp:
                    raise InputError(f"{image!s}: changed while it was being signed; sign it again")
                refuse_if_faulty(verdict, again, f"{path}: ")
            if publish:
                publish(signed.signature, signed.counter)

    notes = cautions(path, private)
    if whole.counters:
        notes.append("the cache was missing or damaged, and has been rebuilt")
    if turn.remade:
        notes.append("the upper signatures were not stored, and have been made again, the same")
    if by_counter and target:
        counter = signature_files.counter_file(target)
        notes.append(f"what is signed is the image followed by {counter}")
    if tries > 1 and not by_counter:
        notes.append(NOT_CONFORMING)
    return Signature(
        name=name_of(chosen),
        index=index,
        left=private.signatures - private.used - 1,
        signature=signed.signature,
        sign_compressions=turn.compressions + signed.counters.compressions,
        verify_compressions=verdict.counters.compressions,
        note=joined_notes(*notes, weak_digest(chosen, digest, private.signatures)),
        counter=signed.counter,
        signature_bytes=len(signed.signature),
        recheck_compressions=again.compressions if again else turn.recheck_compressions or None,
    )
