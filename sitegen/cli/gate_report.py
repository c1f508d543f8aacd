"""What the gate found, as text or as Markdown for a CI summary."""

from collections.abc import Mapping

from sitegen import api
from sitegen.cli import terminal
from sitegen.errors import SitegenError, quote
from sitegen.report import formats
from sitegen.report.gate import changed_cases, headline, paragraphs
from sitegen.report.scoreboard import markdown_table
from sitegen.scoring.switch.gate import Gate
from sitegen.study.model import Study


def gate_report(study: Study, gate: Gate, *, markdown: bool) -> str:
    text = formats.markdown_text if markdown else terminal.paragraph
    parts = [
        ("### " if markdown else "") + text(headline(gate)),
        *map(text, paragraphs(study, gate)),
    ]
    if gate.changed:
        parts.append((markdown_table if markdown else terminal.table)(changed_cases(study, gate)))
    return "\n\n".join(parts)


def suite_gate(
    studies: Mapping[str, Study],
    candidate: str,
    baseline: str,
    max_drop: float,
    min_accuracy: float | None,
    *,
    markdown: bool,
) -> tuple[bool, str]:
    """Whether every study that the gate applies to passes, and the report on them all."""
    text = formats.markdown_text if markdown else terminal.paragraph
    passed: list[str] = []
    stopped: list[str] = []
    skipped: list[str] = []
    parts: list[str] = []
    for name, study in studies.items():
        parts.append(f"## {text(name)}" if markdown else text(f"== {name} =="))
        # A floor applies to the candidate alone, so a missing baseline must not lift it.
        floored = min_accuracy is not None and candidate in study.answers_of
        if baseline not in study.answers_of and not floored:
            skipped.append(name)
            parts.append(text(f"Skipped: it has no answers from {quote(baseline)}."))
            continue
        try:
            gate = api.gate(study, candidate, baseline, max_drop, min_accuracy)
        except SitegenError as error:
            stopped.append(name)
            parts.append(text(f"Gate cannot run: {error}"))
        else:
            (passed if gate.passed else stopped).append(name)
            parts.append(gate_report(study, gate, markdown=markdown))
    if not (passed or stopped):
        recorded = {quote(id_): None for study in studies.values() for id_ in study.answers_of}
        known = f"Recorded evaluators: {', '.join(recorded) or 'none'}."
        raise SitegenError(f"{quote(baseline)} has no answers in any study. {known}")
    groups = {"Did not pass": stopped, "Passed": passed, "Skipped": skipped}
    tally = (f"{words}: {', '.join(names)}." for words, names in groups.items() if names)
    result = f"Suite gate {'failed' if stopped else 'passed'}: {candidate} against {baseline}"
    opening = ("# " if markdown else "") + text(result), text(" ".join(tally))
    return not stopped, "\n\n".join([*opening, *parts])
