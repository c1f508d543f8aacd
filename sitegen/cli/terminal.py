"""Figures and findings as plain text."""

import textwrap
from collections.abc import Iterator

from sitegen.report import caveats, formats, look_first, scoreboard, shortcuts, verdicts
from sitegen.report import switch as switch_words
from sitegen.report.model import Report
from sitegen.scoring.switch.score import SwitchScore

_WIDTH = 100
_LISTED_GROUPS = 10


def paragraph(text: str) -> str:
    return textwrap.fill(formats.printable(text), _WIDTH, break_on_hyphens=False)


def table(rows: list[list[str]]) -> str:
    rows = [[formats.shorten(formats.printable(cell), 80) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def scoreboard_text(report: Report) -> str:
    """Evaluators side by side, three at a time."""
    header, *rows = scoreboard.text_rows(report)
    parts = [verdicts.scale(report), paragraph(str(verdicts.overall(report)))]
    for start in range(0, len(rows), 3):
        parts.append(
            table([list(line) for line in zip(header, *rows[start : start + 3], strict=True)])
        )
    parts += [paragraph(note) for note in scoreboard.notes(report)]
    if switch := report.figures.switch:
        parts += _switch_text(report, switch)
    parts += [paragraph(f"{note.title} {note.text}") for note in caveats.warnings(report)]
    return "\n\n".join(parts)


def _switch_text(report: Report, switch: SwitchScore) -> Iterator[str]:
    wanted = report.study.settings.switch
    assert wanted
    yield paragraph(f"{switch_words.question(report, wanted)} {switch_words.lead(report, switch)}")
    for value, score in (switch.by_kind or {"": switch}).items():
        if len(switch.by_kind) > 1:
            name = switch_words.kind_name(wanted.by or "", value)
            yield paragraph(f"{name}: {switch_words.brief(report, score)}")
        checks = switch_words.telling(report, score).checklist(score.checks)
        yield table(checks.cells())
        remedies = checks.remedies() if score.verdict == "not shown" else []
        if notes := list(filter(None, [switch_words.basis(report, score), *remedies])):
            yield "\n".join(map(paragraph, notes))
    yield paragraph(switch_words.fine_print(report, switch))


def findings_text(report: Report) -> list[str]:
    lines = [f"{note.title} {note.text}" for note in caveats.warnings(report)]
    lines += [f"Shortcut, {note.title}: {note.text}" for note in shortcuts.notes(report)]
    if report.findings.shortcuts.any:
        lines.append(shortcuts.best(report))
    groups = report.findings.duplicates
    for group in groups[:_LISTED_GROUPS]:
        labels = " under different labels" if group.labels_differ else ""
        lines.append(f"The same evidence{labels}: {formats.listed(group.ids)}.")
    if len(groups) > _LISTED_GROUPS:
        lines.append(f"{len(groups) - _LISTED_GROUPS:,} more groups share their evidence.")
    if note := look_first.second_look(report):
        lines.append(f"{note.title}. {note.text}")
    if waiting := [report.name[id_] for id_ in report.figures.not_recorded]:
        lines.append(f"Not recorded: {formats.listed(waiting)}.")
    return [paragraph(line) for line in lines]
