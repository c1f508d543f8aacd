"""`publish = "figures"`: every figure of the full site, and none of the cases' text."""

import gc
import json
import random
import re
import types
import zipfile
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import sitegen
from sitegen import api
from sitegen.cli.live import Live
from sitegen.report.summary import summary
from sitegen.study.lock import lock_of
from sitegen.study.settings import Variant
from sitegen.study.stand_ins import StandIns
from tests.marked import holding, planted, text_fields, with_history
from tests.shapes import CLAIM, NOUL, SCORE, shaped_study
from tests.support import QUESTION, Built, files_in, make_study, make_suite, run

MARKER = "zqxmarker"


def named(**models):
    return {f"{model}.{name}" for model, names in models.items() for name in names.split()}


# A new text field goes in one of these three lists, and in docs/site.md.
PUBLISHED = named(
    Study="method limits",
    Settings="title description credit base_url generator_url",
    Question="positive negative abstain",
    Option="name label outcome",
    Evaluator="id name model runner description",
    Switch="candidate incumbent by",
    Claim="figure measured_by stake measured_on source",
    Case="expected replaced",
    Answer="evaluator run variant answer probabilities model",
    RunNote="evaluator run model planned",
    Variant="name description options",
    Label="label date",
    Policy="candidate model run fallback fallback_run options by",
)
WITHHELD = named(
    Study="cases_file",
    Question="instructions",
    Option="definition",
    Variant="prepend append to",
    RunNote="settings",
    Wording="instructions",
    Evaluator="command base_url api_key_env parameters headers headers_env instructions criteria",
    Audit="allow_path_tokens allow_credentials_in",
    Case="id evidence note",
    Answer="case rationale raw file",
    Label="case by comment key was",
)
# Withheld too, but `marked` plants these itself, to keep the study sound.
BY_HAND = named(
    Case="tags group",
    Answer="error input_sha256",
    Lock="question cases",
    Wording="criteria",
    Variant="exchange",
    # tests/test_history.py looks for these.
    Policy="kinds question_sha256 labels_sha256",
)


def test_every_text_field_is_known_to_be_published_or_withheld():
    assert text_fields() == PUBLISHED | WITHHELD | BY_HAND


def marked(folder, seed=0, by_withheld=False, **shape):
    """A frozen study with copies, groups, a shortcut, and the marker in all that is withheld."""
    rng = random.Random(seed)
    shape = {"cases": 40, "evaluators": 2, "passes": 2, "unlabelled": 8, "by": "farm"} | shape
    study = sitegen.load(shaped_study(folder, reviewed=True, claims=[CLAIM], **shape))
    study = planted(with_history(study), WITHHELD, MARKER)
    study.run_notes[0].wording.criteria.update({study.cases[0].id: MARKER})
    swap = Variant(name="swap", exchange=[MARKER, "text"], options=study.question.names[:2])
    study.settings.variants.extend([swap] * (study.question.type != "score"))
    for n, case in enumerate(study.cases):
        case.group = f"{MARKER}{rng.randrange(9)}" if rng.random() < 0.3 else None
        case.tags |= {"ticket": f"{MARKER}{n // 2}", "why": f"It is as {MARKER} said, {n % 2}"}
        case.tags |= {f"{MARKER}-{n}": MARKER} if n < 2 else {}
        hint = f"{MARKER} {case.expected == study.question.names[0]}"
        case.evidence = {"criterion": f"{MARKER}?", "text": case.evidence, f"{MARKER}_hint": hint}
    study.cases[-1].evidence = study.cases[-2].evidence
    last = study.cases[-1].id
    study = replace(study, method=f"See [{last}](case/{last}.html).", limits=f"`{last}` is odd.")
    if by_withheld:
        switch = study.settings.switch.model_copy(update={"by": "why"})
        study.settings = study.settings.model_copy(update={"switch": switch})
    for answer in study.saved:
        answer.error = answer.error and MARKER
        answer.input_sha256 = study.hash_sent(*answer.slot[:4])
    return replace(study, lock=lock_of(study))


def figures_only(study):
    return replace(study, settings=study.settings.model_copy(update={"publish": "figures"}))


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    """One marked study, with its full site and its site of figures."""
    folder = tmp_path_factory.mktemp("marked")
    study = marked(folder / "study")
    full = sitegen.build(study, folder / "full")
    bare = sitegen.build(figures_only(study), folder / "bare", base_url="https://example.org/")
    return study, full, bare


one_worker = pytest.mark.xdist_group("marked")


