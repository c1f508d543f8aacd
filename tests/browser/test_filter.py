import re
from collections import Counter, defaultdict

import pytest

import sitegen
from tests.shapes import shaped_study
from tests.support import write_jsonl

pytestmark = pytest.mark.xdist_group("plain")
SPOILT = ("mouldy", "bruised")


def listed(page):
    """Every id that the filter matches, over all of its pages."""
    ids = []
    while True:
        page.wait_for_selector("[aria-busy]", state="detached")
        ids += page.locator("#list tbody a").all_text_contents()
        following = page.locator(".pager .next")
        if not following.count():
            return ids
        with page.expect_navigation():
            following.click()


def commonest(answers):
    counts = Counter(filter(None, answers))
    return {answer for answer in counts if counts[answer] == max(counts.values())}


# Each takes a case and its answers by evaluator.
FILTERS = {
    "expected=any:spoilt": lambda c, by: c["expected"] in SPOILT,
    "evaluator=grader-1&expected=fresh&answer=any:spoilt": lambda c, by: (
        c["expected"] == "fresh" and set(by["grader-1"]) & set(SPOILT)
    ),
    "evaluator=grader-0&answer=unclear&result=wrong": lambda c, by: (
        c["expected"] not in ("unclear", None) and "unclear" in by["grader-0"]
    ),
    "evaluator=grader-0&result=wrong-decision": lambda c, by: (
        c["expected"] and set(by["grader-0"]) - {c["expected"], "unclear", None}
    ),
    "result=error": lambda c, by: any(None in answers for answers in by.values()),
    "evaluator=grader-2&pass=3&result=right": lambda c, by: (
        c["expected"] and by["grader-2"][2] == c["expected"]
    ),
    "evaluator=grader-2&unstable=1": lambda c, by: len(set(by["grader-2"]) - {None}) > 1,
    "disagree=1": lambda c, by: any(
        not commonest(a) & commonest(b) for a in by.values() for b in by.values()
    ),
    "result=unlabelled": lambda c, by: c["expected"] is None,
    "tag.farm=north&q=CRATE-1+plums": lambda c, by: (
        c["tags"]["farm"] == "north" and "crate-1" in c["id"] and "plums" in c["evidence"]
    ),
    "set=switch.0.00.false_clears": lambda c, by: (
        c["expected"] in SPOILT
        and "fresh" in [new or old for new, old in zip(by["grader-0"], by["grader-2"], strict=True)]
    ),
    "set=better.grader-0.grader-2": lambda c, by: (
        c["expected"] and by["grader-0"].count(c["expected"]) > by["grader-2"].count(c["expected"])
    ),
    "set=only.grader-2.grader-0": lambda c, by: (
        c["expected"]
        and by["grader-2"].count(c["expected"]) > 2 >= by["grader-0"].count(c["expected"])
    ),
}


@pytest.mark.parametrize("query", FILTERS)
def test_a_filter_lists_exactly_its_cases(sites, open_page, hosted, query):
    built, answers = sites("plain"), defaultdict(lambda: defaultdict(list))
    for row in built.answers():
        answers[row["case"]][row["evaluator"]].append(row.get("answer"))
    wanted = [case["id"] for case in built.cases() if FILTERS[query](case, answers[case["id"]])]
    page = open_page(hosted)
    page.goto(f"{hosted}cases.html?{query}&sort=corpus")
    assert wanted and listed(page) == wanted


# Gives the line above the list for each query. A round trip for each would be far slower.
STATUSES = """async (queries) => {
  const statuses = [];
  for (const query of queries) {
    history.replaceState(null, "", `?${query}`);
    dispatchEvent(new Event("popstate"));
    while (document.querySelector("[aria-busy], .stale")) await new Promise(setTimeout);
    statuses.push(document.getElementById("status").textContent);
  }
  return statuses;
}"""


@pytest.mark.parametrize("name", ["plain", "uneven", "reviewed", "score", "noul", "published"])
def test_each_linked_count_leads_to_that_many_cases_or_answers(sites, open_page, name):
    built = sites(name)
    page = open_page(built.site.as_uri())
    page.goto((built.site / "cases.html").as_uri() + "?sort=corpus")
    counts = set()
    for path in (
        "index.html",
        "compare.html",
        "method.html",
        "switch.html",
        *built.site.glob("evaluator/*"),
    ):
        for link in built.page(path).select('a[href*="cases.html?"]'):
            beside = link.find_next_sibling("small")
            stated = re.fullmatch(r"([\d,]+)( [a-z -]+| of [\d,]+)?", link.text) or (
                "%" in link.text and beside and re.match(r"([\d,]+) of", beside.text)
            )
            if stated:
                counts.add((link["href"].partition("?")[2], stated[1]))
    queries, numbers = zip(*sorted(counts), strict=True)
    for query, number, status in zip(
        queries, numbers, page.evaluate(STATUSES, list(queries)), strict=True
    ):
        found = re.search(r"with ([\d,]+) matching", status) or re.search(r"([\d,]+) of", status)
        assert found[1] == number, query
    assert len(queries) > 40
    for topic in ("set=switch.", "set=probability", "set=better."):
        assert any(topic in query for query in queries), topic


