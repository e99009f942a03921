"""A bill of work in cycles. The price is linear in a profile's constants, so they can be fitted."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from pqboot.base.cache import Same
from pqboot.devices.engines import HARDWARE_KINDS, HASH_TERMS, Kind
from pqboot.devices.own_code import (
    CODE_TERMS,
    Rows,
    code_terms,
    image_row,
    message_terms,
    peripheral_row,
    row_of,
    signer_row,
)
from pqboot.devices.profile import Device
from pqboot.model.catalog import describe, name_of
from pqboot.model.counts import Part
from pqboot.model.grids import greater
from pqboot.model.parameter_set import ParameterSet
from pqboot.model.primitives import SHAKE256
from pqboot.model.work import Bill, Hashes, Midstate, Runs, blocks_of, count_line, part_of

_ENGINE_TERMS = ("block", "step")  # On an engine, every other term is the processor's time.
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
    UNNAMED_CPU = "pqboot cannot compile for the {owner}'s processor"
    NO_GCC = "the board's compiler, {sets}, is not on the PATH"
    NO_EMULATOR = "stack and RAM are measured in an emulator, which cannot run the code of {sets}"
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


class Charge(NamedTuple):
    row: str | None  # of [own_code], or None for the price of the hash function itself
    use: Use
    cycles: float


Usage: TypeAlias = dict[Use, float]


def takes_over(kind: Kind, line: Hashes | Midstate | Runs) -> bool:
    return not isinstance(line, Midstate) and line.run in kind.takes_over


def _terms(
    line: Hashes | Midstate | Runs, kind: Kind, wanted: Container[str]
) -> Iterator[tuple[str, float]]:
    """Yield how much of each term a line uses. Those that are not `wanted` may be left out."""
    taken_over = takes_over(kind, line)
    if isinstance(line, Runs):
        # A generic engine takes over nothing, but it may have to set a hash aside for each chain.
        if taken_over or (line.run == "chain" and kind == Kind.ENGINE):
            yield "run", line.runs
        if taken_over:
            yield "run_byte", line.runs * (line.bytes_in + line.bytes_out)
        return
    if kind == Kind.STREAM:
        # Keccak's price is that of SHAKE256. A sponge of a lower rate permutes more often.
        rate = SHAKE256.block_bytes / line.primitive.block_bytes
        is_slower = line.primitive.function == "keccak" and rate > 1
        yield "stream_byte", count_line(line).bytes_in * (rate if is_slower else 1)
        return
    blocks = blocks_of(line)
    calls, streamed = (line.calls, line.streamed) if isinstance(line, Hashes) else (0, 0)
    yield "block", blocks
    if taken_over:
        yield "step", calls
        return
    yield "call", calls
    yield "load", blocks
    if "byte" in wanted:
        count = count_line(line)
        # A generic engine is sent the saved state each time. An accelerator has a register for it.
        restored = count.restores * line.primitive.state_bytes if kind == Kind.ENGINE else 0
        yield "byte", count.bytes_in + count.bytes_out + restored - calls * streamed
    yield "stream_byte", calls * streamed


def usage(
    bill: Bill, kinds: Mapping[str, Kind], only: Mapping[str, Container[str]] | None = None
) -> Usage:
    """Return how many of each priced thing the bill needs, or of `only` these terms.

    Both tables are by compression function.
    """
    used: dict[tuple[Part, str, str], float] = {}  # Plain tuples are much the quicker to make.
    for line in bill:
        function, part = line.primitive.function, part_of(line)
        if (kind := kinds.get(function)) is None:
            raise Unpriced(Missing.FUNCTION, (function,))
        if kind == Kind.STREAM and not (isinstance(line, Hashes) and line.bulk):
            raise Unpriced(Missing.SHORT_HASHES, (function,))
        wanted = HASH_TERMS if only is None else only[function]
        for term, quantity in _terms(line, kind, wanted):
            if term in wanted:
                use = part, function, term
                used[use] = used[use] + quantity if use in used else quantity
    return {Use(*use): quantity for use, quantity in used.items()}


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


def _code_usage(bill: Bill, chosen: ParameterSet | None) -> Iterator[tuple[str, Use, float]]:
    """Yield the row, the use and the amount of all that pqboot's verifier does around a bill."""
    own_row = row_of(chosen) if chosen else ""
    for line in bill:
        function = line.primitive.function
        if isinstance(line, Hashes) and line.bulk:
            row, terms = image_row(function), message_terms(line)
        else:
            assert chosen
            row, terms = own_row, code_terms(line, chosen)
        for term, amount in terms:
            # Each layer has one path, but most of what it adds is the hash of its one-time key.
            part = Part.KEY if term == "layer" else part_of(line)
            yield row, Use(part, function, term), amount


def _rows(device: Device) -> Rows:
    """Return the rows of the device's build of pqboot's verifier."""
    if not device.is_priced:
        raise Unpriced(Missing.NO_COMPILER)
    rows: Rows = getattr(device.own_code, device.optimize)
    return rows


def _from_rows(added: Iterable[tuple[str, Use, float]], rows: Rows) -> Iterator[Charge]:
    for row, use, amount in added:
        if row not in rows and (use.term in CODE_TERMS or row == peripheral_row(use.function)):
            raise Unpriced(Missing.CODE, (row,))
        if price := rows.get(row, {}).get(use.term):
            yield Charge(row, use, amount * price)


