"""Seeded scenarios that mix the planner's features, and edits whose effect on them is known."""

import copy
from functools import cache
from pathlib import Path

import pqboot
from pqboot.devices.engines import Kind

BUNDLED = (
    *("cortex-m4", "ibex-sha2", "ibex-sha2-chain", "ibex-sha512-chain", "ibex-sha2-merkle"),
    *("opentitan", "opentitan-2", "caliptra", "stm32f439-hash", "pqm4", "xeon", "s32g"),
    *("wagner-sha2-chain", "fpga-lms"),
)
SETS = (
    *("LMS256H10W4", "LMS256H15W8", "LMS_SHA256_M24_H15/LMOTS_SHA256_N24_W4", "XMSS-SHA2_16_256"),
    *("SLH-DSA-SHA2-128s", "SLH-DSA-SHA2-192s", "SLH-DSA-SHAKE-128s", "ML-DSA-44", "ML-DSA-87"),
)
SCOPES = (["lms"], ["lms", "ml-dsa"], ["xmss", "ml-dsa"], ["slh-dsa", "ml-dsa", "lms"], ["hss"])
HYBRIDS = {
    None: ("ECDSA-P256", "RSA-2048", "RSA-3072"),
    "wolfboot": ("ECDSA-P256", "ECDSA-P384", "RSA-2048"),
    "uefi": ("RSA-2048", "RSA-3072"),
}
# Each policy allows all that its key does.
LOOSER_POLICY = {"cnsa-2.0": "nist", "bsi": "nist", "anssi": "any", "nist": "any"}
STAGE_LIMITS = {
    "max_verify_ms": (0.5, 3000),
    "max_signature_bytes": (900, 20_000),
    "max_public_key_bytes": (50, 3000),
    "max_sign_seconds": (0.001, 1000),
    "max_keygen_seconds": (0.1, 10_000),
}
CHAIN_LIMITS = {"max_total_ms": (2, 5000), "max_total_signature_bytes": (2500, 30_000)}


@cache
def calibrated():
    timings = Path(__file__).parent / "cases/three-timings.csv"
    return pqboot.calibrate(timings, 100).device


def _between(draw, least, most):
    return least * (most / least) ** draw.random()


def _limits(draw, ranges, chance):
    limits = {key: _between(draw, *ends) for key, ends in ranges.items() if draw.random() < chance}
    return {key: int(value) if key.endswith("bytes") else value for key, value in limits.items()}


def repriced(draw, device, factor):
    """Return the device with one of its prices multiplied by `factor`."""
    if device.operations and draw.random() < 0.25:
        name, operation = draw.choice(list(device.operations.items()))
        entry = dict(operation) | {"cycles": factor * operation.cycles}
        return device.changed(operations={name: entry})
    function, unit = draw.choice(list(device.hashes.items())[:3])
    term = draw.choice([term for term in Kind.MERKLE.terms if unit.cycles(term)])
    return device.changed(**{function: {f"{term}_cycles": factor * unit.cycles(term)}})


def _device(draw):
    device = calibrated() if draw.random() < 0.15 else pqboot.load_device(draw.choice(BUNDLED))
    if draw.random() < 0.3:
        device = repriced(draw, device, _between(draw, 0.2, 5))
    if draw.random() < 0.1:
        device = device.changed(passes=draw.randint(1, 3))
    return device


def _message(draw, target):
    keys = {}
    if target is None and draw.random() < 0.4:
        keys["prehash"] = draw.choice(["SHA2-256", "SHA2-384", "SHA2-512"])
        keys["signs"] = draw.choice(["image", "digest", "manifest"])
        if keys["signs"] == "manifest":
            keys["manifest_bytes"] = 200
    if target in HYBRIDS and draw.random() < 0.3:
        keys["hybrid"] = draw.choice(HYBRIDS[target])
        keys["hybrid_mode"] = draw.choice(["sequence", "parallel"])
        if target != "wolfboot" and draw.random() < 0.6:
            keys["hybrid_rule"] = draw.choice(["both", "either"])
    return keys


