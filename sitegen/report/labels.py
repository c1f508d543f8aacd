"""What people have done to the labels, in words."""

from collections.abc import Iterable, Iterator

from sitegen.report import switch
from sitegen.report.formats import clip, listed, plural
from sitegen.report.model import Note, Report
from sitegen.scoring.labels.relabelling import Original
from sitegen.study.labels import Sought, outdated_labels

SOUGHT: dict[Sought, str] = {
    "unsure": "A grader was unsure",
    "disagreement": "The graders disagree",
    "spot check": "Random spot check",
    "proposed": "Proposed by a reader",
    "disputed": "The labellers are tied",
}


def label_text(report: Report, index: int) -> str:
    """A case's label as lists show it."""
    if (label := report.study.cases[index].expected) is None:
        return "No label yet"
    return report.names.full[label]


def names_of(people: Iterable[str]) -> str:
    return listed([clip(name) for name in sorted(set(people))])


def warnings(report: Report) -> Iterator[Note]:
    """That labels have changed or are disputed, by whom, and whether the findings hold."""
    study, original = report.study, report.figures.relabelling.original
    if outdated := len(outdated_labels(study.labels)):
        text = (
            "The evidence or the options have changed since. If the labels still hold, run "
            "`sitegen label` on labels.jsonl with --despite-changes."
        )
        yield Note("outdated", f"{plural(outdated, 'label')} kept, but not counted.", text)
    if not original:
        return
    done = {"changed": study.changed, "added": study.newly_labelled, "disputed": study.disputed}
    (verb, count), *rest = [(verb, len(ids)) for verb, ids in done.items() if ids]
    parts = [f"{plural(count, 'label')} {verb}", *(f"{n:,} {verb}" for verb, n in rest)]
    people = names_of(
        name
        for ids in done.values()
        for review in map(study.reviews.__getitem__, ids)
        for name, each in review.latest.items()
        if review.majority in (each.label, None)
    )
    title, text = f"{listed(parts)} by {people}.", " ".join(holds(report, original))
    yield Note("relabelled", title, text, "index.html#labels", "See both ways")


def kind_verdicts(report: Report, original: Original) -> dict[str, tuple[str, str]]:
    """By name, each kind whose verdict has changed: its headline today, and originally."""
    today, then, wanted = report.figures.switch, original.switch, report.study.settings.switch
    if not (today and then and wanted):
        return {}
    return {
        switch.kind_name(wanted.by or "", value): (
            switch.headline(today.by_kind[value]),
            switch.headline(then.by_kind[value]),
        )
        for value in original.changed_kinds
    }


def holds(report: Report, original: Original) -> Iterator[str]:
    """Sentences on whether the ranking and the switch verdict are as under the original labels."""
    name, today = report.name, report.figures.switch
    if not original.same_ranking:
        order = ", then ".join(name[id_] for id_ in original.ranking)
        yield f"The ranking does not hold: on the original labels it is {order or 'empty'}."
    elif not original.same_leaders:
        top = listed([name[id_] for id_ in original.leaders])
        lead = "are too close to call" if len(original.leaders) > 1 else "is clearly ahead"
        yield f"The ranking holds, but the verdict does not: on the original labels {top} {lead}."
    elif len(original.ranking) > 1:
        yield "The ranking holds."
    if not (today and original.switch):
        return
    if not original.same_verdict:
        then = switch.headline(original.switch)
        yield f"The switch verdict does not hold: on the original labels it is “{then}”"
    elif not original.changed_kinds:
        yield "The switch verdict holds."
    if kinds := kind_verdicts(report, original):
        yield f"The switch verdict changes for {listed(list(kinds))}."
