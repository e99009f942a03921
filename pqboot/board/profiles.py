"""A board's profile: made from the probes' logs, and added to from that of a chosen verifier."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pqboot.base.errors import InputError, about, quoted
from pqboot.base.records import Field, estimated, measured
from pqboot.board import fitting
from pqboot.board.estimates import estimate
from pqboot.board.jobs import PROBE_IMAGE_BYTES, DriverJob, ProbeJob, VerifierJob
from pqboot.board.logs import Run, read_log
from pqboot.board.targets import OTHER_CPU, reference_for
from pqboot.board.timings import Repeats, check_alike, pooled, probes_of, shows_a_cache
from pqboot.board.version import code_version
from pqboot.devices.board import TimedVerifier
from pqboot.devices.engines import Placement
from pqboot.devices.own_code import BUILDS
from pqboot.devices.pricing import Unpriced
from pqboot.devices.profile import Device, device_from, load_device
from pqboot.model.catalog import name_of, parameter_set
from pqboot.model.primitives import SHA256
from pqboot.platforms.scaling import scaled_table
from pqboot.rom.hardening import LEVELS

# The fastest processors take about 400 for a block of SHA-256 in plain C.
_FEWEST_BLOCK_CYCLES = 200
_NOISE_TO_NOTE = 0.02
_MOST_SURPRISE = 2  # the factor by which a verifier may differ from its profile's estimate


@dataclass(frozen=True)
class BoardTiming:
    """A job's time on the board, beside the profile's estimate of it, if it has one."""

    job: Annotated[str, Field("Job")]
    optimize: Annotated[str, Field("Optimized for")]
    measured_cycles: Annotated[int, measured("Timing", "cycles")]
    predicted_cycles: Annotated[int | None, estimated("Estimate", "cycles")]
    error: Annotated[float | None, Field("Error")]


class Profiled(NamedTuple):
    device: Device
    timings: list[BoardTiming]
    notes: list[str]


def _row(job: str, optimize: str, cycles: int, predicted: float | None) -> BoardTiming:
    if predicted is None:
        return BoardTiming(job, optimize, cycles, None, None)
    return BoardTiming(
        job, optimize, cycles, round(predicted), round(predicted / cycles - 1, 4) or 0.0
    )


def _peripheral(repeats: Sequence[Repeats], source: str) -> dict[str, Any] | None:
    """Return the prices of the user's driver. Of several timings, the slowest counts."""
    cycles: dict[DriverJob, int] = {}
    for each in repeats:
        if isinstance(job := each.job, DriverJob):
            cycles[job] = max(cycles.get(job, 0), each.slowest.cycles, each.counter_step)
    functions = dict.fromkeys(job.function for job in cycles)
    return {x: fitting.driver_prices(x, cycles) | {"source": source} for x in functions} or None


def _check_counts_cycles(probe: Repeats) -> None:
    block_cycles = probe.fastest.image_cycles * SHA256.block_bytes / PROBE_IMAGE_BYTES
    if block_cycles < _FEWEST_BLOCK_CYCLES:
        raise InputError(
            f"a block of SHA-256 took {block_cycles:.0f} counts, which is too few to be cycles; "
            "make pqb_board_cycles multiply its timer's count up to the processor's clock"
        )


def _from_probes(runs: Sequence[Run], name: str, clock_mhz: float) -> Profiled:
    first, repeats, has_cache = runs[0], pooled(runs), shows_a_cache(runs)
    by_build = {build: probes_of(build, repeats) for build in BUILDS}
    probes = [each for build in BUILDS for each in by_build[build]]
    _check_counts_cycles(probes[0])
    noise = max(each.noise() for each in probes)
    reference = load_device(reference_for(first.instructions))
    passes = {
        job: fitting.passes_of(job, each.fastest.cycles, each.fastest.image_cycles, reference)
        for each in probes
        if isinstance(job := each.job, ProbeJob)
    }
    every_pass = [each for pair in passes.values() for each in pair]
    place = f"in {first.simulator}" if first.simulator else "on a board"
    source = f"pqboot's probes, timed {place}"
    table = scaled_table(reference, every_pass, source, fitting.RELUCTANCE) | {
        "name": name,
        "description": f"pqboot's verifier, timed {place}",
        "clock_mhz": clock_mhz,
        "cpu": None if first.cpu == OTHER_CPU else first.cpu,
        "compiler": None if first.cpu == OTHER_CPU else first.compiler.split()[0],
        "peripheral": _peripheral(repeats, f"Your driver, timed {place}"),
        "board": {
            "version": code_version(),
            "compiler": first.compiler,
            "opt_level": {build: by_build[build][0].level for build in BUILDS},
            "clock_mhz": clock_mhz,
            "has_cache": has_cache,
            "simulator": first.simulator,
        },
    }
    device = device_from(table, name).placed(Placement.NONE)  # The probes hash in software.
    residual, of_images = fitting.misfits(passes.values(), device)
    accuracy = {
        "worst_error": fitting.profile_error(residual, max(noise, of_images), has_cache),
        "note": f"An allowance, and not a held-out error. The fit misses a probe by {residual:.1%} "
        f"at most, and the hashing of its image by {of_images:.1%}. The timings are in doubt by "
        f"{noise:.1%}.",
    }
    rows = [
        _row(f"probe {job.name}", job.optimize, whole.cycles, whole.estimate(device))
        for job, (whole, _) in passes.items()
    ]
    levels = {each.level for each in repeats if isinstance(each.job, ProbeJob)}
    notes = [
        f"The probes at -O{level} were left out, since some of their parts are missing."
        for level in sorted(levels - {each.level for each in probes})
    ]
    if noise > _NOISE_TO_NOTE:
        notes.append(
            f"The timings are in doubt by {noise:.1%}, which widens every range. Interrupts, a "
            "coarse counter or a cache can cause that."
        )
    return Profiled(device_from(table | {"accuracy": accuracy}, name), rows, notes)


