"""Tables of recommended custom sets, by level, signature budget and kind of device."""

from collections.abc import Iterator

from pqboot.base.figures import count_text
from pqboot.base.records import tabulate
from pqboot.charts.chart import Chart
from pqboot.charts.fronts import tradeoff
from pqboot.render.absences import nothing_unknown
from pqboot.render.document import CHECKS, Block, Document, Fold, Heading, TableBlock, Text
from pqboot.render.drawing import Figure
from pqboot.render.wording import cautions, words
from pqboot.studies.recommendations import Recommendations
from pqboot.studies.survey import Survey

_SHOWN = (
    "device",
    "goal",
    "name",
    "stateful",
    "signature_bytes",
    "verify_ms_bound",
    "size_ratio",
    "time_ratio",
    "sign_calls",
    "matches_c",
)
# Each scheme's name, and what ends the name of its figure.
_SCHEMES = {
    "slh-dsa": ("SLH-DSA", ""),
    "sphincs+c": ("compact SPHINCS+", "-compact"),
    "bgs-cc": ("BGS-CC (an unreviewed preprint)", "-bgs-cc"),
    "xmss+c": ("stateful WOTS+C", "-stateful"),
}
_BESIDE_FN_DSA = (
    *("name", "status", "signature_bytes", "public_key_bytes"),
    *("published_cycles", "own_cycles", "code"),
)


def _chart(surveys: dict[str, Survey], scheme: str) -> Chart:
    fronts = {name: tabulate(each.fronts[scheme], words).rows for name, each in surveys.items()}
    return tradeoff(fronts, tabulate(next(reversed(surveys.values())).standard, words).rows)


def _introduction(study: Recommendations) -> Iterator[Block]:
    yield Heading("Method")
    schemes = " or ".join(_SCHEMES[each][0] for each in study.schemes)
    yield Text(
        f"Each row is from a search of {schemes} with {study.hash.upper()}, lg_w from 1 "
        f"to 8 (w = 256 included), and at most {count_text(study.max_sign_calls)} hash calls for "
        "a signature with no cache. Balanced is the set with the least product of size and time. "
        "Times are for a 32-byte message, at the bound that all of a key's signatures stay under "
        "with 99.9% probability. The percentages are of the small FIPS 205 set of that level on "
        "the same device. These sets are custom: no standard approves them, and their security "
        "ends at their signature budget. Any command takes a set's name."
    )
    for caution in cautions(study.schemes):
        yield Text(f"{caution} Its sets are the best of the codes that were tried.")
    if "xmss+c" in study.schemes:
        yield Text("The signer of xmss+c has state, and must never use one of its indices twice.")
    for device in study.devices:
        borrowed = " and ".join(name for name, unit in device.hashes.items() if unit.borrowed)
        caveat = f" Its {borrowed} prices are borrowed, not timed." if borrowed else ""
        yield Text(
            f"{device.name}: {device.description}. Held-out error: {device.accuracy}.{caveat}"
        )
    built = [device for device in study.devices if device.builds]
    for optimize in dict.fromkeys(device.optimize for device in built):
        names = [device.name for device in built if device.optimize == optimize]
        where = "every device" if len(names) == len(study.devices) else ", ".join(names)
        yield Text(f"On {where}, times are of one pass of pqboot's verifier, built for {optimize}.")
    if study.wide_digits:
        yield Heading("What w = 256 costs")
        yield Text(
            "Wagner et al. leave open what w = 256 would do for SPHINCS+. This is their set, "
            "256s with SHA-256 alone, at both widths. FIPS 205 uses SHA-512 for its trees above "
            "128 bits, so in the later tables an accelerator without SHA-512 gains less."
        )
        shown = ("device", "narrow_ms", "wide_ms", "time_ratio", "size_ratio")
        yield TableBlock("wide-digits", study.wide_digits, shown)


def _about_fn_dsa(study: Recommendations) -> str:
    return (
        f"For scale, here is FN-DSA beside the balanced sets of {study.devices[0].name}, all in "
        "software on a Cortex-M4. Its standard, FIPS 206, is not final. Its figures are published "
        "ones, and its security rests on lattices."
    )


def document(study: Recommendations) -> Document:
    blocks = list(_introduction(study))
    for (level, budget), surveys in study.surveys.items():
        if (heading := Heading(f"{level} bits")) not in blocks:
            blocks.append(heading)
        blocks.append(Heading(f"{level} bits, {count_text(budget)} signatures", 3))
        if not (picks := [pick for each in surveys.values() for pick in each.picks]):
            blocks.append(Text("No set fits, or none has a time on these devices."))
            continue
        name = f"{level}-bits-{budget}-signatures"
        blocks.append(TableBlock(name, picks, _SHOWN, words))
        if baselines := study.baselines[level, budget]:
            blocks.append(Text(_about_fn_dsa(study)))
            blocks.append(
                TableBlock(f"{name}-fn-dsa", baselines, _BESIDE_FN_DSA, absent=nothing_unknown)
            )
        for scheme in study.schemes:
            family, ending = _SCHEMES[scheme]
            caption = (
                f"Fronts of {family} at {level} bits and {count_text(budget)} signatures. The "
                f"named sets are timed on {study.devices[-1].name}."
            )
            blocks.append(Figure(name + ending, caption, _chart(surveys, scheme)))
    if study.checks:
        text = (
            "Every set above was verified in C, on a random signature where a real one takes "
            "long to make."
        )
        counts = [TableBlock("checks", study.checks, CHECKS)]
        agree = all(run.match is not False for run in study.checks)
        blocks += [Heading("Checks against C"), Text(text)]
        blocks += [Fold("The hash counts of each run", counts)] if agree else counts
    summary = (
        "The best custom sets for a limited number of signatures, on each kind of accelerator."
    )
    rows, checks = tabulate(study.picks, words).rows, tabulate(study.checks).rows
    others = tabulate(each for listed in study.baselines.values() for each in listed).rows
    data = {"recommended": rows, "checks": checks, "baselines": others}
    return Document("Recommended parameters", summary, blocks, data)
