"""The C reference against keys and signatures made by other implementations."""

import hashlib

import pytest
from vectors import computed

from pqboot import reference
from pqboot.model.catalog import name_of, parameter_set
from pqboot.model.primitives import PREHASHES
from pqboot.reference.primitives import permute

unhex = bytes.fromhex


def slh_set(case):
    symbols = ",".join(f"{key}={case[key]}" for key in ("hash", "n", "h", "d", "a", "k", "lg_w"))
    if case["version"] == "fips205":
        return parameter_set(f"slh-dsa:{symbols}")
    version = "3.1" if case["version"] == "round3.1" else "3.0"
    return parameter_set(f"sphincs+:version={version},thash={case['thash']},{symbols}")


def slh_message(chosen, case):
    if case.get("interface", "internal") == "internal":
        return unhex(case["msg"])
    prehash = PREHASHES[case["prehash"]] if case["prehash"] else None
    return reference.frame(chosen, unhex(case["msg"]), unhex(case["context"]), prehash)


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def assert_verifies(key, signature, message):
    """The scalar path is the code that a ROM holds."""
    for path in ("scalar", reference.PATHS[-1]):
        options = reference.Options(path=path)
        assert reference.verify(key.chosen, key.public_key, signature, message, options)
        assert not reference.verify(key.chosen, key.public_key, signature, b"other", options)


