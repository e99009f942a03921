"""`inspect` and `verify` show the index that `sign` spent."""

import pytest
from containers_bench import BARE, HSS, LMS, SLH, XMSS, rows

import pqboot

SPENT = 35  # past the first lower tree of HSS and of XMSS^MT


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "image").write_bytes(b"the firmware")


def shown(file, *options):
    [described], [checked] = (
        rows("inspect", file),
        rows("verify", "--public-key", "key.pub", *options),
    )
    return described["index"], checked["index"]


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "spent", "containers"),
    [
        (LMS, 3, ["cms", "wolfboot", "mcuboot"]),
        (BARE, 3, ["mcuboot"]),
        (HSS, SPENT, ["cms", "wolfboot"]),
        ("hss:hash=sha256,n=32,h=5+5+5,lg_w=4+1+2", SPENT, ["cms"]),
        ("XMSS-SHA2_10_192", 3, ["cms"]),
        (XMSS, SPENT, ["cms", "wolfboot"]),
    ],
)
def test_a_stateful_signature_shows_its_index(name, spent, containers):
    pqboot.keygen(name, "key")
    for _ in range(spent):
        pqboot.sign("key", b"earlier")
    assert pqboot.sign("key", "image", "sig").index == spent
    assert shown("sig", "--signature", "sig", "image") == (spent, spent)
    for container in containers:
        options = {"attached": True} if container == "cms" else {}
        index = pqboot.sign("key", "image", container, container=container, **options).index
        assert index > spent
        assert shown(container, container) == (index, index)


def test_a_stateless_signature_has_none():
    pqboot.keygen(SLH, "key")
    pqboot.sign("key", "image", "sig")
    assert shown("sig", "--set", SLH, "--signature", "sig", "image") == (None, None)
