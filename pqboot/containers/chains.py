"""Several certificates in one file: which issued which, and which may pass trust on."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from pqboot.containers import extensions
from pqboot.containers.certificates import Certificate
from pqboot.containers.claims import Claim, Finding, Reason
from pqboot.containers.public_keys import PublicKey


def issuer_place(place: int, certificates: Sequence[Certificate]) -> int | None:
    """Where the file has the issuer of one of its certificates, which may be that one itself."""
    issued = certificates[place]
    places = [
        each
        for each in (place, *range(len(certificates)))
        if certificates[each].subject == issued.issuer
    ]
    # A name may outlive its key: RFC 5280, section 4.2.1.1.
    places.sort(key=lambda each: certificates[each].key_identifier != issued.issuer_key_identifier)
    return places[0] if places else None


def _held_to(claim: Claim, key: PublicKey | None, has_issuer: bool) -> Claim:
    if not has_issuer:
        issuer = claim.signer or "another name"
        detail = f"it is not self-signed, but issued by {issuer}; give that key with --public-key"
        return replace(claim, carried=key, doubt=Finding(Reason.NOT_SELF_SIGNED, detail))
    if not key:
        detail = "the issuer's key in the file is missing, damaged, or of an unknown algorithm"
        return replace(claim, doubt=Finding(Reason.KEY_TYPE, detail))
    return replace(claim, carried=key)


def _claims_of(place: int, certificates: Sequence[Certificate]) -> Iterator[Claim]:
    issued, issuer = certificates[place], issuer_place(place, certificates)
    holder = certificates[place if issuer is None else issuer]
    yield _held_to(issued.claim, holder.usable_key, issuer is not None)
    if alternative := issued.alternative_claim:
        yield _held_to(alternative, holder.alternative_key, issuer is not None)
    elif issuer is not None and holder.alternative_key:
        detail = "the issuer has an alternative key, and the certificate lacks its signature"
        lacking = Finding(Reason.UNSIGNED, detail)
        yield replace(issued.claim, signature=b"", algorithms=(), fault=lacking)


def claims(certificates: Sequence[Certificate]) -> list[Claim]:
    """Each signature is held to its issuer's key if the file has that, and otherwise to its own."""
    return [
        replace(claim, part=place)
        for place in range(len(certificates))
        for claim in _claims_of(place, certificates)
    ]


def _objection(issuer: Certificate, room: float) -> str | None:
    if room < 0:
        return "an authority above it limits the length of the chain"
    return extensions.objection_to_issuing(issuer.extensions) or issuer.lapse


def passed_on(
    certificates: Sequence[Certificate], signed: set[int], whole: set[int]
) -> dict[int, str | None]:
    """The certificates whose issuer in the file leads back to a key that was given.

    Each comes with None, or with the reason that its issuer may not vouch for it. `signed` has the
    places of those that a given key signed, and `whole` of those that their issuer's key did.
    """
    # How many more authorities may follow each trusted one: RFC 5280, section 6.1.4.
    limits = [extensions.path_length(each.extensions) for each in certificates]
    room = {place: limits[place] for place in signed}
    found: dict[int, str | None] = {}
    for _ in certificates:
        for place in whole - room.keys():
            if (issuer := issuer_place(place, certificates)) is None or issuer not in room:
                continue
            found[place] = _objection(certificates[issuer], room[issuer])
            if not found[place]:
                room[place] = min(room[issuer] - 1, limits[place])
    return found
