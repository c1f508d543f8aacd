"""Seeded, made-up studies under made-up names."""

import datetime
import random
from dataclasses import dataclass
from itertools import chain

from tests.bench.evidence import KINDS, NOUNS
from tests.support import make_study

CANDIDATE, INCUMBENT = "grader-1", "grader-2"
INSTRUCTIONS = "Which flaw, if any, does this code have?"


@dataclass(frozen=True)
class Shape:
    cases: int
    evaluators: int = 3
    passes: int = 5
    options: int = 5
    first_case_bytes: int = 1_400
    # A key of KINDS, or "mixed" for a shadow study.
    evidence: str = "code"
    # Weekly runs of the candidate. With 0, its answers are undated.
    runs: int = 0
    # Weighted labels, cases in groups of three, and a variant.
    intricate: bool = False


def shadow(cases, intricate=False):
    """Every kind of evidence, with a verdict for each. Most cases have one pass and no label."""
    return Shape(cases, evidence="mixed", intricate=intricate)


def case_id(number):
    return f"case-{number:06}"


def marker(number):
    """A word that is in this case's evidence, and nowhere else."""
    return f"rev{number:06}x"


def _case(rng, number, names, shape):
    mixed = shape.evidence == "mixed"
    kind = rng.choice(list(KINDS)) if mixed else shape.evidence
    size = shape.first_case_bytes if number == 1 else 1_400
    evidence = KINDS[kind](rng, number, marker(number), size)
    expected = rng.choice(names)
    tags = {"service": rng.choice(NOUNS), "origin": rng.choice(("new", "ported", "legacy"))}
    case = {"id": case_id(number), "expected": expected, "evidence": evidence, "tags": tags}
    if mixed:
        tags["kind"] = kind
    return case | {"group": f"task-{number // 3}"} if shape.intricate else case


def _distribution(rng, names, chosen, right):
    top = rng.uniform(0.65, 0.99) if right else rng.uniform(0.51, 0.85)
    weights = {name: rng.random() for name in names if name != chosen}
    scale = (1 - top) / sum(weights.values())
    return {name: round(top if name == chosen else weights[name] * scale, 4) for name in names}


def _answers(rank, cases, names, passes, unlabelled, **occasion):
    """Each case has a usual answer, from which a few passes waver, anew on each occasion."""
    own = random.Random(rank)
    rng = random.Random(f"{rank} {occasion}") if occasion else own
    for case in cases:
        usual = case["expected"] if own.random() < 0.85 - 0.03 * (rank % 4) else own.choice(names)
        tokens = own.randint(380, 520)
        for number in range(1, 2 if case["id"] in unlabelled else passes + 1):
            model_ms = round(90 * (rank + 1) ** 2 * rng.lognormvariate(0, 0.3), 1)
            row = {"case": case["id"], "pass": number, "wall_ms": round(model_ms + 35, 1)}
            row |= occasion
            if rng.random() < 0.005:
                yield row | {"error": "The request timed out."}
                continue
            answer = usual if rng.random() < 0.93 else rng.choice(names)
            row |= {"answer": answer, "model_ms": model_ms}
            row |= {"input_tokens": tokens, "output_tokens": rng.randint(4, 40)}
            if rank == 0:
                row["probabilities"] = _distribution(rng, names, answer, answer == case["expected"])
            yield row


def write(shape, folder):
    rng = random.Random(7)
    options = [{"name": f"flaw_{n}", "outcome": "flawed"} for n in range(1, shape.options - 1)]
    options += [{"name": "sound"}, {"name": "unclear"}]
    names = [option["name"] for option in options]
    question = {"type": "choice", "instructions": INSTRUCTIONS, "options": options}
    question |= {"positive": "flawed", "negative": "sound", "abstain": "unclear"}
    cases = [_case(rng, number, names, shape) for number in range(1, shape.cases + 1)]
    switch, unlabelled = {"candidate": CANDIDATE, "incumbent": INCUMBENT}, set()
    if shape.evidence == "mixed":
        switch["by"] = "kind"
        unlabelled = {case["id"] for case in cases if rng.random() < 0.8}
    evaluators = [
        {"id": f"grader-{n}", "name": f"Grader {n}", "model": f"made-up-{n}.0", "runner": "API"}
        | {"usd_per_million_input": n * n / 10, "usd_per_million_output": n * n / 2}
        for n in range(1, shape.evaluators + 1)
    ]
    weeks = (datetime.date(2025, 1, 6) + datetime.timedelta(weeks=n) for n in range(shape.runs))
    dated, results = [{"run": str(day)} for day in weeks], {}
    for rank, evaluator in enumerate(evaluators):
        occasions = (rank == 0 and dated) or [{}]
        occasions = occasions + [occasions[-1] | {"variant": "boast"}] * shape.intricate
        rows = [_answers(rank, cases, names, shape.passes, unlabelled, **o) for o in occasions]
        results[evaluator["id"]] = chain(*rows)
    saved = [case | {"expected": None} if case["id"] in unlabelled else case for case in cases]
    settings = {"title": "Made-up code", "evaluators": evaluators, "switch": switch}
    if shape.intricate:
        settings |= {"sample": "random", "variants": [{"name": "boast"}]}
    make_study(folder, saved, results, question, **settings)
