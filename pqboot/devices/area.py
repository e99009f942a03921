"""A profile's [area] table: the size of its hashing hardware, without any processor."""

from dataclasses import dataclass
from typing import Annotated

from pqboot.base.documents import TEXT, Table, whole
from pqboot.base.numbers import Range
from pqboot.base.records import Field, estimated

_COUNT = whole(Range(0, 1e12))


@dataclass(frozen=True)
class Area:
    """A size from synthesis, without placing or routing. Compare only those of one mapping."""

    gate_equivalents: Annotated[int, estimated("Gate equivalents")]
    luts: Annotated[int, estimated("LUTs")]
    flip_flops: Annotated[int, estimated("Flip-flops")]
    mapping: Annotated[str, Field("Mapping")]


class StatedArea(Table):
    gate_equivalents: Annotated[int, _COUNT]
    luts: Annotated[int | None, _COUNT] = None
    flip_flops: Annotated[int | None, _COUNT] = None
    mapping: Annotated[str, TEXT]
