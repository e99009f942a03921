"""What a proof and a planted fault are."""

from dataclasses import dataclass
from typing import NamedTuple


class Fault(NamedTuple):
    """A small edit of one line of the verifier, which a proof must catch."""

    name: str
    file: str
    old: str
    new: str
    after: str = ""  # it goes in the first line with `old` from one that has this text on


def shrunk(name: str, file: str, declaration: str, by: int = 1) -> Fault:
    """Returns the fault that makes an array shorter."""
    return Fault(name, file, declaration, f"{declaration.removesuffix(']')} - {by}]")


@dataclass(frozen=True)
class SafetyProof:
    """One run of CBMC, whose entry is the function NAME_proof in native/rom/proofs."""

    name: str
    shows: str
    proves: tuple[str, ...]  # the functions whose contracts it checks
    faults: tuple[Fault, ...]
    stubs: tuple[str, ...] = ()  # the functions whose contracts it relies on
    invariants: bool = False  # whether it uses those of loops.h
    define: str = ""  # a macro that it alone is compiled with
    unwind: int = 8  # more than the turns of any loop that it unrolls, which CBMC checks
    any_length: bool = False  # whether its input may be as long as CBMC's pointers allow
    simplify: bool = True  # whether the solver first simplifies the formula, which can take longer
    unrolled: str = ""  # a loop that is unrolled inside one with an invariant, in CBMC's notation

    @property
    def options(self) -> list[str]:
        """Returns CBMC's options. The bits that number the objects are lost to their lengths."""
        return [
            f"--unwind {self.unwind}",
            f"--object-bits {8 if self.any_length else 13}",
            *([] if self.simplify else ["--no-sat-preprocessor"]),
        ]
