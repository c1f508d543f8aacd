"""How the labels were picked, and what they speak for, in words."""

from collections.abc import Iterator

from sitegen.report.formats import listed, percent, percent_range, plural
from sitegen.report.model import Note, Report


def source(report: Report) -> str:
    """As in "from 140 labels, for 10,000 cases". Empty unless labels speak for other cases."""
    figures, sampled = report.figures, report.figures.sampled
    words = f"from {plural(figures.labelled, 'label')}, for {plural(sampled.cases, 'case')}"
    return words * sampled.estimated


def basis(report: Report) -> str:
    """A sentence or two to stand under figures that need labels. Empty if they are plain counts."""
    figures, sampled, parts = report.figures, report.figures.sampled, []
    if sampled.estimated:
        parts.append(
            f"Percentages are estimated {source(report)}. A label stands for other cases that "
            "got the same answers."
        )
    if sampled.groups < figures.labelled:
        parts.append(
            f"The labelled cases form {plural(sampled.groups, 'group')}, and a group counts as "
            "one piece of evidence."
        )
    return " ".join(parts)


def positives(report: Report) -> str:
    """How many of all the cases are positive, where that is an estimate."""
    sampled, positive = report.figures.sampled, report.question.positive
    if not (sampled.estimated and positive):
        return ""
    share = f"{percent(sampled.positives, 0)} ({percent_range(sampled.positives_interval, 0)})"
    return f"About {share} of all cases are “{report.names.outcome[positive]}”."


def warnings(report: Report) -> Iterator[Note]:
    sampled = report.figures.sampled
    if sampled.unlike:
        title = f"{plural(sampled.unlike, 'label')} said to be random do not look it."
        text = (
            "The graders’ answers to those cases are plainly unlike their answers to the rest, so "
            "the labels speak only for their own cases."
        )
        yield Note("unlike", title, text)
    # With a switch, this stands beside its verdict.
    if sampled.copied_from and not report.figures.switch:
        whose = listed([f"{report.name[id_]}’s" for id_ in sampled.copied_from])
        text = "If the labels were copied from those answers, they show only agreement with them."
        yield Note("copied", f"Every label equals {whose} answer.", text)
