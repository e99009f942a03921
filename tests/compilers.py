"""The mark of a test that needs the cross-compilers which `make tools` installs."""

import shutil

import pytest

from pqboot.devices.processors import RISCV, THUMB

needs_gcc = pytest.mark.skipif(
    not all(shutil.which(target.gcc.program) for target in (THUMB, RISCV)),
    reason="GCC for Arm and RISC-V is not installed",
)
