"""A cache of compiled files that is damaged, cannot be written or is turned off only costs time."""

import pytest

from pqboot.base.cache import cache_folder
from pqboot.devices.processors import THUMB
from pqboot.rom import toolchain

FLAGS = (*THUMB.clang_flags, "-Os", "-g0", "-fno-sanitize=all", "-c")


@pytest.fixture
def compile_(tmp_path, monkeypatch):
    """Compiles a file that no other test has, and counts the compiler's runs."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.delenv("PQBOOT_NO_CACHE")
    run = toolchain._run

    def counted(*arguments, **environment):
        compile_.runs += 1
        return run(*arguments, **environment)

    def compile_():
        return toolchain.compiled({"a.c": f"/* {tmp_path} */ int one = 1;\n"}, FLAGS)

    compile_.runs = 0
    monkeypatch.setattr(toolchain, "_run", counted)
    return compile_


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-1], lambda data: data[:-1] + b"\xaa"]
)
def test_a_damaged_file_is_built_again(compile_, damage):
    path = compile_()
    whole = path.read_bytes()
    assert path.is_relative_to(cache_folder())
    assert (compile_(), compile_.runs) == (path, 1)
    path.write_bytes(damage(whole))
    assert (compile_().read_bytes(), compile_.runs) == (whole, 2)
    assert (compile_().read_bytes(), compile_.runs) == (whole, 2)


def test_a_temporary_folder_stands_in_for_a_cache_that_cannot_be_written(compile_, tmp_path):
    (tmp_path / "cache").write_text("a file, where a folder should be")
    assert compile_().read_bytes().startswith(b"\x7fELF")
    assert compile_().exists()
    assert compile_.runs == 1


def test_a_cache_that_is_turned_off_is_neither_read_nor_written(compile_, monkeypatch):
    kept = compile_()
    monkeypatch.setenv("PQBOOT_NO_CACHE", "1")
    assert not compile_().is_relative_to(cache_folder())
    assert compile_.runs == 2
    assert [path for path in cache_folder().rglob("*") if path.is_file()] == [kept]
