"""The folder of an export that tests it with known answers, on a workstation or on the chip."""

import hashlib
import json
import random
from dataclasses import fields
from functools import reduce
from operator import xor

from pqboot.base.bundled import native_text
from pqboot.devices.engines import HARDWARE_KINDS
from pqboot.rom.design import Design, render
from pqboot.rom.fuses import fuse_vectors, fuse_words
from pqboot.rom.simulator import Vector
from pqboot.rom.vectors import all_vectors, under_another_key

_BYTE_FIELDS = ("public_key", "signature", "context", "image")


def selftest_vectors(design: Design) -> list[Vector]:
    """Return those of the set, of which the first is valid, and then any that try the fuses."""
    vectors = all_vectors(design.chosen, design.prehash)
    if design.features.key_slots:
        vectors += fuse_vectors(design, vectors[0], under_another_key(design.chosen, vectors[0]))
    return vectors


def _fuses_of(design: Design, vectors: list[Vector]) -> list[tuple[int, ...]]:
    return [tuple(fuse_words(design, x)) if design.features.key_slots else () for x in vectors]


def _vectors_in_c(design: Design, vectors: list[Vector]) -> str:
    """An input that is the start of another shares its array, and C fills in trailing zeros."""
    inputs = dict.fromkeys(getattr(vector, name) for vector in vectors for name in _BYTE_FIELDS)
    longest_first = sorted(inputs, key=len, reverse=True)
    homes = {data: next(each for each in longest_first if each.startswith(data)) for data in inputs}
    arrays = list(dict.fromkeys(homes.values()))
    spans = {data: f"bytes_{arrays.index(home)}, {len(data)}" for data, home in homes.items()}
    fuses = _fuses_of(design, vectors)
    return render(
        "vectors.c",
        arrays=[(len(data), data.rstrip(b"\0") or b"\0") for data in arrays],
        spans=spans,
        vectors=list(zip(vectors, fuses, strict=True)),
        fuses=list(dict.fromkeys(filter(None, fuses))),
    )


def _vectors_in_json(design: Design, vectors: list[Vector]) -> str:
    rows = [
        {field.name: getattr(vector, field.name) for field in fields(Vector)}
        | {name: getattr(vector, name).hex() for name in _BYTE_FIELDS}
        | ({"revoked": fuses[0], "fuse_words": fuses[1:]} if fuses else {})
        for vector, fuses in zip(vectors, _fuses_of(design, vectors), strict=True)
    ]
    return json.dumps(rows, indent=1) + "\n"


def _driver_test(digest_bits: list[int]) -> str:
    """Known answers for a peripheral's driver, whose lengths lie on each side of a block's end."""
    data, answers = random.Random(0).randbytes(5 * 128 + 8), []
    for bits in digest_bits:
        block = 64 if bits == 256 else 128
        padded = block - block // 8  # the shortest input whose padding takes another block
        shapes = [(0, 0, length) for length in (0, 1, 2, 3, padded - 1, padded, block)]
        shapes += [(offset, 0, block + 4 + offset) for offset in (1, 2, 3)]
        shapes += [(offset, 3 * block, 5 * block + offset) for offset in (0, 1, 2, 3)]
        for offset, first, length in shapes:
            digest = hashlib.new(f"sha{bits}", data[offset : offset + length]).digest()
            folded = [reduce(xor, digest[at::8]) for at in range(8)]
            answers.append((bits, offset, first, length, folded))
    return render("driver_test.c", data=data, answers=answers)


def selftest_files(design: Design, vectors: list[Vector]) -> dict[str, str]:
    """On a workstation, software stands in for an engine or a driver, and C for assembly."""
    stand_ins = design.sources(portable=True) | design.driver_model()
    stand_ins |= design.primitive_sources(*HARDWARE_KINDS, portable=True)
    shipped = design.sources()
    files = {name: text for name, text in stand_ins.items() if name not in shipped}
    for name in ("selftest.h", "selftest.c", "main.c"):
        files[name] = native_text(f"rom/selftest/{name}")
    files["vectors.c"] = _vectors_in_c(design, vectors)
    files["vectors.json"] = _vectors_in_json(design, vectors)
    if design.share:
        files["driver_test.c"] = _driver_test(design.share.digest_bits)
    return files
