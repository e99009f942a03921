"""The manual's tables that are worked out afresh, from pqboot's data or from a short run."""

import math
from itertools import groupby

import pqboot
from pqboot import rom
from pqboot.base import bundled
from pqboot.base.records import declared
from pqboot.costs.record import (
    Compact,
    Cost,
    Grinding,
    Headroom,
    Overuse,
    SignerTimes,
    Signing,
    VerifierTimes,
)
from pqboot.devices.processors import Processor
from pqboot.plan.timing import StageCost, StageTime
from pqboot.render.tabular import as_markdown
from pqboot.rom.measuring import measurement
from pqboot.studies import peers


def field_list():
    """The manual's table of a cost record's fields, from their declarations."""
    rows = []
    for kind in (
        Cost,
        Compact,
        Overuse,
        Headroom,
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

    def shown(error):
        return "unknown" if error is None else f"{error:.2%}"

    errors = {name: pqboot.load_device(name).accuracy for name in bundled.names("devices")}
    rows = [
        {
            "Profile": name,
            "Held-out timings": errors[name].points,
            "Median error": shown(errors[name].median_error),
            "Worst error": shown(errors[name].worst_error),
        }
        for name in sorted(errors, key=lambda name: (errors[name].worst_error or math.inf, name))
    ]
    return as_markdown(rows, numeric={"Median error", "Worst error"})


def processors_by(key, processors=Processor):
    """Yield each value of the key, and the names of the processors that have it."""
    for value in dict.fromkeys(map(key, processors)):
        yield value, ", ".join(each for each in processors if key(each) == value)


def processor_table():
    groups = processors_by(lambda cpu: (cpu.can_emulate, cpu.can_glitch, cpu.has_rules))
    rows = [
        {
            "Processor": names,
            "Stack": can_emulate,
            "Fault campaigns": can_glitch,
            "Cycles": "simulated" if has_rules else "from a board",
        }
        for (can_emulate, can_glitch, has_rules), names in groups
    ]
    return as_markdown(rows)


def simulator_table():
    headings = "No wait states", "Wait states", "With a cache"
    timed = [cpu for cpu in Processor if cpu.has_rules]
    rows = []
    for errors, names in processors_by(lambda cpu: cpu.require_rules().errors, timed):
        shares = errors.no_wait_states, errors.wait_states, errors.cache
        figures = {key: f"{100 * share:g}%" for key, share in zip(headings, shares, strict=True)}
        rows.append({"Processor": names, **figures, "The first figure is": errors.source})
    return as_markdown(rows, numeric=headings)


def kernel_table():
    rows = [
        {
            "One block": each.job,
            "Fastest peer": each.peer,
            "Our cycles": peers.kernel_cycles(each),
            "Its cycles": each.peer_cycles,
        }
        for each in peers.KERNELS
    ]
    return as_markdown(rows)


def peer_table():
    rows = []
    for name, cpu, peer, cycles, stack_bytes in peers.RUNS:
        run = measurement(peers.speed_design(name, cpu))
        rows.append(
            {
                "Set": name,
                "CPU": cpu,
                "Fastest peer": peer,
                "Our cycles": run.cycles,
                "Its cycles": cycles,
                "Our RAM, bytes": run.footprint.ram_bytes,
                "Its stack, bytes": stack_bytes or "unknown",
            }
        )
    return as_markdown(rows)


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
        rows.append(
            {
                "Set": name,
                "Engine": engine,
                "Message, bytes": message_bytes,
                "Cycles": run.cycles,
                "Code, bytes": run.footprint.code_bytes,
                "Stack, bytes": run.footprint.stack_bytes,
            }
        )
    return as_markdown(rows)


def option_table():
    """What each option for a boot ROM adds to a verifier that has none."""
    name = "SLH-DSA-SHA2-128s"
    plain, rows = rom.footprint(name), []
    for option, settings in (
        ("Two key slots", {"key_slots": 2}),
        ("Serial flash", {"serial": True}),
        ("The self-test", {"self_test": True}),
    ):
        built = rom.footprint(name, **settings)
        rows.append(
            {
                "Option": option,
                "More code, bytes": built.code_bytes - plain.code_bytes,
                "More stack, bytes": built.stack_bytes - plain.stack_bytes,
            }
        )
    return as_markdown(rows)


def peripheral_table():
    rows = []
    for build in ("size", "speed"):
        for use in ("none", "image", "all"):
            options = {"optimize": build, "peripheral": use, "hardening": "none"}
            [run] = rom.measure("LMS256H15W4", message_bytes=65_536, **options).to_dict("records")
            driven = {
                heading: 0 if use == "none" else run[f"driver_{heading.lower()}"]
                for heading in ("Hashes", "Updates", "Blocks")
            }
            rows.append(
                {
                    "Use": use,
                    "Build": build,
                    "Code, bytes": run["code_bytes"],
                    "Stack, bytes": run["stack_bytes"],
                    "Cycles": run["cycles"],
                    **driven,
                }
            )
    return as_markdown(rows)
