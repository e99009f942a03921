"""The candidates of a search, as columns of the figures that limits and objectives use."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, reduce
from itertools import product
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pqboot.base.cache import Same
from pqboot.base.errors import one_of
from pqboot.base.records import declared
from pqboot.costs.costing import Costs, Workload
from pqboot.costs.record import TRENDS, SignerTimes
from pqboot.costs.recording import Recorder
from pqboot.devices.pricing import Missing, Unpriced
from pqboot.devices.profile import Device
from pqboot.explore.shapes import searchable
from pqboot.explore.shapes.pruning import check_size
from pqboot.explore.shapes.requirements import Requirements
from pqboot.model import catalog
from pqboot.model.grids import axis, joined, row_of
from pqboot.model.hash_based import HashBased
from pqboot.model.parameter_set import ParameterSet
from pqboot.model.primitives import EVERY_HASH, PRIMITIVES
from pqboot.model.trends import Trend

Column: TypeAlias = NDArray[np.float64]
Rows: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]
# A column is a numeric field of the cost record, or a figure that `_Figures` adds. A stage or a
# chain adds more. A minus sign before a name negates the column, for where more is better.
ColumnName: TypeAlias = str

# For these fields the plain name gives what a limit on security is tested against, and the name
# with this prefix gives the record's own figure.
_RECORDED, _CREDITED = "recorded_", ("security_bits", "overuse_bits", "signatures")
# These columns are attributes of the set, and are 0 for a scheme that has no such thing.
_OF_SHAPE = (
    "capacity",
    "trees",
    "top_height",
    "full_steps",
    "fors_trees",
    "fors_nodes",
    "digest_bytes",
)
_OF_SIGNER = ("sign_calls", "sign_seconds", "slowest_tree_seconds")
# These are slow, and follow from a set's parameters alone, so small families are priced together.
_PRICED_TOGETHER = ("verify_ms_bound", "sign_calls", "sign_seconds")
_MOST_ROWS_TOGETHER = 500
_ENDS_OF_A_RANGE = ("verify_ms_low", "verify_ms_high", "check_ms_high")
# Pruning compares only sets with the same n, d and one-time key. Their verifiers' work then differs
# only in the few-time key's leaves, in its nodes, in the digest, and in the hypertree's paths.
_VERIFIER_WORK = ("fors_trees", "fors_nodes", "digest_bytes", "top_height")

STANDARD_SCHEMES = ("slh-dsa", "lms", "hss", "xmss", "ml-dsa")
STANDARD_HASHES = ("sha256", "shake256")
_HASH_ALIASES = {"sha2": "sha256", "shake": "shake256"}
HASH_NAMES = (*_HASH_ALIASES, *PRIMITIVES)


def column_of(field: str, negated: bool = False) -> ColumnName:
    """Return the name of the column that holds a field of the cost record."""
    name = _RECORDED + field if field in _CREDITED else field
    return f"-{name}" if negated else name


def trend_of(name: ColumnName) -> Trend:
    """Return a column's trend. One that is in no record is taken to be a cost that rises."""
    return TRENDS.get(_field_of(name), Trend.RISES)


def _field_of(name: ColumnName) -> str:
    return name.removeprefix("-").removeprefix(_RECORDED)


def plain_hash(name: str) -> str:
    """Return a hash's key in EVERY_HASH. SLH-DSA calls SHA-256 `sha2`, and SHAKE256 `shake`."""
    if name not in PRIMITIVES and name not in _HASH_ALIASES:
        name = one_of("hash", name, (*_HASH_ALIASES, *EVERY_HASH))
    return _HASH_ALIASES.get(name, name)


def has_hash_among(chosen: ParameterSet, hashes: Container[str]) -> bool:
    """Return whether the set's hash is one of these. A set with no choice of hash passes."""
    return not chosen.hash_based or plain_hash(chosen.hash_based.hash) in hashes


class Unknown(NamedTuple):
    """Why a set has no figure."""

    lack: Unpriced
    of_signer: bool


