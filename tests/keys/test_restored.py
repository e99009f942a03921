"""A key that came from a backup is refused wherever pqboot can know, and may only skip ahead."""

import shutil
import sys
from pathlib import Path

import platformdirs
import pytest
from containers_bench import BARE, FIRMWARE, LMS, UNSIGNED, flipped, rows, run
from processes import finish, start
from signing_bench import FIXTURES, TOY, folder, is_private

import pqboot
from pqboot import InputError
from pqboot.keys import Refused, ledger
from pqboot.rehearsal import Rehearsal

HSS, XMSS_MT = "hss:hash=sha256,n=16,h=2+3,lg_w=2", "xmss:hash=sha256,n=16,h=6,d=2,lg_w=2"
STATEFUL = [LMS, HSS, "xmss:hash=sha256,n=16,h=5,d=1,lg_w=2", XMSS_MT]
RESTORED = "came from a backup"

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def backed_up(name):
    """A key that has signed once, so that any lower trees are open, and a copy of it."""
    pqboot.keygen(name, "key")
    pqboot.sign("key", b"before the backup")
    shutil.copy("key", "backup")


def restore():
    shutil.copy("backup", "key")


@pytest.mark.parametrize("name", STATEFUL)
@pytest.mark.parametrize("output", ["out.sig", "new.sig"])
def test_the_ledger_refuses_a_restored_key(name, output):
    backed_up(name)
    pqboot.sign("key", b"first", "out.sig")
    restore()
    before = folder()
    for key in ("key", "backup"):
        refusal = run("sign", "--key", key, FIRMWARE, "-o", output, status=2).stderr
        assert RESTORED in refusal and "INDEX is 2 or more" in refusal
    assert folder() == before
    [status] = rows("key", "key")
    assert (status["used"], status["next_index"]) == (2, None) and "old copy" in status["note"]


@pytest.mark.parametrize("name", [*STATEFUL, "lms:hash=sha256,n=16,h=14,lg_w=1"])
def test_an_earlier_raw_signature_refuses_it_without_the_ledger(name, state_folder):
    backed_up(name)
    pqboot.sign("key", b"first", "out.sig")
    restore(), shutil.rmtree(state_folder)
    before = folder()
    with pytest.raises(InputError, match=r"signature in out\.sig shows that index 1 has been used"):
        pqboot.sign("key", b"second", "out.sig")
    assert folder() == before
    with pytest.raises(InputError, match="the ledger"):
        pqboot.sign("key", b"second", "new.sig")


def test_a_damaged_raw_signature_does_not_end_the_key():
    pqboot.keygen(LMS, "key")
    Path("out.sig").write_bytes(flipped(pqboot.sign("key", b"").signature, 7, bit=4))
    with pytest.raises(InputError, match="index 16"):
        pqboot.sign("key", b"", "out.sig")
    assert pqboot.sign("key", b"", "new.sig").index == 1


def pe(image, output=None, certificate="key.crt"):
    return pqboot.sign("key", image, output, container="pe", certificate=certificate)


def into_out(container):
    return lambda: pqboot.sign("key", FIRMWARE, "out", container=container)


def certificate():
    return pqboot.key("key", export="certificate", output="out")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        *((into_out(each), into_out(each)) for each in ("cms", "mcuboot", "wolfboot")),
        (certificate, certificate),
        (lambda: pe(UNSIGNED, "out"), lambda: pe(UNSIGNED, "out")),
        (lambda: pe(UNSIGNED, "out"), lambda: pe("out")),
        (into_out("mcuboot"), lambda: pqboot.sign("key", "out", container="mcuboot")),
        (certificate, lambda: pe(UNSIGNED, certificate="out")),
    ],
    ids=["cms", "mcuboot", "wolfboot", "certificate", "pe", "in a pe", "in mcuboot", "given"],
)
def test_a_signature_in_any_file_at_hand_refuses_it_for_good(first, second, state_folder):
    pqboot.keygen(LMS, "key")
    pqboot.key("key", export="certificate", output="key.crt")
    shutil.copy("key", "backup")
    first()
    restore(), shutil.rmtree(state_folder)
    before = folder()
    with pytest.raises(InputError, match=r"signature in .* shows that index 1 has been used"):
        second()
    assert folder() == before
    with pytest.raises(InputError, match="the ledger"):
        pqboot.sign("key", b"elsewhere")


