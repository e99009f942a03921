"""The bench's own declarations of Unicorn's interface, against Unicorn's."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
import unicorn

from pqboot.base.bundled import native_text
from pqboot.base.errors import InputError
from pqboot.rom import bench

OURS = native_text("rom/bench/unicorn_api.h")


def test_unicorns_header_has_the_same_constants_types_and_functions(tmp_path):
    constants = re.findall(r"(UC_\w+) = (\d+)", OURS)
    assert len(constants) == len(re.findall(r"\bUC_\w+", OURS))
    claims = [
        *(f"{name} == {value}" for name, value in constants),
        "UC_ARM_REG_R12 == UC_ARM_REG_R0 + 12 && UC_ARM_REG_D15 == UC_ARM_REG_D0 + 15",
        "UC_RISCV_REG_X31 == UC_RISCV_REG_X0 + 31",
        "PQB_SETTING(UC_CTL_CPU_MODEL) == UC_CTL_WRITE(UC_CTL_CPU_MODEL, 1)",
        "offsetof(uc_tlb_entry, perms) == 8 && sizeof(uc_tlb_entry) == 16",
    ]
    program = [
        "#include <unicorn/unicorn.h>",
        "#include <stddef.h>",
        # C allows a typedef to be repeated only with the same type.
        *re.findall(r"(?m)^typedef [^{\n]*;$", OURS),
        *re.findall(r"(?m)^#define PQB_(?:SETTING|UNICORN_FUNCTIONS)(?:.*\\\n)*.*", OURS),
        "#define SAME(result, name, ...) result (*same_##name)(__VA_ARGS__) = name;",
        "PQB_UNICORN_FUNCTIONS(SAME)",
        *(f'_Static_assert({claim}, "");' for claim in claims),
    ]
    (tmp_path / "same.c").write_text("\n".join(program) + "\n")
    headers = Path(unicorn.__file__).parent / "include"
    command = sys.executable, "-m", "ziglang", "cc", "-Werror", "-isystem", headers, "-c", "same.c"
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("lacking", ["uc_version", "uc_ctl"])
def test_another_version_of_unicorn_is_refused(lacking, monkeypatch):
    ffi, _ = bench.library()
    older = ffi.callback("unsigned(unsigned *, unsigned *)", lambda *_: 0x020103FF)
    stand_ins = {"uc_version": int(ffi.cast("uintptr_t", older)), "uc_ctl": 0}
    real = bench._address_of
    with monkeypatch.context() as patch:
        patch.setattr(bench, "_address_of", lambda x: stand_ins[x] if x == lacking else real(x))
        with pytest.raises(InputError, match="another version of Unicorn"):
            bench.library.__wrapped__()
    bench.library.__wrapped__()
