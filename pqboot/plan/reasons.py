"""Why a set was chosen, or why it was not. render/verdicts.py makes sentences of these."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from typing import TypeAlias

from pqboot.devices.pricing import Unpriced
from pqboot.explore.limits import Limit, Miss
from pqboot.explore.space import Unknown
from pqboot.model.primitives import Prehash
from pqboot.plan.target import Target


class Fit(StrEnum):
    """The verdict on a stage or a chain. Only the first is a yes."""

    FITS = "fits"
    DOES_NOT_FIT = "does not fit"
    NOT_TESTED = "not tested"


class Cause(Enum):
    """What can rule a set out whatever its figures are."""

    CLASSICAL = auto()
    EITHER_HALF = auto()  # the target would boot on the classical signature alone
    DEVICE = auto()  # fixed hardware, which cannot verify the set
    TARGET = auto()
    HEADER = auto()  # of the target, which is too small
    POLICY = auto()
    WEAK_PREHASH = auto()
    CAPPED = auto()  # by the pre-hash, to under a policy's level
    SUB_TREES = auto()
    RANDOMIZERS = auto()
    STATEFUL = auto()
    OTHER_CODE = auto()  # than pqboot's verifier, of which the stage asks for an option
    # Each of the next six keeps a stage from having the hardening "image-once".
    ONCE_OTHER_CODE = auto()
    ONCE_DIGEST = auto()  # or a manifest, is all that the verifier is given
    ONCE_HARDWARE = auto()
    ONCE_NOT_IN_MEMORY = auto()
    ONCE_PREHASH = auto()
    ONCE_SET = auto()  # which hashes the image with another function than SHA-256
    OTHER_BUILD = auto()
    NOT_NAMED = auto()
    NOT_LISTED = auto()


@dataclass(frozen=True)
class RuledOut:
    key: str  # of the scenario
    cause: Cause
    policy: str = ""
    policy_reason: str = ""
    prehash: Prehash | None = None
    target: Target | None = None
    device_lacks: Unpriced | None = None


@dataclass(frozen=True)
class Broken:
    limit: Limit


@dataclass(frozen=True)
class Untested:
    """A limit whose figure is unknown for this set."""

    limit: Limit


@dataclass(frozen=True)
class Unbuilt:
    """Code and stack were not measured: sets with the same code were too large."""


@dataclass(frozen=True)
class FailsElsewhere:
    """Under `one_verifier`, the set does not fit this other stage."""

    stage: str


@dataclass(frozen=True)
class NoTimes:
    """The set has no time on this device."""

    unknown: tuple[Unknown, ...]


Obstacle: TypeAlias = RuledOut | Broken | Untested | Unbuilt | FailsElsewhere | NoTimes


class Standing(Enum):
    RECOMMENDED = auto()
    WEIGHED = auto()  # it fits, unless there are obstacles
    TOO_WEAK = auto()
    BASELINE = auto()


@dataclass(frozen=True)
class SetVerdict:
    standing: Standing
    obstacles: Sequence[Obstacle] = ()


class Choice(Enum):
    """The grounds for a recommendation."""

    NAMED = auto()
    BEST = auto()
    BEST_OF_THE_TIMED = auto()  # other allowed sets have no time on this device
    BEST_OF_THE_TESTED = auto()  # a better set could not be tested against a limit
    ONLY_TIMED = auto()
    ONLY_FITTING = auto()
    UNRANKED = auto()  # no set that fits has a figure to minimize
    SHARED = auto()
    CONCEDED = auto()  # to the chain's limits


@dataclass(frozen=True)
class NoShapes:
    key = "schemes"


@dataclass(frozen=True)
class OverLimit:
    miss: Miss
    nearest: tuple[str, ...]  # the stage's nearest set, or with `is_chain` one for each stage
    is_chain: bool = False
    is_lower_bound: bool = False  # of the nearest set's time
    untimed: tuple[Unknown, ...] = ()  # why other allowed sets have no time to hold to a deadline
    places: tuple[int, ...] = ()  # with `is_chain`, the stages that `nearest` are for

    @property
    def key(self) -> str:
        return self.miss.binding


@dataclass(frozen=True)
class NotTested:
    """A set meets every limit that it could be tested against, but not all could be."""

    name: str
    limits: tuple[Limit, ...]
    unknown: tuple[Unknown, ...]  # why their figures are unknown

    @property
    def key(self) -> str:
        return self.limits[0].key


@dataclass(frozen=True)
class NoSharedSet:
    differing: tuple[str, ...] = ()  # keys that decide the binary, and on which the stages differ
    key = "one_verifier"


@dataclass(frozen=True)
class OutsideBinary:
    """The work of a stage's check that its verifier's binary does not do."""

    digest: Prehash | None  # of the image
    other_code: tuple[str, ...]  # the algorithms, and any driver, that pqboot has no code for


Failure: TypeAlias = RuledOut | NoShapes | OverLimit | NotTested | NoSharedSet
