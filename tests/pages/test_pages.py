import gzip
import random
import re
from collections import defaultdict
from urllib.parse import unquote, urlsplit

import pytest

import sitegen
from tests.shapes import SHAPES, choice, shaped_study
from tests.support import Built, make_study, run

EVERY_SITE = [
    pytest.param(name, marks=pytest.mark.xdist_group(name))
    for name in [*SHAPES, "published", "checks", "triage"]
]


@pytest.mark.parametrize("name", EVERY_SITE)
def test_links_are_alive_and_nothing_comes_from_elsewhere(sites, name):
    built = sites(name)
    pages = {path: built.page(path) for path in built.site.rglob("*.html")}
    anchors = {path: [tag["id"] for tag in page.select("[id]")] for path, page in pages.items()}
    unset = re.compile(r"\b(nan|NaN|inf|Undefined|None)\b")
    sources = [built.study / "cases.jsonl", *built.study.glob("*.md")]
    authored = {word for path in sources for word in unset.findall(path.read_text("utf-8"))}
    for path, page in pages.items():
        assert len(anchors[path]) == len(set(anchors[path])), path
        assert "default-src 'none'" in page.select_one("[http-equiv]")["content"]
        assert page.title.text and page.find(property="og:description")["content"]
        assert all(heading.get("id") for heading in page.select("h2, figure.chart"))
        assert set(unset.findall(page.main.get_text())) <= authored, path
        assert not [
            a for a in page.select('a[href*="cases.html?"]') if re.match("0[% ]|0$", a.text)
        ]
        for address in {tag.get("href") or tag["src"] for tag in page.select("[href], [src]")}:
            parts = urlsplit(address)
            if parts.scheme:
                assert parts.scheme == "data" or page.find("a", href=address), address
                continue
            target = (path.parent / unquote(parts.path)).resolve() if parts.path else path
            assert not address.startswith("/") and target.is_file(), (path, address)
            assert not parts.fragment or parts.fragment in anchors[target], (path, address)


@pytest.mark.parametrize("name", EVERY_SITE)
def test_every_answer_and_probability_is_on_its_case_page(sites, name):
    built = sites(name)
    by_case = defaultdict(list)
    for row in built.answers():
        by_case[row["case"]].append(row)
    listed = {
        link.text: link["href"]
        for path in built.site.glob("cases*.html")
        for link in built.page(path).select("#list tbody a")
    }
    assert listed.keys() == {case["id"] for case in built.cases()}
    for id_, rows in by_case.items():
        page = built.page(listed[id_])
        marks = page.select("[data-evaluator]")
        shown = {(m["data-evaluator"], int(m["data-pass"])): m["data-answer"] for m in marks}
        assert len(marks) == len(rows)
        for row in rows:
            implied = "" if "error" in row else "yes" if row.get("probability", 0) >= 0.5 else "no"
            assert shown[row["evaluator"], row["pass"]] == row.get("answer", implied)
            assert "error" not in row or row["error"] in page.find(id="passes").text
        for evaluator in {row["evaluator"] for row in rows if "probabilities" in row}:
            table = page.find(id=f"{evaluator}-distribution").find_next("table")
            lines = [tr.find_all("td") for tr in table.select("tr") if "from 0" not in tr.text][1:]
            for row in (r for r in rows if r["evaluator"] == evaluator and "probabilities" in r):
                heads = [th.text for th in table.thead("th")[1:]]
                column = 0 if "The same in all" in heads[0] else heads.index(f"Pass {row['pass']}")
                cells = [line[column].text.split() for line in lines]
                values = sorted(float(cell[0].lstrip("<")) for cell in cells)
                assert values == pytest.approx(sorted(row["probabilities"].values()), abs=1e-4)
                (chosen,) = (float(cell[0]) for cell in cells if "chosen" in cell)
                assert chosen == pytest.approx(row["probabilities"][row["answer"]], abs=1e-4)


