"""Few-time signatures that open the wrong leaf, or open it with a value that is public."""

import random
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from pqboot import reference
from pqboot.model.hash_based import HashBased
from pqboot.model.primitives import Prehash
from pqboot.rom import vectors
from pqboot.rom.bench import Gate, library
from pqboot.rom.fitted.inputs import ALL, LEAD, Course, Fitted, InputKind, LeftOut, Made, Window
from pqboot.rom.fitted.survey import (
    COUNTER_BYTES,
    Path,
    SignatureSurvey,
    resealed,
    signed_image,
    signed_so_that,
    survey,
)


def _leaf_window(tree: int, course: Course) -> Window:
    """From the tree before, or the digest, to where this tree's leaf goes up its path."""
    places = course.entries("pqb_rom_final", "pqb_port_climb", "pqb_port_node")
    return Window(places[tree], places[tree + 1] + LEAD, depth=4)


def _fors_node(
    signed: SignatureSurvey, path: Path, index: int, height: int, opening: bytes
) -> bytes:
    ffi, lib = library()
    node = ffi.new("uint8_t[]", len(path.root))
    params = ffi.new("pqb_params *", reference.native_fields(signed.chosen))
    key = signed.valid.public_key
    lib.pqb_bench_fors_node(node, params, key, path.native, index, height, opening)
    return bytes(node)


def _other_leaf(
    chosen: HashBased, prehash: Prehash | None, name: str, other: Callable[[Path], int]
) -> Made:
    """The last tree is given a second leaf, which is opened in place of the one that is due.

    A forger has such openings from the key's other signatures.
    """
    first = signed_so_that(
        chosen, prehash, lambda x: other(x.fors_paths[-1]) != x.fors_paths[-1].index
    )
    if not first:
        return LeftOut(InputKind.FEW_TIME, name, "every test signature selects that very leaf")
    path, n, signature = first.fors_paths[-1], chosen.n, first.valid.signature
    index, start = other(path), path.offset - n
    height = (index ^ path.index).bit_length() - 1  # at which the two paths are siblings
    opening = random.Random(name).randbytes(n * (1 + height))
    due = _fors_node(first, path, path.index, height, signature[start:])
    twin = _fors_node(first, path, index, height, opening)
    edited = vectors.patched(signature, path.offset + n * height, twin)
    signed = survey(chosen, resealed(chosen, replace(first.valid, signature=edited)))
    other_leaf = _fors_node(first, path, index, 0, opening)
    leaves = (other_leaf, *(each.start for each in signed.fors_paths))
    return Fitted(
        InputKind.FEW_TIME,
        signed.overwritten(name, {start: opening + due}),
        signed.valid,
        partial(_leaf_window, len(signed.fors_paths) - 1),
        (Gate("pqb_port_climb", 1, leaves), *signed.key_gates),
    )


def _leaf_for_secret(chosen: HashBased, signed: SignatureSurvey) -> Fitted:
    """A leaf is public once its neighbour has been opened."""
    name = "leaf in place of its private value"
    if signed.fors_paths:
        tree, path = len(signed.fors_paths) - 1, signed.fors_paths[-1]
        at, leaf = path.offset - chosen.n, path.start
    else:
        tree, at, leaf = 0, chosen.n + COUNTER_BYTES, signed.pors_nodes[0]
    vector = signed.overwritten(name, {at: leaf})
    gates = signed.key_gates + signed.path_gates
    return Fitted(InputKind.FEW_TIME, vector, signed.valid, partial(_leaf_window, tree), gates)


def _walk_window(number: int, course: Course) -> Window:
    """From the hash before a walk, and so from the word of a guard, to the next node."""
    start = course.entries("pqb_port_walk")[number]
    before = course.last_entry(start, "pqb_port_ground", "pqb_port_join", "pqb_port_walk")
    return Window(before, course.next_entry(start, "pqb_port_join") + LEAD, depth=4)


def _walks_ahead(signed: SignatureSurvey, height: int) -> Iterator[Made]:
    """A forger has the later values of a chain of BGS-CC, from the key's other signatures."""
    each_layer = 2 * height + 1  # the guard, and then the path's edge and the sibling's by turns
    kinds = {"guard": [0], "sibling's edge": range(2, each_layer, 2)}
    for what, places in kinds.items():
        name = f"BGS-CC {what} a step ahead"
        walks = enumerate(signed.walks)
        found = [(i, x) for i, x in walks if i % each_layer in places and x.next != x.start]
        if not found:
            yield LeftOut(InputKind.FEW_TIME, name, "the test signature leaves no step on one")
        # The first is of the last layer, and the last has the least hashing after it.
        for where, (number, walk) in zip(
            ("first", "last"), found[:1] + found[1:][-1:], strict=False
        ):
            at = signed.valid.signature.index(walk.start)
            vector = signed.overwritten(f"{name}, the {where}", {at: walk.next})
            window = partial(_walk_window, number)
            yield Fitted(InputKind.FEW_TIME, vector, signed.valid, window, signed.key_gates)


def few_time_inputs(chosen: HashBased, prehash: Prehash | None) -> Iterator[Made]:
    if chosen.stateful:
        yield LeftOut(InputKind.FEW_TIME, ALL, "the scheme has no few-time signature")
        return
    signed = signed_image(chosen, prehash, vectors.IMAGE)
    if signed.walks:
        yield from _walks_ahead(signed, int(chosen.symbols()["l"] or 0))
        return
    yield _leaf_for_secret(chosen, signed)
    others: dict[str, Callable[[Path], int]] = {
        "FORS tree opened at its first leaf": lambda path: path.index >> path.height << path.height,
        "FORS tree opened at the neighbouring leaf": lambda path: path.index ^ 1,
    }
    for name, other in others.items():
        if not signed.fors_paths:
            yield LeftOut(InputKind.FEW_TIME, name, "PORS+FP has no FORS trees")
        elif chosen.grinding_counts:
            yield LeftOut(InputKind.FEW_TIME, name, "the signer of FORS+C opens no other leaf")
        else:
            yield _other_leaf(chosen, prehash, name, other)
