"""One call into C: its parameters, its counters, and stopping it on Ctrl-C."""

import threading
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, cast

from pqboot.base.cores import cores
from pqboot.base.errors import InputError, one_of
from pqboot.model.counts import Count, Counts, Part, total
from pqboot.model.primitives import PRIMITIVES
from pqboot.reference._native import ffi, lib
from pqboot.reference.sets import Parameters

_POLL_SECONDS = 0.1
# The signer wipes 768 KiB of stack, which is more than some systems and programs give a thread.
_STACK_BYTES = 4 << 20
_starting = threading.Lock()  # the size of new threads' stacks is one setting for the process


def constant(name: str) -> int:
    """Return the value of an enum member of the C headers."""
    return int(getattr(lib, "PQB_" + name.upper().replace("-", "_")))


# The ways that this machine can run the hashes, slowest first.
PATHS = tuple(
    name
    for name in ("scalar", "portable", "avx2", "sha-ni", "avx512")
    if lib.pqb_path_available(constant(name))
)


@dataclass(frozen=True)
class Options:
    """How to run. Only `cold` changes the counters, and nothing changes the bytes."""

    threads: int | None = None  # default: every core
    path: str = PATHS[-1]
    cold: frozenset[str] = frozenset()  # compression functions that cannot restore a state
    progress: Callable[[int], None] | None = None  # told of new compressions, ten times a second


class Sizes(NamedTuple):
    public_key_bytes: int
    signature_bytes: int
    seed_bytes: int


def native_fields(chosen: Parameters, cold: Collection[str] = ()) -> dict[str, Any]:
    """Return the initializer of a pqb_params, all in numbers."""
    fields = chosen.native()
    cold = {*cold, *cast(Collection[str], fields.get("cold", ()))}
    mask = sum(1 << constant(name) for name, each in PRIMITIVES.items() if each.function in cold)
    named = {key: constant(value) for key, value in fields.items() if isinstance(value, str)}
    return dict(fields) | named | {"cold": mask}


@lru_cache(maxsize=256)
def params_of(chosen: Parameters, cold: frozenset[str] = frozenset()) -> Any:
    return ffi.new("pqb_params *", native_fields(chosen, cold))


def sizes(chosen: Parameters) -> Sizes:
    """Return the sizes that the C code works out for itself."""
    out = ffi.new("size_t[3]")
    check(lib.pqb_sizes(out, out + 1, out + 2, params_of(chosen)))
    return Sizes(*out)


def check(status: int) -> None:
    if status == lib.PQB_READ_FAILED:
        raise OSError("the file could not be read to its end; did it change?")
    if status == lib.PQB_BAD_PARAMS:
        raise InputError("the C reference cannot do this with this parameter set")
    if status not in (lib.PQB_OK, lib.PQB_INVALID):
        raise InputError("a seed, cache, index or number of trials does not fit the parameter set")


class Counters:
    """What the C code counted while it worked. Without a job, every counter is zero."""

    def __init__(self, job: Any = None) -> None:
        self._job = job or ffi.new("pqb_job *")

    def __repr__(self) -> str:
        return f"Counters({self.total})"

    @cached_property
    def counts(self) -> Counts:
        """Return the counts by part and compression function, without those that are zero."""
        counts: Counts = {}
        for part in Part:
            for name, primitive in PRIMITIVES.items():
                cell = self._job.counts[constant(part)][constant(name)]
                if any(count := Count(*(getattr(cell, field) for field in Count._fields))):
                    key = part, primitive.function
                    counts[key] = total([counts.get(key, Count()), count])
        return counts

    @property
    def total(self) -> Count:
        return total(self.counts.values())

    @property
    def compressions(self) -> int:
        return int(self.total.compressions)

    @property
    def signed_values(self) -> list[bytes]:
        """Return what each one-time key signed, from the bottom layer up."""
        n, layers = self._job.params.n, self._job.params.d
        return [bytes(self._job.signed_values[layer][0:n]) for layer in range(layers)]

    @property
    def md(self) -> bytes:
        """Return the few-time part of a compact set's message digest, and then zeros."""
        return bytes(self._job.md)

    @property
    def digest(self) -> bytes:
        """Return all of H_msg's output that a stateless signer took, and then zeros."""
        return bytes(self._job.digest)

    @property
    def given_values(self) -> list[bytes]:
        """Return what a signer like SLH-DSA's gave each layer to sign, before WOTS+C hashed it."""
        n, layers = self._job.params.n, self._job.params.d
        return [bytes(self._job.given[layer][0:n]) for layer in range(layers)]

    @property
    def tries(self) -> tuple[int, int]:
        """Return a compact set's counter for the message, and the sum of its layers' counters."""
        return self._job.message_tries, self._job.layer_tries


class NativeJob:
    """A pqb_job."""

    def __init__(self, chosen: Parameters, options: Options) -> None:
        self.c = ffi.new("pqb_job *")
        self.c.params = params_of(chosen, options.cold)[0]
        self.c.path = _path_id(options.path)
        self.c.threads = options.threads or cores()
        self.counters = Counters(self.c)
        self._progress = options.progress

    def run(self, call: Callable[[], int], brief: bool = False) -> int:
        """Make the call. Unless it is `brief`, it runs on another thread, so that Ctrl-C works."""
        status = call() if brief else self._watch(call)
        check(status)
        return status

    def _watch(self, call: Callable[[], int]) -> int:
        with ThreadPoolExecutor(1) as pool:
            try:
                with _starting:
                    usual = threading.stack_size(_STACK_BYTES)
                    try:
                        running, reported = pool.submit(call), 0
                    finally:
                        threading.stack_size(usual)
                while wait([running], _POLL_SECONDS).not_done:
                    if self._progress:
                        done = self.c.progress
                        self._progress(done - reported)
                        reported = done
                return running.result()
            except BaseException:
                self.c.cancel = 1
                raise


@lru_cache
def _path_id(name: str) -> int:
    return constant(one_of("path", name, PATHS))
