"""The search: every shape of every scheme, cut down to the sets that nothing beats."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from pqboot.base.errors import InputError, one_of
from pqboot.base.numbers import BYTES, CALLS, DURATION, SECURITY_BITS, SIGNATURES, Range
from pqboot.costs.columns import Words, words
from pqboot.costs.costing import Quantity, Workload
from pqboot.devices.profile import DeviceLike
from pqboot.explore.found import Found
from pqboot.explore.goal import Axis, Goal, Weights
from pqboot.explore.limits import Limit, most, security_limits
from pqboot.explore.shapes import searchable
from pqboot.explore.shapes.requirements import Requirements
from pqboot.explore.space import (
    STANDARD_SCHEMES,
    Candidates,
    ColumnName,
    Proposal,
    enumerate_sets,
    judge,
    plain_hash,
    trend_of,
)
from pqboot.model.parameter_set import ParameterSet
from pqboot.model.rapid import check_trials
from pqboot.model.reuse import MOST_TREES
from pqboot.model.schemes import SCHEMES
from pqboot.model.trends import Trend

_LAYERS, _TREES, _TOP = Range(1, 64), Range(1, MOST_TREES), Range(1, 1000)


def parse_overuse(bits: Quantity | None, signatures: Quantity | None) -> tuple[float, int] | None:
    if bits is None and signatures is None:
        return None
    if bits is None or signatures is None:
        raise InputError("overuse_bits and overuse_signatures: give both, or neither")
    bits_left = SECURITY_BITS.real("overuse_bits", bits)
    return bits_left, SIGNATURES.integer("overuse_signatures", signatures)


def _optional(key: str, column: ColumnName, value: Quantity | None, allowed: Range) -> list[Limit]:
    return most(key, column, None if value is None else allowed.real(key, value))


def _refuse_unused(
    schemes: Sequence[str], hashes: Iterable[str], given: Mapping[str, object]
) -> None:
    """Refuse an option that none of the schemes takes, since it would change nothing."""
    for key, value in given.items():
        if value is not None and not any(key in searchable(scheme).options for scheme in schemes):
            raise InputError(f"{key}: has no effect on {' or '.join(schemes)}")
    for name in hashes:
        if not any(name in searchable(scheme).hashes for scheme in schemes):
            raise InputError(f"hash = {name!r}: {' or '.join(schemes)} cannot be built on it")


@dataclass(frozen=True)
class Search:
    """The options of `pqboot.search`, as they were given."""

    scheme: Words = ()
    hash: Words = ()
    security_bits: Quantity = 128
    signatures: Quantity = 2**20
    device: DeviceLike | None = None
    max_signature_bytes: Quantity | None = None
    max_verify_ms: Quantity | None = None
    max_sign_calls: Quantity | None = None
    overuse_bits: Quantity | None = None
    overuse_signatures: Quantity | None = None
    message_bytes: Quantity = 32
    prehash: str | None = None
    variants: bool = False
    max_d: Quantity | None = None
    max_k: Quantity | None = None
    optimize: str | None = None
    cache_bytes: Quantity = 0
    signer: DeviceLike | None = None
    passes: Quantity | None = None
    minimize: Words = ()
    maximize: Words = ()
    score: Weights = ()
    where: Words = ()
    trials: Quantity = 1
    rapid: str | None = None
    top: Quantity | None = None

    @cached_property
    def workload(self) -> Workload:
        return Workload.parse(
            self.signatures,
            self.message_bytes,
            self.prehash,
            self.cache_bytes,
            self.trials,
            rapid=self.rapid,
            device=self.device,
            signer=self.signer,
            optimize=self.optimize,
            overuse_signatures=self.overuse_signatures,
            passes=self.passes,
        )

    @cached_property
    def goal(self) -> Goal:
        return Goal.parse(self.minimize, self.maximize, self.score, self.where, self.workload)

    @property
    def schemes(self) -> Sequence[str]:
        named = (one_of("scheme", word, SCHEMES) for word in words(self.scheme))
        return tuple(dict.fromkeys(named)) or STANDARD_SCHEMES

    @property
    def hashes(self) -> Sequence[str]:
        return tuple(dict.fromkeys(map(plain_hash, words(self.hash)))) or ("sha256",)

    @property
    def time(self) -> Axis:
        return Axis("verify_ms_bound" if self.workload.device else "verify_compressions_bound")

    @property
    def usual_axes(self) -> tuple[Axis, Axis, Axis]:
        return Axis("signature_bytes"), self.time, Axis("sign_calls")

    @cached_property
    def requirements(self) -> Requirements:
        """Return what the options alone require, whatever the goal."""
        most_d = Requirements.most_d if self.max_d is None else self.max_d
        most_k = Requirements.most_k if self.max_k is None else self.max_k
        bits = self.overuse_bits
        return Requirements(
            SECURITY_BITS.real("security_bits", self.security_bits),
            SIGNATURES.integer("signatures", self.signatures),
            None if bits is None else parse_overuse(bits, self.overuse_signatures),
            self.variants,
            most_d=_LAYERS.integer("max_d", most_d),
            most_k=_TREES.integer("max_k", most_k),
        )

    def _limits(self) -> list[Limit]:
        """Return every limit but those on security.

        The shapes already keep to `max_d` and `max_k`, so those two stop only bundled sets.
        """
        if self.max_verify_ms is not None and not self.workload.device:
            raise InputError(f"max_verify_ms = {self.max_verify_ms}: a time needs a device")
        return [
            *_optional("max_signature_bytes", "signature_bytes", self.max_signature_bytes, BYTES),
            *_optional("max_verify_ms", "check_ms_high", self.max_verify_ms, DURATION),
            *_optional("max_sign_calls", "sign_calls", self.max_sign_calls, CALLS),
            *self.goal.limits,
            *_optional("max_d", "trees", self.max_d, _LAYERS),
            *_optional("max_k", "fors_trees", self.max_k, _TREES),
        ]

    def run(self, only_the_best: bool = False, among: Sequence[ParameterSet] = ()) -> Found:
        """Search, and return what was found.

        With `only_the_best`, only the first row is sure, and by default it is the fastest.

        If `among` gives any sets, they are the only candidates.
        """
        workload, goal, needed, limits = self.workload, self.goal, self.requirements, self._limits()
        given = {"variants": self.variants or None, "max_d": self.max_d, "max_k": self.max_k}
        _refuse_unused(self.schemes, self.hashes if words(self.hash) else (), given)
        check_trials(workload.trials, among or [SCHEMES[scheme] for scheme in self.schemes])
        top = None if self.top is None else _TOP.integer("top", self.top)
        size, _, signing = self.usual_axes
        # Pruning must keep the front of the `deciding` axes. Any other axis only breaks ties.
        axes = deciding = goal.axes or self.usual_axes
        if only_the_best:
            axes = tuple(dict.fromkeys((*goal.axes, self.time, size, signing)))
            # The best score may lie anywhere on the front of its fields.
            deciding = goal.axes if goal.weights else axes[:1]
        secure = security_limits(needed.security_bits, needed.signatures, needed.overuse)

        needed = goal.shape(replace(needed, depth=top or 1), workload.overuse_signatures)
        judged = [axis.column for axis in deciding]
        # A row that is beaten on the axes must also stay if it may be the one that meets a limit.
        judged += [f"-{each.column}" if each.is_least else each.column for each in limits]
        counts_grinding = needed.keeps_beaten or any(
            Trend.WITH_TRIES in trend_of(x) for x in judged
        )
        needed = replace(
            needed, judged_by=judge(judged, [workload], needed), counts_grinding=counts_grinding
        )
        proposals = list(map(Proposal, among)) or enumerate_sets(self.schemes, self.hashes, needed)
        table = Candidates(proposals, workload, needed)
        return Found(table, goal, axes, secure + limits, goal.axes or (self.time,), top)

    def standards(self) -> Found:
        """Return the approved and draft sets of every scheme that are secure enough, for scale."""
        needed = replace(self.requirements, custom=False)
        named = enumerate_sets(STANDARD_SCHEMES, self.hashes, needed, with_grids=False)
        table = Candidates(named, self.workload, needed)
        secure = security_limits(needed.security_bits, needed.signatures, needed.overuse)
        return Found(table, self.goal, (self.time,), secure, (Axis("signature_bytes"),))

    def approved_hss(self) -> Found:
        """Return the approved sets of HSS with several levels, most of which have no name.

        Like `standards`, it ignores the limits. Its shapes suit the goal's axes and the usual ones.
        """
        goal = replace(self.goal, limits=[])
        needed = replace(self.requirements, custom=False, most_d=Requirements.most_d)
        secure = security_limits(needed.security_bits, needed.signatures, needed.overuse)
        needed = goal.shape(needed, self.workload.overuse_signatures)
        proposals = enumerate_sets(["hss"], self.hashes, needed)
        # A key of one level is an LMS key, and all of those are among the named sets.
        layered = [each for each in proposals if each.chosen.family == "HSS"]
        table = Candidates(layered, self.workload, needed)
        return Found(table, goal, self.usual_axes, secure, (Axis("signature_bytes"),))
