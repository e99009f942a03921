"""The rules that keep a set from a stage, whatever its figures are."""

from collections.abc import Iterator

import numpy as np

from pqboot.devices.pricing import cannot_run
from pqboot.explore.space import (
    Candidates,
    Family,
    Mask,
    has_hash_among,
)
from pqboot.model.grids import axis
from pqboot.model.stateful import RANDOMIZER
from pqboot.plan.image_once import allows_image_once, refusal
from pqboot.plan.reasons import Cause, RuledOut
from pqboot.plan.redundancy import Redundancy
from pqboot.plan.stage import Stage
from pqboot.plan.timing import held_bytes
from pqboot.rom.hardening import IMAGE_ONCE


def is_asked_for(stage: Stage, family: Family) -> bool:
    """Return whether the stage names this set or, if it names none, its scheme and hash."""
    grid = family.grid
    if stage.set:
        return not family.is_grid and grid == stage.set
    scope, is_variant = stage.scope, grid.is_variant and family.is_grid
    is_listed = grid.scheme in scope.schemes and has_hash_among(grid, scope.plain_hashes)
    return is_listed and (scope.variants or not is_variant)


def exclusions(
    stage: Stage, table: Candidates, stateful: Mask, asked_for: Mask
) -> Iterator[tuple[RuledOut, Mask]]:
    """Yield each rule with the rows that it excludes."""
    classical = table.where(lambda family: not family.grid.post_quantum)
    yield RuledOut("schemes", Cause.CLASSICAL), classical
    if stage.device.schemes is not None or stage.device.approved_only:
        lacks = {x.rows.start: cannot_run(x.grid, stage.device) for x in table.families}
        for lack in filter(None, dict.fromkeys(lacks.values())):
            rows = table.where(lambda family: lacks[family.rows.start] == lack)  # noqa: B023
            yield RuledOut("device", Cause.DEVICE, device_lacks=lack), rows
    if target := stage.target:
        # Its sets are proposed one by one, so a row of a grid is at best a copy of one.
        taken = table.where(lambda x: not x.is_grid and x.grid in target.sets.names)
        yield RuledOut("target", Cause.TARGET, target=target), ~taken
        if target.header and target.header.holds:
            sizes = axis(table["signature_bytes"]), axis(table["public_key_bytes"])
            too_large = np.asarray(held_bytes(stage, *sizes) > target.header.bytes)
            yield RuledOut("target", Cause.HEADER, target=target), too_large
    required_half = None if stage.classical_half_is_enough else stage.hybrid
    yield from stage.policy.exclusions(table, required_half)
    if stage.policy.conforming:
        if Redundancy.SUB_TREES in stage.signers.ways:
            yield RuledOut("policy", Cause.SUB_TREES, stage.policy.name), stateful
        if stage.trials > 1 and stage.rapid == RANDOMIZER:
            yield RuledOut("policy", Cause.RANDOMIZERS, stage.policy.name), stateful
    if not stage.stateful:
        yield RuledOut("stateful", Cause.STATEFUL), stateful
    if stage.classical_half_is_enough and not stage.accepts_either:
        rule = RuledOut("hybrid_rule", Cause.EITHER_HALF, target=stage.target)
        yield rule, np.ones(len(table), bool)
    if not stage.builds and (stage.build.serial or stage.build.key_slots):  # as in a comparison
        key = "serial" if stage.build.serial else "key_slots"
        yield RuledOut(key, Cause.OTHER_CODE), np.ones(len(table), bool)
    if stage.hardening == IMAGE_ONCE:
        others = table.where(lambda family: not allows_image_once(stage, family.grid))
        yield refusal(stage), others
    if stage.builds and stage.build.optimize:
        others = table.where(lambda family: family.optimize not in (None, *stage.builds))
        yield RuledOut("optimize", Cause.OTHER_BUILD), others
    if stage.set:
        yield RuledOut("set", Cause.NOT_NAMED), ~asked_for
    else:
        yield RuledOut("schemes", Cause.NOT_LISTED), ~asked_for
