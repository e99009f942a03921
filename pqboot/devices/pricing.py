"""A bill of work in cycles. The price is linear in a profile's constants, so they can be fitted."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from typing import NamedTuple, TypeAlias

from pqboot.devices.engines import HARDWARE_KINDS, Kind
from pqboot.devices.own_code import BuildPrices, Charge, blocks_of, charges, image_charges, row_of
from pqboot.devices.profile import Device
from pqboot.model.catalog import describe, name_of
from pqboot.model.counts import Part
from pqboot.model.grids import greater, lesser, where
from pqboot.model.parameter_set import ParameterSet
from pqboot.model.primitives import SHAKE256
from pqboot.model.work import Bill, Hashes, Midstate, Runs, count_line, part_of

_IO_TERMS = ("call", "load", "byte", "stream_byte", "run", "run_byte")
_SPELLED = {"sha256": "SHA-256", "sha512": "SHA-512", "keccak": "Keccak"}


def spelled(function: str) -> str:
    """Return a compression function's name as the standards write it."""
    return _SPELLED.get(function, function)


class Missing(Enum):
    """Why some work has no price, with the words for it."""

    FUNCTION = "the {owner} has no figure for {functions}"
    SHORT_HASHES = "the {owner}'s {functions} was timed on long messages only"
    ARITHMETIC = "the {owner} has no figure for the arithmetic of {sets}"
    PARTIAL = "the {owner} has only a lower bound for {sets}"
    CODE = "the {owner} has no figure for {sets}"
    OTHER_CODE = "the {owner} times other code than pqboot's verifier, which alone can be measured"
    LEFT_OUT = "pqboot has no code for {sets}, and the stage does not give its size"
    NO_COMPILER = "no verifier can be built or run without the rom extra and the C extension"
    NOT_BUILT = "there were too many verifiers to build them all"
    OTHER_CPU = "the {owner}'s figure for {sets} is from another processor"
    OTHER_SCHEMES = "the {owner} runs only {schemes}"
    OTHER_SETS = "the {owner} runs only approved sets"
    FIELD = "a set has no {sets}"
    SIGNING = "signing with {schemes} is not modelled"


@dataclass(unsafe_hash=True)  # not frozen, since raising it through a `with` sets its traceback
class Unpriced(Exception):
    """Raised where a figure cannot be given. It says what is missing.

    >>> Unpriced(Missing.FUNCTION, ("sha512",)).says("signer")
    'the signer has no figure for SHA-512'
    """

    lack: Missing
    names: tuple[str, ...] = ()  # of the functions, sets or schemes that `lack` speaks of

    def says(self, owner: str = "device") -> str:
        functions = " and ".join(map(spelled, self.names))
        sets = " and ".join(self.names)
        return self.lack.value.format(
            owner=owner,
            functions=functions,
            sets=sets,
            schemes=" and ".join(name.upper() for name in self.names),
        )

    def __str__(self) -> str:
        return self.says()


class Use(NamedTuple):
    part: Part
    function: str
    term: str


Usage: TypeAlias = dict[Use, float]


def takes_over(kind: Kind, line: Hashes | Midstate | Runs) -> bool:
    return not isinstance(line, Midstate) and line.run in kind.takes_over


def _terms(line: Hashes | Midstate | Runs, kind: Kind) -> Iterator[tuple[str, float]]:
    taken_over = takes_over(kind, line)
    if isinstance(line, Runs):
        # A generic engine takes over nothing, but it may have to set a hash aside for each chain.
        if taken_over or (kind, line.run) == (Kind.ENGINE, "chain"):
            yield "run", line.runs
        if taken_over:
            yield "run_byte", line.runs * (line.bytes_in + line.bytes_out)
        return
    count = count_line(line)
    if kind == Kind.STREAM:
        # Keccak's price is that of SHAKE256. A sponge of a lower rate permutes more often.
        rate = SHAKE256.block_bytes / line.primitive.block_bytes
        is_slower = line.primitive.function == "keccak" and rate > 1
        yield "stream_byte", count.bytes_in * (rate if is_slower else 1)
        return
    yield "block", count.compressions
    if taken_over:
        yield "step", count.calls
        return
    streamed = line.calls * line.streamed if isinstance(line, Hashes) else 0
    # A generic engine is sent the saved state each time. An accelerator has a register for it.
    restored = count.restores * line.primitive.state_bytes if kind == Kind.ENGINE else 0
    yield "call", count.calls
    yield "load", count.compressions
    yield "byte", count.bytes_in + count.bytes_out + restored - streamed
    yield "stream_byte", streamed


