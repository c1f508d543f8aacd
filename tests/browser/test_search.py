"""Search, with and without its index, against a plain substring search."""

import random
import re
from urllib.parse import urlencode

import pytest

import sitegen
from sitegen.pages.listing import filter_index, search_shards
from tests.support import make_study

pytestmark = pytest.mark.xdist_group("search")
CASES = 300
ALPHABETS = [
    "abc",
    "etaoinSHR",
    "0123456789abcdef",
    "ПриветМир",
    "ΟΔΣσςé",
    "検索索引の文字。",
    "a😀𠮷b",
]
JOINTS = [" ", " ", " ", "\n  ", "\t", "\xa0", "\u3000", "", ".", "-", "_", "(", "=>", "\\", '="']
# Every case has this, so no part of it narrows a search.
NOTICE = (
    "we check(user.name) => and then we weigh each crate of fruit on the big scale by the door, "
    "so that no one has to do it all again when the van comes in at the end of the day"
)
GENE = "gattaca" * 20
AWKWARD = [
    *("Ripe \n figs", "ripe\ufefffigs", "ripe\x85figs", ["ripe", "figs"], "\x1b[0m"),
    *(
        "of the of the end",
        "of the end of the",
        "user.name(42)",
        "user name",
        "it’s “soft” now",
        "it's firm",
    ),
    *(f"see {GENE}, again", f"t{GENE}", f"wall{'=' * 80}"),
]


def corpus(rng):
    def word():
        return "".join(
            rng.choices(rng.choice(ALPHABETS), k=rng.choice([1, 2, 3, 5, 8, 12, 45, 70]))
        )

    common = [word() for _ in range(60)]

    def text(words):
        chosen = (rng.choice(common) if rng.random() < 0.7 else word() for _ in range(words))
        return "x" + "".join(each + rng.choice(JOINTS) for each in chosen) + "x"

    return [
        {"id": f"Box {n}", "expected": "fresh", "note": text(3), "tags": {"farm": f"f{n % 7}"}}
        | {"evidence": {"report": text(20), "more": [text(4), n * 37, NOTICE + text(2)]}}
        for n in range(CASES)
    ]


def fields(case):
    report, more = case["evidence"].values()
    values = [case["id"], case["note"], case["tags"]["farm"], report, *more]
    return [" ".join(str(value).split()) for value in values]


def wanted_text(rng, cases):
    """Part of a case, which may run from one field into the next, or have a letter changed."""
    text = " ".join(fields(rng.choice(cases)))
    start = rng.randrange(len(text))
    part = text[start : start + rng.choice([1, 2, 3, 4, 5, 7, 10, 20, 50, 150])].replace('"', " ")
    if rng.random() < 0.2:
        part = part[:-1] + rng.choice("ae0")
    return (part.upper() if rng.random() < 0.3 else part).strip() or "x"


def built(folder, cases, indexed):
    answers = {"grader": [{"case": case["id"], "answer": "fresh"} for case in cases]}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(filter_index, "_PART_BYTES", 4_000)
        if indexed:
            patch.setattr(filter_index, "INDEXED_FROM_BYTES", 0)
            patch.setattr(filter_index, "MOST_IN_PAGE_BYTES", 0)
            patch.setattr(search_shards, "SHARD_BYTES", 300)
        site = sitegen.build(make_study(folder / "study", cases, answers), folder / "site").folder
    assert any(site.glob("assets/words-*")) == indexed
    return site


@pytest.fixture(scope="module", params=["indexed", "read whole"])
def searched(request, tmp_path_factory):
    cases = corpus(random.Random(1))
    return cases, built(tmp_path_factory.mktemp("search"), cases, request.param == "indexed")


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    cases = [
        {"id": f"c{n}", "expected": "fresh", "evidence": {"text": text}}
        for n, text in enumerate(AWKWARD)
    ]
    return built(tmp_path_factory.mktemp("awkward"), cases, indexed=True)


