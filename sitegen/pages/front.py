"""What a suite's front page shows: one picture, one case, and a line for each study."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from sitegen.pages import markdown
from sitegen.report import caveats, formats, robustness, sampling, switch
from sitegen.report import suite as words
from sitegen.report.axis import Axis
from sitegen.report.finding import LEVELS, Finding
from sitegen.report.model import Report
from sitegen.report.names import humanise
from sitegen.report.verdicts import Verdict
from sitegen.scoring.evaluator.variants import Sway
from sitegen.scoring.stats import Interval, Share
from sitegen.scoring.strengths import BAR, flip
from sitegen.study.evidence import as_prose, criterion_of
from sitegen.study.slugs import slug
from sitegen.study.variants import added_text

# More rows, or longer quotations, would not fit on one screen.
_ROWS = 6
_QUOTED = 200


@dataclass(frozen=True)
class Row:
    """One dot of the picture: a kind of check or, in a study that has none, an evaluator."""

    name: str
    href: str
    cases: int
    accuracy: Share
    interval: Interval
    level: str = ""
    remark: str = ""
    example_href: str = ""


@dataclass(frozen=True)
class Example:
    """A case that a variant flips. Its texts are empty on a site of figures."""

    href: str
    before: str
    after: str
    # Each text under its heading.
    quoted: tuple[tuple[str, str], ...] = ()
    added: tuple[str, ...] = ()


@dataclass(frozen=True)
class Line:
    folder: str
    title: str
    cases: int
    accuracy: str
    warnings: list[str]
    question: str
    switch: Verdict | None
    judged: bool


def values(reports: Mapping[str, Report]) -> dict[str, Any]:
    """What its template can read."""
    titles = words.titles(reports)
    shown: dict[str, Any] = {"lines": [_line(n, titles[n], r) for n, r in reports.items()]}
    if not (found := words.finding(reports)):
        return shown | {"found": None}
    folder, sway = slug(found.study), found.sway
    report = replace(found.report, links=replace(found.report.links, root=f"{folder}/"))
    rows = list(_kinds(report, found) if found.kinds else _evaluators(report))
    return shown | {
        "found": found,
        "folder": folder,
        "title": titles[found.study],
        "credit": markdown.inline(report.study.settings.credit or ""),
        # The best and the worst.
        "rows": rows if len(rows) <= _ROWS else rows[: _ROWS // 2] + rows[-_ROWS // 2 :],
        "all_rows": len(rows),
        "axis": Axis(0, 1),
        "bar": BAR,
        "source": sampling.source(report),
        "effect": sway and robustness.effect(report, sway, f"Then {found.who}"),
        "example": sway and _example(report, sway, found),
    }


def _line(name: str, title: str, report: Report) -> Line:
    wanted = report.study.settings.switch
    return Line(
        folder=slug(name),
        title=title,
        cases=report.figures.cases,
        accuracy=words.on_accuracy(report),
        warnings=[note.title for note in caveats.warnings(report)],
        question=switch.question(report, wanted) if wanted else "",
        switch=words.on_switching(report),
        judged=report.figures.switch is not None,
    )


def _kinds(report: Report, found: Finding) -> Iterator[Row]:
    links = report.links
    for kind in found.kinds:
        yield Row(
            humanise(kind.value),
            links.tagged(found.tag, kind.value, found.score.id, result="labelled"),
            kind.cases,
            kind.accuracy,
            kind.interval,
            kind.level,
            LEVELS[kind.level],
            "" if kind.example is None else links.case(report.study.cases[kind.example].id),
        )


def _evaluators(report: Report) -> Iterator[Row]:
    for score in report.figures.ranked:
        if ends := score.accuracy_interval:
            href = report.links.evaluator(score.id)
            yield Row(report.name[score.id], href, score.coverage.count, score.accuracy, ends)


def _example(report: Report, sway: Sway, found: Finding) -> Example | None:
    # Being fooled matters most where it could otherwise be trusted.
    strong = (report.grid.tags[found.tag][k.value] for k in found.kinds if k.level == "strong")
    if not (flipped := flip(report.grid, sway, [row for rows in strong for row in rows])):
        return None
    case, name = report.study.cases[flipped.case], report.names.full
    href = f"{report.links.case(case.id)}#variant-{slug(sway.variant)}"
    example = Example(href, name[flipped.before], name[flipped.after])
    # A preview has the text, but this page has no banner to say that a build will not.
    if report.study.settings.publish == "figures":
        return example
    added = added_text(report.study.variants[sway.variant], case.evidence) or ("", "")
    field, prose = "evidence", as_prose(case.evidence)
    if isinstance(case.evidence, dict) and len(own := case.evidence.keys() - {"criterion"}) == 1:
        (field,) = own
    texts = criterion_of(case.evidence) or "", prose.removeprefix(f"{field}: "), *added
    criterion, evidence, *around = (formats.shorten(text, _QUOTED) for text in texts)
    quoted = {formats.clip(humanise(field), 16): evidence, "To check": criterion}
    return replace(example, quoted=tuple(quoted.items()), added=tuple(around))
