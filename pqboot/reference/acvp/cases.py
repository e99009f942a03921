"""What each ACVP case asks, in terms of the C reference."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import Annotated, Any

from pqboot import reference
from pqboot.base.errors import InputError
from pqboot.base.progress import progress_bar
from pqboot.base.records import Field
from pqboot.model.catalog import name_of, parameter_set
from pqboot.model.primitives import find_prehash
from pqboot.reference.acvp.files import Case, Suite
from pqboot.reference.sets import Scheme, SigningSet

SLOW_COMPRESSIONS = 2e7  # about a second
_MOST_LISTED = 10
SEED_FIELDS = {
    "LMS": ("seed", "i"),
    "XMSS": ("S_XMSS", "SK_PRF", "I"),
    "SLH-DSA": ("skSeed", "skPrf", "pkSeed"),
    "ML-DSA": (),
}


class CaseOutcome(Enum):
    PASSED = "passed", ""
    FAILED = "failed", ""
    ONLY_VERIFIED = "passed", "signature verified, but not made again"
    OTHER_ALGORITHM = "skipped", "only LMS, XMSS, SLH-DSA and ML-DSA signatures are run"
    NO_ANSWER = "skipped", "no expected result; give that file too"
    NO_KEYGEN = "skipped", "the reference only verifies this scheme"
    NO_KEY = "skipped", "no key to sign or verify with"
    SLOW = "skipped", "slow key generation, which --slow runs"

    def __init__(self, result: str, reason: str) -> None:
        self.result, self.reason = result, reason


@dataclass(frozen=True)
class Summary:
    file: Annotated[str, Field("File")]
    algorithm: Annotated[str, Field("Algorithm")]
    mode: Annotated[str, Field("Mode")]
    passed: Annotated[int, Field("Passed")]
    failed: Annotated[int, Field("Failed")]
    skipped: Annotated[int, Field("Skipped")]
    reason: Annotated[str | None, Field("Reason")]


def _judged(right: bool) -> CaseOutcome:
    return CaseOutcome.PASSED if right else CaseOutcome.FAILED


def _set_name(case: Case) -> str:
    if "lmsMode" in case:
        return f"{case.get('lmsMode', str)}/{case.get('lmOtsMode', str)}"
    return str(case.get("param" if "param" in case else "parameterSet", str))


def _seed(case: Case) -> bytes:
    return b"".join(map(case.hex, SEED_FIELDS[case.algorithm]))


def _public_key(case: Case) -> bytes:
    return case.hex("pk" if "pk" in case else "publicKey")


def _message(chosen: Scheme, case: Case) -> reference.Message | bytes:
    """Files from before the external interface was tested do not name an interface."""
    if case.get("externalMu", bool, False):
        return case.hex("mu")
    if case.get("signatureInterface", str, "internal") == "internal":
        return case.hex("message")
    hashed = case.get("preHash", str, "pure") == "preHash"
    prehash = find_prehash(case.get("hashAlg", str)) if hashed else None
    return reference.frame(chosen, case.hex("message"), case.hex("context", ""), prehash)


def _signature(chosen: Scheme, case: Case) -> bytes:
    """XMSS files follow the reference code in putting the message after the signature."""
    signature = case.hex("signature")
    if case.algorithm == "XMSS" and len(signature) > reference.sizes(chosen).signature_bytes:
        return signature.removesuffix(case.hex("message"))
    return signature


def _verifies(chosen: Scheme, case: Case) -> bool:
    arguments = _public_key(case), _signature(chosen, case), _message(chosen, case)
    return reference.verify(chosen, *arguments, is_mu=case.get("externalMu", bool, False)).valid


class Runner:
    """Runs cases, keeping the last key, since a group of signatures shares one.

    `keygen_cost` gives the compressions in a key of a named set. It bears on no answer.
    `intermediates` gives the values that a case may list beside its signature.
    """

    def __init__(
        self,
        keygen_cost: Callable[[str], float],
        intermediates: Callable[[Any, reference.Signed], object],
        slow: bool,
        threads: int | None,
    ) -> None:
        self._intermediates = intermediates
        self._keygen_cost, self._slow, self._threads = keygen_cost, slow, threads
        self._last: reference.Key | None = None

    def summary(self, suite: Suite) -> Summary:
        outcomes = [
            (case, self._run(str(case.fields.get("mode", suite.mode)), case))
            for case in suite.cases
        ]
        totals = Counter(outcome.result for _, outcome in outcomes)
        reasons = Counter(outcome for _, outcome in outcomes if outcome.reason)
        notes = [f"{count} {each.result}: {each.reason}" for each, count in reasons.items()]
        if failed := [str(case.id) for case, outcome in outcomes if outcome is CaseOutcome.FAILED]:
            notes.append(f"failed tcId {', '.join(failed[:_MOST_LISTED])}")
        counts = totals["passed"], totals["failed"], totals["skipped"]
        reason = "; ".join(notes) or None
        return Summary(str(suite.path), suite.algorithm, suite.mode, *counts, reason)

    def _run(self, mode: str, case: Case) -> CaseOutcome:
        answer = {"sigVer": ["testPassed"], "sigGen": ["signature"], "keyGen": ["pk", "publicKey"]}
        if case.algorithm not in SEED_FIELDS or mode not in answer:
            return CaseOutcome.OTHER_ALGORITHM
        if not any(key in case for key in answer[mode]):
            return CaseOutcome.NO_ANSWER
        try:
            chosen = parameter_set(_set_name(case))
            if mode == "sigVer":
                return _judged(_verifies(chosen, case) == case.get("testPassed", bool))
            if mode == "keyGen":
                return self._generates(case) if chosen.hash_based else CaseOutcome.NO_KEYGEN
            secret = SEED_FIELDS[case.algorithm] if chosen.stateful else ["sk"]
            if chosen.hash_based and all(key in case for key in secret) and self._has_time(case):
                return self._signs(chosen.hash_based, case)
            if "pk" not in case and "publicKey" not in case:
                return CaseOutcome.NO_KEY
            return CaseOutcome.ONLY_VERIFIED if _verifies(chosen, case) else CaseOutcome.FAILED
        except InputError as error:
            raise InputError(f"{case.place}: {error}") from None

    def _has_time(self, case: Case) -> bool:
        return self._slow or self._keygen_cost(_set_name(case)) <= SLOW_COMPRESSIONS

    def _key(self, name: str, seed: bytes) -> reference.Key:
        chosen = parameter_set(name).hash_based
        assert chosen
        if not self._last or (self._last.chosen, self._last.seed) != (chosen, seed):
            with progress_bar(name_of(chosen), self._keygen_cost(name)) as advance:
                options = reference.Options(self._threads, progress=advance)
                self._last = reference.keygen(chosen, seed, min(16, chosen.top_height), options)
        return self._last

    def _generates(self, case: Case) -> CaseOutcome:
        seed, expected = _seed(case), _public_key(case)
        if not self._has_time(case):
            return CaseOutcome.SLOW
        return _judged(self._key(_set_name(case), seed).public_key == expected)

    def _signs(self, chosen: SigningSet, case: Case) -> CaseOutcome:
        if chosen.stateful:
            key, index = self._key(_set_name(case), _seed(case)), case.get("q", int)
        else:
            secret, index = case.hex("sk"), 0
            key = reference.Key(chosen, secret[: -chosen.n], cache=secret[-chosen.n :])
        opt_rand = case.hex("additionalRandomness", "") or None
        options = reference.Options(self._threads)
        signed = reference.sign(key, _message(chosen, case), index, 1, opt_rand, options)
        listed = case.fields.get("intermediateValues")
        is_as_listed = listed is None or listed == self._intermediates(chosen, signed)
        return _judged(signed.signature == _signature(chosen, case) and is_as_listed)