def with_legacy_checksum(key, signed, message):
    """The signature as round 2 made it at w = 256, with the digits (checksum mod 256, 0)."""
    chosen, n, signature = key.chosen, key.chosen.n, signed.signature
    fors_bytes = n * (1 + chosen.few_time.k * (chosen.few_time.a + 1))
    digest = spx_digest(key, signature[:n], message)
    leaf_bytes, tree_bytes = -(-chosen.hp // 8), -(-(chosen.h - chosen.hp) // 8)
    leaf = int.from_bytes(digest[-leaf_bytes:]) % 2**chosen.hp
    tree = int.from_bytes(digest[-leaf_bytes - tree_bytes : -leaf_bytes]) % 2 ** (
        chosen.h - chosen.hp
    )
    legacy = bytearray(signature)
    for layer, value in enumerate(signed.counters.signed_values):
        checksum = sum(255 - digit for digit in value)
        for chain, digit in ((n, checksum % 256), (n + 1, 0)):
            at = fors_bytes + n * (layer * (n + 2 + chosen.hp) + chain)
            legacy[at : at + n] = spx_chain(key, layer, tree, leaf, chain, digit)
        tree, leaf = divmod(tree, 2**chosen.hp)
    return bytes(legacy)


def spx_digest(key, randomizer, message):
    inner = hashlib.sha256(randomizer + key.public_key + message).digest()
    blocks = (hashlib.sha256(inner + counter.to_bytes(4)).digest() for counter in range(4))
    return b"".join(blocks)[: key.chosen.digest_bytes]


def spx_chain(key, layer, tree, leaf, chain, steps):
    n = key.chosen.n
    address = bytes([layer]) + tree.to_bytes(8) + b"\0" + leaf.to_bytes(4) + chain.to_bytes(4)
    value = hashlib.sha256(key.seed[:n] + address + bytes(4)).digest()[:n]
    for step in range(steps):
        block = key.seed[-n:].ljust(64, b"\0") + address + step.to_bytes(4) + value
        value = hashlib.sha256(block).digest()[:n]
    return value


@pytest.mark.parametrize("case", computed("slh_dsa") + computed("sphincs_plus"))
def test_slh_dsa_and_sphincs_plus(case):
    chosen = slh_set(case)
    message = slh_message(chosen, case)
    key = reference.keygen(chosen, unhex(case["sk_seed"] + case["sk_prf"] + case["pk_seed"]))
    signed = reference.sign(key, message, opt_rand=unhex(case["opt_rand"]))
    assert key.public_key.hex() == case["pk"]
    assert len(signed.signature) == chosen.signature_bytes == case["sig_len"]
    assert_verifies(key, signed.signature, message)
    if "legacy_w256_checksum" in case["flags"]:
        legacy = with_legacy_checksum(key, signed, message)
        assert sha256(legacy) == case["sig_sha256"]
        assert not reference.verify(chosen, key.public_key, legacy, message)
    else:
        assert sha256(signed.signature) == case["sig_sha256"]


@pytest.mark.parametrize("case", computed("sphincs_plus_c"))
def test_sphincs_plus_c(case):
    keys = "n", "h", "d", "a", "k", "lg_w", "zero_bits", "wots_zero_bits"
    chosen = parameter_set("sphincs+c:hash=shake," + ",".join(f"{x}={case[x]}" for x in keys))
    key = reference.keygen(chosen, unhex(case["sk_seed"] + case["sk_prf"] + case["pk_seed"]))
    signed = reference.sign(key, unhex(case["msg"]), opt_rand=unhex(case["opt_rand"]))
    assert name_of(chosen) == (case["name"] or chosen.spec)
    assert key.public_key.hex() == case["pk"]
    assert signed.counters.tries == (case["counters"][0], sum(case["counters"][1:]))
    assert len(signed.signature) == chosen.signature_bytes == case["sig_len"]
    assert sha256(signed.signature) == case["sig_sha256"]
    assert_verifies(key, signed.signature, unhex(case["msg"]))


@pytest.mark.parametrize("case", computed("slh_dsa_sp800_230_verify"))
def test_draft_sets_verify(case):
    chosen = slh_set(case)
    assert name_of(chosen) == case["name"]
    message = slh_message(chosen, case)
    assert reference.verify(chosen, unhex(case["pk"]), unhex(case["sig"]), message)


@pytest.mark.parametrize("case", computed("lms"))
def test_lms(case):
    h, lg_w = ("+".join(str(level[key]) for level in case["levels"]) for key in "hw")
    symbols = f"hash={case['hash']},n={case['n']},h={h},lg_w={lg_w}"
    forms = [("hss", 0, "sig")] + [("lms", 4, "lms_sig")] * (case["L"] == 1)
    for scheme, dropped, field in forms:
        chosen = parameter_set(f"{scheme}:{symbols}")
        key = reference.keygen(chosen, unhex(case["seed"] + case["I"]), cache_depth=3)
        signature = reference.sign(key, unhex(case["msg"]), case["index"]).signature
        assert key.public_key == unhex(case["pk"])[dropped:]
        assert sha256(signature) == case[f"{field}_sha256"]
        assert chosen.signature_bytes == case[f"{field}_len"]
        assert_verifies(key, signature, unhex(case["msg"]))


@pytest.mark.parametrize("case", computed("xmss"))
def test_xmss(case):
    symbols = ",".join(f"{key}={case[key]}" for key in ("hash", "n", "h", "d"))
    chosen = parameter_set(f"xmss:{symbols},lg_w={case['w'].bit_length() - 1}")
    key = reference.keygen(chosen, unhex(case["sk_seed"] + case["sk_prf"] + case["pub_seed"]))
    signature = reference.sign(key, unhex(case["msg"]), case["index"]).signature
    oid = case["oid"].to_bytes(4) if case["oid"] else b""
    assert key.public_key == oid + unhex(case["pk"])
    assert sha256(signature) == case["sig_sha256"]
    assert chosen.signature_bytes == case["sig_len"]
    assert not oid or name_of(chosen) == case["name"]
    assert_verifies(key, signature, unhex(case["msg"]))


@pytest.mark.parametrize("case", computed("keccak_p800"))
def test_keccak_p800(case):
    name = {22: "keccak800", 12: "keccak800-12"}[case["rounds"]]
    assert permute(name, unhex(case["state_in"])).hex() == case["state_out"]
