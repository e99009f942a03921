"""Keys and signatures, against independent verifiers and bad input."""

import importlib
import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pyhsslms
import pytest
from pqcrypto import HashAlgorithm, InvalidSignatureError
from signing_bench import (
    FIXTURES,
    IMAGE,
    SMALL,
    TOY,
    folder,
    is_private,
    pyhsslms_accepts,
    run,
    symlink,
)

import pqboot
from pqboot import InputError, reference
from pqboot.keys import Refused, cache
from pqboot.model import work


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("image").write_bytes(IMAGE)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("LMS_SHAKE_M24_H5/LMOTS_SHAKE_N24_W2", ""),
        ("hss:hash=sha256,n=32,h=3+2+4,lg_w=3+5+1", "--prehash SHA2-384"),
        ("XMSSMT-SHA2_20/4_256", ""),
        ("xmss:hash=gimli,n=32,h=3,thash=simple", ""),
        ("SLH-DSA-SHAKE-128f", "--context 726f6d --prehash SHAKE-256"),
        ("SPX192H15w16", ""),
    ],
)
def test_verify_accepts_what_the_commands_sign(name, options):
    assert run(f"keygen {name} -o key --threads 2").exit_code == 0
    assert run(f"sign --key key image -o sig {options}").exit_code == 0
    verify = f"verify --set {name} --public-key key.pub --signature sig image {options}"
    assert run(verify).exit_code == 0
    (status,) = json.loads(run("key key --format json").stdout)
    assert (status["used"], status["left"]) == (1, status["signatures"] - 1)
    assert is_private(Path("key"))
    store = ["key.trees"] * name.startswith(("hss", "XMSSMT"))
    assert set(folder()) == {"image", "key", "key.pub", "key.cache", "sig", *store}
    Path("image").write_bytes(IMAGE + b"!")
    assert run(verify).exit_code == 1


@pytest.mark.parametrize("trials", [1, 300])
@pytest.mark.parametrize(
    "name", [SMALL, "LMS_SHAKE_M24_H5/LMOTS_SHAKE_N24_W8", "hss:hash=sha256,n=32,h=5+5,lg_w=2"]
)
def test_pyhsslms_accepts_ordinary_and_rapid_signatures(name, trials):
    public_key = pqboot.keygen(name, "key").public_key
    for _ in range(2):
        signature = pqboot.sign("key", "image", trials=trials).signature
        assert pyhsslms_accepts(name, public_key, signature)
        assert not pyhsslms_accepts(name, public_key, signature, b"another image")


@pytest.mark.parametrize("name", ["SLH-DSA-SHA2-128f", "SLH-DSA-SHA2-192f", "SLH-DSA-SHAKE-256f"])
@pytest.mark.parametrize("prehash", [None, "SHA2-512"])
def test_pqcrypto_accepts_slh_dsa_signatures(name, prehash):
    peer = importlib.import_module("pqcrypto.sign." + name.lower().replace("-", "_"))
    public_key = pqboot.keygen(name, "key").public_key
    signature = pqboot.sign("key", "image", context=b"rom", prehash=prehash).signature
    digest = HashAlgorithm.Sha512 if prehash else None
    peer.verify(public_key, IMAGE, signature, b"rom", digest)
    with pytest.raises(InvalidSignatureError):
        peer.verify(public_key, IMAGE, signature, b"app", digest)


def test_slh_dsa_is_hedged_unless_asked():
    pqboot.keygen(TOY, "key", test=True)
    assert len({pqboot.sign("key", IMAGE).signature for _ in range(3)}) == 3
    assert len({pqboot.sign("key", IMAGE, deterministic=True).signature for _ in range(3)}) == 1


def from_fixture(name):
    shutil.copyfile(FIXTURES / f"{name}.key", "key")
    Path("key").chmod(0o600)


@pytest.mark.parametrize("name", ["lms", "hss", "xmssmt", "slh-dsa", "module"])
def test_a_committed_key_still_opens_and_signs_the_same_bytes(name):
    from_fixture(name)
    status = pqboot.key("key", publish=True)
    assert status.used == 3
    assert Path("key.pub").read_bytes() == (FIXTURES / f"{name}.key.pub").read_bytes()
    pqboot.sign("key", b"image", "sig", deterministic=True)
    assert Path("sig").read_bytes() == (FIXTURES / f"{name}.sig").read_bytes()
    assert pqboot.verify(status.name, "key.pub", "sig", b"image")
    assert pqboot.key("key").used == 4


def test_a_rapid_signature_is_quicker_to_verify(state_folder):
    costs = []
    for trials in (1, 2000):
        from_fixture("lms")
        shutil.rmtree(state_folder, ignore_errors=True)
        signed = pqboot.sign("key", b"image", trials=trials, deterministic=True)
        costs.append(signed.verify_compressions)
    assert costs[1] < 0.8 * costs[0]


