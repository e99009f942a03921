"""A copy of a profile that pqboot 0.1 generated gives the times that it gave then."""

from pathlib import Path

import pytest

import pqboot
from pqboot import InputError

STORED = Path(__file__).parents[1] / "fixtures" / "format-1"


@pytest.mark.parametrize(
    ("name", "chosen", "optimize", "prehash", "cycles", "sign_seconds"),
    [
        ("ibex-software", "LMS256H15W4", "speed", None, 4400310, 1489.9546),
        ("ibex-software", "SLH-DSA-SHA2-192s", "size", None, 52974950, 188.027),
        (
            "ibex-software",
            "XMSSMT-SHA2_20/2_256",
            "speed",
            "SHA2-384",
            34792956,
            191.3722,
        ),
        ("ibex-software", "ML-DSA-65", "size", None, 5101189, None),
        # Its signer takes the prices of SHA-256 from its base, ibex-sha2-chain as it is today.
        ("ibex-sha512-chain", "SLH-DSA-SHA2-192s", "size", None, 1498079, 5.4602),
    ],
)
def test_a_stored_copy_prices_as_before(name, chosen, optimize, prehash, cycles, sign_seconds):
    path = STORED / f"{name}.toml"
    job = {"optimize": optimize, "prehash": prehash, "message_bytes": 5000, "signer": path}
    found = pqboot.cost(chosen, device=path, **job).iloc[0]
    assert found.verify_cycles_max == pytest.approx(cycles, abs=1)
    assert found.sign_seconds == pytest.approx(sign_seconds, abs=1e-4)


@pytest.mark.parametrize("name", ["ibex-software", "ibex-sha512-chain"])
def test_a_price_that_was_edited_in_it_is_refused_and_not_ignored(tmp_path, name):
    text = (STORED / f"{name}.toml").read_text()
    (path := tmp_path / "chip.toml").write_text(text.replace("block_cycles = ", "block_cycles = 1"))
    with pytest.raises(InputError, match="would have no effect"):
        pqboot.load_device(path)


def test_it_can_be_the_base_of_a_change():
    path = STORED / "ibex-software.toml"
    stored = pqboot.load_device(path)
    dearer = {
        "base": str(path),
        "sha256": {"block_cycles": stored.hashes["sha256"].block_cycles + 7},
    }
    before, after = (pqboot.cost("LMS256H15W4", device=x).iloc[0] for x in (stored, dearer))
    added = after.verify_cycles_max - before.verify_cycles_max
    assert added == pytest.approx(7 * before.verify_compressions_max)