@one_worker
def test_no_file_holds_the_marker_or_a_hash_that_would_confirm_a_guess(both):
    study, full, bare = both
    assert not holding(bare.folder, MARKER, study.lock.question, *study.input_hashes.values())
    # The search does see into every kind of container.
    found = holding(full.folder, MARKER)
    assert {"data/answers.parquet/rows", "data/study.zip/study/cases.jsonl"} <= found
    assert any(name.endswith("/part") for name in found)


@one_worker
def test_the_site_has_the_verdict_hash_and_filters_and_says_what_it_lacks(both):
    _, full, bare = both
    assert bare.verdict == full.verdict
    real, shown = (json.loads((s.folder / "data/summary.json").read_text()) for s in (full, bare))
    assert shown["corpus_sha256"] == real["corpus_sha256"] and shown["frozen"]
    assert shown["shortcuts"]["found"] and shown["duplicates"][0]["ids"] == ["case-39", "case-40"]
    built = Built(None, bare.folder)
    assert "What is withheld" in built.text("method.html")
    assert "farm: " in built.text("case/case-40.html")
    assert "Labeller " in built.text("case/case-9.html")
    assert built.page("index.html").select('footer a[href="method.html#withheld"]')


@one_worker
def test_it_offers_no_labelling_and_links_to_nothing_that_is_gone(both):
    site = both[2].folder
    files = files_in(site)
    assert not [name for name in files if re.search(r"queue.*\.csv|review", name)]
    for name in (name for name in files if name.endswith(".html")):
        page = Built(None, site).page(name)
        assert not page.select("button#review")
        for tag in page.select("[href], [src]"):
            target = re.split("[#?]", tag.get("href") or tag["src"])[0]
            assert ":" in target or ((site / name).parent / target).exists(), (name, target)


@one_worker
def test_its_archive_opens_with_every_label_and_answer(both, tmp_path):
    study, _, bare = both
    zipfile.ZipFile(bare.folder / "data/study.zip").extractall(tmp_path)
    again = sitegen.load(tmp_path / "study")
    assert [case.expected for case in again.cases] == [case.expected for case in study.cases]
    assert [len(run.variants) for run in again.runs["grader-1"] if run.wording] == [1]
    assert len(again.saved) == len(study.saved) and again.settings.publish == "figures"


def reachable_text(root):
    seen, waiting = set(), [root]
    while waiting:
        each = waiting.pop()
        if isinstance(each, str):
            yield each
        elif id(each) not in seen and not isinstance(each, type | types.ModuleType):
            seen.add(id(each))
            if isinstance(each, types.FunctionType):
                waiting += each.__closure__ or ()
            elif hasattr(each, "dtype"):
                waiting += each.ravel().tolist() if each.dtype.kind in "OU" else ()
            else:
                waiting += [*gc.get_referents(each), *(each if isinstance(each, dict) else ())]


def numbers(value, path=""):
    """Every number and flag with the keys above it, whatever the order of lists and names."""
    if isinstance(value, dict):
        for key, item in value.items():
            own = MARKER in key or re.search(r"\(withheld|Labeller |case-\d", key)
            yield from numbers(item, f"{path}/{'*' if own else key}")
    elif isinstance(value, list):
        for item in value:
            yield from numbers(item, path)
    elif not isinstance(value, str):
        yield path, repr(value)


@settings(max_examples=6, phases=[Phase.generate])
@given(
    seed=st.integers(0, 99),
    question=st.sampled_from([QUESTION, NOUL, SCORE]),
    cases=st.integers(64, 120),
    unlabelled=st.sampled_from([0, 2, 12, 60]),
    missing=st.sampled_from([0, 0.2]),
    by=st.sampled_from([None, "farm"]),
    sample=st.sampled_from(["random", "chosen"]),
    by_withheld=st.booleans(),
)
def test_the_pages_get_every_figure_and_cannot_reach_the_marker(tmp_path_factory, **shape):
    study = marked(tmp_path_factory.mktemp("shape"), **shape)
    full, bare = api.report(study), api.public_report(figures_only(study))
    assert any(MARKER in text for text in reachable_text(full))
    assert not [text for text in reachable_text(bare) if MARKER in text]
    real, shown = (Counter(numbers(summary(r.figures, r.findings))) for r in (full, bare))
    assert (shown - real, real - shown) == (Counter(), Counter())
    assert bare.figures.queue.entries == full.figures.queue.entries


def small(folder, tags=lambda n: {}, ids="abcdef", **more):
    cases = [
        {"id": id_, "expected": "fresh", "evidence": {"criterion": "Is ripe", "crate": f"Plum {n}"}}
        | {"tags": tags(n), "group": "lot" if n > 2 else None}
        for n, id_ in enumerate(ids)
    ]
    return make_study(folder, cases, **more)


