"""Progress on standard error. No bar shows unless a job lasts two seconds."""

import os
import sys
import threading
import time
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import NoReturn, TypeVar

from tqdm import tqdm

_T = TypeVar("_T")
_R = TypeVar("_R")
_QUIET_SECONDS, _TICK_SECONDS = 2, 0.25


@contextmanager
def progress_bar(label: str, total: float) -> Iterator[Callable[[int], None]]:
    """A callback that is told how much more is done, as `reference.Options` takes one."""
    interval = 0.2 if sys.stderr.isatty() else 5  # a log wants few lines
    with tqdm(
        desc=label,
        total=total,
        bar_format="{l_bar}{bar}| {elapsed}, {remaining} left",
        delay=_QUIET_SECONDS,
        mininterval=interval,
        leave=False,
        position=None if sys.stderr.isatty() else 0,  # a second line would need escape codes
    ) as bar:

        def advance(done: int) -> None:
            bar.update(min(done, total - bar.n))

        yield advance


@contextmanager
def doing(label: str) -> Iterator[None]:
    """On a terminal, names a step at once. Its parts may each be too short to get a bar."""
    with tqdm(desc=label, bar_format="{desc}...", leave=False, disable=not sys.stderr.isatty()):
        yield


def counting(label: str, items: Collection[_T]) -> Iterator[_T]:
    with progress_bar(label, len(items)) as advance:
        for item in items:
            yield item
            advance(1)


def on_all_cores(label: str, job: Callable[[_T], _R], items: Collection[_T]) -> list[_R]:
    """Do a job for each item. That gains only if it compiles or emulates, outside Python's lock."""
    results = []
    with ThreadPoolExecutor(os.cpu_count()) as pool, progress_bar(label, len(items)) as advance:
        for result in pool.map(job, items):
            results.append(result)
            advance(1)
    return results


class _Clock:
    """A line with the time that a command has taken, shown while it has nothing else to say."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._line: tqdm[NoReturn] | None = None
        self._spoke_at = 0.0

    def _tick(self, label: str, ended: threading.Event) -> None:
        started = time.monotonic()
        while not ended.wait(_TICK_SECONDS):
            with self._lock:
                now = time.monotonic()
                if now - self._spoke_at >= _QUIET_SECONDS and not ended.is_set():
                    if self._line is None:
                        self._line = tqdm(bar_format="{desc}", leave=False)
                    self._line.set_description_str(
                        f"{label}: {tqdm.format_interval(now - started)}"
                    )

    @contextmanager
    def running(self, label: str) -> Iterator[None]:
        """Show the line during a command, if that is on a terminal."""
        if not sys.stderr.isatty():
            yield
            return
        self._spoke_at, ended = time.monotonic(), threading.Event()
        threading.Thread(target=self._tick, args=(label, ended), daemon=True).start()
        try:
            yield
        finally:
            ended.set()
            with self.hidden():
                pass

    @contextmanager
    def hidden(self) -> Iterator[None]:
        """Take the line away, so that the command can print."""
        with self._lock:
            if self._line is not None:
                self._line.close()
            self._line = None
            yield
            self._spoke_at = time.monotonic()


clock = _Clock()
