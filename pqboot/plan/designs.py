"""The design of a stage's verifier, and which of its sizes can be measured."""

import shutil

from pqboot.devices.pricing import Missing, Unpriced
from pqboot.devices.processors import Compiler
from pqboot.model.parameter_set import ParameterSet
from pqboot.plan.image_once import hardened_for
from pqboot.plan.stage import Stage
from pqboot.platforms import can_simulate
from pqboot.rom.design import Design


def design_of(stage: Stage, chosen: ParameterSet) -> Design:
    """Return the design of pqboot's verifier for this set and stage."""
    return Design.parse(
        chosen,
        stage.cpu,
        hardening=hardened_for(stage, chosen).hardening,
        device=stage.device,
        compiler=stage.build.compiler,
        optimize=stage.built_device.optimize,
        prehash=stage.verifier_prehash.name if stage.verifier_prehash else None,
        serial=stage.build.serial,
        key_slots=stage.build.key_slots,
    )


def why_no_size(stage: Stage, column: str = "code_bytes") -> Unpriced | None:
    """Return why the code, stack or RAM of pqboot's verifier cannot be measured, if that is so."""
    device = stage.device
    if not stage.builds:
        return Unpriced(Missing.OTHER_CODE)
    if not can_simulate():
        return Unpriced(Missing.NO_COMPILER)
    if not device.board:  # Its times come from the simulator, which needs all that sizes do.
        return None
    if not device.cpu:
        return Unpriced(Missing.UNNAMED_CPU)
    if device.compiler == Compiler.GCC and not shutil.which(gcc := device.cpu.target.gcc.program):
        return Unpriced(Missing.NO_GCC, (gcc,))
    if column != "code_bytes" and not device.cpu.can_emulate:
        return Unpriced(Missing.NO_EMULATOR, (str(device.cpu),))
    return None