@pytest.mark.parametrize(
    ("values", "shown"),
    [
        (["north"] * 4 + ["south", "east"], ["north"] * 4 + ["(withheld 2)", "(withheld 1)"]),
        # The last three cases are one group, and so one holder.
        (["a b"] * 3 + ["c"] * 3, ["a b"] * 3 + ["(withheld 1)"] * 3),
        (["(withheld 1)"] * 5 + ["x"], ["(withheld 1)"] * 5 + ["(withheld 2)"]),
        *(([text] * 6, [text] * 6) for text in ("CI/CD", "n/a", "v1.2", "1/2.5")),
        *(
            ([text] * 6, ["(withheld 1)"] * 6)
            for text in ("Is ripe", "lot", "pat@zoo.example", "/home/pat", "x" * 41, "a b c d e")
        ),
        *(
            ([text] * 6, ["(withheld 1)"] * 6)
            for text in ("is Ripe", "LOT", "pay/fraud.py", "a\\b\\c", "https://git.example")
        ),
    ],
)
def test_a_tag_is_shown_only_if_it_is_a_short_shared_category(tmp_path, values, shown):
    study = sitegen.load(small(tmp_path, lambda n: {"t": values[n]}))
    assert [StandIns(study).tags(case)["t"] for case in study.cases] == shown


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("[plum](case/plum.html#passes), a plum", "[case-3](case/case-3.html#passes), a plum"),
        ("[case-2](case/case-2.html) and case-1.", "[case-1](case/case-1.html) and case-2."),
        ("[hard](./case/7.2.html): 7 of 9", "[hard](./case/case-4.html): 7 of 9"),
        ("`src/a.py#3`, case-2's, case-2/case-1", "`case-5`, case-1's, case-1/case-2"),
        ("[a]: https://x.example/s/case/plum.html", "[a]: https://x.example/s/case/case-3.html"),
        ("[old](case/gone.html), showcase/plum.html", "[old](cases.html), showcase/plum.html"),
    ],
)
def test_the_authors_prose_follows_the_numbers(tmp_path, written, shown):
    study = sitegen.load(small(tmp_path, ids=["case-2", "case-1", "plum", "7", "src/a.py#3"]))
    assert StandIns(study).prose(written) == shown


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("_bug-41_, BUG-41 and fix-bug-41-again", "_case-1_, case-1 and fix-case-1-again"),
        ("bug-412, bug-41-b, bug-413, debug-41", "case-2, case-3, bug-413, debug-41"),
        ("Pay/Ünï (7) and pay\\_day, 見bug-41を", "case-4 and case-5, 見case-1を"),
        (
            "f1, but F1 and wren-f1 on the login page",
            "case-6, but F1 and wren-f1 on the case-7",
        ),
        ("> Login\n> page, LOGIN_PAGE, login&nbsp;page", "> case-7, case-7, case-7"),
        ("**bug**-41, x.example/login%20page", "**case-1**, x.example/case-7"),
        ("A bug. 41 pay\n\nday", "A bug. 41 pay\n\nday"),
        (
            '[a](cases.html?q=(Plum)+"b") [c](<cases.html?q=d e>)',
            "[a](cases.html) [c](<cases.html>)",
        ),
        (
            "[a](cases.html?tag.t=own+2&result=wrong&q=Plum#x)",
            "[a](cases.html?tag.t=%28withheld+3%29&result=wrong#x)",
        ),
        ("<https://x.example/cases.html?q=Plum>", "<https://x.example/cases.html>"),
    ],
)
def test_an_id_or_filter_is_numbered_however_it_is_written(tmp_path, written, shown):
    ids = ["bug-41", "bug-412", "bug-41-b", "Pay/Ünï (7)", "pay_day", "f1", "login page"]
    study = sitegen.load(small(tmp_path, lambda n: {"t": f"own {n}"}, ids))
    assert StandIns(study).prose(written) == shown


