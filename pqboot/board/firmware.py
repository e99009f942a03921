"""The source files of a firmware that times some verifiers, and perhaps the user's driver."""

import hashlib
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from pqboot import reference
from pqboot.base.bundled import native_text
from pqboot.board.jobs import PROBE_IMAGE_BYTES, PROBES, DriverJob, Job, ProbeJob, VerifierJob
from pqboot.board.version import code_version
from pqboot.model.parameter_set import ParameterSet
from pqboot.model.primitives import Prehash
from pqboot.model.work import Hashes
from pqboot.rom import vectors
from pqboot.rom.design import Design, templates
from pqboot.rom.memory import PIECE_BYTES
from pqboot.rom.prefixes import prefixed
from pqboot.rom.simulator import Vector

_RUNNER = ("pqb_board.h", "pqb_board_jobs.h", "pqb_board.c")
_SHARED_NAME = re.compile(r"\b(?:pqb_board|PQB_BOARD|pqb_peripheral)_\w+")
# These unrolled hash functions are large, and are the same for any set. One copy serves all the
# probes, which would not otherwise fit in their flash.
_KERNEL_FILES = (
    *("sha256_speed.c", "sha256_thumb.S", "sha256_thumb1.S", "sha256_constants.c"),
    *("keccak_speed.c", "keccak_thumb.S"),
)
_KERNEL_NAME = re.compile(
    r"\bpqb_(sha256_(?:blocks?|words|start|k)|keccak1600(?:_blocks)?|shake256_block"
    r"|keccak_(?:rounds|interleave|deinterleave))\b"
)
_MOST_IMAGE_BYTES = 8192  # of a verifier that the user chose


class BootToTime(NamedTuple):
    """A verifier, and the signed image that it is timed on."""

    job: ProbeJob | VerifierJob
    design: Design
    vector: Vector


class _Entry(NamedTuple):
    """A pqb_board_job. Each input is the name of an array, with any offset."""

    job: Job
    function: str
    image: str
    image_bytes: int
    piece_bytes: int
    inputs: dict[str, str]


def render(name: str, **values: object) -> str:
    return templates("pqboot.board").get_template(f"{name}.jinja").render(values)


def _image(length: int) -> bytes:
    """Return an image that begins as every shorter one does, so that all can share one array."""
    return hashlib.shake_128(b"pqboot").digest(length)


@lru_cache(maxsize=16)
def _signed(chosen: ParameterSet, prehash: Prehash | None, length: int) -> tuple[Vector, int]:
    """Return a signed image, and the chain steps that its signature leaves to the verifier."""
    vector = vectors.specimen(chosen, _image(length), prehash)
    if not chosen.hash_based:
        return vector, 0
    message = vectors.message_of(chosen, vector)
    verdict = reference.verify(chosen, vector.public_key, vector.signature, message)
    return vector, chosen.steps_for(verdict.counters.signed_values)


def probe(name: str, cpu: str, optimize: str) -> BootToTime:
    design = Design.parse(PROBES[name], cpu, hardening="none", optimize=optimize)
    vector, steps = _signed(design.chosen, None, PROBE_IMAGE_BYTES)
    return BootToTime(ProbeJob(name, optimize, steps), design, vector)


def _whole_blocks(design: Design) -> int:
    """Return a length of image that is whole blocks, whose time is then that of so many bytes."""
    bill = design.chosen.verify_work(0, _MOST_IMAGE_BYTES)
    own = next(line.primitive for line in bill if isinstance(line, Hashes) and line.streamed)
    block_bytes = (design.prehash.primitive if design.prehash else own).block_bytes
    return _MOST_IMAGE_BYTES // block_bytes * block_bytes


def chosen_boot(design: Design, image_bytes: int | None = None) -> BootToTime:
    """Return the boot that times a verifier of the user's choice."""
    length, label = image_bytes or _whole_blocks(design), design.label
    vector, steps = _signed(design.chosen, design.prehash, length)
    options = str(label.optimize), label.hardening, label.prehash or "", label.peripheral or ""
    return BootToTime(VerifierJob(design.chosen.spec, *options, length, steps), design, vector)


def _verifier_files(design: Design, prefix: str, earlier: Sequence[BootToTime]) -> dict[str, str]:
    """Return the files of `rom export`, with probe.c as their caller in place of boot.c."""
    shared = {name for boot in earlier for name in boot.design.sources() if name in _KERNEL_FILES}
    files = {name: x for name, x in design.sources().items() if name not in {"boot.c", *shared}}
    if design.build.for_speed:
        files = {name: _KERNEL_NAME.sub(r"pqb_board_\1", text) for name, text in files.items()}
    files["probe.c"] = native_text("board/probe.c")
    return prefixed(files, prefix, keep=set(_SHARED_NAME.findall("".join(files.values()))))


def sources(cpu: str, boots: Sequence[BootToTime], hashes: Sequence[DriverJob]) -> dict[str, str]:
    """Return every file of a firmware that does these jobs, by name."""
    files = {name: native_text(f"board/{name}") for name in _RUNNER}
    lengths = [len(boot.vector.image) for boot in boots]
    lengths += [job.skew + job.message_bytes for job in hashes]
    arrays = {_image(max(lengths)): "image"}

    def array_of(data: bytes) -> str:
        return arrays.setdefault(data, f"bytes_{len(arrays)}")

    entries = []
    for number, (job, design, vector) in enumerate(boots, 1):
        files |= _verifier_files(design, f"p{number}", boots[: number - 1])
        claim = {"public_key": array_of(vector.public_key), "signature": array_of(vector.signature)}
        sizes = len(vector.image), PIECE_BYTES
        entries.append(_Entry(job, f"p{number}_probe", "image", *sizes, claim))
    for each in hashes:
        digest = hashlib.new(each.function, _image(each.skew + each.message_bytes)[each.skew :])
        answer = {"digest": array_of(digest.digest()), "digest_bytes": str(digest.digest_size)}
        sizes = each.message_bytes, each.message_bytes // each.updates
        entries.append(_Entry(each, "pqb_board_hash", f"image + {each.skew}", *sizes, answer))
    if hashes:
        files["pqb_board_driver.c"] = native_text("board/pqb_board_driver.c")
    if hashes or any(boot.design.share for boot in boots):
        files["peripheral.h"] = native_text("rom/verifier/peripheral.h")
    facts = {"arrays": arrays, "entries": entries, "cpu": cpu, "version": code_version()}
    return files | {"pqb_board_jobs.c": render("pqb_board_jobs.c", **facts)}
