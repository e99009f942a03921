"""What the proofs of a design leave out."""

from collections.abc import Iterator

from pqboot.rom.design import Design
from pqboot.rom.proofs.catalog import assumed_contracts, pointer_bits
from pqboot.rom.proofs.trees import MOST_PORS_LEAVES

_OF_EVERY_DESIGN = (
    "The proofs do not show that the verifier accepts the right signatures and no others, nor that "
    "it withstands a glitch.",
    "They do not show that a loop with an invariant ends, nor bound the time or the stack.",
    "They do not check the alignment of an access, C's rules on the types through which an object "
    "is read, or that a variable is written before it is read. Such a variable has any value in "
    "the proofs.",
    "They are about the C source, and trust the compiler, CBMC and the harnesses. Inline assembly "
    "is left out, and the portable C of the decision's trap is proved in its place.",
    "They enter through pqboot_rom.h and boot.h, and leave out any function that those never call.",
    "They assume that the caller begins each pass with an init, that each pointer has as many "
    "bytes as its length says, that no input lies inside the verifier or the verdict, and that "
    "nothing else writes to the verifier, the claim or the stage.",
    "An access that strays from one member of a struct into the next is seen where it passes "
    "through a contract, as copies, hashes and comparisons do. A plain read, or a plain index such "
    "as state.w32[i], is checked only against the whole struct, though the proofs assert that each "
    "buffer is as large as its users need.",
)


def _of_lengths(design: Design) -> str:
    longest = "8 MiB" if pointer_bits(design) == 32 else "2^55 bytes"
    wider = " `make POINTER_BITS=64` raises that to 2^55 bytes, but for a 64-bit size_t."
    return (
        "An image may have any number of pieces. But each piece, each input of the claim and the "
        f"whole image that pqb_boot is given must be at least 8 bytes short of {longest}, which is "
        "the largest object that CBMC's pointers span." + wider * (pointer_bits(design) == 32)
    )


def _of_this_design(design: Design) -> Iterator[str]:
    assumed = assumed_contracts(design)
    for file in sorted(name for name in design.sources() if name.endswith(".S")):
        yield (
            f"The assembly in {file} is not proved. It is assumed to read only the input that it "
            "is given, to write only its state or output, and to keep any bound of its C form."
        )
    if "pqb_pors_root" in assumed:
        yield (
            f"With more than {MOST_PORS_LEAVES} leaves, pqb_pors_root is not proved, since its "
            "stack of 31 nodes then suffices only by the order of the leaves. Its contract is "
            "assumed."
        )
    if not design.chosen.hash_based:
        yield (
            "A bound on a polynomial is proved for one arbitrary coefficient, and is then assumed "
            "for those that a loop reads. CBMC does not check that step."
        )
    if design.has_engine:
        yield (
            "The engine is modelled as two channels of plain memory. The proofs do not show that "
            "its commands are the right ones, or that it answers."
        )
    for name in ["peripheral"] * bool(design.share) + design.features.drivers:
        yield (
            f"Your driver for {name}.h is not proved. The proofs let it return anything, and "
            "assume that it writes only what that header allows."
        )


def not_proved(design: Design) -> list[str]:
    """Returns, in whole sentences, all that the design's proofs leave out or assume.

    >>> design = Design.parse("SLH-DSA-SHAKE-128s", "cortex-m4", optimize="speed")
    >>> not_proved(design)[-2].startswith("The assembly in keccak_thumb.S is not proved.")
    True
    """
    return [*_OF_EVERY_DESIGN, _of_lengths(design), *_of_this_design(design)]
