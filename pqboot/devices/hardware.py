"""The part of a device profile that decides what work costs."""

from collections.abc import Mapping
from typing import Annotated, Any, Self, TypeAlias

from pydantic import model_validator

from pqboot.base.documents import FLAG, TEXT, Table, choice, choices, field, real, whole
from pqboot.base.errors import InputError
from pqboot.base.numbers import CYCLES, Range
from pqboot.devices.engines import HASH_TERMS, Kind
from pqboot.devices.memory import Memory
from pqboot.devices.processors import Compiler, Processor
from pqboot.model.catalog import name_of, parameter_set
from pqboot.model.primitives import every_function
from pqboot.model.schemes import SCHEMES

Cycles: TypeAlias = Annotated[float | None, real(CYCLES)]
Text: TypeAlias = Annotated[str, TEXT]


class Unit(Table):
    """How a device runs one compression function."""

    kind: Annotated[Kind, choice(Kind)] = Kind.SOFTWARE
    restores_state: Annotated[bool, FLAG] = True
    # Hashes that an engine can hold at once. With 1, the verifier buffers the second in RAM.
    states: Annotated[int, whole(Range(1, 2))] = 2
    block_cycles: Cycles = None
    call_cycles: Cycles = None
    load_cycles: Cycles = None
    byte_cycles: Cycles = None
    stream_byte_cycles: Cycles = None
    run_cycles: Cycles = None
    run_byte_cycles: Cycles = None
    step_cycles: Cycles = None
    borrowed: Annotated[bool, FLAG] = False  # scaled from another chip or another hash
    source: Text = ""

    @model_validator(mode="after")
    def _has_its_terms(self) -> Self:
        for term in self.kind.required_terms:
            if getattr(self, f"{term}_cycles") is None:
                raise InputError(
                    f"{term}_cycles is missing: kind = '{self.kind}' needs it; write 0 if another "
                    "of the costs already includes it"
                )
        if not any(self.cycles(term) for term in self.kind.required_terms):
            raise InputError(
                "every price is 0, which would make this hash free; give the cycles that it "
                "takes, such as block_cycles"
            )
        return self

    def cycles(self, term: str) -> float:
        """Return the price of a term. If a streamed byte has none, it costs what any byte does."""
        price = getattr(self, f"{term}_cycles")
        if price is None and term == "stream_byte":
            price = self.byte_cycles
        return price or 0.0


class Operation(Table):
    """The measured cost of ML-DSA's arithmetic, or of a classical verification."""

    cycles: Annotated[float, real(Range(1, CYCLES.most))]
    includes_hashing: Annotated[bool, FLAG] = False  # all but that of a long message
    partial: Annotated[bool, FLAG] = False  # a lower bound, such as a core without its driver
    source: Text = ""


def operations_by_set(name: str, table: Any) -> Any:
    """Return an [operations] table with each set under its usual name, and a table for each."""
    if not isinstance(table, dict):
        return table
    return {
        name_of(parameter_set(key)): value if isinstance(value, dict | Table) else {"cycles": value}
        for key, value in table.items()
    }


class Hardware(Table):
    """A processor, and the prices of the hashes and the arithmetic that run on or beside it."""

    cpu: Annotated[Processor | None, choice(Processor)] = None  # for code and stack size
    memory: Memory | None = None  # None is no wait states, which a verdict then says it assumes
    compiler: Annotated[Compiler | None, choice(Compiler)] = None  # of pqboot's verifier
    accelerates: Annotated[tuple[str, ...] | None, choices(SCHEMES)] = None  # whose runs it takes
    hashes: dict[str, Unit] = {}  # noqa: RUF012  (pydantic copies defaults)
    operations: Annotated[dict[str, Operation], field(operations_by_set)] = {}  # noqa: RUF012

    @property
    def platform(self) -> dict[str, Any]:
        """Return the keys of a file that say what code runs on, beside the hash functions."""
        is_slow = self.memory and self.memory.wait_states
        return {
            "cpu": self.cpu,
            "memory": self.memory.model_dump() if self.memory and is_slow else None,
            "compiler": None if self.compiler == Compiler.CLANG else self.compiler,
        }

    @property
    def kinds(self) -> dict[str, Kind]:
        return {function: unit.kind for function, unit in self.hashes.items()}

    @property
    def cold(self) -> frozenset[str]:
        """Return the compression functions that cannot restore a state."""
        return frozenset(key for key, unit in self.hashes.items() if not unit.restores_state)

    @property
    def one_state(self) -> frozenset[str]:
        """Return the compression functions whose unit holds one hash at a time."""
        return frozenset(key for key, unit in self.hashes.items() if unit.states == 1)

    @property
    def hash_prices(self) -> dict[str, list[object]]:
        """Return all that decides the cost of each function, without the text about it."""
        return {
            key: [unit.kind, unit.restores_state, unit.states, *map(unit.cycles, HASH_TERMS)]
            for key, unit in self.hashes.items()
        }

    @property
    def prices(self) -> object:
        """Return a value that two profiles share only if every job costs the same on both."""
        operations = {key: (x.cycles, x.includes_hashing) for key, x in self.operations.items()}
        return self.platform, self.accelerates, self.hash_prices, operations

    def bare_prices(self) -> dict[str, Any]:
        """Return the fields of Hardware as a table, without the sources of its prices."""
        sources = {"__all__": {"source"}}
        return self.model_dump(
            include=set(Hardware.model_fields),
            exclude={"hashes": sources, "operations": sources},
            exclude_defaults=True,
        )


def hardware_of(profile: Mapping[str, Any], where: object) -> Hardware:
    """Read a profile's table, in which each compression function has a table of its own."""
    functions = [key for key in every_function() if key in profile]
    units = {key: Unit.checked(profile[key], f"{where}: {key}") for key in functions}
    others = {key: profile[key] for key in Hardware.model_fields if key in profile}
    return Hardware.checked(others | {"hashes": units}, where)
