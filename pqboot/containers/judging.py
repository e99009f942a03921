"""Which key answers for which signature of a container, and whether all of them make a yes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from pqboot.base.errors import InputError
from pqboot.containers import chains
from pqboot.containers.certificates import Certificate
from pqboot.containers.checking import (
    SignatureCheck,
    check,
    names,
    same_tree,
    stated_index,
    stated_name,
    suited,
)
from pqboot.containers.claims import Claim, Finding, Reason
from pqboot.containers.public_keys import PublicKey
from pqboot.containers.reading import Contents
from pqboot.model.catalog import name_of, parameter_set
from pqboot.model.parameter_set import ParameterSet

GIVEN, CARRIED = "given", "carried"
_OTHER_SIGNER = (
    "the file has a signature that no given key made; give its key with --public-key, or pass over "
    "it with --ignore-other-signatures"
)


class Terms(NamedTuple):
    """What the caller asks of a file, beside the keys."""

    chosen: ParameterSet | None = None
    container: str | None = None
    carried_key: bool = False
    ignore_other_signatures: bool = False


@dataclass(frozen=True)
class Row:
    """One signature, or one key that signed nothing."""

    outcome: SignatureCheck
    claim: Claim | None = None
    key: PublicKey | None = None  # with which it was checked
    source: str | None = None  # of that key: GIVEN or CARRIED
    ignored: bool = False

    def refused(self, reason: Reason, detail: str) -> Self:
        """The row as a no. One that is no yes already keeps its own reason."""
        if not self.outcome.valid:
            return self
        finding = Finding(reason, detail)
        return replace(self, outcome=self.outcome._replace(valid=False, finding=finding))


def is_yes(rows: Sequence[Row]) -> bool:
    verdicts = [row.outcome.valid for row in rows if not row.ignored]
    return bool(verdicts) and all(verdicts)


def _unchecked(claim: Claim, finding: Finding, valid: bool | None = None) -> Row:
    return Row(
        SignatureCheck(stated_name(claim), valid, finding, signature_index=stated_index(claim)),
        claim,
    )


def _by_carried_key(claim: Claim) -> Row:
    if claim.fault:
        return _unchecked(claim, claim.fault, None if claim.is_unsupported else False)
    if claim.carried:
        outcome = check(claim, claim.carried)
        if not outcome.valid and claim.doubt:
            outcome = outcome._replace(finding=claim.doubt)
        return Row(outcome, claim, claim.carried, CARRIED)
    if claim.doubt:
        return _unchecked(claim, claim.doubt, valid=False)
    detail = "the file does not carry its key; give that with --public-key"
    return _unchecked(claim, Finding(Reason.NO_KEY, detail))


def _is_meant_for(claim: Claim, key: PublicKey) -> bool:
    found = suited(claim, key)
    return bool(found and names(claim, found[0]))


def _matched(claims: Sequence[Claim], keys: Sequence[PublicKey]) -> list[Row]:
    rows: dict[int, Row] = {}
    idle = []
    for key in keys:
        tried = [Row(check(claim, key), claim, key, GIVEN) for claim in claims]
        signed = {place: row for place, row in enumerate(tried) if row.outcome.valid}
        rows |= signed
        if not signed:
            idle.append((key, tried))
    strays = []
    for key, tried in idle:  # each is told why it failed on the signature that it best fits
        free = [x for x, claim in enumerate(claims) if x not in rows and not claim.is_unsupported]
        fitting = [place for place in free if _is_meant_for(claims[place], key)]
        if best := fitting or (free if len(claims) == 1 else []):
            rows[best[0]] = tried[best[0]]
        else:
            detail = f"nothing in the file is signed by this key of {key.kind}"
            outcome = SignatureCheck(key.name, False, Finding(Reason.OTHER_KEY, detail))
            strays.append(Row(outcome, None, key, GIVEN))
    return [rows.get(place) or _by_carried_key(each) for place, each in enumerate(claims)] + strays


def held_to_strength(row: Row) -> Row:
    """A signature under a key that anyone can break shows nothing."""
    shaped = suited(row.claim, row.key) if row.claim and row.key else None
    key = shaped[0] if shaped else row.key
    return row.refused(Reason.WEAK_KEY, key.weakness) if key and key.weakness else row


def _parts(rows: Sequence[Row], source: str) -> set[int]:
    return {x.claim.part for x in rows if x.claim and x.outcome.valid and x.source == source}


def _along_chains(rows: Sequence[Row], certificates: Sequence[Certificate]) -> list[Row]:
    """A key that a given one has certified as an authority's counts as given."""
    objections = chains.passed_on(certificates, _parts(rows, GIVEN), _parts(rows, CARRIED))

    def followed(row: Row) -> Row:
        if not row.claim or row.source != CARRIED or row.claim.part not in objections:
            return row
        if not (objection := objections[row.claim.part]):
            return replace(row, source=GIVEN)
        detail = (
            f"the issuer's certificate in the file cannot pass on trust, because {objection}; to "
            "trust that issuer all the same, give its certificate with --public-key"
        )
        return row.refused(Reason.UNFIT_ISSUER, detail)

    return [followed(row) for row in rows]


