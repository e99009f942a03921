"""Holding a stage to its limits on code and RAM, by measuring the verifiers that it could get."""

import math
from collections.abc import Hashable

import numpy as np

from pqboot.devices.pricing import Missing, Unpriced
from pqboot.explore.limits import Limit, most
from pqboot.explore.space import Candidates, Column, ColumnName, Family, Mask
from pqboot.model.grids import axis
from pqboot.plan import builder
from pqboot.plan.designs import why_no_size
from pqboot.plan.stage import Stage
from pqboot.plan.verifier import added_bytes, whole_design_of
from pqboot.rom.design import Design

# Sets that are `alike` compile from the same code, with other constants. Once the buffers that grow
# with their parameters are set aside, none is smaller than this share of another. A test samples
# the extremes of each such group.
_LEAST_SHARE = {"code_bytes": 0.9, "stack_bytes": 0.6, "ram_bytes": 0.6}
# A build takes half a second. Past this many of sets that have no name, a group that has been
# too large is given up, and the report says so.
MOST_UNNAMED_BUILDS = 100


def _code_of(family: Family) -> Hashable:
    """Return what decides the code that is compiled, whatever the numbers in it."""
    if not (trees := family.grid.hash_based):
        return family.grid, family.optimize
    return trees.scheme, trees.n, trees.code_variant, family.optimize


def _buffer_bytes(design: Design) -> float:
    """Return an upper bound on the buffers whose size follows from the set's parameters."""
    if not (trees := design.chosen.hash_based):
        return 0
    n, k = trees.n, trees.fors_trees
    if k and design.fields["robust"]:
        return math.inf  # Robust SPHINCS+ has a whole key's mask in as many frames as are live.
    size = trees.working_bytes
    if design.one_state_hashes:
        # A whole key waits in RAM until the engine is free: PQB_DEFERRED_BYTES in engine_room.h.
        size += n * max(k, *(key.len for key in trees.one_time_keys))
    return size


def least_of_its_design(design: Design, column: str, size: int) -> float:
    """Return a size below which no set with the same code comes, given that this one has `size`."""
    buffers = 0 if column == "code_bytes" else _buffer_bytes(design)
    return _LEAST_SHARE[column] * max(0, size - buffers)


class Footprints:
    """The columns of code, stack and RAM, filled in only for rows that could be chosen.

    They hold all that is known of the stage's needs. Where a part is not known, `untested` says so.
    """

    def __init__(self, stage: Stage, table: Candidates) -> None:
        self._stage, self._table = stage, table
        self.limits = [
            *most("max_code_bytes", "code_bytes", stage.limits.max_code_bytes),
            *most("max_stack_bytes", "stack_bytes", stage.limits.max_stack_bytes),
            *most("max_ram_bytes", "ram_bytes", stage.limits.max_ram_bytes),
        ]
        self._can_build = bool(self.limits) and not why_no_size(stage)
        self.untested = {x: why for x in self.limits if (why := self._why_untested(x))}
        self._columns = {limit.column: np.full(len(table), np.nan) for limit in self.limits}
        self.measured, self.too_large, self.given_up = np.zeros((3, len(table)), bool)
        self._unnamed_builds = 0

    def _why_untested(self, limit: Limit) -> Unpriced | None:
        """Return why no set can be shown to meet this limit, if that is so."""
        stage = self._stage
        if reason := why_no_size(stage, str(limit.column)):
            return reason
        if stage.other_code and getattr(stage.build, f"other_{limit.column}") is None:
            return Unpriced(Missing.LEFT_OUT, tuple(stage.other_code))
        return None

    def __getitem__(self, name: ColumnName) -> Column:
        return self._columns[name]

    @property
    def refused(self) -> Mask:
        return self.too_large | self.given_up

    def accepts(self, row: int) -> bool:
        """Return false if the row is too large, building its verifier if that is not yet known."""
        is_settled = self.measured[row] or self.too_large[row] or self.given_up[row]
        if self._can_build and not is_settled:
            self._measure(row)
        return not (self.too_large[row] or self.given_up[row])

    def _measure(self, row: int) -> None:
        table, own = self._table, self._table.family_of(row)
        design = whole_design_of(self._stage.built(own.optimize), table.set_at(row))
        footprint = builder.sizes(design)
        self.measured[row] = True
        self._unnamed_builds += own.is_grid
        sizes = axis(table["signature_bytes"]), axis(table["public_key_bytes"])
        for limit in (limit for limit in self.limits if limit.column in footprint):
            column = str(limit.column)
            size = footprint[column]
            added = np.broadcast_to(added_bytes(self._stage, column, *sizes), len(table))
            self[limit.column][row] = size + added[row]
            if self[limit.column][row] <= limit.value:
                continue
            self.too_large[row] = True
            alike = ~self.measured & self.alike(row)
            least = np.where(alike, least_of_its_design(design, column, size), 0) + added
            self.too_large |= ~self.measured & (least > limit.value)
            if self._unnamed_builds >= MOST_UNNAMED_BUILDS:
                unnamed = table.where(lambda family: family.is_grid)
                self.given_up |= alike & unnamed & ~self.too_large

    def alike(self, row: int) -> Mask:
        """Return the rows that compile to the same code as this one, but for its constants.

        The compiler folds away a loop over one or two trees, so those differ from three or more.
        """
        table, code = self._table, _code_of(self._table.family_of(row))
        trees = np.minimum(table["trees"], 3)
        same: Mask = table.where(lambda family: _code_of(family) == code) & (trees == trees[row])
        return same
