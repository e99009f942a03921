"""Hash-based signatures that one slip in a chain, a checksum or a path makes good."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from pqboot.model.hash_based import HashBased
from pqboot.model.primitives import Prehash
from pqboot.reference.primitives import digest
from pqboot.rom import vectors
from pqboot.rom.fitted.inputs import ALL, LEAD, Course, Fitted, InputKind, LeftOut, Made, Window
from pqboot.rom.fitted.survey import (
    COUNTER_BYTES,
    KEY_BEGINS,
    SignatureSurvey,
    resealed,
    signed_image,
    signed_so_that,
)

_D_PBLC = b"\x80\x80"  # RFC 8554, section 4.3


def named_layers(signed: SignatureSurvey) -> dict[int, str]:
    """The layers that get inputs of their own, and the words that tell those apart."""
    top = len(signed.layers) - 1
    return {0: " in the bottom layer", top: " in the top layer"} if top else {0: ""}


def _key_begins(course: Course, layer: int) -> int:
    """A compact set's verifier may refuse the signature before then."""
    return [*course.entries(*KEY_BEGINS)[layer:], course.end][0]


def _chain_window(layer: int, chain: int, course: Course) -> Window:
    begin = _key_begins(course, layer)
    start = [at for at in course.entries("pqb_wots_end") if at > begin][chain]
    return Window(start - LEAD, course.next_entry(start, "pqb_wots_end", "pqb_port_climb"))


def _key_start_window(layer: int, course: Course) -> Window:
    """From where the key's place and digits are set up, to the end of its first chain."""
    start = _key_begins(course, layer) - 3 * LEAD
    return Window(start, _chain_window(layer, 0, course).stop)


def _checksum_window(layer: int, course: Course) -> Window:
    begin = _key_begins(course, layer)
    return Window(begin, course.next_entry(begin, "pqb_wots_end"))


def _last_chain_window(layer: int, course: Course) -> Window:
    """From the last chain of a key, to where its leaf goes up the tree."""
    climb = course.next_entry(_key_begins(course, layer), "pqb_port_climb")
    return Window(course.last_entry(climb, "pqb_wots_end") - LEAD, climb)


def _root_window(course: Course) -> Window:
    """The path to the root, and the verdict."""
    return Window(course.entries("pqb_port_climb")[-1] - LEAD, course.end)


def _ascent_window(layer: int, course: Course) -> Window:
    """From the top of the tree below to the start of this layer's key."""
    stop = _key_begins(course, layer)
    return Window(course.last_entry(stop, "pqb_port_climb", "pqb_port_node", "pqb_port_join"), stop)


def _top_level_window(top: int, course: Course) -> Window:
    return Window(_ascent_window(top, course).start, course.end)


def _chain_ahead(
    chosen: HashBased,
    prehash: Prehash | None,
    layer: int,
    name: str,
    suits: Callable[[int], bool],
    ahead: int,
) -> Made:
    """The last chain whose steps suit, with value number `ahead` in place of its first."""
    signed = signed_so_that(
        chosen, prehash, lambda each: any(suits(x.steps) for x in each.layers[layer].chains)
    )
    if not signed:
        return LeftOut(InputKind.CHAIN, name, "no test signature has such a chain")
    chains = signed.layers[layer].chains
    number = max(i for i, chain in enumerate(chains) if suits(chain.steps))
    vector = signed.overwritten(name, {chains[number].offset: chains[number].values[ahead]})
    window = partial(_chain_window, layer, number)
    return Fitted(InputKind.CHAIN, vector, signed.valid, window, signed.path_gates)


def _chains_ahead(
    chosen: HashBased, prehash: Prehash | None, signed: SignatureSurvey
) -> Iterator[Made]:
    """Whoever can make a verifier lose a step can raise a digit for free."""
    for layer, where in named_layers(signed).items():
        one = partial(_chain_ahead, chosen, prehash, layer)
        for name, ahead in (f"chain a step ahead{where}", 1), (f"chain at its end{where}", -1):
            if signed.layers[layer].lg_w > 1:
                yield one(name, lambda steps: steps > 1, ahead)
            else:
                yield LeftOut(InputKind.CHAIN, name, "with lg_w = 1, no chain has two steps")
        yield one(f"one-step chain at its end{where}", lambda steps: steps == 1, -1)
        ends = {chain.offset: chain.values[-1] for chain in signed.layers[layer].chains}
        vector = signed.overwritten(f"all chains at their ends{where}", ends)
        window = partial(_key_start_window, layer)
        yield Fitted(InputKind.CHAIN, vector, signed.valid, window, signed.path_gates)


