"""The sets that each row of a price table covers, and random ones on which to test the table."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import cycle, product
from typing import NamedTuple

from pqboot.base.errors import InputError
from pqboot.devices.own_code import BUILDS, row_of
from pqboot.devices.profile import Device
from pqboot.model import work
from pqboot.model.catalog import parameter_set
from pqboot.model.grids import ceil_div
from pqboot.model.parameter_set import ParameterSet
from pqboot.model.primitives import PREHASHES, PRIMITIVES
from pqboot.model.uneven_winternitz_c import UnevenWinternitzC
from pqboot.platforms.runs import Trial

MOST_HASHED_BYTES = 1e6  # by a random set, which keeps its runs to a second or so


class Shape(NamedTuple):
    d: int
    height: int  # of each tree
    lg_w: int
    a: int
    k: int
    effort: int = 0  # how hard the signer of a compact set grinds, from 0 to 4


EXAMPLE_SHAPE = Shape(1, 16, 2, 18, 9)


class SetFamily(NamedTuple):
    """Sets that differ only in their shape, which `spelling` leaves open."""

    spelling: str
    n: int = 0
    is_long: bool = False  # whether its chains have more than 255 steps

    def shaped(self, shape: Shape) -> ParameterSet:
        d, height, lg_w, a, k, effort = shape
        graph_height, edge = 3 + a % 6, 1 + k % 7
        lengths = [edge] * graph_height + [edge * (1 + a % 2)]
        graph = f"l={graph_height},r={3 + k % 11},b={a % 9},u={k % 3}"
        graph += f",c={'+'.join(map(str, lengths))},e={min(sum(lengths) // 3 + 1, 16)}"
        # A key's chains are all short or not, as its row is.
        chains = (
            8 * self.n // (9 + lg_w % 2) if self.is_long else ceil_div(8 * self.n, lg_w) + k % 3
        )
        key = UnevenWinternitzC.cheapest(self.n, min(chains, 8 * self.n) or 1, 8 * self.n)
        uneven_steps = key.full_steps * (25 - effort) // 50
        return parameter_set(
            self.spelling.format(
                graph=graph,
                uneven=f"h={d * height},d={d},len={key.len},steps={uneven_steps}",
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
        return self.shaped(EXAMPLE_SHAPE)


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
        keys = f"hash={name},n={n}"
        yield SetFamily(
            f"bgs-cc:{keys},{{layers}},steps={{steps}},{{graph}},zero_bits={{zero_bits}}", n
        )
        yield from (SetFamily(f"xmss+c:{keys},{{uneven}}", n, is_long) for is_long in (False, True))
    yield from (SetFamily(f"ML-DSA-{level}") for level in (44, 65, 87))


@cache
def families() -> dict[str, list[SetFamily]]:
    """Return the families of each row. The first of them is the one that is measured."""
    found: dict[str, list[SetFamily]] = defaultdict(list)
    for family in _families():
        with suppress(InputError):  # few schemes and hashes have n = 64
            found[row_of(family.example)] += [family]
    return dict(sorted(found.items()))


def random_set(
    family: SetFamily, generator: random.Random, most_bytes: float = MOST_HASHED_BYTES
) -> ParameterSet:
    while True:
        d, lg_w = generator.choice((1, 1, 1, 2, 2, 3, 4, 7)), generator.randint(1, 8)
        height, a, k = generator.randint(3, 24), generator.randint(6, 24), generator.randint(5, 35)
        with suppress(InputError):  # too tall for this scheme, or too hard to grind
            chosen = family.shaped(Shape(d, height, lg_w, a, k, generator.randint(0, 4)))
            blocks = work.compressions(chosen.verify_work(chosen.steps().mean, 32))
            if blocks * chosen.primitives[0].block_bytes < most_bytes:
                return chosen
        most_bytes = min(1.01 * most_bytes, MOST_HASHED_BYTES)  # Some families have no small set.


def held_out_trials(
    device: Device,
    rows: Sequence[str],
    count: int,
    seed: str = "",
    most_bytes: float = MOST_HASHED_BYTES,
) -> list[Trial]:
    """Return random shapes of `count` of these rows for each build. One in four has a pre-hash."""
    trials = []
    for optimize in BUILDS:
        generator = random.Random(f"{optimize} {seed}")
        shuffled = cycle(generator.sample(rows, len(rows)))
        for place in range(count):
            chosen = random_set(generator.choice(families()[next(shuffled)]), generator, most_bytes)
            prehash = None if place % 4 else generator.choice(list(PREHASHES))
            trials.append(Trial(device.built(optimize), chosen, prehash))
    return trials
