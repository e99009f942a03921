"""Bytes written as text: PEM, a C array, hexadecimal or base64."""

import base64
import re
from collections.abc import Collection
from typing import NamedTuple

from pqboot.base.errors import InputError

_PEM = re.compile(r"-----BEGIN ([^\r\n]{1,100}?)-----([^-]*)(-----END \1-----)?", re.IGNORECASE)
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|//[^\n]*|\\\r?\n", re.DOTALL)
_ARRAY = re.compile(r"[{\[]([^{}\[\],]*+,[^{}\[\]]*+)[}\]]")  # the innermost, with several members
_NUMBER = re.compile(r"(0x[0-9a-f]{1,8}|0[0-7]{0,11}|[1-9]\d{0,9})(?:u8|u32|ul|u)?", re.IGNORECASE)
_BYTES_IN_A_ROW = 12


class ArmorBlock(NamedTuple):
    data: bytes
    form: str  # "raw", "pem", "c", "hex" or "base64"
    label: str = ""
    note: str | None = None


def _text(data: bytes) -> str | None:
    """A raw key of 32 random bytes is printable once in 2^44."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return None
    return text if "".join(text.split()).isprintable() else None


def _base64(text: str) -> bytes:
    digits = "".join(text.split()).rstrip("=")
    try:
        return base64.b64decode(digits + "=" * (-len(digits) % 4), altchars="-_", validate=True)
    except ValueError:
        raise InputError(
            "is text, but not PEM, a C array, hexadecimal or base64; a hexadecimal or base64 file "
            "must hold nothing else, such as a title"
        ) from None


def _pem(match: re.Match[str]) -> ArmorBlock:
    label = match[1].upper()
    try:
        if match[3]:
            return ArmorBlock(_base64(match[2]), "pem", label)
    except InputError:
        raise InputError(f"its {label} is damaged: that is not base64") from None
    raise InputError(
        f"its {label} is encrypted, damaged or cut short: no END line follows its base64"
    )


def _number(member: str) -> int:
    if not (match := _NUMBER.fullmatch(member)):
        raise InputError(f"its array has the member {member[:20]!r}, which is not a number")
    digits = match[1].lower()
    return int(digits, 16 if "x" in digits else 8 if digits.startswith("0") else 10)


def _array(members: str) -> ArmorBlock:
    numbers = [_number(each.strip()) for each in members.strip().removesuffix(",").split(",")]
    if max(numbers) < 1 << 8:
        return ArmorBlock(bytes(numbers), "c")
    if not 1 << 16 <= max(numbers) < 1 << 32:
        raise InputError("its array must be of bytes, or of 32-bit words")
    words = b"".join(number.to_bytes(4, "little") for number in numbers)
    return ArmorBlock(words, "c", note="the array's 32-bit words were read as little-endian")


def unarmored(data: bytes) -> list[ArmorBlock]:
    """What a file holds, which is itself if it is not text.

    >>> unarmored(b"static const uint8_t key[2] = {0x01, 255};")[0].data
    b'\\x01\\xff'
    >>> unarmored(b"01:FF\\r\\n")[0][:2], unarmored(b"Af8=")[0][:2]
    ((b'\\x01\\xff', 'hex'), (b'\\x01\\xff', 'base64'))
    """
    if not (text := _text(data)):
        return [ArmorBlock(data, "raw")]
    if blocks := [_pem(match) for match in _PEM.finditer(text)]:
        if re.search("---(BEGIN|END) ", _PEM.sub("", text)):
            raise InputError("one of its PEM blocks is damaged: a BEGIN or END line stands alone")
        return blocks
    if "," in text and (arrays := _ARRAY.findall(_COMMENT.sub(" ", text))):
        return [_array(members) for members in arrays]
    if re.fullmatch(r"\s*(?:0[xX]\w+\s*,\s*)+(?:0[xX]\w+\s*)?", text):
        return [_array(text)]
    digits = re.sub(r"\b0[xX]|\\x|[\s:,\"'-]", "", text)
    if re.fullmatch("[0-9a-fA-F]*", digits):
        if len(digits) % 2:
            raise InputError(
                f"has {len(digits):,} hexadecimal digits, and must have an even number"
            )
        return [ArmorBlock(bytes.fromhex(digits), "hex")]
    return [ArmorBlock(_base64(text), "base64")]


def text_beside(data: bytes, labels: Collection[str]) -> str:
    """What a text file holds apart from white space and the PEM blocks that have these labels.

    >>> text_beside(b"reboot\\n" + pem("CMS", b"signed"), ["CMS"])
    'reboot'
    """
    text, form = _text(data) or "", unarmored(data)[0].form
    if form == "pem":
        return _PEM.sub(lambda block: "" if block[1].upper() in labels else block[0], text).strip()
    return _ARRAY.sub("", text).strip() if form == "c" else ""


def pem(label: str, data: bytes) -> bytes:
    """RFC 7468"""
    digits = base64.b64encode(data).decode()
    lines = (digits[start : start + 64] for start in range(0, len(digits), 64))
    return "\n".join((f"-----BEGIN {label}-----", *lines, f"-----END {label}-----\n")).encode()


def c_array(name: str, about: str, data: bytes) -> bytes:
    rows = (data[start : start + _BYTES_IN_A_ROW] for start in range(0, len(data), _BYTES_IN_A_ROW))
    body = "".join("   " + "".join(f" 0x{byte:02x}," for byte in row) + "\n" for row in rows)
    head = f"/* {about} */\n#include <stdint.h>\n\nconst uint8_t {name}[{len(data)}]"
    return f"{head} = {{\n{body}}};\n".encode()
