"""What the case list calls each selection."""

from sitegen.report import formats, shortcuts, weak_spots
from sitegen.report.bands import kept_answers
from sitegen.report.model import Report
from sitegen.report.names import humanise
from sitegen.scoring.selections import Selection
from sitegen.scoring.switch.score import SwitchScore

_FIGURES = {
    "kept": "Kept",
    "decided": "Kept and deciding",
    "handed_on": "Not kept",
    "kept_correct": "Kept and right",
    "kept_abstentions": "Kept and abstaining",
    "kept_agreement": "Kept, and the two agree",
    "accuracy": "Right together",
    "recall": "Caught together",
    "false_clears": "Wrongly cleared together",
}
_VARIANT = {
    "cases": "{who} was asked the variant {name}",
    "changed": "{who} changed an answer under {name}",
    "unsteady": "{who}’s own repeats differ",
    "lost": "{who} catches these less often under {name}",
    "accuracy": "{who} was right under {name}",
    "accuracy_before": "{who} was right without {name}",
    "recall": "{who} caught these under {name}",
    "recall_before": "{who} caught these without {name}",
    "cleared": "{who} missed these outright under {name}",
    "abstained": "{who} abstained under {name}",
    "abstained_before": "{who} abstained without {name}",
    "both": "{who} was right in both orders of {name}",
    "agreement": "{who} gave the same answer in both orders of {name}",
    "first": "{who} picked the first position in an order of {name}",
    "longer": "{who} picked the longer reply in an order of {name}",
    "longer_labels": "The label is the longer reply",
}
_LABELS = {
    "changed": "Labels that people changed",
    "added": "Labels that people added",
}


def title(report: Report, selection: Selection) -> str:
    match selection.name:
        case ("duplicates",):
            return "Duplicate evidence"
        case ("second-look",):
            return "Labels worth a second look"
        case ("labels", str(topic)):
            return _LABELS[topic]
        case ("groups", "false_alarms", _):
            return "Clean groups with a false alarm"
        case ("groups", "let_through", _):
            return "Bad groups let through"
        case ("check", "conflicting labels", _, _):
            return "Copies with different labels"
        case ("check", "copied labels", _, _):
            return "Labels that side with the candidate"
        case ("check", "rare option", _, str(option)):
            return f"Only one of the two says “{report.names.option[option]}”"
        case ("check", "variant", _, str(name)):
            return f"The cases behind the check on “{name}”"
        case ("variant", str(id_), str(name), str(topic)):
            return _VARIANT[topic].format(who=report.name[id_], name=f"“{name}”")
        case ("weak" | "elsewhere" as side, str(id_), feature):
            (spot,) = (s for s in report.figures.weak_spots[id_] if s.feature == feature)
            return f"{'Cases' if side == 'weak' else 'All but the cases'} {weak_spots.which(spot)}"
        case ("original-right", _):
            return "Right by the original label"
        case ("shortcut", feature):
            return shortcuts.cases_with(str(feature))
        case ("gaps", _):
            return f"Cases that lack some {report.names.pass_word}"
        case ("lacks", str(id_)):
            return f"Labelled cases that {report.name[id_]} was never asked"
        case ("right-with-probability", _):
            return "Answered rightly, with a probability"
        case ("false-alarms", _):
            return f"Wrongly called “{report.names.outcome[report.question.positive or '']}”"
        case ("better", str(winner), str(loser)):
            return f"{report.name[winner]} right more often than {report.name[loser]}"
        case ("only", str(winner), str(loser)):
            return f"{report.name[winner]} mostly right, and {report.name[loser]} not"
        case ("probability", _, float(low), float(high)):
            return f"Answered with a probability from {formats.tenths(low, high)}"
        case ("probability-right", _, float(low), float(high)):
            return f"Answered rightly with a probability from {formats.tenths(low, high)}"
    if report.figures.switch and (found := _of_switch(report, report.figures.switch, selection)):
        return found
    raise LookupError(f"The selection {selection.key} has no title.")


def _of_switch(report: Report, switch: SwitchScore, selection: Selection) -> str | None:
    new, old = report.name[switch.candidate], report.name[switch.incumbent]
    match selection.name:
        case ("switch", "differ"):
            return f"{new} and {old} differ at least once"
        case ("switch", "missing"):
            return f"Cases with a missing answer from {new} or {old}"
        case ("switch", "queue"):
            return f"Sent on from {new} to {old} at least once"
        case ("switch", int(step), str(figure)):
            kept = kept_answers(report, switch, switch.sweep[step])
            return f"{_FIGURES[figure]}, keeping {kept} from {new}"
        case ("kind", str(value), "cases"):
            return humanise(value) or "Cases of no kind"
        case ("kind", str(value), str(figure)):
            kind = switch.by_kind[value]
            kept = f"keeping {kept_answers(report, kind, kind.queue_rule)} from {new}"
            return f"{humanise(value) or 'No kind'}: {_FIGURES[figure].lower()}, {kept}"
    return None
