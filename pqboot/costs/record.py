"""The cost record: every figure of one set, for one job.

Each numeric field has a `Trend` after its `Field`. A search can minimize or limit any such field.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, make_dataclass, replace
from enum import Enum, auto
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pqboot.base.figures import bits, count_text, duration, percent, signed
from pqboot.base.records import INLINE, Field, Name, averaged, counted, estimated, marks
from pqboot.devices.pricing import Unpriced
from pqboot.model.counts import Part
from pqboot.model.primitives import FUNCTIONS
from pqboot.model.slh_dsa import OWN_KEYS
from pqboot.model.trends import Trend
from pqboot.model.uneven_winternitz_c import UnevenWinternitzC


class Remark(Enum):
    """Why a figure is unknown, or what limits it."""

    KNOWN_ATTACK = auto()
    CAUTION = auto()
    KEY_TOO_SMALL = auto()
    PAST_ITS_STANDARD = auto()
    HASHING_ONLY = auto()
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
    SIMULATED_BOARD = auto()
    OTHER_CLOCK = auto()
    IMAGE_ON_PERIPHERAL = auto()
    ALL_ON_PERIPHERAL = auto()
    TRIALS_UNUSED = auto()
    NOT_CONFORMING = auto()


class Note(NamedTuple):
    remark: Remark
    subject: float | tuple[str, ...] | Unpriced | None = None
    rows: NDArray[np.bool_] | None = None  # of a grid, where it is not true of all


_SETTING = Field("Parameters", "", "Of a compact set")
# Each component of SPHINCS+ declares its own parameters, which become the fields of this class.
Compact = make_dataclass(
    "Compact",
    [
        (key, Annotated[int | str | None, _SETTING, trend])
        for key, trend in (OWN_KEYS | UnevenWinternitzC.keys).items()
    ],
    namespace={"__module__": __name__},
    frozen=True,
)
_OF_SIGNING = Trend.RISES | Trend.WITH_TRIES
_OF_KEYGEN = Trend.RISES | Trend.WITH_LEVELS
_OF_A_RANGE = Trend.RISES | Trend.NOT_A_SUM


@dataclass(frozen=True)
class Headroom:
    """What a stateless set's few-time key has to spare. No other set wears out by degrees."""

    security_margin_bits: Annotated[
        float | None,
        estimated("Margin", "bits", "Of a stateless set's few-time key, above 8n", signed),
        Trend.IRREGULAR,
    ] = None
    signatures_at_112_bits: Annotated[
        float | None,
        estimated("Signatures at 112 bits", "", "The most that leave it that many", count_text),
        Trend.IRREGULAR,
    ] = None


@dataclass(frozen=True)
class Overuse:
    overuse_signatures: Annotated[int, Field("Signatures, if overused"), Trend.FREE]
    overuse_bits: Annotated[float, estimated("Bits after those", show=bits), Trend.SECURITY]


@dataclass(frozen=True)
class Signing:
    """The work of signing the mean digest. It is unknown where signing is not modelled."""

    sign_calls: Annotated[
        float | None, averaged("Signing calls", "", "No cache", count_text), _OF_SIGNING
    ] = None
    sign_compressions: Annotated[
        float | None, averaged("Sign", "compressions", "No cache"), _OF_SIGNING | _OF_KEYGEN
    ] = None
    keygen_compressions: Annotated[
        float | None, counted("Make key", "compressions"), _OF_KEYGEN
    ] = None
    cache_bytes: Annotated[
        int | None, counted("Cache", "bytes", "The largest that fits"), Trend.IRREGULAR
    ] = None
    sign_cached_compressions: Annotated[
        float | None,
        averaged("Sign", "compressions", "With that cache, within the current trees"),
        _OF_SIGNING,
    ] = None
    recheck_compressions: Annotated[
        float | None,
        averaged("Recheck", "compressions", "A stateless signer's check for faults, after signing"),
        _OF_SIGNING,
    ] = None


_TRIES = "Tries", "", "Of a compact set's counters, in all", count_text


@dataclass(frozen=True)
class Grinding:
    tries_mean: Annotated[float, averaged(*_TRIES), _OF_SIGNING]
    tries_bound: Annotated[float, counted(*_TRIES), _OF_SIGNING]
    sign_calls_bound: Annotated[
        float, counted("Signing calls", "", "With that many", count_text), _OF_SIGNING
    ]
    sign_cached_compressions_bound: Annotated[
        float, counted("Sign", "compressions", "With that many, and the cache"), _OF_SIGNING
    ]


@dataclass(frozen=True)
class SignerTimes:
    sign_seconds: Annotated[
        float | None, estimated("Sign", "", "With that cache", duration), _OF_SIGNING
    ] = None
    sign_seconds_max: Annotated[
        float | None,
        estimated(
            "Sign", "", "With a new tree at every lower level, or tries at their bound", duration
        ),
        _OF_SIGNING | _OF_KEYGEN,
    ] = None
    recheck_seconds: Annotated[float | None, estimated("Recheck", show=duration), _OF_SIGNING] = (
        None
    )
    keygen_seconds: Annotated[float | None, estimated("Make key", show=duration), _OF_KEYGEN] = None
    lower_keygen_seconds: Annotated[
        float | None, estimated("Make the slowest lower tree", show=duration), _OF_KEYGEN
    ] = None