@pytest.mark.xdist_group("published")
@pytest.mark.parametrize(
    ("path", "sentence"),
    [
        ("index.html", "Opus was right most often: 91.2% of the time. Terra scored 74.6% and Jev"),
        (
            "index.html",
            "the models mostly answered “Insufficient context” instead of deciding.",
        ),
        ("index.html", "Wrong answers: 43 of 55 for Terra, 38 of 55 for Jev, 9 of 55 for Opus"),
        ("index.html", "No “Vulnerable” case was ever called “Safe”."),
        ("evaluator/jev.html", "55 answers to them, it got 17 right and abstained on the rest"),
        ("switch.html", "abstentions: unchanged at 5.3%"),
        ("index.html", "7 labels worth a second look"),
        ("index.html", "Jev calls “Safe” cases “Vulnerable”"),
        ("index.html", "Not worth it."),
        ("index.html", "Nothing saved gives a cost for Terra"),
        ("method.html", "“guards” in their relationships. 9 of these 10 are “Safe”"),
        ("method.html", "2 pieces of code. 1 of these 25 is “Insufficient context”"),
        ("method.html", "99 for “Safe”, 46 for “Vulnerable” and 41 for"),
        ("method.html", "32 of 44"),
        ("switch.html", "0.80 15.0% 31.6% 87.8% 1.56×$34.58Accuracy, not proved"),
        ("compare.html", "p = 0.022. They give the same answer 76.0% of the time."),
        ("compare.html", "By the author’s own rule, a gap under 15 points is noise"),
        ("index.html", "$61.50 first pass"),
        ("index.html", "With repeats it is $27.88"),
        ("index.html", "Jev’s list price is $0.042 a million input tokens"),
        ("evaluator/jev.html", "underconfident: it was 71.4% sure on average, and 87.2% were"),
        ("evaluator/jev.html", "overconfident: it was 78.5% sure on average, and 51.0% were"),
        ("switch.html", "Fail Speed 100 1.5× or more 1.28×"),
        ("case/access-vulnerable-project-delete.html", "7 of 15 answers are right"),
    ],
)
def test_the_published_study_says_what_its_data_shows(sites, path, sentence):
    assert sentence in sites("published").text(path)


@pytest.mark.parametrize("name", EVERY_SITE[-2:])
def test_a_shipped_site_says_what_it_is(sites, name):
    text = sites(name).text("index.html")
    for phrase in ("model-written", "model-labelled", "Jev, Terra, Opus. This study has no"):
        assert phrase in text


@pytest.mark.xdist_group("triage")
def test_evaluators_that_do_no_better_than_guessing_are_no_reason_to_doubt_a_label(sites):
    for path in ("index.html", "case/case-001.html"):
        assert "second look" not in sites("triage").text(path)


def two_graders(tmp_path, right_a, right_b, **settings):
    cases = [{"id": f"c{n}", "expected": f"variety_{n % 2}"} for n in range(40)]
    results = {
        name: [
            {"case": f"c{n}", "answer": f"variety_{(n + (n >= right)) % 2}", "model": f"{name}-1"}
            for n in range(40)
        ]
        for name, right in (("ash", right_a), ("birch", right_b))
    }
    study = make_study(tmp_path / "study", cases, results, choice(2), **settings)
    sitegen.build(study, tmp_path / "site")
    return Built(study, tmp_path / "site")


@pytest.mark.parametrize(
    ("right_a", "right_b", "verdict"),
    [
        # Five wins from five give p = 0.0625, and six give 0.03125.
        (40, 35, "Too close to call."),
        (34, 40, "birch was right most often: 100% of the time. ash scored 85.0%."),
        (22, 20, "The best, ash, scored 55.0%. Always answering “Variety 0” scores 50.0%."),
    ],
)
def test_a_winner_is_named_only_when_the_paired_test_supports_it(
    tmp_path, right_a, right_b, verdict
):
    assert verdict in two_graders(tmp_path, right_a, right_b).text("index.html")