# Gives the count, and the ids on the first screen.
_SEARCH = """async (query) => {
  history.replaceState(null, "", "?" + new URLSearchParams({ q: query, sort: "corpus", page: 1 }));
  const list = document.getElementById("list");
  dispatchEvent(new Event("popstate"));
  const status = document.getElementById("status");
  while (list.matches(".stale") || !/^\\d/.test(status.textContent)) await new Promise(setTimeout);
  return [parseInt(status.textContent), [...list.querySelectorAll("a")].map((a) => a.textContent)];
}"""


def test_search_finds_what_a_substring_search_finds(searched, open_page):
    (cases, site), rng = searched, random.Random(2)
    folded = {case["id"]: "\n".join(fields(case)).casefold() for case in cases}
    page = open_page(site.as_uri())
    page.goto((site / "cases.html").as_uri())
    counts = set()
    for _ in range(250):
        texts = [wanted_text(rng, cases) for _ in range(rng.choice([1, 1, 1, 2]))]
        if rng.random() < 0.4:
            query = " ".join(rng.choice(['"{}"', "“{}”"]).format(text) for text in texts)
            needed = [" ".join(text.split()) for text in texts]
        else:
            query = " ".join(texts)
            needed = query.split()
        wanted = [id_ for id_ in folded if all(each.casefold() in folded[id_] for each in needed)]
        count, shown = page.evaluate(_SEARCH, query)
        assert (count, shown) == (len(wanted), wanted[: max(1, len(shown))]), query
        counts.add(count)
    assert {0, 1, CASES} < counts and len(counts) > 40


AWKWARD_COUNTS = [
    ('"ripe figs"', 2),
    ('"figs ripe"', 0),
    ('"ipe fig"', 2),
    ("ripe\x85figs", 1),
    ("\x1b[0m", 1),
    ('"of the of the end"', 1),
    ('"the of the of"', 0),
    ("user.name", 1),
    ("r.name(", 1),
    ("(42", 1),
    ("it's", 2),
    ("it’s", 2),
    ("name(4)", 0),
    ('" "', len(AWKWARD)),
    (GENE, 2),
    (GENE[5:40], 2),
    (f"{GENE}a", 0),
    (f"t{GENE}", 1),
    (f'"{GENE[-70:]}, again"', 1),
    (f'"c{GENE[-70:]}, again"', 0),
    (f'"see {GENE},"', 1),
    (f"wall{'=' * 80}", 1),
    (f"wall{'=' * 81}", 0),
]


def test_awkward_text(awkward, open_page):
    page = open_page(awkward.as_uri())
    for query, count in AWKWARD_COUNTS:
        page.goto((awkward / "cases.html").as_uri())
        assert page.evaluate(_SEARCH, query)[0] == count, query


@pytest.mark.parametrize("searched", ["indexed"], indirect=True)
@pytest.mark.parametrize(
    ("query", "count", "needed"),
    [
        ("box", CASES, {"words"}),
        ("b", CASES, {"letters"}),
        ("=>", CASES, {"words"}),
        ("heck(", CASES, {"tails"}),
        ("user.name", CASES, {"pairs"}),
        ('"ox 299"', 1, {"pairs"}),
        (f'"{NOTICE}"', CASES, {"pairs"}),
    ],
)
def test_a_search_loads_part_of_one_index_and_no_text(searched, open_page, query, count, needed):
    _, site = searched
    page, requests = open_page(site.as_uri()), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((site / "cases.html").as_uri() + f"?{urlencode({'q': query})}")
    page.wait_for_selector("[aria-busy]", state="detached")
    assert page.text_content("#status") == f"{count} of {CASES} cases."
    loaded = re.findall(r"assets/(\w+)-\d", " ".join(requests))
    shards = [kind for kind in loaded if kind not in ("index", "rows", "shards")]
    assert set(shards) == needed and len(shards) <= 2 * len(query.split())
