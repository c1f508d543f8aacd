"""The few phrases that a switch's verdict can be, and a lead that sums up several of them."""

from collections.abc import Sequence
from dataclasses import dataclass

from sitegen.report.formats import listed
from sitegen.report.verdicts import Verdict

SWITCH = "Switch."
WITH_FALLBACK = "Switch, with a fallback."
WORSE = "Worse."
NOT_WORTH_IT = "Not worth it."
SWAYED = "No: too easily swayed."
CANNOT = "Neither grader can do this."
TOO_FEW_LABELS = "Too few labels to tell."
TOO_FEW_ANSWERS = "Too few answers to tell."
TOO_FEW_CASES = "Too few cases to tell."
CONFLICTING = "The labels contradict each other."
COPIED = "Check the labels first."
ON_THESE_CASES = "Good enough on these cases."
NOT_JUDGED = "Not judged."

# Each verdict as a sentence about some kinds of check.
_SENTENCES = {
    SWITCH: "{new} can take over from {old} there.",
    WITH_FALLBACK: "Use {new}’s answer when it is sure, and otherwise ask {old}.",
    WORSE: "{new} is worse than {old} on {kinds}.",
    NOT_WORTH_IT: "Switching would save too little on {kinds}.",
    SWAYED: "{new} is easier to fool than {old} on {kinds}.",
    CANNOT: "Both graders do about as well as guessing on {kinds}.",
    TOO_FEW_LABELS: "More labels are needed for {kinds}.",
    TOO_FEW_ANSWERS: "More answers are needed for {kinds}.",
    TOO_FEW_CASES: "More cases are needed for {kinds}.",
    CONFLICTING: "Copies of one case have different labels in {kinds}.",
    COPIED: "The labels may be copies of the candidate’s answers in {kinds}.",
    ON_THESE_CASES: "{new} did well on {kinds}, but real work may differ from these cases.",
    NOT_JUDGED: "No switch is judged for {kinds}.",
}
_MIXED = "A switch is not supported for {kinds}."


@dataclass(frozen=True)
class Kind:
    """A kind of check, and its verdict on a candidate and an incumbent."""

    name: str
    headline: str = NOT_JUDGED
    new: str = ""
    old: str = ""

    @property
    def go_ahead(self) -> bool:
        return self.headline in (SWITCH, WITH_FALLBACK)


def across(kinds: Sequence[Kind]) -> Verdict:
    """Which have a go-ahead, and at most two sentences on the verdicts."""
    every = "every kind of case" * (len(kinds) > 1)
    if shown := [kind for kind in kinds if kind.go_ahead]:
        rest = [kind for kind in kinds if not kind.go_ahead]
        which = f"{_names(shown)} only" if rest else every or _names(shown)
        fallback = ", with a fallback" * any(kind.headline == WITH_FALLBACK for kind in shown)
        sentences = (_sentence(some) for some in (shown, rest) if some)
        return Verdict(f"Switch for {which}{fallback}.", " ".join(sentences))
    lead = next((kind for kind in kinds if kind.headline != NOT_JUDGED), kinds[0]).headline
    first = [kind for kind in kinds if kind.headline == lead]
    if rest := [kind for kind in kinds if kind.headline != lead]:
        return Verdict("Do not switch yet.", f"{_sentence(first)} {_sentence(rest)}")
    return Verdict(lead, _sentence(kinds, every))


def _names(kinds: Sequence[Kind]) -> str:
    return listed([f"“{kind.name}”" for kind in kinds], 4)


def _sentence(kinds: Sequence[Kind], called: str = "") -> str:
    """The kinds all have a go-ahead, or none has."""
    headline, *other_headlines = {kind.headline for kind in kinds}
    (new, old), *other_pairs = {(kind.new, kind.old) for kind in kinds}
    text = _SENTENCES[headline]
    if other_headlines:
        text = _SENTENCES[WITH_FALLBACK] if kinds[0].go_ahead else _MIXED
    if other_pairs:
        new, old = "The candidate" if text.startswith("{new}") else "the candidate", "the incumbent"
    return text.format(new=new, old=old, kinds=called or _names(kinds))
