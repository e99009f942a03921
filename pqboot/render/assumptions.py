"""A verdict's assumptions, as phrases that follow the word "assuming"."""

from collections.abc import Iterable

from pqboot.plan.assumptions import Assumed, Assumption

_PHRASES = {
    Assumed.CLASSICAL_IS_ENOUGH: "that {} alone is secure enough",
    Assumed.UNREVIEWED: "that {} is secure, which rests on an unreviewed preprint",
    Assumed.RELEASE: "a release of {} that takes the set",
    Assumed.BUILD_OPTION: "a bootloader built with {}",
    Assumed.TARGET_CODE: "that {}'s code matches pqboot's",
    Assumed.NO_FLASH_TIME: "no time to read flash",
    Assumed.IN_OWN_FLASH: "an image in the chip's own flash",
    Assumed.NO_WAIT_STATES: "no wait states",
    Assumed.LIKE_SIMULATOR: "a chip as fast as its simulation in {}",
    Assumed.SAME_AT_CLOCK: "the same cycles as at {} MHz",
    Assumed.SAME_AS_VERSION: "a verifier as fast as that of pqboot {}",
    Assumed.EDITS_OVER_TIMING: "the changed prices in place of the board's timing of this verifier",
    Assumed.DRIVER: "a driver as fast as the profile says",
    Assumed.SAME_ON_CPU: "the same times on {}",
    Assumed.ONE_PASS: "no second pass",
    Assumed.NOT_RUN: "an estimate that no run has checked",
    Assumed.NOT_CHECKED: "hash counts that the C extension has not checked",
    Assumed.NO_ERROR: "no error in the estimate",
    Assumed.BORROWED_PRICE: "the borrowed price of {}",
    Assumed.ERROR_OF_BASE: "the base profile's error for the changed prices",
    Assumed.ERROR_OF_OTHER_WORK: "the profile's error for {}",
    Assumed.NOT_MAPPED: "flash that is not memory-mapped",
    Assumed.ROOM_FOR_COPY: "RAM outside the limit for the copy of the image",
    Assumed.NO_DRIVER_TIME: "no time to read the fuses",
    Assumed.NO_DRIVER_SIZE: "room outside the limits for the code that reads the {}",
    Assumed.SLOTS_BY_SIGNER: "a driver that shows each signature only its own signer's key slots",
    Assumed.IMAGE_IN_MEMORY: "an image that lies whole in memory",
    Assumed.ROOM_IN_CHAIN: "that the stages with no set leave it room",
}


def phrases(assumptions: Iterable[Assumption]) -> list[str]:
    return list(dict.fromkeys(_PHRASES[what].format(subject) for what, subject in assumptions))


def clause(assumptions: Iterable[Assumption]) -> str:
    """Return the end of a verdict's sentence, which is empty if it assumes nothing.

    >>> "It fits" + clause([Assumption(Assumed.NO_FLASH_TIME), Assumption(Assumed.ONE_PASS)])
    'It fits, assuming no time to read flash, and no second pass'
    """
    if not (found := phrases(assumptions)):
        return ""
    *others, last = found
    return ", assuming " + (", ".join([*others, f"and {last}"]) if others else last)
