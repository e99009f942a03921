"""One LMS tree over several modules."""

import json
import os
from pathlib import Path

import pyhsslms
import pytest
from signing_bench import IMAGE, SMALL, folder, pyhsslms_accepts, run

import pqboot
from pqboot.keys import Refused


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("image").write_bytes(IMAGE)


def modules(count, name=SMALL, stem="m", **options):
    keys = [f"{stem}{number}" for number in range(1, count + 1)]
    for number, key in enumerate(keys, 1):
        first = f"{keys[0]}.root" if number > 1 else None
        pqboot.keygen(name, key, module=f"{number}/{count}", same_tree_as=first, **options)
    return keys, [f"{key}.root" for key in keys]


@pytest.mark.long
@pytest.mark.parametrize("count", [2, 4, 32])
def test_modules_share_one_ordinary_tree_and_no_index(count):
    keys, roots = modules(count, test=True)
    (public_key,) = {pqboot.key(key, join=roots).public_key for key in keys}
    Path("m2.cache").unlink()
    leaves = []
    for key in keys:
        assert Path(f"{key}.pub").read_bytes() == public_key
        for _ in range(32 // count):
            signature = pqboot.sign(key, IMAGE).signature
            assert pyhsslms_accepts(SMALL, public_key, signature)
            leaves.append(pyhsslms.HssSignature.deserialize(signature).lms_sig.q)
        with pytest.raises(Refused):
            pqboot.sign(key, IMAGE)
    assert leaves == list(range(32))


def test_modules_keep_their_own_secrets():
    keys, _ = modules(4)
    seeds = {json.loads(Path(key).read_text().splitlines()[-1])["seed"][:64] for key in keys}
    assert len(seeds) == 4
    public = b"".join(data for name, data in folder().items() if name not in keys)
    assert not any(seed.encode() in public or bytes.fromhex(seed) in public for seed in seeds)


def test_joining_again_keeps_the_count():
    modules(2)
    assert "cannot sign until" in run("sign --key m1 image -o sig").stderr
    for index in range(2):
        assert run("key m1 --join m2.root").exit_code == 0
        assert pqboot.sign("m1", IMAGE).index == index
    pqboot.keygen(SMALL, "rival", module="2/2", same_tree_as="m1.root")
    assert "already joined other roots" in run("key m1 --join rival.root").stderr


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("m1 --join m2.root", "no root was given for module 3, 4"),
        ("m1 --join x2.root", "belongs to another tree"),
        ("m1 --join y2.root", "it must be one of 4"),
        ("m1 --join m2.root rival.root", "a second, different root for module 2/4"),
        ("m2 --join rival.root", "a second, different root for module 2/4"),
        ("m1 --join damaged", "checksum does not match"),
        ("m1 --join m2", "is not a pqboot sub-tree root"),
        ("m3 --join m1.root m2.root m4.root", "has a hard link"),
        ("m1 --join", "needs the other modules"),
    ],
)
def test_a_wrong_join_changes_nothing(arguments, complaint):
    modules(4), modules(4, stem="x"), modules(2, stem="y")
    pqboot.keygen(SMALL, "rival", module="2/4", same_tree_as="m1.root")
    Path("damaged").write_bytes(Path("m2.root").read_bytes().replace(b"[2,", b"[3,"))
    os.link("m3", "hard")
    before = folder()
    result = run(f"key {arguments}")
    assert result.exit_code == 2 and complaint in result.stderr
    assert folder() == before
