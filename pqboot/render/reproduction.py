"""The papers' figures beside ours."""

from itertools import groupby

from pqboot.base.records import tabulate
from pqboot.charts.fronts import agreement
from pqboot.model.bgs import PREPRINT
from pqboot.render.absences import nothing_unknown
from pqboot.render.document import Block, Document, Heading, TableBlock, Text
from pqboot.render.drawing import Figure
from pqboot.studies.reproduction import Reproduction

_SHOWN = ("figure", "published", "counted", "held_out", "error", "fitted", "fitted_error", "note")
_REMARKS = {
    "kampanakis-sizes": "The paper gives signature sizes only as a chart, so its text is what we "
    "can compare.",
    "kampanakis-deviation": "Nothing was fitted to these. Ours is the spread over all keys and "
    "digests. Their HSS rows have that of one level, as they should if the upper levels stayed the "
    "same between runs. We cannot explain why their SPHINCS+ rows spread less than the digits "
    "alone would make them.",
    "kampanakis-signer": "SPHINCS+ is signed with AVX2 code, so it has one constant of its own, "
    "fitted to the signing rows. LMS key generation is priced by the verification fit.",
    "kampanakis-fpga": "Each is the time of one signature, so H15 can come out slower than H20.",
    "wagner-ratios": "Three fitted ratios miss by more than 25%. The paper's 4, 20 and 1.25 imply "
    "that w = 256 costs 6.25 times w = 16 on the plain engine, where it makes 8.6 times the calls; "
    "no price for a call meets all three, and the fit shares the gap. XMSS does four times the "
    "compressions of LMS in a chain, not six, so their XMSS code or core has a cost that the "
    "text does not give.",
    "sp800-230": "A search of SLH-DSA for 2^24 signatures, with the limits of "
    "chrisfenner/slh-dsa-rls, which proposed these sets: 4, 8 or 16 KiB, 3e9 calls to sign "
    "and 1,000 to verify. The score weighs size and the calls to verify equally, by their "
    "logarithms. That program takes each chain as half walked, and ours is the exact mean.",
    "fenner": "These are the first ten rows of a table in chrisfenner/slh-dsa-rls. Its calls to "
    "verify are more than ours. They come out if each chain takes w / 2 steps, where the mean is "
    "near (w - 1) / 2. Signing and verifying are in calls, and ours are means.",
    "bgs-cc": f"{PREPRINT}. These are the figures that Blockstream's SPHINCS-Parameters gives for "
    "its sets, with their way of grinding. pqboot's own sets grind for zero bits.",
    "campos": "These are the figures in the running text; its tables were not available.",
    "st-software": "Priced by pqm4, which is fitted to other code at no wait states. A "
    "profile is of code as much as of a chip.",
    "opentitan": "The last three are of other drivers or silicon, and do not count toward the "
    "profile's error.",
    "sloth": "The first twelve are simulated, and not published.",
}


def _about_the_runs(study: Reproduction) -> dict[str, str]:
    size, speed = study.widest_digits["size"], study.widest_digits["speed"]
    return {
        "wagner-byte-wise": "Nothing here is fitted. Each ratio is of two simulated runs of "
        "pqboot's size build, whose driver moves one byte at a time, on Ibex with pqboot's "
        f"accelerator. On the chain core, w = 256 costs {size:.2f} times w = 16, where the paper "
        "found 1.25.",
        "wagner-tuned": "The same with the speed build, whose driver moves whole words. Here "
        f"w = 256 costs {speed:.2f} times w = 16. Wide digits are cheap only while the processor, "
        "and not the accelerator, takes most of the time.",
    }


def document(study: Reproduction) -> Document:
    shown = ("paper", "table", "figures", "median_error", "worst_error")
    errors = TableBlock("overview", study.errors, shown)
    blocks: list[Block] = [
        Heading("Overview"),
        Text(
            "The error says how far pqboot's figure lies above or below the published one. "
            "pqboot's figure is either an exact count or a held-out prediction, for which the "
            "device profile was fitted without that published figure. The Fitted column gives "
            "the prediction when the figure is included in the fit. Every comparison is shown, "
            "including those that disagree."
        ),
        errors,
        Figure(
            "predicted-against-measured",
            "Every timing behind a bundled profile. Filled markers are held out; hollow ones "
            "could only be fitted.",
            agreement({name: tabulate(each).rows for name, each in study.predictions.items()}),
            wide=True,
        ),
    ]
    remarks = _REMARKS | _about_the_runs(study)
    for paper, own in groupby(study.groups, lambda group: group.source.paper):
        blocks.append(Heading(paper))
        for group in own:
            blocks.append(Heading(group.source.table, 3))
            if remark := remarks.get(group.name):
                blocks.append(Text(remark))
            blocks.append(TableBlock(group.name, group.findings, _SHOWN, absent=nothing_unknown))
    summary = "Each published figure that the model can speak to, beside ours."
    figures = tabulate(study.findings).rows
    data = {"overview": errors.records.rows, "figures": figures}
    return Document("The papers, reproduced", summary, blocks, data)
