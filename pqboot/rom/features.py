"""What a boot ROM may ask of its verifier beyond verifying. See docs/boot-rom.md."""

from dataclasses import dataclass
from typing import Self

from pqboot.base.errors import InputError, quoted
from pqboot.base.numbers import Range

KEY_SLOTS = Range(0, 32)  # each has a bit in one word of revocations

SERIAL_READ, FUSES_WORD, FUSES_REVOKED = "pqb_serial_read", "pqb_fuses_word", "pqb_fuses_revoked"


def _flag(name: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise InputError(f"{name} = {quoted(value)}: must be true or false")
    return value


@dataclass(frozen=True)
class Features:
    serial: bool = False  # whether the key and the signature come through a read function
    key_slots: int = 0  # the hashes in fuses, against which it checks the key
    self_test: bool = False

    @classmethod
    def parse(cls, serial: bool, key_slots: int | str, self_test: bool) -> Self:
        slots = KEY_SLOTS.integer("key_slots", key_slots)
        return cls(_flag("serial", serial), slots, _flag("self_test", self_test))

    def __bool__(self) -> bool:
        return self != Features()

    @property
    def options(self) -> list[str]:
        """As a command line gives them."""
        words = ["--serial"] if self.serial else []
        words += ["--key-slots", str(self.key_slots)] if self.key_slots else []
        return [*words, "--self-test"] if self.self_test else words

    @property
    def drivers(self) -> list[str]:
        """The NAME of each NAME.h that the user writes a driver for."""
        wanted = {"serial": self.serial, "fuses": self.key_slots}
        return [name for name in wanted if wanted[name]]

    @property
    def driver_functions(self) -> list[str]:
        functions = {"serial": [SERIAL_READ], "fuses": [FUSES_WORD, FUSES_REVOKED]}
        return [function for name in self.drivers for function in functions[name]]

    @property
    def files(self) -> list[str]:
        """Those under native/ that it adds to a verifier."""
        stems = [*self.drivers, *(["self_test"] if self.self_test else [])]
        paths = [f"rom/verifier/{stem}.{suffix}" for stem in stems for suffix in "hc"]
        return [*paths, "rom/verifier/source.h" if self.serial else "core/source.h"]
