"""The manual's tables whose figures take too long to work out again.

Each file in `runs` names the command that writes it, or the test that checks it against a run.
"""

import json
from pathlib import Path

import pqboot
from pqboot.render.tabular import as_markdown

_BOARDS = {
    "picorv32": "PicoRV32 RTL, 2 wait states",
    "ibex": "Ibex RTL, 4 KiB instruction cache, 5 wait states",
    "ibex-gcc": "The same",
}


def stored(name):
    return json.loads((Path(__file__).parent / f"runs/{name}.json").read_text("utf-8"))["rows"]


def figures(rows, texts=1):
    """A table whose columns, after the first `texts`, are figures that are already written out."""
    return as_markdown(rows, numeric=list(rows[0])[texts:])


def range_table():
    stated = stored("ranges-stated")
    rows = [
        {
            "Timings": timings,
            "Estimates that have a range": f"{run['with_range']:.1%}",
            "Ranges that contain the true time": f"{run['covered']:.1%}",
            "Furthest outside a range": f"{run['worst_outside']:.1%}",
            "Median width": f"{run['median_width']:.2f}",
            "Median width with --kind": f"{stated[timings]['median_width']:.2f}",
        }
        for timings, run in stored("ranges").items()
    ]
    return figures(rows, texts=0)


def flash_table():
    def shown(error):
        return f"{error:.2%}" if error < 0.01 else f"{error:.1%}"

    rows = [
        {
            "Against Ibex's RTL": name,
            "Runs": run["runs"],
            "Median error": shown(run["median_error"]),
            "Worst error": shown(run["worst_error"]),
        }
        for name, run in stored("flash").items()
    ]
    return figures(rows)


def board_table():
    runs, rows = stored("boards"), []
    for rig, board in _BOARDS.items():
        run = runs[rig]
        rows.append(
            {
                "Board": board,
                "Rig": rig,
                "Compiler": run["compiler"],
                "Median error": f"{run['median_error']:.1%}",
                "Worst error": f"{run['worst_error']:.1%}",
                "Stated range": f"{run['stated_range']:.1%}",
                "Truth in the range": f"{run['in_range']} of {run['boots']}",
            }
        )
    return figures(rows, texts=3)


def area_table():
    """The designs that have a profile take their area from it, which `make devices` writes."""

    def row(design, area, profile=""):
        return {
            "Design": design,
            "Profile": profile,
            "Gate equivalents": area["gate_equivalents"],
            "LUTs": area["luts"],
            "Flip-flops": area["flip_flops"],
            "Method": area["mapping"],
        }

    def of_profile(design, profile):
        return row(design, vars(pqboot.load_device(profile).area), profile)

    return as_markdown(
        [
            of_profile("engine", "ibex-sha2"),
            *(row(f"chain, for {' and '.join(run['sets'])}", run) for run in stored("area")),
            of_profile("chain", "ibex-sha2-chain"),
            of_profile("merkle", "ibex-sha2-merkle"),
            of_profile("chain, with SHA-512", "ibex-sha512-chain"),
        ]
    )


def lms_verifier_table():
    """The paper's figures are of the design in its section 5.3."""
    name = "LMS256H15W8"
    device = pqboot.load_device("rtl-lms")
    cost = pqboot.cost(name, device=device).iloc[0]
    block_cycles = f"{cost.verify_cycles_mean / cost.verify_compressions_mean:.0f}"
    rows = [
        {"Figure": figure, "pqboot (Yosys)": ours, "Kampanakis et al. (Vivado)": theirs}
        for figure, ours, theirs in (
            ("LUTs, including SHA-256", device.area.luts, 2833),
            ("Flip-flops", device.area.flip_flops, 1634),
            (f"Cycles for each SHA-256 block of {name}", block_cycles, "about 300"),
        )
    ]
    return figures(rows)


def first_stage_table():
    rows = [
        {
            "Set": name,
            "First stage, bytes": run["first_stage_bytes"],
            "Added to the image, bytes": run["added_bytes"],
        }
        for name, run in stored("uefi").items()
    ]
    return as_markdown(rows)


def host_table(name):
    run = stored("host")[name]
    rows = [{key[0].upper() + key[1:]: x for key, x in row.items()} for row in run["rows"]]
    return f"{as_markdown(rows)}\nMeasured on a virtual {run['machine']}.\n"
