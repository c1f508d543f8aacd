"""Sentences about an import: what was read, and how our figures differ from the other tool's."""

from collections import Counter
from collections.abc import Iterator

from sitegen.errors import plural
from sitegen.importers.common import listed
from sitegen.importers.source import Source
from sitegen.study.model import Answer, Study


def passes(answers: list[Answer]) -> int:
    return len({answer.pass_ for answer in answers})


def _labels(study: Study) -> dict[str, str]:
    return {case.id: case.expected for case in study.cases if case.expected is not None}


def _right(answers: list[Answer], labels: dict[str, str]) -> tuple[int, int]:
    """Right answers, and all that were due."""
    right = sum(a.answer is not None and a.answer == labels.get(a.case) for a in answers)
    return right, passes(answers) * len(labels)


def contents(study: Study) -> Iterator[str]:
    question, labels = study.question, _labels(study)
    yield (
        f"Read {plural(len(study.cases), 'case')} and {plural(len(study.answers), 'answer')} "
        f"from {plural(len(study.evaluators), 'evaluator')}."
    )
    order = {"choice": "Options", "noul": "Yes, then no", "score": "Levels, lowest first"}
    yield f"{order[question.type]}: {listed(question.names, 12)}."
    if tags := sorted({name for case in study.cases for name in case.tags}):
        yield f"Tags: {listed(tags)}."
    if unlabelled := len(study.cases) - len(labels):
        yield f"Without a label, and so out of every accuracy: {plural(unlabelled, 'case')}."
    for id_, evaluator in study.evaluators.items():
        answers = study.answers_of.get(id_, [])
        right, due = _right(answers, labels)
        parts = [plural(passes(answers), "pass")]
        if due:
            parts.append(f"{right:,} of {due:,} right ({right / due:.1%})")
        if errors := sum(answer.answer is None for answer in answers):
            parts.append(f"{errors:,} unanswered")
        if gaps := passes(answers) * len(study.cases) - len(answers):
            parts.append(f"{gaps:,} missing, which count as unanswered (incomplete = true)")
        yield f"  {evaluator.title}: {', '.join(parts)}"


def differences(source: Source, study: Study) -> Iterator[str]:
    if not source.reported:
        return
    labels, tool = _labels(study), source.tool
    passed = {(r["evaluator"], r["case"], r["pass"]): r.get("passed") for r in source.rows()}
    agreed = []
    for id_, theirs in sorted(source.reported.items()):
        answers = study.answers_of.get(id_, [])
        right, due = _right(answers, labels)
        if not due:
            continue
        name = study.evaluators[id_].title
        if abs(right / due - theirs) < 0.0005:
            agreed.append(name)
            continue
        tally = Counter(_difference(a, labels, passed[id_, a.case, a.pass_]) for a in answers)
        tally["lacks {}, counted here as unanswered"] = due - sum(a.case in labels for a in answers)
        reasons = [why.format(plural(n, "answer")) for why, n in tally.items() if why and n]
        why = "; and it ".join(reasons) or "combines repeats or partial credit in its own way"
        yield f"{tool} reports {theirs:.1%} for {name}, against {right / due:.1%} here: it {why}."
    if agreed:
        yield f"{tool} reports the same accuracy for {', '.join(agreed)}."


def _difference(answer: Answer, labels: dict[str, str], passed: bool | None) -> str | None:
    if answer.case not in labels:
        return None if passed is None else "scores {} to cases that have no label here"
    right = answer.answer == labels[answer.case]
    if passed is None:
        return None if answer.answer else "drops {} that ended in an error, counted here as wrong"
    if passed == right:
        return None
    if right:
        return "fails {} naming the expected option, for spelling or on another check"
    return "accepts {} that did not give exactly the expected option"


def suggestions(study: Study) -> Iterator[str]:
    """What each flag that was left out would add."""
    question = study.question
    if question.positive is None:
        yield "--positive OPTION, the one to catch, would add recall and precision."
    if question.positive is None or question.negative is None:
        yield "--negative OPTION, with --positive, would add false clears and false alarms."
    if question.abstain is None and len(question.outcomes) > 2 and question.type == "choice":
        yield "--abstain OPTION would count declining to decide apart from wrong decisions."
    if study.settings.switch is None and len(study.evaluators) > 1:
        yield (
            "--candidate ID --incumbent ID would add switch.html: a verdict on switching, "
            "a threshold sweep and a review queue."
        )