@pytest.mark.parametrize("name", STATEFUL)
def test_skipping_ahead_is_the_way_on_and_there_is_none_back(name):
    backed_up(name)
    for _ in range(3):
        pqboot.sign("key", b"", "out.sig")
    restore()
    for index in (0, 1, 3, 64, -1):
        assert "skip_to" in run("key", "key", f"--skip-to={index}", status=2).stderr
    assert rows("key", "key", "--skip-to", 13)[0]["next_index"] == 13
    signed = pqboot.sign("key", b"on", "out.sig")
    assert signed.index == 13 and pqboot.verify(name, "key.pub", "out.sig", b"on")
    with pytest.raises(InputError, match="INDEX is 14 or more"):
        pqboot.sign("backup", b"")


@pytest.mark.parametrize("name", [LMS, BARE])
@pytest.mark.parametrize("inner", ["cms", "mcuboot", "wolfboot"])
@pytest.mark.parametrize("outer", ["raw", "cms"])
def test_a_signed_image_refuses_it_whatever_container_is_asked_for(
    name, inner, outer, state_folder
):
    backed_up(name)
    image = pqboot.sign("key", FIRMWARE, "image", container=inner).container
    assert pqboot.sign("key", "image", container=outer).index == 2
    for source in ("image", image):
        restore(), shutil.rmtree(state_folder)
        with pytest.raises(InputError, match="the file to sign shows that index 1 has been used"):
            pqboot.sign("key", source, container=outer)


def test_a_key_that_a_copy_used_up_cannot_skip():
    pqboot.keygen(LMS, "key", signatures=1)
    shutil.copy("key", "backup")
    pqboot.sign("key", b"")
    with pytest.raises(Refused, match="used the key up"):
        pqboot.key("backup", skip_to=0)


@pytest.mark.parametrize("name", [TOY, "ML-DSA-44"])
def test_a_stateless_key_may_be_copied_and_has_no_index(name, state_folder):
    pqboot.keygen(name, "key", test=True)
    shutil.copy("key", "copy")
    assert pqboot.sign("key", b"").signature and pqboot.sign("copy", b"").signature
    assert "has no index" in run("key", "key", "--skip-to", 5, status=2).stderr
    assert not state_folder.exists()


def test_of_racing_copies_one_signs():
    pqboot.keygen(LMS, "key")
    for number in range(6):
        shutil.copy("key", f"{number}.key")

    def race(number):
        try:
            pqboot.sign(f"{number}.key", b"", f"{number}.sig")
        except InputError as error:
            assert RESTORED in str(error)

    assert [finish(pid) for pid in [start(race, number) for number in range(6)]] == [0] * 6
    assert len(list(Path().glob("*.sig"))) == 1


def modules():
    pqboot.keygen(LMS, "a", module="1/2")
    pqboot.keygen(LMS, "b", module="2/2", same_tree_as="a.root")
    shutil.copy("b", "unjoined")
    pqboot.key("a", join="b.root"), pqboot.key("b", join="a.root")


def test_each_module_has_its_own_entry_and_its_own_indices():
    modules()
    shutil.copy("b", "backup")
    assert [pqboot.sign(key, b"", "out").index for key in "bbaab"] == [16, 17, 0, 1, 18]
    with pytest.raises(InputError, match="INDEX is 19 or more"):
        pqboot.sign("backup", b"")
    with pytest.raises(InputError, match=r"must be from 2, .* to 15"):
        pqboot.key("a", skip_to=16)
    assert pqboot.key("backup", skip_to=20).left == 12


