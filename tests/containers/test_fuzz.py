"""A seeded fuzz of every parser: whatever the bytes, there is a verdict or an InputError."""

import base64
import os
import random
from contextlib import suppress

import pytest
from containers_bench import CASES, FIRMWARE, IMAGES, OTHERS, SIGNED

import pqboot
from pqboot import InputError
from pqboot.containers import reading
from pqboot.containers.inspecting import items

ROUNDS = int(os.environ.get("PQBOOT_FUZZ_ROUNDS", 120))
EDGES = (
    b"\0",
    b"\x80",
    b"\xff\xff",
    b"\x84\xff\xff\xff\xff",
    b"\xff\xff\xff\x7f",
    b"\x30\x80",
    b"\0" * 8,
)
MADE = "cms", "der", "c", "pem", "certificate", "private", "hybrid", "keystore"


def mutated(data, generator):
    """Half of the changes fall near a byte that could start a structure, and not in a signature."""
    data = bytearray(data)
    starts = [
        i
        for i in range(len(data) - 1)
        if data[i] in b"\x30\x31\xa0\x06" and data[i + 1] in range(0x83)
    ]
    for _ in range(generator.randint(1, 3)):
        near = generator.choice(
            [0, generator.randrange(600), *generator.sample(starts, min(2, len(starts)))]
        )
        place = (near + generator.randrange(16)) % (len(data) or 1)
        edge, span = generator.choice(EDGES), generator.randrange(1, 40)
        match generator.randrange(6):
            case 0:
                del data[generator.randrange(len(data) + 1) :]
            case 1:
                del data[place : place + span]
            case 2:
                data[place:place] = data[place : place + span]
            case 3:
                data[place : place + len(edge)] = edge
            case _:
                data[place : place + 1] = generator.randbytes(1)
    return bytes(data)


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("made")
    pqboot.keygen("LMS256H5W8", key := folder / "key")
    pqboot.keygen("ML-DSA-44", folder / "private")
    for form in ("der", "c", "pem", "certificate"):
        pqboot.key(key, export=form, output=folder / form)
    pqboot.sign(
        key,
        FIRMWARE,
        folder / "cms",
        container="cms",
        attached=True,
        certificate=folder / "certificate",
    )
    for name in ("certificate", "private"):
        (folder / name).write_bytes(
            base64.b64decode((folder / name).read_bytes().split(b"-----")[2])
        )
    (folder / "hybrid").write_bytes((CASES / "hybrid-zero-mldsa.der").read_bytes())
    (folder / "keystore").write_bytes((OTHERS / "lms.keystore.der").read_bytes())
    return folder


@pytest.mark.long
@pytest.mark.parametrize("sample", [*SIGNED, *MADE])
def test_a_damaged_file_gets_an_answer(sample, made, tmp_path):
    original = (made / sample if sample in MADE else IMAGES / sample).read_bytes()
    keys = [made / "der"] if sample in MADE else [IMAGES / key for key in SIGNED[sample][0]]
    generator, refused, path = random.Random(sample), 0, tmp_path / "file"
    signed = reading.signed_file(original) if sample in (*SIGNED, "cms", "certificate") else None
    for _ in range(ROUNDS):
        path.write_bytes(data := mutated(original, generator))
        try:
            items(path)
        except InputError:
            refused += 1
        with suppress(InputError):
            if pqboot.verify(
                public_key=keys, image=data
            ):  # then the change was not in what is signed
                assert [x.message for x in reading.signed_file(data).claims] == [
                    x.message for x in signed.claims
                ]
        with suppress(InputError):
            pqboot.verify(None, data, data, b"image")
    assert refused
