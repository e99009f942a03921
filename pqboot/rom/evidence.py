"""The page of an export that a security review reads."""

import hashlib
import shlex
from collections.abc import Iterator, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from pqboot.model.catalog import describe
from pqboot.rom import misra
from pqboot.rom.binary import Binary
from pqboot.rom.campaign import Faults
from pqboot.rom.design import Design, render
from pqboot.rom.measuring import footprint_of
from pqboot.rom.prefixes import DEFAULT_PREFIX
from pqboot.rom.proofs import not_proved, proofs_of
from pqboot.rom.stack_bound import stack_bound
from pqboot.rom.toolchain import compiler_version


class Request(NamedTuple):
    """An export as it was asked for."""

    design: Design
    options: Mapping[str, object]
    prefix: str

    def _hardware(self) -> Iterator[tuple[str, object]]:
        """Yield the options that name it, as they were given."""
        for key in ("device", "engine", "cold", "peripheral"):
            if value := self.options.get(key):
                yield key, value
        if self.options.get("peripheral_hashes"):
            yield from (("peripheral_hash", each) for each in self.design.peripheral_functions)

    def command(self, verb: str) -> str:
        """Return a command of `pqboot rom` for this verifier, with every default written out.

        An option that only Python can give is named after it, in a comment.
        """
        label, hardware = self.design.label, list(self._hardware())
        keys = ("cpu", "optimize", "compiler", "opt_level", "hardening", "prehash")
        options = [(key, getattr(label, key)) for key in keys if getattr(label, key)]
        options += [(key, x) for key, x in hardware if isinstance(x, str | Path) and key != "cold"]
        if self.prefix != DEFAULT_PREFIX and verb == "export":
            options.append(("prefix", self.prefix))
        words = [word for key, x in options for word in (f"--{key.replace('_', '-')}", str(x))]
        line = shlex.join(
            ["pqboot", "rom", verb, label.name, *words, *self.design.features.options]
        )
        line += " -o verifier" if verb == "export" else ""
        others = [key for key, value in hardware if (key, value) not in options]
        return f"{line}  # with the {' and '.join(others)} given in Python" if others else line


def evidence_page(
    request: Request, binary: Binary, faults: Faults | None, proved: str | None
) -> str:
    """Return the page. `faults` is from any campaign, and `proved` names any CBMC that ran."""
    design = request.design
    sources = sorted(design.sources(prefix=request.prefix).items())
    return render(
        "EVIDENCE.md",
        design=design,
        entry=describe(design.chosen),
        version=version("pqboot"),
        request=request,
        sources_sha256=hashlib.sha256("".join(text for _, text in sources).encode()).hexdigest(),
        compiler=compiler_version(design.build),
        footprint=footprint_of(design),
        stack=stack_bound(binary),
        faults=faults,
        proved=proved,
        proofs=proofs_of(design),
        not_proved=not_proved(design),
        deviations=misra.DEVIATIONS,
    )
