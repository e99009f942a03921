"""Rapid signatures by a counter, from the cost record to the boot."""

import hashlib
import json
import shutil
from pathlib import Path

import boot_bench
import pytest
from signing_bench import FIXTURES, IMAGE, SMALL, folder, pyhsslms_accepts, run

import pqboot
from pqboot import InputError, plot, reference
from pqboot.costs.costing import Costs, Workload
from pqboot.model import work
from pqboot.model.primitives import PREHASHES
from pqboot.rehearsal import Rehearsal

STATELESS = "SLH-DSA-SHA2-128-24"


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("image").write_bytes(IMAGE)
    for number, name in enumerate(boot_bench.IMAGES, 1):
        Path(name).write_bytes(bytes([number]) * 1000)


@pytest.mark.parametrize("prehash", [None, "sha384", "sha3_256"])
@pytest.mark.parametrize("name", [SMALL, "hss:hash=shake256,n=24,h=5+5,lg_w=2"])
def test_any_verifier_accepts_the_image_followed_by_its_counter(name, prehash):
    public_key = pqboot.keygen(name, "key").public_key
    option = f"--prehash {prehash}" if prehash else ""
    result = run(f"sign --key key image -o sig --trials 300 --rapid counter {option} --format json")
    (record,), counter = json.loads(result.stdout), Path("sig.counter").read_bytes()
    assert record["counter"] == counter.hex() and "conform" not in record["note"]
    assert Path("image").read_bytes() == IMAGE
    Path("whole").write_bytes(whole := IMAGE + counter)
    message = hashlib.new(prehash, whole).digest() if prehash else whole
    assert pyhsslms_accepts(name, public_key, Path("sig").read_bytes(), message)
    verify = f"verify --set {name} --public-key key.pub --signature sig {option}"
    endings = ("whole", "image --counter sig.counter", "image", "image --counter image")
    assert [run(f"{verify} {ending}").exit_code for ending in endings] == [0, 0, 1, 2]


@pytest.mark.parametrize("prehash", [None, PREHASHES["SHA2-384"], PREHASHES["SHAKE-256"]])
@pytest.mark.parametrize("name", [SMALL, "xmss:hash=sha256,n=32,h=4,d=2"])
def test_the_counter_is_the_best_and_the_randomizer_is_untouched(name, prehash):
    chosen = pqboot.parameter_set(name)
    key = reference.keygen(chosen, bytes(reference.sizes(chosen).seed_bytes), 2)
    counters = [number.to_bytes(8) for number in range(40)]
    plain = [
        reference.sign(key, reference.frame(chosen, IMAGE + c, b"", prehash)) for c in counters
    ]
    steps = [chosen.steps_for(each.counters.signed_values) for each in plain]
    best = steps.index(min(steps))
    rapid = reference.sign(key, reference.unfinished(chosen, IMAGE, b"", prehash), trials=40)
    assert (rapid.counter, rapid.signature) == (counters[best], plain[best].signature)


def test_the_counter_file_follows_its_signature_and_replaces_nothing_else():
    pqboot.keygen(SMALL, "key")
    for _ in range(2):
        signed = pqboot.sign("key", "image", "sig", trials=99, rapid="counter")
        assert Path("sig.counter").read_bytes() == signed.counter
    assert "does not conform" in pqboot.sign("key", "image", "sig", trials=99).note
    assert not Path("sig.counter").exists()
    Path("sig.counter").write_bytes(b"8 bytes!")
    before = folder()
    with pytest.raises(InputError, match=r"sig\.counter: exists already"):
        pqboot.sign("key", "image", "sig", trials=99, rapid="counter")
    assert folder() == before


def test_the_lms_randomizer_is_random_unless_asked(state_folder):
    def signature(**how):
        shutil.copyfile(FIXTURES / "lms.key", "key")
        shutil.rmtree(state_folder, ignore_errors=True)
        return pqboot.sign("key", b"image", **how).signature

    assert len({signature()[8:32] for _ in range(3)}) == 3
    assert signature(deterministic=True) == (FIXTURES / "lms.sig").read_bytes()


