"""The C reference against the NIST, RFC and third-party files under PQBOOT_VECTORS."""

import re

import pytest
from vectors import public, records, text_of

from pqboot import reference
from pqboot.api.kat import kat_records
from pqboot.model.catalog import parameter_set
from pqboot.model.lms import Lms
from pqboot.model.primitives import find_prehash
from pqboot.reference.primitives import digest, permute

unhex = bytes.fromhex
FAMILIES = [("sha256", 32), ("sha256", 24), ("shake256", 32), ("shake256", 24)]


def slh_key(chosen, secret):
    return reference.Key(chosen, secret[: -chosen.n], secret[-chosen.n :], secret[2 * chosen.n :])


def slh_set(path):
    return parameter_set("SLH-DSA-" + re.search(r"(?i)(sha2|shake)-\d+[sf]", path.name)[0])


def hss_set(types):
    hash_name, n = FAMILIES[types[0][0] // 5 - 1]
    heights = tuple(5 * (lms % 5 + 1) for lms, _ in types)
    return Lms(hash_name, n, heights, tuple(1 << (ots - 1) % 4 for _, ots in types), hss=True)


def types_at(data, offset):
    return int.from_bytes(data[offset : offset + 4]), int.from_bytes(data[offset + 4 : offset + 8])


@pytest.mark.parametrize("path", public("*/*/[LMS]*.json.gz") + public("*/*/*.prompt.json.gz"))
def test_acvp(path):
    [record] = kat_records([path], threads=1)
    assert record.failed == 0
    assert record.passed or (record.skipped and "slow key generation" in record.reason)


@pytest.mark.parametrize("path", public("lms/rfc/*.vec"))
def test_rfc_8554_and_9858(path):
    for case in records(path):
        key, signature = unhex(case["PublicKey"]), unhex(case["Signature"])
        types = [types_at(key, 4)]
        while len(types) < int.from_bytes(key[:4]):
            types.append(types_at(signature, hss_set(types).signature_bytes))
        assert reference.verify(hss_set(types), key, signature, unhex(case["Msg"]))


@pytest.mark.parametrize("path", public("lms/botan/*.vec"))
def test_botan_hss_signatures(path):
    for case in records(path):
        secret = unhex(case["PrivateKey"])
        levels = int.from_bytes(secret[:4])
        chosen = hss_set([types_at(secret, 12 + 8 * level) for level in range(levels)])
        key = reference.keygen(chosen, secret[12 + 8 * levels :])
        signed = reference.sign(key, unhex(case["Msg"]), int.from_bytes(secret[4:12]))
        assert signed.signature == unhex(case["Signature"])


@pytest.mark.parametrize("path", public("slh_dsa/nist/*.txt.gz"))
def test_nist_slh_dsa_signatures(path):
    blocks = re.split(r"\n\s*\n", text_of(path).strip())
    cases = [dict(re.findall(r"^(\w+) = (\S+)", block, re.MULTILINE)) for block in blocks]
    assert any(cases)
    for case in filter(None, cases):
        key = slh_key(slh_set(path), unhex(case["sk"]))
        opt_rand = unhex(case.get("additionalRandomness", "")) or None
        signed = reference.sign(key, unhex(case["message"]), opt_rand=opt_rand)
        assert signed.signature == unhex(case["signature"])


@pytest.mark.parametrize("path", public("slh_dsa/bouncycastle/*"))
def test_bouncy_castle_contexts_and_prehashes(path):
    chosen, hashed = slh_set(path), re.search(r"\d[sf]-(\w+)\.", path.name)
    for case in records(path):
        message = unhex(case["msg"])
        if case["context"] != "none":
            context = b"" if case["context"] == "zero_length" else unhex(case["context"])
            message = reference.frame(chosen, message, context, hashed and find_prehash(hashed[1]))
        key = slh_key(chosen, unhex(case["sk"]))
        signed = reference.sign(key, message, opt_rand=unhex(case["optrand"]))
        assert signed.signature == unhex(case["sm"])
        assert reference.verify(chosen, unhex(case["pk"]), signed.signature, message)


@pytest.mark.parametrize("path", public("slh_dsa/boringssl/*"))
def test_boringssl(path):
    chosen = parameter_set("SLH-DSA-SHA2-128s")
    for case in records(path):
        message, signature = unhex(case["msg"]), unhex(case["sig"])
        if "hash" in case:  # its message is already the digest
            prehash = find_prehash(case["hash"])
            head = reference.frame(chosen, b"", unhex(case["context"]), prehash).head
            message = head[: -prehash.digest_bytes] + message
        if "priv" in case:
            key = slh_key(chosen, unhex(case["priv"]))
            assert (
                reference.sign(key, message, opt_rand=unhex(case["entropy"])).signature == signature
            )
        else:
            verdict = reference.verify(chosen, unhex(case["pub"]), signature, message)
            assert verdict.valid == (case.get("valid", "true") == "true")


@pytest.mark.parametrize("path", public("slh_dsa/sloth/*") + public("sphincs_plus/*"))
def test_nist_style_responses(path):
    chosen, [case] = slh_set(path), records(path)
    if "optrand" in case:
        thash = "robust" if "robust" in path.name else "simple"
        chosen = parameter_set(
            chosen.spec.replace("slh-dsa:", f"sphincs+:version=3.1,thash={thash},")
        )
    key = reference.keygen(chosen, unhex(case["sk"])[: -chosen.n])
    message, signature = unhex(case["msg"]), unhex(case["sm"])[: chosen.signature_bytes]
    assert key.public_key == unhex(case["pk"])
    assert reference.verify(chosen, key.public_key, signature, message)
    if "optrand" in case:
        assert reference.sign(key, message, opt_rand=unhex(case["optrand"])).signature == signature


@pytest.mark.parametrize("path", public("xmss/botan/*"))
def test_botan_xmss(path):
    for case in records(path):
        fields = (unhex(case[key]) for key in ("PublicKey", "Signature", "Msg"))
        assert reference.verify(parameter_set("XMSS-" + case["Params"]), *fields)


@pytest.mark.parametrize("path", public("xmss/liboqs/*"))
def test_liboqs_xmss(path):
    chosen = parameter_set(re.sub(r"(\d)-(\d)", r"\1/\2", path.name.removesuffix(".rsp.gz")))
    case = records(path)[0]
    assert reference.verify(chosen, unhex(case["pk"]), unhex(case["sm"]), unhex(case["msg"]))


def sponge(rate, message, length):
    state, padded = bytes(100), bytearray(message + b"\x01" + bytes(-(len(message) + 1) % rate))
    padded[-1] ^= 0x80
    for at in range(0, len(padded), rate):
        block = padded[at : at + rate].ljust(100, b"\0")
        state = permute("keccak800", bytes(x ^ y for x, y in zip(state, block, strict=True)))
    out = state[:rate]
    while len(out) < length:
        state = permute("keccak800", state)
        out += state[:rate]
    return out[:length]


@pytest.mark.parametrize("path", public("keccak800/ShortMsg*"))
def test_keccak_800_sponges(path):
    rate = int(re.search(r"Keccakr(\d+)", path.name)[1]) // 8
    for case in records(path):
        message, squeezed = unhex(case["Msg"])[: int(case["Len"]) // 8], unhex(case["Squeezed"])
        assert sponge(rate, message, len(squeezed)) == squeezed
        assert digest("keccak800", message, 100) == sponge(68, message, 100)
        assert digest("keccak800-r512", message, 100) == sponge(64, message, 100)


@pytest.mark.parametrize("path", public("keccak800/KeccakF*"))
def test_keccak_f_800(path):
    states = re.findall(r"(?:Input of|State after) permutation:\s+(.*)", text_of(path))
    assert len(states) == 4
    for before, after in zip(states[::2], states[1::2], strict=True):
        assert permute("keccak800", unhex(before)) == unhex(after)


@pytest.mark.parametrize("path", public("gimli/*"))
def test_gimli_hash(path):
    for case in records(path):
        assert digest("gimli", unhex(case["Msg"]), 32) == unhex(case["MD"])
