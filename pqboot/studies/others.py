"""The figures of Wagner, Campos, Bocchi and Bos that are not rows of a device's timings."""

from collections.abc import Iterator

from pqboot.costs.calibration.fit import predict
from pqboot.devices.pricing import price_bill
from pqboot.devices.profile import load_device
from pqboot.model import work
from pqboot.model.catalog import hash_based_set, parameter_set
from pqboot.model.counts import Part
from pqboot.model.primitives import SHA256
from pqboot.plan.timing import mac_bill
from pqboot.studies import wagner
from pqboot.studies.figures import (
    Compared,
    CountedFigure,
    Estimate,
    Finding,
    bounded,
    costs_of,
    figure,
)
from pqboot.studies.refit import timings_of, validation

WAGNER_SPHINCS = "sphincs+:version=3.0,hash=sha2,n=32,h=64,d=8,a=14,k=22,lg_w={}"


def wagner_ratios() -> Iterator[Compared]:
    for claim, fitted, held_out in wagner.cross_validate(wagner.bundled_constants()):
        note = "No other ratio pins the rate of hashing an image" if claim.kind == "image" else None
        yield figure(claim.text, claim.value, fitted=fitted, held_out=held_out, note=note)


def wagner_claims() -> Iterator[Finding]:
    lms = "lms:hash=sha256,n=32,h=15,lg_w={}"
    w4, w16, w256 = (
        costs_of(lms.format(lg_w), "wagner-sha2-chain").verify_price("mean").cycles
        for lg_w in (2, 4, 8)
    )
    middle = Estimate("LMS w=16 to w=4, on the chain core", w16 / w4)
    yield bounded(middle, "w=16 is fastest", w16 < min(w4, w256))
    widest = Estimate("LMS w=256 to w=4, on the chain core", w256 / w4)
    yield bounded(widest, "w=256 is faster", w256 < w4)
    sets = {
        "LMS": lms.format(4),
        "XMSS": "XMSS-SHA2_16_256",
        "SPX simple": WAGNER_SPHINCS.format(4),
    }
    for label, name in sets.items():
        price = costs_of(name, "wagner-software").verify_price("mean")
        share = 100 * price.hashing[Part.CHAINS] / price.cycles
        ours = CountedFigure(f"{label}: chains' share in software, per cent", share)
        yield bounded(ours, "over 80%", share > 80)
    device = load_device("wagner-sha2-chain")
    image = price_bill([work.bulk_hash(SHA256, 0, 2**17, 32)], device).cycles
    total = (
        image + costs_of(WAGNER_SPHINCS.format(4), device.name).verify_price("mean").cycles
    ) / 1e6
    yield bounded(Estimate("SPX simple and 128 KiB, megacycles", total), "below 5", total < 5)
    for lg_w, kibibytes in ((4, 29), (8, 21)):
        size = parameter_set(WAGNER_SPHINCS.format(lg_w)).signature_bytes / 1024
        yield figure(f"SPX signature at w={2**lg_w}, KiB", kibibytes, counted=size)


def campos() -> Iterator[Finding]:
    """We count compressions and rounds, and they timed code, of which 85% or more was hashing."""
    xmss = "xmss:hash=sha256,n=32,h=10,thash={},precompute={}"
    variants = (("robust", "no"), ("simple", "no"), ("simple", "yes"))
    sets = [hash_based_set(xmss.format(*variant)) for variant in variants]
    robust, simple, precomputed = (work.compressions(each.keygen_work()) for each in sets)
    yield figure("XMSS simple: speed-up of key generation", 3.03, counted=robust / simple)
    yield figure("XMSS simple with precomputation: the same", 3.11, counted=robust / precomputed)
    robust, simple, _ = (work.compressions(costs_of(each).verify_bill("mean")) for each in sets)
    note = "Their best case; more than the hashing alone gives"
    yield figure("XMSS simple: speed-up of verification", 4.32, counted=robust / simple, note=note)
    published = {
        "XMSS key generation": 1.66,
        "XMSS verification": 1.72,
        "LMS key generation": 1.70,
        "LMS verification": 1.76,
    }
    for what, gain in published.items():
        note = "The ratio of rounds, which only the permutation gains"
        yield figure(f"Keccak-p[800], 12 rounds for 22: {what}", gain, counted=22 / 12, note=note)


def bocchi() -> Iterator[Finding]:
    software = [timing for timing in timings_of("pqm4") if timing.source.startswith("Bocchi")]
    hardware, sizes = validation("stm32f439-hash").predictions, (4624, 2512, 2832, 2500, 2820)
    for timing, row, size in zip(software, hardware, sizes, strict=True):
        name, ours = timing.name, predict(timing, load_device("pqm4"))
        yield figure(f"{name} signature, bytes", size, counted=parameter_set(name).signature_bytes)
        gain, held_out = timing.cycles / row.measured_cycles, row.held_out_cycles
        note = "Our software price is that of pqm4's faster code"
        yield figure(f"{name} speed-up", gain, held_out=held_out and ours / held_out, note=note)
    lms, xmss = (parameter_set(software[end].name).public_key_bytes for end in (0, -1))
    yield figure("LMS public key, bytes", 60, counted=lms)
    yield figure("XMSS public key, bytes", 64, counted=xmss, note="They leave out the OID")


def bos() -> Iterator[Finding]:
    sizes = {
        "RSA-4096": (512, 512),
        "ECDSA-P256": (64, 64),
        "ML-DSA-44": (1312, 2420),
        "ML-DSA-65": (1952, 3293),
        "ML-DSA-87": (2592, 4595),
    }
    for name, (key_bytes, size) in sizes.items():
        chosen = parameter_set(name)
        note = "FIPS 204 lengthened the commitment hash" if chosen.signature_bytes != size else None
        yield figure(f"{name} public key, bytes", key_bytes, counted=chosen.public_key_bytes)
        yield figure(f"{name} signature, bytes", size, counted=chosen.signature_bytes, note=note)
    device = load_device("s32g")
    for kibibytes, published in ((1, 0.0), (128, 0.2)):
        ms = device.ms(price_bill(mac_bill(1024 * kibibytes), device).cycles)
        note = "Published to 0.1 ms; we take the proof to be an HMAC"
        what = f"Reference proof at boot, {kibibytes} KiB, ms"
        yield figure(what, published, held_out=ms, note=note)
