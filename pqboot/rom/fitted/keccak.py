"""One round of Keccak-p (FIPS 202, section 3), to solve for blocks that suit a fault."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache


def _rho_pi() -> Iterator[tuple[int, int, int]]:
    """Algorithms 2 and 3: each lane, where it goes, and its rotation. Lane (x, y) is at x + 5y."""
    yield 0, 0, 0
    x, y = 1, 0
    for t in range(24):
        plane = (2 * x + 3 * y) % 5
        yield x + 5 * y, y + 5 * plane, (t + 1) * (t + 2) // 2
        x, y = y, plane


_MOVES = tuple(_rho_pi())


def _round_constant(number: int) -> int:
    """Algorithms 5 and 6."""
    register, constant = 1, 0
    for step in range(7 * number + 7):
        if step >= 7 * number:
            constant |= (register & 1) << (2 ** (step % 7) - 1)
        register = register << 1 ^ (register >> 7) * 0x171
    return constant


@dataclass(frozen=True)
class Keccak:
    """A state is one little-endian integer here, and `first_round` is where Algorithm 7 begins."""

    lane_bits: int
    first_round: int = 0

    def _lanes(self, state: int) -> list[int]:
        return [state >> self.lane_bits * i & (1 << self.lane_bits) - 1 for i in range(25)]

    def _state(self, lanes: list[int]) -> int:
        return sum(lane << self.lane_bits * i for i, lane in enumerate(lanes))

    def _rotl(self, lane: int, bits: int) -> int:
        bits %= self.lane_bits
        return (lane << bits | lane >> (self.lane_bits - bits)) & (1 << self.lane_bits) - 1

    def linear(self, state: int) -> int:
        """Theta, rho and pi."""
        a, moved = self._lanes(state), [0] * 25
        c = [a[x] ^ a[x + 5] ^ a[x + 10] ^ a[x + 15] ^ a[x + 20] for x in range(5)]
        d = [c[x - 1] ^ self._rotl(c[(x + 1) % 5], 1) for x in range(5)]
        for source, place, bits in _MOVES:
            moved[place] = self._rotl(a[source] ^ d[source % 5], bits)
        return self._state(moved)

    def _chi(self, state: int) -> int:
        a = self._lanes(state)
        planes = (a[y : y + 5] for y in range(0, 25, 5))
        return self._state([p[x] ^ ~p[x - 4] & p[x - 3] for p in planes for x in range(5)])

    def _inverse_chi(self, state: int) -> int:
        """On rows of five bits, chi has order four."""
        return self._chi(self._chi(self._chi(state)))

    def one_round(self, state: int) -> int:
        constant = _round_constant(self.first_round) % (1 << self.lane_bits)
        return self._chi(self.linear(state)) ^ constant

    def solved(self, state: int, target: int, rate_bytes: int) -> int | None:
        """A block after which one round gives the capacity of `target`, if there is one.

        Chi can be undone on the whole planes that hold the capacity, and what is left is linear.

        >>> keccak, state, target = Keccak(64), 3**999, 5**679
        >>> keccak.one_round(state ^ keccak.solved(state, target, 136)) >> 1088 == target >> 1088
        True
        """
        plane_bits = 5 * self.lane_bits
        free_bits = 8 * rate_bytes // plane_bits * plane_bits
        basis = _basis(self, 8 * rate_bytes, free_bits)
        wanted, block = (self._inverse_chi(target) ^ self.linear(state)) >> free_bits, 0
        while wanted:
            if wanted.bit_length() not in basis:
                return None
            effect, cause = basis[wanted.bit_length()]
            wanted, block = wanted ^ effect, block ^ cause
        return block


@cache
def _basis(keccak: Keccak, rate_bits: int, free_bits: int) -> dict[int, tuple[int, int]]:
    """Gaussian elimination: by its top bit, an effect above `free_bits` and a block that has it."""
    basis: dict[int, tuple[int, int]] = {}
    for bit in range(rate_bits):
        effect, cause = keccak.linear(1 << bit) >> free_bits, 1 << bit
        while known := basis.get(effect.bit_length()):
            effect, cause = effect ^ known[0], cause ^ known[1]
        if effect:
            basis[effect.bit_length()] = effect, cause
    return basis
