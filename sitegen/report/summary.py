"""summary.json: the figures as plain data."""

import json
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from sitegen.audit.findings import Findings
from sitegen.scoring.evaluator.accuracy import Score
from sitegen.scoring.figures import Figures
from sitegen.scoring.stats import Share
from sitegen.study.settings import FORMAT


def summary(figures: Figures, findings: Findings) -> dict[str, Any]:
    study = figures.grid.study
    ids = [case.id for case in study.cases]
    look = plain(figures.second_look)
    if figures.second_look:
        look["ids"] = sorted(ids[index] for index in np.flatnonzero(figures.second_look.cases))
    return {
        "format": FORMAT,
        "title": study.settings.title,
        "type": study.question.type,
        "cases": figures.cases,
        "labelled": figures.labelled,
        "answers": figures.answers,
        "labels": figures.labels,
        "sample": plain(figures.sampled),
        "baseline": plain(figures.baseline),
        "leaders": figures.standing.leaders,
        "undecided": figures.standing.undecided,
        "evaluators": {id_: _evaluator(figures, each) for id_, each in figures.evaluators.items()},
        "not_recorded": figures.not_recorded,
        "pairs": plain(figures.standing.pairs),
        "quickest": plain(figures.quickest),
        "second_look": look,
        "switch": plain(figures.switch),
        "policy": plain(figures.history.support),
        "labellers": plain(figures.labellers),
        "relabelling": plain(figures.relabelling),
        "review_queue": {
            "cases": len(figures.queue.entries),
            "to_label": figures.queue.first_rows,
            "sought": dict(figures.queue.reasons),
        },
        **plain(findings),
    }


def summary_json(figures: Figures, findings: Findings) -> str:
    return as_json(summary(figures, findings))


def as_json(data: dict[str, Any]) -> str:
    return json.dumps(data, indent=1, allow_nan=False) + "\n"


def _evaluator(figures: Figures, score: Score) -> dict[str, Any]:
    data: dict[str, Any] = plain(score)
    data |= data.pop("usage") | (data.pop("noul") or {}) | (data.pop("levels") or {})
    data["brier"] = (data["probabilities"] or {}).get("brier")
    data["cost_usd"] = (data["cost"] or {}).get("total")
    data["variants"] = plain(figures.variants[score.id])
    data["runs"] = plain(figures.history.runs(score.id))
    data["weak_spots"] = plain(figures.weak_spots[score.id])
    for kind, total in score.usage.tokens.items():
        data[f"{kind}_tokens"] = round(total.total) if total else None
    return data


def plain(value: Any) -> Any:
    """A share gives its value, with `NAME_counts` beside it. A set of cases gives its size."""
    if isinstance(value, float):
        # The last digits of a library's special functions differ between machines.
        return float(f"{value:.10g}") + 0.0
    if isinstance(value, Share):
        return plain(value.value)
    if isinstance(value, np.ndarray):
        return int(value.sum())
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [item if type(item) is int else plain(item) for item in value]
    if not is_dataclass(value):
        return value
    data = {}
    for field in (each for each in fields(value) if each.repr):
        item = getattr(value, field.name)
        data[field.name] = plain(item)
        if isinstance(item, Share):
            data[f"{field.name}_counts"] = [item.count, item.of]
    return data
