"""What a key has left."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Self, TypeAlias

from pqboot.base.errors import InputError
from pqboot.base.records import Field, Name, counted, estimated
from pqboot.keys import cache, state
from pqboot.keys.keyfile import WHOLE, PrivateKey
from pqboot.keys.system import system
from pqboot.model.catalog import counted_bits, name_of
from pqboot.model.parameter_set import ParameterSet
from pqboot.model.primitives import Prehash

Left: TypeAlias = Annotated[int | None, Field("Signatures left")]  # None without a count
Note: TypeAlias = Annotated[str | None, Field("Note")]
# The lines of a bootloader's configuration that a key or an image needs.
BuildSettings: TypeAlias = Annotated[str | None, Field("Build settings")]
_OPEN_TO_OTHERS = f"other users have access to the key file; {system.HOW_TO_MAKE_PRIVATE}"


def joined_notes(*notes: str | None) -> str | None:
    return "; ".join(filter(None, notes)) or None


@dataclass(frozen=True)
class KeyStatus:
    """A key file at one moment. Nothing here is secret."""

    name: Name
    key: Annotated[str, Field("Key")]
    signatures: Annotated[int | None, Field("Signatures")]
    used: Annotated[int | None, Field("Signatures used")]
    left: Left
    next_index: Annotated[int | None, Field("Next index")]
    security_bits: Annotated[float | None, estimated("Classical bits")]  # with its budget spent
    module: Annotated[str | None, Field("Module")]
    cache_bytes: Annotated[int | None, counted("Cache", "bytes")]  # None until it is rebuilt
    public_key: Annotated[bytes, Field("Public key")]  # empty until a module has joined the others
    note: Note
    keygen_compressions: Annotated[int | None, counted("Make key", "compressions")] = None
    build_settings: BuildSettings = None

    def __repr__(self) -> str:
        return f"KeyStatus(name={self.name!r}, used={self.used}, left={self.left})"

    @classmethod
    def uncounted(cls, path: Path, name: str, bits: float | None, public_key: bytes) -> Self:
        """Of a PKCS #8 file."""
        note = _OPEN_TO_OTHERS if system.is_open_to_others(path) else None
        return cls(name, str(path), None, None, None, None, bits, None, None, public_key, note)

    @classmethod
    def of(cls, path: Path, private: PrivateKey, used_by_copies: int = 0) -> Self:
        """An old copy is shown with the ledger's count, and with no next index."""
        nodes, notes = cache.load(path, private), cautions(path, private)
        used = max(private.used, used_by_copies)
        if is_old := used > private.used:
            notes.append(
                f"the file is an old copy, whose own count is {private.used:,}, and cannot sign; "
                "see --skip-to"
            )
        return cls(
            name=name_of(private.chosen),
            key=str(path),
            signatures=private.signatures,
            used=used,
            left=max(private.signatures - used, 0),
            next_index=None if is_old else private.next_index,
            security_bits=counted_bits(private.chosen, private.signatures),
            module=None if private.module == WHOLE else str(private.module),
            cache_bytes=len(nodes) if nodes else None,
            public_key=private.public_key,
            note=joined_notes(*notes),
        )


def cautions(path: Path, private: PrivateKey) -> list[str]:
    found = (
        (private.test, "the key is for tests only"),
        (not private.public_key, "the module cannot sign until it has joined the others"),
        (system.is_open_to_others(path), _OPEN_TO_OTHERS),
    )
    of_the_set = [private.chosen.caution] if private.chosen.caution else []
    return [caution for applies, caution in found if applies] + of_the_set


def weak_digest(
    chosen: ParameterSet | None, digest: Prehash | None, signatures: int = 1
) -> str | None:
    """The caution for a digest whose collisions are easier to find than a forgery by the set."""
    if chosen and digest and digest.collision_bits < counted_bits(chosen, signatures):
        return f"collisions in {digest.name} limit security to {digest.collision_bits} bits"
    return None


def status_of(path: Path) -> KeyStatus:
    """What a key of pqboot's own has left, going by its file and by the ledger."""
    private = state.load(path)
    try:
        private, used_by_copies = state.load_with_ledger(path)
    except (OSError, InputError) as error:
        status = KeyStatus.of(path, private)
        doubt = f"the key cannot sign until its ledger can be read ({error})"
        return replace(status, next_index=None, note=joined_notes(status.note, doubt))
    return KeyStatus.of(path, private, used_by_copies)
