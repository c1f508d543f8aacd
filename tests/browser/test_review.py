import csv
import hashlib
import json
import shutil
from dataclasses import replace

import pytest

import sitegen
from sitegen.scoring import figures
from tests.shapes import choice, shaped_study
from tests.support import QUESTION, Built, make_study, read_jsonl, run

pytestmark = pytest.mark.xdist_group("review")
IDS = ["1.10", "=1+1", 'plum, "é"', "007", "long"]
SECRETS = ("Expected", "heron", "are right", "Smells", "Rationale")
SMALL_PHONE = {"viewport": {"width": 320, "height": 568}, "has_touch": True}
# Notes every frame in which something that gives the answer away could be seen.
WATCH = """
window.leaks = 0;
(function watch() {
  leaks += [...document.querySelectorAll("main > :not(.blind)")].some((e) => e.checkVisibility());
  requestAnimationFrame(watch);
})();
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The evaluators disagree on every case, so all are queued. `long` takes several pages."""
    folder = tmp_path_factory.mktemp("review")
    cases = [{"id": id_, "evidence": f"Crate {n}", "note": "Smells"} for n, id_ in enumerate(IDS)]
    cases = [case | {"expected": None if n else "fresh"} for n, case in enumerate(cases)]
    cases[-1]["evidence"] = "\n".join(f"{n**7 % 10**12 * 7919:x}" for n in range(20_000))
    results = {
        name: [{"case": id_, "answer": answer, "rationale": "Rationale"} for id_ in IDS]
        for name, answer in (("heron", "fresh"), ("wren", "mouldy"))
    }
    sitegen.build(make_study(folder / "study", cases, results), folder / "site")
    return Built(folder / "study", folder / "site")


def queued(built):
    with (built.site / "data/queue.csv").open(encoding="utf-8-sig") as file:
        return [(row["case"].lstrip("'"), row["sought"]) for row in csv.DictReader(file)]


def opened(open_page, built, path="queue.html", script="", **options):
    page = open_page(built.site.parent.as_uri(), **options)
    page.add_init_script(f"window.prompt = () => 'Sam'; {script}")
    page.goto(f"{built.site.as_uri()}/{path}")
    return page


def moved(page, action):
    with page.expect_navigation():
        action()
    page.wait_for_selector(".review")
    return page.inner_text("h1")


def press(page, key):
    return moved(page, lambda: page.keyboard.press(key))


def downloaded(page, path):
    with page.expect_download() as download:
        page.click("text=/^Download/")
    download.value.save_as(path)
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def visit(page, built, path):
    page.goto("about:blank")
    page.goto(f"{built.site.as_uri()}/{path}")
    page.wait_for_selector(".review")


def sign(page, button, name):
    page.click(f"text={button}")
    page.fill("[name=by]", name)
    page.keyboard.press("Enter")


def hand_in(page, study):
    """Downloads and applies. Gives the votes in force."""
    downloaded(page, study.parent / "labels.csv")
    assert run("label", study.parent / "labels.csv", study).exit_code == 0
    reviews = sitegen.load(study).reviews
    return {(id_, by): e.label for id_, each in reviews.items() for by, e in each.latest.items()}


def crates(folder, evidence="Soft", **question):
    """A small study, built where the last one was. Four rows are queued."""
    cases = [{"id": f"c{n}", "expected": None, "evidence": f"Crate {n}"} for n in range(4)]
    cases[0]["evidence"] = evidence
    study = make_study(folder / "study", cases, None, QUESTION | question)
    return Built(study, sitegen.build(study, folder / "site").folder)


def is_blind(page):
    return not any(word in page.inner_text("body") + page.title() for word in SECRETS)


