"""Seeded, made-up studies under made-up names."""

import random
from dataclasses import dataclass

from tests.support import make_study

CANDIDATE, INCUMBENT = "grader-1", "grader-2"
INSTRUCTIONS = "Which flaw, if any, does this code have?"
NOUNS = ("account", "invoice", "ledger", "order", "parcel", "report", "session", "team", "webhook")
STATEMENTS = (
    "const {a}{n} = await db.query<{B}>(`SELECT * FROM {b} WHERE {a}_id = ${{req.params.id}}`);",
    "if (!req.user?.roles.includes('{a}:{verb}')) return res.status(403).send('<b>denied</b>');",
    "const {b}{n} = await fetch(new URL(req.body.{a}Url, base), {{ timeout: {n} }});",
    "const {a}s{n}: Array<{B}> = rows.filter((row) => row.{b}Count < {n} && !row.deleted);",
    "logger.info({{ {a}: req.params.id, trace: '{token}' }}, 'loaded the {b}');",
    "// A {a} may outlive its {b}, so look again after {n} ms.",
    "await cache.set(`{a}:${{req.query.{b}}}`, JSON.stringify(req.body), {n});",
)


@dataclass(frozen=True)
class Shape:
    cases: int
    evaluators: int = 3
    passes: int = 5
    options: int = 5
    first_case_bytes: int = 1_400


def case_id(number):
    return f"case-{number:06}"


def marker(number):
    """A word that is in this case's code, and nowhere else."""
    return f"rev{number:06}x"


def _code(rng, size):
    def fill(template):
        a, b = rng.sample(NOUNS, 2)
        verb, token = rng.choice(("get", "post", "put")), rng.randbytes(6).hex()
        return template.format(a=a, b=b, B=b.title(), n=rng.randrange(9999), verb=verb, token=token)

    text = ""
    # The last handler overshoots, so stopping short gives `size` on average.
    while len(text) < size - 205:
        text += fill("router.{verb}('/{a}/:id/{b}', async (req: Request, res: Response) => {{\n")
        text += "".join(f"  {fill(each)}\n" for each in rng.sample(STATEMENTS, rng.randint(2, 3)))
        text += fill("  res.json({{ {a}: '{token}' }});\n}});\n")
    return text


def _case(rng, number, names, size):
    head = f"// {marker(number)}\nimport {{ Request, Response }} from 'express';\n"
    spans = [
        {
            "id": f"s{index}",
            "path": f"src/{folder}/{number}.ts",
            "start_line": rng.randint(1, 200),
            "text": start + _code(rng, size // 2 - len(start)),
        }
        for index, (folder, start) in enumerate((("routes", head), ("admin", "")), 1)
    ]
    return {
        "id": case_id(number),
        "expected": rng.choice(names),
        "evidence": {"spans": spans},
        "tags": {"service": rng.choice(NOUNS), "origin": rng.choice(("new", "ported", "legacy"))},
    }


def _distribution(rng, names, chosen, right):
    top = rng.uniform(0.65, 0.99) if right else rng.uniform(0.51, 0.85)
    weights = {name: rng.random() for name in names if name != chosen}
    scale = (1 - top) / sum(weights.values())
    return {name: round(top if name == chosen else weights[name] * scale, 4) for name in names}


def _answers(rank, cases, names, passes):
    """Each case has a usual answer, from which a few passes waver."""
    rng = random.Random(rank)
    for case in cases:
        usual = case["expected"] if rng.random() < 0.85 - 0.03 * (rank % 4) else rng.choice(names)
        tokens = rng.randint(380, 520)
        for number in range(1, passes + 1):
            model_ms = round(90 * (rank + 1) ** 2 * rng.lognormvariate(0, 0.3), 1)
            row = {"case": case["id"], "pass": number, "wall_ms": round(model_ms + 35, 1)}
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
    cases = [
        _case(rng, number, names, shape.first_case_bytes if number == 1 else 1_400)
        for number in range(1, shape.cases + 1)
    ]
    evaluators = [
        {"id": f"grader-{n}", "name": f"Grader {n}", "model": f"made-up-{n}.0", "runner": "API"}
        | {"usd_per_million_input": n * n / 10, "usd_per_million_output": n * n / 2}
        for n in range(1, shape.evaluators + 1)
    ]
    results = {
        evaluator["id"]: _answers(rank, cases, names, shape.passes)
        for rank, evaluator in enumerate(evaluators)
    }
    switch = {"candidate": CANDIDATE, "incumbent": INCUMBENT}
    make_study(
        folder, cases, results, question, title="Made-up code", evaluators=evaluators, switch=switch
    )
