"""Writes every report in this folder again, and the generated parts of the manual.

With --check, it only says which are stale.
Only the Markdown and the figures that it shows are committed, so only they are checked.
"""

import math
import re
import sys
import textwrap
from dataclasses import replace
from functools import cache
from itertools import groupby
from pathlib import Path

import pqboot
from pqboot import rom
from pqboot.api.reports import Report
from pqboot.base import bundled
from pqboot.base.records import declared, tabulate
from pqboot.costs.record import (
    Compact,
    Cost,
    Grinding,
    Overuse,
    Reserve,
    SignerTimes,
    Signing,
    VerifierTimes,
)
from pqboot.devices import registers
from pqboot.plan import make_plan
from pqboot.plan.timing import StageCost, StageTime
from pqboot.render import recommended, reproduction
from pqboot.render.document import Document, TableBlock, Text
from pqboot.render.drawing import Figure
from pqboot.render.folder import publish, shown_figures
from pqboot.rom.measuring import measurement
from pqboot.studies import peers
from pqboot.studies.recommendations import recommendations
from pqboot.studies.reproduction import reproduced

FOLDER = Path(__file__).parent
ROOT = FOLDER.parent
FLAGSHIP = "wagner"  # the only scenario whose figures are committed
NUMBER = re.compile(r"(-?\d+\.\d+(?:e[-+]?\d+)?)")

# The README quotes these, and its figures must be those of the reports that it links to.
planned = cache(make_plan)
surveyed = cache(recommendations)


def footprint_document():
    records = rom.footprint_table()
    rows = tabulate(records).rows
    shown = [key for key in rows[0] if key not in ("engine", "hardening", "binary_sha256")]
    method = Text(
        "From pqboot rom measure with its defaults: hashing in software, the caller included, and "
        "the default hardening, under which instructions and cycles are of verifying twice."
    )
    summary = "What the verifier takes in a boot ROM."
    blocks = [method, TableBlock("footprint", records, shown)]
    return Document("ROM footprints", summary, blocks, {"footprints": rows})


def recommended_document():
    return recommended.document(surveyed())


def reproduction_document():
    return reproduction.document(reproduced())


def scenario_document(plan):
    return Report.of(plan).document


def without_figures(document, name):
    note = Text(f"This copy has no figures. To draw them, run: pqboot report {name} -o out")
    kept = [block for block in document.blocks if not isinstance(block, Figure)]
    return replace(document, blocks=[*kept, note])


def documents():
    for name in bundled.names("scenarios"):
        document = scenario_document(planned(name))
        yield name, document if name == FLAGSHIP else without_figures(document, name)
    yield "recommended-parameters", recommended_document()
    yield "reproduction", reproduction_document()
    yield "footprint", footprint_document()


def field_list():
    """The manual's table of a cost record's fields, from their declarations."""
    rows = []
    for kind in (
        Cost,
        Compact,
        Overuse,
        Reserve,
        Signing,
        Grinding,
        SignerTimes,
        VerifierTimes,
        StageCost,
        StageTime,
    ):
        for field, pairs in groupby(declared(kind).items(), key=lambda pair: pair[1]):
            if field:
                names = ", ".join(f"`{field.keys.format('*') or name}`" for name, _ in pairs)
                meaning = ". ".join(filter(None, (field.title, field.about)))
                rows.append(f"| {names} | {field.basis or ''} | {meaning} |\n")
    return "| Fields | Basis | Meaning |\n|---|---|---|\n" + "".join(rows)


def accuracy_table():
    """Each bundled profile's held-out error, with the most accurate first."""
    errors = {name: pqboot.load_device(name).accuracy for name in bundled.names("devices")}
    lines = ["| Profile | Held-out timings | Median error | Worst error |", "|---|--:|--:|--:|"]
    for name in sorted(errors, key=lambda name: (errors[name].worst_error or math.inf, name)):
        each = errors[name]
        median, worst = (
            "unknown" if error is None else f"{error:.2%}"
            for error in (each.median_error, each.worst_error)
        )
        lines.append(f"| `{name}` | {each.points} | {median} | {worst} |")
    return "\n".join(lines) + "\n"


def markdown(headings, texts, rows):
    """A table whose first `texts` columns are text. The others are figures, or None if unknown."""
    cells = [
        [*row[:texts], *("unknown" if x is None else f"{x:,}" for x in row[texts:])] for row in rows
    ]
    rule = "|---" * texts + "|--:" * (len(headings) - texts) + "|"
    lines = [f"| {' | '.join(row)} |" for row in (headings, *cells)]
    return "\n".join([lines[0], rule, *lines[1:]]) + "\n"


def kernel_table():
    rows = [
        (each.job, each.peer, peers.kernel_cycles(each), each.peer_cycles) for each in peers.KERNELS
    ]
    return markdown(["One block", "Fastest peer", "Our cycles", "Its cycles"], 2, rows)