def in_bin(row):
    return (
        row["evaluator"] == "grader-0"
        and 0.7 <= max(row.get("probabilities", {0: 0}).values()) < 0.8
    )


# Each takes an answer's row, its case's label, and the candidate's answer in the same pass.
ANSWER_FILTERS = {
    "set=probability.grader-0.0.7": lambda row, label, new: in_bin(row),
    "set=probability.grader-0.0.7&result=wrong": lambda row, label, new: (
        in_bin(row) and row["answer"] != label
    ),
    "set=probability.grader-0.0.7&pass=2": lambda row, label, new: in_bin(row) and row["pass"] == 2,
    "set=switch.0.00.kept&result=wrong&answer=mouldy": lambda row, label, new: (
        row["evaluator"] == "grader-0" and new == "mouldy" != label
    ),
    "set=switch.0.00.kept_correct&pass=1": lambda row, label, new: (
        (row["evaluator"], row["pass"]) == ("grader-0", 1) and new == label
    ),
}


@pytest.mark.parametrize("query", ANSWER_FILTERS)
def test_filters_apply_within_a_selection_of_answers(sites, open_page, hosted, query):
    built = sites("plain")
    labels = {case["id"]: case["expected"] for case in built.cases() if case["expected"]}
    rows = [row for row in built.answers() if row["case"] in labels]
    new = {(r["case"], r["pass"]): r.get("answer") for r in rows if r["evaluator"] == "grader-0"}
    fits = ANSWER_FILTERS[query]
    wanted = [r["case"] for r in rows if fits(r, labels[r["case"]], new[r["case"], r["pass"]])]
    page = open_page(hosted)
    page.goto(f"{hosted}cases.html?{query}")
    assert wanted and sorted(listed(page)) == sorted(set(wanted))
    assert page.text_content("#status").endswith(f", with {len(wanted)} matching answers.")


@pytest.mark.parametrize("name", ["plain", "uneven", "reviewed", "passes", "options"])
def test_rows_drawn_by_the_script_equal_those_in_the_page(sites, open_page, name):
    site = sites(name).site
    page = open_page(site.as_uri())
    rows = []
    for query in ("", "?page=1"):
        page.goto((site / "cases.html").as_uri() + query)
        page.wait_for_selector("[aria-busy]", state="detached")
        rows.append(page.locator("#list tbody tr").evaluate_all("all => all.map(r => r.outerHTML)"))
    assert page.text_content("#status").endswith(" cases.")
    assert rows[0] == rows[1]


def test_the_address_holds_the_filter_and_back_works(open_page, hosted):
    page = open_page(hosted)
    page.goto(f"{hosted}cases.html")
    page.select_option("[name=result]", "unlabelled")
    page.get_by_text("4 of 130 cases").wait_for()
    page.locator("[name=q]").press_sequentially("crate-2")
    page.wait_for_url(f"{hosted}cases.html?result=unlabelled&q=crate-2")
    page.get_by_text("1 of 130 cases").wait_for()
    page.get_by_role("link", name="crate-2").click()
    page.wait_for_url(f"{hosted}case/crate-2.html")
    for status in ("1 of 130 cases", "4 of 130 cases", "130 of 130 cases"):
        page.go_back()
        page.get_by_text(status).wait_for()
    assert page.input_value("[name=result]") == page.input_value("[name=q]") == ""


def test_without_javascript_the_whole_list_is_there_in_pages(sites, open_page, hosted):
    page = open_page(hosted, java_script_enabled=False)
    page.goto(f"{hosted}cases.html?result=wrong")
    assert page.locator("noscript .warning").is_visible() and page.locator("form").is_hidden()
    assert sorted(listed(page)) == sorted(case["id"] for case in sites("plain").cases())


@pytest.mark.parametrize(
    "unknown",
    [
        *("result=wrong.", "evaluator=nobody", "expected=ripe", "answer=any:ripe", "pass=9"),
        *("tag.farm=west", "tag.colour=red", "sort=oldest", "set=gone", "disagree=no"),
        *("page=last", "colour=red", "constructor=1"),
    ],
)
def test_an_unknown_filter_is_named_and_ignored(sites, open_page, hosted, unknown):
    page = open_page(hosted)
    page.goto(f"{hosted}cases.html?{unknown}&q=crate-12")
    page.wait_for_selector("[aria-busy]", state="detached")
    assert page.inner_text("#ignored").startswith(f"Ignored “{unknown}”")
    # crate-12, and crate-120 to crate-129.
    assert page.inner_text("#status") == "11 of 130 cases."