_Cycles = Annotated[float | None, estimated("One pass", "cycles"), Trend.RISES]
_Ms = Annotated[float | None, estimated("One pass", "ms"), Trend.RISES]
_End = Annotated[
    float | None, estimated("One pass", "ms", "The ends of the bound's error range"), _OF_A_RANGE
]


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
    verify_io_share: Annotated[
        float | None, estimated("I/O share", show=percent), Trend.IRREGULAR | Trend.NOT_A_SUM
    ] = None
    optimize: Annotated[
        str | None, Field("Optimized for", "", "The build of pqboot's verifier, if that is timed")
    ] = None
    passes: Annotated[int, Field("Passes", "", "How many times a boot verifies"), Trend.FREE] = 1
    check_ms: Annotated[
        float | None, estimated("All passes", "ms", "At the bound"), Trend.RISES
    ] = None
    check_ms_high: Annotated[
        float | None,
        estimated("All passes", "ms", "With the margin that a deadline must allow"),
        _OF_A_RANGE,
    ] = None


_Symbol = Annotated[
    int | str | None, Field("Parameters", "", "For HSS, h is the total and d the levels")
]
_SHARES = "By function (sha256, sha512, keccak) and part (message, fors, chains, key, tree, matrix)"
_Compressions = Annotated[float, counted("Verify", "compressions"), Trend.RISES]


@dataclass(frozen=True)
class Cost:
    name: Name
    scheme: Annotated[str, Field("Scheme")]
    status: Annotated[str, Field("Status")]
    stateful: Annotated[bool, Field("Stateful")]
    hash: _Symbol
    n: Annotated[_Symbol, Trend.PARAMETER]
    h: Annotated[_Symbol, Trend.PARAMETER]
    d: Annotated[_Symbol, Trend.PARAMETER]
    a: Annotated[_Symbol, Trend.PARAMETER]
    k: Annotated[_Symbol, Trend.PARAMETER]
    lg_w: Annotated[_Symbol, Trend.FREE]
    compact: Annotated[Any, INLINE]  # a Compact, or None
    signature_bytes: Annotated[
        int, counted("Signature", "bytes", "The standard's raw form"), Trend.RISES
    ]
    public_key_bytes: Annotated[
        int, counted("Key", "bytes", "The standard's raw form"), Trend.RISES
    ]
    signatures: Annotated[int, Field("Signatures", "", "From one key"), Trend.FREE]
    security_bits: Annotated[float, estimated("Classical bits", show=bits), Trend.SECURITY]
    quantum_bits: Annotated[float | None, estimated("Quantum bits", show=bits), Trend.SECURITY]
    nist_category: Annotated[int | None, Field("NIST category"), Trend.CATEGORY]
    reserve: Annotated[Headroom, INLINE]
    overuse: Annotated[Overuse | None, INLINE]
    message_bytes: Annotated[int, Field("Image", "bytes"), Trend.FREE]
    prehash: Annotated[str | None, Field("Pre-hash")]
    trials: Annotated[int, Field("Trials", show=count_text), Trend.FREE]
    rapid: Annotated[str | None, Field("What a trial varies")]
    verify_calls_mean: Annotated[float, averaged("Verify", "calls"), Trend.RISES]
    verify_compressions_mean: Annotated[float, averaged("Verify", "compressions"), Trend.RISES]
    verify_compressions_bound: _Compressions
    verify_compressions_max: _Compressions
    shares: Annotated[
        Mapping[str, float],
        averaged("Compressions", "", _SHARES, keys="verify_{}_mean"),
        # A larger n can move work from one function to another.
        dict.fromkeys(FUNCTIONS, Trend.IRREGULAR) | dict.fromkeys(Part, Trend.RISES),
    ]
    verify_bytes_in_mean: Annotated[float, averaged("Hashed", "bytes"), Trend.RISES]
    verify_bytes_out_mean: Annotated[float, averaged("Hash output", "bytes"), Trend.RISES]
    signing: Annotated[Signing, INLINE]
    grinding: Annotated[Grinding | None, INLINE]
    signer: Annotated[SignerTimes | None, INLINE]  # None without a signer
    times: Annotated[VerifierTimes | None, INLINE]  # None without a device
    note: Annotated[tuple[Note, ...], Field("Note", "", "Why a figure is unknown or limited")]

    @property
    def verify_ms(self) -> float | None:
        """Return the time of one pass at the 99.9% bound."""
        return self.times.verify_ms_bound if self.times else None


def _every_field() -> Iterator[tuple[str, Field, Trend | None]]:
    for kind in (Cost, Compact, Headroom, Overuse, Signing, Grinding, SignerTimes, VerifierTimes):
        for name, (field, *trends) in marks(kind).items():
            if field is INLINE:
                continue
            if not field.keys:
                yield name, field, trends[0] if trends else None
                continue
            for key, trend in trends[0].items():
                yield field.keys.format(key), replace(field, label=f"{field.label} of {key}"), trend


TRENDS = {name: trend for name, _, trend in _every_field() if trend}
NUMERIC = {name: field for name, field, trend in _every_field() if trend}
TEXTUAL = [name for name, _, trend in _every_field() if not trend]