def _held_to_signers(rows: Sequence[Row], terms: Terms) -> list[Row]:
    """Every signature must be by an accepted key, or be ignored beside one that is."""
    accepted = {GIVEN, CARRIED} if terms.carried_key else {GIVEN}
    vouched = {part for source in accepted for part in _parts(rows, source)}

    def held(row: Row) -> Row:
        claim, outcome = row.claim, row.outcome
        if not claim or row.source == GIVEN or (outcome.valid and row.source in accepted):
            return row
        if outcome.valid is False and not (claim.doubt and outcome.finding == claim.doubt):
            return row  # it is known to be bad, and so is no signature by another key
        if claim.part not in vouched:
            return row.refused(
                Reason.OTHER_SIGNER, "the file has a signature that leads back to no given key"
            )
        if terms.ignore_other_signatures:
            return replace(row, ignored=True)
        if claim.is_unsupported:
            assert claim.fault
            detail = f"{claim.fault.detail}; --ignore-other-signatures passes over it"
            finding = claim.fault._replace(detail=detail)
        else:
            finding = Finding(Reason.OTHER_SIGNER, _OTHER_SIGNER)
        valid = None if outcome.valid is None else False
        return replace(row, outcome=outcome._replace(valid=valid, finding=finding))

    return [held(row) for row in rows]


def _is_of(row: Row, chosen: ParameterSet) -> bool:
    name = row.outcome.name
    is_known = name and row.outcome.counters  # then the name is that of a set
    return name == name_of(chosen) or bool(
        is_known and name and same_tree(parameter_set(name), chosen)
    )


def _held_to_set(rows: list[Row], chosen: ParameterSet) -> list[Row]:
    """A valid signature must be of the set, and by a key that was given if any was."""
    valid = [row for row in rows if row.outcome.valid]
    deciding = [row for row in valid if row.source == GIVEN] or valid
    if any(_is_of(row, chosen) for row in deciding):
        return rows

    def refused(row: Row) -> Row:
        detail = f"the signature is valid, but of {row.outcome.name}, not {name_of(chosen)}"
        return row.refused(Reason.OTHER_SET, detail)

    return [refused(row) if row in deciding else row for row in rows]


def held_to_container(rows: list[Row], container: str, terms: Terms) -> list[Row]:
    if terms.container in (None, container):
        return rows
    detail = f"the signature is valid, but its container is {container}, not {terms.container}"
    return [row.refused(Reason.OTHER_CONTAINER, detail) for row in rows]


def _check_answerable(claims: Sequence[Claim], has_keys: bool, terms: Terms) -> None:
    """Raises InputError where neither a yes nor a no would be true."""
    if any(claim.message is None for claim in claims):
        raise InputError(
            "is a detached signature; give it with --signature, and give the file that it signs "
            "as FILE"
        )
    if all(claim.is_unsupported for claim in claims):
        assert claims[0].fault
        raise InputError(claims[0].fault.detail)
    if not has_keys and not terms.carried_key:
        advice = "no key was given; give the key that you trust with --public-key"
        if any(claim.carried for claim in claims):
            advice += (
                ". --carried-key accepts the key in the file, which shows only that the file is "
                "undamaged, since anyone can sign with a key of their own"
            )
        raise InputError(advice)


def judged(contents: Contents, keys: Sequence[PublicKey], terms: Terms) -> list[Row]:
    """A row for each signature, and one for each key that made none."""
    if not contents.claims:
        return [
            Row(SignatureCheck(None, False, Finding(Reason.UNSIGNED, "the file has no signature")))
        ]
    _check_answerable(contents.claims, bool(keys), terms)
    if contents.container == "certificate":  # which an authority signs with both of its keys
        keys = [*keys, *(key.alternative for key in keys if key.alternative)]
    rows = [held_to_strength(row) for row in _matched(contents.claims, keys)]
    if contents.certificates and not terms.carried_key:
        rows = _along_chains(rows, contents.certificates)
    rows = _held_to_signers(rows, terms)
    open_rows = [row.outcome for row in rows if not row.ignored and not row.outcome.valid]
    if not keys and open_rows and all(each.valid is None for each in open_rows):
        assert open_rows[0].finding
        raise InputError(open_rows[0].finding.detail)
    if terms.chosen:
        rows = _held_to_set(rows, terms.chosen)
    rows = held_to_container(rows, contents.container, terms)
    if uncovered := contents.uncovered:
        rows = [row.refused(Reason.UNSIGNED_BYTES, uncovered) for row in rows]
    return rows
