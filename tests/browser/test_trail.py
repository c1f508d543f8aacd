"""A case page follows the list that its reader came from."""

import pytest

pytestmark = pytest.mark.xdist_group("plain")
WRONG = "cases.html?evaluator=grader-0&expected=fresh&result=wrong"


def rows(page, address):
    page.goto(address)
    page.wait_for_selector("[aria-busy]", state="detached")
    return page.locator("#list tbody a").all_text_contents()


def place(page, text):
    return page.locator(".steps").get_by_role("link", name=text, exact=True)


def focused(page, text):
    page.wait_for_selector(f"a:focus:text-is('{text}')")


def test_the_steps_follow_a_filtered_list_and_lead_back_to_it(open_page, top):
    page = open_page(top)
    ids = rows(page, top + WRONG)
    title = f"of {len(ids)}: cases labelled Fresh that Grader 0 got wrong"
    page.get_by_role("link", name=ids[0], exact=True).click()
    for number, id_ in enumerate(ids[:3], 1):
        place(page, f"{number} {title}").wait_for()
        assert page.url == f"{top}case/{id_}.html"
        assert page.locator("[rel=prev]").count() == (number > 1)
        page.keyboard.press("ArrowRight")
    place(page, f"4 {title}").wait_for()
    page.click("h2 a")
    # No person could reload before the jump's own event has been handled.
    page.wait_for_function("location.hash && history.state?.trail")
    page.reload()
    place(page, f"4 {title}").click()
    focused(page, ids[3])
    assert page.url == top + WRONG


@pytest.mark.parametrize(
    ("first", "second", "title"),
    [
        ("cases.html", "cases-2.html", "hardest first"),
        ("cases.html?sort=easiest", "cases.html?sort=easiest&page=2", "easiest first"),
    ],
)
def test_the_steps_cross_a_lists_pages(open_page, top, first, second, title):
    page = open_page(top)
    after, before = rows(page, top + second), rows(page, top + first)
    page.locator("#list tbody a").last.click()
    place(page, f"100 of 130: all cases, {title}").wait_for()
    page.click("[rel=next]")
    place(page, f"101 of 130: all cases, {title}").wait_for()
    assert page.url == f"{top}case/{after[0]}.html"
    page.click("[rel=prev]")
    place(page, f"100 of 130: all cases, {title}").wait_for()
    assert page.url == f"{top}case/{before[-1]}.html"
    page.go_back()
    place(page, f"101 of 130: all cases, {title}").wait_for()


def test_each_tab_has_its_own_list_and_a_direct_visit_has_none(open_page, hosted):
    page = open_page(hosted)
    rows(page, f"{hosted}cases.html?q=crate-12&sort=corpus")
    link = page.get_by_role("link", name="crate-12", exact=True)
    with page.context.expect_page() as opened:
        link.click(button="middle")
    page.wait_for_selector("a[href='case/crate-12.html']")
    rows(page, f"{hosted}cases.html?q=crate-1&sort=corpus")
    link.click()
    for tab, text in ((opened.value, "1 of 11"), (page, "4 of 41")):
        tab.get_by_text(f"{text}: cases containing").wait_for()
    opened.value.click("[rel=next]")
    opened.value.wait_for_url("**/crate-120.html")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(f"{hosted}case/crate-100.html")
    assert place(page, "All cases").is_visible()
    assert page.get_attribute("[rel=prev]", "href").endswith("crate-99.html")
    assert not [address for address in requests if "/index-" in address]


def test_back_gives_the_focus_back(open_page, top):
    page = open_page(top)
    last = rows(page, top + WRONG)[-1]
    page.get_by_role("link", name=last, exact=True).press("Enter")
    page.wait_for_url(f"{top}case/{last}.html")
    assert not page.locator("[rel=next]").count()
    page.go_back()
    focused(page, last)


def test_the_arrows_rest_during_a_review(open_page, hosted):
    page = open_page(hosted)
    page.goto(f"{hosted}case/crate-5.html")
    clicks = page.evaluate(
        """() => [true, false].map((reviewing) => {
          let clicked = false;
          document.querySelector("[rel=next]").click = () => (clicked = true);
          document.documentElement.classList.toggle("reviewing", reviewing);
          dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight" }));
          return clicked;
        })"""
    )
    assert clicks == [False, True]


def test_a_case_opened_from_a_part_drawn_list_skips_no_row(open_page, hosted):
    page = open_page(hosted)
    page.route("**/assets/rows-*", lambda route: None)
    page.goto(f"{hosted}cases.html?sort=corpus", wait_until="commit")
    page.get_by_text("130 of 130 cases").wait_for()
    drawn = page.locator("#list tbody a").count()
    page.locator("#list tbody a").last.click()
    page.get_by_text(f"{drawn} of 130: ").wait_for()
    page.unroute("**/assets/rows-*")
    page.click("[rel=next]")
    page.get_by_text(f"{drawn + 1} of 130: ").wait_for()
    assert drawn < 100 and page.url == f"{hosted}case/crate-{drawn}.html"


def test_next_stays_in_place_and_never_offers_the_corpuss_order(open_page, hosted):
    page = open_page(hosted)
    ids, held = rows(page, hosted + WRONG), []
    page.route("**/assets/site.*", lambda route: held.append(route))
    page.get_by_role("link", name=ids[0], exact=True).click(no_wait_after=True)
    page.wait_for_selector("[rel=next]", state="attached")
    assert page.is_hidden("[rel=next]")
    page.unroute("**/assets/site.*")
    page.get_by_text("1 of").first.wait_for()
    box = page.locator("[rel=next]").bounding_box()
    page.click("[rel=next]")
    page.wait_for_url(f"{hosted}case/{ids[1]}.html")
    assert page.locator("[rel=next]").bounding_box() == box
