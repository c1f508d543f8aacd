"""Several studies as one site, and each command on them."""

import json
import shutil
from urllib.parse import urlsplit

import pytest

import sitegen
from tests.scoring.support import answers, corpus
from tests.shapes import HOSTILE, hostile_study, shaped_study
from tests.support import Built, files_in, make_study, make_suite, run, write_jsonl

pytestmark = pytest.mark.xdist_group("suite")


def text_of(tag):
    return " ".join(tag.get_text().split())


def test_each_study_is_scored_as_it_is_alone_and_every_page_leads_back(suite):
    scored = sitegen.score(suite.study)
    assert json.loads(run("score", suite.study, "--json").output) == scored
    for name in ("farms", "whole", "bare"):
        alone = json.loads((suite.site / name / "data/summary.json").read_text())
        assert scored["studies"][name] == alone == sitegen.score(suite.study / name)
        for path in (suite.site / name).rglob("*.html"):
            href = suite.page(path).find("a", string="All studies")["href"]
            assert (path.parent / href).resolve() == suite.site / "index.html"
    assert text_of(suite.page("index.html").find(id="headline")) == scored["headline"]


def test_the_front_page_s_links_and_anchors_all_land(suite):
    front = suite.page("index.html")
    ids = [tag["id"] for tag in front.select("[id]")]
    assert len(ids) == len(set(ids))
    assert front.find("a", string="elsewhere")["href"] == "https://example.org/"
    for parts in {urlsplit(tag["href"]) for tag in front.select("a[href]")}:
        if not parts.scheme:
            assert (suite.site / (parts.path or "index.html")).is_file(), parts
            assert not parts.fragment or suite.page(parts.path or "index.html").find(
                id=parts.fragment
            )


def test_each_study_has_a_line_that_repeats_its_own_verdict(suite):
    farms, whole, bare = suite.page("index.html").select("#verdicts li")
    for name, line in (("farms", farms), ("whole", whole)):
        own = suite.page(f"{name}/index.html").select_one("#switch strong")
        assert line.select_one(".switch strong").text == own.text
    assert bare.strong.text == "Bare" and not bare.select(".switch")


def test_addresses_and_links_are_right_at_each_depth(tmp_path):
    shaped_study(tmp_path / "s/Ripe fruit", cases=1, evaluators=0)
    built = Built(make_suite(tmp_path / "s", "./Ripe fruit/"), tmp_path / "out")
    links = {"Up": "../index.html", "Away": "https://example.org/"}
    sitegen.build(built.study, built.site, base_url="https://example.org/evals", links=links)
    (folder,) = (path.name for path in built.site.glob("ripe-fruit*"))
    case = built.page(f"{folder}/case/crate-0.html")
    address = f"https://example.org/evals/{folder}/case/crate-0.html"
    assert case.find(rel="canonical")["href"] == address
    assert [a["href"] for a in case.nav("a")[-2:]] == ["../../../index.html", links["Away"]]
    assert [a["href"] for a in built.page("index.html").nav("a")[-2:]] == list(links.values())
    card = built.page("index.html").find(property="og:image")["content"]
    assert (built.site / card.removeprefix("https://example.org/evals/")).is_file()


def test_a_study_s_text_stays_text_on_the_front_page(tmp_path):
    text = f'{HOSTILE[0]}{HOSTILE[1]} href="x"'
    hostile_study(tmp_path / "s/a", text)
    built = Built(make_suite(tmp_path / "s", "a", title=text, description=text), tmp_path / "out")
    (built.study / "intro.md").write_text(text)
    sitegen.build(built.study, built.site)
    front = built.page("index.html")
    assert not front.select("script, img") and 'href="a/x"' not in front.text
    assert front.select_one(".about").text == text_of(front.find(id="intro")) == text


def test_a_study_that_is_renamed_or_dropped_leaves_no_page_behind(tmp_path):
    for name in "ab":
        make_study(tmp_path / "s" / name, corpus("f"))
        sitegen.build(make_suite(tmp_path / "s", name), tmp_path / "out")
    assert not (tmp_path / "out/a").exists() and (tmp_path / "out/b/index.html").is_file()


def test_a_bad_study_leaves_the_last_site_and_all_problems_come_at_once(suite, tmp_path):
    folder = shutil.copytree(suite.study, tmp_path / "s")
    out = shutil.copytree(suite.site, tmp_path / "out")
    write_jsonl(folder / "whole/results/more.jsonl", [{"case": "crate-0", "answer": "rotten"}])
    (folder / "bare/study.toml").write_text("title = ")
    (folder / "farms/study.lock").unlink()
    for command in (["build", "--out", out], ["check"], ["score"], ["freeze"]):
        result = run(*command, folder)
        assert result.exit_code == 1
        assert "whole/results/more.jsonl:1" in result.output
        assert "bare/study.toml:1" in result.output
    assert files_in(out) == files_in(suite.site)
    assert not (folder / "farms/study.lock").exists()


def test_a_suite_replaces_a_study_s_site_and_keeps_its_filled_in_queue(suite, tmp_path):
    sitegen.build(suite.study / "bare", tmp_path)
    (tmp_path / "data/queue.csv").write_text("mine")
    sitegen.build(suite.study, tmp_path)
    assert files_in(tmp_path) == files_in(suite.site) | {"data/queue-kept-1.csv": b"mine"}
    (tmp_path / "bare/data/queue.csv").write_text("mine too")
    (kept,) = sitegen.build(suite.study / "bare", tmp_path).kept
    assert kept.read_text() == "mine too" and not (tmp_path / "farms").exists()


