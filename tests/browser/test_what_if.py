"""The what-if page as a reader uses it, and its script against Python."""

import gzip
import random
import re
from functools import cache
from types import SimpleNamespace
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe

from sitegen import api
from sitegen.pages.context import Context
from sitegen.pages.publication import Publication
from sitegen.pages.what_if import WhatIfPage
from sitegen.scoring.what_if_month import Inputs, months
from tests.scoring.support import SWITCH, answers, corpus
from tests.shapes import HOSTILE, SHAPES, hostile_study, shaped_study
from tests.support import make_study

pytestmark = pytest.mark.xdist_group("what-if")

LABELS = "m" * 150 + "f" * 150
SHAPED = ["plain", "uneven", "least", "evaluators", "options", "long-names", "noul", "score"]
ON_THE_PAGE = """() => ({
    answer: [...document.querySelector("#answer").children].map(each => each.textContent),
    rows: [...document.querySelectorAll("#month tbody tr:not([hidden])")].map(row => [
        Number(row.dataset.way),
        [...row.querySelectorAll("td > *, th small:not([hidden])")].map(each => each.textContent),
    ]),
})"""
TYPE = """values => {
    for (const [key, value] of values) {
        const box = [...document.querySelectorAll("input")].find(b => (b.name || b.id) === key);
        box.value = value;
        box.dispatchEvent(new Event("input", { bubbles: true }));
    }
}"""


def study_of(name, folder):
    if name == "hostile":
        return hostile_study(folder, "".join(HOSTILE) + "{plan}$&")
    if name == "approved":
        results = {
            "new": answers(LABELS, model_ms=10, confidence=90, cost_usd=0.001),
            "old": answers(LABELS, model_ms=900, cost_usd=3),
            "unpriced": answers("mf" * 150),
        }
        return make_study(folder, corpus(LABELS), results, switch=SWITCH, sample="random")
    if name == "backed":
        new = answers(LABELS[:250] + "m" * 50, model_ms=10, cost_usd=0.001)
        for n, row in enumerate(new):
            p = 0.9 if n < 250 else 0.6
            row["probabilities"] = {row["answer"]: p, "unclear": 1 - p}
        results = {"new": new, "old": answers(LABELS, model_ms=900, cost_usd=0.01)}
        return make_study(folder, corpus(LABELS), results, switch=SWITCH, sample="random")
    if name == "bare":
        results = {"new": answers("mf-u"), "old": answers("mffu"), "absent": answers("m...")}
        return make_study(folder, corpus("mffu"), results, switch=SWITCH)
    return shaped_study(folder, **SHAPES[name])


def context_of(study):
    return Context(api.report(api.load(study)), Publication(), {}, {}, dict)


@pytest.fixture(scope="module")
def written(request, tmp_path_factory):
    """Writes this page alone, which is far quicker than a site."""

    @cache
    def write(name):
        folder = tmp_path_factory.mktemp(name)
        published = name == "published" and request.getfixturevalue("published")
        context = context_of(published or study_of(name, folder / "study"))
        page, shared = WhatIfPage.of(context, 0), context.site_script
        (folder / "assets").mkdir()
        for path, data in (
            page.files(context, "what-if.html") | {shared.path: shared.data}
        ).items():
            (folder / path).write_bytes(data)
        return SimpleNamespace(page=page, folder=folder, address=f"{folder.as_uri()}/what-if.html")

    return write


@pytest.fixture
def visit(written, open_page):
    def go(name, query="", **options):
        tab = open_page(written(name).folder.as_uri(), **options)
        tab.goto(written(name).address + query)
        return tab

    return go


def agrees(tab, page, found):
    """Whether each row has Python's cost, to three digits, and its counts, to the nearest one."""
    python, rows = {month.way: month for month in found}, tab.evaluate(ON_THE_PAGE)["rows"]
    for way, texts in rows:
        cost, _, _, *counts = texts[-3 - len(page.words.columns) :]
        assert figure(cost) == pytest.approx(python[way].cost, rel=0.0051, abs=0.0051)
        expected = [python[way].counts[key] for key in page.words.columns]
        assert list(map(figure, counts)) == pytest.approx(expected, abs=0.501)
    # The script leaves out help that is never called on.
    lacking = python.keys() - {way for way, _ in rows}
    return all(page.counts.ways[way].setup in ("incumbent", "person") for way in lacking)


def figure(text):
    return 0 if text == "<1" else float(text.lstrip("$").replace(",", ""))


