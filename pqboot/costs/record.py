"""The cost record: every figure of one set, for one job."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pqboot.base.figures import bits, count_text, duration, percent
from pqboot.base.records import INLINE, Field, Name, counted, declared, estimated
from pqboot.devices.pricing import Unpriced
from pqboot.model.counts import Part
from pqboot.model.primitives import FUNCTIONS


class Remark(Enum):
    """Why a figure is unknown, or what limits it."""

    KNOWN_ATTACK = auto()
    KEY_TOO_SMALL = auto()
    PAST_ITS_STANDARD = auto()
    PREHASH_UNUSED = auto()
    PREHASH_LIMITS = auto()
    NO_SIGNING_TIME = auto()
    NO_TIME = auto()
    PARTIAL_TIME = auto()
    BORROWED = auto()
    WIDE_RANGE = auto()
    UNTIMED_PRICE = auto()
    EXTRAPOLATED = auto()
    CHANGED_PRICES = auto()
    OTHER_CPU = auto()
    TRIALS_UNUSED = auto()
    NOT_CONFORMING = auto()


class Note(NamedTuple):
    remark: Remark
    subject: float | tuple[str, ...] | Unpriced | None = None
    rows: NDArray[np.bool_] | None = None  # of a grid, where it is not true of all


_Setting = Annotated[int | str | None, Field("Parameters", "", "Of a compact set")]


@dataclass(frozen=True)
class Compact:
    zero_bits: _Setting
    auth_nodes: _Setting
    wots_zero_bits: _Setting
    steps: _Setting


@dataclass(frozen=True)
class Overuse:
    overuse_signatures: Annotated[int, Field("Signatures, if overused")]
    overuse_bits: Annotated[float, estimated("Bits after those", show=bits)]


@dataclass(frozen=True)
class Signing:
    """For the mean digest. All are unknown for a set whose signing is not modelled."""

    sign_calls: Annotated[float | None, counted("Signing calls", "", "No cache", count_text)] = None
    sign_compressions: Annotated[float | None, counted("Sign", "compressions", "No cache")] = None
    keygen_compressions: Annotated[float | None, counted("Make key", "compressions")] = None
    cache_bytes: Annotated[int | None, counted("Cache", "bytes", "The largest that fits")] = None
    sign_cached_compressions: Annotated[
        float | None, counted("Sign", "compressions", "With that cache, within the current trees")
    ] = None


_Tries = Annotated[float, counted("Tries", "", "Of a compact set's counters, in all", count_text)]


@dataclass(frozen=True)
class Grinding:
    tries_mean: _Tries
    tries_bound: _Tries
    sign_calls_bound: Annotated[float, counted("Signing calls", "", "With that many", count_text)]
    sign_cached_compressions_bound: Annotated[
        float, counted("Sign", "compressions", "With that many, and the cache")
    ]


@dataclass(frozen=True)
class SignerTimes:
    sign_seconds: Annotated[float | None, estimated("Sign", "", "With that cache", duration)] = None
    sign_seconds_max: Annotated[
        float | None,
        estimated(
            "Sign", "", "With a new tree at every lower level, or tries at their bound", duration
        ),
    ] = None
    keygen_seconds: Annotated[float | None, estimated("Make key", show=duration)] = None
    lower_keygen_seconds: Annotated[
        float | None, estimated("Make the slowest lower tree", show=duration)
    ] = None


_Cycles = Annotated[float | None, estimated("One pass", "cycles")]
_Ms = Annotated[float | None, estimated("One pass", "ms")]
_End = Annotated[float | None, estimated("One pass", "ms", "The ends of the bound's error range")]


@dataclass(frozen=True)
class VerifierTimes:
    """The fields that begin with `verify` count one pass, and the last two count them all."""

    device: Annotated[str, Field("Device")]
    code: Annotated[str, Field("Whose code", "", "The verifier that is timed: pqboot, or other")]
    verify_cycles_mean: _Cycles = None
    verify_cycles_bound: _Cycles = None
    verify_cycles_max: _Cycles = None
    verify_ms_mean: _Ms = None
    verify_ms_bound: _Ms = None
    verify_ms_max: _Ms = None
    verify_ms_low: _End = None
    verify_ms_high: _End = None
    verify_io_share: Annotated[float | None, estimated("I/O share", show=percent)] = None
    optimize: Annotated[
        str | None, Field("Optimized for", "", "The build of pqboot's verifier, if that is timed")
    ] = None
    passes: Annotated[int, Field("Passes", "", "How many times a boot verifies")] = 1
    check_ms: Annotated[float | None, estimated("All passes", "ms", "At the bound")] = None
    check_ms_high: Annotated[
        float | None, estimated("All passes", "ms", "With the margin that a deadline must allow")
    ] = None


_Symbol = Annotated[
    int | str | None, Field("Parameters", "", "For HSS, h is the total and d the levels")
]
_SHARES = "By function (sha256, sha512, keccak) and part (message, fors, chains, key, tree, matrix)"
_Compressions = Annotated[float, counted("Verify", "compressions")]


@dataclass(frozen=True)
class Cost:
    name: Name
    scheme: Annotated[str, Field("Scheme")]
    status: Annotated[str, Field("Status")]
    stateful: Annotated[bool, Field("Stateful")]
    hash: _Symbol
    n: _Symbol
    h: _Symbol
    d: _Symbol
    a: _Symbol
    k: _Symbol
    lg_w: _Symbol
    compact: Annotated[Compact | None, INLINE]
    signature_bytes: Annotated[int, counted("Signature", "bytes", "The standard's raw form")]
    public_key_bytes: Annotated[int, counted("Key", "bytes", "The standard's raw form")]
    signatures: Annotated[int, Field("Signatures", "", "From one key")]
    security_bits: Annotated[float, estimated("Classical bits", show=bits)]
    quantum_bits: Annotated[float | None, estimated("Quantum bits", show=bits)]
    nist_category: Annotated[int | None, Field("NIST category")]
    overuse: Annotated[Overuse | None, INLINE]
    message_bytes: Annotated[int, Field("Image", "bytes")]
    prehash: Annotated[str | None, Field("Pre-hash")]
    trials: Annotated[int, Field("Trials", show=count_text)]
    rapid: Annotated[str | None, Field("What a trial varies")]
    verify_calls_mean: Annotated[float, counted("Verify", "calls")]
    verify_compressions_mean: _Compressions
    verify_compressions_bound: _Compressions
    verify_compressions_max: _Compressions
    shares: Annotated[
        Mapping[str, float],
        counted("Compressions", "", _SHARES, keys="verify_{}_mean"),
    ]
    verify_bytes_in_mean: Annotated[float, counted("Hashed", "bytes")]
    verify_bytes_out_mean: Annotated[float, counted("Hash output", "bytes")]
    signing: Annotated[Signing, INLINE]
    grinding: Annotated[Grinding | None, INLINE]
    signer: Annotated[SignerTimes | None, INLINE]  # None without a signer
    times: Annotated[VerifierTimes | None, INLINE]  # None without a device
    note: Annotated[tuple[Note, ...], Field("Note", "", "Why a figure is unknown or limited")]

    @property
    def verify_ms(self) -> float | None:
        """At the 99.9% bound."""
        return self.times.verify_ms_bound if self.times else None


TEXTUAL = (
    "name",
    "scheme",
    "status",
    "stateful",
    "hash",
    "prehash",
    "rapid",
    "device",
    "code",
    "optimize",
    "note",
)


def _numeric() -> Iterator[tuple[str, Field]]:
    for kind in (Cost, Compact, Overuse, Signing, Grinding, SignerTimes, VerifierTimes):
        for name, field in declared(kind).items():
            if field and field.keys:
                for key in (*FUNCTIONS, *Part):
                    yield field.keys.format(key), replace(field, label=f"{field.label} of {key}")
            elif field and name not in TEXTUAL:
                yield name, field


NUMERIC = dict(_numeric())
