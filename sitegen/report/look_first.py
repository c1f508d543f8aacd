"""Where a reader should look first."""

from statistics import fmean

from sitegen.report import verdicts, weak_spots
from sitegen.report.formats import out_of, percent, plural
from sitegen.report.model import Note, Report
from sitegen.scoring.evaluator.accuracy import Score
from sitegen.scoring.stats import Share


def notes(report: Report) -> list[Note]:
    """The overview's cards: one of each kind at most, on the evaluator that shows it most."""
    scores = _answering(report)
    if not scores or not report.figures.labelled:
        return []
    found = [
        _clears(report),
        _commonest_mistake(report, scores),
        _weakest_label(report),
        _weak_spot(report),
        second_look(report) if report.figures.beats_guessing else None,
    ]
    return [note for note in found if note]


def _answering(report: Report) -> list[Score]:
    """The evaluators with at least one answer. One that only failed would look safe and steady."""
    return [score for score in report.figures.ranked if score.unanswered < score.answers]


def _often(share: Share) -> str:
    if not share.estimated:
        return out_of(share)
    text = percent(share, 0)
    return f"about {text}" if text[0].isdigit() else text


def _of_answers(share: Share) -> str:
    return f"{_often(share)}{' of' * share.estimated} answers"


def _clears(report: Report) -> Note | None:
    question, links = report.question, report.links
    worst = max(report.figures.ranked, key=lambda score: score.false_clear_rate.value or 0)
    if not (question.positive and question.negative and worst.false_clear_rate.of):
        return None
    positive, negative = (report.names.outcome[o] for o in (question.positive, question.negative))
    caught, cleared = links.outcome(question.positive), links.outcome(question.negative)
    if worst.false_clear_rate.count:
        return Note(
            "clears",
            f"{report.name[worst.id]} calls “{positive}” cases “{negative}”",
            f"It did so in {_of_answers(worst.false_clear_rate)} to such cases.",
            links.cases(worst.id, expected=caught, answer=cleared),
        )
    worst = max(report.figures.ranked, key=lambda score: score.false_alarm_rate.value or 0)
    if not worst.false_alarm_rate.count:
        title = f"No “{positive}” case was called “{negative}”"
        return Note("clears", title, "Nor did the opposite happen.", links.cases(expected=caught))
    return Note(
        "clears",
        f"{report.name[worst.id]} calls “{negative}” cases “{positive}”",
        f"It did so in {_of_answers(worst.false_alarm_rate)}. "
        f"No “{positive}” case was ever called “{negative}”.",
        links.cases(worst.id, expected=cleared, answer=caught),
    )


def _commonest_mistake(report: Report, scores: list[Score]) -> Note | None:
    """The lead says so if most mistakes only abstain."""
    found = [(s, s.commonest_mistake) for s in scores if s.commonest_mistake]
    found = [(score, mistake) for score, mistake in found if not mistake.tied]
    if not found or verdicts.mostly_abstentions(report):
        return None
    score, mistake = max(
        found, key=lambda e: (e[1].wrong.value or 0) * (1 - (e[0].accuracy.value or 0))
    )
    return Note(
        "commonest-mistake",
        f"{report.name[score.id]}’s commonest wrong answer",
        verdicts.commonest_mistake(report, score),
        report.links.cases(score.id, answer=mistake.answer, result="wrong"),
    )


def _weakest_label(report: Report) -> Note | None:
    scores = report.figures.ranked
    labels = [
        name for name, cases in report.figures.labels.items() if cases >= verdicts.FEWEST_CASES
    ]
    if len(labels) < 2:
        return None

    def asked(label: str) -> dict[str, Share]:
        return {s.id: s.by_option[label].accuracy for s in scores if s.by_option[label].cases}

    label = min(labels, key=lambda n: fmean([s.value or 0 for s in asked(n).values()] or [1]))
    shares = asked(label)
    if all(share.value == 1 for share in shares.values()):
        return None
    ordered = sorted(shares, key=lambda id_: shares[id_].value or 0)
    wrong = {s.id: s.by_option[label].mistakes for s in scores}
    counts = [f"{_often(wrong[id_])} for {report.name[id_]}" for id_ in ordered[:3]]
    which = ", from the three weakest" if len(ordered) > 3 else ""
    return Note(
        "hardest-label",
        f"The hardest label: “{report.names.full[label]}”",
        f"Wrong answers{which}: {', '.join(counts)}.",
        report.links.cases(expected=label, result="wrong"),
    )


def _weak_spot(report: Report) -> Note | None:
    found = [(id_, spot) for id_, spots in report.figures.weak_spots.items() for spot in spots]
    if not found:
        return None
    id_, spot = min(found, key=lambda each: each[1].p)
    return Note(
        "weak-spot",
        f"{report.name[id_]} is weak on cases {weak_spots.which(spot)}",
        weak_spots.rates(spot),
        report.links.selection("weak", id_, spot.feature, evaluator=id_, result="wrong"),
    )


def second_look(report: Report) -> Note | None:
    """A note on the labels that every evaluator disputes, if there are any."""
    if not (look := report.figures.second_look):
        return None
    count = report.selections["second-look",].count
    title = f"{plural(count, 'label')} worth a second look"
    text = "Every evaluator’s majority answer is the same, and is not the label."
    if look.abstentions == count:
        text = "Every evaluator mostly abstains: the evidence may be too thin."
    if look.without.cases:
        ranking = "stands" if look.same_order and look.same_verdicts else "changes"
        text += f" Without {'it' if count == 1 else 'them'} the ranking {ranking}."
    if not report.figures.beats_guessing:
        title = f"{plural(count, 'label')} that every evaluator disputes"
        text = "No evaluator is clearly better than guessing, so that says little about them."
    href = report.links.selection("second-look")
    return Note("second-look", title, text, href)
