"""Each form of SHA-2's compression in a ROM, against hashlib."""

import hashlib
import random
import struct

import pytest
from compilers import needs_gcc
from deciding import edited

from pqboot.rom.binary import build
from pqboot.studies.peers import KERNELS, boot_cycles, kernel_cycles

from .test_keccak import DATA, STATE, Core

BOTH_HASHES = "SLH-DSA-SHA2-192s"
COMPILERS = ["clang", pytest.param("gcc", marks=needs_gcc)]
BUILDS = [
    ("cortex-m0plus", ""),
    ("cortex-m4", ""),
    ("cortex-m4", "-mno-unaligned-access"),
    ("rv32imc", ""),
]


def core_of(cpu, compiler="clang", flags=""):
    flags += " -DPQB_OWN_SHA256=1"  # Otherwise the linker drops pqb_sha256_words on Thumb-2.
    design = edited(BOTH_HASHES, flags=flags, cpu=cpu, compiler=compiler, optimize="speed")
    return Core(build(design))


def one_block(core, bits):
    """Thumb-2's SHA-256 takes a count of blocks, which the other functions ignore."""
    name = f"pqb_sha{bits}_block"
    return name if name in core.binary.functions else f"{name}s"


def padded(message, block_bytes):
    """FIPS 180-4, section 5.1, for a message that leaves just the least room in its last block."""
    return message + b"\x80" + (8 * len(message)).to_bytes(block_bytes // 8)


@pytest.mark.long
@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize(("cpu", "flags"), BUILDS)
def test_blocks_at_any_address_give_the_digest_of_hashlib(cpu, flags, compiler):
    core = core_of(cpu, compiler, flags)
    for bits, form in ((256, "8I"), (512, "8Q")):
        block_bytes, state_bytes = bits // 4, bits // 8
        message = random.Random(bits).randbytes(4 * block_bytes - block_bytes // 8 - 1)
        core.write(STATE, b"before.." + bytes(state_bytes) + b"after")
        core.call(f"pqb_sha{bits}_start", STATE + 8)
        for number in range(4):
            block = padded(message, block_bytes)[number * block_bytes :][:block_bytes]
            if (bits, number) == (256, 0):
                core.write(DATA, struct.pack("<16I", *struct.unpack(">16I", block)))
                core.call("pqb_sha256_words", STATE + 8, DATA)
            else:
                core.write(DATA + number, block)
                core.call(one_block(core, bits), STATE + 8, DATA + number, 1)
        words = struct.unpack(f"<{form}", core.read(STATE + 8, state_bytes))
        assert struct.pack(f">{form}", *words) == hashlib.new(f"sha{bits}", message).digest()
        assert core.read(STATE, 8) + core.read(STATE + 8 + state_bytes, 5) == b"before..after"


@pytest.mark.parametrize(
    ("cpu", "function", "most_cycles"),
    [
        ("cortex-m4", "pqb_sha256_blocks", 1_990),
        ("cortex-m4", "pqb_sha512_block", 8_500),
        ("cortex-m0plus", "pqb_sha256_words", 4_200),
    ],
)
def test_a_compression_keeps_to_its_budget(cpu, function, most_cycles):
    cycles, _ = core_of(cpu).cost(function, STATE, DATA, 1)
    assert 64 * 17 < cycles <= most_cycles  # No round has fewer operations.


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("cpu", ["cortex-m0plus", "cortex-m4", "rv32imc"])
def test_sha256_leaves_its_callers_room_in_a_cache_of_4_kib(cpu, compiler):
    sizes = core_of(cpu, compiler).binary.function_bytes
    kernels = "pqb_sha256_words", "pqb_sha256_block", "sha256_next_block"
    assert 500 < max(sizes.get(name, 0) for name in kernels) < 2_700


def test_a_block_of_an_image_keeps_to_its_budget_in_a_boot():
    assert kernel_cycles(KERNELS[0]) <= boot_cycles(KERNELS[0]) <= 1_990
