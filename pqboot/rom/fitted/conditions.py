"""Signatures of a compact set that fail only one of its added conditions."""

from collections.abc import Iterator
from functools import partial

from pqboot.model.hash_based import HashBased
from pqboot.model.primitives import Prehash
from pqboot.rom import vectors
from pqboot.rom.fitted.inputs import ALL, Course, Fitted, InputKind, LeftOut, Made, Window
from pqboot.rom.fitted.survey import COUNTER_BYTES, SignatureSurvey, signed_image, signed_so_that
from pqboot.rom.fitted.trees import named_layers
from pqboot.rom.signed_specimens import laxly_signed
from pqboot.rom.simulator import Vector


def _refusal_window(function: str, course: Course) -> Window:
    """From the last call of this function to the end of a boot that the condition cuts short."""
    return Window(course.entries(function)[-1], course.end, depth=4)


def _with_lax_signer(
    chosen: HashBased, prehash: Prehash | None, name: str, field: str, value: int, layer: int | None
) -> Made:
    """A signature in which that layer, or the whole, is from a signer with another condition."""

    def forged(signed: SignatureSurvey) -> Vector:
        lax = laxly_signed(chosen, vectors.message_of(chosen, signed.valid), field, value)
        if layer is None:
            return signed.forged(name, signature=lax)
        start, path = signed.layers[layer].chains[0].offset, signed.paths[layer]
        stop = path.offset + path.height * chosen.n + COUNTER_BYTES
        return signed.overwritten(name, {start: lax[start:stop]})

    # A lax signer may meet the real condition by chance.
    signed = signed_so_that(
        chosen, prehash, lambda each: not vectors.verifies(chosen, forged(each))
    )
    if not signed:
        return LeftOut(InputKind.CONDITION, name, "every test signature met the condition")
    window = partial(_refusal_window, "pqb_port_ground")
    return Fitted(InputKind.CONDITION, forged(signed), signed.valid, window)


def _pors_padding(chosen: HashBased, prehash: Prehash | None) -> Made:
    name = "PORS+FP padding not zero"

    def last_node(signed: SignatureSurvey) -> bytes:
        return signed.valid.signature[: signed.layers[0].chains[0].offset][-chosen.n :]

    if not (signed := signed_so_that(chosen, prehash, lambda each: not any(last_node(each)))):
        return LeftOut(InputKind.CONDITION, name, "no test signature has any padding")
    vector = signed.overwritten(name, {signed.layers[0].chains[0].offset - 1: b"\x01"})
    return Fitted(
        InputKind.CONDITION, vector, signed.valid, partial(_refusal_window, "pqb_port_node")
    )


def condition_inputs(chosen: HashBased, prehash: Prehash | None) -> Iterator[Made]:
    if not chosen.grinding_counts:
        yield LeftOut(InputKind.CONDITION, ALL, "only compact SPHINCS+ has such conditions")
        return
    fields = {key: value for key, value in chosen.native().items() if isinstance(value, int)}
    lax = partial(_with_lax_signer, chosen, prehash)
    for layer, where in named_layers(signed_image(chosen, prehash, vectors.IMAGE)).items():
        yield lax(f"WOTS+C digest a step above its sum{where}", "steps", fields["steps"] - 1, layer)
        name = f"WOTS+C digest without its zero bits{where}"
        if fields["wots_zero_bits"]:
            yield lax(name, "wots_zero_bits", 0, layer)
        else:
            yield LeftOut(InputKind.CONDITION, name, "the set asks for none")
    if chosen.stateful:
        return
    name = f"{'BGS-CC' if 'graph' in chosen.native() else 'FORS+C'} digest without its zero bits"
    if "auth_nodes" in fields:
        yield _pors_padding(chosen, prehash)
    elif not fields["zero_bits"]:
        yield LeftOut(InputKind.CONDITION, name, "the set asks for none")
    elif fields["zero_bits"] % 8 == 1:
        yield LeftOut(
            InputKind.CONDITION, name, "with fewer zero bits, the digest is laid out anew"
        )
    else:
        yield lax(name, "zero_bits", fields["zero_bits"] - 1, None)
