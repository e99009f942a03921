"""The candidates of a search, as columns of the figures that limits and objectives use."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, reduce
from itertools import product
from typing import Literal, NamedTuple, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

from pqboot.base.errors import one_of
from pqboot.base.records import declared
from pqboot.costs.costing import Costs, Workload
from pqboot.costs.record import SignerTimes
from pqboot.costs.recording import Recorder
from pqboot.devices.pricing import Missing, Unpriced
from pqboot.devices.profile import Device
from pqboot.explore.shapes import searchable
from pqboot.explore.shapes.pruning import check_size
from pqboot.explore.shapes.requirements import Requirements
from pqboot.model import catalog, work
from pqboot.model.grids import lesser, row_of
from pqboot.model.hash_based import HashBased
from pqboot.model.parameter_set import ParameterSet
from pqboot.model.primitives import PRIMITIVES

Column: TypeAlias = NDArray[np.float64]
Rows: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]


class RecordField(NamedTuple):
    """A numeric field of the cost record, as a column. Where more is better, it is negated."""

    field: str
    is_negated: bool = False


# The names of the other columns. The first two lines are those that a stage or a chain adds.
ColumnName: TypeAlias = RecordField | Literal[
    "check_ms", "check_ms_high", "boot_ms", "boot_ms_high", "ranked_ms",
    "code_bytes", "stack_bytes", "ram_bytes", "score",
    "own_bits", "security_bits", "overuse_bits", "signatures", "capacity",
    "signature_bytes", "public_key_bytes", "trees", "fors_trees", "top_height", "full_steps",
    "fors_nodes", "digest_bytes",
    "verify_ms_bound", "verify_ms_high", "verify_compressions_bound",
    "sign_calls", "sign_seconds", "slowest_tree_seconds",
]  # fmt: skip
_OF_SIGNER = ("sign_calls", "sign_seconds", "slowest_tree_seconds")
# These fields are also columns of their own, which are quicker to work out than a record.
_QUICK = (
    *("signature_bytes", "public_key_bytes", "verify_ms_bound", "verify_compressions_bound"),
    *("sign_calls", "sign_seconds"),
)
# A deadline is a limit on one of these, and so both spellings of it have to agree. Where a record
# has no figure because the profile's error is unknown, the column has the estimate itself.
_TOPS = ("verify_ms_high", "check_ms_high")

STANDARD_SCHEMES = ("slh-dsa", "lms", "hss", "xmss", "ml-dsa")
STANDARD_HASHES = ("sha256", "shake256")
_HASH_ALIASES = {"sha2": "sha256", "shake": "shake256"}
HASH_NAMES = (*_HASH_ALIASES, *PRIMITIVES)


def plain_hash(name: str) -> str:
    """Return a hash's key in PRIMITIVES. SLH-DSA calls SHA-256 `sha2`, and SHAKE256 `shake`."""
    name = one_of("hash", name, HASH_NAMES)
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
    higher = sorted({bits for bits in levels if bits > needed.security_bits})
    count = 0
    for bits, scheme, hash_name in product([0, *higher], schemes, hashes) if with_grids else ():
        for grid in searchable(scheme).grids(
            scheme, replace(needed.at_least(bits), hash=hash_name)
        ):
            found.append(Proposal(grid, bits))
            check_size(count := count + (grid.rows or 1))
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
        unnamed = catalog.Entry("", "approved" if chosen.approved_shape else "custom")
        entry = unnamed if size else catalog.describe(chosen)
        rows = slice(start, start + (size or 1))
        return cls(chosen, proposal.bits, bool(size), entry, rows, proposal.optimize)

    @property
    def status(self) -> catalog.Status:
        return self.entry.status

    @property
    def bundled(self) -> bool:
        return bool(self.entry.source)

    def set_at(self, row: int) -> ParameterSet:
        return row_of(self.grid, row - self.rows.start)

    def bits(self, signatures: float, built_for: float) -> float:
        """Return the security before any pre-hash.

        A stateless grid holds only shapes that reach the level that it was built for.
        """
        if not self.is_grid:
            return catalog.counted_bits(self.grid, signatures)
        return self.grid.security_bits(signatures) if self.grid.stateful else built_for


def _slowest_tree_seconds(chosen: HashBased, signer: Device | None) -> float:
    costs = Costs(chosen, Workload(1, signer=signer))
    trees = (chosen.keygen_work(), *chosen.lower_keygen_works())
    return reduce(np.maximum, map(costs.signer_seconds, trees))


# Every stage, on every device compared, asks this of every bundled set.
_slowest_tree_of_one_set = lru_cache(maxsize=1024)(_slowest_tree_seconds)