def test_labels_go_from_the_browser_into_the_next_build(built, open_page, tmp_path):
    queue, page = queued(built), opened(open_page, built, script=WATCH)
    page.fill("[name=by]", "Pat")
    assert moved(page, lambda: page.click("text=Start reviewing")) == queue[0][0]
    for position, (id_, _) in enumerate(queue):
        assert page.inner_text("h1") == id_ and is_blind(page) and not page.evaluate("leaks")
        page.keyboard.press("2")
        assert "heron" in page.inner_text("main")
        assert page.inner_text(".progress").startswith(f"{position + 1} of ")
        page.keyboard.type("c=SUM(1) us")
        page.keyboard.press("Enter")
        heading = press(page, "Enter")
    assert heading == "Review queue"
    rows = downloaded(page, tmp_path / "labels.csv")
    assert {row["comment"] for row in rows} == {"'=SUM(1) us"} and rows[1]["case"] == "'=1+1"

    study = shutil.copytree(built.study, tmp_path / "study")
    assert run("label", tmp_path / "labels.csv", study).exit_code == 0
    saved = read_jsonl(study / "labels.jsonl")
    assert {(r["case"], r["sought"]) for r in saved} == set(queue)
    assert {(r["label"], r["by"], r["comment"]) for r in saved} == {
        ("bruised", "Pat", "=SUM(1) us")
    }
    sitegen.build(study, tmp_path / "site")
    summary = json.loads((tmp_path / "site/data/summary.json").read_text())
    assert (summary["labels"]["bruised"], summary["review_queue"]["cases"]) == (5, 0)


def test_a_second_thought_is_marked_and_labels_that_are_in_say_so(built, open_page, tmp_path):
    own = Built(shutil.copytree(built.study, tmp_path / "study"), tmp_path / "site")
    sitegen.build(own.study, own.site)
    page = opened(open_page, own, "case/007.html#review")
    page.wait_for_selector(".review")
    page.keyboard.type("3u1")
    [row] = downloaded(page, tmp_path / "labels.csv")
    assert (row["label"], row["by"]) == ("mouldy", "Sam")
    assert row["comment"] == "(Changed from Fresh after seeing the answers.)"
    assert run("label", tmp_path / "labels.csv", own.study).exit_code == 0
    sitegen.build(own.study, own.site)
    moved(page, lambda: page.click("[title='The queue']"))
    assert "Handed in, and on this site: 1 label of yours." in page.inner_text(".review")


def test_skip_undo_a_reload_and_a_second_tab(built, open_page, tmp_path):
    (first, second, third, *_), page = [id_ for id_, _ in queued(built)], opened(open_page, built)
    moved(page, lambda: page.click("text=Start reviewing"))
    assert press(page, "s") == second
    page.keyboard.press("1")
    page.keyboard.press("u")
    assert is_blind(page)
    assert press(page, "u") == first
    page.keyboard.press("3")
    moved(page, page.reload)
    assert "Your label: Fresh" in page.inner_text(".review")

    other = page.context.new_page()
    other.goto(page.url)
    other.wait_for_selector(".review")
    assert press(other, "n") == second
    other.keyboard.press("4")
    page.wait_for_selector(r"text=/2 of \d labelled/")
    assert press(page, "n") == third
    rows = downloaded(page, tmp_path / "labels.csv")
    assert {r["case"].lstrip("'"): r["label"] for r in rows} == {first: "fresh", second: "unclear"}


def test_further_parts_and_anchors_stay_blind(built, open_page):
    page = opened(open_page, built, "case/long.html#review", WATCH)
    page.click("#evidence a")
    page.keyboard.press("ArrowLeft")
    assert page.url.endswith("long.html#review")
    moved(page, lambda: page.click("text=continues on the next page"))
    assert page.url.endswith("long.2.html#review") and is_blind(page) and not page.evaluate("leaks")


def test_a_reader_proposes_on_a_phone_and_another_study_does_not_see_it(built, open_page, tmp_path):
    phone = {"viewport": {"width": 360, "height": 640}, "has_touch": True}
    page = opened(open_page, built, "case/007.html", **phone)
    assert page.locator("script[src*=review]").count() == 0
    before = page.inner_text("main").replace("Propose a label", " ").split()
    page.tap("text=Propose a label")
    page.tap(".options >> text=Unclear")
    assert page.inner_text("main").split() == before
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    [row] = downloaded(page, tmp_path / "labels.csv")
    assert (row["case"], row["label"], row["sought"]) == ("007", "unclear", "proposed")
    page.goto((shutil.copytree(built.site, built.site.parent / "twin") / "queue.html").as_uri())
    assert page.is_disabled("text=Download labels")


