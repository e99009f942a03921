"""A stage's keys under its target, which gives their defaults and refuses what it cannot take."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from pqboot.base.errors import InputError, one_of, quoted
from pqboot.base.numbers import SECURITY_BITS
from pqboot.explore.space import STANDARD_HASHES, STANDARD_SCHEMES, plain_hash
from pqboot.model.catalog import name_of
from pqboot.model.parameter_set import ParameterSet
from pqboot.model.primitives import Prehash
from pqboot.plan.policy import Policy
from pqboot.plan.target import HYBRID_RULES, PER_IMAGE, Signs, Target, read_hybrid, read_prehash

_READERS: dict[str, Callable[[str, object], object]] = {
    "signs": lambda name, value: one_of(name, value, Signs),
    "prehash": read_prehash,
    "signatures_per_image": PER_IMAGE.integer,
    "hybrid": read_hybrid,
    "hybrid_rule": lambda name, value: one_of(name, value, HYBRID_RULES),
}


def spelled(value: object) -> str:
    """Return a setting as a file would give it."""
    if isinstance(value, ParameterSet):
        return name_of(value)
    return value.name if isinstance(value, Prehash) else str(value).lower()


def settings(target: Target) -> dict[str, Sequence[object]]:
    """Return what the target takes for each key of a stage that it has a rule about."""
    message, signatures = target.message, target.signatures
    taken: dict[str, Sequence[object] | None] = {
        "signs": [message.signs] if message.signs else None,
        "prehash": message.prehash,
        "signatures_per_image": signatures.per_image,
        "hybrid": signatures.hybrid,
        "hybrid_rule": signatures.hybrid_rule,
    }
    return {key: values for key, values in taken.items() if values}


def _usable_prehashes(
    taken: Sequence[Prehash | None], policy: Policy, bits: float
) -> list[Prehash | None]:
    """Return those that the stage can use. Failing that, a later check names what is wrong."""
    strong = [each for each in taken if not each or each.collision_bits >= bits]
    if not strong:
        best = max(filter(None, taken), key=lambda each: each.collision_bits)
        raise InputError(
            f"security_bits = {bits:g}: the target's strongest digest, {best.name}, resists "
            f"collisions to only {best.collision_bits} bits"
        )
    return [each for each in strong if not each or policy.allows_digest(each)] or strong[:1]


def _scope(target: Target) -> dict[str, object]:
    """Return the standard schemes and hashes, and any others that the target's sets have."""
    sets = target.sets.names
    hashes = (plain_hash(each.hash_based.hash) for each in sets if each.hash_based)
    return {
        "schemes": [*STANDARD_SCHEMES, *(each.scheme for each in sets)],
        "hashes": [*STANDARD_HASHES, *hashes],
    }


def under_target(keys: Mapping[str, Any], target: Target, usual_bits: float) -> dict[str, Any]:
    """Return a stage's keys with its target's defaults, and refuse any that it cannot take.

    `keys` has its policy loaded. `usual_bits` is the level of a stage that states none.
    """
    stated = {key: value for key, value in keys.items() if value is not None}
    defaults = _scope(target)
    for key, taken in settings(target).items():
        defaults[key] = spelled(taken[0])
        if key in stated and _READERS[key](key, stated[key]) not in taken:
            raise InputError(
                f"{key} = {quoted(stated[key])}: target {target.name} takes only "
                f"{' or '.join(map(spelled, taken))}; give that in this stage, or leave {key} out"
            )
    if target.message.prehash and "prehash" not in stated:
        bits = SECURITY_BITS.real("security_bits", stated.get("security_bits", usual_bits))
        usable = _usable_prehashes(target.message.prehash, keys["policy"], bits)
        defaults["prehash"], defaults["prehash_choices"] = spelled(usable[0]), usable
    if target.message.manifest_bytes:
        defaults["manifest_bytes"] = target.message.manifest_bytes
    return defaults | stated
