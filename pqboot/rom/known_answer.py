"""The one signature of the power-on self-test, and the C file that holds it."""

import itertools
import random
from dataclasses import replace
from functools import lru_cache

from pqboot.model.parameter_set import ParameterSet
from pqboot.model.primitives import Prehash
from pqboot.rom import vectors
from pqboot.rom.design import render
from pqboot.rom.ml_dsa_hints import TABLE_1, hints_that_undo_the_challenge
from pqboot.rom.simulator import Vector

_RHO_BYTES, _T1_BITS, _DEGREE = 32, 10, 256  # FIPS 204, Algorithm 22
_MOVING_T1 = 8  # c t1 2^13 is then within gamma2, and needs about two thirds of omega hints


def _key_like_a_response(rows: int, generator: random.Random) -> bytes:
    """Return an ML-DSA key whose bytes are also a short z, and that needs no secret to sign under.

    t1 2^13 is 0 and -1 by turns, so c t1 2^13 hardly moves w. Its bits then come in runs of ten,
    which keep z within its bound. One coefficient in each row is larger, so that it needs hints.
    """
    t1 = [0, 2**_T1_BITS - 1] * (rows * _DEGREE // 2)
    for row in range(rows):
        t1[row * _DEGREE + 2 * generator.randrange(_DEGREE // 2)] = _MOVING_T1
    packed = sum(value << _T1_BITS * place for place, value in enumerate(t1))
    return generator.randbytes(_RHO_BYTES) + packed.to_bytes(len(t1) * _T1_BITS // 8, "little")


def _holding_its_key(chosen: ParameterSet, prehash: Prehash | None) -> Vector:
    """Return a signature whose z begins with its key, so that a ROM need not store both.

    Its commitment is that of A z alone, and its hints undo what the challenge does to each row.
    """
    decoy = vectors.decoy(chosen, prehash=prehash)
    row = TABLE_1[int(chosen.parameters()["k"] or 0)]
    for seed in itertools.count():
        key = _key_like_a_response(row.k, random.Random(seed))
        body = vectors.patched(decoy.signature, row.commitment_bytes, key)[: -row.hint_bytes]
        draft = replace(decoy, public_key=key, signature=body + bytes(row.hint_bytes))
        body = vectors.worked_backward(chosen, draft, "no_challenge")[1][: -row.hint_bytes]
        places = hints_that_undo_the_challenge(row, key, body)
        if all(places) and sum(map(len, places)) <= row.omega:
            ends = itertools.accumulate(map(len, places))
            hints = bytes(itertools.chain(*places)).ljust(row.omega, b"\0") + bytes(ends)
            found = replace(draft, name="known answer", valid=True, signature=body + hints)
            return vectors.confirmed(chosen, found)
    raise AssertionError("the count has no end")


@lru_cache(maxsize=16)
def known_answer(chosen: ParameterSet, prehash: Prehash | None) -> Vector:
    """
    >>> from pqboot import parameter_set
    >>> made = known_answer(parameter_set("ML-DSA-44"), None)
    >>> made.signature.index(made.public_key)
    32
    """
    if chosen.hash_based:
        return vectors.specimen(chosen, prehash=prehash)
    return _holding_its_key(chosen, prehash)


def known_answer_source(chosen: ParameterSet, prehash: Prehash | None) -> str:
    vector = known_answer(chosen, prehash)
    return render("known_answer.c", vector=vector, key_at=vector.signature.find(vector.public_key))