def test_without_storage_it_says_so_and_the_label_can_still_leave(built, open_page, tmp_path):
    refuse = "Object.defineProperty(window, 'localStorage', { get() { throw Error('denied') } })"
    page = opened(open_page, built, "case/007.html#review", refuse)
    assert "not saving your work" in page.inner_text("[role=alert]")
    page.keyboard.press("1")
    assert [row["label"] for row in downloaded(page, tmp_path / "labels.csv")] == ["mouldy"]


def test_many_options_have_keys_a_search_and_a_hint_and_leave_the_evidence_in_view(
    open_page, tmp_path
):
    study = shaped_study(tmp_path / "study", cases=2, evaluators=0, question=choice(40))
    own = Built(study, sitegen.build(study, tmp_path / "site").folder)
    page = opened(open_page, own, **SMALL_PHONE)
    visit(page, own, "case/crate-0.html#review")
    assert page.locator(".panel").bounding_box()["height"] < 100
    page.tap("text=Show options")
    page.wait_for_selector("text=/↓ \\d+ more/")
    page.keyboard.type("27")
    assert page.inner_text("[role=status]") == "Your label: Variety 26"
    page.get_by_placeholder("Search 40 options").fill("var 39")
    assert page.locator(".options button:visible").count() == 1
    page.keyboard.press("Enter")
    assert page.inner_text("[role=status]").startswith("Your label: Variety 39")


def test_on_a_small_phone_the_evidence_shows_and_a_double_tap_skips_nothing(built, open_page):
    # Time stands still, as it nearly does between two taps.
    page = opened(open_page, built, script="setTimeout = () => {}", **SMALL_PHONE)
    moved(page, lambda: page.tap("text=Start reviewing"))
    panel, evidence = (page.locator(each).bounding_box() for each in (".panel", ".beside figure"))
    assert evidence["y"] + evidence["height"] < panel["y"]

    def tap(name):
        box = page.locator(f".controls button:has-text('{name}')").bounding_box()
        spot = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        page.touchscreen.tap(*spot)
        return spot

    page.tap(".options >> text=Fresh")
    with page.expect_navigation():
        spot = tap("Next")
    page.wait_for_selector(".review")
    page.touchscreen.tap(*spot)
    tap("Skip")
    visit(page, built, "case/long.html#review")
    assert page.locator(".panel").bounding_box()["height"] < 100
    visit(page, built, "queue.html")
    assert page.locator(".done:visible").all_inner_texts() == ["✓ Labelled"]


def test_two_people_share_a_browser_and_one_corrects_their_name(built, open_page, tmp_path):
    study, page = shutil.copytree(built.study, tmp_path / "study"), opened(open_page, built)
    page.fill("[name=by]", "pat@zoo.example")
    page.keyboard.press("Enter")
    visit(page, built, "case/007.html#review")
    page.keyboard.press("1")
    assert hand_in(page, study) == {("007", "pat@zoo.example"): "mouldy"}
    sign(page, "Change person", "Sam")
    assert is_blind(page) and page.is_disabled("text=Undo")
    page.keyboard.press("2")
    visit(page, built, "queue.html")
    sign(page, "Change person", "PAT@zoo.example")
    assert "Work by Sam has not been downloaded" in page.inner_text(".review")
    sign(page, "Correct the name", "sam")
    assert "same cases" in page.evaluate("document.querySelector('[name=by]').validationMessage")
    page.fill("[name=by]", "Pat")
    page.keyboard.press("Enter")
    assert hand_in(page, study) == {("007", "Pat"): "mouldy"}
    sign(page, "Change person", "Sam")
    assert hand_in(page, study) == {("007", "Pat"): "mouldy", ("007", "Sam"): "bruised"}
    assert {each.by for each in sitegen.load(study).labels} == {"Pat", "Sam"}


def test_a_tab_keeps_its_person_and_follows_only_their_corrections(built, open_page, tmp_path):
    study, pat = shutil.copytree(built.study, tmp_path / "study"), opened(open_page, built)
    pat.fill("[name=by]", "Pta")
    pat.keyboard.press("Enter")
    visit(pat, built, "case/007.html#review")
    sam = pat.context.new_page()
    visit(sam, built, "case/007.html#review")
    sign(sam, "Change person", "Sam")
    sam.keyboard.press("2")
    pat.wait_for_selector("text=This one still labels as Pta")
    moved(pat, pat.reload)
    pat.keyboard.press("1")
    desk = pat.context.new_page()
    visit(desk, built, "queue.html")
    sign(desk, "Change person", "Pta")
    sign(desk, "Correct the name", "Pat")
    pat.wait_for_selector("text=As Pat")
    hand_in(pat, study)
    assert hand_in(sam, study) == {("007", "Pat"): "mouldy", ("007", "Sam"): "bruised"}