def test_a_modules_own_signature_refuses_it_for_good(state_folder):
    modules()
    shutil.copy("b", "backup")
    pqboot.sign("b", b"", "out")
    shutil.rmtree(state_folder)
    for output in ("out", "new"):
        with pytest.raises(InputError, match="INDEX is 17 or more"):
            pqboot.sign("backup", b"", output)


def test_a_module_is_known_again_under_another_public_key():
    modules()
    pqboot.sign("b", b"")
    pqboot.keygen(LMS, "another", module="1/2", same_tree_as="b.root")
    assert pqboot.key("unjoined", join="another.root").public_key != pqboot.key("b").public_key
    with pytest.raises(InputError, match=RESTORED):
        pqboot.sign("unjoined", b"")


@pytest.mark.parametrize("first_use", ["sign", "skip"])
def test_a_key_of_the_release_gets_its_entry_at_first_use(first_use, state_folder):
    shutil.copy(FIXTURES / "lms.key", "backup")
    restore()
    with ledger.kept_in(Path("no ledger then").absolute()):
        assert pqboot.sign("key", b"").index == 3
    assert pqboot.key("key").next_index == 4 and not state_folder.exists()
    if first_use == "sign":
        assert pqboot.sign("key", b"").index == 4
    else:
        assert pqboot.key("key", skip_to=4).used == 4
    with pytest.raises(InputError, match=RESTORED):
        pqboot.sign("backup", b"")


def test_a_ledger_that_cannot_be_written_costs_nothing_and_signs_nothing(monkeypatch):
    pqboot.keygen(LMS, "key")
    Path("file").touch()
    before = folder()
    for place, said in ((Path("file/state").absolute(), "folder that lasts"), ("here", "absolute")):
        monkeypatch.setenv("PQBOOT_STATE_DIR", str(place))
        refusal = run("sign", "--key", "key", FIRMWARE, "-o", "out", status=2).stderr
        assert "PQBOOT_STATE_DIR" in refusal and said in refusal
        assert pqboot.key("key").used == 0
    assert folder() == before


def test_a_damaged_entry_is_not_taken_for_none(state_folder):
    backed_up(LMS)
    [entry] = (state_folder / "ledger").iterdir()
    entry.write_bytes(flipped(entry.read_bytes(), -2))
    with pytest.raises(InputError, match="entry in the ledger is damaged"):
        pqboot.sign("key", b"")
    status = pqboot.key("key")
    assert status.next_index is None and "damaged" in status.note


def test_the_ledger_is_private_and_by_default_in_the_users_state_folder(monkeypatch, tmp_path):
    monkeypatch.delenv("PQBOOT_STATE_DIR")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_STATE_HOME", raising=False)
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    on_windows = sys.platform == "win32"
    home = tmp_path / ".pqboot" if on_windows else platformdirs.user_state_path("pqboot")
    assert home.is_relative_to(tmp_path)
    backed_up(LMS)
    [entry] = (home / "ledger").iterdir()
    assert is_private(entry.parent)
    assert on_windows or is_private(entry)  # there it inherits, which Wine does not imitate


def test_a_restored_rehearsal_boots_but_does_not_sign():
    pqboot.boot("microcontroller", output="bench", sets={"all": LMS}, authority=LMS)
    shutil.copytree("bench", "restored")
    Rehearsal("bench").install(1, FIRMWARE)
    assert Rehearsal("restored").run()
    with pytest.raises(InputError, match=RESTORED):
        Rehearsal("restored").install(1, FIRMWARE)


def test_a_rehearsal_that_is_not_kept_leaves_no_entry(state_folder):
    assert pqboot.boot("microcontroller", sets={"all": LMS}, authority=LMS)
    assert not state_folder.exists()
