"""The deepest that a verifier's stack can be on any input, from its call graph.

The frames come from the call frame information that the compiler writes for debuggers, and the
calls from the machine code. The verifier has no recursion, and calls through a pointer only to
start the image, so that graph is whole.
"""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

from pqboot.base.errors import InputError
from pqboot.rom.binary import Binary
from pqboot.rom.jumps import Jump, jumps

_STACK_POINTERS = {"EM_ARM": 13, "EM_RISCV": 2, "EM_AARCH64": 31}  # as DWARF numbers them


class StackBound(NamedTuple):
    bytes: int
    calls: tuple[str, ...]  # the functions that are live at that depth, from the outermost


@dataclass(frozen=True)
class _Function:
    span: range
    depths: tuple[tuple[int, int], ...]  # from each address on, the bytes that its frame has

    def depth_at(self, address: int) -> int:
        return self.depths[bisect_right(self.depths, address, key=lambda row: row[0]) - 1][1]


def _functions(binary: Binary) -> Iterator[_Function]:
    from elftools.dwarf.callframe import FDE

    stack_pointer = _STACK_POINTERS[binary.elf["e_machine"]]
    for entry in binary.elf.get_dwarf_info().CFI_entries():
        if not isinstance(entry, FDE):
            continue
        start: int = entry["initial_location"] & ~1
        if not 0 <= start - binary.map.rom < len(binary.code):  # The linker discarded it.
            continue
        rows: list[Any] = entry.get_decoded().table
        if any(row["cfa"].reg != stack_pointer for row in rows):
            name = binary.function_at(start)
            raise InputError(f"the stack has no bound, since {name} keeps a frame pointer")
        depths = tuple((row["pc"] & ~1, row["cfa"].offset or 0) for row in rows)
        yield _Function(range(start, start + entry["address_range"]), depths)


def _jumps_in(binary: Binary, span: range) -> Iterator[Jump]:
    """Arm keeps constants among its instructions, and a symbol $d marks where each run begins."""
    marks = sorted(mark for mark in binary.mapping_symbols if mark[0] in span)
    for (start, kind), (stop, _) in pairwise([(span.start, "$t"), *marks, (span.stop, "")]):
        if kind != "$d":
            code = binary.code[start - binary.map.rom : stop - binary.map.rom]
            yield from jumps(binary.design.build.cpu, code, start)


def stack_bound(binary: Binary) -> StackBound:
    """Return the bound for a call of pqb_boot. Any driver of the user's comes on top of it.

    >>> from pqboot.rom.binary import build
    >>> from pqboot.rom.design import Design
    >>> stack_bound(build(Design.parse("LMS256H5W4"))).calls[-1]
    'pqb_sha256_block'
    """
    functions = list(_functions(binary))

    def holding(address: int) -> _Function:
        for function in functions:
            if address in function.span:
                return function
        name = binary.function_at(address)
        raise InputError(f"the stack has no bound, since {name} does not describe its frame")

    @cache
    def deepest(function: _Function) -> StackBound:
        name = binary.function_at(function.span.start)
        found = [StackBound(max(depth for _, depth in function.depths), (name,))]
        for address, target, is_call in _jumps_in(binary, function.span):
            if (target is None and name != "pqb_boot") or (
                is_call and target == function.span.start
            ):
                raise InputError(f"the stack has no bound, since {name} calls itself or a pointer")
            if target is not None and target not in function.span:
                callee = holding(target)
                # Assembly may jump into the body of a function whose frame it has made itself.
                own = function.depth_at(address) if target == callee.span.start else 0
                below = deepest(callee)
                found.append(StackBound(own + below.bytes, (name, *below.calls)))
        return max(found)

    return deepest(holding(binary.functions["pqb_boot"]))