@pytest.mark.parametrize(
    ("name", "indices"),
    [
        ("lms:hash=sha256,n=24,h=2,lg_w=4", range(4)),
        ("hss:hash=sha256,n=24,h=1+2,lg_w=4", range(8)),
        ("xmss:hash=sha256,n=24,h=4,d=2", range(16)),
        (f"{TOY} --test --signatures 3", [None] * 3),
        (f"{SMALL} --signatures 2", range(2)),
    ],
)
def test_the_last_signature_is_good_and_the_next_is_refused(name, indices):
    run(f"keygen {name} -o key")
    for index in indices:
        assert pqboot.sign("key", "image", "sig").index == index
        assert pqboot.verify(name.split()[0], "key.pub", "sig", "image")
    before = folder()
    result = run("sign --key key image -o sig")
    assert result.exit_code == 1 and "used up" in result.stderr
    assert folder() == before
    assert (pqboot.key("key").left, pqboot.key("key").next_index) == (0, None)


def test_an_upper_hss_key_signs_one_thing_only():
    pqboot.keygen("hss:hash=sha256,n=32,h=5+5,lg_w=4", "key")
    signatures = [pqboot.sign("key", bytes([i]), trials=1 + i).signature for i in range(34)]
    parsed = map(pyhsslms.HssSignature.deserialize, signatures)
    upper = {(each.sig[0].q, each.sig[0].serialize(), each.pub[0].serialize()) for each in parsed}
    assert sorted(q for q, *_ in upper) == [0, 1]


@pytest.mark.parametrize(
    ("name", "budget"),
    [("SLH-DSA-SHA2-128f", 2**64), ("SPX192H15w16", 2**15), (f"{TOY} --test", 16)],
)
def test_a_budget_is_what_the_set_is_meant_for(name, budget):
    assert json.loads(run(f"keygen {name} -o key --format json").stdout)[0]["left"] == budget


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (TOY, "must have 128; choose a stronger set"),
        ("SPX192H15w16 --signatures 2^26", "bits of security at signatures = 2^26"),
        ("SLH-DSA-SHA2-256f --signatures 2^65", "the standard allows SLH-DSA-SHA2-256f 2^64"),
        (f"{SMALL} --signatures 33 --test", "holds 32"),
        (f"{SMALL} --signatures 0", "signatures = '0'"),
        ("ML-DSA-44 --signatures 5", "signatures: "),
        (f"{SMALL} -o nowhere/key", "there is no folder nowhere"),
        (f"{SMALL} -o image", "never overwritten"),
        (f"{SMALL} --module 1/3", "power of two from 2 to 32"),
        (f"{SMALL} --module 0/2", "a number from 1"),
        (f"{SMALL} --module 2/2", "same_tree_as is missing"),
        (f"{SMALL} --same-tree-as image", "module is missing"),
        ("XMSS-SHA2_10_256 --module 1/2", "with a single tree can"),
    ],
)
def test_keygen_refuses_bad_input_and_writes_nothing(arguments, complaint):
    result = run(f"keygen {arguments}" + " -o key" * ("-o " not in arguments))
    assert result.exit_code == 2 and complaint in result.stderr
    assert folder() == {"image": IMAGE}


def test_keygen_overwrites_no_public_key_and_no_other_key():
    Path("old.pub").write_bytes(b"burned into a ROM")
    symlink("dangling", "elsewhere")
    pqboot.keygen(SMALL, "other.cache")
    before = folder()
    for name in ("old", "dangling", "other"):
        with pytest.raises(InputError, match="never overwritten"):
            pqboot.keygen(SMALL, name)
    assert folder() == before


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        *((f"image -o {name}", "is a private key") for name in ("key", "other", "soft", "hard")),
        *((f"image -o {name}", "belongs to the key") for name in ("key.pub", "key.cache", "pub")),
        ("image -o other.pub", "belongs to the key other"),
        ("image -o ./image", "is the image itself"),
        ("image -o pipe", "must be a regular file"),
        ("pipe -o sig", "must be a regular file"),
        ("image -o nowhere/sig", "there is no folder"),
        ("image -o sig --context 00", "only SLH-DSA and ML-DSA take one"),
        ("image -o sig --prehash MD5", "prehash = 'MD5'"),
        ("image -o sig --trials 0", "trials = '0'"),
        ("image -o sig --key other --trials 2", "only LMS and XMSS"),
        ("image -o sig --key key.pub", "is not a pqboot private key"),
    ],
)
@pytest.mark.skipif(sys.platform == "win32", reason="needs a named pipe in a folder")
def test_sign_refuses_bad_input_and_loses_nothing(arguments, complaint):
    pqboot.keygen(SMALL, "key")
    pqboot.keygen(TOY, "other", test=True)
    Path("soft").symlink_to("key")
    Path("pub").symlink_to("key.pub")
    os.link("key", "hard")
    os.mkfifo("pipe")
    before = folder()
    result = run(f"sign {arguments}" + " --key key" * ("--key" not in arguments))
    assert result.exit_code == 2 and complaint in result.stderr
    assert folder() == before


