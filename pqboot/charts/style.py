"""The look of every figure, and the words on it."""

from collections.abc import Iterable
from dataclasses import replace

from pqboot.costs.record import NUMERIC
from pqboot.explore.found import SCORE
from pqboot.model.catalog import cautions_of, describe, parameter_set

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
# Series also differ in marker or dash, for print in grey.
BLUE, ORANGE, GREEN = "#0072B2", "#E69F00", "#009E73"
RED, PURPLE, SKY = "#D55E00", "#CC79A7", "#56B4E9"
INK, GREY, GRID, SHADE, WHITE = "#222222", "#8a8a8a", "#e6e6e6", "#e2e2e2", "#ffffff"
SERIES = [
    (BLUE, "o", "-"),
    (ORANGE, "s", "--"),
    (GREEN, "^", "-."),
    (PURPLE, "D", ":"),
    (SKY, "v", "-"),
    (RED, "P", "--"),
]
COLOURS = (BLUE, ORANGE, GREEN, PURPLE, SKY, RED, INK)
BITS = ("security_bits", "quantum_bits", "overuse_bits")  # the fields of which more is better
SIZE_INCHES = (6.4, 4.2)
LEGEND_POINTS, LABEL_POINTS = 8.5, 8
BAR_HEIGHT = 0.6  # of a row
FOOT = 0.03  # the share of the axes' height at which crosses stand

_LONGEST_ENTRY = 38


def legend_entry(label: str) -> str:
    return label if len(label) <= _LONGEST_ENTRY else label[: _LONGEST_ENTRY - 1] + "…"


def with_cautions(title: str, names: Iterable[str]) -> str:
    """Add the start of any caution for these sets, since a plot may be copied alone."""
    return "\n".join([title, *(caution.partition(" (")[0] for caution in cautions_of(names))])


def heading(name: str) -> str:
    """Return a field's heading for an axis. Where fields share a title, it has the field's name.

    >>> heading("signature_bytes"), heading("verify_ms_mean"), heading("h")
    ('Signature, bytes (counted)', 'verify_ms_mean (estimated)', 'h')
    """
    field = NUMERIC.get(name, SCORE)
    if sum(each.title == field.title for each in NUMERIC.values()) <= 1:
        return field.heading
    return replace(field, label=name, unit="").heading


def short_name(name: str) -> str:
    """Return a set's name in a form that is short enough for a label.

    >>> short_name("LMS_SHA256_M24_H15/LMOTS_SHA256_N24_W4"), short_name("SLH-DSA-SHA2-128s")
    ('LMS n24 H15 W4', 'SHA2-128s')
    """
    chosen = parameter_set(name)
    if chosen.short_name or describe(chosen).source:
        return chosen.short_name or name.removeprefix("SLH-DSA-")
    symbols = chosen.parameters()
    key = str(symbols.get("hash", ""))
    hash_name = {"sha256": "", "sha2": "", "shake256": " SHAKE"}.get(key, f" {key.upper()}")
    shortened = {"zero_bits": "z", "auth_nodes": "m", "len": "len", "l": "l", "r": "r"}
    shown = [key for key in ("h", "d", "a", "k", "lg_w", *shortened) if key in symbols]
    numbers = " ".join(f"{shortened.get(key, key)}={symbols[key]}" for key in shown)
    family = chosen.family.removesuffix("-DSA").removesuffix("^MT")
    return f"{family}{' (preprint)' if chosen.caution else ''}{hash_name} {numbers}"
