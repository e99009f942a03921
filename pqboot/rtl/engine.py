"""The accelerator, and the options that it is synthesized with."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

from pqboot.base.bundled import native_text
from pqboot.base.errors import InputError
from pqboot.devices import registers
from pqboot.devices.engines import Kind
from pqboot.model.catalog import name_of
from pqboot.model.parameter_set import ParameterSet
from pqboot.rtl.tools import TopModule

FUNCTIONS = ("sha256", "sha512")
_LENGTHS = (16, 24, 32, 64)
_MODULES = ("sha2_constant", "sha2_initial", "sha2_core", "channel", "runs", "engine")


@dataclass(frozen=True)
class Accelerator:
    """With no `forms` and `lengths`, it runs every scheme at every n, as each pass tells it to."""

    kind: Kind
    sha512: bool = False
    restores: bool = False  # whether a state can cross the bus
    forms: frozenset[str] = frozenset()
    lengths: frozenset[int] = frozenset()

    def trimmed(self, sets: Iterable[ParameterSet]) -> Self:
        """With what these sets' chains need. SHA-512 for SLH-DSA's paths stays a choice."""
        forms, lengths, sha512 = set(), set(), self.sha512
        for chosen in sets:
            functions = {each.function for each in chosen.primitives}
            if not chosen.hash_based or not functions <= set(FUNCTIONS):
                raise InputError(
                    f"set = {name_of(chosen)}: the engine has only SHA-2, so choose a hash-based "
                    "set that uses SHA-2"
                )
            forms.add(registers.form_of(chosen))
            lengths.add(chosen.hash_based.n)
            sha512 |= chosen.primitives[0].function == "sha512"
        return replace(self, sha512=sha512, forms=frozenset(forms), lengths=frozenset(lengths))

    @property
    def all_forms(self) -> list[str]:
        return sorted(self.forms or (each.name for each in registers.FORMS.constants))

    @property
    def all_lengths(self) -> list[int]:
        return sorted(self.lengths or _LENGTHS[: 3 + self.sha512])

    @property
    def parameters(self) -> dict[str, int]:
        return {
            "RUNS": len(self.kind.takes_over),  # none, chains, or chains and paths
            "SHA512": int(self.sha512),
            "RESTORES": int(self.restores),
            "FORMS": sum(1 << registers.FORMS(form) for form in self.all_forms),
            "LENGTHS": sum(1 << _LENGTHS.index(n) for n in self.all_lengths),
        }

    @property
    def hardware(self) -> TopModule:
        modules = {f"pqb_{name}.sv": native_text(f"rtl/engine/pqb_{name}.sv") for name in _MODULES}
        sources = {"pqb_engine_pkg.sv": registers.sv_package()} | modules
        return TopModule("pqb_engine", sources, self.parameters)
