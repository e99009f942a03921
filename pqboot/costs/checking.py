"""Runs the C reference, and sets its counters beside the model's."""

import random
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated

from pqboot import reference
from pqboot.base.cache import remembered
from pqboot.base.numbers import DURATION, Range
from pqboot.base.progress import progress_bar
from pqboot.base.records import Field, Name, counted, to_frame
from pqboot.costs.batches import parse_sets
from pqboot.costs.costing import Costs, Quantity, Workload
from pqboot.devices.profile import DeviceLike, load_device
from pqboot.model import work
from pqboot.model.catalog import SetLike, name_of
from pqboot.model.counts import total as sum_of
from pqboot.model.hash_based import HashBased
from pqboot.model.parameter_set import ParameterSet
from pqboot.model.stateful import Stateful

if TYPE_CHECKING:
    import pandas as pd

MESSAGE_BYTES = Range(0, 2**26, is_bytes=True)
DEFAULT_SECONDS = 150  # enough for each set of the SP 800-230 draft
_CACHE_DEPTH = 16


@dataclass(frozen=True)
class CheckRun:
    """One operation. The C's counters and `match` are None where it was not run."""

    name: Name
    operation: Annotated[str, Field("Operation")]
    run: Annotated[str, Field("Run on")]
    model_compressions: Annotated[float, counted("Model", "compressions")]
    c_compressions: Annotated[float | None, counted("C", "compressions")]
    model_calls: Annotated[float, counted("Model", "calls")]
    c_calls: Annotated[float | None, counted("C", "calls")]
    model_bytes_in: Annotated[float, counted("Model", "bytes in")]
    c_bytes_in: Annotated[float | None, counted("C", "bytes in")]
    model_bytes_out: Annotated[float, counted("Model", "bytes out")]
    c_bytes_out: Annotated[float | None, counted("C", "bytes out")]
    match: Annotated[bool | None, Field("All counters match")]


class _Check:
    """One set's runs. Keys and messages are seeded, so a report comes out the same each time."""

    def __init__(
        self, chosen: ParameterSet, message_bytes: int, options: reference.Options
    ) -> None:
        self.chosen, self.options = chosen, options
        self.random = random.Random(0)
        self.message = reference.frame(chosen, self.random.randbytes(message_bytes))
        self.signed_bytes = chosen.signed_bytes(message_bytes, None)

    def _record(
        self,
        operation: str,
        run: str,
        bill: work.Bill,
        counters: reference.Counters | None,
        right: bool = True,
    ) -> CheckRun:
        tallied = work.tally(work.without_midstates(bill, self.options.cold))
        model = {key: count for key, count in tallied.items() if any(count)}
        both = {}
        for field in ("compressions", "calls", "bytes_in", "bytes_out"):
            both[f"model_{field}"] = getattr(sum_of(model.values()), field)
            both[f"c_{field}"] = getattr(counters.total, field) if counters else None
        match = right and counters.counts == model if counters else None
        return CheckRun(name_of(self.chosen), operation, run, match=match, **both)

    def verify(self, public_key: bytes, signature: bytes, is_honest: bool) -> CheckRun:
        chosen = self.chosen
        example = None if is_honest else chosen.example_digests()
        imposed = b"".join([example.md, *example.values]) if example else b""
        verdict = reference.verify(
            chosen, public_key, signature, self.message, self.options, imposed=imposed
        )
        steps = chosen.steps_for(verdict.counters.signed_values)
        bill = chosen.as_run(verdict.counters).verify_work(steps, self.signed_bytes)
        sizes = chosen.public_key_bytes, chosen.signature_bytes
        right = sizes == (len(public_key), len(signature)) and verdict.valid == is_honest
        run = "real signature" if is_honest else "random signature"
        return self._record("verify", run, bill, verdict.counters, right)

    @contextmanager
    def _step(self, operation: str, bill: work.Bill) -> Iterator[reference.Options]:
        with progress_bar(f"{name_of(self.chosen)}: {operation}", work.compressions(bill)) as bar:
            yield replace(self.options, progress=bar)

    def all_three(self, chosen: HashBased, max_seconds: float) -> list[CheckRun]:
        # The limit is on the bundled signer, so that what runs does not depend on the machine.
        costs = Costs(chosen, Workload(1, signer=load_device("workstation")))
        depth, keygen = min(_CACHE_DEPTH, chosen.top_height), chosen.keygen_work()
        plain = chosen.sign_work(costs.steps.mean, self.signed_bytes)
        cached = chosen.sign_work(costs.steps.mean, self.signed_bytes, depth)
        lower = [line for bill in chosen.lower_keygen_works() for line in bill]
        if costs.signer_seconds(keygen + cached + lower) > max_seconds:
            return [
                self._record("keygen", "not run", keygen, None),
                self._record("sign", "not run", plain, None),
                self.verify(*reference.decoy(chosen), is_honest=False),
            ]

        seed = self.random.randbytes(reference.sizes(chosen).seed_bytes)
        with self._step("keygen", keygen) as options:
            key = reference.keygen(chosen, seed, depth, options)
        records = [self._record("keygen", "real key", keygen, key.counters)]
        index = self.random.randrange(int(min(chosen.capacity, 2**64))) if chosen.stateful else 0
        is_quick = costs.signer_seconds(plain) <= min(1.0, max_seconds / 2)
        for each in (0, depth) if is_quick else (depth,):
            cache_bytes = chosen.cache_bytes(each)
            held = replace(key, cache=key.cache[: max(chosen.n, cache_bytes)])
            with self._step("sign", cached if each else plain) as options:
                signed = reference.sign(held, self.message, index, options=options)
            steps = chosen.steps_for(signed.counters.signed_values)
            bill = chosen.as_run(signed.counters).sign_work(steps, self.signed_bytes, each)
            run = f"{cache_bytes:,}-byte cache" if each else "no cache"
            records.append(self._record("sign", run, bill, signed.counters))
        if (stateful := chosen.with_state) and chosen.trees > 1:
            records += self._storing(stateful, key, index, signed)
        return [*records, self.verify(key.public_key, signed.signature, is_honest=True)]

    def _storing(
        self, chosen: Stateful, key: reference.Key, index: int, whole: reference.Signed
    ) -> list[CheckRun]:
        """Run the signer that keeps its lower trees, which must give the very bytes of `whole`."""
        depths = [min(_CACHE_DEPTH, height) for height in chosen.cached_heights]
        pairs = zip(chosen.one_time_keys, whole.counters.signed_values, strict=True)
        steps, records = [wots.steps_for(value) for wots, value in pairs][::-1], []
        for above, tree in enumerate(chosen.lower_keygen_works()):
            with self._step("keygen", tree) as options:
                key = reference.open_tree(key, above + 1, index, depths[above + 1], options)
            assert key.counters
            signer = chosen.as_run(key.counters)
            bill = tree + signer.certify_work(above, steps[above], depths[above])
            run = f"level {above + 2} tree, signed"
            records.append(self._record("keygen", run, bill, key.counters))
        signed = reference.sign(key, self.message, index, options=self.options)
        bill = chosen.as_run(signed.counters).bottom_work(steps[-1], self.signed_bytes, depths[-1])
        same = signed.signature == whole.signature
        return [*records, self._record("sign", "stored trees", bill, signed.counters, same)]


