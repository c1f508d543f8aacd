"""The two rules that stop a build when the evidence gives the label away."""

import random

import pytest

from sitegen import api
from tests.scoring.support import NOUL, SCORE, corpus, names_of, study
from tests.support import QUESTION, make_study, run

THIRDS = "mfu" * 10


def with_evidence(cases, evidence):
    return [case | {"evidence": evidence(n, case["expected"])} for n, case in enumerate(cases)]


def with_paths(letters, named):
    """Paths are numbered, but for those that `named` gives by position."""
    return with_evidence(
        corpus(letters),
        lambda n, _: {"spans": [{"path": named.get(n, f"src/case-{n}.ts"), "text": "pip"}]},
    )


def problems(cases, question=QUESTION, **settings):
    return [p.message for p in api.check(study(cases, {}, question, **settings)).problems]


def test_three_cases_among_numbered_paths_stop_the_build(tmp_path):
    named = {3: "src/ROTTEN/case-3.ts", 6: "src/case_rotten6.ts", 9: "src/Rotten.case.ts"}
    result = run("check", make_study(tmp_path, with_paths(THIRDS, named)))
    assert result.exit_code == 1
    assert "cases.jsonl:4: paths leak the label: 3 of the 3 cases with 'rotten'" in result.output
    assert "'spoilt'" in result.output and "allow_path_tokens" in result.output
    assert problems(with_paths(THIRDS, named), audit={"allow_path_tokens": ["Rotten"]}) == []


@pytest.mark.parametrize(
    ("letters", "word", "cases", "leaks"),
    [
        (THIRDS, "rot", [0, 3, 6], True),
        (THIRDS, "ro", [0, 3, 6], False),
        (THIRDS, "gâté", [0, 3, 6], True),
        ("mm" + "f" * 40, "rot", [0, 1], False),
        ("mbm" + "f" * 9, "rot", [0, 1, 2], True),
        ("mf" * 15, "rot", [0, 2, 4, 6], False),
        ("mf" * 15, "rot", [0, 2, 4, 6, 8], True),
        (THIRDS, "rot", [*range(0, 27, 3), 1], True),
        (THIRDS, "rot", [*range(0, 24, 3), 1], False),
        ("f" * 9, "rot", [0, 1, 2], False),
        ("???" + THIRDS, "rot", [0, 1, 2], False),
    ],
)
def test_the_path_rules_edges(letters, word, cases, leaks):
    named = {n: f"src/case-{n}-{word}.ts" for n in cases}
    assert len(problems(with_paths(letters, named))) == leaks


def test_each_repeated_token_raises_the_bar():
    named = dict.fromkeys([0, 3, 6], "src/case/rot") | dict.fromkeys([1, 2, 4], "src/case/lib")
    assert problems(with_paths(THIRDS, named)) == []


def test_camel_case_neither_hides_nor_dilutes_a_word():
    same = with_paths(THIRDS, dict.fromkeys([0, 3, 6], "src/case/rottenPlum.ts"))
    assert ["'rottenplum'" in message for message in problems(same)] == [True]
    named = {0: "src/case/rottenPlum", 3: "src/case/isRotten", 6: "src/case/HTTPRotten"}
    assert ["'rotten'" in message for message in problems(with_paths(THIRDS, named))] == [True]
    many = with_paths(THIRDS, dict.fromkeys(range(0, 30, 3), "src/case/rottenPlum.ts"))
    assert problems(many, audit={"allow_path_tokens": ["rottenPlum"]}) == []


def clean_corpora_stopped(trials, size):
    """Paths are drawn from a skewed vocabulary, with no regard to the label."""
    rng = random.Random(size)
    words = [a + b + c for a in "bdgkpt" for b in ("ar", "el", "is", "on", "um") for c in "aeo"]
    weights = [1 / rank for rank in range(1, len(words) + 1)]

    def path():
        folder, stem, suffix = rng.choices(words, weights, k=3)
        return f"src/{folder}/{stem}{rng.choice(['', suffix.title()])}.ts"

    return sum(
        bool(problems(with_paths(rng.choices("mfu", k=size), {n: path() for n in range(size)})))
        for _ in range(trials)
    )


@pytest.mark.parametrize("size", [30, 100])
def test_clean_corpora_with_real_paths_rarely_stop(size):
    assert clean_corpora_stopped(200, size) < 4


@pytest.mark.parametrize(
    ("evidence", "field"),
    [
        (lambda n, label: {"hint": label}, "hint"),
        (lambda n, label: {"meta": {"kinds": [f" {label.upper()}"]}}, "meta.kinds"),
        (lambda n, label: {"spans": [{"text": "pip", "kind": label}]}, "spans.kind"),
        (lambda n, label: {"hint": label.replace("mouldy", "spoilt")}, "hint"),
        (lambda n, label: {"hint": label if label == "mouldy" else None}, "hint"),
        (lambda n, label: {"hint": label if label == "mouldy" else ""}, "hint"),
        (lambda n, label: {"gold_label": label} if n == 0 else {}, "gold_label"),
    ],
)
def test_a_field_that_holds_the_label(evidence, field):
    (message,) = problems(with_evidence(corpus(THIRDS), evidence))
    assert f"field '{field}' holds the expected label" in message


def test_a_corrected_label_does_not_hide_the_field():
    cases = with_evidence(corpus("mfu" * 40), lambda n, label: {"hint": label if n else "fresh"})
    assert "119 of the 120" in problems(cases)[0]


@pytest.mark.parametrize(
    ("question", "spellings"),
    [(NOUL, [True, False]), (NOUL, ["pass", "fail"]), (NOUL, [1, 0]), (SCORE, [0, 1, 2.0, 3])],
)
def test_a_label_in_any_spelling_that_a_corpus_may_use(question, spellings):
    pairs = list(zip(names_of(question), spellings, strict=True)) * 5
    cases = [
        {"id": str(n), "expected": label, "evidence": {"human": spelt}}
        for n, (label, spelt) in enumerate(pairs)
    ]
    assert len(problems(cases, question)) == 1


@pytest.mark.parametrize(
    ("letters", "evidence"),
    [
        (THIRDS, lambda n, label: {"answer_choices": names_of(QUESTION)}),
        (THIRDS, lambda n, label: {"default_label": "fresh"}),
        ("f" * 199 + "m", lambda n, label: {"shelf": "fresh"}),
        ("mb" * 15, lambda n, label: {"bin": "spoilt"}),
        (THIRDS, lambda n, label: {"answer": label if n % 5 else "bruised"}),
        (THIRDS, lambda n, label: {"note": f"not {label}"}),
        (THIRDS, lambda n, label: {"shelf": "fresh"} if n == 1 else {}),
        # Among many sparse fields, one matches by luck.
        (THIRDS, lambda n, label: {f"shelf{n % 3 and n}": "mouldy"} if n < 9 else {"x": "fresh"}),
    ],
)
def test_fields_that_give_nothing_away(letters, evidence):
    assert problems(with_evidence(corpus(letters), evidence)) == []


@pytest.mark.parametrize("first", [0, 1])
def test_a_field_that_numbers_the_level_leaks(first):
    levels = ["poor", "fair", "good"]
    cases = [{"id": str(n), "expected": levels[n % 3]} for n in range(30)]
    question = {"type": "score", "options": [{"name": name} for name in levels]}
    [found] = problems(with_evidence(cases, lambda n, _: {"stars": n % 3 + first}), question)
    assert "'stars' holds the expected label in 30 of the 30" in found
