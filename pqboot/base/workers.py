"""Spreading jobs over the cores."""

import gc
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import BrokenExecutor, Executor, ThreadPoolExecutor, as_completed
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from pqboot.base.cache import one_job
from pqboot.base.progress import interrupted, progress_bar

_T = TypeVar("_T")
_R = TypeVar("_R")
_JOBS_OF_A_PROCESS = 4  # With fewer than this, it would take longer to start than it saves.
_IDLE_SECONDS = 10  # after which a process ends, in case the one that started it was killed
# Without the first, a file such as random.py in the user's folder would be imported in Python's
# place. With the second, numpy starts no threads of its own.
_ENVIRONMENT = {"PYTHONSAFEPATH": "1", "OPENBLAS_NUM_THREADS": "1"}
_jobs: list[Callable[[], None]] = []  # Only a worker process has any.


@contextmanager
def threads(count: int) -> Iterator[Executor]:
    """A pool whose threads end at their next step if Ctrl-C stops the main one."""
    with ThreadPoolExecutor(count) as pool:
        try:
            yield pool
        except KeyboardInterrupt:
            if threading.current_thread() is threading.main_thread():
                interrupted.set()
                try:
                    pool.shutdown(cancel_futures=True)
                finally:
                    interrupted.clear()
            raise


def on_all_cores(label: str, job: Callable[[_T], _R], items: Collection[_T]) -> list[_R]:
    """Do a job for each item. That gains only if it compiles or emulates, outside Python's lock."""
    if _jobs or len(items) < 2:
        return list(map(job, items))
    results = []
    # There is one thread to spare, since at any time one of them is likely to hold that lock.
    with threads((os.cpu_count() or 1) + 1) as pool, progress_bar(label, len(items)) as advance:
        for result in pool.map(job, items):
            results.append(result)
            advance(1)
    return results


def _become_worker() -> None:
    """Leave the terminal, and Ctrl-C, to the process that started this one."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.stderr = Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115
    gc.set_threshold(100_000)  # A job makes many small objects, and few cycles among them.


def _do(pickled_jobs: bytes, place: int) -> None:
    if not _jobs:  # They are loaded together, so that they go on sharing their inputs.
        _jobs.extend(pickle.loads(pickled_jobs))
    with one_job():
        _jobs[place]()


@contextmanager
def _environment_of_workers() -> Iterator[None]:
    """loky's own `env` does not reach the processes that it starts beside the workers."""
    added = _ENVIRONMENT.keys() - os.environ.keys()
    os.environ.update({name: _ENVIRONMENT[name] for name in added})
    try:
        yield
    finally:
        for name in added:
            del os.environ[name]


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
    pickled, is_finished = pickle.dumps(jobs), False
    with suppress(OSError, NotImplementedError, BrokenExecutor), _environment_of_workers():
        # Long `initargs` would hang loky if a process died before it had read them.
        pool = loky.ProcessPoolExecutor(count, timeout=_IDLE_SECONDS, initializer=_become_worker)
        try:
            with progress_bar(label, len(jobs)) as advance:
                for done in as_completed([pool.submit(_do, pickled, x) for x in range(len(jobs))]):
                    if done.exception():
                        return
                    advance(1)
            is_finished = True
        finally:
            pool.shutdown(wait=not is_finished, kill_workers=not is_finished)
