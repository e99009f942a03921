"""Jobs in other processes only ever save time."""

import os
import signal
import subprocess
import sys
import time

import pytest

SCRIPT = """
import functools, os, sys, time
from pathlib import Path
from pqboot.base.workers import fill_the_cache

print("started")  # No guard keeps a process that imports this script from printing it again.
Path("jobs.py").write_text(
    "import os, sys, time, pathlib\\n"
    "def job(place):\\n"
    "    print('noise', file=sys.stderr)\\n"
    "    pathlib.Path(f'done-{place}').write_text(str(os.getpid()))\\n"
    f"    {sys.argv[1]}\\n"
)
from jobs import job
fill_the_cache("Working", [functools.partial(job, place) for place in range(8)])
print("ended")
"""
pytestmark = pytest.mark.skipif((os.cpu_count() or 1) < 2, reason="needs two cores")


def start(folder, last_line):
    (folder / "script.py").write_text(SCRIPT)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    command = [sys.executable, "script.py", last_line]
    return subprocess.Popen(command, cwd=folder, text=True, **pipes)


def test_they_are_done_in_silence_without_running_the_callers_script(tmp_path):
    caller = start(tmp_path, "pass")
    printed, errors = caller.communicate()
    assert printed == "started\nended\n" and "noise" not in errors
    workers = [int(path.read_text()) for path in tmp_path.glob("done-*")]
    assert len(workers) == 8 and caller.pid not in workers


@pytest.mark.parametrize("failure", ["raise ValueError", "os._exit(1)"])
def test_a_failure_is_left_for_the_caller_to_meet(failure, tmp_path):
    printed, errors = start(tmp_path, failure).communicate()
    assert printed == "started\nended\n" and "Traceback" not in errors
    assert any(tmp_path.glob("done-*"))


@pytest.mark.skipif(sys.platform == "win32", reason="has no SIGINT for one process")
def test_ctrl_c_ends_them_all(tmp_path):
    caller = start(tmp_path, "time.sleep(600)")
    while not (pids := [x for path in tmp_path.glob("done-*") if (x := path.read_text())]):
        assert caller.poll() is None
        time.sleep(0.05)
    caller.send_signal(signal.SIGINT)
    printed, errors = caller.communicate(timeout=120)
    assert printed == "started\n" and "KeyboardInterrupt" in errors
    with pytest.raises(ProcessLookupError):
        os.kill(int(pids[0]), 0)
