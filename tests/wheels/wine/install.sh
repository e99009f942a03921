#!/bin/sh
# Puts a Python for Windows, with pqboot's libraries, and a Wine prefix into the folder $1.
# Run it from the project's root. `sh tests/wheels/wine/python.sh` then starts that Python.
set -eu
here=$(dirname "$0") home=$PWD/$1
libraries=$home/python/Lib/site-packages

rm -rf "$home"
micromamba create --yes --quiet --prefix "$home/python" --platform win-64 --channel conda-forge \
    python=3.11
# Unlike pip, uv reads each dependency's markers as the other platform would.
.venv/bin/uv pip install --quiet --target "$libraries" --python-platform x86_64-pc-windows-msvc \
    --python-version 3.11 --only-binary :all: --requirements pyproject.toml --extra rom \
    hypothesis pip pyhsslms pytest
cp "$here/zig_on_linux.py" "$libraries/ziglang/__main__.py"
.venv/bin/python -m ziglang cc -target x86_64-windows-gnu -shared -nostdlib -s -O2 \
    "$here/process_prng.c" -ladvapi32 -o "$home/python/bcryptprimitives.dll"
WINEPREFIX=$home/prefix WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe=d" \
    wine winecfg -v win10 2> "$home/winecfg.log"