def usage(bill: Bill, kinds: Mapping[str, Kind]) -> Usage:
    """Return how many of each priced thing the bill needs. `kinds` is by compression function."""
    used: Usage = defaultdict(int)
    for line in bill:
        function = line.primitive.function
        if function not in kinds:
            raise Unpriced(Missing.FUNCTION, (function,))
        if kinds[function] == Kind.STREAM and not (isinstance(line, Hashes) and line.bulk):
            raise Unpriced(Missing.SHORT_HASHES, (function,))
        for term, quantity in _terms(line, kinds[function]):
            use = Use(part_of(line), function, term)
            used[use] = used[use] + quantity
    return used


@dataclass(frozen=True)
class Price:
    """Cycles by part, with the processor's transfers to an engine kept apart."""

    hashing: dict[Part, float]
    io: dict[Part, float]
    arithmetic: float = 0.0
    borrowed: tuple[str, ...] = ()  # functions whose price is not this chip's own
    io_is_known: bool = True  # false where an engine's price for a block includes its transfers

    @property
    def cycles(self) -> float:
        return sum(self.hashing.values()) + sum(self.io.values()) + self.arithmetic

    def __add__(self, other: "Price") -> "Price":
        hashing, io = dict(self.hashing), dict(self.io)
        for side, added in ((hashing, other.hashing), (io, other.io)):
            for part, cycles in added.items():
                side[part] = side.get(part, 0.0) + cycles
        return Price(
            hashing,
            io,
            self.arithmetic + other.arithmetic,
            (*self.borrowed, *other.borrowed),
            self.io_is_known and other.io_is_known,
        )

    def scaled_to(self, cycles: float) -> "Price":
        """Return a price of this many cycles, whose parts are in the same proportions."""
        factor = cycles / where(self.cycles > 0, self.cycles, 1.0)  # An empty image may be free.
        return replace(
            self,
            hashing={part: factor * each for part, each in self.hashing.items()},
            io={part: factor * each for part, each in self.io.items()},
            arithmetic=factor * self.arithmetic,
        )


def _price_own_code(bill: Bill, charged: Iterable[Charge], device: Device) -> Price:
    """Price pqboot's verifier on the hardware that it was measured with.

    On an engine, all but the engine's own compressions is the processor's time, and so counts as
    I/O.
    """
    assert device.own_code
    prices: BuildPrices = getattr(device.own_code, device.optimize)
    hashing: dict[Part, float] = defaultdict(float)
    io: dict[Part, float] = defaultdict(float)

    for (part, function), blocks in blocks_of(bill).items():
        if function not in prices.blocks or function not in device.hashes:
            raise Unpriced(Missing.FUNCTION, (function,))
        hashing[part] = hashing[part] + blocks * prices.blocks[function]
    for row, part, function, term, amount in charged:
        if row not in prices.rows:
            raise Unpriced(Missing.CODE, (row,))
        price = dict(zip(device.own_code.terms, prices.rows[row], strict=True)).get(term, 0.0)
        side = io if device.kinds[function] in HARDWARE_KINDS else hashing
        side[part] = side[part] + amount * price
    return Price(dict(hashing), dict(io))


def _price_by_terms(bill: Bill, device: Device, arithmetic: float = 0.0) -> Price:
    hashing: dict[Part, float] = defaultdict(float)
    io: dict[Part, float] = defaultdict(float)
    used = usage(bill, device.kinds)
    for (part, function, term), quantity in used.items():
        unit = device.hashes[function]
        is_io = term in _IO_TERMS and unit.kind in HARDWARE_KINDS
        side = io if is_io else hashing
        side[part] = side[part] + quantity * unit.cycles(term)
    functions = dict.fromkeys(use.function for use in used)
    engines = (device.hashes[key] for key in functions if device.kinds[key] != Kind.SOFTWARE)
    io_is_known = all(any(map(unit.cycles, ("call", "load", "byte"))) for unit in engines)
    return Price(dict(hashing), dict(io), arithmetic, _borrowed(bill, device), io_is_known)


def _borrowed(bill: Bill, device: Device) -> tuple[str, ...]:
    functions = dict.fromkeys(line.primitive.function for line in bill)
    return tuple(spelled(key) for key in functions if device.hashes[key].borrowed)


def carried_over(measured: float, before: float, after: float) -> float:
    """Return what `measured` cycles become when a profile's terms go from `before` to `after`.

    A rise is added in full. So is a fall, unless that would take off more than its proportion.
    The result never falls as `after` rises, and it is `measured` where nothing has changed.
    """
    return greater(
        measured + after - before, measured * lesser(after / where(before > 0, before, 1.0), 1.0)
    )


