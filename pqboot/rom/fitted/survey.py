"""A valid signature, taken apart by native/rom/bench/survey.c."""

import random
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, NamedTuple

from pqboot import reference
from pqboot.model.parameter_set import ParameterSet
from pqboot.model.primitives import PRIMITIVES, Prehash, Primitive
from pqboot.reference.job import constant
from pqboot.rom import vectors
from pqboot.rom.bench import Gate, library
from pqboot.rom.simulator import EmulationError, Vector

KEY_BEGINS = ("pqb_wots_init", "pqb_wots_c_init")  # the functions that begin a one-time key
COUNTER_BYTES = 4  # of each counter in a compact set's signature
_MOST_IMAGES = 64  # that are signed in search of a property


class WinternitzChain(NamedTuple):
    offset: int  # in the signature
    values: list[bytes]  # from the one in the signature to the end of the chain

    @property
    def steps(self) -> int:
        return len(self.values) - 1


class Walk(NamedTuple):
    """A chain of BGS-CC: where the verifier starts on it, and the next value if it takes a step."""

    start: bytes
    next: bytes


@dataclass(frozen=True)
class Path:
    offset: int
    height: int
    index: int  # of its leaf
    start: bytes
    root: bytes
    native: Any  # its pqb_seen_path


@dataclass
class Layer:
    """A one-time signature on `value`."""

    value: bytes
    lg_w: int
    chains: list[WinternitzChain] = field(default_factory=list)


class Opened(NamedTuple):
    """A hash that has taken `absorbed` bytes. `state` is its pqb_state."""

    primitive: Primitive
    state: bytes
    absorbed: int


@dataclass
class SignatureSurvey:
    """Layers and their paths are listed from the bottom. ML-DSA has none."""

    chosen: ParameterSet
    valid: Vector
    message_hash: Opened = field(init=False)
    layers: list[Layer] = field(default_factory=list)
    paths: list[Path] = field(default_factory=list)
    fors_paths: list[Path] = field(default_factory=list)
    pors_nodes: list[bytes] = field(default_factory=list)
    walks: list[Walk] = field(default_factory=list)

    def forged(self, name: str, **changes: Any) -> Vector:
        return replace(self.valid, name=name, valid=False, **changes)

    def overwritten(self, name: str, values: dict[int, bytes]) -> Vector:
        """The signature with other bytes at these offsets."""
        signature = self.valid.signature
        for offset, value in values.items():
            signature = vectors.patched(signature, offset, value)
        return self.forged(name, signature=signature)

    @property
    def path_gates(self) -> tuple[Gate, ...]:
        """They stop a run that takes a wrong leaf or node up a tree."""
        starts = tuple(path.start for path in self.fors_paths + self.paths)
        gates = Gate("pqb_port_climb", 1, starts), Gate("pqb_port_node", 1, (*self.pors_nodes,))
        return tuple(gate for gate in gates if gate.values)

    @property
    def key_gates(self) -> tuple[Gate, ...]:
        """They stop a run that checks a one-time signature against a wrong value."""
        values = tuple(layer.value for layer in self.layers)
        return tuple(Gate(function, 3, values) for function in KEY_BEGINS if values)


def survey(chosen: ParameterSet, valid: Vector) -> SignatureSurvey:
    ffi, lib = library()
    found, n = SignatureSurvey(chosen, valid), chosen.hash_based.n if chosen.hash_based else 0
    by_id = {constant(name): each for name, each in PRIMITIVES.items()}

    def read(pointer: Any, length: int = n) -> bytes:
        return bytes(ffi.buffer(pointer, length))

    @ffi.callback("void(unsigned, uint8_t *, size_t)")  # type: ignore[untyped-decorator]
    def on_message(hash_id: int, state: Any, absorbed: int) -> None:
        found.message_hash = Opened(by_id[hash_id], read(state, 200), absorbed)

    @ffi.callback("void(pqb_seen_chain *)")  # type: ignore[untyped-decorator]
    def on_chain(seen: Any) -> None:
        if not seen.number:
            found.layers.append(Layer(read(seen.signed_value), seen.lg_w))
        values = [read(seen.values + n * taken) for taken in range(seen.steps + 1)]
        found.layers[-1].chains.append(WinternitzChain(seen.offset, values))

    @ffi.callback("void(pqb_seen_path *)")  # type: ignore[untyped-decorator]
    def on_path(seen: Any) -> None:
        copy = ffi.new("pqb_seen_path *", seen[0])
        path = Path(seen.offset, seen.height, seen.index, read(seen.start), read(seen.root), copy)
        (found.fors_paths if seen.few_time else found.paths).append(path)

    on_node = ffi.callback("void(uint8_t *)", lambda value: found.pors_nodes.append(read(value)))
    on_walk = ffi.callback(
        "void(uint8_t *, uint8_t *)", lambda *values: found.walks.append(Walk(*map(read, values)))
    )
    listeners = ffi.new("pqb_survey *", (on_message, on_chain, on_path, on_node, on_walk))
    params = ffi.new("pqb_params *", reference.native_fields(chosen))
    message = vectors.message_of(chosen, valid)
    if not lib.pqb_bench_survey(
        listeners, params, valid.public_key, valid.signature, message, len(message)
    ):
        raise EmulationError("a test signature could not be taken apart")
    return found


@lru_cache(maxsize=32)
def signed_image(chosen: ParameterSet, prehash: Prehash | None, image: bytes) -> SignatureSurvey:
    return survey(chosen, vectors.specimen(chosen, image, prehash))


def signed_so_that(
    chosen: ParameterSet, prehash: Prehash | None, wanted: Callable[[SignatureSurvey], bool]
) -> SignatureSurvey | None:
    """The first of a fixed series of valid signatures that is as wanted, if there is one."""
    images = (random.Random(seed).randbytes(len(vectors.IMAGE)) for seed in range(_MOST_IMAGES))
    return next(filter(wanted, (signed_image(chosen, prehash, each) for each in images)), None)


def resealed(chosen: ParameterSet, edited: Vector, flaw: str = "as_edited") -> Vector:
    """An edited specimen, with the roots or the commitment that follow from its new bytes."""
    public_key, signature = vectors.worked_backward(chosen, edited, flaw)
    return replace(edited, public_key=public_key, signature=signature)
