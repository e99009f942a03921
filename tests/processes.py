"""Forked signers, to race and to kill."""

import itertools
import os
import signal
import sys
import traceback
from pathlib import Path

import pytest

from pqboot import keys as signing


def start(job, *arguments):
    """Runs `job` in a forked process, which exits with 0 unless it raises."""
    if not hasattr(os, "fork"):
        pytest.skip("needs fork")
    if pid := os.fork():
        return pid
    try:
        job(*arguments)
        os._exit(0)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)


def finish(pid):
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def killed_at(step, job, within=""):
    """Whether `job` got to its `step`th line of the signing package, or of one file, and died."""
    lines, package = itertools.count(), str(Path(signing.__file__).parent / within)

    def trace(frame, event, _):
        if not frame.f_code.co_filename.startswith(package):
            return None
        if event == "line" and next(lines) == step:
            os.kill(os.getpid(), signal.SIGKILL)
        return trace

    status = finish(start(lambda: (sys.settrace(trace), job())))
    assert status in (0, -signal.SIGKILL)
    return status != 0
