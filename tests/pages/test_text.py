"""Whatever a study holds reaches the page unchanged, and does nothing there."""

import csv
import io
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import pytest
from bs4 import BeautifulSoup
from hypothesis import example, given, settings
from hypothesis import strategies as st

import sitegen
from sitegen.pages.case.syntax import highlight
from sitegen.pages.markdown import prose
from tests.shapes import HOSTILE, hostile_study
from tests.support import Built

PIECES = st.sampled_from([*HOSTILE, "\n", "\t", " ", "/*", "*/", "`", "${", "//", "é", "𝔘", "\\"])
TEXT = st.lists(PIECES | st.text(st.characters(exclude_categories=["Cs", "Cc"]))).map("".join)


@given(
    TEXT,
    st.sampled_from(
        ["a.ts", "a.py", "a.go", "a.java", "a.tsx", "a.html", "a.sql", "a.md", "a.nothing", ""]
    ),
)
@example("/* one\n\ntwo */\n", "a.ts")
def test_highlighting_keeps_the_code(text, path):
    soup = BeautifulSoup(f"<pre>{highlight(text, path, numbered=True).html}</pre>", "html.parser")
    assert soup.text == text
    assert {tag.name for tag in soup.pre.find_all(True)} <= {"a", "b", "i", "u", "mark"}
    starts = ["".join(reversed(mark.find_all_previous(string=True))) for mark in soup("a")]
    assert starts == ["", *(text[: n + 1] for n, c in enumerate(text[:-1]) if c == "\n")]


@pytest.mark.parametrize(
    ("path", "code", "html"),
    [
        ("a.ts", "return `a<${b}`; // why", "<b>return</b> `<u>a&lt;</u>${b}`; <i>// why</i>"),
        ("a.js", r"f(/a:\/\//, 1)", r"f(<u>/a:\/\//</u>, <u>1</u>)"),
        ("a.PY", "del x['é']  # why", "<b>del</b> x['<u>é</u>']  <i># why</i>"),
        ("a.go", 'var a = "b"', '<b>var</b> a = "<u>b</u>"'),
        ("a.java", "return 1; /* why */", "<b>return</b> <u>1</u>; <i>/* why */</i>"),
        ("a.sql", "SELECT 'a'", "<b>SELECT</b> <u>'a'</u>"),
    ],
)
def test_highlighting_marks_keywords_literals_and_comments(path, code, html):
    assert highlight(code, path).html == html


@settings(max_examples=8)
@given(TEXT.map(lambda text: f"x{text[:200]}x"))
@example("".join(HOSTILE))
@example("=1+1\r\n../../x")
def test_any_text_survives_and_is_inert(text):
    with tempfile.TemporaryDirectory() as folder:
        built = Built(hostile_study(Path(folder, "study"), text), Path(folder, "site"))
        sitegen.build(built.study, built.site, base_url="https://example.org/")
        for path in built.site.rglob("*.html"):
            page = built.page(path)
            assert not page.select("img, iframe, main script, [onerror], [onload]"), path
            assert not page.select('a[href^="javascript"]')
        for path in built.site.rglob("*.svg"):
            assert not ElementTree.parse(path).findall(".//{*}script")
        link = built.page("cases.html").find("a", string=text, href=lambda h: "case/" in h)
        page = built.page(link["href"])
        assert page.h1.text == page.select_one("pre code").text == text
        assert page.find(id="note").text.endswith(text)
        assert page.select_one(".remark p").text == f"Rationale: {text}"
        assert text in {mark["data-evaluator"] for mark in page.select("[data-evaluator]")}
        for path in built.site.rglob("*.csv"):
            rows = csv.reader(io.StringIO(path.read_bytes().decode("utf-8-sig"), newline=""))
            assert not [cell for row in rows for cell in row if cell[:1] in set("=+-@\t\r")]


def test_prose_has_no_raw_html_script_links_or_images():
    html = prose("# Top\n<script>1</script> [a](javascript:x) ![b](https://example.org/b.png)", "m")
    soup = BeautifulSoup(html, "html.parser")
    assert [tag.name for tag in soup.find_all(True)] == ["h3", "p", "a"]
    assert soup.h3["id"] == "m-top"
    assert soup.a["href"] == "https://example.org/b.png"


def test_characters_that_hide_or_reorder_code_are_shown():
    code = "a /*\u202e*/\rb // c\r\n"
    soup = BeautifulSoup(f"<pre>{highlight(code, 'a.ts').html}</pre>", "html.parser")
    assert soup.text == code
    assert [mark["title"] for mark in soup.select("mark")] == ["U+202E", "U+000D"]