@pytest.mark.parametrize("prehash", [None, "SHA2-384"])
def test_a_counter_lengthens_the_message_and_a_trial_hashes_only_its_end(prehash):
    chosen = pqboot.parameter_set(SMALL)

    def costs(message_bytes, trials, rapid=None):
        job = {"message_bytes": message_bytes, "trials": trials, "rapid": rapid}
        return Costs(chosen, Workload.parse(prehash=prehash, **job))

    counter = costs(2**20, 1000, "counter")
    assert counter.verify_bill("mean") == costs(2**20 + 8, 1000).verify_bill("mean")
    extra = work.compressions(counter.sign_bill()) - work.compressions(costs(2**20, 1).sign_bill())
    assert 1000 < extra < 3300
    assert [each.rapid for each in (counter, costs(32, 1))] == ["counter", None]


@pytest.mark.parametrize(
    ("command", "complaint"),
    [
        (f"cost {STATELESS} --trials 1000", "only LMS and XMSS"),
        (f"cost {STATELESS} ML-DSA-44 --trials 9 --rapid counter", "only LMS and XMSS"),
        (f"cost {SMALL} --rapid counter", "no effect unless trials"),
        (f"cost {SMALL} --trials 9 --rapid fast", "must be one of randomizer, counter"),
        ("sign --key key image -o sig --rapid counter", "no effect unless trials"),
    ],
)
def test_an_option_that_cannot_apply_is_refused(command, complaint):
    pqboot.keygen(SMALL, "key")
    result = run(command)
    assert result.exit_code == 2 and complaint in result.stderr


def test_a_mixed_table_says_where_trials_do_not_apply():
    stateless, stateful = pqboot.cost(STATELESS, SMALL, trials=1000).note
    assert "apply only to LMS and XMSS" in stateless and "does not conform" in stateful


def test_a_plot_refuses_trials_for_a_stateless_set():
    for draw in (plot.breakdown, plot.winternitz):
        with pytest.raises(InputError, match="only LMS and XMSS"):
            draw(STATELESS, "ibex-sha2", trials=9)
    with pytest.raises(InputError, match="only LMS and XMSS"):
        plot.distribution(STATELESS, trials=[1, 9])


@pytest.mark.parametrize("second", [{}, {"prehash": "SHA2-384"}, {"hybrid": "ECDSA-P256"}])
def test_a_rehearsal_boots_with_a_counter_and_not_without(second):
    rehearsal = boot_bench.bench(trials=50, rapid="counter", **second)
    image, counter = Path("bench/flash/2/image"), Path("bench/flash/2/counter")
    assert rehearsal.run() and image.read_bytes() == Path("2.bin").read_bytes()
    boot_bench.spoil(counter)
    assert "does not match" in rehearsal.run().failure.reason
    boot_bench.spoil(counter)
    counter.write_bytes(image.read_bytes()[-1:] + counter.read_bytes())
    image.write_bytes(image.read_bytes()[:-1])
    assert "counter is missing, or is not 8 bytes" in rehearsal.run().failure.reason


def test_a_new_counter_does_not_bring_a_revoked_image_back():
    rehearsal = boot_bench.bench(trials=50, rapid="counter")
    rehearsal.revoke(image="2.bin")
    rehearsal.install(2, "2.bin")
    assert rehearsal.run().failure.reason == "the image is revoked"


def test_a_released_rehearsal_opens_whole_and_goes_on_with_randomizers():
    shutil.copytree(FIXTURES.parent / "rehearsal-1", "bench")
    rehearsal, signature = Rehearsal("bench"), Path("bench/flash/1/signature")
    assert rehearsal.run() and len(rehearsal.entries()) == 5
    given = signature.read_bytes()
    rehearsal.install("Loader", "image")
    assert signature.read_bytes()[:-708] == given[:-708]  # all but the bottom level
    assert not Path("bench/flash/1/counter").exists()
    assert rehearsal.install("Application", "image") and rehearsal.run()
    assert rehearsal.apply("bench/updates/005-dbx.json") and not rehearsal.run()
    assert rehearsal.rotate("Application") and rehearsal.install(2, "image") and rehearsal.run()
