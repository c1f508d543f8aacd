"""Made-up graders whose true chance of a right answer on each case is known."""

import numpy as np

from sitegen.scoring.grid import Grid
from sitegen.study.model import Answer, Case, Study
from sitegen.study.settings import Settings

QUESTION = {"positive": "bad", "negative": "ok", "options": [{"name": "bad"}, {"name": "ok"}]}
OTHER = {"bad": "ok", "ok": "bad", "odd": "ok"}
SWITCH = {"candidate": "new", "incumbent": "old"}
SETTINGS = Settings(question=QUESTION, switch=SWITCH, sample="random")
THREE_WAY = Settings(
    question=QUESTION | {"options": [*QUESTION["options"], {"name": "odd"}]},
    switch=SWITCH,
    sample="random",
)


def cases_of(positive, kinds):
    return [
        Case(f"c{n:05}", "bad" if is_bad else "ok", tags={"kind": f"kind {kind}"})
        for n, (is_bad, kind) in enumerate(zip(positive, kinds, strict=True))
    ]


def answers_of(id_, cases, right, asked=True, ms=None, sure=None):
    """`right`, `asked` and `sure` have a row for each case and a column for each pass."""
    found = []
    for row, column in np.argwhere(np.broadcast_to(asked, right.shape)).tolist():
        case = cases[row]
        given = case.expected if right[row, column] else OTHER[case.expected]
        odds = sure is not None and {given: sure[row, column], OTHER[given]: 1 - sure[row, column]}
        found.append(
            Answer(case.id, id_, column + 1, given, probabilities=odds or None, model_ms=ms)
        )
    return found


def grid_of(cases, *answers):
    settings = THREE_WAY if any(case.expected == "odd" for case in cases) else SETTINGS
    return Grid(Study(settings, cases, [answer for each in answers for answer in each]))
