"""`verify`: which key answers for which signature, and the verdict on them all."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

from pqboot.base.errors import InputError
from pqboot.base.records import Field, counted
from pqboot.containers import reading
from pqboot.containers.certificates import Certificate
from pqboot.containers.checking import (
    Outcome,
    check,
    check_bare,
    names,
    same_tree,
    stated_name,
    suited,
)
from pqboot.containers.claims import Claim, Finding, Reason
from pqboot.containers.public_keys import PublicKey
from pqboot.containers.reading import Contents
from pqboot.keys.protocols import Data
from pqboot.keys.verifying import inputs
from pqboot.model.catalog import SetLike, name_of, parameter_set
from pqboot.model.parameter_set import ParameterSet
from pqboot.reference import Counters

GIVEN, CARRIED = "given", "carried"
NO_TRUST = (
    "a key that the file itself carries shows no trust, only that the file is whole; give the key "
    "that you trust with --public-key"
)
NO_PATH = (
    "only signatures were checked, which is not validating a path: no certificate's dates, names, "
    "usage or revocation were looked at"
)


@dataclass(frozen=True)
class Checked:
    """One signature, or one key that signed nothing in the file."""

    name: Annotated[str | None, Field("Set")]
    file: Annotated[Path | None, Field("File")]
    valid: Annotated[bool | None, Field("Valid")]  # None if there was no key to check it with
    compressions: Annotated[int | None, counted("Compressions")]
    container: Annotated[str | None, Field("Container")] = None
    signer: Annotated[str | None, Field("Signer")] = None
    key: Annotated[str | None, Field("Key")] = None  # GIVEN or CARRIED
    reason: Annotated[Reason | None, Field("Reason")] = None
    note: Annotated[str | None, Field("Note")] = None
    index: Annotated[int | None, Field("Index")] = None


@dataclass(frozen=True)
class Verification:
    """True when every key that was given has signed, and no signature that was checked is bad."""

    valid: bool
    signatures: tuple[Checked, ...]
    counters: Counters  # of the first signature that the C reference checked
    cautions: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return self.valid


@dataclass(frozen=True)
class _Row:
    outcome: Outcome
    claim: Claim | None = None
    key: str | None = None


def _by_carried_key(claim: Claim) -> _Row:
    if claim.fault and claim.fault.reason == Reason.UNKNOWN_ALGORITHM:
        return _Row(Outcome(None, None, claim.fault), claim)
    if claim.carried:
        outcome = check(claim, claim.carried)
        if not outcome.valid and not claim.fault and claim.doubt:
            outcome = outcome._replace(finding=claim.doubt)
        return _Row(outcome, claim, CARRIED)
    if finding := claim.fault or claim.doubt:
        return _Row(Outcome(stated_name(claim), False, finding), claim)
    lacking = Finding(Reason.NO_KEY, "the file does not carry its key; give that with --public-key")
    return _Row(Outcome(stated_name(claim), None, lacking), claim)


def _is_meant_for(claim: Claim, key: PublicKey) -> bool:
    found = suited(claim, key)
    return bool(found and names(claim, found[0]))


def _rows(claims: Sequence[Claim], keys: Sequence[PublicKey]) -> list[_Row]:
    rows: dict[int, _Row] = {}
    idle = []
    for key in keys:
        outcomes = {place: check(claim, key) for place, claim in enumerate(claims)}
        signed = {place: each for place, each in outcomes.items() if each.valid}
        rows |= {place: _Row(each, claims[place], GIVEN) for place, each in signed.items()}
        idle += [] if signed else [(key, outcomes)]
    strays = []
    for key, outcomes in idle:  # each is told why it failed on the signature that it best fits
        free = [place for place in outcomes if place not in rows]
        fitting = [place for place in free if _is_meant_for(claims[place], key)]
        if best := fitting or free * (len(claims) == 1):
            rows[best[0]] = _Row(outcomes[best[0]], claims[best[0]], GIVEN)
        else:
            finding = Finding(
                Reason.OTHER_KEY, f"nothing in the file is signed by this key of {key.kind}"
            )
            strays.append(_Row(Outcome(key.name, False, finding), key=GIVEN))
    return [rows.get(place) or _by_carried_key(each) for place, each in enumerate(claims)] + strays


def _is_of(row: _Row, chosen: ParameterSet) -> bool:
    name = row.outcome.name
    is_known = name and row.outcome.counters  # then the name is that of a set
    return name == name_of(chosen) or bool(
        is_known and name and same_tree(parameter_set(name), chosen)
    )


def _held_to_set(rows: list[_Row], chosen: ParameterSet) -> list[_Row]:
    """A valid signature must be of the set, and by a key that was given if any was."""
    valid = [row for row in rows if row.outcome.valid]
    deciding = [row for row in valid if row.key == GIVEN] or valid
    if any(_is_of(row, chosen) for row in deciding):
        return rows

    def refused(row: _Row) -> _Row:
        detail = f"the signature is valid, but of {row.outcome.name}, not {name_of(chosen)}"
        finding = Finding(Reason.OTHER_SET, detail)
        return replace(row, outcome=row.outcome._replace(valid=False, finding=finding))

    return [refused(row) if row in deciding else row for row in rows]


def _held_to_chain(rows: list[_Row], certificates: Sequence[Certificate]) -> list[_Row]:
    """Among several certificates, each must lead back to a key that was given."""
    rows, subjects = list(rows), [each.usable_key for each in certificates]
    for _ in certificates:
        led = (key for key, row in zip(subjects, rows, strict=False) if row.key == GIVEN)
        trusted = [key for key in led if key]
        for place, row in enumerate(rows):
            if row.key == CARRIED and row.claim and row.claim.carried in trusted:
                rows[place] = replace(row, key=GIVEN)
    stray = Finding(Reason.OTHER_KEY, "a certificate in the file does not lead to a given key")
    return [
        replace(row, outcome=row.outcome._replace(valid=False, finding=stray))
        if row.key != GIVEN and row.outcome.valid is not False
        else row
        for row in rows
    ]


def _judged(
    contents: Contents, keys: Sequence[PublicKey], chosen: ParameterSet | None
) -> list[_Row]:
    if any(claim.message is None for claim in contents.claims):
        raise InputError(
            "is a detached signature; give it with --signature, and give the file that it signs "
            "as FILE"
        )
    if not contents.claims:
        return [_Row(Outcome(None, False, Finding(Reason.UNSIGNED, "the file has no signature")))]
    rows = _rows(contents.claims, keys)
    if keys and contents.certificates:
        rows = _held_to_chain(rows, contents.certificates)
    unchecked = [row.outcome.finding for row in rows if row.outcome.valid is None]
    if unchecked and not keys and all(row.outcome.valid is not False for row in rows):
        assert unchecked[0]
        raise InputError(unchecked[0].detail)
    return _held_to_set(rows, chosen) if chosen else rows


def _verification(
    rows: Sequence[_Row], container: str | None, image: Data, cautions: Sequence[str]
) -> Verification:
    signatures = tuple(
        Checked(
            name,
            None if isinstance(image, bytes) else Path(image),
            valid,
            counters.compressions if counters else None,
            container,
            row.claim.signer if row.claim else None,
            row.key if container else None,
            *(finding or (None, None)),
            index=index,
        )
        for row in rows
        for name, valid, finding, counters, index in [row.outcome]
    )
    verdicts = [each.valid for each in signatures]
    first = next((row.outcome.counters for row in rows if row.outcome.counters), Counters())
    return Verification(any(verdicts) and False not in verdicts, signatures, first, tuple(cautions))


def verify_contents(
    contents: Contents, keys: Sequence[PublicKey], image: Data, chosen: ParameterSet | None = None
) -> Verification:
    rows = _judged(contents, keys, chosen)
    cautions = [NO_TRUST] * any(row.key == CARRIED and row.outcome.valid for row in rows)
    involved = (*keys, *(claim.carried for claim in contents.claims if claim.carried))
    has_certificate = any(key.container == "certificate" for key in involved)
    cautions += [NO_PATH] * (has_certificate or contents.container == "certificate")
    cautions += [key.note for key in keys if key.note]
    return _verification(rows, contents.container, image, cautions)


def verify(
    set: SetLike | None = None,
    public_key: Data | Sequence[Data] | None = None,
    signature: Data | None = None,
    image: Data | None = None,
    *,
    context: bytes = b"",
    prehash: str | None = None,
    internal: bool = False,
    counter: Data | None = None,
) -> Verification:
    """Whether `image` is validly signed. The result is true or false in an `if`.

    `signature` is raw or CMS. Without it, `image` is a certificate, a CMS file, or a PE, MCUboot
    or wolfBoot image. `set` is needed only where no file says it, and is otherwise checked. A
    hybrid takes a list of public keys. `counter` is that of a rapid signature, where it has not
    been appended to the image.

    >>> found = verify("LMS256H5W4", bytes(60), bytes(2348), b"image")
    >>> found.valid, found.signatures[0].note
    (False, 'the signature has 2,348 bytes, and LMS256H5W4 needs 2,352; that is the size of ...')
    """
    if image is None:
        raise InputError("image: give the file to verify")
    if not isinstance(image, bytes) and signature is not None and Path(image).is_fifo():
        raise InputError(f"{image}: must be a regular file, not a pipe")
    chosen = None if set is None else parameter_set(set)
    sources = [public_key] if isinstance(public_key, Data) else [*(public_key or ())]
    keys = [reading.read_public_key(source, chosen) for source in sources]
    if signature is not None:
        contents = reading.read_signature(signature, image)
    elif not (found := reading.read_signed_file(image)):
        with reading.about(image, "image"):
            raise InputError(
                "holds no signature: it is not a certificate, CMS, or a PE, MCUboot or wolfBoot "
                "image. If the signature is in another file, give that with --signature"
            )
    else:
        contents = found

    if isinstance(contents, Contents):
        if context or prehash or internal or counter is not None:
            raise InputError(
                "context, prehash, internal and counter are for a raw signature; leave them out, "
                "because a container records how it was signed"
            )
        with reading.about(image if signature is None else signature, "image"):
            return verify_contents(contents, keys, image, chosen)
    if len(keys) != 1:
        raise InputError(
            f"public_key: a raw signature needs one public key, and {len(keys)} were given; give "
            "--public-key once"
        )
    _, signed, framing = inputs(b"", contents, context, prehash, counter)
    outcome = check_bare(chosen, keys[0], signed, image, framing._replace(internal=internal))
    cautions = [NO_PATH] * (keys[0].container == "certificate") + [*filter(None, [keys[0].note])]
    return _verification([_Row(outcome)], None, image, cautions)
