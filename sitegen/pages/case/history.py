"""On a case's page: which run its answers are from, in what words, and how they have changed."""

from collections.abc import Iterator
from itertools import pairwise

from markupsafe import Markup

from sitegen.pages.context import Context
from sitegen.pages.marks import css_class
from sitegen.report import history
from sitegen.report.formats import plural
from sitegen.scoring.evaluator.history import Course
from sitegen.scoring.kinds import Kind

# Every run counts in the words, but a mark for each would grow every page without end.
_MARKS = 12
_CLASSES = [css_class(kind) for kind in Kind]


class CaseHistory:
    def __init__(self, context: Context) -> None:
        self._report = report = context.below
        self._answers = [f"“{name}”" for name in report.names.option.values()]
        self._answers.append("No steady answer")
        self._courses = [(c, self._opening(c)) for c in report.figures.history.courses.values()]

    def _opening(self, course: Course) -> Markup:
        run = history.shown(self._report, course)
        if course.followed:
            run = Markup("<a href=../{}>{}</a>").format(history.PATH, run)
        return Markup("<b>{}</b>: {}.").format(history.name(self._report, course), run)

    def of(self, index: int) -> Markup:
        lines = (Markup(" ").join([opening, *self._rest(c, index)]) for c, opening in self._courses)
        return Markup().join(Markup('<p class="sub history">{}</p>').format(line) for line in lines)

    def _rest(self, course: Course, index: int) -> Iterator[str]:
        study, kinds = self._report.study, course.kinds[index].tolist()
        steps = zip(course.answers[index].tolist(), course.steps, kinds, strict=True)
        given = [(answer, step) for answer, step, kind in steps if kind != Kind.MISSING]
        if len(given) > 1:
            marks = "".join(f"<i class={_CLASSES[kind]}></i>" for kind in kinds[-_MARKS:])
            yield Markup(f"<span class=m style=--size:11px aria-hidden=true>{marks}</span>")
            changes = [(old, step) for (old, _), (new, step) in pairwise(given) if old != new]
            now, runs = self._answers[given[-1][0]], plural(len(given), "run")
            if changes:
                (old, step), count = changes[-1], plural(len(changes), "change")
                before = self._answers[old].replace("No steady", "no steady", old < 0)
                yield f"{now} since {step.saved.date}, and {before} before: {count} in {runs}."
            else:
                yield f"{now} in all {runs}."
        if run := study.run_of(course.id, study.latest_run(course.id)):
            if (words := run.wording.criteria.get(study.cases[index].id)) is not None:
                yield f"This run’s criterion: “{words}”"
            if (words := run.wording.instructions) is not None and course.followed:
                link = Markup('It had <a href="../{}#wording">its own instructions</a>.')
                yield link.format(history.path(run))
            elif words is not None:
                yield f"This run’s instructions: “{words}”"
