"""Spreading jobs over the cores."""

import gc
import os
import pickle
import signal
import sys
from collections.abc import Callable, Collection
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor, as_completed
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from pqboot.base.cache import one_job
from pqboot.base.progress import progress_bar

_T = TypeVar("_T")
_R = TypeVar("_R")
_JOBS_OF_A_PROCESS = 4  # With fewer than this, it would take longer to start than it saves.
_IDLE_SECONDS = 10  # after which a process ends, in case the one that started it was killed
_jobs: list[Callable[[], None]] = []  # Only a worker process has any.


def on_all_cores(label: str, job: Callable[[_T], _R], items: Collection[_T]) -> list[_R]:
    """Do a job for each item. That gains only if it compiles or emulates, outside Python's lock."""
    if _jobs or len(items) < 2:
        return list(map(job, items))
    results = []
    # There is one thread to spare, since at any time one of them is likely to hold that lock.
    threads = (os.cpu_count() or 1) + 1
    with ThreadPoolExecutor(threads) as pool, progress_bar(label, len(items)) as advance:
        for result in pool.map(job, items):
            results.append(result)
            advance(1)
    return results


def _become_worker(pickled: bytes) -> None:
    """Take all the jobs at once, so that they go on sharing their inputs, and so their caches."""
    # The terminal and Ctrl-C are left to the process that started this one.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.stderr = Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115
    gc.set_threshold(100_000)  # A job makes many small objects, and few cycles among them.
    _jobs.extend(pickle.loads(pickled))


def _do(place: int) -> None:
    with one_job():
        _jobs[place]()


def fill_the_cache(label: str, jobs: list[Callable[[], None]]) -> None:
    """Do a long list of jobs in other processes, for the results that they leave in the cache.

    The caller then does each job itself, and finds its result there. So whatever goes wrong here
    only costs time, and an error in a job is raised then.
    """
    if len(jobs) < 2 * _JOBS_OF_A_PROCESS:
        return
    from multiprocessing import parent_process

    import loky  # Unlike Python's own pool, its processes do not run the caller's script again.

    count = min(loky.cpu_count(), len(jobs) // _JOBS_OF_A_PROCESS)
    if count < 2 or parent_process():  # in which case the caller has put the cores to use
        return
    with suppress(OSError, NotImplementedError, BrokenExecutor):
        one_thread = {"OPENBLAS_NUM_THREADS": "1"}
        pool = loky.ProcessPoolExecutor(
            count,
            timeout=_IDLE_SECONDS,
            initializer=_become_worker,
            initargs=[pickle.dumps(jobs)],  # or each would wait for the imports of the one before
            env=one_thread,
        )
        is_finished = False
        try:
            with progress_bar(label, len(jobs)) as advance:
                for done in as_completed([pool.submit(_do, x) for x in range(len(jobs))]):
                    if done.exception():
                        return
                    advance(1)
            is_finished = True
        finally:
            pool.shutdown(wait=not is_finished, kill_workers=not is_finished)
