"""What a pass adds when its key is checked against fuses, or comes from serial flash."""

from dataclasses import dataclass

from pqboot.model.counts import Part
from pqboot.model.parameter_set import ParameterSet
from pqboot.model.work import Bill, Hashes

# The verifier's own cycles around one call of a driver, with no wait states. They are rounded up
# from `rom measure` on the bundled processors, and tests/plan/test_key_checks.py holds them to it.
_CYCLES_PER_FUSE_WORD, _CYCLES_PER_READ = 36, 40
_SCANS = 2  # A hardened verifier reads the fuses once for each of its two opinions.
_LATTICE_PIECE_BYTES = 80  # ML-DSA reads its key in pieces of this size, and z in longer ones.


@dataclass(frozen=True)
class KeyChecks:
    key_slots: int = 0
    serial: bool = False

    def __bool__(self) -> bool:
        return bool(self.key_slots or self.serial)

    def bill(self, chosen: ParameterSet) -> Bill:
        """Return the hashing of the key, which ML-DSA's own bill has already.

        A profile has no price for the code around this one call, so a further block stands for it.
        """
        if not self.key_slots or not chosen.hash_based:
            return []
        primitive, hash_bytes = chosen.key_hash
        charged_bytes = chosen.public_key_bytes + primitive.block_bytes
        return [Hashes(Part.KEY, primitive, 1, charged_bytes, hash_bytes)]

    def cycles(self, chosen: ParameterSet) -> float:
        """Return those spent around the calls of the drivers, and not within them."""
        if not chosen.post_quantum:
            return 0
        words = _SCANS * self.key_slots * chosen.key_hash[1] // 4
        piece_bytes = chosen.hash_based.n if chosen.hash_based else _LATTICE_PIECE_BYTES
        reads = self.serial * (chosen.signature_bytes + chosen.public_key_bytes) / piece_bytes
        return words * _CYCLES_PER_FUSE_WORD + reads * _CYCLES_PER_READ
