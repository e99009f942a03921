"""What a report says of a profile that a board timed."""

from collections.abc import Iterator

from pqboot.base.figures import cell
from pqboot.devices.profile import Device
from pqboot.plan.verifier import BuiltVerifier
from pqboot.render.document import Block, Code, Text


def trust(device: Device) -> str:
    """Say where the profile's times come from, and how wide their range is."""
    assert device.board
    board, worst = device.board, device.accuracy.worst_error or 0
    cache = ", which allows for a cache" if board.has_cache else ""
    return (
        f"The profile {device.name} gives estimates, from probes of pqboot's verifier that were "
        f"timed {board.place}, at {cell(board.clock_mhz)} MHz and as compiled by {board.compiler}. "
        f"Each has a range of {worst:.1%} either way{cache}. A verifier that was timed itself has "
        "a narrower one."
    )


def sizes(verifier: BuiltVerifier) -> str:
    """Return a sentence with those of the verifier's sizes that are known."""
    label = verifier.label
    if verifier.code_bytes is None:
        return f"Its verifier is built for {label.optimize}, and its size is unknown."
    ram = ", and its RAM is unknown"
    if verifier.ram_bytes is not None:
        ram = f" and {cell(verifier.ram_bytes)} of RAM"
    return (
        f"Its verifier, built for {label.optimize} by {label.compiler} with -O{label.opt_level}, "
        f"measures {cell(verifier.code_bytes)} bytes of code{ram}."
    )


def basis(verifier: BuiltVerifier, device: Device) -> str:
    """Say whether the time rests on a timing of this verifier, or only on the probes."""
    assert device.board
    if verifier.on_board:
        rest = " Any digest, classical half or MAC is estimated." if verifier.left_out else ""
        return f"The time rests on this very verifier, as measured {device.board.place}.{rest}"
    return "The time is estimated from the probes, and rests on no timing of this verifier."


def _change(ms: float) -> str:
    return f"{'adds' if ms >= 0 else 'takes away'} {cell(abs(ms))} ms"


def timing(verifier: BuiltVerifier, device: Device) -> Iterator[Block]:
    """Yield which part of the verifier's time is measured, or else how to measure it."""
    assert device.board
    if not (timed := verifier.on_board):
        yield Text(
            "To time this verifier itself, run the firmware that this command writes, and give its "
            "log to pqboot calibrate. Name as the output the profile that came from the probes, "
            "and not one that is derived from it."
        )
        yield Code(verifier.board_command or "")
        return
    steps = f", with {timed.timed_chain_steps:,} chain steps" if timed.timed_chain_steps else ""
    bound = f" The bound on chain steps {_change(timed.more_steps_ms)}, which is estimated."
    bound = bound if steps else ""
    if timed.key_checks_ms:
        bound += f" Reading fuses or serial flash {_change(timed.key_checks_ms)}, also estimated."
    clock = ""
    if device.clock_mhz != device.board.clock_mhz:
        clock = (
            f" That was at {cell(device.board.clock_mhz)} MHz, and the stage's clock "
            f"{_change(timed.other_clock_ms)}, which is estimated."
        )
    # Where a digest or a manifest is signed, that is all that the verifier is given.
    has_digest = verifier.left_out and verifier.left_out.digest
    given = "what the stage signs" if has_digest else "the stage's image"
    rest = " The image's digest comes on top of that, and is estimated." if has_digest else ""
    yield Text(
        f"Measured {device.board.place}: a pass took {cell(timed.timed_ms)} ms for an image of "
        f"{timed.timed_image_bytes:,} bytes{steps}.{clock} At the measured rate of hashing, the "
        f"size of {given} {_change(timed.more_image_ms)}.{bound} A pass "
        f"then takes {cell(timed.ms)} ms, within {cell(timed.error_ms)} ms either way.{rest}"
    )
