"""The bill of work: every hash call of an operation. All costs are sums over one."""

from collections import defaultdict
from collections.abc import Container
from typing import Literal, NamedTuple, TypeAlias

from pqboot.model.counts import Count, Counts, Part, total
from pqboot.model.primitives import Primitive

# A message up to this long is moved like any other short input. The rest of it streams.
SHORT_MESSAGE_BYTES = 64


# The sequences of calls that an accelerator can run without the processor, and the paths of
# PORS+FP and BGS-CC, which fork and so are left to the processor.
Run: TypeAlias = Literal["chain", "path", "fork"]
MOST_RUN_STEPS = 255  # An accelerator counts the steps of a chain in one byte.
# The calls around which a verifier does work of its own. One takes the message. A link is a step
# along a chain, or a node of a path. A walk is a step along a chain of a few-time key.
Role: TypeAlias = Literal["message", "link", "walk"]


class Hashes(NamedTuple):
    """`calls` evaluations of one shape."""

    part: Part
    primitive: Primitive
    calls: float
    bytes_in: int  # of each, after the prefix
    bytes_out: int
    prefix: int = 0  # constant whole blocks, whose state each call restores
    streamed: int = 0  # how many of bytes_in are a long message
    run: Run | None = None
    bulk: bool = False  # a plain hash of the image, outside the signature scheme
    role: Role | None = None


class Midstate(NamedTuple):
    """The one compression of a constant prefix."""

    primitive: Primitive
    prefix: int


class Runs(NamedTuple):
    """What would cross the bus if an accelerator took over `runs` chains or paths."""

    part: Part
    primitive: Primitive
    run: Run | None  # None where the accelerator does not know the scheme
    runs: float
    bytes_in: int
    bytes_out: int


Bill: TypeAlias = list[Hashes | Midstate | Runs]


def message_hashes(
    primitive: Primitive, head_bytes: int, message_bytes: int, bytes_out: int, calls: float = 1
) -> Hashes:
    """Return the call that takes the message, after `head_bytes` of keys and randomizers."""
    streamed = max(0, message_bytes - SHORT_MESSAGE_BYTES)
    bytes_in = head_bytes + message_bytes
    return Hashes(Part.MESSAGE, primitive, calls, bytes_in, bytes_out, 0, streamed, role="message")


def in_run(run: Run | None, links: Hashes, *masks: Hashes) -> Bill:
    """Return the links of a chain or a path, and any hashes that make their keys and masks."""
    role: Role | None = "link" if run else None
    return [links._replace(run=run, role=role), *(line._replace(run=run) for line in masks)]


def bulk_hash(primitive: Primitive, head_bytes: int, image_bytes: int, bytes_out: int) -> Hashes:
    """Return a plain hash of an image, outside any signature scheme."""
    return message_hashes(primitive, head_bytes, image_bytes, bytes_out)._replace(bulk=True)


def retries(first: Hashes, tries: float, counter_bytes: int, resumes: bool = True) -> Hashes:
    """Return the tries after `first`.

    If the signer `resumes`, each starts from the state after the last whole block before the
    counter.
    """
    block = first.primitive.block_bytes
    kept = (first.bytes_in - counter_bytes) // block * block
    if not (resumes and kept):
        return first._replace(calls=tries - 1)
    return first._replace(calls=tries - 1, bytes_in=first.bytes_in - kept, prefix=kept, streamed=0)


def without_midstates(bill: Bill, functions: Container[str]) -> Bill:
    """Return the bill where `functions` cannot restore a state, and so hash each prefix again."""
    changed: Bill = []
    for line in bill:
        if line.primitive.function not in functions or isinstance(line, Runs):
            changed.append(line)
        elif isinstance(line, Hashes):  # A `Midstate` is dropped, since nothing restores it.
            changed.append(line._replace(bytes_in=line.prefix + line.bytes_in, prefix=0))
    return changed


def without_runs(bill: Bill) -> Bill:
    """Return the bill where the processor must make every call of a chain or a path itself."""
    return [
        line if isinstance(line, Midstate) or line.run == "fork" else line._replace(run=None)
        for line in bill
    ]


def blocks_of(line: Hashes | Midstate) -> float:
    """Return the compressions of all of a line's calls."""
    if isinstance(line, Midstate):
        return line.prefix // line.primitive.block_bytes
    return line.calls * line.primitive.blocks(line.bytes_in, line.bytes_out)


def count_line(line: Hashes | Midstate) -> Count:
    if isinstance(line, Midstate):
        return Count(compressions=blocks_of(line), bytes_in=line.prefix)
    calls = line.calls
    restores = calls if line.prefix else 0
    return Count(calls, blocks_of(line), calls * line.bytes_in, calls * line.bytes_out, restores)


def part_of(line: Hashes | Midstate | Runs) -> Part:
    return Part.MESSAGE if isinstance(line, Midstate) else line.part


def tally(bill: Bill) -> Counts:
    """Return the bill's counters, by part and compression function."""
    groups: dict[tuple[Part, str], list[Count]] = defaultdict(list)
    for line in bill:
        if not isinstance(line, Runs):
            groups[part_of(line), line.primitive.function].append(count_line(line))
    return {key: total(counts) for key, counts in groups.items()}


def mix(bill: Bill) -> dict[str, float]:
    """Return the calls, chains and streamed blocks for each compression.

    Two jobs with a similar mix spend their time in a similar way.
    """
    hashes = [line for line in bill if isinstance(line, Hashes)]
    amounts = {
        "calls": calls(bill),
        "chains": sum(line.runs for line in bill if isinstance(line, Runs) and line.run == "chain"),
        "streamed": sum(line.calls * line.streamed / line.primitive.block_bytes for line in hashes),
    }
    return {name: amount / compressions(bill) for name, amount in amounts.items()}


def calls(bill: Bill) -> float:
    return sum(line.calls for line in bill if isinstance(line, Hashes))


def compressions(bill: Bill) -> float:
    return sum(blocks_of(line) for line in bill if not isinstance(line, Runs))
