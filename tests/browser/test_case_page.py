"""A case page's first screen, and its figures on a phone."""

import pytest
from axe_playwright_python.sync_playwright import Axe

import sitegen
from tests.pages.test_diff import GIT
from tests.pages.test_evidence import ASK, VENDORS
from tests.support import make_study

pytestmark = pytest.mark.xdist_group("case-page")


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    folder = tmp_path_factory.mktemp("long")
    log = {"role": "tool", "content": "A line of a log.\n" * 99}
    evidence = {"criterion": "The crate holds ripe fruit. " * 30, "diff": GIT}
    evidence["patch"] = "--- a/x\n+++ b/x\n@@ -1 +1 @@\n-old\n+        " + "ripe " * 60 + "\n"
    evidence["messages"] = [ASK, *VENDORS["anthropic"], log]
    cases = [{"id": "c", "expected": "fresh", "note": "It looks so. " * 99, "evidence": evidence}]
    spent = {"model_ms": 12_340, "wall_ms": 13_000, "cost_usd": 0.000029, "confidence": 0.5}
    spent |= {"input_tokens": 120_000, "cached_tokens": 100_000, "output_tokens": 9}
    rows = [
        {"case": "c", "pass": n, "answer": "fresh", "rationale": "Firm.", **spent}
        | {"probabilities": {"fresh": 0.9876 - n / 1e6, "mouldy": 0.0124, "bruised": n / 1e6}}
        for n in range(1, 6)
    ]
    study = make_study(folder / "study", cases, dict.fromkeys(("ash", "birch", "cedar"), rows))
    return (sitegen.build(study, folder / "site").folder / "case/c.html").as_uri()


@pytest.mark.parametrize(("width", "height", "scheme"), [(1280, 800, "dark"), (390, 664, "light")])
def test_the_evidence_leads_and_nothing_is_cut_off(open_page, case, width, height, scheme):
    folder = case.removesuffix("case/c.html")
    page = open_page(folder, viewport={"width": width, "height": height}, color_scheme=scheme)
    page.goto(case)
    evidence, answers = (page.locator(each).bounding_box() for each in ("#evidence", ".summary"))
    assert evidence["y"] < min(answers["y"], height)
    assert width < 900 or answers["y"] + answers["height"] <= height
    cut = page.locator("main :is(td, tbody th, pre, figure, table)").evaluate_all(
        """all => all.filter(e => e.scrollWidth > e.clientWidth + 1
            || e.getBoundingClientRect().right > innerWidth).map(e => e.outerHTML.slice(0, 80))"""
    )
    assert not cut
    first, *wrapped = page.locator("ins:has-text('ripe ripe')").evaluate(
        """line => [...line.textContent.matchAll(/ripe/g)].map(({index}) => {
            const range = new Range();
            range.setStart(line.firstChild, index), range.setEnd(line.firstChild, index + 4);
            return range.getBoundingClientRect().left;
        })"""
    )
    assert min(wrapped) > first
    # The shared stylesheet has loaded, from file:// too.
    assert page.evaluate("getComputedStyle(document.querySelector('footer')).clear") == "both"
    options = {"resultTypes": ["violations"], "preload": False}
    found = Axe().run(page, options=options).response["violations"]
    assert not [(each["id"], each["nodes"][0]["html"]) for each in found]
