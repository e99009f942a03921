"""The chips that get a profile, and the binaries that are run to price them and to test them."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import cycle, product
from typing import NamedTuple

from pqboot.base.errors import InputError
from pqboot.devices.engines import Kind
from pqboot.devices.own_code import BUILDS, row_of
from pqboot.devices.processors import Processor
from pqboot.model import work
from pqboot.model.catalog import parameter_set
from pqboot.model.parameter_set import ParameterSet
from pqboot.model.primitives import FUNCTIONS, PREHASHES, PRIMITIVES, Primitive
from pqboot.rom.design import Design
from pqboot.rtl.engine import Accelerator

_HELD_OUT_SETS = 16  # for each chip and build
_MOST_HASHED_BYTES = 1e6  # by one of those, which keeps its runs to a second or so


@dataclass(frozen=True)
class Chip:
    name: str
    description: str
    cpu: Processor
    clock_mhz: int
    base: "Chip | None" = None
    engine: tuple[str, Kind] | None = None  # the function that it runs otherwise than its base

    @property
    def kinds(self) -> dict[str, Kind]:
        inherited = self.base.kinds if self.base else dict.fromkeys(FUNCTIONS, Kind.SOFTWARE)
        return inherited | dict([self.engine] if self.engine else [])

    @property
    def cold(self) -> frozenset[str]:
        """The plain engine cannot restore a state, like that of Wagner et al."""
        return frozenset(key for key, kind in self.kinds.items() if kind == Kind.ENGINE)

    @property
    def accelerator(self) -> Accelerator:
        """The hardware of a chip with an engine. It has every scheme that the profile prices."""
        return Accelerator(self.kinds["sha256"], sha512=self.kinds["sha512"] != Kind.SOFTWARE)

    def prices(self, primitives: Iterable[Primitive]) -> bool:
        """Whether its profile prices code with these hashes, and does not inherit that."""
        return not self.engine or any(each.function == self.engine[0] for each in primitives)


def _ibex(name: str, has: str, base: Chip | None = None, **engine: Kind) -> Chip:
    description = f"pqboot's verifier on Ibex (maxperf), {has}"
    unit = next(iter(engine.items()), None)
    return Chip(f"ibex-{name}", description, Processor.IBEX_MAXPERF, 100, base, unit)


_SOFTWARE = _ibex("software", "hashing in software")
_ENGINE = _ibex(
    "sha2", "with a SHA-256 engine that cannot restore a state", _SOFTWARE, sha256=Kind.ENGINE
)
_CHAIN = _ibex("sha2-chain", "with a SHA-256 engine that runs chains", _ENGINE, sha256=Kind.CHAIN)
CHIPS = (
    Chip(
        "cortex-m4",
        "pqboot's verifier on an Arm Cortex-M4, hashing in software with no flash wait states",
        Processor.CORTEX_M4,
        24,
    ),
    *(_SOFTWARE, _ENGINE, _CHAIN),
    _ibex("sha2-merkle", "with a SHA-256 engine that runs paths too", _CHAIN, sha256=Kind.MERKLE),
    _ibex("sha512-chain", "with a chain engine for SHA-256 and SHA-512", _CHAIN, sha512=Kind.CHAIN),
)


class Shape(NamedTuple):
    d: int
    height: int  # of each tree
    lg_w: int
    a: int
    k: int
    effort: int = 0  # how hard the signer of a compact set grinds, from 0 to 4


# Far apart, so that the first two tell a layer from a chain, and all three a FORS tree from a node.
_SHAPES = Shape(1, 16, 2, 18, 9), Shape(4, 7, 6, 7, 30), Shape(2, 9, 4, 9, 8)
# A compact set's steps are fixed, so it takes more binaries to tell them from its other terms.
_MORE_SHAPES = Shape(3, 5, 3, 22, 4, effort=3), Shape(1, 9, 5, 12, 19, effort=1)
# The time of PORS also depends on where its leaves fall, which only a spare binary can average out.
_SPARE_SHAPES = (
    *(Shape(1, 12, 4, 16, 6, effort=2), Shape(1, 6, 3, 20, 13, effort=4)),
    *(Shape(2, 5, 4, 8, 24, effort=2), Shape(1, 20, 4, 14, 40)),
)


class SetFamily(NamedTuple):
    """Sets that differ only in their shape, which `spelling` leaves open."""

    spelling: str
    n: int = 0

    def shaped(self, shape: Shape) -> ParameterSet:
        d, height, lg_w, a, k, effort = shape
        return parameter_set(
            self.spelling.format(
                tree=f"h={height},lg_w={lg_w}",
                levels=f"h={'+'.join([str(height)] * max(d, 2))},lg_w={lg_w}",
                layers=f"h={d * height},d={d},lg_w={lg_w}",
                fors=f"a={a},k={k}",
                steps=8 * self.n // lg_w * ((1 << lg_w) - 1) * (25 - effort) // 50,
                zero_bits=4 + 6 * effort,
                auth_nodes=k * a - k * (1 + effort) // 3,
            )
        )

    @property
    def example(self) -> ParameterSet:
        return self.shaped(_SHAPES[0])


def _families() -> Iterator[SetFamily]:
    for name, n in product(PRIMITIVES, (16, 24, 32, 64)):
        keys = f"hash={name},n={n}"
        yield SetFamily(f"lms:{keys},{{tree}}")
        yield SetFamily(f"hss:{keys},{{levels}}")
        for variant in ("precompute=yes", "precompute=no", "thash=simple"):
            yield SetFamily(f"xmss:{keys},{{layers}},{variant}")
    for name, n in product(("sha2", "shake"), (16, 24, 32)):
        keys = f"hash={name},n={n},{{layers}},{{fors}}"
        yield SetFamily(f"slh-dsa:{keys}")
        for version, thash in product(("3.1", "3.0"), ("simple", "robust")):
            yield SetFamily(f"sphincs+:version={version},thash={thash},{keys}")
        for few_time in ("zero_bits={zero_bits}", "auth_nodes={auth_nodes}"):
            yield SetFamily(f"sphincs+c:{keys},steps={{steps}},{few_time}", n)
    yield from (SetFamily(f"ML-DSA-{level}") for level in (44, 65, 87))


@cache
def families() -> dict[str, list[SetFamily]]:
    """By row. The first of each is the one that is measured."""
    found: dict[str, list[SetFamily]] = defaultdict(list)
    for family in _families():
        with suppress(InputError):  # few schemes and hashes have n = 64
            found[row_of(family.example)] += [family]
    return dict(sorted(found.items()))


class TrialBuild(NamedTuple):
    """One binary."""

    chip: Chip
    optimize: str
    chosen: ParameterSet
    prehash: str | None = None

    @property
    def design(self) -> Design:
        chip, optimize, chosen, prehash = self
        return Design.parse(
            chosen, chip.cpu, chip.kinds, "none", chip.cold, optimize=optimize, prehash=prehash
        )


def row_trials(chip: Chip, optimize: str) -> dict[str, list[TrialBuild]]:
    """In software the blocks dwarf what a layer or a path adds, so one shape fewer will do."""
    found = {}
    for row, (family, *_) in families().items():
        if chip.prices(family.example.primitives):
            has_fors = family.example.hash_based and family.example.hash_based.fors_trees
            shapes = _SHAPES[: 1 + bool(has_fors) + bool(chip.engine)]
            if family.example.grinding_counts:
                shapes = _SHAPES + _MORE_SHAPES + _SPARE_SHAPES * ("auth_nodes" in family.spelling)
            found[row] = [TrialBuild(chip, optimize, family.shaped(shape)) for shape in shapes]
    return found


def block_trials(chip: Chip, optimize: str) -> dict[str, TrialBuild]:
    """By function, a verifier that hashes its image with it. All but one serve a row too."""
    first = {each.function: each for each in reversed(PRIMITIVES.values())}
    return {
        function: TrialBuild(chip, optimize, _lms(first[function].name))
        for function in FUNCTIONS
        if chip.prices([first[function]])
    }


def _lms(name: str) -> ParameterSet:
    return SetFamily(f"lms:hash={name},n=32,{{tree}}").example


def image_trials(chip: Chip, optimize: str) -> dict[str, TrialBuild]:
    """By function, a verifier with such a pre-hash."""
    prehashes = (PREHASHES[name] for name in ("SHA2-256", "SHA2-384", "SHAKE-256"))
    return {
        each.primitive.function: TrialBuild(chip, optimize, _lms("sha256"), each.name)
        for each in prehashes
        if chip.prices([each.primitive])
    }


def _drawn(family: SetFamily, generator: random.Random) -> ParameterSet:
    while True:
        d, lg_w = generator.choice((1, 1, 1, 2, 2, 3, 4, 7)), generator.randint(1, 8)
        height, a, k = generator.randint(3, 24), generator.randint(6, 24), generator.randint(5, 35)
        with suppress(InputError):  # too tall for this scheme, or too hard to grind
            chosen = family.shaped(Shape(d, height, lg_w, a, k, generator.randint(0, 4)))
            blocks = work.compressions(chosen.verify_work(chosen.steps().mean, 32))
            if blocks * chosen.primitives[0].block_bytes < _MOST_HASHED_BYTES:
                return chosen


def held_out_trials(chip: Chip, seed: int = 3, count: int = _HELD_OUT_SETS) -> Iterator[TrialBuild]:
    """Random shapes of random rows, with one pre-hash for every four."""
    rows = [each for each in families().values() if chip.prices(each[0].example.primitives)]
    for optimize in BUILDS:
        generator = random.Random(f"{chip.name} {optimize} {seed}")
        shuffled = cycle(generator.sample(rows, len(rows)))
        for place in range(count):
            chosen = _drawn(generator.choice(next(shuffled)), generator)
            prehash = None if place % 4 else generator.choice(list(PREHASHES))
            yield TrialBuild(chip, optimize, chosen, prehash)
