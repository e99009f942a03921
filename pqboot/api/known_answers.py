"""Known answers for any hash-based set, in ACVP's JSON. docs/cost-model.md has the fields."""

import hashlib
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pqboot import reference
from pqboot.base.errors import InputError, quoted
from pqboot.base.figures import count_text
from pqboot.base.outputs import check_replaceable, write_file
from pqboot.base.progress import progress_bar
from pqboot.model import work
from pqboot.model.catalog import SetLike, name_of, parameter_set
from pqboot.model.hash_based import HashBased
from pqboot.reference.acvp.cases import SEED_FIELDS

MOST_COMPRESSIONS = 1 << 36  # about half an hour
_MESSAGE_BYTES, _CONTEXT, _CACHE_DEPTH = (0, 32, 200), b"known answer", 16
_GENERATOR = "pqboot kat --make"


def _hex(value: object) -> object:
    return value.hex().upper() if isinstance(value, bytes) else value


def intermediate_values(chosen: HashBased, signed: reference.Signed) -> Any:
    """Return what a signer works out on its way, as JSON has it. Layers go from the bottom up."""
    pairs = zip(chosen.one_time_keys, signed.counters.signed_values, strict=True)
    layers: list[dict[str, object]] = [
        {"signedValue": value, "digits": key.digits(value)} for key, value in pairs
    ]
    found, of_layers = chosen.intermediate_values(signed.counters, signed.signature)
    for layer, more in zip(layers, of_layers, strict=False):
        layer.update(more)
    return json.loads(json.dumps({**found, "layers": layers}, default=_hex))


def _seed_fields(algorithm: str, seed: bytes, n: int) -> dict[str, bytes]:
    *whole, last = SEED_FIELDS[algorithm]
    return {key: seed[i * n :][:n] for i, key in enumerate(whole)} | {last: seed[len(whole) * n :]}


def _stream(chosen: HashBased, seed: bytes, label: str, length: int) -> bytes:
    """Return bytes that no other set or purpose gets from this seed."""
    return hashlib.shake_256(f"{chosen.spec} {label} ".encode() + seed).digest(length)


def _signing_cases(
    chosen: HashBased, key: reference.Key, seed: bytes, options: reference.Options
) -> Iterator[dict[str, Any]]:
    last = int(min(chosen.capacity, 2**64)) - 1
    for number, length in enumerate(_MESSAGE_BYTES):
        image = _stream(chosen, seed, f"message {number}", length)
        case: dict[str, Any] = {"message": image}
        context, index = _CONTEXT * (number if chosen.frames_message else 0), 0
        if chosen.frames_message:
            case |= {"signatureInterface": "external", "context": context}
        if chosen.stateful:
            case["q"] = index = (0, last // 3, last)[number]
        elif number:  # The first is deterministic.
            case["additionalRandomness"] = _stream(chosen, seed, f"opt_rand {number}", chosen.n)
        message = reference.frame(chosen, image, context)
        signed = reference.sign(key, message, index, 1, case.get("additionalRandomness"), options)
        values = intermediate_values(chosen, signed)
        yield case | {"signature": signed.signature, "intermediateValues": values}


def _verifying_cases(signed: dict[str, Any]) -> Iterator[dict[str, Any]]:
    kept = ("message", "signature", "signatureInterface", "context")
    valid, signature = {key: signed[key] for key in kept if key in signed}, signed["signature"]

    def flipped(data: bytes, at: int) -> bytes:
        return data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]

    yield valid | {"testPassed": True}
    changes = {
        "a bit of the message is flipped": {"message": flipped(signed["message"], 0)},
        "the signature is a byte short": {"signature": signature[:-1]},
    }
    for at in (3, len(signature) // 3, 2 * len(signature) // 3, len(signature) - 1):
        changes[f"byte {at} of the signature is changed"] = {"signature": flipped(signature, at)}
    for reason, change in changes.items():
        yield valid | change | {"testPassed": False, "reason": reason}


def _document(chosen: HashBased, seed: bytes, threads: int | None) -> dict[str, Any]:
    depth = min(_CACHE_DEPTH, chosen.top_height)
    signing = len(_MESSAGE_BYTES) * chosen.sign_work(chosen.steps().mean, 0, depth)
    if (needed := work.compressions(chosen.keygen_work() + signing)) > MOST_COMPRESSIONS:
        raise InputError(
            f"set = {name_of(chosen)!r}: its known answers take {count_text(needed)} compressions, "
            f"and at most {count_text(MOST_COMPRESSIONS)} are allowed; choose lower trees"
        )
    algorithm = str(chosen.native()["scheme"]).replace("_", "-")
    key_seed = _stream(chosen, seed, "key", reference.sizes(chosen).seed_bytes)
    with progress_bar("Making known answers", needed) as advance:
        options = reference.Options(threads, progress=advance)
        key = reference.keygen(chosen, key_seed, depth, options)
        signed = list(_signing_cases(chosen, key, seed, options))
    seeds, public = _seed_fields(algorithm, key_seed, chosen.n), {"pk": key.public_key}
    secret = seeds if chosen.stateful else {"sk": key_seed + key.cache[: chosen.n]}
    by_mode = {
        "keyGen": ({}, [seeds | public]),
        "sigGen": (secret | public, signed),
        "sigVer": (public, list(_verifying_cases(signed[-1]))),
    }
    groups, numbers = [], iter(range(1, 100))
    for group, (mode, (shared, cases)) in enumerate(by_mode.items(), 1):
        tests = [{"tcId": next(numbers), **case} for case in cases]
        head = {"tgId": group, "mode": mode, "parameterSet": name_of(chosen)}
        groups.append({**head, **shared, "tests": tests})
    head = {"generator": _GENERATOR, "seed": seed, "algorithm": algorithm, "mode": "all"}
    return {**head, **({"note": chosen.caution} if chosen.caution else {}), "testGroups": groups}


def _is_own(path: Path) -> bool:
    with path.open("rb") as file:
        return f'"generator": "{_GENERATOR}"'.encode() in file.read(100)


def make_known_answers(name: SetLike, seed: str | bytes, path: Path, threads: int | None) -> None:
    if not (chosen := (named := parameter_set(name)).hash_based):
        raise InputError(
            f"set = {name_of(named)!r}: must be hash-based, since the C reference signs no other"
        )
    chosen.native()  # A set that has no C is refused here.
    if isinstance(seed, str):
        if not re.fullmatch(r"([0-9a-f]{2})+", digits := seed.strip().lower().removeprefix("0x")):
            raise InputError(
                f"seed = {quoted(seed)}: must be whole bytes in hexadecimal, like 00ff"
            )
        seed = bytes.fromhex(digits)
    if path.suffix.lower() == ".gz":
        raise InputError(f"{path}: the file is plain JSON, so give a name that does not end in .gz")
    check_replaceable(path, _is_own)
    text = json.dumps(_document(chosen, seed, threads), indent=1, default=_hex)
    # A list of digits reads best on one line.
    text = re.sub(r"\[[\d,\s]+\]", lambda found: json.dumps(json.loads(found[0])), text)
    write_file(path, text + "\n")
