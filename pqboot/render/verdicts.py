"""The planner's reasons, as sentences."""

from collections.abc import Iterable
from typing import assert_never

from pqboot.base.figures import cell, count_text
from pqboot.explore.space import Unknown
from pqboot.model.catalog import name_of
from pqboot.plan import Stage, reasons
from pqboot.plan.answers import StageAnswer
from pqboot.plan.assumptions import Assumptions
from pqboot.plan.gates import GateStep
from pqboot.plan.options import BALANCED_SLACK
from pqboot.plan.reasons import Cause, Choice, Fit, Standing
from pqboot.render import boards, limits, targets, wording
from pqboot.render.assumptions import clause, phrases

_OBJECTIVES = {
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
SUB_TREES = "sub-tree signers do not conform to SP 800-208, section 6.1"
RANDOMIZERS = "trying randomizers does not conform to SP 800-208, sections 6.1 and 8.1"
_ONCE = 'hardening = "image-once"'
_RULES = {
    Cause.CLASSICAL: "A classical set is never recommended alone.",
    Cause.DEVICE: "It is fixed hardware: {0.device_lacks}.",
    Cause.POLICY: "Policy {0.policy}: {0.policy_reason}.",
    Cause.WEAK_PREHASH: "Policy {0.policy}: the pre-hash {0.prehash.name} resists collisions to "
    "only {0.prehash.collision_bits} bits, and a pre-hash must be as strong as the set.",
    Cause.CAPPED: "Policy {0.policy}: the pre-hash {0.prehash.name} resists collisions to only "
    "{0.prehash.collision_bits} bits, and {0.policy_reason}.",
    Cause.SUB_TREES: f"Policy {{0.policy}}: {SUB_TREES}; take independent-keys or two-levels.",
    Cause.RANDOMIZERS: f'Policy {{0.policy}}: {RANDOMIZERS}; take rapid = "counter".',
    Cause.STATEFUL: "Needs stateful = true.",
    Cause.OTHER_CODE: "{0.key} is an option of pqboot's verifier, and this device has other code.",
    Cause.ONCE_OTHER_CODE: f"{_ONCE} is an option of pqboot's verifier, and this device has other "
    "code.",
    Cause.ONCE_DIGEST: f'{_ONCE} needs signs = "image", so that the verifier hashes it itself.',
    Cause.ONCE_HARDWARE: f"{_ONCE} needs SHA-256 in software, and this device has it in hardware.",
    Cause.ONCE_NOT_IN_MEMORY: f"{_ONCE} needs the whole image in memory, and this flash is not "
    "memory-mapped.",
    Cause.ONCE_PREHASH: f"{_ONCE} needs an image that is hashed with SHA-256, and the prehash is "
    "{0.prehash.name}.",
    Cause.ONCE_SET: f"{_ONCE} needs an image that is hashed with SHA-256, by the set or by a "
    "pre-hash.",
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
    Choice.BEST: "{name} {objective} of the {allowed} within this stage's limits: {figures}.",
    Choice.BEST_OF_THE_TIMED: "{name} {objective} of the {allowed} within this stage's limits, "
    "leaving out those whose time is unknown: {figures}.",
    Choice.BEST_OF_THE_TESTED: "{name} {objective} of the {allowed} within this stage's limits, "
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


def because(unknown: Iterable[Unknown]) -> str:
    """Say why some figures are unknown."""
    return "; ".join(map(wording.unknown, unknown))


def rule(why: reasons.RuledOut) -> str:
    if not (target := why.target):
        return _RULES[why.cause].format(why)
    if why.cause is Cause.EITHER_HALF:
        return (
            f"Target {target.name} boots on either half of a hybrid, so the classical signature "
            'alone is enough, and there is no post-quantum security. Set hybrid_rule = "both" if '
            'your boot checks both, or "either" to accept that.'
        )
    if why.cause is Cause.HEADER and target.header:
        held, size = " and ".join(target.header.holds), target.header.bytes
        return f"Target {target.name}: the {held} do not fit its header of {size:,} bytes."
    return f"Target {target.name} takes only {targets.sets(target)}."


def _verdict(verdict: reasons.SetVerdict) -> str:
    sentences, broken, untested = [], [], []
    for obstacle in verdict.obstacles:
        match obstacle:
            case reasons.RuledOut():
                sentences.append(rule(obstacle))
            case reasons.Broken():
                broken.append(obstacle.limit.key)
            case reasons.Untested():
                untested.append(obstacle.limit.key)
            case reasons.Unbuilt():
                sentences.append("Not measured: verifiers of the same design were too large.")
            case reasons.FailsElsewhere():
                sentences.append(f"Misses a limit of {obstacle.stage}, which shares it.")
            case reasons.NoTimes():
                sentences.append(f"No time: {because(obstacle.unknown)}.")
            case _:
                assert_never(obstacle)
    for opening, keys in (("Misses", broken), ("Not tested against", untested)):
        if nouns := [f"the {limits.noun(key)}" for key in dict.fromkeys(keys)]:
            sentences.append(f"{opening} {limits.listed(nouns)}.")
    if all(isinstance(each, reasons.NoTimes) for each in verdict.obstacles):
        sentences.insert(0, _STANDINGS[verdict.standing])
    return " ".join(sentences)


def failure(why: reasons.Failure) -> str:
    """Say why a stage or a chain has no set."""
    match why:
        case reasons.RuledOut():
            return f"Every set that the stage asks for is ruled out. {rule(why)}"
        case reasons.NoShapes():
            return "No set of these schemes and hashes reaches the security level."
        case reasons.NotTested():
            stated = limits.listed([limits.stated(each) for each in why.limits])
            return (
                f"{why.name} misses no limit, but could not be tested against {stated}: "
                f"{because(why.unknown)}."
            )
        case reasons.OverLimit():
            noun = "chain" if why.is_chain else "set"
            nearest = limits.sets_by_stage(why.nearest, why.places)
            text = limits.miss(why.miss, nearest, noun, why.is_lower_bound)
            if why.untimed:
                text += f" Sets with no time were left out: {because(why.untimed[:1])}."
            return text
        case reasons.NoSharedSet() if why.differing:
            keys = limits.listed(why.differing)
            return f"The stages must share one verifier, and they differ in {keys}."
        case reasons.NoSharedSet():
            return "The stages must share one verifier, and no one set and build fits them all."


def what_is_timed(stage: Stage) -> str:
    """Say how many passes a stage's times count, and of whose code."""
    return f"{wording.passes(stage.timed_passes)} of {wording.whose_code(stage.device)}"


def _time(ms: float | None, is_lower_bound: bool = False) -> str:
    if ms is None:
        return "an unknown time"
    return f"{'at least' if is_lower_bound else 'an estimated'} {cell(ms)} ms"


def _size_and_time(answer: StageAnswer) -> str:
    """Return a phrase with the same size and time as every table and plot of the stage."""
    stage, record = answer.stage, answer.recommended
    assert record
    time = _time(record.time.check_ms, answer.is_lower_bound)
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


def _why_chosen(answer: StageAnswer) -> str:
    stage = answer.stage
    assert answer.grounds and answer.shown_set and answer.best_alone
    taken = f"target {stage.target.name} takes and " if stage.target else ""
    grounds = _CHOICES[answer.grounds].format(
        name=name_of(answer.shown_set),
        alone=name_of(answer.best_alone),
        figures=_size_and_time(answer),
        objective=_OBJECTIVES[stage.minimize],
        minimize=_MEASURES[stage.minimize],
        allowed=f"{'' if stage.stateful else 'stateless '}sets that {taken}policy "
        f"{stage.policy.name} allows at {stage.security_bits:g} bits and "
        f"{count_text(stage.signatures)} signatures",
    )
    if (verifier := answer.verifier) and stage.device.board:
        return f"{grounds} {boards.sizes(verifier)} {boards.basis(verifier, stage.device)}"
    if not verifier or not verifier.cycles:
        return grounds
    compiler = "GCC" if verifier.label.compiler == "gcc" else "Clang"
    return (
        f"{grounds} Its verifier, built for {verifier.label.optimize} by {compiler} and run in the "
        f"simulator, measures {cell(verifier.code_bytes)} bytes of code and "
        f"{cell(verifier.ram_bytes)} of RAM."
    )


def verdict_line(answer: StageAnswer) -> str:
    """Return the stage's verdict as one sentence, with all that it rests on."""
    opening = "It is not tested" if answer.verdict is Fit.NOT_TESTED else f"It {answer.verdict}"
    timed = f" with {what_is_timed(answer.stage)}" if answer.parts else ""
    return f"{opening}{timed}{clause(answer.assumptions.each)}."


def words(reason: object) -> str | None:
    """Put any of the planner's reasons into words. A StageAnswer gives its whole verdict."""
    if isinstance(reason, StageAnswer):
        grounds = failure(reason.failure) if reason.failure else _why_chosen(reason)
        return f"{grounds} {verdict_line(reason)}"
    if isinstance(reason, reasons.Failure):
        return failure(reason)
    if isinstance(reason, reasons.OutsideBinary):
        digest = [f"the image's {reason.digest.name}"] if reason.digest else []
        return " and ".join([*digest, *reason.other_code])
    if isinstance(reason, Assumptions):
        return "; ".join(phrases(reason.each)) or None
    return _verdict(reason) if isinstance(reason, reasons.SetVerdict) else wording.words(reason)


def step_words(step: GateStep) -> str:
    """Say what a device's gates buy, against the smaller one that it is compared with."""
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
