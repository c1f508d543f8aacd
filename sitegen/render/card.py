"""The picture shown when someone shares a link."""

import textwrap

from sitegen.render import palette, verdicts, words
from sitegen.render.report import Report
from sitegen.render.scoreboard import Axis
from sitegen.render.theme import environment

_MOST_ROWS = 4


def card_svg(report: Report) -> str:
    scores = [score for score in report.figures.ranked[:_MOST_ROWS] if score.accuracy_interval]
    verdict = words.printable(str(verdicts.overall(report)))
    return (
        environment()
        .get_template("card.svg")
        .render(
            title=words.shorten(words.printable(report.study.settings.title), 38),
            scale=verdicts.scale(report),
            lines=textwrap.wrap(verdict, 74, max_lines=3, placeholder="…"),
            rows=[(words.shorten(words.printable(report.name[s.id]), 20), s) for s in scores],
            axis=Axis.of_accuracy(score.accuracy_interval for score in scores),
            palette=palette,
        )
    )