def _stage(draw):
    target = draw.choice([None] * 6 + ["wolfboot", "mcuboot", "uefi", "caliptra", "opentitan"])
    stage = {
        "image_bytes": int(_between(draw, 100, 2**20)),
        "signatures": int(_between(draw, 10, 30_000)),
        "stateful": draw.random() < 0.8,
        "minimize": draw.choice(["balanced", "balanced", "verify_ms", "signature_bytes"]),
    }
    stage |= _message(draw, target) | _limits(draw, STAGE_LIMITS, 0.25)
    if target:
        stage["target"] = target
    elif draw.random() < 0.25:
        stage["set"] = draw.choice(SETS)
    else:
        stage |= {"schemes": draw.choice(SCOPES), "hashes": "sha2"}
    optional = {
        "flash_bytes_per_second": _between(draw, 1e6, 1e8),
        "copy_to_ram": True,
        "hardening": draw.choice(["none", "compare", "twice"]),
        "verify_at": "install",
        "redundant_signers": draw.randint(2, 4),
        "clock_mhz": draw.randint(16, 400),
    }
    if not target:
        optional["trials"] = 1000
    return stage | {key: value for key, value in optional.items() if draw.random() < 0.2}


def _with_limits_on_size(draw, table):
    """Few sets are named, since each is compiled."""
    stage = {key: table["stage"][0][key] for key in ("image_bytes", "signatures")}
    stage |= {"set": draw.choice(SETS[::4]), "stateful": True} | _message(draw, None)
    stage |= _limits(draw, {"max_code_bytes": (3000, 20_000), "max_ram_bytes": (1000, 16_000)}, 0.8)
    optional = {"memory_mapped": True, "other_code_bytes": 3000, "other_ram_bytes": 500}
    stage |= {key: value for key, value in optional.items() if draw.random() < 0.5}
    device = pqboot.load_device(draw.choice(["cortex-m4", "cortex-m4", "pqm4"]))
    return {"device": device, "policy": "nist", "signer": "workstation", "stage": [stage]}


def scenario(draw):
    stages = [_stage(draw) for _ in range(draw.choice([1, 1, 1, 2]))]
    policy = draw.choice(["nist"] * 4 + ["cnsa-2.0", "bsi", "anssi", "any"])
    table = {"device": _device(draw), "policy": policy, "signer": "workstation", "stage": stages}
    if len(stages) > 1:
        table |= _limits(draw, CHAIN_LIMITS, 0.5) | {"one_verifier": draw.random() < 0.2}
    return _with_limits_on_size(draw, table) if draw.random() < 0.08 else table


def _copy(table):
    return table | {"stage": copy.deepcopy(table["stage"])}


def slower(draw, table):
    """Return the scenario on hardware that is slower at something, and faster at nothing."""
    table, device, factor = _copy(table), table["device"], _between(draw, 1.001, 3)
    match draw.choice(["price"] * 4 + ["midstate", "clock", "flash"]):
        case "price":
            table["device"] = repriced(draw, device, factor)
        case "midstate" if device.hashes["sha256"].kind != Kind.STREAM:
            table["device"] = device.changed(sha256={"restores_state": False})
        case "clock":
            for stage in table["stage"]:
                stage["clock_mhz"] = stage.get("clock_mhz", device.clock_mhz) / factor
        case _:
            for stage in table["stage"]:
                stage["flash_bytes_per_second"] = stage.get("flash_bytes_per_second", 1e8) / factor
    return table


def reworded(draw, table):
    """Return the scenario with an edit to its profile that changes no price."""
    device = table["device"]
    function, unit = draw.choice(list(device.hashes.items()))
    edits = [
        {function: {"source": "our board"}},
        {function: {key: value for key, value in unit if value is not None}},
        {"name": "our chip", "description": "Our chip"},
        {"accuracy": {"note": "Checked again"}},
        {"passes": device.passes} if device.passes else {"clock_mhz": device.clock_mhz},
        {"operations": {name: each.cycles for name, each in device.operations.items()}},
        {"operations": {name: {"source": "our board"} for name in device.operations}},
    ]
    return table | {"device": device.changed(**draw.choice(edits))}


def looser(draw, table):
    """Return the scenario with a policy that allows more, or with one limit raised."""
    table = _copy(table)
    limits = [(keys, key) for keys in (table, *table["stage"]) for key in keys if "max_" in key]
    if table["policy"] in LOOSER_POLICY and (not limits or draw.random() < 0.5):
        return table | {"policy": LOOSER_POLICY[table["policy"]]}
    if limits:
        keys, key = draw.choice(limits)
        keys[key] = type(keys[key])(keys[key] * _between(draw, 1.01, 10))
    else:
        table["stage"][0]["stateful"] = True
    return table