def test_a_correction_joins_two_peoples_work_only_if_confirmed(built, open_page):
    page = opened(open_page, built)
    page.fill("[name=by]", "Pat")
    page.keyboard.press("Enter")
    visit(page, built, "case/007.html#review")
    page.keyboard.press("1")
    visit(page, built, "case/long.html#review")
    sign(page, "Change person", "Sam")
    page.keyboard.press("2")
    visit(page, built, "queue.html")
    for answer, name, labels in (("false", "Sam", "1 label"), ("true", "Pat", "2 labels")):
        page.evaluate(f"window.confirm = () => {answer}")
        sign(page, "Correct the name", "Pat")
        shown = page.inner_text(".review")
        assert f"Labelling as {name}" in shown and f"Download {labels}" in shown


def test_a_name_box_left_open_cannot_sign_away_work_from_another_tab(built, open_page):
    desk = opened(open_page, built)
    desk.fill("[name=by]", "Pat Ö/Doe")
    desk.locator("[name=by]").blur()
    tab = desk.context.new_page()
    visit(tab, built, "case/007.html#review")
    tab.keyboard.press("1")
    desk.wait_for_selector("text=Labelling as Pat")
    assert desk.is_hidden("[name=by]")
    with tab.expect_download() as download:
        tab.click("text=/^Download/")
    assert download.value.suggested_filename == "labels-pat-ö-doe.csv"


def test_on_a_small_phone_each_box_has_room_to_say_that_it_is_public(built, open_page):
    fits = """(box) => {
      const pen = document.createElement("canvas").getContext("2d");
      const [own, hint] = [getComputedStyle(box), getComputedStyle(box, "::placeholder")];
      pen.font = `${hint.fontSize} ${hint.fontFamily}`;
      const room = box.clientWidth - 2 * parseFloat(own.paddingLeft);
      return pen.measureText(box.placeholder).width <= room;
    }"""
    page = opened(open_page, built, **SMALL_PHONE)
    page.fill("[name=by]", "Pat")
    moved(page, lambda: page.tap("text=Start reviewing"))
    page.tap("text=Change person")
    for name in ("by", "comment"):
        box = page.locator(f"[name={name}]")
        assert "public" in box.get_attribute("placeholder").lower() and box.evaluate(fits), name


def test_an_undone_label_and_a_comment_on_a_skip_reach_the_site(built, open_page, tmp_path):
    study = shutil.copytree(built.study, tmp_path / "study")
    page = opened(open_page, built, "case/007.html#review")
    page.wait_for_selector(".review")
    page.keyboard.press("1")
    assert hand_in(page, study) == {("007", "Sam"): "mouldy"}
    page.keyboard.press("u")
    visit(page, built, "case/long.html#review")
    page.fill("[name=comment]", "Too long to judge")
    moved(page, lambda: page.click("text=Skip >> nth=-1"))
    assert hand_in(page, study) == {}
    after = Built(study, sitegen.build(study, tmp_path / "site").folder)
    assert "Sam: Spoilt (Mouldy), since withdrawn." in after.text("case/007.html")
    assert "Sam: Skipped it. Too long to judge" in after.text("case/long.html")
    page = opened(open_page, after, "case/long.html#review")
    page.wait_for_selector(".review")
    assert "Too long" not in page.inner_text("body")


