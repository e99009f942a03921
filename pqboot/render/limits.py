"""A scenario's limits in plain words, each with its unit."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby

from pqboot.base.figures import bits, cell, count_text, duration
from pqboot.explore.limits import Limit, Miss


def _in(unit: str, show: Callable[[float], str] = cell) -> Callable[[float], str]:
    return lambda value: f"{show(value)} {unit}"


def _seconds(value: float) -> str:
    """Write a time in seconds, since a rounded duration could hide the size of a miss."""
    if value < 1:
        return duration(value)
    return f"{cell(value)} s, or {duration(value)}" if value >= 120 else f"{cell(value)} s"


_MS, _BYTES, _BITS = _in("ms"), _in("bytes"), _in("bits", bits)
_LIMITS: dict[str, tuple[str, Callable[[float], str]]] = {
    "max_verify_ms": ("boot deadline", _MS),
    "max_install_ms": ("install deadline", _MS),
    "max_total_ms": ("chain's deadline", _MS),
    "max_signature_bytes": ("signature size limit", _BYTES),
    "max_total_signature_bytes": ("chain's signature size limit", _BYTES),
    "max_public_key_bytes": ("public key size limit", _BYTES),
    "max_key_storage_bytes": ("chain's key storage limit", _BYTES),
    "max_code_bytes": ("code size limit", _BYTES),
    "max_stack_bytes": ("stack limit", _BYTES),
    "max_ram_bytes": ("RAM limit", _BYTES),
    "max_sign_seconds": ("signing time limit", _seconds),
    "max_keygen_seconds": ("key generation limit", _seconds),
    "max_sign_calls": ("signing work limit", _in("hash calls", count_text)),
    "security_bits": ("security level", _BITS),
    "overuse_bits": ("security level after overuse", _BITS),
    "signatures": ("planned use", _in("signatures", count_text)),
}
KEYS = frozenset(_LIMITS)


def noun(key: str) -> str:
    return "rule of one verifier" if key == "one_verifier" else _LIMITS[key][0]


def amount(key: str, value: float) -> str:
    return _LIMITS[key][1](value)


def stated(limit: Limit) -> str:
    """Return a phrase that names a limit and its value.

    >>> stated(Limit("max_verify_ms", "boot_ms_high", 15))
    'the boot deadline of 15 ms'
    """
    default = f" (the default for {limit.default_for} sets)" if limit.default_for else ""
    return f"the {noun(limit.key)} of {amount(limit.key, limit.value)}{default}"


def listed(phrases: Iterable[str], conjunction: str = "and") -> str:
    *others, last = phrases
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def numbered_stages(places: Iterable[int]) -> str:
    """Name stages by their numbers, which count from 1.

    >>> numbered_stages([1]), numbered_stages([0, 1, 3, 4, 5])
    ('stage 2', 'stages 1, 2 and 4 to 6')
    """
    numbers, phrases = [place + 1 for place in places], []
    for _, pairs in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        run = [str(number) for _, number in pairs]
        phrases += [f"{run[0]} to {run[-1]}"] if len(run) > 2 else run
    return f"stage{'s' * (len(numbers) > 1)} {listed(phrases)}"


def sets_by_stage(names: Sequence[str], places: Sequence[int]) -> str:
    """Name each of a chain's sets once, with the stages that have it if they differ."""
    if len(set(names)) == 1:
        return names[0]
    having = defaultdict(list)
    for name, place in zip(names, places, strict=True):
        having[name].append(place)
    *others, last = (f"{name} in {numbered_stages(own)}" for name, own in having.items())
    return f"{', '.join(others)}, and {last}"


def _figure(limit: Limit, value: float, is_lower_bound: bool) -> str:
    figure = amount(limit.key, value)
    if limit.is_least:
        return f"gives {figure}"
    if limit.column not in ("check_ms_high", "boot_ms_high"):
        return f"needs {figure}"
    return f"needs at least {figure}" if is_lower_bound else f"needs {figure} with the error margin"


def miss(nearest: Miss, sets: str, what: str, is_lower_bound: bool = False) -> str:
    """Say which limits the nearest set or chain misses, and by how much."""
    (first, figure), *others = (
        (stated(limit), _figure(limit, value, is_lower_bound)) for limit, value in nearest.broken
    )
    also = "".join(f" It also misses {limit}: it {needs}." for limit, needs in others)
    return f"The binding limit is {first}. The nearest {what} is {sets}, which {figure}.{also}"


def size_change(saved_bytes: float) -> str:
    """Return a phrase for a difference in size.

    >>> size_change(-4000), time_change(0.25), time_change(0)
    ('4,000 bytes larger', '0.25 ms faster', 'the same')
    """
    word = "smaller" if saved_bytes > 0 else "larger"
    return f"{cell(abs(saved_bytes))} bytes {word}" if saved_bytes else "the same"


def time_change(saved_ms: float) -> str:
    word = "faster" if saved_ms > 0 else "slower"
    return f"{cell(abs(saved_ms))} ms {word}" if abs(saved_ms) > 1e-9 else "the same"