def _figure(name: ColumnName, family: Family, workload: Workload, needed: Requirements) -> float:
    """Return one column for a family's rows. Raises Unpriced where it is unknown."""
    if family.optimize and workload.device and workload.device.builds:
        workload = replace(workload, device=workload.device.built(family.optimize))
    chosen, costs, trees = family.grid, Costs(family.grid, workload), family.grid.hash_based
    if name in _OF_SIGNER and not trees:
        raise Unpriced(Missing.SIGNING, (chosen.scheme,))
    match name:
        case RecordField(field, True):
            return -_figure(RecordField(field), family, workload, needed)
        case RecordField(field) if field in _QUICK + _TOPS:
            return _figure(cast(ColumnName, field), family, workload, needed)
        case RecordField(field):
            return Recorder(costs).figure(field)
        case "own_bits":  # a stateful key that is too small is caught by its signatures
            level = max(needed.security_bits, family.built_for_bits)
            return family.bits(1 if chosen.stateful else needed.signatures, level)
        case "security_bits":
            return lesser(_figure("own_bits", family, workload, needed), costs.capped(np.inf))
        case "overuse_bits" if needed.overuse:
            return lesser(family.bits(*needed.overuse[::-1]), costs.capped(np.inf))
        case "signatures":
            is_limit = family.status in ("approved", "draft")
            return (is_limit and family.entry.signatures) or chosen.capacity
        case "verify_ms_bound":
            return costs.verify_ms("bound")
        case "verify_ms_high":
            return costs.verify_ms_high()
        case "check_ms_high":
            return workload.boot_passes * costs.verify_ms_high()
        case "verify_compressions_bound":
            return work.compressions(costs.verify_bill("bound"))
        case "sign_calls":
            return work.calls(costs.sign_bill())
        case "sign_seconds":
            return costs.signer_seconds(costs.sign_bill(cached=True))
        case "slowest_tree_seconds" if trees:
            slowest = _slowest_tree_seconds if family.is_grid else _slowest_tree_of_one_set
            return slowest(trees, workload.signer)
        case "fors_trees" | "top_height" | "full_steps" if not trees:
            return 0
        case _:
            return cast(float, getattr(chosen, name))


def judge(
    names: Iterable[ColumnName], workloads: Sequence[Workload], needed: Requirements
) -> Callable[[HashBased], Iterator[float]] | None:
    """Return a `Requirements.judged_by` for these columns, or None if they allow no pruning."""
    columns: list[ColumnName] = []
    for name in names:
        field, is_negated = name if isinstance(name, RecordField) else (name, False)
        if field in ("verify_ms_low", *_TOPS) and not is_negated:
            # With rivals, this is the most or least of several sums. Each rises with all of these.
            if any(x.device and x.device.accuracy.rivals for x in workloads):
                columns += ["fors_trees", "fors_nodes", "digest_bytes", "top_height"]
            columns.append("verify_ms_bound")
        elif field in ("verify_ms_low", *_TOPS, "verify_io_share"):
            return None
        else:
            columns.append(name)

    def figures(grid: HashBased) -> Iterator[float]:
        family = Family.starting(0, Proposal(grid))
        for name, workload in product(dict.fromkeys(map(_plainest, columns)), workloads):
            with suppress(Unpriced):  # for all of its rows alike
                yield _figure(name, family, workload, needed)

    return figures


def _is_of_signer(name: ColumnName) -> bool:
    return (
        name.field in declared(SignerTimes) if isinstance(name, RecordField) else name in _OF_SIGNER
    )


def _plainest(name: ColumnName) -> ColumnName:
    """Return the usual name of a column that has two."""
    is_quick = isinstance(name, RecordField) and name.field in _QUICK and not name.is_negated
    return cast(ColumnName, name[0]) if is_quick else name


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

    def __getitem__(self, name: ColumnName) -> Column:
        if (name := _plainest(name)) not in self._columns:
            column = np.full(len(self), np.nan)
            for family in self.families:
                try:
                    column[family.rows] = _figure(name, family, self.workload, self._needed)
                except Unpriced as reason:
                    why = Unknown(reason.with_traceback(None), _is_of_signer(name))
                    self._unknown[name, family.rows.start] = why
            self._columns[name] = column
        return self._columns[name]

    @cached_property
    def kinds(self) -> dict[str, Mask]:
        masks: dict[str, Mask] = defaultdict(lambda: np.zeros(len(self), bool))
        for family in self.families:
            masks[family.grid.kind][family.rows] = True
        return dict(masks)

    def where(self, test: Callable[[Family], object]) -> Mask:
        """Return a mask of the rows whose family passes a test."""
        mask = np.zeros(len(self), bool)
        for family in self.families:
            mask[family.rows] = test(family)
        return mask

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
        unknown, name = among & np.isnan(self[name]), _plainest(name)
        families = (family for family in self.families if unknown[family.rows].any())
        lacking = Unknown(Unpriced(Missing.FIELD, (name[0],)), False)  # in only some rows of a grid
        return list(
            dict.fromkeys(self._unknown.get((name, x.rows.start), lacking) for x in families)
        )