def test_work_outlasts_a_new_site_and_new_instructions_and_is_kept_if_evidence_changes(
    open_page, tmp_path
):
    def digest(value):
        text = json.dumps(value, sort_keys=True, separators=(",", ":"))
        return hashlib.sha256(text.encode()).hexdigest()

    # As older sites stored it, for a question with no instructions.
    options = [{"name": each["name"], "definition": None} for each in QUESTION["options"]]
    asked = digest({"type": "choice", "instructions": None, "options": options})
    key = "k" + digest(["c1", digest([asked, "Crate 1"])])[:12]
    older = {"label": "fresh", "date": "2026-01-01T09:00:00.000Z", "sought": "unsure"}
    own = crates(tmp_path)
    page = opened(open_page, own)
    page.evaluate(
        """(items) => items.forEach(([name, value]) => localStorage.setItem(
          `sitegen-review:${new URL(".", location).pathname}:${name}`, JSON.stringify(value)))""",
        [[key, older], ["by", "Pat "]],
    )
    visit(page, own, "case/c0.html#review")
    page.wait_for_selector("text=1 label not yet downloaded")
    page.keyboard.press("1")

    crates(tmp_path, "Firm", instructions="Would you eat it?")
    visit(page, own, "queue.html")
    assert "changed under 1 label of yours" in page.inner_text(".review")
    assert page.locator("tr:has(.done:visible) a").all_inner_texts() == ["c1"]
    assert hand_in(page, own.study) == {("c1", "Pat"): "fresh"}
    assert [each.label for each in sitegen.load(own.study).labels] == ["mouldy", "fresh"]
    sheet = tmp_path / "older.csv"
    sheet.write_text(f"case,key,label,by\nc1,{key},fresh,Kim")
    assert "add --despite-changes" in run("label", sheet, own.study).output
    assert "Kim" in run("label", sheet, own.study, "--despite-changes").output
    assert list(sitegen.load(own.study).reviews["c1"].latest) == ["Kim", "Pat"]


def test_it_says_how_many_to_label_which_rows_are_done_and_when_to_download(
    open_page, tmp_path, monkeypatch
):
    queue = figures.review_queue
    monkeypatch.setattr(figures, "review_queue", lambda *a: replace(queue(*a), first_rows=2))
    own = crates(tmp_path)
    page = opened(open_page, own)
    moved(page, lambda: page.click("text=Start reviewing"))
    assert page.inner_text(".progress") == "0 of 2 labelled"
    press(page, "s")
    page.keyboard.press("1")
    assert "You skipped 1 of the first 2 rows" in page.inner_text(".review")
    visit(page, own, "queue.html")
    assert page.locator("tr .done").all_inner_texts() == ["Skipped", "✓ Labelled", "", ""]
    assert "1 label not yet downloaded" in page.inner_text(".review")
    downloaded(page, tmp_path / "labels.csv")
    assert "not yet downloaded" not in page.inner_text(".review")
    moved(page, lambda: page.click("text=Go back to the skipped cases"))
    page.keyboard.press("1")
    assert "enough for the next build: 2 rows" in page.inner_text(".review")


def test_a_page_whose_script_has_gone_says_to_reload(built, open_page):
    page = open_page(built.site.as_uri(), expect_missing=True)
    page.route("**/assets/review.*", lambda route: route.abort())
    page.goto(f"{built.site.as_uri()}/case/007.html#review")
    assert "reload this page" in page.inner_text("[role=alert]") and is_blind(page)
    page.goto(f"{built.site.as_uri()}/queue.html")
    page.evaluate("document.getAnimations().forEach((each) => each.finish())")
    assert "reload this page" in page.inner_text("#review")


def test_a_links_preview_gives_nothing_away(built, open_page):
    page = opened(open_page, built, "case/007.html#review")
    tags = page.eval_on_selector_all("meta[property]", "(all) => all.map((each) => each.content)")
    assert "007" in tags and not any(word in " ".join(tags) for word in SECRETS)


def test_ids_that_name_their_label_and_the_rest_of_a_group_are_hidden_too(open_page, tmp_path):
    cases = [{"id": f"{x}-1", "expected": x, "group": "crate"} for x in ("fresh", "mouldy")]
    results = {"wren": [{"case": "fresh-1", "error": "timed out"}]}
    sitegen.build(make_study(tmp_path / "study", cases, results), tmp_path / "site")
    page = opened(open_page, Built(tmp_path / "study", tmp_path / "site"))
    assert "-1" not in page.inner_text("main")
    assert moved(page, lambda: page.click("#list a")) == page.title() == "Case 1"
    page.keyboard.press("1")
    assert page.inner_text("h1").endswith("-1") and "-1" not in page.inner_text("#group")
    moved(page, lambda: page.click("#group a"))
    assert is_blind(page) and page.is_hidden("#group")
