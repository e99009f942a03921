"""Jobs in other processes only ever save time."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import wait

import pytest

from pqboot.base.cores import cores
from pqboot.base.progress import counting
from pqboot.base.workers import threads

SCRIPT = """
import functools, os, signal, sys, time
from pathlib import Path
from pqboot.base.workers import fill_the_cache

signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts without it.
print("started")  # No guard keeps a process that imports this script from printing it again.
Path(__file__).with_name("jobs.py").write_text(
    "import os, sys, tempfile, time, pathlib\\n"
    "def job(place, more_than_a_pipe_holds):\\n"
    "    print('noise', file=sys.stderr)\\n"
    "    pathlib.Path(f'done-{place}').write_text(str(os.getpid()))\\n"
    f"    {sys.argv[1]}\\n"
)
sys.path.insert(0, str(Path(__file__).parent))
from jobs import job
fill_the_cache("Working", [functools.partial(job, place, bytes(1 << 17)) for place in range(8)])
print("ended")
"""
pytestmark = pytest.mark.skipif(cores() < 2, reason="needs two cores")


def start(folder, last_line, **options):
    (folder / "script.py").write_text(SCRIPT)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    command = [sys.executable, folder / "script.py", last_line]
    return subprocess.Popen(command, text=True, **{"cwd": folder, **pipes, **options})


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
    caller = start(tmp_path, "with tempfile.TemporaryDirectory(dir='.'): time.sleep(600)")
    while len(list(tmp_path.glob("tmp*"))) < 2:
        assert caller.poll() is None
        time.sleep(0.05)
    time.sleep(0.2)  # for each worker to be past the making of its folder
    caller.send_signal(signal.SIGINT)
    printed, errors = caller.communicate(timeout=120)
    assert printed == "started\n" and errors.endswith("KeyboardInterrupt\n")
    assert not any(tmp_path.glob("tmp*"))
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "done-0").read_text()), 0)


def test_no_file_of_the_working_folder_is_imported(tmp_path):
    (work := tmp_path / "work").mkdir()
    (work / "random.py").write_text("print('imported')")
    printed, _ = start(tmp_path, "pass", cwd=work).communicate(timeout=120)
    assert printed == "started\nended\n" and len(list(work.glob("done-*"))) == 8


def test_processes_that_die_as_they_start_hang_nothing(tmp_path):
    (site := tmp_path / "site").mkdir()
    dying = "import os, sys\nif '-c' in sys.orig_argv: os._exit(1)"
    (site / "sitecustomize.py").write_text(dying)
    caller = start(tmp_path, "pass", env=os.environ | {"PYTHONPATH": str(site)})
    assert caller.communicate(timeout=120)[0] == "started\nended\n"
    assert not any(tmp_path.glob("done-*"))


def test_ctrl_c_ends_a_thread_at_its_next_step():
    def slow():
        for _ in counting("Working", range(6000)):
            time.sleep(0.01)

    with pytest.raises(KeyboardInterrupt), threads(1) as pool:
        running = pool.submit(slow)
        while not running.running():
            wait([running], 0.01)
        raise KeyboardInterrupt
    assert isinstance(running.exception(), KeyboardInterrupt)
    assert list(counting("Working", "ab")) == ["a", "b"]
