"""The one binary that a recommendation describes, and what it does when it is run."""

import shlex
from dataclasses import dataclass, replace
from typing import Annotated

from pqboot.base import bundled
from pqboot.base.records import INLINE, Field, counted, estimated, measured
from pqboot.costs.costing import Costs
from pqboot.devices.pricing import price_verification
from pqboot.devices.profile import load_device
from pqboot.model.parameter_set import ParameterSet
from pqboot.plan import builder
from pqboot.plan.designs import design_of, why_no_size
from pqboot.plan.image_once import hardened_for, saved_cycles
from pqboot.plan.measured import MeasuredPass, measured_pass
from pqboot.plan.reasons import OutsideBinary
from pqboot.plan.stage import Stage
from pqboot.plan.target import Signs
from pqboot.plan.timing import check_times, why_untimed
from pqboot.platforms import can_simulate
from pqboot.rom.design import Design, Label
from pqboot.rom.peripheral import driver_cycles

_signed_percent = "{:+z.1%}".format
_CYCLES = "Of all passes, with the profile's prices for any driver, and for any that were edited"
_WHOLE = "With all that the stage needs beside the binary: limits use this"


@dataclass(frozen=True)
class BuiltVerifier:
    """The binary that verifies a stage.

    Without the `rom` extra nothing is built, and its sizes and simulated times are None. On a
    board's profile nothing is simulated, and its times are None until the board has timed it.
    """

    label: Annotated[Label, INLINE]
    left_out: Annotated[
        OutsideBinary | None, Field("Left out", about="What the stage needs beside it")
    ]
    command: Annotated[str, Field("Command that exports it")]
    code_bytes: Annotated[int | None, measured("Code", "bytes")] = None
    code_bytes_without_hash: Annotated[int | None, measured("Without the hash")] = None
    stack_bytes: Annotated[int | None, measured("Stack", "bytes")] = None
    ram_bytes: Annotated[int | None, measured("RAM", "bytes", "With the stack")] = None
    stage_code_bytes: Annotated[int | None, measured("Stage's code", "bytes", _WHOLE)] = None
    stage_stack_bytes: Annotated[int | None, measured("Stage's stack", "bytes", _WHOLE)] = None
    stage_ram_bytes: Annotated[int | None, measured("Stage's RAM", "bytes", _WHOLE)] = None
    binary_sha256: Annotated[str | None, Field("SHA-256 of the binary")] = None
    chain_steps: Annotated[int | None, counted("Chain steps", about="In each pass")] = None
    cycles: Annotated[int | None, estimated("Simulated cycles", about=_CYCLES)] = None
    pass_ms: Annotated[float | None, estimated("A pass", "ms")] = None
    run_ms: Annotated[
        float | None, estimated("Time", "ms", "The whole check, with flash and any classical half")
    ] = None
    estimate_error: Annotated[
        float | None, estimated("The profile's error", show=_signed_percent)
    ] = None
    board_command: Annotated[str | None, Field("Command that times it on the board")] = None
    on_board: Annotated[MeasuredPass | None, INLINE] = None


def whole_design_of(stage: Stage, chosen: ParameterSet) -> Design:
    """Return a verifier that also hashes the image, where the stage signs a digest or a manifest.

    It has the same parts as the stage's verifier and that hash together, and so gives their size.
    """
    return design_of(hardened_for(stage, chosen).model_copy(update={"signs": Signs.IMAGE}), chosen)


def added_bytes(stage: Stage, column: str, signature_bytes: int, key_bytes: int) -> int:
    """Return the code, stack or RAM that a stage is known to need beside its whole design."""
    added: int = getattr(stage.build, f"other_{column}") or 0
    if column == "ram_bytes" and not stage.memory_mapped and not stage.build.serial:
        return added + signature_bytes + key_bytes  # The verifier reads both through pointers.
    return added


def stage_bytes(stage: Stage, chosen: ParameterSet, column: str) -> int | None:
    """Return the code, stack or RAM that the whole stage needs, or None if a part is unknown."""
    if why_no_size(stage, column):
        return None
    if stage.other_code and getattr(stage.build, f"other_{column}") is None:
        return None
    size: int = builder.sizes(whole_design_of(stage, chosen))[column]
    return size + added_bytes(stage, column, chosen.signature_bytes, chosen.public_key_bytes)


def _bundled_device(stage: Stage, design: Design) -> str | None:
    """Return a bundled profile that gives the same binary, with the same flash if one has it."""
    compiled_alike = stage.build.model_copy(update={"compiler": design.build.compiler})
    with_other_flash = None
    for name in sorted(bundled.names("devices"), key=lambda name: name != stage.device.name):
        if (device := load_device(name)).builds:
            there = stage.model_copy(update={"device": device, "build": compiled_alike})
            if replace(design_of(there, design.chosen), memory=design.memory) == design:
                if device.platform["memory"] == stage.device.platform["memory"]:
                    return name
                with_other_flash = with_other_flash or name
    return with_other_flash


