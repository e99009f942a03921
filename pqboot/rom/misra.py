"""The rules of MISRA C:2012 that cppcheck finds broken in an export, and why each stays so."""

from typing import NamedTuple


class Deviation(NamedTuple):
    rules: tuple[str, ...]
    finding: str
    reason: str


DEVIATIONS = (
    Deviation(
        ("1.4",),
        "Features of C11",
        "Alignment and static assertions state what the code relies on, and the compiler checks it",
    ),
    Deviation(
        ("2.2", "2.4", "2.5", "2.7", "8.7", "8.9"),
        "Tags, macros, parameters and terms that this set does not use, and names that could be "
        "local",
        "One source serves every set and the signer, and it is exported as it was tested. The "
        "linker drops what is not used",
    ),
    Deviation(
        ("5.5", "20.5"),
        "A macro with the name of a function, and #undef",
        "The macros around init and final put a guard against glitches into the caller's own code. "
        "The rounds of SHA-2 are written once, and included for each width",
    ),
    Deviation(
        ("5.7", "5.9"),
        "Tags and static names that are not unique",
        "cppcheck takes all the types that have no tag for one, and counts a header's static "
        "function again in each file that includes it",
    ),
    Deviation(
        ("7.2", "10.1", "10.3", "10.4", "10.5", "10.6", "10.8", "12.2"),
        "Essential types: mostly a small constant without a U, beside an unsigned value",
        "The harm that these rules guard against is overflow and shifts out of range, which the "
        "proofs exclude. ML-DSA shifts signed values right, which GCC and Clang define",
    ),
    Deviation(
        ("9.2", "9.3"),
        "An initializer without braces around its union, and one that gives only a first element",
        "The levels of HSS and the graph of BGS-CC share an anonymous union, which has no name to "
        "put before braces. The other is a count for the signer, whose rest C sets to zero",
    ),
    Deviation(
        ("11.1", "11.4", "11.5", "19.2"),
        "Casts of pointers, and unions",
        "A hash's state is read as bytes and as words, an engine lies at a fixed address, and the "
        "entry is computed from the verdict. An input's alignment is tested before it is cast",
    ),
    Deviation(
        ("12.1",),
        "Precedence without parentheses",
        "Arithmetic and comparisons are written as the standards write them",
    ),
    Deviation(
        ("12.3", "13.3", "14.2", "17.8", "18.4"),
        "Several declarators or loop variables, and pointers and lengths that step along a buffer",
        "A loop advances its pointer and its length together, so that they cannot drift apart. The "
        "proofs check each access",
    ),
    Deviation(
        ("14.4", "20.9"),
        "Conditions that are not Boolean, or names that cppcheck does not know",
        "These test a setting of pqboot_config.h, a built-in function or a limit of stdint.h",
    ),
    Deviation(
        ("15.5",),
        "More than one return",
        "A refusal returns at once. A flag that is carried to one exit is one more thing to glitch",
    ),
    Deviation(
        ("15.7", "16.4"),
        "No final else, and no default",
        "Without a default, the compiler names each switch that lacks a new scheme. A chain of "
        "tests on a hash covers all that the build has",
    ),
    Deviation(
        ("20.1", "20.10"),
        "An #include after definitions, and ##",
        "A scheme's buffers are sized from the constants above it, and one list of cases serves "
        "every function of a component",
    ),
)


def deviated_rules() -> list[str]:
    return [rule for each in DEVIATIONS for rule in each.rules]
