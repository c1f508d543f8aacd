"""Made-up answers, and a way to score them that no NaN or warning gets through."""

import json
import random
import warnings

from sitegen import api
from sitegen.study.model import Answer, Case, Study
from sitegen.study.settings import Settings
from tests.support import QUESTION

NOUL = {
    "type": "noul",
    "positive": "yes",
    "negative": "no",
    "options": [{"name": "yes"}, {"name": "no"}],
}
SCORE = {"type": "score", "options": [{"name": n} for n in ("poor", "fair", "good", "prime")]}
QUESTIONS = {
    "choice": QUESTION,
    "noul": NOUL,
    "noul at 0.3": NOUL | {"threshold": 0.3},
    "score": SCORE,
}
SWITCH = {"candidate": "new", "incumbent": "old"}
LETTERS = {"m": "mouldy", "b": "bruised", "f": "fresh", "u": "unclear"}


def score(source):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        return json.loads(json.dumps(api.score(source), allow_nan=False))


def study(cases, results=None, question=QUESTION, **settings):
    """In memory, for tests that need hundreds. Every row needs its `answer` or `error`."""
    answers = [
        Answer(evaluator=id_, **{"pass_" if k == "pass" else k: v for k, v in row.items()})
        for id_, rows in (results or {}).items()
        for row in rows
    ]
    return Study(Settings(question=question, **settings), [Case(**c) for c in cases], answers)


def corpus(letters):
    """A case for each of LETTERS; `?` has no label."""
    return [{"id": f"c{n}", "expected": LETTERS.get(each)} for n, each in enumerate(letters)]


def answers(*passes, **fields):
    """A string of LETTERS for each pass; `-` is an error, and `.` was never asked."""
    return [
        {"case": f"c{n}", "pass": number, **fields}
        | ({"error": "timed out"} if each == "-" else {"answer": LETTERS[each]})
        for number, letters in enumerate(passes, 1)
        for n, each in enumerate(letters)
        if each != "."
    ]


def names_of(question):
    return [option["name"] for option in question["options"]]


def _graded(rng, question, label):
    names = names_of(question)
    aim = label if label and rng.random() < 0.7 else rng.choice(names)
    if question["type"] == "noul":
        p = (rng.randint(35, 100) if aim == "yes" else rng.randint(0, 55)) / 100
        return {"answer": "yes" if p >= question.get("threshold", 0.5) else "no", "probability": p}
    if question["type"] == "score":
        level = (100 * names.index(aim) + rng.randint(-49, 49)) / 100
        return {"answer": aim, "score": min(max(level, 0.0), len(names) - 1.0)}
    # As in real rows, the sum may be 0.99 and the chosen option need not be the largest.
    sure, other = rng.randint(30, 99), rng.choice([name for name in names if name != aim])
    rest = rng.choice([99, 100]) - sure
    odds = dict.fromkeys(names, 0.0) | {aim: sure / 100, other: rest / 100}
    return {"answer": aim, "probabilities": odds}


def random_rows(seed, question, size=30):
    """With errors, unlabelled cases, unequal passes, and passes numbered from 0 and from 1."""
    rng = random.Random(seed)
    cases = [
        {
            "id": f"c{n}",
            "expected": rng.choice(names_of(question)) if n % 7 != 3 else None,
            "evidence": "plum " * rng.randint(1, 20) + f"pip {n:03}",
            "tags": {"farm": rng.choice(["north", "south"])},
        }
        for n in range(size)
    ]
    results = {
        id_: [
            {"case": case["id"], "pass": number, "model_ms": ms * rng.uniform(1, 2)}
            | {"cost_usd": ms * rng.random() / 1e5}
            | (
                {"error": "timed out"}
                if rng.random() < 0.08
                else _graded(rng, question, case["expected"])
            )
            for case in cases
            for number in passes
        ]
        for id_, passes, ms in (("new", (0, 1, 2), 50), ("old", (1, 2), 900), ("third", (1,), 300))
    }
    return cases, results


def thinned(results, seed, share=0.3):
    """Without a random share of the rows, so that passes differ from case to case."""
    rng = random.Random(seed)
    return {id_: [row for row in rows if rng.random() > share] for id_, rows in results.items()}


def assert_holds(actual, expected, tolerance, path=""):
    """Every figure in `expected` is in `actual`, which may have more keys."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_holds(actual[key], value, tolerance, f"{path}.{key}")
    elif isinstance(expected, list):
        for index, (one, other) in enumerate(zip(actual, expected, strict=True)):
            assert_holds(one, other, tolerance, f"{path}[{index}]")
    elif isinstance(expected, float):
        assert abs(actual - expected) <= tolerance, f"{path} is {actual}, not {expected}"
    else:
        assert actual == expected, f"{path} is {actual}, not {expected}"
