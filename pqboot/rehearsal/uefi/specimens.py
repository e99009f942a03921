"""One stage's keys and lists, and its image in each form that the firmware is given."""

import warnings
from dataclasses import dataclass
from pathlib import Path

from pqboot.base.errors import InputError, about
from pqboot.base.text import read_bytes
from pqboot.containers import pe
from pqboot.containers.cautions import SigningWarning
from pqboot.containers.exporting import key
from pqboot.containers.signature_lists import siglist
from pqboot.containers.signing import sign
from pqboot.keys.cache import Effort
from pqboot.keys.system import system
from pqboot.model.parameter_set import ParameterSet
from pqboot.rehearsal.keyring import Keyring
from pqboot.rom.vectors import flipped

MOST_IMAGE_BYTES = 48 << 20  # QEMU's FAT disk holds 504 MiB, and gets nine copies
GOOD, REVOKED = "dual-signed.efi", "revoked-image.efi"

_X86_64, _APPLICATION = 0x8664, 10


def _table_start(image: bytes) -> int:
    layout = pe.layout_of(image)
    return layout.table if layout.table_bytes else len(image)


def table_of(image: bytes) -> bytes:
    return image[_table_start(image) :]


def with_table(image: bytes, table: bytes) -> bytes:
    """With these signatures in place of its own. Firmware does not read the checksum."""
    body, directory = bytearray(image[: _table_start(image)]), pe.layout_of(image).directory
    pe.DIRECTORY.pack_into(body, directory, len(body) if table else 0, len(table))
    return bytes(body) + table


def unsigned_application(path: Path) -> bytes:
    """A user's image, without signatures that the rehearsal's db would know nothing of."""
    image = read_bytes(path, MOST_IMAGE_BYTES)
    with about(path):
        layout = pe.layout_of(image) if image.startswith(pe.MAGIC) else None
        if not layout or (layout.machine, layout.subsystem) != (_X86_64, _APPLICATION):
            raise InputError("must be an EFI application for x86-64")
        return with_table(image, b"")


def _rebuilt(image: bytes, byte: int) -> bytes:
    """With another time stamp: it would run as well as ever, so only a check can stop it."""
    return flipped(image, pe.layout_of(image).time_stamp + byte)


@dataclass(frozen=True)
class SpecimenSigners:
    """The post-quantum key has three certificates: one trusted, one revoked and one unknown."""

    folder: Path
    effort: Effort

    def _key(self, certificate: str) -> Path:
        return self.folder / f"{certificate.partition('-')[0]}.key"

    def _certificate(self, name: str) -> Path:
        return self.folder / f"{name}.crt"

    def generate(self, chosen: ParameterSet, rsa: ParameterSet, test: bool) -> None:
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        system.create_private_folder(self.folder)
        keyring = Keyring(self.folder, self.effort, test)
        for name, each in (("platform", rsa), ("rsa", rsa), ("pq", chosen)):
            keyring.generate(name, each)
        for name in ("platform", "rsa", "pq", "pq-revoked", "pq-unknown"):
            output, subject = self._certificate(name), f"pqboot rehearsal {name}"
            key(self._key(name), export="certificate", output=output, subject=subject)

    def signed(self, image: bytes, *certificates: str) -> bytes:
        for name in certificates:
            draft, certificate = self.folder / "draft.efi", self._certificate(name)
            # No firmware needs to know the set: the rehearsal's own first stage verifies it.
            with warnings.catch_warnings(action="ignore", category=SigningWarning):
                sign(self._key(name), image, draft, container="pe", certificate=certificate)
            image = draft.read_bytes()
            draft.unlink()
        return image

    def specimens(self, image: bytes) -> dict[str, bytes]:
        """The good one is last, since a real image may never return."""
        rsa_only, pq_only = self.signed(image, "rsa"), self.signed(image, "pq")
        good, own = self.signed(rsa_only, "pq"), table_of(pq_only)
        # What someone who has broken RSA can make: any image, with an old post-quantum signature.
        forged = self.signed(_rebuilt(image, 0), "rsa")
        # The signature ends its entry, but for at most seven bytes of padding.
        spoilt = flipped(own, len(own) - 9)
        return {
            "tampered.efi": _rebuilt(good, 0),
            "tampered-rsa-forged.efi": with_table(forged, table_of(forged) + own),
            "pq-spoilt.efi": with_table(rsa_only, table_of(rsa_only) + spoilt),
            "rsa-only.efi": rsa_only,
            "pq-only.efi": pq_only,
            "unknown-certificate.efi": self.signed(rsa_only, "pq-unknown"),
            "revoked-certificate.efi": self.signed(rsa_only, "pq-revoked"),
            REVOKED: self.signed(_rebuilt(image, 1), "rsa", "pq"),
            GOOD: good,
        }

    def lists(self, folder: Path, revoked_image: bytes) -> dict[str, bytes]:
        """Writes NAME.esl for each variable, and returns their contents.

        Firmware that lacks a scheme refuses an update with such a certificate, but takes its hash.
        """
        paths = {name: folder / f"{name}.esl" for name in ("PK", "KEK", "db", "dbx")}
        platform, rsa, *pq = map(self._certificate, ("platform", "rsa", "pq", "pq-revoked"))
        for name in ("PK", "KEK"):
            siglist(output=paths[name], certificates=platform)
        siglist(output=paths["db"], certificates=rsa, certificate_hashes=pq)
        (draft := self.folder / "draft.efi").write_bytes(revoked_image)
        siglist(output=paths["dbx"], certificate_hashes=pq[1], images=draft)
        draft.unlink()
        return {name: path.read_bytes() for name, path in paths.items()}
