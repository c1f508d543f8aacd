"""What the gate found: as text, or as Markdown for a CI summary."""

from typing import Literal

from sitegen.cli import terminal
from sitegen.errors import SitegenError, quote
from sitegen.report import formats, gate
from sitegen.report.scoreboard import markdown_table
from sitegen.scoring.switch.gate import Gate
from sitegen.study.model import Study

Form = Literal["text", "markdown"]


def gate_report(study: Study, found: Gate, form: Form) -> str:
    markdown = form == "markdown"
    text = formats.markdown_text if markdown else terminal.paragraph
    checklist = gate.checklist(study, found)
    parts = [
        ("### " if markdown else "") + text(gate.headline(study, found)),
        text(" ".join(gate.opening(study, found))),
        markdown_table(checklist.cells(), ":--") if markdown else terminal.table(checklist.cells()),
        *map(text, checklist.remedies()),
        text(gate.changes(found)),
    ]
    if found.changed:
        parts.append(
            (markdown_table if markdown else terminal.table)(gate.changed_cases(study, found))
        )
    return "\n\n".join(parts)


def suite_report(
    studies: dict[str, Study],
    found: dict[str, Gate | SitegenError | None],
    sides: list[str],
    form: Form,
) -> str:
    """`sides` are the candidate, and the baseline if one was named."""
    markdown = form == "markdown"
    text = formats.markdown_text if markdown else terminal.paragraph
    groups: dict[str, list[str]] = {"Did not pass": [], "Passed": [], "Skipped": []}
    stopped, passed, skipped = groups.values()
    parts: list[str] = []
    for name, each in found.items():
        parts.append(f"## {text(name)}" if markdown else text(f"== {name} =="))
        if each is None:
            skipped.append(name)
            parts.append(text(f"Skipped: it has no answers from {quote(sides[-1])}."))
        elif isinstance(each, SitegenError):
            stopped.append(name)
            parts.append(text(f"Gate cannot run: {each}"))
        else:
            (passed if each.passed else stopped).append(name)
            parts.append(gate_report(studies[name], each, form))
    tally = (f"{words}: {', '.join(names)}." for words, names in groups.items() if names)
    result = f"Suite gate {'failed' if stopped else 'passed'}: {' against '.join(sides)}"
    return "\n\n".join([("# " if markdown else "") + text(result), text(" ".join(tally)), *parts])
