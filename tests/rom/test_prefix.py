"""Several verifiers in one image."""

import subprocess

import pytest

from pqboot.base.errors import InputError
from pqboot.rom.design import Design
from pqboot.rom.exporting import export

SMALL = "lms:hash=sha256,n=16,h=2,lg_w=2"
STRICT = ["cc", "-std=c11", "-Wall", "-Wextra", "-Werror"]

BOTH = """
#include "one_boot.h"
#include "Two_boot.h"
#include "boot.h"
#include "one_selftest.h"
#include "Two_selftest.h"
#include "selftest.h"

_Static_assert(ONE_ROM_PASSES == 2 && TWO_ROM_PASSES == 1, "each keeps its own options");
_Static_assert(ONE_ROM_SIGNATURE_BYTES != TWO_ROM_SIGNATURE_BYTES, "and its own set");

static int started;
static void start(void) { started++; }

int main(void)
{
    const one_vector *a = one_vectors;
    const Two_vector *b = Two_vectors;
    one_boot(&(one_stage){a->claim, a->image, a->image_bytes, 64, start});
    Two_boot(&(Two_stage){b->claim, b->image, b->image_bytes, 64, start});
    return started != 2 || one_selftest() || Two_selftest() || pqb_selftest();
}
"""


@pytest.mark.long
def test_three_exports_share_a_folder_a_c_file_and_an_image(tmp_path):
    export(SMALL, tmp_path / "one", prefix="one", prehash="SHA2-384", campaign=False)
    other = "lms:hash=shake256,n=24,h=2,lg_w=2"
    export(
        other, tmp_path / "two", prefix="Two", optimize="speed", hardening="none", campaign=False
    )
    export(SMALL, tmp_path / "plain", campaign=False)
    built = [path for path in tmp_path.glob("*/*/*.[ch]") if path.parent.name != "proofs"]
    files = [path for path in built if path.name != "main.c"]
    assert len({path.name for path in files}) == len(files)
    for path in files:
        (tmp_path / path.name).write_bytes(path.read_bytes())
    (tmp_path / "both.c").write_text(BOTH)
    subprocess.run([*STRICT, *tmp_path.glob("*.c"), "-o", tmp_path / "both"], check=True)
    subprocess.run([tmp_path / "both"], check=True)
    subprocess.run(
        ["make", "-s", "test", "objects", "PORTABLE=1"], cwd=tmp_path / "two", check=True
    )
    assert "`Two_boot` in `src/Two_boot.c`" in (tmp_path / "two/README.md").read_text()


@pytest.mark.parametrize("name", [SMALL, "XMSS-SHA2_10_256", "SLH-DSA-SHAKE-128s", "ML-DSA-44"])
@pytest.mark.parametrize("engine", ["software", "engine"])
def test_no_name_keeps_the_usual_prefix(name, engine):
    sources = Design.parse(name, engine=engine, optimize="speed").sources(prefix="fw")
    assert all(path.startswith("fw_") for path in sources)
    assert not [path for path, text in sources.items() if "pqb_" in text.lower()]


@pytest.mark.parametrize("prefix", ["", "1st", "_fw", "fw_", "a__b", "a-b", "../a", "é", "a\n", 7])
def test_a_prefix_must_be_a_safe_c_name(prefix, tmp_path):
    with pytest.raises(InputError, match=r"prefix = .*must be a C name"):
        export(SMALL, tmp_path / "out", prefix=prefix, campaign=False)
    assert not (tmp_path / "out").exists()


def test_a_prefix_may_not_make_a_name_that_is_taken():
    with pytest.raises(InputError, match="would make the name PQB_"):
        Design.parse(SMALL).sources(prefix="Pqb")
