"""The figures of a stage's candidates: a set's own, with all that the stage adds to them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from pqboot.devices.pricing import Missing, Unpriced
from pqboot.explore.space import Candidates, Column, ColumnName, Mask, Proposal, Unknown
from pqboot.model.catalog import name_of
from pqboot.model.grids import axis
from pqboot.plan.footprints import Footprints
from pqboot.plan.image_once import allows_image_once, hardened_for, hardened_twice
from pqboot.plan.measured import MeasuredPass, measured_pass, timed_sets
from pqboot.plan.redundancy import Redundancy
from pqboot.plan.stage import Stage
from pqboot.plan.timing import (
    StageCost,
    as_used_by,
    check_times,
    key_storage_bytes,
    mac_boot_ms,
    stage_record,
    stored_bytes,
    why_untimed,
)
from pqboot.plan.verifier import BuiltVerifier, verifier_of
from pqboot.rom.hardening import IMAGE_ONCE

# For each column that a deadline is held to, the estimate that it is the top of.
ESTIMATES: dict[ColumnName, ColumnName] = {"boot_ms_high": "boot_ms", "check_ms_high": "check_ms"}


@dataclass(frozen=True, eq=False)
class StageFigures:
    """A stage's candidates, with their figures for that stage.

    A candidate is a row of `table`. Indexing by a name gives a column, and a mask selects rows.
    """

    stage: Stage
    table: Candidates
    footprints: Footprints
    pass_ms_from_runs: Column  # the most that runs have shown a pass may take on the chip, or 0
    total_ms: float | None  # the deadline of the whole chain, which rules out a set with no time

    @classmethod
    def of(cls, stage: Stage, proposals: Sequence[Proposal], total_ms: float | None = None) -> Self:
        table = Candidates(proposals, stage.workload, stage.requirements)
        return cls(stage, table, Footprints(stage, table), np.zeros(len(table)), total_ms)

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
            case "signature_bytes":
                return self._signature_bytes
            case "public_key_bytes":
                keys = axis(table[name] * self._public_keys())
                return np.asarray(key_storage_bytes(stage, keys, axis(self._key_hash_bytes)))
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
    def _signature_bytes(self) -> Column:
        name = "signature_bytes"
        return np.asarray(stored_bytes(self.stage, name, axis(self.table[name])))

    @property
    def pass_ms_high(self) -> Column:
        """Return the time of a pass at the top of its range, or as runs have shown it if longer."""
        tops: Column = np.maximum(self.table["verify_ms_high"], self.pass_ms_from_runs)
        for row, timed in self._measured.items():
            tops[row] = timed.top_ms
        return tops

    @property
    def _pass_estimates(self) -> Column:
        estimates = np.array(self.table["verify_ms_bound"])
        for row, timed in self._measured.items():
            estimates[row] = timed.ms
        return estimates

    @cached_property
    def _measured(self) -> dict[int, MeasuredPass]:
        """Return the rows whose own verifier was timed on the board, each with that time."""
        table, found = self.table, {}
        for chosen in timed_sets(self.stage):
            for row in np.flatnonzero(table["signature_bytes"] == chosen.signature_bytes).tolist():
                is_timed = table.set_at(row) == chosen
                if is_timed and (timed := measured_pass(self.stage_at(row), chosen)):
                    found[row] = timed
        return found

    @cached_property
    def _estimates(self) -> Column:
        return self._check_ms(at_top=False)

    @cached_property
    def _tops(self) -> Column:
        return np.where(self.partial, np.nan, self._check_ms(at_top=True))

    def _check_ms(self, at_top: bool) -> Column:
        """Return the time of each row's whole check, with the prices of that row's build."""
        stage, table = self.stage, self.table
        column = np.full(len(table), np.nan)
        if why_untimed(stage, at_boot=False):
            return column
        verify_ms = self.pass_ms_high if at_top else self._pass_estimates
        figures = verify_ms, table["signature_bytes"], table["public_key_bytes"]
        for own_stage, rows in self._by_verifier():
            own_ms, signature_bytes, key_bytes = (axis(each[rows]) for each in figures)
            times = check_times(own_stage, own_ms, signature_bytes, key_bytes, at_top)
            column[rows] = times.check_ms
        return column

    def _by_verifier(self) -> Iterator[tuple[Stage, Mask]]:
        """Yield the stage with each build and hardening that some of the rows have."""
        once = np.zeros(len(self.table), bool)
        if self.stage.hardening == IMAGE_ONCE:
            once = self.table.where(lambda family: allows_image_once(self.stage, family.grid))
        for optimize, rows in self.by_build.items():
            stage = self.stage.built(optimize)
            for hardened, among in (stage, rows & once), (hardened_twice(stage), rows & ~once):
                if among.any():
                    yield hardened, among

    def _mac_ms(self, at_top: bool) -> Column:
        column = np.full(len(self.table), np.nan)
        if not why_untimed(self.stage, at_boot=True):
            for optimize, rows in self.by_build.items():
                column[rows] = mac_boot_ms(self.stage.built(optimize), at_top)
        return column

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
        stage = self.stage.built(self.table.family_of(row).optimize)
        if stage.hardening == IMAGE_ONCE:
            stage = hardened_for(stage, self.table.set_at(row))
        return as_used_by(stage, self.table.set_at(row)) if stage.device.peripheral else stage

    def why_unknown(self, name: ColumnName, among: Mask) -> list[Unknown]:
        """Return each reason why these rows have no figure in a column."""
        stage, estimate = self.stage, ESTIMATES.get(name, name)
        reasons = [why for limit, why in self.footprints.untested.items() if limit.column == name]
        if estimate in ESTIMATES.values():
            reasons = why_untimed(stage, at_boot=estimate == "boot_ms")
            if not reasons and (unpriced := self.table.why_unknown("verify_ms_bound", among)):
                return unpriced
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
    def _key_hash_bytes(self) -> Column:
        table, column = self.table, np.zeros(len(self.table))
        for length in {family.grid.key_hash[1] for family in table.families}:
            column[table.where(lambda x: x.grid.key_hash[1] == length)] = length  # noqa: B023
        return column

    @cached_property
    def stateful(self) -> Mask:
        return self.table.where(lambda family: family.grid.stateful)

    def record(self, row: int) -> StageCost:
        return stage_record(
            self.stage_at(row), self.table.set_at(row), float(self.pass_ms_from_runs[row])
        )

    def verifier(self, row: int) -> BuiltVerifier | None:
        return verifier_of(self.stage_at(row), self.table.set_at(row))
