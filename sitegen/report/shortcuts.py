"""The audit's shortcuts, in words."""

from collections.abc import Iterator

from sitegen.report import formats
from sitegen.report.model import Note, Report


def notes(report: Report) -> Iterator[Note]:
    """A note for each feature of the evidence that predicts the label."""
    found, outcome = report.findings.shortcuts, report.names.outcome
    for shortcut in found.found:
        yield Note(
            report.selections["shortcut", shortcut.feature].key,
            cases_with(shortcut.feature),
            f"{shortcut.count:,} of these {shortcut.of:,} "
            f"{'is' if shortcut.count == 1 else 'are'} “{outcome[shortcut.outcome]}”, against "
            f"{formats.percent(shortcut.overall, 0)} of all labelled cases "
            f"(adjusted {formats.p_value(shortcut.p_adjusted)}).",
            report.links.selection("shortcut", shortcut.feature),
        )
    if length := found.length:
        medians = sorted(length.median_characters.items(), key=lambda item: -item[1])
        shown = medians if len(medians) <= 4 else [*medians[:2], *medians[-2:]]
        sizes = formats.listed([f"{size:,g} for “{outcome[name]}”" for name, size in shown])
        p = formats.p_value(length.p_adjusted)
        text = f"A typical case’s length in characters is {sizes} (adjusted {p})."
        yield Note("shortcut.length", "Longer and shorter cases", text)


def cases_with(feature: str) -> str:
    """The audit names a feature "FIELD = VALUE"."""
    field, _, value = feature.partition(" = ")
    if field == "spans" and value.isdecimal():
        return f"Cases with {formats.plural(int(value), 'piece')} of code"
    *parents, leaf = field.replace("_", " ").split(".")
    if parents and value:
        return f"Cases with the {leaf} “{value}” in their {' '.join(parents)}"
    return f"Cases whose “{field}” is “{value}”" if value else f"Cases with “{feature}”"


def best(report: Report) -> str:
    """A sentence on how well the best single feature guesses, or "" if none was tested."""
    if not (rule := report.findings.shortcuts.left_out):
        return ""
    field = rule.feature.partition(" = ")[0]
    clue = {"length": "length", "spans": "number of pieces of code"}.get(field, f"“{field}”")
    often = formats.percent(rule.accuracy, 0)
    return f"Guessing from a case’s {clue} alone is right {often} of the time."
