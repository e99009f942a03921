"""The planner's reasons, as sentences."""

from collections.abc import Iterable
from typing import assert_never

import numpy as np

from pqboot.base.figures import cell, count_text, duration
from pqboot.devices.pricing import spelled
from pqboot.explore.space import Figure, Unknown
from pqboot.model.catalog import name_of
from pqboot.plan import Stage, StagePlan, reasons
from pqboot.plan.assumptions import Assumptions, assumptions
from pqboot.plan.borrowing import Flip
from pqboot.plan.caveats import Caveat
from pqboot.plan.footprints import MOST_UNNAMED_BUILDS
from pqboot.plan.gates import Step
from pqboot.plan.options import BALANCED_SLACK
from pqboot.plan.reasons import Cause, Choice, Fit, Standing
from pqboot.render import limits, targets, wording
from pqboot.render.assumptions import clause, phrases

_VIRTUES = {
    "balanced": f"has the smallest signature within {BALANCED_SLACK:.0%} of the fastest time",
    "verify_ms": "is the fastest to verify",
    "signature_bytes": "has the smallest signature",
    "sign_seconds": "is the fastest to sign",
}
_MEASURES = {
    "balanced": "verification time",
    "verify_ms": "verification time",
    "signature_bytes": "signature size",
    "sign_seconds": "signing time",
}
_SUB_TREES = "sub-tree signers do not conform to SP 800-208, section 6.1"
_RANDOMIZERS = "trying randomizers does not conform to SP 800-208, sections 6.1 and 8.1"
_RULES = {
    Cause.CLASSICAL: "A classical set is never recommended alone.",
    Cause.DEVICE: "It is fixed hardware: {0.device_lacks}.",
    Cause.POLICY: "Policy {0.policy}: {0.policy_reason}.",
    Cause.WEAK_PREHASH: "Policy {0.policy}: the pre-hash {0.prehash.name} resists collisions to "
    "only {0.prehash.collision_bits} bits, and a pre-hash must be as strong as the set.",
    Cause.CAPPED: "Policy {0.policy}: the pre-hash {0.prehash.name} resists collisions to only "
    "{0.prehash.collision_bits} bits, and {0.policy_reason}.",
    Cause.SUB_TREES: f"Policy {{0.policy}}: {_SUB_TREES}; take independent-keys or two-levels.",
    Cause.RANDOMIZERS: f'Policy {{0.policy}}: {_RANDOMIZERS}; take rapid = "counter".',
    Cause.STATEFUL: "Needs stateful = true.",
    Cause.OTHER_BUILD: "The stage names the other build.",
    Cause.NOT_NAMED: "The stage names another set.",
    Cause.NOT_LISTED: "Not among the stage's schemes and hashes.",
}
_STANDINGS = {
    Standing.RECOMMENDED: "Recommended.",
    Standing.WEIGHED: "Fits.",
    Standing.TOO_WEAK: "None reaches the level at this many signatures.",
    Standing.BASELINE: "A baseline, never recommended alone.",
}
_CHOICES = {
    Choice.NAMED: "{name} is the set that the scenario names, and it meets every limit: {figures}.",
    Choice.BEST: "{name} {virtue} of the {allowed} within this stage's limits: {figures}.",
    Choice.BEST_OF_THE_TIMED: "{name} {virtue} of the {allowed} within this stage's limits, "
    "leaving out those whose time is unknown: {figures}.",
    Choice.BEST_OF_THE_TESTED: "{name} {virtue} of the {allowed} within this stage's limits, "
    "leaving out those that could not be tested against them: {figures}.",
    Choice.ONLY_TIMED: "Nothing was compared: of the {allowed}, only {name} has a time on this "
    "device. It meets every limit, with {figures}.",
    Choice.ONLY_FITTING: "Of the {allowed}, only {name} is known to meet every limit: {figures}.",
    Choice.UNRANKED: "Nothing was compared on {minimize}, which is unknown for every set that "
    "fits. Of those, {name} is the best on what is known: {figures}.",
    Choice.SHARED: "{name} is the best set that serves every stage with one verifier: {figures}.",
    Choice.CONCEDED: "{name} keeps the chain within its limits, with {figures}; alone, this stage "
    "would take {alone}.",
}


def _because(unknown: Iterable[Unknown]) -> str:
    return "; ".join(map(wording.unknown, unknown))


def _rule(rule: reasons.RuledOut) -> str:
    if not (target := rule.target):
        return _RULES[rule.cause].format(rule)
    if rule.cause is Cause.EITHER_HALF:
        return (
            f"Target {target.name} boots on either half of a hybrid, so the classical signature "
            'alone is enough, and there is no post-quantum security. Set hybrid_rule = "both" if '
            'your boot checks both, or "either" to accept that.'
        )
    if rule.cause is Cause.HEADER and target.header:
        held, size = " and ".join(target.header.holds), target.header.bytes
        return f"Target {target.name}: the {held} do not fit its header of {size:,} bytes."
    return f"Target {target.name} takes only {targets.sets(target)}."


