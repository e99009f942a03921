"""One stage's candidates: their figures for that stage, and what rules each out."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice

import numpy as np

from pqboot.devices.pricing import Missing, Unpriced
from pqboot.explore.front import first
from pqboot.explore.limits import Limit, Miss, most, nearest, security_limits, within
from pqboot.explore.space import (
    Candidates,
    Column,
    ColumnName,
    Mask,
    Proposal,
    Unknown,
)
from pqboot.model.catalog import name_of
from pqboot.model.grids import axis
from pqboot.plan import builder
from pqboot.plan.exclusions import exclusions, is_asked_for
from pqboot.plan.footprints import Footprints
from pqboot.plan.reasons import Broken, Obstacle, RuledOut, Unbuilt, Untested
from pqboot.plan.redundancy import Redundancy
from pqboot.plan.stage import Stage
from pqboot.plan.timing import (
    StageCost,
    check_times,
    mac_boot_ms,
    stage_record,
    stored_bytes,
    why_untimed,
)
from pqboot.plan.verifier import BuiltVerifier, verifier_of

# Left alone, the fastest custom set to verify takes days to sign. This is about twice the work of
# the costliest set in the SP 800-230 draft.
DEFAULT_CUSTOM_SIGN_CALLS = 2**32

# What each `minimize` ranks by, and how it breaks ties. A balanced stage first finds its fastest
# set, and then takes the smallest of those that are at most BALANCED_SLACK slower.
FASTEST: tuple[ColumnName, ...] = ("ranked_ms", "verify_ms_bound", "signature_bytes", "sign_calls")
SMALLEST: tuple[ColumnName, ...] = ("signature_bytes", "check_ms", "sign_calls")
OBJECTIVES: dict[str, tuple[ColumnName, ...]] = {
    "balanced": FASTEST,
    "verify_ms": FASTEST,
    "signature_bytes": SMALLEST,
    "sign_seconds": ("sign_seconds", "check_ms", "signature_bytes", "sign_calls"),
}
BALANCED_SLACK = 0.1
# For each column that a deadline is held to, the estimate that it is the top of.
ESTIMATES: dict[ColumnName, ColumnName] = {"boot_ms_high": "boot_ms", "check_ms_high": "check_ms"}

Picker = Callable[[Mask, Sequence[ColumnName]], int | None]


class StageOptions:
    """A stage's candidates, with their figures for that stage and the rules that they break.

    A candidate is a row of `table`. Indexing by a name gives a column, and a mask selects rows.
    """

    def __init__(
        self, stage: Stage, proposals: Sequence[Proposal], total_ms: float | None = None
    ) -> None:
        """Take the chain's deadline as `total_ms`, since it rules out a set with no time."""
        self.stage, self._total_ms = stage, total_ms
        self.table = Candidates(proposals, stage.workload, stage.requirements)
        self.footprints = Footprints(stage, self.table)
        self.runs: dict[int, float] = {}  # a pass in ms, for the rows that have been run

    def __getitem__(self, name: ColumnName) -> Column:
        stage, table = self.stage, self.table
        match name:
            case "boot_ms" | "boot_ms_high" if stage.verify_at == "install":
                return self._mac_ms(at_top=name == "boot_ms_high")
            case "check_ms" | "boot_ms":
                return self._estimates
            case "ranked_ms":  # a lower bound cannot show that a set is the faster
                return np.where(self.partial, np.nan, self._estimates)
            case "check_ms_high" | "boot_ms_high":
                return self._tops
            case "signature_bytes" | "public_key_bytes":
                copies = self._public_keys() if name == "public_key_bytes" else 1
                return np.asarray(stored_bytes(stage, name, axis(table[name] * copies)))
            case "signatures" if stage.signers.ways:
                shares = np.max([self._share(way) for way in stage.signers.ways], axis=0)
                return np.where(self.stateful, shares, table[name])
            case "overuse_bits":
                runs_out = self.stateful & (self["signatures"] < stage.most_signatures)
                return np.where(runs_out, 0, table[name])
            case "code_bytes" | "stack_bytes" | "ram_bytes":
                return self.footprints[name]
            case _:
                return table[name]

    @cached_property
    def _estimates(self) -> Column:
        return self._check_ms(at_top=False)

    @cached_property
    def _tops(self) -> Column:
        return np.where(self.partial | self._needs_a_run, np.nan, self._check_ms(at_top=True))

    def _check_ms(self, at_top: bool) -> Column:
        """Return the time of each row's whole check, with the prices of that row's build."""
        stage, table = self.stage, self.table
        column = np.full(len(table), np.nan)
        if why_untimed(stage, at_boot=False):
            return column
        verify_ms = table["verify_ms_high" if at_top else "verify_ms_bound"]
        figures = verify_ms, table["signature_bytes"], table["public_key_bytes"]
        for optimize, rows in self.by_build.items():
            own_ms, signature_bytes, key_bytes = (axis(each[rows]) for each in figures)
            times = check_times(stage.built(optimize), own_ms, signature_bytes, key_bytes, at_top)
            column[rows] = times.check_ms
        return column

    def _mac_ms(self, at_top: bool) -> Column:
        column = np.full(len(self.table), np.nan)
        if not why_untimed(self.stage, at_boot=True):
            for optimize, rows in self.by_build.items():
                column[rows] = mac_boot_ms(self.stage.built(optimize), at_top)
        return column

    @cached_property
    def _needs_a_run(self) -> bool:
        """Return whether only a run could give the time, and none can be made."""
        return self.stage.is_on_other_cpu and not builder.can_build()

    @cached_property
    def partial(self) -> Mask:
        """Return the rows whose time is only a lower bound."""
        device, hybrid = self.stage.device, self.stage.hybrid
        of_hybrid = bool(hybrid and device.has_partial_price(hybrid))
        return self.table.where(lambda family: of_hybrid or device.has_partial_price(family.grid))

    @cached_property
    def by_build(self) -> dict[str | None, Mask]:
        builds = dict.fromkeys(family.optimize for family in self.table.families)
        return {each: self.table.where(lambda x: x.optimize == each) for each in builds}  # noqa: B023

    def stage_at(self, row: int) -> Stage:
        return self.stage.built(self.table.family_of(row).optimize)

    def why_unknown(self, name: ColumnName, among: Mask) -> list[Unknown]:
        """Return each reason why these rows have no figure in a column."""
        stage, estimate = self.stage, ESTIMATES.get(name, name)
        reasons = [why for limit, why in self.footprints.untested.items() if limit.column == name]
        if estimate in ESTIMATES.values():
            reasons = why_untimed(stage, at_boot=estimate == "boot_ms")
            if not reasons and (unpriced := self.table.why_unknown("verify_ms_bound", among)):
                return unpriced
            if not reasons and self._needs_a_run:
                reasons = [Unpriced(Missing.NO_COMPILER)]
            if not reasons:
                sets = self.table.set_at(int(among.argmax())), stage.hybrid
                names = (name_of(x) for x in sets if x and stage.device.has_partial_price(x))
                reasons = [Unpriced(Missing.PARTIAL, tuple(names))]
        unknown = [Unknown(reason, of_signer=False) for reason in reasons]
        return unknown or self.table.why_unknown(name, among)

    def _share(self, way: Redundancy) -> Column:
        """Return how many signatures each redundant signer can make, if they share in this way."""
        table, count = self.table, self.stage.signers.redundant_signers
        shape = axis(table["capacity"]), axis(table["top_height"]), axis(table["trees"])
        return np.asarray(way.share(count, *shape))

    def _public_keys(self) -> Column:
        """Return how many keys each row needs. A stateful set is shared in the way with fewest."""
        stage, keys = self.stage, np.ones(len(self.table))
        for way in reversed(stage.signers.ways):
            serves = self.stateful & (self._share(way) >= stage.most_signatures)
            keys[serves] = way.public_keys(stage.signers.redundant_signers)
        return keys

    @cached_property
    def stateful(self) -> Mask:
        return self.table.where(lambda family: family.grid.stateful)

    @cached_property
    def security(self) -> list[Limit]:
        stage = self.stage
        return security_limits(stage.security_bits, stage.signatures, stage.requirements.overuse)

    @cached_property
    def signer_limits(self) -> list[Limit]:
        stage, stated = self.stage, self.stage.limits
        limits = [
            *most("max_sign_seconds", "sign_seconds", stated.max_sign_seconds),
            *most("max_sign_calls", "sign_calls", stated.max_sign_calls),
            *most("max_keygen_seconds", "slowest_tree_seconds", stated.max_keygen_seconds),
        ]
        # ML-DSA builds no tree, and so is of no kind that has a default limit.
        trees = self.table.where(lambda family: bool(family.grid.hash_based))
        custom = self.table.where(lambda family: family.status == "custom")
        kinds = (
            {"hash-based": trees} if stage.set else {"standard": trees & ~custom, "custom": custom}
        )
        times: dict[str, ColumnName] = {
            "max_keygen_seconds": "slowest_tree_seconds",
            "max_sign_seconds": "sign_seconds",
        }
        for key, column in times.items():
            for kind, rows in kinds.items() if getattr(stated, key) is None else ():
                seconds = stage.default_signer_seconds(is_custom=kind == "custom")
                limits.append(Limit(key, column, seconds, default_for=kind, exempt=~rows))
        if not (stated.max_sign_seconds or stated.max_sign_calls or stage.set):
            limit = Limit("max_sign_calls", "sign_calls", DEFAULT_CUSTOM_SIGN_CALLS)
            limits.append(replace(limit, default_for="custom", exempt=~custom))
        return limits

    @cached_property
    def limits(self) -> list[Limit]:
        """Return all but those on code and RAM, which `footprints` has."""
        stage, total = self.stage, most("max_total_ms", "boot_ms_high", self._total_ms)
        return [
            *self.security,
            # The chain adds up the times that are known, so here it stops only the other rows.
            *(replace(limit, exempt=~np.isnan(self["boot_ms_high"])) for limit in total),
            *most("max_verify_ms", "boot_ms_high", stage.limits.max_verify_ms),
            *most("max_install_ms", "check_ms_high", stage.limits.max_install_ms),
            *most("max_signature_bytes", "signature_bytes", stage.limits.max_signature_bytes),
            *most("max_public_key_bytes", "public_key_bytes", stage.limits.max_public_key_bytes),
            *self.signer_limits,
        ]

    @cached_property
    def priced(self) -> Mask:
        return ~np.isnan(self["check_ms"])

    @cached_property
    def secure(self) -> Mask:
        return within(self, self.security, np.ones(len(self.table), bool))

    @cached_property
    def asked_for(self) -> Mask:
        return self.table.where(lambda family: is_asked_for(self.stage, family))

    @cached_property
    def exclusions(self) -> list[tuple[RuledOut, Mask]]:
        """Return the rules that no figure can change, in the order in which they are reasons."""
        return list(exclusions(self.stage, self.table, self.stateful, self.asked_for))

    @cached_property
    def allowed(self) -> Mask:
        allowed: Mask = ~np.any([rows for _, rows in self.exclusions], axis=0)
        return allowed

    @cached_property
    def within_limits(self) -> Mask:
        return within(self, self.limits, np.ones(len(self.table), bool))

    @property
    def fitting(self) -> Mask:
        """Return the rows that fit. Under a limit on code or RAM, `footprints` must agree too."""
        if self.footprints.untested:
            return np.zeros(len(self.table), bool)
        return self.allowed & self.within_limits & ~self.footprints.refused

    @property
    def has_deadline(self) -> bool:
        return any(limit.column in ESTIMATES for limit in self.limits)

    def breaks(self, limit: Limit) -> Mask:
        """Return the rows that are known to miss a limit. A lower bound can show that too."""
        figures = self[limit.column]
        if limit.column in ESTIMATES:
            figures = np.where(self.partial, self[ESTIMATES[limit.column]], figures)
        misses: Mask = ~limit.passes({limit.column: figures}) & ~np.isnan(figures)
        return misses

    @property
    def undecided(self) -> Mask:
        """Return the allowed rows that miss no limit which they could be tested against.

        A profile seldom has a time for every set. If a set that has one misses nothing but its
        deadline, then that deadline has been tested, and the sets without a time are left out.
        """
        rows = self.allowed & ~np.any([self.breaks(limit) for limit in self.limits], axis=0)
        others = [limit for limit in self.limits if limit.column not in ESTIMATES]
        for deadline in (limit for limit in self.limits if limit.column in ESTIMATES):
            timed = ~np.isnan(self[ESTIMATES[deadline.column]])
            if within(self, others, self.allowed & timed).any():
                rows &= timed
        undecided: Mask = rows
        return undecided

    @property
    def objective(self) -> tuple[ColumnName, ...]:
        return OBJECTIVES[self.stage.minimize]

    @property
    def is_balanced(self) -> bool:
        return self.stage.minimize == "balanced"

    def as_good_as(self, row: int) -> Mask:
        """Return the rows that match this one on the objective, or nearly so if it is balanced."""
        figures = self[self.objective[0]]
        slack = BALANCED_SLACK if self.is_balanced else 0.0
        good: Mask = (figures <= (1 + slack) * figures[row]) | np.isnan(figures[row])
        return good

    def least(self, among: Mask, objective: Sequence[ColumnName]) -> int | None:
        """Return the row that is least on these figures, whether or not it fits."""
        return first(self, objective, among)

    def least_in_size_limits(self, among: Mask, objective: Sequence[ColumnName]) -> int | None:
        """Return the least row whose verifier is not too large, building as few as it can."""
        while (row := self.least(among & ~self.footprints.refused, objective)) is not None:
            if self.footprints.accepts(row):
                return row
        return None

    def best(self, among: Mask, least: Picker | None = None) -> int | None:
        """Return the row that the stage's `minimize` prefers, among those that `least` can pick."""
        least = least or self.least
        row = least(among, self.objective)
        if row is None or not self.is_balanced:
            return row
        return least(among & self.as_good_as(row), SMALLEST)

    @cached_property
    def best_alone(self) -> int | None:
        """Return the best row that fits, whatever the rest of the chain needs."""
        return self.best(self.fitting, self.least_in_size_limits)

    def nearest(self, among: Mask) -> Miss | None:
        return nearest(self, self.limits, among, self.objective[0])

    def untested(self, row: int) -> list[Limit]:
        """Return the limits that this row neither meets nor is known to miss."""
        missed = (limit for limit in self.limits if not limit.passes(self)[row])
        return [limit for limit in missed if not self.breaks(limit)[row]] + [
            *self.footprints.untested
        ]

    def obstacles(self, row: int) -> list[Obstacle]:
        """Return all that keeps a row from this stage. It is built only if nothing else does."""
        found: list[Obstacle] = [*islice((rule for rule, rows in self.exclusions if rows[row]), 1)]
        if not found and self.within_limits[row]:
            if not self.footprints.accepts(row):
                if not self.footprints.measured[row]:
                    return [Unbuilt()]
                return [Broken(x) for x in self.footprints.limits if not x.passes(self)[row]]
            if self.has_deadline and self.stage.is_on_other_cpu:
                self.confirms(row)
        if self.within_limits[row]:
            return found + [Untested(limit) for limit in self.footprints.untested]
        found += [Broken(limit) for limit in self.limits if self.breaks(limit)[row]]
        return found + [Untested(limit) for limit in self.untested(row)]

    def run_ms(self, row: int) -> float:
        """Return a pass as runs have shown it to be, or 0 where they have shown nothing."""
        if self.stage.is_on_other_cpu and self.runs and self.priced[row]:
            return float(self.table["verify_ms_bound"][row])
        return self.runs.get(row, 0)

    def record(self, row: int) -> StageCost:
        return stage_record(self.stage_at(row), self.table.set_at(row), self.run_ms(row))

    def verifier(self, row: int) -> BuiltVerifier | None:
        return verifier_of(self.stage_at(row), self.table.set_at(row))

    def confirms(self, row: int) -> bool:
        """Run a row's verifier. Return false if that moved a time, and so perhaps the choice."""
        if row in self.runs or not self.priced[row]:
            return True
        verifier = self.verifier(row)
        if not verifier or not verifier.pass_ms:
            return True
        estimate, top = self.table["verify_ms_bound"], self.table["verify_ms_high"]
        ratio, margin = verifier.pass_ms / estimate[row], self.stage.device.accuracy.margin
        # What a run shows of the profile's error holds for the rest of that design too.
        alike = self.footprints.alike(row)
        is_new_design = not alike[list(self.runs)].any()
        if self.stage.is_on_other_cpu and not self.runs:
            alike[:] = True  # Until its own design is run, this is the best guess for any row.
        alike[list(self.runs)] = False
        self.runs[row] = verifier.pass_ms
        if self.stage.is_on_other_cpu:
            moved = is_new_design or self.has_deadline
            scaled = alike if is_new_design else row
            estimate[scaled], top[scaled] = ratio * estimate[scaled], ratio * top[scaled]
        elif moved := verifier.pass_ms > top[row]:
            top[alike] = np.maximum(top, ratio * margin * estimate)[alike]
            top[row] = verifier.pass_ms
        for stale in ("_estimates", "_tops", "within_limits", "best_alone"):
            vars(self).pop(stale, None)
        return not moved
