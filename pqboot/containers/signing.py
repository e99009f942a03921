"""`sign`: a raw signature, or one in a container."""

from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from pqboot import keys
from pqboot.base.errors import InputError, Refused, one_of, quoted
from pqboot.containers import drafting, reading
from pqboot.containers.cautions import announce, weak_digest, weak_key
from pqboot.containers.checking import check_bare
from pqboot.containers.drafting import CONTAINERS, Settings, SigningJob
from pqboot.containers.holders import Holder, Manner
from pqboot.containers.hybrids import ClassicalHalf
from pqboot.containers.sealing import check_not_newer, hand_over, seal
from pqboot.keys import Signature, classical, durable
from pqboot.keys.cache import Progress, silent
from pqboot.keys.protocols import Data, Framing, RawSignature
from pqboot.keys.signature_files import check_apart
from pqboot.keys.signer import regular_file
from pqboot.model.catalog import SetLike
from pqboot.model.primitives import find_prehash


def _raw(
    holder: Holder, image: Data, output: Path | None, settings: Settings, manner: Manner
) -> Signature:
    prehash = find_prehash(settings.prehash) if settings.prehash else None
    announce(cautions := weak_key(holder.public) + weak_digest(holder.chosen, prehash))
    if holder.counted:
        return keys.sign(
            holder.counted,
            image,
            output,
            context=settings.context,
            prehash=settings.prehash,
            internal=settings.internal,
            rapid=settings.rapid,
            **manner._asdict(),
        )
    if settings.rapid:
        raise InputError(
            f"rapid = {quoted(settings.rapid)}: only LMS and XMSS have rapid signatures"
        )
    framing = Framing(settings.context, prehash, settings.internal)
    made = _raw_uncounted(holder, image, output, framing, manner)
    return replace(made, note="; ".join(filter(None, (made.note, *cautions))) or None)


def _raw_uncounted(
    holder: Holder, image: Data, output: Path | None, framing: Framing, manner: Manner
) -> Signature:
    """With a PKCS #8 key. Its signatures have no mark, so only one on this image is replaced."""

    def is_valid(signature: bytes) -> bool:
        return bool(
            check_bare(holder.chosen, holder.public, RawSignature(signature), image, framing).valid
        )

    def is_earlier(path: Path) -> bool:
        return path.stat().st_size == size and is_valid(path.read_bytes())

    size = holder.chosen.signature_bytes if holder.chosen else holder.author().signature_bytes
    with durable.reserved(output, size, is_earlier) if output else nullcontext() as publish:
        made = holder.sign(image, framing, manner)
        if manner.dry_run:
            return made
        if library := holder.public.library:
            made = holder.uncounted(classical.as_pair(library, made.signature))
        if not is_valid(made.signature):
            raise Refused(
                "the new signature did not verify, and was destroyed; did the image change?"
            )
        if publish:
            publish(made.signature)
    return made


def check_route(has_key: bool, to_be_signed: bool, signature: Data | None, manner: Manner) -> None:
    """A signature is made here, asked for, or brought: one of the three."""
    if to_be_signed and signature is not None:
        raise InputError("to_be_signed and signature are two steps; give one at a time")
    if has_key and (to_be_signed or signature is not None):
        raise InputError(
            "to_be_signed and signature are for a key that is elsewhere, such as in an HSM; give "
            "its public key with --public-key, in place of --key"
        )
    if not has_key and not to_be_signed and signature is None:
        raise InputError(
            "key: give a private key, or a public key with --to-be-signed and then with --signature"
        )
    if not has_key and (str(manner.trials) != "1" or manner.deterministic):
        raise InputError(
            "trials and deterministic are for a private key that is given with --key, and not for "
            "a key in an HSM"
        )


def brought(signature: Data | None) -> bytes | None:
    if signature is None:
        return None
    if not isinstance(found := reading.read_signature(signature, b""), bytes):
        raise InputError(
            "signature: must be the bare signature that the HSM made, and not a CMS file"
        )
    return found


def _second(settings: Settings, to_be_signed: bool) -> ClassicalHalf | None:
    """The classical half of a hybrid. Its signature too is made here, asked for, or brought."""
    if settings.hybrid_key is None:
        return None
    given = brought(settings.hybrid_signature)
    second = ClassicalHalf.load(settings.hybrid_key, given, settings.rsa_pss)
    if given is not None and (to_be_signed or not second.is_elsewhere):
        raise InputError(
            "hybrid_signature: is the second step for a key that is elsewhere; give it with that "
            "key's public key in --hybrid-key, and without --to-be-signed"
        )
    if given is None and second.is_elsewhere and not to_be_signed:
        raise InputError(
            "hybrid_key: is a public key; give the private one, or use --to-be-signed and then "
            "--hybrid-signature"
        )
    return second


