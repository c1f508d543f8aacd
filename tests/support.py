"""Made-up studies under made-up names, and ways to run the product on them."""

import json

import tomli_w
from click.testing import CliRunner

from sitegen.cli import main

QUESTION = {
    "type": "choice",
    "instructions": "Is this fruit fit to sell?",
    "positive": "spoilt",
    "negative": "fresh",
    "abstain": "unclear",
    "options": [
        {"name": "mouldy", "outcome": "spoilt"},
        {"name": "bruised", "outcome": "spoilt"},
        {"name": "fresh"},
        {"name": "unclear"},
    ],
}


def write_jsonl(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def make_study(folder, cases, results=None, question=QUESTION, **settings):
    """`results` maps a file's stem to its rows."""
    folder.mkdir(parents=True, exist_ok=True)
    toml = {"format": 1, "title": "Fruit", **settings, "question": question}
    (folder / "study.toml").write_text(tomli_w.dumps(toml), encoding="utf-8")
    write_jsonl(folder / "cases.jsonl", cases)
    for stem, rows in (results or {}).items():
        write_jsonl(folder / "results" / f"{stem}.jsonl", rows)
    return folder


def run(*arguments):
    """Runs a command. A traceback fails the test."""
    return CliRunner().invoke(main, [str(each) for each in arguments], catch_exceptions=False)
