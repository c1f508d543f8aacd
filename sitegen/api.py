"""Load, check, score and build: the steps in order, for the command line and for notebooks.

Each function imports what it needs when called, so that a build can start its charts first.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sitegen.errors import Problem, StudyError
from sitegen.study.memory import collector_paused

if TYPE_CHECKING:
    from sitegen.output.build import Site
    from sitegen.report.model import Report
    from sitegen.study.memo import Memo
    from sitegen.study.model import Study
    from sitegen.study.suite import Suite

Folder = str | PathLike[str]


@dataclass(frozen=True)
class Check:
    """`problems` stop a build. `advice` is about wording, and does not."""

    study: Study | None
    problems: list[Problem]
    advice: list[Problem]
    # For a suite, whose `study` is None: each study's own result, by name.
    studies: dict[str, Check] = field(default_factory=dict)
    # The emails and home paths that a build would publish.
    notices: list[Problem] = field(default_factory=list)


def suite_at(source: Folder | Study) -> Suite | None:
    """The suite in a folder that has a suite.toml, and otherwise None."""
    from sitegen.study.suite import read_suite

    return read_suite(Path(source)) if isinstance(source, str | PathLike) else None


@collector_paused()
def _audited(source: Folder | Study, memo: Memo | None = None) -> tuple[Study, list[Problem]]:
    from sitegen.audit.blocking import blocking_problems
    from sitegen.study.load import read_study
    from sitegen.study.model import Study

    problems: list[Problem] = []
    study = source if isinstance(source, Study) else read_study(Path(source), problems, memo)
    return study, problems + blocking_problems(study, memo)


def load(source: Folder | Study, *, memo: Memo | None = None) -> Study:
    """A study that is fit to build. Raises StudyError with every problem otherwise."""
    study, problems = _audited(source, memo)
    if problems:
        raise StudyError(*problems)
    return study


def check(source: Folder | Study) -> Check:
    """Every problem, without raising."""
    from sitegen.audit.personal import personal_details
    from sitegen.audit.wording import wording_advice
    from sitegen.study.suite import within

    try:
        if suite := suite_at(source):
            each = suite.each(check)
            problems = [within(name, p) for name, one in each.items() for p in one.problems]
            advice = [within(name, p) for name, one in each.items() for p in one.advice]
            notices = [within(name, p) for name, one in each.items() for p in one.notices]
            return Check(None, problems, advice, each, notices)
        study, problems = _audited(source)
    except StudyError as error:
        return Check(None, list(error.problems), [])
    return Check(study, problems, list(wording_advice(study)), notices=personal_details(study))


@collector_paused()
def report(study: Study) -> Report:
    """The figures and findings of a study that has passed `load` or `check`."""
    from sitegen.audit.findings import examine
    from sitegen.report.model import Report
    from sitegen.scoring.figures import score_study

    return Report.of(score_study(study), examine(study))


@collector_paused()
def public_report(study: Study) -> Report:
    """What a build publishes. With `publish = "figures"`, no case's text can be reached from it."""
    from sitegen.audit.findings import examine
    from sitegen.audit.withheld import withheld_findings
    from sitegen.report.model import Report
    from sitegen.scoring.figures import score_study
    from sitegen.scoring.frame import Frame
    from sitegen.study.stand_ins import StandIns
    from sitegen.study.withheld import withheld

    if study.settings.publish == "everything":
        return report(study)
    names = StandIns(study)
    figures = score_study(withheld(study, names), Frame.of(study.cases, study.settings))
    return Report.of(figures, withheld_findings(examine(study), names))


def reports(suite: Suite) -> dict[str, Report]:
    """Each study's report, by name. None is scored unless all are fit to build."""
    return {name: report(study) for name, study in suite.each(load).items()}


def score(source: Folder | Study) -> dict[str, Any]:
    """Every figure, as in summary.json. A suite has those of each study under "studies"."""
    from sitegen.report.suite import suite_summary
    from sitegen.report.summary import summary

    if suite := suite_at(source):
        return suite_summary(suite, reports(suite))
    scored = report(load(source))
    return summary(scored.figures, scored.findings)


@collector_paused()
def build(
    source: Folder | Study,
    out: Folder = "site",
    *,
    base_url: str | None = None,
    links: Mapping[str, str] | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Site:
    """Check, score and render. `links` maps the labels of related sites to their addresses."""
    from sitegen.charts.engine import engine

    # It takes as long to start as the rest of a small build.
    engine()

    from sitegen.audit.personal import personal_details
    from sitegen.output.ahead import scored
    from sitegen.output.build import render_site, render_suite
    from sitegen.output.folder import require_apart
    from sitegen.pages.publication import Publication
    from sitegen.study.suite import within

    publication = Publication(base_url, tuple((links or {}).items()))
    if suite := suite_at(source):
        require_apart(suite.folder, Path(out))
        studies = suite.each(load)
        public = {name: public_report(study) for name, study in studies.items()}
        site = render_suite(_public_suite(suite, studies), public, Path(out), publication, progress)
        notices = [within(name, p) for name, one in studies.items() for p in personal_details(one)]
        return replace(site, notices=notices)
    study = load(source)
    if study.folder is not None:
        require_apart(study.folder, Path(out))
    site = render_site(*scored(study, public_report), Path(out), publication, progress)
    return replace(site, notices=personal_details(study))


def _public_suite(suite: Suite, studies: Mapping[str, Study]) -> Suite:
    """With the withheld cases that its own text names under their numbers."""
    from sitegen.study.slugs import slug
    from sitegen.study.stand_ins import StandIns
    from sitegen.study.withheld import with_ids_numbered

    for name, study in studies.items():
        if study.settings.publish != "everything":
            names, folder = StandIns(study), f"{slug(name)}/"
            intro = suite.intro and names.prose(suite.intro, folder)
            settings = with_ids_numbered(suite.settings, names, folder)
            suite = replace(suite, intro=intro, settings=settings)
    return suite


def freeze(folder: Folder) -> str | dict[str, str]:
    """Writes study.lock, and returns the corpus hash or, for a suite, each study's by name."""
    from sitegen.study import lock
    from sitegen.study.load import read_study

    def freezable(study_folder: Path) -> Study:
        problems: list[Problem] = []
        study = read_study(study_folder, problems)
        if problems:
            raise StudyError(*problems)
        lock.renewed(study)
        return study

    def frozen(study: Study, study_folder: Path) -> str:
        return lock.corpus_hash(lock.freeze(study, study_folder))

    if suite := suite_at(folder):
        studies = suite.each(freezable)
        return {name: frozen(study, suite.folder / name) for name, study in studies.items()}
    return frozen(freezable(Path(folder)), Path(folder))
