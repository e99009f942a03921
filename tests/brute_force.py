"""The planner's answer, worked out the slow way from `cost` and the manual's rules alone."""

import itertools
from functools import cache

import numpy as np

import pqboot

DAY, HOUR = 86_400, 3_600
MINIMIZED = {"verify_ms": "ms", "signature_bytes": "bytes", "sign_seconds": "sign_seconds"}
LIMITED = {
    "max_verify_ms": "top_ms",
    "max_signature_bytes": "bytes",
    "max_public_key_bytes": "key_bytes",
    "max_sign_seconds": "sign_seconds",
    "max_sign_calls": "sign_calls",
    "max_keygen_seconds": "tree_seconds",
}


def hss(n, levels, heights, widths, total):
    """Every order of every mix, where the heights add up to a number in `total`."""
    for count in levels:
        for h in itertools.product(heights, repeat=count):
            for w in itertools.product(widths, repeat=count) if sum(h) in total else ():
                shape = f"h={'+'.join(map(str, h))},lg_w={'+'.join(map(str, w))}"
                yield f"hss:hash=sha256,n={n},{shape}"


def bundled(*schemes):
    sets = pqboot.list("sets")
    return sets.name[sets.scheme.isin(schemes) & ~sets.spelled_out.str.contains("shake")].tolist()


def sha256_ms(device, length):
    """What a pre-hash adds to LMS, which signs the bare digest."""
    long, short = (
        pqboot.cost("LMS256H5W4", device=device, **keys).verify_ms_mean[0]
        for keys in ({"message_bytes": length, "prehash": "SHA2-256"}, {"message_bytes": 32})
    )
    return long - short


@cache
def figures(names, stage):
    """A row for each set, with the stage's own figures. `stage` is a tuple of pairs.

    A digest is SHA-256. `header_bytes` and `passes` stand for those of a target.
    """
    stage = dict(stage)
    job = {key: stage[key] for key in ("device", "signatures", "optimize") if key in stage}
    job["message_bytes"] = image = stage["image_bytes"] + stage.get("header_bytes", 0)
    count, read, digest_ms = stage.get("signatures_per_image", 1), 0, 0
    if stage.get("signs", "image") == "image":
        read = count * image
    else:
        job["message_bytes"] = stage.get("manifest_bytes", 32)
        read, digest_ms = image + stage.get("manifest_bytes", 0), sha256_ms(stage["device"], image)
    signing = {key: stage[key] for key in ("signer", "cache_bytes")}
    stateful = [name for name in names if pqboot.parameter_set(name).stateful]
    rapid = {key: stage[key] for key in ("trials", "rapid") if key in stage and stateful}
    table = pqboot.cost(names, **job, **signing, **rapid)
    other = dict.fromkeys(("verify_ms_bound", "verify_ms_high", "signature_bytes"), 0)
    other["public_key_bytes"] = 0
    if "hybrid" in stage:
        other = pqboot.cost(stage["hybrid"], **job).iloc[0].to_dict()
        margin = pqboot.load_device(stage["device"]).accuracy.margin  # for a price with no range
        other["verify_ms_high"] = other["verify_ms_high"] or margin * other["verify_ms_bound"]
    table["bytes"] = count * (table.signature_bytes + other["signature_bytes"])
    table["key_bytes"] = count * (table.public_key_bytes + other["public_key_bytes"])
    read += table.bytes + table.key_bytes
    flash_ms = 1e3 * read / stage.get("flash_bytes_per_second", np.inf)
    passes = stage.get("passes", 2 if stage["device"].startswith(("ibex-", "cortex-")) else 1)
    top = pqboot.load_device(stage["device"]).accuracy.margin
    for column, field, scale in (("ms", "verify_ms_bound", 1), ("top_ms", "verify_ms_high", top)):
        signatures_ms = count * (table[field].astype(float) + other[field])
        table[column] = passes * (signatures_ms + scale * digest_ms + flash_ms)
    table["tree_seconds"] = np.fmax(
        table.keygen_seconds.astype(float), table.lower_keygen_seconds.astype(float)
    )
    return table.astype({"sign_seconds": float, "sign_calls": float})


def fitting(table, stage):
    """The rows that a stage may take."""
    custom = table.status == "custom"
    # An approved set keeps its rating: SLH-DSA-256f computes to 255.91 bits.
    ok = table.security_bits + 0.1 * (table.status == "approved") >= stage["security_bits"]
    ok &= table.ms.notna() & ((table.status == "approved") | (stage["policy"] == "any"))
    for key, column in LIMITED.items():
        if key in stage:
            ok &= table[column] <= stage[key]
    if "max_keygen_seconds" not in stage:
        ok &= ~(table.tree_seconds > np.where(custom, HOUR, DAY))
    if "max_sign_seconds" not in stage:
        ok &= ~(table.sign_seconds > np.where(custom, HOUR, DAY))
    if not stage.keys() & {"max_sign_seconds", "max_sign_calls"}:
        ok &= ~(custom & (table.sign_calls > 2**32))
    return table[ok]


def scores(table, stage):
    """An unknown comes after every figure."""
    return table[MINIMIZED[stage["minimize"]]].fillna(np.inf)