def _hardware_options(stage: Stage, design: Design) -> list[str]:
    """Return the options that name the stage's hardware, by its own file if that adds anything."""
    device, file = stage.device, stage.profile_file
    placement = ["--peripheral", design.placement] if device.peripheral else []
    cpu = ["--cpu", stage.build.cpu] if stage.build.cpu else []
    if device.board or (file and (device.memory or device.peripheral)):
        return ["--device", file or "DEVICE.toml", *cpu, *placement]
    if design.share:  # Its table stands in the scenario, so there is no file to name.
        hashes = (word for each in design.share.functions for word in ("--peripheral-hash", each))
        return ["--cpu", design.build.cpu, *placement, *hashes]
    return ["--device", _bundled_device(stage, design) or file or "DEVICE.toml", *cpu]


def _command(stage: Stage, design: Design, group: str = "rom", folder: str = "verifier") -> str:
    label = design.label
    options = {
        "--compiler": stage.device.compiler,
        "--optimize": label.optimize,
        "--hardening": label.hardening,
        "--prehash": label.prehash,
    }
    words = [word for option, value in options.items() if value for word in (option, value)]
    if group == "rom":  # A board times the verifier without these, whose drivers are the user's.
        words += design.features.options
    words += ["-o", folder]
    return shlex.join(
        ["pqboot", group, "export", label.name, *_hardware_options(stage, design), *words]
    )


def _left_out(stage: Stage) -> OutsideBinary | None:
    if not stage.digest and not stage.other_code:
        return None
    return OutsideBinary(stage.digest, tuple(stage.other_code))


def _with_sizes(named: BuiltVerifier, stage: Stage, design: Design) -> BuiltVerifier:
    if why_no_size(stage):
        return named
    return replace(
        named,
        **builder.sizes(design),
        stage_code_bytes=stage_bytes(stage, design.chosen, "code_bytes"),
        stage_stack_bytes=stage_bytes(stage, design.chosen, "stack_bytes"),
        stage_ram_bytes=stage_bytes(stage, design.chosen, "ram_bytes"),
    )


def _with_time(sized: BuiltVerifier, stage: Stage, costs: Costs, pass_ms: float) -> BuiltVerifier:
    sizes = costs.chosen.signature_bytes, costs.chosen.public_key_bytes
    is_timed = not why_untimed(stage, at_boot=False)
    return replace(
        sized,
        pass_ms=pass_ms,
        run_ms=check_times(stage, pass_ms, *sizes).check_ms if is_timed else None,
        estimate_error=costs.verify_ms("bound") / pass_ms - 1,
    )


def _on_the_board(sized: BuiltVerifier, stage: Stage, design: Design) -> BuiltVerifier:
    timed = measured_pass(stage, design.chosen)
    sized = replace(sized, board_command=_command(stage, design, "board", "timing"), on_board=timed)
    if not timed:
        return sized
    return _with_time(sized, stage, Costs(design.chosen, stage.workload), timed.ms)


def _in_the_simulator(sized: BuiltVerifier, stage: Stage, design: Design) -> BuiltVerifier:
    chosen, device = design.chosen, stage.built_device
    costs = Costs(chosen, stage.workload)
    run = builder.boot(design, costs.message_bytes, float(costs.steps.bound))
    # The simulator has the prices that the profile was measured with. Any that a user has changed
    # add to the run what they add to the estimate.
    bill = costs.verify_bill("bound") + stage.workload.key_checks.bill(chosen)
    now, then = (price_verification(chosen, bill, x).cycles for x in (device, device.as_measured))
    saved, saved_then = (saved_cycles(stage, x) for x in (device, device.as_measured))
    cycles = round(run.cycles + design.level.passes * (now - then) - (saved - saved_then))
    if device.peripheral:
        cycles += round(driver_cycles(run.driver, device.peripheral))
    ran = replace(sized, chain_steps=run.steps if chosen.hash_based else None, cycles=cycles)
    # The profile estimates a whole pass, from which a check then takes off what it saves.
    return _with_time(ran, stage, costs, stage.device.ms(cycles + saved) / design.level.passes)


def verifier_of(stage: Stage, chosen: ParameterSet) -> BuiltVerifier | None:
    """Describe the verifier, with its time at the bound on steps if it was timed or can be run.

    Return None if the device times other code than pqboot's.
    """
    if not stage.device.builds:
        return None
    design = design_of(stage, chosen)
    named = BuiltVerifier(design.label, _left_out(stage), _command(stage, design))
    sized = _with_sizes(named, stage, design)
    if stage.device.board:
        return _on_the_board(sized, stage, design)
    return _in_the_simulator(sized, stage, design) if can_simulate() else sized
