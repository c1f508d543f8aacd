"""What one study shows of one evaluator: the kinds of check that it can do, and what fools it."""

from dataclasses import dataclass
from typing import Self

from sitegen.report import formats, robustness
from sitegen.report.model import Report
from sitegen.report.names import humanise
from sitegen.report.verdicts import Verdict
from sitegen.scoring.evaluator.accuracy import Score
from sitegen.scoring.evaluator.variants import Sway
from sitegen.scoring.strengths import Level, Strength, fools, strengths

LEVELS: dict[Level, str] = {
    "strong": "Usually right",
    "weak": "Often wrong",
    "guessing": "Guessing may do as well",
    "unsure": "Not clear",
}


@dataclass(frozen=True)
class Finding:
    # The study's name in its suite.
    study: str
    report: Report
    score: Score
    tag: str
    kinds: list[Strength]
    # The variant that clearly harms it most.
    sway: Sway | None

    @classmethod
    def of(cls, study: str, report: Report) -> Self | None:
        """About the candidate, or else the most accurate. None if nothing is scored."""
        figures, wanted = report.figures, report.study.settings.switch
        scored = [score for score in figures.ranked if score.accuracy_interval]
        if not scored:
            return None
        score = next((each for each in scored if wanted and each.id == wanted.candidate), scored[0])
        tag = (wanted and wanted.by) or "kind"
        sway = next((s for s in figures.sways if s.evaluator == score.id and fools(s)), None)
        return cls(study, report, score, tag, strengths(report.grid, score, tag), sway)

    @property
    def who(self) -> str:
        return self.report.name[self.score.id]

    def verdict(self, title: str) -> Verdict | None:
        """None unless it is clearly strong on one kind and clearly weak on another."""
        strong, weak = self._named("strong"), self._named("weak")
        if not (strong and weak):
            return None
        headline = f"{self.who} is usually right on {strong}, but often wrong on {weak}."
        if self.sway:
            cause = robustness.cause(self.report.study.variants[self.sway.variant])
            headline += f" {cause.capitalize()} can fool it."
        cases = formats.plural(self.score.coverage.count, "labelled case")
        return Verdict(headline, f"That is from {cases} in “{formats.clip(title)}”.")

    def _named(self, level: Level) -> str:
        values = [kind.value for kind in self.kinds if kind.level == level]
        return formats.listed(list(map(_in_a_sentence, values)), 3) if values else ""


def _in_a_sentence(value: str) -> str:
    short = formats.clip(value)
    return humanise(short).lower() if humanise(short) != short else f"“{short}”"