def test_check_and_freeze_take_each_study(suite, tmp_path):
    folder = shutil.copytree(suite.study, tmp_path / "s", ignore=shutil.ignore_patterns("*.lock"))
    assert run("check", folder).output.count("Ready to build") == 3
    assert run("freeze", folder).output.count("Corpus SHA-256") == 3
    assert files_in(folder) == files_in(suite.study)


def test_other_commands_say_which_study_to_name(suite, tmp_path):
    table = tmp_path / "table.csv"
    table.write_text("case,label,answer\ncrate-0,fresh,fresh\n")
    before = files_in(suite.study)
    for command in (["record"], ["label", table], ["import", "table", "--add", table]):
        result = run(*command, suite.study)
        assert result.exit_code == 1 and f"name {suite.study / 'farms'} or " in result.output
    assert files_in(suite.study) == before


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ('studies = ["b"]', "suite.toml:2: there is no 'b/study.toml'"),
        ('studies = ["../a"]', "suite.toml:2: '../a' is not the name of a folder beside"),
        ('studies = ["a", "A/"]', "suite.toml:2: 'A' is listed twice"),
        ("studies = []", "suite.toml:2: studies is []"),
        ('studys = ["a"]', "did you mean studies?"),
        ("studies = [a]", "suite.toml:2: this is not TOML"),
        ('studies = ["a"]\nformerly = "b"', "suite.toml:3: 'b' is not one of the studies"),
    ],
)
def test_a_fault_in_suite_toml_has_its_line(tmp_path, lines, message):
    make_study(tmp_path / "a", corpus("f"))
    (tmp_path / "suite.toml").write_text(f'title = "Market"\n{lines}\n')
    assert message in "\n".join(map(str, sitegen.check(tmp_path).problems))


def test_init_adds_only_the_workflow_and_never_over_one(tmp_path):
    for folder in (make_study(tmp_path / "a", corpus("f")), make_suite(tmp_path, "a")):
        before = files_in(folder)
        assert run("init", folder).exit_code == 0
        assert files_in(folder).keys() - before.keys() == {".github/workflows/pages.yml"}
        (folder / ".github/workflows/pages.yml").write_text("mine")
        assert run("init", folder).exit_code == 1
        assert files_in(folder) == before | {".github/workflows/pages.yml": b"mine"}


RIGHT = "mf" * 150
WRONG = "fm" * 150
STUDIES = {
    "good": {"old": RIGHT, "new": RIGHT},
    "bad": {"old": RIGHT, "new": WRONG},
    "no-candidate": {"old": RIGHT},
    "no-baseline": {"new": WRONG},
    "neither": {"other": RIGHT},
}


@pytest.fixture(scope="module")
def suite_of(tmp_path_factory):
    """Makes a suite of the named STUDIES, in which "new" is ten times as quick as "old"."""
    folder = tmp_path_factory.mktemp("verdicts")
    for name, given in STUDIES.items():
        results = {
            id_: answers(letters, model_ms=10 if id_ == "new" else 100)
            for id_, letters in given.items()
        }
        switch = {"switch": {"candidate": "new", "incumbent": "old"}} if len(given) == 2 else {}
        stated = {"title": name, "sample": "random", **switch}
        sitegen.freeze(make_study(folder / name, corpus(RIGHT), results, **stated))
    shutil.copytree(folder / "good", folder / "twin")
    shutil.copytree(folder / "good", folder / "unfrozen", ignore=shutil.ignore_patterns("*.lock"))
    return lambda names: make_suite(folder, *names.split())


@pytest.mark.parametrize(
    ("names", "headline"),
    [
        ("good", "Switch for “good”. new can take over from old there."),
        ("good twin", "Switch for every kind of case. new can take over"),
        ("bad good", "Switch for “good” only. new can take over from old there. new is worse"),
        ("good neither", "Switch for “good” only. new can take over from old there. No switch is"),
        ("bad neither", "Do not switch yet. new is worse than old on “bad”. No switch is judged"),
        ("no-candidate neither", "No evaluator is clearly ahead in every study."),
    ],
)
def test_the_headline_says_no_more_than_the_verdicts(suite_of, names, headline):
    assert sitegen.score(suite_of(names))["headline"].startswith(headline)


@pytest.mark.parametrize(
    ("names", "options", "code", "words"),
    [
        ("good neither no-baseline", [], 0, "Passed: good. Skipped: neither, no-baseline."),
        ("bad good", [], 1, "Did not pass: bad. Passed: good."),
        ("good no-candidate", [], 1, "Did not pass: no-candidate."),
        ("good unfrozen", [], 1, "needs a frozen corpus"),
        ("good no-baseline", ["--min-accuracy", "90"], 1, "Did not pass: no-baseline."),
        ("neither no-baseline", [], 1, "'old' has no answers in any study"),
        ("good", ["--markdown"], 0, "# Suite gate passed: new against old"),
    ],
)
def test_the_gate_never_passes_by_skipping(suite_of, names, options, code, words):
    result = run("gate", suite_of(names), "--candidate", "new", "--baseline", "old", *options)
    assert result.exit_code == code and words in result.output


def test_a_study_that_is_not_listed_is_named_and_never_published(tmp_path):
    for name in ("pears", "draft"):
        shaped_study(tmp_path / "s" / name, cases=1, evaluators=0)
    (tmp_path / "s/notes").mkdir()
    said = run("check", tmp_path / "s").output
    assert "suite.toml" in said and 'studies = ["draft","pears"]' in said
    folder, out = make_suite(tmp_path / "s", "pears"), tmp_path / "out"
    gate = ["gate", "--candidate=a", "--baseline=b"]
    for command in (["check"], ["freeze"], ["score", "--json"], gate, ["build", "--out", out]):
        result = run(*command, folder)
        assert result.stderr.count("Left out 'draft': not under studies") == 1
        assert "draft" not in result.stdout
    assert (out / "pears").is_dir() and not (out / "draft").exists()
