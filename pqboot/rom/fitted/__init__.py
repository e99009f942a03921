"""Invalid inputs that are each fitted to one slip of a verifier. docs/assurance.md lists them."""

from collections.abc import Iterator
from functools import lru_cache

from pqboot.model.parameter_set import ParameterSet
from pqboot.model.primitives import Prehash
from pqboot.rom import vectors
from pqboot.rom.binary import Binary
from pqboot.rom.fitted.caller import stray_stage
from pqboot.rom.fitted.conditions import condition_inputs
from pqboot.rom.fitted.few_time import few_time_inputs
from pqboot.rom.fitted.guarded import guarded_inputs
from pqboot.rom.fitted.images import image_inputs
from pqboot.rom.fitted.inputs import ALL, Fitted, InputKind, LeftOut, Made
from pqboot.rom.fitted.lattice import lattice_inputs
from pqboot.rom.fitted.trees import tree_inputs

_OF_LATTICES = (InputKind.RESPONSE, InputKind.HINTS, InputKind.CHALLENGE)
_OF_TREES = (
    *(InputKind.CHAIN, InputKind.CHECKSUM, InputKind.SIBLINGS, InputKind.ONE_VALUE),
    *(InputKind.LOWER_KEY, InputKind.FEW_TIME, InputKind.CONDITION),
)
_SHORT_DIGEST_BYTES = 8


def _made(chosen: ParameterSet, prehash: Prehash | None) -> Iterator[Made]:
    yield from image_inputs(chosen, prehash)
    if trees := chosen.hash_based:
        yield from tree_inputs(trees, prehash)
        yield from few_time_inputs(trees, prehash)
        yield from condition_inputs(trees, prehash)
        yield from (LeftOut(kind, ALL, "the scheme is not ML-DSA") for kind in _OF_LATTICES)
    else:
        yield from lattice_inputs(chosen, prehash)
        yield from (LeftOut(kind, ALL, "ML-DSA has no chains or trees") for kind in _OF_TREES)


def _confirmed(chosen: ParameterSet, made: Made) -> Made:
    """The C reference must reject it. Only in a toy set can another image have the same digest."""
    if isinstance(made, Fitted):
        toy = chosen.hash_based and chosen.hash_based.digest_bytes < _SHORT_DIGEST_BYTES
        if toy and made.vector.image != made.signed.image and vectors.verifies(chosen, made.vector):
            return LeftOut(made.kind, made.input, "the set's digest is so short that it is valid")
        vectors.confirmed(chosen, made.vector)
    return made


@lru_cache(maxsize=8)
def fitted_inputs(chosen: ParameterSet, prehash: Prehash | None = None) -> tuple[Made, ...]:
    """Every fitted input of a set, or why it has none such, in the order of their kinds.

    >>> from pqboot import parameter_set
    >>> made = fitted_inputs(parameter_set("LMS256H5W4"))
    >>> [each.input for each in made if each.kind == "rounds cut short"]
    ['block solved for 8 rounds', 'block solved for 16 rounds']
    """
    made = (_confirmed(chosen, each) for each in _made(chosen, prehash))
    return tuple(sorted(made, key=lambda each: list(InputKind).index(each.kind)))


def inputs_for(binary: Binary) -> tuple[Made, ...]:
    """Those of the binary's set, and then any that are fitted to its caller and its hardening."""
    design = binary.design
    guarded = guarded_inputs(binary) if design.level.hashes_image_once else ()
    of_caller = _confirmed(design.chosen, stray_stage(binary))
    return *fitted_inputs(design.chosen, design.prehash), of_caller, *guarded
