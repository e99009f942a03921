"""The explorer's file. What its script does is tested in a browser, under tests/browser."""

import json
from html.parser import HTMLParser
from itertools import product

import pytest
from click.testing import CliRunner

import pqboot
from pqboot import InputError
from pqboot.cli import main
from pqboot.explore import Search

HOSTILE = '=1+1 </script><!--<script><img src=x onerror="alert(1)"> {{ 7 * 7 }} &amp; é'


class Page(HTMLParser):
    def __init__(self, folder):
        super().__init__()
        self.tags, self.text, self.scripts = [], "", []
        self.feed((folder / "explorer.html").read_text("utf-8"))
        self.data = json.loads(self.scripts[0])

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        if self.cdata_elem == "script":
            self.scripts.append(text)
        elif not self.cdata_elem:
            self.text += text

    def found(self, name):
        return self.data["columns"][name][: len(self.data["familyOf"])]

    def standard(self, name):
        return self.data["columns"][name][len(self.data["familyOf"]) :]


def written(folder, **options):
    pqboot.search(**{"scheme": "lms", **options}, output=folder)
    return Page(folder)


def test_one_file_that_refers_to_no_other(tmp_path):
    result = CliRunner().invoke(main, ["search", "--scheme", "lms", "-o", str(tmp_path / "new")])
    assert result.exit_code == 0 and "explorer.html" in result.stderr
    assert [path.name for path in (tmp_path / "new").iterdir()] == ["explorer.html"]
    tags = Page(tmp_path / "new").tags
    assert [x[key] for _, x in tags for key in ("src", "href") if key in x] == ["data:,"]


def test_it_replaces_an_earlier_page_and_leaves_the_rest(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    written(tmp_path)
    assert "Schemes xmss" in written(tmp_path, scheme="xmss").text
    assert (tmp_path / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    "content", [b"<!doctype html>\n<p>Mine", b"\xff\xfe", b"See\n<!-- pqboot explorer -->\n"]
)
def test_another_file_is_refused_before_the_search(tmp_path, monkeypatch, content):
    (tmp_path / "explorer.html").write_bytes(content)
    monkeypatch.setattr(Search, "run", lambda _: pytest.fail("it searched"))
    with pytest.raises(InputError, match="exists already"):
        written(tmp_path)
    assert (tmp_path / "explorer.html").read_bytes() == content


def test_a_file_that_appears_during_the_search_is_kept(tmp_path, monkeypatch):
    run = Search.run
    page = tmp_path / "explorer.html"
    monkeypatch.setattr(Search, "run", lambda search: page.write_text("mine") and run(search))
    with pytest.raises(InputError, match="exists already"):
        written(tmp_path)
    assert page.read_text() == "mine"


def test_a_private_key_is_never_replaced(tmp_path):
    name = "lms:hash=sha256,n=32,h=5,lg_w=2"
    made = CliRunner().invoke(main, ["keygen", name, "-o", str(tmp_path / "root.key")])
    assert made.exit_code == 0, made.output
    (tmp_path / "explorer.html").symlink_to(tmp_path / "root.key")
    with pytest.raises(InputError, match="private key"):
        written(tmp_path)


def test_a_users_text_stays_text(tmp_path):
    device = pqboot.load_device("opentitan").changed(name=HOSTILE, description=HOSTILE)
    page = written(tmp_path, device=device)
    assert page.text.count(HOSTILE) == 2 and page.data["columns"]["device"] == HOSTILE
    assert len(page.scripts) == 3 and "<" not in page.scripts[0]
    assert "img" not in dict(page.tags)


def test_it_says_what_was_searched(tmp_path):
    options = {"hash": "shake", "security_bits": 192, "signatures": "2^16", "device": "opentitan"}
    goal = {"minimize": "signature_bytes", "maximize": "h", "where": "lg_w=4"}
    text = written(tmp_path, **options, **goal, max_signature_bytes=9000).text
    for said in (
        *("Schemes lms", "Hashes shake256", "Level 192 bits", "Signatures 2^16"),
        *("Device opentitan at 100 MHz", "Limits max_signature_bytes = 9,000; lg_w = 4\n"),
        *("front for\nsignature_bytes and the most h.", "approved by no standard"),
    ):
        assert said in text


def test_each_family_keeps_its_own_front(tmp_path):
    page = written(tmp_path, scheme="lms,xmss")
    assert set(pqboot.search(scheme="lms").name) <= set(page.found("name"))
    assert set(pqboot.search(scheme="xmss").name) <= set(page.found("name"))
    assert {each["name"] for each in page.data["families"]} == {"LMS", "XMSS", "XMSS^MT"}


def test_the_standard_sets_are_secure_enough_and_few_are_labelled(tmp_path):
    page = written(tmp_path, security_bits=192)
    assert set(page.standard("status")) == {"approved", "draft"}
    assert min(page.standard("security_bits")) >= 192
    labels = [each["shortName"] for each in page.data["standards"] if each["isLabelled"]]
    assert {"SHA2-192s", "SHA2-192f", "ML-DSA-65"} <= set(labels)
    assert len(labels) <= 8 < len(page.data["standards"])


def test_no_approved_hss_set_beats_the_standard_sets(tmp_path):
    page = written(tmp_path, signatures="2^30", max_d=1)
    axes = ["signature_bytes", "verify_compressions_bound", "sign_calls"]
    shown = list(zip(*map(page.standard, axes), strict=True))
    heights = [x for d in (2, 3) for x in product((5, 10, 15, 20, 25), repeat=d) if sum(x) == 30]
    names = [
        f"hss:hash=sha256,n=24,h={'+'.join(map(str, h))},lg_w={'+'.join(widths)}"
        for h in heights
        for widths in product("1248", repeat=len(h))
    ]
    timed = [each for each in shown if None not in each]
    for size, time, calls in pqboot.cost(names, signatures="2^30")[axes].to_numpy():
        assert any(x <= size and y <= time and z <= calls * (1 + 1e-9) for x, y, z in timed)
    assert len(set(page.standard("name"))) == len(shown)


def test_a_signing_time_is_unknown_only_where_the_set_has_one(tmp_path):
    page = written(tmp_path, scheme="hss", signer="opentitan")
    names = page.data["columns"]["name"]

    def unknown(field):
        return {names[row] for row in page.data["gaps"][field]["unknown"]}

    lattice = {"ML-DSA-44", "ML-DSA-65", "ML-DSA-87"}
    assert unknown("sign_seconds") == unknown("recheck_seconds") == lattice
    assert unknown("lower_keygen_seconds") == lattice
    assert None in page.found("recheck_seconds") and None in page.found("lower_keygen_seconds")


def test_a_large_integer_keeps_its_digits(tmp_path):
    page = written(tmp_path, scheme="ml-dsa", signatures=2**64 - 1)
    assert page.data["columns"]["signatures"] == str(2**64 - 1)
