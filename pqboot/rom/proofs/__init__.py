"""The proofs, by CBMC, that a verifier is free of undefined behaviour. See docs/assurance.md."""

from pqboot.rom.proofs.catalog import proofs_of
from pqboot.rom.proofs.files import proof_files
from pqboot.rom.proofs.gaps import not_proved
from pqboot.rom.proofs.records import Fault, SafetyProof

__all__ = ["Fault", "SafetyProof", "not_proved", "proof_files", "proofs_of"]
