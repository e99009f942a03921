"""A stage's caveats, as sentences."""

from pqboot.base.figures import cell, duration
from pqboot.devices.pricing import spelled
from pqboot.plan.answers import StageAnswer
from pqboot.plan.borrowing import Flip
from pqboot.plan.caveats import Caveat, RaisedCaveat
from pqboot.plan.footprints import MOST_UNNAMED_BUILDS
from pqboot.render.verdicts import RANDOMIZERS, SUB_TREES, because, words


def _about_the_set(what: RaisedCaveat, answer: StageAnswer) -> str:
    stage, record, chosen = answer.stage, answer.recommended, answer.shown_set
    assert record and chosen
    cost, signer = record.cost, record.cost.signer
    match what.about:
        case Caveat.NO_TIME:
            return f"The time is unknown, and no limit needs it: {because(what.unknown)}."
        case Caveat.NO_RANGE:
            return (
                f"The time has no error range: the profile {stage.device.name} has not been tested "
                "against timings that it was not fitted to."
            )
        case Caveat.ONE_PASS:
            return (
                'The boot verifies once, so the verifier has hardening = "compare", under which '
                'one glitch can boot any image. Set hardening = "twice" to time a second pass.'
            )
        case Caveat.IMAGE_ONCE:
            return (
                'With hardening = "image-once", the evidence against glitches is weaker than for '
                '"twice".'
            )
        case Caveat.NO_SAVING:
            return (
                "The time is that of two whole passes, with nothing taken off for hashing the "
                "image once. That needs an image of several blocks, and a run or a timing."
            )
        case Caveat.IDLE_PERIPHERAL:
            return (
                'With hardening = "image-once", the peripheral is not used. The stronger "twice" '
                "can use it, and may well be faster."
            )
        case Caveat.NOT_RUN:
            return (
                "The verifier was not built or run, so the verdict rests on the profile's "
                'estimate. In a clone of pqboot, `pip install ".[rom]"` installs what that needs.'
            )
        case Caveat.ESTIMATE_OFF if verifier := answer.verifier:
            return (
                f"The profile's estimate of the verifier alone is {verifier.estimate_error:+.1%} "
                "from the run. The verdict holds for the run, but the other sets' times may be as "
                "far off."
            )
        case Caveat.LEFT_OUT if verifier := answer.verifier:
            return (
                f"The binary leaves out {words(verifier.left_out)}, which other code must supply. "
                "The stage's time counts that work, and so does any limit on code, stack or RAM."
            )
        case Caveat.RUN_HAS_EDITS:
            return (
                "The simulator does not know the prices that the profile changes. The run's cycles "
                "are the simulated ones plus what those changes add, so they do not test them."
            )
        case Caveat.DRIVER_SIZE:
            return (
                "The hash peripheral is not used, since the size of its driver is unknown and "
                "could break a limit. Give other_code_bytes, other_stack_bytes or other_ram_bytes "
                "for each limit, and it is weighed too."
            )
        case Caveat.CLOSE_SECOND:
            return (
                f"The top two lie within the profile's error: {what.other_set} "
                f"takes {cell(what.other_ms)} ms, against this set's "
                f"{cell(record.time.check_ms)} ms. Time both before you choose."
            )
        case Caveat.HARDENING_LEFT_OUT:
            return (
                f"The times leave out {cell(record.time.hardening_ms)} ms of hardening "
                f"({stage.hardening}), as the scenario asks."
            )
        case Caveat.UNTIMED_SETS:
            why = because(what.unknown)
            return f"Allowed sets with no time on this device were not ranked: {why}."
        case Caveat.INDEPENDENT_KEYS:
            return (
                f"Each of the {stage.signers.redundant_signers} signers has a key of its own, so "
                f"the verifier holds {record.public_keys} public keys."
            )
        case Caveat.TWO_LEVELS:
            return "The signers share one public key: each has a tree of its own under the top one."
        case Caveat.SUB_TREES:
            limit = "" if chosen.scheme == "lms" else " pqboot keygen can split only a key of LMS."
            return f"Each signer has a sub-tree of one key, and {SUB_TREES}.{limit}"
        case Caveat.COUNTERS:
            return (
                f"The time holds only if the signer tries {stage.trials:,} counters after each "
                "image, and the image is stored with the best."
            )
        case Caveat.RANDOMIZERS:
            return f"The signer tries {stage.trials:,} randomizers, and {RANDOMIZERS}."
        case Caveat.TRIALS_UNUSED:
            return "The stage's trials are not used: only LMS and XMSS sign rapidly."
        case Caveat.NEW_TREES if signer and signer.sign_seconds_max:
            return (
                "A signature that must first make new lower trees takes up to "
                f"{duration(signer.sign_seconds_max)}. That work counts as key generation."
            )
        case Caveat.NOT_APPROVED:
            return f"This is a {cost.status} set, which no standard approves yet."
        case Caveat.WEAK_PREHASH:
            return (
                f"The pre-hash {cost.prehash} is weaker than the set, which does not conform to "
                "FIPS 204 or FIPS 205."
            )
        case Caveat.WEAK_DIGEST if digest := stage.digest:
            return (
                f"The image's {digest.name} resists collisions to only {digest.collision_bits} "
                "bits, so the stage has only that strength, although the set has more."
            )
        case Caveat.PARTIAL_TIME:
            return (
                f"The time is a lower bound, since {stage.device.name} has only a part of this "
                "work. No deadline can be held to it: time it on your chip."
            )
        case Caveat.POSSIBLY_FASTER_SET:
            return (
                f"{what.other_set} fits too, and may be faster. It ranks last only "
                f"because its {cell(what.other_ms)} ms on {stage.device.name} "
                "is a lower bound. Time both before you choose."
            )
        case Caveat.EITHER_HALF:
            return (
                'With hybrid_rule = "either", the classical signature alone boots this stage: '
                f"it has {cell(cost.security_bits)} bits of security, and none against a quantum "
                "computer."
            )
        case Caveat.KNOWN_ATTACK if attack := chosen.known_attack:
            return f"It counts as {attack.bits:g} bits: {attack.description}."
        case Caveat.CAUTION:
            return f"{chosen.caution}."
        case Caveat.UNDER_128_BITS:
            return "It gives under 128 bits of classical security."
    raise AssertionError(what)


def _sentence(what: RaisedCaveat | Flip, answer: StageAnswer) -> str:
    if isinstance(what, Flip):
        change = "halved" if what.factor < 1 else "doubled"
        return (
            f"The choice rests on a borrowed price: if that of {spelled(what.function)} is "
            f"{change}, {what.name} wins instead. Time it before you choose."
        )
    target = answer.stage.target
    match what.about:
        case Caveat.PROVISIONAL if target:
            return (
                f"Target {target.name} is provisional, as of {target.as_of}. {target.note}".strip()
            )
        case Caveat.OTHER_VERIFIER if target:
            return (
                "The time and size are those of pqboot's verifier. To time the code that "
                f"{target.name} has of its own, calibrate a profile on it."
            )
        case Caveat.GAVE_UP_BUILDING:
            return (
                f"After {MOST_UNNAMED_BUILDS} verifiers had been built, more sets of the designs "
                "that came out too large were not measured. One of them might fit."
            )
        case Caveat.GAVE_UP_CHOOSING:
            outcome = "fit" if answer.failure else f"be {what.possible_gain:.2%} better"
            return f"There were too many chains to try them all: one might {outcome}."
    return _about_the_set(what, answer)


def sentences(answer: StageAnswer) -> list[str]:
    return [_sentence(each, answer) for each in answer.caveats]
