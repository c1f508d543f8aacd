"""Where a reader should look first."""

from statistics import fmean

from sitegen.report import calibration, verdicts, weak_spots
from sitegen.report.formats import out_of, plural
from sitegen.report.model import Note, Report
from sitegen.scoring.evaluator.accuracy import Score
from sitegen.scoring.stats import Share

_FEWEST_CASES = 3


def notes(report: Report) -> list[Note]:
    """The overview's cards: one of each kind at most, on the evaluator that shows it most."""
    scores = _answering(report)
    if not scores or not report.figures.labelled:
        return []
    by_mistake = max(
        scores, key=lambda s: s.commonest_mistake.wrong.count if s.commonest_mistake else 0
    )
    found = [
        _clears(report),
        _commonest_mistake(report, by_mistake),
        _weakest_label(report),
        _weak_spot(report),
        _steady(report),
        second_look(report) if report.figures.beats_guessing else None,
        _probabilities(report),
    ]
    return [note for note in found if note]


def _answering(report: Report) -> list[Score]:
    """The evaluators with at least one answer. One that only failed would look safe and steady."""
    return [score for score in report.figures.ranked if score.unanswered < score.answers]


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
            f"It did so in {out_of(worst.false_clear_rate)} answers to such cases.",
            links.cases(worst.id, expected=caught, answer=cleared),
        )
    title = f"No “{positive}” case was called “{negative}”"
    # Which mistake hurts depends on the reader, so good news never stands alone.
    worst = max(report.figures.ranked, key=lambda score: score.false_alarm_rate.value or 0)
    if not worst.false_alarm_rate.count:
        return Note("clears", title, "Nor did the opposite happen.", links.cases(expected=caught))
    opposite = f"“{negative}” cases “{positive}” in {out_of(worst.false_alarm_rate)} answers"
    href = links.cases(worst.id, expected=cleared, answer=caught)
    return Note("clears", title, f"But {report.name[worst.id]} called {opposite}.", href)


def _commonest_mistake(report: Report, score: Score) -> Note | None:
    if not score.commonest_mistake:
        return None
    return Note(
        "commonest-mistake",
        f"{report.name[score.id]}’s commonest wrong answer",
        verdicts.commonest_mistake(report, score),
        report.links.cases(score.id, answer=score.commonest_mistake.answer, result="wrong"),
    )


def _weakest_label(report: Report) -> Note | None:
    scores = report.figures.ranked
    labels = [name for name, cases in report.figures.labels.items() if cases >= _FEWEST_CASES]
    if len(labels) < 2:
        return None

    def asked(label: str) -> dict[str, Share]:
        return {s.id: s.by_option[label].accuracy for s in scores if s.by_option[label].cases}

    label = min(labels, key=lambda n: fmean([s.value or 0 for s in asked(n).values()] or [1]))
    shares = asked(label)
    if all(share.value == 1 for share in shares.values()):
        return None
    ordered = sorted(shares, key=lambda id_: shares[id_].value or 0)
    counts = [f"{out_of(shares[id_])} for {report.name[id_]}" for id_ in ordered[:3]]
    which = ", from the three weakest" if len(ordered) > 3 else ""
    return Note(
        "hardest-label",
        f"The hardest label: “{report.names.full[label]}”",
        f"Right answers{which}: {', '.join(counts)}.",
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


def _steady(report: Report) -> Note | None:
    repeated = [score for score in _answering(report) if score.unstable_cases is not None]
    worst = max(
        repeated, key=lambda s: s.always_wrong_cases - (s.unstable_cases or 0), default=None
    )
    if worst is None or worst.always_wrong_cases <= (worst.unstable_cases or 0):
        return None
    changes = (
        f"changes its answer on only {plural(worst.unstable_cases, 'case')}"
        if worst.unstable_cases
        else "never changes its answer"
    )
    return Note(
        "steady",
        "Steady is not the same as right",
        f"{report.name[worst.id]} {changes}, but is wrong in every pass "
        f"on {plural(worst.always_wrong_cases, 'case')}.",
        report.links.cases(worst.id, result="always-wrong"),
    )


def second_look(report: Report) -> Note | None:
    """A note on the labels that every evaluator disputes, if there are any."""
    if not (look := report.figures.second_look):
        return None
    count = report.selections["second-look",].count
    title = f"{plural(count, 'label')} worth a second look"
    text = "Every evaluator’s majority answer is the same, and is not the label."
    if look.abstentions == count:
        text = "Every evaluator mostly abstains, so the evidence may not decide the label."
    if look.without.cases:
        ranking = "stands" if look.same_order and look.same_verdicts else "changes"
        text += f" Without {'it' if count == 1 else 'them'} the ranking {ranking}."
    if not report.figures.beats_guessing:
        title = f"{plural(count, 'label')} that every evaluator disputes"
        text = "No evaluator is clearly better than guessing, so that says little about them."
    href = report.links.selection("second-look")
    return Note("second-look", title, text, href)


def _probabilities(report: Report) -> Note | None:
    judged = [(s, s.probabilities) for s in report.figures.ranked if s.probabilities]
    if not judged or not (figures := judged[0][1]).bins:
        return None
    score = judged[0][0]
    return Note(
        "probabilities",
        f"Can {report.name[score.id]}’s probabilities be trusted?",
        calibration.summary(report, score),
        f"{report.links.evaluator(score.id)}#probabilities",
        "See the chart" if len(figures.bins) > 1 else "See the figures",
    )
