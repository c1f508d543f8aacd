"""How sure a candidate was of each answer, on a ladder of thresholds."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from sitegen.scoring.run import Run
from sitegen.scoring.stats import Floats, Interval, Ints
from sitegen.study.settings import Question

STEPS = 100
# The chosen option's probability, a Noul's P(yes), a Score's expected level, or a bare confidence.
Signal = Literal["probability", "yes", "level", "confidence"]
_SIGNALS: dict[str, Signal] = {"choice": "probability", "noul": "yes", "score": "level"}


@dataclass(frozen=True)
class Certainty:
    question: Question
    # None if nothing was saved that tells, which leaves one threshold that keeps every answer.
    signal: Signal | None
    thresholds: list[float]
    # For each answer, the position of the last threshold that keeps it. An error has -1.
    steps: Ints

    @property
    def scale(self) -> tuple[Signal | None, float, float]:
        return self.signal, self.thresholds[0], self.thresholds[-1]

    def band(self, threshold: float) -> Interval | None:
        """The edges between which a Noul's P(yes), or a Score's fraction, is handed on."""
        if self.signal not in ("yes", "level"):
            return None
        centre = self.question.threshold if self.signal == "yes" else 0.5
        width = max(0.0, 2 * threshold - 1)
        return round(centre * (1 - width), 9), round(centre + (1 - centre) * width, 9)

    def step_of(self, threshold: float) -> int:
        """The position of the lowest threshold that is at least this one, or else the last."""
        return min(int(np.searchsorted(self.thresholds, threshold)), len(self.thresholds) - 1)


def certainty(run: Run) -> Certainty:
    question, sure = run.question, _from_probabilities(run)
    low, high, signal = 0.0, 1.0, _SIGNALS[question.type]
    # A Score saved only as whole levels says nothing of how sure it is.
    if (np.isnan(sure) | ((sure == 1) & (signal == "level"))).all():
        sure = np.where(run.answered, run.column("confidence"), np.nan)
        if np.isnan(sure).all():
            return Certainty(question, None, [0.0], np.where(run.answered, 0, -1))
        (low, high), signal = _scale(sure), "confidence"
    # A band is shut up to 0.5, so until then it keeps even an answer that its number belies.
    sure = np.fmax(sure, 0.5 if signal in ("yes", "level") else low)
    steps = np.floor(np.round((sure - low) / (high - low) * STEPS, 7)).astype(np.int64)
    thresholds = [round(low + (high - low) * step / STEPS, 9) for step in range(STEPS + 1)]
    return Certainty(question, signal, thresholds, np.where(run.answered, steps, -1))


def _from_probabilities(run: Run) -> Floats:
    """The highest threshold at which an answer is kept. NaN where nothing was saved to tell."""
    question = run.question
    if question.type == "choice":
        return run.chosen_probability
    if question.type == "score":
        return np.asarray(1 - np.abs(run.value - run.choice))
    beyond = run.value - question.threshold
    towards_yes = beyond / np.where(beyond >= 0, 1 - question.threshold, question.threshold)
    return np.asarray(0.5 + 0.5 * np.where(run.choice == 0, towards_yes, -towards_yes))


def _scale(confidence: Floats) -> Interval:
    """Round ends that hold every value, such as 0 and 1, or 0 and 100."""

    def power_of_ten(size: float) -> float:
        return float(10 ** min(300, max(0, math.ceil(math.log10(size))))) if size > 0 else 0.0

    low, high = -power_of_ten(-np.nanmin(confidence)), power_of_ten(np.nanmax(confidence))
    return low + 0.0, high if high > low else 1.0
