"""The options of a rapid signature, which costing and signing share."""

from collections.abc import Iterable

from pqboot.base.errors import InputError, one_of, quoted
from pqboot.base.numbers import TRIALS
from pqboot.model.parameter_set import ParameterSet
from pqboot.model.stateful import RANDOMIZER, RAPID

NOT_CONFORMING = "trying randomizers does not conform to SP 800-208; trying a counter does"


def parse_rapid(trials: int | float | str, rapid: str | None) -> tuple[int, str]:
    """Return the number of trials, and what each one varies."""
    count = TRIALS.integer("trials", trials)
    form = RANDOMIZER if rapid is None else one_of("rapid", rapid, RAPID)
    if rapid is not None and count == 1:
        raise InputError(f"rapid = {quoted(rapid)}: has no effect unless trials is above 1")
    return count, form


def check_trials(trials: int, sets: Iterable[ParameterSet | type[ParameterSet]]) -> None:
    """Refuse trials that none of these sets, or of these schemes, could use."""
    if trials > 1 and not any(chosen.takes_trials for chosen in sets):
        raise InputError(
            f"trials = {trials}: must be 1; only LMS and XMSS can try several digests to find one "
            "that is quick to verify"
        )