def test_any_damage_to_a_key_is_refused():
    from_fixture("module")
    sound = Path("key").read_bytes()
    flipped = (sound[:at] + bytes([sound[at] ^ 1]) + sound[at + 1 :] for at in range(len(sound)))
    for damaged in (*flipped, *(sound[:at] for at in range(0, len(sound), 9)), sound + b"\n"):
        Path("key").write_bytes(damaged)
        with pytest.raises(InputError, match=r"damaged|this release reads version 1"):
            pqboot.sign("key", IMAGE, "sig")
        assert folder() == {"key": damaged, "image": IMAGE}


def test_cautions_are_shown():
    pqboot.keygen(SMALL, "key")
    assert pqboot.sign("key", IMAGE, prehash="SHA2-512").note is None
    assert "limit security to 112 bits" in pqboot.sign("key", IMAGE, prehash="SHA2-224").note
    if sys.platform != "win32":
        Path("key").chmod(0o640)
        assert "chmod 600" in pqboot.key("key").note


@pytest.mark.parametrize("damage", ["flipped", "cut", "missing", "another key's"])
def test_a_damaged_cache_is_rebuilt(damage):
    pqboot.keygen(SMALL, "key")
    pqboot.keygen(SMALL, "other")
    path = Path("key.cache")
    sound = path.read_bytes()
    if damage == "missing":
        path.unlink()
    else:
        spoiled = {"flipped": sound[:70] + bytes([sound[70] ^ 1]) + sound[71:], "cut": sound[:-1]}
        path.write_bytes(spoiled.get(damage) or Path("other.cache").read_bytes())
    assert pqboot.key("key").cache_bytes is None
    signed = pqboot.sign("key", "image")
    assert signed.index == 0 and "rebuilt" in signed.note
    assert path.read_bytes() == sound
    assert pqboot.sign("key", "image").note is None


def test_the_cache_makes_signing_cheap():
    """Counted on a tree that is taller than the cache; modelled, as C is held to, at height 20."""
    made = pqboot.keygen("lms:hash=sha256,n=24,h=14,lg_w=2", "key")
    assert pqboot.sign("key", b"image").sign_compressions < made.keygen_compressions / 1000
    tall = pqboot.parameter_set("LMS256H20W4")
    signing = work.compressions(tall.sign_work(0, 32, cache.DEPTH))
    assert signing < work.compressions(tall.keygen_work()) / 100


def test_a_signature_that_fails_its_check_is_not_released(monkeypatch):
    def faulty(*arguments, honest=reference.sign):
        signed = honest(*arguments)
        return replace(signed, signature=signed.signature[:-1] + bytes([signed.signature[-1] ^ 1]))

    pqboot.keygen(SMALL, "key")
    monkeypatch.setattr(reference, "sign", faulty)
    with pytest.raises(Refused, match="did not verify"):
        pqboot.sign("key", "image", "sig")
    assert set(folder()) == {"image", "key", "key.pub", "key.cache"}
    assert pqboot.key("key").used == 1


@pytest.mark.parametrize("prehash", [None, "SHA2-256"])
@pytest.mark.parametrize("keeps_its_time", [False, True])
def test_an_image_that_changes_meanwhile_is_not_signed(monkeypatch, prehash, keeps_its_time):
    def sign_and_rebuild(*arguments, honest=reference.sign):
        signed = honest(*arguments)
        Path("image").write_bytes(IMAGE[::-1])
        if keeps_its_time:
            os.utime("image", (0, 0))
        return signed

    pqboot.keygen(SMALL, "key")
    os.utime("image", (0, 0))
    monkeypatch.setattr(reference, "sign", sign_and_rebuild)
    with pytest.raises(Refused if keeps_its_time else InputError):
        pqboot.sign("key", "image", "sig", prehash=prehash)
    assert not Path("sig").exists()


@pytest.mark.long
@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
def test_an_image_is_streamed():
    pqboot.keygen(SMALL, "key")
    os.truncate("image", 256 << 20)
    script = (
        "import pqboot; pqboot.sign('key', 'image', 'sig');"
        f"assert pqboot.verify('{SMALL}', 'key.pub', 'sig', 'image');"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    assert int(subprocess.check_output([sys.executable, "-c", script])) < 128 << 10  # KiB
