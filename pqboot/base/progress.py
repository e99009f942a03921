"""Progress on standard error. Nothing shows unless a job lasts two seconds.

On a terminal it all shares one line, so that no escape code is needed to find that line again.
"""

import shutil
import sys
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import TypeVar

from tqdm import tqdm

_T = TypeVar("_T")
_QUIET_SECONDS, _TICK_SECONDS = 2, 0.25
interrupted = threading.Event()  # set while the main thread, after Ctrl-C, waits for the others


def stop_if_interrupted() -> None:
    """Only the main thread gets Ctrl-C, so the others ask for it between their steps."""
    if interrupted.is_set():
        raise KeyboardInterrupt


def _width() -> int:
    """The line leaves room for the terminal's echo of Ctrl-C, which would otherwise wrap it."""
    return min(76, shutil.get_terminal_size().columns - 4)


class _Clock:
    """What is being done, and for how long, shown while there is nothing else to say."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._labels: list[str] = []
        self._spoke_at, self._is_shown = 0.0, False

    def _show(self, text: str) -> None:
        self._is_shown = bool(text)
        print(f"\r{text[: _width()]:{_width()}}\r", end="", file=sys.stderr, flush=True)

    def _tick(self, ended: threading.Event) -> None:
        started = time.monotonic()
        while not ended.wait(_TICK_SECONDS):
            with self._lock:
                now = time.monotonic()
                if self._labels and now - self._spoke_at >= _QUIET_SECONDS:
                    self._show(f"{self._labels[-1]}: {tqdm.format_interval(now - started)}")

    def give_way(self) -> None:
        """Leave the line to a bar that has just been drawn on it."""
        self._spoke_at, self._is_shown = time.monotonic(), bool(self._labels)

    @contextmanager
    def running(self, label: str) -> Iterator[None]:
        """Name a command, or a step within one, if it is on a terminal."""
        if not sys.stderr.isatty():
            yield
            return
        ended = threading.Event()
        if not self._labels:
            self._spoke_at = time.monotonic()
            threading.Thread(target=self._tick, args=(ended,), daemon=True).start()
        self._labels.append(label)
        try:
            yield
        finally:
            ended.set()
            with self._lock:
                self._labels.remove(label)
                if self._is_shown and not self._labels:
                    self._show("")

    @contextmanager
    def hidden(self) -> Iterator[None]:
        """Clear the line, so that the command can print."""
        with self._lock:
            if self._is_shown:
                self._show("")
            yield
            self._spoke_at = time.monotonic()


clock = _Clock()
doing = clock.running


@contextmanager
def progress_bar(label: str, total: float) -> Iterator[Callable[[int], None]]:
    """A callback that is told how much more is done, as `reference.Options` takes one."""
    is_terminal = sys.stderr.isatty()
    with tqdm(
        desc=label,
        total=total,
        bar_format="{l_bar}{bar}| {elapsed}, {remaining} left",
        delay=_QUIET_SECONDS,
        mininterval=0.2 if is_terminal else 5,  # a log wants few lines
        leave=False,
        position=0,
        ncols=_width() if is_terminal else None,
        nrows=shutil.get_terminal_size().lines,  # or tqdm hides on a terminal of no stated size
    ) as bar:

        def advance(done: int) -> None:
            stop_if_interrupted()
            if bar.update(min(done, total - bar.n)):
                clock.give_way()

        yield advance


def counting(label: str, items: Collection[_T]) -> Iterator[_T]:
    with progress_bar(label, len(items)) as advance:
        for item in items:
            yield item
            advance(1)