class Proposal(NamedTuple):
    """One set, or a grid of shapes that were built to reach `bits`."""

    chosen: ParameterSet
    bits: float = 0
    optimize: str | None = None  # the build that verifies it, if not the workload's


def enumerate_sets(
    schemes: Iterable[str],
    hashes: Iterable[str],
    needed: Requirements,
    levels: Iterable[float] = (),
    with_grids: bool = True,
) -> list[Proposal]:
    """Return the bundled sets of these schemes and hashes, and then the custom shapes.

    `levels` are further levels of security to build shapes for, since a policy may demand them.
    """
    schemes, hashes = tuple(schemes), tuple(hashes)
    found = [
        Proposal(chosen)
        for chosen in catalog.entries()
        if chosen.scheme in schemes and has_hash_among(chosen, hashes)
    ]
    if not with_grids:
        return found
    higher = sorted({bits for bits in levels if bits > needed.security_bits})
    count = 0
    # At least 0 bits leaves the requirements as they are, so their own level comes first.
    for bits, scheme, hash_name in product([0, *higher], schemes, hashes):
        at_this_level = replace(needed.at_least(bits), hash=hash_name)
        for grid in searchable(scheme).grids(scheme, at_this_level):
            found.append(Proposal(grid, bits))
            count += grid.rows or 1
            check_size(count)
    return found


@dataclass(frozen=True)
class Family:
    """A run of rows: one set, or one grid."""

    grid: ParameterSet
    built_for_bits: float
    is_grid: bool
    entry: catalog.Entry
    rows: slice
    optimize: str | None

    @classmethod
    def starting(cls, start: int, proposal: Proposal) -> "Family":
        chosen, size = proposal.chosen, proposal.chosen.rows
        rows = slice(start, start + (size or 1))
        return cls(
            chosen, proposal.bits, bool(size), catalog.describe(chosen), rows, proposal.optimize
        )

    @property
    def status(self) -> catalog.Status:
        return self.entry.status

    @property
    def bundled(self) -> bool:
        return bool(self.entry.source)

    def set_at(self, row: int) -> ParameterSet:
        return row_of(self.grid, row - self.rows.start)


@lru_cache(maxsize=1024)  # Most stages are offered the very same sets and grids.
def _slowest_tree_seconds(trees: Same[HashBased], signer: Device | None) -> float:
    chosen = trees.held
    costs = Costs(chosen, Workload(1, signer=signer))
    bills = (chosen.keygen_work(), *chosen.lower_keygen_works())
    return reduce(np.maximum, map(costs.signer_seconds, bills))


@lru_cache(maxsize=128)
def _signing_figures(name: ColumnName, signing: Workload) -> dict[ParameterSet, float]:
    """Return the place for one figure of the bundled sets, which no verifier changes."""
    return {}


class _Figures(Recorder):
    """Every column of one family's rows."""

    def __init__(self, family: Family, costs: Costs, needed: Requirements) -> None:
        super().__init__(costs)
        self._family, self._needed = family, needed

    def figure(self, name: ColumnName) -> float:
        if name.startswith("-"):
            return -self.figure(name[1:])
        if name.startswith(_RECORDED):
            # A plain recorder has none of the properties below, which replace the record's.
            return Recorder(self._costs).figure(_field_of(name))
        if name in _OF_SHAPE:
            return getattr(self._chosen, name, 0)
        if name in _OF_SIGNER and not self._chosen.hash_based:
            raise Unpriced(Missing.SIGNING, (self._chosen.scheme,))
        return super().figure(name)

    def _credited_bits(self, signatures: float, built_for: float) -> float:
        """Return the security before any pre-hash.

        A stateless grid holds only shapes that reach the level that it was built for.
        """
        if not self._family.is_grid:
            return catalog.counted_bits(self._chosen, signatures)
        return self._chosen.security_bits(signatures) if self._chosen.stateful else built_for

    @property
    def own_bits(self) -> float:
        """Return the security before any pre-hash. A key that runs out fails on `signatures`."""
        level = max(self._needed.security_bits, self._family.built_for_bits)
        return self._credited_bits(1 if self._chosen.stateful else self._needed.signatures, level)

    @property
    def security_bits(self) -> float:
        return self._costs.capped(self.own_bits)

    @property
    def overuse_bits(self) -> float:
        assert self._needed.overuse
        level, signatures = self._needed.overuse
        return self._costs.capped(self._credited_bits(signatures, level))

    @property
    def signatures(self) -> float:
        """Return how many signatures a key may make, by its standard or else by its size."""
        entry = self._family.entry
        is_standard = entry.status in ("approved", "draft")
        return entry.signatures if is_standard and entry.signatures else self._chosen.capacity

    @property
    def slowest_tree_seconds(self) -> float:
        assert self._chosen.hash_based
        return _slowest_tree_seconds(Same(self._chosen.hash_based), self._workload.signer)

    @property
    def verify_ms_bound(self) -> float:
        return self._costs.verify_ms("bound")

    @property
    def verify_ms_high(self) -> float:
        """Return what a deadline is tested against. With no known error, it is the estimate."""
        return self._costs.verify_ms_high()

    def top_of(self, bound_ms: float) -> float:
        """Return `verify_ms_high`, for a caller that has `verify_ms_bound` already."""
        return self._costs.verify_ms_high(bound_ms)

    @property
    def check_ms_high(self) -> float:
        return self._workload.boot_passes * self.verify_ms_high