def _price_function(
    function: str, bill: Bill, measured_bill: Bill, charged: Iterable[Charge], device: Device
) -> Price:
    """Price one function's share of pqboot's verifier, on a device whose prices were changed."""
    original = device.as_measured
    lines, measured_lines = (
        [line for line in each if line.primitive.function == function]
        for each in (bill, measured_bill)
    )
    own_charges = [each for each in charged if each.function == function]
    measured = _price_own_code(measured_lines, own_charges, original)
    before = _price_by_terms(measured_lines, original).cycles
    stated = _price_by_terms(lines, device)
    if device.kinds[function] == original.kinds[function]:
        return measured.scaled_to(carried_over(measured.cycles, before, stated.cycles))
    # Another kind of unit costs what its own terms say. But if those make it slower than the
    # original, it also pays whatever the original's terms left out.
    left_out = greater(measured.cycles - before, 0.0)
    return stated.scaled_to(stated.cycles + where(stated.cycles >= before, left_out, 0.0))


def _price_own_verifier(
    bill: Bill, measured_bill: Bill, charged: Sequence[Charge], device: Device
) -> Price:
    if not device.measured_with:
        price = _price_own_code(bill, charged, device)
    else:
        price = Price({}, {})
        for function in dict.fromkeys(line.primitive.function for line in bill):
            price += _price_function(function, bill, measured_bill, charged, device)
    return replace(price, borrowed=_borrowed(bill, device))


def price_bill(bill: Bill, device: Device, arithmetic: float = 0.0) -> Price:
    """Price hashing that is no verification: a MAC, a digest, or a signer's work."""
    if device.own_code and all(isinstance(line, Hashes) and line.bulk for line in bill):
        price = _price_own_verifier(bill, bill, list(image_charges(bill)), device)
        return replace(price, arithmetic=arithmetic)
    return _price_by_terms(bill, device, arithmetic)


def long_messages(bill: Bill) -> Bill:
    """Return the part of the bill that a timing on a short message leaves out."""
    return [
        line._replace(bytes_in=line.streamed, bytes_out=1, bulk=True)
        for line in bill
        if isinstance(line, Hashes) and line.streamed
    ]


def _is_approved(chosen: ParameterSet) -> bool:
    """Return whether the set is approved. A grid of shapes is approved by rule or not at all."""
    return chosen.approved_shape or (not chosen.rows and describe(chosen).status == "approved")


def cannot_run(chosen: ParameterSet, device: Device) -> Unpriced | None:
    """Return why fixed hardware cannot verify this set, or None if it can."""
    if device.schemes is not None and chosen.scheme not in device.schemes:
        return Unpriced(Missing.OTHER_SCHEMES, device.schemes)
    if device.approved_only and not _is_approved(chosen):
        return Unpriced(Missing.OTHER_SETS)
    return None


def _price_own_set(chosen: ParameterSet, bill: Bill, measured_bill: Bill, device: Device) -> Price:
    charged = [*image_charges(measured_bill), *charges(chosen, measured_bill)]
    if not chosen.has_arithmetic:
        return _price_own_verifier(bill, measured_bill, charged, device)
    # What a lattice set pays once, beside its hashing, is its arithmetic.
    fixed = [each for each in charged if (each.row, each.term) == (row_of(chosen), "fixed")]
    rest = [each for each in charged if each not in fixed]
    before, after = (each.operations[name_of(chosen)] for each in (device.as_measured, device))
    arithmetic = _price_own_code([], fixed, device).cycles
    if after.cycles != before.cycles:
        arithmetic = carried_over(arithmetic, before.cycles, after.cycles)
    return replace(_price_own_verifier(bill, measured_bill, rest, device), arithmetic=arithmetic)


def price_verification(
    chosen: ParameterSet, bill: Bill, device: Device, measured_bill: Bill | None = None
) -> Price:
    """Price one pass. `measured_bill` is the same work on `device.as_measured`, if that differs."""
    if reason := cannot_run(chosen, device):
        raise reason
    operation = device.operations.get(name_of(chosen)) if chosen.has_arithmetic else None
    if chosen.has_arithmetic and operation is None:
        raise Unpriced(Missing.ARITHMETIC, (name_of(chosen),))
    if operation and operation.includes_hashing:
        return price_bill(long_messages(bill), device, operation.cycles)
    if device.own_code and chosen.post_quantum:
        return _price_own_set(chosen, bill, measured_bill or bill, device)
    return price_bill(bill, device, operation.cycles if operation else 0.0)
