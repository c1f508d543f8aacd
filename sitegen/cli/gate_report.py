"""What the gate found: as text, as Markdown for a CI summary, or as JSON."""

from collections.abc import Callable, Mapping
from typing import Literal

from sitegen.cli import terminal
from sitegen.errors import SitegenError, quote
from sitegen.report import formats, gate
from sitegen.report.scoreboard import markdown_table
from sitegen.report.summary import as_json
from sitegen.scoring.switch.gate import Gate
from sitegen.study.model import Study

Form = Literal["text", "markdown", "json"]


def gate_report(study: Study, found: Gate, form: Form) -> str:
    if form == "json":
        return as_json(gate.as_data(study, found)).rstrip()
    markdown = form == "markdown"
    text = formats.markdown_text if markdown else terminal.paragraph
    checklist = gate.checklist(study, found)
    parts = [
        ("### " if markdown else "") + text(gate.headline(found)),
        text(" ".join(gate.opening(found))),
        markdown_table(checklist.cells(), ":--") if markdown else terminal.table(checklist.cells()),
        *map(text, checklist.remedies()),
        text(gate.changes(found)),
    ]
    if found.changed:
        parts.append(
            (markdown_table if markdown else terminal.table)(gate.changed_cases(study, found))
        )
    return "\n\n".join(parts)


def suite_gate(
    studies: Mapping[str, Study],
    judge: Callable[[Study], Gate],
    candidate: str,
    baseline: str,
    floored: bool,
    form: Form,
) -> tuple[bool, str]:
    """Whether every study that the gate applies to passes, and the report on them all."""
    markdown = form == "markdown"
    text = formats.markdown_text if markdown else terminal.paragraph
    groups: dict[str, list[str]] = {"Did not pass": [], "Passed": [], "Skipped": []}
    stopped, passed, skipped = groups.values()
    parts: list[str] = []
    data: dict[str, object] = {}
    for name, study in studies.items():
        parts.append(f"## {text(name)}" if markdown else text(f"== {name} =="))
        # A floor applies to the candidate alone, so a missing baseline must not lift it.
        if baseline not in study.answers_of and not (floored and candidate in study.answers_of):
            skipped.append(name)
            parts.append(text(f"Skipped: it has no answers from {quote(baseline)}."))
            continue
        try:
            found = judge(study)
        except SitegenError as error:
            stopped.append(name)
            parts.append(text(f"Gate cannot run: {error}"))
            data[name] = {"passed": False, "result": "unknown", "error": str(error)}
        else:
            (passed if found.passed else stopped).append(name)
            parts.append(gate_report(study, found, form))
            data[name] = gate.as_data(study, found)
    if not (passed or stopped):
        recorded = {quote(id_): None for study in studies.values() for id_ in study.answers_of}
        known = f"Recorded evaluators: {', '.join(recorded) or 'none'}."
        raise SitegenError(f"{quote(baseline)} has no answers in any study. {known}")
    if form == "json":
        everything = {"passed": not stopped, "studies": data, "skipped": skipped}
        return not stopped, as_json(everything).rstrip()
    tally = (f"{words}: {', '.join(names)}." for words, names in groups.items() if names)
    result = f"Suite gate {'failed' if stopped else 'passed'}: {candidate} against {baseline}"
    opening = ("# " if markdown else "") + text(result), text(" ".join(tally))
    return not stopped, "\n\n".join([*opening, *parts])
