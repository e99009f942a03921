"""`make vectors`, against a folder that is laid out as the server is."""

import gzip
import hashlib

import pytest
from download_vectors import WHEN_COMPLETE, download, listed, text_within
from vectors import PUBLIC

TEXT = b"Msg = 00\n"


def serve(server, row, text):
    path = server / row["repository"] / row["commit"] / row["path"]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(text) if path.suffix == ".gz" else text)
    return path


@pytest.fixture
def one_file(tmp_path):
    """The file on the server, the file that it becomes, and a function that downloads it."""
    listing, folder = tmp_path / "listing.csv", tmp_path / "vectors"
    line = f"a/b.txt.gz,owner/name,c0ffee,kat/b c.txt,{hashlib.sha256(TEXT).hexdigest()}"
    listing.write_text(f"file,repository,commit,path,sha256\n{line}\n")
    served = serve(tmp_path / "server", listed(listing)[0], TEXT)
    return (
        served,
        folder / "a/b.txt.gz",
        lambda: download(folder, served.parents[4].as_uri(), listing),
    )


@pytest.mark.skipif(not PUBLIC, reason="PQBOOT_VECTORS is not set")
def test_every_listed_file_comes_whole_from_a_copy(tmp_path):
    def text(folder, row):
        return text_within(row["file"], (folder / row["file"]).read_bytes())

    for row in listed():
        serve(tmp_path / "server", row, text(PUBLIC, row))
    assert download(tmp_path / "vectors", (tmp_path / "server").as_uri()) == []
    assert all(text(tmp_path / "vectors", row) == text(PUBLIC, row) for row in listed())


def test_a_changed_or_missing_file_is_named_and_not_kept(one_file):
    served, kept, run = one_file
    served.write_bytes(TEXT + b"more")
    assert "b%20c.txt: its SHA-256 is not" in run()[0]
    served.unlink()
    assert "No such file" in run()[0]
    assert not kept.exists() and not (kept.parents[1] / WHEN_COMPLETE).exists()


def test_a_second_run_fetches_only_what_is_damaged(one_file):
    served, kept, run = one_file
    assert run() == []
    kept.write_bytes(kept.read_bytes()[:-4])
    assert run() == [] and gzip.decompress(kept.read_bytes()) == TEXT
    served.unlink()
    assert run() == [] and (kept.parents[1] / WHEN_COMPLETE).exists()