def sign(
    key: str | Path | None,
    image: Data,
    output: str | Path | None = None,
    *,
    container: str = "raw",
    context: bytes = b"",
    prehash: str | None = None,
    internal: bool = False,
    trials: int | str = 1,
    rapid: str | None = None,
    deterministic: bool = False,
    certificate: Data | None = None,
    attached: bool = False,
    image_version: int | str | None = None,
    header_bytes: int | str | None = None,
    security_counter: int | str | None = None,
    load_address: int | str | None = None,
    digest: str | None = None,
    timestamp: int | str | None = None,
    image_type: int | str | None = None,
    hybrid_key: Data | None = None,
    hybrid_signature: Data | None = None,
    rsa_pss: bool = False,
    public_key: Data | None = None,
    set: SetLike | None = None,
    to_be_signed: bool = False,
    signature: Data | None = None,
    dry_run: bool = False,
    threads: int | None = None,
    progress: Progress = silent,
) -> Signature:
    """Signs `image`, which is bytes or a file, and writes the signature or the signed image.

    `key` is from `keygen`, or a PKCS #8 file. For a key in an HSM, give `public_key` in its place:
    first with `to_be_signed`, and then with the `signature` that comes back. The result's
    `container` holds what is written, unless that is a raw signature. `hybrid_key` adds a classical
    signature to a wolfBoot image. docs/signing.md, docs/containers.md and docs/bootloaders.md have
    the other settings.

    A SigningWarning comes before anything is signed, and `dry_run` stops at that point. Raises
    Refused when the key is used up.

    >>> import tempfile
    >>> from pqboot import keygen, verify
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     public_key = keygen("LMS256H5W4", f"{folder}/rom.key").public_key
    ...     signed = sign(f"{folder}/rom.key", b"code", container="wolfboot", digest="SHA2-384")
    >>> signed, verify(public_key=public_key, image=signed.container).valid
    (Signature(name='LMS256H5W4', index=0, left=31), True)
    """
    container = one_of("container", container, CONTAINERS)
    target = None if output is None else Path(output)
    settings = Settings(
        context=context,
        prehash=prehash,
        internal=internal,
        rapid=rapid,
        certificate=certificate,
        attached=attached,
        image_version=image_version,
        header_bytes=header_bytes,
        security_counter=security_counter,
        load_address=load_address,
        digest=digest,
        timestamp=timestamp,
        image_type=image_type,
        hybrid_key=hybrid_key,
        hybrid_signature=hybrid_signature,
        rsa_pss=rsa_pss,
    )
    settings.check_taken_by(container)
    manner = Manner(trials, deterministic, threads, progress, dry_run)
    second = _second(settings, to_be_signed)
    # The first step may be for the classical half alone, with the post-quantum key at hand.
    is_for_second = key is not None and second is not None and second.is_elsewhere
    check_route(key is not None, to_be_signed and not is_for_second, signature, manner)
    if dry_run and (key is None or to_be_signed):
        raise InputError("dry_run: is for signing with --key; the two steps spend nothing here")
    if key is not None and (public_key is not None or set is not None):
        raise InputError(
            "public_key and set are for a key that is elsewhere, such as in an HSM; leave them "
            "out when you give a private key"
        )

    image_path = regular_file(image)
    if target:
        check_apart(target, image_path)
    given, source = brought(signature), certificate if public_key is None else public_key
    if key is not None:
        holder = Holder.of_private(Path(key))
    elif source is None or container == "raw":
        raise InputError(
            "a key that is elsewhere, such as in an HSM, needs --public-key or --certificate, and "
            "a --container other than raw"
        )
    else:
        holder = Holder.of_public(source, set, given or b"")
    if reading.is_image(image):  # any other file may be too large to hold in memory
        check_not_newer(holder, {"the file to sign": image})
    if container == "raw":
        return _raw(holder, image, target, settings, manner)

    at_hand = [key, hybrid_key if second and not second.is_elsewhere else None]
    files = [Path(each) for each in at_hand if isinstance(each, str | Path)]
    author = holder.author(bare_lms=container == "mcuboot")
    job = SigningJob(image, author, settings, second, files, to_be_signed)
    order = replace(drafting.order(container, job), output=target)
    if to_be_signed:
        return hand_over(order, holder)
    return seal(order, holder, given, manner, [] if certificate is None else [certificate])
