"""The line that keeps a slow command from being silent on a terminal."""

import io
import sys
import threading

import pytest

from pqboot.base import progress
from pqboot.cli import common


class Screen(io.StringIO):
    def __init__(self, is_terminal):
        super().__init__()
        self.isatty, self.was_written = lambda: is_terminal, threading.Event()

    def write(self, text):
        length = super().write(text)
        if "working" in text:
            self.was_written.set()
        return length

    def lines(self):
        """Return what is left on each line, once each carriage return has had its effect."""
        shown = []
        for line in self.getvalue().split("\n"):
            row = ""
            for piece in line.split("\r"):
                row = piece + row[len(piece) :]
            shown.append(row.rstrip())
        return shown


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(progress, "_TICK_SECONDS", 0.001)


def test_a_terminal_gets_the_time_and_keeps_only_what_was_printed(monkeypatch):
    monkeypatch.setattr(sys, "stderr", screen := Screen(is_terminal=True))
    with progress.doing("pqboot is working"):
        assert screen.was_written.wait(60)
        common.note("A note.")
        screen.was_written.clear()
        assert screen.was_written.wait(60)
    assert "pqboot is working: 00:" in screen.getvalue()
    assert screen.lines() == ["A note.", ""]


def test_a_log_gets_nothing(monkeypatch):
    monkeypatch.setattr(sys, "stderr", screen := Screen(is_terminal=False))
    with progress.doing("pqboot is working"):
        assert not screen.was_written.wait(0.05)
    assert screen.getvalue() == ""


def test_bars_within_bars_leave_nothing_behind_and_need_no_escape_code(monkeypatch):
    monkeypatch.setattr(sys, "stderr", screen := Screen(is_terminal=True))
    with progress.doing("pqboot is working"), progress.doing("Still working"):
        for _ in progress.counting("Outer", range(2)):
            assert screen.was_written.wait(60)
            list(progress.counting("Inner", range(3)))
        common.note("A note.")
    assert "Inner:" in screen.getvalue() and "\x1b" not in screen.getvalue()
    assert screen.lines() == ["A note.", ""]