def _verdict(verdict: reasons.Verdict) -> str:
    sentences, broken, untested = [], [], []
    for obstacle in verdict.obstacles:
        match obstacle:
            case reasons.RuledOut():
                sentences.append(_rule(obstacle))
            case reasons.Broken():
                broken.append(obstacle.limit.key)
            case reasons.Untested():
                untested.append(obstacle.limit.key)
            case reasons.Unbuilt():
                sentences.append("Not measured: verifiers of the same design were too large.")
            case reasons.FailsElsewhere():
                sentences.append(f"Misses a limit of {obstacle.stage}, which shares it.")
            case reasons.NoTimes():
                sentences.append(f"No time: {_because(obstacle.unknown)}.")
            case _:
                assert_never(obstacle)
    for opening, keys in (("Misses", broken), ("Not tested against", untested)):
        if nouns := [f"the {limits.noun(key)}" for key in dict.fromkeys(keys)]:
            sentences.append(f"{opening} {limits.listed(nouns)}.")
    if all(isinstance(each, reasons.NoTimes) for each in verdict.obstacles):
        sentences.insert(0, _STANDINGS[verdict.standing])
    return " ".join(sentences)


def failure(why: reasons.Failure) -> str:
    match why:
        case reasons.RuledOut():
            return f"Every set of the stage's schemes is ruled out. {_rule(why)}"
        case reasons.NoShapes():
            return "No set of these schemes and hashes reaches the security level."
        case reasons.NotTested():
            stated = limits.listed([limits.stated(each) for each in why.limits])
            return (
                f"{why.name} misses no limit, but could not be tested against {stated}: "
                f"{_because(why.unknown)}."
            )
        case reasons.OverLimit():
            noun = "chain" if why.is_chain else "set"
            text = limits.miss(why.miss, why.nearest, noun, why.is_lower_bound)
            if why.untimed:
                text += f" Sets with no time were left out: {_because(why.untimed[:1])}."
            return text
        case reasons.NoSharedSet():
            return "The stages must share one verifier, and no one set and build fits them all."


def what_is_timed(stage: Stage) -> str:
    """Say how many passes a stage's times count, and of whose code."""
    return f"{wording.passes(stage.timed_passes)} of {wording.whose_code(stage.device)}"


def _time(ms: float | None, is_lower_bound: bool = False) -> str:
    if ms is None:
        return "an unknown time"
    return f"{'at least' if is_lower_bound else 'an estimated'} {cell(ms)} ms"


def _figures(plan: StagePlan) -> str:
    """The same size and time as in every table and plot of the stage."""
    stage, record = plan.stage, plan.recommended
    assert record
    time = _time(record.time.check_ms, bool(plan.options.partial[plan.row]))
    figures = f"{record.stored_signature_bytes:,} bytes and {time}"
    if stage.verify_at == "install":
        figures += " at install"
    if stage.signatures_per_image > 1:
        figures += f" for {stage.signatures_per_image} signatures"
    if len(stage.prehash_choices) > 1 and stage.prehash:
        figures += f" with {stage.prehash.name}"
    if stage.hybrid:
        figures += f", {name_of(stage.hybrid)} included"
    if stage.verify_at == "install":
        figures += f", and then {_time(record.time.boot_ms)} at each boot"
    return figures


def _grounds(plan: StagePlan) -> str:
    options, stage, row = plan.options, plan.stage, plan.row
    assert row is not None and options.best_alone is not None
    taken = f"target {stage.target.name} takes and " if stage.target else ""
    grounds = _CHOICES[plan.grounds].format(
        name=name_of(options.table.set_at(row)),
        alone=name_of(options.table.set_at(options.best_alone)),
        figures=_figures(plan),
        virtue=_VIRTUES[stage.minimize],
        minimize=_MEASURES[stage.minimize],
        allowed=f"{'' if stage.stateful else 'stateless '}sets that {taken}policy "
        f"{stage.policy.name} allows at {stage.security_bits:g} bits and "
        f"{count_text(stage.signatures)} signatures",
    )
    if not (verifier := plan.verifier) or not verifier.cycles:
        return grounds
    return (
        f"{grounds} Its verifier, built for {verifier.label.optimize} by Clang and run in the "
        f"simulator, measures {cell(verifier.code_bytes)} bytes of code and "
        f"{cell(verifier.ram_bytes)} of RAM."
    )


def verdict_line(plan: StagePlan) -> str:
    """Return the stage's verdict as one sentence, with all that it rests on."""
    opening = "It is not tested" if plan.verdict is Fit.NOT_TESTED else f"It {plan.verdict}"
    timed = f" with {what_is_timed(plan.stage)}" if plan.parts else ""
    return f"{opening}{timed}{clause(assumptions(plan).each)}."


def words(reason: object) -> str | None:
    """For any reason in a result of the planner. That of a StagePlan is its whole answer."""
    if isinstance(reason, StagePlan):
        grounds = failure(reason.failure) if reason.failure else _grounds(reason)
        return f"{grounds} {verdict_line(reason)}"
    if isinstance(reason, reasons.Failure):
        return failure(reason)
    if isinstance(reason, Assumptions):
        return "; ".join(phrases(reason.each)) or None
    return _verdict(reason) if isinstance(reason, reasons.Verdict) else wording.words(reason)


