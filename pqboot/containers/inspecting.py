"""`inspect`: what a file says of itself. Nothing here is verified."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

from pqboot.base.errors import InputError, about
from pqboot.base.private_keys import is_private_key
from pqboot.base.records import Field, counted
from pqboot.containers import reading
from pqboot.containers.certificates import ALTERNATIVE
from pqboot.containers.checking import shared_index, stated_index, stated_name
from pqboot.containers.claims import MOST_IMAGE_BYTES, Claim
from pqboot.containers.holders import Holder
from pqboot.containers.public_keys import PublicKey
from pqboot.containers.reading import Contents
from pqboot.keys.framing import Data, loaded
from pqboot.keys.status import joined_notes
from pqboot.model import type_codes
from pqboot.model.catalog import entries, name_of


@dataclass(frozen=True)
class InspectedItem:
    """A signature in a file, or a key."""

    file: Annotated[Path | None, Field("File")]
    container: Annotated[str, Field("Container")]
    name: Annotated[str | None, Field("Set")] = None  # of the signature, if there is one
    prehash: Annotated[str | None, Field("Pre-hash")] = None
    signed: Annotated[str | None, Field("What is signed")] = None
    signer: Annotated[str | None, Field("Signer")] = None
    key_hash: Annotated[bytes | None, Field("Key's hash")] = None  # the file's own, or the SHA-256
    signature_bytes: Annotated[int | None, counted("Signature", "bytes")] = None
    version: Annotated[str | None, Field("Image version")] = None
    header_bytes: Annotated[int | None, counted("Header", "bytes")] = None
    subject: Annotated[str | None, Field("Subject")] = None
    subject_set: Annotated[str | None, Field("Subject's set")] = None
    public_key: Annotated[bytes | None, Field("Public key")] = None  # a key's, or a subject's
    note: Annotated[str | None, Field("Note")] = None
    index: Annotated[int | None, Field("Index")] = None  # of a stateful signature's one-time key


def _signature(blank: InspectedItem, claim: Claim, remarks: Iterable[str | None]) -> InspectedItem:
    # A certificate that is not self-signed does not hold its signer's key.
    key = None if claim.doubt else claim.carried
    only = claim.algorithms[0] if len(claim.algorithms) == 1 else None
    notes = [claim.fault.detail if claim.fault else None]
    notes += [key.note, key.weakness, key.lapse] if key else []
    notes.append("the content is detached" if claim.message is None else None)
    return replace(
        blank,
        name=stated_name(replace(claim, carried=key)),
        prehash=only.prehash.name if only and only.prehash and not only.classical else None,
        index=stated_index(claim),
        signed=claim.signs,
        signer=claim.signer,
        key_hash=claim.key_hash.value if claim.key_hash else key.sha256 if key else None,
        signature_bytes=len(claim.signature),
        version=claim.version,
        header_bytes=claim.header_bytes,
        note="; ".join(dict.fromkeys(filter(None, (*notes, *remarks)))) or None,
    )


def _signatures(blank: InspectedItem, contents: Contents) -> Iterator[InspectedItem]:
    if not contents.claims:
        yield replace(blank, note="it has no signature")
    for claim in contents.claims:
        if not contents.certificates:
            yield _signature(blank, claim, [contents.uncovered])
            continue
        key = contents.certificates[claim.part].key
        item = _signature(blank, claim, [key.weakness, key.lapse, contents.uncovered])
        if claim.signs == ALTERNATIVE:
            key = replace(key.alternative or key, subject=key.subject)
        yield replace(
            item, subject=key.subject, subject_set=key.name or key.kind, public_key=key.raw
        )


def _key(blank: InspectedItem, key: PublicKey, name: str | None) -> InspectedItem:
    note = key.weakness or key.note
    if not name:
        unsaid = "a raw key of this size does not say its set"
        if key.top_tree:
            unsaid = f"it is {key.kind}, and only a signature tells its lower levels"
        elif key.sets():
            unsaid = f"it is {key.kind}, which share a type code"
        note = "; ".join(filter(None, (unsaid, note)))
    prehash = key.algorithm and key.algorithm.prehash
    found = replace(blank, name=name, key_hash=key.sha256, public_key=key.raw, note=note)
    return replace(found, prehash=prehash.name if prehash else None)


def _bare_signature(blank: InspectedItem, source: Data) -> InspectedItem | None:
    signature = reading.read_signature(source, b"")
    assert isinstance(signature, bytes)
    item = replace(blank, container="raw signature", signature_bytes=len(signature))
    if chosen := type_codes.lms_set_of(signature):
        return replace(item, name=name_of(chosen), index=shared_index([chosen], signature))
    sized = [
        x
        for x in entries()
        if x.signature_bytes == len(signature) and x.scheme not in ("lms", "hss")
    ]
    names = " or ".join(name_of(each) for each in sized if each.post_quantum)
    note = f"it has no type code, but the size of {names}"
    return replace(item, note=note, index=shared_index(sized, signature)) if names else None


def items(source: Data) -> list[InspectedItem]:
    blank = InspectedItem(None if isinstance(source, bytes) else Path(source), "")
    if blank.file and is_private_key(blank.file) and not reading.is_image(blank.file):
        holder = Holder.of_private(blank.file)
        item = _key(replace(blank, container="private key"), holder.public, holder.name)
        return [replace(item, note=joined_notes(item.note, holder.caution))]
    with about(source, "file"):
        data = loaded(source, MOST_IMAGE_BYTES)
        if contents := reading.signed_file(data):
            return [*_signatures(replace(blank, container=contents.container), contents)]
        try:
            keys = reading.public_keys(data)
        except InputError as error:
            if found := _bare_signature(blank, data):
                return [found]
            if not str(error).startswith("is not a public key"):
                raise
            raise InputError(
                "is not a key, a signature, a certificate, or a PE, MCUboot or wolfBoot image. "
                "For a UEFI signature list, see `pqboot siglist`, and for a raw signature of a "
                "custom set, `pqboot verify --set`"
            ) from None
        return [_key(replace(blank, container=key.container), key, key.name) for key in keys]