def test_a_value_may_differ_in_letter_case(open_page, hosted):
    page, said = open_page(hosted), []
    for query in ("expected=fresh&result=wrong", "expected=FRESH&result=Wrong"):
        page.goto(f"{hosted}cases.html?{query}")
        page.wait_for_selector("[aria-busy]", state="detached")
        said.append(page.inner_text("#status"))
        assert page.is_hidden("#ignored") and page.input_value("[name=expected]") == "fresh"
    assert said[0] == said[1]


def assert_loading(page):
    before = page.evaluate("getComputedStyle(document.querySelector('.status'), ':before').content")
    said = before + page.inner_text(".status")
    assert "Loading the filter" in said and "130" not in said
    assert not page.locator("#list tbody tr:visible").count()


def test_a_linked_list_shows_no_count_and_no_rows_before_its_script(sites, open_page, hosted):
    page, whole = open_page(hosted), (sites("plain").site / "cases.html").read_text("utf-8")
    so_far = whole[: whole.rindex("<script>")]
    page.route("**/cases.html?*", lambda r: r.fulfill(body=so_far, content_type="text/html"))
    page.goto(f"{hosted}cases.html?result=unlabelled")
    assert_loading(page)


def test_a_linked_list_shows_no_count_and_no_rows_before_its_data(open_page, hosted):
    page, held = open_page(hosted), []
    page.route("**/assets/groups-*", lambda route: held.append(route))
    page.goto(f"{hosted}cases.html?result=unlabelled&set=gone", wait_until="commit")
    page.wait_for_selector("[aria-busy]")
    assert_loading(page)
    held[0].continue_()
    page.get_by_text("4 of 130 cases").wait_for()


def test_a_slow_search_takes_away_the_count_and_fades_the_old_rows(open_page, hosted):
    page, held = open_page(hosted), []
    page.route("**/assets/text-*", lambda route: held.append(route))
    page.goto(f"{hosted}cases.html")
    page.fill("[name=q]", "crate-12")
    page.get_by_text("Loading the filter").wait_for()
    assert page.locator("#list.faded").count()
    held[0].continue_()
    page.get_by_text("11 of 130 cases").wait_for()
    assert not page.locator(".faded").count()


def test_a_part_that_fails_is_reported_and_asked_for_again(open_page, hosted):
    page = open_page(hosted, expect_missing=True)
    page.route("**/assets/text-0.*", lambda route: route.abort(), times=1)
    page.goto(f"{hosted}cases.html?q=crate-12")
    page.get_by_text("could not load").wait_for()
    assert not page.locator("#list tbody tr").count()
    page.fill("[name=q]", "crate-129")
    page.get_by_text("1 of 130 cases").wait_for()


def test_a_menu_makes_one_step_in_the_history_for_each_choice(open_page, hosted):
    page = open_page(hosted)
    page.goto(f"{hosted}cases.html")
    page.focus("[name=evaluator]")
    for key in ("ArrowDown", "ArrowDown", "Tab", "Tab", "Tab", *["ArrowDown"] * 3):
        page.keyboard.press(key)
    first = f"{hosted}cases.html?evaluator={page.input_value('[name=evaluator]')}"
    page.wait_for_url(f"{first}&result=always-wrong")
    page.select_option("[name=result]", "error")
    for address in (f"{first}&result=always-wrong", first, f"{hosted}cases.html"):
        page.go_back()
        page.wait_for_url(address)


def test_a_list_names_wrong_answers_in_words(sites):
    built, wrong = sites("options"), defaultdict(set)
    labels = {case["id"]: case["expected"] for case in built.cases()}
    for row in built.answers():
        if row.get("answer") not in (None, labels[row["case"]]):
            wrong[row["case"], row["evaluator"][-1]].add(row["answer"].removeprefix("variety_"))
    assert any(len(answers) > 2 for answers in wrong.values())
    for cell in built.page("cases.html").select("#list td[data-label]"):
        given = wrong[cell.parent.a.text, cell["data-label"][-1]]
        named = set(re.findall(r"Variety (\d+)", cell.text))
        assert named <= given and len(named) == min(2, len(given))
        assert cell.text.endswith(f"and {len(given) - 2} more") == (len(given) > 2)


def test_disputed_cases_are_a_filter_where_there_are_some(sites, open_page, tmp_path):
    assert not sites("plain").page("cases.html").select("[name=disputed]")
    study = shaped_study(tmp_path / "study", cases=6, evaluators=1)
    given = [(2, "Pat", "fresh"), (2, "Sam", "mouldy"), (3, "Pat", "fresh"), (3, "Sam", "fresh")]
    rows = [{"case": f"crate-{n}", "by": by, "label": label} for n, by, label in given]
    write_jsonl(study / "labels.jsonl", rows)
    site = sitegen.build(study, tmp_path / "site").folder
    page = open_page(site.as_uri())
    page.goto((site / "cases.html").as_uri())
    page.get_by_label("Label is disputed").check()
    assert listed(page) == ["crate-2"] and page.url.endswith("?disputed=1")
