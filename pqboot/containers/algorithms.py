"""The object identifiers of signature algorithms and digests."""

from dataclasses import replace
from functools import cache
from itertools import product

from pqboot.base.errors import InputError
from pqboot.containers import asn1
from pqboot.keys.algorithm import SHA256, SHA384, SHA512, Algorithm
from pqboot.model.catalog import name_of
from pqboot.model.parameter_set import ParameterSet
from pqboot.model.primitives import PREHASHES, Prehash
from pqboot.model.type_codes import has_standard_codes

SHAKE256 = PREHASHES["SHAKE-256"]

_HASHES, _NIST = "2.16.840.1.101.3.4.2", "2.16.840.1.101.3.4.3"
_PKCS1, _X962 = "1.2.840.113549.1.1", "1.2.840.10045"
# This is id-shake256-len, the digest of Ed448 in CMS: RFC 8419, section 2.3.
SHAKE256_OF_512_BITS: dict[str, str | bytes] = {
    "algorithm": f"{_HASHES}.18",
    "parameters": asn1.encode(512, asn1.INTEGER),
}


def family_of(chosen: ParameterSet) -> str:
    several = chosen.scheme == "xmss" and chosen.hash_based and chosen.hash_based.trees > 1
    return "xmssmt" if several else chosen.scheme


def _nist() -> dict[str, Algorithm]:
    """RFC 9881 and RFC 9909. Each set has one pre-hash with an identifier."""
    found = {}
    for place, level in enumerate((44, 65, 87)):
        pure = found[f"{_NIST}.{17 + place}"] = Algorithm("ml-dsa", f"ML-DSA-{level}")
        found[f"{_NIST}.{32 + place}"] = replace(pure, prehash=SHA512)
    digests = {"SHA2": ("SHA2-256", "SHA2-512"), "SHAKE": ("SHAKE-128", "SHAKE-256")}
    for place, (hash_, bits, speed) in enumerate(product(digests, (128, 192, 256), "sf")):
        pure = found[f"{_NIST}.{20 + place}"] = Algorithm(
            "slh-dsa", f"SLH-DSA-{hash_}-{bits}{speed}"
        )
        found[f"{_NIST}.{35 + place}"] = replace(
            pure, prehash=PREHASHES[digests[hash_][bits > 128]]
        )
    return found


@cache
def _by_oid() -> dict[str, Algorithm]:
    """Where two identifiers mean the same, the first is the one that is written."""
    digests = SHA256, SHA384, SHA512
    return {
        "1.2.840.113549.1.9.16.3.17": Algorithm("hss"),  # RFC 9708
        "1.3.6.1.5.5.7.6.34": Algorithm("xmss"),  # RFC 9802
        "1.3.6.1.5.5.7.6.35": Algorithm("xmssmt"),
        "0.4.0.127.0.15.1.1.13.0": Algorithm("xmss"),  # draft-vangeest-x509-hash-sigs
        "0.4.0.127.0.15.1.1.14.0": Algorithm("xmssmt"),
        **_nist(),
        f"{_PKCS1}.1": Algorithm("rsa"),  # RFC 4055
        **{f"{_PKCS1}.{11 + i}": Algorithm("rsa", None, each) for i, each in enumerate(digests)},
        f"{_X962}.2.1": Algorithm("ecdsa"),  # RFC 5480 and RFC 5758
        **{
            f"{_X962}.4.3.{2 + i}": Algorithm("ecdsa", None, each) for i, each in enumerate(digests)
        },
        "1.3.101.112": Algorithm("ed25519"),  # RFC 8410
        "1.3.101.113": Algorithm("ed448"),
    }


def algorithm_of(identifier: asn1.Value) -> Algorithm | None:
    return _by_oid().get(str(identifier["algorithm"]))


def identifier_of(algorithm: Algorithm) -> dict[str, str | bytes]:
    """Of these algorithms, only RSA has parameters."""
    for oid, each in _by_oid().items():
        if each == algorithm:
            return {"algorithm": oid} | ({"parameters": asn1.NULL} if each.family == "rsa" else {})
    assert algorithm.prehash
    others = (x for x in _by_oid().values() if replace(x, prehash=algorithm.prehash) == algorithm)
    allowed = ", ".join(each.prehash.name for each in others if each.prehash) or "none"
    raise InputError(
        f"prehash = {algorithm.prehash.name}: {algorithm} has no object identifier with it; "
        f"it has one with {allowed}"
    )


def standard_algorithm(chosen: ParameterSet) -> Algorithm:
    """Of a post-quantum set. Bare LMS has no identifier of its own, and goes as HSS."""
    family, name = family_of(chosen), name_of(chosen)
    if chosen.with_state and has_standard_codes(chosen.with_state):
        return Algorithm("hss" if family == "lms" else family)
    if Algorithm(family, name) not in _by_oid().values():
        raise InputError(
            f"set = {name}: has no object identifier or standard type code, so no other tool "
            "could read it; use raw bytes or a C array"
        )
    return Algorithm(family, name)


def _parameters(identifier: asn1.Value) -> bytes:
    return bytes(asn1.present(identifier, "parameters") or b"")


def digest_of(identifier: asn1.Value) -> Prehash | None:
    oid = str(identifier["algorithm"])
    if {"algorithm": oid, "parameters": _parameters(identifier)} == SHAKE256_OF_512_BITS:
        return SHAKE256
    return next((x for x in PREHASHES.values() if oid == f"{_HASHES}.{x.oid_byte}"), None)


def has_stray_parameters(identifier: asn1.Value) -> bool:
    """Whether a signature algorithm or a digest that pqboot knows has parameters beyond its own."""
    if not algorithm_of(identifier) and not digest_of(identifier):
        return False
    is_sized = str(identifier["algorithm"]) == SHAKE256_OF_512_BITS["algorithm"]
    return not is_sized and _parameters(identifier) not in (b"", asn1.NULL)


def digest_identifier(digest: Prehash, null: bool = False) -> dict[str, str | bytes]:
    """RFC 5754 leaves the parameters out, and Authenticode has NULL there."""
    return {"algorithm": f"{_HASHES}.{digest.oid_byte}"} | (
        {"parameters": asn1.NULL} if null else {}
    )


def cms_digest(algorithm: Algorithm, chosen: ParameterSet | None) -> Prehash:
    """The digest of content that RFC 8419, RFC 9708, RFC 9814 and RFC 9882 pair with a set."""
    paired = (x.prehash for x in _by_oid().values() if x.name and x.name == algorithm.name)
    if digest := algorithm.prehash or next(filter(None, paired), None):
        return digest
    if algorithm.family == "ed448":
        return SHAKE256
    by_hash = {
        "sha256": SHA256,
        "shake128": PREHASHES["SHAKE-128"],
        "shake256": SHAKE256,
    }
    return by_hash.get(chosen.primitives[0].name, SHA512) if chosen else SHA512