def _check_same_board(device: Device, run: Run) -> None:
    assert device.board
    facts = {
        "version of pqboot": (device.board.version, code_version()),
        "processor": (device.cpu or OTHER_CPU, run.cpu),
        "compiler": (device.board.compiler, run.compiler),
        "simulator": (device.board.simulator or "none", run.simulator or "none"),
    }
    for what, (of_profile, of_log) in facts.items():
        if of_profile != of_log:
            raise InputError(
                f"the log's {what} is {quoted(of_log)}, and the profile's is "
                f"{quoted(str(of_profile))}; run the probes and the verifier in the same way"
            )


def _with_verifier(made: Profiled, job: VerifierJob, repeats: Repeats) -> Profiled:
    """Return the profile with this timing, in place of any earlier one of the same verifier."""
    device, name, notes = made.device, name_of(parameter_set(job.set)), [*made.notes]
    assert device.board and device.accuracy.worst_error
    if repeats.level != (level := getattr(device.board.opt_level, job.optimize)):
        raise InputError(
            f"{name} was compiled with -O{repeats.level}, and the probes of the {job.optimize} "
            f"build with -O{level}; compile it with -O{level}, or run the probes again"
        )
    _, cycles, image_cycles = repeats.slowest  # A boot finds the caches cold.
    error = fitting.verifier_error(
        repeats.noise(), device.board.has_cache, device.accuracy.worst_error
    )
    try:
        predicted = estimate(job, device)
    except Unpriced as reason:
        raise InputError(f"{name}: {reason}, since no probe times that") from None
    counts: dict[str, Any] = {
        "cycles": cycles,
        "image_cycles": image_cycles,
        "estimated_cycles": round(predicted),
    }
    timed = TimedVerifier(**job._asdict(), **counts, error=error)
    others = [each for each in device.board.verifiers if each.identity != timed.identity]
    changes: dict[str, Any] = {
        "board": device.board.model_copy(update={"verifiers": (*others, timed)})
    }

    unprobed = "the code around a driver" if job.peripheral else None
    if LEVELS[job.hardening].hashes_image_once:
        unprobed = "the guarded hash of image-once"
    if unprobed:
        notes.append(
            f"No estimate is shown for {name}, and it does not test the probes' range, since they "
            f"do not time {unprobed}. A report takes this timing."
        )
    row = _row(name, job.optimize, cycles, None if unprobed else predicted)
    if row.error is not None and not 1 / _MOST_SURPRISE < 1 + row.error < _MOST_SURPRISE:
        raise InputError(
            f"{name} took {cycles:,} cycles, where the probes predict {row.predicted_cycles:,}; "
            "give logs of one board, with the same clock, flash settings and counter"
        )
    if (miss := abs(row.error or 0)) > device.accuracy.worst_error:
        changes["accuracy"] = device.accuracy.model_copy(update={"worst_error": miss})
        notes.append(f"{name} lies outside the probes' range, which is widened to hold it.")
    return Profiled(device.model_copy(update=changes), [*made.timings, row], notes)


def _from_runs(
    runs: Sequence[Run], name: str, clock_mhz: float | None, earlier: Device | None
) -> Profiled:
    check_alike(runs)
    repeats = pooled(runs)
    if not all(isinstance(each.job, VerifierJob) for each in repeats):
        if clock_mhz is None:
            raise InputError("clock_mhz is missing: give the clock at which the probes ran")
        made = _from_probes(runs, name, clock_mhz)
        if earlier and earlier.board and earlier.board.verifiers:
            made.notes.append(
                "New probes make a new profile. To keep a verifier's own time, give its log again."
            )
    elif earlier and earlier.board:
        _check_same_board(earlier, runs[0])
        if clock_mhz not in (None, earlier.clock_mhz):
            raise InputError(
                f"clock_mhz = {clock_mhz:g}: the probes ran at {earlier.clock_mhz:g} MHz; time the "
                "verifier at that clock too"
            )
        made = Profiled(earlier, [], [])
    else:
        raise InputError(
            "this times one verifier, which adds to a board's profile; give the probes' log too, "
            "or name as the output the profile that was made from it"
        )
    for each in repeats:
        if isinstance(each.job, VerifierJob):
            made = _with_verifier(made, each.job, each)
    return made


def profile_from(
    paths: Sequence[Path], name: str, clock_mhz: float | None, earlier: Device | None = None
) -> Profiled:
    """Return the profile for these logs. If they have no probes, they add to the `earlier` one."""
    logs = [read_log(path) for path in paths]
    with about(", ".join(map(str, paths))):
        made = _from_runs([run for log in logs for run in log.runs], name, clock_mhz, earlier)
    left_out = [f"A run was left out. {fault}." for log in logs for fault in log.left_out]
    return made._replace(notes=left_out + made.notes)
