"""Spreading jobs over the cores."""

import gc
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager, suppress
from typing import TypeVar

from pqboot.base.cache import one_job
from pqboot.base.cores import cores
from pqboot.base.progress import interrupted, progress_bar

_T = TypeVar("_T")
_R = TypeVar("_R")
_JOBS_OF_A_PROCESS = 4  # With fewer than this, it would take longer to start than it saves.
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
    with threads(cores() + 1) as pool, progress_bar(label, len(items)) as advance:
        for result in pool.map(job, items):
            results.append(result)
            advance(1)
    return results


def _serve() -> None:
    """Be a worker: read the jobs, and then do each whose place is read, until the pipe closes."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it cleans up as it ends
    gc.set_threshold(100_000)  # A job makes many small objects, and few cycles among them.
    _jobs.extend(pickle.load(sys.stdin.buffer))
    for place in sys.stdin.buffer:
        with one_job():
            _jobs[int(place)]()
        print(flush=True)
    gc.freeze()


def _new_worker() -> "subprocess.Popen[bytes]":
    """Python's own pool would run the caller's script again, and fork is not safe with threads."""
    program = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import _serve; _serve()"
    return subprocess.Popen(
        [sys.executable, "-c", program, *sys.path],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        start_new_session=True,  # Ctrl-C is left to the caller.
    )


def fill_the_cache(label: str, jobs: list[Callable[[], None]]) -> None:
    """Do a long list of jobs in other processes, for the results that they leave in the cache.

    The caller then does each job itself, and finds its result there. So whatever goes wrong here
    only costs time, and an error in a job is raised then.
    """
    if (count := min(cores(), len(jobs) // _JOBS_OF_A_PROCESS)) < 2:
        return
    if multiprocessing.parent_process():  # The caller has put the cores to use already.
        return
    pickled, places = pickle.dumps(jobs), iter(range(len(jobs)))

    def feed(worker: "subprocess.Popen[bytes]") -> None:
        assert worker.stdin and worker.stdout
        with worker.stdin:
            worker.stdin.write(pickled)
            for place in places:
                worker.stdin.write(b"%d\n" % place)
                worker.stdin.flush()
                if not worker.stdout.readline():
                    raise ChildProcessError
                advance(1)

    with suppress(OSError), ExitStack() as stack, progress_bar(label, len(jobs)) as advance:
        workers = [stack.enter_context(_new_worker()) for _ in range(count)]
        with threads(count) as pool:
            try:
                for fed in as_completed([pool.submit(feed, each) for each in workers]):
                    fed.result()
            except BaseException:
                for each in workers:
                    each.terminate()
                raise
