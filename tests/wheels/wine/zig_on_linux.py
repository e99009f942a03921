"""Stands in for `python -m ziglang` under Wine 8, where Zig for Windows cannot use its cache.

It gives the command to the same release of Zig for Linux. Wine can start a Linux program but cannot
wait for it, so the exit status comes back in a file.
"""

import _winapi
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def on_linux(word):
    """Wine keeps a link to the root of each of its drives."""
    drives = os.environ["WINECONFIGDIR"].split(":", 1)[1] + "/dosdevices"
    word = re.sub(r"([A-Za-z]):[\\/]", lambda drive: f"{drives}/{drive[1].lower()}:/", word)
    return word.replace("\\", "/")


def main():
    words = [on_linux(word) for word in sys.argv[1:]]
    home, python = os.environ["LINUX_HOME"], os.environ["LINUX_PYTHON"]
    zig = "env", "-i", f"HOME={home}", python, "-m", "ziglang"
    with tempfile.TemporaryDirectory() as folder:
        script, log, status = (Path(folder, name) for name in ("script", "log", "status"))
        here, there = (shlex.quote(on_linux(str(each))) for each in (Path.cwd(), folder))
        script.write_bytes(
            f"(cd {here} && {shlex.join([*zig, *words])}) > {there}/log 2>&1\n"
            f"echo $? > {there}/draft && mv {there}/draft {there}/status\n".encode()
        )
        command = subprocess.list2cmdline(["sh", on_linux(str(script))])
        how = None, None, False, 0, None, None, subprocess.STARTUPINFO()
        _winapi.CreateProcess("Z:/bin/sh", command, *how)  # Popen would need a handle to it
        while not status.exists():
            time.sleep(0.05)
        sys.stderr.buffer.write(log.read_bytes())
        return int(status.read_text())


if __name__ == "__main__":
    sys.exit(main())
