"""The weak spots that nobody tagged, in words."""

from sitegen.report.formats import percent
from sitegen.scoring.evaluator.weak_spots import WeakSpot
from sitegen.study.features import CLAIMS_SUCCESS

_WHICH = {
    "long": "with over {:,} characters of evidence",
    "short": "with under {:,} characters of evidence",
    "negation": "worded with a negation",
    "counting": "that call for counting",
    "comparing numbers": "that compare numbers",
    "comparing dates": "that compare dates",
    CLAIMS_SUCCESS: "that claim their own success",
}


def which(spot: WeakSpot) -> str:
    """A phrase that follows "cases"."""
    return _WHICH[spot.feature].format(spot.characters)


def rates(spot: WeakSpot) -> str:
    here, elsewhere = percent(spot.wrong, 0), percent(spot.wrong_elsewhere, 0)
    return f"It is wrong {here} of the time there, against {elsewhere} elsewhere."
