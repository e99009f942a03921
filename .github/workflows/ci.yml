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
    timeout-minutes: 75
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11" # the oldest that pyproject.toml allows
          cache: pip
      - uses: mamba-org/setup-micromamba@v2 # for OpenSSL 4.0, in `make test-peers`
        with:
          init-shell: none
      - run: .ci/run