def peer_table():
    rows = []
    for name, cpu, peer, cycles, stack_bytes in peers.RUNS:
        run = measurement(peers.speed_design(name, cpu))
        rows.append((name, cpu, peer, run.cycles, cycles, run.footprint.ram_bytes, stack_bytes))
    figures = ["Our cycles", "Its cycles", "Our RAM, bytes", "Its stack, bytes"]
    return markdown(["Set", "CPU", "Fastest peer", *figures], 3, rows)


def ibex_table():
    rows = []
    for name, engine, message_bytes in (
        ("LMS256H15W4", "software", 32),
        ("SLH-DSA-SHA2-128s", "engine", 32),
        ("SLH-DSA-SHA2-128s", "merkle", 32),
        ("LMS256H15W4", "chain", 32),
        ("LMS256H15W8", "chain", 65_536),
    ):
        run = measurement(peers.speed_design(name, "ibex-maxperf", engine), message_bytes)
        sizes = run.footprint.code_bytes, run.footprint.stack_bytes
        rows.append((name, engine, message_bytes, run.cycles, *sizes))
    figures = ["Message, bytes", "Cycles", "Code, bytes", "Stack, bytes"]
    return markdown(["Set", "Engine", *figures], 2, rows)


def chain_headline():
    first = planned(FLAGSHIP).stages[0]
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
        "**A key that signs less can have smaller signatures.** For 2^16 signatures at 128 bits, a "
        f"custom SLH-DSA set has {custom:,}-byte signatures (counted), {custom / standard:.0%} of "
        f"the smallest in FIPS 205. A [compact set](docs/compact.md) needs {compact:,} bytes, "
        f"and [BGS-CC](docs/constructions.md), which rests on an unreviewed preprint, {bgs:,}. See "
        "[the tables](reports/recommended-parameters/report.md) from `pqboot recommend`."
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


def with_block(page, name, text):
    """The text takes the place of whatever lies between the markers of that name."""
    begin, end = f"<!-- begin generated: {name} -->\n", "<!-- end generated -->\n"
    before, rest = page.split(begin)
    return f"{before}{begin}\n{text}\n{rest[rest.index(end) :]}"


def with_tables(page, tables):
    """Each table takes the place of the one with the same headings."""
    for table in tables:
        [old] = re.findall(rf"^{re.escape(table.splitlines()[0])}\n(?:\|.*\n)+", page, re.MULTILINE)
        page = page.replace(old, table)
    return page


PAGES = {
    "README.md": lambda page: with_block(page, "results", headlines()),
    "docs/accuracy.md": lambda page: with_block(page, "accuracy", accuracy_table()),
    "docs/cost-model.md": lambda page: with_tables(page, [field_list()]),
    "docs/rom.md": lambda page: with_tables(page, [kernel_table(), peer_table(), ibex_table()]),
    "docs/hardware.md": lambda page: with_tables(page, registers.markdown_tables()),
}


def same_figures(old, new):
    """The last digits of a float may differ between machines."""
    old, new = NUMBER.split(old), NUMBER.split(new)
    return old[::2] == new[::2] and all(
        math.isclose(float(x), float(y), rel_tol=1e-4, abs_tol=1e-6)
        for x, y in zip(old[1::2], new[1::2], strict=True)
    )


def faults(document, folder):
    """What is wrong with the committed files of one report."""
    page, texts = folder / "report.md", dict(document.text_files())
    if not page.is_file() or not same_figures(page.read_text("utf-8"), texts["report.md"]):
        yield f"{page} is stale: run make reports."
    shown, present = shown_figures(texts["report.md"], folder), set(folder.glob("figures/*.svg"))
    for path in sorted(shown - present):
        yield f"{path} is missing: run make reports."
    for path in sorted(present - shown):
        yield f"{path} is not shown in the report: remove it."


def rewrite(document, folder):
    """A clone has no report.json to say that the committed files are a report's, so they go."""
    document.files()  # a failure to draw must come before anything is removed
    if (page := folder / "report.md").is_file():
        for path in (*shown_figures(page.read_text("utf-8"), folder), page):
            path.unlink(missing_ok=True)
    publish(document, folder)


if __name__ == "__main__":
    found = []
    for name, updated in PAGES.items():
        page = ROOT / name
        old = page.read_text("utf-8")
        if (current := updated(old)) != old:
            if sys.argv[1:] == ["--check"]:
                found.append(f"{page} is stale: run make reports.")
            else:
                page.write_text(current, "utf-8")
    for name, each in documents():
        if sys.argv[1:] != ["--check"]:
            rewrite(each, FOLDER / name)
        found += faults(each, FOLDER / name)
    sys.exit("\n".join(found) or 0)
