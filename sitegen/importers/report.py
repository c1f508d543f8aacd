"""Sentences about an import: what was read, and what the site will make public."""

from collections.abc import Iterator

from sitegen.errors import plural, quote
from sitegen.importers.common import listed
from sitegen.redaction import redact
from sitegen.study.model import Answer, Study

_RECENT_RUNS = 3
_SAID = {"rationale": "rationales", "raw": "raw outputs", "error": "errors", "model": "model names"}
_SPENT = {"wall_ms": "times", "model_ms": "times", "input_tokens": "tokens", "cost_usd": "costs"}


def contents(study: Study) -> Iterator[str]:
    """Plain counts, so that a misreading shows. The site's figures weigh cases, not answers."""
    question, outcome = study.question, study.question.outcome_of
    label = {case.id: outcome[case.expected] for case in study.cases if case.expected}

    def counts(rows: list[Answer]) -> str:
        line = f"{plural(len(rows), 'answer')} to {plural(len({a.case for a in rows}), 'case')}"
        if errors := sum(answer.answer is None for answer in rows):
            line += f", {errors:,} unanswered"
        if right := [outcome.get(a.answer or "") == label[a.case] for a in rows if a.case in label]:
            hits, total = sum(right), len(right)
            line += f"; {hits:,} of {total:,} match the label ({hits / total:.1%})"
        return line

    cases, answers = plural(len(study.cases), "case"), plural(len(study.saved), "answer")
    yield f"The study has {cases} and {answers}."
    for id_, evaluator in study.evaluators.items():
        runs = study.runs.get(id_, [])
        yield from [f"  {evaluator.title}: no answers"] * (not runs)
        for run in runs[-_RECENT_RUNS:]:
            when = f", run {run.name}" if run.name else ""
            yield f"  {evaluator.title}{when}: {counts(run.answers)}"
            yield from (
                f"    variant {name}: {counts(rows)}" for name, rows in run.variants.items()
            )
    order = {"choice": "Options", "noul": "Yes, then no", "score": "Levels, lowest first"}
    yield f"{order[question.type]}: {listed(question.names, 12)}."
    if not any(case.evidence for case in study.cases):
        yield "No case has evidence. To show what was judged, import with --column evidence=NAME."
    if study.labellers:
        yield f"Labellers: {listed(study.labellers)}. Their majority is the label."
    if unlabelled := sum(case.expected is None for case in study.cases):
        yield f"Without a label, and so out of every accuracy: {plural(unlabelled, 'case')}."


def sampling(study: Study, old: Study | None) -> Iterator[str]:
    """How much the labels in these files will count for."""
    if groups := {case.group for case in study.cases} - {None}:
        yield f"Read {plural(len(groups), 'group')} of cases. Each counts as one piece of evidence."
    labelled = {label.case for label in study.labels} | {c.id for c in study.cases if c.expected}
    if not labelled - {case.id for case in (old.cases if old else ()) if case.expected}:
        return
    if study.settings.sample == "random":
        yield "Took the labelled cases as a random sample of real work, so they speak for the rest."
    else:
        yield (
            "Took the labelled cases as chosen, so they earn no go-ahead alone; pass --sample "
            "random if chance picked them from real work."
        )


def suggestions(study: Study) -> Iterator[str]:
    """What each flag that was left out would add."""
    question = study.question
    if not question.instructions:
        yield "--instructions TEXT would show on each case's page what the evaluators were asked."
    if question.positive is None or question.negative is None:
        yield "--positive OPTION --negative OPTION would add recall, precision and false alarms."
    if question.abstain is None and len(question.outcomes) > 2 and question.type == "choice":
        yield "--abstain OPTION would count declining to decide apart from wrong decisions."
    if study.settings.switch is None and len(study.evaluators) > 1:
        yield "--candidate ID --incumbent ID would add a verdict on switching, and a review queue."


def public(study: Study) -> Iterator[str]:
    if study.settings.publish == "figures":
        yield 'The site will hold no case\'s text, since publish is "figures".'
        return
    yield "The site will make public:"
    label = ", and its label" * any(case.expected for case in study.cases)
    yield f"  every case's id, such as {quote(redact(study.cases[0].id))}{label}"
    if study.labels:
        yield "  who gave each label"
    if evidence := [case.evidence for case in study.cases if case.evidence]:
        fields = [name for each in evidence if isinstance(each, dict) for name in each]
        sample = listed(fields, 12) or quote(redact(str(evidence[0])))
        yield f"  all evidence, unaltered, with any prompts in it, such as {sample}"
        yield '    (to withhold it, put publish = "figures" at the top of study.toml)'
    if tags := sorted({name for case in study.cases for name in case.tags}):
        yield f"  the tags {listed(tags, 20)}"
    if notes := [case.note for case in study.cases if case.note]:
        yield f"  {plural(len(notes), 'note')} on cases, such as {quote(redact(notes[0]))}"
    if study.question.instructions:
        yield f"  the question's prompt, {quote(study.question.instructions)}"
    held = (w for f, w in (_SAID | _SPENT).items() if any(getattr(a, f) for a in study.answers))
    more = ", ".join(dict.fromkeys(held))
    yield f"  every answer and its evaluator's name{f', with the {more}' if more else ''}"
