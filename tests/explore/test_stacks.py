"""Families that are priced together get the figures that each has alone."""

import numpy as np
import pytest

from pqboot.base import bundled
from pqboot.explore import space
from pqboot.plan import load_scenario
from pqboot.plan.candidates import options_for

STAGE = {"image_bytes": "100 KiB", "signatures": 5000, "stateful": True, "variants": True}
STAGE |= {"schemes": ["lms", "hss", "xmss"]}


@pytest.mark.parametrize(
    "keys",
    [
        *({"device": name} for name in bundled.names("devices")),
        {"device": "cortex-m4", "trials": 1000, "rapid": "counter", "cache_bytes": 4096},
        {"device": "cortex-m4", "key_slots": 4, "serial": True, "max_code_bytes": 9000},
        {"device": "ibex-sha2-chain", "prehash": "SHA2-384", "signer": "ibex-sha2"},
    ],
    ids=lambda keys: " ".join(map(str, keys.values())),
)
def test_together_and_alone(keys, monkeypatch):
    [stage] = load_scenario(keys | {"stage": [STAGE]}).stages
    together, names = options_for(stage, True, None).table, space._PRICED_TOGETHER
    figures = [together[name] for name in names]
    assert sum(len(group) for group, _ in together._stacks) > 100

    monkeypatch.setattr(space, "_PRICED_TOGETHER", ())
    space._signing_figures.cache_clear()
    alone, every = options_for(stage, True, None).table, np.ones(len(together), bool)
    for name, column in zip(names, figures, strict=True):
        np.testing.assert_allclose(column, alone[name], rtol=1e-14)
        assert together.why_unknown(name, every) == alone.why_unknown(name, every)
