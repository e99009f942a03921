"""The hints of an ML-DSA test signature, by the plain arithmetic of FIPS 204."""

import hashlib
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

_Q, _ZETA, _DEGREE, _RHO_BYTES = 8380417, 1753, 256, 32
_SQUEEZED_BYTES = 1024  # which no sampling outruns, but for a chance far below 2^-100

_Polynomials: TypeAlias = NDArray[np.int64]


class LatticeSet(NamedTuple):
    k: int
    tau: int
    lg_gamma1: int
    gamma2: int
    beta: int
    omega: int

    @property
    def commitment_bytes(self) -> int:
        return 8 * self.k

    @property
    def hint_bytes(self) -> int:
        return self.omega + self.k


TABLE_1 = {
    4: LatticeSet(4, 39, 17, (_Q - 1) // 88, 78, 80),
    6: LatticeSet(6, 49, 19, (_Q - 1) // 32, 196, 55),
    8: LatticeSet(8, 60, 19, (_Q - 1) // 32, 120, 75),
}


@cache
def _transforms() -> tuple[_Polynomials, _Polynomials]:
    """Return the matrices of the NTT and its inverse. Equation 7.1 evaluates at these roots."""
    powers = np.array([pow(_ZETA, exponent, _Q) for exponent in range(2 * _DEGREE)])
    roots = np.array([2 * int(f"{place:08b}"[::-1], 2) + 1 for place in range(_DEGREE)])
    exponents = np.outer(np.arange(_DEGREE), roots)
    inverse = powers[-exponents.T % len(powers)] * pow(_DEGREE, -1, _Q) % _Q
    return powers[exponents % len(powers)], inverse


def _unpacked(data: bytes, bits: int) -> _Polynomials:
    """Algorithm 18, for as many polynomials as the data holds."""
    each_bit = np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little")
    return each_bit.reshape(-1, _DEGREE, bits).astype(np.int64) @ (1 << np.arange(bits))


def _sampled(rho: bytes, row: int, column: int) -> _Polynomials:
    """Algorithm 30."""
    stream = hashlib.shake_128(rho + bytes([column, row])).digest(3 * 2 * _DEGREE)
    candidates = _unpacked(stream, 24).ravel() % 2**23
    return candidates[candidates < _Q][:_DEGREE]


def _challenge(commitment: bytes, tau: int) -> _Polynomials:
    """Algorithm 29."""
    stream = hashlib.shake_256(commitment).digest(_SQUEEZED_BYTES)
    signs, c = int.from_bytes(stream[:8], "little"), np.zeros(_DEGREE, np.int64)
    places: Iterator[int] = iter(stream[8:])
    for count, i in enumerate(range(_DEGREE - tau, _DEGREE)):
        j = next(place for place in places if place <= i)
        c[i] = c[j]
        c[j] = 1 - 2 * (signs >> count & 1)
    return c


def hints_that_undo_the_challenge(set_: LatticeSet, key: bytes, body: bytes) -> list[list[int]]:
    """Return, for each row, where A z - c t1 2^13 has other high bits than A z (Algorithm 39).

    `body` is a signature without its hints.
    """
    forward, inverse = _transforms()
    stored = _unpacked(body[set_.commitment_bytes :], set_.lg_gamma1 + 1)
    z = (2**set_.lg_gamma1 - stored) @ forward % _Q
    t1 = (_unpacked(key[_RHO_BYTES:], 10) << 13) @ forward % _Q
    c = _challenge(body[: set_.commitment_bytes], set_.tau) @ forward % _Q

    def high_bits(transformed: _Polynomials) -> _Polynomials:
        """Algorithm 36, after the inverse NTT."""
        r: _Polynomials = (transformed % _Q) @ inverse % _Q
        return (r + set_.gamma2 - 1) // (2 * set_.gamma2) % ((_Q - 1) // (2 * set_.gamma2))

    found = []
    for row in range(set_.k):
        matrix_row = np.array([_sampled(key[:_RHO_BYTES], row, column) for column in range(len(z))])
        product = (matrix_row * z).sum(axis=0)
        found.append(
            np.flatnonzero(high_bits(product) != high_bits(product - c * t1[row])).tolist()
        )
    return found
