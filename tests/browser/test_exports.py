import re
import struct
from xml.etree import ElementTree

import pytest

import sitegen
from tests.support import make_study

ODDS = {"mouldy": 0.125, "bruised": 0.0, "fresh": 0.875, "unclear": 0.0}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports")
    evidence = {"short": "Soft </style> spots \x01", "long": "Soft <b> spots\n" * 1000}
    cases = [{"id": id_, "expected": "mouldy", "evidence": text} for id_, text in evidence.items()]
    rows = [{"case": id_, "answer": "fresh", "probabilities": ODDS} for id_ in evidence]
    evaluators = [{"id": "ash", "model": "ash-1.0"}]
    study = make_study(folder / "s", cases, {"ash": rows}, evaluators=evaluators, credit="By Pat.")
    return sitegen.build(study, folder / "site").folder.as_uri()


def saved(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Save image").click()
    return download.value.suggested_filename, download.value.path().read_bytes()


def test_a_case_saves_as_one_picture_from_any_screen_by_a_script_loaded_on_use(site, open_page):
    pictures = []
    for width, scheme in ((1280, "light"), (390, "dark")):
        page = open_page(site, viewport={"width": width, "height": 800}, color_scheme=scheme)
        page.goto(f"{site}/case/short.html")
        assert not page.locator("script[src*=export]").count()
        pictures += [saved(page), saved(page)]
    [(name, data)] = set(pictures)
    width, height = struct.unpack(">II", data[16:24])
    assert name == "short.png" and width == 1520 and height > 1000


def test_a_case_too_long_for_a_canvas_is_whole_in_an_svg(site, open_page):
    page = open_page(site)
    page.goto(f"{site}/case/long.html")
    name, data = saved(page)
    text = "".join(ElementTree.fromstring(data).find(".//{*}body").itertext())
    assert name == "long.svg" and text.count("Soft <b> spots") == 1000
    for part in ("Is this fruit fit to sell?", "Spoilt (Mouldy)", "0.875", "ash-1.0", "By Pat."):
        assert part in text
    assert site.encode() not in data


def test_a_citation_gets_the_day_and_a_web_address_but_no_local_path(top, open_page):
    page = open_page(top)
    page.goto(f"{top}data.html")
    citation, table = (page.text_content(id_) for id_ in ("#citation", "#scoreboard-markdown"))
    assert re.search(r" \(accessed \d{4}-\d\d-\d\d\)$", citation)
    assert (f"{top} (" in citation) == table.endswith(f"<{top}>") == top.startswith("http")
    assert "file:" not in citation + table
