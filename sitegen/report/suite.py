"""A suite's headline and its line on each study. Nothing is pooled."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from sitegen.report import formats, headlines, switch
from sitegen.report.finding import Finding
from sitegen.report.model import Report
from sitegen.report.summary import summary
from sitegen.report.verdicts import AT_CHANCE, Verdict, overall
from sitegen.study.settings import FORMAT
from sitegen.study.suite import Suite


def titles(reports: Mapping[str, Report]) -> dict[str, str]:
    """Each study's title by its name, with that name if two are alike."""
    given = {name: report.study.settings.title for name, report in reports.items()}
    uses = Counter(given.values())
    return {name: text if uses[text] == 1 else f"{text} ({name})" for name, text in given.items()}


def finding(reports: Mapping[str, Report]) -> Finding | None:
    """That of the first study with a score."""
    return next(filter(None, (Finding.of(*each) for each in reports.items())), None)


def headline(reports: Mapping[str, Report]) -> Verdict:
    """The go-aheads if there are any, else the finding, else why not or who leads."""
    kinds = list(_kinds(reports))
    refused = not any(kind.go_ahead for kind in kinds)
    first = finding(reports) if refused else None
    if first and (found := first.verdict(titles(reports)[first.study])):
        return found
    if all(kind.headline == headlines.NOT_JUDGED for kind in kinds):
        return _leader(reports)
    found = headlines.across(kinds)
    if refused and all(report.figures.at_chance for report in reports.values()):
        return Verdict(AT_CHANCE, str(found) if len(kinds) > 1 else found.headline)
    return found


def suite_summary(suite: Suite, reports: Mapping[str, Report]) -> dict[str, Any]:
    """The headline, and each study's summary.json by its name."""
    return {
        "format": FORMAT,
        "title": suite.settings.title,
        "headline": str(headline(reports)),
        "studies": {name: summary(each.figures, each.findings) for name, each in reports.items()},
    }


def on_accuracy(report: Report) -> str:
    """A study's result, in one sentence."""
    if report.figures.at_chance:
        return AT_CHANCE
    text, ranked = overall(report).headline, report.figures.ranked
    if len(report.figures.standing.leaders) > 1:
        best = f"{report.name[ranked[0].id]} scored {formats.percent(ranked[0].accuracy)}"
        return f"{best}, with no clear lead."
    return text


def on_switching(report: Report) -> Verdict | None:
    """None if the study names no switch."""
    if (wanted := report.study.settings.switch) is None:
        return None
    if report.figures.switch:
        return switch.lead(report, report.figures.switch)
    both = wanted.candidate, wanted.incumbent
    if lacking := [report.name[id_] for id_ in both if id_ not in report.figures.evaluators]:
        verb = "is" if len(lacking) == 1 else "are"
        return Verdict(headlines.NOT_JUDGED, f"{formats.listed(lacking)} {verb} not recorded.")
    return Verdict(headlines.NOT_JUDGED, "They have answered no case in common.")


def _kinds(reports: Mapping[str, Report]) -> Iterator[headlines.Kind]:
    """A study that is not split by kind is one kind."""
    split = {
        name: whole.by_kind for name, each in reports.items() if (whole := each.figures.switch)
    }
    several = sum(map(bool, split.values())) > 1
    for name, title in titles(reports).items():
        report = reports[name]
        wanted = report.study.settings.switch
        if not (wanted and wanted.by and split.get(name)):
            yield switch.as_kind(report, formats.clip(title), report.figures.switch)
            continue
        for value, score in split[name].items():
            kind = formats.clip(switch.kind_name(wanted.by, value))
            yield switch.as_kind(report, kind + f" in {formats.clip(title)}" * several, score)


def _leader(reports: Mapping[str, Report]) -> Verdict:
    first, *others = reports.values()
    if not others:
        return overall(first)
    leader, *rivals = {_sole_leader(report) for report in reports.values()}
    detail = "No switch from one evaluator to another is judged."
    if leader and not rivals:
        return Verdict(f"{leader[1]} was right most often in every study.", detail)
    return Verdict("No evaluator is clearly ahead in every study.", detail)


def _sole_leader(report: Report) -> tuple[str, str] | None:
    """The id and name of an evaluator that is ahead of all the others by more than chance."""
    standing = report.figures.standing
    if len(standing.leaders) != 1 or len(standing.accuracy) == 1 or standing.undecided:
        return None
    return standing.leaders[0], report.name[standing.leaders[0]]