def _run_set(
    chosen: ParameterSet, message_bytes: int, max_seconds: float, options: reference.Options
) -> list[CheckRun]:
    """Return a run for each operation. `match` compares every counter of every part."""
    chosen.native()  # which refuses a set that has no C code
    run = _Check(chosen, message_bytes, options)
    if chosen.hash_based:
        return run.all_three(chosen.hash_based, max_seconds)
    return [run.verify(*reference.decoy(chosen), is_honest=False)]


def check_set(
    chosen: ParameterSet, message_bytes: int, max_seconds: float, options: reference.Options
) -> list[CheckRun]:
    """Return a set's runs for a report. They are seeded, and so are cached for each build."""
    job = chosen, message_bytes, max_seconds, options
    return remembered("checks", (job, reference.PATHS), lambda: _run_set(*job))


def check_records(
    sets: Iterable[SetLike | Iterable[SetLike]],
    message_bytes: Quantity = 32,
    max_seconds: Quantity = DEFAULT_SECONDS,
    device: DeviceLike | None = None,
    threads: int | None = None,
) -> list[CheckRun]:
    length = MESSAGE_BYTES.integer("message_bytes", message_bytes)
    limit = Range(0, DURATION.most).real("max_seconds", max_seconds)
    cold = load_device(device).without_midstates if device else frozenset()
    options = reference.Options(threads, cold=cold)
    chosen = parse_sets(sets)
    for each in chosen:
        each.native()  # refuse RSA and ECDSA before any long run
    return [record for each in chosen for record in _run_set(each, length, limit, options)]


def check(
    *sets: SetLike | Iterable[SetLike],
    message_bytes: Quantity = 32,
    max_seconds: Quantity = DEFAULT_SECONDS,
    device: DeviceLike | None = None,
    threads: int | None = None,
) -> "pd.DataFrame":
    """Return the model beside the C counters, for key generation, signing and verification.

    A set whose key and signature would take the bundled signer over `max_seconds` is only
    verified, on a random signature, which costs a verifier the same work.

    >>> check("LMS256H5W4")[["operation", "run", "match"]]
      operation               run  match
    0    keygen          real key   True
    1      sign          no cache   True
    2      sign  2,016-byte cache   True
    3    verify    real signature   True
    """
    return to_frame(check_records(sets, message_bytes, max_seconds, device, threads))