def test_the_overview_warns_of_an_unfrozen_study_and_an_unpinned_version(tmp_path):
    built = two_graders(tmp_path, 30, 30, evaluators=[{"id": "ash", "model": "ash-2"}])
    warnings = " ".join(tag.text for tag in built.page("index.html").select(".warning"))
    assert "not frozen" in warnings
    assert "ash is declared as ash-2, but ash-1 answered." in warnings


def test_the_overview_says_when_a_shortcut_rivals_an_evaluator(tmp_path):
    cases = [
        {"id": f"c{n}", "expected": f"variety_{n % 2}", "evidence": f"{n} " + "ripe " * (n % 2 * 9)}
        for n in range(40)
    ]
    rows = [{"case": case["id"], "answer": "variety_0"} for case in cases[1:]]
    evaluators = [{"id": "ash", "incomplete": True}]
    study = make_study(tmp_path / "s", cases, {"ash": rows}, choice(2), evaluators=evaluators)
    sitegen.build(study, tmp_path / "site")
    text = Built(study, tmp_path / "site").text("index.html")
    assert "A shortcut rivals ash." in text
    assert "was never asked 1 labelled case" in text
    assert "ash always gives one answer" in text


@pytest.mark.xdist_group("plain")
def test_claims_stand_apart_under_who_measured_them(sites):
    built = sites("plain")
    assert "Measured by Orchard Graders 99% agreement" in built.text("switch.html")
    assert "99% agreement" not in built.text("index.html") + built.text("compare.html")


def test_a_base_url_adds_canonical_links_and_a_preview_card(tmp_path):
    study = shaped_study(tmp_path / "study", cases=4)
    arguments = ("--base-url", "https://example.org/fruit", "--link", "More=../index.html")
    assert run("build", study, "--out", tmp_path / "site", *arguments).exit_code == 0
    built = Built(study, tmp_path / "site")
    page = built.page("case/crate-1.html")
    assert page.find(rel="canonical")["href"] == "https://example.org/fruit/case/crate-1.html"
    assert page.find(property="og:image")["content"] == "https://example.org/fruit/card.png"
    assert page.find("a", string="More ↗")["href"] == "../../index.html"
    card = (built.site / "card.png").read_bytes()
    assert card[1:4] == b"PNG" and card[16:24] == (1200).to_bytes(4) + (630).to_bytes(4)
    lost = [link["href"] for link in built.page("404.html").select("main a")]
    assert lost == ["https://example.org/fruit/index.html", "https://example.org/fruit/cases.html"]


@pytest.mark.parametrize("option", [("--base-url", "example.org"), ("--link", "x=javascript:1")])
def test_a_bad_address_is_refused(tmp_path, option):
    result = run("build", shaped_study(tmp_path / "s", cases=2), "--out", tmp_path / "o", *option)
    assert result.exit_code == 1
    assert "https://" in result.output


def test_a_heavy_case_continues_on_further_pages_and_loses_nothing(tmp_path):
    rng = random.Random(1)
    code = "".join(f"let v{rng.getrandbits(120):x} = {n};\n" for n in range(12_000))
    span = {"path": "big.txt", "start_line": 1, "text": code}
    cases = [{"id": "big", "expected": "fresh", "evidence": {"spans": [span]}}]
    study = make_study(tmp_path / "study", cases, {"ash": [{"case": "big", "answer": "fresh"}]})
    sitegen.build(study, tmp_path / "site")
    built = Built(study, tmp_path / "site")
    first = built.page("case/big.html")
    paths = [link["href"][3:] for link in first.select("nav.warning a")]
    assert len(paths) > 1 and first.find(id="ash-pass-1")
    assert "".join(c.text for path in paths for c in built.page(path).select("pre code")) == code
    assert all(len(gzip.compress((built.site / p).read_bytes())) <= 100_000 for p in paths)
