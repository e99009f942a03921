"""`key`: what a key has left, and its public half as other tools read it."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from pqboot.base.errors import InputError, one_of, quoted
from pqboot.base.numbers import Range
from pqboot.base.private_keys import is_private_key
from pqboot.base.text import Files, paths_of
from pqboot.containers import armor, certificates, private_keys, reading, wolfboot, wolfboot_build
from pqboot.containers.cautions import announce, lacking_set
from pqboot.containers.holders import Holder
from pqboot.containers.public_keys import PublicKey, to_spki
from pqboot.containers.sealing import Order, hand_over, is_only_key_in, seal
from pqboot.containers.signing import brought, check_route
from pqboot.keys import durable, state, subtrees
from pqboot.keys.cache import Effort, Progress, silent
from pqboot.keys.framing import Data
from pqboot.keys.key_hash import key_hash
from pqboot.keys.keyfile import PUBLIC, beside
from pqboot.keys.signer import Manner
from pqboot.keys.status import KeyStatus, joined_notes, status_of
from pqboot.model import type_codes
from pqboot.model.catalog import SetLike, counted_bits, entries, name_of, parameter_set

FORMS = ("pem", "der", "c", "certificate", "raw", "hash", "mcuboot", "wolfboot")
_IDENTIFIER = re.compile(r"[A-Za-z_]\w{0,62}", re.ASCII)
_INDICES = Range(0, 2**64)


def _holder(path: Path, set: SetLike | None, signature: bytes | None) -> Holder:
    if not is_private_key(path):
        return Holder.of_public(path, set, signature or b"")
    if set is not None:
        raise InputError(
            "set: is for a public key that does not identify its parameter set; a private key "
            "does, so leave set out"
        )
    return Holder.of_private(path)


class Export(NamedTuple):
    """A key in some form, and what its user needs to know."""

    content: bytes
    note: str | None = None
    build_settings: str | None = None


def _for_wolfboot(holder: Holder) -> Export:
    """wolfBoot's keygen cuts or pads a key of any other size without a word."""
    if holder.public.library:
        kind = wolfboot.classical_type(holder.public)
        lines: list[str] | None = wolfboot_build.for_second_key(kind)
        cautions = []
    else:
        author = holder.author()
        kind = wolfboot.post_quantum_type(author)
        assert author.chosen
        lines = wolfboot_build.for_key(author.chosen, kind)
        cautions = lacking_set("wolfboot", author.chosen)
    if lines is None:
        raise InputError(
            f"export = wolfboot: wolfBoot cannot be built for {holder.name}. Its LMS and XMSS use "
            "SHA-256 with n = 32, and the levels of its HSS are all alike"
        )
    announce(cautions)
    notes = f"import it with wolfBoot's `keygen --{kind.setting.lower()} -i FILE`", *cautions
    return Export(wolfboot.stored_key(holder.public), "; ".join(notes), "\n".join(lines))


def _for_mcuboot(holder: Holder) -> Export:
    author = holder.author(bare_lms=True)
    if not author.chosen or author.chosen.scheme != "lms":
        raise InputError(f"export = mcuboot: is for LMS of one level, not {holder.name}")
    announce(cautions := lacking_set("mcuboot", author.chosen))
    notes = (
        "make it a C array with `imgtool getpub -k FILE`, from MCUboot's pull request 2707",
        *cautions,
    )
    return Export(armor.pem("MCUBOOT LMS PUBLIC KEY", author.key.raw), "; ".join(notes))


def _as_its_verifier_takes_it(holder: Holder, set: SetLike | None) -> Holder:
    """One LMS tree has two forms of key, and a public file may hold either, whichever was made."""
    trees = holder.chosen.hash_based if holder.chosen else None
    if holder.is_at_hand or not trees or not (bare := type_codes.one_level(trees, hss=False)):
        return holder
    if set is None:
        raise InputError(
            "set is missing: one LMS tree has two forms of key, with different hashes. Give the "
            f"verifier's set, {name_of(bare)} or {name_of(holder.author().chosen or trees)}"
        )
    author = holder.author(bare_lms=parameter_set(set).scheme == "lms")
    return replace(holder, public=author.key, chosen=author.chosen)


def _for_fuses(holder: Holder) -> Export:
    if not holder.chosen or not holder.chosen.post_quantum:
        raise InputError(
            f"export = hash: is for pqboot's own verifier, which does not take {holder.name}"
        )
    digest, primitive = key_hash(holder.chosen, holder.public.raw), holder.chosen.key_hash[0]
    return Export(digest, f"burn its {primitive.name} hash into a slot: {digest.hex()}")


def _other_forms(holder: Holder, content: bytes) -> str | None:
    """A note for a general form of a key that a bootloader takes only in a form of its own."""
    if not holder.chosen:
        return None
    advice = []
    is_stored_form = content == wolfboot.stored_key(holder.public)
    if not (is_stored_form or lacking_set("wolfboot", holder.author().chosen)):
        advice.append("wolfBoot needs --export wolfboot, not this form")
    if not lacking_set("mcuboot", holder.author(bare_lms=True).chosen):
        advice.append("MCUboot needs --export mcuboot, not this form")
    return "; ".join(advice) or None


