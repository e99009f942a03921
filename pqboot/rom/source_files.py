"""Which files under native/ a verifier is made of, before a build puts its variants in place."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from pqboot.base.bundled import native_text

if TYPE_CHECKING:
    from pqboot.rom.design import Design

_COMMON = (
    *("bytes.h", "context.h", "hash.h", "hash.c", "sponge_input.h", "language.h"),
    *("schemes.h", "verify.h", "verify.c"),
)
_VERIFIER = (
    *("port.h", "port.c", "engine.h", "engine_room.h", "runs.h", "words.h"),
    *("pqboot_rom.h", "pqboot_rom.c", "boot.h", "boot.c"),
)
_DRIVER = ("engine.c", "engine_bus.h")
_PERIPHERAL = ("peripheral.h", "peripheral.c")
_PREHASH = ("prehash.h", "prehash.c", "sha2_variants.h")
_FAST_RUNS = ("runs.c", "short_hash.h", "keccak_speed.h", "sha256_chain.h", "engine_bus.h")
_IMAGE_ONCE = ("image_once.h", "image_once.c", "sha256_middle.c")
_KECCAK800 = ("core/keccak800.c", "core/keccak_constants.c", "core/keccak_rounds.h", "core/logic.h")
_SHA2 = ("core/sha2_rounds.h", "core/logic.h")
_PRIMITIVE_FILES = {
    "sha256": ("core/sha256.c", "core/sha256_constants.h", "rom/verifier/sha256_hook.c", *_SHA2),
    "sha512": ("core/sha512.c", "core/sha512_constants.h", *_SHA2),
    "keccak": ("core/keccak.c",),  # for which every build has a variant
    "keccak800": _KECCAK800,
    "keccak800_12": _KECCAK800,
    "gimli": ("core/gimli.c",),
}


def verifier_paths(design: "Design") -> Iterator[str]:
    """Yield all but those of the hash functions."""
    yield "include/pqboot_params.h"
    yield from (f"core/{name}" for name in (*_COMMON, *design.chosen.c_files))
    needed = {
        _VERIFIER: True,
        _DRIVER: design.has_engine,
        _FAST_RUNS: design.has_fast_runs,
        _PREHASH: bool(design.prehash),
        _PERIPHERAL: bool(design.share),
        ("sha256_chain.c",): design.has_one_block_chains,
        ("shake256_chain.h", "shake256_chain.c"): design.has_shake_chains,
        _IMAGE_ONCE: design.level.hashes_image_once,
    }
    yield from (f"rom/verifier/{name}" for names in needed if needed[names] for name in names)
    yield from design.features.files


def hash_paths(functions: Iterable[str]) -> Iterator[str]:
    return (path for function in functions for path in _PRIMITIVE_FILES[function])


def by_name(paths: Iterable[str]) -> dict[str, str]:
    """Return the text of each file. An export has them all in one folder."""
    return {path.rpartition("/")[2]: native_text(path) for path in paths}
