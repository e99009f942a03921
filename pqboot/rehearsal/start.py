"""The first rehearsal: from a scenario to a device that has booted."""

import secrets
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import tomli_w

from pqboot.base.documents import FORMAT
from pqboot.base.errors import InputError, Refused
from pqboot.base.outputs import check_new_or_empty
from pqboot.keys import durable, ledger
from pqboot.keys.cache import Progress, silent
from pqboot.keys.generation import check_budget
from pqboot.keys.system import system
from pqboot.model.catalog import SetLike, name_of, parameter_set
from pqboot.model.parameter_set import ParameterSet
from pqboot.plan import Scenario, ScenarioLike, Stage, load_scenario
from pqboot.rehearsal import steps
from pqboot.rehearsal.choices import StageKey, choices
from pqboot.rehearsal.keyring import budget_for
from pqboot.rehearsal.steps import Rehearsal, check_image
from pqboot.rehearsal.trust import Platform
from pqboot.rehearsal.verifier import Boot

# Of a stage's keys, those that bear on signing, verifying or timing it, beside the sets and device.
_KEPT = (
    *("name", "image_bytes", "signatures", "security_bits", "trials", "rapid", "verify_at"),
    *("hybrid_mode", "hybrid_rule", "flash_bytes_per_second", "copy_to_ram"),
    *("manifest_bytes", "signatures_per_image"),
)
_TARGET = "target-{}.toml"
_MOST_MANIFEST_BYTES = 1 << 24  # one is made in memory


def _authority(scenario: Scenario, authority: SetLike | None) -> ParameterSet:
    """By default as strong as the strongest stage, and stateful only if every stage may be."""
    if authority is None:
        most = max(stage.security_bits for stage in scenario.stages)
        level = next((bits for bits in (128, 192) if bits >= most), 256)
        stateful = all(stage.stateful for stage in scenario.stages)
        authority = "LMS256H10W4" if stateful else f"SLH-DSA-SHA2-{level}s"
    if not (chosen := parameter_set(authority)).hash_based:
        raise InputError(f"authority = {name_of(chosen)}: must be LMS, HSS, XMSS or SLH-DSA")
    return chosen


def _check_signable(stage: Stage, chosen: ParameterSet, test: bool) -> None:
    check_budget(chosen, budget_for(chosen, stage), test)
    if (stage.manifest_bytes or 0) > _MOST_MANIFEST_BYTES:
        raise InputError(
            f"manifest_bytes = {stage.manifest_bytes}: a rehearsal takes at most "
            f"{_MOST_MANIFEST_BYTES:,}"
        )


def _target(stage: Stage, chosen: ParameterSet) -> dict[str, object] | None:
    """Of a target, only the header is not among the stage's own keys already."""
    if not (stage.target and stage.target.header):
        return None
    kept = stage.target.model_dump(include={"format", "name", "as_of"})
    header = stage.target.header.model_dump(exclude_defaults=True)
    return kept | {"header": header, "sets": {"names": [chosen.spec]}}


def _table(number: int, stage: Stage, chosen: ParameterSet) -> dict[str, object]:
    """The stage as a table that depends on nothing outside the folder, nor on a later plan."""
    table = {key: getattr(stage, key) for key in _KEPT} | {
        "optimize": stage.builds[0] if stage.builds else None,
        "hardening": stage.build.hardening,
        "serial": stage.build.serial or None,
        "key_slots": stage.build.key_slots or None,
        "deadline_includes_hardening": stage.counts_hardening,
        "signatures": str(stage.signatures),  # TOML's integers end at 2^63
        "set": chosen.spec,
        "hybrid": stage.hybrid.spec if stage.hybrid else None,
        "prehash": stage.prehash.name if stage.prehash else None,
        "signs": str(stage.signs),
        "target": _TARGET.format(number) if _target(stage, chosen) else None,
        "device": stage.device.document() | {"passes": stage.passes},
    }
    return {key: value for key, value in table.items() if value is not None}


@contextmanager
def _new_folder(output: Path | None) -> Iterator[Path]:
    """An empty folder, which is empty again if the rehearsal cannot be set up."""
    if output is None:
        with tempfile.TemporaryDirectory(prefix="pqboot-") as aside, ledger.kept_in(Path(aside)):
            Path(aside, steps.KEYS).mkdir()
            yield Path(aside)
        return
    output.mkdir(parents=True, exist_ok=True)
    system.create_private_folder(output / steps.KEYS)  # of two racers, one fails here
    try:
        yield output
    except BaseException:
        for name in (steps.KEYS, steps.UPDATES, steps.FLASH):
            shutil.rmtree(output / name, ignore_errors=True)
        for name in (steps.SCENARIO, steps.PLATFORM):
            (output / name).unlink(missing_ok=True)
        for path in list(output.glob(_TARGET.format("*"))):
            path.unlink()
        raise


def boot(
    scenario: ScenarioLike,
    images: Sequence[str | Path] = (),
    *,
    output: str | Path | None = None,
    sets: Mapping[StageKey, SetLike] | None = None,
    authority: SetLike | None = None,
    test: bool = False,
    threads: int | None = None,
    progress: Progress = silent,
) -> Boot:
    """Makes a scenario's keys, enrols them, signs one image for each stage, and boots.

    Without `images`, each stage gets a stand-in of its `image_bytes`. `sets` maps a stage's
    number or name, or "all", to a set that replaces the recommended one; `authority` is the set
    of PK and KEK. `output` keeps the folder for a `Rehearsal`.

    >>> result = boot("microcontroller", sets={"all": "LMS256H5W4"})
    >>> result, [check.signature_bytes for check in result.checks]
    (Boot('Every stage was verified.'), [2352, 2352])
    """
    scenario, kept = load_scenario(scenario), None if output is None else Path(output)
    stages = scenario.stages
    files = [check_image(Path(image)) for image in images]
    if len(files) not in (0, len(stages)):
        raise InputError(
            f"images: {len(files)} given; give one for each of the {len(stages)} stages, or none"
        )
    if kept:
        check_new_or_empty(kept)
    root = _authority(scenario, authority)
    check_budget(root, None, test)
    numbers = range(1, len(stages) + 1)
    pairs = list(choices(scenario, sets or {}, numbers))
    for stage, chosen in pairs:  # refuse a weak last stage before a slow first one is generated
        _check_signable(stage, chosen, test)

    tables = [_table(number, *pair) for number, pair in enumerate(pairs, 1)]
    document = tomli_w.dumps({"format": FORMAT, "title": scenario.title, "stage": tables})
    platform = Platform(
        identifier=secrets.token_bytes(16),
        mac_key=secrets.token_bytes(32),
        authority_set=root.spec,
        test=test,
    )
    with _new_folder(kept) as folder:
        (folder / steps.UPDATES).mkdir()
        durable.write(folder / steps.SCENARIO, document.encode())
        for number, pair in enumerate(pairs, 1):
            if target := _target(*pair):
                durable.write(folder / _TARGET.format(number), tomli_w.dumps(target).encode())
        durable.create_secret(folder / steps.PLATFORM, steps.encode_platform(platform))
        rehearsal = Rehearsal(folder, threads=threads, progress=progress)
        for owner in ("PK", "KEK", *numbers):
            if not (update := rehearsal.rotate(owner)):
                raise Refused(f"the device refused to enrol {update.entry}: {update.reason}")
        checks = [
            rehearsal.install(each, files[each - 1] if files else None, security_version=0)
            for each in numbers
        ]
        return Boot((*(each for each in checks if each is not None), *rehearsal.run().checks))