def judge(
    names: Iterable[ColumnName], workloads: Sequence[Workload], needed: Requirements
) -> Callable[[HashBased], Iterator[float]] | None:
    """Return a `Requirements.judged_by` for these columns, or None if they allow no pruning.

    An end of a time's range is no sum, so figures that it rises with stand in for it. It is usually
    a multiple of the estimate. But where several sets of prices fit a device's timings, it is the
    most or the least that any of them charges. Less of every kind of work costs less in them all.
    """
    sums: list[ColumnName] = []
    for name in names:
        if Trend.NOT_A_SUM not in trend_of(name):
            sums.append(name)
        elif name in _ENDS_OF_A_RANGE:
            sums.append("verify_ms_bound")
            if any(x.device and x.device.accuracy.rivals for x in workloads):
                sums += _VERIFIER_WORK
        else:
            return None

    def figures(grid: HashBased) -> Iterator[float]:
        family = Family.starting(0, Proposal(grid))
        for name, workload in product(dict.fromkeys(sums), workloads):
            with suppress(Unpriced):  # Such a figure is unknown for all of the grid's rows alike.
                yield _Figures(family, Costs(grid, workload), needed).figure(name)

    return figures


class Candidates:
    """A table with a row for each candidate. A column is computed when it is first used.

    An unknown figure is NaN, which passes no limit.
    """

    def __init__(
        self, proposals: Iterable[Proposal], workload: Workload, needed: Requirements
    ) -> None:
        self.workload, self._needed = workload, needed
        self.families: list[Family] = []
        for proposal in proposals:
            self.families.append(Family.starting(len(self), proposal))
        self._columns: dict[ColumnName, Column] = {}
        self._unknown: dict[tuple[ColumnName, int], Unknown] = {}

    def __len__(self) -> int:
        return int(self.families[-1].rows.stop) if self.families else 0

    @cached_property
    def _workloads(self) -> dict[str | None, Workload]:
        """Return the workload of each build that a family names."""
        workload, device = self.workload, self.workload.device
        return {
            optimize: replace(workload, device=device.built(optimize))
            if optimize and device and device.builds
            else workload
            for optimize in {family.optimize for family in self.families}
        }

    @cached_property
    def _costs(self) -> dict[int, Costs]:
        """Return each family's, by its first row. Its columns then share their chain steps."""
        return {x.rows.start: Costs(x.grid, self._workloads[x.optimize]) for x in self.families}

    def _figure(self, family: Family, name: ColumnName) -> float:
        figures = _Figures(family, self._costs[family.rows.start], self._needed)
        if name == "verify_ms_high":
            estimates = self["verify_ms_bound"][family.rows]
            if ("verify_ms_bound", family.rows.start) not in self._unknown:
                return figures.top_of(axis(estimates))
        return figures.figure(name)

    @cached_property
    def _stacks(self) -> list[tuple[list[Family], Costs]]:
        """Return the groups of small stateful families that are alike, each as one grid."""
        groups: dict[Hashable, list[Family]] = defaultdict(list)
        for family, size in zip(self.families, self._sizes, strict=True):
            grid = family.grid
            if grid.stateful and size <= _MOST_ROWS_TOGETHER and grid.grid_key is not None:
                groups[grid.grid_key, family.optimize].append(family)
        stacks = []
        for group in (each for each in groups.values() if len(each) > 2):
            grid = joined([x.grid for x in group], [x.grid.rows or 1 for x in group])
            stacks.append((group, Costs(grid, self._workloads[group[0].optimize])))
        return stacks

    def _fill_in_stacks(self, name: ColumnName, column: Column) -> list[Family]:
        """Return the families that are left. Those with no price are left to say why."""
        done = set()
        for group, costs in self._stacks if name in _PRICED_TOGETHER else ():
            with suppress(Unpriced):
                rows = [row for x in group for row in range(x.rows.start, x.rows.stop)]
                column[rows] = _Figures(group[0], costs, self._needed).figure(name)
                done |= {family.rows.start for family in group}
        return [family for family in self.families if family.rows.start not in done]

    def _column(self, name: ColumnName) -> Column:
        column = np.full(len(self), np.nan)
        of_signer = _field_of(name) in (*_OF_SIGNER, *declared(SignerTimes))
        known = {}
        if name in _OF_SIGNER:  # A comparison of devices asks for each of these again.
            signing = replace(self.workload, device=None, passes=None)
            known = _signing_figures(name, signing)
        for family in self._fill_in_stacks(name, column):
            try:
                if name in _OF_SIGNER and family.bundled and not family.is_grid:
                    if family.grid not in known:
                        known[family.grid] = self._figure(family, name)
                    column[family.rows] = known[family.grid]
                else:
                    column[family.rows] = self._figure(family, name)
            except Unpriced as reason:
                why = Unknown(reason.with_traceback(None), of_signer)
                self._unknown[name, family.rows.start] = why
        return column

    def __getitem__(self, name: ColumnName) -> Column:
        if name not in self._columns:
            self._columns[name] = self._column(name)
        return self._columns[name]

    def grouped(self, key: Callable[[Family], str]) -> dict[str, Mask]:
        """Return a mask for each value that `key` takes on the families."""
        masks: dict[str, Mask] = defaultdict(lambda: np.zeros(len(self), bool))
        for family in self.families:
            masks[key(family)][family.rows] = True
        return dict(masks)

    @cached_property
    def kinds(self) -> dict[str, Mask]:
        return self.grouped(lambda family: family.grid.kind)

    @cached_property
    def _sizes(self) -> Rows:
        return np.array([x.rows.stop - x.rows.start for x in self.families], np.intp)

    def where(self, test: Callable[[Family], object]) -> Mask:
        """Return a mask of the rows whose family passes a test."""
        return np.repeat(np.array([bool(test(x)) for x in self.families], bool), self._sizes)

    def only(self, row: int) -> Mask:
        """Return a mask of this one row."""
        mask: Mask = np.arange(len(self)) == row
        return mask

    def family_of(self, row: int) -> Family:
        return self.families[bisect_right(self.families, row, key=lambda each: each.rows.stop)]

    def set_at(self, row: int) -> ParameterSet:
        return self.family_of(row).set_at(row)

    def why_unknown(self, name: ColumnName, among: Mask) -> list[Unknown]:
        """Return each reason why these rows have no figure in a column."""
        unknown = among & np.isnan(self[name])
        families = (family for family in self.families if unknown[family.rows].any())
        # A grid that raised nothing may still lack the figure in some of its rows.
        lacking = Unknown(Unpriced(Missing.FIELD, (_field_of(name),)), of_signer=False)
        return list(
            dict.fromkeys(self._unknown.get((name, x.rows.start), lacking) for x in families)
        )