def test_a_path_from_the_evidence_leaves_by_no_tag_or_sentence(tmp_path):
    spans = [{"path": "Big Plans/q3.md", "text": "and/or Node.js web/index.html"}]
    evidence = {"diff": "+++ b/src/pay/fraud_rules.py", "spans": spans}
    tags = {"dir": "src/pay", "at": "fraud_rules.py:12", "twin": "PLUM", "stack": "Node.js"}
    rows = [
        {"id": id_, "expected": "fresh", "evidence": evidence, "tags": tags}
        for id_ in ("plum", "b", "c")
    ]
    study = sitegen.load(make_study(tmp_path, rows))
    names = StandIns(study)
    assert names.tags(study.cases[1]) == dict.fromkeys(tags, "(withheld 1)") | {"stack": "Node.js"}
    for path in ("src/pay/fraud_rules.py", "fraud\\_rules.py", "src\\pay", "Big Plans/q3.md"):
        assert names.prose(f"See {path}.") == "See withheld-path."
    assert names.prose("https://x.example/r/pay/fraud_rules.py") == "https://withheld-path"
    assert names.prose("src/pay/another.py") == "withheld-path"
    ordinary = "Node.js and/or [this](index.html), https://x.example/src/pay"
    assert names.prose(ordinary) == ordinary


def test_an_id_leaves_by_no_tag_or_sentence_of_a_study_or_its_suite(tmp_path):
    ids = [f"{MARKER}-{n}" for n in range(6)]
    said = f"See {ids[1]}."
    small(
        tmp_path / "s/shut",
        lambda n: {"parent": ids[5], "copy": f"of {ids[4]}"},
        ids,
        publish="figures",
        **dict.fromkeys(("title", "description", "credit"), said),
        evaluators=[{"id": "wren", "description": said}],
        claims=[CLAIM | {"measured_on": said}],
    )
    make_study(tmp_path / "s/open", [{"id": "x-1", "expected": "fresh", "evidence": "Quince"}])
    (tmp_path / "s/intro.md").write_text(f"[Like {ids[2]}](open/case/x-1.html)")
    suite = make_suite(tmp_path / "s", "shut", "open", description=said)
    site = sitegen.build(suite, tmp_path / "site").folder
    assert not holding(site, MARKER)
    assert "Like case-3" in Built(suite, site).text("index.html")


def test_a_suite_withholds_one_study_from_its_front_page_and_old_addresses(tmp_path):
    shaped_study(tmp_path / "s/shut", cases=3, evaluators=0, publish="figures")
    for name in ("cases.jsonl", "study.lock"):
        path = tmp_path / "s/shut" / name
        path.write_text(path.read_text().replace("crate-", f"{MARKER}-"))
    make_study(tmp_path / "s/open", [{"id": "x-1", "expected": "fresh", "evidence": "Quince"}])
    (tmp_path / "s/shut/limits.md").write_text(f"[{MARKER}-1](case/{MARKER}-1.html)")
    (tmp_path / "s/intro.md").write_text(f"[a](shut/case/{MARKER}-0.html) [b](open/case/x-1.html)")
    suite = make_suite(tmp_path / "s", "shut", "open", formerly="shut")
    site = sitegen.build(suite, tmp_path / "site").folder
    assert not holding(site, MARKER) and holding(site, "Quince")
    links = {a["href"] for a in Built(suite, site).page("index.html").select("a")}
    assert {"shut/case/case-1.html", "open/case/x-1.html"} <= links
    assert Built(suite, site).page("shut/method.html").select('a[href="case/case-2.html"]')


def test_serve_shows_everything_and_says_that_a_build_will_not(tmp_path):
    preview = Live(small(tmp_path, publish="figures"), lambda problem: None)
    page = preview.get("case/a.html")[1]
    assert b"Plum 0" in page and b"A build withholds" in page
    assert preview.get("data/queue.csv")[1]


def test_a_rebuild_leaves_nothing_of_the_full_site_and_loses_no_sheet(tmp_path):
    study, site = small(tmp_path / "s"), tmp_path / "site"
    sitegen.build(study, site)
    sheet = site / "data/queue.csv"
    sheet.write_text("case,label,evidence\na,fresh,Plum 0\n")
    small(study, publish="figures")
    for place in (sheet.with_name("queue-kept-1.csv"), tmp_path / "mine.csv"):
        result = run("build", study, "--out", site)
        assert result.exit_code == 1 and f"{sheet} holds cases' text" in result.output
        sheet = sheet.rename(place)
    sitegen.build(study, site)
    assert not holding(site, "Plum 0", "Is ripe")


@pytest.mark.parametrize("table", ["", "[evaluators.parameters]\n"])
def test_the_setting_is_never_ignored_at_the_end_of_the_file(tmp_path, table):
    study = small(tmp_path)
    with (study / "study.toml").open("a") as file:
        file.write(f'[[evaluators]]\nid = "fox"\n{table}publish = "figures"\n')
    [problem] = sitegen.check(study).problems
    assert "publish" in problem.message
