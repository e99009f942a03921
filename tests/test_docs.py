"""The examples in the manual and the notebooks, run as a reader would."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import manual
import nbformat
import pytest
from nbclient import NotebookClient

import pqboot

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
NEEDS_QEMU = ROOT / "docs/uefi.md"  # tests/uefi runs its examples
WAYS_IN = [ROOT / f"docs/{name}.md" for name in ("choosing", "shipping", "research")]
# tests/board/simulated runs the examples of these, which need QEMU or build many verifiers.
SLOW = [ROOT / f"docs/{name}.md" for name in ("choosing", "shipping", "boards")]
BOOT_ROM = ROOT / "docs/boot-rom.md"  # and of this one, in a copy of the example bootloader
EXAMPLE = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


def path_with_pqboot():
    return f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def is_shown_by(shown, printed):
    """All of the standard output, in order, but for what `...` stands for and for spacing.

    A command that prints anything must be shown with some of it.
    """
    if printed.strip() and not re.search(r"\w", shown):
        return False
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    return doctest.OutputChecker().check_output(shown, printed, flags)


@pytest.mark.parametrize(
    ("shown", "matches"),
    [
        ("a 1\n...\nc 3\n", True),
        ("a 1\nc 3\n", False),
        ("...c 3\n...a 1\n...", False),
        ("", False),
        ("...\n", False),
    ],
)
def test_output_is_compared_whole_and_in_order(shown, matches):
    assert is_shown_by(shown, "a   1\nb   2\nc   3\n") == matches


@pytest.mark.long
@pytest.mark.parametrize(
    "page",
    [
        x
        for x in PAGES
        if x not in (NEEDS_QEMU, *SLOW, BOOT_ROM) and {"console", "python"} & dict(blocks(x)).keys()
    ],
    ids=lambda page: page.name,
)
def test_examples_run(page, tmp_path, monkeypatch):
    """A block that starts with a file's name in a comment is that file."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", path_with_pqboot())
    names = {}
    for language, text in blocks(page):
        if named := re.match(r"(?:#|//) (\S+\.(?:toml|csv|txt|c))\n", text):
            Path(named[1]).write_text(text)
        elif language == "python":
            exec(compile(text, page, "exec"), names)
        elif language == "console":
            for command, shown in EXAMPLE.findall(text):
                result = subprocess.run(command, shell=True, capture_output=True, text=True)
                assert result.returncode == 0, (command, result.stderr)
                assert is_shown_by(shown, result.stdout), (command, result.stdout)


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    """GitHub's names for the headings: lower case, no punctuation, and hyphens for spaces."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def broken_links(page):
    for link in re.findall(r"\]\(([^):]+)\)", prose(page)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield link


def test_a_link_needs_its_file_and_its_heading(tmp_path):
    page = tmp_path / "a.md"
    page.write_text(
        "## A stage's time\n```toml\n# comment\n```\n"
        "[1](#a-stages-time) [2](a.md#a-stages-time) [3](a.md#gone) [4](#comment) [5](b.md)\n"
    )
    assert list(broken_links(page)) == ["a.md#gone", "#comment", "b.md"]


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    assert list(broken_links(page)) == []


def test_the_readme_leads_with_the_ways_in_and_reaches_every_page():
    linked = [ROOT / name for name in re.findall(r"\]\((docs/[\w-]+\.md)", prose(PAGES[0]))]
    assert linked[:3] == WAYS_IN
    assert set(linked) == set(PAGES[1:])


def test_a_generated_table_is_current_and_an_edit_to_it_is_undone():
    """`make check-reports` covers the README's figures too, which are slow to work out."""
    page = (ROOT / "docs/accuracy.md").read_text()
    figure = f"| {pqboot.load_device('pqm4').accuracy.worst_error:.2%} |"
    assert figure in page
    assert manual.updated("docs/accuracy.md", page.replace(figure, "| 0% |")) == page


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_has_the_blocks_that_are_generated_for_it(page):
    marked = [block[2] for block in manual.BLOCK.finditer(page.read_text())]
    assert marked == list(manual.PAGES.get(page.relative_to(ROOT).as_posix(), ()))


@pytest.mark.parametrize(
    "path", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda path: path.stem
)
@pytest.mark.long
def test_notebooks_run_and_show_plots(path, tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND")
    monkeypatch.setenv("PATH", path_with_pqboot())
    notebook = nbformat.read(path, 4)
    NotebookClient(notebook, timeout=None, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)
