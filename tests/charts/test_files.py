import json
import re
import zipfile
from collections import Counter
from datetime import date
from xml.etree import ElementTree

import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

import sitegen
from sitegen import api
from sitegen.charts.lettering import wrap
from sitegen.charts.link_card import card_svg
from tests.support import Built, make_study

ASH, ELM = (f"orchard-plum-grader-4-{minor}-20250101" for minor in (5, 6))


@pytest.mark.xdist_group("plain")
def test_each_chart_stands_alone_with_its_data(sites):
    built = sites("plain")
    charts = sorted(built.site.glob("charts/*.csv"))
    assert len(charts) == 8
    for path in (table.with_suffix(".svg") for table in charts):
        rows = json.loads(ElementTree.parse(path).find("{*}metadata").text)
        assert len(rows) + 1 == len(path.with_suffix(".csv").read_text().splitlines())
        assert "var(--" not in path.read_text()


def said(svg):
    return " ".join(text.text or "" for text in ElementTree.fromstring(svg).iterfind(".//{*}text"))


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Ash is priced by list. Elm's repeats are cheap. Oak has no cost, and lacks cases."""
    folder = tmp_path_factory.mktemp("exports")
    cases = [{"id": f"c{n}", "expected": "fresh" if n < 6 else "mouldy"} for n in range(10)]

    def rows(ms, extra, some=cases):
        return [
            {"case": case["id"], "pass": p, "answer": "fresh", "model_ms": ms + n, **extra(p)}
            for n, case in enumerate(some)
            for p in (1, 2)
        ]

    results = {
        "ash": rows(50, lambda p: {"input_tokens": 1000, "output_tokens": 1}),
        "elm": rows(900, lambda p: {"cost_usd": 0.02 if p == 1 else 0.001}),
        "oak": rows(500, lambda p: {}, cases[:7]),
    }
    prices = {"usd_per_million_input": 2, "usd_per_million_output": 0}
    evaluators = [
        {"id": "ash", "name": ASH, "model": "ash-1.0", "runner": "API", **prices}
        | {"date": date(2026, 3, 4)},
        {"id": "elm", "name": ELM, "runner": "CLI", "date": date(2026, 3, 9)},
        {"id": "oak", "runner": "CLI", "date": date(2026, 3, 4)},
    ]
    study = make_study(
        folder / "study",
        cases,
        results,
        evaluators=evaluators,
        credit="By [Pat](https://example.org/pat).",
        generator_url="git+https://example.org/pat/tool@v1",
    )
    sitegen.build(study, folder / "site", base_url="https://example.org/fruit")
    return Built(study, folder / "site")


def test_every_file_names_its_task_sample_source_and_address(built):
    paths = list(built.site.glob("charts/*.svg"))
    assert len(paths) == 7
    for path in paths:
        text = said(path.read_bytes())
        assert "Task: Is this fruit fit to sell?" in text and "saved answers" in text
        assert "“Fruit”. Answers recorded from 2026-03-04 to 2026-03-09. By Pat." in text
        page, anchor = re.search(r"https://example.org/fruit/(\S+)#(\S+)", text).groups()
        assert built.page(page).find(id=anchor)


@pytest.mark.parametrize(
    ("key", "phrases"),
    [
        ("accuracy-latency", ["not like for like", "oak (7 of 10)"]),
        ("waits", ["not like for like", "The tick is the median"]),
        ("accuracy-cost", ["(list price)", "first pass only", "Left out: oak (cost unknown"]),
    ],
)
def test_a_file_and_its_page_give_the_same_caveats(built, key, phrases):
    in_file = said((built.site / f"charts/{key}.svg").read_bytes())
    on_page = built.page("compare.html").find(id=f"chart-{key}")
    for phrase in phrases:
        assert phrase in in_file and phrase in on_page.parent.text
    assert on_page.parent.text.count("not like for like") == 1
    drawn = on_page.svg.text
    assert "4-5" in drawn and "4-6" in drawn


def test_the_wall_draws_each_answer_once(built):
    svg = (built.site / "charts/wall.svg").read_bytes()
    drawn = Counter()
    for path in ElementTree.fromstring(svg).iterfind(".//{*}path[@class]"):
        drawn[path.get("class")] += path.get("d").count("M")
    # Right, wrong and not asked, each with one more in the key.
    assert drawn == {"r": 3 * 6 * 2 + 1, "w": (4 + 4 + 1) * 2 + 1, "x": 3 * 2 + 1}
    assert all(part in said(svg) for part in ("4-5", "4-6", "12 of 12", "wrong decision"))


def test_the_card_names_the_task_and_tells_names_apart(built):
    text = said(card_svg(api.report(api.load(built.study))))
    assert "Task: Is this fruit fit to sell?" in text and "…4-5" in text and "…4-6" in text


def test_the_markdown_is_narrow_and_names_its_source(built):
    text = built.page("data.html").find(id="scoreboard-markdown").text
    html = BeautifulSoup(MarkdownIt().enable("table").render(text), "html.parser")
    rows = [[cell.text for cell in row.select("td")] for row in html.select("tbody tr")]
    assert {len(row) for row in rows} == {6}
    assert {row[5] for row in rows} == {"$2.00", "$20.00", "unknown"}
    assert html.a["href"] == "https://example.org/fruit/"
    for phrase in ("Fruit", "(ash-1.0)", "not like for like", "By Pat.", "first pass only"):
        assert phrase in html.text


def test_the_citation_and_the_archive_say_when_where_and_how(built):
    citation = built.page("data.html").find(id="citation").text
    assert "2026-03-04 to 2026-03-09" in citation and citation.endswith("example.org/fruit/")
    archive = zipfile.ZipFile(built.site / "data/study.zip")
    assert {name.split("/")[0] for name in archive.namelist()} == {"study"}
    for text in (archive.read("study/README.md").decode(), built.text("data.html")):
        assert "pip install git+https://example.org/pat/tool@v1" in text


@pytest.mark.xdist_group("plain")
def test_what_a_study_does_not_state_is_not_invented(sites):
    text = sites("plain").text("data.html")
    assert "No date." in text and "ask the study’s author for its repository" in text


@pytest.mark.parametrize("address", ["git+https://pat:hunter2@example.org/t", "https://a.org/;ls"])
def test_a_generator_address_holds_no_password_or_command(tmp_path, address):
    study = make_study(tmp_path, [{"id": "a"}], generator_url=address)
    [problem] = sitegen.check(study).problems
    assert "generator_url" in str(problem) and "hunter2" not in str(problem)


def test_wrapping_loses_nothing_and_gives_wide_letters_more_room():
    assert wrap("果" * 25, 100, 10) == ["果" * 10, "果" * 10, "果" * 5]
    assert " ".join(wrap("ripe plums " * 9, 100, 10)) == ("ripe plums " * 9).strip()
