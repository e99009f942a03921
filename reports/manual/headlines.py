"""The README's results."""

import textwrap
from functools import cache

import pqboot
from pqboot import rom
from pqboot.base import bundled
from pqboot.plan import make_plan
from pqboot.studies.recommendations import recommendations

FLAGSHIP = "wagner"  # the only scenario whose figures are committed

# The README's figures must be those of the reports that it links to, so the reports share these.
surveyed = cache(recommendations)


def chain_headline():
    first = make_plan(FLAGSHIP).stages[0]
    stage, built, rival = first.stage, first.verifier, pqboot.parameter_set("SLH-DSA-SHA2-256s")
    return (
        "**A boot stage.** On an Ibex RISC-V core with a hash accelerator, "
        f"{first.chosen.scheme.upper()} checks a {stage.image_bytes // 1024} KiB image in "
        f"{built.run_ms:.2f} ms (simulated), including its defence against glitches. It needs a "
        f"{first.chosen.signature_bytes:,}-byte signature (counted) and {built.code_bytes:,} bytes "
        "of code (measured). A signature of SLH-DSA-SHA2-256s would have "
        f"{rival.signature_bytes:,} bytes. See [the report](reports/wagner/report.md)."
    )


def size_headline():
    picks = next(iter(surveyed().surveys[128, 2**16].values())).picks
    custom, compact, bgs = (
        min(pick.cost.signature_bytes for pick in picks if pick.cost.scheme == scheme)
        for scheme in ("slh-dsa", "sphincs+c", "bgs-cc")
    )
    standard = pqboot.parameter_set("SLH-DSA-SHA2-128s").signature_bytes
    return (
        "**A key that signs less can have smaller signatures.** For 2^16 signatures at 128 bits, "
        "and a signer that may make 2^32 hash calls, a "
        f"custom SLH-DSA set has {custom:,}-byte signatures (counted), {custom / standard:.0%} of "
        f"the smallest in FIPS 205. A [compact set](docs/compact.md) needs {compact:,} bytes, "
        f"and [BGS-CC](docs/compact.md#bgs-cc), which rests on an unreviewed preprint, {bgs:,}. "
        "See [the tables](reports/recommended-parameters/report.md) from `pqboot recommend`."
    )


def rom_headline():
    built = rom.footprint("LMS256H15W4", "cortex-m4")
    return (
        "**A verifier fits in a boot ROM.** On a Cortex-M4, the verifier for LMS256H15W4 takes "
        f"{built.code_bytes:,} bytes of code and {built.stack_bytes:,} bytes of stack (measured), "
        "including SHA-256 and its defence against glitches. See "
        "[the sizes for other sets](reports/footprint/report.md)."
    )


def hardware_headline():
    devices = [pqboot.load_device(f"ibex-{kind}") for kind in ("software", "sha2", "sha2-chain")]
    software, engine, chain = (
        pqboot.cost("LMS256H15W4", device=each).verify_cycles_mean[0] for each in devices
    )
    plain, accelerator = (round(each.area.gate_equivalents, -3) for each in devices[1:])
    return (
        "**What hash hardware gains.** pqboot includes an accelerator in SystemVerilog. On Ibex, a "
        f"plain SHA-256 engine of {plain:,.0f} gate equivalents verifies LMS256H15W4 "
        f"{software / engine:.0f} times as fast as software. With {accelerator:,.0f} it also "
        f"computes whole hash chains, and is {software / chain:.0f} times as fast (all estimated, "
        "for a short message). See [Hardware](docs/hardware.md)."
    )


def accuracy_headline():
    devices = map(pqboot.load_device, bundled.names("devices"))
    worst = max(each.accuracy.worst_error for each in devices if each.builds)
    return (
        "**The figures are checked.** The model's hash counts equal those of pqboot's C "
        "implementation in every test, including on random parameter sets. Its estimated times for "
        f"that verifier were within {worst:.2%} of the simulator on every held-out run. See "
        "[Accuracy](docs/accuracy.md), and "
        "[the comparison with published papers](reports/reproduction/report.md)."
    )


def headlines():
    wrapper = textwrap.TextWrapper(110, "- ", "  ", break_long_words=False, break_on_hyphens=False)
    each = chain_headline, size_headline, rom_headline, hardware_headline, accuracy_headline
    return "".join(wrapper.fill(headline()) + "\n" for headline in each)
