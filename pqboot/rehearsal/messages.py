"""What a stage signs: its image under a security version, or a digest or manifest of that.

Version 0 is signed as the bare image, which is all that the first release signed. Any other is
signed as a header and then the image. No image of version 0 may begin like a header, or one
signature would serve for two different images.
"""

import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pqboot.base.numbers import Range
from pqboot.keys.framing import Data, Framing, digest_of_data
from pqboot.model.parameter_set import ParameterSet
from pqboot.plan import Stage
from pqboot.rehearsal.package import Package, read_part

VERSIONS = Range(0, 2**32 - 1)
_MARK = b"pqboot svn\0\0"


def header(version: int) -> bytes:
    """
    >>> header(0), header(258)[-4:].hex(), len(header(258))
    (b'', '00000102', 16)
    """
    return _MARK + version.to_bytes(4) if version else b""


def is_ambiguous(image: Path, version: int) -> bool:
    with image.open("rb") as file:
        return not version and file.read(len(_MARK)) == _MARK


def claimed(package: Package) -> int | None:
    """What the package says, which only its signature can confirm. None if it is unreadable."""
    if (text := read_part(package.version)) is None:
        return 0
    if not re.fullmatch(rb"\d{1,10}\s*", text) or int(text) > VERSIONS.most:
        return None
    return int(text)


@contextmanager
def _covered(stage: Stage, image: Path, version: int) -> Iterator[Path]:
    """A file, since an image may be too large to hold. Zeros stand in for a target's header."""
    if not (before := len(header(version)) + stage.hashed_bytes - stage.image_bytes):
        yield image
        return
    with tempfile.TemporaryDirectory(prefix="pqboot-") as folder:
        path = Path(folder, "covered")
        with path.open("wb") as joined, image.open("rb") as source:
            joined.write(header(version))
            joined.truncate(before)
            joined.seek(before)
            shutil.copyfileobj(source, joined)
        yield path


@contextmanager
def message(stage: Stage, image: Path, version: int) -> Iterator[Data]:
    """What each signer and verifier is given. A manifest is the digest, and then zeros."""
    with _covered(stage, image, version) as covered:
        if stage.digest is None:
            yield covered
            return
        yield digest_of_data(stage.digest, covered).ljust(stage.message_bytes, b"\0")


def framed(stage: Stage, chosen: ParameterSet, message: Data) -> tuple[Data, Framing]:
    """RSA and ECDSA sign a digest of their own. Ed25519 takes a pre-hash as its message."""
    if chosen.post_quantum:
        return message, Framing(prehash=stage.verifier_prehash)
    if chosen.scheme == "ed25519" and stage.verifier_prehash:
        return digest_of_data(stage.verifier_prehash, message), Framing()
    return message, Framing()