def _high_checksum(chosen: HashBased, prehash: Prehash | None, layer: int, name: str) -> Made:
    """If the first digit is not subtracted, the checksum is too high by that digit."""

    def excess(signed: SignatureSurvey) -> int:
        return signed.layers[layer].value[0] >> (8 - signed.layers[layer].lg_w)

    # With a carry, a forger would have to turn the last chain back.
    signed = signed_so_that(
        chosen, prehash, lambda each: 0 < excess(each) <= each.layers[layer].chains[-1].steps
    )
    if not signed:
        return LeftOut(InputKind.CHECKSUM, name, "in every test signature it would carry")
    last = signed.layers[layer].chains[-1]
    vector = signed.overwritten(name, {last.offset: last.values[excess(signed)]})
    window = partial(_checksum_window, layer)
    return Fitted(InputKind.CHECKSUM, vector, signed.valid, window, signed.path_gates)


def _is_lms(chosen: HashBased) -> bool:
    """Whether the set is LMS or HSS."""
    return chosen.native()["scheme"] == "LMS"


def _lms_one_time_key(chosen: HashBased, signed: SignatureSurvey) -> bytes:
    """K of RFC 8554, Algorithm 1, for the top level. A public key ends with I and the root."""
    identifier = signed.valid.public_key[-chosen.n - 16 : -chosen.n]
    ends = b"".join(chain.values[-1] for chain in signed.layers[-1].chains)
    q = signed.paths[-1].index.to_bytes(4)
    return digest(chosen.primitives[0].name, identifier + q + _D_PBLC + ends, chosen.n)


def _planted_values(chosen: HashBased, signed: SignatureSurvey) -> Iterator[Made]:
    """A lost hash or a stray pointer may pass on a value from the signature or from RAM."""
    top, path, valid = len(signed.layers) - 1, signed.paths[-1], signed.valid
    siblings, chains = {path.offset: path.root * path.height}, signed.layers[top].chains
    vector = signed.overwritten("siblings equal to the root", siblings)
    yield Fitted(InputKind.SIBLINGS, vector, valid, _root_window)
    roots = siblings | {chain.offset: path.root for chain in chains}
    vector = signed.overwritten("every value equal to the root", roots)
    yield Fitted(InputKind.ONE_VALUE, vector, valid, _root_window)
    values = {"every chain value equal to the leaf": path.start}
    key = "every chain value equal to the one-time key"
    if _is_lms(chosen):
        values[key] = _lms_one_time_key(chosen, signed)
    else:
        yield LeftOut(InputKind.ONE_VALUE, key, "in this scheme the one-time key is the leaf")
    for name, value in values.items():
        vector = signed.overwritten(name, {chain.offset: value for chain in chains})
        window = partial(_last_chain_window, top)
        yield Fitted(InputKind.ONE_VALUE, vector, valid, window, signed.path_gates)
    spoiled = vectors.flipped(valid.signature, path.offset)
    vector = signed.forged("RAM filled with the root", signature=spoiled)
    yield Fitted(InputKind.FILLED_RAM, vector, valid, _root_window, fill=path.root)


def _between_layers(chosen: HashBased, signed: SignatureSurvey) -> Iterator[Made]:
    """What lies below the top one-time key is forged, and that key's signature is reused."""
    top, valid = len(signed.layers) - 1, signed.valid
    if _is_lms(chosen) and top:
        # For another image, every level but the top one is worked out anew.
        other = resealed(chosen, replace(valid, image=valid.image[::-1]))
        name = "lower key that the top level did not sign"
        vector = signed.forged(name, image=other.image, signature=other.signature)
        yield Fitted(InputKind.LOWER_KEY, vector, valid, partial(_top_level_window, top))
    else:
        yield LeftOut(InputKind.LOWER_KEY, ALL, "only HSS has keys in its signatures")
        if chosen.stateful and not top:
            return  # its one key signs the digest, which has an input of its own
        below = signed.fors_paths + signed.paths[:-1]
        at = (
            below[-1].offset if below else chosen.n + COUNTER_BYTES
        )  # the few-time key's first value
        vector = replace(valid, valid=False, signature=vectors.flipped(valid.signature, at))
    vector = replace(vector, name="RAM filled with what the top key signs")
    window, value = partial(_ascent_window, top), signed.layers[top].value
    yield Fitted(InputKind.FILLED_RAM, vector, valid, window, signed.key_gates, fill=value)


def tree_inputs(chosen: HashBased, prehash: Prehash | None) -> Iterator[Made]:
    signed = signed_image(chosen, prehash, vectors.IMAGE)
    yield from _chains_ahead(chosen, prehash, signed)
    if "steps" in chosen.native():
        yield LeftOut(InputKind.CHECKSUM, ALL, "WOTS+C has a target sum in place of a checksum")
    else:
        for layer, where in named_layers(signed).items():
            yield _high_checksum(chosen, prehash, layer, f"checksum high by a digit{where}")
    yield from _planted_values(chosen, signed)
    yield from _between_layers(chosen, signed)
