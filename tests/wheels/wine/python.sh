#!/bin/sh
# The Python for Windows that install.sh put into build/wine.
root=$(cd "$(dirname "$0")/../../.." && pwd)
export WINEPREFIX="$root/build/wine/prefix" WINEDEBUG=-all
# Microsoft's C runtime comes with that Python. Wine's debugger would wait for a person after a
# crash, and its WMI aborts when Python's platform module calls it.
export WINEDLLOVERRIDES="ucrtbase=n,b;winedbg.exe,wbemprox,winemenubuilder.exe=d"
export LINUX_PYTHON="$root/.venv/bin/python" LINUX_HOME="$HOME" LC_ALL=C.UTF-8 PYTHONSAFEPATH=1
unset PYTHONDONTWRITEBYTECODE PYTHONIOENCODING PYTHONPATH PYTHONUTF8 XDG_CACHE_HOME
# Wine's services take seconds to start, and would hold the caller's pipes open. So they are started
# apart, and stay for 20 seconds after the last program. This fails at once if they are running.
{ wineserver -p20 && wine cmd /c exit; } < /dev/null > /dev/null 2>&1
exec wine "$root/build/wine/python/python.exe" "$@"
