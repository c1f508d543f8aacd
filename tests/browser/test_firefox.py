"""Scripts in Firefox, through Selenium: Playwright cannot open a page in Debian's build."""

import pytest

import sitegen
from sitegen.pages.listing import filter_index

pytestmark = pytest.mark.xdist_group("plain")
ARROW_DOWN, ARROW_RIGHT = "\ue015", "\ue014"


class Tab:
    def __init__(self, driver, wait):
        self.driver, self._wait = driver, wait

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def until(self, expression):
        self._wait.until(lambda d: d.execute_script(f"return {expression}"), expression)

    def shows(self, text):
        self.until(f"document.body?.innerText.includes({text!r})")


@pytest.fixture(scope="module")
def firefox(program):
    binary, geckodriver = program("firefox-esr"), program("geckodriver")
    from selenium import webdriver
    from selenium.common import JavascriptException
    from selenium.webdriver.support.wait import WebDriverWait

    options = webdriver.FirefoxOptions()
    options.binary_location = binary
    options.add_argument("-headless")
    # Automation would otherwise let file:// pages share an origin, which no reader's Firefox does.
    options.set_preference("security.fileuri.strict_origin_policy", True)
    with webdriver.Firefox(options, webdriver.FirefoxService(geckodriver)) as driver:
        yield Tab(driver, WebDriverWait(driver, 30, 0.1, [JavascriptException]))


def test_filters_and_the_history(firefox, top):
    firefox.driver.get(f"{top}cases.html?q=crate-2&result=wrong.")
    firefox.shows("11 of 130 cases")
    firefox.shows("Ignored “result=wrong.”")
    firefox.find("[name=result]").send_keys(ARROW_DOWN * 2)
    firefox.until("location.search.endsWith('result=wrong')")
    firefox.driver.back()
    firefox.until("location.search.endsWith('result=wrong.')")
    firefox.shows("11 of 130 cases.")


def test_a_case_follows_its_list_across_pages_and_back(firefox, top):
    firefox.driver.get(f"{top}cases.html?sort=corpus")
    firefox.shows("crate-99")
    firefox.find("a[href='case/crate-99.html']").click()
    firefox.shows("100 of 130: all cases")
    firefox.find("body").send_keys(ARROW_RIGHT)
    firefox.shows("101 of 130: all cases")
    assert firefox.driver.current_url == f"{top}case/crate-100.html"
    firefox.driver.back()
    firefox.shows("100 of 130: all cases")
    firefox.driver.back()
    firefox.until("document.activeElement.textContent === 'crate-99'")


def test_search_through_its_index(firefox, sites, tmp_path, monkeypatch):
    monkeypatch.setattr(filter_index, "INDEXED_FROM_BYTES", 0)
    built = sites("plain")
    site = sitegen.build(built.study, tmp_path / "site").folder
    firefox.driver.get((site / "cases.html").as_uri())
    firefox.find("[name=q]").send_keys('POTS "ripe plums"')
    texts = [case["evidence"] for case in built.cases()]
    found = sum("spots" in text and "ripe plums" in text for text in texts)
    firefox.until(f"document.getElementById('status').textContent === '{found} of 130 cases.'")


def test_the_other_scripts_start(firefox, top):
    firefox.driver.get(f"{top}case/crate-5.html")
    firefox.find("#review").click()
    firefox.until("document.querySelector('.options button')")
    firefox.find(".options button").click()
    firefox.shows("Your label: Spoilt (Mouldy)")
    firefox.driver.get(f"{top}what-if.html")
    before = firefox.find("main").text
    firefox.find("main input:not([type=range])").send_keys("0")
    firefox.until("location.search || location.hash")
    assert firefox.find("main").text != before


def test_review_carries_its_work_on_or_says_that_it_cannot(firefox, top):
    firefox.driver.get(f"{top}queue.html")
    firefox.shows("Start reviewing")
    firefox.find(".go").click()
    firefox.shows("Which label is right?")
    assert "Expected" not in firefox.find("main").text
    firefox.find("body").send_keys("1")
    firefox.shows("The answers")
    firefox.find("body").send_keys("n")
    firefox.shows("Which label is right?")
    firefox.shows("1 of" if top.startswith("http") else "storage apart")
