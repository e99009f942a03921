"""A verifier written from "The bytes" in docs/compact.md, with hashlib and none of the product."""

import hashlib
from functools import partial
from types import SimpleNamespace

import pytest

import pqboot
from pqboot import reference

number = partial(int.from_bytes, byteorder="big")
SHAPES = [
    "h=3,d=1,a=6,k=1,lg_w=5,zero_bits=0",
    "h=9,d=3,a=3,k=19,lg_w=3,zero_bits=10",
    "h=4,d=2,a=4,k=4,lg_w=7,zero_bits=8,wots_zero_bits=1",
    "h=4,d=2,a=5,k=1,lg_w=4,auth_nodes=5",
    "h=2,d=1,a=5,k=8,lg_w=1,auth_nodes=30,steps={steps}",
    "h=4,d=2,a=4,k=19,lg_w=3,auth_nodes=54",
]


def take(stream, count):
    return bytes(stream.pop(0) for _ in range(min(count, len(stream))))


def tweaked(p, kind, words, data, is_f=False):
    widths = (1, 8, 1, 4, 4, 4) if p.hash == "sha2" else (4, 12, 4, 4, 4, 4)
    address = b"".join(map(int.to_bytes, (p.layer, p.tree, kind, *words), widths, ["big"] * 6))
    if p.hash == "shake":
        return hashlib.shake_256(p.seed + address + data).digest(p.n)
    sha, block = (hashlib.sha256, 64) if is_f or p.n == 16 else (hashlib.sha512, 128)
    return sha(p.seed.ljust(block, b"\0") + address + data).digest()[: p.n]


def h_msg(p, r, rest, size):
    if p.hash == "shake":
        return hashlib.shake_256(r + rest).digest(size)
    sha = hashlib.sha256 if p.n == 16 else hashlib.sha512
    seed = r + p.seed + sha(r + rest).digest()
    return b"".join(sha(seed + i.to_bytes(4, "big")).digest() for i in range(size))[:size]


def climb(p, kind, pair, index, node, levels, sig):
    for height in range(1, levels + 1):
        both = take(sig, p.n) + node if index & 1 else node + take(sig, p.n)
        index >>= 1
        node = tweaked(p, kind, (pair, height, index), both)
    return node


def fors_root(p, md, sig):
    if number(take(md, (p.zero_bits + 7) // 8)) % 2**p.zero_bits:
        return None
    roots = b""
    for i in range(p.k):
        index = (i << p.a) + (int.from_bytes(md, "little") >> i * p.a) % 2**p.a
        leaf = tweaked(p, 3, (p.leaf, 0, index), take(sig, p.n), is_f=True)
        roots += climb(p, 3, p.leaf, index, leaf, p.a, sig)
    return tweaked(p, 4, (p.leaf, 0, 0), roots)


def pors_root(p, md, sig):
    t, x, one = p.k << p.a, number(md), 256 ** len(md)
    deep, leaves = 1 << (t - 1).bit_length(), set()
    in_order = [*range(deep, 2 * t), *range(t, deep)]
    for i in range(p.k):
        u, x = divmod(x * (t - i), one)
        leaves.add([leaf for leaf in in_order if leaf not in leaves][u])
    on_paths = {leaf >> up for leaf in leaves for up in range(leaf.bit_length())}
    body = bytearray(take(sig, p.n * (p.k + p.auth_nodes)))

    def value(r):
        if r not in on_paths:
            return take(body, p.n)
        if r >= t:
            return tweaked(p, 3, (p.leaf, 0, r), take(body, p.n), is_f=True)
        below = {c: value(c) for c in sorted((2 * r, 2 * r + 1), key=lambda c: c not in on_paths)}
        height = next((j for j in range(p.a + 1) if r << j >= t), p.a + 1)
        return tweaked(p, 3, (p.leaf, height, r), below[2 * r] + below[2 * r + 1])

    root, siblings = value(1), {r ^ 1 for r in on_paths - {1}} - on_paths
    return root if len(siblings) <= p.auth_nodes and not any(body) else None


def layer_root(p, below, sig):
    w, chains, bits = 2**p.lg_w, 8 * p.n // p.lg_w, 8 * p.n
    values, most = [take(sig, p.n) for _ in range(chains)], chains * (w - 1)
    path, counter = bytearray(take(sig, p.n * p.h // p.d)), number(take(sig, 4))
    digest = int.from_bytes(tweaked(p, 7, (p.leaf, counter, 0), below, is_f=True), "little")
    digits = [(digest >> i * p.lg_w) % w for i in range(chains)]
    zeros, steps = getattr(p, "wots_zero_bits", bits % p.lg_w), getattr(p, "steps", most // 2)
    if not counter or digest >> bits - zeros or most - sum(digits) != steps:
        return None
    for i, digit in enumerate(digits):
        for step in range(digit, w - 1):
            values[i] = tweaked(p, 0, (p.leaf, i, step), values[i], is_f=True)
    return climb(p, 2, 0, p.leaf, tweaked(p, 1, (p.leaf, 0, 0), b"".join(values)), p.h // p.d, path)


def verify(keys, public_key, message, signature):
    pairs = (pair.split("=") for pair in keys.split(","))
    p = SimpleNamespace(**{key: int(v) if v.isdigit() else v for key, v in pairs}, layer=0)
    sig, p.seed, hp, pors = bytearray(signature), public_key[: p.n], p.h // p.d, "auth" in keys
    r, counter = take(sig, p.n), take(sig, 4)
    fraction = 2 * ((p.k * ((p.k << p.a) - 1).bit_length() + 32 + 15) // 16)
    md = fraction if pors else (p.zero_bits + 7) // 8 + (p.k * p.a + 7) // 8
    sizes = md, (p.h - hp + 7) // 8, (hp + 7) // 8
    digest = bytearray(h_msg(p, r, public_key + message + counter, sum(sizes)))
    md, tree, leaf = (bytearray(take(digest, size)) for size in sizes)
    p.tree, p.leaf = number(tree) % 2 ** (p.h - hp), number(leaf) % 2**hp
    node = any(counter) and (pors_root if pors else fors_root)(p, md, sig)
    while node and p.layer < p.d:
        node = layer_root(p, node, sig)
        p.layer, (p.tree, p.leaf) = p.layer + 1, divmod(p.tree, 2**hp)
    return node == public_key[p.n :] and not sig


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("n", [16, 24, 32])
@pytest.mark.parametrize("family", ["sha2", "shake"])
def test_signatures_have_the_documented_bytes(family, n, shape):
    keys = f"hash={family},n={n},{shape.format(steps=4 * n - 5)}"
    key = reference.keygen(pqboot.parameter_set(f"sphincs+c:{keys}"), bytes(range(3 * n)))
    signature = reference.sign(key, b"msg").signature
    assert verify(keys, key.public_key, b"msg", signature)
    assert not verify(keys, key.public_key, b"msh", signature)
