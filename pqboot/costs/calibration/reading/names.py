"""What a row says was timed: a set or a hash function, and an operation."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress

from pqboot.base.errors import InputError, quoted
from pqboot.model.catalog import did_you_mean, sets_named
from pqboot.model.parameter_set import ParameterSet
from pqboot.model.primitives import Prehash, find_prehash
from pqboot.model.spellings import squashed

# RSA's public operation is the arithmetic of a verification.
_OPERATIONS = {
    **dict.fromkeys(("verify", "verif", "verification", "verifying", "public"), "verify"),
    **dict.fromkeys(("sign", "signing"), "sign"),
    **dict.fromkeys(("keygen", "keygeneration", "keypair"), "keygen"),
    **dict.fromkeys(("hash", "hashing", "digest"), "hash"),
}
_AROUND_A_NAME = re.compile(r"\(\d+ (?:executions?|runs?|iterations?)\)|[*`]|</?\w+>")
_PREHASHED = re.compile(r"(?P<set>.+) (?:with|over) (?P<prehash>sha\S+)", re.I)


def hash_named(name: str) -> Prehash | None:
    with suppress(InputError):
        return find_prehash(name.replace(" ", ""))
    return None


def is_known(name: str) -> bool:
    with suppress(InputError):
        return bool(hash_named(name) or sets_named(name))
    return False


def subject(names: Sequence[str]) -> tuple[ParameterSet | Prehash, Prehash | None]:
    """Returns what the first known name stands for, and the pre-hash if it names one."""
    if not names:
        raise InputError("set is missing")
    plain = [_AROUND_A_NAME.sub("", unicodedata.normalize("NFKC", name)).strip() for name in names]
    for name in plain:
        if bare := hash_named(name):
            return bare, None
        match = _PREHASHED.fullmatch(name[:200])
        if found := sets_named(match["set"] if match else name):
            return found[0], find_prehash(match["prehash"]) if match else None
    raise InputError(f"pqboot has no set or hash of this name.{did_you_mean(plain[0])}".rstrip("."))


def operation_of(chosen: ParameterSet | Prehash, given: str | None) -> str:
    if isinstance(chosen, Prehash):
        allowed = ["hash"]
    else:
        allowed = ["verify", "sign", "keygen"] if chosen.hash_based else ["verify"]
    operation = allowed[0] if given is None else _OPERATIONS.get(squashed(given))
    if operation in allowed:
        return operation
    if allowed == ["verify"]:
        raise InputError("only verification is modelled for this scheme")
    raise InputError(f"operation = {quoted(given)}: must be one of {', '.join(allowed)}")