@lru_cache(maxsize=64)
def _prices(same: Same[Device]) -> dict[str, dict[str, float]]:
    """Return each function's own prices, without the terms that are free in its rows too.

    Most terms are, and a search would spend half of its time on counting them.
    """
    device, prices = same.held, {}
    rows: Rows = getattr(device.own_code, device.optimize) if device.own_code else {}
    for function, unit in device.hashes.items():
        in_rows = {"block", *rows.get(function, ()), *rows.get(signer_row(function), ())}
        prices[function] = {x: unit.cycles(x) for x in HASH_TERMS if unit.cycles(x) or x in in_rows}
    return prices


def charges(bill: Bill, device: Device, chosen: ParameterSet | None = None) -> Iterator[Charge]:
    """Yield each thing that a bill uses, with its amount times its price.

    A hash function's prices hold for any code. A profile of pqboot's verifier adds its rows to
    those, for each function that has the kind of unit, and so the driver, that they were made for.
    `chosen` is the set that is verified, if the bill is that of a verification.
    """
    prices = _prices(Same(device))
    used = usage(bill, device.kinds, prices)
    for use, amount in used.items():
        yield Charge(None, use, amount * prices[use.function][use.term])
    if not device.own_code:
        return
    if _is_signing(bill, chosen):
        added = [(signer_row(use.function), use, amount) for use, amount in used.items()]
    else:
        added = [(use.function, use, amount) for use, amount in used.items()]
        added += _code_usage(bill, chosen)
    driven = device.own_drivers(chosen.scheme if chosen else None)
    yield from _from_rows((each for each in added if each[1].function in driven), _rows(device))


def peripheral_charges(bill: Bill, device: Device, chosen: ParameterSet | None) -> Iterator[Charge]:
    """Yield what the user's driver takes for these lines, and then what pqboot's code does."""
    assert device.peripheral
    for line in (each for each in bill if isinstance(each, Hashes)):
        function = line.primitive.function
        for term, cycles in device.peripheral.prices[function].charges(line):
            yield Charge(None, Use(line.part, function, term), cycles)
    # The scheme's own code runs as before, but nothing buffers the message for a software hash.
    added = [each for each in _code_usage(bill, chosen) if each[1].term != "message_byte"]
    added += [
        (peripheral_row(use.function), use, x) for use, x in usage(bill, device.kinds).items()
    ]
    yield from _from_rows(added, _rows(device))


def _is_signing(bill: Bill, chosen: ParameterSet | None) -> bool:
    """Return whether a bill is neither a verification nor plain hashes of an image."""
    return not chosen and not all(isinstance(line, Hashes) and line.bulk for line in bill)


def _at_least_its_blocks(found: Iterable[Charge]) -> Iterator[Charge]:
    """Yield these charges, and any more that it takes for no function to cost less than its blocks.

    Some prices in a row are negative, and an edit to the table may leave nothing to offset them.
    """
    around_blocks: dict[str, float] = defaultdict(float)
    for each in found:
        yield each
        if each.row or each.use.term != "block":
            around_blocks[each.use.function] = around_blocks[each.use.function] + each.cycles
    for function, cycles in around_blocks.items():
        yield Charge(None, Use(Part.MESSAGE, function, "fixed"), greater(-cycles, 0.0))


def _price(bill: Bill, device: Device, chosen: ParameterSet | None, arithmetic: float) -> Price:
    """Add up a bill's charges, with the processor's time beside any hardware as I/O."""
    hashing: dict[Part, float] = defaultdict(float)
    io: dict[Part, float] = defaultdict(float)

    def add(found: Iterable[Charge], in_hardware: Container[str]) -> None:
        for _, use, cycles in _at_least_its_blocks(found) if device.own_code else found:
            side = io if use.function in in_hardware and use.term not in _ENGINE_TERMS else hashing
            side[use.part] = side[use.part] + cycles

    if device.peripheral and not _is_signing(bill, chosen):
        bill, taken = device.peripheral.split(bill)
        add(peripheral_charges(taken, device, chosen), device.peripheral.prices)
    engines = [function for function, kind in device.kinds.items() if kind in HARDWARE_KINDS]
    add(charges(bill, device, chosen), engines)

    units = {line.primitive.function: device.hashes[line.primitive.function] for line in bill}
    hardware = (unit for unit in units.values() if unit.kind != Kind.SOFTWARE)
    io_is_known = all(any(map(unit.cycles, ("call", "load", "byte"))) for unit in hardware)
    borrowed = tuple(spelled(function) for function, unit in units.items() if unit.borrowed)
    return Price(dict(hashing), dict(io), arithmetic, borrowed, io_is_known)


def price_bill(bill: Bill, device: Device, arithmetic: float = 0.0) -> Price:
    """Price hashing that is no verification: a MAC, a digest, or a signer's work."""
    return _price(bill, device, None, arithmetic)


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


def price_verification(chosen: ParameterSet, bill: Bill, device: Device) -> Price:
    """Price one pass."""
    if reason := cannot_run(chosen, device):
        raise reason
    if not chosen.has_arithmetic:
        return _price(bill, device, chosen, 0.0)
    if not (operation := device.operations.get(name_of(chosen))):
        raise Unpriced(Missing.ARITHMETIC, (name_of(chosen),))
    if operation.includes_hashing:
        return price_bill(long_messages(bill), device, operation.cycles)
    added = _rows(device).get(row_of(chosen), {}).get("arithmetic", 0) if device.own_code else 0
    return _price(bill, device, chosen, operation.cycles + added)
