name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11" # the oldest that pyproject.toml allows
          cache: pip
      - uses: mamba-org/setup-micromamba@v2 # for `make test-peers` and `make test-windows`
        with:
          init-shell: none
      - run: make vectors
      - run: .ci/run

  # Installs from the clone as a user would, and runs the tests that need no program but Zig.
  native:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-2025, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    env:
      PYTHONSAFEPATH: "1" # so that the clone does not hide what was installed from it
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
          cache: pip
      - run: python -m pip install ".[rom,test]"
      - run: pqboot report microcontroller -o out
      - run: pqboot boot microcontroller --set all LMS256H5W4
      - run: pqboot rom measure LMS256H5W4 --cpu cortex-m4
      - run: pytest -n auto -m "not long" tests/keys tests/reference tests/rehearsal

  wheels:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: make test-wheels
      - uses: actions/upload-artifact@v4
        with:
          name: wheels
          path: dist/*.whl
