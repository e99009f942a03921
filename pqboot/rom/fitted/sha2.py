"""SHA-256 and SHA-512 round by round (FIPS 180-4), to solve for blocks that suit a fault."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count, islice
from typing import Literal

# Sections 4.1.2 and 4.1.3, by the bytes in a word. The last amount of a small sigma is a shift.
_BIG_SIGMAS = {4: ((2, 13, 22), (6, 11, 25)), 8: ((28, 34, 39), (14, 18, 41))}
_SMALL_SIGMAS = {4: ((7, 18, 3), (17, 19, 10)), 8: ((1, 8, 7), (19, 61, 6))}
_ROUNDS = {4: 64, 8: 80}


def _cube_root(number: int) -> int:
    """Rounded down, by Newton's method from above."""
    root = 1 << (number.bit_length() // 3 + 1)
    while (better := (2 * root + number // root**2) // 3) < root:
        root = better
    return root


@cache
def _constants(word_bytes: int) -> list[int]:
    """Sections 4.2.2 and 4.2.3: the fractional parts of the cube roots of the first primes."""
    bits = 8 * word_bytes
    primes = (p for p in count(2) if all(p % divisor for divisor in range(2, p)))
    return [_cube_root(p << 3 * bits) % 2**bits for p in islice(primes, _ROUNDS[word_bytes])]


@dataclass(frozen=True)
class Sha2:
    """A state is a chaining value as a verifier keeps it: eight little-endian words."""

    word_bytes: int

    def _words(self, data: bytes, order: Literal["big", "little"]) -> list[int]:
        size = self.word_bytes
        return [int.from_bytes(data[at : at + size], order) for at in range(0, len(data), size)]

    def _bytes(self, words: Sequence[int], order: Literal["big", "little"]) -> bytes:
        return b"".join(self._cut(word).to_bytes(self.word_bytes, order) for word in words)

    def _cut(self, number: int) -> int:
        return number % (1 << 8 * self.word_bytes)

    def _rotr(self, x: int, bits: int) -> int:
        return self._cut(x >> bits | x << (8 * self.word_bytes - bits))

    def _big_sigma(self, which: int, x: int) -> int:
        r, s, t = _BIG_SIGMAS[self.word_bytes][which]
        return self._rotr(x, r) ^ self._rotr(x, s) ^ self._rotr(x, t)

    def _small_sigma(self, which: int, x: int) -> int:
        r, s, shift = _SMALL_SIGMAS[self.word_bytes][which]
        return self._rotr(x, r) ^ self._rotr(x, s) ^ x >> shift

    def _t2(self, a: int, b: int, c: int) -> int:
        return self._big_sigma(0, a) + (a & b ^ a & c ^ b & c)

    def _round(self, variables: Sequence[int], t: int, word: int) -> list[int]:
        """Section 6.2.2, step 3."""
        a, b, c, d, e, f, g, h = variables
        t1 = h + self._big_sigma(1, e) + (e & f ^ ~e & g) + _constants(self.word_bytes)[t] + word
        return [self._cut(t1 + self._t2(a, b, c)), a, b, c, self._cut(d + t1), e, f, g]

    def _schedule_term(self, w: Sequence[int], t: int) -> int:
        """What step 1 adds to W[t - 16], where only the latest 16 words are kept."""
        x, y = w[(t - 15) % 16], w[(t - 2) % 16]
        return self._small_sigma(0, x) + w[(t - 7) % 16] + self._small_sigma(1, y)

    def _undone(self, variables: Sequence[int], t: int, word: int) -> list[int]:
        """The working variables before round t."""
        new_a, a, b, c, new_e, e, f, g = variables
        t1 = new_a - self._t2(a, b, c)
        h = t1 - self._big_sigma(1, e) - (e & f ^ ~e & g) - _constants(self.word_bytes)[t] - word
        return [a, b, c, self._cut(new_e - t1), e, f, g, self._cut(h)]

    def schedule(self, block: bytes, wrong: Sequence[int] = ()) -> list[int]:
        """Step 1, but that the words after the block's own begin with `wrong`."""
        w = [*self._words(block, "big"), *wrong]
        while len(w) < _ROUNDS[self.word_bytes]:
            w.append(self._cut(w[-16] + self._schedule_term(w[-16:], 0)))
        return w

    def compress(self, state: bytes, block: bytes, rounds: int | None = None) -> bytes:
        before = variables = self._words(state, "little")
        for t, word in enumerate(self.schedule(block)[:rounds]):
            variables = self._round(variables, t, word)
        return self._bytes([x + y for x, y in zip(before, variables, strict=True)], "little")

    def swapped(self, data: bytes) -> bytes:
        """With the bytes of each word reversed, which turns a state into a digest."""
        return self._bytes(self._words(data, "little"), "big")

    def less_schedule_term(self, block: bytes, t: int) -> bytes:
        """The block that becomes this one if round t, below 16, wrongly runs the schedule."""
        w = self._words(block, "big")
        w[t] -= self._schedule_term(w, t)
        return self._bytes(w, "big")

    def solved(self, state: bytes, target: bytes, block: bytes, rounds: int) -> bytes:
        """`block` with eight words changed, so that 8 to 16 rounds take `state` to `target`.

        >>> sha256, state, target = Sha2(4), bytes(32), bytes(range(32))
        >>> sha256.compress(state, sha256.solved(state, target, bytes(64), 16), 16) == target
        True
        """
        w, variables = self._words(block, "big"), self._words(state, "little")
        aims = zip(self._words(target, "little"), variables, strict=True)
        final = [self._cut(aim - start) for aim, start in aims]
        # The last eight values of a, from the latest. Four are in the final variables. A round
        # makes e = d + a - T2, so each final value of e gives an a from four rounds before it.
        a = final[:4]
        for i, e in enumerate(final[4:]):
            a.append(self._cut(e - a[i] + self._t2(*a[i + 1 : i + 4])))
        for t in range(rounds):
            if t >= rounds - 8:
                w[t] = self._cut(a[rounds - 1 - t] - self._round(variables, t, 0)[0])
            variables = self._round(variables, t, w[t])
        return self._bytes(w, "big")

    def solved_for_schedule(
        self, state: bytes, target: bytes, block: bytes, wrong: Sequence[int]
    ) -> bytes:
        """`block` with its first eight words changed, so that `state` goes to `target` if the
        schedule has at least eight `wrong` words. None after those then depends on the eight."""
        start, w = self._words(state, "little"), self.schedule(block, wrong)
        aims = zip(self._words(target, "little"), start, strict=True)
        variables = [self._cut(aim - first) for aim, first in aims]
        for t in reversed(range(8, len(w))):
            variables = self._undone(variables, t, w[t])
        early = self._bytes([x + y for x, y in zip(variables, start, strict=True)], "little")
        return self.solved(state, early, block, 8)
