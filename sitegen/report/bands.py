"""Which of a candidate's answers a rule keeps, in words."""

from sitegen.report.formats import as_saved
from sitegen.report.model import Report
from sitegen.scoring.switch.cascade import Rule
from sitegen.scoring.switch.score import SwitchScore

# By what the candidate saved: the heading of a column, or of a chart's axis, that shows `label`.
HEADINGS = {
    "probability": "Probability needed to keep",
    "confidence": "Confidence needed to keep",
    "yes": "Probabilities not kept",
    "level": "Kept within",
    None: "Rule",
}


def keeps_all(switch: SwitchScore, rule: Rule) -> bool:
    shut = rule.band is not None and rule.band[0] == rule.band[1]
    return shut or rule.threshold == switch.sweep[0].threshold


def label(report: Report, switch: SwitchScore, rule: Rule) -> str:
    """A rule as a table or an axis shows it: "0.88", "0.20–0.80", "±0.25" or "Keep all"."""
    if keeps_all(switch, rule):
        return "Keep all"
    if rule.band is None:
        return as_saved(rule.threshold)
    low, high = map(as_saved, rule.band)
    return f"{low}–{high}" if switch.signal == "yes" else f"±{low}"


def kept_answers(report: Report, switch: SwitchScore, rule: Rule) -> str:
    """The same as a phrase, such as "answers with a probability of 0.88 or more"."""
    if keeps_all(switch, rule):
        return "all answers"
    if rule.band is None:
        return f"answers with a {switch.signal} of {as_saved(rule.threshold)} or more"
    low, high = map(as_saved, rule.band)
    if switch.signal == "yes":
        yes = report.names.option[report.question.names[0]]
        return f"answers whose probability of “{yes}” is outside {low} to {high}"
    return f"answers whose unrounded score is within {low} of a whole level"
