"""A campaign that skips every instruction of the comparison, the verdict and the caller."""

import struct
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pqboot.rom import vectors
from pqboot.rom.bench import Board, Outside
from pqboot.rom.binary import build
from pqboot.rom.builds import Build
from pqboot.rom.design import Design
from pqboot.rom.fitted.guarded import first_yes
from pqboot.rom.measuring import footprint_of
from pqboot.rom.memory import ram_for
from pqboot.rom.simulator import RunOutcome

EARLY_LEAVER = Path(__file__).with_name("early_leaver.c").read_text()
ACCEPTING_VERDICT = struct.pack("<2I", first_yes(), first_yes() ^ 0xFFFFFFFF)
_DECIDING_FILES = ("boot.c", "pqboot_rom.c")


@dataclass(frozen=True)
class _WithFlags(Build):
    more: tuple[str, ...]

    @property
    def flags(self):
        return (*super().flags, *self.more)


@dataclass(frozen=True)
class Edited(Design):
    """A design with another caller, or with (file, old text, new text) replaced in its sources."""

    caller: str | None = None
    edits: tuple[tuple[str, str, str], ...] = ()

    def sources(self, portable=False):
        texts = super().sources(portable) | ({"boot.c": self.caller} if self.caller else {})
        for name, old, new in self.edits:
            assert old in texts[name]
            texts[name] = texts[name].replace(old, new)
        return texts


def edited(name, *edits, caller=None, flags="", **options):
    design = Edited.parse(name, **options)
    build = design.build
    flagged = _WithFlags(
        build.cpu, build.optimize, build.compiler, build.opt_level, tuple(flags.split())
    )
    return replace(design, build=flagged, caller=caller, edits=edits)


@cache
def _inputs(chosen, prehash):
    """One is refused by its init, one differs in every compared byte, and two in only one."""
    valid = vectors.specimen(chosen, prehash=prehash)
    wanted = "a byte long", "a bit flipped", "first byte", "last byte"
    misses = [each for each in vectors.near_misses(chosen, valid) if each.name.endswith(wanted)]
    assert len(misses) == len(wanted)
    return valid, misses


def _deciding_positions(binary, trace):
    """Those in boot.c, pqboot_rom.c or a comparison, and all that follow the last comparison."""
    addresses = np.unique(trace).tolist()
    own_files = {
        name
        for name, address in binary.functions.items()
        if (binary.line_at(address) or "").startswith(_DECIDING_FILES)
    }
    deciding = own_files | {"pqb_boot", "pqb_rom_init", "pqb_rom_final", "pqb_port_match"}
    chosen = np.isin(trace, [at for at in addresses if binary.function_at(at) in deciding])
    if len(comparisons := np.flatnonzero(trace == binary.functions["pqb_port_match"])):
        chosen[comparisons[-1] :] = True
    return np.flatnonzero(chosen)


class Place(NamedTuple):
    input: str
    function: str
    line: str | None


class Found(NamedTuple):
    places: set[Place]  # at which a skip boots an invalid image
    tried: int


def accepting_skips(design, planted_verdicts=False):
    """RAM is as a valid boot left it and then, with `planted_verdicts`, full of accepting ones."""
    binary = build(design)
    valid, misses = _inputs(design.chosen, design.prehash)
    setting = vectors.PIECE_BYTES, Outside.ALL_CALLS
    boot = Board(binary, valid, *setting, ram_for(footprint_of(design).ram_bytes)).checked_run()
    patience = 2 * sum(block.runs for block in boot.blocks)
    filled = ACCEPTING_VERDICT * (len(boot.ram) // len(ACCEPTING_VERDICT))
    trials = [(vector, boot.ram) for vector in misses]
    if planted_verdicts:
        trials += [(each, ram) for each in misses[:2] for ram in (filled, filled[4:] + filled[:4])]
    found, tried = set(), 0
    for vector, ram in trials:
        board = Board(binary, vector, *setting, ram, patience)
        trace = board.trace()
        when = _deciding_positions(binary, trace)
        tried += len(when)
        for at in trace[when[board.glitch(when) == RunOutcome.ACCEPTED]].tolist():
            found.add(Place(vector.name, binary.function_at(at), binary.line_at(at)))
    return Found(found, tried)