def step_words(step: Step) -> str:
    """For a step that has a smaller device to be held against."""
    assert step.added_gates and step.saved_ms is not None
    before_ms = step.boot_ms + step.saved_ms
    change = "falls" if step.saved_ms > 0 else "rises"
    gain = f"the boot {change} from {cell(before_ms)} to {cell(step.boot_ms)} ms"
    if cell(before_ms) == cell(step.boot_ms):
        gain = "the boot takes the same time"
    if saved := step.saved_bytes:
        size = "smaller" if saved > 0 else "larger"
        gain += f", with signatures that are {abs(saved):,} bytes {size}"
    return f"{step.device} has {step.added_gates / 1e3:.1f} kGE more than {step.over}, and {gain}."


def flip(what: Flip) -> str:
    change = "halved" if what.factor < 1 else "doubled"
    return (
        f"The choice rests on a borrowed price: if that of {spelled(what.function)} is {change}, "
        f"{what.name} wins instead. Time it before you choose."
    )


def _about_search(what: Caveat, plan: StagePlan) -> str:
    if what is Caveat.GAVE_UP_BUILDING:
        return (
            f"After {MOST_UNNAMED_BUILDS} verifiers had been built, more sets of the designs that "
            "came out too large were not measured. One of them might fit."
        )
    assert plan.joint
    more = "one might fit" if plan.failure else f"one might be {plan.joint.unproven:.2%} better"
    return f"There were too many chains to try them all: {more}."


def caveat(what: Caveat, plan: StagePlan) -> str:
    if what in (Caveat.GAVE_UP_BUILDING, Caveat.GAVE_UP_CHOOSING):
        return _about_search(what, plan)
    if what in targets.CAVEATS:
        return targets.caveat(what, plan)
    stage, table, record, chosen = plan.stage, plan.options.table, plan.recommended, plan.chosen
    assert record and chosen
    cost, signer = record.cost, record.cost.signer
    match what:
        case Caveat.NO_TIME:
            column: Figure = "boot_ms" if record.time.boot_ms is None else "check_ms"
            unknown = plan.options.why_unknown(column, np.arange(len(table)) == plan.row)
            return f"The time is unknown, and no limit needs it: {_because(unknown)}."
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
        case Caveat.NOT_RUN:
            return (
                "The verifier was not built or run, so the verdict rests on the profile's "
                'estimate. In a clone of pqboot, `pip install ".[rom]"` installs what that needs.'
            )
        case Caveat.ESTIMATE_OFF if verifier := plan.verifier:
            cause = ""
            if stage.is_on_other_cpu:
                cause = f", since it times {stage.device.as_measured.cpu} and not {stage.cpu}"
            return (
                f"The profile's estimate is {verifier.estimate_error:+.1%} from the run"
                f"{cause}. The verdict holds for the run, but the other sets' times may be as far "
                "off."
            )
        case Caveat.LEFT_OUT if verifier := plan.verifier:
            return (
                f"The binary leaves out {verifier.left_out}, which other code must supply. The "
                "stage's time counts that work, and so does any limit on code, stack or RAM."
            )
        case Caveat.CLOSE_SECOND if (rival := plan.rival) is not None:
            return (
                f"The top two lie within the profile's error: {name_of(table.set_at(rival))} "
                f"takes {cell(plan.options['check_ms'][rival])} ms, against this set's "
                f"{cell(record.time.check_ms)} ms. Time both before you choose."
            )
        case Caveat.HARDENING_LEFT_OUT:
            return (
                f"The times leave out {cell(record.time.hardening_ms)} ms of hardening "
                f"({stage.hardening}), as the scenario asks."
            )
        case Caveat.UNTIMED_SETS:
            why = _because(plan.options.why_unknown("check_ms", plan.untimed)[:1])
            return f"Allowed sets with no time on this device were not ranked: {why}."
        case Caveat.INDEPENDENT_KEYS:
            return (
                f"Each of the {stage.signers.redundant_signers} signers has a key of its own, so "
                f"the verifier holds {record.public_keys} public keys."
            )
        case Caveat.TWO_LEVELS:
            return "The signers share one public key: each has a tree of its own under the top one."
        case Caveat.SUB_TREES:
            return f"Each signer has a sub-tree of one key, and {_SUB_TREES}."
        case Caveat.COUNTERS:
            return (
                f"The time holds only if the signer tries {stage.trials:,} counters after each "
                "image, and the image is stored with the best."
            )
        case Caveat.RANDOMIZERS:
            return f"The signer tries {stage.trials:,} randomizers, and {_RANDOMIZERS}."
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
        case Caveat.PARTIAL_RIVAL if (rival := plan.partial_rival) is not None:
            return (
                f"{name_of(table.set_at(rival))} fits too, and may be faster. It ranks last only "
                f"because its {cell(plan.options['check_ms'][rival])} ms on {stage.device.name} "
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
        case Caveat.UNDER_128_BITS:
            return "It gives under 128 bits of classical security."
    raise AssertionError(what)