def seeded_inputs(page, rng):
    """Inputs for Python, and the same as the text of each box."""
    form, counts = page.form, page.counts
    most = 100 // len(form.shares)
    percents = [rng.choice([0, rng.randint(0, most * 10) / 10]) for _ in form.shares]
    percents[form.rest] = round(100 - sum(percents) + percents[form.rest], 9)
    checks = rng.choice([0, 1, 40_000, rng.randrange(10**6)])
    costs = {field.key: rng.choice([0, 0.02, 3, rng.randrange(500)]) for field in form.costs}
    prices = [rng.choice([None, 0, field.value, field.value, 12.5]) for field in form.prices]
    positions = [rng.choice([d.start, rng.randrange(len(d.values))]) for d in counts.dials]
    inputs = Inputs(
        checks,
        [percent / 100 for percent in percents],
        costs.get("miss", 0),
        costs.get("alarm", costs.get("wrong")),
        costs["review"],
        costs["minutes"],
        dict(zip(counts.prices, prices, strict=True)),
        positions,
    )
    typed = {"checks": checks, **costs}
    for each, values in ((form.shares, percents), (form.prices, prices), (counts.dials, positions)):
        typed |= {one.key: value for one, value in zip(each, values, strict=True)}
    del typed[form.shares[form.rest].key]
    return inputs, [[key, "" if value is None else str(value)] for key, value in typed.items()]


@pytest.mark.parametrize("name", [*SHAPED, "approved", "bare", "hostile"])
def test_the_browser_and_python_agree(written, visit, name):
    page, tab, rng = written(name).page, visit(name), random.Random(name)
    assert agrees(tab, page, page.example.values())
    for _ in range(10):
        inputs, typed = seeded_inputs(page, rng)
        found = months(page.counts, inputs)
        tab.evaluate(TYPE, typed)
        assert agrees(tab, page, found)
    before = tab.evaluate(ON_THE_PAGE)
    tab.goto(tab.text_content("#address"))
    assert tab.evaluate(ON_THE_PAGE) == before and tab.is_hidden("#ignored")


def test_each_finding_in_words(visit):
    tab = visit("approved")
    for query, answer in {
        "": "new alone looks cheapest: about $10.00 a month, counting mistakes and reviews. "
        "old alone would cost about $30,000, mainly because of model calls.",
        "?miss=0&alarm=0&price.unpriced=0": "unpriced alone looks cheapest: about $0.00 a month, "
        "counting mistakes and reviews. But this study does not support switching to it.",
        "?price.new=": "new alone may be cheapest: about $0.00 a month, plus model calls.",
        "?share.unclear=1": "Too few labels to tell. No labelled case is “Unclear”.",
    }.items():
        tab.goto(tab.url.partition("?")[0] + query)
        assert tab.inner_text("#answer").startswith(answer)


def test_a_go_ahead_does_not_carry_over_to_another_threshold(written, visit):
    tab, (dial,) = visit("backed"), written("backed").page.counts.dials
    assert "But" not in tab.inner_text("#answer")
    tab.evaluate(TYPE, [[dial.key, str(dial.start + 1)]])
    assert "But the go-ahead is for another threshold." in tab.inner_text("#answer")


def test_the_finding_counts_the_options_whose_range_reaches_zero(visit):
    page = visit("published").evaluate(ON_THE_PAGE)
    close = sum(bool(re.search(r"−\S+ to", " ".join(texts))) for _, texts in page["rows"])
    assert close > 1 and f"{close} other options could be just as cheap" in page["answer"][1]


def test_a_name_may_differ_in_case_and_a_tracking_name_is_no_fault(visit):
    tab = visit("bare", "?checks=1&SHARE.Spoilt=50&utm_source=mail&fbclid=1")
    assert tab.is_hidden("#ignored") and tab.get_by_label("Spoilt").input_value() == "50"
    assert tab.inner_text("#alarm-hint") == "really something else, called “Spoilt”"
    assert tab.inner_text("#miss-hint") == "really “Spoilt”, called “Fresh”"


@pytest.mark.parametrize(
    ("label", "text"), [("Checks a month", "40k"), ("A miss", "2,50"), ("Spoilt", "80")]
)
def test_no_part_of_an_ignored_entry_is_used(visit, label, text):
    tab = visit("plain", "?share.spoilt=10&share.unclear=30")
    before = tab.evaluate(ON_THE_PAGE)
    tab.get_by_label(label).select_text()
    tab.keyboard.type(text)
    tab.get_by_text(f"“{text}” is ignored").wait_for()
    assert tab.evaluate(ON_THE_PAGE) == before


def test_the_published_figures_are_on_a_laptops_first_screen(visit):
    tab = visit("published", viewport={"width": 1280, "height": 680})
    tab.get_by_label("Checks a month").fill("40,000")
    tab.get_by_label("Vulnerable").fill("5%")
    jev, opus = (tab.locator(f"[data-way='{n}'] b").all_inner_texts()[2:5] for n in (0, 1))
    assert (jev, opus) == (["0", "3,455", "18,143"], ["0", "461", "6,785"])
    typed = tab.evaluate(ON_THE_PAGE)
    tab.goto(tab.url.partition("?")[0] + "?checks=40000&share.vulnerable=5")
    assert tab.evaluate(ON_THE_PAGE) == typed
    assert "Not worth it." in tab.inner_text("#verdict")
    for box in (tab.locator(each).bounding_box() for each in ("#month table", "#threshold")):
        assert box["y"] + box["height"] <= 680 and box["x"] + box["width"] <= 1201


