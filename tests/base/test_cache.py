"""A remembered result is used only for the same inputs and the same program."""

import os
import time

import pytest

import pqboot
from pqboot.api import reports
from pqboot.base import bundled, cache
from pqboot.costs import checking
from pqboot.plan import builder, load_scenario

STAGE = {"image_bytes": "32 KiB", "signatures": 20, "stateful": True, "schemes": ["lms"]}
own_files = cache._own_files


@pytest.fixture
def source(tmp_path, monkeypatch):
    """The one file of a program, and a way to start that program again."""
    path = tmp_path / "formula.py"
    path.write_text("1")
    monkeypatch.delenv("PQBOOT_NO_CACHE")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(cache, "_own_files", lambda: [path])

    def restart():
        cache._program.cache_clear()
        monkeypatch.setattr(pqboot, "_IMPORTED_AT", time.time() + 1)

    restart()
    yield path, restart
    cache._program.cache_clear()


def ask(answer, inputs="same"):
    return cache.remembered("answers", inputs, lambda: answer)


def test_the_work_is_done_once_for_each_input(source, monkeypatch):
    assert [ask(1), ask(2), ask(3, "other")] == [1, 1, 3]
    monkeypatch.setenv("PQBOOT_NO_CACHE", "1")
    assert ask(4) == 4


def test_other_code_or_another_library_starts_afresh(source, tmp_path, monkeypatch):
    path, restart = source
    monkeypatch.syspath_prepend(tmp_path)
    ask(1)
    restart()
    assert ask(2) == 1
    path.write_text("2")
    restart()
    assert ask(3) == 3
    (tmp_path / "numpy-9.0.dist-info").mkdir()
    restart()
    assert ask(4) == 4


def test_code_that_was_edited_after_its_import_stores_nothing(source, monkeypatch):
    path, restart = source
    monkeypatch.setattr(pqboot, "_IMPORTED_AT", path.stat().st_ctime - 1)
    assert ask("of the old code") == "of the old code"
    restart()
    assert ask("of the new code") == "of the new code"


def test_a_job_that_is_stopped_keeps_what_it_had_worked_out(source):
    with pytest.raises(KeyboardInterrupt), cache.one_job():
        assert [ask(1), ask(2)] == [1, 1]
        raise KeyboardInterrupt
    assert ask(3) == 1 and any((cache.cache_folder() / "answers").iterdir())


def test_a_job_during_which_the_code_was_edited_stores_nothing(source, monkeypatch):
    path, restart = source
    with cache.one_job():
        ask("of either code")
        monkeypatch.setattr(pqboot, "_IMPORTED_AT", path.stat().st_ctime - 1)
    restart()
    assert ask("of one code") == "of one code"


def test_the_key_has_every_kind_of_file_that_a_report_reads():
    names = {path.name for path in own_files()}
    assert {"pricing.py", "page.css", "ibex-sha2.toml", "hash.c", "rom.ld"} <= names
    assert any(name.endswith(".so") for name in names)


def test_an_input_that_cannot_be_spelled_out_is_not_remembered(source):
    assert [ask(1, print), ask(2, print)] == [1, 2]


def test_a_damaged_or_unwritable_cache_costs_only_time(source, monkeypatch):
    ask(1)
    [entry] = (cache.cache_folder() / "answers").iterdir()
    entry.write_bytes(entry.read_bytes()[:-3])
    assert [ask(2), ask(3)] == [2, 2]
    monkeypatch.setenv("XDG_CACHE_HOME", str(entry))
    assert [ask(4), ask(5)] == [4, 5]


def test_the_oldest_results_make_room(source, monkeypatch):
    ask(1)
    [entry] = (cache.cache_folder() / "answers").iterdir()
    os.utime(entry, (0, 0))
    monkeypatch.setattr(cache, "_MOST_BYTES", entry.stat().st_size)
    assert [ask(2, "new"), ask(3, "new"), ask(4)] == [2, 2, 4]


def test_each_bundled_scenario_has_a_key_of_its_own(source):
    names = bundled.names("scenarios")
    assert [ask(name, load_scenario(name)) for name in names] == names
    assert [ask(None, load_scenario(name)) for name in names] == names


def test_a_report_after_an_edit_builds_runs_and_checks_nothing_again(source, tmp_path, monkeypatch):
    def written(folder, deadline):
        builder.footprint.cache_clear()  # as in a new process
        builder.boot.cache_clear()
        stage = STAGE | {"max_verify_ms": deadline}
        reports.report({"device": "cortex-m4", "stage": [stage]}, tmp_path / folder)
        return {x.name: x.read_bytes() for x in (tmp_path / folder).rglob("*.*")}

    first = written("first", 900)
    for work in ("rom.measuring.footprint_of", "rom.steering.run_at", "costs.checking._run_set"):
        monkeypatch.setattr(f"pqboot.{work}", None)
    assert written("again", 900) == first
    assert written("edited", 901)["report.json"] != first["report.json"]


def test_the_check_command_always_runs_the_c(source):
    assert checking.check("LMS256H5W4").match.all()
    assert not (cache.cache_folder() / "checks").exists()
