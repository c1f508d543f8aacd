"""How far an evaluator's probabilities can be trusted, in words."""

from sitegen.report import sampling
from sitegen.report.formats import percent
from sitegen.report.model import Report
from sitegen.scoring.evaluator.accuracy import Score
from sitegen.scoring.evaluator.probabilities import Calibration, Probabilities

# An answer given fewer times than this is too rare to speak for a lean of its own.
_FEWEST_ANSWERS = 10


def summary(report: Report, score: Score) -> str:
    """Sets mean probability against accuracy, apart for answers that one average would hide."""
    if not (figures := score.probabilities) or figures.mean_probability is None:
        return "No probability was saved for a labelled case."
    whole = {"Its answers": Calibration(figures.mean_probability, figures.right)}
    leans = " ".join(
        f"{subject} are {_lean(each)}: it was {percent(each.mean_probability)} sure on average, "
        f"and {percent(each.right)} were right."
        for subject, each in (_opposites(report, figures) or whole).items()
    )
    source = sampling.source(report)
    return f"{leans} These are estimates {source}." if source else leans


def _opposites(report: Report, figures: Probabilities) -> dict[str, Calibration]:
    if figures.decisions and figures.abstentions:
        return {"Its decisions": figures.decisions, "Its abstentions": figures.abstentions}
    common = {o: each for o, each in figures.by_answer.items() if each.right.of >= _FEWEST_ANSWERS}
    ordered = sorted(common, key=lambda outcome: common[outcome].excess)
    if not ordered or not common[ordered[0]].excess < 0 < common[ordered[-1]].excess:
        return {}
    return {
        f"Its “{report.names.outcome[o]}” answers": common[o] for o in (ordered[-1], ordered[0])
    }


def _lean(each: Calibration) -> str:
    if abs(each.excess) < 0.0005:
        return "well judged"
    return f"{'over' if each.excess > 0 else 'under'}confident"