def test_an_option_carries_its_notes_with_scripts_and_without(visit):
    for scripts in (True, False):
        tab = visit("approved", java_script_enabled=scripts)
        notes = tab.locator("tr:has-text('unpriced alone') th small:visible").all_inner_texts()
        assert notes == ["no go-ahead from this study", "price of calls unknown"]
        assert not tab.locator("tr:has-text('new alone') th small:visible").count()


def test_without_scripts_it_is_one_worked_example(visit):
    tab = visit("noul", "?checks=5", java_script_enabled=False)
    assert "may be chance" in tab.inner_text("noscript p")
    people = tab.locator("tr:has-text('Human review alone') b").all_inner_texts()
    assert [people[0], *people[-2:]] == ["$40,000", "10,000", "500"]
    assert "Type your own" not in tab.inner_text("main")
    assert not tab.locator("input:not([readonly], [disabled]), button:visible").count()


def test_a_bad_value_in_the_address_is_named_and_ignored(written, visit):
    tab, plain = visit("plain"), written("plain")
    example = tab.evaluate(ON_THE_PAGE)
    for bad in (
        {"checks": "40.000", "miss": "0,5", "alarm": "1,5000", "review": "-4", "minutes": "<b>"},
        {"checks": "1e99", "miss": "Infinity", "alarm": "0x10", "review": "", "threshold": "1.5"},
        {"miss": "1.000", "review": "$12.500"},
        {"share.spoilt": "101", "share.fresh": "1", "price.grader-0": "free", "__proto__": ""},
    ):
        tab.goto(f"{plain.address}?{urlencode(bad)}")
        lines = tab.inner_text("#ignored").splitlines()
        assert all(any(key in line and text in line for line in lines) for key, text in bad.items())
        assert tab.evaluate(ON_THE_PAGE) == example


def test_a_bad_value_in_a_box_is_named_and_the_last_good_one_stands(visit):
    tab = visit("plain", "?share.spoilt=10&share.unclear=5")
    tab.get_by_label("A miss").fill("$1,200.50")
    tab.keyboard.press("Enter")
    before = tab.evaluate(ON_THE_PAGE)
    tab.get_by_label("A miss").fill("lots")
    tab.get_by_label("Spoilt").fill("99")
    tab.get_by_text("Still using 1,200.5.").wait_for()
    tab.get_by_text("The shares would come to 104%").wait_for()
    assert tab.evaluate(ON_THE_PAGE) == before
    assert tab.locator("[aria-invalid=true]").count() == 2
    tab.get_by_label("Unclear").fill("1")
    assert tab.get_by_label("Fresh, the rest").input_value() == "0"


def test_the_keyboard_moves_each_edge_and_the_link_keeps_it(visit):
    tab = visit("noul", permissions=["clipboard-read", "clipboard-write"])
    steps = tab.evaluate("history.length")
    low, high = (float(text) for text in tab.locator(".slider b").all_inner_texts())
    assert tab.is_hidden("#reset")
    tab.focus("#checks")
    tab.keyboard.press("Control+a")
    tab.keyboard.type("123456")
    tab.focus("#minutes")
    for key in ("Tab", "ArrowLeft", "ArrowLeft", "Tab", "ArrowRight"):
        tab.keyboard.press(key)
    assert tab.is_visible("#reset")
    tab.get_by_text("Copy the link").click()
    tab.get_by_text("Copied").wait_for()
    link = tab.evaluate("navigator.clipboard.readText()")
    given = {key: float(text) for key, (text,) in parse_qs(urlsplit(link).query).items()}
    assert [given[key] for key in ("checks", "low", "high")] == pytest.approx(
        [123456, low - 0.02, high + 0.01]
    )
    tab.wait_for_url(lambda url: url == link)
    assert tab.evaluate("history.length") == steps
    tab.press("#reset", "Enter")
    assert tab.is_hidden("#reset") and tab.evaluate("document.activeElement.id") == "low"


@pytest.mark.parametrize(
    ("name", "width", "scheme"),
    [("approved", 1280, "dark"), ("noul", 800, "light"), ("long-names", 390, "light")],
)
def test_it_fits_and_is_accessible_in_use(visit, name, width, scheme):
    query = "?checks=900000000&miss=x"
    tab = visit(name, query, viewport={"width": width, "height": 800}, color_scheme=scheme)
    assert tab.evaluate("document.documentElement.scrollWidth") <= width
    assert not Axe().run(tab, options={"resultTypes": ["violations"]}).response["violations"]


def test_there_is_no_page_without_labelled_answers(tmp_path):
    for name in ("unlabelled", "unanswered"):
        assert WhatIfPage.paths(context_of(study_of(name, tmp_path / name)).report) == []


def test_the_page_stays_small(written):
    for name in ("options", "evaluators", "approved"):
        assert len(gzip.compress((written(name).folder / "what-if.html").read_bytes())) < 20_000
