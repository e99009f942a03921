"""The signer's hardware: this machine, timed, or a module with a stated rate."""

import platform
import sys
import time
import timeit
from pathlib import Path

import platformdirs

from pqboot import reference
from pqboot.devices.profile import Device, DeviceLike, device_from
from pqboot.model.catalog import parameter_set
from pqboot.model.primitives import FUNCTIONS, PRIMITIVES

NAME, DESCRIPTION = "host", "A signer: "
SOURCE = "Measured by `pqboot calibrate --host`: LMS key generation, and one long message"
_LEAST_SECONDS = 0.1
_NANOSECOND_CLOCK_MHZ = 1000


def saved_signer_path() -> Path:
    if sys.platform == "darwin":  # where platformdirs follows XDG_CONFIG_HOME, and we never have
        return Path.home() / "Library/Application Support/pqboot/signer.toml"
    return platformdirs.user_config_path("pqboot", appauthor=False, roaming=True) / "signer.toml"


def default_signer() -> DeviceLike:
    """Return what `pqboot calibrate --host` saved, or else the bundled workstation."""
    return saved_signer_path() if saved_signer_path().is_file() else "workstation"


def signer_at_rate(hashes_per_second: float) -> Device:
    """Return a profile of a module that does this many compressions a second, of any hash."""
    units = {function: {"block_cycles": 1e9 / hashes_per_second} for function in FUNCTIONS}
    name = f"{hashes_per_second:,.0f} hashes a second"
    return device_from({"name": name, "clock_mhz": _NANOSECOND_CLOCK_MHZ, **units}, "signer")


def _nanoseconds_per_compression(hash_name: str, threads: int | None) -> float:
    """Time real key generation, on the first tree that takes long enough to time."""
    height, seconds, options = 4, [0.0], reference.Options(threads)
    while min(seconds) < _LEAST_SECONDS:
        height, seconds = height + 2, []
        tree = parameter_set(f"lms:hash={hash_name},n=32,h={height},lg_w=4").hash_based
        assert tree
        for _ in range(3):
            start = time.perf_counter()
            key = reference.keygen(tree, bytes(48), 0, options)
            seconds.append(time.perf_counter() - start)
    assert key.counters
    return float(1e9 * min(seconds) / key.counters.total.compressions)


def _nanoseconds_per_byte(hash_name: str) -> float:
    message = bytes(1 << 18)
    return (
        1e9
        * min(timeit.repeat(lambda: reference.digest(hash_name, message, 32), number=1))
        / len(message)
    )


def time_host(threads: int | None = None) -> Device:
    """Return a profile of this machine as a signer. Its cycles are nanoseconds."""
    one_of_each = {primitive.function: name for name, primitive in PRIMITIVES.items()}
    units = {}
    for function, name in one_of_each.items():
        block = _nanoseconds_per_compression(name, threads)
        # An image is one stream, which neither lanes nor threads can share.
        stream = max(0.0, _nanoseconds_per_byte(name) - block / PRIMITIVES[name].block_bytes)
        prices = {"block_cycles": block, "stream_byte_cycles": stream}
        rounded = {key: float(f"{ns:.3g}") for key, ns in prices.items()}
        units[function] = rounded | {"source": SOURCE}
    cores = f"{threads} threads" if threads else "all cores"
    description = f"{DESCRIPTION}{platform.machine()}, {reference.PATHS[-1]}, {cores}"
    accuracy = {"note": "One timing for each hash: too few points for a held-out error"}
    table = {"name": NAME, "description": description, "clock_mhz": _NANOSECOND_CLOCK_MHZ}
    return device_from(table | units | {"accuracy": accuracy}, "host")