def _encoded(holder: Holder, form: str, symbol: str) -> Export:
    key = holder.public
    if form == "wolfboot":
        return _for_wolfboot(holder)
    if form == "mcuboot":
        return _for_mcuboot(holder)
    if form == "hash":
        return _for_fuses(holder)
    if form == "raw":
        content = key.raw
    elif form == "c":
        said = f"The public key of {holder.name}", holder.caution
        content = armor.c_array(symbol, ". ".join(filter(None, said)), key.raw)
    else:
        spki = to_spki(key, holder.chosen)
        content = spki if form == "der" else armor.pem("PUBLIC KEY", spki)
    return Export(content, _other_forms(holder, content))


def _is_export_of(key: PublicKey, path: Path) -> bool:
    """A certificate holds more than the key."""
    with suppress(InputError):
        return is_only_key_in(path, key) and not reading.read_signed_file(path)
    return False


def _status(path: Path, holder: Holder) -> KeyStatus:
    if holder.counted:
        return status_of(path)
    chosen = holder.chosen or next((x for x in entries() if name_of(x) == holder.name), None)
    bits = counted_bits(chosen, 1) if chosen else None
    status = KeyStatus.uncounted(path, holder.name, bits, holder.public.raw)
    return (
        status if holder.stateless else replace(status, security_bits=None, note=holder.public.note)
    )


def _export(path: Path, holder: Holder, output: Path, form: str, symbol: str) -> KeyStatus:
    content, note, build_settings = _encoded(holder, form, symbol)
    durable.write(
        output,
        content,
        lambda each: reading.holds(each, content) or _is_export_of(holder.public, each),
    )
    status = _status(path, holder)
    return replace(status, note=joined_notes(status.note, note), build_settings=build_settings)


def key(
    path: str | Path,
    *,
    join: Files = (),
    publish: bool = False,
    skip_to: int | str | None = None,
    export: str | None = None,
    output: str | Path | None = None,
    subject: str | None = None,
    symbol: str | None = None,
    set: SetLike | None = None,
    to_be_signed: bool = False,
    signature: Data | None = None,
    progress: Progress = silent,
) -> KeyStatus:
    """What the key in `path` has left.

    `join` gives a module the .root files of the others, and writes KEY.pub. `publish` writes a
    lost KEY.pub or KEY.root again. `skip_to` moves a stateful key forward to that index, which is
    the way on for one that was restored from a backup. `export` writes the public key to
    `output`, for "wolfboot" or "mcuboot", or as "pem", "der", "c", "certificate" or "raw"; `path`
    may then be a public key too. A certificate spends a signature. With "hash" it writes the bytes
    that stand for the key in fuses.

    >>> import tempfile
    >>> from pqboot import keygen
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = keygen("LMS256H5W4", f"{folder}/rom.key")
    ...     key(f"{folder}/rom.key", export="certificate", output=f"{folder}/rom.crt")
    KeyStatus(name='LMS256H5W4', used=1, left=31)
    """
    path, join = Path(path), paths_of(join)
    if export is not None:
        if output is None or join or publish or skip_to is not None:
            raise InputError(
                "export: needs an output file, given with -o, and cannot be combined with join, "
                "publish or skip_to"
            )
        form, given = one_of("export", export, FORMS), brought(signature)
        if symbol is not None and (form != "c" or not _IDENTIFIER.fullmatch(symbol)):
            raise InputError(f"symbol = {quoted(symbol)}: must be a C identifier, with export = c")
        holder = _holder(path, set, given)
        if form == "hash" or (form in ("raw", "c") and set is not None):
            holder = _as_its_verifier_takes_it(holder, set)
        if form == "certificate":
            manner, author = Manner(Effort(progress=progress)), holder.author()
            check_route(holder.is_at_hand, to_be_signed, signature, manner)
            order = Order("certificate", author, certificates.draft(author, subject), Path(output))
            if to_be_signed:
                status, asked = _status(path, holder), hand_over(order, holder)
                return replace(status, note=joined_notes(status.note, asked.note))
            seal(order, holder, given, manner)
            return _status(path, holder)
        if subject is not None or to_be_signed or given is not None:
            raise InputError("subject, to_be_signed and signature are for export = certificate")
        return _export(path, holder, Path(output), form, symbol or "pqboot_public_key")
    if to_be_signed or any(each is not None for each in (output, subject, symbol, set, signature)):
        raise InputError(
            "output, subject, symbol, set, to_be_signed and signature go with export; add "
            "--export, or leave them out"
        )
    if private_keys.is_own(path):
        if join:
            subtrees.join(path, join)
        if skip_to is not None:
            state.skip_to(path, _INDICES.integer("skip_to", skip_to))
        if join or publish:
            subtrees.publish(path, state.load(path))
        return status_of(path)
    if skip_to is not None:
        raise InputError(f"skip_to: is for LMS, HSS and XMSS keys; {path} has no index")
    if join:
        raise InputError(
            f"{path}: only a module of an LMS tree can join others; `pqboot keygen --module` makes "
            "one"
        )
    holder = Holder.of_private(path)
    if publish:
        raw = holder.public.raw
        durable.write(beside(path, PUBLIC), raw, lambda each: reading.holds(each, raw), owner=path)
    return _status(path, holder)
