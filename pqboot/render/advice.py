"""What to do: the remedies for a scenario that does not fit, and the advice on each stage."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from typing import assert_never

from pqboot.base.figures import cell, count_text, fine_percent, percent
from pqboot.devices.pricing import Missing
from pqboot.plan import advice as found
from pqboot.plan.answers import Answer, StageAnswer
from pqboot.plan.reasons import NotTested
from pqboot.plan.remedies import BUILT, SHA256_PREHASH, Remedy, Value
from pqboot.render import limits
from pqboot.render.ranges import Remark, with_ranges
from pqboot.render.verdicts import failure

_ACTIONS = {
    "stateful": "allow a stateful set, if the signer can keep state safely",
    "set": "let pqboot choose the set",
    "schemes": "search every standard scheme",
    "hashes": "search every standard hash",
    "policy": "take a policy that allows more",
    "prehash": "take a stronger pre-hash",
    "rapid": "let the signer try counters",
    "redundancy": "give each signer a key of its own",
    "hybrid": "drop the classical half",
    "memory_mapped": "say that flash is memory-mapped, if it is",
    "serial": "read the key and the signature from flash in pieces",
    "copy_to_ram": "read the image from flash once, and verify a copy in RAM",
    "one_verifier": "let each stage have its own verifier",
    "overuse_signatures": "drop the count of signatures that goes with it",
}
_HARDENINGS = {
    "image-once": "hash the image once, which has weaker evidence against glitches",
    "twice": "make the whole verification twice",
}
# How to get each figure that a limit could not be tested without.
_CALIBRATE = "Time that work on the chip, and make a profile of it with pqboot calibrate."
_WAYS_TO_TEST = {
    Missing.LEFT_OUT: "Measure that code, and give what it adds as {keys}.",
    Missing.OTHER_CODE: "Measure that code yourself, or take a profile of pqboot's verifier.",
    Missing.NO_COMPILER: 'In a clone of pqboot, `pip install ".[rom]"` installs it.',
    Missing.UNNAMED_CPU: "Export the verifier, and measure it in your own build.",
    Missing.NO_GCC: "Install that compiler, or put it on the PATH.",
    Missing.NO_EMULATOR: "Export the verifier, and measure its stack on the board.",
    Missing.NOT_BUILT: "Name a set, or fewer schemes and hashes.",
    Missing.SIGNING: "Put that limit only on the stages that take a hash-based set.",
}


@dataclass(frozen=True)
class Item:
    """An entry of `advice` in report.json. `stages` count from 0, and `facts` depend on `kind`."""

    kind: str
    stages: tuple[int, ...]
    text: str
    facts: dict[str, object] = field(default_factory=dict)

    def data(self) -> dict[str, object]:
        return {"kind": self.kind, "stages": list(self.stages), "text": self.text, **self.facts}


def stage_names(answer: Answer, places: Sequence[int]) -> str:
    if len(places) == 1:
        number, name = f"Stage {places[0] + 1}", answer.stages[places[0]].stage.name
        return number if name == number else f"{number} ({name})"
    if len(places) == len(answer.stages):
        return "Every stage"
    return limits.numbered_stages(places).capitalize()


def said_once(answer: Answer, remarks: Iterable[Remark]) -> list[str]:
    """Return each remark once, after the names of the stages that it is about."""
    about: dict[str, list[int]] = defaultdict(list)
    for places, text in remarks:
        about[text] += places
    if len(answer.stages) == 1:
        return list(about)
    return [f"{stage_names(answer, x)}: {text}" if x else text for text, x in about.items()]


def _action(key: str, value: Value, places: Sequence[int]) -> str:
    """Say one change, and the stages that get it if they are to be named."""
    if key == "hardening":
        action = _HARDENINGS[str(value)]
    elif (key, value) == ("prehash", SHA256_PREHASH):
        action = "sign a pre-hash of the image"
    elif key in _ACTIONS:
        action = _ACTIONS[key]
    elif not isinstance(value, int | float):
        action = f"drop the {limits.noun(key)}"
    elif key == "clock_mhz":
        action = f"raise the clock to {cell(value)} MHz"
    else:
        verb = "raise" if key.startswith("max_") else "lower"
        action = f"{verb} the {limits.noun(key)} to {limits.amount(key, value)}"
    edit = f"remove {key}" if value is None else f"{key} = {json.dumps(value)}"
    where = (
        f" {'for' if value is None else 'in'} {limits.numbered_stages(places)}" if places else ""
    )
    return f"{action} ({edit}{where})"


def _remedy(remedy: Remedy, is_first: bool) -> Item:
    is_chain = len(remedy.places) > 1
    places: dict[tuple[str, Value], list[int]] = defaultdict(list)
    for x in remedy.changes:
        places[x.key, x.value] += [x.place] if is_chain and x.place is not None else []
    steps = limits.listed([_action(*change, named) for change, named in places.items()])
    opening = "The smallest change that makes it fit is to" if is_first else "Or instead,"
    text = f"{opening} {steps}. The {'chain' if is_chain else 'stage'} then gets "
    text += f"{limits.sets_by_stage(remedy.names, remedy.places)}."
    if any(change.key in BUILT and change.value for change in remedy.changes):
        text += " Not every set was built, and one of the others may need somewhat less."
    changes = [{"stage": x.place, "key": x.key, "value": x.value} for x in remedy.changes]
    return Item(
        "smallest_change" if is_first else "other_change",
        () if is_chain else remedy.places,
        text,
        {"changes": changes, "sets": list(remedy.names)},
    )


def _no_remedy(stages: Sequence[StageAnswer]) -> str:
    untested = [each.failure for each in stages if isinstance(each.failure, NotTested)]
    if not untested:
        return "pqboot found no small change that makes it fit."
    keys = [f"other_{limit.column}" for x in untested for limit in x.limits if limit.key in BUILT]
    tests = (
        _WAYS_TO_TEST.get(why.lack.lack, _CALIBRATE) for each in untested for why in each.unknown
    )
    return " ".join(dict.fromkeys(tests)).format(keys=" and ".join(dict.fromkeys(keys)))


def _failures_and_remedies(answer: Answer) -> Iterator[Item]:
    for places, ways in answer.remedies.items():
        stages, said = [answer.stages[place] for place in places], set()
        for each in stages:
            if not each.failure:
                continue
            if (text := failure(each.failure)) not in said or each.fails_alone:
                said.add(text)
                about = (each.place,) if each.fails_alone else ()
                yield Item("binding_limit", about, text, {"key": each.binding})
        yield from (_remedy(remedy, is_first=number == 0) for number, remedy in enumerate(ways))
        if not ways:
            yield Item("no_change", places if len(places) == 1 else (), _no_remedy(stages))


def _image(what: found.ImageDominates) -> str:
    work = "Reading and hashing the image take" if what.with_flash else "Hashing the image takes"
    opening = f"{work} {percent(min(what.share, 0.99))} of the time"
    if what.saving > 1 - found.DOMINANT_SHARE:
        return (
            f"{opening}. {what.fastest} hashes it faster, and would save "
            f"{percent(what.saving)} of the time if the limits allowed it."
        )
    faster = "faster flash" if what.with_flash else "a faster hash"
    return f"{opening}, so another set will hardly help. A smaller image or {faster} would."


def _hardening(what: found.HardeningShare) -> str:
    share = "half" if round(what.share, 2) == 0.5 else percent(what.share)
    return (
        f"Hardening is {share} of the time, since it repeats the check. One pass takes "
        f'{cell(what.one_pass_ms)} ms (hardening = "compare"), but a single glitch can then boot '
        "any image."
    )


def _untested_better_set(what: found.UntestedBetterSet) -> str:
    nouns = limits.listed([f"the {limits.noun(key)}" for key in what.keys])
    way = f"remove {' and '.join(what.keys)} from this stage"
    if what.signer_lacks_a_price:  # Without the keys, their defaults would still hold.
        way = "name a signer whose profile has a price for its hash"
    return (
        f"{what.name}, with {what.signature_bytes:,} bytes of signature, would be the better "
        f"choice, but was left out because it cannot be tested against {nouns}. To let it in, "
        f"{way}."
    )


def _smaller_signature(what: found.SmallerSignature) -> str:
    cost = f"only {fine_percent(max(what.slower, 0.001))} more" if what.slower > 0 else "no more"
    return (
        f"{what.name} also fits, with a signature that is {percent(what.smaller)} smaller "
        f"({what.signature_bytes:,} bytes) for {cost} time."
    )


def _spare_signatures(what: found.Reserve, stage: StageAnswer) -> str:
    planned = count_text(what.planned)
    if what.most is None:
        return "Signing does not wear this key out, so it has no practical limit on signatures."
    spare = count_text(what.most - what.planned) if what.most > what.planned else "none"
    if what.most > 1000 * what.planned and not what.stateful:
        spare = "nearly all of them"
    if what.stateful:
        each = "Each signer" if stage.stage.signers.ways else "The key"
        return (
            f"{each} can make {count_text(what.most)} signatures and {planned} are planned, "
            f"which leaves {spare} to spare."
        )
    return (
        f"The key keeps {stage.stage.security_bits:g} bits of security for "
        f"{count_text(what.most)} signatures and {planned} are planned, which leaves {spare} to "
        "spare."
    )


def _advice(what: found.Advice, stage: StageAnswer) -> Item:
    match what:
        case found.ImageDominates():
            kind, text = "image_dominates", _image(what)
        case found.OnlyMac():
            kind = "only_mac"
            text = "A boot only reads the image and checks its MAC, so no set changes its time."
        case found.MissesByMargin():
            kind = "time_the_verifier"
            text = (
                f"{what.name} misses only by the margin for the probes' error, and may fit once it "
                f"is timed itself. Run `{what.command}`, and give that firmware's log to "
                "`pqboot calibrate`."
            )
        case found.UntimedSaving():
            kind = "time_the_verifier"
            text = (
                "The time is that of two whole passes, since only a timing can show what hashing "
                f"the image once saves on this board. {what.name} may fit once it is timed itself. "
                f"Run `{what.command}`, and give that firmware's log to `pqboot calibrate`."
            )
        case found.HardeningShare():
            kind, text = "hardening_share", _hardening(what)
        case found.UntestedBetterSet():
            kind, text = "untested_set", _untested_better_set(what)
        case found.SmallerSignature():
            kind, text = "smaller_signature", _smaller_signature(what)
        case found.Reserve():
            kind, text = "spare_signatures", _spare_signatures(what, stage)
        case _:
            assert_never(what)
    return Item(kind, (stage.place,), text, asdict(what))


def items(answer: Answer) -> list[Item]:
    """Return all the advice. What keeps the scenario from fitting is first, and reserves last."""
    each = [_advice(what, stage) for stage in answer.stages for what in answer.advice[stage.place]]
    return [
        *_failures_and_remedies(answer),
        *sorted(each, key=lambda item: item.kind == "spare_signatures"),
    ]


def paragraphs(answer: Answer, advice: Sequence[Item]) -> tuple[list[str], list[str], list[str]]:
    """Return the paragraphs on what fails and how to mend it, on other advice, and on reserves."""
    urgent: list[str] = []
    useful, reserves = [], []
    for item in advice:
        if item.kind == "binding_limit":
            urgent += said_once(answer, [(item.stages, item.text)])
        elif item.kind.endswith("_change"):
            urgent[-1] += f" {item.text}"
        elif item.kind == "spare_signatures":
            reserves.append((item.stages, item.text))
        else:
            useful.append((item.stages, item.text))
    return urgent, said_once(answer, with_ranges(useful)), said_once(answer, reserves)
